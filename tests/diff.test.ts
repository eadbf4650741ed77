// compare_versions, and the diff command.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { buildReactChunk, writeBuild, type Chunk } from "./support/fixtures.ts";
import { buildStorybook, connect, runCommand, serveDirectory } from "./support/index.ts";
import type { StaticServer } from "./support/static-server.ts";
import { assertHas, indexByName } from "./support/suite.ts";
import type { Session } from "./support/upstream.ts";

const buildProp = (name: string, overrides = {}) => ({ required: false, type: { name }, ...overrides });
const buildEnumProp = (...values: string[]) => buildProp("enum", { type: { name: "enum", value: values.map((value) => ({ value: `"${value}"` })) } });
const [STRING_PROP, REQUIRED_STRING_PROP] = [buildProp("string"), buildProp("string", { required: true })];

/** Builds a component with the prop `keep`, and with a prop `p` if `changedProp` is given. */
function buildComponentChunk(title: string, changedProp?: object, stories?: Record<string, object>): Chunk {
  return buildReactChunk(title, { props: { keep: { name: "keep", ...STRING_PROP }, ...(changedProp && { p: { name: "p", ...changedProp } }) } }, stories);
}

const CHANGED = { propsChanged: [{ name: "p" }] };
const PROPS: [title: string, before: object | undefined, after: object | undefined, breaking: boolean, details: object][] = [
  ["PropAdded", undefined, STRING_PROP, false, { propsAdded: ["p"] }],
  ["RequiredPropAdded", undefined, REQUIRED_STRING_PROP, true, { propsAdded: ["p"] }],
  ["PropRemoved", STRING_PROP, undefined, true, { propsRemoved: ["p"] }],
  ["NowRequired", STRING_PROP, REQUIRED_STRING_PROP, true, CHANGED],
  ["NowOptional", REQUIRED_STRING_PROP, STRING_PROP, false, CHANGED],
  ["OptionAdded", buildEnumProp("a", "b"), buildEnumProp("a", "b", "c"), false, CHANGED],
  ["OptionRemoved", buildEnumProp("a", "b", "c"), buildEnumProp("a", "b"), true, CHANGED],
  ["EnumOpened", buildEnumProp("a", "b"), STRING_PROP, false, CHANGED],
  ["StringClosed", STRING_PROP, buildEnumProp("a", "b"), true, CHANGED],
  ["Retyped", STRING_PROP, buildProp("number"), true, CHANGED],
  ["Widened", STRING_PROP, buildProp("string | number"), false, CHANGED],
  ["NowAList", STRING_PROP, buildProp("string[]"), true, CHANGED],
  ["NowAFunction", buildProp("boolean"), buildProp("() => void"), true, CHANGED],
  ["NodeNowString", buildProp("ReactNode"), STRING_PROP, true, CHANGED],
  ["StringNowNode", STRING_PROP, buildProp("ReactNode"), false, CHANGED],
  ["NewDefault", buildProp("number", { defaultValue: { value: "1" } }), buildProp("number", { defaultValue: { value: "2" } }), false, CHANGED],
  ["Deprecated", STRING_PROP, buildProp("string", { description: "@deprecated Use keep." }), false, CHANGED],
];

const OLD_BUILD = writeBuild({
  chunks: [
    ...PROPS.map(([title, oldProp]) => buildComponentChunk(title, oldProp)),
    ...["Same", "Removed", "Lab/Moved"].map((title) => buildComponentChunk(title)),
    buildComponentChunk("Reordered", buildEnumProp("a", "b")),
    buildComponentChunk("Stories", undefined, { Kept: {}, Old: {} }),
  ],
  css: ":root { --color-same: #ffffff; --color-changed: red; --space-gone: 4px }",
});
const NEW_BUILD = writeBuild({
  chunks: [
    ...PROPS.map(([title, , newProp]) => buildComponentChunk(title, newProp)),
    ...["Same", "Added", "Core/Moved"].map((title) => buildComponentChunk(title)),
    buildComponentChunk("Reordered", buildEnumProp("b", "a")),
    buildComponentChunk("Stories", undefined, { Kept: {}, New: {} }),
  ],
  css: ":root { --color-same: #fff; --color-changed: blue; --space-new: 8px }",
});

describe("compare_versions", () => {
  let base: StaticServer, target: StaticServer, server: Session, response: any, changes: Record<string, any>;
  before(async () => {
    [base, target] = await Promise.all([serveDirectory(OLD_BUILD, { base: "/v1" }), serveDirectory(NEW_BUILD, { base: "/v2" })]);
    server = await connect({ env: { STORYBOOK_BASE_URL: target.url } });
    response = await server.json("compare_versions", { baseUrl: base.url });
    changes = indexByName(response.changes, "component");
  });
  after(() => Promise.all([server.close(), base.close(), target.close()]));

  for (const [title, , , breaking, details] of PROPS) {
    test(`${title} is ${breaking ? "" : "not "}breaking`, () => assertHas(changes[title], { type: "modified", breaking, details }));
  }

  test("the target is the configured Storybook, and the summary counts the changes", () => {
    const modifiedCount = response.changes.filter(({ type }: any) => type === "modified").length;
    assertHas(response, { base: base.url, target: target.url, summary: { added: 2, removed: 2, modified: modifiedCount } });
  });

  test("removing a component is breaking; adding or moving one is not", () => {
    assertHas(changes, { Removed: { type: "removed", breaking: true }, Added: { type: "added", breaking: false }, "Lab/Moved": { breaking: false } });
  });

  test("adding or removing a story is not breaking", () => {
    assertHas(changes.Stories, { breaking: false, details: { variantsAdded: ["New"], variantsRemoved: ["Old"], propsChanged: undefined } });
  });

  test("unchanged components are omitted, regardless of option order", () => assertHas(changes, { Same: undefined, Reordered: undefined }));

  test("before and after are JSON strings", () => {
    const [{ before: oldJson, after: newJson }] = changes.OptionRemoved.details.propsChanged;
    assertHas([JSON.parse(oldJson), JSON.parse(newJson)], [{ options: ["a", "b", "c"], control: /./, typeSummary: /./ }, { options: ["a", "b"] }]);
  });

  test("only a removed token is breaking, and an equivalent value is not a change", () => {
    assertHas(response.tokenChanges, [
      { token: "--color-changed", type: "modified", breaking: false, before: "red", after: "blue" },
      { token: "--space-gone", type: "removed", breaking: true },
      { token: "--space-new", type: "added", breaking: false },
    ]);
  });

  test("targetUrl overrides the target, and components filters the changes", async () => {
    const args = { baseUrl: target.url, targetUrl: base.url };
    assertHas(await server.json("compare_versions", { ...args, components: ["added", "Same"] }), {
      summary: { added: 0, removed: 1, modified: 0 },
      changes: [{ component: "Added", type: "removed" }],
    });
    assertHas(await server.call("compare_versions", { ...args, components: ["Nothing"] }), { isError: true, text: /^NOT_FOUND: / });
  });

  test("a URL without a Storybook returns NOT_FOUND", async () => {
    assertHas(await server.call("compare_versions", { baseUrl: `${base.url}nothing/` }), { isError: true, text: /^NOT_FOUND: / });
  });
});

describe("diff", () => {
  const baseBuild = writeBuild({ chunks: [buildComponentChunk("One")] });

  test("exits with 1 on a breaking change, and lists each change", async () => {
    const { status, stdout } = await runCommand(["diff", OLD_BUILD, NEW_BUILD]);
    assert.equal(status, 1);
    for (const pattern of [/^- Removed \(breaking\)$/m, /^\+ Added$/m, /no longer accepts "c"/, /^- --space-gone.*\(breaking\)$/m, /\+ story New/]) assert.match(stdout, pattern);
  });

  test("exits with 0 when all changes are additions", async () => {
    const extendedBuild = writeBuild({ chunks: [buildComponentChunk("One", STRING_PROP), buildComponentChunk("Two")], css: ":root { --gap: 1px }" });
    assertHas(await runCommand(["diff", baseBuild, extendedBuild]), { status: 0, stdout: /3 changes, 0 breaking/ });
  });

  test("a removed token alone is breaking", async () => {
    assertHas(await runCommand(["diff", writeBuild({ chunks: [buildComponentChunk("One")], css: ":root { --gap: 1px }" }), baseBuild]), { status: 1 });
  });

  test("exits with 2 when a build or a component fails to load", async () => {
    assertHas(await runCommand(["diff", baseBuild, join(baseBuild, "nothing")]), { status: 2, stdout: "", stderr: /nothing/ });
    const invalidBuild = writeBuild({ chunks: [{ ...buildComponentChunk("One"), code: "export default {{" }] });
    assertHas(await runCommand(["diff", baseBuild, invalidBuild]), { status: 2, stdout: /Not compared: .*One.*0 breaking/s });
  });

  test("exits with 2 when tokens could not be compared", async () => {
    const [oldBuild, newBuild] = [1, 2].map(() => writeBuild({ chunks: [buildComponentChunk("One")], css: ":root { --gap: 1px }" }));
    rmSync(join(newBuild, "assets/iframe-a1b2c3d4.css"));
    assertHas(await runCommand(["diff", oldBuild, newBuild]), { status: 2, stdout: /Not compared/ });
  });

  test("removing a component's only prop exits with a non-zero status", async () => {
    assert.notEqual((await runCommand(["diff", baseBuild, writeBuild({ chunks: [buildReactChunk("One", { props: {} })] })])).status, 0);
  });

  test("identical builds have no changes", async () => {
    assertHas(await runCommand(["diff", buildStorybook("sb11"), buildStorybook("sb11")]), { status: 0, stdout: "0 changes, 0 breaking\n" });
  });

  for (const [from, to] of [["sb8-webpack", "sb10-vite"], ["sb10-vite", "sb11"], ["sb11", "sb8-webpack"]] as const) {
    test(`the same source built with ${from} and ${to} has no breaking changes`, async () => {
      const { status, stdout } = await runCommand(["diff", buildStorybook(from), buildStorybook(to)]);
      assert.equal(status, 0, stdout);
    });
  }
});
