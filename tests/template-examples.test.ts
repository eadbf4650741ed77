// The examples of Vue, Svelte, Angular, Lit and HTML stories work outside the story, or are omitted.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { assertHas, startSuiteServer } from "./support/suite.ts";

const collapseWhitespace = (code: string): string => code.replaceAll(/\s+/g, " ");

/** Starts a server for a build with the title "Kit", and returns a function that gets the usage of one of its `stories`. */
function serveStories(renderer: string, header: string, stories: Record<string, string>) {
  const code = `${header};\n${Object.entries(stories).map(([name, story]) => `export const ${name} = ${story};`).join("\n")}`;
  const { json } = startSuiteServer(() => writeBuild({ renderer, files: { "assets/angular.js": "export const { decorate, Component } = globalThis.angular;" }, chunks: [{ title: "Kit", stories: Object.keys(stories), code }] }));
  const getUsage = async (variant?: string) => {
    const { primary, fullExample } = await json("get_component_usage", { componentName: "Kit", variant });
    return { ...primary, code: collapseWhitespace(primary.code), file: collapseWhitespace(fullExample) };
  };
  return { getUsage, json };
}

const buildStory = (template: string, args: object = {}): string => `{ args: ${JSON.stringify(args)}, render: () => ({ template: ${JSON.stringify(template)} }) }`;

describe("Vue", () => {
  const header = `const Kit = { props: ["modelValue"], emits: ["update:modelValue", "clear"] };
    Kit.__docgenInfo = { exportName: "default", displayName: "Kit", props: [{ name: "modelValue", type: { name: "boolean" } }], slots: [] };
    export default { component: Kit }`;
  const { getUsage, json } = serveStories("vue3", header, {
    Model: buildStory('<Kit v-bind="args" v-model="args.modelValue" :hint="args.hint" @blur="log">{{ args.label }}</Kit>', { modelValue: false, label: "It's <b>" }),
    Locals: buildStory('<Kit v-for="(row, i) in rows" :key="i" :a="{ key: row.id }" :b="(x) => `${x}`" #cell="{ cell }">{{ cell }}</Kit>'),
    Call: buildStory('<Kit :a="createValue()" />', { a: ["it's", 'a "b"'] }),
    Shadowed: buildStory('<Kit v-for="row in 3" :a="row + args.row" /><Kit :a="args.row + 1" />', { row: 2 }),
    Repeated: buildStory('<Kit class="a" class="b" />'),
    Unclosed: buildStory("<p><Kit>a</p>"),
  });

  test("v-model binds state, and a listener or an arg that the example lacks is removed", async () => {
    const markup = `<Kit label="It's &lt;b>" v-model="modelValue">It's &lt;b></Kit>`;
    const script = 'import { ref } from "vue"; // Import unknown for: Kit const modelValue = ref(false);';
    assert.equal((await getUsage("Model")).file, `<script setup lang="ts"> ${script} </script> <template> ${markup} </template>`);
  });
  test("only a name that the template does not declare becomes a prop", async () => {
    assert.match((await getUsage("Locals")).code, /> defineProps\(\["rows"\]\); <\/script>/);
  });
  test("an arg that has the name of a loop variable stays a member of args", async () => {
    assert.match((await getUsage("Shadowed")).code, /const args = ref\(\{ row: 2 \}\);.*:a="row \+ args\.row".*:a="args\.row \+ 1"/);
  });
  test("a template that would not compile is replaced by the args", async () => {
    assertHas(await getUsage("Call"), { code: String.raw`<Kit :a="['it\'s', 'a &quot;b&quot;']" />`, note: /Only its args/ });
    assertHas(await getUsage("Unclosed"), { code: "<Kit />" });
  });
  test("a repeated attribute is removed", async () => assertHas(await getUsage("Repeated"), { code: '<Kit class="a" />' }));
  test("events that docgen lacks are read from the compiled component", async () => {
    assertHas(await json("get_component_config", { component: "Kit" }), {
      argTypes: [{ name: "modelValue", bindable: true }, { name: "update:modelValue", kind: "event" }, { name: "clear", kind: "event" }, {}, {}, {}],
    });
  });
});

describe("Angular", () => {
  const header = `import { decorate, Component } from "./angular.js";
    let KitComponent = class KitComponent {}, Wrapper = class Wrapper {};
    KitComponent = decorate([Component({ selector: "ui-kit", template: "<b></b>" })], KitComponent);
    Wrapper = decorate([Component({ selector: "kit-example", template: '<ui-kit [size]="size" />' })], Wrapper);
    export default { component: KitComponent }`;
  const { getUsage, json } = serveStories("angular", header, {
    Wrapped: buildStory('<kit-example [size]="size"></kit-example>', { size: "sm" }),
    Fields: buildStory(
      '<ui-kit [tone]="tone" [formGroup]="form" (go)="go.emit()" #self><b *ngFor="let row of rows; let i = index">{{ row | number }}{{ self }}</b>{{ label }}</ui-kit>',
      { rows: [1], label: "a@b {c}" },
    ),
  });

  test("a wrapper of the story file is replaced by its template", async () => {
    assertHas(await getUsage("Wrapped"), { code: `<ui-kit [size]="'sm'" />`, note: undefined });
  });
  test("an arg is inlined, or becomes a field", async () => {
    const { code } = await getUsage("Fields");
    assert.match(code, /imports: \[CommonModule, ReactiveFormsModule\], template: ` <ui-kit \[formGroup\]="form" #self>.*<\/b>a&#64;b &#123;c&#125;</);
    assert.match(code, /class Example \{ @Input\(\) form: any; rows: any = \[1\]; \}$/);
  });
  test("a component is found by its class name", async () => {
    assertHas(await json("get_component_config", { component: "KitComponent" }), { exportName: "ui-kit" });
  });
});

describe("Lit", () => {
  const header = `const html = (strings, ...values) => ({ strings, values }), nothing = Symbol.for("lit-nothing"), ifDefined = (value) => value ?? nothing;
    export default { component: "ui-kit" }`;
  const { getUsage } = serveStories("web-components", header, {
    Optional: '{ render: (args) => html`<ui-kit size=${ifDefined(args.size)} .rows="${[1, 2]}">${nothing}</ui-kit>` }',
    Computed: '{ render: () => html`<ui-kit .filter=${() => 1} class="a ${window.b}" @click=${() => {}}>${window.c}</ui-kit>` }',
  });

  test("nothing removes an attribute, and a quoted binding keeps its value", async () => {
    assertHas(await getUsage("Optional"), { code: "<ui-kit .rows=${[1,2]}></ui-kit>", note: undefined });
  });
  test("a property that is computed at run time is a parameter", async () => {
    assertHas(await getUsage("Computed"), { code: /\(\{ filter \}\) => html` <ui-kit \.filter=\$\{filter\}><\/ui-kit> `;$/, note: /omitted/ });
  });
});

describe("HTML", () => {
  const { getUsage } = serveStories("html", "export default {}", {
    Default: '{ render: () => document.createElement("b") }',
    Text: '{ render: () => "<b>a</b>" }',
  });

  test("a story that builds DOM nodes has no example, and another is the main one", async () => {
    assertHas(await getUsage("Default"), { code: "", file: "", note: /no example/ });
    assertHas(await getUsage(), { name: "Text", code: "<b>a</b>" });
  });
});

describe("Svelte CSF source", () => {
  const { json } = startSuiteServer(() => writeTempDirectory({
    "package.json": JSON.stringify({ name: "@acme/ui", exports: "./index.ts", peerDependencies: { svelte: "^5" } }),
    "index.ts": 'export { default as Menu } from "./Menu.svelte";',
    ".storybook/main.ts": 'export default { framework: "@storybook/svelte-vite", stories: ["../*.stories.svelte"] };',
    "Menu.svelte": '<script lang="ts">let { open = $bindable(false) }: { open?: boolean; size?: "sm" | "md" } = $props();</script>',
    "Menu.stories.svelte": `<script module>
        import { defineMeta } from "@storybook/addon-svelte-csf";
        import Menu from "./Menu.svelte";
        const { Story } = defineMeta({ title: "Menu", component: Menu, args: { size: "md" } });
      </script>
      <Story name="Small" args={{ size: "sm" }} />
      <Story name="With Text">Save</Story>
      <Story name="Static" asChild><p><Menu open /></p></Story>
      <Story name="Bound" args={{ open: true, items: [1] }}>
        {#snippet template(args)}<Menu bind:open={args.open}>{#each args.items as item, i (item)}{@const n = i}{n}{:else}{other}{/each}</Menu>{/snippet}
      </Story>`,
  }), [], { env: { STORYBOOK_LOCAL_MEMORY: "off" } });
  const getUsage = (variant: string) => json("get_component_usage", { componentName: "Menu", variant });

  test("each Story element is a story", async () => {
    assertHas(await getUsage("menu--small"), {
      fullExample: /import \{ Menu \} from "@acme\/ui";/,
      variants: [{ code: '<Menu size="sm" />' }, { storyId: "menu--with-text", code: '<Menu size="md">Save</Menu>' }, { code: "<p><Menu open /></p>" }, {}],
    });
  });
  test("a block declares its variables, and an arg becomes state", async () => {
    assert.match(collapseWhitespace((await getUsage("Bound")).primary.code), /let \{ other \} = \$props\(\); let open = \$state\(true\); let items = \$state\(\[1\]\);/);
  });
  test("scaffold_story writes Svelte CSF", async () => {
    const componentSource = '<script lang="ts">let props: { label: string; size?: "sm" | "md"; children: Snippet } = $props();</script>';
    assertHas(await json("scaffold_story", { componentName: "Tag", componentSource }), {
      filename: "Tag.stories.svelte",
      content: /defineMeta\(\{[^]*label: "Label",\n {4}\},[^]*<Story name="Md" args=\{\{ size: "md" \}\}>Tag<\/Story>/,
    });
  });
});
