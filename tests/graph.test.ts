// In the example, Alert and Dialog render Button, which renders Spinner. Card and Table use other components only in stories.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { buildReactChunk, writeBuild } from "./support/fixtures.ts";
import { buildStorybook, SETUPS } from "./support/index.ts";
import { assertHas, startSuiteServer } from "./support/suite.ts";

const buildCompositionEdges = (...names: string[]) => names.map((name) => ({ name, type: "composition" }));
const getUniqueValues = (rows: any[], key: string) => [...new Set(rows.map((row) => row[key]))];

const FILES: [sourceFile: string, matchType: string][] = [
  ["./src/components/Badge.stories.tsx", "exact"],
  ["src/components/Badge.tsx", "exact"],
  ["src\\components\\Badge.tsx", "exact"],
  ["C:\\repo\\packages\\ui\\src\\components\\Badge.stories.tsx", "exact"],
  ["/home/ada/repo/packages/ui/src/components/Badge.tsx", "exact"],
  ["Badge.tsx", "basename"],
  ["lib/badge/index.ts", "basename"],
  ["src/components/Badge.css", "basename"],
  ["src/StatusBadge.tsx", "fuzzy"],
];

for (const setup of SETUPS) {
  describe(`the example built with ${setup}`, () => {
    const { call, json } = startSuiteServer(() => buildStorybook(setup));
    const getDependencies = (componentName: string, options = {}) => json("get_component_dependencies", { componentName, ...options });
    const findStories = async (sourceFile: string) => (await json("find_stories_by_source_file", { sourceFile })).matches;

    test("the default is both directions at depth 1", async () => {
      assert.deepEqual(await getDependencies("button"), {
        component: "Button",
        dependencies: buildCompositionEdges("Spinner"),
        dependents: buildCompositionEdges("Alert", "Dialog"),
        graph: { Button: ["Spinner"], Alert: ["Button"], Dialog: ["Button"] },
      });
      assertHas(await getDependencies("Dialog"), { dependencies: buildCompositionEdges("Button"), dependents: [] });
    });

    test("direction limits the result to dependencies or dependents", async () => {
      assertHas(await getDependencies("Button", { direction: "dependencies" }), { dependencies: buildCompositionEdges("Spinner"), dependents: [] });
      assertHas(await getDependencies("Button", { direction: "dependents" }), { dependencies: [], dependents: buildCompositionEdges("Alert", "Dialog") });
    });

    test("depth includes transitive edges, nearest first", async () => {
      assertHas(await getDependencies("Dialog", { depth: 2 }), { dependencies: buildCompositionEdges("Button", "Spinner"), graph: { Dialog: ["Button"], Button: ["Spinner"] } });
      assertHas(await getDependencies("Spinner", { depth: 5 }), { dependents: buildCompositionEdges("Button", "Alert", "Dialog") });
    });

    test("a component rendered only by a story is not a dependency", async () => {
      for (const component of ["Card", "Table", "Badge", "Tabs", "Input", "Select"]) {
        assertHas(await getDependencies(component), { component, dependencies: [], dependents: [], note: undefined });
      }
    });

    test("an unknown component is NOT_FOUND", async () => {
      assertHas(await call("get_component_dependencies", { componentName: "Buton" }), { isError: true, text: /^NOT_FOUND: .*Button/ });
    });

    for (const [sourceFile, matchType] of FILES) {
      test(`${sourceFile} matches as ${matchType}`, async () => {
        const matches = ["Neutral", "Success", "Danger"].map((variantName) => ({
          storyId: `components-badge--${variantName.toLowerCase()}`,
          storyTitle: `Components/Badge / ${variantName}`,
          componentPath: "Components/Badge",
          importPath: "./src/components/Badge.stories.tsx",
          variantName,
          matchType,
        }));
        assertHas(await json("find_stories_by_source_file", { sourceFile }), { sourceFile, matches });
      });
    }

    test("an MDX file matches its docs page", async () => {
      assertHas(await findStories("src/guidelines/Theming.mdx"), [{ storyId: "guidelines-theming--docs", matchType: "exact" }]);
    });

    test("a file without stories has no matches", async () => {
      for (const path of ["src/utils/money.ts", "src/index.ts", "/", "src/hooks/useSelection.ts", "src/editable.ts"]) {
        assert.deepEqual(getUniqueValues(await findStories(path), "componentPath"), [], path);
      }
    });
  });
}

/** Builds a story chunk whose component is exported by `parts.js`. */
const buildStoryChunk = (name: string) => ({
  title: `Parts/${name}`,
  stories: ["Basic"],
  code: `import { ${name} } from "./parts.js"; export default { title: "Parts/${name}", component: ${name} }; export const Basic = {};`,
});

describe("components that share a chunk", () => {
  const names = ["Icon", "Menu", "MenuItem", "Toolbar", "Slot", "Lone", "Footer"];
  const partsModule = `import { r } from "./jsx-runtime.js";
    export const Icon = () => r.jsx("svg", {});
    export function Menu() { return r.jsx(MenuItem, {}); }
    export function MenuItem() { return r.jsx(Menu, {}); }
    const Hidden = () => r.jsx(Icon, {});
    export const Toolbar = () => r.jsx(Hidden, {});
    export const Slot = () => r.jsx("div", { icon: Icon });
    export const Footer = () => r.jsx(Toolbar, {});
    export const Lone = ({ Icon }) => r.jsx(Icon, {});
    ${names.map((name) => `${name}.__docgenInfo = { displayName: "${name}" };`).join("\n")}`;
  const chunkWithoutComponent = { title: "Parts/Bare", stories: ["Basic"], code: 'export default { title: "Parts/Bare" }; export const Basic = {};' };
  const duplicateFooterChunk = { ...buildStoryChunk("Footer"), title: "Dark/Page end" };
  const { json } = startSuiteServer(() => writeBuild({ chunks: [...names.map(buildStoryChunk), chunkWithoutComponent, duplicateFooterChunk], files: { "assets/parts.js": partsModule } }));
  const getDependencies = (componentName: string) => json("get_component_dependencies", { componentName, depth: 5 });

  test("traversal of a cycle terminates", async () => assertHas(await getDependencies("Menu"), { dependencies: buildCompositionEdges("MenuItem"), dependents: buildCompositionEdges("MenuItem") }));
  test("dependencies of a private component are attributed to its user", async () => assertHas(await getDependencies("Toolbar"), { dependencies: buildCompositionEdges("Icon") }));
  test("a component with two titles is one dependent", async () => assertHas(await getDependencies("Toolbar"), { dependents: buildCompositionEdges("Footer") }));
  test("a component that is referenced but not rendered has type import", async () => assertHas(await getDependencies("Slot"), { dependencies: [{ name: "Icon", type: "import" }] }));
  test("a parameter shadows a component of the same name", async () => assertHas(await getDependencies("Lone"), { dependencies: [] }));
  test("a note reports a component whose implementation is not found", async () => assertHas(await getDependencies("Bare"), { dependencies: [], note: /could not be found/ }));
});

describe("a monorepo with one file name in several packages", () => {
  const paths = { Web: "../web/src/Button", Admin: "../admin/src/Button", Own: "./src/Button", Group: "./src/ButtonGroup" };
  const entries = Object.entries(paths).map(([title, path]) => {
    const id = `${title.toLowerCase()}--basic`;
    return [id, { id, type: "story", name: "Basic", title, importPath: `${path}.stories.tsx`, componentPath: `${path}.tsx` }];
  });
  const files = { "index.json": JSON.stringify({ v: 5, entries: Object.fromEntries(entries) }) };
  const { json } = startSuiteServer(() => writeBuild({ chunks: [buildReactChunk("Own", {})], files }));

  for (const [sourceFile, titles] of Object.entries({
    "packages/admin/src/Button.tsx": ["Admin"],
    "packages\\web\\src\\Button.stories.tsx": ["Web"],
    "packages/docs/src/Button.tsx": ["Own"],
    "src/Button.tsx": ["Own"],
    "Button.tsx": ["Web", "Admin", "Own"],
  })) {
    test(`${sourceFile} matches ${titles.join(", ")}`, async () => {
      assert.deepEqual(getUniqueValues((await json("find_stories_by_source_file", { sourceFile })).matches, "componentPath"), titles);
    });
  }
});
