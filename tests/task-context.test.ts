import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, DESIGN_SYSTEM, runCommand } from "./support/index.ts";
import { startSuiteServer, startTestServer } from "./support/suite.ts";

const LEAN_ARGS = ["--tools", "lean"];
const TASK = "a list of invoices with a status, tabs for each year, and a chart";
const ICON_WORDS = ["Trash", "Pencil", "Home", "Gear", "Bell", "Star", "Lock", "Eye", "Plus", "Minus", "Globe", "Search"];

const listSections = (response: string): string[] => Array.from(response.matchAll(/^# ([\w.]+)/gm), ([, tag]) => tag);

function declarePackage(name: string, componentNames: string[], props = "size?: number"): Record<string, string> {
  const declarations = componentNames.map((component) => `export declare const ${component}: React.FC<{ ${props} }>;`);
  return {
    [`node_modules/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", types: "index.d.ts", peerDependencies: { react: "*" } }),
    [`node_modules/${name}/index.d.ts`]: ['import type * as React from "react";', ...declarations].join("\n"),
  };
}

const APPLICATION_FILES = {
  "package.json": JSON.stringify({ private: true, dependencies: { react: "19", "@acme/kit": "1", "@acme/icons": "1" } }),
  "src/App.tsx": 'import { Button } from "@acme/kit";\nexport const App = () => <Button />;',
  ...declarePackage("@acme/kit", ["Button", "Table", "Chip"]),
  ...declarePackage("@acme/icons", ICON_WORDS.map((word) => `Icon${word}`)),
};

for (const [kind, getDirectory] of Object.entries({ source: () => DESIGN_SYSTEM, "a build": () => buildStorybook("sb11") })) {
  describe(`get_task_context on ${kind}`, () => {
    const server = startSuiteServer(getDirectory, LEAN_ARGS);

    test("describes the components of the task, and not an unrelated one", async () => {
      const { text } = await server.call("get_task_context", { task: TASK });
      assert.deepEqual(["Table", "Badge", "Tabs", "Spinner"].map((name) => listSections(text).includes(name)), [true, true, true, false]);
      assert.match(text, /import \{ .*Table.* \} from "@harbor\/ui"/);
      assert.match(text, /Tabs\.List/);
      assert.match(text, /^- chart: no component$/m);
    });

    test("has the tokens and the guidelines that apply", async () => {
      const { text } = await server.call("get_task_context", { task: TASK });
      assert.match(text, /^- colors: .*var\(--color-primary\)/m);
      assert.doesNotMatch(text, /^- shadows:/m);
      assert.match(text, /Use one `primary` button per view/);
    });
  });
}

test("a response has at most 24,000 characters for a task that needs many large components", async (t) => {
  const names = ["Table", "Select", "Dialog", "Tabs", "Card", "Alert", "Menu", "Avatar", "Badge", "Tooltip", "Slider", "Switch"];
  const files = Object.assign({}, declarePackage("@acme/kit", []));
  files["node_modules/@acme/kit/index.d.ts"] += names.map((name) => {
    const props = Array.from({ length: 80 }, (_, index) => `/** ${"Ünïcode words. ".repeat(9)} */\n${name.toLowerCase()}Option${index}?: "first" | "second";`);
    return `\nexport declare const ${name}: React.FC<{\n${props.join("\n")} }>;`;
  }).join("");
  const { call } = await startTestServer(t, { args: ["--from", join(writeTempDirectory(files), "node_modules/@acme/kit"), ...LEAN_ARGS] });
  const { text } = await call("get_task_context", { task: names.join(", ") });
  assert.ok(text.length <= 24_000, `${text.length}`);
  assert.deepEqual(listSections(text), names);
});

async function getTaskContext(files: Record<string, string>, task: string): Promise<string> {
  return (await runCommand(["--from", join(writeTempDirectory(files), "node_modules/@acme/kit"), "get_task_context", task])).stdout;
}

test("a component that the task only suggests has one line, with its import and its required props", async () => {
  const files = declarePackage("@acme/kit", ["Pagination"], "total: number; siblingCount?: number");
  assert.match(await getTaskContext(files, "pagination"), /^# Pagination\n.*\n`total: number; siblingCount\?: number`$/m);
  assert.match(await getTaskContext(files, "a table"), /^`import \{ Pagination \} from "@acme\/kit";`\n- Pagination: `total: number`$/m);
});

test("the type of a required prop is declared for a component with one line", async () => {
  const files = declarePackage("@acme/kit", ["Pagination"], "range: PageRange");
  files["node_modules/@acme/kit/index.d.ts"] += "\ninterface PageRange { last: number }";
  assert.match(await getTaskContext(files, "a table"), /^- Pagination: `range: PageRange`\n```ts\ninterface PageRange \{ last: number \}$/m);
});

test("of many props, those that the task mentions are printed, with their types", async () => {
  const fillerProps = Array.from({ length: 40 }, (_, index) => `filler${index}?: ${index} | null;`).join("");
  const files = declarePackage("@acme/kit", ["Table"], `${fillerProps} onResizeColumn?: (change: Resize) => void`);
  files["node_modules/@acme/kit/index.d.ts"] += "\ninterface Resize { width: number }";
  assert.match(await getTaskContext(files, "a table whose columns resize"), /onResizeColumn\?: \(change: Resize\) => void[^]*^interface Resize \{ width: number \}$/m);
  assert.doesNotMatch(await getTaskContext(files, "a table"), /Resize/);
});

test("a prop has a description only if its name and type do not explain it", async () => {
  const props = "/** The text that is shown above. */ label?: string;\n/** Rows to render beyond the viewport, for smooth scrolling. */ overscan?: number";
  const text = await getTaskContext(declarePackage("@acme/kit", ["Table"], `\n${props}`), "a table");
  assert.match(text, /^`label\?: string; overscan\?: number \/\* Rows to render beyond the viewport \*\/`$/m);
});

test("a concept that is a part of its substitute is not reported as missing", async () => {
  const files = declarePackage("@acme/kit", []);
  files["node_modules/@acme/kit/index.d.ts"] += "export declare const Input: React.FC<{ id?: string }> & { TextArea: React.FC<{ rows?: number }> };";
  assert.match(await getTaskContext(files, "a text area"), /^- text area: Input$/m);
});

test("a specialized component is selected from a description without its name", async () => {
  const tasks = {
    BottomNavigation: "Home and Library fixed along the bottom",
    Cascader: "a venue picked by drilling from country to city",
    HoverCard: "a profile preview when you hover over a name",
    QRCode: "a code to scan",
    RadioCards: "pick one plan from large selectable boxes",
    SplitButton: "a Send button with an attached arrow",
  };
  const files = declarePackage("@acme/kit", Object.keys(tasks));
  for (const [name, task] of Object.entries(tasks)) assert.equal(listSections(await getTaskContext(files, task))[0], name);
});

describe("an application with an icon package that it does not import", () => {
  const directory = writeTempDirectory(APPLICATION_FILES);
  const server = startSuiteServer(() => directory, LEAN_ARGS);

  test("search_icons finds each of several meanings", async () => {
    const { text } = await server.call("search_icons", { query: "delete, settings, giraffe" });
    assert.match(text, /^- delete: IconTrash\n- settings: IconGear\n- giraffe: no icon matches\./);
    assert.match(text, /import \{ IconTrash, IconGear \} from "@acme\/icons";\n<IconTrash \/>/);
  });

  test("get_component describes an icon", async () => {
    for (const args of [{ name: "IconHome" }, { names: ["Button", "IconHome"] }]) {
      assert.match((await server.call("get_component", args)).text, /import \{ IconHome \} from "@acme\/icons"/);
    }
    assert.match((await server.call("get_component", { name: "IconGiraffe" })).text, /^NOT_FOUND/);
  });

  test("each subcommand prints the response of its tool", async () => {
    const calls: [string, string[], Record<string, unknown>][] = [
      ["get_task_context", ["edit", "a table"], { task: "edit a table" }],
      ["get_component", ["Button", "Chip"], { names: ["Button", "Chip"] }],
      ["search_icons", ["delete"], { query: "delete" }],
      ["list_components", [], {}],
      ["get_guidelines", [], {}],
      ["list_tokens", ["colors"], { category: "colors" }],
      ["check_code", [join(directory, "src/App.tsx")], { filename: join(directory, "src/App.tsx"), code: APPLICATION_FILES["src/App.tsx"] }],
    ];
    for (const [tool, words, args] of calls) {
      const { stdout, status } = await runCommand(["--from", directory, tool, ...words]);
      assert.deepEqual([tool, status, stdout.trimEnd()], [tool, 0, (await server.call(tool, args)).text.trimEnd()]);
    }
    assert.match((await runCommand(["--from", DESIGN_SYSTEM, "get_token", "--color-primary"])).stdout, /^# --color-primary/);
  });

  test("the full set returns the components and icons of a task", async (t) => {
    const { call } = await startTestServer(t, { args: ["--from", directory] });
    const task = "a table with a chart and a delete action";
    for (const [tool, args] of [["get_catalog_summary", { task }], ["get_story_context", { query: task }]] as const) {
      const response = JSON.parse((await call(tool, args)).text);
      assert.deepEqual(response.components.map(({ name }: { name: string }) => name), ["Table", "Button", "Chip"]);
      assert.deepEqual(response.withoutComponent, ["chart"]);
      assert.deepEqual(response.icons, [{ meaning: "delete", imports: ['import { IconTrash } from "@acme/icons";'], code: "<IconTrash />" }]);
    }
    assert.deepEqual(Object.keys(JSON.parse((await call("get_story_context", { query: "table" })).text)), ["query", "results"]);
  });
});

test("get_task_context omits the data of a tool that --without removes", async () => {
  const { stdout } = await runCommand(["--from", DESIGN_SYSTEM, "--without", "list_tokens", "get_task_context", TASK]);
  assert.match(stdout, /^# Table/m);
  assert.doesNotMatch(stdout, /^- colors:/m);
});
