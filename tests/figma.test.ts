import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, SETUPS } from "./support/index.ts";
import { assertHas, startTestServer, startSuiteServer } from "./support/suite.ts";

const FIGMA_FILE_URL = "https://www.figma.com/design/HarborExampleFileKey00/Harbor";

const NAME_CASES: [figmaName: string, component: string, props: object, story?: string][] = [
  ["Button / Primary / Large", "Button", { variant: "primary", size: "lg" }, "components-button--primary"],
  ["button/danger", "Button", { variant: "danger" }, "components-button--danger"],
  ["Button, Size=Small, Loading=True, Full width=No", "Button", { size: "sm", loading: true, fullWidth: false }],
  ["Button / Type=Ghost", "Button", { variant: "ghost" }, "components-button--ghost"],
  ["❖ Badge / Success / Dot", "Badge", { tone: "success", dot: true }, "components-badge--success"],
  ["Avatar / Square", "Avatar", { shape: "square" }, "components-avatar--team"],
  // Segments that are not a prop or a valid value are omitted.
  ["Button / Tertiary / Hover / Size=Huge", "Button", {}],
  ["Input / Large", "Input", {}],
  ["Button / Icon=Small", "Button", {}],
];

for (const setup of SETUPS) {
  describe(`the example built with ${setup}`, () => {
    const { call, json } = startSuiteServer(() => buildStorybook(setup));
    const getMatch = async (args: Record<string, string>) => (await json("map_figma_component", args)).match;

    for (const [figmaName, storybookComponent, props, storyId] of NAME_CASES) {
      test(figmaName, async () => {
        const match = await getMatch({ figmaName });
        assertHas(match, { confidence: "high", storybookComponent, ...(storyId && { storyId }) });
        assert.deepEqual(match.suggestedProps, props);
      });
    }

    test("a path prefix or a synonym lowers the confidence", async () => {
      assertHas(await getMatch({ figmaName: "Forms / Select / Small" }), { confidence: "medium", storybookComponent: "Select", suggestedProps: { size: "sm" } });
      assertHas(await getMatch({ figmaName: "Modal" }), { confidence: "low", storybookComponent: "Dialog" });
    });

    test("a link is matched by file key and node id in every URL format", async () => {
      for (const figmaUrl of [`${FIGMA_FILE_URL}?node-id=12-34&t=abc`, "https://figma.com/file/HarborExampleFileKey00/Renamed?node-id=12%3A34"]) {
        assertHas(await getMatch({ figmaUrl }), { confidence: "high", storybookComponent: "Button" });
      }
      for (const figmaNodeId of ["12:34", "12-34"]) assertHas(await getMatch({ figmaNodeId }), { storybookComponent: "Button" });
    });

    test("a link takes precedence over a name, which becomes an alternative", async () => {
      const { match, alternatives } = await json("map_figma_component", { figmaUrl: `${FIGMA_FILE_URL}?node-id=12-34`, figmaName: "Badge" });
      assertHas([match, alternatives[0]], [{ storybookComponent: "Button" }, { storybookComponent: "Badge" }]);
    });

    test("another node, another file or an unknown name returns a null match", async () => {
      for (const figmaUrl of [FIGMA_FILE_URL, `${FIGMA_FILE_URL}?node-id=12-345`, "https://www.figma.com/design/Other/Harbor?node-id=12-34"]) {
        assert.equal(await getMatch({ figmaUrl }), null, figmaUrl);
      }
      assertHas(await json("map_figma_component", { figmaName: "Xylophone" }), { match: null, alternatives: [] });
    });

    test("empty input or a non-Figma URL is rejected", async () => {
      for (const args of [{}, { figmaName: " " }, { figmaUrl: "Button" }]) assertHas(await call("map_figma_component", args), { isError: true, text: /figmaUrl/ });
    });
  });
}

const buildDesignParameter = (nodeId: string): string => JSON.stringify({ type: "figma", url: `${FIGMA_FILE_URL}?node-id=${nodeId}` });

describe("story-level design links", () => {
  const tone = { name: "tone", type: { name: "enum", value: [{ value: '"calm"' }, { value: '"loud"' }] } };
  const code = `const C = () => null; C.__docgenInfo = ${JSON.stringify({ displayName: "Chip", props: { tone } })};
    export default { title: "Chip", component: C, parameters: { design: ${buildDesignParameter("1-1")} } };
    export const Calm = { args: { tone: "calm" } };
    export const Loud = { args: { tone: "loud", knob: 3 }, parameters: { design: [${buildDesignParameter("1-2")}, ${buildDesignParameter("1-3")}] } };
    export const Stale = { args: { tone: "gone" }, parameters: { design: ${buildDesignParameter("1-4")} } };`;
  const { json } = startSuiteServer(() => writeBuild({ chunks: [{ title: "Chip", stories: ["Calm", "Loud", "Stale"], code }] }));

  for (const [nodeId, storyId, props] of [["1-2", "chip--loud", { tone: "loud" }], ["1-3", "chip--loud", { tone: "loud" }], ["1-4", "chip--stale", {}]] as const) {
    test(`node ${nodeId} matches ${storyId}, with only valid props`, async () => {
      const { match } = await json("map_figma_component", { figmaUrl: `${FIGMA_FILE_URL}?node-id=${nodeId}` });
      assert.deepEqual([match.storyId, match.suggestedProps], [storyId, props]);
    });
  }
});

describe("titles that share a component", () => {
  const chunks = ["Guides/Responsive layout", "Layout/Box"].map((title) => buildReactChunk(title, { displayName: "Box" }));
  const { json } = startSuiteServer(() => writeBuild({ chunks }));

  test("the title that ends in the component's name is preferred", async () => {
    assertHas(await json("map_figma_component", { figmaName: "Box" }), { match: { storyId: "layout-box--basic" } });
  });
});

test("the mapping file", async (t) => {
  const mappings = [
    { figmaName: "CTA", storybookComponent: "Button", props: { variant: "primary" } },
    { figmaName: "CTA / Destructive", storybookComponent: "Components/Button", storyId: "components-button--danger", props: { variant: "danger" } },
    { figmaName: "Card", storybookComponent: "Alert", storyId: "components-alert--gone", props: { tone: "pink", colour: "red", title: "Note" } },
    { figmaName: "Badge", storybookComponent: "Removed" },
  ];
  const path = join(writeTempDirectory({ "figma.json": JSON.stringify(mappings) }), "figma.json");
  const { call, json } = await startTestServer(t, { args: ["--from", buildStorybook("sb10-vite")], env: { STORYBOOK_FIGMA_MAPPING: path } });
  const getMatch = async (figmaName: string) => (await json("map_figma_component", { figmaName })).match;

  await t.test("returns an exact match for the longest matching name", async () => {
    assertHas(await getMatch("cta / Large"), { confidence: "exact", storybookComponent: "Button", suggestedProps: { variant: "primary", size: "lg" } });
    assertHas(await getMatch("CTA/Destructive"), { confidence: "exact", storyId: "components-button--danger", suggestedProps: { variant: "danger" } });
  });
  await t.test("is overridden by a prop value in figmaName", async () => {
    assertHas(await getMatch("CTA / Ghost"), { suggestedProps: { variant: "ghost" } });
  });
  await t.test("takes precedence over a name and a link, and omits unknown stories and props", async () => {
    const match = (await json("map_figma_component", { figmaName: "Card", figmaUrl: `${FIGMA_FILE_URL}?node-id=12-34` })).match;
    assertHas(match, { storybookComponent: "Alert", storyId: "components-alert--info" });
    assert.deepEqual(match.suggestedProps, { title: "Note" });
  });
  await t.test("is reported when it references an unknown component", async () => {
    assertHas(await getMatch("Badge"), { confidence: "high", storybookComponent: "Badge" });
    assert.match((await call("map_figma_component", { figmaName: "Badge" })).text, /Removed/);
  });
  await t.test("returns CONFIGURATION_ERROR when it is invalid JSON", async () => {
    writeFileSync(path, "[{");
    assertHas(await call("map_figma_component", { figmaName: "CTA" }), { isError: true, text: /^CONFIGURATION_ERROR: STORYBOOK_FIGMA_MAPPING/ });
  });
});
