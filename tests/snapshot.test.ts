// The `export` subcommand, and snapshots as a `--from` source.
import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { before, describe, test } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, DESIGN_SYSTEM, MISUSING_PAGE, ROOT, runCommand } from "./support/index.ts";
import { writeKitBuild } from "./support/serve.ts";
import { assertHas, indexByName, startTestServer } from "./support/suite.ts";
import { BEARER, startUpstream, interceptFile, respondWith, SECRET } from "./support/upstream.ts";

const MEMORY_OFF = { STORYBOOK_LOCAL_MEMORY: "off" };
const writeSnapshot = (text) => join(writeTempDirectory({ "snapshot.json": text }), "snapshot.json");
const readPageFile = (name) => readFileSync(join(MISUSING_PAGE, name), "utf8");
/** Replaces the directory path in compare_versions' `target`, because a snapshot does not record it. */
const redactTargetPath = (response) => ({ ...response, text: response.text.replace(/"target":"\/[^"]*"/, '"target":"local files"') });
const callTool = (from, tool, input = {}) => runCommand(["--from", from, "call", tool, JSON.stringify(input)]);

async function exportSnapshot(from, env = {}) {
  const { status, stdout, stderr } = await runCommand(["export", "--from", from], { env });
  assert.equal(status, 0, stderr);
  return stdout;
}

const CALLS = {
  full: ({ components, stories, previousUrl }) => [
    ...["get_catalog_summary", "list_components", "get_design_tokens", "get_story_instructions"].map((tool) => [tool, {}]),
    ...[...components, "Tabs.Trigger", "Buton"].flatMap((component) =>
      ["get_component", "get_component_config", "get_component_usage", "get_component_dependencies"].map((tool) => [tool, { component, componentName: component }]),
    ),
    ...stories.flatMap((storyId) => ["get_story", "get_story_metadata", "preview_story"].map((tool) => [tool, { storyId }])),
    ["list_stories", { limit: 200 }],
    ["search_stories", { query: "spacing of a dangerous buton" }],
    ["get_story_context", { query: "dark theme" }],
    ["get_story_section", { storyId: "guidelines-theming--docs", sectionId: "spacing" }],
    ["validate_usage", { code: readPageFile("Billing.tsx") }],
    ["find_token_drift", { code: readPageFile("Billing.tsx") }],
    ["find_token_drift", { code: readPageFile("billing.css"), filename: "billing.css", tolerance: 3 }],
    ["find_stories_by_source_file", { sourceFile: "src/components/Button.tsx" }],
    ["scaffold_story", { componentName: "Chip", componentSource: "export const Chip = (props: { on: boolean }) => null;" }],
    ["preview_story", { storyId: "components-button--primary", args: { size: "lg", nope: 1 }, globals: { theme: "dark" } }],
    ["map_figma_component", { figmaName: "Button / Primary" }],
    ["compare_versions", { baseUrl: previousUrl }],
  ],
  lean: ({ components }) => [
    ...["get_guidelines", "list_components", "list_tokens"].map((tool) => [tool, {}]),
    ...components.map((name) => ["get_component", { name }]),
    ["get_task_context", { task: "a settings form with a switch and a save button" }],
    ["search_icons", { query: "delete" }],
    ["get_token", { name: "--color-surface" }],
    ["check_code", { filename: "Billing.tsx", code: readPageFile("Billing.tsx"), fix: true }],
  ],
};

const ORIGINS = {
  "a build over HTTP": async (t) => (await startUpstream(t, undefined, buildStorybook("sb11"))).url,
  "a build directory": () => buildStorybook("sb8-webpack"),
  "a source directory": () => DESIGN_SYSTEM,
};
for (const [kind, getLocation] of Object.entries(ORIGINS)) {
  test(`a snapshot of ${kind} returns the same response as its origin for every tool`, async (t) => {
    const from = await getLocation(t);
    const text = await exportSnapshot(from);
    assert.ok(text.startsWith('{"format":"mcp-storybook-snapshot","version":1,'));
    assert.ok(!text.includes(ROOT));
    const callContext = { previousUrl: (await startUpstream(t, undefined, writeKitBuild())).url, components: [], stories: [] };
    for (const [toolSet, buildCalls] of Object.entries(CALLS)) {
      const [originServer, snapshotServer] = await Promise.all([from, writeSnapshot(text)].map((source) => startTestServer(t, { args: ["--from", source, "--tools", toolSet], env: MEMORY_OFF })));
      if (toolSet === "full") {
        callContext.components = (await originServer.json("list_components")).components.map(({ name }) => name);
        callContext.stories = (await originServer.json("list_stories", { limit: 200 })).map(({ id }) => id);
      }
      for (const { name } of (await originServer.client.listTools()).tools) {
        await t.test(`${toolSet} ${name}`, async () => {
          const inputs = buildCalls(callContext).filter(([tool]) => tool === name);
          assert.notEqual(inputs.length, 0, "CALLS has no entry for this tool");
          for (const [, input] of inputs) assert.deepEqual(await snapshotServer.call(name, input), redactTargetPath(await originServer.call(name, input)));
        });
      }
      for (const uri of ["storybook://stories", "storybook://tokens", "storybook://components"]) {
        assert.deepEqual(await snapshotServer.client.readResource({ uri }), await originServer.client.readResource({ uri }));
      }
    }
  });
}

test("export is byte-identical across directories, and when re-exporting a snapshot", async () => {
  const copies = [writeTempDirectory({}), writeTempDirectory({})];
  for (const copy of copies) {
    for (const entry of [".storybook", "package.json", "src", "tsconfig.json"]) cpSync(join(DESIGN_SYSTEM, entry), join(copy, entry), { recursive: true });
  }
  const [first, second] = await Promise.all(copies.map((copy) => exportSnapshot(copy)));
  assert.ok(first === second, "Two exports differ");
  assert.ok(first === (await exportSnapshot(writeSnapshot(first))), "Exporting a snapshot changes it");
});

describe("a snapshot contains", () => {
  test("no credentials, even if the site echoes them in an error", async (t) => {
    const site = await startUpstream(t, interceptFile("assets/kit-dial-a1b2c3d4.js", respondWith(404, {}, `No file for token-${SECRET}`)), writeKitBuild());
    const text = await exportSnapshot(`${site.url}?token=query-${SECRET}`, { ...BEARER, STORYBOOK_HEADERS: `{"X-Key": "header-${SECRET}"}` });
    assert.match(text, /Knob turns/);
    assert.ok(!text.includes(SECRET));
  });

  test("no access token of a story's Figma link, and nothing from local memory", async () => {
    const design = { type: "figspec", url: "https://www.figma.com/design/Key/Kit?node-id=1-2", accessToken: SECRET };
    const directory = writeTempDirectory({
      ".storybook/main.ts": 'export default { stories: ["../*.stories.tsx"] };',
      "Knob.stories.tsx": `const Knob = () => <i />; export default { component: Knob, parameters: ${JSON.stringify({ design })} }; export const Basic = {};`,
    });
    const env = { STORYBOOK_LOCAL_MEMORY: join(directory, "memory.json") };
    const input = JSON.stringify({ componentName: "Zanzibar", import: "@acme/ui", description: "Not deployed." });
    assertHas(await runCommand(["--from", directory, "call", "remember_component", input], { env }), { status: 0 });
    assert.doesNotMatch(await exportSnapshot(directory, env), new RegExp(`${SECRET}|Zanzibar`));
  });

  test("only the story file constants that a story references", async () => {
    const directory = writeTempDirectory({
      ".storybook/main.ts": 'export default { stories: ["../*.stories.tsx"] };',
      "Knob.tsx": "export const Knob = (props: { label: string }) => <i />;",
      "Knob.stories.tsx": `import { Knob } from "./Knob"; const UNUSED = "${SECRET}"; const WORD = "Volume"; const LABEL = WORD.toUpperCase();
        export default { component: Knob }; export const Basic = { render: () => <Knob label={LABEL} /> };`,
    });
    const text = await exportSnapshot(directory);
    assert.ok(!text.includes(SECRET));
    assertHas(await callTool(writeSnapshot(text), "get_component_usage", { componentName: "Knob" }), { stdout: /Volume/ });
  });

  test("no local path, even for files that fail to load", async () => {
    const build = writeKitBuild();
    rmSync(join(build, "assets/kit-dial-a1b2c3d4.js"));
    const source = writeTempDirectory({
      "package.json": '{ "name": "@acme/ui", "exports": "./src/index.ts" }',
      ".storybook/main.ts": 'export default { stories: ["../src/*.stories.tsx", "../src/*.mdx"] };',
      ".storybook/preview.ts": 'import "../src/missing.css";',
      "src/index.ts": 'export * from "./Knob"; export * from "./Dial";',
      "src/Knob.tsx": 'import type { Base } from "./missing"; export const Knob = (props: Base) => <i />;',
      "src/Knob.stories.tsx": 'import { Knob } from "./Knob"; export default { component: Knob }; export const Basic = {};',
      "src/Dial.tsx": "export const Dial = (",
      "src/Dial.stories.tsx": "export default {",
      "src/Page.mdx": "<Open",
      "src/tokens.json": "{",
    });
    const tokens = writeTempDirectory({ "tokens.json": '{ "a": { "$value": "{b}" }, "c": { "$type": "color", "$value": "#fff" } }' });
    for (const [directory, file] of [[build, ""], [source, ""], [tokens, "tokens.json"]]) {
      assert.doesNotMatch(await exportSnapshot(join(directory, file)), new RegExp(basename(directory)));
    }
  });
});

test("export prints nothing and fails if the source cannot be read", async (t) => {
  const { status, stdout } = await runCommand(["export", "--from", (await startUpstream(t, respondWith(403))).url]);
  assert.notEqual(status, 0);
  assert.equal(stdout, "");
});

const assertKnobLoads = async (from) => assertHas(await callTool(from, "get_component_config", { component: "Knob" }), { status: 0, stdout: /Knob turns.*loud/ });

describe("reading a snapshot", { concurrency: 2 }, () => {
  let text;
  before(async () => (text = await exportSnapshot(writeKitBuild())));

  const ENCODINGS = {
    "with a byte order mark, CRLF and indentation": () => `\uFEFF${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}\r\n`,
    "with its top-level keys in another order": () => JSON.stringify(Object.fromEntries(Object.entries(JSON.parse(text)).toReversed())),
    "with a field that a later release added": () => JSON.stringify({ ...JSON.parse(text), later: [1] }),
  };
  for (const [encoding, buildText] of Object.entries(ENCODINGS)) test(encoding, () => assertKnobLoads(writeSnapshot(buildText())));

  test("under any file name, including the names of other source types", async () => {
    for (const name of ["tokens.json", "components.json"]) await assertKnobLoads(join(writeTempDirectory({ [name]: text }), name));
  });

  test("from a URL, with credentials and in one request", async (t) => {
    const site = await startUpstream(t, undefined, writeTempDirectory({ "ui.json": text }));
    assertHas(await runCommand(["--from", `${site.url}ui.json`, "show", "Knob"], { env: BEARER }), { status: 0, stdout: /loud/ });
    assertHas(site.requests, [{ file: "ui.json", headers: { authorization: `Bearer token-${SECRET}` } }]);
  });

  test("merged with a token file that overrides it, with aliases in both directions", async () => {
    const origin = writeBuild({ chunks: [buildReactChunk("Kit/Knob", {})], css: ":root { --radius-sm: 3px; --radius-knob: var(--radius-sm); --radius-lg: 9px }" });
    const override = join(writeTempDirectory({ "override.css": ":root { --radius-sm: 7px; --radius-card: var(--radius-lg) }" }), "override.css");
    const getTokens = async (from) => JSON.parse((await runCommand(["--from", from, "--from", override, "call", "get_design_tokens"])).stdout).tokens;
    const merged = await getTokens(writeSnapshot(await exportSnapshot(origin)));
    for (const [name, value] of [["sm", /7px/], ["knob", /7px/], ["card", /9px/]] as const) assert.match(JSON.stringify(indexByName(merged)[`--radius-${name}`]), value);
    assert.deepEqual(merged, await getTokens(origin));
  });

  test("in diff, check and doctor", async () => {
    assertHas(await runCommand(["diff", writeSnapshot(text), writeKitBuild(["Knob"])]), { status: 1, stdout: /Dial/ });
    assertHas(await runCommand(["check", "--from", writeSnapshot(text), "--stdin-filename", "a.css", "-"], { stdin: "a { color: #123456 }" }), { stdout: /--color-brand/ });
    assertHas(await runCommand(["doctor", "--from", writeSnapshot(text)]), { status: 0, stdout: /snapshot/i });
  });

  const INVALID_SNAPSHOTS: Record<string, [() => string, RegExp]> = {
    "that is truncated": [() => text.slice(0, text.length / 2), /snapshot\.json/],
    "of a newer version": [() => '{"format":"mcp-storybook-snapshot","version":2,"components":7}', /version 2.*(newer|upgrade|update)|newer.*version 2/i],
    "with no version": [() => JSON.stringify({ ...JSON.parse(text), version: undefined }), /version/],
  };
  for (const [state, [buildText, reason]] of Object.entries(INVALID_SNAPSHOTS)) {
    test(`a snapshot ${state} is rejected with the reason`, async () => {
      const { status, stdout, stderr } = await callTool(writeSnapshot(buildText()), "list_components");
      assert.notEqual(status, 0);
      assert.match(stdout + stderr, reason);
    });
  }
});

// Users store snapshots, so never regenerate this fixture: add a new one when the format version increases.
test("a version 1 snapshot loads", async (t) => {
  const from = join(import.meta.dirname, "fixtures/snapshot-v1.json");
  const [server, leanServer] = await Promise.all(["full", "lean"].map((toolSet) => startTestServer(t, { args: ["--from", from, "--tools", toolSet], env: MEMORY_OFF })));
  const chip = await server.json("get_component_config", { component: "Chip" });
  assertHas(chip, { path: "Kit/Chip", description: /^A small label/, stylePresets: [{ args: { label: "Paid" } }, { args: { tone: "loud" } }] });
  assertHas(indexByName(chip.argTypes), { tone: { options: ["calm", "loud"], defaultSummary: /calm/ }, label: { required: true } });
  assertHas(await server.json("get_component_usage", { componentName: "Chip" }), { importHint: 'import { Chip } from "@acme/ui";' });
  assertHas(await server.json("get_component_dependencies", { componentName: "Chip" }), { dependents: [{ name: /Menu/ }] });
  assertHas(await server.json("get_story_section", { storyId: "guides-writing--docs", sectionId: "labels" }), { content: /Use nouns/ });
  assertHas(await server.call("map_figma_component", { figmaUrl: "https://www.figma.com/design/AcmeFileKey/Acme?node-id=1-2" }), { text: /"Chip".*Code Connect/ });
  assertHas(await server.call("find_stories_by_source_file", { sourceFile: "src/Chip.tsx" }), { text: /kit-chip--loud/ });
  assertHas(await leanServer.call("get_token", { name: "--color-surface" }), { text: /Cards[^]*#ffffff[^]*#111111/ });
  const code = 'import { Chip, Menu } from "@acme/ui";\n<><Chip tone="pink" colour="red" style={{ borderRadius: "8px" }} /><Menu.Item kind="link" /></>';
  const { text } = await leanServer.call("check_code", { filename: "a.tsx", code });
  for (const finding of [/pink/, /label/, /deprecated/, /href/, /--radius-md/]) assert.match(text, finding);
});

test("a snapshot contains no path outside the project and no unreferenced variable", async () => {
  const directory = writeTempDirectory({
    "private-name/base.css": ":root { --gap: 1rem }",
    "kit/package.json": JSON.stringify({ name: "kit", exports: "./Chip.tsx" }),
    "kit/.storybook/main.ts": 'export default { stories: ["../*.stories.tsx"] };',
    "kit/.storybook/preview.ts": 'import "../../private-name/base.css";',
    "kit/Chip.tsx": "export const Chip = (props: { items: string[] }) => null;",
    "kit/Chip.stories.tsx": `import { Chip } from "./Chip"; const items = ["shown"], unused = "kept back";
      export default { component: Chip }; export const Basic = { args: { items } };`,
  });
  const snapshot = await exportSnapshot(join(directory, "kit"));
  assert.match(snapshot, /const items = /);
  assert.doesNotMatch(snapshot, /private-name|kept back/);
});
