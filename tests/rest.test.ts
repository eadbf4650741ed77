import assert from "node:assert/strict";
import { after, before, describe, test, type TestContext } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { connect, serveDirectory } from "./support/index.ts";
import type { Intercept, StaticServer } from "./support/static-server.ts";
import { assertHas } from "./support/suite.ts";
import { BEARER, startUpstream, interceptFile, openSession, respondWith, SECRET, type Env, type Session } from "./support/upstream.ts";

const EMPTY_DIRECTORY = writeTempDirectory({});
const DATES = { createdAt: "2024-01-02T00:00:00Z", updatedAt: "2024-03-04T00:00:00Z" };
const SECTION = { id: "why", storyId: "refunds", title: "Why", content: "To keep trust.", order: 3 };
const STORY = {
  id: "refunds", title: "Refunds", description: "Giving money back.", content: "Refund within a week.",
  category: "Billing", tags: ["money", "policy"], url: "https://example.com/refunds", ...DATES, sections: [SECTION],
};

/** `STORY` with each supported set of key aliases. */
const KEY_VARIANTS = [
  STORY,
  {
    storyId: STORY.id, name: STORY.title, summary: STORY.description, body: STORY.content, type: STORY.category, labels: STORY.tags,
    href: STORY.url, created_at: DATES.createdAt, updated_at: DATES.updatedAt, chapters: [{ sectionId: "why", name: "Why", body: SECTION.content, index: 3 }],
  },
  ...["markdown", "text", "description"].map((key) => ({
    ...STORY, id: undefined, slug: STORY.id, content: undefined, markdown: STORY.content, sections: undefined,
    parts: [{ slug: "why", title: "Why", [key]: SECTION.content, order: 3 }],
  })),
];

const STORY_LIST = [STORY, { id: 7, slug: "shipping", title: "Shipping", category: "Logistics", tags: ["policy"], content: "Parcels leave daily.\n\n## Customs\n\nDeclare the value." }];
const ENDPOINTS = { STORYBOOK_API_LIST_STORIES: "/api/stories", STORYBOOK_API_GET_STORY: "/api/stories/{storyId}" };

/** Responds to each path in `routes` with its value as JSON. */
const serveJsonRoutes = (routes: Record<string, unknown>): Intercept => (request, response) => {
  const body = routes[request.url.split("?")[0]];
  return body !== undefined && respondWith(200, { "content-type": "application/json" }, JSON.stringify(body))(request, response);
};
const getIds = (stories: any[]): string[] => stories.map(({ id }) => id);

async function startApiSession(t: TestContext, intercept: Intercept, env: Env = ENDPOINTS): Promise<Session & { site: StaticServer }> {
  const site = await startUpstream(t, intercept, EMPTY_DIRECTORY);
  return { site, ...(await openSession(t, site, { STORYBOOK_MAX_RETRIES: "0", ...env })) };
}

describe("a site with an API and no index", () => {
  let site: StaticServer, server: Session;
  before(async () => {
    site = await serveDirectory(EMPTY_DIRECTORY);
    server = await connect({ env: { STORYBOOK_BASE_URL: site.url, STORYBOOK_LOCAL_MEMORY: "off", STORYBOOK_MAX_RETRIES: "0", CACHE_ENABLED: "false", ...ENDPOINTS } });
  });
  after(() => Promise.all([server.close(), site.close()]));
  const setRoutes = (routes = {}) => void (site.intercept = serveJsonRoutes({ "/api/stories": STORY_LIST, ...routes }));

  test("a list is accepted as an array, or under one of four keys", async () => {
    for (const list of [STORY_LIST, ...["stories", "items", "data", "results"].map((key) => ({ total: 2, [key]: STORY_LIST }))]) {
      setRoutes({ "/api/stories": list });
      assertHas(await server.json("list_stories"), [{ id: "refunds", title: "Refunds", content: undefined, metadata: {} }, { id: "7", slug: "shipping" }]);
    }
  });

  test("the list is filtered and paginated", async () => {
    setRoutes();
    for (const filter of [{ category: "Logistics" }, { query: "ship" }, { offset: 1 }]) assert.deepEqual(getIds(await server.json("list_stories", filter)), ["7"]);
    for (const filter of [{ tags: ["policy", "money"] }, { query: "money back" }, { limit: 1 }]) assert.deepEqual(getIds(await server.json("list_stories", filter)), ["refunds"]);
  });

  test("every alias of a story key or section key is accepted", async () => {
    for (const story of KEY_VARIANTS) {
      setRoutes({ "/api/stories": [], "/api/stories/refunds": story });
      assertHas(await server.json("get_story", { storyId: "refunds" }), STORY);
    }
  });

  test("sections, metadata and resources are read from the API", async () => {
    setRoutes();
    assertHas(await server.json("get_story_section", { storyId: "refunds", sectionId: "why" }), SECTION);
    assertHas(await server.json("get_story_metadata", { storyId: "refunds" }), { id: "refunds", category: "Billing", ...DATES, extra: {} });
    const { contents }: any = await server.client.readResource({ uri: "storybook://story/refunds" });
    assertHas(JSON.parse(contents[0].text), STORY);
  });

  test("on a 404 the list is searched by id or slug", async () => {
    setRoutes();
    for (const storyId of ["7", "shipping"]) assertHas(await server.json("get_story", { storyId }), { id: "7", content: /^Parcels/ });
    assertHas(await server.call("get_story", { storyId: "nothing" }), { isError: true, text: /^NOT_FOUND: / });
  });

  test("a story id is encoded as one path segment", async () => {
    setRoutes();
    site.requests.length = 0;
    for (const storyId of ["a/b?c#d", "../admin", ".."]) await server.call("get_story", { storyId });
    const requestedUrls = site.requests.map(({ url }) => url).filter((url) => url.startsWith("/api") && url !== "/api/stories");
    assert.deepEqual([...new Set(requestedUrls)], ["/api/stories/a%2Fb%3Fc%23d", "/api/stories/..%2Fadmin"]);
  });

  test("without a search endpoint, the search is local", async () => {
    setRoutes();
    assertHas((await server.json("search_stories", { query: "customs", limit: 1 })).results, [{ storyId: "7", storyTitle: "Shipping", sectionTitle: "Customs" }]);
    assertHas((await server.json("get_story_context", { query: "trust" })).results, [{ storyId: "refunds", sectionId: "why", content: SECTION.content }]);
  });

  test("a story's description and content are searched beside its sections", async () => {
    setRoutes();
    for (const query of ["giving", "week"]) assertHas((await server.json("search_stories", { query, limit: 1 })).results, [{ storyId: "refunds" }]);
  });

  test("tools that require a build return CONFIGURATION_ERROR", async () => {
    setRoutes();
    const args = { component: "Refunds", componentName: "Refunds", sourceFile: "a.tsx", code: "<A />", storyId: "refunds", figmaName: "A" };
    for (const tool of [
      "list_components", "get_component", "get_component_config", "get_component_usage", "get_component_dependencies", "find_stories_by_source_file",
      "get_design_tokens", "find_token_drift", "get_catalog_summary", "validate_usage", "preview_story", "map_figma_component",
    ]) {
      assertHas({ tool, ...(await server.call(tool, args)) }, { tool, isError: true, text: /^CONFIGURATION_ERROR: / });
    }
  });

  for (const [code, intercept] of [
    ["AUTHENTICATION_REQUIRED", respondWith(401)],
    ["FORBIDDEN", respondWith(403)],
    ["RATE_LIMITED", respondWith(429)],
    ["UPSTREAM_ERROR", respondWith(500)],
    ["INVALID_RESPONSE", respondWith(200, {}, "not JSON")],
    ["INVALID_RESPONSE", respondWith(200, {}, '{"error": "no"}')],
  ] as const) {
    test(`a failing endpoint returns ${code}`, async () => {
      const failure = { isError: true, text: new RegExp(`^${code}: `) };
      site.intercept = interceptFile("api/stories", intercept);
      assertHas(await server.call("list_stories"), failure);
      site.intercept = (request, response) => (request.file === "api/stories/refunds" ? intercept : serveJsonRoutes({ "/api/stories": STORY_LIST }))(request, response);
      assertHas(await server.call("get_story", { storyId: "refunds" }), failure);
    });
  }
});

test("there are no default endpoints", async (t) => {
  for (const STORYBOOK_DATA_SOURCE of ["auto", "rest-api"]) {
    const { call } = await startApiSession(t, serveJsonRoutes({ "/api/stories": STORY_LIST }), { STORYBOOK_DATA_SOURCE });
    for (const tool of ["list_stories", "get_story", "search_stories"]) {
      assertHas(await call(tool, { storyId: "refunds", query: "refunds" }), { isError: true, text: /^CONFIGURATION_ERROR: / });
    }
  }
});

test("storybook-static never falls back to the API", async (t) => {
  const { call, site } = await startApiSession(t, serveJsonRoutes({ "/api/stories": STORY_LIST }), { ...ENDPOINTS, STORYBOOK_DATA_SOURCE: "storybook-static" });
  assert.ok((await call("list_stories")).isError);
  assert.ok(site.requests.every(({ url }) => !url.startsWith("/api")));
});

test("auto falls back to the API on a site that serves its app shell for every path", async (t) => {
  const serveAppShell = respondWith(200, { "content-type": "text/html" }, '<!doctype html><div id="app"></div>');
  const { json } = await startApiSession(t, (request, response) => (request.url.startsWith("/api") ? serveJsonRoutes({ "/api/stories": STORY_LIST }) : serveAppShell)(request, response));
  assert.deepEqual(getIds(await json("list_stories")), ["refunds", "7"]);
});

test("the search endpoint receives q, limit and the credentials, and may return an array or {results}", async (t) => {
  const searchResults = [{ storyId: "refunds", storyTitle: "Refunds", sectionId: "why", sectionTitle: "Why", snippet: "To keep trust.", score: 0.5 }];
  for (const body of [searchResults, { results: searchResults }]) {
    const { json, site } = await startApiSession(t, serveJsonRoutes({ "/api/search": body }), { ...BEARER, STORYBOOK_API_SEARCH: "/api/search" });
    assert.deepEqual(await json("search_stories", { query: "a&b c", limit: 3 }), { results: searchResults });
    const { url, headers } = site.requests.at(-1)!;
    assert.deepEqual(Object.fromEntries(new URL(url, site.url).searchParams), { q: "a&b c", limit: "3" });
    assert.equal(headers.authorization, `Bearer token-${SECRET}`);
  }
});

test("a cross-origin endpoint receives no credentials", async (t) => {
  const otherSite = await startUpstream(t, serveJsonRoutes({ "/storybook/stories": STORY_LIST }), EMPTY_DIRECTORY);
  const { call } = await startApiSession(t, serveJsonRoutes({}), { ...BEARER, STORYBOOK_API_LIST_STORIES: `${otherSite.url}stories` });
  await call("list_stories");
  assert.ok(otherSite.requests.every(({ headers }) => !headers.authorization));
});

test("get_story succeeds while the list endpoint fails", async (t) => {
  const { json } = await startApiSession(t, (request, response) => (request.url === "/api/stories" ? respondWith(500) : serveJsonRoutes({ "/api/stories/refunds": STORY }))(request, response));
  assertHas(await json("get_story", { storyId: "refunds" }), STORY);
});
