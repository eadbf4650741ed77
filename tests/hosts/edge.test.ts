// The package's `fetch` handler, in workerd.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { buildStorybook, MISUSING_PAGE, ROOT, runCommand, serveDirectory } from "../support/index.ts";
import { buildBearerHeaders, CLIENTS, writeKitBuild, MCP_HEADERS, buildRpcRequest, startSuiteHttpServer, waitUntil } from "../support/serve.ts";
import { assertHas } from "../support/suite.ts";
import { writeConsumerProject, DEEPLY_NESTED_SOURCE } from "./support.ts";

const { build } = createRequire(join(ROOT, "npm/package.json"))("esbuild");
const KEYS = { MCP_API_KEYS: "web:abc,paint:def get_design_tokens" };
const snapshot = (await runCommand(["export", "--from", buildStorybook("sb11")])).stdout;
const directory = writeConsumerProject({ "snapshot.json": snapshot });

/** Bundles a worker as Wrangler does, and runs it with no Node compatibility for the enclosing suite. */
function startSuiteWorker(bindings, options = "{ snapshot }") {
  let runtime;
  const site = {
    url: "",
    log: "",
    fetch: (path, init = {}) => runtime.dispatchFetch(`https://mcp.example${path}`, init),
    post: (method, params = {}, headers = buildBearerHeaders("abc")) => site.fetch("/mcp", { method: "POST", headers: { ...MCP_HEADERS, ...headers }, body: buildRpcRequest(method, params) }),
    call: async (name, input = {}) => (await (await site.post("tools/call", { name, arguments: input })).json()).result,
  };
  before(async () => {
    const contents = `import { createHandler } from "mcp-storybook-rs/edge"; import snapshot from "./snapshot.json";
      export default { fetch: createHandler(${options}) };`;
    const bundle = await build({ stdin: { contents, resolveDir: directory }, bundle: true, write: false, format: "esm", conditions: ["workerd", "worker", "browser"], external: ["*.wasm"] });
    const modules = [
      { type: "ESModule", path: join(directory, "worker.js"), contents: bundle.outputFiles[0].text },
      { type: "CompiledWasm", path: join(directory, "core.wasm"), contents: readFileSync(join(directory, "node_modules/mcp-storybook-rs/dist/core.wasm")) },
    ];
    runtime = new Miniflare(convertV4MiniflareOptions({ modules, modulesRoot: directory, bindings, compatibilityDate: "2026-04-01", cf: false, handleStructuredLogs: ({ message: line }) => (site.log += `${line}\n`) }));
    site.url = new URL("/mcp", await runtime.ready).href;
  });
  after(() => runtime?.dispose());
  return site;
}

describe("a worker with keys", () => {
  const edgeWorker = startSuiteWorker({ ...KEYS, OTHER_BINDING: { not: "a string" } });
  const nativeServer = startSuiteHttpServer(() => ({ args: ["--from", join(directory, "snapshot.json")] }));

  test("concurrent first calls each receive their own response", async () => {
    const names = ["Tabs", "Alert", "Table", "Card", "Input"];
    const results = await Promise.all(names.map((component) => edgeWorker.call("get_component_config", { component })));
    assert.deepEqual(results.map(({ content }) => JSON.parse(content[0].text).name), names);
  });

  for (const [name, connectClient] of Object.entries(CLIENTS)) {
    test(`${name} receives the same responses as from the native server`, async (t) => {
      const clients = [await connectClient(edgeWorker.url, buildBearerHeaders("abc")), await connectClient(nativeServer.url)];
      t.after(() => Promise.all(clients.map((client) => client.close())));
      const code = readFileSync(join(MISUSING_PAGE, "Billing.tsx"), "utf8");
      for (const sendRequest of [
        (client) => client.listTools().then(({ tools }) => tools),
        ...["get_catalog_summary", "search_stories", "get_component", "validate_usage", "find_token_drift"].map(
          (tool) => (client) => client.callTool({ name: tool, arguments: { component: "Button", query: "dark mode", code } }).then(({ content }) => content),
        ),
        (client) => client.readResource({ uri: "storybook://components" }).then(({ contents }) => contents),
        (client) => client.getPrompt({ name: "use_tokens" }).then(({ messages }) => messages),
        (client) => client.complete({ ref: { type: "ref/prompt", name: "build_ui" }, argument: { name: "component", value: "Ta" } }).then(({ completion }) => completion),
      ]) assert.deepEqual(await sendRequest(clients[0]), await sendRequest(clients[1]));
    });
  }

  test("the JSON files have the native server's text and ETag", async () => {
    for (const path of ["/tokens.json", "/components.json"]) {
      const [response, { text, headers }] = [await edgeWorker.fetch(path, { headers: { "x-api-key": "abc" } }), await nativeServer.send(path)];
      assert.deepEqual([await response.text(), response.headers.get("etag").replace("W/", "")], [text, headers.etag]);
      assert.equal((await edgeWorker.fetch(path, { headers: { ...buildBearerHeaders("abc"), "if-none-match": headers.etag } })).status, 304);
    }
  });

  test("keys, origins, routes and the body size limit are enforced", async () => {
    const responses = [
      [200, await edgeWorker.fetch("/healthz")],
      [200, await edgeWorker.fetch("/readyz")],
      [401, await edgeWorker.post("tools/list", {}, {})],
      [401, await edgeWorker.fetch("/tokens.json", { headers: buildBearerHeaders("abd") })],
      [403, await edgeWorker.fetch("/components.json", { headers: buildBearerHeaders("def") })],
      [403, await edgeWorker.post("tools/list", {}, { ...buildBearerHeaders("abc"), origin: "https://app.example" })],
      [404, await edgeWorker.fetch("/snapshot.json", { headers: buildBearerHeaders("abc") })],
      [405, await edgeWorker.fetch("/mcp", { headers: buildBearerHeaders("abc") })],
      [413, await edgeWorker.post("tools/list", { padding: " ".repeat(2 * 1024 * 1024) })],
    ];
    assert.deepEqual(responses.map(([, { status }]) => status), responses.map(([expected]) => expected));
    assertHas(await (await edgeWorker.post("tools/list", {}, buildBearerHeaders("def"))).json(), { result: { tools: [{ name: "get_design_tokens" }] } });
  });

  test("code that exceeds the nesting limit does not affect other calls", async () => {
    const getBadgeConfig = () => edgeWorker.call("get_component_config", { component: "Badge" });
    const [, concurrentResult] = await Promise.all([edgeWorker.call("validate_usage", { code: DEEPLY_NESTED_SOURCE }), getBadgeConfig()]);
    for (const result of [concurrentResult, await getBadgeConfig()]) assertHas(result, { content: [{ text: /Overdue/ }] });
  });
});

describe("a worker with its snapshot as text, and settings in code", async () => {
  const [allowedSite, disallowedSite] = await Promise.all([serveDirectory(writeKitBuild()), serveDirectory(writeKitBuild())]);
  after(() => Promise.all([allowedSite.close(), disallowedSite.close()]));
  const env = { ...KEYS, MCP_STORYBOOK_ALLOW_HOST: "mcp.example", MCP_STORYBOOK_COMPARE_ORIGIN: new URL(allowedSite.url).origin };
  const edgeWorker = startSuiteWorker({}, `{ snapshot: JSON.stringify(snapshot), env: ${JSON.stringify(env)} }`);

  test("accepts only the allowed host", async () => {
    assertHas(await edgeWorker.call("list_components"), { content: [{ text: /Badge/ }] });
    assert.equal((await edgeWorker.fetch(".test/tokens.json", { headers: buildBearerHeaders("abc") })).status, 403);
  });

  test("compare_versions fetches only the allowed origin", async () => {
    assertHas(await edgeWorker.call("compare_versions", { baseUrl: allowedSite.url }), { content: [{ text: /Knob/ }] });
    assertHas(await edgeWorker.call("compare_versions", { baseUrl: disallowedSite.url }), { isError: true });
    assert.deepEqual(disallowedSite.requests, []);
  });
});

describe("a worker with no key", () => {
  const edgeWorker = startSuiteWorker({});

  test("returns 500 for every request, and logs the cause", async () => {
    for (const response of [await edgeWorker.post("tools/list"), await edgeWorker.fetch("/tokens.json"), await edgeWorker.fetch("/readyz")]) {
      assertHas({ status: response.status, text: await response.text() }, { status: 500, text: /not configured/ });
    }
    await waitUntil("the configuration error in the log", () => edgeWorker.log.includes("MCP_API_KEYS"));
  });
});
