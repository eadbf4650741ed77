import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { buildBearerHeaders, CLIENTS, writeKitBuild, startTestHttpServer, buildPostHead, startSuiteHttpServer, waitUntil } from "./support/serve.ts";
import { assertHas } from "./support/suite.ts";

const KIT_BUILD = writeKitBuild();
const [WEB_KEY, CI_KEY, COMPONENTS_KEY, TOKENS_KEY, LIST_ONLY_KEY] = ["web-s3cr3t", "ci-s3cr3t+/:=", "parts-s3cr3t", "paint-s3cr3t", "names-s3cr3t"];
const sha256 = (key) => createHash("sha256").update(key).digest("hex");
const formatKeyLine = (name, key, ...tools) => `${[`${name}:${sha256(key)}`, ...tools].join(" ")}\n`;
const writeKeysFile = (text) => join(writeTempDirectory({ keys: text }), "keys");
const startWithKeysFile = (t, file, env = {}) => startTestHttpServer(t, { args: ["--from", KIT_BUILD, "--keys-file", file], env });
const getStatuses = (server, ...keys) => Promise.all(keys.map(async (key) => (await server.post("tools/list", {}, buildBearerHeaders(key))).status));
const buildCompletionRequest = (uri, name) => ["completion/complete", { ref: { type: "ref/resource", uri }, argument: { name, value: "" } }];
const getRestrictedListing = async (server, method) => JSON.stringify((await server.rpc(method, {}, buildBearerHeaders(COMPONENTS_KEY))).result);
const listToolNames = async (server, key) => (await server.rpc("tools/list", {}, buildBearerHeaders(key))).result.tools.map(({ name }) => name).toSorted();

describe("MCP_API_KEYS", () => {
  const MCP_API_KEYS = `web:${WEB_KEY}, ci:${CI_KEY},parts:${COMPONENTS_KEY} get_component_config list_components,paint:${TOKENS_KEY} get_design_tokens,names:${LIST_ONLY_KEY} list_components`;
  const server = startSuiteHttpServer(() => ({ args: ["--from", KIT_BUILD], env: { MCP_API_KEYS } }));

  for (const [name, connectClient] of Object.entries(CLIENTS)) {
    test(`${name} is accepted with a key and rejected without one`, async () => {
      await assert.rejects(connectClient(server.url));
      for (const headers of [buildBearerHeaders(WEB_KEY), { "X-API-Key": CI_KEY }]) {
        const client = await connectClient(server.url, headers);
        assertHas(await client.callTool({ name: "list_components", arguments: {} }), { content: [{ text: /Knob/ }] });
        await client.close();
      }
    });
  }

  test("the scheme is case-insensitive, and X-API-Key is accepted alongside a proxy's Authorization header", async () => {
    for (const headers of [{ authorization: `bearer ${WEB_KEY}` }, { authorization: "Basic YTpi", "x-api-key": WEB_KEY }]) {
      assert.equal((await server.post("tools/list", {}, headers)).status, 200);
    }
  });

  test("any value other than an exact key returns 401", async () => {
    const invalidKeys = ["", "web", `web:${WEB_KEY}`, WEB_KEY.slice(0, -1), `${WEB_KEY}x`, WEB_KEY.toUpperCase(), sha256(WEB_KEY)];
    for (const headers of [{}, { authorization: WEB_KEY }, ...invalidKeys.map(buildBearerHeaders), ...invalidKeys.map((key) => ({ "x-api-key": key }))]) {
      for (const response of [await server.post("tools/list", {}, headers), await server.send("/tokens.json", { headers })]) {
        assertHas(response, { status: 401, headers: { "www-authenticate": /^Bearer/, etag: undefined } });
      }
    }
    assert.equal((await server.send(`/components.json?key=${WEB_KEY}`)).status, 401);
  });

  test("a request without a key is rejected before its body is read", async () => {
    const { received } = await server.openSocket(buildPostHead({ "content-length": 1000 }));
    assert.match(await waitUntil("a response", received), /^HTTP\/1.1 401/);
  });

  test("health probes need no key, and JSON endpoints forbid shared caching", async () => {
    for (const path of ["/healthz", "/readyz"]) assert.equal((await server.send(path)).status, 200);
    assertHas(await server.send("/tokens.json", { headers: { "x-api-key": WEB_KEY } }), { status: 200, headers: { "cache-control": /private|no-cache/ } });
  });

  test("a restricted key lists and calls only its tools, regardless of earlier responses to other keys", async () => {
    assert.ok((await listToolNames(server, WEB_KEY)).length > 10);
    assert.deepEqual(await listToolNames(server, COMPONENTS_KEY), ["get_component_config", "list_components"]);
    assertHas(await server.call("get_design_tokens", {}, buildBearerHeaders(TOKENS_KEY)), { isError: false, text: /radius-knob/ });
    assertHas(await server.call("get_design_tokens", {}, buildBearerHeaders(COMPONENTS_KEY)), { isError: true, text: /get_design_tokens/ });
  });

  test("a restricted key's tool list has cacheScope private", async () => {
    const client = await CLIENTS["the 2.x client on 2026-07-28"](server.url, buildBearerHeaders(COMPONENTS_KEY));
    assertHas(await client.listTools().finally(() => client.close()), { cacheScope: "private" });
  });

  test("key restrictions also apply to resources, prompts, completion and JSON endpoints", async () => {
    const requests: any[] = [
      ...["tokens", "components", "stories", "token/--radius-knob", "component/Dial", "story/kit-dial--basic"].map((name) => ["resources/read", { uri: `storybook://${name}` }]),
      ["resources/list", {}],
      ["prompts/get", { name: "use_tokens" }],
      ["prompts/get", { name: "build_ui" }],
      ["prompts/get", { name: "build_ui", arguments: { component: "Dial" } }],
      buildCompletionRequest("storybook://token/{token}", "token"),
      buildCompletionRequest("storybook://component/{component}", "component"),
      buildCompletionRequest("storybook://story/{storyId}", "storyId"),
    ];
    const getAccessibleData = async (key) => {
      const responses = await Promise.all([
        ...requests.map(([method, params]) => server.post(method, params, buildBearerHeaders(key))),
        ...["/tokens.json", "/components.json"].map((path) => server.send(path, { headers: buildBearerHeaders(key) })),
      ]);
      const combinedText = responses.map(({ text }) => text).join();
      return { tokens: /color-brand|3px/.test(combinedText), components: /Knob|kit-knob|turns/.test(combinedText), files: responses.slice(-2).map(({ status }) => status) };
    };
    assert.deepEqual(await getAccessibleData(WEB_KEY), { tokens: true, components: true, files: [200, 200] });
    assert.deepEqual(await getAccessibleData(COMPONENTS_KEY), { tokens: false, components: true, files: [403, 200] });
    assert.deepEqual(await getAccessibleData(TOKENS_KEY), { tokens: true, components: false, files: [200, 403] });
  });

  test("a key restricted to list_components can read component names but not props", async () => {
    const headers = buildBearerHeaders(LIST_ONLY_KEY);
    assertHas(await server.rpc(...buildCompletionRequest("storybook://component/{component}", "component"), headers), { result: { completion: { values: ["Dial", "Knob"] } } });
    assert.equal((await server.send("/components.json", { headers })).status, 403);
    for (const uri of ["storybook://components", "storybook://component/Knob"]) assertHas(await server.rpc("resources/read", { uri }, headers), { result: undefined });
    assertHas(await server.rpc("prompts/get", { name: "build_ui" }, headers), { result: undefined });
  });

  test("resource and prompt lists omit entries that the key cannot access", async () => {
    assert.doesNotMatch(await getRestrictedListing(server, "resources/list"), /storybook:\/\/tokens/);
    assert.doesNotMatch(await getRestrictedListing(server, "resources/templates/list"), /storybook:\/\/token\//);
    assert.doesNotMatch(await getRestrictedListing(server, "prompts/list"), /use_tokens/);
  });

  test("the log contains key names, and no keys or hashes", async () => {
    await server.call("get_story_instructions", {}, buildBearerHeaders(CI_KEY));
    await server.send("/components.json", { headers: buildBearerHeaders(WEB_KEY) });
    await server.send("/components.json", { headers: buildBearerHeaders("wrong-s3cr3t") });
    assertHas(await server.waitForLogEvent("call", ({ tool }) => tool === "get_story_instructions"), { key: "ci" });
    await server.waitForLogEvent("request", ({ path, status, key }) => path === "/components.json" && status === 200 && key === "web");
    assertHas(await server.waitForLogEvent("request", ({ status }) => status === 401), { key: undefined });
    assert.doesNotMatch(server.stderr(), new RegExp(`s3cr3t|${sha256(WEB_KEY)}`, "i"));
  });
});

describe("a keys file", { concurrency: 2 }, () => {
  test("accepts comments, tool restrictions, a BOM and CRLF, and merges with MCP_API_KEYS", async (t) => {
    const text = `\uFEFF# Consumers\n\n${formatKeyLine("web", WEB_KEY)}  ci:${sha256(CI_KEY).toUpperCase()}\tlist_components # until May\n`;
    const env = { MCP_API_KEYS_FILE: writeKeysFile(text.replaceAll("\n", "\r\n")), MCP_API_KEYS: `paint:${TOKENS_KEY}` };
    const server = await startTestHttpServer(t, { args: ["--from", KIT_BUILD], env });
    assert.deepEqual(await getStatuses(server, WEB_KEY, CI_KEY, TOKENS_KEY, sha256(WEB_KEY)), [200, 200, 200, 401]);
    assert.deepEqual(await listToolNames(server, CI_KEY), ["list_components"]);
  });

  test("a change takes effect immediately, even if the file size is unchanged", async (t) => {
    const file = writeKeysFile(formatKeyLine("web", "key-0"));
    const server = await startWithKeysFile(t, file);
    for (let round = 1; round < 10; round++) {
      writeFileSync(file, formatKeyLine("web", `key-${round}`));
      assert.deepEqual(await getStatuses(server, `key-${round - 1}`, `key-${round}`), [401, 200]);
    }
    writeFileSync(file, formatKeyLine("web", WEB_KEY, "get_story"));
    assert.deepEqual(await listToolNames(server, WEB_KEY), ["get_story"]);
    await server.waitForLogEvent("keys");
  });

  for (const [method, suffix] of [["in place", ""], ["by a rename", ".new"]]) {
    test(`a change ${method} takes effect with the same size and modification time`, async (t) => {
      const file = writeKeysFile(formatKeyLine("web", WEB_KEY));
      utimesSync(file, 1, 1);
      const server = await startWithKeysFile(t, file);
      writeFileSync(file + suffix, formatKeyLine("web", CI_KEY));
      utimesSync(file + suffix, 1, 1);
      if (suffix) renameSync(file + suffix, file);
      assert.deepEqual(await getStatuses(server, WEB_KEY, CI_KEY), [401, 200]);
    });
  }

  test("a revoked key is rejected on an open connection", async (t) => {
    const file = writeKeysFile(formatKeyLine("web", WEB_KEY) + formatKeyLine("ci", CI_KEY));
    const client = await CLIENTS["the 1.x client"]((await startWithKeysFile(t, file)).url, buildBearerHeaders(WEB_KEY));
    t.after(() => client.close());
    await client.listTools();
    writeFileSync(file, formatKeyLine("ci", CI_KEY));
    await assert.rejects(client.listTools(), { code: 401 });
  });

  test("no request fails during rotation with two keys under one name", async (t) => {
    const file = writeKeysFile(formatKeyLine("web", WEB_KEY));
    const server = await startWithKeysFile(t, file);
    const observedStatuses = new Set();
    const sendRequests = async (shouldRotate) => {
      for (let round = 0; round < 20; round++) {
        if (shouldRotate) writeFileSync(file, formatKeyLine("web", WEB_KEY) + formatKeyLine("web", `next-${round}`));
        for (const status of await getStatuses(server, WEB_KEY, shouldRotate ? `next-${round}` : WEB_KEY)) observedStatuses.add(status);
      }
    };
    await Promise.all([true, false, false].map(sendRequests));
    assert.deepEqual([...observedStatuses], [200]);
  });

  test("a retargeted symlink is followed, as with a mounted secret", async (t) => {
    const link = join(writeTempDirectory({}), "keys");
    symlinkSync(writeKeysFile(formatKeyLine("web", WEB_KEY)), link);
    const server = await startWithKeysFile(t, link);
    symlinkSync(writeKeysFile(formatKeyLine("web", CI_KEY)), `${link}.new`);
    renameSync(`${link}.new`, link);
    assert.deepEqual(await getStatuses(server, WEB_KEY, CI_KEY), [401, 200]);
  });

  test("an invalid line is skipped and logged without its content", async (t) => {
    const file = writeKeysFile(formatKeyLine("web", WEB_KEY));
    const server = await startWithKeysFile(t, file);
    writeFileSync(file, `${formatKeyLine("ci", CI_KEY)}paint:${TOKENS_KEY}\n${COMPONENTS_KEY}\n`);
    assert.deepEqual(await getStatuses(server, WEB_KEY, CI_KEY, TOKENS_KEY, COMPONENTS_KEY), [401, 200, 401, 401]);
    await server.waitForLogEvent("keys", (event) => /line 2/.test(JSON.stringify(event)));
    assert.doesNotMatch(server.stderr(), /s3cr3t/);
  });

  for (const [state, change] of Object.entries({ emptied: (file) => writeFileSync(file, ""), removed: (file) => rmSync(file) })) {
    test(`when ${state}, requests wait briefly for a rewrite and then return 401`, async (t) => {
      const file = writeKeysFile(formatKeyLine("web", WEB_KEY));
      const server = await startWithKeysFile(t, file);
      change(file);
      const pendingStatuses = getStatuses(server, WEB_KEY, CI_KEY);
      await server.send("/healthz");
      writeFileSync(file, formatKeyLine("ci", CI_KEY));
      assert.deepEqual(await pendingStatuses, [401, 200]);
      change(file);
      assert.deepEqual(await getStatuses(server, CI_KEY), [401]);
      assert.equal((await server.post("tools/list")).status, 401);
      writeFileSync(file, formatKeyLine("web", WEB_KEY));
      assert.deepEqual(await getStatuses(server, WEB_KEY), [200]);
    });
  }
});

describe("serve exits with a configuration error", { concurrency: 2 }, () => {
  const CASES: Record<string, Record<string, string>> = {
    "on a non-loopback address without keys": { MCP_STORYBOOK_LISTEN: "0.0.0.0:0" },
    "on a non-loopback IPv6 address with blank keys": { MCP_STORYBOOK_LISTEN: "[::]:0", MCP_API_KEYS: " " },
    "with a key that has no name": { MCP_API_KEYS: WEB_KEY },
    "with a name that has no key": { MCP_API_KEYS: `web:${WEB_KEY},ci:` },
    "with one key under two names": { MCP_API_KEYS: `web:${WEB_KEY},ci:${WEB_KEY} get_story` },
    "with a restriction to an unknown tool": { MCP_API_KEYS: `web:${WEB_KEY} get_weather` },
    "with a keys file that is missing": { MCP_API_KEYS_FILE: join(writeTempDirectory({}), "keys") },
    "with a plaintext key in the keys file": { MCP_API_KEYS_FILE: writeKeysFile(`web:${WEB_KEY}\n`) },
  };
  for (const [name, env] of Object.entries(CASES)) {
    test(name, async () => {
      const result = await runCommand(["serve", "--from", KIT_BUILD], { env: { MCP_STORYBOOK_LISTEN: "127.0.0.1:0", ...env }, timeoutMs: 15_000 });
      assertHas(result, { status: 1, stderr: /^Invalid configuration: / });
      assert.doesNotMatch(result.stderr, /s3cr3t/);
    });
  }
});
