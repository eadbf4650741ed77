// Times every tool and subcommand, cold and warm, through each interface. It runs on the example, on a generated
// design system, and on each Storybook, application or installed library in the arguments.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { writeTempDirectory } from "../tests/support/fixtures.ts";
import { serveDirectory } from "../tests/support/static-server.ts";
import { generateBuild, generateSource } from "./generated.ts";
import { type Client, measureCommand, measureDuration, EXAMPLE_BUILD, EXAMPLE_SOURCE, median, measureCommandMedian, NATIVE_COMMAND, NPM_COMMAND, WASM_COMMAND, connectOverHttp, connectOverStdio, collectSamples, round, checkTarget } from "./measure.ts";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { hosts: { type: "string", default: "native,npm,wasm,http" }, tools: { type: "string", default: "" }, only: { type: "string", default: "" } },
});
const HOSTS: Record<string, (args: string[], env: object) => Promise<Client>> = {
  native: (args, env) => connectOverStdio([...NATIVE_COMMAND, ...args], env),
  npm: (args, env) => connectOverStdio([...NPM_COMMAND, ...args], env),
  wasm: (args, env) => connectOverStdio([...WASM_COMMAND, ...args], env),
  http: (args, env) => connectOverHttp([...NATIVE_COMMAND, ...args], env),
};
const hosts = options.hosts.split(",");
const COMPONENT_SOURCE = `export function Chip({ size = "sm" }: { size?: "sm" | "lg"; label: string }) { return <b /> }`;
const MAX_COLD_MS = 1000;
const MAX_WARM_MS = 20;
const MEMORY_TOOLS = /remember|pending|forget/;

/** Builds an input for each tool. In `calls`, the names of lean tools have the prefix `lean:`. */
async function buildToolCalls(from: string, comparisonUrl: string): Promise<{ calls: Record<string, object>; code: string; component: string }> {
  const server = await HOSTS.native(["--from", from], {});
  const callJsonTool = async (tool: string, input = {}): Promise<any> => JSON.parse(await server.call(tool, input));
  const { components } = await callJsonTool("list_components");
  const componentsWithStories = components.filter(({ variantCount }: any) => variantCount > 0);
  const { path: component } = componentsWithStories[componentsWithStories.length >> 1] ?? components.find(({ path }: any) => path.endsWith("/Button")) ?? components[0];
  const { exportName: tag = "Button", stylePresets = [] } = await callJsonTool("get_component_config", { component });
  const storyId: string | undefined = stylePresets[0]?.storyId;
  const sectionId = storyId && (await callJsonTool("get_story", { storyId })).sections[0].id;
  const [{ name: token } = { name: undefined }] = (await callJsonTool("get_design_tokens")).tokens;
  await server.close();
  const code = `export const Page = () => <>\n${`<${tag} kind="x" style={{ color: "#1d63d8", padding: 16 }} />\n`.repeat(50)}</>;`;
  const calls = {
    get_catalog_summary: {},
    search_stories: { query: "show a warning" },
    list_components: {},
    get_component: { component },
    get_component_config: { component },
    get_component_usage: { componentName: component },
    get_design_tokens: {},
    validate_usage: { code },
    find_token_drift: { code, filename: "a.tsx" },
    list_stories: {},
    ...(storyId && { get_story: { storyId }, get_story_section: { storyId, sectionId }, get_story_metadata: { storyId } }),
    get_story_context: { query: "colour" },
    get_component_dependencies: { componentName: component },
    find_stories_by_source_file: { sourceFile: `${tag}.tsx` },
    get_story_instructions: {},
    scaffold_story: { componentName: "Chip", componentSource: COMPONENT_SOURCE },
    remember_component: { componentName: "Chip", description: "A chip.", import: `import { Chip } from "./Chip";`, componentSource: COMPONENT_SOURCE },
    list_pending_components: {},
    forget_component: { componentName: "Chip" },
    ...(existsSync(join(from, "iframe.html")) && { preview_story: { storyId } }),
    map_figma_component: { figmaName: tag },
    compare_versions: { baseUrl: comparisonUrl },
    "lean:get_guidelines": {},
    "lean:get_task_context": { task: "a settings form with a save button" },
    "lean:search_icons": { query: "delete" },
    "lean:list_components": {},
    "lean:get_component": { name: component },
    "lean:list_tokens": {},
    ...(token && { "lean:get_token": { name: token } }),
    "lean:check_code": { filename: "a.tsx", code },
  };
  return { calls, code, component };
}

/** Returns the cold latency (spawn to first response) and the median warm latency, in milliseconds. */
async function measureToolCall(host: string, from: string, name: string, input: object, comparisonUrl: string): Promise<number[]> {
  const [tool, toolSet = "full"] = name.split(":").toReversed();
  const memory = MEMORY_TOOLS.test(tool) && { STORYBOOK_LOCAL_MEMORY: join(writeTempDirectory({}), "memory.json") };
  const start = performance.now();
  // `preview_story` requires a Storybook that is served from a URL.
  const site = tool === "preview_story" && existsSync(join(from, "iframe.html")) ? await serveDirectory(from) : undefined;
  const server = await HOSTS[host](["--from", site?.url ?? from, "--tools", toolSet], { ...memory, MCP_STORYBOOK_COMPARE_ORIGIN: comparisonUrl });
  try {
    await server.call(tool, input);
    const [cold, warm] = [performance.now() - start, [] as number[]];
    for (const deadline = performance.now() + 300; warm.length < 200 && (warm.length < 2 || performance.now() < deadline); ) {
      warm.push(await measureDuration(() => server.call(tool, input)));
    }
    return [cold, median(warm)];
  } catch (error) {
    console.error(`${host}: ${(error as Error).message}`);
    return [NaN, NaN];
  } finally {
    await Promise.all([server.close(), site?.close()]);
  }
}

async function measureDesignSystem(label: string, from: string): Promise<void> {
  const comparisonSite = await serveDirectory(EXAMPLE_BUILD);
  const [{ calls, code, component }, table] = [await buildToolCalls(from, comparisonSite.url), {} as Record<string, Record<string, number>>];
  for (const [name, input] of Object.entries(calls).filter(([tool]) => new RegExp(options.tools).test(tool))) {
    for (const host of hosts.filter((hostName) => hostName !== "http" || !MEMORY_TOOLS.test(name))) {
      const [cold, warm] = await measureToolCall(host, from, name, input, comparisonSite.url);
      table[name] = { ...table[name], [`${host} cold`]: round(cold), [`${host} warm`]: round(warm) };
    }
  }
  const page = writeTempDirectory({ "Page.tsx": code });
  for (const args of [["doctor"], ["show", component], ["check", page], ["usage", page], ["export"], ["diff", EXAMPLE_BUILD, from]].filter(([name]) => new RegExp(options.tools).test(name))) {
    for (const [host, argv] of Object.entries({ native: NATIVE_COMMAND, npm: NPM_COMMAND, wasm: WASM_COMMAND }).filter(([name]) => hosts.includes(name))) {
      table[args[0]] = { ...table[args[0]], [`${host} cold`]: round((await measureCommand([...argv, "--from", from, ...args])).ms) };
    }
  }
  await comparisonSite.close();
  console.log(`${label}, in milliseconds`);
  console.table(table);
  const ratios = Object.values(table).map((row) => row["wasm warm"] / row["native warm"]).filter(Number.isFinite);
  if (ratios.length > 0) console.log(`Warm, WebAssembly takes ${median(ratios).toFixed(1)} times native's time on the median tool, and ${Math.max(...ratios).toFixed(1)} on the worst.`);
  for (const column of hosts.flatMap((host) => [`${host} cold`, `${host} warm`])) {
    const rows = Object.entries(table).map(([name, row]) => ({ name, ms: row[column] })).filter(({ ms }) => ms >= 0);
    const slowRows = rows.filter(({ ms }) => ms > (column.endsWith("cold") ? MAX_COLD_MS : MAX_WARM_MS)).map(({ name, ms }) => `${name} ${ms}`);
    console.log(`${label}, ${column}: median ${median(rows.map(({ ms }) => ms))}, and ${slowRows.length} of ${rows.length} over the limit: ${slowRows.join(", ")}`);
  }
}

const systems: [string, () => string][] = [
  ["example build", () => EXAMPLE_BUILD],
  ["example source", () => EXAMPLE_SOURCE],
  ["generated build", () => generateBuild(1000)],
  ["generated source", () => generateSource(1000)],
  ...positionals.map((directory): [string, () => string] => [basename(directory), () => directory]),
];
for (const [label, from] of systems.filter(([name]) => new RegExp(options.only).test(name))) await measureDesignSystem(label, from());

for (const [label, generate] of Object.entries({ build: generateBuild, source: generateSource }).filter(() => new RegExp(options.only).test("growth"))) {
  const sizes = [100, 1000];
  const [small, large] = await collectSamples(2, () => measureCommandMedian(3, [...NATIVE_COMMAND, "--from", generate(sizes.shift() ?? 0), "doctor"]));
  console.log(`doctor on the generated ${label}, at 100 and 1,000 components:`, small, large);
  checkTarget("Size ratio (10) divided by time ratio", 10 / (large.ms / small.ms), 0.8);
  checkTarget("Size ratio (10) divided by memory ratio", 10 / (large.mb / small.mb), 0.8);
}
