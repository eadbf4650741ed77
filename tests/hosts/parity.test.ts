import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test, type TestContext } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { writeTempDirectory } from "../support/fixtures.ts";
import { buildStorybook, launchBrowser, MISUSING_PAGE, ROOT } from "../support/index.ts";
import type { StaticServer } from "../support/static-server.ts";
import { startComponent } from "./component.ts";
import { writeConsumerProject, PACKAGE, serveWithCors } from "./support.ts";

interface Request {
  method: string;
  params: Record<string, any>;
}

interface Script {
  env: Record<string, string>;
  requests: Request[];
}

const NATIVE_BINARY = join(ROOT, "target/release/mcp-storybook");
const CLI = join(PACKAGE, "dist/cli.cjs");
const buildToolCall = ([name, input]: [string, object]): Request => ({ method: "tools/call", params: { name, arguments: input } });
const readPageFile = (name: string): string => readFileSync(join(MISUSING_PAGE, name), "utf8");

const buildValidCalls = (previousUrl: string): [string, object][] => [
  ["get_catalog_summary", {}],
  ["search_stories", { query: "spacing of a dangerous buton" }],
  ["list_components", {}],
  ["get_component", { component: "Button" }],
  ["get_component_config", { component: "Table" }],
  ["get_component_usage", { componentName: "Card" }],
  ["get_design_tokens", {}],
  ["validate_usage", { code: readPageFile("Billing.tsx") }],
  ["validate_usage", { code: `<Badge title="é 日本 🎉" töne="x" />` }],
  ["find_token_drift", { code: readPageFile("Billing.tsx") }],
  ["find_token_drift", { code: readPageFile("billing.css"), filename: "billing.css" }],
  ["find_token_drift", { code: "a { color: oklch(0.55 0.2 262); background: hsl(221 83% 54%); margin: 0.99rem }", filename: "a.css" }],
  ["list_stories", { limit: 200 }],
  ["get_story", { storyId: "guidelines-theming--docs" }],
  ["get_story_section", { storyId: "guidelines-theming--docs", sectionId: "spacing" }],
  ["get_story_metadata", { storyId: "components-button--primary" }],
  ["get_story_context", { query: "dark theme" }],
  ["get_component_dependencies", { componentName: "Button", depth: 3 }],
  ["find_stories_by_source_file", { sourceFile: "src/components/Button.tsx" }],
  ["get_story_instructions", {}],
  ["preview_story", { storyId: "components-button--primary", args: { size: "lg", disabled: true } }],
  ["map_figma_component", { figmaName: "Button / Primary" }],
  ["compare_versions", { baseUrl: previousUrl }],
];
const INVALID_CALLS: [string, object][] = [
  ["get_component", { component: "Buton" }],
  ["list_stories", { limit: 2 ** 40 }],
  ["get_story", { storyId: 7 }],
];

let site: StaticServer;
let from: string;
let sharedScript: Script;
let expected: any[];

/** Like the other runners below, returns the result of each request in order. */
async function runOverStdio({ env, requests }: Script, command: string, ...args: string[]): Promise<any[]> {
  const client = new Client({ name: "parity", version: "0.0.0" });
  await client.connect(new StdioClientTransport({ command, args: [...args, "--from", from], env }));
  try {
    const results = [];
    for (const { method, params } of requests) {
      if (method === "tools/list") results.push(await client.listTools());
      else if (method === "resources/read") results.push(await client.readResource({ uri: params.uri }));
      else results.push(await client.callTool({ name: params.name, arguments: params.arguments }));
    }
    return results;
  } finally {
    await client.close();
  }
}

async function runInChromium(t: TestContext, { requests }: Script): Promise<any[]> {
  const [browser, app] = await Promise.all([launchBrowser(), serveWithCors(writeConsumerProject())]);
  t.after(() => Promise.all([browser.close(), app.close()]));
  const page = await browser.newPage();
  await page.goto(`${app.url}blank.html`);
  return page.evaluate(
    async (input) => {
      const { open } = await import(input.entry);
      // `call` parses responses, so `createServer` is used to compare their raw text.
      const server = await (await open({ from: input.from })).createServer();
      let pendingResponse = Promise.withResolvers<any>();
      const transport: any = { start: async () => {}, close: async () => {}, send: async (message: unknown) => pendingResponse.resolve(message) };
      await server.connect(transport);
      const results = [];
      for (const [id, request] of input.requests.entries()) {
        pendingResponse = Promise.withResolvers();
        transport.onmessage({ jsonrpc: "2.0", id, ...request });
        results.push((await pendingResponse.promise).result);
      }
      return results;
    },
    { entry: `${app.url}node_modules/mcp-storybook-rs/dist/web.js`, from, requests },
  );
}

async function runUnderWasmtime(t: TestContext, { env, requests }: Script): Promise<any[]> {
  const component = await startComponent();
  t.after(() => component.close());
  assert.equal((await component.run({ kind: "command", arguments: ["--from", from], environment: env })).kind, "serve");
  const results = [];
  for (const request of requests) results.push((await component.run({ kind: "request", ...request })).result);
  return results;
}

before(async () => {
  site = await serveWithCors(join(buildStorybook("sb11"), ".."));
  from = `${site.url}sb11/`;
  const calls = [...buildValidCalls(`${site.url}sb8-webpack/`), ...INVALID_CALLS];
  const requests = [
    { method: "tools/list", params: {} },
    { method: "resources/read", params: { uri: "storybook://stories" } },
    ...calls.map(buildToolCall),
  ];
  sharedScript = { env: { STORYBOOK_LOCAL_MEMORY: "off" }, requests };
  expected = await runOverStdio(sharedScript, NATIVE_BINARY);
});
after(() => site?.close());

test("the script has a successful call for every read-only tool", () => {
  const succeeded = sharedScript.requests.filter((_, index) => !expected[index].isError).map(({ params }) => params.name);
  const readOnly = expected[0].tools.filter((tool: any) => tool.annotations.readOnlyHint).map((tool: any) => tool.name);
  assert.deepEqual(readOnly.filter((name: string) => !succeeded.includes(name)), []);
  assert.equal(expected.filter((result) => result.isError).length, INVALID_CALLS.length);
});

const HOSTS = {
  Node: (_: TestContext, script: Script) => runOverStdio(script, process.execPath, CLI),
  Chromium: runInChromium,
  wasmtime: runUnderWasmtime,
};
for (const [name, runScript] of Object.entries(HOSTS)) {
  test(`${name} returns byte-identical responses to the native binary`, async (t) => {
    const results = await runScript(t, sharedScript);
    for (const [index, { method, params }] of sharedScript.requests.entries()) {
      await t.test(params.name ?? method, () => assert.deepEqual(results[index], expected[index]));
    }
  });
}

test("hosts with file access list the same local memory", async (t) => {
  const env = { STORYBOOK_LOCAL_MEMORY: join(writeTempDirectory({}), "memory.json") };
  const rememberCall = buildToolCall(["remember_component", { componentName: "Knob", import: "@acme/ui", description: "Turns." }]);
  await HOSTS.Node(t, { env, requests: [rememberCall] });
  const script = { env, requests: [buildToolCall(["list_pending_components", {}])] };
  const nativeResults = await runOverStdio(script, NATIVE_BINARY);
  assert.match(nativeResults[0].content[0].text, /Turns/);
  for (const runScript of [HOSTS.Node, HOSTS.wasmtime]) assert.deepEqual(await runScript(t, script), nativeResults);
});
