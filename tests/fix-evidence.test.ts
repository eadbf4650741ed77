// `check --fix` rewrites a style value only on evidence that the rendering does not change.
// In each fixture, `«literal→replacement»` marks a literal and the text that a fix writes in its range.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";

type Files = Record<string, string>;

interface Fixture {
  files: Files;
  /** The value of `--from`. */
  from: string;
  /** Maps the path of each symbolic link to its target directory. */
  symlinks?: Files;
  /** The working directory, relative to the fixture. */
  cwd?: string;
}

/** `buildFixture(hazard)` must not be fixed, and `buildFixture(control)` must be. */
type RefusalCase = [name: string, hazard: string, control: string, buildFixture: (variable: string) => Fixture];

const MARKER = /«(.*?)→(.*?)»/g;
const SUITE_OPTIONS = { concurrency: 2 };

const mapValues = (files: Files, transform: (text: string) => string): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [path, transform(text)]));
const prefixPaths = (directory: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${directory}/${path}`, text]));
const renderOriginal = (files: Files): Files => mapValues(files, (text) => text.replaceAll(MARKER, "$1"));
const renderFixed = (files: Files): Files => mapValues(files, (text) => text.replaceAll(MARKER, "$2"));

/** Runs `check --fix` on the files that have a marker, and asserts that the content of every file equals `expected`. */
async function assertFilesAfterFix({ files, from, symlinks = {}, cwd = "." }: Fixture, expected: Files): Promise<void> {
  const directory = writeTempDirectory(renderOriginal(files));
  for (const [path, target] of Object.entries(symlinks)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    symlinkSync(join(directory, target), join(directory, path), "junction");
  }
  const markedPaths = Object.keys(files).filter((path) => files[path].includes("«"));
  assert.notEqual(markedPaths.length, 0, "the fixture has no marker");
  const args = ["check", "--from", from, "--fix", ...markedPaths.map((path) => join(directory, path))];
  const { status, stdout, stderr } = await runCommand(args, { cwd: join(directory, cwd) });
  assert.ok(status === 0 || status === 1, `exit status ${status}: ${stdout}${stderr}`);
  for (const path of Object.keys(files)) assert.equal(readFileSync(join(directory, path), "utf8"), expected[path]);
}

const assertFixed = (fixture: Fixture) => assertFilesAfterFix(fixture, renderFixed(fixture.files));
const assertUnchanged = (fixture: Fixture) => assertFilesAfterFix(fixture, renderOriginal(fixture.files));

function defineRefusalSuite(suiteName: string, cases: RefusalCase[]): void {
  describe(suiteName, SUITE_OPTIONS, () => {
    for (const [name, hazard, control, buildFixture] of cases) {
      test(`${name}: not fixed`, () => assertUnchanged(buildFixture(hazard)));
      test(`${name}: the control is fixed`, () => assertFixed(buildFixture(control)));
    }
  });
}

const COLOR = "«#1d63d8→var(--color-brand)»";
const TOKENS = ":root { --color-brand: #1d63d8; --space-2: 8px; }";
const RULE = `a { color: ${COLOR}; }`;
const ELEMENT = `<p style={{ color: "${COLOR}" }} />`;
const CARD = `export const Card = () => ${ELEMENT};`;
const IMPORT_TOKENS = 'import "@acme/ui/tokens.css";';
const THEME = "@theme { --color-brand: #1d63d8; --spacing-gutter: 8px; }";
const IMPORT_TAILWIND = '@import "tailwindcss";';
const PADDING_CLASS = "p-«[8px]→gutter»";
const COLOR_CLASS = "bg-«[#1d63d8]→brand»";

const DESIGN_SYSTEM: Files = {
  "package.json": JSON.stringify({ name: "@acme/ui", exports: { ".": "./index.tsx", "./*.css": "./*.css" }, peerDependencies: { react: "*" } }),
  "index.tsx": 'export function Button(props: { size?: "sm" | "md" }) { return <button />; }',
  "tokens.css": TOKENS,
};
const INSTALL_DIRECTORY = "node_modules/@acme/ui";

const renderManifest = (...dependencies: string[]): string =>
  JSON.stringify({ name: "app", private: true, dependencies: Object.fromEntries(["@acme/ui", "react", ...dependencies].map((name) => [name, "*"])) });
const renderDocument = (head: string, body = ""): string => `<!doctype html>\n<html><head>${head}</head><body>${body}</body></html>`;
const renderViteEntry = (imports: string): string => `${imports}
import { createRoot } from "react-dom/client";
import { App } from "./App";
createRoot(document.getElementById("root")!).render(<App />);`;
const renderRootLayout = (imports: string): string => `${imports}
export default function RootLayout({ children }) { return <html lang="en"><body>{children}</body></html>; }`;
const renderNestedLayout = (imports: string): string => `${imports}\nexport default ({ children }) => <section>{children}</section>;`;

const VITE_FILES: Files = {
  "package.json": renderManifest("vite"),
  "index.html": renderDocument("", '<div id="root"></div><script type="module" src="/src/main.tsx"></script>'),
  "src/main.tsx": renderViteEntry(IMPORT_TOKENS),
  "src/App.tsx": 'import "./App.css";\nimport { Card } from "./Card";\nexport const App = () => <Card />;',
  "src/App.css": "",
  "src/Card.tsx": "export const Card = () => <p />;",
};
const NEXT_FILES: Files = {
  "package.json": renderManifest("next"),
  "app/layout.tsx": renderRootLayout(IMPORT_TOKENS),
  "app/page.tsx": 'import { Card } from "../components/Card";\nexport default () => <Card />;',
  "components/Card.tsx": "export const Card = () => <p />;",
};

function installDesignSystem(application: Files, designSystem: Files = {}): Fixture {
  return { from: INSTALL_DIRECTORY, files: { ...application, ...prefixPaths(INSTALL_DIRECTORY, { ...DESIGN_SYSTEM, ...designSystem }) } };
}

function buildWorkspace(application: Files, designSystem: Files = {}): Fixture {
  const files = {
    "package.json": JSON.stringify({ private: true, workspaces: ["apps/*", "packages/*"] }),
    ...prefixPaths("apps/web", application),
    ...prefixPaths("packages/ui", { ...DESIGN_SYSTEM, ...designSystem }),
  };
  return { from: "packages/ui", files, symlinks: { [INSTALL_DIRECTORY]: "packages/ui" } };
}

const buildViteApp = (files: Files, designSystem?: Files) => installDesignSystem({ ...VITE_FILES, ...files }, designSystem);
const buildNextApp = (files: Files, designSystem?: Files) => installDesignSystem({ ...NEXT_FILES, ...files }, designSystem);

/** Each of these builds a Vite application in which the argument is the only variable. */
const withComponent = (code: string) => buildViteApp({ "src/Card.tsx": code });
const withEntryImports = (imports: string) => buildViteApp({ "src/main.tsx": renderViteEntry(imports), "src/App.css": RULE });
const withTokens = (tokens: string) => buildViteApp({ "src/App.css": RULE }, { "tokens.css": tokens });
const withIndexStylesheet = (css: string) =>
  buildViteApp({ "src/main.tsx": renderViteEntry('import "./index.css";'), "src/index.css": css, "src/App.css": RULE });
const withDocumentHead = (head: string) =>
  buildViteApp({ "index.html": renderDocument(head, '<script type="module" src="/src/main.tsx"></script>'), "src/main.tsx": renderViteEntry(""), "src/App.css": RULE });

function buildTailwindApp(element: string, { theme = THEME, stylesheet = "", tailwindImport = IMPORT_TAILWIND, imports = "", files = {} } = {}): Fixture {
  const application = {
    "package.json": renderManifest("vite", "tailwindcss"),
    "src/main.tsx": renderViteEntry('import "./index.css";'),
    "src/index.css": `${tailwindImport}\n@import "@acme/ui/tokens.css";\n${stylesheet}`,
    "src/Card.tsx": `${imports}\nexport const Card = ({ isActive }) => ${element};`,
  };
  return buildViteApp({ ...application, ...files }, { "tokens.css": theme });
}

function buildTailwind3App({ options = "", extension = "", directives = "@tailwind utilities;", stylesheet = "" }): Fixture {
  const files = {
    ...VITE_FILES,
    "src/main.tsx": renderViteEntry('import "./index.css";'),
    "src/index.css": `${directives}\n${stylesheet}`,
    "src/Card.tsx": `export const Card = () => <p className="${COLOR_CLASS}" />;`,
    "tailwind.config.js": `export default { ${options} theme: { extend: { colors: { brand: "#1d63d8" }, ${extension} } } };`,
  };
  return { from: "tailwind.config.js", files };
}

function buildPandaApp(code: string, { stylesheet = "", theme = 'tokens: { colors: { brand: { value: "#1d63d8" } } }' } = {}): Fixture {
  const files = {
    ...VITE_FILES,
    "src/main.tsx": renderViteEntry('import "./index.css";'),
    "src/index.css": `@layer reset, base, tokens, recipes, utilities;\n${stylesheet}`,
    "src/Card.tsx": code,
    "panda.config.ts": `import { defineConfig } from "@pandacss/dev";\nexport default defineConfig({ theme: { extend: { ${theme} } } });`,
  };
  return { from: "panda.config.ts", files };
}

describe("applications in which the fix is applied", SUITE_OPTIONS, () => {
  const viteSources = { "src/App.css": `a { color: ${COLOR}; margin: 0 «8px→var(--space-2)»; }`, "src/Card.tsx": CARD };
  const nextSources = { "components/Card.tsx": CARD, "app/(shop)/cart/page.module.css": `.cart { color: ${COLOR}; }` };
  const importTokens = '@import "@acme/ui/tokens.css";';
  const fixtures: Record<string, Fixture> = {
    "Vite, installed design system": buildViteApp(viteSources),
    "Vite, workspace": buildWorkspace({ ...VITE_FILES, ...viteSources }),
    "Vite, workspace, run in the application's directory": { ...buildWorkspace({ ...VITE_FILES, ...viteSources }), cwd: "apps/web", from: "../../packages/ui" },
    "Vite, tokens imported by index.css": withIndexStylesheet(importTokens),
    "Vite, tokens imported into a cascade layer": withIndexStylesheet('@import "@acme/ui/tokens.css" layer(tokens);'),
    "Vite, tokens imported by the design system's entry": buildViteApp(
      { ...viteSources, "src/main.tsx": renderViteEntry('import { Button } from "@acme/ui";\nconsole.log(Button);') },
      { "index.tsx": `import "./tokens.css";\n${DESIGN_SYSTEM["index.tsx"]}` },
    ),
    "Vite, tokens imported by App.tsx": buildViteApp({ ...viteSources, "src/main.tsx": renderViteEntry(""), "src/App.tsx": `${IMPORT_TOKENS}\n${VITE_FILES["src/App.tsx"]}` }),
    "Vite, a test renders the component and overrides the token": buildViteApp({
      ...viteSources,
      "src/Card.test.tsx": 'import { render } from "@testing-library/react";\nimport { Card } from "./Card";\nrender(<div style={{ "--color-brand": "red" }}><Card /></div>);',
    }),
    "Vite, a script reads the token": buildViteApp({ ...viteSources, "src/chart.ts": 'getComputedStyle(document.body).getPropertyValue("--color-brand");' }),
    "Vite, React Router's createBrowserRouter": buildViteApp({
      ...viteSources,
      "src/router.tsx": 'import { createBrowserRouter, createRoutesFromElements, Route } from "react-router";\nimport { Card } from "./Card";\nexport const router = createBrowserRouter(createRoutesFromElements(<Route path="/" element={<Card />} />));',
    }),
    "Vite, a form component named after email": buildViteApp({ "src/EmailField.tsx": CARD }),
    "Vite, SCSS, Vue and styled-components": buildViteApp({
      "src/card.module.scss": `.card { &:hover { color: ${COLOR}; } }`,
      "src/Badge.vue": `<template><p style="color: ${COLOR}" /></template><style scoped>${RULE}</style>`,
      "src/Link.tsx": `import styled from "styled-components";\nexport const Link = styled.a\`color: ${COLOR};\`;`,
    }),
    "Vite, Tailwind 4": buildTailwindApp(`<p className="flex ${PADDING_CLASS} hover:${COLOR_CLASS}" style={{ color: "${COLOR}" }} />`),
    "Next.js, installed design system": buildNextApp(nextSources),
    "Next.js, workspace": buildWorkspace({ ...NEXT_FILES, ...nextSources }),
    "Next.js, src directory and path alias": installDesignSystem({
      "package.json": NEXT_FILES["package.json"],
      "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@/*": ["./src/*"] } } }),
      "src/app/layout.tsx": renderRootLayout('import "@/styles/globals.css";'),
      "src/styles/globals.css": `${importTokens}\n${RULE}`,
      "src/components/Card.tsx": CARD,
    }),
    "Next.js, root layout in [locale]": installDesignSystem({ "package.json": NEXT_FILES["package.json"], "app/[locale]/layout.tsx": NEXT_FILES["app/layout.tsx"], "components/Card.tsx": CARD }),
    "Next.js, root layout in a route group": installDesignSystem({
      "package.json": NEXT_FILES["package.json"],
      "app/(site)/layout.tsx": NEXT_FILES["app/layout.tsx"],
      "app/(site)/page.tsx": `export default () => ${ELEMENT};`,
    }),
    "Next.js, Pages Router": installDesignSystem({
      "package.json": NEXT_FILES["package.json"],
      "pages/_app.tsx": `${IMPORT_TOKENS}\nexport default ({ Component, pageProps }) => <Component {...pageProps} />;`,
      "pages/_document.tsx": 'import { Html, Main } from "next/document";\nexport default () => <Html><body><Main /></body></Html>;',
      "components/Card.tsx": CARD,
    }),
    "Next.js, an image route that shares no component": buildNextApp({
      ...nextSources,
      "app/opengraph-image.tsx": 'import { ImageResponse } from "next/og";\nexport default () => new ImageResponse(<div />);',
    }),
    "a component of the design system itself": buildWorkspace(VITE_FILES, { "index.tsx": `import "./tokens.css";\n${DESIGN_SYSTEM["index.tsx"]}`, "button.css": RULE }),
    "loose files and a token file": { from: "tokens.css", files: { "tokens.css": TOKENS, "app/page.css": RULE } },
  };
  for (const [name, fixture] of Object.entries(fixtures)) test(name, () => assertFixed(fixture));
});

const IMPORT_CARD = 'import { Card } from "../components/Card";';
const LINK_TOKENS = '<link rel="stylesheet" href="/node_modules/@acme/ui/tokens.css">';

/** A Next.js application with a module that imports `renderer` and, through `imports`, perhaps the card. */
const buildRendererApp = (renderer: string, imports: string, files: Files = {}) =>
  buildNextApp({ "components/Card.tsx": CARD, "lib/receipt.tsx": `import { render } from "${renderer}";\n${imports}\nexport const send = () => render(<Card />);`, ...files });

defineRefusalSuite("the value reaches a browser's CSS", [
  ["ImageResponse", `new ImageResponse(${ELEMENT})`, ELEMENT, (body) => withComponent(`export const Card = () => ${body};`)],
  ...["next/og", "satori", "@react-email/render", "@react-pdf/renderer", "react-dom/server", "an-unknown-renderer"].map(
    (renderer): RefusalCase => [`a component that ${renderer} renders`, IMPORT_CARD, "const Card = () => <p />;", (imports) => buildRendererApp(renderer, imports)],
  ),
  ["a component that an email imports through a barrel", "./Card", "./Other", (target) =>
    buildRendererApp("@react-email/render", 'import { Card } from "../components";', { "components/index.ts": `export * from "${target}";`, "components/Other.tsx": "export const Card = () => <p />;" })],
  ["a component that an image renderer imports dynamically", 'const { Card } = await import("../components/Card");', "const Card = () => <p />;", (imports) => buildRendererApp("next/og", imports)],
  ["a component that an email of another workspace package imports", 'import { Card } from "../../web/src/Card";', "const Card = () => <p />;", (imports) => {
    const workspace = buildWorkspace({ ...VITE_FILES, "src/Card.tsx": CARD });
    const sender = { "package.json": '{"name":"sender"}', "src/send.tsx": `import { render } from "@react-email/render";\n${imports}\nrender(<Card />);` };
    return { ...workspace, files: { ...workspace.files, ...prefixPaths("apps/sender", sender) } };
  }],
  ["a component in an emails directory", "emails", "views", (directory) => buildViteApp({ [`src/${directory}/Welcome.tsx`]: CARD })],
  ["a React Native package", "react-native", "react-dom", (dependency) => buildViteApp({ "package.json": renderManifest(dependency), "src/Card.tsx": CARD })],
  ["a React Native platform file", "Badge.native.tsx", "Badge.tsx", (name) => buildViteApp({ [`src/${name}`]: CARD })],
  ["styled-components/native", "styled-components/native", "styled-components", (specifier) => withComponent(`import styled from "${specifier}";\nexport const Card = styled(Base)\`color: ${COLOR};\`;`)],
  ["a canvas", `ref={(canvas) => { const style = { color: "${COLOR}" }; canvas.getContext("2d").fillStyle = style.color; }}`, `style={{ color: "${COLOR}" }}`, (attribute) =>
    withComponent(`export const Card = () => <canvas ${attribute} />;`)],
  ["an object that code computes with", `darken({ color: "${COLOR}" })`, `{ color: "${COLOR}" }`, (style) => withComponent(`export const Card = () => <p style={${style}} />;`)],
  ["a number in arithmetic", " * 2", "", (operation) => withComponent(`export const Card = () => <p style={{ padding: «8→"var(--space-2)"»${operation} }} />;`)],
  ["a stylesheet that an email inlines", 'import css from "../components/card.css?inline";', "", (imports) =>
    buildNextApp({ "components/card.css": RULE, "lib/receipt.ts": `import juice from "juice";\n${imports}` })],
  ["a Sass function argument", `darken(${COLOR}, 10%)`, COLOR, (value) => buildViteApp({ "src/card.scss": `a { color: ${value}; }` })],
  ["the style prop of another library's component", "Ring", "div", (tag) => withComponent(`import { Ring } from "another-kit";\nexport const Card = () => <${tag} style={{ color: "${COLOR}" }} />;`)],
]);

defineRefusalSuite("the document loads the token", [
  ["a standalone HTML document", "", LINK_TOKENS, (head) => buildViteApp({ "public/offline.html": renderDocument(head, `<p style="color: ${COLOR}">Offline</p>`) })],
  ["a stylesheet of a secondary HTML document", "", LINK_TOKENS, (head) =>
    buildViteApp({ "admin.html": renderDocument(`${head}<link rel="stylesheet" href="/src/admin.css">`), "src/admin.css": RULE })],
  ["a component of a secondary HTML document", "", IMPORT_TOKENS, (imports) =>
    buildViteApp({ "popup.html": renderDocument('<script type="module" src="/src/popup.tsx"></script>'), "src/popup.tsx": `${imports}\nimport { Card } from "./Card";`, "src/Card.tsx": CARD })],
  ["a stylesheet of a second index.html in public", "", LINK_TOKENS, (head) =>
    buildViteApp({ "public/legal/index.html": renderDocument(`${head}<link rel="stylesheet" href="legal.css">`), "public/legal/legal.css": RULE })],
  ["an HTML fragment", "banner.html", "banner.component.html", (name) => buildViteApp({ [`src/${name}`]: `<p style="color: ${COLOR}">Sale</p>` })],
  ["a page outside the nested layout that imports the tokens", "blog", "admin", (route) =>
    buildNextApp({ "app/layout.tsx": renderRootLayout(""), "app/admin/layout.tsx": renderNestedLayout(IMPORT_TOKENS), [`app/${route}/page.tsx`]: `export default () => ${ELEMENT};` })],
  ["a component of a nested layout that another route imports", 'import { Card } from "../admin/Card";', "const Card = () => <p />;", (imports) =>
    buildNextApp({ "app/layout.tsx": renderRootLayout(""), "app/admin/layout.tsx": renderNestedLayout(IMPORT_TOKENS), "app/admin/Card.tsx": CARD, "app/blog/page.tsx": `${imports}\nexport default () => <Card />;` })],
  ["global-error.tsx, which replaces the root layout", "", IMPORT_TOKENS, (imports) =>
    buildNextApp({ "app/global-error.tsx": `${imports}\nexport default () => <html><body>${ELEMENT}</body></html>;` })],
  ["a Pages Router page next to an App Router layout", "", IMPORT_TOKENS, (imports) =>
    buildNextApp({ "pages/_app.tsx": `${imports}\nexport default ({ Component }) => <Component />;`, "pages/legacy.tsx": `export default () => ${ELEMENT};` })],
  ["another application of the workspace imports the tokens", "", IMPORT_TOKENS, (imports) => {
    const workspace = buildWorkspace({ ...VITE_FILES, "src/main.tsx": renderViteEntry(imports), "src/App.css": RULE });
    return { ...workspace, files: { ...workspace.files, ...prefixPaths("apps/admin", VITE_FILES) } };
  }],
  ["no import", "", IMPORT_TOKENS, withEntryImports],
  ["a commented-out import", `// ${IMPORT_TOKENS}`, IMPORT_TOKENS, withEntryImports],
  ["a conditional import()", 'if (location.hash) import("@acme/ui/tokens.css");', IMPORT_TOKENS, withEntryImports],
  ["an ?inline import", 'import css from "@acme/ui/tokens.css?inline";', IMPORT_TOKENS, withEntryImports],
  ["a commented-out @import", '/* @import "@acme/ui/tokens.css"; */', '@import "@acme/ui/tokens.css";', withIndexStylesheet],
  ...["print", "(min-width: 600px)", "supports(display: grid)"].map(
    (condition): RefusalCase => [`@import with ${condition}`, condition, "", (suffix) => withIndexStylesheet(`@import "@acme/ui/tokens.css" ${suffix};`)],
  ),
  ["an @import after a rule, which browsers ignore", 'b { top: 0; }\n@import "@acme/ui/tokens.css";', '@import "@acme/ui/tokens.css";\nb { top: 0; }', withIndexStylesheet],
  ["a commented-out link", `<!-- ${LINK_TOKENS} -->`, LINK_TOKENS, withDocumentHead],
  ["a link with a media attribute", LINK_TOKENS.replace(">", ' media="print">'), LINK_TOKENS, withDocumentHead],
  ["a disabled link", LINK_TOKENS.replace(">", " disabled>"), LINK_TOKENS, withDocumentHead],
  ["a preload link", LINK_TOKENS.replace("stylesheet", "preload"), LINK_TOKENS, withDocumentHead],
  ["an alternate stylesheet", LINK_TOKENS.replace('"stylesheet"', '"alternate stylesheet" title="Brand"'), LINK_TOKENS, withDocumentHead],
  ["a link in noscript", `<noscript>${LINK_TOKENS}</noscript>`, LINK_TOKENS, withDocumentHead],
  ["a token of a stylesheet that the package does not import", "", '@import "./legacy/old.css";', (imports) =>
    buildViteApp({ "src/App.css": RULE }, { "tokens.css": `${imports}\n:root { --space-2: 8px; }`, "legacy/old.css": ":root { --color-brand: #1d63d8; }" })],
  ["a token of .storybook", ".storybook/docs.css", "tokens.css", (path) =>
    buildWorkspace({ ...VITE_FILES, "src/App.css": RULE }, {
      ".storybook/main.ts": 'export default { stories: ["../*.stories.tsx"] };',
      ".storybook/preview.ts": 'import "./docs.css";\nexport default {};',
      ".storybook/docs.css": "",
      "tokens.css": ":root { --space-2: 8px; }",
      [path]: TOKENS,
    })],
]);

/** Stylesheets that give the custom property `name` a second value. */
const CSS_OVERRIDES: Record<string, (name: string) => string> = {
  ":root": (name) => `:root { ${name}: #e11d48; }`,
  "a theme class": (name) => `.dark { ${name}: #e11d48; }`,
  "a theme attribute": (name) => `[data-theme="dark"] { ${name}: #e11d48; }`,
  "a component class": (name) => `.promo > .title:hover { ${name}: #e11d48; }`,
  "a nested rule": (name) => `:root { &.contrast { ${name}: #e11d48; } }`,
  "a color scheme query": (name) => `@media (prefers-color-scheme: dark) { :root { ${name}: #e11d48; } }`,
  "a width query": (name) => `@media (width < 600px) { :root { ${name}: #e11d48; } }`,
  "a container query": (name) => `@container (width < 600px) { p { ${name}: #e11d48; } }`,
  "a keyframe": (name) => `@keyframes pulse { to { ${name}: #e11d48; } }`,
  "the initial keyword": (name) => `.reset { ${name}: initial; }`,
  "@property": (name) => `@property ${name} { syntax: "<color>"; inherits: false; initial-value: #e11d48; }`,
};
/** Application files that give the custom property `name` a second value. */
const CODE_OVERRIDES: Record<string, (name: string) => Files> = {
  "a JSX style": (name) => ({ "src/Promo.tsx": `export const Promo = ({ color }) => <div style={{ "${name}": color }} />;` }),
  "a style attribute": (name) => ({ "src/Promo.vue": `<template><div style="${name}: red" /></template>` }),
  "a style element": (name) => ({ "src/Promo.vue": `<style>.promo { ${name}: red; }</style>` }),
  setProperty: (name) => ({ "src/theme.ts": `document.body.style.setProperty("${name}", "red");` }),
  "setProperty with a template": (name) => ({ "src/theme.ts": `document.body.style.setProperty(\`${name.slice(0, 5)}\${key}\`, "red");` }),
  "a CSS template": (name) => ({ "src/Promo.tsx": `export const Promo = styled.div\`${name}: red;\`;` }),
  "an arbitrary Tailwind property": (name) => ({ "src/Promo.tsx": `export const Promo = () => <div className="dark:[${name}:red]" />;` }),
  "a lazily loaded stylesheet": (name) => ({ "src/theme.ts": 'import("./tenant.css");', "src/tenant.css": `:root { ${name}: red; }` }),
};
const ALIAS_TOKENS = ":root { --blue-600: #1d63d8; --color-brand: var(--blue-600); }";

defineRefusalSuite("the token has one value", [
  ...Object.entries(CSS_OVERRIDES).flatMap(([kind, renderOverride]): RefusalCase[] => [
    [`${kind} in the design system`, "--color-brand", "--other", (name) => withTokens(`${TOKENS}\n${renderOverride(name)}`)],
    [`${kind} in the application`, "--color-brand", "--other", (name) => withIndexStylesheet(`@import "@acme/ui/tokens.css";\n${renderOverride(name)}`)],
    [`${kind} on the alias target`, "--blue-600", "--other", (name) => buildViteApp({ "src/App.css": RULE, "src/theme.css": renderOverride(name) }, { "tokens.css": ALIAS_TOKENS })],
  ]),
  ...Object.entries(CODE_OVERRIDES).flatMap(([kind, buildFiles]): RefusalCase[] => [
    [kind, "--color-brand", "--other", (name) => buildViteApp({ "src/App.css": RULE, ...buildFiles(name) })],
    [`${kind} on the alias target`, "--blue-600", "--other", (name) => buildViteApp({ "src/App.css": RULE, ...buildFiles(name) }, { "tokens.css": ALIAS_TOKENS })],
  ]),
  ["another stylesheet of the design system", "--color-brand", "--other", (name) => buildViteApp({ "src/App.css": RULE }, { "themes/dark.css": `:root { ${name}: #99bbff; }` })],
  ...Object.entries({ statically: 'import "skin/skin.css";', dynamically: 'if (location.hash) import("skin/skin.css");' }).map(
    ([manner, imports]): RefusalCase => [`another package's stylesheet, imported ${manner}`, "--color-brand", "--other", (name) =>
      buildViteApp({ "src/main.tsx": renderViteEntry(`${IMPORT_TOKENS}\n${imports}`), "src/App.css": RULE, "node_modules/skin/package.json": '{"name":"skin"}', "node_modules/skin/skin.css": `:root { ${name}: red; }` })],
  ),
  ["an inline style in an installed component of the design system", "--color-brand", "--other", (name) =>
    buildViteApp({ "src/App.css": RULE }, { "index.tsx": `export function Theme(props: { brand: string; children?: string }) { return <div style={{ "${name}": props.brand }}>{props.children}</div>; }` })],
  ["a token that only a class defines", ".brand", ":root", (selector) => withTokens(`${selector} { --color-brand: #1d63d8; }`)],
  ["a token that only a theme defines", ':root[data-theme="light"]', ":root", (selector) => withTokens(`${selector} { --color-brand: #1d63d8; }`)],
  ["a token that only :host defines", ":host", ":root, :host", (selector) => withTokens(`${selector} { --color-brand: #1d63d8; }`)],
  ["a token that only a media query defines", "@media (width > 600px)", "@layer tokens", (prelude) => withTokens(`${prelude} { ${TOKENS} }`)],
  ["a token that only a negated selector defines", ":root:not(.plain)", ":root", (selector) => withTokens(`${selector} { --color-brand: #1d63d8; }`)],
  ["a token in a Sass mixin that is never included", `@mixin brand { ${TOKENS} }`, TOKENS, (scss) =>
    buildViteApp({ "src/main.tsx": renderViteEntry('import "./theme.scss";'), "src/theme.scss": scss, "src/App.css": RULE })],
  ["light-dark()", "light-dark(#1d63d8, #99bbff)", "#1d63d8", (value) => withTokens(`:root { --color-brand: ${value}; }`)],
]);

const buildValueApp = (property: string, name: string, literal: string, value: string) =>
  buildViteApp({ "src/App.css": `a { ${property}: «${literal}→var(${name})»; }` }, { "tokens.css": `:root { ${name}: ${value}; }` });

defineRefusalSuite("the token has the literal's exact value", [
  ["px against a rem token", "16px", "1rem", (literal) => buildValueApp("padding", "--space-4", literal, "1rem")],
  ["rem against a px token", "1rem", "16px", (literal) => buildValueApp("padding", "--space-4", literal, "16px")],
  ["em against a rem token", "1em", "1.0rem", (literal) => buildValueApp("padding", "--space-4", literal, "1rem")],
  ...[
    ["color(display-p3 1 0 0)", "rgb(255 0 0)"],
    ["color(rec2020 1 0 0)", "hsl(0 100% 50%)"],
    ["oklch(0.628 0.2577 29.23)", "red"],
    ["#fe0000", "#F00"],
    ["rgb(255 0 0 / 0.999)", "#ff0000ff"],
  ].flatMap(([hazard, control]): RefusalCase[] => [
    [`the literal ${hazard}`, hazard, control, (literal) => buildValueApp("color", "--color-danger", literal, "#ff0000")],
    [`the token value ${hazard}`, hazard, control, (value) => buildValueApp("color", "--color-danger", "#ff0000", value)],
  ]),
]);

const PADDED_ELEMENT = `<p className="${PADDING_CLASS}" />`;
const COLORED_ELEMENT = `<p className="${COLOR_CLASS}" />`;

defineRefusalSuite("Tailwind emits the variable", [
  ["@theme reference", "reference", "static", (option) => buildTailwindApp(ELEMENT, { theme: `@theme ${option} { --color-brand: #1d63d8; }` })],
  ["@theme inline reference", "inline reference", "", (option) => buildTailwindApp(ELEMENT, { theme: `@theme ${option} { --color-brand: #1d63d8; }` })],
  ["@theme without Tailwind", "", IMPORT_TAILWIND, (tailwindImport) => buildTailwindApp(ELEMENT, { tailwindImport })],
  ["a prefix that only the application sets", '@import "tailwindcss" prefix(tw);', IMPORT_TAILWIND, (tailwindImport) => buildTailwindApp(ELEMENT, { tailwindImport })],
  ["a prefix in a conditional import", "screen", "", (query) =>
    buildTailwindApp(ELEMENT.replace("--color", "--ui-color"), {
      theme: `@import "./optional.css" ${query};\n@theme { --color-brand: #1d63d8; }`,
      files: { "node_modules/@acme/ui/optional.css": "@theme prefix(ui) { --radius-card: 1px; }" },
    })],
  ["@variant", "--color-brand", "--other", (name) => buildTailwindApp(ELEMENT, { stylesheet: `:root { @variant dark { ${name}: red; } }` })],
  ["@reference", "@reference", "@import", (rule) => buildTailwindApp(ELEMENT, { files: { "src/index.css": `${IMPORT_TAILWIND}\n${rule} "@acme/ui/tokens.css";` } })],
  ["an import with theme(reference)", "theme(reference)", "", (option) =>
    buildTailwindApp(ELEMENT, { files: { "src/index.css": `${IMPORT_TAILWIND}\n@import "@acme/ui/tokens.css" ${option};` } })],
  ["@theme in a stylesheet that is compiled separately from Tailwind's import", "", '@import "@acme/ui/tokens.css";', (imports) =>
    buildTailwindApp(ELEMENT, { files: { "src/main.tsx": renderViteEntry(`${IMPORT_TOKENS}\nimport "./index.css";`), "src/index.css": `${IMPORT_TAILWIND}\n${imports}` } })],
  ["a namespace reset", "--color-*", "--font-*", (namespace) => buildTailwindApp(ELEMENT, { stylesheet: `@theme { ${namespace}: initial; }` })],
]);

defineRefusalSuite("a Tailwind class is in a class list and yields the same declaration", [
  ["a placeholder", "placeholder", "className", (name) => buildTailwindApp(`<input ${name}="${PADDING_CLASS}" />`)],
  ["prose", `<p>{"Never write ${PADDING_CLASS} here"}</p>`, PADDED_ELEMENT, buildTailwindApp],
  ["a lookup key", `labels["${PADDING_CLASS}"]`, `"${PADDING_CLASS}"`, (value) => buildTailwindApp(`<p className={${value}} />`)],
  ["a comparison", `isActive === "${PADDING_CLASS}" && "flex"`, `isActive && "${PADDING_CLASS}"`, (value) => buildTailwindApp(`<p className={clsx(${value})} />`, { imports: 'import clsx from "clsx";' })],
  ["a second class for the property", "p-8", "m-8", (name) => buildTailwindApp(`<p className="${PADDING_CLASS} ${name}" />`)],
  ["a variable outside @theme", ":root", "@theme inline", (prelude) => buildTailwindApp(PADDED_ELEMENT, { theme: `${prelude} { --spacing-gutter: 8px; }` })],
  ["an override of the theme variable", "--spacing-gutter", "--other", (name) => buildTailwindApp(PADDED_ELEMENT, { stylesheet: `.compact { ${name}: 4px; }` })],
  ["the application's @theme", "--spacing-gutter", "--spacing-page", (name) => buildTailwindApp(PADDED_ELEMENT, { stylesheet: `@theme { ${name}: 4px; }` })],
  ["a utility's own namespace", "--background-color-brand", "--background-color-page", (name) => buildTailwindApp(COLORED_ELEMENT, { stylesheet: `@theme { ${name}: red; }` })],
  ["a reset of the namespace", "--color-*", "--font-*", (namespace) => buildTailwindApp(COLORED_ELEMENT, { stylesheet: `@theme { ${namespace}: initial; }` })],
  ["@utility", "bg-brand", "bg-page", (name) => buildTailwindApp(COLORED_ELEMENT, { stylesheet: `@utility ${name} { opacity: 0.5; }` })],
  ["a plain rule for the class", "bg-brand", "bg-page", (name) => buildTailwindApp(COLORED_ELEMENT, { stylesheet: `.${name} { opacity: 0.5; }` })],
  ["a key that is also a static utility", "center", "brand", (key) =>
    buildTailwindApp(`<p className="text-«[#1d63d8]→${key}»" />`, { theme: `@theme { --color-${key}: #1d63d8; }` })],
  ["a font size with a line height", "text-«[18px]→lead»", PADDING_CLASS, (name) =>
    buildTailwindApp(`<p className="${name}" />`, { theme: `${THEME}\n@theme { --text-lead: 18px; --text-lead--line-height: 2; }` })],
  ["a key that tailwind-merge does not recognize", PADDING_CLASS, COLOR_CLASS, (name) =>
    buildTailwindApp(`<p className={twMerge("${name}", isActive)} />`, { imports: 'import { twMerge } from "tailwind-merge";' })],
  ["a cn() that calls tailwind-merge", 'export { twMerge as cn } from "tailwind-merge";', 'export { clsx as cn } from "clsx";', (code) =>
    buildTailwindApp(`<p className={cn("${PADDING_CLASS}", isActive && "flex")} />`, { imports: 'import { cn } from "./utils";', files: { "src/utils.ts": code } })],
  ["Tailwind 3 without directives", "", "@tailwind utilities;", (directives) => buildTailwind3App({ directives })],
  ["Tailwind 3 with commented-out directives", "/* @tailwind utilities; */", "@tailwind utilities;", (directives) => buildTailwind3App({ directives })],
  ["Tailwind 3 with a prefix", 'prefix: "tw-",', 'darkMode: "class",', (options) => buildTailwind3App({ options })],
  ["Tailwind 3 with a utility's own scale", "backgroundColor", "screens", (scale) => buildTailwind3App({ extension: `${scale}: { brand: "red" }` })],
]);

const renderPandaCall = (specifier = "../styled-system/css"): string => `import { css } from "${specifier}";\nexport const card = css({ color: "«#1d63d8→brand»" });`;

defineRefusalSuite("Panda resolves the token name", [
  ["another library's css()", "@emotion/react", "../styled-system/css", (specifier) => buildPandaApp(renderPandaCall(specifier))],
  ["a semantic token with conditions", '{ base: "#1d63d8", _dark: "#99bbff" }', '"#1d63d8"', (value) =>
    buildPandaApp(renderPandaCall(), { theme: `semanticTokens: { colors: { brand: { value: ${value} } } }` })],
  ["an override of the generated variable", "--colors-brand", "--other", (name) => buildPandaApp(renderPandaCall(), { stylesheet: `.promo { ${name}: red; }` })],
]);

/** Returns the findings for `code` as src/Card.tsx, and the code after each offered fix. */
async function listFixResults(code: string): Promise<{ findingCount: number; results: string[] }> {
  const { files, from } = withComponent(code);
  const { stdout } = await runCommand(["check", "--from", from, "--format", "json", "src/Card.tsx"], { cwd: writeTempDirectory(files) });
  const { findings } = JSON.parse(stdout);
  const applyEdits = (edits: any[]): string =>
    edits.toSorted((left, right) => right.column - left.column).reduce((text, edit) => text.slice(0, edit.column - 1) + edit.text + text.slice(edit.endColumn - 1), code);
  const fixes = findings.flatMap((finding: any) => finding.suggestedFixes ?? (finding.fix ? [[{ ...finding, text: finding.fix }]] : []));
  return { findingCount: findings.length, results: fixes.map(applyEdits) };
}

const renderCard = (element: string, names = "Button"): string => `import { ${names} } from "@acme/ui"; export const Card = () => ${element};`;

describe("an offered edit leaves valid code", SUITE_OPTIONS, () => {
  test("a misspelled prop is one finding, and is renamed", async () => {
    assert.deepEqual(await listFixResults(renderCard('<Button sise="sm" />')), { findingCount: 1, results: [renderCard('<Button size="sm" />')] });
  });

  test("a misspelled prop is removed, and not renamed, if the element has that attribute", async () => {
    assert.deepEqual(await listFixResults(renderCard('<Button size="md" sise="sm" />')), { findingCount: 1, results: [renderCard('<Button size="md" />')] });
  });

  test("a misspelled component is one finding, whose edit also renames the import", async () => {
    assert.deepEqual(await listFixResults(renderCard("<Buton></Buton>", "Buton")), { findingCount: 1, results: [renderCard("<Button></Button>")] });
  });
});

const buildWidget = (imports: string): string => `${imports}
import { createRoot } from "react-dom/client";
import { Card } from "./Card";
createRoot(host).render(<Card />);`;

defineRefusalSuite("unknown input is not evidence", [
  ["a second root that loads no tokens", "", IMPORT_TOKENS, (imports) => buildViteApp({ "src/Card.tsx": CARD, "src/widget.tsx": buildWidget(imports) })],
  ["an entry point that nothing runs", "", 'import "./bootstrap";', (imports) =>
    buildViteApp({ "src/main.tsx": renderViteEntry(imports), "src/bootstrap.ts": IMPORT_TOKENS, "src/Card.tsx": CARD })],
  ["a stylesheet that an extension's manifest loads", '["src/content.css"]', "[]", (files) =>
    buildViteApp({ "manifest.json": `{ "content_scripts": [{ "css": ${files} }] }`, "src/content.css": RULE })],
  ["an unlinked stylesheet in public", "public", "src", (directory) => buildViteApp({ [`${directory}/embed.css`]: RULE })],
  ["a remote stylesheet", "https://cdn.example/skin.css", "https://fonts.example/inter.css", (url) => withIndexStylesheet(`@import "@acme/ui/tokens.css";\n@import "${url}";`)],
  ["a missing stylesheet with font in its name", '@import "font-theme";', "", (rule) => withIndexStylesheet(`@import "@acme/ui/tokens.css";\n${rule}`)],
  ["an email that imports through a bundler's alias", "@ui/Card", "@ui/Logo", (specifier) =>
    buildViteApp({ "src/Card.tsx": CARD, "emails/welcome.tsx": `import { Card } from "${specifier}";` })],
  ["an importer that does not parse", "./Card", "./Logo", (specifier) => buildViteApp({ "src/Card.tsx": CARD, "src/send.tsx": `import { Card } from "${specifier}"; send(<Card` })],
  ["a portal into another window", "popup.document.body", "document.body", (container) =>
    withComponent(`import { createPortal } from "react-dom";\nexport const Card = ({ popup }) => createPortal(${ELEMENT}, ${container});`)],
  ...["theme.sass", "layout.erb", "build/Theme.tsx"].map((name): RefusalCase => [`an override in ${name}`, "--color-brand", "--other", (property) =>
    buildViteApp({ "src/Card.tsx": CARD, [`src/${name}`]: `"${property}: red"` })]),
  ["an override in imported JSON", "--color-brand", "--other", (property) =>
    buildViteApp({ "src/Card.tsx": `import theme from "./theme.json";\n${CARD}`, "src/theme.json": `{ "${property}": "red" }` })],
  ["a browser script in scripts/", "", 'import fs from "node:fs";', (imports) =>
    buildViteApp({ "src/Card.tsx": CARD, "scripts/tokens.js": `${imports}\nwrite(\`--color-\${name}: red\`);` })],
  ["a computed property name", "style.setProperty", "flags.push", (callee) => buildViteApp({ "src/Card.tsx": CARD, "src/apply.ts": `${callee}(\`--\${name}\`, value);` })],
  ["a class list with unknown classes and no tailwind-merge", "clsx", "tailwind-merge", (specifier) =>
    buildTailwindApp(`<p className={cn("${COLOR_CLASS}", className)} />`, { imports: `import cn from "${specifier}";` })],
]);
