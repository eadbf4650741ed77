// Measures the lean `get_component` on each source in the arguments: its size, and the share of its examples that tsc
// accepts. A source is a directory, or `DIRECTORY:PACKAGE` for a package that is installed there. Examples are compiled
// only in a directory that has tsconfig.json and TypeScript installed; they are written to it and then removed.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { connectOverStdio, median, NATIVE_COMMAND } from "./measure.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { sample: { type: "string", default: "Infinity" }, output: { type: "string" } },
});
const BATCH_SIZE = 8;

/** Returns an evenly spaced sample of the components' names, with the title in place of an ambiguous name. */
function parseNames(list: string): string[] {
  const names = [...list.matchAll(/^- ([^:\n]+)(?:: \((.+?\/.+?)\)(?= |$))?/gm)].map(([, name, title]) => title ?? name);
  const step = Math.max(1, Math.ceil(names.length / Number(options.sample)));
  return names.filter((_, index) => index % step === 0);
}

/** Returns the first compiler error of each example that has one. */
function compileExamples(directory: string, examples: Map<string, string>): string[] {
  const exampleDirectory = mkdtempSync(join(directory, "examples-"));
  try {
    for (const [name, code] of examples) writeFileSync(join(exampleDirectory, `${name.replaceAll(/\W/g, "_")}.tsx`), code);
    const compilerOptions = { noEmit: true, incremental: false, composite: false, skipLibCheck: true, types: [], noUnusedLocals: false, noUnusedParameters: false };
    const base = ["tsconfig.app.json", "tsconfig.json"].find((name) => existsSync(join(directory, name)));
    writeFileSync(join(exampleDirectory, "tsconfig.json"), JSON.stringify({ extends: `../${base}`, compilerOptions, include: ["*.tsx", "../src/**/*.d.ts"] }));
    const { stdout, status } = spawnSync(join(directory, "node_modules/.bin/tsc"), ["--project", "."], { cwd: exampleDirectory, encoding: "utf8", maxBuffer: Infinity });
    if (status === null || /^(tsconfig\.json|error)/m.test(stdout)) throw new Error(`tsc could not run in ${directory}: ${stdout.slice(0, 500)}`);
    return [...Map.groupBy(stdout.match(/^\w+\.tsx\(.*/gm) ?? [], (line) => line.split("(")[0]).values()].map(([firstError]) => firstError);
  } finally {
    rmSync(exampleDirectory, { recursive: true });
  }
}

async function measureSource(source: string): Promise<Record<string, number | string>> {
  const [path, packageName] = source.split(":");
  const directory = resolve(path);
  const server = await connectOverStdio([...NATIVE_COMMAND, "--from", packageName ? join(directory, "node_modules", packageName) : directory, "--tools", "lean"]);
  const responses = new Map<string, string>();
  for (const name of parseNames(await server.call("list_components", {}))) {
    await server.call("get_component", { name }).then((text) => responses.set(name, text), (error) => console.error(error.message));
  }
  const batch = await server.call("get_component", { names: [...responses.keys()].slice(0, BATCH_SIZE) }).catch(() => "");
  await server.close();
  if (options.output) writeFileSync(join(options.output, `${basename(packageName ?? directory)}.md`), [...responses.values()].join("\n\n"));

  const examples = new Map<string, string>();
  for (const [name, text] of responses) {
    const code = /^## Example[^]*?^```tsx\n([^]*?)\n```$/m.exec(text)?.[1];
    if (code) examples.set(name, code);
  }
  const canCompile = examples.size > 0 && ["tsconfig.json", "node_modules/.bin/tsc"].every((file) => existsSync(join(directory, file)));
  const errors = canCompile ? compileExamples(directory, examples) : undefined;
  errors?.forEach((error) => console.error(error));
  const sizes = [...responses.values()].map(({ length }) => length);
  return {
    components: responses.size,
    "median size": median(sizes),
    "largest size": Math.max(...sizes),
    [`size of ${BATCH_SIZE} names`]: batch.length,
    examples: examples.size,
    "accepted by tsc": errors ? examples.size - errors.length : "not compiled",
  };
}

const table: Record<string, object> = {};
for (const source of positionals) table[source.split(":")[1] ?? basename(source)] = await measureSource(source);
console.table(table);
