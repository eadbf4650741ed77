// Every output reports what was not checked, and every entry point uses the same pipeline.
import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test, type TestContext } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { startTestHttpServer } from "./support/serve.ts";
import { assertHas, startSuiteServer, startTestServer } from "./support/suite.ts";

type Files = Record<string, string>;

function writeDesignSystem(overrides: Files = {}): string {
  return writeTempDirectory({
    "package.json": JSON.stringify({ name: "@acme/ui", exports: { ".": "./src/index.ts", "./tokens.css": "./src/tokens.css" } }),
    "src/index.ts": 'export { Button } from "./Button"; export { Card } from "./Card";',
    "src/Button.tsx": 'export const Button = (props: { size?: "sm" | "lg" }) => <button />;',
    "src/Card.tsx": "export const Card = (props: { title?: string }) => <div />;",
    "src/tokens.css": ":root { --color-accent: #2563eb; --space-2: 8px; }",
    ...overrides,
  });
}

const FIXTURE_SYSTEM = writeDesignSystem();
const IMPORT = 'import { Button } from "@acme/ui";\n';
const VALID_PAGE = `${IMPORT}<Button size="sm" />;\n`;
const INVALID_PAGE = `${IMPORT}<Button size="xl" />;\n`;
const STYLESHEET = "a { padding: 8px }\n";
const CONFIG = "mcp-storybook.json";
const BASELINE = ".storybook-mcp/baseline.json";

const readText = (cwd: string, file: string): string => readFileSync(join(cwd, file), "utf8");
const runCheck = (cwd: string, args: string[], from = FIXTURE_SYSTEM) => runCommand(["check", "--from", from, ...args], { cwd });

/** Returns the parsed output of `--format json`, and the exit status. */
async function getReport(cwd: string, args = ["."], from = FIXTURE_SYSTEM): Promise<any> {
  const { status, stdout, stderr } = await runCheck(cwd, ["--format", "json", ...args], from);
  assert.ok(stdout, stderr);
  return { status, ...JSON.parse(stdout) };
}

/** Sends a PostToolUse event for `file`. `context` is the hook's `additionalContext`, or "" if it printed nothing. */
async function runHook(cwd: string, file: string, args = ["--from", FIXTURE_SYSTEM]) {
  const stdin = JSON.stringify({ hook_event_name: "PostToolUse", cwd, tool_name: "Edit", tool_input: { file_path: join(cwd, file) } });
  const { status, stdout, stderr } = await runCommand(["check", "--hook", ...args], { cwd, stdin });
  return { status, stderr, context: stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext };
}

/** Starts one server per tool set in `cwd`. */
async function startTools(t: TestContext, cwd: string, from = FIXTURE_SYSTEM) {
  const [lean, full] = await Promise.all(["lean", "full"].map((tools) => startTestServer(t, { cwd, args: ["--from", from, "--tools", tools] })));
  return {
    checkCode: async (filename: string, code: string) => (await lean.call("check_code", { filename, code })).text,
    validateUsage: (code: string) => full.json("validate_usage", { code }),
  };
}

describe("each output counts the unchecked items and states the reason", () => {
  const code = `${IMPORT}<><Button size={size} /><Button {...first} /><Button {...second} /><Carousel /></>;\n`;
  const cwd = writeTempDirectory({ "page.tsx": code });
  const groups = [
    { reason: "unknown_tag", unit: "element", count: 1 },
    { reason: "spread", unit: "spread", count: 2 },
    { reason: "dynamic_value", unit: "prop", count: 1 },
  ];
  const messages = [
    /1 element was not checked, because the tag has no import.*: Carousel/,
    /2 spreads were not checked, because the props are computed at run time: Button/,
    /1 prop was not checked, because the value is computed at run time: Button size/,
  ];
  const unchecked = groups.map((group, index) => ({ ...group, message: messages[index] }));

  function assertListsUnchecked(text: string): void {
    for (const message of messages) assert.match(text, message);
    assert.doesNotMatch(text, /No findings/);
  }

  test("text", async () => {
    const { status, stdout } = await runCheck(cwd, ["."]);
    assertListsUnchecked(stdout);
    assert.equal(status, 0);
  });

  test("JSON", async () => assertHas(await getReport(cwd), { findings: [], checked: { unknownElements: 1 }, unchecked, errors: [] }));

  test("SARIF", async () => {
    const { stdout } = await runCheck(cwd, ["--format", "sarif", "."]);
    const toolExecutionNotifications = groups.map((properties, index) => ({ level: "warning", message: { text: messages[index] }, properties }));
    assertHas(JSON.parse(stdout), { runs: [{ results: [], invocations: [{ executionSuccessful: true, toolExecutionNotifications }] }] });
  });

  test("GitHub", async () => {
    const { stdout } = await runCheck(cwd, ["--format", "github", "."]);
    assertHas(stdout.split("\n").filter((line) => line.startsWith("::notice::")), messages);
  });

  test("the hook", async () => assertListsUnchecked((await runHook(cwd, "page.tsx")).context));

  test("check_code and validate_usage", async (t) => {
    const { checkCode, validateUsage } = await startTools(t, cwd);
    assertListsUnchecked(await checkCode("page.tsx", code));
    assertHas(await validateUsage(code), { issues: [], unvalidated: ["Carousel"], unchecked });
  });

  test("fully checked code has no unchecked items", async (t) => {
    const directory = writeTempDirectory({ "page.tsx": VALID_PAGE });
    const { checkCode, validateUsage } = await startTools(t, directory);
    assertHas(await getReport(directory), { status: 0, findings: [], unchecked: [] });
    assertHas(await runHook(directory, "page.tsx"), { status: 0, context: "" });
    assert.equal(await checkCode("page.tsx", VALID_PAGE), "No findings.");
    assertHas(await validateUsage(VALID_PAGE), { valid: true, unchecked: undefined });
  });

  test("a file that does not parse, and a named file of an unsupported type", async () => {
    const directory = writeTempDirectory({ "page.tsx": "<Button size=>", "notes.md": "" });
    assertHas(await getReport(directory, ["page.tsx", "notes.md"]), {
      unchecked: [{ reason: "unsupported_file", count: 1, message: /notes\.md/ }, { reason: "syntax_error", count: 1, message: /page\.tsx/ }],
    });
  });
});

describe("a template that cannot render the design system is reported as unchecked", () => {
  const TEMPLATES: [framework: string, filename: string, code: string][] = [
    ["Vue", "Page.vue", `<script setup>\n${IMPORT}</script>\n<template><Button size="xl" @click="save" /></template>`],
    ["Vue, with syntax that is also JSX", "Static.vue", '<template><Button size="xl" /></template>'],
    ["Svelte", "Page.svelte", `<script>\n${IMPORT}</script>\n{#if isOpen}<Button size="xl" on:click={save} />{/if}`],
    ["Angular", "page.component.html", '<acme-button size="xl" [disabled]="isBusy" (click)="save()"></acme-button>'],
    ["Angular, inline", "page.component.ts", "@Component({ template: `<acme-button size=\"xl\" />` })\nexport class Page {}"],
    ["Lit", "page.ts", 'import { html } from "lit";\nexport const page = html`<acme-button size="xl" ?disabled=${isBusy}></acme-button>`;'],
  ];
  const message = /1 element was not checked, because the (design system's component is for another framework|tag has no import)/;
  const unchecked = [{ reason: /^(other_framework|unknown_tag)$/, count: 1, message }];
  const cwd = writeTempDirectory(Object.fromEntries(TEMPLATES.map(([, filename, code]) => [filename, code])));
  const lean = startSuiteServer(() => FIXTURE_SYSTEM, ["--tools", "lean"]);
  const full = startSuiteServer(() => FIXTURE_SYSTEM);

  for (const [framework, filename, code] of TEMPLATES) {
    test(`${framework}: the CLI, the hook and check_code`, async () => {
      assertHas(await getReport(cwd, [filename]), { status: 0, findings: [], checked: { elements: 0 }, unchecked });
      assertHas(await runHook(cwd, filename), { status: 0, context: message });
      const { text } = await lean.call("check_code", { filename, code });
      assert.match(text, message);
      assert.doesNotMatch(text, /No findings|parse_error/);
    });

    test(`${framework}: validate_usage`, async () => {
      assertHas(await full.json("validate_usage", { code }), { valid: null, issues: [], unchecked });
    });
  }

  for (const [renderer, component, code] of [
    ["vue3", '{ __name: "Button", __docgenInfo: { displayName: "Button", props: [{ name: "size", type: { name: "Size" } }] } }', '<Button size="xl" />'],
    ["svelte", "function Button() {}", '<Button size="xl" />'],
    ["angular", "class ButtonComponent {}", '<acme-button size="xl"></acme-button>'],
    ["web-components", '"acme-button"', '<acme-button size="xl"></acme-button>'],
  ]) {
    test(`validate_usage does not accept ${code} against a ${renderer} Storybook`, async (t) => {
      const meta = `{ title: "Button", component: ${component}, argTypes: { size: { options: ["sm", "lg"] } } }`;
      const chunk = { title: "Button", stories: ["Basic"], code: `export default ${meta}; export const Basic = {};` };
      const { json } = await startTestServer(t, { args: ["--from", writeBuild({ renderer, chunks: [chunk] })] });
      const response = await json("validate_usage", { code });
      assert.notEqual(response.valid, true, JSON.stringify(response));
    });
  }
});

function writeBuildWithoutStylesheet(): string {
  const directory = writeBuild({ chunks: [buildReactChunk("Button", { props: { size: { name: "size", type: { name: "string" } } } })] });
  rmSync(join(directory, "assets/iframe-a1b2c3d4.css"));
  return directory;
}

describe("exit status 2", () => {
  const cwd = writeTempDirectory({ "page.tsx": VALID_PAGE });

  const vuePackage = writeTempDirectory({
    "node_modules/@acme/ui/package.json": JSON.stringify({ name: "@acme/ui", types: "./index.d.ts", peerDependencies: { vue: "^3" } }),
    "node_modules/@acme/ui/index.d.ts": "export declare function UiPlugin(options: { prefix: string }): object;",
  });

  const PARTIAL_SYSTEMS: [description: string, from: string, error: RegExp][] = [
    ["a token stylesheet that does not parse", writeDesignSystem({ "src/tokens.css": ":root { --font: 'unterminated; --space-2: 8px }" }), /Could not read .*tokens\.css/],
    ["a relative @import of a missing stylesheet", writeDesignSystem({ "src/tokens.css": '@import "./spacing.css"; :root { --color-accent: red }' }), /Could not read .*spacing\.css/],
    ["a stylesheet that is missing from a build", writeBuildWithoutStylesheet(), /Could not read .*iframe-a1b2c3d4\.css/],
    ["a component with a syntax error", writeDesignSystem({ "src/Card.tsx": "export const Card = (props: {" }), /Could not read .*Card/],
  ];

  for (const [description, from, error] of PARTIAL_SYSTEMS) {
    test(`${description}: every format reports the error`, async () => {
      assertHas(await runCheck(cwd, ["."], from), { status: 2, stdout: /The check is incomplete/, stderr: error });
      assertHas(await getReport(cwd, ["."], from), { status: 2, errors: [error] });
      assertHas(await runCheck(cwd, ["--format", "github", "."], from), { status: 2, stdout: new RegExp(`^::error::${error.source}`, "m") });
      const { status, stdout } = await runCheck(cwd, ["--format", "sarif", "."], from);
      const [{ executionSuccessful, toolExecutionNotifications }] = JSON.parse(stdout).runs[0].invocations;
      assertHas([status, executionSuccessful, toolExecutionNotifications[0]], [2, false, { level: "error", message: { text: error } }]);
    });

    test(`${description}: the hook and check_code report the error`, async (t) => {
      assertHas(await runHook(cwd, "page.tsx", ["--from", from]), { status: 0, context: error });
      const text = await (await startTools(t, cwd, from)).checkCode("page.tsx", VALID_PAGE);
      assert.match(text, /The check is incomplete/);
      assert.doesNotMatch(text, /No findings/);
    });
  }

  test("validate_usage does not accept an element whose component could not be read", async (t) => {
    const { validateUsage } = await startTools(t, cwd, writeDesignSystem({ "src/Card.tsx": "export const Card = (props: {" }));
    const response = await validateUsage('import { Card } from "@acme/ui"; <Card bogus />');
    assertHas(response, { issues: [], unvalidated: ["Card"] });
    assert.match(JSON.stringify(response), /Card\.tsx/);
  });

  const FATAL_CASES: [description: string, args: string[], stderr: RegExp][] = [
    ["an installed package of another framework", ["--from", join(vuePackage, "node_modules/@acme/ui")], /exports a readable Vue component/],
    ["no design system", [], /--from/],
    ["a --from path that does not exist", ["--from", join(cwd, "missing")], /missing/],
    ["an empty --from directory", ["--from", writeTempDirectory({})], /\S/],
    ["an unknown flag", ["--from", FIXTURE_SYSTEM, "--fromat"], /--fromat/],
    ["an invalid flag value", ["--from", FIXTURE_SYSTEM, "--format", "yaml"], /yaml/],
    ["a --config file that does not exist", ["--from", FIXTURE_SYSTEM, "--config", "missing.json"], /missing\.json/],
  ];

  for (const [description, args, stderr] of FATAL_CASES) {
    test(`${description}: 2 for the CLI, and 1 for the hook`, async () => {
      assertHas(await runCommand(["check", ".", ...args], { cwd }), { status: 2, stdout: "", stderr });
      assertHas(await runHook(cwd, "page.tsx", args), { status: 1, context: "", stderr });
    });
  }

  test("--fix reports a read-only file, and fixes the other files", async () => {
    const names = ["a.css", "b.css", "c.css"];
    const directory = writeTempDirectory(Object.fromEntries(names.map((name) => [name, STYLESHEET])));
    chmodSync(join(directory, "b.css"), 0o444);
    assertHas(await getReport(directory, ["--fix", "."]), { status: 2, findings: [{ file: "b.css" }], errors: [/b\.css: the file is read-only/] });
    const fixedCode = STYLESHEET.replace("8px", "var(--space-2)");
    assert.deepEqual(names.map((name) => readText(directory, name)), [fixedCode, STYLESHEET, fixedCode]);
  });
});

const listRuleNames = (text: string): string[] => [...text.matchAll(/:\d+ (?:error |warning )?([a-z_]+): /g)].map((match) => match[1]);

/** Asserts that each entry point reports exactly `expected` for `filename`. validate_usage checks only elements. */
async function assertSameFindings(tools: Awaited<ReturnType<typeof startTools>>, cwd: string, filename: string, expected: [rule: string, severity: string][]) {
  const code = readText(cwd, filename);
  assertHas((await getReport(cwd, [filename])).findings, expected.map(([rule, severity]) => ({ rule, severity })));
  const hook = await runHook(cwd, filename);
  assert.deepEqual([hook.status, listRuleNames(hook.context)], [0, expected.map(([rule]) => rule)]);
  const text = await tools.checkCode(filename, code);
  if (expected.length === 0) assert.equal(text, "No findings.");
  else assertHas(text.split("\n"), expected.map(([rule, severity]) => new RegExp(` ${severity} ${rule}: `)));
  if (filename.endsWith(".tsx")) assertHas((await tools.validateUsage(code)).issues, expected.map(([kind, severity]) => ({ kind, severity })));
}

describe("the CLI, the hook and the tools share one pipeline", () => {
  const REEXPORT_PAGE = INVALID_PAGE.replace("@acme/ui", "./kit");
  const VARIABLE_STYLESHEET = "a { color: var(--color-accent2) }\n";
  const PROJECT_FILES = { "kit.ts": 'export { Button } from "@acme/ui";', "theme.css": ":root { --color-accent2: red }" };

  test("rule levels, as the config is created, modified and deleted while the servers run", async (t) => {
    const cwd = writeTempDirectory({ "page.tsx": INVALID_PAGE });
    const tools = await startTools(t, cwd);
    await assertSameFindings(tools, cwd, "page.tsx", [["invalid_value", "error"]]);
    writeFileSync(join(cwd, CONFIG), JSON.stringify({ rules: { invalid_value: "warning" } }));
    await assertSameFindings(tools, cwd, "page.tsx", [["invalid_value", "warning"]]);
    writeFileSync(join(cwd, CONFIG), JSON.stringify({ rules: { invalid_value: "off" } }));
    await assertSameFindings(tools, cwd, "page.tsx", []);
    rmSync(join(cwd, CONFIG));
    await assertSameFindings(tools, cwd, "page.tsx", [["invalid_value", "error"]]);
  });

  test("an invalid config is an error until it is corrected", async (t) => {
    const cwd = writeTempDirectory({ "page.tsx": INVALID_PAGE, [CONFIG]: '{"rules": {"invalid_valeu": "off"}}' });
    const tools = await startTools(t, cwd);
    assertHas(await runCheck(cwd, ["."]), { status: 2, stderr: /invalid_valeu/ });
    assertHas(await runHook(cwd, "page.tsx"), { status: 1, stderr: /invalid_valeu/ });
    assert.match(await tools.checkCode("page.tsx", INVALID_PAGE), /invalid_valeu/);
    await assert.rejects(tools.validateUsage(INVALID_PAGE), /invalid_valeu/);
    writeFileSync(join(cwd, CONFIG), "{}");
    await assertSameFindings(tools, cwd, "page.tsx", [["invalid_value", "error"]]);
  });

  test("ignore patterns", async (t) => {
    const cwd = writeTempDirectory({ [CONFIG]: '{"ignore": ["legacy/"]}', "page.tsx": INVALID_PAGE, "legacy/page.tsx": INVALID_PAGE });
    const tools = await startTools(t, cwd);
    await assertSameFindings(tools, cwd, "page.tsx", [["invalid_value", "error"]]);
    const message = /^1 file was not checked, because the config ignores the file: legacy\/page\.tsx/;
    assertHas(await getReport(cwd, ["page.tsx", "legacy/page.tsx"]), { findings: [{ file: "page.tsx" }] });
    assertHas(await runHook(cwd, "legacy/page.tsx"), { status: 0, context: "" });
    const text = await tools.checkCode("legacy/page.tsx", INVALID_PAGE);
    assert.match(text, message);
    assert.doesNotMatch(text, /invalid_value|No findings/);
  });

  test("the CLI counts a named file that the config ignores, as check_code does", async () => {
    const cwd = writeTempDirectory({ [CONFIG]: '{"ignore": ["legacy/"]}', "page.tsx": VALID_PAGE, "legacy/page.tsx": INVALID_PAGE });
    assertHas(await getReport(cwd, ["page.tsx", "legacy/page.tsx"]), { status: 0, unchecked: [{ reason: "ignored_file", count: 1 }] });
  });

  test("re-exports, before and after the re-exporting module is modified", async (t) => {
    const cwd = writeTempDirectory({ ...PROJECT_FILES, "page.tsx": REEXPORT_PAGE });
    const tools = await startTools(t, cwd);
    await assertSameFindings(tools, cwd, "page.tsx", [["invalid_value", "error"]]);
    writeFileSync(join(cwd, "kit.ts"), 'export { Card as Button } from "@acme/ui";');
    await assertSameFindings(tools, cwd, "page.tsx", [["unknown_prop", "error"]]);
  });

  test("a component that a relative module re-exports under another name is checked, or counted as unchecked", async () => {
    const cwd = writeTempDirectory({ "kit.ts": 'export { Button as Action } from "@acme/ui";', "page.tsx": REEXPORT_PAGE.replaceAll("Button", "Action") });
    const { findings, unchecked } = await getReport(cwd);
    assert.equal(findings.length + unchecked.length, 1);
  });

  test("project variables, before and after the definition is added", async (t) => {
    const cwd = writeTempDirectory({ "page.css": VARIABLE_STYLESHEET });
    const tools = await startTools(t, cwd);
    await assertSameFindings(tools, cwd, "page.css", [["unknown_token", "error"]]);
    writeFileSync(join(cwd, "theme.css"), PROJECT_FILES["theme.css"]);
    await assertSameFindings(tools, cwd, "page.css", []);
  });

  test("over HTTP, the server's config applies, and its other files do not affect the result", async (t) => {
    const cwd = writeTempDirectory({ ...PROJECT_FILES, [CONFIG]: '{"rules": {"invalid_value": "warning"}}' });
    const [lean, full] = await Promise.all(["lean", "full"].map((tools) => startTestHttpServer(t, { cwd, args: ["--from", FIXTURE_SYSTEM, "--tools", tools] })));
    const checkCode = async (filename: string, code: string) => (await lean.call("check_code", { filename, code })).text;
    assert.match(await checkCode("page.tsx", INVALID_PAGE), /warning invalid_value/);
    assert.match(await checkCode("page.css", VARIABLE_STYLESHEET), /unknown_token/);
    const text = await checkCode("page.tsx", REEXPORT_PAGE);
    assert.match(text, /1 element was not checked, because the import is not known to be the design system/);
    assert.doesNotMatch(text, /invalid_value/);
    assertHas(JSON.parse((await full.call("validate_usage", { code: REEXPORT_PAGE })).text), { issues: [], unvalidated: ["Button"] });
  });
});

describe("the baseline", () => {
  const UNPARSABLE_PAGE = "<Button size=>";

  test("does not record parse_error", async () => {
    const cwd = writeTempDirectory({ "page.tsx": UNPARSABLE_PAGE, "page.css": STYLESHEET });
    assertHas(await getReport(cwd, ["--write-baseline", "."]), { status: 1, findings: [{ rule: "parse_error" }] });
    assert.deepEqual(JSON.parse(readText(cwd, BASELINE)).files, { "page.css": { "hardcoded_value 8px": 1 } });
  });

  test("does not hide parse_error that an earlier release recorded", async () => {
    const entries = { parse_error: 1, "parse_error >": 1 };
    const cwd = writeTempDirectory({ "page.tsx": UNPARSABLE_PAGE, [BASELINE]: JSON.stringify({ version: 1, files: { "page.tsx": entries } }) });
    assertHas(await getReport(cwd), { status: 1, findings: [{ rule: "parse_error" }] });
  });

  test("preserves the entries of a file that no longer parses", async () => {
    const cwd = writeTempDirectory({ "page.tsx": INVALID_PAGE });
    await runCheck(cwd, ["--write-baseline", "."]);
    writeFileSync(join(cwd, "page.tsx"), UNPARSABLE_PAGE);
    await runCheck(cwd, ["--write-baseline", "."]);
    assert.deepEqual(JSON.parse(readText(cwd, BASELINE)).files, { "page.tsx": { 'invalid_value size="xl"': 1 } });
  });

  test("is not written if part of the design system is unreadable", async () => {
    const cwd = writeTempDirectory({ "page.tsx": INVALID_PAGE });
    const { status } = await runCheck(cwd, ["--write-baseline", "."], writeDesignSystem({ "src/Card.tsx": "export const Card = (props: {" }));
    assert.deepEqual([status, existsSync(join(cwd, BASELINE))], [2, false]);
  });

  test("preserves the exact text of unknown keys", async () => {
    const fields = ['"id": 12345678901234567890123', '"ratio": 1.10', String.raw`"owner": {"z":1e3,  "a": "\u00e9\/"}`];
    const cwd = writeTempDirectory({ "page.css": STYLESHEET, [BASELINE]: `{"version": 1, ${fields.join(", ")}, "files": {}}` });
    assertHas(await runCheck(cwd, ["--write-baseline", "."]), { status: 0 });
    const text = readText(cwd, BASELINE);
    assert.match(text, /hardcoded_value 8px/);
    assert.deepEqual(fields.filter((field) => !text.includes(field)), []);
  });
});
