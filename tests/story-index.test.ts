// Compares the index that is read from source with the one that Storybook's own indexer builds.
import assert from "node:assert/strict";
import { readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { pathToFileURL } from "node:url";
import { compile as compileStoriesMdx } from "@storybook/mdx2-csf";
import { writeTempDirectory } from "./support/fixtures.ts";
import { generateArray, Generator, SEED } from "./support/generator.ts";
import { buildStorybook, ROOT } from "./support/index.ts";
import { startTestServer } from "./support/suite.ts";

type Files = Record<string, string>;
interface Row {
  id: string;
  title: string;
  tags?: string[];
}

buildStorybook("sb11");
const require = createRequire(join(ROOT, "target/storybooks/.projects/sb11/package.json"));
const importInternal = (name: string): Promise<any> => import(pathToFileURL(require.resolve(`storybook/internal/${name}`)).href);
const [{ StoryIndexGenerator }, { normalizeStories }, { loadCsf }] = await Promise.all(["core-server", "common", "csf-tools"].map(importInternal));

const sortRows = (rows: Row[]): Row[] => rows.toSorted((left, right) => (left.id < right.id ? -1 : 1));

const createIndex = async (fileName: string, options: object) => loadCsf(readFileSync(fileName, "utf8"), { ...options, fileName }).parse().indexInputs;

async function indexWithStorybook(workingDir: string, { stories, docs }: any): Promise<Row[]> {
  const directories = { workingDir, configDir: join(workingDir, ".storybook") };
  const generator = new StoryIndexGenerator(normalizeStories(stories, directories), { ...directories, docs, indexers: [{ test: /\.m?[jt]sx?$/, createIndex }] });
  await generator.initialize();
  const entries: any[] = Object.values((await generator.getIndex()).entries);
  return sortRows(entries.map(({ id, title, name, tags }) => ({ id, title: `${title} / ${name}`, tags })));
}

async function indexWithServer(t: TestContext, root: string): Promise<Row[]> {
  const server = await startTestServer(t, { args: ["--from", root] });
  const rows: Row[] = [];
  for (let page: Row[]; (page = await server.json("list_stories", { limit: 200, offset: rows.length })).length > 0; ) rows.push(...page);
  return sortRows(rows.map(({ id, title, tags }) => ({ id, title, tags })));
}

async function assertSameIndex(t: TestContext, files: Files, config: object, extension = "ts"): Promise<number> {
  const root = realpathSync(writeTempDirectory({ ...files, "package.json": "{}", [`.storybook/main.${extension}`]: `export default ${JSON.stringify(config)};` }));
  const expected = await indexWithStorybook(root, config);
  assert.deepEqual(await indexWithServer(t, root), expected, JSON.stringify(config));
  return expected.length;
}

const EXPORT_NAMES = ["Basic", "withHTMLContent", "Size2XL", "is_open", "MockData", "sampleData", "Größe", "A11y", "_Private", "XLarge$"];
const FILTERS = ["/data$/i", "/^[A-Z]/", "/^(Basic|Mock\\w+)$/", "/^(?!mock|sample).*[^y]$/i", "/\\d{1,2}|_/", '"Data$"', '["Basic", "A11y"]'];
const renderTags = (random: Generator): string => JSON.stringify(random.sample(["autodocs", "beta", "!beta", "!dev", "!manifest", "!autodocs"], 20));

function generateStoryFile(random: Generator, index: number): string {
  const isFactory = random.nextBoolean(30);
  const metaFields = random.sample([
    random.pick([`title: "Forms & Input/Field ${index}"`, `title: "Kit/Größe ${index}" as const`, "title"]),
    `id: "custom id ${index}"`,
    random.pick([`tags: ${renderTags(random)}`, "tags"]),
    `${random.pick(["includeStories", "excludeStories"])}: ${random.pick(FILTERS)}`,
    "...shared",
    "play() {}",
  ], 40);
  const meta = `{ ${metaFields.join(", ")} }`;
  const lines = [
    'import preview from "../.storybook/preview";',
    `const title = "Variable/Title ${index}", tags = ${renderTags(random)}, shared = { title: "Spread", name: "Spread", tags: ["spread"] };`,
    "const Template = () => <i />;",
    isFactory
      ? `const meta = ${random.pick(["preview", "preview.type<{}>()"])}.meta(${meta}); const base = meta.story({ tags: ["base"], name: "Base" });`
      : random.pick([`export default ${meta};`, `const meta = ${meta} satisfies object; export default meta;`, `const meta = ${meta}; export { meta as default };`]),
    "export type Props = {}; export class Helper {}",
  ];
  for (const name of random.sample(EXPORT_NAMES, 40)) {
    const fields = random.sample([`name: "Named ${name}"`, `tags: ${renderTags(random)}`, "...shared", "play: async () => {}", 'storyName: "Ignored"'], 30);
    const object = `{ ${fields.join(", ")} }`;
    const value = random.pick(isFactory ? [`meta.story(${object})`, `base.extend(${object})`, "meta.story()", "[1, 2]"] : [object, `${object} as object`, "Template.bind({})"]);
    lines.push(random.pick([`export const ${name} = ${value};`, `const local${name} = ${value}; export { local${name} as ${name} };`, `export function ${name}() {}`]));
    if (lines.at(-1)!.startsWith("export")) lines.push(...random.sample([`${name}.storyName = "Assigned ${name}";`, `${name}.tags = ["assigned"];`], 20));
  }
  return lines.join("\n");
}

test(`story files and pages have Storybook's entries (seed ${SEED})`, async (t) => {
  const random = new Generator();
  let entryCount = 0;
  for (const extension of ["ts", "mts", "js"]) {
    const files: Files = { ".storybook/preview.ts": `export default { tags: ${JSON.stringify(random.sample(["autodocs", "beta", "!test"]))} };` };
    for (let index = 0; index < 50; index++) {
      files[`src/Case${index}.stories.tsx`] = generateStoryFile(random, index);
      const props = random.sample([`title="Guides/Page ${index}"`, `name="Page ${index}"`, `id="page ${index}"`, `tags={${renderTags(random)}}`, "isTemplate"], 30);
      files[`src/Page${index}.mdx`] = `${random.nextBoolean(90) ? `<Meta ${props.join(" ")} />` : ""}\n\n# Page\n`;
    }
    for (let index = 0; index < 8; index++) {
      files[`src/Host${index}.stories.tsx`] = `export default { ${random.sample([`id: "host id ${index}"`, 'tags: ["host"]'])} }; export const A = { tags: ["own"] };`;
      const page = `import * as Stories from "./Host${index}.stories";\n\n<Meta of={Stories} ${random.pick(["", 'name="Usage"'])} />\n`;
      files[`src/${random.pick([`Host${index}`, `Guide${index}.docs`])}.mdx`] = page;
    }
    const stories = [{ directory: "../src", titlePrefix: random.pick(["", "Prefix/"]) }];
    entryCount += await assertSameIndex(t, files, { stories, docs: { defaultName: random.pick(["Docs", "Read me"]) } }, extension);
  }
  assert.ok(entryCount > 300);
});

test(`specifiers match the same files and give the same titles (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const directories = ["src", "src/build", "src/button", "src/feed", "src/.hidden", "src/a/coverage", "src/_drafts", "lib/target", "lib/node_modules/kit"];
  const names = ["Button.stories.tsx", "index.stories.ts", "Story.stories.tsx", "stories.js", "Card.story.jsx", "_Draft.stories.mjs", "v2.old.stories.tsx"];
  const paths = directories.flatMap((directory) => names.map((name) => `${directory}/${name}`));
  const files = Object.fromEntries(paths.map((path, index) => [path, `export default { id: "file ${index}" }; export const A = {};`]));
  const directoryGlobs = ["", "**/", "*/", "{build,a/*}/", "!(build|_*)/", "@(feed|button)/", "[a-c]*/**/", "**/coverage/"];
  const fileGlobs = ["*.stories.@(js|mjs|ts|tsx)", "*.stor{y,ies}.{jsx,tsx}", "!(_)*.stories.*", "*.stories.ts?(x)", "*stories.(js|ts)", "[A-Z]*.story.js*", "!(*.old).stories.tsx"];
  const generateSpecifier = (): unknown => {
    const [directory, pattern] = [random.pick(["../src", "../src", "../lib", ".."]), random.pick(directoryGlobs) + random.pick(fileGlobs)];
    return random.pick([`${directory}/${pattern}`, `${directory}/${pattern}`, { directory, files: pattern, titlePrefix: "Kit" }, "../src/feed", "../src/button/stories.js"]);
  };
  let entryCount = 0;
  for (let round = 0; round < 25; round++) entryCount += await assertSameIndex(t, files, { stories: generateArray(3, generateSpecifier) });
  assert.ok(entryCount > 100);
});

test(`.stories.mdx files have the stories that Storybook 7 compiles (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const storyNames = ["Default", "with icon", "Size 2XL", "3 columns", "Don’t wrap", "HTMLContent", "in-line (small)", "class", "read_only"];
  const files: Files = { "package.json": "{}", ".storybook/main.js": 'module.exports = { stories: ["../*.stories.mdx"] };' };
  const expected: Row[] = [];
  for (let index = 0; index < 12; index++) {
    const stories = ["Basic", ...random.sample(storyNames)].map((name) => {
      const children = random.pick(["{Template.bind({})}", "<b>Text</b>", "{() => <b />}"]);
      const story = random.pick([`<Story name="${name}" args={{ size: 2 }}>\n  ${children}\n</Story>`, `<Story name="${name}" />`]);
      return random.pick([story, `<Canvas>\n${story}\n</Canvas>`, `${story}\n\n<Story id="other--story" />`]);
    });
    const meta = `<Meta title="Kit/Page ${index}" ${random.pick(["", `id="page-id-${index}"`])} />`;
    const source = [meta, "export const Template = (args) => <b {...args} />;", "```jsx\n<Story name=\"Code\" />\n```", ...stories].join("\n\n");
    files[`Page${index}.stories.mdx`] = source;
    const csf = loadCsf(await compileStoriesMdx(source, { skipCsf: false }), { fileName: "page.jsx", makeTitle: (title: string) => title }).parse();
    expected.push(...csf.stories.map(({ id, name }: any) => ({ id, title: `Kit/Page ${index} / ${name}` })));
  }
  const rows = await indexWithServer(t, writeTempDirectory(files));
  assert.deepEqual(rows.filter(({ id }) => !id.endsWith("--docs")).map(({ id, title }) => ({ id, title })), sortRows(expected));
});

test(`an example has the args whose conditions Storybook accepts (seed ${SEED})`, async (t) => {
  const [random, { includeConditionalArg }] = [new Generator(), await importInternal("csf")];
  const values = [true, false, 0, 1, "", "on", null];
  const cases = generateArray(40, () => ({
    condition: { arg: "mode", ...random.pick([{}, { truthy: false }, { exists: random.nextBoolean() }, { eq: random.pick(values) }, { neq: random.pick(values) }]) },
    args: { label: "Conditional", ...(random.nextBoolean(80) && { mode: random.pick(values) }) },
  }));
  const stories = cases.map(({ condition, args }, index) => `export const Case${index} = ${JSON.stringify({ args, argTypes: { label: { if: condition } } })};`);
  const root = writeTempDirectory({
    "package.json": "{}",
    ".storybook/main.ts": 'export default { stories: ["../*.stories.tsx"] };',
    "Tag.stories.tsx": `const Tag = (props: { label?: string; mode?: unknown }) => <i />;\nexport default { component: Tag };\n${stories.join("\n")}`,
  });
  const server = await startTestServer(t, { args: ["--from", root, "--tools", "lean"] });
  for (const [index, { condition, args }] of cases.entries()) {
    const { text } = await server.call("get_component", { name: `Tag: Case ${index}` });
    assert.equal(text.includes("Conditional"), includeConditionalArg({ if: condition }, args, {}), JSON.stringify({ condition, args }));
  }
});
