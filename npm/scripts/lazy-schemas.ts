// The MCP SDK constructs hundreds of zod schemas on import, which is most of its startup time, and this server uses few
// of them. This esbuild plugin defers each `const …Schema = z.…` and `const …Schema = …Schema.extend(…)` to first use.
import { readFileSync } from "node:fs";
import type { Plugin } from "esbuild";
import { parseSync, Visitor } from "oxc-parser";

const SCHEMA_NAME = /^[A-Z]\w*Schema(\$\d+)?$/;
const SCHEMA_BUILDER = /^(z|[A-Z]\w*Schema(\$\d+)?)\./;
const LAZY_SCHEMA_HELPER = `
function _lazySchema(build) {
  let schema;
  const getSchema = () => (schema ??= build());
  return new Proxy({}, {
    get: (_, key) => getSchema()[key],
    has: (_, key) => key in getSchema(),
    getPrototypeOf: () => Object.getPrototypeOf(getSchema()),
  });
}`;

function deferSchemas(path: string): string {
  const source = readFileSync(path, "utf8");
  let output = "";
  let copiedLength = 0;
  const visitor = new Visitor({
    VariableDeclarator({ id, init }) {
      if (id.type !== "Identifier" || !SCHEMA_NAME.test(id.name) || init?.type !== "CallExpression") return;
      const initializer = source.slice(init.start, init.end);
      const isInsideDeferredSchema = init.start < copiedLength;
      if (isInsideDeferredSchema || !SCHEMA_BUILDER.test(initializer)) return;
      output += `${source.slice(copiedLength, init.start)}/* @__PURE__ */ _lazySchema(() => ${initializer})`;
      copiedLength = init.end;
    },
  });
  visitor.visit(parseSync(path, source).program);
  return output + source.slice(copiedLength) + LAZY_SCHEMA_HELPER;
}

export const lazySchemasPlugin: Plugin = {
  name: "lazy-schemas",
  setup: (build) => build.onLoad({ filter: /@modelcontextprotocol.+\.mjs$/ }, ({ path }) => ({ contents: deferSchemas(path) })),
};
