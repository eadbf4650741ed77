import type { Preview } from "@storybook/react-vite";
import "../src/tokens.css";
import "./preview.css";

const preview: Preview = {
  argTypes: {
    className: { description: "Extra classes for the root element. Use them for layout only.", control: "text" },
  },
  globalTypes: {
    theme: {
      description: "Colour theme",
      toolbar: { title: "Theme", icon: "mirror", items: ["light", "dark"], dynamicTitle: true },
    },
  },
  initialGlobals: { theme: "light" },
  decorators: [
    (story, { globals }) => {
      document.documentElement.dataset.theme = globals.theme;
      return story();
    },
  ],
};

export default preview;
