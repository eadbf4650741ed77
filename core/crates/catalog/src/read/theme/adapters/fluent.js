import { webDarkTheme, webLightTheme } from "@fluentui/react-components";

export const fromProvider = ({ theme }) => [theme];
export const getScheme = () => "light";
export const getStatedTokens = ([theme]) => theme;

// Text is white in the dark and the high contrast themes.
const getName = (theme) => (theme.colorNeutralForeground1 === webDarkTheme.colorNeutralForeground1 ? "dark" : "light");
export const getSchemes = ([theme]) => (theme ? [theme] : [webLightTheme, webDarkTheme]).map((tokens) => [getName(tokens), tokens]);
export const getDefaults = () => [];
