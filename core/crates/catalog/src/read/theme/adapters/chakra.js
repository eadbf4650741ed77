import { defaultConfig } from "@chakra-ui/react";

export const fromFactory = (...configs) => configs;
export const getScheme = () => "light";

const listLayers = (configs) => configs.flatMap((config) => (config.layers ? listLayers(config.layers) : [config]));
// Chakra resolves `{black/64}` among the colors.
const qualifyColors = (shadows) => JSON.parse(JSON.stringify(shadows ?? {}).replaceAll("{black/", "{colors.black/"));
const toPandaConfig = ({ theme, cssVarsPrefix }) => ({
  ...(cssVarsPrefix && { prefix: cssVarsPrefix }),
  theme: { extend: { tokens: theme?.tokens ?? {}, semanticTokens: { ...theme?.semanticTokens, shadows: qualifyColors(theme?.semanticTokens?.shadows) } } },
});
export const getStatedTokens = (configs) => listLayers(configs).map(toPandaConfig);
export const getSchemes = (configs) => [["light", getStatedTokens(configs.length > 0 ? configs : [defaultConfig])]];

// The library's declarations state its own defaults.
export const getDefaults = (configs) =>
  listLayers(configs.filter((config) => config !== defaultConfig))
    .flatMap(({ theme }) => Object.entries({ ...theme?.recipes, ...theme?.slotRecipes }))
    .map(([name, recipe]) => [name, recipe.defaultVariants]);
