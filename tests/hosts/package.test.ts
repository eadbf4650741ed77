import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Ajv } from "ajv";
import formats from "ajv-formats";
import { buildStorybook, ROOT, serveDirectory } from "../support/index.ts";
import { assertHas } from "../support/suite.ts";
import { INSTALLED, runNode, PACKAGE, readJson } from "./support.ts";

const MANIFEST = readJson(join(PACKAGE, "package.json"));
const SERVER_JSON = readJson(join(ROOT, "server.json"));
const TARBALL = join(ROOT, "dist", `${MANIFEST.name}-${MANIFEST.version}.tgz`);
const MB = 1_000_000;

const getToolPath = (name: string): string => join(ROOT, "tests/node_modules/.bin", name);
const runInstalledBin = (...args: string[]): string =>
  execFileSync(join(INSTALLED, "node_modules/.bin/mcp-storybook"), args, { env: { PATH: process.env.PATH }, encoding: "utf8" });

test("publint reports no problems", async () => void (await runNode([getToolPath("publint"), "run", TARBALL, "--strict"])));

// Only Storybook imports the addon's two entry points.
test("arethetypeswrong reports no problems", async () => {
  await runNode([getToolPath("attw"), TARBALL, "--profile", "esm-only", "--no-definitely-typed", "--exclude-entrypoints", "manager", "preset"]);
});

test("the package has no install scripts, and depends only on the platform packages", () => {
  const fields = Object.keys(MANIFEST).filter((field) => /^(scripts|gypfile|(optional|peer|bundled?)?dependencies)$/i.test(field));
  assert.deepEqual(fields, ["optionalDependencies"]);
  assert.deepEqual(Object.keys(MANIFEST.optionalDependencies).filter((name) => !name.startsWith(`${MANIFEST.name}-`)), []);
  assert.deepEqual(readdirSync(join(INSTALLED, "node_modules")).filter((name) => !name.startsWith(".")), [MANIFEST.name]);
  assert.deepEqual(readdirSync(PACKAGE).toSorted(), ["LICENSE", "README.md", "dist", "package.json"]);
});

test("the installed size is at most 10 MB", () => {
  const sizes = readdirSync(PACKAGE, { recursive: true, encoding: "utf8" }).map((path) => statSync(join(PACKAGE, path)).size);
  const totalBytes = sizes.reduce((sum, size) => sum + size);
  assert.ok(totalBytes <= 10 * MB, `${totalBytes} bytes`);
});

test("the gzipped wasm is at most 3.4 MB", () => {
  const { length } = gzipSync(readFileSync(join(PACKAGE, "dist/core.wasm")), { level: 9 });
  assert.ok(length <= 3.4 * MB, `${length} bytes`);
});

test("the installed command runs doctor", () => {
  assert.match(runInstalledBin("--from", buildStorybook("sb11"), "doctor"), /\d+ components, \d+ with typed props/);
});

test("the server exits when stdin closes, even with an upstream request pending", { timeout: 8000 }, async (t) => {
  const site = await serveDirectory(INSTALLED, { intercept: () => (child.stdin.end(), true) });
  const child = spawn(process.execPath, [join(PACKAGE, "dist/cli.cjs"), "--from", site.url], { env: {} });
  t.after(() => (child.kill(), site.close()));
  child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "list_stories" } })}\n`);
  assert.deepEqual(await once(child, "exit"), [0, null]);
});

test("Cargo.toml, package.json, server.json and --version have the same version", () => {
  const version = /^version = "(.*)"/m.exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8"))?.[1];
  assert.equal(MANIFEST.version, version);
  assert.equal(runInstalledBin("--version"), `mcp-storybook ${version}\n`);
  assertHas(SERVER_JSON, { name: MANIFEST.mcpName, version, packages: [{ identifier: MANIFEST.name, version }] });
});

// The tests have no network access, and the schema is not vendored.
const SCHEMA = process.env.MCP_REGISTRY_SCHEMA;
test("server.json is valid", { skip: !SCHEMA && "MCP_REGISTRY_SCHEMA names no copy of the file at its $schema" }, () => {
  const [schema, ajv] = [readJson(SCHEMA!), formats.default(new Ajv({ strict: false, allErrors: true }))];
  assert.equal(schema.$id, SERVER_JSON.$schema);
  assert.ok(ajv.validate(schema, SERVER_JSON), ajv.errorsText());
});
