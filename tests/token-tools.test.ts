// Converts the example's tokens to each format, and compares the server's values with the output of the format's own tool.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { TokenDictionary } from "@pandacss/token-dictionary";
import StyleDictionary from "style-dictionary";
import { compile } from "tailwindcss";
import { writeTempDirectory } from "./support/fixtures.ts";
import { DESIGN_SYSTEM } from "./support/index.ts";
import { startTestServer } from "./support/suite.ts";

type Values = Record<string, string>;

const parseDeclarations = (css: string): Values => Object.fromEntries([...css.matchAll(/(--[\w-]+): ([^;]+);/g)].map(([, ...pair]) => pair));
const mapValues = (values: Values, transform: (value: string) => string): Values =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, transform(value)]));
const resolveVariables = (value: string, variables: Values): string =>
  value.replaceAll(/var\((--[\w-]+)\)/g, (_, name) => resolveVariables(variables[name], variables));
const resolveAll = (variables: Values): Values => mapValues(variables, (value) => resolveVariables(value, variables));

const [LIGHT, DARK] = readFileSync(join(DESIGN_SYSTEM, "src/tokens.css"), "utf8").split('[data-theme="dark"]').map(parseDeclarations);

/** For each variable prefix: its DTCG type and its group name in each format. */
const GROUPS = [
  ["color", "color", "color", "colors", "colors"],
  ["space", "dimension", "spacing", "spacing", "spacing"],
  ["font-family", "fontFamily", "font", "fontFamily", "fonts"],
  ["font-size", "dimension", "text", "fontSize", "fontSizes"],
  ["font-weight", "fontWeight", "font-weight", "fontWeight", "fontWeights"],
  ["line-height", "number", "leading", "lineHeight", "lineHeights"],
  ["radius", "dimension", "radius", "borderRadius", "radii"],
  ["shadow", "shadow", "shadow", "boxShadow", "shadows"],
  ["duration", "duration", "transition-duration", "transitionDuration", "durations"],
  ["ease", "cubicBezier", "ease", "transitionTimingFunction", "easings"],
  ["z-index", "number", "z-index", "zIndex", "zIndex"],
].map(([prefix, type, tailwind4, tailwind3, panda]) => ({ prefix, type, tailwind4, tailwind3, panda }));
type Format = keyof (typeof GROUPS)[number];

/** Returns the group and key of variable `name` in `format`. Palette steps are nested: `["colors", "blue", "600"]`. */
function getTokenPath(name: string, format: Format): string[] {
  const group = GROUPS.find(({ prefix }) => name.startsWith(`--${prefix}-`))!;
  return [group[format], ...name.slice(group.prefix.length + 3).split(/-(?=\d)/)];
}

const convertAlias = (value: string, format: Format): string => value.replace(/var\((.+)\)/, (_, name) => `{${getTokenPath(name, format).join(".")}}`);

function buildTokenTree(values: Values, format: Format, buildLeaf: (value: string, name: string) => unknown): any {
  const root = {};
  for (const [name, value] of Object.entries(values)) {
    const path = getTokenPath(name, format);
    path.slice(0, -1).reduce((node: any, key) => (node[key] ??= {}), root)[path.at(-1)!] = buildLeaf(value, name);
  }
  return root;
}

/** Returns, by token name, the value in each theme and the first reference syntax that get_token lists. */
async function readTokens(t: TestContext, file: string, content: string): Promise<Record<"light" | "dark" | "references", Values>> {
  const from = join(writeTempDirectory({ [file]: content }), file);
  const [fullServer, leanServer] = await Promise.all(["full", "lean"].map((toolSet) => startTestServer(t, { args: ["--from", from, "--tools", toolSet] })));
  const [light, dark, references]: Values[] = [{}, {}, {}];
  for (const { name, value, resolved = value, themes } of (await fullServer.json("get_design_tokens")).tokens) {
    light[name] = resolved;
    dark[name] = themes?.dark ?? resolved;
    references[name] = (await leanServer.call("get_token", { name })).text.match(/^Write: (\S+)/m)?.[1] ?? "";
  }
  return { light, dark, references };
}

/** Normalizes equivalent notations of translucent colours, durations and zero lengths. */
const normalizeValue = (value: string): string =>
  value
    .replace(/color\(srgb (\S+) (\S+) (\S+) \/ (\S+)\)/, (_, r, g, b, alpha) => `rgba(${[r, g, b].map((unit) => Math.round(unit * 255)).join(", ")}, ${alpha})`)
    .replace(/rgb\((\d+) (\d+) (\d+) \/ (\d+)%\)/, (_, r, g, b, percent) => `rgba(${r}, ${g}, ${b}, ${percent / 100})`)
    .replace(/rgb\((\S+)% (\S+)% (\S+)% \/ (\S+)\)/, (_, r, g, b, alpha) => `rgba(${[r, g, b].map((part) => Math.round(part * 2.55)).join(", ")}, ${alpha})`)
    .replace(/^(\d+)ms$/, (_, time) => `${time / 1000}s`)
    .replaceAll(/\b0px/g, "0");

function assertSameValues(actual: Values, expected: Values): void {
  assert.equal(Object.keys(expected).length, Object.keys(LIGHT).length);
  assert.deepEqual(mapValues(actual, normalizeValue), mapValues(expected, normalizeValue));
}

async function runStyleDictionary(tokens: any): Promise<Values> {
  const dictionary = new StyleDictionary({ tokens, log: { verbosity: "silent" }, platforms: { css: { transformGroup: "css" } } });
  const { allTokens } = await dictionary.getPlatformTokens("css");
  return Object.fromEntries(allTokens.map((token) => [token.path.join("."), String(token.$value ?? token.value)]));
}

const parseQuantity = (text: string) => ({ value: parseFloat(text), unit: text.replace(/[\d.]+/, "") || "px" });

function parseColor(text: string): object {
  const [r, g, b, percent = 100] = text.startsWith("#") ? text.match(/\w\w/g)!.map((hex) => parseInt(hex, 16)) : text.match(/\d+/g)!.map(Number);
  return { colorSpace: "srgb", components: [r / 255, g / 255, b / 255], alpha: percent / 100 };
}

const DTCG_PARSERS: Record<string, (text: string) => unknown> = {
  color: parseColor,
  dimension: parseQuantity,
  duration: parseQuantity,
  number: Number,
  fontWeight: Number,
  fontFamily: (text) => text.split(", "),
  cubicBezier: (text) => text.match(/[\d.]+/g)!.map(Number),
  shadow(text) {
    const [offsetX, offsetY, blur] = text.split(" ", 3).map(parseQuantity);
    return { offsetX, offsetY, blur, spread: parseQuantity("0"), color: parseColor(text.slice(text.indexOf("rgb"))) };
  },
};

test("DTCG values match Style Dictionary's output in both modes", async (t) => {
  const [light, dark] = [LIGHT, { ...LIGHT, ...DARK }].map((values) =>
    buildTokenTree(values, "prefix", (value, name) => {
      const [$type] = getTokenPath(name, "type");
      return { $type, $value: value.startsWith("var(") ? convertAlias(value, "prefix") : DTCG_PARSERS[$type](value) };
    }),
  );
  const theme = { type: "modifier", name: "theme", default: "light", contexts: { light: [light], dark: [dark] } };
  const actual = await readTokens(t, "a.resolver.json", JSON.stringify({ version: "2025.10", resolutionOrder: [theme] }));
  assertSameValues(actual.light, await runStyleDictionary(light));
  assertSameValues(actual.dark, await runStyleDictionary(dark));
});

test("Style Dictionary values match its output", async (t) => {
  const tokens = buildTokenTree(LIGHT, "prefix", (value) => ({ value: convertAlias(value, "prefix") }));
  assertSameValues((await readTokens(t, "tokens.json", JSON.stringify(tokens))).light, await runStyleDictionary(tokens));
});

/** Asserts that each token's utility class in Tailwind's output `css` sets that token's value. */
function assertClasses({ light, references }: Awaited<ReturnType<typeof readTokens>>, css: string): void {
  const mismatches = Object.entries(references).filter(([name, utility]) => {
    const body = css.split(`.${utility} {`)[1]?.split("}")[0] ?? "";
    return !body.includes(`var(${name})`) && !body.includes(`: ${light[name]}`);
  });
  assert.deepEqual(mismatches, []);
}

const renderThemeVariables = (values: Values): string =>
  Object.entries(values).map(([name, value]) => `--${getTokenPath(name, "tailwind4").join("-")}: ${value};`).join("\n");

test("Tailwind 4 values and classes match its output", async (t) => {
  const source = `@theme static {\n${renderThemeVariables(LIGHT)}\n}\n.dark {\n${renderThemeVariables(DARK)}\n}\n@tailwind utilities;`;
  const actual = await readTokens(t, "app.css", source);
  const css = (await compile(source)).build(Object.values(actual.references));
  const [light, dark] = [/:root[^}]*/, /\.dark[^}]*/].map((rule) => parseDeclarations(css.match(rule)![0]));
  assertSameValues(actual.light, resolveAll(light));
  assertSameValues(actual.dark, resolveAll({ ...light, ...dark }));
  // Tailwind copies a shadow's value into its class, and wraps the colour.
  assertClasses(actual, css.replaceAll(/var\(--tw-shadow-color, (rgb\(.*?\))\)/g, "$1"));
});

test("Tailwind 3 values and classes match its output", async (t) => {
  const theme = buildTokenTree(resolveAll(LIGHT), "tailwind3", (value) => value);
  const actual = await readTokens(t, "tailwind.config.js", `module.exports = ${JSON.stringify({ theme })};`);
  const require = createRequire(import.meta.resolve("tailwindcss-3"));
  const corePlugins = { backgroundOpacity: false, borderOpacity: false, textOpacity: false };
  const config = { theme, corePlugins, content: [{ raw: Object.values(actual.references).join(" ") }] };
  const resolved = require("tailwindcss-3/resolveConfig")(config).theme;
  const paths = Object.keys(LIGHT).map((name) => getTokenPath(name, "tailwind3"));
  assertSameValues(actual.light, Object.fromEntries(paths.map((path) => [path.join("."), path.reduce((node, key) => node[key], resolved)])));
  const { css } = await require("postcss")(require("tailwindcss-3")(config)).process("@tailwind utilities;", { from: undefined });
  assertClasses(actual, css);
});

test("Panda values and keys match its output", async (t) => {
  const unthemedTokens = Object.fromEntries(Object.entries(LIGHT).filter(([name]) => !(name in DARK)));
  const theme = {
    tokens: buildTokenTree(unthemedTokens, "panda", (value) => ({ value })),
    semanticTokens: buildTokenTree(DARK, "panda", (value, name) => ({ value: { base: convertAlias(LIGHT[name], "panda"), _dark: convertAlias(value, "panda") } })),
  };
  const actual = await readTokens(t, "panda.config.ts", `export default ${JSON.stringify({ theme })};`);
  const { view } = new TokenDictionary(theme).init();
  const [light, dark] = ["base", "_dark"].map((condition) => Object.fromEntries(view.vars.get(condition)!));
  for (const [values, variables] of [[actual.light, light], [actual.dark, { ...light, ...dark }]]) {
    assertSameValues(values, Object.fromEntries(Object.keys(values).map((name) => [name, resolveVariables(view.getVar(name)!, variables)])));
  }
  for (const [name, key] of Object.entries(actual.references)) assert.ok(key in view.getCategoryValues(name.split(".")[0])!, name);
});
