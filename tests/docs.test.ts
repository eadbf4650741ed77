import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "./support/paths.ts";
import { renderToolsPage, TOOLS_PAGE } from "./support/tools-page.ts";

test("docs/tools.md matches the output of `node tests/support/tools-page.ts`", async () => {
  assert.equal(readFileSync(TOOLS_PAGE, "utf8").replaceAll("\r\n", "\n"), await renderToolsPage());
});

test("docs/settings.md documents every environment variable", () => {
  const page = readFileSync(join(ROOT, "docs/settings.md"), "utf8");
  const directory = join(ROOT, "core/crates/settings/src");
  const sources = readdirSync(directory).map((file) => readFileSync(join(directory, file), "utf8"));
  const variables = sources.join("").match(/(?<=")(MCP_|STORYBOOK_|CACHE_)[A-Z_]+(?=")/g);
  assert.deepEqual(variables?.filter((name) => !page.includes(`\`${name}\``)), []);
});
