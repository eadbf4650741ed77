// The disk cache: a response is the same with and without it, whatever has happened to the sources or to the cache.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test, type TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand, serveDirectory } from "./support/index.ts";
import { assertHas, startTestServer } from "./support/suite.ts";

type Environment = Record<string, string>;

const KIT = "node_modules/kit";
const PAGE = 'import { Button, Table } from "kit";\nimport { Card } from "./components/card";\nexport const Page = () => <Card tone="dark"><Button size="huge" /><Table columns={[{ align: "top" }]} /></Card>;\n';
const declareSize = (type: string) => `export interface Sizes { ${type}: true }\nexport type Size = keyof Sizes;`;
const declareCard = (tone: string) => `export const Card = (props: { tone: "${tone}"; children?: unknown }) => <div />;`;
const APPLICATION = {
  "package.json": JSON.stringify({ dependencies: { kit: "1", react: "19", "react-dom": "19" } }),
  "src/page.tsx": PAGE,
  "src/components/card.tsx": declareCard("dark"),
  [`${KIT}/package.json`]: JSON.stringify({ name: "kit", types: "index.d.ts", peerDependencies: { react: "*" } }),
  [`${KIT}/index.d.ts`]: `import type { FC } from "react"; import type { Size } from "sizes";
    export declare const Button: FC<{ size?: Size }>;
    export declare const Table: FC<{ columns: { align: "left" | "right" }[] }>;`,
  "node_modules/sizes/package.json": JSON.stringify({ name: "sizes", types: "index.d.ts" }),
  "node_modules/sizes/index.d.ts": declareSize("tiny"),
};
const CHECK = ["check", "src/page.tsx"];
const SIZE_FINDING = /"huge" is not a value of "size"/;

const createCache = () => ({ MCP_STORYBOOK_CACHE_DIR: join(writeTempDirectory({}), "cache") });

function listEntries({ MCP_STORYBOOK_CACHE_DIR: directory }: Environment): string[] {
  const entries = readdirSync(dirname(directory!), { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}

/** An entry that is computed again gets another inode. Traces are omitted, because a hit can update one. */
function listValueInodes(env: Environment): number[] {
  const valuePaths = listEntries(env).filter((path) => /\ntrace \d+$/.test(readFileSync(path, "utf8")));
  return valuePaths.map((path) => statSync(path).ino);
}

function writeFiles(directory: string, files: Record<string, string>): void {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
}

/** Returns the output of `argv` with the cache in `env`, after comparing it with the output without a cache. */
async function runWithComparison(argv: string[], env: Environment, cwd?: string): Promise<string> {
  const [actual, expected] = await Promise.all([env, { ...env, CACHE_ENABLED: "false" }].map((variables) => runCommand(argv, { cwd, env: variables })));
  assert.deepEqual(actual, expected);
  return actual!.stdout;
}

async function createCheckedApplication(files: Record<string, string> = {}) {
  const [cwd, env] = [writeTempDirectory({ ...APPLICATION, ...files }), createCache()];
  const check = () => runWithComparison(CHECK, env, cwd);
  const output = await check();
  assert.match(output, SIZE_FINDING);
  return { cwd, env, check, output };
}

describe("values from a project's files", () => {
  test("a repeated check computes nothing again, also after its elements have moved or a file was added", async () => {
    const { cwd, env, check, output } = await createCheckedApplication();
    const inodes = listValueInodes(env);
    assert.ok(inodes.length >= 4);
    assert.equal(await check(), output);
    writeFiles(cwd, { "src/page.tsx": `// A comment\n\n${PAGE}`, "src/other.ts": "", "notes.md": "" });
    assert.match(await check(), /page\.tsx:5:\d+.*"top"|"top"[^]*page\.tsx:5:/);
    assert.deepEqual(listValueInodes(env), inodes);
  });

  const CHANGES: [string, (cwd: string) => void][] = [
    ["the page", (cwd) => writeFiles(cwd, { "src/page.tsx": PAGE.replace("huge", "tiny") })],
    ["an indirect dependency, with the same size and modification time", (cwd) => {
      const path = join(cwd, "node_modules/sizes/index.d.ts");
      const { atime, mtime } = statSync(path);
      writeFileSync(path, declareSize("huge"));
      utimesSync(path, atime, mtime);
    }],
    ["a package's entry point", (cwd) => writeFiles(cwd, { "node_modules/sizes/package.json": '{"name":"sizes","types":"next.d.ts"}', "node_modules/sizes/next.d.ts": declareSize("huge") })],
    ["a nested package that shadows another", (cwd) => writeFiles(cwd, { [`${KIT}/node_modules/sizes/package.json`]: APPLICATION["node_modules/sizes/package.json"], [`${KIT}/node_modules/sizes/index.d.ts`]: declareSize("huge") })],
    ["a new module augmentation", (cwd) => writeFiles(cwd, { "src/theme.ts": 'import "sizes";\ndeclare module "sizes" { interface Sizes { huge: true } }' })],
    ["a removed package", (cwd) => rmSync(join(cwd, "node_modules/sizes"), { recursive: true })],
  ];
  describe("a change invalidates them", { concurrency: true }, () => {
    for (const [name, applyChange] of CHANGES) {
      for (const delayMs of [0, 2100]) {
        test(`${name}, in files that are ${delayMs} ms old`, async () => {
          const { cwd, check } = await createCheckedApplication();
          // After the delay, fingerprints are compared instead of contents.
          if (delayMs > 0) await sleep(delayMs).then(check);
          applyChange(cwd);
          assert.doesNotMatch(await check(), SIZE_FINDING);
        });
      }
    }
  });

  test("an edit of the application's own component or augmentation invalidates them", async () => {
    const augmentation = 'import "sizes";\ndeclare module "sizes" { interface Sizes { vast: true } }';
    const { cwd, check, output } = await createCheckedApplication({ "src/theme.ts": augmentation });
    assert.doesNotMatch(output, /"dark" is not/);
    writeFiles(cwd, { "src/components/card.tsx": declareCard("pale") });
    assert.match(await check(), /"dark" is not a value of "tone"/);
    writeFiles(cwd, { "src/theme.ts": augmentation.replace("vast", "huge") });
    assert.doesNotMatch(await check(), SIZE_FINDING);
  });

  test("a symlink's new target invalidates them", async () => {
    const [cwd, env] = [writeTempDirectory(APPLICATION), createCache()];
    const [link, first, second] = ["sizes", ".first/node_modules/sizes", ".second/node_modules/sizes"].map((name) => join(cwd, "node_modules", name));
    cpSync(link!, first!, { recursive: true });
    mkdirSync(dirname(second!), { recursive: true });
    renameSync(link!, second!);
    writeFileSync(join(second!, "index.d.ts"), declareSize("huge"));
    symlinkSync(first!, link!, "junction");
    assert.match(await runWithComparison(CHECK, env, cwd), SIZE_FINDING);
    rmSync(link!);
    symlinkSync(second!, link!, "junction");
    assert.doesNotMatch(await runWithComparison(CHECK, env, cwd), SIZE_FINDING);
  });

  test("a file that cannot be parsed is reported in every run", async () => {
    const [cwd, env] = [writeTempDirectory({ ...APPLICATION, "node_modules/sizes/index.d.ts": "export type = ;" }), createCache()];
    const first = await runCommand(CHECK, { cwd, env });
    assert.match(first.stdout + first.stderr, /syntax error/);
    assert.deepEqual(await runCommand(CHECK, { cwd, env }), first);
  });

  test("a server that started from the cache detects a change to a file that it has not read", async (t) => {
    const [cwd, env] = [writeTempDirectory({ ...APPLICATION, [`${KIT}/more.d.ts`]: "export {};", [`${KIT}/index.d.ts`]: `${APPLICATION[`${KIT}/index.d.ts`]} export * from "./more";` }), createCache()];
    await runCommand(["call", "list_components"], { cwd, env });
    const server = await startTestServer(t, { cwd, env });
    assert.doesNotMatch((await server.call("list_components")).text, /Slider/);
    writeFiles(cwd, { [`${KIT}/more.d.ts`]: 'export declare const Slider: import("react").FC<{}>;' });
    assert.match((await server.call("list_components")).text, /Slider/);
  });
});

describe("the directory", () => {
  test("a truncated, altered or exchanged entry is computed again", async () => {
    const { env, check, output } = await createCheckedApplication();
    const corruptions = [(text: string) => text.slice(0, text.length / 2), (text: string) => text.replaceAll("tiny", "huge"), (_: string, other: string) => other];
    for (const corrupt of corruptions) {
      const paths = listEntries(env);
      const texts = paths.map((path) => readFileSync(path, "utf8"));
      paths.forEach((path, index) => writeFileSync(path, corrupt(texts[index]!, texts.at(index - 1)!)));
      assert.equal(await check(), output);
    }
  });

  test("concurrent processes and killed ones leave it usable", async () => {
    const { cwd, output } = await createCheckedApplication();
    const env = createCache();
    const killedRuns = [10, 30, 60, 120].map((timeoutMs) => runCommand(CHECK, { cwd, env, timeoutMs }).catch(() => {}));
    const results = await Promise.all(Array.from({ length: 4 }, () => runCommand(CHECK, { cwd, env })));
    await Promise.all(killedRuns);
    for (const { stdout } of [...results, await runCommand(CHECK, { cwd, env })]) assert.equal(stdout, output);
  });

  test("an unwritable one changes no output", async () => {
    const cwd = writeTempDirectory(APPLICATION);
    assert.match(await runWithComparison(CHECK, { MCP_STORYBOOK_CACHE_DIR: join(cwd, "package.json/cache") }, cwd), SIZE_FINDING);
  });

  test("CACHE_ENABLED=false writes nothing", async () => {
    const env = { ...createCache(), CACHE_ENABLED: "false" };
    assert.match((await runCommand(CHECK, { cwd: writeTempDirectory(APPLICATION), env })).stdout, SIZE_FINDING);
    assert.deepEqual(listEntries(env), []);
  });

  test("it defaults to the user's cache directory, and must be absolute", async () => {
    const cwd = writeTempDirectory(APPLICATION);
    for (const [name, subdirectory] of [["XDG_CACHE_HOME", ""], ["LOCALAPPDATA", ""], ["HOME", ".cache"]] as const) {
      const directory = writeTempDirectory({});
      await runCommand(CHECK, { cwd, env: { MCP_STORYBOOK_CACHE_DIR: "", LOCALAPPDATA: "", [name]: directory } });
      assert.notDeepEqual(readdirSync(join(directory, subdirectory, "mcp-storybook")), []);
    }
    assertHas(await runCommand(CHECK, { cwd, env: { MCP_STORYBOOK_CACHE_DIR: "cache" } }), { status: 2, stderr: /must be an absolute path/ });
  });

  test("`cache clean` deletes the entries and nothing else, outside a project too", async () => {
    const { env } = await createCheckedApplication();
    const [entryCount, otherPath] = [listEntries(env).length, join(dirname(listEntries(env)[0]!), "notes.txt")];
    writeFileSync(otherPath, "");
    const result = await runCommand(["cache", "clean"], { cwd: writeTempDirectory({}), env });
    assertHas(result, { status: 0, stdout: `Removed ${entryCount} entries from ${env.MCP_STORYBOOK_CACHE_DIR}\n` });
    assert.deepEqual(listEntries(env), [otherPath]);
  });

  test("its size is bounded", async (t) => {
    const chunks = Array.from({ length: 100 }, (_, index) => buildReactChunk(`Kit/Part${index}`, { description: "a".repeat(30_000) }));
    const site = await serveDirectory(writeBuild({ chunks }));
    t.after(() => site.close());
    const env = { ...createCache(), MCP_STORYBOOK_CACHE_MAX_MB: "1" };
    await runCommand(["--from", site.url, "check", "-"], { env, stdin: "<Part1 />" });
    const totalBytes = listEntries(env).reduce((sum, path) => sum + statSync(path).size, 0);
    assert.ok(totalBytes > 400_000 && totalBytes <= 2 ** 20, `${totalBytes} bytes`);
  });
});

const writeDeployment = (description: string) =>
  writeBuild({ chunks: ["Kit/Badge", "Kit/Alert"].map((title) => buildReactChunk(title, { description })), files: { "project.json": JSON.stringify({ generatedAt: description }) } });

async function serveDeployment(t: TestContext, variables: Environment = {}) {
  const directory = writeDeployment("First version");
  const site = await serveDirectory(directory);
  t.after(() => site.close());
  const env = { ...createCache(), STORYBOOK_BASE_URL: site.url, STORYBOOK_MAX_RETRIES: "0", ...variables };
  const show = (name: string, overrides: Environment = {}) => runCommand(["show", name], { env: { ...env, ...overrides } });
  const setStatus = (status?: number) => (site.intercept = (_, response) => void (status && response.writeHead(status).end()));
  return { site, env, show, setStatus, redeploy: () => cpSync(writeDeployment("Second version"), directory, { recursive: true }) };
}

describe("a deployed Storybook", () => {
  test("a second process downloads nothing, and a third reads a new deployment", async (t) => {
    const { site, show, redeploy } = await serveDeployment(t);
    const first = await show("Badge");
    site.requests.length = 0;
    assert.deepEqual(await show("Badge"), first);
    assert.deepEqual(site.requests.filter(({ status, file }) => status === 200 || file?.includes("a1b2c3d4")), []);
    // The chunks keep their names, as if those only looked like content hashes.
    redeploy();
    assert.match((await show("Badge")).stdout, /Second version/);
  });

  test("a running server reads a redeployed chunk that keeps its name, and stores it", async (t) => {
    const { env, show, redeploy } = await serveDeployment(t, { CACHE_TTL: "1" });
    const server = await startTestServer(t, { args: ["--tools", "lean"], env });
    const getBadgeText = async () => (await server.call("get_component", { name: "Badge" })).text;
    assert.match(await getBadgeText(), /First version/);
    redeploy();
    await sleep(1100);
    assert.match(await getBadgeText(), /Second version/);
    assert.match((await show("Badge")).stdout, /Second version/);
  });

  test("offline, a command responds with the age of its data", async (t) => {
    const { site, env, show } = await serveDeployment(t);
    const { stdout } = await show("Badge");
    await site.close();
    await sleep(1000);
    assertHas(await show("Badge"), { status: 0, stdout, stderr: /^This answer is from [1-9]\d* seconds ago, because cannot reach/ });
    assertHas(await show("Badge", { CACHE_ENABLED: "false" }), { status: 2, stdout: "" });
    for (const command of ["doctor", "export"]) assert.equal((await runCommand([command], { env })).status, 2);
  });

  test("offline, `check` reports the age and writes nothing, and a rejection is no outage", async (t) => {
    const { env, setStatus } = await serveDeployment(t);
    const cwd = writeTempDirectory({ "page.tsx": "<Badge />;" });
    const check = (...flags) => runCommand(["check", "page.tsx", "--format", "json", ...flags], { cwd, env });
    await check();
    setStatus(503);
    assert.match(JSON.parse((await check()).stdout).notice, /seconds ago/);
    assertHas(await check("--fix"), { status: 2, stdout: "" });
    setStatus(402);
    assertHas(await check(), { status: 2, stdout: "" });
  });

  test("offline, files of two deployments are not mixed", async (t) => {
    const { show, setStatus, redeploy } = await serveDeployment(t);
    await Promise.all([show("Badge"), show("Alert")]);
    redeploy();
    await show("Badge");
    setStatus(503);
    assert.match((await show("Badge")).stdout, /Second version/);
    const { stdout, stderr } = await show("Alert");
    assert.doesNotMatch(stdout, /First version/);
    assert.match(stdout + stderr, /503/);
  });

  test("a server that starts offline gives the age, until the Storybook is back", async (t) => {
    const { env, show, setStatus } = await serveDeployment(t);
    await show("Badge");
    setStatus(503);
    const server = await startTestServer(t, { args: ["--tools", "lean"], env: { ...env, CACHE_TTL: "0" } });
    const describeBadge = async () => (await server.call("get_component", { name: "Badge" })).text;
    for (const text of [await describeBadge(), await describeBadge()]) assert.ok(text.includes("First version") && text.includes("seconds ago"), text);
    setStatus();
    assert.match(await describeBadge(), /^# Badge[^]*First version/);
  });

  test("private entries are for the user and the credentials that read them", async (t) => {
    const { env, show, setStatus } = await serveDeployment(t, { STORYBOOK_AUTH_TYPE: "bearer", STORYBOOK_ACCESS_TOKEN: "first-secret" });
    await show("Badge");
    for (const path of listEntries(env)) {
      assert.doesNotMatch(readFileSync(path, "utf8"), /first-secret/);
      if (process.platform !== "win32") assert.deepEqual([path, dirname(path)].map((each) => statSync(each).mode & 0o777), [0o600, 0o700]);
    }
    setStatus(401);
    assertHas(await show("Badge"), { status: 2, stdout: "" });
    setStatus(503);
    assert.equal((await show("Badge")).status, 0);
    const otherCredentials: Environment[] = [{ STORYBOOK_ACCESS_TOKEN: "second-secret" }, { STORYBOOK_AUTH_TYPE: "none" }, { STORYBOOK_HEADERS: '{"X-Team":"a"}' }];
    for (const overrides of otherCredentials) assertHas(await show("Badge", overrides), { status: 2, stdout: "" });
  });

  test("a response with no-store is not stored", async (t) => {
    const { site, env, show } = await serveDeployment(t);
    site.intercept = (_, response) => void response.setHeader("cache-control", "private, no-store");
    assert.match((await show("Badge")).stdout, /First version/);
    for (const path of listEntries(env)) assert.doesNotMatch(readFileSync(path, "utf8"), /Badge/);
  });
});
