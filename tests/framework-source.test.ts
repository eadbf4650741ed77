// A small design system for each framework, read from source and from declarations, and an application that uses it.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { assertHas, indexByName, startSuiteServer, startTestServer } from "./support/suite.ts";

type Files = Record<string, string>;

interface DesignSystem {
  manifest: object;
  files: Files;
  /** The names that must find the button. */
  names: string[];
  /** The expected members, in addition to `size`. */
  members: object;
  /** The application's files. They use the button twice, and only `size="xl"` is invalid. */
  pages: Files;
}

const VUE = {
  names: ["UiButton", "ui-button"],
  members: { label: { required: true }, open: { typeSummary: "boolean" }, "update:open": { kind: "event" }, press: { kind: "event" }, icon: { kind: "slot" } },
  pages: {
    "src/Page.vue": `<script setup>\nimport { UiButton } from "@acme/ui";\n</script>
      <template><UiButton label="a" size="sm" v-model:open="open" /><ui-button label="b" size="xl" /></template>`,
  },
};
const VUE_SOURCE = { manifest: { exports: "./index.ts", peerDependencies: { vue: "^3" } }, ...VUE };
const VUE_INDEX = 'export { default as UiButton } from "./Button.vue";';
const SVELTE = {
  names: ["UiButton"],
  pages: { "src/Page.svelte": `<script>\nimport { UiButton } from "@acme/ui";\n</script>\n<UiButton label="a" bind:open /><UiButton label="b" size="xl" />` },
};
const ANGULAR = {
  names: ["UiButton", "ui-button", "uiAction"],
  members: { label: { required: true }, openChange: { kind: "event" }, press: { kind: "event" }, tone: {}, "[icon]": { kind: "slot" } },
  pages: {
    "src/page.ts": 'import { UiButton } from "@acme/ui";',
    "src/page.html": '<button uiAction label="a" [(open)]="open" (press)="save()"></button><ui-button label="b" size="xl" />',
  },
};
const ELEMENT = {
  names: ["ui-button"],
  members: { press: { kind: "event" }, icon: { kind: "slot" }, base: { kind: "css-part" } },
  pages: { "src/page.ts": 'import "@acme/ui";\nhtml`<ui-button size="sm" @press=${save}></ui-button><ui-button size="xl"></ui-button>`;' },
};
const SIZE = '"sm" | "md"';

const DESIGN_SYSTEMS: Record<string, DesignSystem> = {
  "Vue, script setup": {
    ...VUE_SOURCE,
    members: { ...VUE.members, size: { options: ["sm", "md"], defaultSummary: /md/ }, items: { typeSummary: "T[]" } },
    files: {
      "index.ts": VUE_INDEX,
      "types.ts": `export interface Sized { size?: ${SIZE} }`,
      "Button.vue": `\uFEFF<script setup lang="ts" generic="T extends Array<string>">\r
        import type { Sized } from "./types";
        withDefaults(defineProps<Sized & { label: string; items?: T[] }>(), { size: "md" });
        const emit = defineEmits<{ (event: "press", count: number): void }>(), open = defineModel<boolean>("open");
        </script><template><button><slot name="icon" /></button></template>`,
    },
  },
  "Vue, options": {
    ...VUE_SOURCE,
    files: {
      "index.ts": VUE_INDEX,
      "base.ts": "export default { props: { label: { type: String, required: true } } };",
      "Button.vue": `<template><slot name="icon" /></template><script lang="ts">
        import { defineComponent, type PropType } from "vue"; import base from "./base";
        export default defineComponent({ extends: base, props: { size: String as PropType<${SIZE}>, open: Boolean }, emits: ["press", "update:open"] });</script>`,
    },
  },
  "Vue, declarations": {
    ...VUE,
    manifest: { types: "./index.d.ts", peerDependencies: { vue: "^3" } },
    files: {
      "index.d.ts": `type Props = { size?: ${SIZE}; label: string; open?: boolean };
        export declare const UiButton: import("vue").DefineComponent<Props, {}, {}, {}, {}, {}, {}, { press: () => any; "update:open": (value: boolean) => any }>
          & (new () => { $slots: { icon?(): any } });`,
    },
  },
  "Svelte 5": {
    ...SVELTE,
    manifest: { exports: "./index.ts", peerDependencies: { svelte: "^5" } },
    members: { label: { required: true }, open: { defaultSummary: "false" } },
    files: {
      "index.ts": 'export { default as UiButton } from "./button.svelte";',
      "button.svelte": `<script lang="ts" module>export type Size = ${SIZE};</script>
        <script lang="ts">let { size = "md", label, open = $bindable(false) }: { size?: Size; label: string; open?: boolean } = $props();</script>`,
    },
  },
  "Svelte 4": {
    ...SVELTE,
    manifest: { exports: "./index.ts", peerDependencies: { svelte: "^4" } },
    members: { label: { required: true }, press: { kind: "event" }, focus: { kind: "event" }, icon: { kind: "slot" } },
    files: {
      "index.ts": 'export { default as UiButton } from "./Button.svelte";',
      "Button.svelte": `<script lang="ts">export let size: ${SIZE} = "md", label: string; let isOpen = false; export { isOpen as open };
        const emit = createEventDispatcher<{ press: number }>();</script><button on:focus><slot name="icon" /></button>`,
    },
  },
  "Svelte, declarations": {
    ...SVELTE,
    manifest: { types: "./index.d.ts", peerDependencies: { svelte: "^5" } },
    members: { label: { required: true } },
    files: {
      "index.d.ts": 'export { default as UiButton } from "./Button.svelte";',
      "Button.svelte.d.ts": `declare const Button: import("svelte").Component<{ size?: ${SIZE}; label: string; open?: boolean }, {}, "open">; export default Button;`,
    },
  },
  "Angular, source": {
    ...ANGULAR,
    manifest: { exports: "./index.ts", peerDependencies: { "@angular/core": "^22" } },
    files: {
      "index.ts": `import { Component, Directive, Input, input, model, output } from "@angular/core";
        @Directive() class Toned { @Input() color?: string }
        @Directive() class Base { @Input("size") buttonSize: ${SIZE} = "md" }
        @Component({ selector: "ui-button, button[uiAction]", template: '<ng-content select="[icon]" />', hostDirectives: [{ directive: Toned, inputs: ["color: tone"] }] })
        export class UiButton extends Base { label = input.required<string>(); open = model(false); press = output<number>() }`,
    },
  },
  "Angular, declarations": {
    ...ANGULAR,
    manifest: { types: "./index.d.ts", peerDependencies: { "@angular/core": "^22" } },
    files: {
      "index.d.ts": `import * as i0 from "@angular/core";
        export declare class UiButton { size: i0.InputSignal<${SIZE}>; text: string; tone: string; open: i0.ModelSignal<boolean>; press: i0.EventEmitter<number>;
          static ɵcmp: i0.ɵɵComponentDeclaration<UiButton, "ui-button, button[uiAction]", never,
            { "size": { "alias": "size" }; "text": { "alias": "label"; "required": true }; "tone": "tone"; "open": { "alias": "open" } },
            { "open": "openChange"; "press": "press" }, never, ["[icon]"], true, never> }`,
    },
  },
  "Lit, source": {
    ...ELEMENT,
    manifest: { exports: "./index.ts", dependencies: { lit: "^3" } },
    files: {
      "index.ts": `import { LitElement, html } from "lit";
        /** @fires press - The button was pressed. */
        @customElement("ui-button") export class UiButton extends LitElement {
          @property() accessor size: ${SIZE} = "md";
          render() { return html\`<button part="base"><slot name="icon"></slot></button>\` } }`,
    },
  },
  "Stencil, source": {
    ...ELEMENT,
    manifest: { exports: "./index.tsx", dependencies: { "@stencil/core": "^4" } },
    files: {
      "index.tsx": `import { Component, Event, Prop } from "@stencil/core";
        @Component({ tag: "ui-button" }) export class UiButton { @Prop() size: ${SIZE} = "md"; @Event() press: EventEmitter<number>;
          render() { return <button part="base"><slot name="icon" /></button> } }`,
    },
  },
  "a Custom Elements Manifest": {
    ...ELEMENT,
    names: ["ui-button", "UiButton"],
    manifest: { types: "./index.d.ts", customElements: "custom-elements.json" },
    files: {
      "index.d.ts": "export declare class UiButton {}",
      "custom-elements.json": JSON.stringify({ modules: [{ path: "index.js", declarations: [{
        name: "UiButton", tagName: "ui-button", attributes: [{ name: "size", type: { text: SIZE } }],
        events: [{ name: "press" }], slots: [{ name: "icon" }], cssParts: [{ name: "base" }],
      }] }] }),
    },
  },
  "web-types": {
    ...ELEMENT,
    members: { press: { kind: "event" }, icon: { kind: "slot" } },
    manifest: { types: "./index.d.ts", "web-types": "web-types.json" },
    files: {
      "index.d.ts": "export {};",
      "web-types.json": JSON.stringify({ contributions: { html: { elements: [
        { name: "ui-button", attributes: [{ name: "size", value: { type: SIZE } }], slots: [{ name: "icon" }], js: { events: [{ name: "press" }] } },
      ] } } }),
    },
  },
  "Stencil's docs.json": {
    ...ELEMENT,
    manifest: { types: "./index.d.ts", "collection:main": "dist/collection/index.js" },
    files: {
      "index.d.ts": "export {};",
      "dist/docs.json": JSON.stringify({ components: [
        { tag: "ui-button", props: [{ name: "size", type: SIZE }], events: [{ event: "press" }], slots: [{ name: "icon" }], parts: [{ name: "base" }] },
      ] }),
    },
  },
};

/** Writes an application. A design system with declarations is installed, and one with source is a workspace package. */
function writeApplication({ manifest, files, pages }: DesignSystem): { application: string; library: string } {
  const directory = "types" in manifest ? "app/node_modules/@acme/ui" : "ui";
  const libraryFiles = Object.entries({ "package.json": JSON.stringify({ name: "@acme/ui", ...manifest }), ...files });
  const dependencies = { lit: "*", "@acme/ui": "*" };
  const root = writeTempDirectory({
    "package.json": JSON.stringify({ workspaces: ["app", "ui"] }),
    "app/package.json": JSON.stringify({ name: "app", dependencies }),
    ...Object.fromEntries(libraryFiles.map(([path, text]) => [`${directory}/${path}`, text])),
    ...Object.fromEntries(Object.entries(pages).map(([path, text]) => [`app/${path}`, text])),
  });
  return { application: join(root, "app"), library: join(root, directory) };
}

for (const [title, designSystem] of Object.entries(DESIGN_SYSTEMS)) {
  describe(title, () => {
    const { application, library } = writeApplication(designSystem);
    const { json } = startSuiteServer(() => library);

    test("each name finds the props, events and slots", async () => {
      for (const component of designSystem.names) {
        const { argTypes } = await json("get_component_config", { component });
        assertHas(indexByName(argTypes), { size: { options: ["sm", "md"] }, ...designSystem.members });
      }
    });

    test("check discovers the library, and reports only the invalid value", async () => {
      const { stdout, stderr } = await runCommand(["check", "src", "--format", "json"], { cwd: application });
      assert.ok(stdout, stderr);
      assertHas(JSON.parse(stdout), { findings: [{ rule: "invalid_value", message: /"xl"/ }], checked: { elements: 2 } });
    });
  });
}

describe("a Vue Storybook's source", () => {
  const { json } = startSuiteServer(() => writeTempDirectory({
    "package.json": JSON.stringify({ name: "@acme/ui", ...VUE_SOURCE.manifest }),
    ...DESIGN_SYSTEMS["Vue, script setup"]!.files,
    ".storybook/main.ts": 'export default { framework: "@storybook/vue3-vite", stories: ["../*.stories.ts"] };',
    "Button.stories.ts": `import UiButton from "./Button.vue"; export default { title: "Button", component: UiButton };
      export const Small = { args: { label: "Save", size: "sm", open: true } };`,
  }));

  test("a story is a template", async () => {
    assertHas(await json("get_component_usage", { componentName: "Button" }), { primary: { code: /<UiButton label="Save" size="sm" (:open="true"|open) \/>/ } });
  });

  test("validate_usage reads a snippet as Vue", async () => {
    assertHas(await json("validate_usage", { code: '<ui-button label="a" size="xl" />' }), { valid: false, issues: [{ kind: "invalid_value" }] });
    assertHas(await json("validate_usage", { code: '<UiButton label="a" @press="save" />' }), { valid: true });
  });
});

describe("get_component", () => {
  const { call } = startSuiteServer(() => writeApplication(DESIGN_SYSTEMS["Angular, source"]!).library, ["--tools", "lean"]);

  test("has a section for each kind of member", async () => {
    const { text } = await call("get_component", { name: "ui-button" });
    assert.match(text, /Selector: `ui-button, button\[uiAction\]`/);
    assert.match(text, /Two-way bindings: open\b.*\nEvents:\n- `openChange: boolean`\n- `press: number`\nSlots:\n- `\[icon\]`/);
  });

  test("show has the same sections", async () => {
    const { stdout } = await runCommand(["--from", writeApplication(DESIGN_SYSTEMS["Angular, source"]!).library, "show", "uiAction"]);
    assert.match(stdout, /## Props[^]*Two-way bindings: open\b[^]*### Events[^]*\| press \|[^]*### Slots[^]*\| \[icon\] \|/);
  });
});

describe("scaffold_story, remember_component and get_story_instructions", () => {
  const cases = [
    { title: "Vue, script setup", renderer: "vue3", file: "Button.vue", filename: "UiButton.stories.ts", content: /label: "Label",[^]*onPress: \{ action: "press" \}/, usage: '<ui-button label="a" size="xl" @press="save" />' },
    { title: "Svelte 5", renderer: "svelte", file: "button.svelte", filename: "UiButton.stories.ts", content: /import UiButton from "\.\/UiButton\.svelte"/, usage: '<UiButton label="a" size="xl" bind:open />' },
    { title: "Angular, source", renderer: "angular", file: "index.ts", filename: "ui-button.stories.ts", content: /Meta<UiButton>[^]*press: \{ action/, usage: '<ui-button label="a" [size]="\'xl\'" />' },
    { title: "Lit, source", renderer: "web-components", file: "index.ts", filename: "ui-button.stories.ts", content: /import "\.\/ui-button";[^]*component: "ui-button"/, usage: '<ui-button size="xl" @press=${save}></ui-button>' },
  ];
  for (const { title, renderer, file, filename, content, usage } of cases) {
    test(title, async (t) => {
      const build = writeBuild({ renderer, chunks: [{ title: "Other", stories: ["Plain"], code: "export default {}; export const Plain = {};" }] });
      const { call, json } = await startTestServer(t, { args: ["--from", build], env: { STORYBOOK_LOCAL_MEMORY: join(writeTempDirectory({}), "memory.json") } });
      const source = DESIGN_SYSTEMS[title]!.files[file]!.replace(/import type \{ Sized.*/, `interface Sized { size?: ${SIZE} }`);
      const input = { componentName: "UiButton", componentSource: source };
      assertHas(await json("scaffold_story", input), { filename, content });
      assertHas(await json("remember_component", { ...input, import: 'import { UiButton } from "./ui";', description: "" }), { stored: true });
      assertHas(await json("validate_usage", { code: usage }), { issues: [{ kind: "invalid_value" }] });
      assert.match((await call("get_story_instructions", {})).text, new RegExp(`@storybook/${renderer}[^]*args: \\{ size: "lg" \\}`));
    });
  }
});

async function checkPages(designSystem: DesignSystem, pages: Files): Promise<any> {
  const { application } = writeApplication({ ...designSystem, pages });
  return JSON.parse((await runCommand(["check", "src", "--format", "json"], { cwd: application })).stdout);
}

test("Angular: a bound name may be another directive's, and what is not checked is counted", async () => {
  const designSystem = DESIGN_SYSTEMS["Angular, source"]!;
  const html = `<ui-button label="a" [flavor]="1" /><ui-button label="a" appTip [delay]="1" /><ui-button *appIf="a" label="a" [tone]="{ a: 1 }" />`;
  const { findings, unchecked } = await checkPages(designSystem, { ...designSystem.pages, "src/page.html": html });
  assert.deepEqual(findings, []);
  assert.deepEqual(unchecked.map(({ reason }: any) => reason).toSorted(), ["nested_value", "structural_directive", "undeclared_name"]);
});

test("SvelteKit's $lib resolves without the generated tsconfig", async () => {
  const application = writeTempDirectory({
    "package.json": JSON.stringify({ name: "app", dependencies: { svelte: "^5" } }),
    "src/lib/components/Button.svelte": DESIGN_SYSTEMS["Svelte 5"]!.files["button.svelte"]!,
    "src/routes/+page.svelte": '<script>\nimport Button from "$lib/components/Button.svelte";\n</script><Button label="a" size="xl" />',
  });
  const { stdout } = await runCommand(["check", "src", "--format", "json"], { cwd: application });
  assertHas(JSON.parse(stdout), { findings: [{ rule: "invalid_value" }] });
});

test("a literal is rejected for a prop that takes an object", async () => {
  const files = { "index.ts": VUE_INDEX, "Button.vue": '<script setup lang="ts">defineProps<{ owner: { id: string } }>()</script>' };
  const page = '<script setup>\nimport { UiButton } from "@acme/ui";\n</script><template><UiButton owner="me" /></template>';
  assertHas(await checkPages({ ...VUE_SOURCE, files }, { "src/Page.vue": page }), { findings: [{ rule: "invalid_value", message: /"owner"/ }] });
});

test("a Lit element has the properties of its mixins", async () => {
  const designSystem = DESIGN_SYSTEMS["Lit, source"]!;
  const source = `import { LitElement } from "lit";
    function Sized<T>(base: T) { class SizedElement extends base { @property() size: ${SIZE} = "md" } return SizedElement }
    const Styled = (base) => class extends Sized(base) {};
    @customElement("ui-button") export class UiButton extends Styled(LitElement) {}`;
  assertHas(await checkPages({ ...designSystem, files: { "index.ts": source } }, designSystem.pages), { findings: [{ rule: "invalid_value", message: /"xl"/ }] });
});

for (const [title, files] of Object.entries<Files>({
  "Svelte 5": { "index.ts": 'import Root from "./button.svelte"; export const Menu = Object.assign(Root, { Item: Root });' },
  "Svelte, declarations": {
    "index.d.ts": `import Root from "./Button.svelte";
      export declare const Menu: typeof Root & { Item: import("svelte").Component<{ size?: ${SIZE}; label: string }, {}, ""> };`,
  },
})) {
  test(`${title}: the members of a component are its parts`, async () => {
    const designSystem = DESIGN_SYSTEMS[title]!;
    const page = '<script>\nimport { Menu } from "@acme/ui";\n</script><Menu><Menu.Item label="a" size="xl" /></Menu>';
    const report = await checkPages({ ...designSystem, files: { ...designSystem.files, ...files } }, { "src/Page.svelte": page });
    assertHas(report, { findings: [{ rule: "missing_required_prop" }, { rule: "invalid_value" }] });
  });
}

const renderHandlePage = (specifier: string, attributes: string) => `<script setup>\nimport Handle from "${specifier}";\n</script><template><Handle ${attributes} /></template>`;

test("a component of a package that is not installed is not the application's component of that name", async () => {
  const application = writeTempDirectory({
    "package.json": JSON.stringify({ name: "app", dependencies: { vue: "^3", handles: "^1" } }),
    "src/components/Handle.vue": '<script setup lang="ts">defineProps<{ kind: string }>()</script>',
    "src/Own.vue": renderHandlePage("./components/Handle.vue", 'kind="a"'),
    "src/Other.vue": renderHandlePage("handles", ""),
  });
  const { stdout } = await runCommand(["check", "src", "--format", "json"], { cwd: application });
  assertHas(JSON.parse(stdout), { findings: [], unchecked: [{ reason: "foreign_import" }] });
});

test("a tag that the application auto-imports is not checked against a library's component of that name", async () => {
  const pages = {
    "src/main.ts": 'import Library from "@acme/ui";',
    "components/UiButton.vue": "<template><button /></template>",
    "src/Page.vue": '<template><UiButton size="xl" /></template>',
  };
  const { application } = writeApplication({ ...DESIGN_SYSTEMS["Vue, declarations"]!, pages });
  const { stdout } = await runCommand(["check", "src", "--format", "json"], { cwd: application });
  assertHas(JSON.parse(stdout), { findings: [], unchecked: [{ reason: "indirect_use" }] });
});
