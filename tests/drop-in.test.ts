// Compatibility with @viantotech/mcp-storybook 0.5: one case for each tool, resource and setting.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test, type TestContext } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { connect, runCommand, serveDirectory } from "./support/index.ts";
import type { StaticServer } from "./support/static-server.ts";
import { assertHas, indexByName, startTestServer } from "./support/suite.ts";
import { assertBadgeFails, BUILD, startUpstream, openSession, respondWith, getRequestsFor, SECRET, type Env, type Session } from "./support/upstream.ts";

/** `shape` is a `typeof` name, a RegExp, `[shape]` for a non-empty array, or an object of shapes whose optional keys end in `?`. */
function assertShape(value: any, shape: any, path = "response"): void {
  assert.notEqual(value ?? undefined, undefined, `${path} is ${value}`);
  if (shape instanceof RegExp) return assert.match(value, shape, `${path} is ${value}`);
  if (typeof shape === "string") return assert.equal(Array.isArray(value) ? "array" : typeof value, shape, path);
  if (Array.isArray(shape)) {
    assert.ok(Array.isArray(value) && value.length > 0, `${path} is not a non-empty array`);
    return value.forEach((item, index) => assertShape(item, shape[0], `${path}[${index}]`));
  }
  for (const [key, field] of Object.entries(shape)) {
    const name = key.replace("?", "");
    if (name === key || name in value) assertShape(value[name], field, `${path}.${name}`);
  }
}

/** Builds an object shape in which each of the space-separated `names` is a string field. */
const buildShape = (names: string, otherFields: object = {}) => ({ ...Object.fromEntries(names.split(" ").map((name) => [name, "string"])), ...otherFields });

const STORY_HEADER = buildShape("id title slug description? category createdAt? updatedAt?", { tags: ["string"], url: /\?path=\/(story|docs)\/[\w-]+$/ });
const METADATA = buildShape("importPath componentPath?", { storybookType: /^(story|docs)$/ });
const SECTION = buildShape("id storyId title content", { order: "number" });
const STORY_SUMMARY = { ...STORY_HEADER, sections: "array", metadata: METADATA };
const STORY = { ...STORY_SUMMARY, sections: [SECTION], content: "string" };
const SEARCH_RESULT = buildShape("storyId storyTitle sectionId? sectionTitle?", { score: "number" });
const VARIANT = buildShape("name storyId? code", { args: "object" });
const DEPENDENCIES = [{ name: "string", type: /^(import|composition)$/ }];
const CONFIDENCE = /^(exact|high|medium|low)$/;
const PENDING_COMPONENT = buildShape("name import description sourcePath? origin createdAt", {
  props: [buildShape("name type", { optional: "boolean", kind: /^(string|number|boolean|enum|function|node|other)$/, "options?": ["string"] })],
});

const DOCS_PAGE_ID = "guidelines-theming--docs";
const SOURCE = 'export interface ChipProps { label: string; tone?: "calm" | "loud"; onRemove?: () => void } export const Chip = (props: ChipProps) => null;';
const CHIP = { componentName: "Chip", import: 'import { Chip } from "./Chip";', description: "A chip.", componentSource: SOURCE };
const PREVIOUS_BUILD = writeBuild({ chunks: [buildReactChunk("Components/Badge", { props: { dot: { name: "dot", type: { name: "string" } } } })] });
let previousSite: StaticServer;

/** In execution order. Optional inputs end in `?`. */
const TOOLS: [name: string, inputs: string, args: Record<string, unknown> | (() => Record<string, unknown>), shape: unknown][] = [
  ["list_stories", "query? category? tags? limit? offset?", {}, [STORY_SUMMARY]],
  ["search_stories", "query limit?", { query: "button" }, { results: [{ ...SEARCH_RESULT, snippet: "string" }] }],
  ["get_story", "storyId maxContentLength?", { storyId: DOCS_PAGE_ID }, STORY],
  ["get_story_section", "storyId sectionId", { storyId: DOCS_PAGE_ID, sectionId: "setup" }, SECTION],
  ["get_story_metadata", "storyId", { storyId: DOCS_PAGE_ID }, { ...STORY_HEADER, extra: METADATA }],
  ["get_story_context", "query storyId? maxResults?", { query: "dark mode" }, { query: /^dark mode$/, results: [{ ...SEARCH_RESULT, content: "string" }] }],
  ["list_components", "query? category? limit? offset?", {}, {
    components: [buildShape("path name category overviewStoryId?", { variantCount: "number", variantNames: ["string"], tags: ["string"] })],
  }],
  ["get_component", "component includeOverviewContent? maxContentLength?", { component: "Button" }, buildShape("path name category", {
    overview: buildShape("storyId content", { sections: [buildShape("id title")] }),
    variants: [buildShape("storyId name type")],
    tags: ["string"],
  })],
  ["get_component_config", "component offset?", { component: "Button" }, buildShape("path name exportName title? description", {
    argTypes: [buildShape("name control? description? typeSummary? defaultSummary?", { "options?": ["string"], "required?": "boolean" })],
    stylePresets: [buildShape("label storyId", { args: "object" })],
  })],
  ["get_component_usage", "componentName variant? format?", { componentName: "Button", format: "jsx" },
    buildShape("component importHint fullExample", { primary: VARIANT, variants: [VARIANT], format: /^jsx$/ })],
  ["get_component_dependencies", "componentName direction? depth?", { componentName: "Button" },
    { component: "string", dependencies: DEPENDENCIES, dependents: DEPENDENCIES, graph: { Button: ["string"] } }],
  ["find_stories_by_source_file", "sourceFile", { sourceFile: "src/components/Button.tsx" }, {
    sourceFile: "string",
    matches: [buildShape("storyId storyTitle componentPath variantName importPath", { matchType: /^(exact|basename|fuzzy)$/ })],
  }],
  ["get_design_tokens", "category? offset? query?", { category: "all" }, {
    tokens: [buildShape("value resolved?", {
      name: /^--/,
      category: /^(colors|spacing|typography|breakpoints|shadows|radius|motion|z-index|other)$/,
      source: /^css-variables$/,
    })],
    sources: ["string"],
    totalCount: "number",
  }],
  ["find_token_drift", "code filename? categories? tolerance? remBase?", { code: "a { border-radius: 8px }", filename: "a.css" }, {
    findings: [buildShape("literal category token tokenValue replacement", { line: "number", match: /^exact$/, "alternatives?": ["string"] })],
    summary: { exact: "number", near: "number", byCategory: { radius: "number" } },
    tokensConsidered: "number",
  }],
  ["get_catalog_summary", "category? maxDescriptionLength?", {}, { components: [buildShape("name import description source?", { keyProps: ["string"] })] }],
  ["validate_usage", "code", { code: '<Button variant="primry" />' }, {
    valid: "boolean",
    issues: [buildShape("component message suggestion severity", { line: "number", kind: /^invalid_value$/ })],
    unvalidated: "array",
  }],
  ["get_story_instructions", "", {}, /^# .*@storybook\/react-vite.*```tsx/s],
  ["scaffold_story", "componentName componentSource title? referenceComponent? importPath? description?", { componentName: "Chip", componentSource: SOURCE }, {
    filename: /^Chip\.stories\.tsx$/,
    content: "string",
    inferredArgTypes: [buildShape("name control? action?", { "options?": ["string"] })],
    conventions: buildShape("titlePrefix referenceStory?", { usesAutodocs: "boolean", decorators: "array" }),
    warnings: "array",
    remembered: "boolean",
  }],
  ["remember_component", "componentName import description componentSource? sourcePath?", CHIP, { stored: "boolean", entry: PENDING_COMPONENT }],
  ["list_pending_components", "", {}, { components: [{ ...PENDING_COMPONENT, stale: "boolean" }] }],
  ["forget_component", "componentName", { componentName: "Chip" }, { removed: "boolean" }],
  ["preview_story", "storyId args? globals? viewport?", { storyId: "components-button--primary", args: { size: "lg" }, viewport: { width: 320, height: 480 } },
    buildShape("storyId storyTitle", {
      previewUrl: /\/storybook\/iframe\.html\?id=components-button--primary&.*args=size:lg/,
      managerUrl: /\/storybook\/\?path=\/story\/components-button--primary&args=size:lg/,
      viewport: { width: "number", height: "number" },
      args: { size: "string" },
    })],
  ["map_figma_component", "figmaName? figmaNodeId? figmaUrl?", { figmaName: "Button / Spinner" }, {
    match: buildShape("storybookComponent storyId importPath", { confidence: CONFIDENCE, suggestedProps: "object" }),
    alternatives: [buildShape("storybookComponent reason", { confidence: CONFIDENCE })],
  }],
  ["compare_versions", "baseUrl targetUrl? components?", () => ({ baseUrl: previousSite.url, components: ["Badge"] }), buildShape("base target", {
    summary: { added: "number", removed: "number", modified: "number" },
    changes: [buildShape("component type", {
      details: { variantsAdded: ["string"], variantsRemoved: ["string"], propsAdded: ["string"], propsChanged: [buildShape("name before after")] },
    })],
  })],
];

const RESOURCES: [template: string, shape: unknown][] = [
  ["storybook://stories", [STORY_SUMMARY]],
  ["storybook://story/{storyId}", STORY],
  ["storybook://story/{storyId}/section/{sectionId}", SECTION],
];

const LIMITS: [tool: string, args: object, input: string, maximum: number][] = [
  ["list_stories", {}, "limit", 200],
  ["search_stories", { query: "button" }, "limit", 100],
  ["get_story_context", { query: "button" }, "maxResults", 20],
  ["get_component_dependencies", { componentName: "Button" }, "depth", 5],
  ["get_story", { storyId: DOCS_PAGE_ID }, "maxContentLength", 100_000],
  ["get_component", { component: "Button" }, "maxContentLength", 100_000],
];

describe("with only STORYBOOK_BASE_URL set", () => {
  const cwd = writeTempDirectory({});
  let site: StaticServer, server: Session, tools: Record<string, any>;
  before(async () => {
    [site, previousSite] = await Promise.all([serveDirectory(BUILD, { base: "/storybook" }), serveDirectory(PREVIOUS_BUILD)]);
    server = await connect({ cwd, env: { STORYBOOK_BASE_URL: site.url } });
    tools = indexByName((await server.client.listTools()).tools);
  });
  after(() => Promise.all([server.close(), site.close(), previousSite.close()]));

  for (const [name, inputs, args, shape] of TOOLS) {
    test(name, async () => {
      const [{ properties = {}, required = [] }, names] = [tools[name].inputSchema, inputs.split(" ").filter(Boolean)];
      for (const input of names) assert.ok(input.replace("?", "") in properties, input);
      assert.deepEqual(required.toSorted(), names.filter((input) => !input.endsWith("?")).toSorted());
      const toolArguments = { ...(typeof args === "function" ? args() : args), extra: "is ignored" };
      const { content, isError }: any = await server.client.callTool({ name, arguments: toolArguments });
      assert.ok(!isError, content[0].text);
      assertHas(content, [{ type: "text" }]);
      assertShape(shape instanceof RegExp ? content[0].text : JSON.parse(content[0].text), shape);
      if (required.length > 0) assert.ok((await server.call(name)).isError, "a call without the required inputs is an error");
    });
  }

  test("the memory file is .storybook-mcp/memory.json", () => assert.ok(existsSync(join(cwd, ".storybook-mcp/memory.json"))));

  for (const [tool, args, input, maximum] of LIMITS) {
    test(`${tool} accepts ${input} up to ${maximum}`, async () => {
      await server.json(tool, { ...args, [input]: maximum });
      assertHas(await server.call(tool, { ...args, [input]: maximum + 1 }), { isError: true, text: new RegExp(input) });
    });
  }

  for (const [template, shape] of RESOURCES) {
    test(template, async () => {
      const { resources } = await server.client.listResources();
      const { resourceTemplates } = await server.client.listResourceTemplates();
      assert.ok(template in (template.includes("{") ? indexByName(resourceTemplates, "uriTemplate") : indexByName(resources, "uri")));
      const uri = template.replace("{storyId}", DOCS_PAGE_ID).replace("{sectionId}", "setup");
      const { contents }: any = await server.client.readResource({ uri });
      assertHas(contents, [{ uri, mimeType: "application/json" }]);
      assertShape(JSON.parse(contents[0].text), shape);
    });
  }

  test("reading an unknown resource is an error", async () => {
    for (const uri of ["storybook://story/nothing", `storybook://story/${DOCS_PAGE_ID}/section/nothing`, "storybook://nothing"]) {
      await assert.rejects(server.client.readResource({ uri }), /nothing/);
    }
  });
});

const writeJsonFile = (content: unknown): string => join(writeTempDirectory({ "file.json": JSON.stringify(content) }), "file.json");

/** Returns a test that the request for index.json has `header` set to `value`. */
const expectHeader = (env: Env, header: string, value: string) => async (t: TestContext) => {
  const site = await startUpstream(t);
  await (await openSession(t, site, env)).json("list_stories");
  assert.equal(getRequestsFor(site, "index.json")[0].headers[header], value);
};

/** Returns a test that a second call requests index.json again if and only if `isRefetched`. */
const expectIndexRefetch = (env: Env, isRefetched: boolean) => async (t: TestContext) => {
  const site = await startUpstream(t);
  const session = await openSession(t, site, env);
  await session.json("list_stories");
  const initialCount = getRequestsFor(site, "index.json").length;
  await session.json("list_stories");
  assert.equal(getRequestsFor(site, "index.json").length > initialCount, isRefetched);
};

/** Returns a test that `tool`'s response matches `expected`, on a site with both an index and a REST API. */
const expectResponse = (env: Env, tool: string, args: Record<string, unknown>, expected: RegExp) => async (t: TestContext) => {
  const site = await startUpstream(t, (request, response) => {
    const article = { id: request.file, title: "An article" };
    if (request.file?.startsWith("api/")) response.writeHead(200).end(JSON.stringify(request.file.startsWith("api/one") ? article : [article]));
  });
  assert.match((await (await openSession(t, site, env)).call(tool, args)).text, expected);
};

const REST = { STORYBOOK_DATA_SOURCE: "rest-api" };
const DISCOVERY = { ...REST, STORYBOOK_DISCOVERY_PATH: writeJsonFile({ notes: [], endpoints: { listStories: "api/found", getStory: "api/one-found/{storyId}", search: "api/found" } }) };
const TEN_DAYS_OLD = writeJsonFile({ version: 1, components: [{ name: "Chip", props: [], createdAt: new Date(Date.now() - 10 * 86_400_000) }] });

const SETTINGS: Record<string, (t: TestContext) => Promise<unknown>> = {
  "STORYBOOK_DATA_SOURCE is auto": expectResponse({ STORYBOOK_API_LIST_STORIES: "api/list" }, "list_stories", {}, /components-button/),
  "STORYBOOK_DATA_SOURCE=storybook-static": expectResponse({ STORYBOOK_DATA_SOURCE: "storybook-static" }, "list_stories", {}, /components-button/),
  "STORYBOOK_DATA_SOURCE=rest-api": expectResponse(REST, "list_stories", {}, /^CONFIGURATION_ERROR: /),
  STORYBOOK_REQUEST_TIMEOUT_MS: async (t) =>
    assertBadgeFails(await openSession(t, await startUpstream(t, () => true), { STORYBOOK_REQUEST_TIMEOUT_MS: "100", STORYBOOK_MAX_RETRIES: "0" }), "TIMEOUT"),
  STORYBOOK_MAX_RESPONSE_BYTES: expectResponse({ STORYBOOK_MAX_RESPONSE_BYTES: "100" }, "list_stories", {}, /^INVALID_RESPONSE: /),
  async STORYBOOK_MAX_RETRIES(t) {
    const site = await startUpstream(t, respondWith(429, { "retry-after": "0" }));
    await assertBadgeFails(await openSession(t, site, { STORYBOOK_MAX_RETRIES: "1" }), "RATE_LIMITED");
    assert.equal(getRequestsFor(site, "index.json").length, 2);
  },
  "STORYBOOK_AUTH_TYPE=basic, STORYBOOK_BASIC_AUTH_USERNAME and _PASSWORD": expectHeader(
    { STORYBOOK_AUTH_TYPE: "basic", STORYBOOK_BASIC_AUTH_USERNAME: "ada", STORYBOOK_BASIC_AUTH_PASSWORD: SECRET },
    "authorization", `Basic ${btoa(`ada:${SECRET}`)}`),
  "STORYBOOK_AUTH_TYPE=bearer and STORYBOOK_ACCESS_TOKEN": expectHeader(
    { STORYBOOK_AUTH_TYPE: "bearer", STORYBOOK_ACCESS_TOKEN: SECRET }, "authorization", `Bearer ${SECRET}`),
  "STORYBOOK_AUTH_TYPE=cookie and STORYBOOK_SESSION_COOKIE": expectHeader(
    { STORYBOOK_AUTH_TYPE: "cookie", STORYBOOK_SESSION_COOKIE: `a=1; b=${SECRET}` }, "cookie", `a=1; b=${SECRET}`),
  "STORYBOOK_AUTH_TYPE=oauth, STORYBOOK_CLIENT_ID, _CLIENT_SECRET and _REFRESH_TOKEN": expectHeader(
    { STORYBOOK_AUTH_TYPE: "oauth", STORYBOOK_CLIENT_ID: "app", STORYBOOK_CLIENT_SECRET: `client-${SECRET}`, STORYBOOK_REFRESH_TOKEN: SECRET },
    "authorization", `Bearer ${SECRET}`),
  "CACHE_ENABLED is true": expectIndexRefetch({}, false),
  "CACHE_ENABLED=false": expectIndexRefetch({ CACHE_ENABLED: "false" }, true),
  CACHE_TTL: expectIndexRefetch({ CACHE_TTL: "0" }, true),
  STORYBOOK_FIGMA_MAPPING: expectResponse(
    { STORYBOOK_FIGMA_MAPPING: writeJsonFile([{ figmaName: "Zed", storybookComponent: "Badge" }]) }, "map_figma_component", { figmaName: "Zed" }, /"exact"/),
  STORYBOOK_LOCAL_MEMORY: expectResponse({ STORYBOOK_LOCAL_MEMORY: TEN_DAYS_OLD }, "list_pending_components", {}, /"Chip".*"stale": ?false/s),
  async "STORYBOOK_LOCAL_MEMORY=OFF"(t) {
    const { client } = await startTestServer(t, { args: ["--from", BUILD], env: { STORYBOOK_LOCAL_MEMORY: "OFF" } });
    const tools = indexByName((await client.listTools()).tools);
    assert.deepEqual(TOOLS.map(([name]) => name).filter((name) => !tools[name]), ["remember_component", "list_pending_components", "forget_component"]);
  },
  STORYBOOK_LOCAL_MEMORY_STALE_DAYS: expectResponse(
    { STORYBOOK_LOCAL_MEMORY: TEN_DAYS_OLD, STORYBOOK_LOCAL_MEMORY_STALE_DAYS: "7" }, "list_pending_components", {}, /"stale": ?true/),
  STORYBOOK_DISCOVERY_PATH: expectResponse(DISCOVERY, "list_stories", {}, /api\/found/),
  STORYBOOK_API_LIST_STORIES: expectResponse({ ...DISCOVERY, STORYBOOK_API_LIST_STORIES: "api/set" }, "list_stories", {}, /api\/set/),
  STORYBOOK_API_GET_STORY: expectResponse({ ...DISCOVERY, STORYBOOK_API_GET_STORY: "api/one-set/{storyId}" }, "get_story", { storyId: "a" }, /api\/one-set\/a/),
  STORYBOOK_API_SEARCH: expectResponse({ ...DISCOVERY, STORYBOOK_API_SEARCH: "api/set" }, "search_stories", { query: "a" }, /api\/set/),
};
for (const [name, runCase] of Object.entries(SETTINGS)) test(name, async (t) => void (await runCase(t)));

const INVALID_SETTINGS: Env = {
  STORYBOOK_BASE_URL: "ftp://127.0.0.1/",
  STORYBOOK_DATA_SOURCE: "graphql",
  STORYBOOK_REQUEST_TIMEOUT_MS: "soon",
  STORYBOOK_MAX_RESPONSE_BYTES: "-1",
  STORYBOOK_MAX_RETRIES: "11",
  STORYBOOK_AUTH_TYPE: "bearer",
  CACHE_TTL: "long",
  STORYBOOK_LOCAL_MEMORY_STALE_DAYS: "-1",
  STORYBOOK_DISCOVERY_PATH: "no-such-file.json",
};
for (const [name, value] of Object.entries(INVALID_SETTINGS)) {
  test(`${name}=${value} is an invalid configuration`, async () => {
    const result = await runCommand(["--from", BUILD], { env: { [name]: value } });
    assertHas(result, { status: 1, stdout: "", stderr: new RegExp(`^Invalid configuration: .*${name}`) });
  });
}
