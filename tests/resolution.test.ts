// Compares import resolution with TypeScript, Node.js and npm. Each module's `Origin` type names its own file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import ts from "typescript-6";
import { writeTempDirectory } from "./support/fixtures.ts";
import { generateArray, Generator, SEED } from "./support/generator.ts";
import { startTestServer } from "./support/suite.ts";

type Files = Record<string, string>;
interface Probe {
  /** The directory of the importing file. */
  directory: string;
  specifiers: string[];
}

const renderModule = (path: string): string => (/\.[cm]?jsx?$/.test(path) ? "export {};" : `export type Origin = "${path}" | "other";`);
const renderModules = (paths: string[]): Files => Object.fromEntries(paths.map((path) => [path, renderModule(path)]));
const combine = (prefixes: string[], suffixes: string[]): string[] => prefixes.flatMap((prefix) => suffixes.map((suffix) => prefix + suffix));

function renderProbe({ specifiers }: Probe, probeIndex: number): string {
  const imports = specifiers.map((specifier, index) => `import type { Origin as Origin${index} } from "${specifier}";`);
  const props = specifiers.map((_, index) => `import${index}?: Origin${index};`);
  return `${imports.join("\n")}\nexport const Probe${probeIndex} = (props: { ${props.join(" ")} }) => <i />;`;
}

function writeProject(files: Files, probes: Probe[], manifest: object = {}): string {
  return realpathSync(writeTempDirectory({
    ...files,
    ...Object.fromEntries(probes.map((probe, index) => [`${probe.directory}/probe.tsx`, renderProbe(probe, index)])),
    "package.json": JSON.stringify({ name: "probes", type: "module", exports: "./index.ts", ...manifest }),
    "index.ts": probes.map(({ directory }) => `export * from "./${directory}/probe";`).join("\n"),
  }));
}

/** Returns, for each probe and each of its specifiers, the file that the server resolves it to. */
async function resolveWithServer(t: TestContext, root: string, probes: Probe[]): Promise<(string | undefined)[][]> {
  const server = await startTestServer(t, { args: ["--from", root] });
  return Promise.all(probes.map(async ({ specifiers }, probeIndex) => {
    const { argTypes } = await server.json("get_component_config", { component: `Probe${probeIndex}` });
    const findOptions = (index: number): string[] | undefined => argTypes.find(({ name }: any) => name === `import${index}`).options;
    return specifiers.map((_, index) => findOptions(index)?.find((option) => option !== "other"));
  }));
}

function resolveWithTypeScript(root: string, { directory, specifiers }: Probe): (string | undefined)[] {
  const configPath = ts.findConfigFile(join(root, directory), ts.sys.fileExists);
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic: () => assert.fail(configPath) };
  const options = { moduleResolution: ts.ModuleResolutionKind.Bundler, module: ts.ModuleKind.ESNext };
  const configuredOptions = configPath ? ts.getParsedCommandLineOfConfigFile(configPath, options, host)!.options : options;
  return specifiers.map((specifier) => {
    const { resolvedModule } = ts.resolveModuleName(specifier, join(root, directory, "probe.tsx"), configuredOptions, ts.sys);
    return resolvedModule?.extension.includes("ts") ? relative(root, resolvedModule.resolvedFileName) : undefined;
  });
}

/** Compares the imports that TypeScript resolves to types. The server also resolves some that only a bundler does. */
async function assertMatchesTypeScript(t: TestContext, files: Files, probes: Probe[]): Promise<void> {
  const root = writeProject(files, probes);
  const actual = await resolveWithServer(t, root, probes);
  const findManifest = (path: string): string | undefined => files[`${/.*node_modules\/(@\w+\/)?\w+/.exec(path)?.[0]}/package.json`];
  const comparisons = probes.flatMap((probe, probeIndex) =>
    resolveWithTypeScript(root, probe).flatMap((expected, index) =>
      expected ? { directory: probe.directory, specifier: probe.specifiers[index], expected, actual: actual[probeIndex][index], manifest: findManifest(expected) } : []));
  assert.ok(comparisons.length > 100, `only ${comparisons.length} imports resolve`);
  assert.deepEqual(comparisons.filter((comparison) => comparison.actual !== comparison.expected), []);
}

const SUBPATHS = ["", "/a", "/a.js", "/lib/a", "/lib/a.js", "/lib/b", "/lib/internal/a"];
const EXPORT_KEYS = [".", "./a", "./*", "./*.js", "./lib/*", "./lib/*.js", "./lib/b", "./lib/internal/*", "./l*/a"];
const TARGET_STEMS = combine(["x/", "y/"], ["a", "b", "ib", "index", "lib/a", "lib/b", "internal/a", "ib/internal", "lib/internal/a"]);

function generateTarget(random: Generator, key: string, conditions: string[], extensions: string[], depth = 0): unknown {
  const generateNested = (): unknown => generateTarget(random, key, conditions, extensions, depth + 1);
  const kind = random.nextInt(depth < 2 ? 10 : 6);
  if (kind === 0) return null;
  if (kind < 6) return `./${random.pick(["x", "y"])}/${key.includes("*") ? "*" : random.pick(["a", "b"])}${random.pick(extensions)}`;
  if (kind === 6) return [random.pick(["../outside.js", "invalid"]), generateNested() ?? "./x/a.js"];
  return Object.fromEntries(random.sample(conditions, 60).map((condition) => [condition, generateNested()]));
}

function generateExports(random: Generator, conditions: string[], extensions: string[]): unknown {
  if (random.nextBoolean(10)) return generateTarget(random, ".", conditions, extensions) ?? {};
  return Object.fromEntries(random.sample(EXPORT_KEYS, 60).map((key) => [key, generateTarget(random, key, conditions, extensions)]));
}

test(`relative imports resolve as in TypeScript (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const stems = ["a", "a/index", "b.types", "b.types/index", "c/entry", "c/index", "index"];
  const specifiers = [".", "./", "./a/", "./b.types", "./c", "./c/..", ...combine(["./a"], ["", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx"])];
  const probes = generateArray(40, (index) => ({ directory: `src/case${index}`, specifiers }));
  const files: Files = {};
  for (const { directory } of probes) {
    const names = random.sample(combine(stems, [".ts", ".tsx", ".d.ts", ".js", ".mts", ".d.mts", ".cts"]), 25);
    Object.assign(files, renderModules(combine([`${directory}/`], names)));
    files[`${directory}/c/package.json`] = JSON.stringify({ [random.pick(["types", "typings", "main"])]: random.pick(["entry", "./entry.js", "../a"]) });
  }
  await assertMatchesTypeScript(t, files, probes);
});

test(`package imports resolve as in TypeScript (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const conditions = ["types", "import", "require", "default", "browser", "types@<4", "types@>=5"];
  const files: Files = {};
  const probes = generateArray(60, (index): Probe => {
    const name = random.pick([`kit${index}`, `@acme/kit${index}`]);
    const typesName = `@types/${name.replace("@acme/", "acme__")}`;
    const directory = `node_modules/${random.nextBoolean(85) ? name : typesName}`;
    const substitutions = { [random.pick(["*", "lib/*", "a"])]: random.sample(["x/*", "y/*.d.ts", "y/b.d.ts"], 70) };
    const manifest = random.nextBoolean()
      ? { exports: generateExports(random, conditions, [".js", ".mjs", ".d.ts"]) }
      : {
          ...Object.fromEntries(random.sample(["types", "typings", "main"]).map((field) => [field, random.pick(["x/a.js", "./y/b.d.ts", "x", "a"])])),
          typesVersions: Object.fromEntries(random.sample(["<4.0", ">=4.2", "*"], 40).map((range) => [range, range === "<4.0" ? { "*": ["y/*"] } : substitutions])),
        };
    const stems = [...TARGET_STEMS, "index", "a", "lib/a", "lib/b/index"];
    Object.assign(files, renderModules(combine([`${directory}/`], random.sample(combine(stems, [".d.ts", ".d.mts"]), 70))));
    files[`${directory}/package.json`] = JSON.stringify({ name, ...manifest });
    if (random.nextBoolean(30)) files[`${directory}/lib/b/package.json`] = JSON.stringify({ types: "../../x/b.d.ts" });
    return { directory: `src/case${index}`, specifiers: combine([name], SUBPATHS) };
  });
  await assertMatchesTypeScript(t, files, probes);
});

test(`tsconfig paths resolve as in TypeScript (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const generateOptions = (): object => {
    const targets = combine(["./", "../", "${configDir}/"], ["x/*", "y/*", "x/a.ts", "y/lib/*"]);
    const patterns = random.sample(["*", "@/*", "@/lib/*", "@/a", "@/*/a", "#*"]).map((key) => [key, random.sample(targets, 30)]);
    const options = [["baseUrl", random.pick([".", "x", "..", "${configDir}/y", null])], ["paths", random.nextBoolean(90) ? Object.fromEntries(patterns) : null]];
    return Object.fromEntries(random.sample(options));
  };
  const files: Files = {};
  const probes = generateArray(50, (index): Probe => {
    const directory = `src/case${index}`;
    const presetManifest = random.pick([{ exports: { ".": "./base.json", "./react": "./presets/react.json" } }, { tsconfig: "base.json" }]);
    const bases = ["./config/base", "./config/other.json", "preset", "exports" in presetManifest ? "preset/react" : "preset/presets/react"];
    const configs = {
      "tsconfig.json": { extends: random.nextBoolean() ? random.pick(bases) : random.sample(bases), compilerOptions: generateOptions() },
      "config/base.json": { extends: random.sample(["./other"]), compilerOptions: generateOptions() },
      "config/other.json": { compilerOptions: generateOptions() },
      "node_modules/preset/package.json": presetManifest,
      "node_modules/preset/base.json": { compilerOptions: generateOptions() },
      "node_modules/preset/presets/react.json": { compilerOptions: generateOptions() },
    };
    for (const [path, config] of Object.entries(configs)) files[`${directory}/${path}`] = JSON.stringify(config);
    const names = combine(["", "x/", "y/", "config/x/", "x/y/"], ["a.ts", "lib/a.ts", "lib/index.ts"]);
    Object.assign(files, renderModules(combine([`${directory}/`], random.sample(names, 80))));
    return { directory, specifiers: ["a", "lib/a", "@/a", "@/lib", "@/lib/a", "#a"] };
  });
  await assertMatchesTypeScript(t, files, probes);
});

test(`exports and imports expose the same subpaths as in Node.js (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const files: Files = {};
  const stems = combine(TARGET_STEMS, ["", ".js"]);
  const probes = generateArray(30, (index): Probe => {
    const [directory, name] = [`src/case${index}`, `kit${index}`];
    files[`node_modules/${name}/package.json`] = JSON.stringify({ name, exports: generateExports(random, ["import", "default"], [".js"]) });
    files[`${directory}/package.json`] = JSON.stringify({ imports: { "#kit": name, "#kit/*": `${name}/*`, "#kit/lib/b": null } });
    Object.assign(files, renderModules(combine([`node_modules/${name}/`], combine(stems, [".d.ts"]))));
    return { directory, specifiers: combine([name, "#kit"], SUBPATHS) };
  });
  const root = writeProject(files, probes);
  const script = `console.log(JSON.stringify(${JSON.stringify(probes)}.map(({ directory, specifiers }) => specifiers.map((specifier) => {
    try { return import.meta.resolve(specifier, new URL(directory + "/probe.js", import.meta.url).href); } catch { return null; }
  }))))`;
  const urls: (string | null)[][] = JSON.parse(execFileSync(process.execPath, ["--experimental-import-meta-resolve", "--input-type=module", "--eval", script], { cwd: root, encoding: "utf8" }));
  const toDeclarationPath = (url: string | null): string | undefined => url ? relative(root, fileURLToPath(url)).replace(/\.js$/, ".d.ts") : undefined;
  assert.deepEqual(await resolveWithServer(t, root, probes), urls.map((row) => row.map(toDeclarationPath)));
});

test(`a workspace has the same members as in npm (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const members = ["packages/a", "packages/build", "packages/group/b", "packages/a/fixtures/c", "src/shared/d", "apps/e", "archive/f", "tools"];
  const names = members.map((_, index) => `member${index}`);
  const files = renderModules(combine(members, ["/index.ts"]));
  members.forEach((member, index) => (files[`${member}/package.json`] = JSON.stringify({ name: names[index], exports: "./index.ts" })));
  const probes = [{ directory: "src", specifiers: names }];
  for (let round = 0; round < 4; round++) {
    const included = random.sample(["packages/*", "./packages/**", "packages/*/*/", "src/shared/*", "{apps,archive}/*", "*"], 40);
    const patterns = ["tools", ...included, ...random.sample(["!**/fixtures/**", "!archive/*", "!packages/build"], 40)];
    const root = writeProject(files, probes, { workspaces: random.pick([patterns, { packages: patterns }]) });
    const expected = Object.keys(JSON.parse(execFileSync("npm", ["pkg", "get", "name", "--workspaces", "--json"], { cwd: root, encoding: "utf8" })));
    const [resolved] = await resolveWithServer(t, root, probes);
    const actual = resolved.flatMap((path) => (path ? names[members.indexOf(dirname(path))] : []));
    assert.deepEqual(actual, expected.toSorted(), patterns.join(" "));
  }
});
