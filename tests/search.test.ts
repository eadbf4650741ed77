import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { buildMdxChunk, buildReactChunk, writeBuild } from "./support/fixtures.ts";
import { buildStorybook, SETUPS } from "./support/index.ts";
import { assertHas, startSuiteServer } from "./support/suite.ts";

const getComponentName = ({ storyTitle }: any): string => storyTitle.split(" / ")[0].split("/").at(-1);

/** The expected top result of each query, by kind of match. */
const EXPECTED_TOP_RESULTS = {
  names: { button: "Button", TABS: "Tabs", "Components/Card": "Card", theming: "Theming" },
  stems: { badges: "Badge", switching: "Switch", tables: "Table" },
  typos: { buton: "Button", dailog: "Dialog", spiner: "Spinner", avatr: "Avatar", mdoal: "Dialog" },
  synonyms: { modal: "Dialog", toggle: "Switch", dropdown: "Select", loader: "Spinner", chip: "Badge", banner: "Alert", "text field": "Input" },
  descriptions: { "confirm an action": "Dialog", "picture or initials": "Avatar", "turn a setting on or off": "Switch" },
  props: { onCheckedChange: "Switch", rowKey: "Table", "full width": "Button", density: "Table" },
};

for (const setup of SETUPS) {
  describe(`searching the example built with ${setup}`, () => {
    const { json } = startSuiteServer(() => buildStorybook(setup));
    const searchStories = async (query: string, limit?: number) => (await json("search_stories", { query, limit })).results;
    const getContext = async (query: string, options = {}) => (await json("get_story_context", { query, ...options })).results;

    for (const [condition, expected] of Object.entries(EXPECTED_TOP_RESULTS)) {
      test(`ranks the expected result first for ${condition}`, async () => {
        const actual: Record<string, string> = {};
        for (const query of Object.keys(expected)) actual[query] = (await searchStories(query, 1)).map(getComponentName).join();
        assert.deepEqual(actual, expected);
      });
    }

    test("a natural-language question returns each relevant component", async () => {
      const query = "how do I show a list of invoices with a status?";
      for (const results of [await searchStories(query, 3), await getContext(query, { maxResults: 3 })]) {
        for (const name of ["Table", "Badge"]) assert.ok(results.map(getComponentName).includes(name), results.map(getComponentName).join());
      }
    });

    test("a story is found by its name", async () => {
      assertHas(await searchStories("ghost button", 1), [{ storyId: "components-button--ghost", storyTitle: "Components/Button / Ghost" }]);
    });

    test("a section is found, and its context is the section's content", async () => {
      const result = { storyId: "guidelines-theming--docs", sectionId: "dark-mode", sectionTitle: "Dark mode" };
      assertHas(await searchStories("dark mode", 1), [{ ...result, snippet: /data-theme/ }]);
      const { content } = await json("get_story_section", result);
      assertHas(await getContext("dark mode", { maxResults: 1 }), [{ ...result, content }]);
    });

    test("results are unique, sorted by a score in (0, 1], and readable by id", async () => {
      const results = await searchStories("button action label", 100);
      const scores = results.map(({ score }: any) => score);
      assert.deepEqual(scores, scores.toSorted((a: number, b: number) => b - a));
      assert.ok(scores[0] <= 1 && scores.at(-1) > 0, scores.join());
      assert.equal(new Set(results.map(({ storyId, sectionId }: any) => `${storyId}#${sectionId}`)).size, results.length);
      for (const result of results) await json(result.sectionId ? "get_story_section" : "get_story", result);
    });

    test("storyId restricts the context to one page", async () => {
      for (const storyId of ["guidelines-theming--docs", "components-button--guidelines"]) {
        const results = await getContext("danger", { storyId });
        assert.deepEqual([...new Set(results.map((result: any) => result.storyId))], [storyId]);
      }
      await assert.rejects(getContext("danger", { storyId: "nothing" }), /NOT_FOUND: /);
    });

    test("a query without matches returns no results", async () => {
      for (const query of ["xylophone", "?!", ".*", "日本語"]) assert.deepEqual(await searchStories(query), [], query);
    });
  });
}

describe("searching a large Storybook", () => {
  const chunks = [
    ...Array.from({ length: 30 }, (_, index) => buildReactChunk(`Widgets/Widget${index}`, { description: "A widget." })),
    buildReactChunk("Forms/DateRangePicker", {}),
    buildReactChunk("Forms/Checkbox", {}),
    buildReactChunk("People/Avatar", {}),
    buildReactChunk("People/AvatarGroup", { description: "Stacks avatars.", props: { avatars: { description: "Each avatar.", type: { name: "Avatar[]" } } } }),
    buildReactChunk("Overlays/Modal", {}),
    buildReactChunk("Overlays/Dialog", {}),
    buildReactChunk("表单/按钮", { description: "用于提交表单的按钮。" }),
    { title: "Forms/Broken", stories: ["Basic"], code: "export default {{" },
    buildMdxChunk("Guides/Voice", [["h2", "Tone"], ["p", `${"Be plain. ".repeat(600)}Avoid jargon.`]]),
  ];
  const { json } = startSuiteServer(() => writeBuild({ chunks }));
  const getTopResult = async (query: string) => (await json("search_stories", { query, limit: 1 })).results.map(getComponentName).join();

  test("the default limits are 20 results and 5 passages", async () => {
    assert.equal((await json("search_stories", { query: "widget" })).results.length, 20);
    assert.equal((await json("get_story_context", { query: "widget" })).results.length, 5);
  });

  for (const [condition, query, name] of [
    ["camel case is split", "date range", "DateRangePicker"],
    ["a name is found in lower case", "daterangepicker", "DateRangePicker"],
    ["words are joined", "check box", "Checkbox"],
    ["an exact name ranks above a longer name", "Avatar", "Avatar"],
    ["a name prefix matches", "checkb", "Checkbox"],
    ["a name ranks above its synonym", "modal", "Modal"],
    ["a name ranks above its synonym", "dialog", "Dialog"],
    ["text without spaces is searched", "提交", "按钮"],
    ["a component that fails to load is found by name", "broken", "Broken"],
  ]) {
    test(`${condition}: ${query}`, async () => assert.equal(await getTopResult(query), name));
  }

  test("a snippet contains the match", async () => {
    assertHas((await json("search_stories", { query: "jargon" })).results, [{ snippet: /^.{1,200}jargon/ }]);
  });

  test("a long passage is truncated to 4,000 characters around the match", async () => {
    const [{ content }] = (await json("get_story_context", { query: "jargon" })).results;
    assert.ok(content.length <= 4000);
    assert.ok(content.includes("Avoid jargon"), "the match was truncated");
  });
});
