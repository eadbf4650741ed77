// OAuth against oidc-provider. The Storybook's host accepts only access tokens that are valid at the provider.
import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import Provider, { type ClientAuthMethod, type KoaContextWithOIDC } from "oidc-provider";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import {
  assertBadgeFails, assertBadgeLoads, startUpstream, listenOnLoopback, openSession, respondWith, getRequestsFor, SECRET, type Env,
} from "./support/upstream.ts";

const CLIENT_ID = "mcp:storybook";
/** Contains the characters that must be form-encoded inside the Basic header. */
const CLIENT_SECRET = `${SECRET}+/%: &=`;
const SCOPE = "storybook:read";
const KEY = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const GRANT_TYPES = ["refresh_token", "client_credentials"] as const;

interface Options {
  method?: ClientAuthMethod;
  rotates?: boolean;
  lifetime?: number;
  env?: Env;
}

async function startProvider(t: TestContext, options: Options) {
  const { method = "client_secret_basic", rotates = true, lifetime = 3600 } = options;
  const server = createServer();
  const provider = new Provider(`http://${await listenOnLoopback(t, server)}`, {
    clients: [{
      client_id: CLIENT_ID,
      ...(method === "none" ? { grant_types: ["refresh_token"] } : { client_secret: CLIENT_SECRET, grant_types: [...GRANT_TYPES] }),
      response_types: [],
      token_endpoint_auth_method: method,
    }],
    clientAuthMethods: [method],
    clockTolerance: 0,
    features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    jwks: { keys: [KEY] },
    rotateRefreshToken: rotates,
    scopes: ["openid", "offline_access", SCOPE],
    ttl: { AccessToken: lifetime, ClientCredentials: lifetime, Grant: 3600, RefreshToken: 3600 },
  });
  // The callback is created for each request, so that a test can add middleware later.
  server.on("request", (request, response) => provider.callback()(request, response));
  return provider;
}

/** Creates the result of a user's sign-in: a grant and its first refresh token. */
async function signIn(provider: Provider) {
  const [accountId, scope] = ["ada", `offline_access ${SCOPE}`];
  const grant = new provider.Grant({ accountId, clientId: CLIENT_ID });
  grant.addOIDCScope(scope);
  const [grantId, client] = [await grant.save(), (await provider.Client.find(CLIENT_ID))!];
  const token = new provider.RefreshToken({ accountId, client, grantId, scope, gty: "authorization_code" });
  return { grant, refreshToken: await token.save() };
}

async function setUpOAuth(t: TestContext, grantType: (typeof GRANT_TYPES)[number], options: Options = {}) {
  const provider = await startProvider(t, options);
  const { grant, refreshToken } = await signIn(provider);
  const granted: Record<string, unknown>[] = [];
  const secrets = [refreshToken];
  provider.on("grant.success", ({ oidc, body, headers }: KoaContextWithOIDC) => {
    const { access_token, refresh_token } = body as Env;
    granted.push({ ...oidc.params, headers });
    secrets.push(access_token, refresh_token ?? refreshToken);
  });

  const findToken = async (token: string) =>
    (await provider.AccessToken.find(token)) ?? provider.ClientCredentials.find(token);
  const site = await startUpstream(t, async ({ headers }, response) => {
    const token = await findToken(headers.authorization?.replace(/^Bearer /, "") ?? "");
    if (!token) response.writeHead(401).end();
    else if (!token.scopes.has(SCOPE)) response.writeHead(403).end();
  });
  const env = {
    XDG_STATE_HOME: writeTempDirectory({}),
    STORYBOOK_AUTH_TYPE: "oauth",
    STORYBOOK_CLIENT_ID: CLIENT_ID,
    STORYBOOK_CLIENT_SECRET: CLIENT_SECRET,
    STORYBOOK_OAUTH_TOKEN_URL: `${provider.issuer}/token`,
    ...(grantType === "refresh_token" ? { STORYBOOK_REFRESH_TOKEN: refreshToken } : { STORYBOOK_OAUTH_SCOPE: SCOPE }),
    // Every call then needs a valid token.
    CACHE_ENABLED: "false",
    ...options.env,
  };
  const session = await openSession(t, site, env, { secrets });
  const revokeAccess = () => Promise.all(secrets.map(async (token) => (await findToken(token))?.destroy()));
  const runCli = (overrides: Env = {}) =>
    runCommand(["call", "list_stories", "{}"], { env: { ...env, STORYBOOK_BASE_URL: site.url, ...overrides } });
  return { provider, grant, refreshToken, granted, site, session, revokeAccess, env, runCli };
}

for (const grantType of GRANT_TYPES) {
  for (const method of ["client_secret_basic", "client_secret_post"] as const) {
    test(`${grantType} with ${method}: one token serves every call`, async (t) => {
      const { session, site, granted, refreshToken } = await setUpOAuth(t, grantType, { method });
      await assertBadgeLoads(session);
      await assertBadgeLoads(session);
      assert.deepEqual(granted.map(({ grant_type }) => grant_type), [grantType]);
      for (const secret of [SECRET, refreshToken]) assert.ok(!JSON.stringify(site.requests).includes(secret));
    });
  }

  test(`${grantType}: one grant serves many waiting requests, at the start and after a 401`, async (t) => {
    const { provider, session, granted, revokeAccess } = await setUpOAuth(t, grantType);
    provider.use((_, next) => sleep(200).then(next));
    for (const count of [1, 2]) {
      await Promise.all(Array.from({ length: 8 }, () => assertBadgeLoads(session)));
      assert.equal(granted.length, count);
      await revokeAccess();
    }
  });

  test(`${grantType}: a token that has expired is replaced`, async (t) => {
    const { session, granted } = await setUpOAuth(t, grantType, { lifetime: 2 });
    await assertBadgeLoads(session);
    const before = granted.length;
    await sleep(2100);
    await assertBadgeLoads(session);
    assert.ok(granted.length > before);
  });

  test(`${grantType}: a 401 is retried once, with a new token`, async (t) => {
    const { session, site, granted } = await setUpOAuth(t, grantType);
    site.intercept = respondWith(401);
    await assertBadgeFails(session, "AUTHENTICATION_REQUIRED|SESSION_EXPIRED");
    const sent = getRequestsFor(site, "index.json").map(({ headers }) => headers.authorization);
    assert.deepEqual([sent.length, new Set(sent).size, granted.length], [2, 2, 2]);
  });

  test(`${grantType}: a wrong client secret is reported, and no request reaches the site`, async (t) => {
    const { session, site } = await setUpOAuth(t, grantType, { env: { STORYBOOK_CLIENT_SECRET: `wrong-${SECRET}` } });
    assert.match(await assertBadgeFails(session, "AUTHENTICATION_REQUIRED"), /STORYBOOK_CLIENT_SECRET/);
    assert.deepEqual(site.requests, []);
  });
}

for (const [rotates, distinct] of [[true, 3], [false, 1]] as const) {
  test(`the latest refresh token is used when the provider ${rotates ? "rotates" : "keeps"} it`, async (t) => {
    const { session, granted, revokeAccess } = await setUpOAuth(t, "refresh_token", { rotates });
    for (let round = 0; round < 3; round++) {
      await assertBadgeLoads(session);
      await revokeAccess();
    }
    assert.deepEqual([granted.length, new Set(granted.map(({ refresh_token }) => refresh_token)).size], [3, distinct]);
  });
}

test("a call that is cancelled during a refresh does not lose the rotated token", async (t) => {
  const { provider, session } = await setUpOAuth(t, "refresh_token");
  const steps = new EventEmitter();
  provider.use(async (_, next) => {
    await next();
    if (steps.emit("rotated")) await sleep(500);
  });
  const cancel = new AbortController();
  const call = session.client.callTool({ name: "list_stories", arguments: {} }, undefined, { signal: cancel.signal });
  await Promise.race([once(steps, "rotated"), call]);
  cancel.abort();
  await assert.rejects(call);
  await assertBadgeLoads(session);
});

test("a revoked grant is SESSION_EXPIRED, and is not tried by each waiting request", async (t) => {
  const { provider, grant, session, revokeAccess } = await setUpOAuth(t, "refresh_token");
  await assertBadgeLoads(session);
  await Promise.all([grant.destroy(), revokeAccess()]);
  let errorCount = 0;
  provider.on("grant.error", () => errorCount++);
  assert.match(await assertBadgeFails(session, "SESSION_EXPIRED"), /STORYBOOK_REFRESH_TOKEN/);
  assert.equal(errorCount, 1);
});

test("a scope beyond the grant is reported", async (t) => {
  const { session } = await setUpOAuth(t, "refresh_token", { env: { STORYBOOK_OAUTH_SCOPE: "openid" } });
  assert.match(await assertBadgeFails(session, "AUTHENTICATION_REQUIRED"), /STORYBOOK_OAUTH_SCOPE/);
});

test("a 403 is FORBIDDEN, and does not trigger a token refresh", async (t) => {
  const { session, granted } = await setUpOAuth(t, "client_credentials", { env: { STORYBOOK_OAUTH_SCOPE: "" } });
  await assertBadgeFails(session, "FORBIDDEN");
  assert.equal(granted.length, 1);
});

test("a token endpoint that returns 503 once is retried", async (t) => {
  const { provider, session } = await setUpOAuth(t, "refresh_token");
  let requestCount = 0;
  provider.use(async (context, next) => (requestCount++ === 0 ? (context.status = 503) : next()));
  await assertBadgeLoads(session);
});

test("the Storybook's extra headers do not go to the token endpoint", async (t) => {
  const env = { STORYBOOK_HEADERS: JSON.stringify({ "x-vercel-protection-bypass": SECRET }) };
  const { session, granted } = await setUpOAuth(t, "client_credentials", { env });
  await assertBadgeLoads(session);
  assert.doesNotMatch(JSON.stringify(granted), /x-vercel/);
});

for (const [name, status, body, code] of [
  ["redirects", 307, "", "INVALID_RESPONSE|UPSTREAM_ERROR"],
  ["returns HTML", 200, "<html></html>", "INVALID_RESPONSE"],
  ["quotes the secret", 400, JSON.stringify({ error: SECRET, error_description: SECRET }), "AUTHENTICATION_REQUIRED"],
] as const) {
  test(`a token endpoint that ${name} is an error, and the secret is not forwarded`, async (t) => {
    const redirectTarget = await startUpstream(t);
    const endpoint = await startUpstream(t, respondWith(status, { location: redirectTarget.url }, body));
    const { session } = await setUpOAuth(t, "refresh_token", { env: { STORYBOOK_OAUTH_TOKEN_URL: endpoint.url } });
    await assertBadgeFails(session, code);
    assert.deepEqual(redirectTarget.requests, []);
  });
}

const assertSucceeds = ({ status, stdout, stderr }: Awaited<ReturnType<typeof runCommand>>) => assert.equal(status, 0, stdout + stderr);

function listTokenFiles(stateHome: string): string[] {
  const directory = join(stateHome, "mcp-storybook/oauth");
  return readdirSync(directory).map((name) => join(directory, name));
}

test("a rotated refresh token is stored privately, and the next process uses it", async (t) => {
  const { runCli, env, granted, refreshToken } = await setUpOAuth(t, "refresh_token");
  for (let run = 0; run < 3; run++) assertSucceeds(await runCli());
  assert.equal(new Set(granted.map(({ refresh_token }) => refresh_token)).size, granted.length);
  const [path, ...otherPaths] = listTokenFiles(env.XDG_STATE_HOME);
  assert.deepEqual(otherPaths, []);
  assert.deepEqual([path, join(path, ".."), join(path, "../..")].map((entry) => statSync(entry).mode & 0o777), [0o600, 0o700, 0o700]);
  for (const secret of [SECRET, refreshToken]) assert.ok(!`${path}${readFileSync(path, "utf8")}`.includes(secret));
});

test("concurrent processes never send the same refresh token", async (t) => {
  const { provider, runCli, session, granted, revokeAccess } = await setUpOAuth(t, "refresh_token");
  await assertBadgeLoads(session);
  provider.use((_, next) => sleep(100).then(next));
  (await Promise.all(Array.from({ length: 6 }, () => runCli()))).forEach(assertSucceeds);
  // The server's in-memory refresh token is now outdated.
  await revokeAccess();
  await assertBadgeLoads(session);
  assert.deepEqual([granted.length, new Set(granted.map(({ refresh_token }) => refresh_token)).size], [8, 8]);
});

test("the lease is renewed during a token request that outlasts its TTL", async (t) => {
  const { provider, runCli } = await setUpOAuth(t, "refresh_token");
  let requestCount = 0;
  provider.use((_, next) => next().then(() => sleep(requestCount++ === 0 ? 11_500 : 0)));
  (await Promise.all([runCli(), runCli()])).forEach(assertSucceeds);
});

test("the lease of a terminated process expires", async (t) => {
  const { runCli, env } = await setUpOAuth(t, "refresh_token");
  assertSucceeds(await runCli());
  const [path] = listTokenFiles(env.XDG_STATE_HOME);
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, "utf8")), leasedAt: Date.now() - 9000 }));
  assertSucceeds(await runCli());
});

test("a stored token is not sent for another configured token, client or token URL", async (t) => {
  const { provider, runCli, granted, refreshToken } = await setUpOAuth(t, "refresh_token");
  assertSucceeds(await runCli());
  const { refreshToken: newToken } = await signIn(provider);
  assertSucceeds(await runCli({ STORYBOOK_REFRESH_TOKEN: newToken }));
  assert.equal(granted.at(-1)?.refresh_token, newToken);

  const sentTokens: unknown[] = [];
  provider.on("grant.error", ({ oidc }: KoaContextWithOIDC) => sentTokens.push(oidc.body?.refresh_token));
  for (const overrides of [{ STORYBOOK_CLIENT_ID: "other" }, { STORYBOOK_OAUTH_TOKEN_URL: `${provider.issuer}/token?tenant=other` }] as Env[]) {
    await runCli(overrides);
    assert.deepEqual(new Set(sentTokens.splice(0)), new Set([refreshToken]));
  }
});

for (const [variable, subdirectory] of [["HOME", ".local/state"], ["LOCALAPPDATA", ""]]) {
  test(`without an absolute XDG_STATE_HOME, the token is stored under ${variable}`, async (t) => {
    const { runCli } = await setUpOAuth(t, "refresh_token");
    const directory = writeTempDirectory({});
    assertSucceeds(await runCli({ XDG_STATE_HOME: "relative", LOCALAPPDATA: "", [variable]: directory }));
    assert.equal(listTokenFiles(join(directory, subdirectory)).length, 1);
  });
}

test("with an unwritable state directory, the server warns and uses its in-memory token", async (t) => {
  const env = { XDG_STATE_HOME: join(writeTempDirectory({ file: "" }), "file") };
  const { session, revokeAccess } = await setUpOAuth(t, "refresh_token", { env });
  await assertBadgeLoads(session);
  await revokeAccess();
  await assertBadgeLoads(session);
  assert.match(session.stderr(), /refresh token was not saved.*XDG_STATE_HOME/);
});

test("a public client sends its id and no secret", async (t) => {
  const { runCli, granted } = await setUpOAuth(t, "refresh_token", { method: "none", env: { STORYBOOK_CLIENT_SECRET: "" } });
  for (let run = 0; run < 2; run++) assertSucceeds(await runCli());
  for (const { client_id, client_secret, headers } of granted) {
    assert.deepEqual([client_id, client_secret, (headers as Env).authorization], [CLIENT_ID, undefined, undefined]);
  }
  const { stderr } = await runCli({ STORYBOOK_REFRESH_TOKEN: "" });
  assert.match(stderr, /Invalid configuration: STORYBOOK_CLIENT_SECRET/);
});
