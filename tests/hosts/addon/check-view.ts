import assert from "node:assert/strict";
import { test } from "node:test";
import type { Manager } from "../../support/addon.ts";

export function defineCheckTests(manager: Manager): void {
  test("the story's args are checked as a control changes", async () => {
    await manager.selectStory("components-vague--calm");
    const findingList = (await manager.openView("Check")).getByRole("list", { name: "Findings in the story's args" });
    for (const [mood, title, expectedFinding] of [["gone", "Design system 1", /gone.*calm/], ["loud", "Design system", /Nothing is wrong/]] as const) {
      await manager.openPanel("Controls");
      await manager.page.getByRole("row", { name: "mood" }).getByRole("combobox").selectOption(mood);
      await manager.page.getByRole("tab", { name: title, exact: true }).waitFor();
      await manager.openPanel();
      await findingList.getByText(expectedFinding).waitFor();
    }
  });

  test("the tab's count follows a control after a Docs page", async () => {
    await manager.openPanel("Controls");
    await manager.selectStory("components-button--docs", "docs");
    await manager.page.getByRole("tab", { name: "Controls" }).waitFor({ state: "hidden" });
    await manager.selectStory("components-vague--calm");
    for (const [mood, title] of [["gone", "Design system 1"], ["calm", "Design system"]]) {
      await manager.page.getByRole("row", { name: "mood" }).getByRole("combobox").selectOption(mood);
      await manager.page.getByRole("tab", { name: title, exact: true }).waitFor();
    }
  });

  test("the editor starts with the story's example, and marks findings while typing", async () => {
    await manager.selectStory("components-button--danger");
    const view = await manager.openView("Check");
    await view.getByRole("textbox").getByText("Delete invoice").waitFor();
    await view.getByText("Nothing is wrong in the code").waitFor();

    await manager.paste(`// 🚢 is two code units\n<Button variant="ghost" />`);
    for (let pressCount = 0; pressCount < 4; pressCount++) await manager.page.keyboard.press("ArrowLeft");
    // `s` and `a` are Storybook keyboard shortcuts.
    await manager.page.keyboard.type("sa");
    await view.locator(".cm-lintRange-error", { hasText: "ghostsa" }).waitFor();
    await view.getByText("1 finding", { exact: true }).waitFor();
  });

  test("one click applies a fix, in JSX and in CSS", async () => {
    const view = await manager.openView("Check");
    for (const [code, fix, fixed] of [
      [`/* 🚢 */ <Button variant="primry" />`, /^Use .*primary/, `/* 🚢 */ <Button variant="primary" />`],
      [".a { border-radius: 12px; }", /^Use .*--radius-lg/, ".a { border-radius: var(--radius-lg); }"],
    ] as const) {
      await manager.paste(code);
      await view.getByRole("button", { name: fix }).click();
      await view.getByText("Nothing is wrong in the code").waitFor();
      assert.equal(await view.getByRole("textbox").textContent(), fixed);
    }
  });

  test("an unknown prop, a deprecated prop, a misspelled tag and a raw element each have a fix", async () => {
    const view = await manager.openView("Check");
    const importLine = `import { Button } from "@harbor/ui";`;
    for (const [code, fix, fixed] of [
      ["<Button rounded>Save</Button>", "Remove", "<Button>Save</Button>"],
      ["<Button block>Save</Button>", "Use fullWidth", "<Button fullWidth>Save</Button>"],
      [`import { Buton } from "@harbor/ui";<Buton>Save</Buton>`, "Use Button", `${importLine}<Button>Save</Button>`],
      ["<button>Save</button>", "Use Button", `${importLine}<Button>Save</Button>`],
    ]) {
      await manager.paste(code);
      await view.getByRole("button", { name: fix, exact: true }).click();
      await view.getByText("Nothing is wrong in the code").waitFor();
      assert.equal(await view.getByRole("textbox").textContent(), fixed);
    }
  });

  test("the findings follow mcp-storybook.json, and unchecked items are listed", async () => {
    const view = await manager.openView("Check");
    // `raw_element` is a warning by default, and an error in the example's config.
    await manager.paste("<button>Save</button>");
    await view.locator(".cm-lintRange-error", { hasText: "button" }).first().waitFor();

    await manager.paste("<Button {...props} />");
    const findingList = view.getByRole("list", { name: "Findings in the code" });
    await findingList.getByText("1 spread was not checked, because the props are computed at run time: Button").waitFor();
    assert.equal(await findingList.getByText("Nothing is wrong").count(), 0);
  });

  test("undo does not restore another story's example, and an enum member is a valid arg", async () => {
    const view = await manager.openView("Check");
    await view.getByRole("button", { name: "Reset to the example" }).click();
    await manager.selectStory("components-avatar--team");
    await view.getByRole("textbox").getByText("AvatarShape").first().waitFor();
    await view.getByText("Nothing is wrong in the story's current args").waitFor();
    await view.getByRole("textbox").press("ControlOrMeta+z");
    assert.doesNotMatch((await view.getByRole("textbox").textContent()) ?? "", /Delete invoice|Button/);
    await manager.selectStory("components-button--primary");
  });

  test("a double click applies one fix", async () => {
    const view = await manager.openView("Check");
    await manager.paste(`<Button variant="primry" />;<Button variant="primry" />;`);
    await view.getByText("2 findings").waitFor();
    await view.getByRole("button", { name: /^Use .*primary/ }).first().dblclick({ delay: 150 });
    await view.getByText("1 finding", { exact: true }).waitFor();
    assert.equal(await view.getByRole("textbox").textContent(), `<Button variant="primary" />;<Button variant="primry" />;`);
  });
}
