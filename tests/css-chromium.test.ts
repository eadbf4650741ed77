// Differential tests of the cascade and of colors against Chromium's computed values. Set CSS_SEED for other inputs.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { writeTempDirectory } from "./support/fixtures.ts";
import { launchBrowser, runCommand, serveDirectory } from "./support/index.ts";
import { Random } from "./support/random.ts";
import { formatFiles, listTokens } from "./support/token-list.ts";

const SEED = Number(process.env.CSS_SEED ?? 4_101);
const STYLESHEET_COUNT = 30;
const COLOR_COUNT = 600;

let browser: Browser;
let page: Page;
before(async () => {
  browser = await launchBrowser();
  page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
});
after(() => browser?.close());

const NAMES = ["--a", "--b", "--c", "--d", "--e", "--f"];
const LAYERS = ["base", "brand", "base.inner", "brand.inner", "inner"];
const DARK_QUERY = "(prefers-color-scheme: dark)";
const QUERIES = ["screen", "print", "not print", "print, screen", "(min-width: 48em)", "(max-width: 40rem)", "(width >= 1280px)", "(width > 1280px)", "(600px <= width < 90em)", "((width < 600px) or (width > 900px))", "only screen and (min-width: 2000px)", "not all and (max-width: 600px)"];
const DEFAULT_SELECTORS = [":root", ":root", "html", "html:root", ":where(:root)", ":is(html)", ":root, :host"];
const THEME_SELECTORS = [":root[data-theme=contrast]", 'html[data-theme="contrast"]', ":root:where([data-theme=contrast])"];

function generateStylesheets(random: Random): Record<string, string> {
  const files: Record<string, string> = {};
  let valueCount = 0;
  const generateDeclaration = (): string => {
    const index = random.nextInt(NAMES.length);
    const literal = `v${valueCount++}`;
    const value = index > 0 && random.nextInt(5) === 0 ? `var(${NAMES[random.nextInt(index)]}, ${literal})` : literal;
    return `${NAMES[index]}: ${value}${random.nextInt(7) === 0 ? random.pick([" !important", "! IMPORTANT"]) : ""};`;
  };
  const generateStyleRule = (selectors: string[]): string => `${random.pick(selectors)} { ${generateDeclaration()} ${generateDeclaration()} }`;
  const generateRules = (depth: number): string => Array.from({ length: 1 + random.nextInt(3) }, () => generateRule(depth)).join("\n");
  const generateRule = (depth: number): string => random.pick([
    () => generateStyleRule(DEFAULT_SELECTORS),
    () => generateStyleRule(THEME_SELECTORS),
    () => `:root { &[data-theme=contrast] { ${generateDeclaration()} } @media ${DARK_QUERY} { ${generateDeclaration()} } }`,
    () => `@media ${DARK_QUERY} { ${generateStyleRule(DEFAULT_SELECTORS)} }`,
    () => `@layer ${random.pick(LAYERS)}, ${random.pick(LAYERS)};`,
    () => `@property ${random.pick(NAMES)} { syntax: "*"; inherits: true; initial-value: v${valueCount++}; }`,
    ...(depth > 1 ? [] : [
      () => `@layer ${random.pick(LAYERS)} { ${generateRules(depth + 1)} }`,
      () => `@layer ${random.pick(["", ...LAYERS])} { ${generateRules(depth + 1)} }`,
      () => `@media ${random.pick(QUERIES)} { ${generateRules(depth + 1)} }`,
      () => `@supports ${random.pick(["", "not "])}(display: grid) { ${generateRules(depth + 1)} }`,
    ]),
  ])();
  const generateImport = (depth: number): string => {
    const path = `sheet${valueCount++}.css`;
    const isDark = random.nextInt(6) === 0;
    files[path] = isDark ? generateStyleRule(DEFAULT_SELECTORS) : generateFile(depth + 1);
    const layer = random.pick(["", "", "layer", `layer(${random.pick(LAYERS)})`]);
    const condition = random.pick(["", "", "", "supports(display: grid)", "supports(not (display: grid))"]);
    const target = random.pick([`"./${path}"`, `url(${path})`, `url("./${path}")`]);
    return isDark ? `@import ${target} ${DARK_QUERY};` : `@import ${target} ${layer} ${condition} ${random.pick(["", random.pick(QUERIES)])};`;
  };
  const generateFile = (depth: number): string => {
    const order = random.nextInt(2) === 0 ? `@layer ${random.pick(LAYERS)}, ${random.pick(LAYERS)};` : "";
    return [order, ...Array.from({ length: depth > 1 ? 0 : random.nextInt(3) }, () => generateImport(depth)), generateRules(0), generateRules(0)].join("\n");
  };
  files["index.css"] = generateFile(0);
  return files;
}

test("tokens have Chromium's computed values, by default and in each theme", async (t) => {
  const random = new Random(SEED);
  const cases = Array.from({ length: STYLESHEET_COUNT }, () => generateStylesheets(random));
  const site: Record<string, string> = { "index.html": cases.map((_, index) => `<iframe width="1280" src="${index}/index.html"></iframe>`).join("") };
  for (const [index, files] of cases.entries()) {
    site[`${index}/index.html`] = '<!doctype html><link rel="stylesheet" href="index.css">';
    for (const [path, text] of Object.entries(files)) site[`${index}/${path}`] = text;
  }
  const directory = writeTempDirectory(site);
  const server = await serveDirectory(directory);
  t.after(() => server.close());
  await page.goto(server.url);
  const expectedByTheme: Record<string, string[][]> = {};
  for (const theme of ["default", "dark", "contrast"]) {
    await page.emulateMedia({ colorScheme: theme === "dark" ? "dark" : "light" });
    expectedByTheme[theme] = await page.evaluate((options) => [...document.querySelectorAll("iframe")].map((frame) => {
      const root = frame.contentDocument!.documentElement;
      root.dataset.theme = options.theme;
      return options.names.map((name) => getComputedStyle(root).getPropertyValue(name));
    }), { theme, names: NAMES });
  }
  assert.notDeepEqual(expectedByTheme.dark, expectedByTheme.default);
  for (const [index, files] of cases.entries()) {
    const { tokens } = await listTokens(join(directory, `${index}/index.css`));
    for (const [theme, expected] of Object.entries(expectedByTheme)) {
      const actual = NAMES.map((name) => tokens.get(name)).map((token) => token?.themes[theme] ?? (token?.onlyInThemes ? "" : token?.value) ?? "");
      assert.deepEqual(actual, expected[index], `${theme}: ${actual} is not ${expected[index]}${formatFiles(files)}`);
    }
  }
});

const RGB_SPACES = ["srgb", "srgb-linear", "display-p3", "a98-rgb", "prophoto-rgb", "rec2020", "xyz", "xyz-d50", "xyz-d65"];

function generateColor(random: Random, depth = 0): string {
  const generateNumber = (limit: number): string => ((random.nextInt(900) + 50) * limit / 1000).toFixed(4);
  const generateChannel = (limit: number, maxPercentage = 100): string =>
    random.pick([generateNumber(limit), generateNumber(limit), `${generateNumber(maxPercentage)}%`, `calc(${generateNumber(limit)} * 0.5 + ${generateNumber(limit)} / 2)`]);
  const generateHue = (): string => random.pick([generateNumber(360), `-${generateNumber(720)}deg`, `${generateNumber(1)}turn`, `${generateNumber(6)}rad`, `${generateNumber(400)}grad`, ...(depth === 0 ? ["none"] : [])]);
  const generateSigned = (limit: number): string => `${random.pick(["", "-"])}${random.pick([generateNumber(limit), `${generateNumber(25)}%`])}`;
  const alpha = random.pick(["", "", " / 0.4", " / 60%"]);
  const generateOperand = (): string => random.pick(["white", "black", "transparent", "gray", "#3a7bd5", "rebeccapurple", "#e8590c", "hsl(150 60% 40% / 0.6)", "oklch(0.7 0.1 200)", "lab(60 20 -30)"]);
  const generateWeight = (): string => random.pick(["", ` ${generateNumber(100)}%`]);
  return random.pick([
    () => `#${Array.from({ length: random.pick([3, 4, 6, 8]) }, () => random.pick([..."123456789abcDEF"])).join("")}`,
    () => `rgb(${generateChannel(255)} ${generateChannel(255)} ${random.pick([generateChannel(255), "none", "300"])}${alpha})`,
    () => `RGBA(${generateNumber(255)}, ${generateNumber(255)}, ${generateNumber(255)}, 0.4)`,
    () => `hsl(${generateHue()} ${generateChannel(100)} ${generateChannel(100)}${alpha})`,
    () => `hsla(${generateNumber(360)}, ${generateNumber(100)}%, ${generateNumber(100)}%, 60%)`,
    () => `hwb(${generateHue()} ${generateChannel(70, 70)} ${generateChannel(70, 70)}${alpha})`,
    () => `lab(${generateChannel(100)} ${generateSigned(40)} ${generateSigned(40)}${alpha})`,
    () => `lch(${generateChannel(100)} ${generateChannel(50, 30)} ${generateHue()}${alpha})`,
    () => `oklab(${generateChannel(1)} ${generateSigned(0.1)} ${generateSigned(0.1)}${alpha})`,
    () => `oklch(${generateChannel(1)} ${generateChannel(0.2, 40)} ${generateHue()}${alpha})`,
    () => `color(${random.pick([...RGB_SPACES, "display-p3-linear"])} ${generateChannel(1)} ${generateChannel(1)} ${generateChannel(1)}${alpha})`,
    ...(depth > 0 ? [] : [
      () => `color-mix(in ${random.pick([...RGB_SPACES, "lab", "oklab"])}, ${generateColor(random, 1)}${generateWeight()}, ${generateOperand()}${generateWeight()})`,
      () => `color-mix(in ${random.pick(["hsl", "hwb", "lch", "oklch"])} ${random.pick(["", "longer hue", "increasing hue", "decreasing hue"])}, #c2255c${generateWeight()}, ${generateOperand()}${generateWeight()})`,
      () => `oklch(from ${generateOperand()} calc(l * ${generateNumber(1)}) c calc(h + 30)${alpha})`,
      () => `rgb(from ${generateOperand()} b calc(g / 2) r / calc(alpha * 0.8))`,
      () => `hsl(from ${generateOperand()} h s calc(l * ${generateNumber(1)}))`,
    ]),
  ])();
}

// Colors match if their 8-bit channels do, so a channel near a rounding boundary is not compared.
const isComparable = (color: string): boolean =>
  color !== "" && !/ \/ 0\)|none/.test(color) && color.match(/-?[\d.]+(e-\d+)?/g)!.every((channel) => Math.abs((Math.abs(Number(channel)) * 255) % 1 - 0.5) > 0.1);

test("a color in any notation matches the sRGB color that Chromium computes", async () => {
  const random = new Random(SEED);
  const notations = Array.from({ length: COLOR_COUNT }, () => generateColor(random));
  const computed = await page.evaluate((colors) => colors.map((color) => {
    document.body.style.color = "";
    document.body.style.color = `color(from ${color} srgb r g b / alpha)`;
    return document.body.style.color && getComputedStyle(document.body).color;
  }), notations);
  const pairs = notations.map((notation, index) => [notation, computed[index]]).filter(([, color]) => isComparable(color));
  assert.ok(pairs.length > COLOR_COUNT / 3, `only ${pairs.length} colors are comparable`);
  const directory = writeTempDirectory({
    "tokens.css": `:root {\n${pairs.map(([, color], index) => `--color-${index}-swatch: ${color};`).join("\n")}\n}`,
    "page.css": pairs.map(([notation]) => `a { color: ${notation}; }`).join("\n"),
  });
  const { stdout } = await runCommand(["check", "page.css", "--from", "tokens.css", "--format", "json"], { cwd: directory });
  const messagesByLine = new Map<number, string>(JSON.parse(stdout).findings.map(({ line, message }: any) => [line, message]));
  const mismatches = pairs.filter(([notation, color], index) => {
    const match = messagesByLine.get(index + 1)?.match(/^Hard-coded value (.*) matches token --color-(\d+)-swatch$/);
    return match?.[1] !== notation || toBytes(pairs[Number(match[2])][1]) !== toBytes(color);
  });
  assert.deepEqual(mismatches, []);
});

function toBytes(color: string): string {
  return color.match(/-?[\d.]+(e-\d+)?/g)!.map((channel) => Math.round(Number(channel) * 255) + 0).join();
}
