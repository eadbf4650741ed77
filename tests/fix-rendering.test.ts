// Property: `check --fix` changes no computed style of any element, in any theme.
// Projects are pseudorandom with a fixed seed. Set FIX_RENDERING_SEED to generate others.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, posix } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { compile } from "tailwindcss";
import { writeTempDirectory } from "./support/fixtures.ts";
import { launchBrowser, runCommand, serveDirectory } from "./support/index.ts";

type Files = Record<string, string>;
type Category = "color" | "spacing" | "radius";

interface Token {
  name: string;
  category: Category;
  /** Notations of the token's value. Each has the same computed value. */
  notations: string[];
  /** Notations that a conversion of units or color spaces equates with the value, but that a browser does not. */
  approximations: string[];
}

interface Edit {
  line: number;
  column: number;
  endColumn: number;
  text: string;
}

interface Finding extends Omit<Edit, "text"> {
  file: string;
  fix?: string;
  suggestedFixes?: Edit[][];
}

interface Theme {
  name: string;
  rootAttributes?: Record<string, string>;
  colorScheme?: "dark";
  media?: "print";
  viewportWidth?: number;
}

const SEED = Number(process.env.FIX_RENDERING_SEED ?? 20_270);
const PROJECT_COUNT = 20;
const MIN_FIX_COUNT = 70;
const MIN_FIX_COUNT_PER_KIND = 5;
const MIN_CHANGED_PROJECT_COUNT = 10;
const DOCUMENT_PATHS = ["index.html", "about.html"];
const THEMES: Theme[] = [
  { name: "default" },
  { name: "class", rootAttributes: { class: "dark" } },
  { name: "attribute", rootAttributes: { "data-theme": "contrast" } },
  { name: "color scheme", colorScheme: "dark" },
  { name: "narrow viewport", viewportWidth: 400 },
  { name: "print", media: "print" },
];

/** A Park-Miller generator. */
let randomState = SEED;
const nextInt = (limit: number): number => (randomState = (randomState * 48_271) % 2_147_483_647) % limit;
const nextBoolean = (percentage: number): boolean => nextInt(100) < percentage;
const pickItem = <T>(items: readonly T[]): T => items[nextInt(items.length)];
const generateArray = <T>(count: number, generate: (index: number) => T): T[] => Array.from({ length: count }, (_, index) => generate(index));

const PROPERTIES: Record<Category, string[]> = {
  color: ["color", "background-color", "border-color", "outline-color"],
  spacing: ["padding", "margin-top", "gap"],
  radius: ["border-radius"],
};
const UTILITIES: Record<Category, string[]> = { color: ["bg", "text", "border"], spacing: ["p", "mt", "gap"], radius: ["rounded"] };
const OVERRIDE_VALUES: Record<Category, string> = { color: "#010203", spacing: "61px", radius: "59px" };
/** Each renders a rule that applies `declaration` in one of `THEMES`, or inside `.scope`. */
const CONDITIONAL_RULES: ((declaration: string) => string)[] = [
  (declaration) => `.dark { ${declaration} }`,
  (declaration) => `:root { &.dark { ${declaration} } }`,
  (declaration) => `:root[data-theme="contrast"] { ${declaration} }`,
  (declaration) => `@media (prefers-color-scheme: dark) { :root { ${declaration} } }`,
  (declaration) => `@media (width < 600px) { :root { ${declaration} } }`,
  (declaration) => `@media print { html { ${declaration} } }`,
  (declaration) => `.scope { ${declaration} }`,
];

function generateColorToken(key: string): Token {
  const [red, green, blue] = generateArray(3, () => nextInt(256));
  const hex = `#${Buffer.from([red, green, blue]).toString("hex")}`;
  const fractions = [red, green, blue].map((channel) => (channel / 255).toFixed(5)).join(" ");
  return {
    name: `--color-${key}`,
    category: "color",
    notations: [hex, hex.toUpperCase(), `${hex}ff`, `rgb(${red}, ${green}, ${blue})`, `rgb(${red} ${green} ${blue} / 100%)`],
    approximations: [`color(srgb ${fractions})`, `color(display-p3 ${fractions})`, `rgb(${red} ${green} ${blue} / 0.99)`],
  };
}

function generateLengthToken(category: Category, key: string, pixels: number): Token {
  const [exact, approximate] = nextBoolean(50) ? [`${pixels}px`, `${pixels / 16}rem`] : [`${pixels / 16}rem`, `${pixels}px`];
  return { name: `--${category}-${key}`, category, notations: [exact], approximations: [approximate] };
}

function generateTokens(): Token[] {
  return [
    ...["brand", "accent", "danger"].map(generateColorToken),
    { name: "--color-success", category: "color", notations: ["#0f0", "lime", "hsl(120 100% 50%)", "hwb(120 0% 0%)"], approximations: ["color(display-p3 0 1 0)", "oklch(0.8664 0.2948 142.5)"] },
    ...["gutter", "section"].map((key, index) => generateLengthToken("spacing", key, 8 + 16 * index + 2 * nextInt(4))),
    generateLengthToken("radius", "card", 4 + nextInt(3)),
  ];
}

const generateLiteral = (token: Token): string => pickItem(nextBoolean(15) ? token.approximations : token.notations);
const generateDeclaration = (token: Token): string => `${pickItem(PROPERTIES[token.category])}: ${generateLiteral(token)}`;

function generateClass(token: Token): string {
  const variant = pickItem(["", "", "", "md:", "dark:"]);
  return `${variant}${pickItem(UTILITIES[token.category])}-[${generateLiteral(token).replaceAll(" ", "_")}]`;
}

function generateElement(tokens: Token[], usesTailwind: boolean, index: number): string {
  const classes = usesTailwind ? generateArray(1 + nextInt(2), () => generateClass(pickItem(tokens))) : [];
  const style = nextBoolean(50) ? ` style="${generateDeclaration(pickItem(tokens))}"` : "";
  return `<p class="${[`item${index}`, ...classes].join(" ")}"${style}>Text</p>`;
}

/** Generates an application of two HTML documents, and its design system in `ui`. */
function generateProject(): Files {
  const usesTailwind = nextBoolean(50);
  const tokens = generateTokens();
  const parts = { base: [], designSystem: [], optional: [], unloaded: [], application: [], inline: [], script: [] } as Record<string, string[]>;

  for (const token of tokens) {
    // An override targets either the token or the variable that the token is an alias of.
    const aliasTarget = nextBoolean(25) ? `--base-${parts.base.length}` : undefined;
    const value = pickItem(token.notations);
    if (aliasTarget) parts.base.push(`${aliasTarget}: ${value};`);
    const definition = `${token.name}: ${aliasTarget ? `var(${aliasTarget})` : value};`;
    if (nextBoolean(8)) parts.designSystem.push(pickItem(CONDITIONAL_RULES)(definition));
    else if (nextBoolean(12)) parts[pickItem(["optional", "unloaded"])].push(`:root { ${definition} }`);
    else parts.base.push(definition);

    if (!nextBoolean(30)) continue;
    const [name, overrideValue] = [pickItem([token.name, aliasTarget ?? token.name]), OVERRIDE_VALUES[token.category]];
    const declaration = `${name}: ${overrideValue};`;
    pickItem([
      () => parts.designSystem.push(pickItem(CONDITIONAL_RULES)(declaration)),
      () => parts.application.push(pickItem(CONDITIONAL_RULES)(declaration)),
      () => parts[pickItem(["application", "optional"])].push(`:root { ${declaration} }`),
      () => parts.application.push(`@property ${name} { syntax: "*"; inherits: false; }`),
      () => parts.inline.push(declaration),
      () => parts.script.push(`document.body.style.setProperty("${name}", "${overrideValue}");`),
    ])();
  }

  const basePrelude = usesTailwind ? pickItem(["@theme", "@theme", "@theme static", "@theme inline", "@theme reference", ":root"]) : pickItem([":root", "html", ":root, :host"]);
  const optionalImport = pickItem([
    '@import "./ui/optional.css";',
    '@import "./ui/optional.css" print;',
    '@import "./ui/optional.css" (width < 600px);',
    '/* @import "./ui/optional.css"; */',
  ]);
  const link = '<link rel="stylesheet" href="app.css">';
  const secondaryLink = pickItem([link, link, link, "", `<!-- ${link} -->`, link.replace(">", ' media="print">')]);
  const generateDocument = (head: string, stylesheet: string): string => {
    const elements = generateArray(6, (index) => generateElement(tokens, usesTailwind, index));
    return [
      "<!doctype html>",
      `<html><head>${head}<link rel="stylesheet" href="${stylesheet}"></head><body>`,
      ...elements.slice(0, 2),
      `<div class="scope" style="${parts.inline.join(" ")}">`,
      ...elements.slice(2),
      '</div><script src="theme.js"></script></body></html>',
    ].join("\n");
  };
  const generateRules = (): string => generateArray(6, (index) => `.item${index} { ${generateDeclaration(pickItem(tokens))}; }`).join("\n");
  const rootFontSize = nextBoolean(50) ? "html { font-size: 20px; }" : "";

  return {
    "package.json": JSON.stringify({ name: "app", private: true }),
    "ui/package.json": JSON.stringify({ name: "@acme/ui", exports: { ".": "./index.tsx", "./*.css": "./*.css" } }),
    "ui/index.tsx": 'export function Button(props: { size?: "sm" | "md" }) { return <button />; }',
    "ui/tokens.css": [`${basePrelude} {`, ...parts.base, "}", ...parts.designSystem].join("\n"),
    "ui/optional.css": parts.optional.join("\n"),
    "ui/unloaded.css": parts.unloaded.join("\n"),
    "app.css": [usesTailwind ? '@import "tailwindcss";' : "", '@import "./ui/tokens.css";', optionalImport, rootFontSize, ...parts.application].join("\n"),
    "theme.js": parts.script.join("\n"),
    "home.css": generateRules(),
    "about.css": generateRules(),
    "index.html": generateDocument(link, "home.css"),
    "about.html": generateDocument(secondaryLink, "about.css"),
  };
}

/** Applies single-line `edits` that do not overlap. */
function applyEdits(text: string, edits: Edit[]): string {
  const lines = text.split("\n");
  for (const { line, column, endColumn, text: replacement } of edits.toSorted((left, right) => right.column - left.column)) {
    lines[line - 1] = lines[line - 1].slice(0, column - 1) + replacement + lines[line - 1].slice(endColumn - 1);
  }
  return lines.join("\n");
}

/** Returns the files after `check --fix`, the files after each first suggested fix instead, and the applied fixes. */
async function fixProject(original: Files): Promise<{ fixed: Files; suggested: Files; fixes: Finding[] }> {
  const cwd = writeTempDirectory(original);
  const runCheck = async (...flags: string[]): Promise<Finding[]> => {
    const { status, stdout, stderr } = await runCommand(["check", "--from", "ui", "--format", "json", ...flags, "home.css", "about.css", ...DOCUMENT_PATHS], { cwd });
    assert.ok(status === 0 || status === 1, `exit status ${status}: ${stdout}${stderr}`);
    return JSON.parse(stdout).findings;
  };
  const findings = await runCheck();
  await runCheck("--fix");
  const [fixed, suggested]: Files[] = [{}, {}];
  for (const [path, text] of Object.entries(original)) {
    const fileFindings = findings.filter(({ file }) => file === path);
    fixed[path] = readFileSync(join(cwd, path), "utf8");
    suggested[path] = applyEdits(text, fileFindings.flatMap(({ suggestedFixes }) => suggestedFixes?.[0] ?? []));
    const reportedEdits = fileFindings.flatMap((finding) => (finding.fix ? [{ ...finding, text: finding.fix }] : []));
    assert.equal(fixed[path], applyEdits(text, reportedEdits), `--fix must apply exactly the reported fixes of ${path}`);
  }
  return { fixed, suggested, fixes: findings.filter(({ fix }) => fix) };
}

const TAILWIND_STYLESHEET = readFileSync(createRequire(import.meta.url).resolve("tailwindcss/index.css"), "utf8");

/** Returns the files that a browser loads: `files`, with app.css compiled if it imports Tailwind. */
async function buildProject(files: Files): Promise<Files> {
  if (!files["app.css"].includes("tailwindcss")) return files;
  const loadStylesheet = async (path: string) => ({ path, base: "", content: path === "tailwindcss" ? TAILWIND_STYLESHEET : files[posix.normalize(path)] });
  const compiler = await compile(files["app.css"], { loadStylesheet });
  // Tailwind's scanner extracts classes from markup, and variable names from markup and stylesheets.
  const sources = [...DOCUMENT_PATHS, "home.css", "about.css"].map((path) => files[path]).join("\n");
  const classes = sources.matchAll(/class="(.*?)"/g).flatMap((match) => match[1].split(" "));
  const variables = sources.matchAll(/var\((--[\w-]+)/g).map((match) => match[1]);
  return { ...files, "app.css": compiler.build([...classes, ...variables]) };
}

/** Runs in the browser. Applies `theme` to each iframe, and lists the differences of each variant from `original`. */
function compareFrames({ theme, documentPaths }: { theme: Theme; documentPaths: string[] }): Record<"fixed" | "suggested", string[]> {
  const frames = [...document.querySelectorAll("iframe")];
  for (const frame of frames) {
    const root = frame.contentDocument!.documentElement;
    for (const name of root.getAttributeNames()) root.removeAttribute(name);
    for (const [name, value] of Object.entries(theme.rootAttributes ?? {})) root.setAttribute(name, value);
    frame.width = String(theme.viewportWidth ?? 1000);
  }
  // Logical properties are aliases of physical ones. Custom properties differ because Tailwind emits only those in use.
  const properties = [...getComputedStyle(document.body)].filter((name) => !/^-|-(inline|block|start|end)\b/.test(name));
  const readStyles = (variant: string, path: string) => {
    const frame = frames.find(({ src }) => src.endsWith(`/${variant}/${path}`))!;
    return [...frame.contentDocument!.querySelectorAll("html, body, body :not(script)")].map((element) => {
      const style = frame.contentWindow!.getComputedStyle(element);
      return { element, values: properties.map((name) => style.getPropertyValue(name)) };
    });
  };
  const differences = { fixed: [] as string[], suggested: [] as string[] };
  for (const path of documentPaths) {
    const expected = readStyles("original", path);
    for (const variant of ["fixed", "suggested"] as const) {
      // One difference suffices to show that the suggestions change the rendering.
      if (variant === "suggested" && document.body.dataset.hasSuggestedDifference) continue;
      for (const [elementIndex, { element, values }] of readStyles(variant, path).entries()) {
        for (const [index, value] of values.entries()) {
          const expectedValue = expected[elementIndex].values[index];
          if (value !== expectedValue) differences[variant].push(`${theme.name}, ${path}, ${element.localName}.${element.classList[0]}, ${properties[index]}: ${expectedValue} became ${value}`);
        }
      }
    }
  }
  if (differences.suggested.length > 0) document.body.dataset.hasSuggestedDifference = "true";
  return differences;
}

/** Renders each document of each variant in each theme. */
async function compareRenderings(page: Page, variants: Record<string, Files>): Promise<ReturnType<typeof compareFrames>> {
  const site: Files = { "index.html": "<!doctype html>" };
  for (const [variant, files] of Object.entries(variants)) {
    for (const [path, text] of Object.entries(await buildProject(files))) site[`${variant}/${path}`] = text;
    for (const path of DOCUMENT_PATHS) site["index.html"] += `<iframe src="${variant}/${path}"></iframe>`;
  }
  const server = await serveDirectory(writeTempDirectory(site));
  try {
    await page.goto(server.url);
    const differences = { fixed: [] as string[], suggested: [] as string[] };
    for (const theme of THEMES) {
      await page.emulateMedia({ colorScheme: theme.colorScheme ?? "light", media: theme.media ?? "screen" });
      const { fixed, suggested } = await page.evaluate(compareFrames, { theme, documentPaths: DOCUMENT_PATHS });
      differences.fixed.push(...fixed);
      differences.suggested.push(...suggested);
    }
    return differences;
  } finally {
    await server.close();
  }
}

const classifyFix = ({ file, fix }: Finding): string => (file.endsWith(".css") ? "stylesheet" : fix!.startsWith("var(") ? "style attribute" : "class");

test(`fixed and unfixed pages have the same computed styles in each theme (seed ${SEED})`, { timeout: 300_000 }, async (t) => {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const appliedFixes: Finding[] = [];
  let changedProjectCount = 0;

  for (const [index, original] of generateArray(PROJECT_COUNT, generateProject).entries()) {
    const { fixed, suggested, fixes } = await fixProject(original);
    const differences = await compareRenderings(page, { original, fixed, suggested });
    const describeFiles = () => Object.entries(fixed).map(([path, text]) => `--- ${path}\n${text}`).join("\n");
    if (differences.fixed.length > 0) assert.fail(`--fix changed project ${index}:\n${differences.fixed.slice(0, 10).join("\n")}\n${describeFiles()}`);
    appliedFixes.push(...fixes);
    if (differences.suggested.length > 0) changedProjectCount++;
  }

  const fixesByKind = Object.groupBy(appliedFixes, classifyFix);
  const fixCounts = ["stylesheet", "style attribute", "class"].map((kind) => [kind, fixesByKind[kind]?.length ?? 0] as const);
  t.diagnostic(`${appliedFixes.length} fixes (${fixCounts.map(([kind, count]) => `${kind}: ${count}`).join(", ")}); suggestions changed ${changedProjectCount} of ${PROJECT_COUNT} projects`);
  assert.ok(appliedFixes.length >= MIN_FIX_COUNT, `only ${appliedFixes.length} fixes were applied`);
  for (const [kind, count] of fixCounts) assert.ok(count >= MIN_FIX_COUNT_PER_KIND, `only ${count} ${kind} fixes were applied`);
  assert.ok(changedProjectCount >= MIN_CHANGED_PROJECT_COUNT, `the suggested fixes changed only ${changedProjectCount} projects`);
});
