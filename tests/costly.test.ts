// Deeply nested, long, cyclic and exponentially expanding input: time and memory are bounded, and other components still load.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { describe, test, type TestContext } from "node:test";
import { type BuildOptions, type Chunk, buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { startTestServer } from "./support/suite.ts";

const TEST_OPTIONS = { timeout: 45_000 };
const MAX_MB = 1000;
const MAX_CHARS = 40_000;

const joinGenerated = (count: number, generate: (index: number) => string, separator = ""): string => Array.from({ length: count }, (_, index) => generate(index)).join(separator);
const buildDoublingChain = (count: number, generate: (name: string, previousName: string) => string): string => joinGenerated(count, (n) => generate(`a${n + 1}`, `a${n}`), "\n");

/** Runs `calls`, then asserts that the valid component `Sound` still loads and that peak memory is below `MAX_MB`. */
async function callWithinLimits(t: TestContext, from: string, calls: [string, object][]): Promise<string> {
  const server = await startTestServer(t, { args: ["--from", from] });
  let responses = "";
  for (const [tool, args] of calls) {
    const { text } = await server.call(tool, { ...args });
    assert.ok(text.length <= MAX_CHARS, `${tool} returned ${text.length} characters`);
    responses += `${text}\n`;
  }
  assert.match((await server.call("get_component_config", { component: "Sound" })).text, /"name":"label"/);
  const statusPath = `/proc/${(server.client.transport as any).pid}/status`;
  if (existsSync(statusPath)) assert.ok(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(statusPath, "utf8"))?.[1]) < MAX_MB * 1024, "peak memory");
  return responses;
}

const CALLS: [string, object][] = [
  ["get_component_config", { component: "Odd" }],
  ["get_design_tokens", {}],
  ["search_stories", { query: "odd" }],
];

describe("resource limits on a pathological build", () => {
  const buildOddChunk = (code: string, args: string, storyCount = 1): Chunk => ({
    title: "Odd",
    stories: joinGenerated(storyCount, (n) => `Case${n}`, " ").split(" "),
    code: `${code};export default {title:"Odd"};${joinGenerated(storyCount, (n) => `export const Case${n}={args:{value:${args},plain:1}};`)}`,
  });
  const BUILDS: Record<string, [Partial<BuildOptions>, RegExp]> = {
    "exponentially growing array spreads": [{ chunks: [buildOddChunk(`const a0=[1];${buildDoublingChain(60, (name, previousName) => `const ${name}=[...${previousName},...${previousName}];`)}`, "a60")] }, /"value":{"\$":"unknown"},"plain":1/],
    "exponentially growing shared objects": [{ chunks: [buildOddChunk(`const a0={};${buildDoublingChain(22, (name, previousName) => `const ${name}={l:${previousName},r:${previousName}};`)}`, "a22")] }, /"value":{"\$":"large"},"plain":1/],
    "one large value in every story": [{ chunks: [buildOddChunk("const rows=Array.from({length:9000},(_,id)=>({id}))", "rows", 1000)] }, /"value":{"\$":"large"}/],
    "a 1 MB key repeated 9,000 times": [{ chunks: [buildOddChunk('const k="k".repeat(1e6),o={[k]:1}', "Array(9000).fill(o)")] }, /"value":{"\$":"large"}/],
    "a 1 MB string shared by 5,000 args": [{ chunks: [buildOddChunk('const s="s".repeat(1e6)', `s,${joinGenerated(5000, (n) => `k${n}:s`, ",")}`)] }, /"name":"k1"/],
    "infinite recursion": [{ chunks: [buildOddChunk("const f=n=>f(n)+f(n)", "f(1)")] }, /"value":{"\$":"unknown"},"plain":1/],
    "5,000 stories in one file": [{ chunks: [buildOddChunk("", "1", 5000)] }, /"nextOffset"/],
    "one variable reassigned from 20,000 objects": [{ chunks: [buildOddChunk(`var e;${joinGenerated(20_000, (n) => `var w${n}={x:${n}};e=w${n}.x;f();`)}`, `[${joinGenerated(2000, (n) => `w${n}.x`, ",")}].length`)] }, /"plain":1/],
    "a title of 200,000 characters": [{ chunks: [{ ...buildOddChunk("", "1"), title: `Odd${"!".repeat(200_000)}` }] }, /Could not read some stories: .* 3000 bytes/],
    "exponentially growing token aliases": [{ css: `:root{--a0:1px;${buildDoublingChain(60, (name, previousName) => `--${name}:var(--${previousName}) var(--${previousName});`)}}` }, /"name":"--a1"/],
    "CSS nested 100,000 deep": [{ css: `:root{--a:1px}${"a{".repeat(100_000)}` }, /"name":"--a"/],
  };
  for (const [name, [build, expected]] of Object.entries(BUILDS)) {
    test(name, TEST_OPTIONS, async (t) => {
      const validChunk = buildReactChunk("Sound", { props: { label: { name: "label", type: { name: "string" } } } });
      assert.match(await callWithinLimits(t, writeBuild({ ...build, chunks: [...(build.chunks ?? []), validChunk] }), CALLS), expected);
    });
  }
});

const buildOddFiles = (types: string, props: string): Record<string, string> => ({ "src/Odd.tsx": `${types}\nexport const Odd = (props: ${props}) => null;` });
const buildPageFiles = (text: string, otherFiles = {}): Record<string, string> => ({ "src/Page.mdx": text, ...otherFiles });

describe("resource limits on pathological source code", () => {
  const SOURCES: Record<string, [Record<string, string>, RegExp]> = {
    "exponentially growing generic types": [buildOddFiles(`type a0<T> = { x: T };\n${buildDoublingChain(40, (name, previousName) => `type ${name}<T> = ${previousName}<[T]> & ${previousName}<T[]>;`)}`, "a40<1> & { own: 1 }"), /too complex|"name":"x"/],
    "exponentially growing template literal types": [buildOddFiles(`type a0 = "x" | "y";\n${buildDoublingChain(30, (name, previousName) => `type ${name} = \`\${${previousName}}\${${previousName}}\`;`)}`, "{ own: a30 }"), /"name":"own"/],
    "cyclic interfaces": [buildOddFiles("interface A extends B { own: 1 }\ninterface B extends A {}", "A"), /"name":"own"/],
    "a union of 20,000 literals": [buildOddFiles("", `{ own: ${joinGenerated(20_000, (n) => `"icon-${n}"`, " | ")} }`), /"moreOptions"/],
    "cyclic barrel files": [{ "src/Odd.tsx": 'export * from "./index";\nexport * from "./Odd";' }, /no component is called/],
    "code nested 100,000 deep": [buildOddFiles(`const x = ${"(".repeat(100_000)}`, "{}"), /Could not read src\/Odd.tsx: .* too deeply/],
    "a page that embeds one file 3,000 times": [buildPageFiles(`import Text from "./text.md?raw";\n\n${"<Text />\n\n".repeat(3000)}`, { "src/text.md": "Odd words. ".repeat(600) }), /"storyTitle":"Page/],
    "a page of 20,000 unclosed tags": [buildPageFiles("<a {".repeat(20_000)), /"results"/],
    "JSON tokens nested 100,000 deep": [{ "src/tokens.json": "[".repeat(100_000) }, /tokens\.json is not valid JSON/],
  };
  for (const [name, [files, expected]] of Object.entries(SOURCES)) {
    test(name, TEST_OPTIONS, async (t) => {
      const directory = writeTempDirectory({
        "package.json": JSON.stringify({ name: "kit", exports: "./src/index.ts" }),
        ".storybook/main.ts": 'export default { stories: ["../src/*.mdx"] };',
        "src/index.ts": 'export * from "./Odd";\nexport * from "./Sound";',
        "src/Sound.tsx": "export const Sound = (props: { label: string }) => null;",
        "src/Odd.tsx": "",
        ...files,
      });
      assert.match(await callWithinLimits(t, directory, CALLS), expected);
    });
  }
});

const writeTokenBuild = (): string => writeBuild({
  css: `:root{${joinGenerated(5000, (n) => `--kit-space-${n}:${n + 1}px;`)}}`,
  chunks: [buildReactChunk("Sound", { props: { label: { name: "label", type: { name: "string" } } } })],
});

describe("resource limits on pathological code to check", () => {
  test("findings in a minified stylesheet with 12,000 declarations are truncated", TEST_OPTIONS, async (t) => {
    const code = joinGenerated(12_000, (n) => `a{margin:${(n % 5000) + 1}px}`).slice(0, 200_000);
    assert.match(await callWithinLimits(t, writeTokenBuild(), [["find_token_drift", { code, filename: "a.css" }]]), /more are not shown/);
  });

  test("suggestions for 5,000 misspelled variables are truncated", TEST_OPTIONS, async (t) => {
    const server = await startTestServer(t, { args: ["--from", writeTokenBuild(), "--tools", "lean"] });
    const { text } = await server.call("check_code", { filename: "a.css", code: joinGenerated(5000, (n) => `a{gap:var(--kit-spcae-${n})}\n`) });
    assert.match(text, /^- 1:11 error unknown_token: .*Did you mean --kit-space-0\?[^]*more lines/);
  });
});
