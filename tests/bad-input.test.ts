import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test, type TestContext } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, serveDirectory, SETUPS } from "./support/index.ts";
import type { Intercept } from "./support/static-server.ts";
import { assertHas, indexByName, startTestServer, startSuiteServer } from "./support/suite.ts";

const HTML = "<!doctype html><title>Bakery</title><p>Fresh bread daily.";
const sendHtml: Intercept = (_, response) => void response.writeHead(200, { "content-type": "text/html" }).end(HTML);
const sendStatus = (status: number): Intercept => (_, response) => void response.writeHead(status).end();

async function startSiteAndServer(t: TestContext, directory: string, intercept?: Intercept, env?: Record<string, string>) {
  const site = await serveDirectory(directory, { intercept });
  t.after(() => site.close());
  return { site, ...(await startTestServer(t, { env: { STORYBOOK_BASE_URL: site.url, STORYBOOK_MAX_RETRIES: "0", ...env } })) };
}

describe("an invalid or failing site", () => {
  test("a closed port returns UPSTREAM_ERROR with the host", async (t) => {
    const { site, call, client } = await startSiteAndServer(t, writeTempDirectory({}));
    await site.close();
    const text = new RegExp(`^UPSTREAM_ERROR: (?=.*${new URL(site.url).host})(?=.*(refused|connect))`, "i");
    assertHas(await call("list_components"), { isError: true, text });
    await client.ping();
  });

  test("a site without index.json returns an error that names the file", async (t) => {
    const { call, client } = await startSiteAndServer(t, writeTempDirectory({ "index.html": HTML }));
    assertHas(await call("list_components"), { isError: true, text: /^[A-Z_]+: .*index\.json/ });
    await client.ping();
  });

  const FAILURES: [string, Intercept, RegExp, Record<string, string>?][] = [
    ["HTML for every path", sendHtml, /^INVALID_RESPONSE: .*(HTML|web page)/],
    ["JSON that is not an index", (_, response) => void response.end('{"bread":1}'), /^INVALID_RESPONSE: /],
    ["401", sendStatus(401), /^AUTHENTICATION_REQUIRED: /],
    ["403", sendStatus(403), /^FORBIDDEN: /],
    ["429", sendStatus(429), /^RATE_LIMITED: /],
    ["503", sendStatus(503), /^UPSTREAM_ERROR: .*503/],
    ["no response", () => true, /^TIMEOUT: /, { STORYBOOK_REQUEST_TIMEOUT_MS: "1000" }],
  ];
  for (const [failure, intercept, text, env] of FAILURES) {
    test(`${failure} returns an error until the site recovers`, async (t) => {
      const { site, call, json } = await startSiteAndServer(t, buildStorybook("sb10-vite"), intercept, env);
      assertHas(await call("list_components"), { isError: true, text });
      site.intercept = undefined;
      assert.equal((await json("list_components")).components.length, 12);
    });
  }

  test("Storybook 6 supports list_stories, and get_component_config reports the unsupported version", async (t) => {
    const story = { id: "forms-field--empty", kind: "Forms/Field", name: "Empty", parameters: { fileName: "./Field.js" } };
    const { call, json } = await startSiteAndServer(t, writeTempDirectory({
      "stories.json": JSON.stringify({ v: 3, stories: { [story.id]: story } }),
      "iframe.html": '<div id="root"></div><script src="main.1a2b.iframe.bundle.js"></script>',
      "main.1a2b.iframe.bundle.js": "(self.webpackChunk = self.webpackChunk || []).push([[1], {}]);",
    }));
    assertHas(await json("list_stories"), [{ id: story.id, title: "Forms/Field / Empty" }]);
    assert.match((await call("get_component_config", { component: "Field" })).text, /Storybook 6/);
  });
});

const truncateFile = (directory: string): Intercept => ({ file = "" }, response) => {
  const content = readFileSync(join(directory, file), "utf8");
  response.end(content.slice(0, content.length / 2));
};

for (const setup of SETUPS) {
  describe(`an invalid chunk in ${setup}`, () => {
    for (const [failure, corrupt, cause] of [
      ["missing", sendStatus(404), /404|not found|missing/i],
      ["truncated", truncateFile(buildStorybook(setup)), /parse|cut off/i],
      ["HTML", sendHtml, /HTML|web page/],
    ] as const) {
      test(`${failure}: the response names the file and the cause, and other components still load`, async (t) => {
        const { call, json } = await startSiteAndServer(t, buildStorybook(setup), (request, response) =>
          /Switch.stories.*\.js$/.test(request.url) && corrupt(request, response));
        // A manifest may still provide the props, so `isError` is not asserted.
        const { text } = await call("get_component_config", { component: "Switch" });
        assert.match(text, /Switch.stories[^ ]*\.js/);
        assert.match(text, cause);
        assertHas(await json("get_component_config", { component: "Spinner" }), { stylePresets: [{}, { args: { size: "lg" } }] });
        const summary = await json("get_catalog_summary");
        assert.equal(summary.components.length, 12);
        assert.match(JSON.stringify(summary), /Switch.stories[^ ]*\.js/);
      });
    }
  });
}

const buildNestedCode = (opening: string, closing: string, middle = "1") => opening.repeat(15_000) + middle + closing.repeat(15_000);

describe("invalid code", () => {
  const NESTED_SOURCES = {
    elements: buildNestedCode("<a>", "</a>"),
    parentheses: buildNestedCode("(", ")"),
    arrays: buildNestedCode("[", "]"),
    blocks: buildNestedCode("a{", "}", ""),
    templates: buildNestedCode("`${", "}`"),
    arrows: buildNestedCode("a=>", ""),
    negations: buildNestedCode("!", ""),
    sums: buildNestedCode("1+", ""),
    members: buildNestedCode("", ".b", "a"),
    conditionals: buildNestedCode("a?b:", ""),
    "else-ifs": buildNestedCode("if(a);else ", ""),
    types: `let a: ${buildNestedCode("A<", ">")}`,
    "CSS functions": `a{gap:${buildNestedCode("calc(", ")")}}`,
  };
  const deepChunk = { title: "Deep", stories: ["Basic"], code: `export default {}; export const Basic = ${NESTED_SOURCES.arrays};` };
  const { call, json } = startSuiteServer(() => writeBuild({ chunks: [buildReactChunk("Box", {}), deepChunk], css: ":root{--space-2:8px}" }));
  const assertServing = async () => assert.ok(indexByName((await json("get_catalog_summary")).components).Box);

  test("a syntax error in a snippet returns an error with the line number", async () => {
    const response = await call("validate_usage", { code: "const a = 1;\nconst b = 2;\nconst c = <Box size=></Box>;" });
    assertHas(response, { isError: true, text: /^[A-Z_]+: .*line 3/ });
    await assertServing();
  });

  test("a chunk that exceeds the nesting limit does not affect other components", async () => {
    assert.match((await call("get_component_config", { component: "Deep" })).text, /nest|deep(ly|er)/);
    await assertServing();
  });

  for (const [construct, code] of Object.entries(NESTED_SOURCES)) {
    test(`15,000 levels of ${construct} do not crash the server`, async () => {
      for (const [tool, filename] of [["validate_usage"], ["find_token_drift", "a.tsx"], ["find_token_drift", "a.css"]]) {
        const { isError, text } = await call(tool, { code, filename });
        if (isError) assert.match(text, /^[A-Z_]+: .{10,1000}$/s);
      }
      await assertServing();
    });
  }
});
