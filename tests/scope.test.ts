// What may leave the process: credentials, data of removed tools, snapshot contents and terminal output.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { startTestHttpServer, writeKitBuild } from "./support/serve.ts";
import type { LoggedRequest } from "./support/static-server.ts";
import { assertHas, startTestServer } from "./support/suite.ts";
import { BEARER, openSession, respondWith, SECRET, startUpstream } from "./support/upstream.ts";

const HEADERS = { STORYBOOK_HEADERS: JSON.stringify({ "x-key": SECRET }) };
const COOKIE = { STORYBOOK_AUTH_TYPE: "cookie", STORYBOOK_SESSION_COOKIE: `session=${SECRET}` };
const hasCredentials = ({ headers }: LoggedRequest): boolean => JSON.stringify(headers).includes(SECRET);

function assertAnonymous(requests: LoggedRequest[]): void {
  assert.notEqual(requests.length, 0);
  assert.deepEqual(requests.filter(hasCredentials), []);
}

describe("credentials", () => {
  for (const [scheme, env] of Object.entries({ bearer: BEARER, cookie: COOKIE, headers: HEADERS })) {
    test(`${scheme}: compare_versions sends them only under the base path`, async (t) => {
      const site = await startUpstream(t, undefined, writeKitBuild());
      const session = await openSession(t, site, env);
      await session.json("compare_versions", { baseUrl: site.url });
      assert.ok(site.requests.every(hasCredentials));
      const suffixes = ["-other/", "/../admin/", "/%2e%2e/admin/", "/..%2fadmin/", "/..%5cadmin/", "/..;/admin/", "%2fadmin/"];
      for (const path of ["/", "/admin/export.json", ...suffixes.map((suffix) => `/storybook${suffix}`)]) {
        const start = site.requests.length;
        await session.call("compare_versions", { baseUrl: new URL(site.url).origin + path });
        assertAnonymous(site.requests.slice(start));
      }
    });
  }

  test("are dropped for the rest of a redirect chain that leaves the base path", async (t) => {
    const site = await startUpstream(t, ({ url }, response) => {
      if (url === "/storybook/index.json") response.writeHead(302, { location: "/other" }).end();
      if (url === "/other") response.writeHead(302, { location: "/storybook/index.json?returned" }).end();
    }, writeKitBuild());
    await (await openSession(t, site, BEARER)).json("list_stories");
    assertAnonymous(site.requests.filter(({ url }) => /other|returned/.test(url)));
  });

  test("are not sent to a composed Storybook outside the base path", async (t) => {
    const refs = { sibling: { id: "sibling", url: "/sibling" }, nested: { id: "nested", url: "/storybook/nested" } };
    const files = { "index.html": `<!doctype html><script>window['REFS'] = ${JSON.stringify(refs)};</script>` };
    const site = await startUpstream(t, undefined, writeBuild({ chunks: [buildReactChunk("Box", {})], files }));
    await (await openSession(t, site, BEARER)).json("list_components");
    assertAnonymous(site.requests.filter(({ url }) => url.startsWith("/sibling/")));
    assert.ok(hasCredentials(site.requests.find(({ file }) => file === "nested/index.json")!));
  });

  test("reach a configured REST endpoint outside the base path, but not through compare_versions", async (t) => {
    const site = await startUpstream(t, respondWith(200, {}, '[{ "id": "intro" }]'));
    const env = { ...BEARER, STORYBOOK_DATA_SOURCE: "rest-api", STORYBOOK_API_LIST_STORIES: "/api/stories" };
    const session = await openSession(t, site, env);
    await session.json("list_stories");
    assert.deepEqual(site.requests.map(hasCredentials), [true]);
    await session.call("compare_versions", { baseUrl: new URL("/api/stories/", site.url).href });
    assertAnonymous(site.requests.slice(1));
  });
});

describe("--without", { concurrency: 2 }, () => {
  const build = writeKitBuild();
  const RESOURCE_PATHS = {
    stories: "stories",
    tokens: "tokens",
    components: "components",
    story: "story/kit-knob--basic",
    token: "token/--radius-knob",
    component: "component/Knob",
  };
  const CASES: [set: string, tool: string, hidden: string[]][] = [
    ["full", "validate_usage", []],
    ["full", "get_design_tokens", ["tokens", "token", "use_tokens", "{token}"]],
    ["full", "get_component_config", ["components", "component", "build_ui", "{component}"]],
    ["full", "list_stories", ["stories", "{storyId}"]],
    ["full", "get_story", ["story"]],
    ["lean", "list_tokens", ["tokens", "use_tokens", "{token}"]],
    ["lean", "get_token", ["tokens", "token", "use_tokens", "{token}"]],
    ["lean", "get_component", ["components", "component", "story", "build_ui", "{component}"]],
    ["lean", "get_guidelines", ["stories", "story", "{storyId}"]],
  ];
  for (const [set, tool, hidden] of CASES) {
    test(`${set} ${tool} hides ${hidden.join(", ") || "no resource or prompt"}`, async (t) => {
      const { client } = await startTestServer(t, { args: ["--from", build, "--tools", set, "--without", tool] });
      const listed = [
        ...(await client.listResources()).resources,
        ...(await client.listResourceTemplates()).resourceTemplates,
        ...(await client.listPrompts()).prompts,
      ].map(({ name }) => name);
      const assertVisibility = async (name: string, request: Promise<unknown>) => {
        const isReadable = await request.then(() => true, () => false);
        const expected = !hidden.includes(name);
        assert.deepEqual({ name, isListed: listed.includes(name), isReadable }, { name, isListed: expected, isReadable: expected });
      };
      for (const [name, path] of Object.entries(RESOURCE_PATHS)) await assertVisibility(name, client.readResource({ uri: `storybook://${path}` }));
      for (const name of ["use_tokens", "build_ui"]) await assertVisibility(name, client.getPrompt({ name }));
      for (const [resource, name] of [["token", "token"], ["component", "component"], ["story", "storyId"]]) {
        const ref = { type: "ref/resource", uri: `storybook://${resource}/{${name}}` } as const;
        const { completion } = await client.complete({ ref, argument: { name, value: "" } });
        assert.equal(completion.values.length === 0, hidden.includes(`{${name}}`), name);
      }
      assert.ok(!client.getInstructions()!.split(/\W/).includes(tool));
    });
  }

  test("hides the JSON file of a removed tool over HTTP", async (t) => {
    const server = await startTestHttpServer(t, { args: ["--from", build, "--without", "get_design_tokens"] });
    assertHas([await server.send("/tokens.json"), await server.send("/components.json")], [{ status: 403 }, { status: 200 }]);
  });
});

async function exportSnapshot(directory: string): Promise<string> {
  const { status, stdout, stderr } = await runCommand(["export", "--from", directory]);
  assert.equal(status, 0, stderr);
  return stdout;
}

function buildProjectFiles(prefix: string, declarations: string, story: string): Record<string, string> {
  return {
    [`${prefix}package.json`]: '{ "name": "kit", "exports": "./Chip.tsx" }',
    [`${prefix}.storybook/main.ts`]: 'export default { stories: ["../*.stories.tsx", "../*.mdx"] };',
    [`${prefix}Chip.tsx`]: "export const Chip = (props: { label: string }) => null;",
    [`${prefix}Chip.stories.tsx`]: `import { Chip } from "./Chip"; ${declarations}
      export default { component: Chip }; export const Basic = ${story};`,
  };
}

describe("a snapshot omits", { concurrency: 2 }, () => {
  const UNUSED_CODE = {
    "a destructured property": `const { a, b } = { a: "used", b: "${SECRET}" };`,
    "a nested destructured property": `const { x: { a, b } } = { x: { a: "used", b: "${SECRET}" } };`,
    "a destructured element": `const [b, a] = ["${SECRET}", "used"];`,
    "the default of an unused binding": `const { a, b = "${SECRET}" } = JSON.parse('{ "a": "used" }');`,
    "a dependency of an unused binding": `const key = "${SECRET}"; const { a, b } = { a: "used", b: key };`,
    "a second declarator": `const b = "${SECRET}", a = "used";`,
    "a variable named like an attribute, a member or a word in a string": `const label = "${SECRET}", trim = label, used = label; const a = "used".trim();`,
    "a variable that a parameter shadows": `const b = "${SECRET}"; const a = ((b) => b)("used");`,
  };
  for (const [kind, declarations] of Object.entries(UNUSED_CODE)) {
    test(kind, async () => {
      const snapshot = await exportSnapshot(writeTempDirectory(buildProjectFiles("", declarations, "{ render: () => <Chip label={a} /> }")));
      assert.doesNotMatch(snapshot, new RegExp(SECRET));
      const from = join(writeTempDirectory({ "snapshot.json": snapshot }), "snapshot.json");
      assertHas(await runCommand(["--from", from, "call", "get_component_usage", '{ "componentName": "Chip" }']), { stdout: /used/ });
    });
  }

  const IMPORTING_PROJECT = {
    "private files/key.json": JSON.stringify({ key: SECRET }),
    "private files/notes.txt": SECRET,
    "private files/base.css": `:root { --font-private: ${SECRET} }`,
    "private files/Chip.ts": `export const Imported = { args: { label: "${SECRET}" } };`,
    "kit/.storybook/preview.ts": 'import "../../private files/base.css";',
    "kit/Notes.mdx": 'import notes from "../private files/notes.txt?raw";\n\n# Notes\n\n<Markdown>{notes}</Markdown>',
    ...buildProjectFiles(
      "kit/",
      'import data from "../private files/key.json"; import linked from "./link/key.json"; export { Imported } from "../private files/Chip";',
      "{ args: { label: data.key, title: linked.key } }",
    ),
  };
  function writeImportingProject(extraFiles: Record<string, string> = {}): string {
    const directory = writeTempDirectory({ ...IMPORTING_PROJECT, ...extraFiles });
    symlinkSync(join(directory, "private files"), join(directory, "kit/link"), "junction");
    return join(directory, "kit");
  }

  test("values, code and paths of files outside the project, and reports the omission", async () => {
    const project = writeImportingProject();
    assertHas(await runCommand(["--from", project, "show", "Chip"]), { status: 0, stdout: /Chip/ });
    const snapshot = await exportSnapshot(project);
    assert.doesNotMatch(snapshot, new RegExp(`${SECRET}|private|files/`));
    assert.match(snapshot, /key\.json: the file is outside the project/);
  });

  test("files outside the project when `serve` builds it", async (t) => {
    const server = await startTestHttpServer(t, { args: ["--from", writeImportingProject()] });
    assertHas(await server.waitForLogEvent("loaded"), { components: 1, tokens: 0 });
    assert.doesNotMatch((await server.call("get_component_config", { component: "Chip" })).text, new RegExp(SECRET));
  });

  for (const marker of ["pnpm-workspace.yaml", ".git/HEAD"]) {
    test(`nothing under the directory that has ${marker}`, async () => {
      const snapshot = await exportSnapshot(writeImportingProject({ [marker]: "" }));
      assert.match(snapshot, new RegExp(`"label":"${SECRET}"[^]*--font-private`));
      assert.doesNotMatch(snapshot, /outside the project/);
    });
  }
});

describe("terminal output has no control character", { concurrency: 2 }, () => {
  const CONTROLS = [..."\u001B\u0007\u007F\u009B\u009D\u202A\u202B\u202C\u202D\u202E\u2066\u2067\u2068\u2069"];
  const TEXT = `before${CONTROLS.join("")}after`;
  const build = writeBuild({ chunks: [buildReactChunk("Box", { description: TEXT }), buildReactChunk(`Kit/${TEXT}`, {})] });

  function assertSanitized(output: string): void {
    assert.match(output, /before.+after/);
    assert.deepEqual(CONTROLS.filter((control) => output.includes(control)), []);
  }

  const COMMANDS = {
    show: ["--from", build, "show", "Box"],
    call: ["--from", build, "call", "get_component_config", '{ "component": "Box" }'],
    doctor: ["--from", build, "doctor"],
    diff: ["diff", build, writeKitBuild()],
    "an error": ["--from", build, "show", `Missing/${TEXT}/Component`],
  };
  for (const [name, args] of Object.entries(COMMANDS)) {
    test(`in ${name}`, async () => {
      const { stdout, stderr } = await runCommand(args);
      assertSanitized(stdout + stderr);
    });
  }

  test("in export, whose JSON keeps the original text", async () => {
    const snapshot = await exportSnapshot(build);
    assertSanitized(snapshot);
    assert.equal(JSON.parse(snapshot).sources[0].groups.Box.group.component.description, TEXT);
  });

  test("in the log of `serve`, whose JSON keeps the original text", async (t) => {
    const server = await startTestHttpServer(t, { args: ["--from", join(build, TEXT)], ready: false });
    assert.ok((await server.waitForLogEvent("load_failed")).error.includes(TEXT));
    assertSanitized(server.stderr());
  });
});
