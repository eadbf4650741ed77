import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import * as modern from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import type { Browser } from "playwright-core";
import { buildReactChunk, writeBuild } from "../support/fixtures.ts";
import { buildStorybook, launchBrowser, ROOT } from "../support/index.ts";
import type { StaticServer } from "../support/static-server.ts";
import { assertHas } from "../support/suite.ts";
import { writeConsumerProject, importLibrary, runNode, serveWithCors, DEEPLY_NESTED_SOURCE } from "./support.ts";

const BUILD = buildStorybook("sb11");
const EXAMPLE_MODULES = join(ROOT, "target/storybooks/.projects/sb11/node_modules");
const INVALID_USAGE = `<Button variant="huge" style={{ padding: 16 }} />`;
const ENV = { STORYBOOK_LOCAL_MEMORY: "off" };

describe("in Node", () => {
  let open: (options: object) => Promise<any>;
  let system: any;
  before(async () => {
    ({ open } = await importLibrary());
    system = await open({ from: BUILD, package: "@acme/ui", env: ENV });
  });
  after(() => system?.close());

  test("tools are listed, and responses are parsed as JSON unless they are Markdown", async () => {
    assert.ok((await system.tools()).some(({ name }: any) => name === "get_component"));
    assertHas(await system.call("get_component_usage", { componentName: "Button" }), { importHint: /import \{ Button \}/ });
    assert.equal(typeof (await system.call("get_story_instructions")), "string");
  });

  test("a failure is thrown with its code", async () => {
    await assert.rejects(system.call("get_component", { component: "Buton" }), { name: "ToolError", code: "NOT_FOUND" });
    await assert.rejects(system.call("get_weather"), { code: -32602 });
    await assert.rejects(open({ from: BUILD, env: { CACHE_TTL: "soon" } }), /CACHE_TTL/);
  });

  test("check reports invalid usage and token drift", async () => {
    const { usage, drift } = await system.check(INVALID_USAGE);
    assertHas(usage, { valid: false, issues: [{ kind: "invalid_value" }] });
    assert.match(JSON.stringify(drift.findings), /--space-4/);
  });

  test("instances are isolated, and a closed instance restarts on the next call", async () => {
    const otherSystem = await open({ from: writeBuild({ chunks: [buildReactChunk("Kit/Knob", {})] }), env: ENV });
    for (let round = 0; round < 2; round++) {
      assertHas(await otherSystem.call("list_components"), { components: [{ name: "Knob" }] });
      otherSystem.close();
    }
    await assert.rejects(system.call("get_component", { component: "Knob" }), { code: "NOT_FOUND" });
  });

  test("close rejects in-flight calls", async (t) => {
    const site = await serveWithCors(BUILD);
    t.after(() => site.close());
    const otherSystem = await open({ from: site.url, env: ENV });
    site.intercept = () => (otherSystem.close(), true);
    await assert.rejects(otherSystem.call("list_components"), /closed/);
  });

  const SDK_VERSIONS: Record<string, any> = { "1.x": { Client, InMemoryTransport }, "2.x": modern };
  for (const [sdkVersion, sdk] of Object.entries(SDK_VERSIONS)) {
    test(`createServer serves the ${sdkVersion} SDK's client over its in-memory transport`, async (t) => {
      const [clientTransport, serverTransport] = sdk.InMemoryTransport.createLinkedPair();
      await (await system.createServer()).connect(serverTransport);
      const client = new sdk.Client({ name: "library", version: "0.0.0" });
      await client.connect(clientTransport);
      t.after(() => client.close());
      assert.equal(client.getServerVersion().name, "mcp-storybook");
      const { content } = await client.callTool({ name: "validate_usage", arguments: { code: INVALID_USAGE } });
      assert.deepEqual(JSON.parse(content[0].text), (await system.check(INVALID_USAGE)).usage);
    });
  }

  test("a script imports the package by name, and exits without calling close", async (t) => {
    const site = await serveWithCors(BUILD);
    t.after(() => site.close());
    const script = `import { open } from "mcp-storybook-rs";
      const system = await open({ from: process.argv[2] });
      console.log((await system.call("get_component_config", { component: "Badge" })).name);`;
    assert.equal(await runNode(["main.js", site.url], writeConsumerProject({ "main.js": script })), "Badge\n");
  });
});

const TYPE_TEST_SOURCE = `
import { open, ToolError, type Tools } from "mcp-storybook-rs";
const system = await open({ from: ["a", "b"] });
const config = await system.call("get_component_config", { component: "Button" });
export const names: string[] = config.argTypes.map((prop) => prop.name);
export const guide: string = await system.call("get_story_instructions");
export const list: Tools["list_components"]["answer"] = await system.call("list_components");
export const severity: "error" | "warning" = (await system.check("")).usage.issues[0].severity;
export const code = (error: unknown): string | false => error instanceof ToolError && error.code;
// @ts-expect-error No such tool.
await system.call("get_weather");
// @ts-expect-error The input is required.
await system.call("get_component");
// @ts-expect-error No such input.
await system.call("list_components", { colour: "red" });
// @ts-expect-error No such category.
await system.call("get_design_tokens", { category: "smells" });
// @ts-expect-error No such field.
config.nothing;
`;

for (const [module, moduleResolution] of [["nodenext", "nodenext"], ["esnext", "bundler"]]) {
  test(`the generated types compile under ${moduleResolution} resolution without Node or DOM types`, async () => {
    const compilerOptions = { module, moduleResolution, target: "es2022", lib: ["es2022"], types: [], strict: true, noEmit: true };
    const directory = writeConsumerProject({ "main.ts": TYPE_TEST_SOURCE, "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.ts"] }) });
    await runNode([join(ROOT, "npm/node_modules/typescript/bin/tsc"), "--project", directory]);
  });
}

const importVite = (): Promise<any> => import(pathToFileURL(join(EXAMPLE_MODULES, "vite/dist/node/index.js")).href);

describe("in Chromium", () => {
  let browser: Browser;
  let site: StaticServer;
  before(async () => {
    [browser, site] = await Promise.all([launchBrowser(), serveWithCors(BUILD)]);
  });
  after(() => Promise.all([browser?.close(), site?.close()]));

  /** Writes an app that makes the same calls on the main thread and in a worker. */
  const writeApp = (specifier: string): string =>
    writeConsumerProject({
      "index.html": `<!doctype html><script type="module" src="./main.js"></script>`,
      "work.js": `import { open } from "${specifier}";
        export async function work() {
          const system = await open({ from: "${site.url}" });
          const errorCode = await system.call("validate_usage", { code: "${DEEPLY_NESTED_SOURCE}" }).catch((error) => error.code);
          const { usage } = await system.check(${JSON.stringify(INVALID_USAGE)});
          return [errorCode, usage.issues[0].kind, typeof (await system.createServer()).connect];
        }`,
      "worker.js": `import { work } from "./work.js"; work().catch(String).then((result) => postMessage(result));`,
      "main.js": `import { work } from "./work.js";
        const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
        const inWorker = new Promise((resolve) => {
          worker.onmessage = ({ data }) => resolve(data);
          worker.onerror = () => resolve("the worker did not load");
        });
        Promise.all([work().catch(String), inWorker]).then((results) => (window.results = results));`,
    });

  async function assertPageResults(t: TestContext, url: string): Promise<void> {
    const page = await browser.newPage();
    t.after(() => page.close());
    await page.goto(url);
    const expected = ["INVALID_ARGUMENTS", "invalid_value", "function"];
    assert.deepEqual(await (await page.waitForFunction("window.results")).jsonValue(), [expected, expected]);
  }

  async function assertStaticAppResults(t: TestContext, directory: string): Promise<void> {
    const appServer = await serveWithCors(directory);
    t.after(() => appServer.close());
    await assertPageResults(t, appServer.url);
  }

  const createViteConfig = () => ({ root: writeApp("mcp-storybook-rs"), configFile: false, logLevel: "error" });

  test("unbundled, in a page and a worker", (t) => assertStaticAppResults(t, writeApp("./node_modules/mcp-storybook-rs/dist/web.js")));

  test("built by Vite with no configuration", async (t) => {
    const config = createViteConfig();
    await (await importVite()).build(config);
    await assertStaticAppResults(t, join(config.root, "dist"));
  });

  test("under Vite's dev server with no configuration", async (t) => {
    const server = await (await importVite()).createServer({ ...createViteConfig(), server: { host: "127.0.0.1", port: 0 } });
    t.after(() => server.close());
    await server.listen();
    await assertPageResults(t, server.resolvedUrls.local[0]);
  });
});
