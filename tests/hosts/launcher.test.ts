// The npm command, installed from the tarballs with and without the platform package.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DESIGN_SYSTEM, MISUSING_PAGE } from "../support/index.ts";
import { INSTALLED, INSTALLED_NATIVE, readJson, writeConsumerProject } from "./support.ts";

const PLATFORM_PACKAGE = `node_modules/mcp-storybook-rs-${process.platform}-${process.arch}`;
const getCliPath = (project: string): string => join(project, "node_modules/mcp-storybook-rs/dist/cli.cjs");
const skip = process.platform !== "linux" && "reads /proc";

/** Returns the file that the server's process runs when it has answered a request on stdin. */
async function getServerExecutable(project: string): Promise<string> {
  const child = spawn(process.execPath, [getCliPath(project), "--from", DESIGN_SYSTEM], { env: {} });
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
  const [response] = await once(child.stdout, "data");
  assert.equal(JSON.parse(response).id, 1);
  const executable = readlinkSync(`/proc/${child.pid}/exe`);
  child.kill();
  return executable;
}

test("the launcher's process becomes the native binary", { skip }, async () => {
  assert.equal(await getServerExecutable(INSTALLED_NATIVE), join(INSTALLED_NATIVE, PLATFORM_PACKAGE, "mcp-storybook"));
});

test("without optional dependencies, Node.js runs the WebAssembly", { skip }, async () => {
  assert.equal(await getServerExecutable(INSTALLED), process.execPath);
});

test("both give the same output and exit status", () => {
  const [native, wasm] = [INSTALLED_NATIVE, INSTALLED].map((project) => {
    const args = [getCliPath(project), "--from", DESIGN_SYSTEM, "check", MISUSING_PAGE];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { env: {}, encoding: "utf8" });
    return { status, stdout, stderr };
  });
  assert.equal(native!.status, 1);
  assert.deepEqual(native, wasm);
});

for (const [name, fields, mode] of [
  ["has another version", { version: "0.0.1" }, 0o755],
  ["needs a newer glibc", { glibcMinorVersion: 999 }, 0o755],
  ["is not executable", {}, 0o644],
] as const) {
  test(`a binary that ${name} is not used`, { skip }, async () => {
    const project = writeConsumerProject();
    const directory = join(project, PLATFORM_PACKAGE);
    cpSync(join(INSTALLED_NATIVE, PLATFORM_PACKAGE), directory, { recursive: true });
    writeFileSync(join(directory, "package.json"), JSON.stringify({ ...readJson(join(directory, "package.json")), ...fields }));
    chmodSync(join(directory, "mcp-storybook"), mode);
    assert.equal(await getServerExecutable(project), process.execPath);
  });
}
