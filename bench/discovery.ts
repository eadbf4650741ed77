// Measures discovery in a new process, and the whole cold `show Button` that includes it. Reads the applications in the
// arguments, or else the example. Their dependencies must be installed.
import { execFileSync } from "node:child_process";
import { basename, resolve } from "node:path";
import { collectSamples, measureCommandMedian, median, NATIVE_COMMAND, resolveBenchPath, round } from "./measure.ts";

const MAX_DISCOVERY_MS = 30;
const SAMPLE_COUNT = 15;
const DISCOVERY_PROGRAM = resolveBenchPath("../target/release/examples/discovery");

execFileSync("cargo", ["build", "--release", "--quiet", "--example", "discovery"], { cwd: resolveBenchPath(".."), stdio: "inherit" });
const applications = process.argv.length > 2 ? process.argv.slice(2).map((path) => resolve(path)) : [resolveBenchPath("../examples/application")];
const table: Record<string, Record<string, number>> = {};
for (const directory of applications) {
  process.chdir(directory);
  const discovery = median(await collectSamples(SAMPLE_COUNT, async () => Number(execFileSync(DISCOVERY_PROGRAM, { encoding: "utf8" }))));
  const show = await measureCommandMedian(SAMPLE_COUNT, [...NATIVE_COMMAND, "show", "Button"]);
  table[basename(directory)] = { discovery: round(discovery), "show Button": show.ms, "peak MB": show.mb };
  if (!(discovery <= MAX_DISCOVERY_MS)) process.exitCode = 1;
}
console.log(`Milliseconds, median of ${SAMPLE_COUNT}. The target for discovery is ${MAX_DISCOVERY_MS}.`);
console.table(table);
