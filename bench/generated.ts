// Generates a design system of any size, as a build or as source. At 1,000 components it has 10,000 stories, 5,000 tokens and a
// chunk of 12 MB that every story imports.
import { buildReactChunk, writeBuild, writeTempDirectory } from "../tests/support/fixtures.ts";

const generateArray = <T>(count: number, createItem: (index: number) => T): T[] => Array.from({ length: count }, (_, index) => createItem(index));
const TONES = ["neutral", "info", "success", "warning", "danger"];
const STORIES = Object.fromEntries(generateArray(10, (n) => [`Case${n}`, { tone: TONES[n % 5], label: `Label ${n}` }]));

const generateColor = (n: number): string => `#${((n * 2_654_435_761) % 0xff_ffff).toString(16).padStart(6, "0")}`;
const createProp = (name: string, type: object): [string, object] => [name, { name, type, required: false, description: `What ${name} does.` }];
const generateVendorFunction = (n: number): string => `function h${n}(e,t){const n=e.items.map((r,o)=>({...r,id:o+${n}}));return t?n.filter(r=>r.id%2===0):n.concat([{id:"v${n}"}])}`;

function generateCss(componentCount: number): string {
  const tokens = generateArray(componentCount, (n) => [
    `--color-shade-${n}: ${generateColor(n)}`,
    `--color-surface-s${n}: var(--color-shade-${n})`,
    `--color-text-t${n}: var(--color-surface-s${n})`,
    `--space-${n}: ${n + 1}px`,
    `--radius-${n}: ${n + 1}px`,
  ]);
  return `:root {\n${tokens.flat().join(";\n")}\n}\n.dark {\n${generateArray(componentCount, (n) => `--color-shade-${n}: ${generateColor(n + 7)}`).join(";\n")}\n}`;
}

export function generateBuild(componentCount: number): string {
  const props = Object.fromEntries([
    createProp("tone", { name: "enum", value: TONES.map((tone) => ({ value: `"${tone}"` })) }),
    createProp("label", { name: "string" }),
    ...generateArray(8, (n) => createProp(`flag${n}`, { name: "boolean" })),
  ]);
  const chunks = generateArray(componentCount, (n) => {
    const chunk = buildReactChunk(`Kit/Widget${n}`, { description: `Shows the thing of kind ${n}.`, props }, STORIES);
    return { ...chunk, code: `import { h as shared } from "./vendor-a1b2c3d4.js";\n${chunk.code.replace("() => null", "(props) => shared(props)")}` };
  });
  return writeBuild({ chunks, css: generateCss(componentCount), files: { "assets/vendor-a1b2c3d4.js": `${generateArray(componentCount * 94, generateVendorFunction).join("")}export{h0 as h};` } });
}

export function generateSource(componentCount: number): string {
  const files = generateArray(componentCount, (n) => [
    [`src/Widget${n}.tsx`, `import type { ComponentProps } from "react";
      import type { Tone } from "./tone";
      export interface Widget${n}Props extends ComponentProps<"div"> {
        /** Its colour. */ tone?: Tone;
        /** Its text. */ label: string;
        ${generateArray(8, (flag) => `flag${flag}?: boolean;`).join("\n")}
      }
      /** Shows the thing of kind ${n}. */
      export function Widget${n}({ tone = "neutral", label, ...rest }: Widget${n}Props) {
        return <div data-tone={tone} style={{ gap: "var(--space-${n})" }} {...rest}>{label}</div>;
      }`],
    [`src/Widget${n}.stories.tsx`, `import { Widget${n} } from "./Widget${n}";
      export default { title: "Kit/Widget${n}", component: Widget${n} };
      ${Object.entries(STORIES).map(([name, args]) => `export const ${name} = ${JSON.stringify({ args })};`).join("\n")}`],
  ]);
  return writeTempDirectory({
    ...Object.fromEntries(files.flat()),
    "package.json": JSON.stringify({ name: "@kit/ui", exports: { ".": "./src/index.ts" } }),
    ".storybook/main.ts": `export default { framework: "@storybook/react-vite", stories: ["../src/*.stories.tsx"] };`,
    ".storybook/preview.ts": `import "../src/tokens.css"; export default {};`,
    "src/tone.ts": `export type Tone = ${TONES.map((tone) => `"${tone}"`).join(" | ")};`,
    "src/index.ts": generateArray(componentCount, (n) => `export * from "./Widget${n}";`).join("\n"),
    "src/tokens.css": generateCss(componentCount),
  });
}
