// Storybook 11 exports these types from a path that 9 and 10 lack. All three export the values from `storybook/theming`.
import * as theming from "storybook/theming";
import type * as emotion from "storybook/theming/emotion";

const typedTheming = theming as unknown as typeof emotion;
export const styled: typeof emotion.styled = typedTheming.styled;
export const useTheme: typeof emotion.useTheme = typedTheming.useTheme;
export type Theme = ReturnType<typeof useTheme>;

/** Lightens the color in dark themes, because Storybook 9's `textMutedColor` has insufficient contrast there. */
export const getMutedColor = ({ base, textMutedColor }: Theme): string => (base === "dark" ? `color-mix(in srgb, ${textMutedColor}, white 15%)` : textMutedColor);
