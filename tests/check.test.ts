import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { DESIGN_SYSTEM, runCommand } from "./support/index.ts";
import { assertHas, startTestServer } from "./support/suite.ts";

const FIXTURE_SYSTEM = writeTempDirectory({
  "package.json": JSON.stringify({ name: "@acme/ui", exports: { ".": "./src/index.tsx", "./tokens.css": "./src/tokens.css" } }),
  ".storybook/main.ts": 'export default { stories: ["../src/*.stories.tsx"], framework: "@storybook/react-vite" };',
  ".storybook/preview.ts": 'import "../src/tokens.css"; export default {};',
  "src/index.tsx": 'export const Button = (props: { size?: "sm" | "lg" }) => <button />;',
  "src/Button.stories.tsx": 'import { Button } from "./index"; export default { component: Button }; export const Basic = {};',
  "src/tokens.css": `:root { --color-accent: #2563eb; --space-2: 8px; --radius-md: 4px; --shadow-card: 0 1px 2px #0003;
    /** @deprecated Use --color-accent. */
    --color-brand: #2563eb; }`,
});

const IMPORT = 'import { Button } from "@acme/ui";\n';
const PAGE = `${IMPORT}<Button size="xl" />;\n`;
const STYLESHEET = "a { padding: 8px }\n";
const BASELINE = ".storybook-mcp/baseline.json";

const runCheck = (cwd: string, args: string[], stdin?: string) => runCommand(["check", "--from", FIXTURE_SYSTEM, ...args], { cwd, stdin });
const readText = (cwd: string, file: string): string => readFileSync(join(cwd, file), "utf8");

async function getReport(cwd: string, args = ["."], stdin?: string): Promise<{ findings: any[]; checked: any }> {
  const { stdout, stderr } = await runCheck(cwd, ["--format", "json", ...args], stdin);
  assert.ok(stdout, stderr);
  return JSON.parse(stdout);
}

async function listLocations(cwd: string, args?: string[]): Promise<string[]> {
  return (await getReport(cwd, args)).findings.map(({ file, line }) => `${file}:${line}`).toSorted();
}

describe("file selection", () => {
  const cwd = writeTempDirectory({
    ".git/HEAD": "",
    ".gitignore": "out/\n*.gen.css\n!included.gen.css\n",
    "src/.gitignore": "/local.css\n",
    "src/notes.md": STYLESHEET,
    ...Object.fromEntries(
      ["a", "out/a", "node_modules/x/a", "src/a", "src/a.gen", "src/included.gen", "src/local", "src/deep/local"]
        .map((name) => [`${name}.css`, STYLESHEET]),
    ),
  });
  const sourceLocations = ["src/a.css:1", "src/deep/local.css:1", "src/included.gen.css:1"];

  test("a directory, excluding files that git ignores", async () => assert.deepEqual(await listLocations(cwd), ["a.css:1", ...sourceLocations]));
  test("a .gitignore in a parent directory applies", async () => assert.deepEqual(await listLocations(cwd, ["src"]), sourceLocations));

  test("a named file is checked once, even if git ignores it", async () => {
    assert.deepEqual(await listLocations(cwd, ["out/a.css", "./out/a.css"]), ["out/a.css:1"]);
  });

  test("stdin is parsed in the language of --stdin-filename", async () => {
    assertHas(await getReport(cwd, ["-"], PAGE), { findings: [{ file: "stdin.tsx", rule: "invalid_value" }] });
    assertHas(await getReport(cwd, ["-", "--stdin-filename", "b.css"], STYLESHEET), { findings: [{ file: "b.css" }] });
  });

  test("clean code exits with 0", async () => assertHas(await runCheck(cwd, ["-"], `${IMPORT}<Button />`), { status: 0 }));

  test("components that a workspace package re-exports", async () => {
    const directory = writeTempDirectory({
      "package.json": JSON.stringify({ workspaces: ["packages/*"] }),
      "packages/kit/package.json": JSON.stringify({ name: "@shop/kit", exports: "./index.ts" }),
      "packages/kit/index.ts": 'export * from "@acme/ui"; export { Button as Action } from "@acme/ui";',
      "packages/app/package.json": JSON.stringify({ name: "app", dependencies: { "@shop/kit": "*" } }),
      "packages/app/custom.tsx": "export const Button = (props: any) => <b {...props} />;",
      "packages/app/local.tsx": PAGE.replace("@acme/ui", "./custom"),
      "packages/app/star.tsx": PAGE.replace("@acme/ui", "@shop/kit"),
      "packages/app/renamed.tsx": PAGE.replace("@acme/ui", "@shop/kit").replaceAll("Button", "Action"),
    });
    assert.deepEqual(await listLocations(directory), ["packages/app/renamed.tsx:2", "packages/app/star.tsx:2"]);
  });

  for (const [name, code] of [["a.tsx", "\n<Button size=>"], ["truncated.ts", "\nfunction truncated() { go();"], ["a.css", "\na { color: 'x }"]] as const) {
    test(`a syntax error in ${name} is a finding`, async () => {
      assertHas(await getReport(writeTempDirectory({ [name]: code })), { findings: [{ rule: "parse_error", severity: "error", line: 2 }] });
    });
  }

  test("no files, or no design system, is an error", async () => {
    assertHas(await runCheck(cwd, ["missing.tsx"]), { status: 2, stdout: "", stderr: /missing\.tsx/ });
    assertHas(await runCheck(writeTempDirectory({ "a.md": "" }), ["."]), { status: 2, stdout: "", stderr: /no file/ });
    assertHas(await runCommand(["check", "."], { cwd: writeTempDirectory({ "a.tsx": PAGE }) }), { status: 2, stdout: "", stderr: /--from/ });
  });
});

describe("formats", () => {
  const cwd = writeTempDirectory({ "a b,c.tsx": PAGE, "z.css": STYLESHEET });

  test("text", async () => {
    const stdout = /error\[invalid_value\][^]*a b,c\.tsx:2:9[^]*<Button size="xl" \/>[^]*\^{9}[^]*warning\[hardcoded_value\]/;
    assertHas(await runCheck(cwd, ["."]), { status: 1, stdout });
  });

  test("json", async () => {
    assertHas(await getReport(cwd), {
      findings: [
        { file: "a b,c.tsx", line: 2, column: 9, rule: "invalid_value", severity: "error", message: /"sm", "lg"/, fix: undefined },
        { file: "z.css", line: 1, column: 14, endColumn: 17, severity: "warning", fix: "var(--space-2)" },
      ],
      checked: { files: 2, elements: 1 },
    });
  });

  test("sarif", async () => {
    const region = { startLine: 2, startColumn: 9, endLine: 2, endColumn: 18 };
    const locations = [{ physicalLocation: { artifactLocation: { uri: "a%20b,c.tsx" }, region } }];
    const rules = [{ id: "invalid_value", shortDescription: { text: /./ }, help: { text: /./ } }, { id: "hardcoded_value" }];
    const results = [{ ruleId: "invalid_value", level: "error", message: { text: /xl/ }, locations }, { level: "warning" }];
    const { stdout } = await runCheck(cwd, ["--format", "sarif", "."]);
    assertHas(JSON.parse(stdout), { version: "2.1.0", runs: [{ tool: { driver: { name: "mcp-storybook", rules } }, results }] });
  });

  test("github", async () => {
    const stdout = /^::error file=a b%2Cc\.tsx,line=2,col=9,.*title=invalid_value::.*\n::warning file=z\.css,/;
    assertHas(await runCheck(cwd, ["--format", "github", "."]), { status: 1, stdout });
  });
});

describe("suppression", () => {
  test("the config sets severities and ignore patterns", async () => {
    const cwd = writeTempDirectory({
      "mcp-storybook.json": JSON.stringify({ rules: { invalid_value: "off", hardcoded_value: "error" }, ignore: ["old/"] }),
      "other.json": JSON.stringify({ rules: { invalid_value: "warning" }, ignore: ["*.css"] }),
      "a.tsx": PAGE,
      "a.css": STYLESHEET,
      "old/a.css": STYLESHEET,
    });
    assertHas(await getReport(cwd), { findings: [{ file: "a.css", severity: "error" }] });
    assertHas(await getReport(cwd, ["--config", "other.json", "."]), { findings: [{ file: "a.tsx", severity: "warning" }] });
  });

  test("a misspelled rule in the config is an error", async () => {
    const cwd = writeTempDirectory({ "mcp-storybook.json": '{"rules": {"raw_elemnt": "off"}}', "a.css": STYLESHEET });
    assertHas(await runCheck(cwd, ["."]), { status: 2, stderr: /raw_elemnt/ });
  });

  test("an ignore comment suppresses the finding and the fix on one line", async () => {
    const lines = [
      "a { top: 8px } /* mcp-storybook-ignore */",
      "/* mcp-storybook-ignore-next-line hardcoded_value -- as_drawn */",
      "b { top: 8px }",
      "i { top: 8px } /* mcp-storybook-ignore raw_element */",
      "p { top: 8px }",
    ];
    const cwd = writeTempDirectory({ "a.css": lines.join("\n") });
    assert.deepEqual(await listLocations(cwd), ["a.css:4", "a.css:5"]);
    await runCheck(cwd, ["--fix", "."]);
    assert.deepEqual(readText(cwd, "a.css").split("\n").slice(0, 3), lines.slice(0, 3));
  });

  test("a baseline matches moved lines, counts duplicates, and preserves other files' entries", async () => {
    const cwd = writeTempDirectory({ "a.css": STYLESHEET, "b.tsx": PAGE });
    assertHas(await runCheck(cwd, ["--write-baseline", "."]), { status: 0 });
    await runCheck(cwd, ["--write-baseline", "a.css"]);
    writeFileSync(join(cwd, "a.css"), `\n${STYLESHEET}${STYLESHEET}`);
    assert.deepEqual(await listLocations(cwd), ["a.css:3"]);
  });

  test("a baseline of version 1 is read, and its unknown fields are preserved", async () => {
    const baselineText = `{"version": 1, "note": "kept", "files": {
      "a.css": {"hardcoded_value 8px": 1}, "b.tsx": {"invalid_value size=\\"xl\\"": 1}}}`;
    const cwd = writeTempDirectory({ "known.json": baselineText, "a.css": STYLESHEET, "b.tsx": PAGE });
    assert.deepEqual(await listLocations(cwd, ["--baseline", "known.json", "."]), []);
    await runCheck(cwd, ["--baseline", "known.json", "--write-baseline", "."]);
    assert.deepEqual(JSON.parse(readText(cwd, "known.json")), JSON.parse(baselineText));
  });

  for (const baselineText of ['{"version": 2}', "{"]) {
    test(`the baseline ${baselineText} is rejected and not modified`, async () => {
      const cwd = writeTempDirectory({ [BASELINE]: baselineText, "a.css": STYLESHEET });
      assertHas(await runCheck(cwd, ["--write-baseline", "."]), { status: 2, stderr: /baseline/ });
      assert.equal(readText(cwd, BASELINE), baselineText);
    });
  }
});

describe("--hook", () => {
  const cwd = writeTempDirectory({ ".gitignore": "out/", "a.tsx": PAGE, "ok.css": "a { top: 0 }", "a.md": STYLESHEET, "out/a.tsx": PAGE });
  const runHook = (file: string) => {
    const event = { hook_event_name: "PostToolUse", cwd, tool_name: "Edit", tool_input: { file_path: join(cwd, file) } };
    return runCheck(cwd, ["--hook"], JSON.stringify(event));
  };

  test("returns findings as additionalContext, and exits with 0", async () => {
    const { status, stdout } = await runHook("a.tsx");
    const hookSpecificOutput = { hookEventName: "PostToolUse", additionalContext: /a\.tsx:2:9 invalid_value/ };
    assertHas({ status, ...JSON.parse(stdout) }, { status: 0, hookSpecificOutput });
  });

  for (const file of ["ok.css", "a.md", "out/a.tsx"]) {
    test(`prints nothing for ${file}`, async () => assertHas(await runHook(file), { status: 0, stdout: "" }));
  }

  test("never exits with 2, which Claude Code treats as a blocking error", async () => {
    assert.notEqual((await runCheck(cwd, ["--hook"], "{")).status, 2);
    assert.notEqual((await runHook("missing.tsx")).status, 2);
  });
});

/** Generates `count` files in the supported languages, with pseudorandom declarations determined by `seed`. */
function generateFiles(seed: number, count: number): Record<string, string> {
  const pickRandom = <T>(items: T[]): T => items[(seed = (seed * 48_271) % 2_147_483_647) % items.length]!;
  const declarations = [
    "color: #2563EB", "color: var(--color-brand)", "border: 1px solid rgb(37 99 235)", "margin: -8px 8px",
    "padding: calc(8px + 1em)", "gap: 8px !important", "box-shadow: 0 1px 2px #0003", "box-shadow: 0 0 8px #2563eb",
    "background: linear-gradient(#2563eb, var(--color-brand))", "content: 'é😀'", "top: +8px", "left: 8.0px",
  ];
  const entries = ["padding: 8", "top: -8", "gap: 8.0", "left: 0x8", "right: 80e-1", "borderRadius: `4px`", "color: on ? '#2563eb' : c"];
  const joinRandomItems = (items: string[], separator: string) =>
    Array.from({ length: pickRandom([1, 2, 4]) }, () => pickRandom(items)).join(separator + pickRandom([" ", "\n", "\r\n", " /* é */ "]));
  const generators: (() => [extension: string, code: string])[] = [
    () => ["css", `a { ${joinRandomItems(declarations, ";")} }`],
    () => ["scss", `a { b { ${joinRandomItems(declarations, ";")} } }`],
    () => ["vue", `<template><p>é</p></template>\n<style>a { ${joinRandomItems(declarations, ";")} }</style>`],
    () => ["tsx", `const A = styled.a\`\${base}; ${joinRandomItems(declarations, ";")}\`;`],
    () => ["tsx", `<p title="😀" style={{ ${joinRandomItems(entries, ",")} }} className="p-[8px] -m-[8px] bg-[#2563eb]/50" />;`],
  ];
  return Object.fromEntries(Array.from({ length: count }, (_, index) => {
    const [extension, code] = pickRandom(generators)();
    return [`${index}.${extension}`, pickRandom(["", "\uFEFF"]) + code];
  }));
}

describe("--fix", () => {
  test("preserves the byte order mark and line endings", async () => {
    const files = {
      "a.css": "\uFEFF/* é */\r\na {\r\n\tpadding: 8px;\n}",
      "b.tsx": "\uFEFF// 😀\r\n<p style={{ gap: '8px' }} />;\r\n",
      "c.vue": "\uFEFF<style>\r\na {\r\n  gap: 8px;\r\n}\r\n</style>\r\n",
    };
    const cwd = writeTempDirectory(files);
    assertHas(await runCheck(cwd, ["--fix", "."]), { status: 0 });
    for (const [name, code] of Object.entries(files)) assert.equal(readText(cwd, name), code.replace("8px", "var(--space-2)"));
  });

  test("produces code that parses, and is idempotent", async () => {
    const files = generateFiles(1, 200);
    const cwd = writeTempDirectory(files);
    const readContents = () => Object.keys(files).map((name) => readText(cwd, name));
    const { findings } = await getReport(cwd, ["--fix", "."]);
    const firstPassContents = readContents();
    assert.notDeepEqual(firstPassContents, Object.values(files));
    const remainingFindings = findings.filter(({ rule, fix }) => rule === "parse_error" || fix);
    assert.deepEqual(remainingFindings.map(({ file }) => readText(cwd, file)), []);
    await runCheck(cwd, ["--fix", "."]);
    assert.deepEqual(readContents(), firstPassContents);
  });

  test("check_code returns the fixed code on request", async (t) => {
    const { call } = await startTestServer(t, { args: ["--from", FIXTURE_SYSTEM, "--tools", "lean"], cwd: writeTempDirectory({}) });
    assertHas(await call("check_code", { filename: "a.css", code: STYLESHEET }), { text: /1:14 warning hardcoded_value/ });
    assertHas(await call("check_code", { filename: "a.css", code: STYLESHEET, fix: true }), { text: /a \{ padding: var\(--space-2\) \}/ });
  });
});

test("every example that is served for the example design system has no findings", async (t) => {
  const { json } = await startTestServer(t, { args: ["--from", DESIGN_SYSTEM] });
  const files: Record<string, string> = {};
  for (const { name } of (await json("list_components")).components) {
    const usage = await json("get_component_usage", { componentName: name });
    for (const [index, { code }] of usage.variants.entries()) files[`${name}-${index}.tsx`] = code;
  }
  const { stdout } = await runCommand(["check", "--from", DESIGN_SYSTEM, "--format", "json", "."], { cwd: writeTempDirectory(files) });
  const { findings, checked } = JSON.parse(stdout);
  assert.deepEqual(findings, []);
  assert.ok(checked.elements >= Object.keys(files).length);
});
