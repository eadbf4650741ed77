// trap.test.ts runs these on a small stack.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { buildReactChunk, writeBuild } from "../support/fixtures.ts";
import { serveDirectory } from "../support/index.ts";
import { assertHas } from "../support/suite.ts";
import { importLibrary, PACKAGE } from "./support.ts";

/** Within the parser's nesting limit, but overflows the reduced stack. */
const TRAPPING_SOURCE = `const x = ${"a+".repeat(2900)}a;`;

const CLI = join(PACKAGE, "dist/cli.cjs");
const ENV = { STORYBOOK_LOCAL_MEMORY: "off" };
const BUILD = writeBuild({ chunks: [buildReactChunk("Kit/Knob", {}), buildReactChunk("Kit/Dial", {})] });
const TRAP_ERROR = { code: "INVALID_RESPONSE", message: /was restarted/ };

async function openDesignSystem(t: TestContext, from: string): Promise<any> {
  const system = await (await importLibrary()).open({ from, env: ENV });
  t.after(() => system.close());
  return system;
}

const assertTraps = (system: any): Promise<void> => assert.rejects(system.call("validate_usage", { code: TRAPPING_SOURCE }), TRAP_ERROR);
const assertComponentLoads = async (system: any, name = "Knob"): Promise<void> =>
  assertHas(await system.call("get_component_config", { component: name }), { name, problems: undefined });

test("each trap fails only its own call", async (t) => {
  const system = await openDesignSystem(t, BUILD);
  for (let round = 0; round < 5; round++) {
    await assertTraps(system);
    await assertComponentLoads(system);
  }
});

test("calls concurrent with traps succeed, including calls on another instance", async (t) => {
  const [system, otherSystem] = [await openDesignSystem(t, BUILD), await openDesignSystem(t, BUILD)];
  await Promise.all([assertComponentLoads(system), assertTraps(system), assertComponentLoads(otherSystem), assertTraps(otherSystem), assertTraps(system), assertComponentLoads(system, "Dial")]);
});

test("a call waiting on a slow host survives traps in another instance", async (t) => {
  const site = await serveDirectory(BUILD, { intercept: () => new Promise((resolve) => setTimeout(resolve, 100)) });
  t.after(() => site.close());
  const [slowSystem, otherSystem] = [await openDesignSystem(t, site.url), await openDesignSystem(t, BUILD)];
  const triggerTraps = async (): Promise<void> => {
    for (let round = 0; round < 3; round++) await assertTraps(otherSystem);
  };
  await Promise.all([assertComponentLoads(slowSystem), triggerTraps()]);
});

test("a lone surrogate is rejected without a trap", async (t) => {
  const site = await serveDirectory(BUILD);
  t.after(() => site.close());
  const system = await openDesignSystem(t, site.url);
  await assertComponentLoads(system);
  const { length } = site.requests;
  await assert.rejects(system.call("validate_usage", { code: "half an emoji: \ud83c" }), { code: -32602 });
  await assertComponentLoads(system);
  assert.equal(site.requests.length, length);
});

test("the server reports a trap as a tool error, and later calls succeed", async (t) => {
  const client = new Client({ name: "trap", version: "0.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [...process.execArgv, CLI, "--from", BUILD], env: ENV }));
  t.after(() => client.close());
  const getKnob = () => client.callTool({ name: "get_component", arguments: { component: "Knob" } });
  const responses = await Promise.all([getKnob(), client.callTool({ name: "validate_usage", arguments: { code: TRAPPING_SOURCE } }), getKnob()]);
  assertHas([...responses, await getKnob()], [
    { isError: false },
    { isError: true, content: [{ text: TRAP_ERROR.message }] },
    { isError: false },
    { isError: false },
  ]);
});

test("a subcommand that traps reports the error and exits with 2", () => {
  const args = [...process.execArgv, CLI, "--from", BUILD, "call", "validate_usage", JSON.stringify({ code: TRAPPING_SOURCE })];
  assertHas(spawnSync(process.execPath, args, { env: ENV, encoding: "utf8" }), { status: 2, stdout: "", stderr: TRAP_ERROR.message });
});
