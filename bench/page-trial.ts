// Scores the pages that a model wrote: it type-checks them, renders them on the server, and adds up what the model read.
//
// Usage: node page-trial.ts APP...
// Each APP has its dependencies, a tsconfig.json, `src/{settings,table,pricing}.tsx` with default exports, and `calls.tsv`, which
// has one line for each call: the page, the number of characters in the response, and the command.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { NATIVE_COMMAND, resolveBenchPath } from "./measure.ts";

const PAGES = ["settings", "table", "pricing"];
const TOOL_DIRECTORY = resolveBenchPath("../npm/node_modules/.bin");

function countTypeErrors(cwd: string): number {
  const { stdout, status } = spawnSync(join(TOOL_DIRECTORY, "tsc"), ["--pretty", "false"], { cwd, encoding: "utf8" });
  process.stdout.write(stdout);
  return status === 0 ? 0 : (stdout.match(/error TS\d+/g)?.length ?? NaN);
}

function canRender(cwd: string, page: string): boolean {
  const input = `import { renderToString } from "react-dom/server"; import Page from "./src/${page}.tsx";
    process.exit(renderToString(<Page />).length > 0 ? 0 : 1);`;
  const flags = ["--bundle", "--platform=node", "--jsx=automatic", "--loader=tsx", "--loader:.css=empty", "--log-level=error"];
  const bundle = spawnSync(join(TOOL_DIRECTORY, "esbuild"), flags, { cwd, input, maxBuffer: Infinity });
  return bundle.status === 0 && spawnSync(process.execPath, ["--input-type=commonjs"], { cwd, input: bundle.stdout }).status === 0;
}

/** The characters that a perfect selection would need: each section of the task contexts whose component a page renders, once. */
function countUsedCharacters(cwd: string, commands: string[]): number {
  const code = PAGES.map((page) => readFileSync(join(cwd, `src/${page}.tsx`), "utf8")).join("\n");
  const usedNames = new Set(Array.from(code.matchAll(/<([A-Z]\w*)/g), ([, name]) => name));
  const tasks = commands.flatMap((command) => /get_task_context "(.*)"/.exec(command)?.[1] ?? []);
  const responses = tasks.map((task) => spawnSync(NATIVE_COMMAND[0], ["get_task_context", task], { cwd, encoding: "utf8" }).stdout);
  const sections = responses.flatMap((response) => response.split(/^(?=# |\*\*In brief)/m));
  const lengthsByName = new Map(sections.map((section) => [/^# (\w+)/.exec(section)?.[1] ?? "", section.length]));
  return lengthsByName.entries().reduce((sum, [name, length]) => sum + (usedNames.has(name) ? length : 0), 0);
}

function scoreApplication(directory: string): Record<string, number> {
  const calls = readFileSync(join(directory, "calls.tsv"), "utf8").trimEnd().split("\n").map((line) => line.split("\t"));
  return {
    calls: calls.length,
    "most calls for a page": Math.max(...PAGES.map((page) => calls.filter(([name]) => name === page).length)),
    characters: calls.reduce((sum, [, characterCount]) => sum + Number(characterCount), 0),
    "in used sections": countUsedCharacters(directory, calls.map((call) => call[2])),
    "type errors": countTypeErrors(directory),
    "pages that render": PAGES.filter((page) => canRender(directory, page)).length,
  };
}

console.table(Object.fromEntries(process.argv.slice(2).map((directory) => [basename(directory), scoreApplication(directory)])));
