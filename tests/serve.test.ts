// The `serve` subcommand. API keys are tested in keys.test.ts.
import assert from "node:assert/strict";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { after, describe, test } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, runCommand, serveDirectory } from "./support/index.ts";
import { CLIENTS, writeKitBuild, MCP_HEADERS, buildRpcRequest, startTestHttpServer, buildPostHead, startSuiteHttpServer, waitUntil } from "./support/serve.ts";
import { assertHas, indexByName, startTestServer } from "./support/suite.ts";
import { BEARER, startUpstream, interceptFile, respondWith, SECRET } from "./support/upstream.ts";

const KIT_BUILD = writeKitBuild();
const MAX_BODY_BYTES = 2 * 1024 * 1024;
const LIST_TOOLS_BODY = buildRpcRequest("tools/list");
const buildListToolsRequest = (headers) => buildPostHead({ "content-length": LIST_TOOLS_BODY.length, ...headers }) + LIST_TOOLS_BODY;
const getComponentNames = async (server) => JSON.parse((await server.call("list_components")).text).components.map(({ name }) => name).join();
const getStatus = async (server, headers) => (await server.post("tools/list", {}, headers)).status;

const replaceHashes = (text) => text.replaceAll("a1b2c3d4", "e5f6a7b8");

/** Writes a build whose file names have different content hashes. */
function writeNextBuild(components, radius = "5px") {
  const directory = writeKitBuild(components, radius);
  const files = readdirSync(directory, { recursive: true, encoding: "utf8" }).filter((file) => file.includes("."));
  return writeTempDirectory(Object.fromEntries(files.map((file) => [replaceHashes(file), replaceHashes(readFileSync(join(directory, file), "utf8"))])));
}

describe("a server on the example", () => {
  const from = buildStorybook("sb11");
  const cwd = writeTempDirectory({});
  const server = startSuiteHttpServer(() => ({ args: ["--from", from], cwd }));

  for (const [name, connectClient] of Object.entries(CLIENTS)) {
    test(`${name} receives the same responses as over stdio`, async (t) => {
      const { client: stdioClient } = await startTestServer(t, { args: ["--from", from], env: { STORYBOOK_LOCAL_MEMORY: "off" } });
      const client = await connectClient(server.url);
      t.after(() => client.close());
      assert.equal(client.getServerVersion()?.name, "mcp-storybook");
      assert.equal(client.getInstructions(), stdioClient.getInstructions());
      for (const sendRequest of [
        async (mcpClient) => (await mcpClient.listTools()).tools.map((tool) => tool.name),
        async (mcpClient) => (await mcpClient.callTool({ name: "get_component_config", arguments: { component: "Badge" } })).content,
        async (mcpClient) => (await mcpClient.callTool({ name: "validate_usage", arguments: { code: '<Badge tone="日本 🎉" />' } })).content,
        async (mcpClient) => (await mcpClient.callTool({ name: "get_component", arguments: { component: "Buton" } })).content,
        async (mcpClient) => (await mcpClient.readResource({ uri: "storybook://tokens" })).contents,
        async (mcpClient) => (await mcpClient.getPrompt({ name: "use_tokens" })).messages,
      ]) assert.deepEqual(await sendRequest(client), await sendRequest(stdioClient));
      await assert.rejects(client.callTool({ name: "get_weather", arguments: {} }), { code: -32602 });
    });
  }

  test("each older protocol version is negotiated, with a JSON response and no session", async () => {
    for (const protocolVersion of ["2025-03-26", "2025-06-18", "2025-11-25"]) {
      const response = await server.post("initialize", { protocolVersion, capabilities: {}, clientInfo: { name: "a", version: "1" } });
      assertHas(response, { status: 200, headers: { "content-type": /^application\/json/, "mcp-session-id": undefined } });
      assertHas(JSON.parse(response.text), { id: 1, result: { protocolVersion } });
      assert.equal(await getStatus(server, { "mcp-protocol-version": protocolVersion }), 200);
    }
    assert.equal(await getStatus(server, { "mcp-protocol-version": "1999-01-01" }), 400);
  });

  test("a notification returns 202 with an empty body", async () => {
    const body = JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" });
    assertHas(await server.send("/mcp", { method: "POST", headers: MCP_HEADERS, body }), { status: 202, text: "" });
  });

  test("a body that is not a JSON-RPC request returns 400 and a JSON-RPC error", async () => {
    for (const body of ["", "{", "null", "7", "[]", "{}", '{"jsonrpc":"2.0","id":1,"method":7}', "[".repeat(100_000)]) {
      const response = await server.send("/mcp", { method: "POST", headers: MCP_HEADERS, body });
      assert.equal(response.status, 400, body.slice(0, 40));
      assert.ok([-32700, -32600].includes(JSON.parse(response.text).error.code), response.text);
    }
  });

  test("an unknown path returns 404, and an unsupported method 405", async () => {
    for (const path of ["/", "/index.json", "/mcp/x", "/../index.json"]) assert.equal((await server.send(path)).status, 404, path);
    for (const [method, path, allow] of [["GET", "/mcp", /POST/], ["DELETE", "/mcp", /POST/], ["POST", "/tokens.json", /GET/]] as const) {
      assertHas(await server.send(path, { method }), { status: 405, headers: { allow } });
    }
  });

  test("health probes accept GET and HEAD, with any query", async () => {
    for (const path of ["/healthz", "/readyz", "/readyz?from=balancer"]) {
      for (const method of ["GET", "HEAD"]) assert.equal((await server.send(path, { method })).status, 200, `${method} ${path}`);
    }
  });

  test("a body at the size limit is accepted, and a larger one returns 413 before it is complete", async () => {
    assert.equal((await server.send("/mcp", { method: "POST", headers: MCP_HEADERS, body: LIST_TOOLS_BODY.padEnd(MAX_BODY_BYTES) })).status, 200);
    const contentLengthConnection = await server.openSocket(buildPostHead({ "content-length": MAX_BODY_BYTES + 1 }));
    assert.match(await waitUntil("a response", contentLengthConnection.received), /^HTTP\/1.1 413/);
    const chunkedConnection = await server.openSocket(`${buildPostHead({ "transfer-encoding": "chunked" })}${(MAX_BODY_BYTES + 1).toString(16)}\r\n${LIST_TOOLS_BODY.padEnd(MAX_BODY_BYTES + 1)}\r\n`);
    assert.match(await waitUntil("a response", chunkedConnection.received), /^HTTP\/1.1 413/);
  });

  test("a connection serves pipelined requests", async () => {
    const { closed } = await server.openSocket(buildListToolsRequest({}) + buildListToolsRequest({ connection: "close" }));
    assert.equal((await closed).match(/HTTP\/1.1 200/g)?.length, 2);
  });

  test("code that exceeds the nesting limit does not affect other calls", async () => {
    const deepCalls = [`${"(".repeat(50_000)}1`, `x = ${"a/".repeat(40_000)}a`].map((code) => server.call("validate_usage", { code }));
    const [concurrentResponse] = await Promise.all([server.call("get_component", { component: "Badge" }), ...deepCalls]);
    assertHas(concurrentResponse, { isError: false });
    assertHas(await server.call("get_component_config", { component: "Badge" }), { isError: false, text: /danger/ });
  });

  test("the memory tools are disabled, and scaffold_story writes no file", async () => {
    const tools = indexByName((await server.rpc("tools/list")).result.tools);
    for (const name of ["remember_component", "forget_component", "list_pending_components"]) {
      assert.ok(!tools[name], name);
      assertHas(await server.call(name, { componentName: "Chip", import: "x", description: "x" }), { isError: true });
    }
    assertHas(await server.call("scaffold_story", { componentName: "Chip", componentSource: "export const Chip = () => null;" }), { isError: false });
    assert.deepEqual(readdirSync(cwd), []);
    assert.doesNotMatch(tools.scaffold_story.description, /and remembers the component\./);
    assert.doesNotMatch(await getComponentNames(server), /Chip/);
  });

  test("/tokens.json and /components.json match the corresponding resources", async () => {
    const [tokens, components] = [await server.send("/tokens.json"), await server.send("/components.json")];
    assertHas(JSON.parse(tokens.text), { hash: /^\w{8,}$/, tokens: JSON.parse((await server.call("get_design_tokens")).text).tokens });
    assertHas(indexByName(JSON.parse(components.text).components).Badge, { import: /@harbor\/ui/, description: /^Labels the status/ });
    for (const [name, file] of Object.entries({ tokens, components })) {
      assert.match(file.headers["content-type"]!, /^application\/json/);
      assert.equal((await server.rpc("resources/read", { uri: `storybook://${name}` })).result.contents[0].text, file.text);
    }
  });

  test("a matching If-None-Match returns 304, including a weak ETag", async () => {
    for (const path of ["/tokens.json", "/components.json"]) {
      const { etag } = (await server.send(path)).headers;
      assert.match(etag!, /^"[^"]+"$/);
      for (const ifNoneMatch of [etag!, `W/${etag}`, `"other", ${etag}`]) {
        assertHas(await server.send(path, { headers: { "if-none-match": ifNoneMatch } }), { status: 304, text: "", headers: { etag } });
      }
      assertHas(await server.send(path, { headers: { "if-none-match": '"other"' } }), { status: 200 });
      assertHas(await server.send(path, { method: "HEAD" }), { status: 200, text: "", headers: { etag } });
    }
  });

  test("by default Host must be localhost or an IP address, and cross-origin requests return 403", async () => {
    for (const name of ["localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:1", "192.0.2.1"]) assert.equal(await getStatus(server, { host: name }), 200, name);
    for (const name of ["mcp.example", "localhost.example", "127.0.0.1.example"]) assert.equal(await getStatus(server, { host: name }), 403, name);
    assert.equal((await server.send("/tokens.json", { headers: { host: "mcp.example" } })).status, 403);
    assert.equal(await getStatus(server, { origin: new URL(server.url).origin }), 200);
    for (const origin of ["https://app.example", "http://127.0.0.1:1", "null"]) assert.equal(await getStatus(server, { origin }), 403, origin);
  });

  test("the log is JSON lines that record calls and rejected requests without arguments", async () => {
    await server.call("search_stories", { query: "zanzibar" });
    await server.call("get_story", { storyId: "zanzibar" });
    await server.send("/zanzibar?token=zanzibar");
    assertHas(await server.waitForLogEvent("call", ({ tool }) => tool === "search_stories"), { method: "tools/call", ok: true });
    assertHas(await server.waitForLogEvent("call", ({ tool }) => tool === "get_story"), { ok: false });
    await server.send("/mcp?token=zanzibar", { method: "PUT", headers: { host: "mcp.example" } });
    await server.call("get_story_instructions");
    await server.waitForLogEvent("call", ({ tool }) => tool === "get_story_instructions");
    assertHas(server.getLogEvents("request").slice(-2), [{ status: 404, path: undefined }, { status: 403, path: "/mcp" }]);
    assertHas(await server.waitForLogEvent("loaded"), { components: 12 });
    for (const line of server.stderr().trimEnd().split("\n")) assertHas(JSON.parse(line), { time: /^\d{4}-\d\d-\d\dT.*Z$/, event: /^\w+$/ });
    assert.doesNotMatch(server.stderr(), /zanzibar/);
  });
});

describe("allowed hosts and callers", () => {
  const origin = "https://app.example";
  const server = startSuiteHttpServer(() => ({ args: ["--from", KIT_BUILD, "--allow-host", "mcp.example", "--allow-caller", origin], env: { MCP_API_KEYS: "web:abc" } }));
  const keyHeaders = { "x-api-key": "abc" };

  test("an allowed host is accepted on any port and as a same-origin caller", async () => {
    for (const name of ["mcp.example", "MCP.example:8443", "localhost"]) assert.equal(await getStatus(server, { ...keyHeaders, host: name }), 200, name);
    for (const name of ["a.mcp.example", "mcp.example.test"]) assert.equal(await getStatus(server, { ...keyHeaders, host: name }), 403, name);
    assert.equal(await getStatus(server, { ...keyHeaders, host: "mcp.example", origin: "https://mcp.example" }), 200);
  });

  test("health probes accept any Host", async () => {
    for (const path of ["/healthz", "/readyz"]) assert.equal((await server.send(path, { headers: { host: "pod-7.internal" } })).status, 200);
  });

  test("an allowed origin receives CORS headers, and the preflight needs no key", async () => {
    const requestedHeaders = ["authorization", "content-type", "mcp-method", "mcp-name", "mcp-protocol-version", "x-api-key"];
    const preflight = { "access-control-request-method": "POST", "access-control-request-headers": requestedHeaders.join() };
    const response = await server.send("/mcp", { method: "OPTIONS", headers: { origin, ...preflight } });
    assertHas(response, { status: 204, headers: { "access-control-allow-origin": origin } });
    for (const name of requestedHeaders) assert.match(response.headers["access-control-allow-headers"]!, new RegExp(name, "i"));
    const corsHeaders = { "access-control-allow-origin": origin };
    assertHas(await server.post("tools/list", {}, { ...keyHeaders, origin }), { status: 200, headers: corsHeaders });
    assertHas(await server.post("tools/list", {}, { origin }), { status: 401, headers: corsHeaders });
    assertHas(await server.send("/tokens.json", { headers: { ...keyHeaders, origin } }), { headers: { ...corsHeaders, vary: /origin/i, "access-control-expose-headers": /etag/i } });
  });

  test("an origin with a different scheme, port or domain suffix returns 403", async () => {
    for (const otherOrigin of ["http://app.example", "https://app.example:8443", "https://app.example.test"]) {
      assertHas(await server.post("tools/list", {}, { ...keyHeaders, origin: otherOrigin }), { status: 403, headers: { "access-control-allow-origin": undefined } });
    }
  });

  test("`*` allows any host, but not any origin", async (t) => {
    const wildcardServer = await startTestHttpServer(t, { args: ["--from", KIT_BUILD], env: { MCP_STORYBOOK_ALLOW_HOST: "*" } });
    assert.deepEqual([await getStatus(wildcardServer, { host: "mcp.example" }), await getStatus(wildcardServer, { host: "mcp.example", origin })], [200, 403]);
  });
});

describe("compare_versions", async () => {
  const [configuredSite, allowedSite, disallowedSite] = await Promise.all([serveDirectory(KIT_BUILD), serveDirectory(writeKitBuild(["Knob", "Lever"])), serveDirectory(writeKitBuild(["Hidden"]))]);
  after(() => Promise.all([configuredSite, allowedSite, disallowedSite].map((site) => site.close())));
  const server = startSuiteHttpServer(() => ({ args: ["--compare-origin", new URL(allowedSite.url).origin], env: { STORYBOOK_BASE_URL: configuredSite.url, ...BEARER } }));
  const compareVersions = (baseUrl, targetUrl?) => server.call("compare_versions", { baseUrl, targetUrl });

  test("fetches an allowed origin without the Storybook's credentials", async () => {
    assertHas(await compareVersions(allowedSite.url), { isError: false, text: /Lever/ });
    assert.ok(!JSON.stringify(allowedSite.requests).includes(SECRET));
  });

  test("rejects other locations, including the configured Storybook's origin", async () => {
    for (const urls of [[disallowedSite.url], [allowedSite.url, disallowedSite.url], [`${configuredSite.url}private/`], [KIT_BUILD], [`file://${KIT_BUILD}`]]) {
      assertHas(await compareVersions(urls[0], urls[1]), { isError: true });
    }
    assert.deepEqual([...disallowedSite.requests, ...configuredSite.requests.filter(({ url }) => url.includes("private"))], []);
  });

  test("does not follow a redirect to a disallowed origin", async () => {
    allowedSite.intercept = ({ file }, response) => void response.writeHead(302, { location: disallowedSite.url + basename(file!) }).end();
    assertHas(await compareVersions(`${allowedSite.url}moved/`), { isError: true });
    assert.deepEqual(disallowedSite.requests, []);
  });

  test("does not load a composed ref from a disallowed origin", async () => {
    const refs = { other: { id: "other", title: "Other", url: disallowedSite.url } };
    allowedSite.intercept = (request, response) => {
      request.file = request.file!.replace(/^composed\//, "") || "index.html";
      if (request.file === "index.html") response.end(`<script>window['REFS'] = ${JSON.stringify(refs)};</script>`);
    };
    assertHas(await compareVersions(`${allowedSite.url}composed/`), { isError: false, text: /Lever/ });
    assert.deepEqual(disallowedSite.requests, []);
  });
});

/** Starts a server on which compare_versions blocks until `release` is called. */
async function startBlockingServer(t, env = {}) {
  const { promise, resolve: release } = Promise.withResolvers<void>();
  const site = await startUpstream(t, () => promise, KIT_BUILD);
  const server = await startTestHttpServer(t, { args: ["--from", KIT_BUILD, "--compare-origin", new URL(site.url).origin], env });
  const waitForArrival = () => waitUntil("the call to be in flight", () => site.requests.length);
  return { server, release, waitForArrival, params: { name: "compare_versions", arguments: { baseUrl: site.url } } };
}

describe("reloading, timeouts and shutdown", { concurrency: true }, () => {
  test("the server is live but not ready until a load succeeds, and retries automatically", async (t) => {
    const site = await startUpstream(t, respondWith(500), KIT_BUILD);
    const server = await startTestHttpServer(t, { env: { STORYBOOK_BASE_URL: site.url, STORYBOOK_MAX_RETRIES: "0", ...BEARER }, ready: false });
    assertHas(await server.waitForLogEvent("load_failed"), { error: /500/ });
    assert.deepEqual([(await server.send("/healthz")).status, (await server.send("/readyz")).status], [200, 503]);
    assert.equal((await server.send("/tokens.json")).status, 503);
    site.intercept = undefined;
    await waitUntil("readiness", async () => (await server.send("/readyz")).status === 200);
    assert.equal(await getComponentNames(server), "Dial,Knob");
    assert.ok(!server.stderr().includes(SECRET));
  });

  test("a chunk that fails to load does not block readiness", async (t) => {
    const site = await startUpstream(t, interceptFile("assets/kit-dial-a1b2c3d4.js", respondWith(500)), KIT_BUILD);
    const server = await startTestHttpServer(t, { env: { STORYBOOK_BASE_URL: site.url, STORYBOOK_MAX_RETRIES: "0", CACHE_TTL: "1" } });
    assert.equal((await server.send("/readyz")).status, 200);
    assertHas(await server.call("get_component_config", { component: "Knob" }), { isError: false, text: /loud/ });
    site.intercept = undefined;
    await waitUntil("the failed chunk to load", async () => (await server.call("get_component_config", { component: "Dial" })).text.includes("loud"));
  });

  test("a new deployment is loaded in the background, and the cached catalog is served during an outage", async (t) => {
    const site = await startUpstream(t, undefined, KIT_BUILD);
    const server = await startTestHttpServer(t, { env: { STORYBOOK_BASE_URL: site.url, CACHE_TTL: "1", STORYBOOK_MAX_RETRIES: "0" } });
    const { etag } = (await server.send("/tokens.json")).headers;
    site.intercept = respondWith(500);
    await server.waitForLogEvent("load_failed");
    assertHas(await server.call("get_component_config", { component: "Knob" }), { isError: false, text: /loud/ });
    assert.equal((await server.send("/readyz")).status, 200);
    assert.equal((await server.send("/tokens.json", { headers: { "if-none-match": etag! } })).status, 304);

    const nextSite = await startUpstream(t, undefined, writeNextBuild(["Knob", "Dial", "Lever"]));
    site.intercept = async ({ file }, response) => {
      const nextResponse = await fetch(nextSite.url + file);
      response.writeHead(nextResponse.status).end(await nextResponse.text());
    };
    await server.waitForLogEvent("loaded", ({ components }) => components === 3);
    assert.equal(await getComponentNames(server), "Dial,Knob,Lever");
    assertHas(await server.send("/tokens.json", { headers: { "if-none-match": etag! } }), { status: 200, text: /5px/ });
  });

  test("code that exceeds the nesting limit does not discard the cached catalog during an outage", async (t) => {
    const site = await startUpstream(t, undefined, KIT_BUILD);
    const server = await startTestHttpServer(t, { env: { STORYBOOK_BASE_URL: site.url, STORYBOOK_MAX_RETRIES: "0" } });
    site.intercept = respondWith(500);
    await server.call("validate_usage", { code: `x = ${"a/".repeat(40_000)}a` });
    assertHas(await server.call("get_component_config", { component: "Knob" }), { isError: false, text: /loud/ });
    assert.equal((await server.send("/readyz")).status, 200);
  });

  test("a directory is reloaded atomically, and the catalog is retained while it is invalid or missing", async (t) => {
    const directory = writeKitBuild();
    const server = await startTestHttpServer(t, { args: ["--from", directory] });
    writeFileSync(join(directory, "index.json"), "{");
    await server.waitForLogEvent("load_failed");
    assert.equal(await getComponentNames(server), "Dial,Knob");
    rmSync(directory, { recursive: true });
    assertHas(await server.call("get_component_config", { component: "Dial" }), { isError: false, text: /loud/ });
    renameSync(writeNextBuild(["Lever", "Pedal"]), directory);
    const observedCatalogs = new Set();
    await waitUntil("the new catalog", async () => observedCatalogs.add(await getComponentNames(server)).has("Lever,Pedal"));
    assert.deepEqual([...observedCatalogs].filter((componentNames) => componentNames !== "Dial,Knob"), ["Lever,Pedal"]);
  });

  test("a partially copied deployment does not replace the catalog", async (t) => {
    const [directory, nextBuild] = [writeKitBuild(), writeNextBuild(["Knob", "Lever"])];
    const copyFile = (file) => copyFileSync(join(nextBuild, file), join(directory, file));
    const server = await startTestHttpServer(t, { args: ["--from", directory] });
    ["iframe.html", "index.json"].forEach(copyFile);
    await waitUntil("a reload", () => server.getLogEvents("loaded").length + server.getLogEvents("load_failed").length > 1);
    assertHas(await server.send("/tokens.json"), { text: /3px/ });
    assertHas(await server.call("get_component_config", { component: "Knob" }), { isError: false });
    for (const file of readdirSync(join(nextBuild, "assets"))) copyFile(`assets/${file}`);
    await waitUntil("the new catalog", async () => (await server.send("/tokens.json")).text.includes("5px"));
  });

  test("a replaced snapshot is reloaded", async (t) => {
    const [firstSnapshot, secondSnapshot] = await Promise.all([KIT_BUILD, writeKitBuild(["Lever"])].map(async (from) => (await runCommand(["export", "--from", from])).stdout));
    const file = join(writeTempDirectory({ "snapshot.json": firstSnapshot }), "snapshot.json");
    const server = await startTestHttpServer(t, { args: ["--from", file] });
    writeFileSync(file, secondSnapshot.slice(0, 200));
    await server.waitForLogEvent("load_failed");
    assert.equal(await getComponentNames(server), "Dial,Knob");
    writeFileSync(file, secondSnapshot);
    await waitUntil("the new catalog", async () => (await getComponentNames(server)) === "Lever");
  });

  test("slow headers and slow bodies time out while other requests are served", async (t) => {
    const server = await startTestHttpServer(t, { args: ["--from", KIT_BUILD], env: { MCP_STORYBOOK_CLIENT_TIMEOUT_MS: "1000" } });
    const partialRequests = ["", "POST /mcp HTTP/1.1\r\nx-slow: ", buildPostHead({ "content-length": 100_000 })];
    const slowConnections = await Promise.all(partialRequests.map((partialRequest) => server.openSocket(partialRequest)));
    const writeTimer = setInterval(() => slowConnections.slice(1).forEach(({ socket }) => socket.write("a")), 100);
    t.after(() => clearInterval(writeTimer));
    assert.equal(await getComponentNames(server), "Dial,Knob");
    await waitUntil("the connections to close", () => slowConnections.every(({ socket }) => socket.destroyed));
    for (const { received } of slowConnections) assert.match(received(), /^(HTTP\/1.1 408|$)/);
  });

  test("a client that does not read its responses is disconnected", async (t) => {
    const css = `:root { ${Array.from({ length: 2000 }, (_, index) => `--space-${index}: ${index}px;`).join("")} }`;
    const server = await startTestHttpServer(t, { args: ["--from", writeBuild({ chunks: [buildReactChunk("Kit/Knob", {})], css })], env: { MCP_STORYBOOK_CLIENT_TIMEOUT_MS: "1000" } });
    const request = "GET /tokens.json HTTP/1.1\r\nhost: localhost\r\n\r\n";
    const { socket } = await server.openSocket("");
    t.after(() => socket.destroy());
    socket.pause().write(request.repeat(200));
    // A paused socket detects that the peer has closed only when it writes.
    await waitUntil("the connection to close", () => socket.destroyed || void socket.write(request));
  });

  test("requests above MCP_STORYBOOK_MAX_REQUESTS return 503, and health probes still succeed", async (t) => {
    const { server, release, waitForArrival, params } = await startBlockingServer(t, { MCP_STORYBOOK_MAX_REQUESTS: "1" });
    const pendingCall = server.rpc("tools/call", params);
    await waitForArrival();
    assertHas(await server.post("tools/list"), { status: 503, headers: { "retry-after": /^\d+$/ } });
    assert.equal((await server.send("/healthz")).status, 200);
    release();
    assertHas(await pendingCall, { result: { content: [{ type: "text" }] } });
    assert.equal(await getStatus(server, {}), 200);
  });

  test("a client's disconnection closes the requests of its call, and frees its request slot", async (t) => {
    const arrival = Promise.withResolvers<{ closed: Promise<unknown> }>();
    const site = await startUpstream(t, (_, response) => {
      arrival.resolve({ closed: once(response, "close") });
      return true;
    }, KIT_BUILD);
    const args = ["--from", KIT_BUILD, "--compare-origin", new URL(site.url).origin];
    const server = await startTestHttpServer(t, { args, env: { MCP_STORYBOOK_MAX_REQUESTS: "1" } });
    const body = buildRpcRequest("tools/call", { name: "compare_versions", arguments: { baseUrl: site.url } });
    const connection = await server.openSocket(buildPostHead({ "content-length": body.length }) + body);
    const { closed } = await arrival.promise;
    assert.equal(await getStatus(server, {}), 503);
    connection.socket.end();
    const startedAt = performance.now();
    await closed;
    assert.ok(performance.now() - startedAt < 5000, "the request ended only at its timeout");
    await waitUntil("a free request slot", async () => (await getStatus(server, {})) === 200);
    (await server.openSocket(`${buildPostHead({ "content-length": 100 })}{`)).socket.end();
    await waitUntil("a free request slot", async () => (await getStatus(server, {})) === 200);
  });

  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    test(`${signal} drains in-flight calls and does not wait for idle connections`, { timeout: 30_000 }, async (t) => {
      const { server, release, waitForArrival, params } = await startBlockingServer(t, { MCP_STORYBOOK_CLIENT_TIMEOUT_MS: "600000" });
      const idleConnection = await server.openSocket("GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n");
      const pendingCall = server.call(params.name, params.arguments);
      await Promise.all([waitForArrival(), waitUntil("a response", idleConnection.received)]);
      const exitStatus = server.stop(signal);
      await server.waitForLogEvent("stopping");
      release();
      assertHas(await pendingCall, { isError: false });
      assert.equal(await exitStatus, 0);
    });
  }
});

describe("no response contains a local path", { concurrency: true }, () => {
  const build = writeBuild({ chunks: [buildReactChunk("Kit/Knob", {}), buildReactChunk("Kit/Dial", {})] });
  rmSync(join(build, "assets/kit-knob-a1b2c3d4.js"));
  const source = writeTempDirectory({
    "package.json": '{ "name": "@acme/ui", "exports": "./src/index.ts" }',
    ".storybook/main.ts": 'export default { stories: ["../src/*.stories.tsx"] };',
    "src/index.ts": 'export * from "./Knob"; export * from "./Dial";',
    "src/Knob.tsx": 'import type { Base } from "./missing"; export const Knob = (props: Base) => <i />;',
    "src/Knob.stories.tsx": 'import { Knob } from "./Knob"; export default { title: "Kit/Knob", component: Knob }; export const Basic = {};',
    "src/Dial.tsx": "export const Dial = (",
    "src/Dial.stories.tsx": "export default {",
    "src/tokens.json": "{",
  });
  const input = { component: "Knob", componentName: "Knob", name: "Knob", storyId: "kit-knob--basic", sectionId: "a", query: "knob", code: "<Knob />", filename: "a.tsx", sourceFile: "Knob.tsx", figmaName: "Knob", componentSource: "export const Knob = () => null;" };

  for (const [kind, directory] of Object.entries({ "a build with a file missing": build, "source with syntax errors": source, "an unreadable directory": writeTempDirectory({ "index.json": "{", "iframe.html": "" }) })) {
    for (const toolSet of ["full", "lean"]) {
      test(`${kind}, with the ${toolSet} tools`, async (t) => {
        const env = { STORYBOOK_FIGMA_MAPPING: join(writeTempDirectory({ "figma.json": "[]" }), "figma.json") };
        const server = await startTestHttpServer(t, { args: ["--from", directory, "--tools", toolSet], env, ready: false });
        await waitUntil("a load", () => /"load(ed|_failed)"/.test(server.stderr()));
        const tools = JSON.parse((await server.post("tools/list")).text).result?.tools ?? [];
        const responses = await Promise.all([
          ...tools.map(({ name }) => server.post("tools/call", { name, arguments: input })),
          ...["stories", "tokens", "components", "component/Knob", "story/kit-knob--basic"].map((name) => server.post("resources/read", { uri: `storybook://${name}` })),
          ...["use_tokens", "build_ui"].map((name) => server.post("prompts/get", { name })),
          ...["/readyz", "/tokens.json", "/components.json"].map((path) => server.send(path)),
        ]);
        assert.deepEqual(responses.map(({ text }) => text).filter((text) => /mcp-storybook-\w{6}\b/.test(text)), []);
      });
    }
  }
});

const assertConfigurationError = async (args, env = {}) =>
  assertHas(await runCommand(["serve", "--from", KIT_BUILD, ...args], { env: { MCP_STORYBOOK_LISTEN: "127.0.0.1:0", ...env }, timeoutMs: 20_000 }), { status: 1, stderr: /^Invalid configuration: / });

describe("an invalid setting prevents startup", { concurrency: 2 }, () => {
  for (const args of [["--listen", "127.0.0.1:99999"], ["--allow-caller", "not an origin"], ["--compare-origin", "not an origin"]]) {
    test(args.join(" "), () => assertConfigurationError(args));
  }
  for (const [name, value] of [["MCP_STORYBOOK_MAX_REQUESTS", "0"], ["MCP_STORYBOOK_CLIENT_TIMEOUT_MS", "soon"]]) {
    test(`${name}=${value}`, () => assertConfigurationError([], { [name]: value }));
  }

  test("a port that is in use exits with 2", async (t) => {
    const address = new URL((await startUpstream(t, undefined, KIT_BUILD)).url).host;
    assertHas(await runCommand(["serve", "--from", KIT_BUILD, "--listen", address], { timeoutMs: 20_000 }), { status: 2, stderr: new RegExp(address) });
  });
});
