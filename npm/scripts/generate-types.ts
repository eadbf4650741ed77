// Reads the core's JSON Schema from stdin and writes the corresponding TypeScript types.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const types: string = await compile(JSON.parse(readFileSync(0, "utf8")), "Core", {
  additionalProperties: false,
  bannerComment: "// Generated from the Rust types.",
});
writeFileSync(new URL("../src/generated/types.ts", import.meta.url), types);
