// Compares `unknown_class` with Tailwind 4's compiler on the classes of an application, and on seeded mutations of them.
// Arguments: the application's directory, and its root stylesheet relative to that.
import { spawnSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Random } from "../tests/support/random.ts";
import { listClassFindings, loadVersion4, mutateClass, renderClassPage } from "../tests/support/tailwind-classes.ts";
import { ENV, NATIVE_COMMAND } from "./measure.ts";

const MUTATION_COUNT = 3_000;
const MIN_CAUGHT_SHARE = 0.99;
const [cwd, stylesheet] = [resolve(process.argv[2]), process.argv[3]];
const tailwind = await loadVersion4(join(cwd, stylesheet));

function listReportedClasses(args: string[], input?: string): Set<string> {
  const { stdout } = spawnSync(NATIVE_COMMAND[0], ["check", ...args, "--format", "json"], { cwd, input, env: ENV, encoding: "utf8", maxBuffer: Infinity });
  return new Set(listClassFindings(stdout).map(({ message }) => message.split(" ")[2]));
}

const texts = globSync("**/*.{ts,tsx}", { cwd, exclude: ["**/node_modules"] }).map((path) => readFileSync(join(cwd, path), "utf8"));
const listWords = (pattern: RegExp) => new Set(texts.flatMap((text) => [...text.matchAll(pattern)].flatMap((match) => match[2].split(/\s+/))));
const validNames = [...listWords(/(["'])((?:(?!\1)[^\n\\])*)\1/g)].filter(tailwind.isCompiled);
const uncompiledNames = [...listWords(/className=(["'])(.*?)\1/g)].filter((name) => name && !tailwind.isCompiled(name));
const reported = listReportedClasses(["."]);

const random = new Random(Number(process.env.BENCH_SEED ?? 21));
const mutations = [...new Set(Array.from({ length: MUTATION_COUNT }, () => mutateClass(random.pick(validNames), random)))];
const reportedMutations = listReportedClasses(["-"], renderClassPage([...validNames, ...mutations]));
const invalidMutations = mutations.filter((name) => name && !tailwind.isCompiled(name));
const missed = invalidMutations.filter((name) => !reportedMutations.has(name));
const falseAlarms = [...reported, ...reportedMutations].filter(tailwind.isCompiled);

console.log(`${validNames.length} distinct classes compile. False alarms: ${falseAlarms.length}`, ...falseAlarms);
console.log(`Reported in the application: ${reported.size}`, ...reported);
console.log("Not compiled and not reported, in className strings:", ...uncompiledNames.filter((name) => !reported.has(name)));
console.log(`Caught ${invalidMutations.length - missed.length} of ${invalidMutations.length} mutations. Missed:`, ...missed);
if (falseAlarms.length > 0 || missed.length > invalidMutations.length * (1 - MIN_CAUGHT_SHARE)) process.exitCode = 1;
