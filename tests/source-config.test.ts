// The parts of a Storybook's configuration that its index does not show.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand, serveDirectory } from "./support/index.ts";

const MAIN = 'export default { stories: ["../src/**/*.@(mdx|stories.tsx)"], framework: "@storybook/react-vite" };';
const BADGE = 'export const Badge = (props: { tone?: "info" | "danger"; children?: string }) => <span />;';
const renderStories = (stories: string, specifier = "./Badge"): string => `import { Badge } from "${specifier}";\nexport default { title: "Badge", component: Badge };\n${stories}`;
const PROJECT = {
  "package.json": '{ "name": "@acme/ui" }',
  ".storybook/main.ts": MAIN,
  "src/Badge.tsx": BADGE,
  "src/Badge.stories.tsx": renderStories("export const Basic = {};"),
};

async function runInProject(files: Record<string, string>, ...args: string[]): Promise<string> {
  const { stdout, stderr } = await runCommand(["--from", writeTempDirectory(files), ...args]);
  return stdout + stderr;
}

test("!manifest removes a story from the examples and a page from the guidelines", async () => {
  const files = {
    ...PROJECT,
    "src/Badge.stories.tsx": renderStories('export const Default = { tags: ["!manifest"], args: { children: "Misuse" } }; export const Basic = { args: { children: "Saved" } };'),
    "src/Internal.mdx": '<Meta tags={["!manifest"]} />\n\nMisuse',
    "src/Public.mdx": "Saved",
  };
  for (const args of [["show", "Badge"], ["call", "get_component_usage", '{"componentName":"Badge"}'], ["--tools", "lean", "call", "get_guidelines", "{}"]]) {
    const output = await runInProject(files, ...args);
    assert.match(output, /Saved/);
    assert.doesNotMatch(output, /Misuse/);
  }
  assert.match(await runInProject(files, "call", "list_stories", "{}"), /badge--default/);
});

test("doctor names the refs, which are not read", async () => {
  for (const refs of ['{ charts: { url: "./charts" }, off: { disable: true } }', '() => ({ charts: { url: "./charts" } })']) {
    const output = await runInProject({ ...PROJECT, ".storybook/main.ts": MAIN.replace("framework", `refs: ${refs}, framework`) }, "doctor");
    assert.match(output, /"charts" in `refs`/);
    assert.doesNotMatch(output, /"off"/);
  }
});

test("a ref is requested only with --read-refs", async (t) => {
  const site = await serveDirectory(writeBuild({ chunks: [buildReactChunk("Kit/Gauge", {})] }));
  t.after(() => site.close());
  const refs = `{ charts: { title: "Charts", url: "${site.url}" }, maps: { url: process.env.MAPS_URL } }`;
  const files = { ...PROJECT, ".storybook/main.ts": MAIN.replace("framework", `refs: ${refs}, framework`) };
  assert.doesNotMatch(await runInProject(files, "call", "list_stories", "{}"), /Gauge/);
  assert.deepEqual(site.requests, []);
  assert.match(await runInProject(files, "--read-refs", "call", "list_stories", "{}"), /Charts\/Kit\/Gauge/);
  assert.deepEqual((await runInProject(files, "--read-refs", "doctor")).match(/"\w+" in `refs`/g), ['"maps" in `refs`']);
});

test("a story in a .stories.mdx file may have several children", async () => {
  const page = `import { Badge } from "./Badge";\n\n<Meta title="Pair" component={Badge} />\n
<Story name="Both">\n  <Badge tone="info" />\n  <Badge tone="danger" />\n</Story>\n\n<Story name="Texts">{"a"} {"b"}</Story>`;
  assert.match(await runInProject({ ...PROJECT, "src/Pair.stories.mdx": page }, "call", "list_stories", "{}"), /pair--both[^]*pair--texts/);
});

const ALIAS_CONFIGS: [path: string, code: string][] = [
  [".storybook/main.ts", 'viteFinal: async (config) => mergeConfig(config, { resolve: { alias: { $ui: path.resolve(__dirname, "../src") } } })'],
  [".storybook/main.ts", 'viteFinal(config) { const ui = fileURLToPath(new URL("../src", import.meta.url)); config.resolve.alias.push({ find: "$ui", replacement: ui }); }'],
  [".storybook/main.ts", 'webpackFinal(config) { config.resolve.alias = { ...config.resolve.alias, "$ui/Badge$": join(import.meta.dirname, "..", "src/Badge.tsx") }; }'],
  [".storybook/main.ts", 'webpackFinal(config) { const fromRoot = (name) => resolve(process.cwd(), name); config.resolve.alias["$ui"] = fromRoot("src"); }'],
  ["vite.config.mts", 'resolve: { alias: { $ui: "/src" } }'],
];

for (const [path, code] of ALIAS_CONFIGS) {
  test(`an alias in ${path}: ${code}`, async () => {
    const files = { ...PROJECT, [path]: MAIN.replace("framework", `${code}, framework`), "src/Badge.stories.tsx": renderStories("export const Basic = {};", "$ui/Badge") };
    assert.match(await runInProject(files, "show", "Badge"), /info.+danger/);
  });
}

test("stories from an imported configuration, a path function or a script's --config-dir", async () => {
  const { ".storybook/main.ts": _, ...files } = { ...PROJECT, "other/Extra.stories.tsx": "export default {}; export const Basic = {};" };
  const variants: Record<string, string>[] = [
    { ".storybook/main.mts": 'import { defineMain } from "@storybook/react-vite/node"; import base from "../config/base"; export default defineMain({ ...base });', "config/base.ts": MAIN },
    { ".storybook/main.cjs": 'module.exports = { stories: [path.join(__dirname, "..", "src", "*.stories.tsx")] };' },
    { ".storybook/main.ts": 'export default { stories: ["../src/", ...(process.env.CI ? [] : ["../docs/Intro.mdx"])] };' },
    { "package.json": '{ "scripts": { "start": "storybook dev -p 6006 -c .docs" } }', ".docs/main.js": MAIN },
  ];
  for (const variant of variants) {
    const rows = JSON.parse(await runInProject({ ...files, ...variant }, "call", "list_stories", "{}"));
    assert.deepEqual(rows.map(({ id }: any) => id), ["badge--basic"]);
  }
});

const prefixPaths = (prefix: string, files: object) => Object.fromEntries(Object.entries(files).map(([path, content]) => [prefix + path, content]));

test("a React Native Storybook does not make the web components ambiguous", async () => {
  const files = {
    ...prefixPaths("apps/web/", PROJECT),
    ...prefixPaths("apps/native/", { ...PROJECT, "package.json": '{ "name": "@acme/native" }', ".storybook/main.ts": MAIN.replace("react-vite", "react-native"), "src/Badge.tsx": BADGE.replace("tone", "nativeTone") }),
  };
  const [web, native] = await Promise.all(["Badge", "React Native/Badge"].map((name) => runInProject(files, "show", name)));
  assert.match(web, /\btone\b/);
  assert.doesNotMatch(web, /nativeTone/);
  assert.match(native, /nativeTone/);
});

test("a .stories.mdx story has its component, args and render function", async () => {
  const { "src/Badge.stories.tsx": _, ...files } = PROJECT;
  const page = `import { Badge } from "./Badge";

<Meta title="Badge" component={Badge} args={{ children: "Saved" }} />

export const Template = (args) => <p><Badge {...args} /></p>;

Use it for a status.

<Story name="Danger" args={{ tone: "danger" }}>{Template.bind({})}</Story>`;
  const output = await runInProject({ ...files, "src/Badge.stories.mdx": page }, "--tools", "lean", "call", "get_component", '{"name":"Badge"}');
  for (const expected of [/info.+danger/, /<p><Badge tone="danger">Saved/, /Use it for a status/]) assert.match(output, expected);
});

test("an example has the import of an @import tag", async () => {
  const files = { ...PROJECT, "src/Badge.tsx": `/**\n * @import import { Badge } from "@acme/ui/badge";\n */\n${BADGE}` };
  const output = await runInProject(files, "--tools", "lean", "call", "get_component", '{"name":"Badge: Basic"}');
  assert.match(output, /^import \{ Badge \} from "@acme\/ui\/badge"/m);
  assert.doesNotMatch(output, /supply your own/);
});
