import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, DESIGN_SYSTEM, runCommand } from "./support/index.ts";
import { startTestServer, startSuiteServer, type Tools } from "./support/suite.ts";

const LEAN_ARGS = ["--tools", "lean"];
const CALLS = {
  get_task_context: { task: "a form" },
  get_guidelines: {},
  list_components: {},
  get_component: { name: "Button" },
  search_icons: { query: "delete" },
  list_tokens: {},
  get_token: { name: "--color-primary" },
  check_code: { filename: "a.css", code: "a { color: #1d63d8 }" },
};
const SOURCES = { source: () => DESIGN_SYSTEM, "a build": () => buildStorybook("sb11") };

const createToolCaller = ({ call }: Tools) => async (tool: string, args?: Record<string, unknown>) => {
  const { isError, text } = await call(tool, args);
  assert.ok(!isError, text);
  return text;
};

test("the lean set has eight tools in at most 2,400 characters, and each returns only Markdown", async (t) => {
  const { client } = await startTestServer(t, { args: ["--from", DESIGN_SYSTEM, ...LEAN_ARGS] });
  const list = await client.listTools();
  assert.deepEqual(list.tools.map(({ name }) => name), Object.keys(CALLS));
  assert.ok(JSON.stringify(list).length <= 2400);
  assert.ok(list.tools.every((tool) => !tool.outputSchema));
  for (const [name, args] of Object.entries(CALLS)) {
    const { isError, structuredContent, content }: any = await client.callTool({ name, arguments: args });
    assert.deepEqual([name, Boolean(isError), structuredContent, content.length], [name, false, undefined, 1]);
    assert.doesNotMatch(content[0].text, /^["{]/);
  }
});

describe("--without", () => {
  for (const [toolSet, tool] of [["lean", "check_code"], ["full", "get_design_tokens"]]) {
    test(`removes ${tool} from the ${toolSet} set`, async (t) => {
      const args = ["--from", DESIGN_SYSTEM, "--tools", toolSet];
      const servers = await Promise.all([args, [...args, "--without", tool]].map((serverArgs) => startTestServer(t, { args: serverArgs })));
      const [allTools, remainingTools] = await Promise.all(servers.map(async ({ client }) => (await client.listTools()).tools.map(({ name }) => name)));
      assert.ok(allTools.includes(tool));
      assert.deepEqual(remainingTools, allTools.filter((name) => name !== tool));
      assert.ok(await servers[1].call(tool, toolSet === "lean" ? CALLS.check_code : {}).then(({ isError }) => isError, () => true));
    });
  }

  test("rejects an unknown tool name", async () => {
    const { status, stderr } = await runCommand(["--from", DESIGN_SYSTEM, ...LEAN_ARGS, "--without", "check_cod"], { stdin: "" });
    assert.notEqual(status, 0);
    assert.match(stderr, /check_cod\b/);
  });
});

for (const [kind, getDirectory] of Object.entries(SOURCES)) {
  describe(`the lean tools on ${kind}`, () => {
    const server = startSuiteServer(getDirectory, LEAN_ARGS);
    const callTool = createToolCaller(server);

    test("list_components returns one line per component, with its parts", async () => {
      const list = await callTool("list_components");
      assert.equal(list.split("\n").length, 12);
      assert.match(list, /^- Tabs: Switches between .* Parts: .*List.*Trigger.*Panel/m);
      assert.match(await callTool("list_components", { query: "spinner" }), /^- Spinner/);
    });

    test("get_component returns the import, props, example and tokens", async () => {
      const button = await callTool("get_component", { name: "Button" });
      assert.match(button, /import \{ Button \} from "@harbor\/ui"/);
      assert.match(button, /`loading\?: boolean = false` Shows a spinner/);
      assert.match(button, /<Button variant="primary" size="md">Save changes<\/Button>/);
      assert.match(button, /^Tokens: .*--color-primary,/m);
    });

    test("get_component returns the component's guidelines and story ids", async () => {
      const button = await callTool("get_component", { name: "Button" });
      assert.match(button, /Use one `primary` button per view/);
      assert.match(button, /^Story ids: components-button--\{primary,/m);
    });

    test("get_component preserves functions in examples", async () => {
      const table = await callTool("get_component", { name: "Table" });
      assert.match(table, /<Badge tone=/);
      assert.match(table, /Compact: Default with `density="compact"`/);
    });

    test("list_tokens and get_token find a token by the words of its name, and by its color in any theme", async () => {
      for (const prefix of ["muted text colour", "text.muted", "mutedText"]) assert.match(await callTool("list_tokens", { prefix }), /\|--color-text-muted\|/);
      for (const prefix of ["#60a5fa", "60a5fa;"]) {
        assert.match(await callTool("list_tokens", { prefix }), /^Nearest colors:\n- var\(--color-primary\): The same color in dark\n/);
      }
      assert.match((await server.call("get_token", { name: "textMuted" })).text, /Did you mean --color-text-muted\?/);
      assert.match((await server.call("get_token", { name: "rgb(96 165 250 / 50%)" })).text, /--color-primary\): The same color in dark, with another opacity/);
    });

    test("list_tokens omits palette tokens unless they are requested", async () => {
      const colors = await callTool("list_tokens", { category: "colors" });
      assert.match(colors, /^\|--color-background\|#f6f8fb\|#0f1826\|/m);
      assert.doesNotMatch(colors, /--color-blue-600/);
      assert.match(colors, /27 palette tokens/);
      for (const args of [{ category: "palette" }, { prefix: "blue" }]) {
        const paletteTokens = await callTool("list_tokens", args);
        assert.match(paletteTokens, /^\|--color-blue-600\|#1d63d8\|/m);
        assert.doesNotMatch(paletteTokens, /--color-primary/);
      }
    });

    test("get_token accepts every name format, and suggests a name for a typo", async () => {
      for (const name of ["--color-primary", "var(--color-primary)", "color.primary"]) {
        assert.match(await callTool("get_token", { name }), /Write: var\(--color-primary\)[^]*Value: #1d63d8\ndark: #60a5fa/);
      }
      const { isError, text } = await server.call("get_token", { name: "--color-primry" });
      assert.ok(isError);
      assert.match(text, /Did you mean --color-primary\?/);
    });

    test("get_guidelines returns all guidelines, or the sections that match topic", async () => {
      assert.match(await callTool("get_guidelines"), /# Theming/);
      const section = await callTool("get_guidelines", { topic: "dark mode" });
      assert.match(section, /data-theme="dark"/);
      assert.doesNotMatch(section, /Writing labels/);
    });

    test("check_code reports findings with their positions", async () => {
      assert.match(await callTool("check_code", CALLS.check_code), /^- 1:12 .*--color-primary/);
      assert.equal(await callTool("check_code", { filename: "a.css", code: "a { color: var(--color-primary) }" }), "No findings.");
    });
  });
}

test("palette tokens are listed when there are no semantic colour tokens", async (t) => {
  const from = writeTempDirectory({ "package.json": '{ "name": "ui" }', "tokens.css": ":root { --blue-600: #0a58ca; --space-1: 4px; }" });
  const callTool = createToolCaller(await startTestServer(t, { args: ["--from", from, ...LEAN_ARGS] }));
  assert.match(await callTool("list_tokens"), /\|--blue-600\|#0a58ca\|/);
});

describe("a token table component in a docs page is rendered as a Markdown table", () => {
  const css = ":root { --color-text: #111111; --space-1: 4px; } .dark { --color-text: #eeeeee; }";
  const code = `import { r } from "./jsx-runtime.js";
    function T({ category }) { return window.draw(category); }
    T.__docgenInfo = { displayName: "TokenTable" };
    function content(props) {
      const t = { h1: "h1", ...props.components };
      return r.jsxs(r.Fragment, { children: [r.jsx(t.h1, { children: "Colour" }), "\\n", r.jsx(T, { category: "color" })] });
    }
    export default function Page(props = {}) {
      const { wrapper } = { ...props.components };
      return wrapper ? r.jsx(wrapper, { ...props, children: r.jsx(content, { ...props }) }) : content(props);
    }`;
  const sources = {
    source: () => writeTempDirectory({
      "package.json": '{ "name": "ui" }',
      ".storybook/main.ts": 'export default { stories: ["../src/*.mdx"] };',
      ".storybook/preview.ts": 'import "../src/tokens.css";',
      "src/tokens.css": css,
      "src/TokenTable.tsx": "export const TokenTable = ({ category }) => window.draw(category);",
      "src/Colour.mdx": 'import { TokenTable } from "./TokenTable";\n\n<Meta title="Colour" />\n\n# Colour\n\n<TokenTable category="color" />\n',
    }),
    "a build": () => writeBuild({ css, chunks: [{ title: "Colour", code }] }),
  };
  for (const [kind, getDirectory] of Object.entries(sources)) {
    test(`on ${kind}`, async (t) => {
      const callTool = createToolCaller(await startTestServer(t, { args: ["--from", getDirectory(), ...LEAN_ARGS] }));
      const page = await callTool("get_guidelines", { topic: "Colour" });
      assert.match(page, /^\|--color-text\|#111111\|#eeeeee\|$/m);
      assert.doesNotMatch(page, /--space-1|<!--/);
    });
  }
});
