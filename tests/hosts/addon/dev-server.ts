import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { test } from "node:test";
import type { Browser } from "playwright-core";
import { replaceInFile } from "../../support/addon.ts";
import { writeTempDirectory } from "../../support/fixtures.ts";
import { createFlawedExample } from "./example.ts";
import { defineViewTests } from "./views.ts";

export function defineDevServerTests(getBrowser: () => Browser): void {
  let project: ReturnType<typeof createFlawedExample>;
  const manager = defineViewTests((scope) => (project = createFlawedExample()).startDevServer(scope), getBrowser);
  const listDirectory = async (path: string) => (await fetch(new URL(`mcp-storybook-directory?${new URLSearchParams({ path })}`, manager.page.url()))).json();

  test("the preceding tests requested no missing file", () => {
    // Storybook's own preview requests this script.
    assert.deepEqual(manager.missingUrls.filter((url) => !url.endsWith("/vite-inject-mocker-entry.js")), []);
  });

  test("the directory route lists nothing outside the project", async () => {
    const crossOrigin = await fetch(new URL("mcp-storybook-directory?path=", manager.page.url()), { headers: { origin: "http://localhost:1" } });
    assert.equal(await crossOrigin.json().catch(() => null), null);
    assert.ok((await listDirectory("/src")).includes("tokens.css"));
    for (const path of ["/..", "/src/../..", "/missing", "/package.json"]) assert.deepEqual(await listDirectory(path), [], path);
  });

  const fetchRawScript = async (path: string) => (await fetch(new URL(`${path}?import&raw`, manager.page.url()))).text();

  test("a script's text is served without the output of Vite's plugins", async () => {
    const expected = readFileSync(join(project.directory, "src/components/Button.tsx"), "utf8");
    assert.equal(await fetchRawScript("src/components/Button.tsx"), `export default ${JSON.stringify(expected)}`);
  });

  test("a script's text is not served if Vite denies the file", async () => {
    project.write({ ".env.ts": `export const key = "denied-content";` });
    assert.doesNotMatch(await fetchRawScript(".env.ts"), /denied-content/);
    const outsideDirectory = writeTempDirectory({ "outside.ts": `export const key = "denied-content";` });
    const outsidePath = relative(project.directory, join(outsideDirectory, "outside.ts"));
    assert.doesNotMatch(await fetchRawScript(encodeURIComponent(outsidePath)), /denied-content/);
  });

  test("the agent view updates after an edit", async () => {
    await manager.selectStory("components-button--primary");
    const view = await manager.openView("Agent view");
    await view.getByText("Starts an action").waitFor();
    replaceInFile(project, "src/components/Button.tsx", "Starts an action", "Begins an operation");
    await view.getByText("Begins an operation").waitFor();
  });

  test("the tab's count updates after an edit while Controls is showing", async () => {
    await manager.openPanel("Controls");
    replaceInFile(project, "src/components/Button.tsx", `size: { sm: "hb-button--sm", md:`, `size: { sm: "hb-button--sm", medium:`);
    await manager.page.getByRole("tab", { name: "Design system 1", exact: true }).waitFor();
  });
}
