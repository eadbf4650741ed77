import assert from "node:assert/strict";
import { globSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, test, type TestContext } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, connect, launchBrowser, serveDirectory, SETUPS } from "./support/index.ts";
import { copyExample, type Project } from "./support/project.ts";
import { assertHas, indexByName, collapseWhitespace, startTestServer } from "./support/suite.ts";

/** New components, by name. */
const SOURCES: Record<string, string> = {
  Meter: `
    import type { ReactNode } from "react";
    export interface MeterProps {
      label: string; value: number; tone?: "calm" | "loud"; striped?: boolean; onReset?: () => void; footer?: ReactNode;
    }
    export const Meter = ({ label, value, tone = "loud" }: MeterProps) => <p className={tone}>{label} {value}</p>;`,
  // Options that are not valid identifiers, or that collide with each other or with a name in the generated file.
  Heading: `
    type Props = { size: "sm" | "2xl" | "default" | "x-l" | "xl"; level?: 1 | 2; role?: "meta" | "story" | "heading" | "sm" };
    export default function Heading({ size }: Props) { return <h1>{size}</h1>; }`,
  Chip: `
    import { cva, type VariantProps } from "class-variance-authority";
    import type { HTMLAttributes, ReactNode } from "react";
    export enum ChipShape { Round = "round", Square = "square" }
    const chip = cva("chip", { variants: { tone: { info: "a", danger: "b" } }, defaultVariants: { tone: "info" } });
    export interface ChipProps extends HTMLAttributes<HTMLElement>, VariantProps<typeof chip> {
      shape: ChipShape; children: ReactNode; "aria-label": string;
    }
    export const Chip = ({ tone, children }: ChipProps) => <b className={chip({ tone })}>{children}</b>;`,
  Picker: `
    export interface PickerProps<T> { items: T[]; onPick(item: T): void; range: { from: number }; open: boolean }
    export function Picker<T>({ items }: PickerProps<T>) { return <p>{items.length} items</p>; }`,
  // Each value is used, so a placeholder would throw.
  Agenda: `
    import type { ComponentType, ReactElement } from "react";
    interface Slot { id: string; at: Date; owner: { name: string }; kind: "call" | "visit" }
    type AgendaProps = { icon: ComponentType<{ size?: number }>; span: [Date, Date]; slots: Slot[]; format(slot: Slot): string; badge: ReactElement };
    export function Agenda({ icon: Icon, span, slots, format, badge }: AgendaProps) {
      return <p><Icon />{badge}{span[1].getFullYear()}{slots[0]!.owner.name}{format(slots[0]!).trim()}</p>;
    }`,
  Field: `
    import type { ComponentProps } from "react";
    export const Field = (props: ComponentProps<"input">) => <input {...props} />;`,
  Note: `
    import type { HTMLAttributes } from "react";
    export const Note = (props: HTMLAttributes<HTMLElement>) => props.children ? <p {...props} /> : null;`,
  Rule: "export const Rule = () => <hr />;",
};

/** Components whose scaffolds are type-checked but not built, so that an invalid scaffold does not fail the build. */
const TYPE_CHECK_ONLY_SOURCES: Record<string, string> = {
  PrivateEnum: `
    enum Side { Left = "left", Right = "right" }
    export const PrivateEnum = (props: PrivateEnumProps) => <p>{props.side}</p>;
    interface PrivateEnumProps { side?: Side }`,
  InlineProps: "export function InlineProps({ label }: { label: string }) { return <p>{label}</p>; }",
  WithChildren: `
    import type { PropsWithChildren } from "react";
    type WithChildrenProps = PropsWithChildren<{ gap: number | null; id: string | number }>;
    export const WithChildren = (props: WithChildrenProps) => <p>{props.children}</p>;`,
  OnlyChild: `
    import { Children, type ReactNode } from "react";
    export const OnlyChild = (props: { children: ReactNode }) => <p>{Children.only(props.children)}</p>;`,
  Either: `
    type EitherProps = { as: "a"; href: string } | { as: "button"; onClick: () => void };
    export const Either = (props: EitherProps) => <p>{props.as}</p>;`,
  Handlers: `
    type HandlersProps = { format: (value: number) => string; onDone: (() => void) | null; list: Array<() => void> };
    export const Handlers = (props: HandlersProps) => <p>{props.format(1)}</p>;`,
  Story: "type StoryProps = { author: string }; export const Story = (props: StoryProps) => <p>{props.author}</p>;",
};

const METER_INPUT = { componentName: "Meter", componentSource: SOURCES.Meter };

/** Starts the server in an empty temporary directory, which receives its memory file. */
const startScaffoldServer = (t: TestContext, from: string) => startTestServer(t, { args: ["--from", from], cwd: writeTempDirectory({}) });

for (const setup of SETUPS) {
  describe(`the story conventions of ${setup}`, () => {
    const typesPackage = setup === "sb8-webpack" ? "@storybook/react" : "@storybook/react-vite";

    test("scaffold_story follows the conventions", async (t) => {
      const { json } = await startScaffoldServer(t, buildStorybook(setup));
      const response = await json("scaffold_story", METER_INPUT);
      assertHas(response, {
        filename: "Meter.stories.tsx",
        conventions: { titlePrefix: "Components", usesAutodocs: true, decorators: [], referenceStory: /^components-/ },
        inferredArgTypes: [
          { name: "label", control: "text" },
          { name: "value", control: "number" },
          { name: "tone", control: "select", options: ["calm", "loud"] },
          { name: "striped", control: "boolean" },
          { name: "onReset", action: "onReset" },
        ],
        warnings: [/footer/],
        remembered: true,
      });
      assert.ok(response.content.startsWith(`import type { Meta, StoryObj } from "${typesPackage}";`), response.content);
      assert.match(collapseWhitespace(response.content), /title: "Components\/Meter", component: Meter, tags: \["autodocs"\]/);
      assert.match(collapseWhitespace(response.content), /args: \{ label: "[^"]+", value: \d+, \}/);
    });

    test("get_story_instructions describes the conventions", async (t) => {
      const { text } = await (await startScaffoldServer(t, buildStorybook(setup))).call("get_story_instructions");
      const testPackage = setup === "sb8-webpack" ? "@storybook/test" : "storybook/test";
      for (const code of [typesPackage, testPackage, "Components/Name", "autodocs"]) assert.ok(text.includes(`\`${code}\``), code);
      assert.match(text, new RegExp(`^# .*Storybook ${/\d+/.exec(setup)}\n`));
      assert.doesNotMatch(text, /preview\.meta/);
    });
  });
}

describe("scaffold_story", () => {
  test("rejects a name that is not a component of the source", async (t) => {
    const { call } = await startScaffoldServer(t, buildStorybook("sb11"));
    for (const componentName of ["Chips", "ChipShape"]) {
      const { text } = await call("scaffold_story", { componentName, componentSource: SOURCES.Chip });
      assert.match(text, /exports no component \w+\. It exports Chip\b/);
    }
  });

  test("follows the imports of a file that is saved in the source directory", async (t) => {
    const componentSource = `import type { TagProps } from "./types";\nexport const Tag = ({ created }: TagProps) => <b>{created.getFullYear()}</b>;`;
    const { json } = await startScaffoldServer(t, writeTempDirectory({
      "package.json": JSON.stringify({ name: "@acme/ui", exports: "./src/index.tsx" }),
      "src/index.tsx": "export const Rule = () => <hr />;",
      "src/labels/label.tsx": `${componentSource.replace("\n", "\r\n")}\r\n`,
      "src/labels/types.ts": `export interface TagProps { created: Date; tone?: "calm" | "loud" }`,
    }));
    assertHas(await json("scaffold_story", { componentName: "Tag", componentSource }), { content: /from "\.\/label".*created: new Date\(.*tone: "loud"/s });
    const { content, warnings } = await json("scaffold_story", { componentName: "Tag", componentSource: `${componentSource} // Not saved` });
    assert.doesNotMatch(content, /created/);
    assert.match(warnings.join(), /TagProps/);
  });

  test("accepts a title, an import path and a description", async (t) => {
    const { json } = await startScaffoldServer(t, buildStorybook("sb11"));
    const options = { title: 'Labs/"New" Meter', importPath: "../ui/meter", description: "A `gauge`.\nIt fills." };
    const { content } = await json("scaffold_story", { ...METER_INPUT, ...options });
    for (const text of Object.values(options)) assert.ok(content.includes(JSON.stringify(text)), text);
  });

  test("uses the most common title prefix, or the prefix of referenceComponent", async (t) => {
    const chunks = ["Brand/Logo", "UI/Forms/Field", "UI/Forms/Radio"].map((title) => buildReactChunk(title, {}));
    const { json } = await startScaffoldServer(t, writeBuild({ chunks }));
    assertHas(await json("scaffold_story", METER_INPUT), { conventions: { titlePrefix: "UI/Forms", usesAutodocs: false } });
    assertHas(await json("scaffold_story", { ...METER_INPUT, referenceComponent: "Logo" }), {
      content: /title: "Brand\/Meter"/,
      conventions: { titlePrefix: "Brand", referenceStory: "brand-logo--basic" },
    });
  });

  test("does not copy the deprecated tag from referenceComponent", async (t) => {
    const directory = writeBuild({ chunks: [buildReactChunk("UI/Field", {})] });
    const index = readFileSync(join(directory, "index.json"), "utf8").replace('"dev"', '"dev","deprecated"');
    writeFileSync(join(directory, "index.json"), index);
    const { json } = await startScaffoldServer(t, directory);
    assert.doesNotMatch((await json("scaffold_story", { ...METER_INPUT, referenceComponent: "Field" })).content, /deprecated/);
  });

  test("stores the component in local memory, and writes no other file", async (t) => {
    const cwd = writeTempDirectory({});
    const { json } = await startTestServer(t, { args: ["--from", buildStorybook("sb11")], cwd });
    await json("scaffold_story", METER_INPUT);
    assertHas(await json("list_pending_components"), { components: [{ name: "Meter", origin: "scaffold_story" }] });
    assert.deepEqual(readdirSync(cwd, { recursive: true }), [".storybook-mcp", join(".storybook-mcp", "memory.json")]);
  });

  test("writes no file when local memory is off", async (t) => {
    const [cwd, env] = [writeTempDirectory({}), { STORYBOOK_LOCAL_MEMORY: "off" }];
    const { json } = await startTestServer(t, { args: ["--from", buildStorybook("sb11")], cwd, env });
    assertHas(await json("scaffold_story", METER_INPUT), { remembered: false });
    assert.deepEqual(readdirSync(cwd), []);
  });

  for (const [condition, overrides, error] of [
    ["a componentName that is not an identifier", { componentName: "My Meter" }, /componentName/],
    ["source that does not parse", { componentSource: "export const = <" }, /line 1/],
    ["an unknown reference", { referenceComponent: "Carousel" }, /^NOT_FOUND/],
  ] as const) {
    test(`rejects ${condition}`, async (t) => {
      const { call } = await startScaffoldServer(t, buildStorybook("sb11"));
      assertHas(await call("scaffold_story", { ...METER_INPUT, ...overrides }), { isError: true, text: error });
    });
  }
});

const FACTORY_PREVIEW = `
  import addonDocs from "@storybook/addon-docs";
  import { definePreview } from "@storybook/react-vite";
  export default definePreview({ addons: [addonDocs()] });`;

const FACTORY_STORIES = `
  import preview from "../../.storybook/preview";
  import { Spinner } from "./Spinner";
  const meta = preview.meta({
    title: "Labs/Busy",
    component: Spinner,
    tags: ["autodocs"],
    parameters: { layout: "centered" },
    decorators: [(Story) => <div className="frame" style={{ padding: 8 }}><Story /></div>],
  });
  export const Small = meta.story({ args: { size: "sm" } });`;

/** Writes each component of `sources` to `project`, with a scaffold that follows the conventions of the Storybook at `from`. */
async function addScaffolds(project: Project, sources: Record<string, string>, from: string, options: object) {
  const server = await connect({ args: ["--from", from], env: { STORYBOOK_LOCAL_MEMORY: "off" } });
  try {
    for (const [componentName, componentSource] of Object.entries(sources)) {
      const { filename, content } = await server.json("scaffold_story", { componentName, componentSource, ...options });
      project.write({ [`src/new/${componentName}.tsx`]: componentSource, [`src/new/${filename}`]: content });
    }
  } finally {
    await server.close();
  }
}

const removeFiles = ({ directory }: Project, pattern: string): void =>
  globSync(pattern, { cwd: directory }).forEach((path) => rmSync(join(directory, path)));

function readScaffoldedStories(build: string): any[] {
  const entries = Object.values<any>(JSON.parse(readFileSync(join(build, "index.json"), "utf8")).entries);
  return entries.filter(({ type, importPath }) => type === "story" && importPath.startsWith("./src/new/"));
}

// The first build includes one CSF factories file, which is the reference for the second build's scaffolds.
describe("scaffolds in a real project", () => {
  let project: Project;
  let build: string;
  before(() => {
    [project, build] = [copyExample(), buildStorybook("sb11")];
    project.write({ ".storybook/preview.ts": FACTORY_PREVIEW, "src/components/Busy.stories.tsx": FACTORY_STORIES });
  });

  for (const [format, prefix, options] of [
    ["CSF 3", "Components", {}],
    ["factories", "Labs", { referenceComponent: "Labs/Busy" }],
  ] as const) {
    describe(format, () => {
      let errors: string[];

      before(async () => {
        await addScaffolds(project, { ...SOURCES, ...TYPE_CHECK_ONLY_SOURCES }, build, options);
        errors = (await project.getTypeErrors()).split(/\n(?! )/).filter(Boolean);
        removeFiles(project, `src/new/{${Object.keys(TYPE_CHECK_ONLY_SOURCES).join()}}.*`);
        if (format === "factories") removeFiles(project, "src/{components/*.stories.tsx,guidelines/*}");
        build = await project.build();
      });

      test("the rest of the project type-checks", () => {
        assert.deepEqual(errors.filter((error) => !/^src\/new\/\w+\.stories/.test(error)), []);
      });

      for (const name of Object.keys({ ...SOURCES, ...TYPE_CHECK_ONLY_SOURCES })) {
        test(`${name} type-checks`, () => {
          assert.deepEqual(errors.filter((error) => error.startsWith(`src/new/${name}.`)), []);
        });
      }

      test("each non-default option has a story", () => {
        const byTitle = Map.groupBy(readScaffoldedStories(build), ({ title }) => title);
        const counts = [...byTitle].map(([title, stories]) => [title, stories.length]);
        const expected = Object.entries({ Agenda: 1, Chip: 3, Field: 1, Heading: 9, Meter: 2, Note: 1, Picker: 1, Rule: 1 });
        assert.deepEqual(counts.toSorted(), expected.map(([name, count]) => [`${prefix}/${name}`, count]));
        assert.ok(indexByName(readScaffoldedStories(build), "id")[`${prefix.toLowerCase()}-meter--calm`]);
      });

      test("every story renders", async (t) => {
        const [site, browser] = await Promise.all([serveDirectory(build), launchBrowser()]);
        t.after(() => Promise.all([site.close(), browser.close()]));
        const page = await browser.newPage();
        const storySelector = format === "factories" ? ".sb-main-centered #storybook-root > .frame > *" : "#storybook-root > *";
        for (const { id } of readScaffoldedStories(build)) {
          await page.goto(`${site.url}iframe.html?id=${id}`);
          await page.locator(storySelector).waitFor({ state: "attached" });
        }
      });

      test("get_story_instructions describes the CSF format of most stories", async (t) => {
        const { text } = await (await startScaffoldServer(t, build)).call("get_story_instructions");
        assert.equal(text.includes("preview.meta("), format === "factories");
        assert.equal(text.includes("StoryObj"), format === "CSF 3");
      });
    });
  }
});
