import assert from "node:assert/strict";
import { test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, DESIGN_SYSTEM } from "./support/index.ts";
import { copyExample } from "./support/project.ts";
import { assertHas, startTestServer, type Tools } from "./support/suite.ts";

test("every fullExample is self-contained and type-checks", async (t) => {
  const { json } = await startTestServer(t, { args: ["--from", DESIGN_SYSTEM] });
  const examples: Record<string, string> = {};
  for (const { name, variantNames } of (await json("list_components")).components) {
    for (const variant of variantNames) {
      const { primary, fullExample } = await json("get_component_usage", { componentName: name, variant });
      assert.match(fullExample, /from "@harbor\/ui"/, primary.storyId);
      assert.doesNotMatch(fullExample, /storybook|from "\.|\bargs\b|\bfn\(/, primary.storyId);
      examples[`src/usage/${primary.storyId}.tsx`] = fullExample;
    }
  }
  const entries: any[] = await json("list_stories", { limit: 100 });
  assert.equal(Object.keys(examples).length, entries.filter(({ metadata }) => metadata.storybookType === "story").length);

  const project = copyExample();
  project.write(examples);
  assert.equal(await project.getTypeErrors(), "");
});

test("an example imports a value of React as a value, if @types/react is not installed", async (t) => {
  const directory = writeTempDirectory({
    "package.json": JSON.stringify({ name: "kit", main: "src/Chip.tsx" }),
    ".storybook/main.js": 'export default { stories: ["../src/*.stories.tsx"] };',
    "src/Chip.tsx": "export const Chip = (props: { label: string }) => <i>{props.label}</i>;",
    "src/Chip.stories.tsx": `import { useId } from "react"; import { Chip } from "./Chip";
      export default { component: Chip };
      export const Basic = { render: function Render() { const id = useId(); return <Chip label={id} />; } };`,
  });
  const { json } = await startTestServer(t, { args: ["--from", directory] });
  assert.match((await json("get_component_usage", { componentName: "Chip" })).fullExample, /import \{ useId \} from "react"/);
});

/** Collects props without type text and defaults, which are incomplete in a build, and independently of prop and option order. */
async function collectProps({ json }: Tools): Promise<Record<string, object>> {
  const props: Record<string, object> = {};
  for (const { name: component } of (await json("list_components")).components) {
    for (const { name, options, required, description } of (await json("get_component_config", { component })).argTypes) {
      props[`${component}.${name}`] = JSON.parse(JSON.stringify({ options: options?.toSorted(), required, description }));
    }
  }
  return props;
}

const formatHexByte = (channel: number): string => Math.round(channel).toString(16).padStart(2, "0");

/** Normalizes `value` so that its source form and its minified form are equal. */
function normalizeCssValue(value: string): string {
  return value
    .replaceAll(/rgb\((\d+) (\d+) (\d+) \/ (\d+)%\)/g, (_, r, g, b, alpha) => `#${[+r, +g, +b, (alpha * 255) / 100].map(formatHexByte).join("")}`)
    .replaceAll(/#([\da-f]{3,4})\b/g, (_, digits) => `#${digits.replaceAll(/./g, "$&$&")}`)
    .replaceAll(/(\d+)ms\b/g, (_, ms) => `${ms / 1000}s`)
    .replaceAll(/\b0\./g, ".");
}

/** Omits descriptions, because they come from CSS comments that a build strips. */
async function getNormalizedTokens({ json }: Tools): Promise<object[]> {
  const response = await json("get_design_tokens");
  assert.notEqual(response.tokens.length, 0, "No tokens");
  return JSON.parse(JSON.stringify(response.tokens), (key, value) => {
    if (key === "description") return undefined;
    return typeof value === "string" ? normalizeCssValue(value) : value;
  });
}

for (const setup of ["sb10-vite", "sb11"] as const) {
  test(`storybook dev with ${setup} returns the same props and tokens as its build`, { timeout: 180_000 }, async (t) => {
    const buildServer = await startTestServer(t, { args: ["--from", buildStorybook(setup)] });
    const devServer = await startTestServer(t, { args: ["--from", await copyExample(setup).startDevServer(t)] });
    await t.test("props", async () => {
      const [devProps, buildProps] = [await collectProps(devServer), await collectProps(buildServer)];
      // react-docgen omits cva variants, so the dev server returns a superset of the sb10-vite build's props.
      if (setup === "sb11") assert.deepEqual(devProps, buildProps);
      else assertHas(devProps, buildProps);
    });
    await t.test("tokens", async () => assert.deepEqual(await getNormalizedTokens(devServer), await getNormalizedTokens(buildServer)));
  });
}

test("storybook dev resolves a specifier with a dot in its name", { timeout: 180_000 }, async (t) => {
  const project = copyExample("sb11");
  project.write({
    "src/Chip.types.ts": 'export interface ChipProps { tone?: "calm" | "loud" }',
    "src/Chip.tsx": 'import type { ChipProps } from "./Chip.types";\nexport const Chip = (props: ChipProps) => <i>{props.tone}</i>;',
    "src/Chip.stories.tsx": 'import { Chip } from "./Chip";\nexport default { component: Chip };\nexport const Basic = {};',
  });
  const server = await startTestServer(t, { args: ["--from", await project.startDevServer(t)] });
  const { argTypes } = await server.json("get_component_config", { component: "Chip" });
  assertHas(argTypes[0], { name: "tone", options: ["calm", "loud"] });
});
