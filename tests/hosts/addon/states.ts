import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import type { Browser } from "playwright-core";
import { openManager, type Manager, type ManagerOptions } from "../../support/addon.ts";
import { serveDirectory, type Intercept } from "../../support/static-server.ts";
import { BASE_PATH, type BuiltExample } from "./example.ts";
import { exerciseAllViews } from "./tour.ts";

export function defineStateTests(example: BuiltExample, getBrowser: () => Browser): void {
  async function openTestManager(t: TestContext, options: ManagerOptions, intercept?: Intercept): Promise<Manager> {
    const site = await serveDirectory(example.directory, { base: BASE_PATH, intercept });
    t.after(() => site.close());
    const manager = await openManager(getBrowser(), site.url, options);
    t.after(() => manager.page.context().close());
    return manager;
  }

  // setups.ts covers the other two combinations of theme and panel position.
  test("dark theme, bottom panel: shows a loading state, and recovers after each asset fails to load", async (t) => {
    const failingFiles = new Set(["worker.js", "core.wasm", "editor.js"].map((name) => `mcp-storybook/${name}`));
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const manager = await openTestManager(t, { theme: "dark" }, async ({ file = "" }, response) => {
      if (failingFiles.delete(file)) await released.then(() => response.writeHead(404).end());
    });
    const retryAfterAlert = async (message: RegExp): Promise<void> => {
      const alert = manager.panel.getByRole("alert").filter({ hasText: message });
      await alert.waitFor();
      assert.deepEqual(await manager.findAxeViolations(), []);
      await alert.getByRole("button", { name: "Try again" }).click();
    };

    await manager.openPanel();
    await manager.panel.getByRole("status").getByText("Reading the design system").waitFor();
    assert.deepEqual(await manager.findAxeViolations(), []);
    release();
    await retryAfterAlert(/worker\.js did not load/);
    await retryAfterAlert(/engine did not load/);
    await manager.openView("Check");
    await retryAfterAlert(/editor did not load/);
    await manager.panel.getByRole("textbox").getByText("Save changes").waitFor();
    await exerciseAllViews(manager);

    const tokensView = await manager.openView("Tokens");
    await tokensView.getByRole("searchbox").fill("scrim");
    await tokensView.getByText(/^1 of \d+ tokens/).waitFor();
    const swatches = await tokensView.locator(".backgroundColor > span").evaluateAll((elements) => elements.map((element) => getComputedStyle(element).backgroundColor));
    assert.deepEqual(swatches, ["rgb(250, 250, 250)", "rgb(10, 10, 10)"], "light-dark() has its light value by default");
  });

  test("light theme, right panel: shows empty states and the input size limit", async (t) => {
    const manager = await openTestManager(t, { panelPosition: "right" });
    await exerciseAllViews(manager);

    const tokensView = await manager.openView("Tokens");
    await tokensView.getByRole("searchbox").fill("no such thing");
    await tokensView.getByRole("heading", { name: "No token matches" }).waitFor();
    assert.deepEqual(await manager.findAxeViolations(), []);

    const checkView = await manager.openView("Check");
    await manager.paste("// A long file\n".repeat(14_000));
    await checkView.getByText(/code is longer than/).waitFor();
    await manager.paste("");
    await checkView.getByText("There is no code yet").waitFor();
    assert.deepEqual(await manager.findAxeViolations(), []);
  });

  test("behind a login, every view works, and an expired session is reported", async (t) => {
    let isSessionValid = true;
    const requireLogin: Intercept = ({ file, url, headers }, response) => {
      if (file === "login") response.writeHead(200, { "content-type": "text/html" }).end(`<a href="session?${url.split("?")[1] ?? ""}">Log in</a>`);
      else if (file === "session") response.writeHead(302, { "set-cookie": "session=1; HttpOnly; SameSite=Strict; Path=/", location: `./?${url.split("?")[1]}` }).end();
      else if (!isSessionValid || headers.cookie !== "session=1") response.writeHead(302, { location: `${BASE_PATH}/login?${url.split("?")[1] ?? ""}` }).end();
    };
    const manager = await openTestManager(t, { logIn: (page) => page.getByRole("link", { name: "Log in" }).click() }, requireLogin);
    await exerciseAllViews(manager);

    await manager.openPanel("Controls");
    await manager.page.reload();
    await manager.page.getByRole("row", { name: "variant" }).waitFor();
    isSessionValid = false;
    await manager.openPanel();
    const alert = manager.panel.getByRole("alert").filter({ hasText: /did not load.*log in/ });
    await alert.waitFor();
    isSessionValid = true;
    await alert.getByRole("button", { name: "Try again" }).click();
    await manager.panel.getByText("Missing or misleading").waitFor();
  });

  test("load errors follow the tokens that were found", async (t) => {
    const manager = await openTestManager(t, {}, ({ file = "", headers }, response) => {
      if (file.endsWith(".css") && headers["sec-fetch-dest"] === "empty") response.writeHead(400).end();
    });
    const view = await manager.openView("Tokens");
    await view.getByText(/\d load errors? below/).waitFor();
    const [firstToken, firstError] = [await view.getByRole("rowheader").first().boundingBox(), await view.getByRole("listitem").first().boundingBox()];
    assert.ok(firstToken && firstError && firstToken.y < Math.min(800, firstError.y));
  });
}
