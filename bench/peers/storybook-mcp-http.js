// Serves `@storybook/mcp`'s HTTP handler on a loopback port, for the build directory in the first argument.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { createStorybookMcpHandler } from "@storybook/mcp";

// Files are cached, to exclude disk I/O from the measurement.
const fileCache = new Map();
function manifestProvider(_, path) {
  return fileCache.getOrInsertComputed(path, () => readFile(join(process.argv[2], path), "utf8"));
}

const handleRequest = await createStorybookMcpHandler({ manifestProvider });
serve({ fetch: (request) => handleRequest(request), hostname: "127.0.0.1", port: 0 }, ({ port }) => {
  console.error(JSON.stringify({ event: "listening", url: `http://127.0.0.1:${port}/mcp` }));
});
