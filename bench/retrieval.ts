// Measures how many of the components that a task needs are described in the first `get_task_context` response.
//
// Usage: node retrieval.ts DIRECTORY [SET...]
// DIRECTORY has the packages that the tasks name in its node_modules. A SET is a file of `retrieval/`, without `.json`. The
// default is every set.
// The tasks and their components are model-labelled. `A|B` means that either will do. Parts are not labelled.
import { readdirSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { type Client, connectOverStdio, median, NATIVE_COMMAND, resolveBenchPath, round } from "./measure.ts";

const MIN_RECALL_PERCENT = 92;
const MAX_RESPONSE_CHARS = 24_000;

interface Task {
  package: string;
  task: string;
  components: string[];
}

const [directory, ...setNames] = process.argv.slice(2);
if (!directory) throw new Error("Pass the directory in which the design systems are installed.");

const listMatches = (response: string, pattern: RegExp): string[] => Array.from(response.matchAll(pattern), ([, tag]) => tag.replace(/\.Root$/, ""));

/** A component is described if it has a section, or a line with its main props. A name in a list does not count. */
async function measureTask(client: Client, { package: packageName, task, components }: Task) {
  const response = await client.call("get_task_context", { task });
  const sectionNames = listMatches(response, /^# ([\w.]+)/gm);
  const lineNames = listMatches(response, /^- ([A-Z][\w.]*): (?:`|no required prop|some variants)/gm);
  const listMissing = (names: string[]): string[] => components.filter((alternatives) => !alternatives.split("|").some((name) => names.includes(name)));
  const missing = listMissing([...sectionNames, ...lineNames]);
  if (missing.length > 0) console.log(`${packageName}: ${task}\n  missing: ${missing.join(", ")}`);
  return {
    neededCount: components.length,
    foundCount: components.length - missing.length,
    foundSectionCount: components.length - listMissing(sectionNames).length,
    sectionCount: sectionNames.length,
    lineCount: lineNames.length,
    chars: response.length,
  };
}

/** Starts one server for each package. */
async function measureTasks(tasks: Task[]) {
  const results = [];
  for (const [packageName, packageTasks] of Map.groupBy(tasks, (task) => task.package)) {
    const client = await connectOverStdio([...NATIVE_COMMAND, "--from", resolve(directory, "node_modules", packageName), "--tools", "lean"]);
    for (const task of packageTasks) results.push(await measureTask(client, task));
    await client.close();
  }
  return results;
}

const allSetNames = readdirSync(resolveBenchPath("retrieval")).map((name) => basename(name, ".json"));
for (const setName of setNames.length > 0 ? setNames : allSetNames) {
  const tasks: Task[] = JSON.parse(readFileSync(resolveBenchPath(`retrieval/${setName}.json`), "utf8"));
  const results = await measureTasks(tasks);
  const neededCount = results.reduce((sum, result) => sum + result.neededCount, 0);
  const foundCount = results.reduce((sum, result) => sum + result.foundCount, 0);
  const lengths = results.map((result) => result.chars);
  console.table({
    [setName]: {
      tasks: tasks.length,
      "complete tasks": results.filter((result) => result.foundCount === result.neededCount).length,
      needed: neededCount,
      found: foundCount,
      "found with a section": results.reduce((sum, result) => sum + result.foundSectionCount, 0),
      "median sections": median(results.map((result) => result.sectionCount)),
      "median lines": median(results.map((result) => result.lineCount)),
      "median characters": median(lengths),
      "maximum characters": Math.max(...lengths),
    },
  });
  const recallPercent = (100 * foundCount) / neededCount;
  console.log(`Recall: ${round(recallPercent)}%. The target is ${MIN_RECALL_PERCENT}%.`);
  if (recallPercent < MIN_RECALL_PERCENT || Math.max(...lengths) > MAX_RESPONSE_CHARS) process.exitCode = 1;
}
