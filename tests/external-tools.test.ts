// `check --with`, against the real tsc, oxlint and ESLint.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, ROOT, runCommand } from "./support/index.ts";

import { assertHas } from "./support/suite.ts";

buildStorybook("sb11");
const TEST_MODULES = join(ROOT, "tests/node_modules");
const EXECUTABLES = {
  tsc: join(ROOT, "target/storybooks/.projects/sb11/node_modules/.bin/tsc"),
  oxlint: join(TEST_MODULES, ".bin/oxlint"),
  eslint: join(TEST_MODULES, ".bin/eslint"),
};
const TOKENS = join(writeTempDirectory({ "tokens.css": ":root { --color-accent: #2563eb }" }), "tokens.css");
const COMPILER_OPTIONS = { strict: true, allowJs: true, checkJs: true, types: [], lib: ["es5"], skipLibCheck: true };
const TYPE_ERROR = 'export const count: number = "1";\n';
const CONFIGS = {
  "tsconfig.json": JSON.stringify({ compilerOptions: COMPILER_OPTIONS, include: ["src"] }),
  "eslint.config.mjs": 'export default [{ ignores: ["scripts/"] }, { rules: { "no-debugger": "error" } }];',
  ".oxlintrc.json": JSON.stringify({ ignorePatterns: ["scripts/"] }),
};

function createProject(files: Record<string, string>, executables: Record<string, string> = EXECUTABLES): string {
  const root = writeTempDirectory({ ...CONFIGS, ".git/HEAD": "", ...files });
  mkdirSync(join(root, "node_modules/.bin"), { recursive: true });
  for (const [name, target] of Object.entries(executables)) symlinkSync(target, join(root, "node_modules/.bin", name));
  return root;
}

/** Each finding is `file:line:column-endColumn rule`. */
async function checkWith(cwd: string, tools: string, ...args: string[]) {
  const { status, stdout } = await runCommand(["check", "--from", TOKENS, "--format", "json", "--with", tools, ...args], { cwd });
  const report = JSON.parse(stdout);
  const findings = report.findings.map((finding: any) => `${finding.file}:${finding.line}:${finding.column}-${finding.endColumn} ${finding.rule}`);
  return { ...report, status, findings };
}

describe("findings", () => {
  test("are merged for the checked files only, in code point columns", async () => {
    const cwd = createProject({
      "src/(shop)/[id].js": '\ufeff/* é😀 */ debugger; export const size = Math.nope;\r\n',
      "src/a.css": "a { color: #2563eb }",
      "src/other.ts": TYPE_ERROR,
    });
    assertHas(await checkWith(join(cwd, "src"), "tsc,oxlint,eslint", "(shop)", "a.css"), {
      status: 1,
      errors: [],
      findings: [
        "(shop)/[id].js:1:10-19 oxlint/eslint/no-debugger",
        "(shop)/[id].js:1:10-19 eslint/no-debugger",
        "(shop)/[id].js:1:45-49 tsc/TS2339",
        "a.css:1:12-19 hardcoded_value",
      ],
    });
  });

  test("reach the hook and the baseline", async () => {
    const cwd = createProject({ "src/a.ts": TYPE_ERROR });
    const stdin = JSON.stringify({ tool_input: { file_path: join(cwd, "src/a.ts") } });
    const runHook = (tools: string) => runCommand(["check", "--from", TOKENS, "--hook", "--with", tools], { cwd, stdin });
    assertHas(await runHook("tsc"), { status: 0, stdout: /src\/a\.ts:1:14 tsc\/TS2322: Type 'string'/ });
    await checkWith(cwd, "tsc", "src", "--write-baseline");
    assertHas(await runHook("tsc"), { status: 0, stdout: "" });
  });

  test("come from the referenced project that includes the file", async () => {
    const cwd = createProject({
      "tsconfig.json": '{ "files": [], /* Vite */ "references": [{ "path": "./tsconfig.app.json" }] }',
      "tsconfig.app.json": CONFIGS["tsconfig.json"],
      "src/a.ts": TYPE_ERROR,
    });
    assertHas(await checkWith(cwd, "tsc", "src"), { status: 1, findings: ["src/a.ts:1:14-19 tsc/TS2322"] });
  });

  test("come from the package's script where .bin has a Windows shim", async () => {
    const cwd = createProject({ "node_modules/.bin/oxlint.cmd": "", "src/a.js": "debugger;" }, {});
    symlinkSync(join(TEST_MODULES, "oxlint"), join(cwd, "node_modules/oxlint"));
    assertHas(await checkWith(cwd, "oxlint", "src"), { findings: ["src/a.js:1:1-10 oxlint/eslint/no-debugger"] });
  });
});

test("a file that a tool excludes is counted as unchecked", async () => {
  const cwd = createProject({ "scripts/a.js": "debugger;", "src/b.js": "export const b = 1;" });
  const unchecked = [{ reason: "excluded_from_tool", message: /: scripts\/a\.js \(tsc\), scripts\/a\.js \(oxlint\), scripts\/a\.js \(eslint\)$/ }];
  assertHas(await checkWith(cwd, "tsc,oxlint,eslint", "scripts", "src"), { status: 0, findings: [], unchecked });
  assertHas(await checkWith(cwd, "oxlint", "scripts"), { status: 0, unchecked: [{ count: 1 }] });
});

describe("exit status 2", () => {
  const failures: [string, string, Record<string, string>, RegExp][] = [
    ["a syntax error elsewhere, which stops type checks", "tsc", { "src/other.ts": "const = ;" }, /no types were checked because of TS\d+ in src\/other\.ts/],
    ["an invalid tsconfig.json", "tsc", { "tsconfig.json": '{ "extends": "./missing.json" }' }, /missing\.json/],
    ["an invalid oxlint config", "oxlint", { ".oxlintrc.json": "{" }, /^Could not run oxlint: it exited with 1/],
    ["an ESLint config that throws", "eslint", { "eslint.config.mjs": 'throw new Error("no plugin");' }, /exited with 2.*no plugin/],
  ];
  for (const [description, tool, files, error] of failures) {
    test(description, async () => {
      const cwd = createProject({ "src/a.js": "export const a = 1;", ...files });
      assertHas(await checkWith(cwd, tool, "src/a.js"), { status: 2, errors: [error] });
    });
  }

  for (const script of ["kill -9 $$", "exit 1", "exit 0"]) {
    test(`tools that run \`${script}\``, async () => {
      const cwd = createProject({ "src/a.js": "" }, {});
      for (const name of Object.keys(EXECUTABLES)) writeFileSync(join(cwd, "node_modules/.bin", name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
      assertHas(await checkWith(cwd, "tsc,oxlint,eslint", "src"), { status: 2, errors: [/tsc/, /oxlint/, /eslint/] });
    });
  }

  test("a tool that is not installed, which the hook tells the agent", async () => {
    const cwd = createProject({ "src/a.ts": "" }, {});
    const error = /Could not run tsc: it is not in node_modules\/\.bin/;
    assertHas(await checkWith(cwd, "tsc", "src"), { status: 2, errors: [error] });
    const stdin = JSON.stringify({ tool_input: { file_path: "src/a.ts" } });
    assert.match((await runCommand(["check", "--from", TOKENS, "--hook", "--with", "tsc"], { cwd, stdin })).stdout, error);
  });

  test("stdin, and a config key", async () => {
    const cwd = createProject({ "src/a.ts": "", "with.json": '{ "with": ["tsc"] }' });
    assertHas(await runCommand(["check", "--from", TOKENS, "--with", "tsc", "-"], { cwd }), { status: 2, stderr: /cannot check stdin/ });
    assertHas(await runCommand(["check", "--from", TOKENS, "--config", "with.json", "src"], { cwd }), { status: 2, stderr: /`with`/ });
  });
});
