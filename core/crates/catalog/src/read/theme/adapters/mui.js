import { createTheme } from "@mui/material/styles";

export const fromProvider = ({ theme }) => [theme];
export const fromFactory = (options, ...layers) => [options, {}, ...layers];
export const getScheme = ([options]) => options?.palette?.mode;

const getTokens = ({ palette, typography, shape, shadows, zIndex, transitions, breakpoints, spacing }) => ({
  theme: {
    palette, typography, shape, shadows, zIndex, transitions, breakpoints,
    "spacing(1)": typeof spacing === "function" ? spacing(1) : undefined,
  },
});
export const getStatedTokens = ([options]) => getTokens(options);

export function getSchemes([options = {}, ...layers], mode) {
  // A provider receives the result of createTheme, and has no further layers.
  const isCreated = typeof options.breakpoints?.up === "function" && layers.length === 0;
  // Only the options of its createTheme call can be evaluated in another mode.
  if (isCreated && mode) return [];
  const theme = isCreated ? options : createTheme(mode ? { ...options, palette: { ...options.palette, mode } } : options, ...layers);
  const defaultName = theme.defaultColorScheme ?? theme.palette.mode;
  const otherNames = Object.keys(theme.colorSchemes ?? {}).filter((name) => name !== defaultName);
  const others = otherNames.map((name) => [name, { theme: { palette: theme.colorSchemes[name].palette } }]);
  return [[defaultName, getTokens(theme)], ...others];
}

export const getDefaults = (layers) =>
  layers.flatMap((layer) => Object.entries(layer?.components ?? {})).map(([name, entry]) => [name.slice("Mui".length), entry.defaultProps]);
