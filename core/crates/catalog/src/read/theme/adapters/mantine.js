import { DEFAULT_THEME, defaultCssVariablesResolver, mergeMantineTheme } from "@mantine/core";

export const fromProvider = ({ theme, cssVariablesResolver }) => [theme, cssVariablesResolver];
export const fromFactory = (theme) => [theme];
export const getScheme = () => "light";

export function getStatedTokens([{ colors = {} }]) {
  const shades = Object.entries(colors).flatMap(([name, values]) => values.map((value, index) => [`--mantine-color-${name}-${index}`, value]));
  return Object.fromEntries(shades);
}

export function getSchemes([override, resolveVariables]) {
  const theme = mergeMantineTheme(DEFAULT_THEME, override);
  const { variables, light, dark } = defaultCssVariablesResolver(theme);
  const custom = resolveVariables?.(theme);
  return [["light", [variables, custom?.variables, light, custom?.light]], ["dark", [dark, custom?.dark]]];
}

export const getDefaults = ([theme]) => Object.entries(theme?.components ?? {}).map(([name, entry]) => [name, entry.defaultProps]);
