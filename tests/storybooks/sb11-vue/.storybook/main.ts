import type { StorybookConfig } from "@storybook/vue3-vite";
import vue from "@vitejs/plugin-vue";

const config: StorybookConfig = {
  framework: "@storybook/vue3-vite",
  stories: ["../src/vue/*.stories.ts"],
  addons: [],
  core: { disableTelemetry: true },
  viteFinal: (viteConfig) => ({ ...viteConfig, plugins: [vue(), ...(viteConfig.plugins ?? [])] }),
};

export default config;
