// Times the addon's Check view, from keydown to the frame that shows the findings, on a 200-line file.
// Run `cargo xtask test package` first. Exits with 1 if the 95th percentile misses the target.
import { parseArgs } from "node:util";
import { copyExampleWithAddon, openManager } from "../tests/support/addon.ts";
import { launchBrowser, serveDirectory } from "../tests/support/index.ts";

const TARGET_MS = 50;
const LINE_COUNT = 200;
const { values: options } = parseArgs({ options: { storybook: { type: "string" }, rounds: { type: "string", default: "200" } } });

/** Generates an eight-line component. It has two findings if `index` is odd. */
const generateSection = (index: number): string => `export function Section${index}({ busy }: { busy: boolean }) {
  return (
    <div style={{ padding: "var(--space-4)", color: "${index % 2 ? "#1d63d8" : "var(--color-text)"}" }}>
      <Badge tone="${index % 2 ? "succes" : "success"}" dot>Paid</Badge>
      <Button variant="secondary" size="sm" loading={busy}>Save ${index}</Button>
    </div>
  );
}`;
const body = [`import { Badge, Button } from "@harbor/ui";`, ...Array.from({ length: 24 }, (_, index) => generateSection(index))].join("\n");
const CODE_SUFFIX = `" />;`;
const code = `${body}${"\n".repeat(LINE_COUNT - body.split("\n").length)}export const Last = () => <Button variant="ghost${CODE_SUFFIX}`;

/** Runs in the page. Measures until the findings list and the editor have both updated and the next frame is painted. */
function measureNextKeystroke(panel: Element, expectsFinding: boolean): void {
  const containsTypo = (selector: string): boolean => [...panel.querySelectorAll(selector)].some((element) => element.textContent?.includes("ghostx"));
  (window as any).keystrokeLatency = new Promise((resolve) => {
    let keydownTime = NaN;
    addEventListener("keydown", (event) => (keydownTime = event.timeStamp), { capture: true, once: true });
    const observer = new MutationObserver(() => {
      if (containsTypo("li") !== expectsFinding || containsTypo(".cm-lintRange") !== expectsFinding || (!expectsFinding && panel.querySelector(".cm-line:last-child .cm-lintRange"))) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - keydownTime)));
    });
    observer.observe(panel, { childList: true, characterData: true, subtree: true });
  });
}

const site = await serveDirectory(options.storybook ?? (await copyExampleWithAddon().build()));
const browser = await launchBrowser();
try {
  const manager = await openManager(browser, site.url);
  const { page, panel } = manager;
  await manager.openPanel();
  const view = await manager.openView("Check");
  await view.getByRole("textbox").getByText("Save changes").waitFor();
  await manager.paste(code);
  await view.getByText("24 findings").waitFor();
  for (const _ of CODE_SUFFIX) await page.keyboard.press("ArrowLeft");

  const latenciesMs: number[] = [];
  for (let round = 0; round < Number(options.rounds); round++) {
    // Simulates fast typing. The jitter prevents keystrokes from aligning with frames.
    await page.waitForTimeout(80 + (round % 17));
    await panel.evaluate(measureNextKeystroke, round % 2 === 0);
    await page.keyboard.press(round % 2 === 0 ? "x" : "Backspace");
    latenciesMs.push(await page.evaluate(() => (window as any).keystrokeLatency));
  }
  const getPercentile = (fraction: number): number => latenciesMs.toSorted((a, b) => a - b)[Math.ceil(latenciesMs.length * fraction) - 1];
  const statistics = Object.entries({ median: 0.5, p95: 0.95, max: 1 }).map(([name, fraction]) => `${name} ${getPercentile(fraction).toFixed(1)} ms`);
  console.log(`${latenciesMs.length} keystrokes on ${code.split("\n").length} lines: ${statistics.join(", ")}. The target is ${TARGET_MS} ms.`);
  process.exitCode = getPercentile(0.95) <= TARGET_MS ? 0 : 1;
} finally {
  await Promise.all([browser.close(), site.close()]);
}
