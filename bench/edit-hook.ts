// Times the check of one edited file, as the hook runs it, with and without the disk cache. Fails if their outputs differ.
// Arguments: the directories of installed applications. Each is copied, and a sample of its files is edited in the copy.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, globSync, mkdtempDisposableSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ENV, median, NATIVE_COMMAND, round } from "./measure.ts";

const SAMPLE_SIZE = Number(process.env.BENCH_ROUNDS ?? 15);
/** The cache compares the content of a file that is newer than this, which the copies would all be. */
const TIMESTAMP_RESOLUTION_MS = 2100;

function runHook(cwd: string, path: string, cacheDirectory: string): { ms: number; output: string } {
  const input = JSON.stringify({ hook_event_name: "PostToolUse", tool_name: "Edit", tool_input: { file_path: path } });
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(NATIVE_COMMAND[0], ["check", "--hook"], { cwd, input, encoding: "utf8", env: { ...ENV, MCP_STORYBOOK_CACHE_DIR: cacheDirectory } });
  assert.equal(status, 0, stderr);
  return { ms: performance.now() - start, output: stdout + stderr };
}

const table: Record<string, Record<string, number>> = {};
for (const application of process.argv.slice(2)) {
  using workspace = mkdtempDisposableSync(join(tmpdir(), "edit-hook-"));
  const [copy, cacheDirectory] = [join(workspace.path, "application"), join(workspace.path, "cache")];
  cpSync(application, copy, { recursive: true, filter: (path) => !["node_modules", ".git"].includes(basename(path)) });
  const paths = globSync("**/*.tsx", { cwd: copy }).toSorted().map((path) => join(copy, path));
  symlinkSync(resolve(application, "node_modules"), join(copy, "node_modules"), "junction");
  await sleep(TIMESTAMP_RESOLUTION_MS);
  runHook(copy, paths[0], cacheDirectory);
  const samples: Record<string, number[]> = { "no cache": [], "first edit of a file": [], "second edit": [] };
  for (const path of paths.filter((_, index) => index % Math.ceil(paths.length / SAMPLE_SIZE) === 0)) {
    for (const column of ["first edit of a file", "second edit"]) {
      appendFileSync(path, "// An edit\n");
      const [cached, uncached] = [runHook(copy, path, cacheDirectory), runHook(copy, path, "off")];
      assert.equal(cached.output, uncached.output, path);
      samples[column].push(cached.ms);
      samples["no cache"].push(uncached.ms);
    }
  }
  table[basename(application)] = Object.fromEntries(Object.entries(samples).map(([column, durations]) => [column, round(median(durations))]));
}
console.log("Median milliseconds");
console.table(table);
