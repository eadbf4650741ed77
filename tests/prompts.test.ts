// The prompts, completion, and the resources for tokens and components.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { connect, connectModern, DESIGN_SYSTEM } from "./support/index.ts";
import { writeKitBuild } from "./support/serve.ts";
import { assertHas, indexByName, startTestServer } from "./support/suite.ts";

const TEMPLATES = { component: "storybook://component/{component}", token: "storybook://token/{token}", storyId: "storybook://story/{storyId}" };
const readResource = async ({ client }, name) => (await client.readResource({ uri: `storybook://${name}` })).contents[0].text;
const getTokenHash = async (server) => JSON.parse(await readResource(server, "tokens")).hash;
const getPromptText = async ({ client }, name, args = {}) => (await client.getPrompt({ name, arguments: args })).messages.map(({ content }) => content.text ?? content.resource.text).join("\n");
const completeArgument = async ({ client }, name, value, ref: object = { type: "ref/resource", uri: TEMPLATES[name] }) =>
  (await client.complete({ ref, argument: { name, value } })).completion;

for (const [mode, connectClient] of Object.entries({ "with initialize": connect, stateless: connectModern })) {
  describe(`the example, ${mode}`, () => {
    let server;
    before(async () => (server = await connectClient({ args: ["--from", DESIGN_SYSTEM] })));
    after(() => server.close());

    test("resources, templates and prompts are declared and listed", async () => {
      const { client } = server;
      assertHas(client.getServerCapabilities(), { prompts: {}, completions: {}, resources: {} });
      const jsonResource = { mimeType: "application/json" };
      assertHas(indexByName((await client.listResources()).resources, "uri"), { "storybook://tokens": jsonResource, "storybook://components": jsonResource });
      const templates = indexByName((await client.listResourceTemplates()).resourceTemplates, "uriTemplate");
      for (const uri of Object.values(TEMPLATES)) assert.ok(templates[uri], uri);
      const prompts = indexByName((await client.listPrompts()).prompts);
      assertHas(prompts, { use_tokens: { description: /\w/, arguments: [{ name: "token" }] }, build_ui: { arguments: [{ name: "task" }, { name: "component" }] } });
      assert.ok(Object.values(prompts).every((prompt) => prompt.arguments.every(({ required }) => !required)));
    });

    test("storybook://tokens has every token, and storybook://components every component", async () => {
      assert.deepEqual(JSON.parse(await readResource(server, "tokens")).tokens, (await server.json("get_design_tokens")).tokens);
      const { components } = JSON.parse(await readResource(server, "components"));
      assert.deepEqual(Object.keys(indexByName(components)), Object.keys(indexByName((await server.json("list_components")).components)));
      assertHas(indexByName(components).Badge, { import: 'import { Badge } from "@harbor/ui";', description: /^Labels the status/ });
      assert.match(JSON.stringify(indexByName(components).Badge.props), /tone.*danger/);
    });

    test("a resource template returns one component or token, and rejects an unknown name", async () => {
      for (const name of ["Badge", "Components%2FBadge"]) assert.match(await readResource(server, `component/${name}`), /tone[^]*danger/);
      assert.match(await readResource(server, "token/--radius-md"), /8px/);
      for (const name of ["component/Zanzibar", "token/--zanzibar", "token/", "component/%"]) {
        await assert.rejects(readResource(server, name), ({ code }) => [-32602, -32002].includes(code), name);
      }
    });

    test("use_tokens contains the token set's hash and the requested token", async () => {
      assert.ok((await getPromptText(server, "use_tokens")).includes(await getTokenHash(server)));
      assert.match(await getPromptText(server, "use_tokens", { token: "--radius-full" }), /9999px/);
    });

    test("build_ui contains the task and the requested component", async () => {
      assert.match(await getPromptText(server, "build_ui"), /validate_usage/);
      const text = await getPromptText(server, "build_ui", { task: "A page of {unpaid} invoices, 日本", component: "Badge" });
      for (const pattern of [/A page of \{unpaid\} invoices, 日本/, /tone[^]*danger/]) assert.match(text, pattern);
    });

    test("an empty argument is treated as absent", async () => {
      assert.equal(await getPromptText(server, "build_ui", { task: "", component: "" }), await getPromptText(server, "build_ui"));
      assert.equal(await getPromptText(server, "use_tokens", { token: "" }), await getPromptText(server, "use_tokens"));
    });

    test("an unknown prompt, component or token is a protocol error that names it", async () => {
      for (const [name, args] of [["zanzibar", {}], ["build_ui", { component: "zanzibar" }], ["use_tokens", { token: "zanzibar" }]]) {
        await assert.rejects(getPromptText(server, name, args), { code: -32602, message: /zanzibar/ });
      }
    });

    test("completion is case-insensitive, and each value is a readable resource", async () => {
      assert.deepEqual((await completeArgument(server, "component", "tab")).values.slice(0, 2), ["Table", "Tabs"]);
      for (const [name, prefix, path, expected] of [["component", "BAD", "component", "Badge"], ["token", "radius", "token", "--radius-md"], ["storyId", "components-badge--s", "story", "components-badge--success"]]) {
        const { values } = await completeArgument(server, name, prefix);
        assert.ok(values.includes(expected), `${prefix}: ${values}`);
        for (const value of values) await readResource(server, `${path}/${encodeURIComponent(value)}`);
      }
      assert.deepEqual((await completeArgument(server, "component", "zanzibar")).values, []);
    });

    test("prompt arguments are completed, except free text", async () => {
      assert.equal((await completeArgument(server, "component", "Bad", { type: "ref/prompt", name: "build_ui" })).values[0], "Badge");
      assert.equal((await completeArgument(server, "token", "--radius-f", { type: "ref/prompt", name: "use_tokens" })).values[0], "--radius-full");
      assert.deepEqual((await completeArgument(server, "task", "B", { type: "ref/prompt", name: "build_ui" })).values, []);
    });
  });
}

test("a large token set is complete in its resource, and truncated in completion and the prompt", async (t) => {
  const css = `:root { ${Array.from({ length: 3000 }, (_, index) => `--space-${index}: ${index}px;`).join("\n")} }`;
  const server = await startTestServer(t, { args: ["--from", join(writeTempDirectory({ "tokens.css": css }), "tokens.css")] });
  assert.equal(JSON.parse(await readResource(server, "tokens")).tokens.length, 3000);
  const { values, total, hasMore } = await completeArgument(server, "token", "");
  assert.deepEqual([values.length, total, hasMore], [100, 3000, true]);
  assert.ok((await getPromptText(server, "use_tokens")).length < 50_000);
});

test("the hash depends only on the tokens", async (t) => {
  const hashes = [];
  for (const from of [writeKitBuild(), writeKitBuild(["Lever"]), writeKitBuild(undefined, "4px")]) hashes.push(await getTokenHash(await startTestServer(t, { args: ["--from", from] })));
  assert.equal(hashes[0], hashes[1]);
  assert.notEqual(hashes[0], hashes[2]);
});

test("a file edit is reflected in the next resource and prompt", async (t) => {
  const file = join(writeTempDirectory({ "tokens.css": ":root { --radius-md: 4px }" }), "tokens.css");
  const server = await startTestServer(t, { args: ["--from", file] });
  const initialHash = await getTokenHash(server);
  writeFileSync(file, ":root { --radius-md: 12px }");
  assert.match(await readResource(server, "tokens"), /12px/);
  assert.ok(!(await getPromptText(server, "use_tokens")).includes(initialHash));
});

for (const args of [["--tools", "lean"], ["--without", "validate_usage", "--without", "find_token_drift"]]) {
  test(`with ${args.join(" ")}, the prompts name only tools that exist`, async (t) => {
    const server = await startTestServer(t, { args: ["--from", writeKitBuild(), ...args] });
    const tools = indexByName((await server.client.listTools()).tools);
    const text = `${await getPromptText(server, "use_tokens")} ${await getPromptText(server, "build_ui", { component: "Knob" })}`;
    for (const [name] of text.matchAll(/\b(?:get|list|find|validate|search|check)_\w+/g)) assert.ok(tools[name], name);
  });
}
