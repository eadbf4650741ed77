// Verifies that the builds which the other suites use as fixtures render in a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import { buildStorybook, launchBrowser, serveDirectory, SETUPS } from "./support/index.ts";

for (const setup of SETUPS) {
  test(`the example renders in the dark theme when built with ${setup}`, async (t) => {
    const site = await serveDirectory(buildStorybook(setup), { base: "/design/storybook" });
    t.after(() => site.close());
    const browser = await launchBrowser();
    t.after(() => browser.close());

    const page = await browser.newPage();
    await page.goto(`${site.url}iframe.html?id=components-button--primary&globals=theme:dark`);
    const button = page.getByRole("button", { name: "Save changes" });

    assert.equal(await button.evaluate((element) => getComputedStyle(element).backgroundColor), "rgb(96, 165, 250)");
  });
}
