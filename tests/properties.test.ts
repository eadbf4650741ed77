// Property-based tests. Inputs are pseudorandom with fixed seeds, so failures are reproducible.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { runInNewContext } from "node:vm";
import { buildReactChunk, renderSourceAssignment, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { DESIGN_SYSTEM, MISUSING_PAGE } from "./support/paths.ts";
import { Random } from "./support/random.ts";
import { startTestServer, startSuiteServer } from "./support/suite.ts";

const TEST_OPTIONS = { timeout: 60_000 };

const generateArray = <T>(count: number, generate: (index: number) => T): T[] => Array.from({ length: count }, (_, index) => generate(index));
const readText = (directory: string, path: string): string => readFileSync(join(directory, path), "utf8");

const SYNTAX_FRAGMENTS = [..."{}()[]<>\"'`\\;:,.#@&|=é😀\0\r\n\u2028\uFEFF", "/*", "*/", "//", "${", "=>", "...", "</", "var(--", "url(", "1e999"];

/** Applies one to three edits, each of which deletes, repeats, copies or inserts text. */
function mutateText(random: Random, original: string): string {
  let text = original;
  for (let editCount = 1 + random.nextInt(3); editCount > 0; editCount--) {
    const [start, copyStart] = generateArray(2, () => random.nextInt(text.length + 1));
    const end = start + random.nextInt(30);
    const replacement = random.pick(["", text.slice(start, end).repeat(3), text.slice(copyStart, copyStart + 30), random.pick(SYNTAX_FRAGMENTS) + text.slice(start, end)]);
    text = text.slice(0, start) + replacement + (random.nextInt(20) ? text.slice(end) : "");
  }
  // An edit may have split a surrogate pair.
  return Buffer.from(text).toString();
}

function assertNoInternalError({ isError, text }: { isError: boolean; text: string }, input: string): void {
  assert.match(text, isError ? /^(?!INTERNAL)[A-Z_]+: ./ : /./, `${text}\nfor:\n${input}`);
}

describe("the checker", () => {
  // Fixes are verified against the application in the working directory. An empty one is assumed to load the exported stylesheet.
  const { call } = startSuiteServer(() => DESIGN_SYSTEM, ["--tools", "lean"], { cwd: writeTempDirectory({}) });
  const SAMPLES = {
    "page.tsx": `${readText(MISUSING_PAGE, "Billing.tsx")}\nconst note = <p style={{ margin: "0.5rem" }} />;`,
    "page.css": readText(MISUSING_PAGE, "billing.css"),
    "page.scss": "$gap: 0.5rem;\n// A card.\n.card { padding: 0.5rem $gap * 2; &:hover { margin: #{$gap} 1rem; } @media (width > 40em) { gap: 0.5rem } }",
    "styled.tsx": 'const Box = styled.div`\n  padding: 0.5rem ${(p) => p.x}px;\n  gap: 1rem;\n`;\n<Box className="p-[0.5rem]" style={{ margin: "0.5rem", gap: 16 }} />;',
    "page.vue": '<template><p style="margin: 0.5rem">{{ a }}</p></template>\n<style scoped>\np { padding: 1rem 0.5rem; }\n</style>',
  };

  async function checkCode(filename: string, code: string, fix: boolean) {
    const response = await call("check_code", { filename, code, fix });
    assertNoInternalError(response, code);
    const [findings, codeBlock] = response.text.split("\n\nThe code with its safe fixes:\n");
    const errors: string[] = findings.match(/(?<=^- \d+:\d+ error )\w+/gm) ?? [];
    return { isError: response.isError, errors, fixed: codeBlock?.slice(codeBlock.indexOf("\n") + 1, codeBlock.lastIndexOf("\n")) };
  }

  for (const [filename, sample] of Object.entries(SAMPLES)) {
    test(`mutations of ${filename} cause no internal error, and fixes are idempotent and add no errors`, TEST_OPTIONS, async () => {
      const random = new Random(1);
      let fixCount = 0;
      for (const code of generateArray(40, () => mutateText(random, sample))) {
        const { fixed } = await checkCode(filename, code, true);
        if (fixed === undefined) continue;
        fixCount++;
        const [before, after] = [await checkCode(filename, code, false), await checkCode(filename, fixed, true)];
        assert.ok(!after.isError, code);
        assert.equal(after.fixed, undefined, code);
        for (const rule of after.errors) {
          const [countBefore, countAfter] = [before, after].map(({ errors }) => errors.filter((errorRule) => errorRule === rule).length);
          assert.ok(countAfter <= countBefore, `Fixing added ${rule} to:\n${code}`);
        }
      }
      assert.ok(fixCount > 0, "no mutation had a fix");
    });
  }
});

test("mutated chunks and stylesheets do not affect other components", TEST_OPTIONS, async (t) => {
  const random = new Random(2);
  const sample = `import{r}from"./jsx-runtime.js";const s=["sm","md"],C=({size:e="md",...t})=>r.jsx("b",{...t,className:\`b-\${e}\`});
    C.__docgenInfo={description:"A tag.",props:{size:{required:!1,type:{name:"enum",value:s.map(e=>({value:JSON.stringify(e)}))}}}};
    const m={component:C,args:{size:s[0]},argTypes:{size:{options:s,control:"radio"}}},B={args:{...m.args,n:1+2},render:e=>r.jsx(C,{...e})};
    ${renderSourceAssignment("B", "{ render: (args) => <C {...args} /> }")}export{B as Basic,m as default};`;
  const chunks = generateArray(100, (index) => ({ title: `Tag${index}`, stories: ["Basic"], code: mutateText(random, sample) }));
  const css = generateArray(10, () => mutateText(random, readText(DESIGN_SYSTEM, "src/tokens.css"))).join("\n");
  const build = writeBuild({ chunks: [...chunks, buildReactChunk("Box", {}, { Basic: { size: "sm" } })], css });
  const { call, json } = await startTestServer(t, { args: ["--from", build] });

  for (const { title, code } of chunks) {
    assertNoInternalError(await call("get_component_config", { component: title }), code);
    assertNoInternalError(await call("get_component_usage", { componentName: title }), code);
  }
  for (const tool of ["get_design_tokens", "get_catalog_summary"]) assertNoInternalError(await call(tool), css);
  assert.deepEqual((await json("get_component_config", { component: "Box" })).stylePresets[0].args, { size: "sm" });
});

/** Literals and productions for each value kind. In a production, `#` and a letter is a nonterminal of that kind. */
const GRAMMAR: Record<string, [literals: string[], productions: string[]]> = {
  // An index.
  I: [["0", "1", "2", "5"], ["#L.length", "#S.length"]],
  N: [
    ["0", "1", "-3", "7", "0.5", "2.25", "100"],
    [
      ..."+ - * / % & | << >>".split(" ").map((operator) => `#N ${operator} #N`),
      "-#N", "~#N", "+#B", "#I", "Math.floor(#N)", "Math.round(#N)", "Math.abs(#N)", "Number(#S)", "#S.indexOf(#S)",
      "#L.reduce((sum, x) => sum + x, #N)", "(() => { let n = #N; for (const x of #L) n += x; return n; })()",
    ],
  ],
  S: [
    ['""', '"a"', '"Ab c"', '" x "', '"12"', '"é,ß"'],
    [
      "#S + #P", "`${#P}-${#P}`", "String(#P)", "typeof #V", "#S.toUpperCase()", "#S.trim()", "#S.slice(#I, #I)", "#S.slice(-#I)",
      "#S.charAt(#I)", "#S.repeat(#I)", "#S.replace(#S, #S)", "#S.replaceAll(#S, #S)", '#S.padStart(#I, "0")', "#L.join(#S)",
    ],
  ],
  B: [
    ["true", "false"],
    ["!#V", "#P === #P", "#P == #P", "#P < #P", "#P >= #P", "#S.includes(#S)", "#S in #O", "#L.some((x) => x > #N)", "Array.isArray(#V)"],
  ],
  // A list of numbers.
  L: [
    ["[]", "[3, 1, 20]"],
    [
      "[#N, ...#L]", "#L.concat(#L, #N)", "#L.map((x, i) => x * i + #N)", "#L.filter((x) => x < #N)", "#L.slice(#I)", "#L.sort()",
      "#L.reverse()", "#L.flatMap((x) => [x, #N])", "Array.from({ length: #I }, (_, i) => i)",
    ],
  ],
  O: [
    ["{}", '{ a: 1, b: "x" }'],
    ["{ a: #V, ...#O }", "{ ...#O, [#S]: #V }", "Object.assign({}, #O, #O)", "(({ a, ...rest }) => rest)(#O)", "Object.fromEntries(Object.entries(#O))"],
  ],
  // A primitive.
  P: [["null", "undefined", "0", '"1"'], ["#N", "#S", "#B"]],
  V: [
    ["null", "1", '"a"'],
    ["#P", "#L", "#O", "#V ? #V : #V", "#V && #V", "#V || #V", "#V ?? #V", "#O.a", "#L[#I]", "Object.keys(#O)", "#S.split(#S)", "(({ b = #V }) => b)(#O)"],
  ],
};

function generateExpression(random: Random, kind: string, depth: number): string {
  const [literals, productions] = GRAMMAR[kind];
  if (depth === 0) return random.pick(literals);
  return random.pick(productions).replaceAll(/#([A-Z])/g, (_, innerKind) => `(${generateExpression(random, innerKind, Math.max(0, depth - 1 - random.nextInt(2)))})`);
}

/** Returns whether `actual` deeply equals `expected`, ignoring values marked as unknown. */
function matchesOrIsUnknown(actual: any, expected: any): boolean {
  if (actual?.$ === "unknown") return true;
  if (expected === undefined) return actual === undefined || actual?.$ === "undefined";
  if (typeof expected === "number" && !Number.isFinite(expected)) return actual?.$ === "number";
  if (expected === null || typeof expected !== "object") return actual === expected;
  if (!(actual instanceof Object) || Array.isArray(actual) !== Array.isArray(expected)) return false;
  return Object.keys({ ...actual, ...expected }).every((key) => matchesOrIsUnknown(actual[key], expected[key]));
}

test("an arg evaluates to the same value as in Node, or is marked as unknown", TEST_OPTIONS, async (t) => {
  const random = new Random(3);
  const groups = generateArray(30, () => generateArray(40, () => generateExpression(random, random.pick([..."NSBLOV"]), 4)));
  const chunks = groups.map((group, index) => ({
    title: `Group${index}`,
    stories: group.map((_, caseIndex) => `Case${caseIndex}`),
    code: `export default {}; ${group.map((code, caseIndex) => `export const Case${caseIndex} = { args: { value: ${code} } };`).join("\n")}`,
  }));
  const { json } = await startTestServer(t, { args: ["--from", writeBuild({ chunks })] });

  let unknownCount = 0;
  for (const [index, group] of groups.entries()) {
    const { stylePresets } = await json("get_component_config", { component: `Group${index}` });
    const values = runInNewContext(`[${group.join()}]`);
    for (const [caseIndex, code] of group.entries()) {
      const actual = stylePresets[caseIndex].args?.value;
      assert.ok(matchesOrIsUnknown(actual, values[caseIndex]), `${code} evaluated to ${JSON.stringify(actual)}, expected ${JSON.stringify(values[caseIndex])}`);
      unknownCount += Number(actual?.$ === "unknown");
    }
  }
  assert.ok(unknownCount < groups.flat().length / 3, `${unknownCount} values are unknown`);
});
