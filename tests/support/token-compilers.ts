// Computes token values with Terrazzo, Style Dictionary and Tokens Studio's transforms.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { defineConfig, Logger, parse } from "@terrazzo/parser";
import { transformCSSValue } from "@terrazzo/token-tools/css";
import { register } from "@tokens-studio/sd-transforms";
import Color from "colorjs.io";
import StyleDictionary from "style-dictionary";
import YAML from "yaml";
import type { Values } from "./generated-tokens.ts";

/** Stands for a token that the tool accepts, but does not convert to CSS. */
export const NO_CSS_VALUE = "<no CSS value>";

export function parseWithTerrazzo(path: string): ReturnType<typeof parse> {
  const filename = pathToFileURL(path);
  const config = defineConfig({}, { cwd: new URL(".", filename) });
  const options = { config, skipLint: true, logger: new Logger({ level: "silent" }), req: async (url: URL) => readFileSync(url, "utf8") };
  const src = readFileSync(path, "utf8");
  return parse([{ filename, src: /\.ya?ml$/.test(path) ? JSON.stringify(YAML.parse(src)) : src }], options);
}

// Terrazzo looks this space up under its DTCG name, which Color.js does not know.
Color.Space.register("display-p3", Color.spaces.p3);

export function formatWithTerrazzo(token: any): string {
  const css: any = transformCSSValue({ id: token.id, $type: token.$type, $value: token.$value } as any, { tokensSet: {}, permutation: {} });
  if (css === undefined) return NO_CSS_VALUE;
  if (token.$type !== "typography") return String(css["."] ?? css);
  const { "font-style": style, "font-weight": weight, "font-size": size, "line-height": lineHeight, "font-family": family, ...others } = css;
  const shorthand = [style, weight, [size, lineHeight].filter(Boolean).join("/"), family].filter(Boolean).join(" ");
  return [shorthand, ...Object.entries(others).map(([property, value]) => `${property}: ${value}`)].join("; ");
}

await register(StyleDictionary);
// Of Style Dictionary's own transforms, these drop the alpha of `rgb(… / 0.5)` and corrupt a list of lengths.
const { transformGroups } = StyleDictionary.hooks;
transformGroups["tokens-studio"] = transformGroups["tokens-studio"].filter((name) => !["color/css", "size/rem"].includes(name));

function formatResult(value: unknown): string {
  return value instanceof Object && !Array.isArray(value) ? NO_CSS_VALUE : String(value);
}

export async function runStyleDictionary(directory: string, paths: string[], transformGroup: string): Promise<Values> {
  const dictionary = new StyleDictionary({
    source: paths.map((path) => join(directory, path)),
    hooks: { parsers: { yaml: { pattern: /\.yaml$/, parser: ({ contents }) => YAML.parse(contents) } } },
    parsers: ["yaml"],
    preprocessors: transformGroup === "tokens-studio" ? ["tokens-studio"] : [],
    log: { verbosity: "silent", warnings: "disabled" },
    platforms: { css: { transformGroup } },
  }, { init: false });
  await dictionary.init();
  const { allTokens } = await dictionary.getPlatformTokens("css");
  return Object.fromEntries(allTokens.map((token) => [token.path.join("."), formatResult(token.$value ?? token.value)]));
}
