// Differential tests of Tailwind's tokens and classes against what Tailwind compiles. Set CSS_SEED for other inputs.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { compile } from "tailwindcss";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { Random } from "./support/random.ts";
import { formatFiles, listTokens } from "./support/token-list.ts";

type Files = Record<string, string>;

const SEED = Number(process.env.CSS_SEED ?? 4_102);
const THEME_COUNT = 25;
const CONFIG_COUNT = 12;
const require = createRequire(import.meta.url);
const DEFAULT_STYLESHEET = readFileSync(require.resolve("tailwindcss/index.css"), "utf8");

function writeProject(files: Files, installedPackage?: string): string {
  const directory = writeTempDirectory(files);
  if (installedPackage) {
    mkdirSync(join(directory, "node_modules"), { recursive: true });
    symlinkSync(dirname(require.resolve(`${installedPackage}/package.json`)), join(directory, "node_modules/tailwindcss"), "junction");
  }
  return directory;
}

async function compileVersion4(files: Files, candidates: string[]): Promise<string> {
  const loadStylesheet = async (path: string) => ({ path, base: "", content: path === "tailwindcss" ? DEFAULT_STYLESHEET : files[path.slice(2)] });
  return (await compile(files["index.css"], { loadStylesheet })).build(candidates);
}

/** The variables that `css` declares in Tailwind's theme rule. */
function listEmittedVariables(css: string): Map<string, string> {
  const rule = css.match(/:root, :host \{([^}]*)\}/)?.[1] ?? "";
  return new Map(rule.matchAll(/(--[\w-]+): ([^;]*);/g).map(([, name, value]) => [name, value]));
}

/** The text of the rule for `className`, including an enclosing media query. */
function findRule(css: string, className: string): string {
  const selector = `.${className.replaceAll(":", "\\:")}`;
  const start = [" ", ":", ")"].map((suffix) => css.indexOf(selector + suffix)).find((index) => index >= 0);
  return start === undefined ? "" : css.slice(css.lastIndexOf("}", start) + 1, css.indexOf("}", start));
}

const KEYS = ["brand", "muted", "card-edge"];
const COLOR_NAMESPACES = "color color color background-color text-color border-color divide-color outline-color ring-color ring-offset-color box-shadow-color accent-color caret-color placeholder-color text-decoration-color fill stroke".split(" ");
const OTHER_NAMESPACES = "spacing spacing radius shadow text-shadow inset-shadow drop-shadow text text font font-weight leading tracking breakpoint ease transition-duration transition-delay animate z-index padding margin gap space inset size width min-width max-width container height min-height max-height border-width outline-width ring-width stroke-width background-image opacity blur aspect perspective".split(" ");
const CLASSLESS_NAMESPACES = ["font-size", "text-underline-offset", "layout"];

function generateTheme(random: Random): Files {
  let valueCount = 1000;
  const generateDeclaration = (): string => {
    const namespace = random.pick(random.pick([COLOR_NAMESPACES, OTHER_NAMESPACES, ["color", "text", "font", "font-weight", "text-color", "spacing", ...CLASSLESS_NAMESPACES]]));
    const name = `--${namespace}-${random.pick(KEYS)}`;
    const value = COLOR_NAMESPACES.includes(namespace) ? `#10${valueCount++}` : `${valueCount++}px`;
    return random.nextInt(10) > 0 ? `${name}: ${value};` : random.pick([`--${namespace}-*: initial;`, `--${namespace}-*: initial;`, `${name}: initial;`, "--*: initial;"]);
  };
  const generateBlock = (): string => `@theme ${random.pick(["", "", "inline", "static", "default", "reference", "default inline"])} {\n${Array.from({ length: 12 }, generateDeclaration).join("\n")}\n}`;
  const importOptions = random.pick(["", "", "theme(reference)", "theme(default)", "layer(theme)"]);
  return {
    "index.css": [`@import "tailwindcss" ${random.pick(["", "prefix(ui)", "prefix(tw) source(none)"])};`, `@import "./brand.css" ${importOptions};`, generateBlock(), generateBlock()].join("\n"),
    "brand.css": generateBlock(),
  };
}

test("version 4: the variables, values and classes of a theme", async () => {
  const random = new Random(SEED);
  let classCount = 0;
  for (let index = 0; index < THEME_COUNT; index++) {
    const files = generateTheme(random);
    const directory = writeProject(files);
    const { tokens } = await listTokens(join(directory, "index.css"));
    const prefix = files["index.css"].match(/prefix\((\w+)\)/)?.[1];
    const names = Object.values(files).join("").match(/--[\w-]+(?=:)/g)!.map((name) => (prefix ? `--${prefix}-${name.slice(2)}` : name));
    const classes = tokens.values().filter(({ write }) => write).map((token) => ({ token, className: token.write!.replace(/:$/, ":flex") })).toArray();
    const css = await compileVersion4(files, [...names, ...classes.map(({ className }) => className)]);
    const emitted = new Map(listEmittedVariables(css).entries().filter(([name]) => names.includes(name)));
    for (const [name, value] of emitted) assert.equal(tokens.get(name)?.value, value, `${name}${formatFiles(files)}`);

    // With `reference` removed, Tailwind emits every variable of the theme.
    const withoutReference = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll("reference", "static")]));
    const allNames = listEmittedVariables(await compileVersion4(withoutReference, names)).keys().filter((name) => names.includes(name));
    assert.deepEqual(new Set(tokens.keys()), new Set(allNames), formatFiles(files));
    for (const { token, className } of classes) {
      const rule = findRule(css, className);
      assert.ok(rule.includes(`var(${token.name})`) || rule.includes(token.value), `${className} does not read ${token.name}: ${rule}${formatFiles(files)}`);
    }
    classCount += classes.length;
  }
  assert.ok(classCount > THEME_COUNT * 10, `only ${classCount} tokens have a class`);
});

test("version 4: the default theme's variables are defined, whether or not Tailwind is installed", async () => {
  const files = { "index.css": '@import "tailwindcss" prefix(ui);\n@theme { --color-red-*: initial; --text-*: initial; --color-brand: #0a58ca; }' };
  const names = [...new Set(DEFAULT_STYLESHEET.split("@theme default inline reference")[0].match(/(?<=^ {4}--)[\w-]+(?=:)/gm))]
    .filter((name) => !name.endsWith("-settings"))
    .map((name) => `--ui-${name}`);
  const emitted = listEmittedVariables(await compileVersion4(files, names));
  const expected = names.filter((name) => !emitted.has(name));
  assert.ok(expected.length > 20 && emitted.size > 300, `${expected.length} removed, ${emitted.size} emitted`);
  for (const installedPackage of [undefined, "tailwindcss"]) {
    const directory = writeProject({ ...files, "app/page.css": names.map((name) => `a { top: var(${name}); }`).join("\n") }, installedPackage);
    const { stdout } = await runCommand(["check", "app", "--from", "index.css", "--format", "json"], { cwd: directory });
    const unknown = JSON.parse(stdout).findings.filter(({ rule }: any) => rule === "unknown_token").map(({ line }: any) => names[line - 1]);
    assert.deepEqual(unknown, expected);
  }
});

test("version 4: a variable that a reset removes is undefined, although a file of the project declares it", async () => {
  const cwd = writeProject({ "theme.css": "@theme { --color-brand-1: #999; --color-*: initial; --color-brand: #05c; }", "page.css": "a { color: var(--color-brand-1); }" });
  assert.match((await runCommand(["check", "page.css", "--from", "theme.css"], { cwd })).stdout, /--color-brand-1 is not a token/);
});

test("version 4: @variant and theme functions give the tokens of the compiled stylesheet", async () => {
  const definitions = [
    "",
    "@custom-variant dark (&:where(.dark, .dark *));",
    "@custom-variant dark (&:is(.dark *));",
    '@custom-variant dark { &[data-theme="night"] { @slot; } @media print { @slot; } }',
    "@custom-variant dark (@media (prefers-contrast: more));",
  ];
  for (const definition of definitions) {
    const body = `:root { --a: 1px; --b: --spacing(2); --c: --alpha(var(--color-ink) / 50%); --d: theme(--color-ink); --e: --theme(--color-ink); --f: 2px;
      @variant dark { --a: 3px; } @variant wide { --f: 4px; } @variant max-wide { --b: 5px; } }`;
    const files = { "index.css": `@theme static { --spacing: 4px; --color-ink: #102030; --breakpoint-wide: 60rem; }\n${body}\n${definition}` };
    // Tailwind adds a fallback for browsers without color-mix(), which the later declaration overrides.
    const directory = writeProject({ ...files, "compiled.css": await compileVersion4(files, []) });
    const [actual, expected] = await Promise.all(["index.css", "compiled.css"].map(async (path) => {
      const { tokens } = await listTokens(join(directory, path));
      return Object.fromEntries(tokens.values().map(({ name, value, themes }) => [name, { value, themes }]));
    }));
    assert.deepEqual(actual, expected, definition);
  }
});

const COLOR_SCALES = "colors colors colors backgroundColor textColor borderColor divideColor outlineColor ringColor ringOffsetColor boxShadowColor accentColor caretColor placeholderColor textDecorationColor fill stroke gradientColorStops".split(" ");
const OTHER_SCALES = "spacing spacing borderRadius boxShadow dropShadow fontSize fontFamily fontWeight lineHeight letterSpacing screens transitionTimingFunction transitionDuration transitionDelay zIndex padding margin gap space inset size width minWidth maxWidth height minHeight maxHeight borderWidth outlineWidth ringWidth strokeWidth opacity blur aspectRatio".split(" ");
/** Each generated value contains a unique number of this form. */
const VALUE_ID = /(?<![#\w])7\d{4}(?!\d)/g;

function generateConfig(random: Random): Files {
  let valueCount = 70_000;
  const generateEntry = (scale: string): string => {
    const [length, color] = [(): string => `"${valueCount++}px"`, (): string => `"oklch(0.5 0.1 ${valueCount++})"`];
    if (COLOR_SCALES.includes(scale)) return random.pick([color, color, () => `{ DEFAULT: ${color()}, soft: ${color()} }`, () => `({ opacityValue }) => ${color()}`])();
    if (scale === "fontSize") return random.pick([length, () => `[${length()}, ${length()}]`, () => `[${length()}, { lineHeight: ${length()}, letterSpacing: ${length()} }]`])();
    if (scale === "fontFamily") return random.pick([() => `["F-${valueCount++}", ...defaultTheme.fontFamily.serif]`, () => `[["F-${valueCount++}", "serif"], { fontFeatureSettings: ${length()} }]`])();
    return scale === "screens" ? random.pick([length, () => `{ max: ${length()} }`])() : length();
  };
  const generateScale = (scale: string): string => {
    const entries = KEYS.filter(() => random.nextInt(2) === 0).map((key) => `"${key}": ${generateEntry(scale)}`).join(", ");
    const shared = scale !== "colors" && COLOR_SCALES.includes(scale) ? '...theme("colors"), ' : "";
    return `${scale}: ${random.pick([`{ ${entries} }`, `{ ${entries} }`, `({ theme }) => ({ ${shared}${entries} })`])}`;
  };
  const generateScales = (count: number): string =>
    [...new Set(Array.from({ length: count }, () => random.pick(random.pick([COLOR_SCALES, OTHER_SCALES]))))].map(generateScale).join(",\n");
  const generateThemeKey = (): string => `theme: { ${generateScales(4)}, extend: { ${generateScales(8)} } }`;
  const header = 'const defaultTheme = require("tailwindcss/defaultTheme");\nconst plugin = require("tailwindcss/plugin");\n';
  const presets = random.pick(["", 'presets: [require("./base")],', 'presets: [require("./base.js"), require("acme-preset")],']);
  const plugins = random.pick(["", `plugins: [plugin(() => {}, { ${generateThemeKey()} })],`]);
  return {
    "tailwind.config.js": `${header}module.exports = { ${random.pick(["", 'prefix: "tw-",'])} ${presets} ${plugins} ${generateThemeKey()} };`,
    "base.js": `${header}module.exports = { ${random.pick(["", 'prefix: "base-",'])} ${generateThemeKey()} };`,
    "node_modules/acme-preset/package.json": '{ "name": "acme-preset", "main": "index.js" }',
    "node_modules/acme-preset/index.js": `${header}module.exports = () => ({ ${generateThemeKey()} });`,
  };
}

test("version 3: the values and classes of a configuration with presets and plugins", async () => {
  const random = new Random(SEED);
  const postcss = createRequire(require.resolve("tailwindcss-3"))("postcss");
  let classCount = 0;
  for (let index = 0; index < CONFIG_COUNT; index++) {
    const files = generateConfig(random);
    const path = join(writeProject(files, "tailwindcss-3"), "tailwind.config.js");
    const { tokens, problems } = await listTokens(path);
    assert.deepEqual(problems, [], formatFiles(files));
    const config = require(path);
    const resolved = JSON.stringify(require("tailwindcss-3/resolveConfig")(config).theme, (_, value) => (typeof value === "function" ? value({}) : value));
    const listed = tokens.values().map(({ value }) => value).toArray().join();
    assert.deepEqual(new Set(listed.match(VALUE_ID)), new Set(resolved.match(VALUE_ID)), formatFiles(files));

    const prefix = config.prefix ?? config.presets?.[0].prefix ?? "";
    const classes = tokens.values().filter(({ write }) => write && !write.includes("(")).map((token) => ({ token, className: token.write!.replace(/:$/, `:${prefix}flex`) })).toArray();
    const content = [{ raw: classes.map(({ className }) => className).join(" ") }];
    const { css } = await postcss(require("tailwindcss-3")({ ...config, content })).process("@tailwind utilities;", { from: undefined });
    for (const { token, className } of classes) {
      const rules = css.split(/(?<=^\})/m).filter((rule: string) => findRule(rule, className)).join("");
      assert.ok(rules.includes(token.value.match(VALUE_ID)![0]), `${className} does not read ${token.name}: ${rules}${formatFiles(files)}`);
    }
    classCount += classes.length;
  }
  assert.ok(classCount > CONFIG_COUNT * 10, `only ${classCount} tokens have a class`);
});
