// Each fixture mirrors the output of the framework's compiler and docgen tool.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { buildReactChunk, renderSourceAssignment, writeBuild, type BuildOptions } from "./support/fixtures.ts";
import { assertHas, indexByName, collapseWhitespace, startSuiteServer } from "./support/suite.ts";

/** Starts a server for `build`, and returns functions that declare framework-independent tests against it. */
function setUpFrameworkSuite(build: BuildOptions) {
  const { json } = startSuiteServer(() => writeBuild(build));
  const getConfig = (component: string) => json("get_component_config", { component });
  return {
    testProps: (title: string, component: string, expected: object) =>
      test(title, async () => assertHas(indexByName((await getConfig(component)).argTypes), expected)),
    testArgs: (title: string, component: string, expected: object[]) =>
      test(title, async () => assert.deepEqual((await getConfig(component)).stylePresets.map(({ args }: any) => args), expected)),
    testUsage: (title: string, componentName: string, variant: string, expected: RegExp) =>
      test(title, async () => {
        assert.match(collapseWhitespace((await json("get_component_usage", { componentName, variant })).primary.code), expected);
      }),
    json,
  };
}

describe("Vue", () => {
  const slottedStory = "{ args: { default: 'Full' }, render: (args) => ({ template: `<Gauge :level=\"9\">${args.default}</Gauge>` }) }";
  const boundStory = "{ args: { level: 2 }, render: (args) => ({ setup: () => ({ args }), template: '<p><Gauge v-bind=\"args\" /></p>' }) }";
  const code = `
    const define = (options) => options;
    const wrap = (component, pairs) => { const target = component.__vccOpts || component; for (const [key, value] of pairs) target[key] = value; return target; };
    const inner = define({ __name: "Gauge", props: { level: {}, tone: {}, size: {}, rounded: { type: Boolean } } });
    inner.__docgenInfo = {
      exportName: "default", displayName: "Gauge", description: "Shows a level.",
      props: [
        { name: "level", description: "How full it is.", required: true, type: { name: "number" } },
        { name: "tone", required: false, defaultValue: { func: false, value: '"calm"' },
          type: { name: "union", elements: [{ name: '"calm"' }, { name: '"alarm"' }] } },
        { name: "size", required: false, type: { name: "TSIndexedAccessType" } },
      ],
      events: [{ name: "overflow" }], slots: [{ name: "default" }],
    };
    export default { title: "Data/Gauge", component: wrap(inner, [["__scopeId", "data-v-1"]]) };
    export const Low = { args: { level: 1, tone: "alarm", default: "Nearly empty" } };
    export const Slotted = ${slottedStory}; ${renderSourceAssignment("Slotted", slottedStory)}
    export const Bound = ${boundStory}; ${renderSourceAssignment("Bound", boundStory)}`;
  const { testProps, testUsage, json } = setUpFrameworkSuite({ renderer: "vue3", chunks: [{ title: "Data/Gauge", stories: ["Low", "Slotted", "Bound"], code }] });

  testProps("props, events and slots come from vue-docgen-api", "Gauge", {
    level: { typeSummary: "number", required: true, description: "How full it is.", kind: undefined },
    tone: { options: ["calm", "alarm"], defaultSummary: /^"?calm"?$/, required: undefined },
    overflow: { kind: "event" },
    default: { kind: "slot" },
  });
  test("a prop missing from docgen is read from the compiled component", async () => {
    assertHas(await json("get_component_config", { component: "Gauge" }), { inherits: "Also accepts rounded." });
  });
  test("an AST node name is not reported as a type", async () => {
    assert.doesNotMatch(JSON.stringify(await json("get_component_config", { component: "Gauge" })), /TSIndexedAccessType/);
  });
  testUsage("args are rendered as a template", "Gauge", "Low", /^<Gauge :level="1" tone="alarm">Nearly empty<\/Gauge>$/);
  testUsage("v-bind of the args is expanded to attributes", "Gauge", "Bound", /^<p><Gauge :level="2" \/><\/p>$/);
  testUsage("an arg inside a template literal is substituted", "Gauge", "Slotted", /^<Gauge :level="9">Full<\/Gauge>$/);
});

describe("Svelte CSF", () => {
  const code = `
    import { defineMeta, runtimeStories } from "./svelte-csf.js";
    function Stepper(anchor, props) {}
    Stepper.__docgen = { name: "Stepper.svelte", data: [
      { name: "count", keywords: [{ name: "required" }], description: "The current step.", type: { kind: "type", type: "number", text: "number" } },
      { name: "open", keywords: [], defaultValue: "...", type: { kind: "type", type: "boolean", text: "boolean" } },
      { name: "flow", keywords: [], defaultValue: '"row"', type: { kind: "union", text: '"row" | "column"', type: [
        { kind: "const", type: "string", value: "row", text: '"row"' }, { kind: "const", type: "string", value: "column", text: '"column"' }] } },
    ] };
    const meta = { title: "Stepper", component: Stepper, args: { count: 1 } };
    const { Story } = defineMeta(meta);
    function Stories(anchor) {
      Story(anchor, { name: "Upright", args: { flow: "column" }, parameters: { __svelteCsf: { rawCode: "<Stepper {...args} />" } } });
      Story(anchor, { name: "In Form", args: { count: 3 }, parameters: { __svelteCsf: { rawCode: "<form><Stepper count={args.count} /></form>" } } });
    }
    const made = runtimeStories(Stories, meta);
    export const Upright = { ...made.Upright, tags: ["svelte-csf-v5"] }, InForm = { ...made.InForm, tags: ["svelte-csf-v5"] };
    export default meta;`;
  const { testProps, testArgs, testUsage } = setUpFrameworkSuite({
    renderer: "svelte",
    chunks: [{ title: "Stepper", stories: ["Upright", "InForm"], extension: "stories.svelte", code }],
    files: { "assets/svelte-csf.js": "export const { defineMeta, runtimeStories } = globalThis.addon;" },
  });

  testProps("props come from __docgen", "Stepper", {
    count: { typeSummary: "number", required: true, description: "The current step." },
    flow: { options: ["row", "column"], defaultSummary: /^"?row"?$/, required: undefined },
  });
  testProps("a default that docgen could not serialize keeps Storybook's placeholder", "Stepper", {
    open: { defaultSummary: "..." },
  });
  testArgs("args come from the calls of Story", "Stepper", [{ count: 1, flow: "column" }, { count: 3 }]);
  testUsage("spread args are expanded to attributes", "Stepper", "Upright", /^<Stepper count=\{1\} flow="column" \/>$/);
  testUsage("a single arg is substituted", "Stepper", "In Form", /^<form><Stepper count=\{3\} \/><\/form>$/);
});

const buildCompodocClass = (name: string, selector: string) => ({
  name,
  selector,
  rawdescription: "Rates a thing.",
  inputsClass: [
    { name: "stars", type: "number", required: true, rawdescription: "How many are lit." },
    { name: "shape", type: "Shape", defaultValue: "'star'" },
  ],
  outputsClass: [{ name: "rated", type: "EventEmitter<number>" }],
});

describe("Angular", () => {
  const compodoc = {
    pipes: [],
    components: [buildCompodocClass("RatingComponent", "kit-rating"), buildCompodocClass("ScoreComponent", "kit-score")],
    miscellaneous: { typealiases: [{ name: "Shape", rawtype: '"star" | "heart"' }] },
  };
  const preview = `
    const setCompodocJson = (json) => { globalThis.__STORYBOOK_COMPODOC_JSON__ = json; };
    setCompodocJson(JSON.parse(${JSON.stringify(JSON.stringify(compodoc))})); export default {};`;
  const sharedStory = "{ render: (args) => ({ props: args, template }) }";
  const renderStories = (name: string) => `
    export default { component: ${name} };
    export const Hearts = { args: { stars: 4, shape: "heart" } };
    const template = '<p><kit-rating [stars]="5"></kit-rating></p>';
    export const Shared = ${sharedStory}; ${renderSourceAssignment("Shared", sharedStory)}`;
  const decoratedClass = `
    import { decorate, Component } from "./angular.js";
    let ScoreComponent = class ScoreComponent {};
    ScoreComponent = decorate([Component({ selector: "kit-score", template: "" })], ScoreComponent);`;
  const { testProps, testUsage, json } = setUpFrameworkSuite({
    renderer: "angular",
    preview,
    chunks: [
      { title: "Rating", stories: ["Hearts", "Shared"], code: `class RatingComponent {} ${renderStories("RatingComponent")}` },
      { title: "Score/Examples", stories: ["Hearts", "Shared"], code: decoratedClass + renderStories("ScoreComponent") },
    ],
    files: {
      "assets/angular.js": `export const Component = globalThis.core.Component;
        export function decorate(decorators, target, key, descriptor) {
          var count = arguments.length, result = count < 3 ? target : descriptor, each;
          if (typeof Reflect === "object" && typeof Reflect.decorate === "function") result = Reflect.decorate(decorators, target, key, descriptor);
          else for (var i = decorators.length - 1; i >= 0; i--) if (each = decorators[i]) result = (count < 3 ? each(result) : each(target, key, result)) || result;
          return count > 3 && result && Object.defineProperty(target, key, result), result;
        }`,
    },
  });

  const expectedProps = {
    stars: { typeSummary: "number", required: true, description: "How many are lit." },
    shape: { options: ["star", "heart"], defaultSummary: /^['"]?star['"]?$/ },
    rated: { kind: "event" },
  };
  testProps("inputs and outputs come from Compodoc", "Rating", expectedProps);
  testProps("a decorated class is matched to its Compodoc entry", "Score/Examples", expectedProps);
  testUsage("args are rendered as a template with the selector", "Rating", "Hearts", /^<kit-rating \[stars\]="4" shape="heart"><\/kit-rating>$/);
  testUsage("a template stored in a variable is resolved", "Rating", "Shared", /^<p><kit-rating \[stars\]="5">/);
  test("a template that does not contain the component is reported as a wrapper", async () => {
    assertHas(await json("get_story", { storyId: "score-examples--shared" }), { content: /goes through a wrapper/ });
    assert.doesNotMatch((await json("get_story", { storyId: "rating--shared" })).content, /wrapper/);
  });
  test("a component is found by its selector", async () => {
    assertHas(await json("get_component_config", { component: "kit-rating" }), { path: "Rating", exportName: "kit-rating" });
  });
});

describe("custom elements", () => {
  const declaration = {
    kind: "class",
    name: "Dial",
    tagName: "kit-dial",
    customElement: true,
    description: "Picks an angle.",
    attributes: [{ name: "snap-to", fieldName: "snapTo", type: { text: "'edge' | 'centre'" }, default: "'edge'" }],
    members: [
      { kind: "field", name: "snapTo", attribute: "snap-to", type: { text: "'edge' | 'centre'" }, default: "'edge'" },
      { kind: "field", name: "marks", type: { text: "number[]" }, description: "Where ticks are drawn." },
      { kind: "field", name: "frame", privacy: "private" },
      { kind: "method", name: "reset" },
    ],
    events: [{ name: "dial-turn" }],
    slots: [{ name: "caption" }],
  };
  const manifest = { schemaVersion: "1.0.0", modules: [{ kind: "javascript-module", declarations: [declaration] }] };
  const renderedStory = '{ args: { marks: [1] }, render: (args) => html`<p><kit-dial .marks=${args.marks}></kit-dial></p>` }';
  const code = `
    const html = (strings, ...values) => ({ _$litType$: 1, strings, values });
    export default { title: "Inputs/Dial", component: "kit-dial" };
    export const Centred = { args: { snapTo: "centre", marks: [0, 90] } };
    export const Rendered = ${renderedStory}; ${renderSourceAssignment("Rendered", renderedStory)}
    const imported = { render: () => html\`<kit-dial snap-to="edge"></kit-dial>\` };
    export const Imported = imported; ${renderSourceAssignment("Imported", "imported")}`;
  const { testProps, testUsage, json } = setUpFrameworkSuite({
    renderer: "web-components",
    preview: `const register = (manifest) => { globalThis.__STORYBOOK_CUSTOM_ELEMENTS_MANIFEST__ = manifest; };
      const manifest = ${JSON.stringify(manifest)}; register(manifest); export default {};`,
    chunks: [{ title: "Inputs/Dial", stories: ["Centred", "Rendered", "Imported"], code }],
  });

  testProps("public fields, events and slots come from the manifest", "Dial", {
    snapTo: { options: ["edge", "centre"] },
    marks: { typeSummary: "number[]", description: "Where ticks are drawn." },
    "dial-turn": { kind: "event" },
    caption: { kind: "slot" },
    frame: undefined,
    reset: undefined,
  });
  testUsage("args are rendered as markup", "Dial", "Centred", /^<kit-dial (snap-to="centre"|\.snapTo=\$\{"centre"\}) \.marks=\$\{\[0, 90\]\}>/);
  testUsage("a Lit template is returned with its args substituted", "Dial", "Rendered", /^<p><kit-dial \.marks=\$\{\[1\]\}>/);
  testUsage("a template outside the story's source is resolved", "Dial", "Imported", /^<kit-dial snap-to="edge">/);
  test("a component is found by its tag", async () => {
    assertHas(await json("get_component_config", { component: "kit-dial" }), { exportName: "kit-dial", description: "Picks an angle." });
  });
});

describe("CSF factories", () => {
  const code = `
    import { preview } from "./preview-a1b2c3d4.js";
    const Chip = () => null;
    Chip.__docgenInfo = { displayName: "Chip", props: { label: { required: true, tsType: { name: "string" } } } };
    const meta = preview.meta({ title: "Chip", component: Chip, args: { label: "New" } });
    export const Plain = meta.story();
    export const Raised = meta.story({ args: { raised: true } });
    export const Spread = meta.story({ args: { ...Raised.input.args, label: "Hot" } });
    export const Extended = Raised.extend({ args: { label: "Old" } });`;
  const { testProps, testArgs, testUsage } = setUpFrameworkSuite({
    preview: "export const preview = __STORYBOOK_MODULE_CSF__.definePreview({}); export default preview;",
    chunks: [{ title: "Chip", stories: ["Plain", "Raised", "Spread", "Extended"], code }],
  });

  testProps("the meta is found without a default export", "Chip", { label: { typeSummary: "string", required: true } });
  testArgs("stories inherit, spread and extend args", "Chip", [
    { label: "New" },
    ...["New", "Hot", "Old"].map((label) => ({ label, raised: true })),
  ]);
  testUsage("args are rendered as JSX", "Chip", "Raised", /^<Chip label="New" raised \/>$/);
});

describe("CSS in scripts", () => {
  const boxChunk = buildReactChunk("Box", {});
  const { json } = setUpFrameworkSuite({
    preview: `const style = document.createElement("style");
      style.appendChild(document.createTextNode(":root{--ink:#123456;--link:var(--ink)}[data-theme=dusk]{--ink:#abcdef}"));
      const other = document.createElement("style");
      other.textContent = ":root{--space-gutter:20px}";
      document.head.append(style, other); export default {};`,
    chunks: [{ ...boxChunk, code: `import { inject } from "./inject.js";
      const css = ":root{--radius-box:6px}.box{--local:1px}", sample = ":root{--yours:red}"; inject(css); ${boxChunk.code}` }],
    files: { "assets/inject.js": "export const inject = globalThis.injectStyle;" },
  });

  for (const [title, expected] of Object.entries({
    "tokens are read from a text node in the preview": { "--link": { category: "colors", resolved: "#123456", themes: { dusk: "#abcdef" } } },
    "tokens are read from the textContent of a style element": { "--space-gutter": { value: "20px" } },
    "tokens are read from a string that a story chunk injects": { "--radius-box": { value: "6px" }, "--local": undefined },
    "a string that is never injected defines no tokens": { "--yours": undefined },
  })) {
    test(title, async () => assertHas(indexByName((await json("get_design_tokens")).tokens), expected));
  }
});
