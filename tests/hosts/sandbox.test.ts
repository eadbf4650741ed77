// `--sandbox`, which only the native binary has.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { writeTempDirectory } from "../support/fixtures.ts";
import { DESIGN_SYSTEM, MISUSING_PAGE, runCommand } from "../support/index.ts";
import { writeKitBuild, startTestHttpServer } from "../support/serve.ts";
import { assertHas, startTestServer } from "../support/suite.ts";
import { runNode, PACKAGE, DEEPLY_NESTED_SOURCE } from "./support.ts";

// Compiling the component takes seconds, so the tests share one cache.
const env = { XDG_CACHE_HOME: writeTempDirectory({}) };
const listCacheFiles = () =>
  readdirSync(env.XDG_CACHE_HOME, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name))
    .map((path) => ({ path, size: statSync(path).size, mtimeMs: statSync(path).mtimeMs }))
    // Excludes the small statistics files that wasmtime writes next to the compiled component.
    .filter(({ size }) => size > 100_000);
const readPageFile = (name) => readFileSync(join(MISUSING_PAGE, name), "utf8");
const stripTimestamps = (response) => JSON.stringify(response).replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "");
const runCheck = (...args) => runCommand(["check", "--from", DESIGN_SYSTEM, "--format", "json", MISUSING_PAGE, ...args], { env, timeoutMs: 300_000 });

const SOURCE = '/** Turns. */ export const Knob = (props: { tone?: "calm" | "loud"; label: string }) => <i />;';
const LARGE_SOURCE = `<>${"<a b={[1,2]}/>".repeat(9000)}</>`;
const CALLS = {
  full: [
    ["validate_usage", { code: readPageFile("Billing.tsx") }],
    ["validate_usage", { code: '<Badge title="é 日本 🎉" töne="x" />' }],
    ["validate_usage", { code: "<Badge tone=" }],
    ["find_token_drift", { code: readPageFile("Billing.tsx") }],
    ["find_token_drift", { code: readPageFile("billing.css"), filename: "billing.css", tolerance: 3 }],
    ["find_token_drift", { code: "<template><a style='margin: 16px' /></template>", filename: "a.vue" }],
    ["scaffold_story", { componentName: "Knob", componentSource: SOURCE }],
    ["remember_component", { componentName: "Dial", import: 'import { Dial } from "@harbor/ui";', description: "Turns.", componentSource: SOURCE.replace("Knob", "Dial") }],
    ["validate_usage", { code: 'import { Dial } from "@harbor/ui"; <Dial tone="pink" />' }],
  ],
  lean: [
    ["check_code", { filename: "Billing.tsx", code: readPageFile("Billing.tsx"), fix: true }],
    ["check_code", { filename: "billing.css", code: readPageFile("billing.css"), fix: true }],
  ],
};

let sandboxedResult;
before(async () => (sandboxedResult = await runCheck("--sandbox")));

test("check returns the same result with and without --sandbox", async () => {
  assertHas(sandboxedResult, { status: 1, stdout: /invalid_value/ });
  assert.deepEqual(sandboxedResult, await runCheck());
});

test("the compiled component is cached and reused", async () => {
  const initialFiles = listCacheFiles();
  assert.equal(initialFiles.length, 1);
  await runCheck("--sandbox");
  assert.deepEqual(listCacheFiles(), initialFiles);
});

for (const [toolSet, calls] of Object.entries(CALLS)) {
  test(`the ${toolSet} tools return the same responses with and without --sandbox`, async (t) => {
    const startServer = (...args) => startTestServer(t, { args: ["--from", DESIGN_SYSTEM, "--tools", toolSet, ...args], env, cwd: writeTempDirectory({}) });
    const [sandboxedServer, plainServer] = await Promise.all([startServer("--sandbox"), startServer()]);
    for (const [tool, input] of calls) assert.equal(stripTimestamps(await sandboxedServer.call(tool, input)), stripTimestamps(await plainServer.call(tool, input)));
  });
}

const LIMITS = {
  "the memory cap": [{ MCP_STORYBOOK_SANDBOX_MEMORY_MB: "8" }, /memory/i],
  "the deadline": [{ MCP_STORYBOOK_SANDBOX_TIMEOUT_MS: "1" }, /time|deadline|\bms\b/i],
};
for (const [limit, [setting, reason]] of Object.entries(LIMITS)) {
  test(`${limit} fails only the call that exceeds it`, async (t) => {
    const server = await startTestHttpServer(t, { args: ["--from", writeKitBuild()], env: { ...env, ...setting, MCP_STORYBOOK_SANDBOX: "true" } });
    for (const tool of ["validate_usage", "find_token_drift", "scaffold_story"]) {
      const input = { code: LARGE_SOURCE, componentName: "Knob", componentSource: `export const Knob = () => ${LARGE_SOURCE}` };
      const [failed, concurrent] = await Promise.all([server.call(tool, input), server.call("list_components")]);
      assertHas({ tool, failed, concurrent }, { tool, failed: { isError: true, text: reason }, concurrent: { isError: false } });
    }
    // Even a small input may exceed a deadline of 1 ms.
    if (limit !== "the deadline") assertHas(await server.call("validate_usage", { code: "<Knob />" }), { isError: false });
  });
}

test("the default limits accept large input after deeply nested input", async (t) => {
  const server = await startTestHttpServer(t, { args: ["--from", writeKitBuild(), "--sandbox"], env });
  for (const code of [DEEPLY_NESTED_SOURCE, "(".repeat(100_000)]) await server.call("validate_usage", { code });
  assertHas(await server.call("validate_usage", { code: LARGE_SOURCE }), { isError: false, text: /^\{/ });
});

test("a truncated cache file is replaced", async () => {
  const [{ path, size }] = listCacheFiles();
  truncateSync(path, size >> 1);
  assert.deepEqual(await runCheck("--sandbox"), sandboxedResult);
  assert.ok(statSync(path).size > size >> 1);
});

test("the npm command on WebAssembly rejects --sandbox", async () => {
  await assert.rejects(runNode([join(PACKAGE, "dist/cli.cjs"), "--sandbox", "--from", writeKitBuild(), "call", "list_components"]), /Invalid configuration: .*sandbox/);
});
