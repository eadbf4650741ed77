import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, beforeEach, describe, test, type TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { connect, runCommand } from "./support/index.ts";
import { assertHas, indexByName, startTestServer } from "./support/suite.ts";
import { startUpstream, openSession, respondWith, type Session } from "./support/upstream.ts";

const DEPLOYED = writeBuild({ chunks: [buildReactChunk("Components/Button", {})] });
const SOURCE = `export interface ChipProps {
  label: string; count?: number; selected?: boolean; tone?: "calm" | "loud";
  onRemove?: () => void; icon?: React.ReactNode; owner?: { id: string };
}
export const Chip = (props: ChipProps) => null;`;

const buildInput = (name: string) => ({ componentName: name, import: `import { ${name} } from "./${name}";`, description: `A ${name}.` });
const buildEntry = (name: string, overrides = {}) => ({ name, import: "", description: "", props: [], origin: "remember_component", createdAt: new Date().toISOString(), ...overrides });
const formatMemory = (...components: object[]): string => JSON.stringify({ version: 1, components }, null, 2);
const getNames = ({ components }: any): string[] => components.map(({ name }: any) => name);
const readText = (path: string): string => readFileSync(path, "utf8");
const writeMemoryFile = (text: string): string => join(writeTempDirectory({ "memory.json": text }), "memory.json");
const startServer = (t: TestContext, path: string) => startTestServer(t, { args: ["--from", DEPLOYED], env: { STORYBOOK_LOCAL_MEMORY: path } });

describe("one server", () => {
  const path = writeMemoryFile("");
  let server: Session;
  before(async () => {
    server = await connect({ args: ["--from", DEPLOYED], env: { STORYBOOK_LOCAL_MEMORY: path } });
  });
  beforeEach(() => writeFileSync(path, formatMemory()));
  after(() => server.close());
  const rememberComponent = (name: string, overrides = {}) => server.json("remember_component", { ...buildInput(name), ...overrides });
  const listPending = () => server.json("list_pending_components");

  test("a component is stored with its props, indented by two", async () => {
    const response = await rememberComponent("Chip", { componentSource: SOURCE, sourcePath: "src/Chip.tsx" });
    const props = [
      { name: "label", optional: false, kind: "string", type: "string", options: undefined },
      { name: "count", optional: true, kind: "number" },
      { name: "selected", kind: "boolean", options: undefined },
      { name: "tone", kind: "enum", type: '"calm" | "loud"', options: ["calm", "loud"] },
      { name: "onRemove", kind: "function" },
      { name: "icon", kind: "node" },
      { name: "owner", kind: "other" },
    ];
    const createdAt = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;
    assertHas(response, { stored: true, entry: { name: "Chip", description: "A Chip.", sourcePath: "src/Chip.tsx", origin: "remember_component", createdAt, props } });
    assert.equal(readText(path).trimEnd(), formatMemory(response.entry));
    assert.deepEqual((await listPending()).components, [{ ...response.entry, stale: false }]);
  });

  test("the same name replaces the entry, and forget_component reports whether it removed one", async () => {
    await rememberComponent("Chip", { componentSource: SOURCE, sourcePath: "src/Chip.tsx" });
    await rememberComponent("Chip", { description: "Newer." });
    assertHas(await listPending(), { components: [{ description: "Newer.", props: [], sourcePath: undefined }] });
    for (const removed of [true, false]) assert.deepEqual(await server.json("forget_component", { componentName: "Chip" }), { removed });
    assert.deepEqual(JSON.parse(readText(path)), { version: 1, components: [] });
  });

  test("a scaffold is remembered", async () => {
    assertHas(await server.json("scaffold_story", { componentName: "Chip", componentSource: SOURCE }), { remembered: true });
    assertHas(await listPending(), { components: [{ name: "Chip", origin: "scaffold_story" }] });
  });

  test("a pending component is in the catalog summary, and is validated", async () => {
    await rememberComponent("Chip", { componentSource: SOURCE });
    const { Button, Chip } = indexByName((await server.json("get_catalog_summary")).components);
    assertHas({ Button, Chip }, { Button: { source: undefined }, Chip: { source: "pending", import: buildInput("Chip").import } });
    assert.ok(Chip.keyProps.includes("tone: calm|loud"));
    const getIssueKinds = async (tag: string) => (await server.json("validate_usage", { code: `${buildInput("Chip").import}\n${tag}` })).issues.map(({ kind }: any) => kind).toSorted();
    assert.deepEqual(await getIssueKinds('<Chip label="a" tone="calm" count={2} selected />'), []);
    assert.deepEqual(await getIssueKinds('<Chip tone="lound" lable="a" />'), ["invalid_value", "unknown_prop"]);
    assert.deepEqual(await getIssueKinds("<Chip />"), ["missing_required_prop"]);
  });

  test("an entry with only a deployed name is hidden and never pruned; an old entry is marked stale", async () => {
    writeFileSync(path, formatMemory(buildEntry("Button"), buildEntry("Old", { createdAt: "2020-01-01T00:00:00.000Z" }), buildEntry("ButtonGroup")));
    assertHas(await listPending(), { components: [{ name: "Old", stale: true }, { name: "ButtonGroup", stale: false }] });
    await rememberComponent("Chip");
    assert.deepEqual(getNames(JSON.parse(readText(path))), ["Button", "Old", "ButtonGroup", "Chip"]);
  });

  test("unknown keys keep their exact text, at the top level, in entries and in props", async () => {
    const members = String.raw`"id": 12345678901234567890123, "ratio": 1.0, "huge": 1e999, "caf\u00e9": "\u00e9\/", "list": [ -0,1E2 ]`;
    const formatEntry = (name: string) => `{"name": "${name}", ${members}, "props": [{"name": "label", ${members}}]}`;
    writeFileSync(path, `{"version": 1, ${members}, "components": [${formatEntry("Chip")}, ${formatEntry("Other")}]}`);
    await rememberComponent("Chip", { componentSource: SOURCE });
    const text = readText(path);
    assert.ok(text.includes(formatEntry("Other")));
    for (const member of members.split(", ")) assert.equal(text.split(member).length - 1, 5, member);
    assertHas(JSON.parse(text).components[0], { description: "A Chip." });
  });

  test("the last of duplicate keys is used", async () => {
    writeFileSync(path, '{"version": 2, "version": 1, "components": [{"name": "First", "name": "Last"}]}');
    await rememberComponent("Chip");
    assert.deepEqual(getNames(await listPending()), ["Last", "Chip"]);
  });

  test("reading does not rewrite the file", async () => {
    const text = JSON.stringify({ components: [buildEntry("Chip")], version: 1 });
    writeFileSync(path, text);
    await Promise.all([listPending(), server.json("get_catalog_summary"), server.json("forget_component", { componentName: "Other" })]);
    assert.equal(readText(path), text);
  });

  test("unknown keys survive every kind of write", async () => {
    const untouched = buildEntry("Kept", { owner: { team: "é" }, props: [{ name: "a", optional: true, kind: "future", type: "X", since: 2 }] });
    const components = [untouched, buildEntry("Chip", { ticket: 7 }), buildEntry("Button"), buildEntry("Gone")];
    writeFileSync(path, JSON.stringify({ $schema: "./schema.json", version: 1, components, notes: [null, 1.5] }));
    await rememberComponent("Chip");
    await server.json("forget_component", { componentName: "Gone" });
    await listPending();
    const file = JSON.parse(readText(path));
    assert.deepEqual(Object.keys(file), ["$schema", "version", "components", "notes"]);
    assertHas(file, { $schema: "./schema.json", notes: [null, 1.5], components: [untouched, { description: "A Chip.", ticket: 7 }, { name: "Button" }] });
  });

  test("CRLF line endings are preserved, and a byte order mark is accepted", async () => {
    writeFileSync(path, `\uFEFF${formatMemory(buildEntry("Old")).replaceAll("\n", "\r\n")}`);
    await rememberComponent("Chip");
    assert.doesNotMatch(readText(path), /[^\r]\n/);
    assert.deepEqual(getNames(await listPending()), ["Old", "Chip"]);
  });

  for (const [condition, text, reason] of [
    ["is truncated", formatMemory(buildEntry("Button")).slice(0, -9), /not valid/],
    ["contains merge markers", `<<<<<<< HEAD\n${formatMemory(buildEntry("A"))}\n=======\n${formatMemory(buildEntry("B"))}\n>>>>>>> main\n`, /merge markers/],
    ["has a newer version", JSON.stringify({ version: 2, components: [buildEntry("Button")] }), /version 2/],
    ["is unrelated JSON", '{ "name": "my-package" }', /components/],
    ["has an invalid entry", formatMemory(buildEntry("Button"), { name: "Chip", props: "none" }), /components\[1\]/],
  ] as const) {
    test(`a file that ${condition} is reported, and never overwritten`, async () => {
      writeFileSync(path, text);
      for (const tool of ["remember_component", "list_pending_components", "forget_component"]) {
        const response = await server.call(tool, buildInput("Button"));
        assertHas(response, { isError: true, text: /^CONFIGURATION_ERROR: .*memory\.json/ });
        assert.match(response.text, reason);
      }
      const scaffold = await server.json("scaffold_story", { componentName: "Chip", componentSource: SOURCE });
      assert.equal(scaffold.remembered, false);
      const [summary, validation] = [await server.json("get_catalog_summary"), await server.json("validate_usage", { code: "<Chip />" })];
      for (const response of [scaffold, summary, validation]) assert.match(JSON.stringify(response), reason);
      assert.deepEqual(getNames(summary), ["Button"]);
      assert.equal(readText(path), text);
    });
  }

  test("sourcePath is a note, and is not read", async () => {
    const sourcePath = join(writeTempDirectory({ "Chip.tsx": SOURCE }), "Chip.tsx");
    assertHas(await rememberComponent("Chip", { sourcePath }), { entry: { props: [] } });
  });
});

describe("pruning", () => {
  const designSystem = writeTempDirectory({
    "package.json": JSON.stringify({ name: "@acme/ui", exports: "./index.tsx" }),
    "index.tsx": ["Button", "Card", "Link", "Tabs"].map((name) => `export const ${name} = (props: { size?: "sm" }) => <b />;`).join("\n"),
  });
  const text = formatMemory(
    buildEntry("Button", { import: "import { Button } from '@acme/ui'" }),
    buildEntry("Card", { import: 'import { Card } from "./checkout/Card";' }),
    buildEntry("Link", { import: 'import { Link } from "@acme/ui-next";' }),
    buildEntry("Tabs", { import: 'import { Tabs } from "./Tabs";', origin: "scaffold_story" }),
  );

  test("check and read-only tools hide deployed entries, and do not write the file", async (t) => {
    const path = writeMemoryFile(text);
    const env = { STORYBOOK_LOCAL_MEMORY: path };
    const server = await startTestServer(t, { args: ["--from", designSystem], env });
    assert.deepEqual(getNames(await server.json("list_pending_components")), ["Card", "Link"]);
    await server.json("get_catalog_summary");
    const code = 'import { Card } from "./checkout/Card";\n<Card size="checkout" />';
    assertHas(await server.json("validate_usage", { code }), { issues: [] });
    const cwd = writeTempDirectory({ "page.css": "a { display: block; }" });
    assertHas(await runCommand(["check", "--from", designSystem, "--fix", "."], { cwd, env }), { status: 0 });
    assert.equal(readText(path), text);
  });

  for (const [tool, addedNames] of [["remember_component", ["Chip"]], ["scaffold_story", ["Chip"]], ["forget_component", []]] as const) {
    test(`${tool} prunes only the entry with the deployed name and import source`, async (t) => {
      const path = writeMemoryFile(text);
      const server = await startTestServer(t, { args: ["--from", designSystem], env: { STORYBOOK_LOCAL_MEMORY: path } });
      await server.json(tool, { ...buildInput("Chip"), componentSource: SOURCE });
      assert.deepEqual(getNames(JSON.parse(readText(path))), ["Card", "Link", "Tabs", ...addedNames]);
    });
  }
});

test("the file and its directory appear at the first write, not before", async (t) => {
  const cwd = writeTempDirectory({});
  const server = await startTestServer(t, { cwd, args: ["--from", DEPLOYED] });
  assert.deepEqual(await server.json("list_pending_components"), { components: [] });
  await server.json("forget_component", { componentName: "Chip" });
  assert.deepEqual(readdirSync(cwd), []);
  await server.json("remember_component", buildInput("Chip"));
  assert.deepEqual(readdirSync(join(cwd, ".storybook-mcp")), ["memory.json"]);
});

test("with the memory file disabled, a scaffold writes nothing", async (t) => {
  const cwd = writeTempDirectory({});
  const server = await startTestServer(t, { cwd, args: ["--from", DEPLOYED], env: { STORYBOOK_LOCAL_MEMORY: "Off" } });
  assertHas(await server.json("scaffold_story", { componentName: "Chip", componentSource: SOURCE }), { remembered: false });
  assert.deepEqual(readdirSync(cwd), []);
});

for (const [condition, intercept] of Object.entries({ "is down": respondWith(503), "returns 401": respondWith(401), "returns 404": respondWith(404), "returns invalid JSON": respondWith(200, {}, "{") })) {
  test(`while the Storybook ${condition}, nothing is pruned and remembering works`, async (t) => {
    const path = writeMemoryFile(formatMemory(buildEntry("Button")));
    const server = await openSession(t, await startUpstream(t, intercept, DEPLOYED), { STORYBOOK_LOCAL_MEMORY: path, STORYBOOK_MAX_RETRIES: "0" });
    await server.json("remember_component", buildInput("Chip"));
    await server.call("get_catalog_summary");
    assert.deepEqual(getNames(await server.json("list_pending_components")), ["Button", "Chip"]);
    assert.deepEqual(getNames(JSON.parse(readText(path))), ["Button", "Chip"]);
  });
}

test("concurrent writes by two servers lose no update", async (t) => {
  const removed = Array.from({ length: 20 }, (_, index) => `Removed${index}`);
  const added = Array.from({ length: 40 }, (_, index) => `Added${index}`);
  const path = writeMemoryFile(formatMemory(buildEntry("Button"), ...removed.map((name) => buildEntry(name))));
  const servers = await Promise.all([startServer(t, path), startServer(t, path)]);
  await Promise.all([
    ...added.map((name, index) => servers[index % 2].json("remember_component", buildInput(name))),
    ...removed.map((componentName, index) => servers[index % 2].json("forget_component", { componentName })),
    ...servers.map((server) => server.json("list_pending_components")),
  ]);
  assert.deepEqual(getNames(JSON.parse(readText(path))).toSorted(), [...added, "Button"].toSorted());
});

test("SIGKILL during a write leaves the file valid, and does not block the next server", async (t) => {
  // The file is large, so that the kill can happen during a write.
  const old = Array.from({ length: 400 }, (_, index) => buildEntry(`Old${index}`, { description: "x".repeat(10_000) }));
  const path = writeMemoryFile(formatMemory(...old));
  const [killedServer, nextServer] = await Promise.all([startServer(t, path), startServer(t, path)]);
  const confirmed = getNames({ components: old });
  const writing = (async () => {
    for (let index = 0; ; index++) confirmed.push((await killedServer.json("remember_component", buildInput(`New${index}`))).entry.name);
  })().catch(() => {});
  for (const end = Date.now() + 10_000; Date.now() < end && !(confirmed.length > old.length && readdirSync(join(path, "..")).length > 1); ) await setTimeout(1);
  process.kill((killedServer.client.transport as any).pid, "SIGKILL");
  await writing;

  assert.deepEqual(getNames(JSON.parse(readText(path))).slice(0, confirmed.length), confirmed);
  await nextServer.json("remember_component", buildInput("Later"));
  assert.deepEqual(getNames(JSON.parse(readText(path))).filter((name) => confirmed.includes(name) || name === "Later"), [...confirmed, "Later"]);
  assert.deepEqual(readdirSync(join(path, "..")), ["memory.json"]);
});
