import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Browser } from "playwright-core";
import { copyExampleWithAddon, openManager } from "../../support/addon.ts";
import { serveDirectory } from "../../support/index.ts";
import { BASE_PATH, SNAPSHOT_FILE } from "./example.ts";
import { exerciseAllViews } from "./tour.ts";

export function defineSetupTests(getBrowser: () => Browser): void {
  // Storybook 10 and 11 share their theme colours; Storybook 9 has different ones.
  for (const [setup, themes, panelPosition] of [["sb9-vite", ["light", "dark"], "bottom"], ["sb10-vite", ["dark"], "right"], ["sb11-webpack", ["light"], "bottom"]] as const) {
    test(`every view works in a ${setup} build under a base path`, async (t) => {
      const directory = await copyExampleWithAddon(setup).build();
      assert.match(readFileSync(join(directory, SNAPSHOT_FILE), "utf8"), /components-button--primary/);
      const site = await serveDirectory(directory, { base: BASE_PATH });
      t.after(() => site.close());
      for (const theme of themes) {
        const manager = await openManager(getBrowser(), site.url, { theme, panelPosition });
        t.after(() => manager.page.context().close());

        assert.deepEqual(manager.requests.filter((url) => url.startsWith(`${site.url}mcp-storybook`)), []);
        await exerciseAllViews(manager);
        assert.deepEqual(manager.requests.filter((url) => !url.startsWith(site.url)), []);
      }
    });
  }

  test("the views work in a Vue Storybook", async (t) => {
    const site = await serveDirectory(await copyExampleWithAddon("sb11-vue").build(), { base: BASE_PATH });
    t.after(() => site.close());
    const manager = await openManager(getBrowser(), site.url);
    t.after(() => manager.page.context().close());

    const agentView = await manager.openView("Agent view");
    await agentView.getByText(/Starts an action.*fullWidth/s).waitFor();
    await agentView.getByRole("listitem").filter({ hasText: /Props with no description.*label/ }).waitFor();

    const checkView = await manager.openView("Check");
    await checkView.getByRole("textbox").getByText("Save changes").first().waitFor();
    assert.match(await manager.copy("the code"), /^<Button.*label="Save changes"/s);
    await checkView.getByText("Nothing is wrong in the code").waitFor();
    await checkView.getByText("Nothing is wrong in the story's current args").waitFor();
    await manager.paste(`<Button label="Save" variant="primry" full-width />`);
    await checkView.getByRole("button", { name: /^Use .*primary/ }).click();
    await checkView.getByText("Nothing is wrong in the code").waitFor();
    assert.equal(await manager.copy("the code"), `<Button label="Save" variant="primary" full-width />`);

    await manager.openPanel("Controls");
    await manager.page.getByRole("row", { name: "variant" }).getByRole("combobox").selectOption("gone");
    await manager.page.getByRole("tab", { name: "Design system 1", exact: true }).waitFor();

    await (await manager.openView("Tokens")).getByRole("rowheader", { name: "--color-primary-hover" }).waitFor();
    await (await manager.openView("Overview")).getByRole("link", { name: "Components/Button" }).waitFor();

    const scaffoldView = await manager.openView("Scaffold");
    await manager.paste(`<script setup lang="ts">interface Props { tone: "calm" | "loud" }\ndefineProps<Props>();</script><template><b /></template>`);
    await scaffoldView.getByLabel("The component's name").fill("Chip");
    await scaffoldView.getByRole("heading", { name: "Chip.stories.ts", exact: true }).waitFor();
    assert.match(await manager.copy("the story file"), /@storybook\/vue3-vite.*import Chip from ".\/Chip.vue".*loud/s);
    assert.deepEqual(manager.errors, []);
  });
}
