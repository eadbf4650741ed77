// Retries, timeouts, invalid responses, proxies and private CAs. `openSession` checks every call for leaked secrets.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer, get, type RequestListener } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline, Readable } from "node:stream";
import { after, test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { brotliCompressSync, constants, deflateSync, gzipSync } from "node:zlib";
import { runCommand } from "./support/index.ts";
import type { Intercept, StaticServer } from "./support/static-server.ts";
import {
  assertBadgeFails, assertBadgeLoads, BEARER, BUILD, startUpstream, INDEX, injectStylesheets, listenOnLoopback, interceptFile, openSession, respondWith, getRequestsFor, SECRET,
  getRadiusTokenNames, type Env,
} from "./support/upstream.ts";

const MIB = 2 ** 20;
const interceptIndex = (intercept: Intercept) => interceptFile("index.json", intercept);

function interceptFirst(count: number, intercept: Intercept): Intercept {
  let requestCount = 0;
  return (request, response) => requestCount++ < count && intercept(request, response);
}

for (const status of [429, 500, 502, 503, 504]) {
  test(`a ${status} is retried`, async (t) => {
    await assertBadgeLoads(await openSession(t, await startUpstream(t, interceptIndex(interceptFirst(2, respondWith(status))))));
  });
}

for (const [status, retries, attempts, code] of [
  [503, "", 4, "UPSTREAM_ERROR"],
  [503, "0", 1, "UPSTREAM_ERROR"],
  [429, "1", 2, "RATE_LIMITED"],
  [501, "", 1, "UPSTREAM_ERROR"],
  [400, "", 1, "UPSTREAM_ERROR"],
  [401, "", 1, "AUTHENTICATION_REQUIRED"],
] as const) {
  test(`a persistent ${status} with STORYBOOK_MAX_RETRIES=${retries} returns ${code} after ${attempts} attempts`, async (t) => {
    const site = await startUpstream(t, interceptIndex(respondWith(status, {}, `token-${SECRET}`)));
    const session = await openSession(t, site, { ...BEARER, STORYBOOK_MAX_RETRIES: retries });
    await assertBadgeFails(session, code);
    assert.equal(getRequestsFor(site, "index.json").length, attempts);
    site.intercept = undefined;
    await assertBadgeLoads(session);
  });
}

for (const [format, status, formatHeader] of [
  ["seconds", 429, () => "2"],
  ["a date", 503, (retryTime: number) => new Date(retryTime + 1000).toUTCString()],
] as const) {
  test(`Retry-After as ${format} delays the retry`, async (t) => {
    const timestamps: number[] = [];
    const site = await startUpstream(t, interceptIndex((_, response) => {
      if (timestamps.push(Date.now()) === 1) response.writeHead(status, { "retry-after": formatHeader(timestamps[0] + 2000) }).end();
    }));
    await assertBadgeLoads(await openSession(t, site));
    assert.ok(timestamps[1] - timestamps[0] >= 1950, `Retried after ${timestamps[1] - timestamps[0]} ms`);
  });
}

test("a Retry-After of one hour returns RATE_LIMITED without retrying", async (t) => {
  const site = await startUpstream(t, interceptIndex(respondWith(429, { "retry-after": "3600" })));
  await assertBadgeFails(await openSession(t, site), "RATE_LIMITED");
  assert.equal(getRequestsFor(site, "index.json").length, 1);
});

test("a Retry-After that is neither seconds nor a date is ignored", async (t) => {
  await assertBadgeLoads(await openSession(t, await startUpstream(t, interceptIndex(interceptFirst(1, respondWith(503, { "retry-after": "soon" }))))));
});

function streamIndefinitely(chunk: string, intervalMs: number): Intercept {
  async function* generateChunks() {
    for (;;) yield await sleep(intervalMs, chunk);
  }
  return (_, response) => {
    pipeline(Readable.from(generateChunks()), response.writeHead(200), () => {});
    return true;
  };
}

const resetConnection: Intercept = (_, response) => Boolean(response.destroy());
const truncateBody: Intercept = (_, response) => {
  response.writeHead(200, { "content-length": INDEX.length }).write(INDEX.slice(0, 100), () => response.destroy());
};

const COMPRESS = {
  gzip: gzipSync,
  deflate: deflateSync,
  br: (text: string) => brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 2 } }),
};

/** Pads the index with spaces to `size` bytes, so that it stays valid JSON. */
const padIndex = (size: number) => INDEX + " ".repeat(size - Buffer.byteLength(INDEX));

function respondCompressed(encoding: keyof typeof COMPRESS, size: number): Intercept {
  return (_, response) => {
    response.writeHead(200, { "content-encoding": encoding }).end(COMPRESS[encoding](padIndex(size)));
  };
}

const SHORT_TIMEOUT = { STORYBOOK_REQUEST_TIMEOUT_MS: "500", STORYBOOK_MAX_RETRIES: "0" };
const SMALL_SIZE_LIMIT = { STORYBOOK_MAX_RESPONSE_BYTES: String(4 * MIB) };

const INVALID_RESPONSES: [name: string, intercept: Intercept, code: string, env?: Env][] = [
  ["is never sent", () => true, "TIMEOUT", SHORT_TIMEOUT],
  ["streams slowly without end", streamIndefinitely(" ", 50), "TIMEOUT", SHORT_TIMEOUT],
  ["streams quickly without end", streamIndefinitely(" ".repeat(MIB), 0), "INVALID_RESPONSE", SMALL_SIZE_LIMIT],
  ["is one byte too large", respondWith(200, {}, padIndex(4 * MIB + 1)), "INVALID_RESPONSE", SMALL_SIZE_LIMIT],
  ["declares a Content-Length of one petabyte", respondWith(200, { "content-length": String(2 ** 50) }, "{"), "INVALID_RESPONSE|TIMEOUT", SHORT_TIMEOUT],
  ["is a gzip bomb", respondCompressed("gzip", 65 * MIB), "INVALID_RESPONSE"],
  ["is a deflate bomb", respondCompressed("deflate", 8 * MIB), "INVALID_RESPONSE", SMALL_SIZE_LIMIT],
  ["is a Brotli bomb", respondCompressed("br", 8 * MIB), "INVALID_RESPONSE", SMALL_SIZE_LIMIT],
  ["declares gzip but is not compressed", respondWith(200, { "content-encoding": "gzip" }, INDEX), "INVALID_RESPONSE|UPSTREAM_ERROR"],
  ["is not JSON", respondWith(200, {}, `bad token-${SECRET}`), "INVALID_RESPONSE"],
  ["is JSON that echoes the token", respondWith(200, {}, `"bad token-${SECRET}"`), "INVALID_RESPONSE"],
  ["is truncated", truncateBody, "UPSTREAM_ERROR|INVALID_RESPONSE"],
  ["is a closed connection", resetConnection, "UPSTREAM_ERROR"],
  ["redirects to itself", respondWith(302, { location: `index.json?key=${SECRET}` }), "UPSTREAM_ERROR"],
  ["redirects without a Location", respondWith(302), "UPSTREAM_ERROR|INVALID_RESPONSE"],
  ["redirects to a local file", respondWith(302, { location: `${pathToFileURL(BUILD)}/index.json` }), "INVALID_RESPONSE"],
];

for (const [name, intercept, code, env] of INVALID_RESPONSES) {
  test(`an index that ${name} returns ${code}`, async (t) => {
    await assertBadgeFails(await openSession(t, await startUpstream(t, interceptIndex(intercept)), { ...BEARER, ...env }), code);
  });
}

for (const encoding of ["gzip", "deflate", "br"] as const) {
  test(`an index in ${encoding} that is within the limit is read`, async (t) => {
    await assertBadgeLoads(await openSession(t, await startUpstream(t, interceptIndex(respondCompressed(encoding, 3 * MIB))), SMALL_SIZE_LIMIT));
  });
}

for (const [name, intercept] of [["fails", respondWith(503)], ["is truncated", truncateBody]] as const) {
  test(`a chunk that ${name} is reported, and refetched by the next call`, async (t) => {
    const site = await startUpstream(t, (request, response) => {
      return request.url.includes("/Badge.stories-") && intercept(request, response);
    });
    const session = await openSession(t, site, { ...BEARER, STORYBOOK_MAX_RETRIES: "0" });
    assert.match((await session.call("get_component_config", { component: "Badge" })).text, /Badge\.stories-/);
    site.intercept = undefined;
    await assertBadgeLoads(session);
  });
}

for (const status of [301, 302, 303, 307, 308]) {
  test(`a ${status} is followed`, async (t) => {
    const site = await startUpstream(t, ({ url, file }, response) => {
      if (file === undefined) response.writeHead(status, { location: url.replace("/old/", "/storybook/") }).end();
    });
    await assertBadgeLoads(await openSession(t, { url: new URL("/old/", site.url).href }));
  });
}

for (const status of [undefined, 401, 500]) {
  test(`doctor prints no secret from the settings when the site returns ${status ?? 200}`, async (t) => {
    const site = await startUpstream(t, status ? respondWith(status, {}, `token-${SECRET}`) : undefined);
    const env = { ...BEARER, STORYBOOK_BASE_URL: `${site.url}?key=${SECRET}`, STORYBOOK_MAX_RETRIES: "0" };
    const { stdout, stderr } = await runCommand(["doctor"], { env });
    assert.ok((stdout + stderr).includes(site.url), stdout + stderr);
    assert.ok(!(stdout + stderr).includes(SECRET), stdout + stderr);
  });
}

test("requests to one host are concurrent, with at most 16 across all calls", async (t) => {
  const stylesheets = Array.from({ length: 40 }, (_, index) => `extra-${index}.css`);
  const addStylesheets = injectStylesheets(stylesheets);
  let [activeCount, peakCount] = [0, 0];
  const site = await startUpstream(t, async (request, response) => {
    peakCount = Math.max(peakCount, ++activeCount);
    await sleep(100);
    activeCount--;
    const stylesheetIndex = /extra-(\d+)/.exec(request.url)?.[1];
    const intercept = stylesheetIndex ? respondWith(200, {}, `:root{--radius-extra-${stylesheetIndex}:1px}`) : addStylesheets;
    return intercept(request, response);
  });
  const session = await openSession(t, site, { CACHE_ENABLED: "false" });
  for (const names of await Promise.all([getRadiusTokenNames(session), getRadiusTokenNames(session)])) {
    assert.equal(names.filter((name) => name.includes("extra")).length, stylesheets.length);
  }
  assert.ok(peakCount > 1 && peakCount <= 16, `${peakCount} concurrent requests`);
});

const certificateDirectory = mkdtempSync(join(tmpdir(), "mcp-storybook-ca-"));
after(() => rmSync(certificateDirectory, { recursive: true }));

function createCertificate(name: string, extensions: string[], signerArgs: string[] = []) {
  const request = `req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem`;
  const args = [...request.split(" "), ...extensions.flatMap((extension) => ["-addext", extension]), ...signerArgs];
  execFileSync("openssl", args, { cwd: certificateDirectory, stdio: "pipe" });
  return { key: readFileSync(join(certificateDirectory, `${name}.key`)), cert: readFileSync(join(certificateDirectory, `${name}.pem`)) };
}

function createLeafCertificate(name: string, subject: string) {
  const extensions = ["basicConstraints=critical,CA:FALSE", "extendedKeyUsage=serverAuth", `subjectAltName=${subject}`];
  return createCertificate(name, extensions, ["-CA", "ca.pem", "-CAkey", "ca.key"]);
}

createCertificate("ca", ["keyUsage=critical,keyCertSign"]);
const LOOPBACK_CERTIFICATE = createLeafCertificate("loopback", "IP:127.0.0.1");
const TRUSTED_CA_ENV = { SSL_CERT_FILE: join(certificateDirectory, "ca.pem"), NODE_EXTRA_CA_CERTS: join(certificateDirectory, "ca.pem") };

/** Forwards each request to `site`, regardless of the requested host. */
function createReverseProxy(site: StaticServer): RequestListener {
  return ({ url = "/", headers }, response) => {
    const target = new URL(new URL(url, site.url).pathname, site.url);
    get(target, { headers: { ...headers, via: "relay" } }, (upstreamResponse) => {
      upstreamResponse.pipe(response.writeHead(upstreamResponse.statusCode!, upstreamResponse.headers));
    }).on("error", () => response.destroy());
  };
}

async function serveOverTls(t: TestContext, site: StaticServer, certificate = LOOPBACK_CERTIFICATE): Promise<URL> {
  return new URL(`https://${await listenOnLoopback(t, createSecureServer(certificate, createReverseProxy(site)))}/storybook/`);
}

for (const [name, path] of Object.entries(TRUSTED_CA_ENV)) {
  test(`a private CA is trusted through ${name}`, async (t) => {
    await assertBadgeLoads(await openSession(t, { url: (await serveOverTls(t, await startUpstream(t))).href }, { [name]: path }));
  });
}

for (const [name, certificate, env] of [
  ["from an unknown CA", LOOPBACK_CERTIFICATE, {}],
  ["for another hostname", createLeafCertificate("other", "DNS:other.test"), TRUSTED_CA_ENV],
] as const) {
  test(`a certificate ${name} is rejected before credentials are sent`, async (t) => {
    const site = await startUpstream(t);
    const session = await openSession(t, { url: (await serveOverTls(t, site, certificate)).href }, { ...BEARER, ...env });
    assert.match(await assertBadgeFails(session, "UPSTREAM_ERROR"), /certificate/i);
    assert.deepEqual(site.requests, []);
  });
}

for (const [name, scheme, buildEnv, isProxied] of [
  ["HTTP_PROXY is used", "http", (url: string) => ({ HTTP_PROXY: url }), true],
  ["http_proxy is used", "http", (url: string) => ({ http_proxy: url }), true],
  ["HTTP_PROXY accepts an https URL", "https", (url: string) => ({ ...TRUSTED_CA_ENV, HTTP_PROXY: url }), true],
  ["NO_PROXY exempts a host", "http", (url: string) => ({ HTTP_PROXY: url, NO_PROXY: "127.0.0.1" }), false],
] as const) {
  test(name, async (t) => {
    const site = await startUpstream(t);
    const proxy = scheme === "https" ? createSecureServer(LOOPBACK_CERTIFICATE, createReverseProxy(site)) : createServer(createReverseProxy(site));
    await assertBadgeLoads(await openSession(t, site, buildEnv(`${scheme}://${await listenOnLoopback(t, proxy)}`)));
    assert.ok(site.requests.every(({ headers }) => (headers.via === "relay") === isProxied));
  });
}

for (const isAccepted of [true, false]) {
  test(`HTTPS_PROXY's password is sent only to the proxy when ${isAccepted ? "accepted" : "rejected"}`, async (t) => {
    const site = await startUpstream(t);
    const tlsUrl = await serveOverTls(t, site);
    const tunnels = new Set<string>();
    const proxy = createServer().on("connect", ({ url, headers }, client) => {
      tunnels.add(`${url} ${headers["proxy-authorization"]} ${headers.authorization}`);
      if (!isAccepted) return void client.on("error", () => {}).end("HTTP/1.1 407 Refused\r\n\r\n");
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      pipeline(client, connect(Number(tlsUrl.port), tlsUrl.hostname), client, () => {});
    });
    const proxyCredentials = btoa(`ada:${SECRET}`);
    const env = { ...BEARER, ...TRUSTED_CA_ENV, HTTPS_PROXY: `http://ada:${SECRET}@${await listenOnLoopback(t, proxy)}` };
    const session = await openSession(t, { url: tlsUrl.href }, env, { secrets: [proxyCredentials] });
    await (isAccepted ? assertBadgeLoads(session) : assertBadgeFails(session, "UPSTREAM_ERROR"));
    assert.deepEqual([...tunnels], [`${tlsUrl.host} Basic ${proxyCredentials} undefined`]);
    assert.ok(!JSON.stringify(site.requests).includes(proxyCredentials));
  });
}
