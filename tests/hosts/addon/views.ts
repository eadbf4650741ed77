import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import type { Browser } from "playwright-core";
import { openManager, type Manager } from "../../support/addon.ts";
import { ROOT, runCommand } from "../../support/index.ts";
import type { TestScope } from "../../support/project.ts";
import { defineCheckTests } from "./check-view.ts";
import { INJECTED_MARKUP } from "./example.ts";
import { defineTokenTests } from "./tokens-view.ts";

/** The tests run sequentially and share one page, which is returned. `startServer` resolves to the Storybook's URL. */
export function defineViewTests(startServer: (scope: TestScope) => Promise<string>, getBrowser: () => Browser): Manager {
  const manager = {} as Manager;
  const cleanups: (() => unknown)[] = [];
  let storybookUrl: string;
  before(async () => {
    storybookUrl = await startServer({ after: (cleanup) => cleanups.push(cleanup) });
    Object.assign(manager, await openManager(getBrowser(), storybookUrl));
  });
  after(() => Promise.all([manager.page?.context().close(), ...cleanups.map((cleanup) => cleanup())]));
  const getLoadedAssets = (): string[] => manager.requests.map((url) => url.slice(storybookUrl.length)).filter((path) => /^mcp-storybook[./]/.test(path)).toSorted();

  test("no engine asset loads until the panel is opened", async () => {
    assert.deepEqual(getLoadedAssets(), []);
    await manager.openPanel();
    await manager.panel.getByText("Missing or misleading").waitFor();
    assert.deepEqual([...new Set(getLoadedAssets())], ["mcp-storybook.snapshot.json", "mcp-storybook/core.wasm", "mcp-storybook/worker.js"]);
  });

  test("the agent view displays, counts and copies the same response as the CLI", async () => {
    const view = await manager.openView("Agent view");
    for (const [tab, toolSet, tool, argument] of [["Full tools", "full", "get_component_config", "component"], ["Lean tools", "lean", "get_component", "name"]]) {
      const { stdout } = await runCommand(["call", tool, JSON.stringify({ [argument]: "Button" }), "--tools", toolSet, "--from", storybookUrl]);
      await view.getByRole("tab", { name: tab }).click();
      const displayedText = (await view.locator("pre").textContent()) ?? "";
      assert.equal(displayedText.trimEnd(), stdout.trimEnd());
      await view.getByText(`${[...displayedText].length.toLocaleString("en")} characters`).waitFor();
      assert.equal(await manager.copy("the response"), displayedText);
    }
    await view.getByText("0 gaps").waitFor();
  });

  test("each documentation gap includes a remedy", async () => {
    await manager.selectStory("components-vague--calm");
    const gaps = manager.panel.getByRole("group", { name: "Gaps" }).getByRole("listitem");
    for (const gap of [
      /No description.*comment above Vague/,
      /Control options that disagree with the type.*mood: gone.*argTypes/,
      /Props of unknown type.*payload.*Give each a type/,
      /Props with no description.*label, checked/,
    ]) {
      await gaps.filter({ hasText: gap }).waitFor();
    }
  });

  test("a component that is not exported has a missing import gap", async () => {
    const view = await manager.openView("Agent view");
    assert.match(await view.getByRole("group", { name: "Gaps" }).innerText(), /No import line\s+Export Vague.*@import @acme\/ui/);
    assert.doesNotMatch(await view.locator("pre").innerText(), /import { Vague }/);
  });

  test("a story file without a component is told to set one", async () => {
    await manager.selectStory("examples-page--empty");
    const gaps = manager.panel.getByRole("group", { name: "Gaps" });
    await gaps.getByText("No component").waitFor();
    assert.doesNotMatch(await gaps.innerText(), /comment above/);
  });

  test("the copy status does not carry over to other content", async () => {
    const view = await manager.openView("Agent view");
    await manager.copy("the response");
    await view.getByRole("tab", { name: "Full tools" }).click();
    assert.equal(await view.getByRole("button", { name: "Copied" }).count(), 0);
    await view.getByRole("tab", { name: "Lean tools" }).click();
  });

  defineCheckTests(manager);

  test("editor content persists across story, view and panel changes until it is reset", async () => {
    await manager.paste("<Badge dot />");
    await manager.openView("Connect");
    await manager.openPanel("Controls");
    await manager.selectStory("components-button--ghost");
    const view = await manager.openView("Check");
    assert.equal(await manager.copy("the code"), "<Badge dot />");
    await view.getByRole("button", { name: "Reset to the example" }).click();
    await view.getByRole("textbox").getByText("View details").waitFor();
  });

  test("the state survives a Docs page and a narrow window", async () => {
    await (await manager.openView("Agent view")).getByRole("tab", { name: "Full tools" }).click();
    const view = await manager.openView("Check");
    await manager.paste("<Badge dot />");
    await manager.openView("Scaffold");
    await manager.paste("const pasted = 1;");
    await manager.openView("Check");
    await manager.selectStory("components-button--docs", "docs");
    await manager.panel.waitFor({ state: "hidden" });
    await manager.selectStory("components-button--primary");
    await view.getByRole("textbox").getByText("Badge").waitFor();
    await manager.page.setViewportSize({ width: 400, height: 800 });
    await manager.panel.waitFor({ state: "hidden" });
    await manager.page.setViewportSize({ width: 1280, height: 800 });
    await view.getByRole("button", { name: "Reset to the example" }).click();
    await (await manager.openView("Scaffold")).getByRole("textbox").getByText("pasted").waitFor();
    await manager.paste("");
    const agentView = await manager.openView("Agent view");
    await agentView.getByRole("tab", { name: "Full tools", selected: true }).waitFor();
    await agentView.getByRole("tab", { name: "Lean tools" }).click();
  });

  test("the overview sorts the components, and links to their stories", async () => {
    const view = await manager.openView("Overview");
    const firstLink = view.getByRole("link").first();
    assert.equal(await firstLink.textContent(), "Components/Vague");
    await view.getByRole("button", { name: "Component" }).click();
    assert.equal(await firstLink.textContent(), "Components/Alert");
    await firstLink.click();
    await manager.panel.getByRole("group", { name: "Tool response for Alert" }).waitFor();
  });

  defineTokenTests(manager);

  test("a pasted component generates a story file", async () => {
    const view = await manager.openView("Scaffold");
    await view.getByRole("heading", { name: "Paste a component" }).waitFor();
    await manager.paste("const answer = 42;");
    await view.getByText("This code exports no component").waitFor();
    await manager.paste(`import { memo } from "react"; export enum Shape { Round } export const MAX = 3;
      function Chip(props: { tone: "calm" | "loud" }) { return null; } export default memo(Chip);`);
    await view.getByRole("heading", { name: "Chip.stories.tsx" }).waitFor();
    assert.match(await manager.copy("the story file"), /@storybook\/react-vite.*component: Chip.*loud/s);
  });

  test("a name that the pasted code does not export is rejected", async () => {
    const view = await manager.openView("Scaffold");
    await manager.paste("export const Chip = () => <b />;");
    await view.getByLabel("The component's name").fill("Chips");
    await view.getByText(/exports no component Chips\. It exports Chip/).waitFor();
    await view.getByLabel("The component's name").fill("");
  });

  test("the story file stays visible above many warnings, which scroll", async () => {
    const view = await manager.openView("Scaffold");
    const props = Array.from({ length: 20 }, (_, index) => `option${index}?: Date`);
    await manager.paste(`export const Chip = (props: { ${props.join("; ")} }) => <b />;`);
    const storyFile = view.getByRole("group", { name: "The story file" });
    const lastWarning = storyFile.getByRole("listitem").filter({ hasText: "option19" });
    await lastWarning.waitFor();
    assert.ok(((await storyFile.locator("pre").boundingBox())?.height ?? 0) > 100);
    await lastWarning.scrollIntoViewIfNeeded();
    assert.ok(((await lastWarning.boundingBox())?.y ?? Infinity) < 800);
  });

  test("the client's config has this Storybook's URL, and runs where the package is only a dependency", async () => {
    const view = await manager.openView("Connect");
    await view.getByText("npx --no-install mcp-storybook init").waitFor();
    await view.getByRole("tab", { name: "Claude Code" }).click();
    await view.getByText(`--from '${storybookUrl}'`).waitFor();
    await view.getByRole("tab", { name: "Cursor" }).click();
    const { command, args } = JSON.parse(await manager.copy("the config")).mcpServers.storybook;
    assert.deepEqual(args.slice(-2), ["--from", storybookUrl]);
    const { stdout } = await promisify(execFile)(command, [...args, "show", "Button"], { cwd: join(ROOT, "target/installed") });
    assert.match(stdout, /Starts an action/);
  });

  test("markup in a description or in pasted code is rendered as text", async () => {
    const assertRenderedAsText = async (name: Parameters<Manager["openView"]>[0]): Promise<void> => {
      await (await manager.openView(name)).getByText(INJECTED_MARKUP).first().waitFor();
      assert.equal(await manager.panel.locator("img[src*=injected]").count(), 0);
    };
    await manager.selectStory("components-vague--calm");
    await assertRenderedAsText("Agent view");
    await (await manager.openView("Tokens")).getByRole("searchbox").fill("text-muted");
    await assertRenderedAsText("Tokens");
    await manager.openView("Scaffold");
    await manager.paste(`export function Chip(props: { tone: "${INJECTED_MARKUP}" | "b" }) { return null; }`);
    await manager.panel.getByRole("group", { name: "The story file" }).getByText(INJECTED_MARKUP).first().waitFor();
    await assertRenderedAsText("Scaffold");
    await manager.openView("Check");
    await manager.paste(`<Button variant="${INJECTED_MARKUP}" />`);
    await manager.panel.getByRole("list", { name: "Findings in the code" }).getByText("<img src").waitFor();
    await manager.panel.locator(".cm-lint-marker").hover();
    await manager.page.locator(".cm-tooltip").getByText("<img src").waitFor();
    await assertRenderedAsText("Check");
  });

  test("keyboard navigation reaches each view, leaves the editor and applies a fix", async () => {
    const { page: { keyboard }, panel } = manager;
    const focused = panel.locator(":focus");
    const pressTabUntil = async (name: RegExp): Promise<void> => {
      for (let pressCount = 0; !name.test(await focused.ariaSnapshot()); pressCount++) {
        assert.ok(pressCount < 8, `Tab does not reach ${name}`);
        await keyboard.press("Tab");
      }
    };
    await manager.openView("Agent view");
    for (const [key, name] of [["ArrowLeft", "Connect"], ["ArrowLeft", "Overview"], ["ArrowLeft", "Scaffold"], ["ArrowLeft", "Tokens"], ["Home", "Agent view"], ["ArrowRight", "Check"]]) {
      await keyboard.press(key);
      await panel.getByRole("tabpanel", { name, exact: true }).waitFor();
      assert.equal(await focused.textContent(), name);
    }
    await pressTabUntil(/^- textbox "Code to check"/);
    await keyboard.press("ControlOrMeta+a");
    await keyboard.type(`<Badge tone="succes" />`);
    await panel.getByRole("button", { name: /^Use .*success/ }).waitFor();
    await pressTabUntil(/^- '?button "Use .*success/);
    await keyboard.press("Enter");
    assert.equal(await focused.textContent(), `<Badge tone="success" />`);
  });

  test("the preceding tests made no cross-origin request and threw no exception", () => {
    assert.ok(manager.requests.some((url) => url.endsWith("core.wasm")), "worker requests are recorded");
    assert.deepEqual(manager.requests.filter((url) => !url.startsWith(storybookUrl) || url.includes("injected")), []);
    assert.deepEqual(manager.errors, []);
  });
  return manager;
}
