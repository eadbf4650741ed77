// A minimal stdio server on the 1.x SDK.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

await new McpServer({ name: "bare", version: "0.0.0" }).connect(new StdioServerTransport());
