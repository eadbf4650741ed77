// The example with the addon, a poorly documented component, and private content that the snapshot must exclude.
import { replaceInFile, copyExampleWithAddon } from "../../support/addon.ts";
import type { Project } from "../../support/project.ts";

export interface BuiltExample {
  project: Project;
  directory: string;
}

export const SNAPSHOT_FILE = "mcp-storybook.snapshot.json";
export const BASE_PATH = "/design/storybook";
export const INJECTED_MARKUP = "<img src=injected.png onerror=injected()>";

/** Strings that occur in the source, but not in the Storybook or the package's exports. */
export const PRIVATE_STRINGS = ["UnexportedMeter", "UnreleasedStory", "Reorganisation", "PrivateFigmaFileKey000", "--color-rebrand"];

const renderStoryFile = (name: string, from: string, title: string, rest: string): string => `
  import { ${name} } from "${from}";
  export default { title: "${title}", component: ${name}, ${rest}`;

export function createFlawedExample(): Project {
  const project = copyExampleWithAddon();
  project.write({
    "src/components/Vague.tsx": `
      export function Vague({ mood }: {
        /** Shows ${INJECTED_MARKUP} */
        mood?: "calm" | "loud";
        payload?: any;
        label?: string;
        checked?: boolean;
      }) { return <p>{mood}</p>; }`,
    "src/components/Vague.stories.tsx": renderStoryFile("Vague", "./Vague", "Components/Vague", `
      argTypes: { mood: { control: "select", options: ["calm", "loud", "gone"] } } };
      export const Calm = { args: { mood: "calm" } };`),
    "src/components/Page.stories.tsx": `export default { title: "Examples/Page" }; export const Empty = { render: () => <p>Empty</p> };`,
    "src/extra-tokens.css": ":root { color-scheme: light dark; --color-scrim: light-dark(#fafafa, #0a0a0a); }",
    "src/components/UnexportedMeter.tsx": "export function UnexportedMeter(props: { level: number }) { return <meter value={props.level} />; }",
    "src/components/Button.figma.tsx": `
      import figma from "@figma/code-connect";
      import { Button } from "./Button";
      figma.connect(Button, "https://www.figma.com/design/PrivateFigmaFileKey000/Kit?node-id=1-2", { example: () => <Button /> });`,
    "src/rebrand/tokens.css": ":root { --color-rebrand: #ff00aa; }",
    "drafts/Badge.stories.tsx": renderStoryFile("Badge", "../src/components/Badge", "Components/Badge", "}; export const UnreleasedStory = {};"),
    "mcp-storybook.json": JSON.stringify({ rules: { raw_element: "error" } }),
    "docs/plans.md": "# Reorganisation\n\nNot for customers.\n",
  });
  replaceInFile(project, "src/tokens.css", "/* Hints and captions */", `/* Hints ${INJECTED_MARKUP} */`);
  replaceInFile(project, ".storybook/preview.ts", `import "./preview.css";`, `import "./preview.css"; import "../src/extra-tokens.css";`);
  replaceInFile(project, ".storybook/main.ts", "stories: [", `stories: [...(process.env.CI ? [] : ["../drafts/*.stories.tsx"]), `);
  return project;
}
