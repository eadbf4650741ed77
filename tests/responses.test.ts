import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { buildReactChunk, type Chunk, renderSourceAssignment, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { startSuiteServer, startTestServer, type Tools } from "./support/suite.ts";

const LEAN_ARGS = ["--tools", "lean"];
const STYLE_PROPS = ["m", "mt", "mb", "mx", "p", "px", "py", "bg"];
const GENERATED_NAMES = Array.from({ length: 20 }, (_, index) => `Generated${index}`);

async function getComponents({ call }: Tools, ...names: string[]): Promise<string> {
  const { isError, text } = await call("get_component", { names });
  assert.ok(!isError, text);
  return text;
}

const renderGeneratedComponent = (name: string): string => {
  const props = Array.from({ length: 50 }, (_, index) => `/** Sets option ${index} of the generated component. */ option${index}Of${name}?: string;`);
  return `export function ${name}(props: { ${props.join(" ")} id: string }) { return <i />; }`;
};

const PACKAGE_FILES = {
  "package.json": JSON.stringify({ name: "kit", main: "src/index.ts" }),
  ".storybook/main.js": 'export default { stories: ["../src/*.stories.tsx", "../src/*.mdx"] };',
  "src/index.ts": ["fields", "Table", "toast/Toast", "generated"].map((module) => `export * from "./${module}";`).join("\n"),
  "src/generated.tsx": GENERATED_NAMES.map(renderGeneratedComponent).join("\n"),
  "src/fields.tsx": `
    interface Rule { message: string }
    interface FieldProps {
      label?: string; hint?: string; rules?: Rule[]; __vars?: object; className?: string; classNames?: object; styles?: object;
      ${STYLE_PROPS.map((name) => `${name}?: "sm" | "lg";`).join(" ")}
    }
    /** Design system Input component */
    export function Input(props: FieldProps & { variant?: "plain" | "filled"; name: string }) { return <i />; }
    /** Demos:\n\n- [Select](https://kit.example/select) */
    export function Select(props: FieldProps & { options: string[] }) { return <i />; }`,
  "src/Table.tsx": `
    interface BaseColumn { width?: number; /** @deprecated */ legacyWidth?: number }
    interface Column<Row> extends BaseColumn { render(row: Row): string }
    interface SortState { key: string; order: Order }
    type Order = "asc" | "desc";
    export function Table<Row>(props: { columns: Column<Row>[]; onSort?: (state: SortState) => void; size?: "sm" | "lg" }) { return <i />; }`,
  "src/Table.stories.tsx": `import { Table } from "./Table"; import { createColumns } from "./fixtures";
    export default { title: "Table", component: Table, argTypes: { size: { options: ["sm", "huge"] } } };
    export const Default = { render: () => <Table size="sm" columns={createColumns()} /> };`,
  "src/fixtures.ts": "export const createColumns = () => [];",
  "src/Table.mdx": 'import * as Stories from "./Table.stories";\n\n<Meta of={Stories} />\n\n# Table\n\nUse `size="md"` in forms.\n',
  "src/toast/Toast.tsx": `
    interface ToastOptions { title: string }
    export function Toast(props: { tone?: "info" | "error"; title: string }) { return <i />; }
    /** Shows toasts. */
    export function useToast(): { show(options: ToastOptions): void } { return { show() {} }; }
    export function useToastStyles(): string { return ""; }`,
  "src/Toast.stories.tsx": `import { Toast } from "./toast/Toast";
    export default { title: "Toast", component: Toast };
    export const Default = { args: { tone: "info" } };
    export const Stale = { args: { tone: "warning", title: "Old" } };
    export const Failure = { args: { tone: "error", title: "Failed" } };`,
};

describe("get_component on source", () => {
  const server = startSuiteServer(() => writeTempDirectory(PACKAGE_FILES), LEAN_ARGS);

  test("required and variant props come first, style props share a line, and internal props are omitted", async () => {
    const input = await getComponents(server, "Input");
    assert.deepEqual(input.match(/(?<=^- `)\w+/gm), ["name", "variant", "label", "hint", "rules"]);
    assert.ok(input.includes(`\nStyle props: ${STYLE_PROPS.join(", ")} (\`"sm"|"lg"\`).\n`), input);
    assert.match(input, /^Customization props: className, classNames, styles\.$/m);
    assert.doesNotMatch(input, /__vars/);
  });

  test("names prints each component under a heading, and shared props and types once", async () => {
    const text = await getComponents(server, "Input", "Select", "input", "Slider");
    assert.deepEqual(text.match(/^# .*/gm), ["# Input", "# Select"]);
    assert.equal(text.match(/interface Rule/g)?.length, 1);
    assert.match(text, /^`options: string\[\]; label\?, hint\?: string; rules\?: Rule\[\]`.*\nStyle props: as in Input\.$/m);
    assert.match(text, /^Slider: NOT_FOUND/m);
  });

  test("a response with many components is shortened, and keeps each one's import and required props", async () => {
    const text = await getComponents(server, ...GENERATED_NAMES);
    assert.ok(text.length <= 24_000 && text.length > 15_000, `${text.length} characters`);
    for (const name of GENERATED_NAMES) assert.ok(text.includes(`# ${name}\n\`import { ${name} } from "kit";\`\n\`id: string;`), name);
  });

  test("a call without a name, or with only unknown names, fails", async () => {
    for (const [args, pattern] of [[{}, /name or names is required/], [{ names: ["Slider", "Knob"] }, /^NOT_FOUND/]] as const) {
      const { isError, text } = await server.call("get_component", args);
      assert.ok(isError);
      assert.match(text, pattern);
    }
  });

  test("referenced types are declared with their inherited members, also from inside a function type", async () => {
    const table = await getComponents(server, "Table");
    assert.match(table, /^interface Column<Row> \{ render: \(row: Row\) => string; width\?: number \}$/m);
    assert.match(table, /^interface SortState \{ key: string; order: Order \}\ntype Order = "asc"\|"desc";$/m);
  });

  test("a component's hooks have their signature, import and types", async () => {
    const toast = await getComponents(server, "Toast");
    assert.match(toast, /^Hook: `useToast\(\): \{ show\(options: ToastOptions\): void \}` `import \{ useToast \} from "kit";` Shows toasts\.$/m);
    assert.match(toast, /^interface ToastOptions \{ title: string \}$/m);
    assert.doesNotMatch(toast, /useToastStyles/);
  });

  test("the example is the first story that passes the check", async () => {
    const toast = await getComponents(server, "Toast");
    assert.match(toast, /^## Example: Failure$/m);
    assert.match(toast, /^More, by "Toast: story": Default, Stale\.$/m);
  });

  test("a requested story loses the values that the types reject, and gains its required props", async () => {
    assert.match(await getComponents(server, "Toast: Stale"), /<Toast title="Old" \/>[^]*which the types reject: tone\./);
    assert.match(await getComponents(server, "Toast: Default"), /<Toast tone="info" title=\{props\.title\} \/>/);
  });

  test("a value from a story-only helper becomes a prop of the example", async () => {
    const table = await getComponents(server, "Table");
    assert.match(table, /<Table size="sm" columns=\{props\.columns\} \/>/);
    assert.doesNotMatch(table, /createColumns/);
  });

  test("values in the docs and the controls that the types reject are named", async () => {
    assert.match(await getComponents(server, "Table"), /have `size="md"`, `size="huge"`, which the types reject/);
  });

  test("list_components omits a description that only repeats the name or has only links", async () => {
    const { text } = await server.call("list_components");
    assert.match(text, /^- Input$/m);
    assert.match(text, /^- Select$/m);
  });
});

test("show orders and summarizes props as get_component does", async () => {
  const { stdout } = await runCommand(["--from", writeTempDirectory(PACKAGE_FILES), "show", "Input"]);
  assert.deepEqual(stdout.match(/(?<=^\| )[a-z]\w+/gm), ["name", "variant", "label", "hint", "rules"]);
  assert.match(stdout, /^Style props: m, mt/m);
});

/** A chunk whose stories have the render functions in `sources`. */
function buildRenderChunk(title: string, sources: Record<string, string>, meta = ""): Chunk {
  const name = title.split("/").at(-1);
  const props = { label: { name: "label", required: false, type: { name: "string" } } };
  const stories = Object.entries(sources).map(([story, source]) => `export const ${story} = { render: () => null }; ${renderSourceAssignment(story, `{ render: ${source} }`)}`);
  const code = `const C = () => null; C.__docgenInfo = ${JSON.stringify({ displayName: name, props })};
    export default { title: "${title}", component: C, ${meta} }; ${stories.join("\n")}`;
  return { title, stories: Object.keys(sources), code };
}

describe("get_component on a build", () => {
  const chunks = [
    buildReactChunk("Forms/Button", { props: { label: { name: "label", required: false, type: { name: "string" } } } }),
    buildReactChunk("Hooks/useTimer", { displayName: "TimerDemo", props: { delay: { name: "delay", type: { name: "number" } } } }),
    buildRenderChunk("Overlays/Modal", {
      Default: "() => <Modal label={getLabel()} />",
      Controlled: '() => { const [label] = useState("Edit"); return <Modal label={label}><Button stretch /></Modal>; }',
    }, 'argTypes: { placement: { options: ["top", "center"] } }'),
  ];
  const server = startSuiteServer(() => writeBuild({ chunks }), [...LEAN_ARGS, "--package", "kit"]);
  const checkCode = async (code: string) => (await server.call("check_code", { filename: "a.tsx", code })).text;

  test("the example imports React's hooks and the other components, and calls no story-only helper", async () => {
    const modal = await getComponents(server, "Modal");
    assert.match(modal, /^## Example: Controlled\n```tsx\nimport \{ useState \} from "react";\nimport \{ Modal, Button \} from "kit";$/m);
    assert.doesNotMatch(modal, /getLabel/);
  });

  test("a demo is not listed or described as a component", async () => {
    assert.equal((await server.call("list_components")).text, "- Button\n- Modal\nDemos, which are not components: useTimer.");
    assert.match(await getComponents(server, "useTimer"), /^# TimerDemo\nThis is a demo/);
  });

  test("a control's options are not printed as the type", async () => {
    assert.match(await getComponents(server, "Modal"), /`placement\?: not typed; its control offers "top", "center"`/);
  });

  test("check_code accepts an undocumented prop that another component's story passes", async () => {
    assert.equal(await checkCode("<Button stretch />"), "No findings.");
    assert.match(await checkCode("<Button shrink />"), /warning unknown_prop/);
  });
});

test("a component of a build has its export name, and no demo as a part", async () => {
  const chunk = buildRenderChunk("Button", { Basic: "() => <Button />" }, "subcomponents: { ButtonGroup: () => null, ButtonDemo: () => null }");
  chunk.code = chunk.code.replace('"displayName":"Button"', '"displayName":"AcmeButton"').replace('title: "Button"', 'title: "Button/Large"');
  const entry = { id: "button-large--basic", type: "story", name: "Basic", title: "Button/Large", importPath: "./src/button.stories.ts", componentPath: "./src/Button.tsx" };
  const directory = writeBuild({ chunks: [chunk], files: { "index.json": JSON.stringify({ v: 5, entries: { [entry.id]: entry } }) } });
  assert.equal((await runCommand(["--from", directory, "list_components"])).stdout.trim(), "- Button: Parts: ButtonGroup.");
});

test("a prop whose stories pass enum members is written with those members", async (t) => {
  const props = { tone: { name: "tone", type: { name: "enum", value: [{ value: '"calm"' }, { value: '"loud"' }] } } };
  const chunk = buildReactChunk("Chip", { props }, { Basic: { tone: "calm" }, Loud: { tone: "loud" } });
  chunk.code += renderSourceAssignment("Basic", "{ args: { tone: Tone.Calm } }") + renderSourceAssignment("Loud", "{ args: { tone: Tone.Loud } }");
  const text = await getComponents(await startTestServer(t, { args: ["--from", writeBuild({ chunks: [chunk] }), ...LEAN_ARGS] }), "Chip");
  assert.match(text, /`tone\?: Tone\.Calm\|Tone\.Loud`[^]*<Chip tone=\{Tone\.Calm\} \/>/);
});

const renderVariables = (prefix: string, count: number): string => Array.from({ length: count }, (_, index) => `--${prefix}-n${index}: ${index + 1}px;`).join(" ");

describe("list_tokens without an argument", () => {
  test("omits Tailwind's default theme", async (t) => {
    const css = `@theme default { ${renderVariables("radius", 200)} } @theme { --color-brand: #0a58ca; --radius-n1: 9px; }`;
    const { call } = await startTestServer(t, { args: ["--from", `${writeTempDirectory({ "tokens.css": css })}/tokens.css`, ...LEAN_ARGS] });
    const { text } = await call("list_tokens");
    assert.deepEqual(text.match(/(?<=^\|)--[\w-]+/gm), ["--color-brand", "--radius-n1"]);
    assert.match(text, /^199 tokens of Tailwind's default theme are omitted/m);
    assert.match((await call("list_tokens", { category: "radius" })).text, /--radius-n199/);
  });

  test("lists the colors of one kind of component last", async (t) => {
    const css = ":root { --chart-fill: #0a58ca; --sidebar-border: #ccc; --background: #fff; --primary: #00f; }";
    const { call } = await startTestServer(t, { args: ["--from", `${writeTempDirectory({ "tokens.css": css })}/tokens.css`, ...LEAN_ARGS] });
    assert.deepEqual((await call("list_tokens")).text.match(/(?<=^\|)--[\w-]+/gm), ["--background", "--primary", "--chart-fill", "--sidebar-border"]);
  });

  test("lists the first tokens of each category of a large set", async (t) => {
    const css = `:root { ${renderVariables("space", 200)} ${renderVariables("radius", 10)} }`;
    const { call } = await startTestServer(t, { args: ["--from", `${writeTempDirectory({ "tokens.css": css })}/tokens.css`, ...LEAN_ARGS] });
    const { text } = await call("list_tokens");
    assert.match(text, /\|--space-n139\|140px\|\n60 more, such as --space-n199\. Pass category "spacing"/);
    assert.match(text, /--radius-n9\|/);
  });
});
