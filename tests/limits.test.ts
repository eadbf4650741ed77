import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { buildMdxChunk, buildReactChunk, writeBuild } from "./support/fixtures.ts";
import { assertHas, startSuiteServer } from "./support/suite.ts";

const MAX_CHARS = 40_000;
const generateNames = (prefix: string, count: number) => Array.from({ length: count }, (_, n) => prefix + String(n).padStart(4, "0"));
// JSON escaping doubles the size of each quote.
const generateText = (sentenceCount: number) => 'It says "yes" or "no". '.repeat(sentenceCount);

const [WIDGETS, PROPS, STORIES] = [generateNames("Widget", 600), generateNames("prop", 500), generateNames("Case", 300)];
const [TOKENS, TOPICS] = [generateNames("--space-", 3000), generateNames("topic", 120)];

function writeLargeBuild(): string {
  const buildProps = (names: string[], type: object) =>
    Object.fromEntries(names.map((name) => [name, { name, type, required: false, description: generateText(10) }]));
  const iconType = { name: "enum", value: generateNames("icon-", 8000).map((name) => ({ value: `"${name}"` })) };
  return writeBuild({
    css: `:root{${TOKENS.map((name, n) => `${name}:${n + 1}px`).join(";")}}`,
    chunks: [
      ...WIDGETS.map((name) => buildReactChunk(`Kit/${name}`, { description: generateText(10), props: buildProps(["label"], { name: "string" }) })),
      buildReactChunk("Large/Grid", { props: buildProps(PROPS, { name: "string" }) }, Object.fromEntries(STORIES.map((name) => [name, { prop0000: generateText(10) }]))),
      buildReactChunk("Large/Icon", { description: generateText(5000), props: buildProps(["name"], iconType) }, { Basic: { data: generateText(5000), rows: generateNames("row", 9000) } }),
      buildReactChunk("Large/Sheet", {}, { Basic: Object.fromEntries(generateNames("cell", 5000).map((name) => [name, 1])) }),
      buildMdxChunk("Handbook", TOPICS.flatMap((topic): [string, string][] => [["h2", topic], ["p", `${generateText(60)}End of ${topic}.`]])),
      buildMdxChunk("Essay", [["h2", "all"], ["p", generateText(5000)]]),
    ],
  });
}

describe("a large Storybook", () => {
  const server = startSuiteServer(writeLargeBuild);

  async function callWithinLimit(tool: string, args: object = {}): Promise<any> {
    const { isError, text } = await server.call(tool, { ...args });
    assert.ok(text.length <= MAX_CHARS, `${tool} returned ${text.length} characters`);
    return isError ? { error: text } : JSON.parse(text);
  }

  async function fetchAllPages(tool: string, args: object): Promise<any[]> {
    const pages = [];
    for (let offset = 0; offset !== undefined; ) {
      const page = await callWithinLimit(tool, { ...args, offset });
      assert.ok(page.nextOffset === undefined || page.nextOffset > offset, "nextOffset increases");
      pages.push(page);
      offset = page.nextOffset;
    }
    return pages;
  }

  for (const name of ["Grid", "Icon", "Sheet"]) {
    for (const [tool, args] of Object.entries({
      get_component: { component: name },
      get_component_config: { component: name },
      get_component_usage: { componentName: name },
      get_story: { storyId: `large-${name.toLowerCase()}--${name === "Grid" ? "case-0000" : "basic"}` },
    })) {
      test(`${tool} for ${name} is within the size limit`, async () => assertHas(await callWithinLimit(tool, args), { error: undefined }));
    }
  }

  for (const [tool, args, listField, key, expected] of [
    ["list_components", { category: "Kit" }, "components", "name", WIDGETS],
    ["get_catalog_summary", { category: "Kit" }, "components", "name", WIDGETS],
    ["get_component_config", { component: "Grid" }, "argTypes", "name", PROPS],
    ["get_component_config", { component: "Grid" }, "stylePresets", "label", STORIES.map((name) => name.replace("Case", "Case "))],
    ["get_design_tokens", {}, "tokens", "name", TOKENS],
  ] as const) {
    test(`paginating ${tool} returns all ${listField} exactly once`, async () => {
      const pages = await fetchAllPages(tool, args);
      assert.deepEqual(pages.flatMap((page) => page[listField].map((entry: any) => entry[key])), expected);
    });
  }

  test("list_stories is not truncated below limit, and pagination returns every entry", async () => {
    assert.equal((await callWithinLimit("list_stories")).length, 50);
    const ids = new Set();
    for (let offset = 0; offset < 1000; offset += 200) {
      for (const { id } of await server.json("list_stories", { limit: 200, offset })) ids.add(id);
    }
    assert.equal(ids.size, WIDGETS.length + STORIES.length + 4);
  });

  test("a long page is truncated, and its sections remain readable", async () => {
    const storyId = "handbook--docs";
    assertHas(await callWithinLimit("get_story", { storyId }), { content: /…$/, note: /get_story_section/ });
    assertHas(await callWithinLimit("get_story_section", { storyId, sectionId: "topic0119" }), { content: /End of topic0119\.$/ });
    assertHas(await callWithinLimit("get_story_section", { storyId: "essay--docs", sectionId: "all" }), { content: /…$/ });
  });

  test("a truncated page lists all its sections", async () => {
    assertHas(await callWithinLimit("get_story", { storyId: "handbook--docs" }), { sections: TOPICS.map((id) => ({ id })) });
  });

  test("maxContentLength raises the size limit", async () => {
    const { content } = await server.json("get_story", { storyId: "handbook--docs", maxContentLength: 100_000 });
    assert.ok(content.length > 99_000 && content.length <= 100_001);
  });

  test("thousands of findings are truncated, with a note", async () => {
    assertHas(await callWithinLimit("validate_usage", { code: '<Icon name="x" />\n'.repeat(3000) }), { valid: false, note: /more/ });
    const drift = await callWithinLimit("find_token_drift", { code: "a { gap: 8px }\n".repeat(3000) });
    assertHas(drift, { summary: { exact: 3000 }, note: /more/ });
  });

  test("the response for thousands of unknown tags is within the size limit", async () => {
    await callWithinLimit("validate_usage", { code: generateNames("Stranger", 8000).map((name) => `<${name} />`).join("") });
  });

  test("error responses are within the size limit", async () => {
    for (const [tool, args] of Object.entries({
      get_component: { component: "Widget" },
      get_component_usage: { componentName: "Grid", variant: "Nothing" },
      get_story: { storyId: "x".repeat(50_000) },
    })) {
      assertHas(await callWithinLimit(tool, args), { error: /^[A-Z_]+: / });
    }
  });
});
