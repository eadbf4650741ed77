// `@storybook/mcp` is a library. This serves its docs tool over stdio, for the build directory in the first argument.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { addGetDocumentationTool } from "@storybook/mcp";
import { ValibotJsonSchemaAdapter } from "@tmcp/adapter-valibot";
import { StdioTransport } from "@tmcp/transport-stdio";
import { McpServer } from "tmcp";

const options = { adapter: new ValibotJsonSchemaAdapter(), capabilities: { tools: {} } };
const server = new McpServer({ name: "storybook", version: "0.0.0" }, options).withContext();
await addGetDocumentationTool(server);
new StdioTransport(server).listen({ manifestProvider: (_, path) => readFile(join(process.argv[2], path), "utf8") });
