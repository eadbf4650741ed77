import { getMatchingGrayColor } from "./dist/esm/helpers/get-matching-gray-color.js";

export const fromProvider = (props) => [props];

export function getRootElement([props = {}]) {
  const { appearance, accentColor = "indigo", grayColor = "auto", panelBackground = "translucent", radius = "medium", scaling = "100%" } = props;
  const gray = grayColor === "auto" ? getMatchingGrayColor(accentColor) : grayColor;
  const attributes = [`accent-color=${accentColor}`, `gray-color=${gray}`, `panel-background=${panelBackground}`, `radius=${radius}`, `scaling=${scaling}`];
  return { conditions: ["radix-themes", "data-radius", ...attributes], theme: appearance === "dark" ? ["dark"] : [], libraryTheme: "light" };
}
