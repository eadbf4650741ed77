import assert from "node:assert/strict";
import { test } from "node:test";
import type { Manager } from "../../support/addon.ts";

export function defineTokenTests(manager: Manager): void {
  test("a token is found by any spelling of its name, and by its color in any theme", async () => {
    const view = await manager.openView("Tokens");
    for (const [query, expected] of [
      ["muted text colour", /^--color-text-muted/],
      ["60a5fa;", /^--color-primary→.*The same color in dark/s],
      ["textMuted", /^--color-text-muted/],
      ["rgb(96 165 250 / 50%)", /^--color-primary→.*another opacity/s],
      ["text.muted", /^--color-text-muted/],
    ] as const) {
      await view.getByRole("searchbox").fill(query);
      await view.getByRole("rowheader").first().filter({ hasText: expected }).waitFor();
    }
  });

  test("a token can be searched and copied, and shows its alias and a swatch for each theme", async () => {
    const view = await manager.openView("Tokens");
    await view.getByRole("searchbox").fill("primary hover");
    await view.getByText(/^1 of \d+ tokens/).waitFor();
    assert.deepEqual(await view.getByRole("columnheader").allTextContents(), ["Colors", "default", "dark"]);
    assert.match(await view.getByRole("rowheader").innerText(), /--color-primary-hover\s+→ --color-blue-700/);
    const swatches = await view.locator(".backgroundColor > span").evaluateAll((elements) => elements.map((element) => getComputedStyle(element).backgroundColor));
    assert.deepEqual(swatches, ["rgb(23, 78, 171)", "rgb(147, 194, 253)"]);
    assert.equal(await manager.copy("var(--color-primary-hover)"), "var(--color-primary-hover)");
  });

  test("spacing, radius, shadow and typography tokens render a sample", async () => {
    const view = await manager.openView("Tokens");
    for (const [token, property, value] of [
      ["--space-6", "width", /^24px$/],
      ["--radius-lg", "borderRadius", /^12px$/],
      ["--shadow-md", "boxShadow", /0px 4px 12px/],
      ["--font-size-xl", "fontSize", /^20px$/],
    ] as const) {
      await view.getByRole("searchbox").fill(token);
      const sample = view.getByRole("row").filter({ hasText: token }).locator(`.${property} > span`).first();
      assert.match(await sample.evaluate((element, name) => getComputedStyle(element)[name], property), value);
    }
  });

  test("a pasted colour finds the nearest token", async () => {
    const view = await manager.openView("Tokens");
    await view.getByRole("searchbox").fill("#c0262f");
    await view.getByText("Nearest colors").waitFor();
    assert.match(await view.getByRole("rowheader").first().innerText(), /^--color-danger\s.*ΔE/s);
  });

  test("a long theme name does not increase the height of the header row", async () => {
    const view = await manager.openView("Tokens");
    const [initialHeight, finalHeight] = await view.getByRole("columnheader", { name: "dark" }).first().evaluate((header) => {
      const textNode = header.firstChild as Text;
      const heights = ["dark", "screen and (prefers-color-scheme: dark) and (prefers-contrast: more)"].map((name) => {
        textNode.data = name;
        return header.clientHeight;
      });
      textNode.data = "dark";
      return heights;
    });
    assert.equal(finalHeight, initialHeight);
  });

  test("a new search scrolls to the top", async () => {
    const view = await manager.openView("Tokens");
    await view.getByRole("searchbox").fill("");
    await view.getByRole("rowheader", { name: "--space-6" }).scrollIntoViewIfNeeded();
    const getScrollTop = (): Promise<number> => view.getByRole("group", { name: "Tokens" }).evaluate((element) => element.scrollTop);
    assert.ok((await getScrollTop()) > 0);
    await view.getByRole("searchbox").fill("color");
    await view.getByText(/^\d+ of \d+ tokens/).waitFor();
    assert.equal(await getScrollTop(), 0);
  });
}
