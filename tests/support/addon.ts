// Helpers for installing the addon in the example and driving its panel in a browser.
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Locator, Page } from "playwright-core";
import { ROOT } from "./paths.ts";
import { copyExample, type Project } from "./project.ts";

const PACKAGE = "node_modules/mcp-storybook-rs";
const LOAD_TIMEOUT_MS = 120_000;

export const VIEWS = ["Agent view", "Check", "Tokens", "Scaffold", "Overview", "Connect"] as const;

/** Copies the example and adds the package that npm installed from the packed tarball. */
export function copyExampleWithAddon(...setup: Parameters<typeof copyExample>): Project {
  const project = copyExample(...setup);
  cpSync(join(ROOT, "target/installed", PACKAGE), join(project.directory, PACKAGE), { recursive: true });
  replaceInFile(project, ".storybook/main.ts", "addons: [", `addons: ["mcp-storybook-rs", `);
  return project;
}

export function replaceInFile(project: Project, path: string, oldText: string, newText: string): void {
  const text = readFileSync(join(project.directory, path), "utf8");
  if (!text.includes(oldText)) throw new Error(`${path} lacks ${oldText}`);
  project.write({ [path]: text.replace(oldText, newText) });
}

export interface ManagerOptions {
  theme?: "light" | "dark";
  panelPosition?: "bottom" | "right";
  /** Runs after the first navigation, and must lead to the manager. */
  logIn?(page: Page): Promise<void>;
}

export interface Manager {
  page: Page;
  panel: Locator;
  /** The URLs requested by the page, its frames and its workers. */
  requests: string[];
  /** The URLs whose response had the status 404. */
  missingUrls: string[];
  /** Messages of uncaught exceptions. */
  errors: string[];
  /** Selects one of Storybook's panels. */
  openPanel(title?: string): Promise<void>;
  /** Opens the panel, selects the view `name`, and returns the view's locator. */
  openView(name: (typeof VIEWS)[number]): Promise<Locator>;
  selectStory(storyId: string, viewMode?: "story" | "docs"): Promise<void>;
  /** Replaces the content of the visible editor with `code`. */
  paste(code: string): Promise<void>;
  /** Clicks the "Copy `label`" button, and returns the clipboard text. */
  copy(label: string): Promise<string>;
  /** Returns the accessibility violations that axe reports in the panel. */
  findAxeViolations(): Promise<string[]>;
}

/** Opens the primary button's story with the Controls panel selected. */
export async function openManager(browser: Browser, url: string, { theme = "light", panelPosition = "bottom", logIn }: ManagerOptions = {}): Promise<Manager> {
  const context = await browser.newContext({ colorScheme: theme, viewport: { width: 1280, height: 800 }, permissions: ["clipboard-read", "clipboard-write"] });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const panel = page.getByTestId("design-system");
  const manager: Manager = {
    page,
    panel,
    requests: [],
    missingUrls: [],
    errors: [],
    openPanel: (title = "Design system") => page.getByRole("tab", { name: title }).first().click(),
    async openView(name) {
      if (!(await panel.isVisible())) await manager.openPanel();
      await panel.getByRole("tab", { name, exact: true }).click();
      return panel.getByRole("tabpanel", { name, exact: true });
    },
    selectStory: (storyId, viewMode = "story") =>
      page.evaluate((path) => {
        history.pushState(history.state, "", `?path=${path}`);
        dispatchEvent(new PopStateEvent("popstate"));
      }, `/${viewMode}/${storyId}`),
    async paste(code) {
      await panel.locator(".cm-content:visible").press("ControlOrMeta+a");
      await page.evaluate((text) => navigator.clipboard.writeText(text), code);
      await page.keyboard.press(code ? "ControlOrMeta+v" : "Delete");
    },
    async copy(label) {
      await panel.getByRole("button", { name: `Copy ${label}`, exact: true }).click();
      await panel.getByRole("button", { name: `Copied ${label}`, exact: true }).waitFor();
      return page.evaluate(() => navigator.clipboard.readText());
    },
    async findAxeViolations() {
      if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(readFileSync(join(ROOT, "tests/node_modules/axe-core/axe.min.js"), "utf8"));
      const { violations } = await panel.evaluate((root) => (window as any).axe.run(root, { resultTypes: ["violations"] }));
      return violations.flatMap(({ id, nodes }: any) => nodes.map(({ html, failureSummary }: any) => `${id}: ${html} ${failureSummary}`));
    },
  };
  context.on("request", (request) => manager.requests.push(request.url()));
  context.on("response", (response) => response.status() === 404 && manager.missingUrls.push(response.url()));
  page.on("pageerror", (error) => manager.errors.push(error.message));
  await page.goto(`${url}?path=/story/components-button--primary&panel=${panelPosition}`, { timeout: LOAD_TIMEOUT_MS });
  await logIn?.(page);
  await page.frameLocator("#storybook-preview-iframe").getByRole("button", { name: "Save changes" }).waitFor({ timeout: LOAD_TIMEOUT_MS });
  return manager;
}
