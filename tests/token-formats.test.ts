// Responses and doctor output for token files. The catalog crate tests each format.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test, type TestContext } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { assertHas, indexByName, startTestServer, startSuiteServer } from "./support/suite.ts";

type Files = Record<string, string | object>;
/** A string is shorthand for `{ value }`. */
type ExpectedToken = string | Record<string, unknown>;

const serialize = (content: string | object): string => (typeof content === "string" ? content : JSON.stringify(content, null, 2));
const writeFiles = (files: Files): string => writeTempDirectory(Object.fromEntries(Object.entries(files).map(([path, content]) => [path, serialize(content)])));
const writeAndGetFirstPath = (files: Files): string => join(writeFiles(files), Object.keys(files)[0]);

/** `expected` must list every token. */
async function assertTokens(t: TestContext, from: string, expected: Record<string, ExpectedToken>): Promise<void> {
  const [fullServer, leanServer] = await Promise.all(["full", "lean"].map((toolSet) => startTestServer(t, { args: ["--from", from, "--tools", toolSet] })));
  const tokens = indexByName((await fullServer.json("get_design_tokens")).tokens);
  assert.deepEqual(Object.keys(tokens).toSorted(), Object.keys(expected).toSorted());
  for (const [name, token] of Object.entries(tokens)) {
    const write = (await leanServer.call("get_token", { name })).text.match(/^Write: (.*)/m)?.[1];
    Object.assign(token, { value: token.themes?.light ?? token.resolved ?? token.value, dark: token.themes?.dark, write });
  }
  const expectedEntries = Object.entries(expected).map(([name, value]) => [name, typeof value === "string" ? { value } : value]);
  assertHas(tokens, Object.fromEntries(expectedEntries));
}

/** The first file of each case is passed to `--from`. */
const FORMATS: [name: string, files: Files, tokens: Record<string, ExpectedToken>][] = [
  ["CSS", {
    "tokens.css": `@import "./palette.css";
      :root {
        /* A heading */
        --color-link: var(--blue-600);
        --color-text: light-dark(#111111, #eeeeee); /* Body text */
        /** @deprecated Use --color-link. */
        --color-anchor: var(--color-link);
      }
      @media (prefers-color-scheme: dark) { :root { --color-link: #99ccff; } }
      .button { --button-gap: 4px; }`,
    "palette.css": ":root { --blue-600: #0a58ca; }",
  }, {
    "--blue-600": { value: "#0a58ca", palette: true },
    "--color-link": { value: "#0a58ca", dark: "#99ccff", palette: undefined, description: undefined, write: "var(--color-link)" },
    "--color-text": { value: "#111111", dark: "#eeeeee", description: "Body text" },
    "--color-anchor": { value: "#0a58ca", dark: "#99ccff", deprecated: /Use --color-link\.$/ },
  }],
  ["Tailwind 4", {
    "app.css": `@theme { --color-*: initial; --color-primary: #0a58ca; --radius-card: 8px; --text-body: 1rem; --breakpoint-wide: 90rem; }
      @theme inline { --color-surface: var(--surface); }
      :root { --surface: #ffffff; } .dark { --surface: #111111; }`,
  }, {
    "--color-primary": { value: "#0a58ca", write: "bg-primary or var(--color-primary)" },
    "--radius-card": { value: "8px", write: /^rounded-card\b/ },
    "--text-body": { value: "1rem", category: "typography", write: /^text-body\b/ },
    "--breakpoint-wide": { category: "breakpoints", write: /^wide:/ },
    "--color-surface": { value: "#ffffff", dark: "#111111", write: /^bg-surface\b/ },
    "--surface": { value: "#ffffff", dark: "#111111" },
  }],
];

describe("a token file", () => {
  for (const [name, files, tokens] of FORMATS) test(name, (t) => assertTokens(t, writeAndGetFirstPath(files), tokens));
});

describe("a source directory", () => {
  const manifest = { "package.json": { name: "ui" } };

  test("resolves a Tailwind 3 config against shadcn's variables", async (t) => {
    const from = writeFiles({
      ...manifest,
      "tailwind.config.js": 'export default { theme: { extend: { colors: { primary: "hsl(var(--primary))" } } } };',
      "src/globals.css": ":root { --primary: 220 90% 40%; } .dark { --primary: 220 90% 70%; }",
    });
    const { call } = await startTestServer(t, { args: ["--from", from, "--tools", "lean"] });
    assert.match((await call("get_token", { name: "bg-primary" })).text, /Value: hsl\(220 90% 40%\)\ndark: hsl\(220 90% 70%\)/);
  });
});

const VALID_TOKEN = { good: { $value: "#111111" } };
const INVALID_TOKENS: [name: string, files: Files, invalidNames: string[]][] = [
  ["an alias cycle", { "a.json": { ...VALID_TOKEN, ping: { $value: "{pong}" }, pong: { $value: "{ping}" } } }, ["ping", "pong"]],
  ["a cycle in CSS", { "a.css": ":root { --good: #111111; --ping: var(--pong); --pong: var(--ping); }" }, ["--ping", "--pong"]],
];

describe("an invalid token is skipped, and doctor reports it", () => {
  for (const [name, files, invalidNames] of INVALID_TOKENS) {
    test(name, async (t) => {
      const from = writeAndGetFirstPath(files);
      const { tokens } = await (await startTestServer(t, { args: ["--from", from] })).json("get_design_tokens");
      // An unresolved CSS variable stays listed, because a page may define its dependency at run time.
      assertHas(tokens.filter(({ value }: any) => !value.startsWith("var(")), [{ name: /good$/, value: "#111111" }]);
      const { stdout } = await runCommand(["doctor", "--from", from]);
      for (const token of invalidNames) assert.ok(stdout.includes(`token ${token}`), stdout);
    });
  }

  test("an invalid JSON file does not affect other token files", async () => {
    const from = writeFiles({ "package.json": { name: "ui" }, "a.tokens.json": VALID_TOKEN, "b.tokens.json": '{"cut": {"$value' });
    const { stdout } = await runCommand(["doctor", "--from", from]);
    assert.match(stdout, /\b1 token/);
    assert.match(stdout, /b\.tokens\.json/);
  });
});

const COMPONENT_LIST = {
  Button: { props: { size: ["sm", "md"], disabled: "boolean" }, tokens: ["color.link"], usage: "One for each view." },
  Tag: { props: { tone: { values: ["info"], required: true } }, usage: '<Tag tone="info" />', deprecated: "Use Badge." },
};
const FILE_VARIANTS: Record<string, (original: string) => string> = {
  "a byte order mark and CRLF": (original) => `\uFEFF${original.replaceAll("\n", "\r\n")}`,
  comments: (original) => `/* Ours */\n${original}`,
  "a trailing comma": (original) => original.replace(/\}\n\}$/, "},\n}"),
};

describe("a BOM, CRLF, comments and trailing commas do not change the result", () => {
  const samples: [file: string, content: string, callArgs: string[]][] = [
    ["tokens.json", serialize(VALID_TOKEN), ["list_tokens"]],
    ["tokens.css", ":root {\n  --ink: #111111; /* Text */\n}", ["list_tokens"]],
    ["components.json", serialize(COMPONENT_LIST), ["get_component", '{"name":"Button"}']],
  ];
  for (const [file, original, callArgs] of samples) {
    for (const [name, transform] of Object.entries(FILE_VARIANTS).filter(([, applyVariant]) => applyVariant(original) !== original)) {
      test(`${file} with ${name}`, async () => {
        const [expected, actual] = await Promise.all(
          [original, transform(original)].map((content) => runCommand(["call", ...callArgs, "--tools", "lean", "--from", writeAndGetFirstPath({ [file]: content })])),
        );
        assert.match(expected.stdout, /#111111|size/);
        assert.deepEqual(actual, expected);
      });
    }
  }
});

describe("components.json", () => {
  const tokensPath = writeAndGetFirstPath({ "tokens.json": { "color.link": "#0a58ca" } });
  const { call } = startSuiteServer(() => writeAndGetFirstPath({ "components.json": COMPONENT_LIST }), ["--from", tokensPath, "--package", "@acme/ui", "--tools", "lean"]);

  test("lists components", async () => {
    assert.match((await call("list_components")).text, /^- Button: One for each view\.\n- Tag: Deprecated.*Use Badge\.$/);
  });

  test("provides props, tokens and usage", async () => {
    assert.match((await call("get_component", { name: "Button" })).text, /`size\?: "sm"\|"md"`\n- `disabled\?: boolean`[^]*Tokens: color\.link/);
    assert.match((await call("get_component", { name: "Tag" })).text, /`tone: "info"`[^]*<Tag tone="info" \/>/);
  });

  test("provides the props that check_code validates against", async () => {
    const code = 'import { Button } from "@acme/ui";\nexport const A = () => <Button size="xl" />;';
    assert.match((await call("check_code", { filename: "a.tsx", code })).text, /^- 2:\d+ .*xl/);
  });

  test("skips only the malformed entry", async () => {
    const from = writeAndGetFirstPath({ "components.json": { ...COMPONENT_LIST, Odd: { props: 3 } } });
    assert.match((await runCommand(["call", "list_components", "--tools", "lean", "--from", from])).stdout, /^- Button/);
    assert.match((await runCommand(["doctor", "--from", from])).stdout, /Odd/);
  });

  test("in shadcn's format yields no components or tokens", async () => {
    const settings = { style: "new-york", tailwind: { css: "app.css", baseColor: "slate" }, aliases: { ui: "@/ui" } };
    const directory = writeFiles({ "package.json": { name: "ui" }, "components.json": settings, "app.css": ":root { --radius: 4px; }" });
    assert.match((await runCommand(["doctor", "--from", directory])).stdout, /\b0 components[^]*\b1 token/);
    for (const tool of ["list_components", "list_tokens"]) {
      const { stdout } = await runCommand(["call", tool, "--tools", "lean", "--from", join(directory, "components.json")]);
      assert.doesNotMatch(stdout, /new-york|^- (style|tailwind|aliases)/m);
    }
  });
});
