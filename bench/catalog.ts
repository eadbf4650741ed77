// Compares reading a whole catalog over loopback with a browser. Reads the builds in the arguments, or else the example.
//
// Chromium loads the preview and extracts its stories. `--browser SCRIPT` replaces Chromium with a Node script
// that receives the build directory and prints JSON with its duration in `seconds`.
import { execFile } from "node:child_process";
import { basename } from "node:path";
import { parseArgs, promisify } from "node:util";
import { launchBrowser } from "../tests/support/browser.ts";
import { serveDirectory } from "../tests/support/static-server.ts";
import { getBasePath, measureDuration, EXAMPLE_BUILD, median, measureCommandMedian, NATIVE_COMMAND, round, checkTarget } from "./measure.ts";

const { values: options, positionals } = parseArgs({ allowPositionals: true, options: { browser: { type: "string" } } });

async function extractInChromium(url: string): Promise<void> {
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(`${url}iframe.html`);
    await page.waitForFunction("window.__STORYBOOK_PREVIEW__?.storyStoreValue ?? window.__STORYBOOK_PREVIEW__?.storyStore?.storyIndex");
    await page.evaluate("window.__STORYBOOK_PREVIEW__.extract().then(() => {})");
  } finally {
    await browser.close();
  }
}

async function measureScript(script: string, build: string): Promise<number> {
  const { stdout } = await promisify(execFile)(process.execPath, [script, build], { maxBuffer: Infinity });
  return JSON.parse(stdout).seconds * 1000;
}

const table: Record<string, Record<string, number>> = {};
for (const build of positionals.length > 0 ? positionals : [EXAMPLE_BUILD]) {
  const site = await serveDirectory(build, { base: getBasePath(build) });
  const { ms, mb } = await measureCommandMedian(3, [...NATIVE_COMMAND, "--from", site.url, "doctor"]);
  // The browser fails on a Storybook that loads resources from the internet.
  const browser = await (options.browser ? measureScript(options.browser, build) : measureDuration(() => extractInChromium(site.url))).catch(() => NaN);
  await site.close();
  table[basename(build)] = { "doctor ms": ms, "peak MB": mb, "browser ms": round(browser), ratio: round(browser / ms) };
}
console.table(table);
const getColumn = (name: string): number[] => Object.values(table).map((row) => row[name]).filter(Number.isFinite);
console.log("Medians:", Object.fromEntries(Object.keys(Object.values(table)[0]).map((name) => [name, median(getColumn(name))])));
checkTarget("Median speedup over the browser", median(getColumn("ratio")), 15);
checkTarget("Minimum speedup over the browser", Math.min(...getColumn("ratio")), 8);
