// Generates an application in the style of shadcn/ui, with the configurations of `check`, Biome and @shadcn/lint.
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { writeTempDirectory } from "../tests/support/fixtures.ts";
import { resolveBenchPath } from "./measure.ts";

/** Each is a title, and an element with that one error. */
export const PLANTED_ERRORS: [string, string][] = [
  ["A misspelled color class", '<p className="text-muted-forground">A</p>'],
  ["An invented color class", '<p className="bg-surface-raised">A</p>'],
  ["A misspelled utility", '<p className="itms-center">A</p>'],
  ["A misspelled variant", '<p className="hovr:underline">A</p>'],
  ["A palette class", '<p className="text-red-500">A</p>'],
  ["An arbitrary color", '<p className="bg-[#ff00aa]">A</p>'],
  ["A color in `style`", '<p style={{ color: "#ff00aa" }}>A</p>'],
  ["A color in `fill`", '<svg aria-hidden="true"><path fill="#ff00aa" /></svg>'],
  ["A misspelled variable with a fallback", '<p className="text-[var(--foregrund,black)]">A</p>'],
  ["An arbitrary padding", '<p className="p-[13px]">A</p>'],
  ["An arbitrary width", '<p className="w-[322px]">A</p>'],
  ["An arbitrary font size", '<p className="text-[13px]">A</p>'],
  ["An arbitrary padding in `style`", "<p style={{ padding: 13 }}>A</p>"],
  ["Low contrast", '<p className="bg-primary text-foreground">A</p>'],
  ["Low contrast in the dark theme only", '<p className="bg-white text-foreground">A</p>'],
  ["A component's color overridden", '<Button className="bg-destructive">A</Button>'],
  ["A component's radius overridden", '<Button className="rounded-full">A</Button>'],
  ["A component restyled in `style`", '<Button style={{ fontWeight: "bold" }}>A</Button>'],
  ["A button with only an icon", '<Button><svg aria-hidden="true" /></Button>'],
  ["A field with no label", "<Input />"],
  ["A button in a link", '<a href="/a"><Button>A</Button></a>'],
  ["A raw `<button>`", '<button type="button">A</button>'],
  ["A `<div onClick>`", "<div onClick={save}>A</div>"],
  ["An invalid variant", '<Button variant="danger">A</Button>'],
  ["An unknown prop", "<Button isLoading>A</Button>"],
];
export const VALID_ELEMENTS: string[] = [
  '<p className="bg-primary text-primary-foreground md:hover:p-3.5">A</p>',
  '<p className="no-scrollbar page-shell">A</p>',
  '<p className="grid grid-cols-[1fr_auto]">A</p>',
  '<Button className="mt-4 w-full" variant="destructive">A</Button>',
  '<Button aria-label="Close"><svg aria-hidden="true" /></Button>',
  '<label htmlFor="name">Name <Input id="name" /></label>',
];
export const PAGE_HEADER = `import { Button } from "@/components/ui/button";
import { Input } from "@/components/ui/input";
export default ({ save }: { save(): void }) => <main>`;

export const renderPlantedPage = (): string => [PAGE_HEADER, ...PLANTED_ERRORS.map(([, element]) => element), ...VALID_ELEMENTS, "</main>;\n"].join("\n");

const generateColor = (index: number): string => `#${((index * 2_654_435_761) % 0xff_ffff).toString(16).padStart(6, "0")}`;

/** A page of about 30 elements. Its literal color, length and unknown variable are in no other page. */
const renderPage = (index: number): string => `${PAGE_HEADER}
${Array.from({ length: 5 }, (_, row) => `  <section className="flex flex-col gap-${row + 1} rounded-lg border bg-background p-4 md:flex-row">
    <h2 className="text-lg font-semibold tracking-tight text-foreground">Section ${row} of page ${index}</h2>
    <p className="text-sm text-muted-foreground hover:underline">Details</p>
    <Input aria-label="Name" placeholder="Name" />
    <Button variant="${row % 2 ? "default" : "destructive"}" className="mt-2" onClick={save}>Save</Button>
  </section>`).join("\n")}
  <p className="bg-[${generateColor(index + 50_000)}] p-[${13 + (index % 97) * 2}px] text-red-500">A</p>
  <p style={{ color: "var(--foreground-${index})" }} className="text-muted-forground">B</p>
</main>;
`;

const renderStylesheet = (tokenCount: number): string => `@import "tailwindcss";
@custom-variant dark (&:is(.dark *));
:root { --background: #ffffff; --foreground: #0a0a0a; --primary: #171717; --primary-foreground: #fafafa; --muted-foreground: #666666; --destructive: #c10007; }
.dark { --background: #0a0a0a; --foreground: #fafafa; --primary: #e5e5e5; --primary-foreground: #171717; --muted-foreground: #a1a1a1; }
@theme inline {
${["background", "foreground", "primary", "primary-foreground", "muted-foreground", "destructive"].map((name) => `  --color-${name}: var(--${name});`).join("\n")}
${Array.from({ length: tokenCount }, (_, index) => (index % 4 ? `  --color-tone${index}: ${generateColor(index)};` : `  --spacing-step${index}: ${index + 4}px;`)).join("\n")}
}
@utility no-scrollbar { scrollbar-width: none; }
.page-shell { margin: auto; }
`;

const BIOME_RULES = ["noTailwindRestyledComponents", "noTailwindRawColors", "noTailwindArbitraryValue", "noTailwindConflictingClasses", "useTailwindStaticClassStrings"];
const BIOME_ACCESSIBILITY_RULES = ["noStaticElementInteractions", "noLabelWithoutControl", "useAnchorContent"];
const SHADCN_RULES = ["no-raw-colors", "no-arbitrary-values", "no-inline-styles", "no-unknown-classes", "require-static-classes"];
const enableRules = (names: string[]) => Object.fromEntries(names.map((name) => [name, "error"]));

export function writeApplication({ pageCount = 0, tokenCount = 0, files = {} }: { pageCount?: number; tokenCount?: number; files?: Record<string, string> }): string {
  const directory = writeTempDirectory({
    "package.json": JSON.stringify({ name: "shop", private: true, type: "module", dependencies: { react: "19", tailwindcss: "4" } }),
    "tsconfig.json": JSON.stringify({ compilerOptions: { jsx: "react-jsx", paths: { "@/*": ["./src/*"] } } }),
    "components.json": JSON.stringify({ tailwind: { css: "src/index.css" }, aliases: { components: "@/components", ui: "@/components/ui" } }),
    "mcp-storybook.json": JSON.stringify({ preset: "strict" }),
    "biome.json": JSON.stringify({ linter: { rules: { recommended: false, nursery: enableRules(BIOME_RULES), a11y: enableRules(BIOME_ACCESSIBILITY_RULES) } } }),
    ".oxlintrc.json": JSON.stringify({
      jsPlugins: ["@shadcn/lint"],
      categories: { correctness: "off" },
      rules: { ...enableRules(SHADCN_RULES.map((name) => `shadcn/${name}`)), "shadcn/no-restyle": ["error", { allow: ["layout"] }] },
    }),
    "src/index.css": renderStylesheet(tokenCount),
    "src/main.tsx": 'import "./index.css";\n',
    "src/components/ui/button.tsx": `import type { ComponentProps } from "react";
      const variants = { default: "bg-primary text-primary-foreground", destructive: "bg-destructive text-white" };
      export function Button({ variant = "default", className, ...props }: ComponentProps<"button"> & { variant?: "default" | "destructive" }) {
        return <button className={\`rounded-md px-4 py-2 font-medium \${variants[variant]} \${className}\`} {...props} />;
      }`,
    "src/components/ui/input.tsx": `import type { ComponentProps } from "react";
      export function Input(props: ComponentProps<"input">) { return <input className="rounded-md border px-3" {...props} />; }`,
    ...Object.fromEntries(Array.from({ length: pageCount }, (_, index) => [`src/pages/page-${index}.tsx`, renderPage(index)])),
    ...files,
  });
  symlinkSync(resolveBenchPath("node_modules"), join(directory, "node_modules"), "junction");
  return directory;
}
