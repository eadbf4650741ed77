import assert from "node:assert/strict";
import { VIEWS, type Manager } from "../../support/addon.ts";

/** Exercises each panel view for the primary button story, and checks it with axe. */
export async function exerciseAllViews(manager: Manager): Promise<void> {
  const waitForText = (text: string | RegExp): Promise<void> => manager.panel.getByText(text).filter({ visible: true }).first().waitFor();
  const viewActions: Record<(typeof VIEWS)[number], () => Promise<void>> = {
    "Agent view": () => waitForText(/Starts an action.*fullWidth/s),
    async Check() {
      await waitForText("Nothing is wrong in the story's current args");
      await manager.paste(`// Save\nconst save = <Button variant="primry" block />;`);
      await waitForText("2 findings");
    },
    async Tokens() {
      await manager.panel.getByRole("searchbox").fill("-lg");
      await waitForText(/^3 of \d+ tokens/);
    },
    async Scaffold() {
      await manager.paste(`export const Chip = (props: { tone: "calm" | "loud" }) => null;`);
      await waitForText("Chip.stories.tsx");
    },
    Overview: () => waitForText("Components/Button"),
    async Connect() {
      await manager.panel.getByRole("tab", { name: "Claude Code" }).click();
      await waitForText(new URL(".", manager.page.url()).href);
    },
  };
  await manager.openPanel();
  for (const name of VIEWS) {
    await manager.openView(name);
    await viewActions[name]();
    assert.deepEqual(await manager.findAxeViolations(), [], name);
  }
  assert.deepEqual(manager.errors, []);
}
