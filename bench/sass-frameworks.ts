// Compares the root custom properties of each SCSS file in the arguments with those that Sass 1 and Chromium compute.
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { isSameValue, selectValues } from "../tests/support/generated-tokens.ts";
import { launchBrowser } from "../tests/support/index.ts";
import { readTokens } from "./read-tokens.ts";

const sass = createRequire(new URL("../tests/", import.meta.url))("sass-1");

/** Rounds numbers, and removes the spaces and zeros that printers differ on. */
function normalizeValue(value: string): string {
  return value.replaceAll(/(?<![#\w])\d*\.\d+/g, (number) => String(Number(Number(number).toFixed(2)))).replaceAll(/\s*,\s*/g, ", ");
}

const browser = await launchBrowser();
for (const path of process.argv.slice(2).map((argument) => resolve(argument))) {
  const page = await browser.newPage();
  await page.addStyleTag({ content: sass.compile(path, { logger: sass.Logger.silent }).css });
  const expected: [string, string][] = await page.evaluate(
    "[...document.documentElement.computedStyleMap()].filter(([name]) => name.startsWith('--')).map(([name, value]) => [name, String(value).trim()])",
  );
  const actual = selectValues((await readTokens(path)).tokens);
  const differences = expected.filter(([name, value]) => value !== "" && !(name in actual && isSameValue(normalizeValue(actual[name]), normalizeValue(value))));
  for (const [name, value] of differences) console.log(`${name} is ${actual[name]}, expected ${value}`);
  console.log(`${path}: ${expected.length - differences.length} of ${expected.length} are equal`);
}
await browser.close();
