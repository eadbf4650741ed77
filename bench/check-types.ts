// Compares `check` of one page with tsc 7, for each React library that an application has installed: without the disk
// cache, and with it for the same page, after its elements have moved, and after one element has changed.
// Arguments: the application's directory, then optionally package names. Without arguments it reads the example.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempDisposableSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkTarget, type Command, connectOverStdio, ENV, EXAMPLE_SOURCE, measureCommand, median, NATIVE_COMMAND, round } from "./measure.ts";

const COMPONENT_COUNT = 20;
const ROUND_COUNT = Number(process.env.BENCH_ROUNDS ?? 5);
const MINIMUM_SPEEDUP = 3;
const MINIMUM_CACHED_SPEEDUP = 15;
const MAX_PEAK_MB = 100;
const TSC_DIAGNOSTICS_CODE = 2;
/** The native executable, so that the startup of its Node.js launcher is not measured. */
const COMPILER = join(EXAMPLE_SOURCE, `node_modules/@typescript/typescript-${process.platform}-${process.arch}/lib/tsc`);
const COMPILER_OPTIONS = { strict: true, skipLibCheck: true, noEmit: true, types: [], jsx: "react-jsx", module: "preserve", target: "esnext" };

interface ArgType {
  name: string;
  required?: boolean;
  options?: string[];
  write?: string[];
}

const readManifest = (directory: string) => JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));

/** Maps the name of each library to its directory. Without `names`, an application with `exports` is also one. */
function findLibraries(application: string, names: string[]): Map<string, string> {
  const manifest = readManifest(application);
  const getDirectory = (name: string): string => join(application, "node_modules", name);
  const isReactLibrary = (name: string): boolean => existsSync(getDirectory(name)) && "react" in (readManifest(getDirectory(name)).peerDependencies ?? {});
  const selectedNames = names.length > 0 ? names : Object.keys(manifest.dependencies ?? {}).filter(isReactLibrary);
  const libraries = new Map<string, string>(selectedNames.map((name) => [name, getDirectory(name)]));
  if (names.length === 0 && manifest.exports) libraries.set(manifest.name, application);
  return libraries;
}

/** Passes each required prop, and one literal to the first other prop that has string options. */
function renderElement(tag: string, argTypes: ArgType[]): string {
  const requiredAttributes = argTypes.filter((prop) => prop.required).map(({ name }) => `${name}={value}`);
  const choice = argTypes.find(({ required, options, write }) => !required && !write && /^(?!true$|false$)[a-z]+$/.test(options?.[0] ?? ""));
  return `<${[tag, ...requiredAttributes, ...(choice ? [`${choice.name}="${choice.options![0]}"`] : [])].join(" ")} />`;
}

/** Renders the first `COMPONENT_COUNT` components of the main entry point. Returns undefined if it has none. */
async function generatePage(name: string, directory: string): Promise<string | undefined> {
  const server = await connectOverStdio([...NATIVE_COMMAND, "--from", directory]);
  const callTool = async (tool: string, input: object) => JSON.parse(await server.call(tool, input));
  const [roots, elements] = [new Set<string>(), [] as string[]];
  for (const { path } of (await callTool("list_components", {})).components) {
    const { exportName, argTypes } = await callTool("get_component_config", { component: path });
    const root = exportName?.split(".")[0];
    if (!root || (await callTool("get_component_usage", { componentName: path })).importHint !== `import { ${root} } from "${name}";`) continue;
    roots.add(root);
    if (elements.push(renderElement(exportName, argTypes)) === COMPONENT_COUNT) break;
  }
  await server.close();
  if (elements.length === 0) return undefined;
  return `import { ${[...roots].join(", ")} } from "${name}";\ndeclare const value: never;\nexport const page = <>\n${elements.join("\n")}\n</>;\n`;
}

/** Fails unless `check` reports an invented prop, so that a run which checks nothing is not measured. */
function assertPageIsChecked(command: Command, pagePath: string, page: string): void {
  writeFileSync(pagePath, page.replaceAll(" />", ' inventedName="a" />'));
  const [program, ...args] = command;
  assert.throws(() => execFileSync(program, args, { env: ENV }), ({ stdout }: any) => String(stdout).includes('"inventedName" is not a prop'));
}

const [applicationArgument = EXAMPLE_SOURCE, ...libraryNames] = process.argv.slice(2);
const application = realpathSync(applicationArgument);
const libraries = findLibraries(application, libraryNames);
// Both tools resolve imports from the page, so it must be inside the application.
using pageDirectory = mkdtempDisposableSync(join(application, "check-types-"));
const pagePath = join(pageDirectory.path, "page.tsx");
writeFileSync(join(pageDirectory.path, "tsconfig.json"), JSON.stringify({ compilerOptions: { ...COMPILER_OPTIONS, allowImportingTsExtensions: true }, files: ["page.tsx"] }));

using cacheDirectory = mkdtempDisposableSync(join(tmpdir(), "check-types-"));
const cacheEnv = { MCP_STORYBOOK_CACHE_DIR: cacheDirectory.path };

const table: Record<string, Record<string, number>> = {};
for (const [name, directory] of libraries) {
  const page = await generatePage(name, directory);
  if (page === undefined) continue;
  const commands = { check: [...NATIVE_COMMAND, "check", pagePath, "--from", directory], tsc: [COMPILER, "--project", pageDirectory.path] };
  assertPageIsChecked(commands.check, pagePath, page);
  const measureCached = (text: string) => {
    writeFileSync(pagePath, text);
    return measureCommand(commands.check, 1, cacheEnv);
  };
  await measureCached(page);
  // Runs are interleaved, so that system load affects both tools equally.
  const rounds: Record<string, Awaited<ReturnType<typeof measureCommand>>>[] = [];
  while (rounds.length < ROUND_COUNT) {
    rounds.push({
      moved: await measureCached("\n".repeat(rounds.length + 1) + page),
      changed: await measureCached(page.replace(" />", ` key="${rounds.length}" />`)),
      repeated: await measureCached(page),
      check: await measureCommand(commands.check),
      tsc: await measureCommand(commands.tsc, TSC_DIAGNOSTICS_CODE),
    });
  }
  const columns = ["check ms", "repeated ms", "moved ms", "changed ms", "tsc ms", "check mb", "tsc mb"].map((column) => {
    const [run, unit] = column.split(" ") as [string, "ms" | "mb"];
    return [column, round(median(rounds.map((samples) => samples[run][unit])))];
  });
  table[name] = Object.fromEntries(columns);
}
assert.ok(Object.keys(table).length > 0, `${application} has no React library with components`);

console.log(`Median of ${ROUND_COUNT}, on a page of up to ${COMPONENT_COUNT} components`);
console.table(table);
for (const [name, row] of Object.entries(table)) {
  checkTarget(`${name}, time against tsc`, row["tsc ms"] / row["check ms"], MINIMUM_SPEEDUP);
  checkTarget(`${name}, repeated, against tsc`, row["tsc ms"] / row["repeated ms"], MINIMUM_CACHED_SPEEDUP);
  checkTarget(`${name}, ${MAX_PEAK_MB} MB against peak memory`, MAX_PEAK_MB / row["check mb"], 1);
}
