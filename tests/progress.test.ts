// A long load reports progress to an MCP client that asks for it, and to a terminal.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { buildLaunchCommand } from "./support/command.ts";
import { buildReactChunk, writeBuild } from "./support/fixtures.ts";
import { connect, connectModern, runCommand, serveDirectory } from "./support/index.ts";

const BUILD = writeBuild({ chunks: [buildReactChunk("Kit/Badge", { description: "A label" })] });

async function serveSlowly(t: TestContext): Promise<string> {
  const site = await serveDirectory(BUILD, { intercept: () => sleep(300) });
  t.after(() => site.close());
  return site.url;
}

const CALL = { name: "get_component_usage", arguments: { componentName: "Badge" } };
type Listener = (notification: { progress: number; message?: string }) => void;

for (const revision of ["2025", "2026"]) {
  test(`a client of ${revision} is notified of a slow load, and not of a fast call`, async (t) => {
    const options = { args: ["--from", await serveSlowly(t)] };
    const [legacy, modern] = revision === "2025" ? [await connect(options)] : [undefined, await connectModern(options)];
    t.after(() => (legacy ?? modern)!.close());
    const callTool = (onprogress: Listener) => legacy?.client.callTool(CALL, undefined, { onprogress }) ?? modern!.client.callTool(CALL, { onprogress });
    const counts: number[] = [];
    await callTool(({ progress, message }) => message === `Reading file ${progress}` && counts.push(progress));
    assert.ok(counts.length > 0 && counts.every((count, index) => count > (counts[index - 1] ?? 0)), String(counts));
    const notificationCount = counts.length;
    await callTool(({ progress }) => counts.push(progress));
    assert.equal(counts.length, notificationCount);
  });
}

test("a pipe receives no progress", async (t) => {
  const { stdout, stderr } = await runCommand(["--from", await serveSlowly(t), "show", "Badge"]);
  assert.deepEqual([stdout.includes("A label"), stderr], [true, ""]);
});

// The `script` of util-linux provides the terminal.
test("a terminal shows progress, which is erased before the output", { skip: process.platform !== "linux" }, async (t) => {
  const { command, args, env } = buildLaunchCommand(["--from", await serveSlowly(t), "show", "Badge"], {});
  const commandLine = [command, ...args].map((word) => `'${word.replaceAll("'", String.raw`'\''`)}'`).join(" ");
  const { stdout } = await promisify(execFile)("script", ["--quiet", "--command", commandLine, "/dev/null"], { env });
  const [, ...messages] = stdout.split("\r\u001B[K");
  assert.match(messages.pop()!, /^#[^]*A label/);
  assert.ok(messages.length > 0 && messages.every((message) => /^Reading file \d+$/.test(message)), stdout);
});
