import type { StorybookConfig } from "@storybook/react-webpack5";

const config: StorybookConfig = {
  framework: "@storybook/react-webpack5",
  stories: ["../src/components/Button.stories.tsx"],
  addons: ["@storybook/addon-webpack5-compiler-swc"],
  core: { disableTelemetry: true },
  // The example does not import React for its JSX.
  swc: () => ({ jsc: { transform: { react: { runtime: "automatic" } } } }),
};

export default config;
