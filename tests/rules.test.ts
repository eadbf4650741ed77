// Each rule's cases are unit tests in core/crates/lint/src/rules. These cases depend on the design system's reader or on fix verification.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { assertHas } from "./support/suite.ts";

/** `findings` lists every finding in `code`. `fixedCode` is the result of `--fix`, and defaults to `code`. */
type Case = [code: string, findings: object[], fixedCode?: string];

const COMPONENTS = `
  import type { ComponentProps, ElementType, ReactNode } from "react";
  export enum Shape { Round = "round", Square = "square" }
  interface ButtonProps extends ComponentProps<"button"> {
    variant?: "primary" | "ghost";
    loading?: boolean;
    /** @deprecated Use \`variant\`. */
    quiet?: boolean;
  }
  export const Button = (props: ButtonProps) => <button {...props} />;
  export const Input = (props: ComponentProps<"input">) => <input {...props} />;
  export const Heading = (props: { level: 1 | 2 | 3; shape?: Shape; children?: ReactNode }) => <h1 />;
  export const Action = (props: { kind: "link"; to: string } | { kind: "press"; onPress(): void }) => <a />;
  /** @deprecated Use Heading. */
  export const Title = (props: { text?: string }) => <h1 />;
  const List = (props: { label: string }) => <div />;
  export const Tabs = Object.assign((props: { value?: string }) => <div />, { List });
  interface Overridable<Props> {
    (props: Props): ReactNode;
    <As extends ElementType>(props: { as: As } & Props & Omit<ComponentProps<As>, keyof Props>): ReactNode;
  }
  type AsChild = { asChild: true; as?: never } | { asChild?: false };
  export const Stack: Overridable<AsChild & Omit<ComponentProps<"div"> & AsChild & { gap?: "sm" | "lg" }, "dir">> = (props) => <div />;`;

const TOKENS = `:root {
    --blue-600: #2563eb; --gray-900: #111827; --gray-50: #f9fafb;
    --color-accent: var(--blue-600); --color-text: var(--gray-900); --color-surface: var(--gray-50);
    --color-success: #15803d; --color-chart: #15803d;
    /** @deprecated Use --color-accent. */
    --color-brand: var(--blue-600);
    --space-2: 8px; --space-4: 16px; --radius-md: 8px; --radius-lg: 12px;
    --font-size-lg: 18px; --font-weight-bold: 700; --shadow-card: 0 1px 2px #0003;
  }
  .dark { --color-text: var(--gray-50); --color-surface: var(--gray-900); }`;

const TAILWIND = `@import "tailwindcss";
  @theme { --color-accent: #2563eb; --color-danger: #dc2626; --radius-card: 12px; --spacing-gutter: 16px; }`;

const PANDA = `import { defineConfig } from "@pandacss/dev";
  export default defineConfig({ theme: {
    tokens: { colors: { blue: { 600: { value: "#2563eb" } } }, spacing: { 4: { value: "16px" } } },
    semanticTokens: { colors: { accent: { value: "{colors.blue.600}" } } },
  } });`;

const PUBLIC_EXPORTS = { ".": "./src/index.tsx", "./chart": "./src/chart.tsx", "./tokens.css": "./src/tokens.css" };

function writeDesignSystem(files: Record<string, string>, exports: object = PUBLIC_EXPORTS): string {
  const stories = ["Button", "Input", "Heading", "Action", "Title", "Tabs", "Stack"].map((name) => [
    `src/${name}.stories.tsx`,
    `import { ${name} } from "./index"; export default { title: "${name}", component: ${name} }; export const Basic = {};`,
  ]);
  return writeTempDirectory({
    "package.json": JSON.stringify({ name: "@acme/ui", exports }),
    ".storybook/main.ts": 'export default { stories: ["../src/*.stories.tsx"], framework: "@storybook/react-vite" };',
    ".storybook/preview.ts": 'import "../src/tokens.css"; export default {};',
    "src/index.tsx": COMPONENTS,
    "src/chart.tsx": "export const Chart = (props: { title?: string }) => <svg />;",
    "src/tokens.css": "",
    ...Object.fromEntries(stories),
    ...files,
  });
}

const FIXTURE_SYSTEM = writeDesignSystem({ "src/tokens.css": TOKENS });
const IMPORTS = 'import { Action, Button, Heading, Input, Shape, Stack, Tabs, Title } from "@acme/ui";\n';

const expectRule = (rule: string, suggestion?: string | RegExp): object[] => [{ rule, ...(suggestion && { suggestion }) }];
const expectHardcoded = (suggestion?: string | RegExp): object[] => expectRule("hardcoded_value", suggestion);

/** Writes each of `cases` to a separate file, runs `check` and `check --fix` once on all of them, and defines one test per case. */
function defineCases(title: string, extension: string, cases: Case[], { from = FIXTURE_SYSTEM, prefix = "" } = {}): void {
  describe(title, () => {
    const cwd = writeTempDirectory(Object.fromEntries(cases.map(([code], index) => [`${index}.${extension}`, prefix + code])));
    let findings: { file: string }[];
    before(async () => {
      const { stdout, stderr } = await runCommand(["check", "--from", from, "--format", "json", "."], { cwd });
      assert.ok(stdout, stderr);
      ({ findings } = JSON.parse(stdout));
      await runCommand(["check", "--from", from, "--fix", "."], { cwd });
    });
    for (const [index, [code, expected, fixedCode = code]] of cases.entries()) {
      test(code, () => {
        const name = `${index}.${extension}`;
        assert.equal(readFileSync(join(cwd, name), "utf8"), prefix + fixedCode);
        assertHas(findings.filter(({ file }) => file === name), expected);
      });
    }
  });
}

defineCases("contracts that are read from TypeScript source", "tsx", [
  ['<Button varient="ghost" />', [{ rule: "unknown_prop", severity: "error", suggestion: /variant/ }]],
  ['<Button variant="primry" />', [{ rule: "invalid_value", severity: "error", suggestion: /"primary"/ }]],
  ["<Heading level={1} shape={Shape.Oval} />", expectRule("invalid_value")],
  ['<Stack as="ul" gap="xl" />', expectRule("invalid_value")],
  ['<Stack as={Link} to="/" from="/" styles={s} xs={1} sx={2} onClicks={go} />', []],
  ["<Tabs.List />", [{ rule: "missing_required_prop", severity: "error", message: /label/ }]],
  ['<Action kind="link" />', expectRule("missing_required_prop", /^to=/)],
  ['<><Action kind="link" to="/" /><Action kind="press" onPress={go} /></>', []],
  ["<Button quiet />", [{ rule: "deprecated_prop", severity: "warning", suggestion: "Use variant" }]],
  ["<Title />", [{ rule: "deprecated_component", severity: "warning", suggestion: "Use Heading" }]],
  ["<button>Save</button>", [{ rule: "raw_element", severity: "warning", suggestion: "Use Button" }]],
], { prefix: IMPORTS });

defineCases("the package's exports", "tsx", [
  ['import { Chart } from "@acme/ui"; <Chart />', expectRule("wrong_import"), 'import { Chart } from "@acme/ui/chart"; <Chart />'],
  ['import { Button } from "@acme/ui/button"; <Button />', expectRule("wrong_import"), 'import { Button } from "@acme/ui"; <Button />'],
]);

defineCases("verified fixes in CSS", "css", [
  ...["#2563EB", "#2563ebff", "rgb(37, 99, 235)", "rgb(37 99 235 / 100%)"].map((color): Case => [
    `a { color: ${color} }`, expectHardcoded("Use var(--color-accent)"), "a { color: var(--color-accent) }",
  ]),
  ["a { padding: 8px }", expectHardcoded(), "a { padding: var(--space-2) }"],
  ["a { font-weight: 700 }", expectHardcoded(), "a { font-weight: var(--font-weight-bold) }"],
  ["a { box-shadow: 0 1px 2px #0003 }", expectHardcoded(), "a { box-shadow: var(--shadow-card) }"],
  ["a { color: var(--color-brand) }", expectRule("deprecated_token"), "a { color: var(--color-accent) }"],
  // No fix: the dark theme overrides the token.
  ["a { color: #111827 }", expectHardcoded("Use var(--color-text)")],
  // No fix: `1rem` depends on the root font size, and the token's `16px` does not.
  ["a { padding: 1rem }", expectHardcoded("Use var(--space-4)")],
]);

defineCases("a stylesheet that the package does not export", "css", [
  ["a { padding: 8px }", expectHardcoded("Use var(--space-2)")],
], { from: writeDesignSystem({ "src/tokens.css": TOKENS }, { ".": "./src/index.tsx" }) });

defineCases("verified fixes in SCSS", "scss", [
  ["a { &:hover { padding: 8px; } }", expectHardcoded(), "a { &:hover { padding: var(--space-2); } }"],
]);

defineCases("verified fixes in scripts", "tsx", [
  ['<p style={{ color: "#2563eb" }} />', expectHardcoded(), '<p style={{ color: "var(--color-accent)" }} />'],
  ["<p style={{ padding: 8 }} />", expectHardcoded(), '<p style={{ padding: "var(--space-2)" }} />'],
  ["styled.p`top: ${top}; gap: 8px;`", expectHardcoded(), "styled.p`top: ${top}; gap: var(--space-2);`"],
]);

for (const extension of ["vue", "svelte"]) {
  defineCases(`verified fixes in .${extension} files`, extension, [
    ["<p>8px</p><style>p { gap: 8px }</style>", expectHardcoded(), "<p>8px</p><style>p { gap: var(--space-2) }</style>"],
    ['<p>gap: 8px</p><p style="gap: 8px"></p>', expectHardcoded(), '<p>gap: 8px</p><p style="gap: var(--space-2)"></p>'],
  ]);
}

defineCases("verified fixes of Tailwind classes", "tsx", [
  ['<p className="flex hover:bg-[#2563eb]" />', expectHardcoded("Use bg-accent"), '<p className="flex hover:bg-accent" />'],
  ['cn(on && "rounded-[12px]")', expectHardcoded(), 'cn(on && "rounded-card")'],
  ['clsx({ "p-[16px]": on })', expectHardcoded(), 'clsx({ "p-gutter": on })'],
], { from: writeDesignSystem({ "src/tokens.css": TAILWIND }) });

defineCases("verified fixes of Panda calls and style props", "tsx", [
  ['css({ _hover: { color: "#2563eb" } })', expectHardcoded(), 'css({ _hover: { color: "accent" } })'],
  ['<Box p="16px" />', expectHardcoded(), '<Box p="4" />'],
], { from: writeDesignSystem({ "panda.config.ts": PANDA }) });

test("the design system's source has no raw_element finding, and its token definitions have no findings", async () => {
  const cwd = writeDesignSystem({ "src/tokens.css": TOKENS, "src/Close.tsx": "export const Close = () => <button />;" });
  const { stdout } = await runCommand(["check", "--from", ".", "--format", "json", "src/Close.tsx", "src/tokens.css"], { cwd });
  assert.deepEqual(JSON.parse(stdout).findings, []);
});
