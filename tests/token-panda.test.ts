// Compares generated Panda configurations with the variables that Panda's own merge and token dictionary produce.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { mergeConfigs } from "@pandacss/config/merge";
import defaultPreset from "@pandacss/preset-panda";
import { TokenDictionary } from "@pandacss/token-dictionary";
import { assertSameValues, createGenerator, type Generator, listTokens, nestByName, selectValues, type Values, writeTokenFiles } from "./support/generated-tokens.ts";
import { runCommand } from "./support/index.ts";

/** Every `tokens` object defines these, so that any alias of them resolves. */
const BASE_TOKENS = { "colors.ink": { value: "#111111" }, "opacity.faint": { value: 0.3 } };

function generateTokens(random: Generator): object {
  const { nextInteger, nextHexColor, pickItem } = random;
  const factories: Record<string, () => unknown> = {
    colors: () => pickItem([nextHexColor(), "{colors.ink}", "{colors.ink/40}", "{colors.ink/faint}"]),
    radii: () => `${nextInteger(20) + 1}px`,
    fontWeights: () => nextInteger(900) + 1,
    borders: () => pickItem([`${nextInteger(4) + 1}px solid {colors.ink}`, "none"]),
  };
  const entries = Array.from({ length: 14 }, () => {
    const category = pickItem(Object.keys(factories));
    return [`${category}.${pickItem(["a", "camelCase", "nested.DEFAULT", "nested.b"])}`, { value: factories[category]() }];
  });
  const composites = {
    "shadows.raised": { value: { offsetX: nextInteger(4), offsetY: 1, blur: 2, spread: 0, color: nextHexColor(), inset: pickItem([true, false]) } },
    "gradients.wash": { value: { type: "linear", placement: "to right", stops: [nextHexColor(), nextHexColor()] } },
  };
  return nestByName({ ...BASE_TOKENS, ...composites, ...Object.fromEntries(entries) });
}

function generateTheme(random: Generator): object {
  const { nextHexColor, nextInteger, pickItem } = random;
  const generateSection = () => ({
    ...(nextInteger(3) > 0 && { tokens: generateTokens(random) }),
    ...(nextInteger(2) > 0 && { semanticTokens: { colors: { [pickItem(["text", "link"])]: { value: { base: "{colors.ink}", _dark: nextHexColor() } } } } }),
    ...(nextInteger(3) === 0 && { breakpoints: { [pickItem(["wide", "narrow"])]: `${nextInteger(900) + 1}px` } }),
  });
  return { ...(nextInteger(2) === 0 && generateSection()), extend: { tokens: nestByName(BASE_TOKENS), ...generateSection() } };
}

const isListed = ({ extensions }: any): boolean => !extensions.isNegative && !extensions.isVirtual;
const flattenPresets = (config: any): any[] => [...(config.presets ?? []).flatMap(flattenPresets), config];

function resolveVariables(value: string, variables: Values): string {
  return value.replaceAll(/var\((--[^)]+)\)/g, (_, name) => resolveVariables(String(variables[name]), variables));
}

for (const seed of [1, 2, 3, 4, 5, 6, 7, 8]) {
  test(`presets, extend, themes and variable names match Panda (seed ${seed})`, async (t) => {
    const random = createGenerator(seed);
    const generatePreset = (name: string, presets: object[] = []) => ({ name, presets, theme: generateTheme(random) });
    const usesDefaultPreset = seed % 4 === 0;
    const config = {
      prefix: random.pickItem([undefined, "ui", { cssVar: "acme" }]),
      hash: seed % 3 === 0,
      presets: usesDefaultPreset ? undefined : [generatePreset("first", [generatePreset("inner")]), generatePreset("second")],
      theme: generateTheme(random),
      themes: { sunset: { tokens: { colors: { ink: { value: random.nextHexColor() } } } } },
    };
    const merged: any = mergeConfigs(structuredClone([...(usesDefaultPreset ? [defaultPreset] : []), ...flattenPresets(config)]));
    const prefix = merged.prefix?.cssVar ?? merged.prefix;
    const dictionary = new TokenDictionary({ ...merged.theme, themes: merged.themes, prefix, hash: merged.hash }).init();
    const variableNames = Object.fromEntries(dictionary.allTokens.filter(isListed).map(({ name, extensions }) => [name, extensions.var!]));
    const getVariables = (condition: string): Values => {
      const tokens = dictionary.allTokens.filter(({ extensions }) => extensions.condition === condition && !extensions.isNegative);
      return Object.fromEntries(tokens.filter(({ value }) => value !== "").map(({ extensions, value }) => [extensions.var, value]));
    };

    const usedVariables = [...Object.values(variableNames).filter((name) => !name.includes("\\")), "--colors-absent"];
    const directory = writeTokenFiles({
      "panda.config.ts": `import { defineConfig } from "@pandacss/dev";\nexport default defineConfig(${JSON.stringify(config)});`,
      // The checker reports an undefined variable only if it is near a token's name.
      "near.css": `:root { ${usedVariables.map((name) => `${name}x: 1px;`).join("\n")} }`,
      "page.css": `a { ${usedVariables.map((name) => `top: var(${name});`).join("\n")} }`,
    });
    symlinkSync(join(import.meta.dirname, "node_modules"), join(directory, "node_modules"), "junction");
    const tokens = await listTokens(t, directory, "panda.config.ts");
    for (const [contexts, condition] of [[[], "base"], [["dark"], "_dark"], [["sunset"], "_themeSunset"]] as [string[], string][]) {
      const variables = { ...getVariables("base"), ...getVariables(condition) };
      const expected = Object.entries(variableNames).map(([name, variable]) => [name, resolveVariables(String(variables[variable]), variables)]);
      assertSameValues(selectValues(tokens, contexts), Object.fromEntries(expected), condition);
    }
    const { stdout } = await runCommand(["check", "page.css", "--from", "panda.config.ts", "--from", "near.css"], { cwd: directory });
    assert.deepEqual(stdout.match(/--\S+(?= is not a token)/g), ["--colors-absent"]);
  });
}
