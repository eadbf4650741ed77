import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { buildReactChunk, writeBuild } from "./support/fixtures.ts";
import { buildStorybook, connect, connectModern } from "./support/index.ts";
import { assertHas, indexByName } from "./support/suite.ts";

/** Each tool's inputs. Optional ones end in `?`. */
const INPUTS = {
  list_stories: "query? category? tags? limit? offset?",
  get_story: "storyId maxContentLength?",
  get_story_section: "storyId sectionId",
  get_story_metadata: "storyId",
  list_components: "query? category? limit? offset?",
  get_component: "component includeOverviewContent? maxContentLength?",
  get_component_config: "component offset?",
  get_component_usage: "componentName variant? format?",
  get_catalog_summary: "category? maxDescriptionLength?",
  get_design_tokens: "category? offset? query?",
  validate_usage: "code",
  find_token_drift: "code filename? categories? tolerance? remBase?",
};

const INVALID_ARGUMENTS: [tool: string, args: Record<string, unknown>, invalidField: string][] = [
  ["get_story", {}, "storyId"],
  ["get_story", { storyId: 7 }, "storyId"],
  ["get_story", { storyId: "components-button--primary", maxContentLength: 99 }, "maxContentLength"],
  ["list_stories", { limit: 201 }, "limit"],
  ["list_stories", { offset: -1 }, "offset"],
  ["list_stories", { tags: "autodocs" }, "tags"],
  ["get_component_usage", { componentName: "Button", format: "cobol" }, "format"],
  ["get_design_tokens", { category: "smells" }, "category"],
  ["validate_usage", { code: " ".repeat(200_001) }, "code"],
];

function assertPortableSchema(schema: any, path: string): void {
  for (const keyword of ["$schema", "$ref", "$defs", "anyOf", "oneOf", "allOf", "format"]) {
    assert.ok(!(keyword in schema), `${path} has ${keyword}`);
  }
  assert.equal(typeof schema.type, "string", `${path} must have a single type`);
  if (schema.type === "array") assertPortableSchema(schema.items, `${path}[]`);
  for (const [name, property] of Object.entries(schema.properties ?? {})) assertPortableSchema(property, `${path}.${name}`);
}

for (const [mode, connectClient] of Object.entries({ "with initialize": connect, stateless: connectModern })) {
  describe(`the protocol, ${mode}`, () => {
    let server: Awaited<ReturnType<typeof connectClient>>;
    let tools: Record<string, any>;
    before(async () => {
      server = await connectClient({ args: ["--from", buildStorybook("sb10-vite")] });
      tools = indexByName((await server.client.listTools()).tools);
    });
    after(() => server.close());

    test("the server name is mcp-storybook", () => {
      assert.equal(server.client.getServerVersion()?.name, "mcp-storybook");
    });

    test("each tool has its inputs, a description and a read-only hint", () => {
      for (const [name, inputs] of Object.entries(INPUTS)) {
        assertHas(tools[name], { name, description: /\w/, annotations: { readOnlyHint: true } });
        const { properties, required = [] } = tools[name].inputSchema;
        for (const input of inputs.split(" ")) assert.ok(input.replace("?", "") in properties, `${name}: ${input}`);
        assert.deepEqual(required.toSorted(), inputs.split(" ").filter((input) => !input.endsWith("?")).toSorted());
      }
    });

    test("input schemas use no references, combinators or formats", () => {
      for (const { name, inputSchema } of Object.values(tools)) assertPortableSchema(inputSchema, name);
    });

    test("the instructions are under 2,048 characters and name only registered tools", () => {
      const instructions = server.client.getInstructions() ?? "";
      assert.ok(instructions.length < 2048);
      assert.match(instructions, /validate_usage/);
      for (const [name] of instructions.matchAll(/\b(?:get|list|find|validate|search)_\w+/g)) assert.ok(tools[name], name);
    });

    test("Storybook content does not appear in instructions or tool descriptions", async (t) => {
      const chunks = [buildReactChunk("Zanzibar/Zanzibar", { description: "Zanzibar is the only component." })];
      const otherServer = await connectClient({ args: ["--from", writeBuild({ chunks })] });
      t.after(() => otherServer.close());
      assert.match((await otherServer.call("get_catalog_summary")).text, /Zanzibar is the only/);
      assert.equal(otherServer.client.getInstructions(), server.client.getInstructions());
      assert.deepEqual(indexByName((await otherServer.client.listTools()).tools), tools);
    });

    test("a response is one text block of JSON, without nulls", async () => {
      const { content }: any = await server.client.callTool({ name: "list_stories", arguments: {} });
      assertHas(content, [{ type: "text" }]);
      JSON.parse(content[0].text, (key, value) => (value === null ? assert.fail(`${key} is null`) : value));
    });

    test("an unknown tool is a protocol error, and later calls succeed", async () => {
      await assert.rejects(server.call("get_weather"), { code: -32602, message: /get_weather/ });
      assert.equal((await server.json("list_stories", { limit: 1 })).length, 1);
    });

    for (const [tool, args, invalidField] of INVALID_ARGUMENTS) {
      test(`${tool} rejects ${JSON.stringify(args).slice(0, 70)} and names ${invalidField}`, async () => {
        assertHas(await server.call(tool, args), { isError: true, text: new RegExp(invalidField) });
      });
    }

    test("extra arguments are ignored", async () => {
      assert.equal((await server.json("list_stories", { limit: 2, colour: "red" })).length, 2);
    });

    test("concurrent calls each receive their own response", async () => {
      const names = ["Tabs", "Alert", "Table", "Card", "Input"];
      const responses = await Promise.all(names.map((component) => server.json("get_component_config", { component })));
      assert.deepEqual(responses.map(({ name }) => name), names);
    });
  });
}
