// Expected values are taken from the example's source code.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { buildStorybook, SETUPS } from "./support/index.ts";
import { assertHas, indexByName, collapseWhitespace, startSuiteServer } from "./support/suite.ts";

/** Format of each prop: `name`, `!` if required, `:` and its options, `=` and its default value. */
const PROPS = {
  Alert: "tone:danger|info|success|warning=info title! children onDismiss",
  Avatar: "name! src size:lg|md|sm=md",
  Badge: "tone:danger|info|neutral|success|warning dot=false",
  Button: "variant:danger|ghost|primary|secondary size:lg|md|sm loading=false fullWidth=false block",
  Card: "heading footer",
  Dialog: "open! title! onClose! onConfirm confirmLabel=Confirm destructive=false size:md|sm=md children",
  Input: "label! hint error size:md|sm=md",
  Select: "label! options! size:md|sm=md",
  Spinner: "size:lg|md|sm=md label=Loading",
  Switch: "label! checked! onCheckedChange disabled=false",
  Table: "columns! rows! rowKey! caption density:comfortable|compact=comfortable",
  Tabs: "defaultValue! variant:line|pill=line onValueChange children",
  "Tabs.List": "label! children!",
  "Tabs.Trigger": "value! disabled=false children!",
  "Tabs.Panel": "value! children!",
};
const COMPONENT_NAMES = Object.keys(PROPS).filter((name) => !name.includes("."));

function formatProp({ name, required, options, defaultSummary }: any): string {
  const values = options ? `:${options.toSorted().join("|")}` : "";
  // Docgen tools differ in whether they quote string defaults.
  return name + (required ? "!" : "") + values + (defaultSummary ? `=${defaultSummary.replaceAll('"', "")}` : "");
}

const ARGS: [component: string, story: string, args: object][] = [
  ["Button", "Secondary", { children: "Cancel", variant: "secondary", size: "md" }],
  ["Button", "Loading", { children: "Save changes", variant: "primary", size: "md", loading: true }],
  ["Button", "All sizes", { children: "Save changes" }],
  ["Alert", "Warning", { tone: "warning", title: "Your trial ends today", children: "Add a payment method to keep your projects." }],
  ["Avatar", "Team", { name: "Platform Team", shape: "square", size: "lg" }],
  ["Badge", "Danger", { tone: "danger", dot: true, children: "Overdue" }],
  ["Switch", "Disabled", { label: "Renew automatically", checked: false, disabled: true }],
  ["Spinner", "Default", {}],
];

const USAGE: [component: string, story: string, code: RegExp][] = [
  ["Button", "Danger", /^<Button variant="danger">Delete invoice<\/Button>$/],
  ["Button", "All sizes", /size="sm">Save changes<\/Button>.*size="md".*size="lg"/],
  ["Spinner", "Default", /^<Spinner \/>$/],
  ["Badge", "Success", /^<Badge tone="success" dot>Paid<\/Badge>$/],
  // TypeScript rejects a string literal where an enum is expected.
  ["Avatar", "Team", /shape=\{AvatarShape\.Square\}/],
  ["Card", "With Footer", /^<Card heading="Team plan" .*footer=\{<Button variant="secondary">Change plan/],
  ["Select", "Default", /options=\{\[.*"eur".*"US dollar".*\]\}/],
];

for (const setup of SETUPS) {
  describe(`the example built with ${setup}`, () => {
    const { call, json } = startSuiteServer(() => buildStorybook(setup));
    const getConfig = (component: string) => json("get_component_config", { component });
    const getProps = async (component: string) => indexByName((await getConfig(component)).argTypes);
    const getUsage = (componentName: string, variant?: string) => json("get_component_usage", { componentName, variant });

    for (const [component, propSpecs] of Object.entries(PROPS)) {
      test(`get_component_config returns the props of ${component}`, async () => {
        const [actual, expected] = [await getProps(component), propSpecs.split(" ")];
        assert.deepEqual(expected.map((prop) => formatProp(actual[prop.split(/\W/)[0]] ?? {})), expected);
        assert.ok(Object.keys(actual).length <= expected.length + 4, "inherited DOM attributes are not listed");
      });
    }

    test("props include types, descriptions and controls", async () => {
      assertHas(await getConfig("Button"), { exportName: "Button", description: /^Starts an action, such as saving/ });
      assertHas(await getProps("Button"), {
        loading: { typeSummary: "boolean", control: "boolean", description: "Shows a spinner and ignores clicks." },
        size: { control: "inline-radio" },
      });
      assertHas(await getProps("Table"), { rows: { typeSummary: "Row[]" }, columns: { typeSummary: "Column<Row>[]" } });
      assertHas(await getProps("Avatar"), { shape: { options: ["circle", "square"] } });
    });

    test("a deprecated prop includes its deprecation message", { skip: setup === "sb11" && "the build drops the tag" }, async () => {
      assertHas(await getProps("Button"), { block: { deprecated: /fullWidth/ }, fullWidth: { deprecated: undefined } });
    });

    test("argTypes from the preview config apply to each component", async () => {
      assertHas(await getProps("Card"), { className: { description: /^Extra classes for the root element/ } });
    });

    test("a compound component lists its parts", async () => {
      assertHas(await getConfig("Tabs"), { parts: ["Tabs.List", "Tabs.Trigger", "Tabs.Panel"] });
      assertHas(await getConfig("Tabs.Trigger"), { exportName: "Tabs.Trigger", description: "Selects one tab." });
    });

    for (const [component, story, args] of ARGS) {
      test(`get_component_config returns the args of ${component} / ${story}`, async () => {
        assert.deepEqual(indexByName((await getConfig(component)).stylePresets, "label")[story].args, args);
      });
    }

    test("a function arg is replaced by a marker, and the other args are preserved", async () => {
      const { args } = indexByName((await getConfig("Alert")).stylePresets, "label")["With a dismiss button"];
      assertHas(args, { tone: "success", title: "Payment received", onDismiss: { $: /./ } });
    });

    for (const [component, story, code] of USAGE) {
      test(`get_component_usage returns the code of ${component} / ${story}`, async () => {
        assert.match(collapseWhitespace((await getUsage(component, story)).primary.code), code);
      });
    }

    test("usage code comes from the meta's render function when the story has none", async () => {
      const { code, note } = (await getUsage("Tabs", "Pill")).primary;
      assert.match(collapseWhitespace(code), /^<Tabs defaultValue="invoices" variant="pill"/);
      // Only a manifest contains the source of a meta's render function.
      if (setup === "sb8-webpack" && note) assert.match(note, /render/);
      else assert.match(collapseWhitespace(code), /<Tabs.List label="Billing">.*<\/Tabs>$/);
    });

    test("every usage example passes validate_usage", async () => {
      for (const name of COMPONENT_NAMES) {
        for (const { code } of (await getUsage(name)).variants) {
          assert.deepEqual({ code, issues: (await json("validate_usage", { code })).issues }, { code, issues: [] });
        }
      }
    });

    test("fullExample imports the design system exports that it references", { skip: setup === "sb8-webpack" && "no import is known" }, async () => {
      for (const [component, story, name] of [["Card", "With Footer", "Badge"], ["Avatar", "Team", "AvatarShape"]]) {
        const { fullExample } = await getUsage(component, story);
        // An enum has no story, so a build does not record its module.
        assert.match(fullExample, new RegExp(name === "Badge" ? "import { .*Badge } from" : `Import unknown for: ${name}`));
      }
    });

    test("importHint is the package import, or a comment if the package is unknown", async () => {
      // Only a manifest names the package.
      const importHint = setup === "sb8-webpack" ? /^\/\/.*unknown/ : 'import { Card } from "@harbor/ui";';
      assertHas(await getUsage("Card"), { component: "Card", importHint, format: "tsx", primary: { name: "Outlined" } });
    });

    test("get_catalog_summary returns names, key props and truncated descriptions", async () => {
      const { components } = await json("get_catalog_summary");
      assert.deepEqual(components.map(({ name }: any) => name), COMPONENT_NAMES);
      const { Input } = indexByName(components);
      assert.equal(Input.description, "A labelled field for one line of text.");
      for (const prop of ["label: string (required)", "size: sm|md"]) assert.ok(Input.keyProps.includes(prop), prop);
      const truncated = await json("get_catalog_summary", { maxDescriptionLength: 20 });
      assert.ok(truncated.components.every(({ description }: any) => description.length <= 20));
    });

    test("list_components sorts by path and filters by query", async () => {
      assertHas(await json("list_components"), { components: COMPONENT_NAMES.map((name) => ({ name, path: `Components/${name}` })) });
      assertHas((await json("list_components", { query: "alert" })).components, [
        { category: "Components", variantCount: 3, variantNames: ["Info", "Warning", "With a dismiss button"] },
      ]);
    });

    test("list_stories paginates and filters by category, tags and query", async () => {
      const stories = await json("list_stories", { limit: 200 });
      assert.equal(stories.filter(({ metadata }: any) => metadata.storybookType === "story").length, 31);
      assert.deepEqual(await json("list_stories", { offset: 3, limit: 2 }), stories.slice(3, 5));
      for (const filter of [{ category: "Guidelines" }, { tags: ["dev", "unattached-mdx"] }, { query: "theming" }]) {
        assertHas(await json("list_stories", filter), [{ id: "guidelines-theming--docs", content: undefined }]);
      }
    });

    test("get_component resolves a title, last segment or id case-insensitively", async () => {
      for (const component of ["Components/Tabs", "components/tabs", "Tabs", "TABS", "components-tabs", "components-tabs--pill"]) {
        assert.equal((await json("get_component", { component })).path, "Components/Tabs", component);
      }
    });

    test("an unknown name returns NOT_FOUND with the available names", async () => {
      for (const [tool, args, text] of [
        ["get_component", { component: "Buton" }, /^NOT_FOUND: .*Button/],
        ["get_component_usage", { componentName: "Badge", variant: "Huge" }, /^NOT_FOUND: .*Neutral/],
        ["get_story", { storyId: "components-badge--huge" }, /^NOT_FOUND: /],
        ["get_story_section", { storyId: "guidelines-theming--docs", sectionId: "fonts" }, /^NOT_FOUND: .*dark-mode/],
      ] as const) {
        assertHas(await call(tool, args), { isError: true, text });
      }
    });

    test("get_story and get_story_metadata return a story's fields", async () => {
      const storyId = "components-button--danger";
      const commonFields = { id: storyId, slug: storyId, title: "Components/Button / Danger", category: "Components" };
      const metadata = { storybookType: "story", importPath: "./src/components/Button.stories.tsx" };
      assertHas(await json("get_story_metadata", { storyId }), { ...commonFields, extra: metadata });
      assertHas(await json("get_story", { storyId: "components/button--danger" }), {
        ...commonFields,
        metadata,
        description: "For actions that cannot be undone.",
        content: /Delete invoice/,
        sections: [{ id: "content", storyId }],
      });
    });

    test("an MDX page is converted to Markdown and split into sections at headings", async () => {
      const storyId = "guidelines-theming--docs";
      assertHas(await json("get_story", { storyId }), {
        content: /^# Theming\n\nEvery colour.*Use \*\*semantic\*\* colours.*\n- `--color-surface` is for/s,
        sections: ["setup", "choosing-a-colour", "spacing", "dark-mode"].map((id, order) => ({ id, order, storyId })),
      });
      assertHas(await json("get_story_section", { storyId, sectionId: "setup" }), {
        title: "Setup",
        content: 'Import the tokens once, at the root of your app:\n\n```tsx\nimport "@harbor/ui/tokens.css";\n```',
      });
      assertHas(await json("get_story", { storyId, maxContentLength: 100 }), { content: /^.{1,100}…$/s });
    });

    test("a component's overview is its MDX page", async () => {
      assertHas((await json("get_component", { component: "Button" })).overview, {
        storyId: "components-button--guidelines",
        content: /Use one `primary` button per view/,
        sections: [{ title: "When to use" }, { title: "Writing labels" }, { title: "Accessibility" }],
      });
      const withoutContent = await json("get_component", { component: "Button", includeOverviewContent: false });
      assert.equal(withoutContent.overview.content, undefined);
    });

    test("an autodocs page contains the description and the props", async () => {
      const { content } = await json("get_story", { storyId: "components-dialog--docs" });
      assert.match(content, /Interrupts people to confirm an action.*confirmLabel/s);
    });
  });
}
