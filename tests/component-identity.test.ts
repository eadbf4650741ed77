import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test, type TestContext } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { indexByName, startTestServer } from "./support/suite.ts";

type Files = Record<string, string>;

const ACME_TITLE = "Exports/@acme/kit/Chip";
const OTHER_TITLE = "Exports/@other/kit/Chip";
const EXPECTED_TONES = { [ACME_TITLE]: ["calm", "loud"], [OTHER_TITLE]: ["warm", "cool"] };

function buildPackage(scope: string, source: string): Files {
  const directory = `node_modules/@${scope}/kit`;
  return {
    [`${directory}/package.json`]: JSON.stringify({ name: `@${scope}/kit`, exports: { ".": "./index.tsx" } }),
    [`${directory}/index.tsx`]: source,
  };
}

function renderChip(tones: string[]): string {
  return `export const Chip = (props: { tone?: ${tones.map((tone) => `"${tone}"`).join(" | ")} }) => <i />;`;
}

const ACME = buildPackage("acme", renderChip(EXPECTED_TONES[ACME_TITLE]));
const OTHER = buildPackage("other", renderChip(EXPECTED_TONES[OTHER_TITLE]));

function buildFromArgs(directory: string, scopes: string[]): string[] {
  return scopes.flatMap((scope) => ["--from", join(directory, `node_modules/@${scope}/kit`)]);
}

async function listTitles(t: TestContext, args: string[]): Promise<string[]> {
  const server = await startTestServer(t, { args });
  return (await server.json("list_components")).components.map(({ path }: { path: string }) => path);
}

async function assertBothChipsAreReachable(t: TestContext, args: string[]): Promise<void> {
  const server = await startTestServer(t, { args });
  for (const [title, tones] of Object.entries(EXPECTED_TONES)) {
    const { path, argTypes } = await server.json("get_component_config", { component: title });
    assert.deepEqual([path, indexByName(argTypes).tone.options], [title, tones]);
  }
  const ambiguous = await server.call("get_component_config", { component: "Chip" });
  assert.ok(ambiguous.isError);
  assert.ok(ambiguous.text.endsWith(`${ACME_TITLE}, ${OTHER_TITLE}`), ambiguous.text);

  const leanServer = await startTestServer(t, { args: [...args, "--tools", "lean"] });
  const { text } = await leanServer.call("list_components");
  assert.ok(text.includes(`- Chip: (${ACME_TITLE})\n- Chip: (${OTHER_TITLE})`), text);
}

describe("two packages that export different components with one name", () => {
  const directory = writeTempDirectory({
    ...ACME,
    ...OTHER,
    "package.json": "{}",
    "valid.tsx": `import { Chip } from "@acme/kit"; import { Chip as OtherChip } from "@other/kit";
      export const page = <><Chip tone="loud" /><OtherChip tone="warm" /></>;`,
    "invalid.tsx": `import { Chip } from "@other/kit"; export const page = <Chip tone="loud" />;`,
  });
  const args = buildFromArgs(directory, ["other", "acme"]);

  test("are listed under titles that include the import specifier", async (t) => {
    assert.deepEqual(await listTitles(t, args), [ACME_TITLE, OTHER_TITLE]);
  });

  test("are each reachable by title", (t) => assertBothChipsAreReachable(t, args));

  test("are each checked against the package in the import", async () => {
    const valid = await runCommand([...args, "check", "valid.tsx"], { cwd: directory });
    const invalid = await runCommand([...args, "check", "invalid.tsx"], { cwd: directory });
    assert.deepEqual([valid.status, invalid.status], [0, 1], valid.stdout + invalid.stdout);
  });

  test("stay distinct in a snapshot", async (t) => {
    const exported = await runCommand([...args, "export"]);
    assert.equal(exported.status, 0, exported.stderr);
    const snapshotPath = join(writeTempDirectory({ "snapshot.json": exported.stdout }), "snapshot.json");
    await assertBothChipsAreReachable(t, ["--from", snapshotPath]);
  });

  test("stay distinct in one monorepo", async (t) => {
    const files: Files = {
      "package.json": "{}",
      ".storybook/main.ts": `export default { framework: "@storybook/react-vite", stories: ["../packages/**/*.stories.tsx"] };`,
    };
    for (const [scope, title] of [["acme", ACME_TITLE], ["other", OTHER_TITLE]] as const) {
      files[`packages/${scope}/package.json`] = JSON.stringify({ name: `@${scope}/kit`, exports: { ".": "./index.tsx" } });
      files[`packages/${scope}/index.tsx`] = `${renderChip(EXPECTED_TONES[title])} export const Card = () => <i />;`;
      files[`packages/${scope}/Card.stories.tsx`] =
        `import { Card } from "./index"; export default { title: "${scope}/Panel", component: Card }; export const Basic = {};`;
    }
    await assertBothChipsAreReachable(t, ["--from", writeTempDirectory(files)]);
  });
});

test("a re-exported declaration is listed once, under an unqualified title", async (t) => {
  const directory = writeTempDirectory({ ...ACME, ...buildPackage("other", `export { Chip } from "@acme/kit";`) });
  assert.deepEqual(await listTitles(t, buildFromArgs(directory, ["acme", "other"])), ["Exports/Chip"]);
});

test("two component lists with different imports keep both components", async (t) => {
  const args = ["acme", "other"].flatMap((scope) => {
    const list = JSON.stringify({ Chip: { import: `import { Chip } from "@${scope}/kit";` } });
    return ["--from", join(writeTempDirectory({ "components.json": list }), "components.json")];
  });
  assert.deepEqual(await listTitles(t, args), ["@acme/kit/Chip", "@other/kit/Chip"]);
});

test("an element that each of two components with its tag rejects is invalid", async (t) => {
  const chunks = [
    buildReactChunk("Reports/Stat", { props: { trend: { required: false, type: { name: "enum", value: [{ value: '"up"' }, { value: '"down"' }] } } } }),
    buildReactChunk("Panels/Stat", { props: { item: { required: true, type: { name: "string" } } } }),
  ];
  const { json } = await startTestServer(t, { args: ["--from", writeBuild({ chunks })] });
  const validate = async (code: string) => (await json("validate_usage", { code })).valid;
  assert.deepEqual([await validate('<Stat trend="sideways" />'), await validate('<Stat trend="up" />'), await validate('<Stat item="a" />')], [false, true, true]);
});
