// Authentication: which credentials are sent, to which origins, and the error code of each rejection.
import assert from "node:assert/strict";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { runCommand } from "./support/index.ts";
import type { Intercept, StaticServer } from "./support/static-server.ts";
import {
  assertBadgeFails, assertBadgeLoads, BEARER, BUILD, startUpstream, injectStylesheets, interceptFile, openSession, respondWith, SECRET, getRadiusTokenNames, type Env,
} from "./support/upstream.ts";

const PASSWORD = ` pä:ss ${SECRET}`;
const BASIC_CREDENTIALS = Buffer.from(`ada:${PASSWORD}`).toString("base64");
const SESSION_COOKIE = `__Host-gh_pages_token=${SECRET}; theme=dark`;
const ACCESS_HEADERS = { "cf-access-client-id": `id-${SECRET}`, "cf-access-client-secret": `key-${SECRET}` };

const BASIC = {
  STORYBOOK_AUTH_TYPE: "basic",
  STORYBOOK_BASIC_AUTH_USERNAME: "ada",
  STORYBOOK_BASIC_AUTH_PASSWORD: PASSWORD,
};
const COOKIE = { STORYBOOK_AUTH_TYPE: "cookie", STORYBOOK_SESSION_COOKIE: SESSION_COOKIE };
const OAUTH = { STORYBOOK_AUTH_TYPE: "oauth", STORYBOOK_CLIENT_ID: "app", STORYBOOK_CLIENT_SECRET: `client-${SECRET}` };
const HEADERS = { STORYBOOK_HEADERS: JSON.stringify(ACCESS_HEADERS) };
const BEARER_AND_HEADERS = { ...BEARER, ...HEADERS };

const SCHEMES: [name: string, env: Env, expectedHeaders: Env][] = [
  ["basic", BASIC, { authorization: `Basic ${BASIC_CREDENTIALS}` }],
  ["bearer", BEARER, { authorization: `Bearer token-${SECRET}` }],
  ["cookie", COOKIE, { cookie: SESSION_COOKIE }],
  ["oauth with no token URL", { ...OAUTH, STORYBOOK_REFRESH_TOKEN: SECRET }, { authorization: `Bearer ${SECRET}` }],
  ["extra headers", HEADERS, ACCESS_HEADERS],
  ["bearer with extra headers", BEARER_AND_HEADERS, { ...ACCESS_HEADERS, authorization: `Bearer token-${SECRET}` }],
];

function requireHeaders(expectedHeaders: Env): Intercept {
  return ({ headers }, response) => {
    if (Object.entries(expectedHeaders).some(([name, value]) => headers[name] !== value)) response.writeHead(401).end();
  };
}

function assertAnonymous({ requests }: Pick<StaticServer, "requests">): void {
  assert.notEqual(requests.length, 0);
  const serializedRequests = JSON.stringify(requests);
  for (const forbiddenText of [SECRET, '"authorization"', '"cookie"']) assert.ok(!serializedRequests.includes(forbiddenText), serializedRequests);
}

for (const [name, env, expectedHeaders] of SCHEMES) {
  test(`${name}: every request includes the credentials`, async (t) => {
    const site = await startUpstream(t, requireHeaders(expectedHeaders));
    const session = await openSession(t, site, env, { secrets: [BASIC_CREDENTIALS] });
    await assertBadgeLoads(session);
    assert.ok((await getRadiusTokenNames(session)).includes("--radius-sm"));
    assert.deepEqual(site.requests.filter(({ status }) => status === 401), []);
  });

  test(`${name}: a 401 body that echoes the credentials is not included in the error`, async (t) => {
    const site = await startUpstream(t, ({ headers }, response) => void response.writeHead(401).end(JSON.stringify(headers)));
    await assertBadgeFails(await openSession(t, site, env, { secrets: [BASIC_CREDENTIALS] }), "AUTHENTICATION_REQUIRED");
  });

  test(`${name}: credentials are dropped on a cross-origin redirect`, async (t) => {
    const mirror = await startUpstream(t);
    const site = await startUpstream(t, ({ file }, response) => {
      response.writeHead(302, { location: mirror.url + file }).end();
    });
    await assertBadgeLoads(await openSession(t, site, env));
    assertAnonymous(mirror);
  });
}

test("credentials are not sent when STORYBOOK_AUTH_TYPE is none", async (t) => {
  const site = await startUpstream(t);
  await assertBadgeLoads(await openSession(t, site, { ...BASIC, ...BEARER, ...COOKIE, STORYBOOK_AUTH_TYPE: "none" }));
  assertAnonymous(site);
});

test("credentials are sent after a same-origin redirect", async (t) => {
  const site = await startUpstream(t, (request, response) => {
    if (request.url.endsWith("?moved")) return requireHeaders(ACCESS_HEADERS)(request, response);
    response.writeHead(307, { location: `${request.url}?moved` }).end();
  });
  await assertBadgeLoads(await openSession(t, site, HEADERS));
});

test("credentials for STORYBOOK_BASE_URL are not sent to another --from source", async (t) => {
  const [site, otherSite] = [await startUpstream(t, requireHeaders(ACCESS_HEADERS)), await startUpstream(t)];
  const session = await openSession(t, site, BEARER_AND_HEADERS, { args: ["--from", otherSite.url, "--from", site.url] });
  await session.json("list_components");
  assertAnonymous(otherSite);
});

test("compare_versions fetches baseUrl without credentials and rejects local paths", async (t) => {
  const [site, otherSite] = [await startUpstream(t, requireHeaders(ACCESS_HEADERS)), await startUpstream(t)];
  const session = await openSession(t, site, BEARER_AND_HEADERS);
  assert.deepEqual((await session.json("compare_versions", { baseUrl: otherSite.url })).changes, []);
  assertAnonymous(otherSite);
  for (const baseUrl of [BUILD, pathToFileURL(BUILD).href]) {
    assert.ok((await session.call("compare_versions", { baseUrl })).isError, baseUrl);
  }
});

for (const [name, hostname, isAllowed, isFetched] of [
  ["on another port is fetched without credentials", "127.0.0.1", false, true],
  ["on another hostname is not requested", "localhost", false, false],
  ["on an allowed origin is fetched without credentials", "localhost", true, true],
] as const) {
  test(`a stylesheet ${name}`, async (t) => {
    const cdn = await startUpstream(t, respondWith(200, { "content-type": "text/css" }, ":root{--radius-remote:3px}"));
    const stylesheetUrl = new URL("tokens.css", cdn.url.replace("127.0.0.1", hostname));
    const args = isAllowed ? ["--allow-origin", stylesheetUrl.origin] : [];
    const session = await openSession(t, await startUpstream(t, injectStylesheets([stylesheetUrl.href])), BEARER_AND_HEADERS, { args });
    assert.equal((await getRadiusTokenNames(session)).includes("--radius-remote"), isFetched);
    if (isFetched) assertAnonymous(cdn);
    else assert.deepEqual(cdn.requests, []);
  });
}

for (const [status, code] of [[401, "AUTHENTICATION_REQUIRED"], [403, "FORBIDDEN"]] as const) {
  test(`a ${status} for index.json returns ${code} without falling back to the REST API`, async (t) => {
    const site = await startUpstream(t, interceptFile("index.json", respondWith(status)));
    const session = await openSession(t, site, { STORYBOOK_API_LIST_STORIES: "/api/stories" });
    assert.match(await assertBadgeFails(session, code), /STORYBOOK_AUTH_TYPE/);
    assert.deepEqual(site.requests.filter(({ url }) => url.includes("/api/")), []);
  });
}

const UNAUTHENTICATED_CODES = "AUTHENTICATION_REQUIRED|SESSION_EXPIRED";
const respondWithHtml = (html: string) => respondWith(200, { "content-type": "text/html" }, `<!doctype html>${html}`);
const redirectTo = (location: string) => respondWith(302, { location });

const LOGIN_CHALLENGES: [name: string, challenge: (provider: string) => Intercept][] = [
  ["a redirect to /login", () => redirectTo(`/login?next=%2F&session=${SECRET}`)],
  ["Cloudflare Access's redirect", (provider) => redirectTo(`${provider}/cdn-cgi/access/login/site?kid=1`)],
  ["Vercel's redirect", (provider) => redirectTo(`${provider}/sso-api?url=site&nonce=1`)],
  ["GitHub Pages' redirect", (provider) => redirectTo(`${provider}/pages/auth?nonce=1&path=%2Findex.json`)],
  ["a redirect that starts OAuth", (provider) => redirectTo(`${provider}/start?client_id=site&response_type=code`)],
  ["a password form with status 200", () => respondWithHtml('<form method="post"><input type="password" name="p"></form>')],
  ["a sign-in page with status 200", () => respondWithHtml('<title>Sign in to Acme</title><div id="app"></div>')],
  ["Chromatic's loginUrl with status 200", () => respondWith(200, {}, '{"loginUrl":"/login"}')],
];

for (const [name, challenge] of LOGIN_CHALLENGES) {
  for (const [credentials, env, expectedHint] of [
    ["no credentials", {}, /STORYBOOK_AUTH_TYPE/],
    ["an expired cookie", COOKIE, /STORYBOOK_SESSION_COOKIE/],
  ] as const) {
    test(`${name} with ${credentials} returns an error that names the authentication variable`, async (t) => {
      const provider = await startUpstream(t, respondWithHtml("<title>Acme</title>"));
      const site = await startUpstream(t, challenge(new URL(provider.url).origin));
      assert.match(await assertBadgeFails(await openSession(t, site, env), UNAUTHENTICATED_CODES), expectedHint);
      assert.ok(!JSON.stringify(provider.requests).includes(SESSION_COOKIE));
    });
  }
}

for (const [name, challenge] of [["401", respondWith(401)], ["login redirect", redirectTo("/login")]] as const) {
  test(`a ${name} after the index has loaded returns an error that is not cached`, async (t) => {
    const site = await startUpstream(t);
    const session = await openSession(t, site, COOKIE);
    await session.json("list_stories");
    site.intercept = challenge;
    await assertBadgeFails(session, UNAUTHENTICATED_CODES);
    site.intercept = undefined;
    await assertBadgeLoads(session);
  });
}

const INVALID_SETTINGS: [name: string, env: Env, variable: string][] = [
  ["a password in the URL", { STORYBOOK_BASE_URL: `http://ada:${SECRET}@HOST/` }, "STORYBOOK_BASE_URL"],
  ["a user name in the URL", { STORYBOOK_BASE_URL: `http://${SECRET}@HOST/` }, "STORYBOOK_BASE_URL"],
  ["an unknown authentication type", { STORYBOOK_AUTH_TYPE: SECRET }, "STORYBOOK_AUTH_TYPE"],
  ["basic with no user name", { ...BASIC, STORYBOOK_BASIC_AUTH_USERNAME: "" }, "STORYBOOK_BASIC_AUTH_USERNAME"],
  ["basic with no password", { ...BASIC, STORYBOOK_BASIC_AUTH_PASSWORD: "" }, "STORYBOOK_BASIC_AUTH_PASSWORD"],
  ["bearer with no token", { STORYBOOK_AUTH_TYPE: "bearer" }, "STORYBOOK_ACCESS_TOKEN"],
  ["a line break in a token", { ...BEARER, STORYBOOK_ACCESS_TOKEN: `${SECRET}\r\nx: y` }, "STORYBOOK_ACCESS_TOKEN"],
  ["cookie with no cookie", { STORYBOOK_AUTH_TYPE: "cookie" }, "STORYBOOK_SESSION_COOKIE"],
  ["oauth with no client ID", { ...OAUTH, STORYBOOK_CLIENT_ID: "" }, "STORYBOOK_CLIENT_ID"],
  ["oauth with no client secret", { ...OAUTH, STORYBOOK_CLIENT_SECRET: "" }, "STORYBOOK_CLIENT_SECRET"],
  ["an invalid token URL", { ...OAUTH, STORYBOOK_OAUTH_TOKEN_URL: SECRET }, "STORYBOOK_OAUTH_TOKEN_URL"],
  ["headers that are not JSON", { STORYBOOK_HEADERS: `x-key: ${SECRET}` }, "STORYBOOK_HEADERS"],
  ["headers that are a string", { STORYBOOK_HEADERS: `"${SECRET}"` }, "STORYBOOK_HEADERS"],
  ["a header line as a header name", { STORYBOOK_HEADERS: `{"x-key: ${SECRET}":""}` }, "STORYBOOK_HEADERS"],
];

for (const [name, settings, variable] of INVALID_SETTINGS) {
  test(`${name} exits with 1 and reports the variable's name without its value`, async (t) => {
    const site = await startUpstream(t);
    const url = (settings.STORYBOOK_BASE_URL ?? site.url).replace("HOST", new URL(site.url).host);
    const { status, stdout, stderr } = await runCommand([], { env: { ...settings, STORYBOOK_BASE_URL: url } });
    assert.deepEqual({ status, stdout, requests: site.requests }, { status: 1, stdout: "", requests: [] });
    assert.match(stderr, new RegExp(`^Invalid configuration: .*${variable}`));
    assert.ok(!stderr.includes(SECRET), stderr);
  });
}
