// Storybook composition through `refs`.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { buildReactChunk, writeBuild } from "./support/fixtures.ts";
import { connect, runCommand, serveDirectory } from "./support/index.ts";
import type { StaticServer } from "./support/static-server.ts";
import { assertHas, indexByName } from "./support/suite.ts";
import { BEARER, BUILD, startUpstream, interceptFile, openSession, respondWith, type Session } from "./support/upstream.ts";

/** Renders the manager's index.html in Storybook's format. `urls` maps each ref's title to its URL. */
function renderManagerHtml(urls: Record<string, string>): string {
  const refs = Object.entries(urls).map(([title, url]) => {
    const id = title.toLowerCase();
    return [id, { id, title, url: url.replace(/\/$/, ""), type: "server-checked" }];
  });
  return `<!doctype html><script>window['REFS'] = ${JSON.stringify(Object.fromEntries(refs), null, 2)};\nwindow['LOGLEVEL'] = "info";</script>`;
}

const HOST_CHUNKS = [buildReactChunk("App/Button", { description: "The app's own." }), buildReactChunk("App/Header", {})];
const writeComposedBuild = (urls: Record<string, string>, chunks = HOST_CHUNKS): string =>
  writeBuild({ chunks, css: ":root { --radius-md: 2px }", files: { "index.html": renderManagerHtml(urls) } });
const listComponentPaths = async (session: Session): Promise<string[]> => (await session.json("list_components")).components.map(({ path }: any) => path);
const writeSingleComponentBuild = (title: string): string => writeBuild({ chunks: [buildReactChunk(title, {})] });

describe("a Storybook that composes the example", () => {
  let ref: StaticServer, site: StaticServer, server: Session;
  before(async () => {
    ref = await serveDirectory(BUILD, { base: "/harbor" });
    site = await serveDirectory(writeComposedBuild({ Harbor: ref.url }));
    server = await connect({ env: { STORYBOOK_BASE_URL: site.url, STORYBOOK_LOCAL_MEMORY: "off", ...BEARER, STORYBOOK_HEADERS: '{"X-Key": "key"}' } });
  });
  after(() => Promise.all([server.close(), site.close(), ref.close()]));

  test("the ref's components are listed under the ref's title", async () => {
    const paths = await listComponentPaths(server);
    assert.deepEqual([paths.length, ...paths.slice(0, 3)], [14, "App/Button", "App/Header", "Harbor/Components/Alert"]);
  });

  test("props, args and imports are loaded from the ref", async () => {
    const { argTypes, stylePresets } = await server.json("get_component_config", { component: "Badge" });
    assert.ok(indexByName(argTypes).tone.options.includes("danger"));
    assertHas(stylePresets.at(-1), { storyId: "harbor_components-badge--danger", args: { children: "Overdue" } });
    assertHas(await server.json("get_component_usage", { componentName: "Badge" }), { importHint: 'import { Badge } from "@harbor/ui";' });
  });

  test("an ambiguous name resolves to the host Storybook, and a full title resolves to the ref", async () => {
    assertHas(await server.json("get_component_config", { component: "Button" }), { path: "App/Button" });
    assertHas(await server.json("get_component_config", { component: "Harbor/Components/Button" }), { description: /^Starts an action/ });
  });

  test("validate_usage checks against the imported component", async () => {
    const code = 'import { Badge, Button } from "@harbor/ui";\n<><Badge tone="pink" /><Button variant="loud" /></>';
    assertHas((await server.json("validate_usage", { code })).issues, ["Badge", "Button"].map((component) => ({ component, kind: "invalid_value" })));
  });

  test("docs pages, search, dependencies and source file lookup include the ref", async () => {
    const storyId = "harbor_guidelines-theming--docs";
    assertHas(await server.json("get_story_section", { storyId, sectionId: "setup" }), { storyId, content: /tokens\.css/ });
    assertHas((await server.json("search_stories", { query: "dark mode", limit: 1 })).results, [{ storyId }]);
    assertHas(await server.json("get_component_dependencies", { componentName: "Spinner" }), { dependents: [{ name: /Button$/ }] });
    const { matches } = await server.json("find_stories_by_source_file", { sourceFile: "src/components/Badge.tsx" });
    assertHas(matches[0], { storyId: "harbor_components-badge--neutral" });
  });

  test("previewUrl uses the ref's URL and the unprefixed story id", async () => {
    const { previewUrl } = await server.json("preview_story", { storyId: "harbor_components-badge--danger", args: { tone: "info" } });
    assert.equal(previewUrl, `${ref.url}iframe.html?id=components-badge--danger&viewMode=story&args=tone:info`);
  });

  test("the host Storybook's token overrides the ref's", async () => {
    const tokens = indexByName((await server.json("get_design_tokens", { category: "radius" })).tokens);
    assertHas(tokens, { "--radius-md": { value: "2px" }, "--radius-lg": { value: "12px" } });
  });

  test("scaffold_story uses the host Storybook's conventions", async () => {
    const { conventions } = await server.json("scaffold_story", { componentName: "Chip", componentSource: "export const Chip = () => null;" });
    assertHas(conventions, { titlePrefix: /^App/, usesAutodocs: false });
  });

  test("a cross-origin ref receives no credentials", async () => {
    await listComponentPaths(server);
    assert.ok(ref.requests.length > 0 && ref.requests.every(({ headers }) => !headers.authorization && !headers["x-key"]));
  });
});

test("a failing ref does not affect other refs, and is reported by list_components and doctor", async (t) => {
  const [healthyRef, missingRef, unauthorizedRef] = await Promise.all([startUpstream(t, undefined, writeSingleComponentBuild("Chart")), startUpstream(t, respondWith(404)), startUpstream(t, respondWith(401))]);
  const site = await startUpstream(t, undefined, writeComposedBuild({ Good: healthyRef.url, Gone: missingRef.url, Locked: unauthorizedRef.url }));
  const session = await openSession(t, site);
  assert.deepEqual(await listComponentPaths(session), ["App/Button", "App/Header", "Good/Chart"]);
  assert.match((await session.call("list_components")).text, /Gone.*Locked/s, "the response names the refs that failed to load");

  const { status, stdout } = await runCommand(["doctor", "--from", site.url]);
  assert.equal(status, 1);
  for (const pattern of [/"Good".*\n +Storybook 8\.6/, /"Gone".*\n +could not be read/, /"Locked".*\n +could not be read/]) assert.match(stdout, pattern);
});

test("a ref is loaded once it recovers", async (t) => {
  const ref = await startUpstream(t, respondWith(503), writeSingleComponentBuild("Chart"));
  const session = await openSession(t, await startUpstream(t, undefined, writeComposedBuild({ Ref: ref.url })), { CACHE_TTL: "0", STORYBOOK_MAX_RETRIES: "0" });
  assert.equal((await listComponentPaths(session)).length, 2);
  ref.intercept = undefined;
  assert.ok((await listComponentPaths(session)).includes("Ref/Chart"));
  ref.intercept = respondWith(503);
  assert.ok((await listComponentPaths(session)).includes("Ref/Chart"), "cached components are served during an outage");
});

test("a Storybook without stories loads a ref with a relative URL", async (t) => {
  const site = await startUpstream(t, interceptFile("index.html", respondWith(200, { "content-type": "text/html" }, renderManagerHtml({ Sub: "./sub" }))), writeBuild({ chunks: [] }));
  const [serveManagerHtml, refSite] = [site.intercept!, await startUpstream(t, undefined, writeSingleComponentBuild("Chart"))];
  site.intercept = async (request, response) => {
    if (!request.file?.startsWith("sub/")) return serveManagerHtml(request, response);
    const refResponse = await fetch(refSite.url + request.file.slice("sub/".length));
    response.writeHead(refResponse.status).end(await refResponse.text());
  };
  assert.deepEqual(await listComponentPaths(await openSession(t, site)), ["Sub/Chart"]);
});

test("cyclic refs are loaded once", async (t) => {
  const site = await startUpstream(t, undefined, writeComposedBuild({}));
  const ref = await startUpstream(t, undefined, writeComposedBuild({ Back: site.url }, [buildReactChunk("Chart", {})]));
  site.intercept = interceptFile("index.html", respondWith(200, { "content-type": "text/html" }, renderManagerHtml({ Ref: ref.url })));
  assert.deepEqual(await listComponentPaths(await openSession(t, site)), ["App/Button", "App/Header", "Ref/Chart"]);
});

test("diff does not report an unavailable ref as a breaking change", async (t) => {
  const [availableRef, unavailableRef] = await Promise.all([startUpstream(t, undefined, writeBuild({ chunks: [buildReactChunk("Chart", {})], css: ":root { --gap: 1px }" })), startUpstream(t, respondWith(404))]);
  const { status, stdout } = await runCommand(["diff", writeComposedBuild({ Ref: availableRef.url }), writeComposedBuild({ Ref: unavailableRef.url })]);
  assert.doesNotMatch(stdout, /\(breaking\)/);
  assert.notEqual(status, 1);
});
