// Compares the tokens of generated themes with the values that MUI, Ant Design and Mantine compute at run time.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { createGenerator, type Generator, listTokens, selectValues, type Values } from "./support/generated-tokens.ts";
import { launchBrowser, ROOT } from "./support/index.ts";

// The libraries' type declarations are not part of this project's type check.
const require = createRequire(import.meta.url);
const SEEDS = [1, 2, 3];

/** Returns the value of each token of an application whose root file is `code`, by default and in the dark theme. */
async function readApplication(t: TestContext, library: string, code: string): Promise<{ base: Values; dark: Values }> {
  const root = writeTempDirectory({ "package.json": JSON.stringify({ dependencies: { react: "*", [library]: "*" } }), "src/App.tsx": code });
  symlinkSync(join(ROOT, "tests/node_modules"), join(root, "node_modules"), "junction");
  const tokens = await listTokens(t, root);
  return {
    base: Object.fromEntries(tokens.map(({ name, value }) => [name, value])),
    dark: Object.fromEntries(tokens.map(({ name, value, themes }) => [name, themes?.dark ?? value])),
  };
}

/** Every expected value must be listed. A number may have a unit. */
function assertIncludesValues(actual: Values, expected: Record<string, unknown>, minCount: number): void {
  const entries = Object.entries(expected);
  assert.ok(entries.length >= minCount, `only ${entries.length} values are compared`);
  const isEqual = ([name, value]: [string, unknown]) => (typeof value === "number" ? Number.parseFloat(actual[name]!) : actual[name]) === value;
  assert.deepEqual(entries.filter((entry) => !isEqual(entry)).map(([name, value]) => `${name} is ${actual[name]}, expected ${value}`), []);
}

function flattenValues(tree: object, prefix: string, isIncluded: (name: string) => boolean): Record<string, unknown> {
  const entries = Object.entries(tree).flatMap(([key, value]) =>
    value && typeof value === "object" ? Object.entries(flattenValues(value, `${prefix}.${key}`, isIncluded)) : [[`${prefix}.${key}`, value]],
  );
  return Object.fromEntries(entries.filter(([name, value]) => ["string", "number"].includes(typeof value) && isIncluded(name)));
}

const isMuiToken = (name: string): boolean =>
  !/palette\.([A-Z]|mode|contrastThreshold|tonalOffset)|Channel$|inherit|htmlFontSize|typography\.\w+\.(fontFamily|letterSpacing|textTransform)/.test(name);

function generateColor({ nextInteger, nextHexColor, pickItem }: Generator): string {
  const hsl = `hsl(${nextInteger(360)}, ${nextInteger(100)}%, ${nextInteger(100)}%)`;
  return pickItem([nextHexColor(), nextHexColor().slice(0, 4), `rgb(${nextInteger(256)}, ${nextInteger(256)}, ${nextInteger(256)})`, hsl]);
}

for (const seed of SEEDS) {
  test(`MUI, seed ${seed}`, async (t) => {
    const generator = createGenerator(seed);
    const generatePalette = () => ({
      primary: { main: generateColor(generator) },
      error: { main: generateColor(generator), dark: generateColor(generator) },
      brand: { main: generateColor(generator) },
      tonalOffset: generator.nextInteger(5) / 10 + 0.1,
    });
    const colors = seed === 1 ? { palette: generatePalette() } : { colorSchemes: { light: { palette: generatePalette() }, dark: { palette: generatePalette() } } };
    const options = { ...colors, cssVariables: seed === 3, typography: { fontSize: 10 + generator.nextInteger(8) }, shape: { borderRadius: seed } };
    const code = `import { createTheme, ThemeProvider } from "@mui/material/styles";
      export default ({ children }) => <ThemeProvider theme={createTheme(${JSON.stringify(options)})}>{children}</ThemeProvider>;`;
    const { base, dark } = await readApplication(t, "@mui/material", code);
    const { palette, typography, shape, zIndex, colorSchemes } = require("@mui/material/styles").createTheme(options);
    assertIncludesValues(base, flattenValues({ palette, typography, shape, zIndex }, "theme", isMuiToken), 100);
    if (seed > 1) assertIncludesValues(dark, flattenValues(colorSchemes.dark.palette, "theme.palette", isMuiToken), 50);
  });

  test(`Ant Design, seed ${seed}`, async (t) => {
    const generator = createGenerator(seed);
    const algorithms = [[], ["darkAlgorithm"], ["defaultAlgorithm", "compactAlgorithm"]][seed - 1]!;
    const colors = ["colorPrimary", "colorError", "colorTextBase", "colorBorder"].map((name) => [name, generateColor(generator)]);
    const token = { ...Object.fromEntries(colors), borderRadius: generator.nextInteger(16), fontSize: 12 + generator.nextInteger(6) };
    const code = `import { ConfigProvider, theme } from "antd";
      export default () => <ConfigProvider theme={{ token: ${JSON.stringify(token)}, algorithm: [${algorithms.map((name) => `theme.${name}`).join()}] }} />;`;
    const { base } = await readApplication(t, "antd", code);
    const theme = require("antd/lib/theme").default;
    const expected = theme.getDesignToken({ token, algorithm: algorithms.map((name) => theme[name]) });
    assertIncludesValues(base, flattenValues(expected, "token", (name) => /^token\.(color|font|border|padding|margin|control|lineHeight)/.test(name)), 150);
  });

  test(`Mantine, seed ${seed}`, async (t) => {
    const generator = createGenerator(seed);
    const brand = Array.from({ length: 10 }, generator.nextHexColor);
    const override = { colors: { brand }, primaryColor: "brand", primaryShade: generator.nextInteger(10), autoContrast: true, spacing: { md: `${seed}rem` } };
    const code = `import { createTheme, MantineProvider } from "@mantine/core"; import "@mantine/core/styles.css";
      const theme = createTheme(${JSON.stringify(override)});
      export default () => <MantineProvider theme={theme} />;`;
    const { base } = await readApplication(t, "@mantine/core", code);
    const { DEFAULT_THEME, defaultCssVariablesResolver, mergeMantineTheme } = require("@mantine/core");
    const { variables, light } = defaultCssVariablesResolver(mergeMantineTheme(DEFAULT_THEME, override));
    delete light["--mantine-color-scheme"];
    assertIncludesValues(base, { ...variables, ...light }, 300);
  });
}

test("Radix Themes gives Chromium's computed values for the props of its provider", async (t) => {
  const { Theme } = require("@radix-ui/themes");
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const readComputedValues = async (props: object, names: string[]): Promise<Values> => {
    await page.setContent(require("react-dom/server").renderToString(require("react").createElement(Theme, props)));
    await page.addStyleTag({ path: require.resolve("@radix-ui/themes/styles.css") });
    return page.$eval(".radix-themes", (root, properties) => {
      const style = root.ownerDocument.defaultView!.getComputedStyle(root);
      return Object.fromEntries(properties.map((name) => [name, style.getPropertyValue(name)]));
    }, names);
  };
  const NAMES = ["accent-9", "accent-a3", "gray-2", "focus-8", "color-background", "color-panel", "space-3", "radius-3", "font-size-2"].map((name) => `--${name}`);
  for (const props of [{}, { accentColor: "crimson", radius: "large", scaling: "95%" }, { appearance: "dark", grayColor: "sand", panelBackground: "solid" }]) {
    const root = writeTempDirectory({
      "package.json": JSON.stringify({ dependencies: { react: "*", "@radix-ui/themes": "*" } }),
      "src/App.tsx": `import "@radix-ui/themes/styles.css"; import { Theme } from "@radix-ui/themes";
        export const App = () => <Theme ${Object.entries(props).map(([name, value]) => `${name}="${value}"`).join(" ")} />;`,
    });
    symlinkSync(join(ROOT, "tests/node_modules"), join(root, "node_modules"), "junction");
    const tokens = (await listTokens(t, root)).filter(({ name }) => NAMES.includes(name));
    const otherAppearance = props.appearance ? "light" : "dark";
    assert.deepEqual(selectValues(tokens), await readComputedValues(props, NAMES));
    assert.deepEqual(selectValues(tokens, [otherAppearance]), await readComputedValues({ ...props, appearance: otherAppearance }, NAMES));
  }
});
