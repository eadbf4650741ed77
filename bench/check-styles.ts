// Compares `check` with Biome and @shadcn/lint: what each finds in one planted set, and how long each takes.
// With the argument `findings` or `times`, it runs only that part.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { checkTarget, type Command, ENV, measureCommand, median, NATIVE_COMMAND, resolveBenchPath, round } from "./measure.ts";
import { PAGE_HEADER, PLANTED_ERRORS, renderPlantedPage, VALID_ELEMENTS, writeApplication } from "./tailwind-application.ts";

const ROUND_COUNT = Number(process.env.BENCH_ROUNDS ?? 5);
const MAX_TOKEN_SLOWDOWN = 1.15;
/** The native executable, so that the startup of its Node.js launcher is not measured. */
const BIOME = resolveBenchPath(`node_modules/@biomejs/cli-${process.platform}-${process.arch}/biome`);
const OXLINT = resolveBenchPath("node_modules/oxlint/bin/oxlint");

interface Tool {
  command: Command;
  reportFlags: string[];
  /** The line and the rule of each finding in a report. */
  parseReport(stdout: string): [number, string][];
}

const TOOLS: Record<string, Tool> = {
  check: {
    command: [...NATIVE_COMMAND, "check", "--format", "github"],
    reportFlags: [],
    parseReport: (stdout) => [...stdout.matchAll(/,line=(\d+),.*?title=(\w+)/g)].map(([, line, rule]) => [Number(line), rule]),
  },
  Biome: {
    command: [BIOME, "lint", "--max-diagnostics=none", "--reporter=github"],
    reportFlags: [],
    parseReport: (stdout) => [...stdout.matchAll(/title=[\w/]*?(\w+),.*?,line=(\d+)/g)].map(([, rule, line]) => [Number(line), rule]),
  },
  "@shadcn/lint": {
    command: [process.execPath, OXLINT],
    reportFlags: ["--format", "json"],
    parseReport: (stdout) => JSON.parse(stdout).diagnostics.map(({ code, labels }: any) => [labels[0].span.line, code.match(/\((.*)\)/)[1]]),
  },
};

function listFindings({ command: [program, ...args], reportFlags, parseReport }: Tool, path: string): [number, string][] {
  const { stdout, stderr } = spawnSync(program, [...args, path, ...reportFlags], { env: ENV, encoding: "utf8", maxBuffer: Infinity });
  assert.ok(stdout, stderr);
  return parseReport(stdout);
}

function compareFindings(): void {
  process.chdir(writeApplication({ files: { "src/planted.tsx": renderPlantedPage() } }));
  const findings = Object.values(TOOLS).map((tool) => listFindings(tool, "src/planted.tsx"));
  const firstLine = PAGE_HEADER.split("\n").length + 1;
  const listRules = (index: number) => findings.map((list) => [...new Set(list.filter(([line]) => line === firstLine + index).map(([, rule]) => `\`${rule}\``))]);
  console.log(`| Planted error | ${Object.keys(TOOLS).join(" | ")} |\n| --- | --- | --- | --- |`);
  for (const [index, [title]] of PLANTED_ERRORS.entries()) {
    const rules = listRules(index);
    console.log(`| ${title} | ${rules.map((names) => names.join(", ")).join(" | ")} |`);
    if (rules[0].length === 0) process.exitCode = 1;
  }
  const countLines = (start: number, length: number) => findings.map((_, tool) => Array.from({ length }, (_item, index) => listRules(start + index)[tool]).filter((names) => names.length > 0).length);
  console.log(`| Found, of ${PLANTED_ERRORS.length} | ${countLines(0, PLANTED_ERRORS.length).join(" | ")} |`);
  console.log(`| Reported, of ${VALID_ELEMENTS.length} valid elements | ${countLines(PLANTED_ERRORS.length, VALID_ELEMENTS.length).join(" | ")} |`);
}

/** Interleaves the runs, so that system load affects each equally. Returns the median milliseconds of each. */
async function measureRuns(runs: { directory: string; command: Command }[]): Promise<number[]> {
  const samples: number[][] = runs.map(() => []);
  for (let roundIndex = 0; roundIndex < ROUND_COUNT; roundIndex++) {
    for (const [index, { directory, command }] of runs.entries()) {
      process.chdir(directory);
      samples[index].push((await measureCommand(command)).ms);
    }
  }
  return samples.map((durations) => round(median(durations)));
}

async function compareTimes(): Promise<void> {
  const [small, large] = [100, 1_000].map((pageCount) => writeApplication({ pageCount }));
  process.chdir(small);
  for (const [name, tool] of Object.entries(TOOLS)) assert.ok(listFindings(tool, "src/pages/page-0.tsx").length > 0, `${name} finds nothing in a page`);
  const measureTools = (directory: string, path: string) => measureRuns(Object.values(TOOLS).map(({ command }) => ({ directory, command: [...command, path] })));
  const times = {
    "One file of 100": await measureTools(small, "src/pages/page-0.tsx"),
    "One file of 1,000": await measureTools(large, "src/pages/page-0.tsx"),
    "1,000 files": await measureTools(large, "src/pages"),
  };
  console.table(Object.fromEntries(Object.entries(times).map(([input, row]) => [input, Object.fromEntries(Object.keys(TOOLS).map((name, index) => [`${name} ms`, row[index]]))])));
  for (const [input, [ours, biome]] of Object.entries(times)) checkTarget(`${input}, against Biome`, biome / ours, input === "1,000 files" ? 2 : 1);

  const command = [...TOOLS.check.command, "src/pages"];
  const [few, many] = await measureRuns([200, 2_000].map((tokenCount) => ({ directory: writeApplication({ pageCount: 10_000, tokenCount }), command })));
  console.log(`10,000 files: ${few} ms with 200 tokens, and ${many} ms with 2,000`);
  checkTarget(`${MAX_TOKEN_SLOWDOWN} times the time with 200 tokens, against 2,000`, (few * MAX_TOKEN_SLOWDOWN) / many, 1);
}

if (process.argv[2] !== "times") compareFindings();
if (process.argv[2] !== "findings") await compareTimes();
