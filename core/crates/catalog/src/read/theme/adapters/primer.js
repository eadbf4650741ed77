export const fromProvider = (props) => [props];

export function getRootElement([{ colorMode, dayScheme = "light", nightScheme = "dark" } = {}]) {
  const scheme = colorMode === "night" || colorMode === "dark" ? nightScheme : dayScheme;
  // The selectors of a scheme such as `dark_dimmed` also name its mode.
  const [mode] = scheme.split("_");
  return { theme: scheme === "light" ? [] : mode === scheme ? [mode] : [mode, scheme], libraryTheme: "light" };
}
