import assert from "node:assert/strict";
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test, type TestContext } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, DESIGN_SYSTEM, runCommand } from "./support/index.ts";
import { assertHas, indexByName, startTestServer } from "./support/suite.ts";

type Files = Record<string, string>;

const toJson = JSON.stringify;
const renderMainConfig = (storyGlobs: string): string => `export default { framework: "@storybook/react-vite", stories: ${storyGlobs} };`;
const renderComponent = (name: string, props = `{ tone?: "calm" | "loud" }`): string => `export const ${name} = (props: ${props}) => <i />;`;
const renderStories = (name: string, meta = "", from = `./${name}`): string =>
  `import { ${name} } from "${from}"; export default { component: ${name}, ${meta} }; export const Basic = {};`;
/** Builds a Chip component that imports the type of `tone` from `specifier`. */
const buildChipImportingTone = (specifier: string): Files => ({
  "src/Chip.tsx": `import type { Tone } from "${specifier}"; ${renderComponent("Chip", "{ tone?: Tone }")}`,
});
const TONE_MODULE = `export type Tone = "near" | "far";`;
const prefixPaths = (directory: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${directory}/${path}`, text]));

const BASE_FILES: Files = {
  "package.json": toJson({ name: "@acme/ui", exports: { ".": "./src/index.ts" } }),
  ".storybook/main.ts": renderMainConfig(`["../src/**/*.mdx", "../src/**/*.stories.@(ts|tsx)"]`),
  "src/index.ts": `export * from "./Chip";`,
  "src/Chip.tsx": renderComponent("Chip"),
  "src/Chip.stories.tsx": renderStories("Chip"),
};

async function openSource(t: TestContext, from: string, ...args: string[]) {
  const server = await startTestServer(t, { args: ["--from", from, ...args] });
  const getProps = async (name: string) => indexByName((await server.json("get_component_config", { component: name })).argTypes);
  const listEntries = (): Promise<any[]> => server.json("list_stories", { limit: 100 });
  return {
    ...server,
    getProps,
    listEntries,
    getTones: async (name = "Chip") => (await getProps(name)).tone.options,
    listIds: async () => (await listEntries()).map(({ id }) => id).toSorted(),
    listNames: async () => (await server.json("list_components")).components.map(({ name }: any) => name).toSorted(),
    getImportLine: async (name: string) => (await runCommand(["--from", from, "show", name])).stdout.match(/^import .*/m)?.[0],
  };
}

const writeProject = (files: Files = {}): string => writeTempDirectory({ ...BASE_FILES, ...files });
const runDoctor = async (directory: string): Promise<string> => (await runCommand(["--from", directory, "doctor"])).stdout;

describe("the index", () => {
  test("the example's source has the ids, titles and names of its build", async (t) => {
    const { entries } = JSON.parse(readFileSync(join(buildStorybook("sb11"), "index.json"), "utf8"));
    const expected = Object.values<any>(entries).map(({ id, title, name }) => `${id}: ${title} / ${name}`);
    const actual = (await (await openSource(t, DESIGN_SYSTEM)).listEntries()).map(({ id, title }) => `${id}: ${title}`);
    assert.deepEqual(actual.toSorted(), expected.toSorted());
  });

  const GLOBS: [kind: string, config: string, ids: string[]][] = [
    ["an extglob", renderMainConfig(`["../src/**/*.stories.@(ts|tsx)"]`), ["chip--basic", "forms-field--basic"]],
    ["one directory", renderMainConfig(`["../src/*.stories.{ts,tsx}"]`), ["chip--basic"]],
    ["a directory with a title prefix", renderMainConfig(`[{ directory: "../src/forms", titlePrefix: "Kit" }]`), ["kit-field--basic"]],
    ["CommonJS", `const globs = ["../src/forms/**/*.stories.tsx"]; module.exports = { stories: [...globs] };`, ["field--basic"]],
    ["a function", renderMainConfig(`async () => ["../src/*.stories.tsx"]`), ["chip--basic"]],
  ];
  for (const [kind, config, ids] of GLOBS) {
    test(`globs: ${kind}`, async (t) => {
      const fieldFiles = prefixPaths("src/forms/Field", { "Field.tsx": renderComponent("Field"), "Field.stories.tsx": renderStories("Field") });
      assert.deepEqual(await (await openSource(t, writeProject({ ".storybook/main.ts": config, ...fieldFiles }))).listIds(), ids);
    });
  }

  test("an explicit id, excludeStories and a story's name are applied", async (t) => {
    const file = `${renderStories("Chip", `title: "A/Chip", id: "tag", excludeStories: /Data$/`)}
      export const mockData = []; export const Size2XL = { name: "Huge" };`;
    assertHas(await (await openSource(t, writeProject({ "src/Chip.stories.tsx": file }))).listEntries(), [
      { id: "tag--basic", title: "A/Chip / Basic" },
      { id: "tag--size-2-xl", title: "A/Chip / Huge" },
    ]);
  });

  test("the configuration is found from a monorepo's root", async (t) => {
    const rootFiles = { "package.json": toJson({ private: true, workspaces: ["packages/*"] }) };
    const source = await openSource(t, writeTempDirectory({ ...rootFiles, ...prefixPaths("packages/ui", BASE_FILES) }));
    assert.deepEqual(await source.listIds(), ["chip--basic"]);
    assert.equal(await source.getImportLine("Chip"), `import { Chip } from "@acme/ui";`);
  });

  test("story files that share a title keep their components and parts", async (t) => {
    const source = await openSource(t, writeProject({
      "src/index.ts": `export * from "./Chip"; export * from "./Radio";`,
      "src/Chip.stories.tsx": renderStories("Chip", `title: "Inputs"`),
      "src/Radio.tsx": `${renderComponent("Radio")} ${renderComponent("RadioGroup", `{ tone?: "near" | "far" }`)}`,
      "src/Radio.stories.tsx": renderStories("Radio", `title: "Inputs"`).replace("Basic", "Round"),
    }));
    assert.deepEqual(await source.getTones("RadioGroup"), ["near", "far"]);
    assert.deepEqual(await source.getTones("Radio"), ["calm", "loud"]);
  });

  test("an export name takes precedence over the title of another component", async (t) => {
    const source = await openSource(t, writeProject({
      "src/index.ts": `export * from "./Menu";`,
      "src/Menu.tsx": `${renderComponent("MenuButton")} ${renderComponent("Menu", `{ tone?: "near" | "far" }`)}`,
      "src/Menu.stories.tsx": renderStories("MenuButton", `title: "Menu"`, "./Menu"),
    }));
    assert.deepEqual(await source.getTones("Menu"), ["near", "far"]);
  });

  test("exported components without stories are listed, and other exports are not", async (t) => {
    const index = `export * from "./Chip"; export * from "./Rule"; export const MAX_SIZE = 3; export const useChip = () => 1; export type Look = {};`;
    const source = await openSource(t, writeProject({ "src/index.ts": index, "src/Rule.tsx": renderComponent("Rule"), "src/Inner.tsx": renderComponent("Inner") }));
    assert.deepEqual(await source.listNames(), ["Chip", "Rule"]);
    assert.deepEqual(await source.getTones("Rule"), ["calm", "loud"]);
  });
});

describe("resolving imports", () => {
  test("in pnpm's layout a package resolves its own dependencies", async (t) => {
    const store = "node_modules/.pnpm/kit@1.0.0/node_modules";
    const directory = writeProject({
      ...buildChipImportingTone("kit"),
      ...prefixPaths(`${store}/kit`, { "package.json": toJson({ name: "kit", types: "index.d.ts" }), "index.d.ts": `export type { Tone } from "inner";` }),
      ...prefixPaths(`${store}/inner`, { "package.json": toJson({ name: "inner" }), "index.d.ts": TONE_MODULE }),
      ...prefixPaths("node_modules/inner", { "package.json": toJson({ name: "inner" }), "index.d.ts": `export type Tone = "wrong";` }),
    });
    symlinkSync(join(directory, store, "kit"), join(directory, "node_modules/kit"), "junction");
    assert.deepEqual(await (await openSource(t, directory)).getTones(), ["near", "far"]);
  });

  test("import lines follow the package's exports", async (t) => {
    const source = await openSource(t, writeProject({
      "package.json": toJson({ name: "@acme/ui", exports: { "./chip": "./src/Chip.tsx", "./rule": "./src/Rule.tsx" } }),
      "src/Rule.tsx": `export default function Rule(props: { thick?: boolean }) { return <hr />; }`,
    }));
    assert.equal(await source.getImportLine("Chip"), `import { Chip } from "@acme/ui/chip";`);
    assert.equal(await source.getImportLine("Rule"), `import Rule from "@acme/ui/rule";`);
  });

  test("import lines follow a pattern in the package's exports", async (t) => {
    const manifest = toJson({ name: "@acme/ui", exports: { "./*": "./src/parts/*.tsx" } });
    const source = await openSource(t, writeTempDirectory({ "package.json": manifest, "src/parts/rule.tsx": renderComponent("Rule") }));
    assert.equal(await source.getImportLine("Rule"), `import { Rule } from "@acme/ui/rule";`);
  });

  test("an installed package with only declarations and CSS", async (t) => {
    const directory = writeTempDirectory(prefixPaths("node_modules/@acme/ui", {
      "package.json": toJson({ name: "@acme/ui", version: "2.3.4", exports: { ".": { types: "./dist/index.d.ts" }, "./styles.css": "./dist/styles.css" } }),
      "dist/index.d.ts": `import * as React from "react"; export declare const Chip: React.FC<{ tone?: "calm" | "loud" }>;`,
      "dist/styles.css": ":root { --color-brand: #123456; }",
    }));
    const source = await openSource(t, join(directory, "node_modules/@acme/ui"));
    assert.deepEqual(await source.getTones(), ["calm", "loud"]);
    assert.equal(await source.getImportLine("Chip"), `import { Chip } from "@acme/ui";`);
    assertHas(await source.json("get_design_tokens"), { tokens: [{ name: "--color-brand", value: "#123456" }] });
  });
});

describe("guidelines", () => {
  const SECTIONS = "## Usage\n\nKeep it short.\n\n## Contributing\n\nFork it.\n\n### Tests\n\nRun them.\n\n## Wording\n\nUse nouns.\n";
  const PAGES = {
    "src/Voice.mdx": `import { Meta } from "@storybook/addon-docs/blocks";\n\n<Meta title="Guides/Voice" />\n\nexport const Demo = () => {\n  const a = 1;\n\n  return a;\n};\n\n${SECTIONS}`,
    "docs/layout.md": `---\nowner: nobody\n---\n\n${SECTIONS}`,
  };
  for (const storyId of ["guides-voice--docs", "docs-layout--docs"]) {
    test(`${storyId} omits maintainer sections`, async (t) => {
      const page = await (await openSource(t, writeProject(PAGES))).json("get_story", { storyId });
      assertHas(page.sections, [{ title: "Usage", content: "Keep it short." }, { title: "Wording", content: "Use nouns." }]);
      assert.doesNotMatch(toJson(page), /Fork it|Run them|nobody|<Meta|addon-docs/);
    });

    test(`--skip-section replaces the default skipped headings in ${storyId}`, async (t) => {
      const { text } = await (await openSource(t, writeProject(PAGES), "--skip-section", "wording")).call("get_story", { storyId });
      assert.match(text, /Fork it/);
      assert.doesNotMatch(text, /Use nouns/);
    });
  }
});

const renderCodeConnect = (url: string): string => `import figma from "@figma/code-connect"; import { Chip } from "./Chip";
  figma.connect(Chip, "${url}", { props: { tone: figma.enum("Mood", { Shouty: "loud" }) }, example: (props) => <Chip {...props} /> });`;

describe("Code Connect", () => {
  const figmaUrl = "https://www.figma.com/design/AcmeFileKey/Acme?node-id=1-2";
  const FORMS: Record<string, Files> = {
    "figma.connect": { "src/Chip.figma.tsx": renderCodeConnect(figmaUrl) },
    "a substituted URL": {
      "src/Chip.figma.tsx": renderCodeConnect("<CHIP>"),
      "figma.config.json": toJson({ codeConnect: { documentUrlSubstitutions: { "<CHIP>": figmaUrl } } }),
    },
    "a template": {
      "src/tag.figma.ts": `// url=${figmaUrl}\n// component=Chip\nimport figma from "figma";
        const tone = figma.selectedInstance.getEnum("Mood", { Shouty: "loud" });
        export default { example: figma.code\`<Chip tone="\${tone}" />\` };`,
    },
  };
  for (const [form, files] of Object.entries(FORMS)) {
    test(form, async (t) => {
      const { match } = await (await openSource(t, writeProject(files))).json("map_figma_component", { figmaUrl, figmaName: "Pill, Mood=Shouty" });
      assertHas(match, { confidence: "high", storybookComponent: "Chip", suggestedProps: { tone: "loud" } });
    });
  }
});

test("file edits are reflected in the next response", async (t) => {
  const directory = writeProject({
    ...buildChipImportingTone("./tone"),
    "src/tone.ts": TONE_MODULE,
    ".storybook/preview.ts": `import "../src/tokens.css"; export default {};`,
    "src/tokens.css": ":root { --color-brand: #111111; }",
  });
  const writeFile = (path: string, text: string) => writeFileSync(join(directory, path), text);
  const source = await openSource(t, directory);
  const getBrandColor = async () => (await source.json("get_design_tokens")).tokens[0].value;
  assert.deepEqual([await source.getTones(), await getBrandColor()], [["near", "far"], "#111111"]);

  // Neither edit changes the size of its file.
  writeFile("src/tone.ts", TONE_MODULE.replace("near", "away"));
  writeFile("src/tokens.css", ":root { --color-brand: #222222; }");
  assert.deepEqual([await source.getTones(), await getBrandColor()], [["away", "far"], "#222222"]);

  writeFile("src/Rule.tsx", renderComponent("Rule"));
  writeFile("src/Rule.stories.tsx", renderStories("Rule"));
  assert.deepEqual(await source.listIds(), ["chip--basic", "rule--basic"]);
  rmSync(join(directory, "src/Chip.stories.tsx"));
  assert.deepEqual(await source.listIds(), ["rule--basic"]);

  writeFile("src/tone.ts", "export type Tone = ;");
  assert.equal(await source.getTones(), undefined);
  writeFile("src/tone.ts", TONE_MODULE);
  assert.deepEqual(await source.getTones(), ["near", "far"]);
});

describe("invalid input affects only its dependents", () => {
  const INVALID_SOURCE = "// One\n// Two\nexport const = ;\n";
  const CASES: Record<string, Files> = {
    "src/Rule.stories.tsx": {},
    "src/Rule.tsx": { "src/index.ts": `export * from "./Rule"; export * from "./Chip";` },
    "src/tone.ts": { "src/Rule.tsx": `import type { Tone } from "./tone"; ${renderComponent("Rule", "{ tone: Tone }")}`, "src/Rule.stories.tsx": renderStories("Rule") },
    ".storybook/preview.ts": {},
  };
  for (const [path, files] of Object.entries(CASES)) {
    test(`${path} does not parse`, async (t) => {
      const directory = writeProject({ ...files, [path]: INVALID_SOURCE });
      assert.deepEqual(await (await openSource(t, directory)).getTones(), ["calm", "loud"]);
      assert.match(await runDoctor(directory), new RegExp(`${path}:\\s+syntax error at line 3: `));
    });
  }

  test("a syntax error in the configuration returns an error that names the file", async (t) => {
    const source = await openSource(t, writeProject({ ".storybook/main.ts": INVALID_SOURCE }));
    assertHas(await source.call("list_components"), { isError: true, text: /main\.ts: syntax error at line 3: / });
  });

  test("symlink loops are skipped", async (t) => {
    const directory = writeProject();
    symlinkSync(join(directory, "src"), join(directory, "src/again"), "junction");
    symlinkSync("Self.stories.tsx", join(directory, "src/Self.stories.tsx"));
    const source = await openSource(t, directory);
    assert.deepEqual(await source.listIds(), ["chip--basic"]);
    assert.deepEqual(await source.getTones(), ["calm", "loud"]);
  });
});

describe("malformed and oversized input", () => {
  for (const file of ["package.json", "tsconfig.json"]) {
    test(`doctor names a ${file} that does not parse`, async () => {
      assert.match(await runDoctor(writeProject({ ...buildChipImportingTone("~tone"), [file]: "{ oops" })), new RegExp(`${file} is not valid JSON.*line 1`));
    });
  }

  test("a union of 8,000 literals is evaluated", async (t) => {
    const names = Array.from({ length: 8000 }, (_, n) => `\n  | "i${n}"`).join("");
    const { call } = await openSource(t, writeProject({ ...buildChipImportingTone("./tone"), "src/tone.ts": `export type Tone =${names};` }));
    assertHas(await call("validate_usage", { code: `<><Chip tone="i7999" /><Chip tone="i8000" /></>` }), { text: /^(?!.*"i7999\\" is).*"i8000\\" is not/ });
  });

  test("a syntax error in one module of a barrel does not affect the other modules", async (t) => {
    const { json } = await openSource(t, writeProject({ "src/index.ts": `export * from "./bad"; export * from "./Chip";`, "src/bad.ts": "export const = ;" }));
    assertHas(await json("get_component_config", { component: "Chip" }), { problems: undefined });
  });

  test("show closes an unterminated code fence, and renders generic types as code", async () => {
    const directory = writeProject({ "src/Chip.tsx": `/**\n * A chip.\n *\n * \`\`\`tsx\n * <Chip />\n */\n${renderComponent("Chip", "{ rows?: Set<string> }")}` });
    assert.match((await runCommand(["--from", directory, "show", "Chip"])).stdout, /<Chip \/>\n```\n[^]*\| rows \| `Set<string>` \|/);
  });
});

const openLeanSource = (t, files) => openSource(t, writeProject(files), "--tools", "lean");

describe("the lean tools on a source directory", () => {
  test("get_guidelines names the stylesheet to import", async (t) => {
    const { call } = await openSource(t, DESIGN_SYSTEM, "--tools", "lean");
    assertHas(await call("get_guidelines"), { text: /Import them once in the app: @harbor\/ui\/tokens\.css\.\n/ });
  });

  test("get_component accepts a title with a colon, expands a generic alias and omits internal props", async (t) => {
    const { call } = await openLeanSource(t, {
      "src/Chip.stories.tsx": renderStories("Chip", `title: "Forms: Chip"`),
      "src/Chip.tsx": `type Value<M> = M extends "one" ? string | null : string[];
        ${renderComponent("Chip", `{ value?: Value<"one">;\n/** Secret. @internal */\ndebug?: boolean }`)}`,
    });
    const { text } = await call("get_component", { name: "Forms: Chip" });
    assert.match(text, /value\?: string\|null/);
    assert.doesNotMatch(text, /debug|Secret/);
  });

  test("get_component returns a part's own example", async (t) => {
    const { call } = await openLeanSource(t, {
      "src/Chip.tsx": renderComponent("Chip") + renderComponent("ChipRow"),
      "src/Chip.stories.tsx": `${renderStories("Chip")} import { ChipRow as Row } from "./Chip"; export const ChipRow = { render: () => <Row tone="loud" /> };`,
    });
    assertHas(await call("get_component", { name: "ChipRow" }), { text: /## Example[^]*tone="loud"/ });
  });

  test("the design system's props precede a library's, and library event types are not expanded", async (t) => {
    const { call } = await openLeanSource(t, {
      "node_modules/aria/package.json": toJson({ name: "aria", types: "index.d.ts" }),
      "node_modules/aria/index.d.ts": `interface PressEvent { x: number } type Keys = Set<string>;
        export interface AriaProps { onPress?: (event: PressEvent) => void; onSelect?: (keys: Keys) => void }`,
      "src/Chip.tsx": `import type { AriaProps } from "aria"; ${renderComponent("Chip", "AriaProps & { tone?: string }")}`,
    });
    const { text } = await call("get_component", { name: "Chip" });
    assert.match(text, /tone\?[^]*onPress\?[^]*type Keys = /);
    assert.doesNotMatch(text, /interface PressEvent/);
  });

  test("icons are collapsed to one line, and query matches any of them", async (t) => {
    const icons = Array.from({ length: 90 }, (_, n) => `IconShape${n}`).concat("IconTrash", "IconButton");
    const { call } = await openLeanSource(t, { "src/Chip.tsx": ["Chip", ...icons].map((name) => renderComponent(name)).join("\n") });
    assertHas(await call("list_components"), { text: /^- Chip\n- IconButton\nIcons \(search with query\): IconShape0, .* and 31 more\.$/ });
    assertHas(await call("list_components", { query: "trash" }), { text: "- IconTrash" });
    assertHas(await call("list_components", { query: "shape" }), { text: /^(- IconShape\d+\n){10}More name matches: .* and 20 more\.$/ });
  });

  test("components with stories but no import or types are listed separately", async (t) => {
    const { call } = await openLeanSource(t, { "src/Palette.stories.tsx": `export default { title: "Palette" }; export const All = () => <p />;` });
    assertHas(await call("list_components"), { text: "- Chip\nThese have stories, but no known import or types: Palette." });
  });

  test("an attribute is reported unless the underlying element accepts it", async (t) => {
    const { call } = await openLeanSource(t, {
      "src/Chip.tsx": `import type { ComponentProps } from "react";
        ${renderComponent("Chip", "{ isDisabled?: boolean }")} ${renderComponent("Row", `ComponentProps<"div"> & { as?: "a" }`)}`,
    });
    const code = `import { Chip, Row } from "@acme/ui"; <Row id="a" size="sm"><Chip key="a" disabled /><Row as="a" href="/" /></Row>`;
    const { text } = await call("check_code", { filename: "Page.tsx", code });
    assert.deepEqual(text.match(/"\w+" is not a prop of \w+/g), [`"size" is not a prop of Row`, `"disabled" is not a prop of Chip`]);
    assert.match(text, /isDisabled/);
  });

  test("the example is a self-contained story, with args typed as const", async (t) => {
    const { call } = await openLeanSource(t, {
      "src/Chip.stories.tsx": `import { useArgs } from "storybook/preview-api"; import { Chip } from "./Chip"; export default { component: Chip };
        export const Live = { render: () => { const [args] = useArgs(); return <Chip {...args} /> } };
        export const Loud = { args: { tone: "loud" }, render: (args) => <Chip {...{ ...args }} /> };`,
    });
    assertHas(await call("get_component", { name: "Chip" }), { text: /## Example: Loud[^]*tone: "loud" } as const;[^]*More, .*: Live\./ });
  });

  test("get_guidelines names the package's only exported stylesheet", async (t) => {
    const { call } = await openLeanSource(t, {
      "package.json": toJson({ name: "@acme/ui", exports: { ".": "./src/index.ts", "./tokens.css": "./src/tokens.css" } }),
      "src/tokens.css": ":root { --gap: 1rem }",
    });
    assertHas(await call("get_guidelines", { topic: "setup" }), { text: /once in the app: @acme\/ui\/tokens\.css\./ });
  });

  test("doctor reports themes above the limit of 64", async () => {
    const themes = Array.from({ length: 80 }, (_, n) => `[data-theme="t${n}"] { --gap: ${n}px }`).join("");
    assert.match(await runDoctor(writeProject({ "src/tokens.css": `:root { --gap: 1rem } ${themes}` })), /some themes:\s+only 64 are read/);
  });
});
