// Seeds one error into each copy of a library's demos, and counts how many of those that the framework's checker
// reports `check` also reports. Then times both tools on one page.
// Usage: node bench/template-errors.ts BINARY PROJECT_DIRECTORY vue|svelte|angular PACKAGE DEMO_DIRECTORY
// PROJECT_DIRECTORY has the package installed, with `typescript` 6, and `vue-tsc`, `svelte-check` or `@angular/compiler-cli`.
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import { median, round } from "./measure.ts";

const [binary = "", directory = "", framework = "", packageName = "", demoDirectory = ""] = process.argv.slice(2);
const SEEDS_PER_KIND = 30;
const CONTRACT_RULES = ["invalid_value", "unknown_prop", "missing_required_prop", "unknown_component"];

interface Checker {
  extension: string;
  /** Matches a start tag of the library. Group 1 is the tag, and group 2 its attributes. */
  tagPattern: RegExp;
  formatBinding(name: string, code: string): string;
  getCommand(root: string): string[];
}

const ATTRIBUTES = String.raw`((?:\s+[^\s=>/{]+(?:="[^"]*"|=\{[^{}]*\})?)*)\s*/?>`;
const CHECKERS: Record<string, Checker> = {
  vue: {
    extension: ".vue",
    tagPattern: new RegExp(`<((?!Icon|Transition)[A-Z]\\w+)${ATTRIBUTES}`, "g"),
    formatBinding: (name, code) => `:${name}="${code}"`,
    getCommand: (root) => ["vue-tsc", "--project", root, "--noEmit"],
  },
  svelte: {
    extension: ".svelte",
    tagPattern: new RegExp(`<([A-Z]\\w+\\.\\w+)${ATTRIBUTES}`, "g"),
    formatBinding: (name, code) => `${name}={${code}}`,
    getCommand: (root) => ["svelte-check", "--workspace", root, "--output", "machine", "--threshold", "error"],
  },
  angular: {
    extension: ".html",
    tagPattern: new RegExp(`<((?!ng-)[a-z]+-[\\w-]+)${ATTRIBUTES}`, "g"),
    formatBinding: (name, code) => `[${name}]="${code}"`,
    getCommand: (root) => ["ngc", "--project", join(root, "tsconfig.json")],
  },
};
const checker = CHECKERS[framework]!;
const swapLetters = (name: string): string => name.replace(/(\w)(\w)(\w)$/, "$2$1$3");

/** Each returns the replacement of an attribute `name`, which is written as `text`. */
const MUTATIONS: Record<string, (name: string, text: string) => string> = {
  "another string": (name) => checker.formatBinding(name, "'bogus'"),
  "a number": (name) => checker.formatBinding(name, "4242"),
  "misspelled prop": (name, text) => text.replace(name, swapLetters(name)),
  "invented prop": (_, text) => `${text} ${checker.formatBinding("flavour", "'plain'")}`,
  "removed prop": () => "",
};

interface Seed {
  kind: string;
  path: string;
  text: string;
  description: string;
}

function listSeeds(path: string): Seed[] {
  const source = readFileSync(path, "utf8");
  const splice = (start: number, length: number, text: string) => source.slice(0, start) + text + source.slice(start + length);
  return [...source.matchAll(checker.tagPattern)].flatMap(({ index, 1: tag = "", 2: attributes = "" }) => {
    const matches = [...attributes.matchAll(/(?<=\s)[:[]?([a-z][\w-]{2,})\]?(?:="[^"]*"|=\{[^{}]*\})?(?=\s|$)|"[^"]*"|\{[^{}]*\}/g)];
    const props = matches.filter(({ 1: name }) => name && !/^(class|style|key|ref|id|aria-|data-|v-)/.test(name));
    const seeds = props.flatMap(({ index: offset, 0: text, 1: name = "" }) =>
      Object.entries(MUTATIONS).map(([kind, mutate]) => {
        const replacement = mutate(name, text);
        return { kind, path, text: splice(index + 1 + tag.length + offset, text.length, replacement), description: `<${tag} ${text}> as ${replacement}` };
      }),
    );
    const renamed = source.replaceAll(new RegExp(`(?<=</?)${RegExp.escape(tag)}(?![\\w.-])`, "g"), swapLetters(tag));
    return [...seeds, { kind: "misspelled tag", path, text: renamed, description: `<${tag}>` }];
  });
}

/** Writes a project with a directory for each page, named by its index. */
function writeProject(name: string, pages: { path: string; text: string }[]): string {
  const root = join(directory, name);
  rmSync(root, { recursive: true, force: true });
  for (const [index, { path, text }] of pages.entries()) {
    const pageDirectory = join(root, `page${index}`);
    mkdirSync(pageDirectory, { recursive: true });
    for (const sibling of [".ts", ".css"].map((extension) => path.replace(extname(path), extension)).filter(existsSync)) {
      cpSync(sibling, join(pageDirectory, basename(sibling)));
    }
    writeFileSync(join(pageDirectory, basename(path)), text);
  }
  const compilerOptions = { strict: true, skipLibCheck: true, module: "esnext", moduleResolution: "bundler", target: "es2022", outDir: "out", types: [] };
  const config = { compilerOptions, angularCompilerOptions: { strictTemplates: true }, include: ["page*/*.ts", `page*/*${checker.extension}`] };
  writeFileSync(join(root, "tsconfig.json"), JSON.stringify(config));
  return root;
}

function runProgram([program = "", ...args]: string[]): string {
  const env = { ...process.env, PATH: `${join(directory, "node_modules/.bin")}:${process.env.PATH}` };
  const { stdout, stderr } = spawnSync(program, args, { cwd: directory, env, encoding: "utf8", maxBuffer: 1 << 28 });
  return program === binary ? stdout : stdout + stderr;
}

const getOwnCommand = (root: string): string[] => [binary, "--from", join(directory, "node_modules", packageName), "check", root, "--format", "json"];
const countByPage = (lines: string[]) => Map.groupBy(lines, (line) => Number(/page(\d+)\//.exec(line)?.[1]));

// An Angular page must compile alone, or ngc stops before it checks templates.
const isStandalone = (path: string): boolean => {
  const script = path.replace(".html", ".ts");
  return framework !== "angular" || (existsSync(script) && !/from '\.|adapter|moment|Url: '(?!\b.*example\.(html|css))/.test(readFileSync(script, "utf8")) && globSync("*.html", { cwd: dirname(path) }).length === 1);
};
const paths = globSync(`**/*${checker.extension}`, { cwd: demoDirectory }).toSorted().map((path) => join(demoDirectory, path)).filter(isStandalone);
const uniqueSeeds = [...new Map(paths.flatMap(listSeeds).map((seed) => [seed.kind + seed.description, seed])).values()];
const seeds = [...Map.groupBy(uniqueSeeds, (seed) => seed.kind).values()].flatMap((group) => {
  const step = Math.max(1, group.length / SEEDS_PER_KIND);
  return Array.from({ length: Math.min(SEEDS_PER_KIND, group.length) }, (_, index) => group[Math.floor(index * step)]!);
});
const originalPaths = [...new Set(seeds.map((seed) => seed.path))];
const originals = originalPaths.map((path) => ({ path, text: readFileSync(path, "utf8") }));
const root = writeProject(`seeded-${framework}`, [...seeds, ...originals]);

// The checker is slow, so its output is reused while the seeds are the same.
const cachePath = join(directory, `seeded-${framework}.json`);
const cache = existsSync(cachePath) ? JSON.parse(readFileSync(cachePath, "utf8")) : {};
const key = JSON.stringify(seeds);
const output: string = cache.key === key ? cache.output : runProgram(checker.getCommand(root));
writeFileSync(cachePath, JSON.stringify({ key, output }));
const expected = countByPage(output.split("\n").filter((line) => /error/i.test(line) && !/TS6133/.test(line)));
const findings = JSON.parse(runProgram(getOwnCommand(root))).findings.filter((finding: any) => CONTRACT_RULES.includes(finding.rule));
const actual = countByPage(findings.map((finding: any) => finding.file));

const rows: Record<string, { seeded: number; reported: number; caught: number }> = {};
for (const [index, seed] of seeds.entries()) {
  const hasNewLine = (lines: Map<number, string[]>) => (lines.get(index)?.length ?? 0) > (lines.get(seeds.length + originalPaths.indexOf(seed.path))?.length ?? 0);
  const [isReported, isCaught] = [hasNewLine(expected), hasNewLine(expected) && hasNewLine(actual)];
  for (const row of [seed.kind, "all"].map((kind) => (rows[kind] ??= { seeded: 0, reported: 0, caught: 0 }))) {
    row.seeded += 1;
    row.reported += Number(isReported);
    row.caught += Number(isCaught);
  }
  if (isReported && !isCaught) console.error("missed:", seed.description);
}
console.table(rows);

if (!process.env.BENCH_SKIP_TIMES) {
  const pageRoot = writeProject(`page-${framework}`, [originals.toSorted((a, b) => a.text.length - b.text.length)[originals.length >> 1]!]);
  const measureMedian = (command: string[]): number => {
    const samples = Array.from({ length: 3 }, () => {
      const start = performance.now();
      runProgram(command);
      return performance.now() - start;
    });
    return round(median(samples));
  };
  console.log({ checkerMs: measureMedian(checker.getCommand(pageRoot)), ownMs: measureMedian(getOwnCommand(pageRoot)) });
}
