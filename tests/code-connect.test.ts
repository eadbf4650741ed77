// Code Connect files, and the reasons for an empty result. The reference is the snippet that Code Connect's own parser and
// template produce for a Figma instance.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { runInNewContext } from "node:vm";
import { writeTempDirectory } from "./support/fixtures.ts";
import { generateArray, Generator, SEED } from "./support/generator.ts";
import { assertHas, startTestServer } from "./support/suite.ts";

const PROJECT = {
  "package.json": '{ "name": "@acme/ui", "exports": "./index.tsx" }',
  "index.tsx": `export enum Edge { Leading = "leading", Trailing = "trailing" }
    export const Tag = (props: { tone?: "calm" | "loud"; edge?: Edge; level?: number; busy?: boolean; shape?: "pill" | "box" }) => <i />;
    export const Counter = (props: { count?: number }) => <i />;`,
};
const IMPORTS = 'import figma from "@figma/code-connect";\nimport { Counter, Edge, Tag } from "./index";\n';
const buildUrl = (node: number, file = "FileKey"): string => `https://www.figma.com/design/${file}/Kit?node-id=1-${node}`;

async function startMapper(t: TestContext, files: Record<string, string>) {
  const root = writeTempDirectory({ ...PROJECT, ...files });
  const server = await startTestServer(t, { args: ["--from", root] });
  return { root, mapNode: (figmaUrl: string, figmaName?: string) => server.json("map_figma_component", { figmaUrl, figmaName }) };
}

const MAPPINGS = {
  tone: 'figma.enum("Kind", { One: "calm", Two: "loud" })',
  edge: 'figma.enum("Icon", { Before: Edge.Leading, After: Edge.Trailing })',
  level: 'figma.boolean("Has Depth", { true: 2, false: undefined })',
  busy: 'figma.boolean("Waiting")',
};

function generateConnectCall(random: Generator, node: number): string {
  const bindings = random.sample(Object.entries(MAPPINGS), 70).map(([prop, mapping]) => ({ prop, mapping, name: random.pick([prop, `mapped_${prop}`]) }));
  const props = `{ ${bindings.map(({ name, mapping }) => `${name}: ${mapping}`).join(", ")} }`;
  const renderTag = (prefix: string): string => `<Tag ${bindings.map(({ prop, name }) => `${prop}={${prefix}${name}}`).join(" ")} ${random.pick(["", 'shape="pill"'])} />`;
  const example = random.pick([
    `(props) => ${renderTag("props.")}`,
    `({ ${bindings.map(({ name }) => name).join(", ")} }) => ${renderTag("")}`,
    `(props) => { return <div>${renderTag("props.")}</div>; }`,
    "(props) => <Tag {...props} />",
  ]);
  const target = `${random.pick(["Tag, ", ""])}"${buildUrl(node)}"`;
  return random.nextBoolean() ? `figma.connect(${target}, { props: ${props}, example: ${example} });` : `const props${node} = ${props};\nfigma.connect(${target}, { props: props${node}, example: ${example} });`;
}

async function parseWithCodeConnect(path: string): Promise<any[]> {
  // The package exports only its command.
  const require = createRequire(join(import.meta.dirname, "node_modules/code-connect-1/package.json"));
  const [ts, { parseCodeConnect }, { parseReactDoc }] = ["typescript", "./dist/connect/parser_common.js", "./dist/react/parser.js"].map(require);
  const program = ts.createProgram([path], { jsx: ts.JsxEmit.Preserve, noLib: true, types: [] });
  return parseCodeConnect({ program, file: path, config: { parser: "react" }, absPath: path, parseFn: parseReactDoc, parseOptions: { silent: true } });
}

const tsx = (strings: TemplateStringsArray, ...values: unknown[]) => ({ code: String.raw({ raw: strings }, ...values.map((value: any) => value?.code ?? value)) });

/** Runs `template` as Figma does, for an instance with `properties`. */
function renderSnippet(template: string, properties: Record<string, string>): string {
  const propertyReaders = {
    enum: (name: string, values: any) => values[properties[name]],
    boolean: (name: string, values?: any) => (values ? values[properties[name]] : properties[name] === "true"),
  };
  const context: any = { require: () => ({ currentLayer: { __properties__: propertyReaders }, tsx }) };
  runInNewContext(template.replace("export default", "globalThis.result ="), context);
  return context.result.code;
}

test(`suggested props equal those of Code Connect's snippet (seed ${SEED})`, async (t) => {
  const random = new Generator();
  const { root, mapNode } = await startMapper(t, { "Tag.figma.tsx": IMPORTS + generateArray(40, (node) => generateConnectCall(random, node)).join("\n") });
  const documents = await parseWithCodeConnect(join(root, "Tag.figma.tsx"));
  assert.equal(documents.length, 40);
  for (const { figmaNode, template } of documents) {
    const properties = { Kind: random.pick(["One", "Two"]), Icon: random.pick(["Before", "After"]), "Has Depth": random.pick(["true", "false"]), Waiting: "true" };
    const snippet = renderSnippet(template, properties);
    const attributes = snippet.matchAll(/ (tone|edge|level|busy|shape)(?:="(\w+)"|=\{([\w.]+)\})?(?=[ /])/g);
    const expected = Object.fromEntries(attributes.map(([, name, text, code]) => [name, text ?? code ?? "true"]));
    const { match } = await mapNode(figmaNode, Object.entries(properties).map((entry) => entry.join("=")).join(", "));
    const actual = Object.entries({ ...match.suggestedProps, ...match.propExpressions }).map(([name, value]) => [name, String(value)]);
    assert.deepEqual(Object.fromEntries(actual), expected, snippet);
  }
});

test("the call with the most restrictions that the name satisfies is the match", async (t) => {
  const { mapNode } = await startMapper(t, {
    "Tag.figma.tsx": `${IMPORTS}
      figma.connect(Tag, "${buildUrl(1)}", { variant: { Kind: "Text" } });
      figma.connect(Tag, "${buildUrl(1)}", { variant: { Kind: "Text", Round: true }, example: () => <Tag shape="pill" /> });
      figma.connect(Counter, "${buildUrl(1)}", { variant: { Kind: "Number" } });`,
  });
  assertHas(await mapNode(buildUrl(1), "Kind=Number"), { match: { storybookComponent: "Counter", confidence: "high" }, alternatives: [] });
  assertHas(await mapNode(buildUrl(1), "Kind=Text, Round=Yes"), { match: { storybookComponent: "Tag", suggestedProps: { shape: "pill" } } });
  assert.deepEqual((await mapNode(buildUrl(1), "Kind=Text, Round=No")).match.suggestedProps, {});
  assertHas(await mapNode(buildUrl(1)), { match: { confidence: "medium" }, alternatives: [{ storybookComponent: "Counter" }] });
  assertHas(await mapNode(buildUrl(1), "Kind=Dot"), { match: null, reason: /only for other variants, such as: Kind=Text/ });
});

test("a template's value is suggested under the prop that receives it", async (t) => {
  const { mapNode } = await startMapper(t, {
    "Tag.figma.ts": `// url=${buildUrl(1)}
      const mood = figma.selectedInstance.getEnum("Kind", { Two: "loud" });
      const side = figma.selectedInstance.getEnum("Icon", { After: "Edge.Trailing" });
      export default { example: figma.code\`<Tag tone="\${mood}" \${figma.helpers.react.renderProp("edge", side)} />\` };`,
  });
  assert.deepEqual((await mapNode(buildUrl(1), "Kind=Two, Icon=After")).match.suggestedProps, { tone: "loud", edge: "trailing" });
});

test("an empty result names its cause", async (t) => {
  const { mapNode } = await startMapper(t, {
    "figma.config.json": '{ "codeConnect": { "include": ["links/*.tsx"] } }',
    "links/all.tsx": `figma.connect(Tag, "${buildUrl(1)}"); figma.connect(Xylophone, "${buildUrl(2)}");`,
    "Broken.figma.tsx": "figma.connect(",
  });
  assertHas(await mapNode(buildUrl(1, "Copy")), { match: null, reason: /only in the Figma file FileKey/ });
  assertHas(await mapNode(buildUrl(2)), { match: null, reason: /Xylophone, which is not a component/ });
  assertHas(await mapNode(buildUrl(3)), { match: null, reason: /None of the 2 Figma links/, problems: [/Broken\.figma\.tsx.*syntax error/] });
  assertHas(await mapNode("https://www.figma.com/design/FileKey/Kit"), { match: null, reason: /no node-id/ });
  assertHas(await (await startMapper(t, {})).mapNode(buildUrl(1)), { match: null, reason: /no Code Connect links/ });
  const placeholderProject = await startMapper(t, { "Tag.figma.tsx": 'figma.connect(Tag, "<FIGMA_TAG>");' });
  assertHas(await placeholderProject.mapNode(buildUrl(1)), { match: null, reason: /documentUrlSubstitutions: <FIGMA_TAG>/ });
});
