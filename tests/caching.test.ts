// Caching between calls, and behaviour during redeployments and outages.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { buildStorybook } from "./support/index.ts";
import type { Intercept, LoggedRequest } from "./support/static-server.ts";
import {
  assertBadgeFails, assertBadgeLoads, getBadgeConfig, startUpstream, INDEX, interceptFile, openSession, respondWith, getRequestsFor, getRadiusTokenNames, type Session,
} from "./support/upstream.ts";

const SHORT_TTL = { CACHE_TTL: "1", STORYBOOK_MAX_RETRIES: "0" };
const waitForTtlExpiry = () => sleep(1100);

const CONTENT_HASH = /(?<=^assets\/.*-)[\w-]{8}(?=\.(js|css)$)|(?<=\.)[\da-f]{8}(?=\.iframe\.bundle\.js$)/;
const getDownloadedFiles = (requests: LoggedRequest[]) =>
  requests.filter(({ status }) => status === 200).map(({ file }) => file!);

const deploysDirectory = mkdtempSync(join(tmpdir(), "mcp-storybook-deploys-"));
after(() => rmSync(deploysDirectory, { recursive: true }));

/** Copies `build` and applies `edits`. As in a bundler, a changed chunk gets a new content hash, which changes its importers. */
function writeDeploy(name: string, build: string, edits: [string, string][]): string {
  const paths = readdirSync(build, { recursive: true, encoding: "utf8" });
  const assetPaths = paths.filter((path) => /\.(js|css|json|html)$/.test(path) && !path.startsWith("sb-"));
  const files = assetPaths.map((path) => ({ path, text: readFileSync(join(build, path), "utf8"), isRenamed: false }));
  const pendingEdits = [...edits];
  for (const [searchText, replacement] of pendingEdits) {
    const matchingFiles = files.filter(({ text }) => text.includes(searchText));
    assert.notEqual(matchingFiles.length, 0, `The build has no ${searchText}`);
    for (const file of matchingFiles) {
      file.text = file.text.replaceAll(searchText, replacement);
      const hash = CONTENT_HASH.exec(file.path)?.[0];
      if (!hash || file.isRenamed) continue;
      const newHash = `feed${String(pendingEdits.length).padStart(4, "0")}`;
      Object.assign(file, { path: file.path.replace(hash, newHash), isRenamed: true });
      pendingEdits.push([hash, newHash]);
    }
  }
  for (const { path, text } of files) {
    mkdirSync(dirname(join(deploysDirectory, name, path)), { recursive: true });
    writeFileSync(join(deploysDirectory, name, path), text);
  }
  return name;
}

/** Serves each request from the deploy that `selectDeploy` returns. Missing files come from `fallbackDeploy`, if given. */
function serveDeploys(t: TestContext, selectDeploy: (requestNumber: number) => string, fallbackDeploy?: string) {
  let requestCount = 0;
  const routeToDeploy: Intercept = (request) => {
    const file = `${selectDeploy(++requestCount)}/${request.file}`;
    request.file = fallbackDeploy && !existsSync(join(deploysDirectory, file)) ? `${fallbackDeploy}/${request.file}` : file;
  };
  return startUpstream(t, routeToDeploy, deploysDirectory);
}

test("within CACHE_TTL a repeated call makes no request", async (t) => {
  const site = await startUpstream(t);
  const session = await openSession(t, site);
  const first = await getBadgeConfig(session);
  site.requests.length = 0;
  assert.deepEqual(await getBadgeConfig(session), first);
  assert.deepEqual(site.requests, []);
});

test("concurrent calls download each file once", async (t) => {
  const site = await startUpstream(t);
  const session = await openSession(t, site);
  await Promise.all(Array.from({ length: 8 }, () => assertBadgeLoads(session)));
  assert.deepEqual(getDownloadedFiles(site.requests), [...new Set(getDownloadedFiles(site.requests))]);
});

test("after CACHE_TTL an unchanged site is revalidated by ETag, and nothing is downloaded", async (t) => {
  const site = await startUpstream(t);
  const session = await openSession(t, site, SHORT_TTL);
  const first = [await getBadgeConfig(session), await getRadiusTokenNames(session)];
  await waitForTtlExpiry();
  site.requests.length = 0;
  assert.deepEqual([await getBadgeConfig(session), await getRadiusTokenNames(session)], first);
  assert.equal(getRequestsFor(site, "index.json")[0]?.status, 304);
  assert.deepEqual(getDownloadedFiles(site.requests), []);
});

test("after CACHE_TTL a change is detected on a host that sends no ETags", async (t) => {
  const site = await startUpstream(t, interceptFile("index.json", respondWith(200, {}, INDEX)));
  const session = await openSession(t, site, SHORT_TTL);
  await assertBadgeLoads(session);
  site.intercept = interceptFile("index.json", respondWith(200, {}, INDEX.replaceAll("Components/Badge", "Status/Badge")));
  await waitForTtlExpiry();
  assert.equal((await getBadgeConfig(session)).path, "Status/Badge");
});

test("with CACHE_ENABLED=false each call refetches the site, and an outage returns an error", async (t) => {
  const site = await startUpstream(t);
  const session = await openSession(t, site, { CACHE_ENABLED: "false", STORYBOOK_MAX_RETRIES: "0" });
  await assertBadgeLoads(session);
  const first = getDownloadedFiles(site.requests.splice(0));
  await assertBadgeLoads(session);
  assert.deepEqual(getDownloadedFiles(site.requests).toSorted(), first.toSorted());
  site.intercept = respondWith(503);
  await assertBadgeFails(session, "UPSTREAM_ERROR");
});

/** Changes Badge's source and its stories. */
const CODE_EDITS: [string, string][] = [["Labels the status", "Shows the status"], ["Overdue", "Late"]];
const INDEX_EDIT: [string, string] = ["Components/Badge", "Status/Badge"];

for (const setup of ["sb8-webpack", "sb10-vite", "sb11"] as const) {
  const build = buildStorybook(setup);
  const oldDeploy = writeDeploy(`${setup}-old`, build, []);

  for (const [change, edits, fallbackDeploy] of [
    ["deletes the old chunks", CODE_EDITS, undefined],
    ["retains the old chunks", CODE_EDITS, oldDeploy],
    ["also changes the index", [...CODE_EDITS, INDEX_EDIT], undefined],
  ] as const) {
    test(`${setup}: a redeploy that ${change}`, async (t) => {
      const newDeploy = writeDeploy(`${setup}-${edits.length}`, build, [...edits]);
      const readWithNewSession = async (deploy: string) => {
        const site = await serveDeploys(t, () => deploy);
        return { config: await getBadgeConfig(await openSession(t, site)), count: site.requests.length };
      };
      const [oldResult, newResult] = [await readWithNewSession(oldDeploy), await readWithNewSession(newDeploy)];
      assert.match(JSON.stringify(oldResult.config), /Labels the status.*Overdue/);
      assert.match(JSON.stringify(newResult.config), /Shows the status.*Late/);
      const assertConsistent = async (session: Session) => {
        const config = await getBadgeConfig(session);
        if (!isDeepStrictEqual(config, oldResult.config)) assert.deepEqual(config, newResult.config);
      };

      await t.test("is detected after CACHE_TTL, and unchanged chunks are not downloaded again", async (subtest) => {
        let activeDeploy = oldDeploy;
        const site = await serveDeploys(subtest, () => activeDeploy, fallbackDeploy);
        const session = await openSession(subtest, site, SHORT_TTL);
        await getBadgeConfig(session);
        const takeDownloadedChunks = () => getDownloadedFiles(site.requests.splice(0)).map((file) => file.slice(activeDeploy.length + 1));
        const cachedChunks = takeDownloadedChunks().filter((file) => CONTENT_HASH.test(file));
        activeDeploy = newDeploy;
        await waitForTtlExpiry();
        assert.deepEqual(await getBadgeConfig(session), newResult.config);
        assert.deepEqual(takeDownloadedChunks().filter((file) => cachedChunks.includes(file)), []);
      });

      await t.test("between the index and chunk requests returns one consistent version", async (subtest) => {
        let activeDeploy = oldDeploy;
        const session = await openSession(subtest, await serveDeploys(subtest, () => activeDeploy, fallbackDeploy));
        await session.json("list_stories");
        activeDeploy = newDeploy;
        await assertConsistent(session);
      });

      for (let servedCount = 1; servedCount < oldResult.count; servedCount++) {
        await t.test(`after request ${servedCount} of a load returns one consistent version`, async (subtest) => {
          const session = await openSession(subtest, await serveDeploys(subtest, (requestNumber) => (requestNumber <= servedCount ? oldDeploy : newDeploy), fallbackDeploy));
          await assertConsistent(session);
          await assertConsistent(session);
        });
      }
    });
  }
}

const OUTAGES: [name: string, outage: Intercept][] = [
  ["returns 503", respondWith(503)],
  ["returns 429", respondWith(429)],
  ["closes connections", (_, response) => Boolean(response.destroy())],
  ["hangs", () => true],
];

for (const [name, outage] of OUTAGES) {
  test(`while the site ${name}, responses come from the cache and report their age`, async (t) => {
    const site = await startUpstream(t);
    const session = await openSession(t, site, { ...SHORT_TTL, STORYBOOK_REQUEST_TIMEOUT_MS: "2000" });
    const freshConfig = await getBadgeConfig(session);
    site.intercept = outage;
    await waitForTtlExpiry();
    const { stale, ...cachedConfig } = await getBadgeConfig(session);
    assert.deepEqual(cachedConfig, freshConfig);
    assert.match(stale, /\b[1-9]\d* seconds?\b/);

    site.intercept = undefined;
    await waitForTtlExpiry();
    await assertBadgeLoads(session);
  });
}

test("during an outage list_stories still returns an array, and uncached data is reported as an error", async (t) => {
  const site = await startUpstream(t);
  const session = await openSession(t, site, SHORT_TTL);
  const [stories, freshConfig] = [await session.json("list_stories"), await getBadgeConfig(session)];
  site.intercept = respondWith(503);
  await waitForTtlExpiry();
  const cachedStories = await session.json("list_stories");
  assert.equal(cachedStories.length, stories.length);
  assert.match(cachedStories[0].stale, /\d+ seconds?/);
  const { isError, text } = await session.call("get_design_tokens");
  assert.ok(isError || JSON.parse(text).problems, text);
  assert.deepEqual((await getBadgeConfig(session)).stylePresets, freshConfig.stylePresets);
});

test("a 401 after CACHE_TTL returns AUTHENTICATION_REQUIRED instead of stale data", async (t) => {
  const site = await startUpstream(t);
  const session = await openSession(t, site, SHORT_TTL);
  await assertBadgeLoads(session);
  site.intercept = respondWith(401);
  await waitForTtlExpiry();
  await assertBadgeFails(session, "AUTHENTICATION_REQUIRED");
});
