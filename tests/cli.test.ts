import assert from "node:assert/strict";
import { test } from "node:test";
import { buildReactChunk, writeBuild, writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook, runCommand, SETUPS } from "./support/index.ts";
import { assertHas, startTestServer } from "./support/suite.ts";

const BUILD_DIRECTORY = buildStorybook("sb8-webpack");
const FROM_ARGS = ["--from", BUILD_DIRECTORY];

test("call prints the same text as the MCP tool response", async (t) => {
  const { text } = await (await startTestServer(t, { args: FROM_ARGS })).call("get_component_config", { component: "Tabs" });
  const result = await runCommand([...FROM_ARGS, "call", "get_component_config", '{"component":"Tabs"}']);
  assert.deepEqual(result, { status: 0, stdout: `${text}\n`, stderr: "" });
});

test("flags are accepted before the subcommand, after it, and as environment variables", async () => {
  const [flags, command] = [[...FROM_ARGS, "--package", "@acme/kit"], ["call", "get_catalog_summary"]];
  for (const result of [
    await runCommand([...flags, ...command]),
    await runCommand([...command, ...flags]),
    await runCommand(command, { env: { MCP_STORYBOOK_FROM: BUILD_DIRECTORY, MCP_STORYBOOK_PACKAGE: "@acme/kit" } }),
  ]) {
    assert.equal(JSON.parse(result.stdout).components[0].import, 'import { Alert } from "@acme/kit";');
  }
});

test("--from before and after the subcommand is merged, and an ambiguous name lists its candidates", async () => {
  const otherFromArgs = ["--from", writeBuild({ chunks: [buildReactChunk("Legacy/Button", {})] })];
  for (const argv of [[...FROM_ARGS, ...otherFromArgs, "show", "Button"], [...FROM_ARGS, "show", "Button", ...otherFromArgs]]) {
    assertHas(await runCommand(argv), { status: 2, stderr: /Components\/Button.*Legacy\/Button/s });
  }
});

test("show prints a component's description, props and examples", async () => {
  const { status, stdout } = await runCommand(["show", "alert", ...FROM_ARGS]);
  assert.equal(status, 0);
  for (const pattern of [/^# Alert/, /Tells people about/, /title.*string.*required/, /tone.*"warning"/, /<Alert/]) {
    assert.match(stdout, pattern);
  }
});

test("show strips control characters from its output", async () => {
  const from = writeBuild({ chunks: [buildReactChunk("Box", { description: "A \u001B[31m\u202Ered box" })] });
  const { stdout } = await runCommand(["show", "Box", "--from", from]);
  assert.ok(stdout.includes("red box") && !stdout.includes("\u001B") && !stdout.includes("\u202E"));
});

for (const setup of SETUPS) {
  test(`doctor reports the version, builder and counts for ${setup}`, async () => {
    const { status, stdout } = await runCommand(["doctor", "--from", buildStorybook(setup)]);
    const version = new RegExp(`Storybook ${/\d+/.exec(setup)}\\.\\d+`);
    const builder = setup.endsWith("webpack") ? /webpack/ : /vite/;
    for (const pattern of [version, builder, /12 components, 12 with typed props/, /31 stories/, /76 tokens.*dark/]) {
      assert.match(stdout, pattern);
    }
    assert.equal(status, 0, stdout);
  });
}

test("doctor reports missing prop types and tokens, with a remedy", async () => {
  const { stdout } = await runCommand(["doctor", "--from", writeBuild({ chunks: [buildReactChunk("Box", {})] })]);
  for (const pattern of [/No prop types for Box/, /reactDocgen/, /--package/, /No tokens/]) assert.match(stdout, pattern);
});

test("doctor exits with 1 and names a file that fails to parse", async () => {
  const from = writeBuild({ chunks: [{ title: "Torn", stories: ["Basic"], code: "export default {" }] });
  assertHas(await runCommand(["doctor", "--from", from]), { status: 1, stdout: /torn-\w+\.js/ });
});

const INVALID_CONFIGURATION = /^Invalid configuration: /;
const FAILURES: [condition: string, argv: string[], status: number, stderr: RegExp, env?: Record<string, string>][] = [
  ["no Storybook location", ["doctor"], 1, /^Invalid configuration: .*STORYBOOK_BASE_URL/],
  ["an unknown flag", [...FROM_ARGS, "--loud"], 1, /^Invalid configuration: .*--loud/],
  ["a base URL that is not http", [], 1, INVALID_CONFIGURATION, { STORYBOOK_BASE_URL: "ftp://127.0.0.1/" }],
  ["an out-of-range retry count", FROM_ARGS, 1, /^Invalid configuration: .*STORYBOOK_MAX_RETRIES/, { STORYBOOK_MAX_RETRIES: "11" }],
  ["bearer authentication without a token", FROM_ARGS, 1, /STORYBOOK_ACCESS_TOKEN/, { STORYBOOK_AUTH_TYPE: "bearer" }],
  ["an unknown tool", [...FROM_ARGS, "call", "get_weather"], 2, /get_weather.*list_components/],
  ["arguments that are not JSON", [...FROM_ARGS, "call", "get_story", "{"], 2, /JSON/],
  ["a missing argument", [...FROM_ARGS, "call", "get_story"], 2, /storyId/],
  ["an unknown component", [...FROM_ARGS, "show", "Carousel"], 2, /^NOT_FOUND: .*Carousel/],
  ["a directory without a Storybook", ["doctor", "--from", "."], 2, /index\.json/],
];
for (const [condition, argv, status, stderr, env] of FAILURES) {
  test(`${condition} exits with ${status}`, async () => {
    assertHas(await runCommand(argv, { env, cwd: writeTempDirectory({}) }), { status, stdout: "", stderr });
  });
}

test("a password in the base URL is rejected and not printed", async () => {
  const result = await runCommand([], { env: { STORYBOOK_BASE_URL: "http://ann:sesame@127.0.0.1/" } });
  assertHas(result, { status: 1, stderr: INVALID_CONFIGURATION });
  assert.doesNotMatch(result.stderr, /sesame/);
});

test("--help and --version succeed without a Storybook location", async () => {
  assertHas(await runCommand(["--help"]), { status: 0, stdout: /call.*show.*doctor/s });
  assertHas(await runCommand(["--version"]), { status: 0, stdout: /^mcp-storybook \d+\.\d+\.\d+/ });
});
