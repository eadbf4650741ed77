import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { buildStorybook, DESIGN_SYSTEM, MISUSING_PAGE, SETUPS } from "./support/index.ts";
import { assertHas, indexByName, startSuiteServer } from "./support/suite.ts";

const SOURCE = readFileSync(join(DESIGN_SYSTEM, "src/tokens.css"), "utf8");
const DECLARED_NAMES = [...new Set(SOURCE.match(/--[\w-]+(?=:)/g))];

const CATEGORIES = {
  colors: /^--color-/,
  spacing: /^--space-/,
  typography: /^--(font|line-height)-/,
  radius: /^--radius-/,
  shadows: /^--shadow-/,
  motion: /^--(duration|ease)-/,
  "z-index": /^--z-index-/,
};

const DRIFT_CASES: [css: string, tokens: string[], options?: object][] = [
  ["color: #1D63D8", ["--color-primary"]],
  ["color: rgba(29, 99, 216, 1)", ["--color-primary"]],
  ["color: rgb(29 99 216 / 50%)", []],
  ["padding: .5rem", ["--space-2"]],
  ["padding: 8px", ["--space-2"]],
  ["border-radius: 0.5rem", ["--radius-md"]],
  ["font-size: 16px", ["--font-size-lg"]],
  ["box-shadow: 0 4px 12px rgb(15 24 38 / 12%)", ["--shadow-md"]],
  ["margin: 0 0px", []],
  ["color: var(--brand, #1d63d8); gap: var(--gap, 8px)", []],
  ["/* color: #1d63d8 */", []],
  ["padding: 17px", []],
  ["padding: 17px", ["--space-4"], { tolerance: 1 }],
  ["padding: 10px", ["--space-4"], { remBase: 10 }],
  ["padding: 8px; color: #1d63d8", ["--space-2"], { categories: ["spacing"] }],
];

const readPageInput = (filename: string) => ({ filename, code: readFileSync(join(MISUSING_PAGE, filename), "utf8") });
const summarizeFindings = ({ findings }: any) => findings.map(({ line, literal, token }: any) => `${line} ${literal} ${token}`);
const getSortedNames = (tokens: any[]) => tokens.map(({ name }) => name).toSorted();

for (const setup of SETUPS) {
  describe(`the tokens of ${setup}`, () => {
    const { json } = startSuiteServer(() => buildStorybook(setup));

    test("match tokens.css and exclude Storybook's own variables", async () => {
      const { tokens, totalCount, sources } = await json("get_design_tokens");
      assert.deepEqual([getSortedNames(tokens), totalCount, sources], [DECLARED_NAMES.toSorted(), DECLARED_NAMES.length, ["css-variables"]]);
    });

    test("each token has the expected category", async () => {
      for (const [category, pattern] of Object.entries(CATEGORIES)) {
        const { tokens } = await json("get_design_tokens", { category });
        assert.deepEqual(getSortedNames(tokens), DECLARED_NAMES.filter((name) => pattern.test(name)).toSorted());
      }
    });

    test("a query finds a token by its words, or by its color in any theme", async () => {
      assertHas(await json("get_design_tokens", { query: "muted text colour" }), { tokens: [{ name: "--color-text-muted" }] });
      const { tokens } = await json("get_design_tokens", { query: "#60a5fa" });
      assertHas(tokens[0], { name: "--color-primary", matchNote: "The same color in dark" });
      assertHas(await json("get_design_tokens", { query: "-lg", category: "radius" }), { tokens: [{ name: "--radius-lg" }], totalCount: 1 });
    });

    test("aliases are resolved in each theme", async () => {
      assertHas(indexByName((await json("get_design_tokens", { category: "all" })).tokens), {
        "--color-blue-600": { value: "#1d63d8", source: "css-variables", resolved: undefined, themes: undefined },
        "--color-primary": { value: "var(--color-blue-600)", resolved: "#1d63d8", themes: { dark: "#60a5fa" } },
        "--color-text": { resolved: "#0f1826", themes: { dark: "#f6f8fb" } },
        "--shadow-md": { themes: { dark: /^0 4px 12px / } },
        "--space-4": { value: "1rem", themes: undefined },
      });
    });

    test("find_token_drift reports hard-coded values in billing.css", async () => {
      const response = await json("find_token_drift", readPageInput("billing.css"));
      assert.deepEqual(summarizeFindings(response), [
        "5 24px --space-6",
        "7 2rem --space-8",
        "8 #f6f8fb --color-background",
        "13 rgb(82 96 119) --color-text-muted",
        "14 14px --font-size-md",
        "18 8px --space-2",
        "18 16px --space-4",
        "20 8px --radius-md",
        "21 #1d63d8 --color-primary",
      ]);
      assertHas(response.summary, { exact: 9, near: 0, byCategory: { colors: 3, spacing: 4, typography: 1, radius: 1 } });
      assertHas(response.findings.at(-1), { replacement: "var(--color-primary)", alternatives: ["--color-blue-600"] });
    });

    test("a near colour matches within tolerance", async () => {
      const { findings } = await json("find_token_drift", { ...readPageInput("billing.css"), tolerance: 2 });
      assertHas(findings.at(-1), { line: 27, match: "near", token: "--color-primary-hover", tokenValue: "#174eab" });
    });

    test("find_token_drift reports inline styles in Billing.tsx, with or without filename", async () => {
      for (const args of [readPageInput("Billing.tsx"), { code: readPageInput("Billing.tsx").code }]) {
        assert.deepEqual(summarizeFindings(await json("find_token_drift", args)), ["35 #0f1826 --color-text", "35 16px --space-4"]);
      }
    });

    for (const [css, tokens, options] of DRIFT_CASES) {
      test(`drift in { ${css} } ${options ? JSON.stringify(options) : ""}`, async () => {
        const { findings } = await json("find_token_drift", { code: `.a { ${css} }`, ...options });
        assert.deepEqual(findings.map(({ token }: any) => token), tokens);
      });
    }
  });
}
