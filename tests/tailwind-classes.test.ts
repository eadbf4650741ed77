// Differential tests of `unknown_class` against Tailwind's compilers. Set CSS_SEED for other inputs.
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { Random } from "./support/random.ts";
import { listClassFindings, loadVersion4, mutateClass, renderClassPage } from "./support/tailwind-classes.ts";

type Files = Record<string, string>;

const SEED = Number(process.env.CSS_SEED ?? 2_104);
const SAMPLE_SIZE = Number(process.env.CLASS_COUNT ?? 1_500);
const MUTATION_COUNT = SAMPLE_SIZE / 5;
const MIN_CAUGHT_SHARE = 0.99;
const require = createRequire(import.meta.url);
const PACKAGES = ["tailwindcss-animate", "tw-animate-css", "@tailwindcss/typography", "@tailwindcss/forms"];
const SUFFIXES = ["", "", "", "", "", "/50", "/[0.3]", "/6"];
/** Forms that the compilers' class lists omit. */
const UNLISTED_CLASSES = `p-13 w-7/9 z-99 -z-1 w-[3px] w-(--size) bg-[#fff]/20 [mask-type:alpha] [--gap:1px] aspect-16/9 grid-cols-17 !flex flex! -m-[1px]
  max-w-screen-md flex-grow flex-shrink-0 bg-gradient-to-r font-stretch-66% from-12% shadow rounded blur max-w-prose text-sm/none @container/main
  bg-linear-45/oklch opacity-33 border-3 -mt-px -translate-x-1/2 group-hover/row:flex data-[on]:flex data-on:flex aria-sorted:flex
  [&>svg]:flex [@media(hover:hover)]:flex min-[40rem]:flex @max-[9rem]/main:flex nth-3:flex not-supports-[gap]:flex has-[a]:flex
  group-has-[a]/row:flex peer-[.on]:flex in-data-[on]:flex max-md:flex *:flex content-['a/b:c'] duration-250 repeat-infinite`.split(/\s+/);

function writeProject(files: Files, tailwindPackage: string): string {
  const directory = writeTempDirectory({ "package.json": "{}", "tokens.css": ":root { --color-page: #fff }", ...files });
  for (const [name, target] of [["tailwindcss", tailwindPackage], ...PACKAGES.map((packageName) => [packageName, packageName])]) {
    mkdirSync(dirname(join(directory, "node_modules", name)), { recursive: true });
    symlinkSync(join(import.meta.dirname, "node_modules", target), join(directory, "node_modules", name), "junction");
  }
  return directory;
}

async function checkClasses(cwd: string, names: string[], filename = "page.tsx") {
  const { stdout, stderr } = await runCommand(["check", "-", "--stdin-filename", filename, "--from", "tokens.css", "--format", "json"], { cwd, stdin: renderClassPage(names) });
  assert.ok(stdout, stderr);
  return { reported: new Map(listClassFindings(stdout).map(({ line, suggestion }) => [names[line - 1], suggestion])), stdout };
}

/** `selectCompiled` returns those of its arguments for which Tailwind emits CSS. */
async function assertAgreement(directory: string, candidates: string[], selectCompiled: (names: string[]) => string[]): Promise<void> {
  const random = new Random(SEED);
  const validNames = selectCompiled(candidates);
  assert.ok(validNames.length > SAMPLE_SIZE / 3, `only ${validNames.length} classes compile`);
  const mutations = [...new Set(Array.from({ length: MUTATION_COUNT }, () => mutateClass(random.pick(validNames), random)))];
  const compiled = new Set([...validNames, ...selectCompiled(mutations)]);
  const { reported } = await checkClasses(directory, [...validNames, ...mutations]);
  assert.deepEqual([...compiled.intersection(reported)], []);
  const invalidNames = new Set(mutations).difference(compiled);
  const missed = [...invalidNames.difference(reported)];
  assert.ok(missed.length <= invalidNames.size * (1 - MIN_CAUGHT_SHARE), `missed ${missed.length} of ${invalidNames.size}: ${missed.join(" ")}`);
  const suggestions = reported.values().flatMap((text) => text?.match(/^Did you mean (.*)\?$/)?.slice(1) ?? []).toArray();
  assert.ok(selectCompiled(suggestions).length > invalidNames.size * 0.7, "too few findings suggest a class that compiles");
}

/** One class for each first word and last word, so that the many colors do not displace the other utilities. */
function sampleClasses(names: string[], variants: string[]): string[] {
  const random = new Random(SEED);
  const groups = Object.values(Object.groupBy(names, (name) => name.replace(/-[a-z]+-\d+0$|[\d./]+/g, "")));
  const decorate = (name: string) => (random.nextInt(3) === 0 ? `${random.pick(variants)}:` : "") + name + random.pick(SUFFIXES);
  return [...UNLISTED_CLASSES, ...Array.from({ length: SAMPLE_SIZE }, () => decorate(random.pick(random.pick(groups)!)))];
}

const STYLESHEETS: Record<string, Files> = {
  "a theme, custom utilities and an imported package": {
    "app.css": `@import "tailwindcss"; @import "tw-animate-css"; @import "./theme.css";
      @custom-variant hocus (&:hover, &:focus);
      @custom-variant midnight { &:where(.midnight *) { @slot; } }
      @utility no-scrollbar { scrollbar-width: none }
      @utility stack-* { gap: --value(--spacing-*, integer, "tight", [length]); opacity: --modifier(number) }`,
    "theme.css": `@theme { --color-lime-*: initial; --radius-*: initial; --radius-card: 9px; --shadow-xl: initial; --color-brand: red;
      --text-color-subtle: gray; --spacing-gutter: 3px; --spacing-1_3: 5px; --breakpoint-3xl: 120rem; --animate-wiggle: wiggle 1s }`,
  },
  "plugins and a configuration": {
    "app.css": `@import "tailwindcss"; @plugin "tailwindcss-animate"; @plugin "@tailwindcss/typography"; @plugin "@tailwindcss/forms";
      @plugin "./plugin.cjs"; @config "./tailwind.config.cjs";`,
    "plugin.cjs": `module.exports = ({ addUtilities, addVariant }) => { addUtilities({ ".drag-none": { top: "0" } }); addVariant("idle", "&:not(:hover)") };`,
    "tailwind.config.cjs": `module.exports = { theme: { extend: { colors: { brand: { DEFAULT: "red", deep: "blue" } }, screens: { wide: "99rem" },
      maxWidth: { page: "9rem" }, zIndex: { modal: "9" }, gridTemplateColumns: { shell: "1fr 2fr" }, fontSize: { tiny: ["9px", "1"] } } } };`,
  },
};

for (const [title, files] of Object.entries(STYLESHEETS)) {
  test(`version 4: ${title}`, async () => {
    const directory = writeProject(files, "tailwindcss");
    const tailwind = await loadVersion4(join(directory, "app.css"));
    await assertAgreement(directory, sampleClasses(tailwind.listClasses(), tailwind.listVariants()), (names) => names.filter(tailwind.isCompiled));
  });
}

for (const prefix of ["", "tw-"]) {
  test(`version 3: presets and plugins, with the prefix "${prefix}"`, async () => {
    const directory = writeProject(
      {
        "preset.js": `module.exports = { theme: { borderRadius: { card: "9px", DEFAULT: "2px" }, extend: { spacing: { gutter: "3px" } } } };`,
        "tailwind.config.js": `const plugin = require("tailwindcss/plugin"), colors = require("tailwindcss/colors");
          module.exports = { prefix: "${prefix}", content: ["*.tsx"], presets: [require("./preset.js")],
            theme: { colors: { gray: colors.zinc, brand: { DEFAULT: "#f00", deep: "#00f" } }, extend: { screens: { wide: { min: "99rem" } }, data: { on: "on" } } },
            plugins: [require("tailwindcss-animate"), require("@tailwindcss/forms")({ strategy: "class" }),
              plugin(function ({ addUtilities }) { const rules = { ".drag-none": { top: "0" } }; addUtilities(rules); })] };`,
      },
      "tailwindcss-3",
    );
    const config = require("tailwindcss-3/resolveConfig")(require(join(directory, "tailwind.config.js")));
    const context = require("tailwindcss-3/lib/lib/setupContextUtils").createContext(config);
    const { generateRules } = require("tailwindcss-3/lib/lib/generateRules");
    const variants = context.getVariants().flatMap(({ name, values }: any) => (values.length > 0 ? values.map((value: string) => `${name}-${value}`) : [name]));
    await assertAgreement(directory, sampleClasses(context.getClassList(), variants), (names) => names.filter((name) => generateRules(new Set([name]), context).length > 0));
  });
}

test("version 4: a prefix is required", async () => {
  const directory = writeProject({ "app.css": '@import "tailwindcss" prefix(tw);' }, "tailwindcss");
  const { reported } = await checkClasses(directory, ["tw:hover:flex", "hover:flex", "tw:group"]);
  assert.deepEqual([...reported], [["hover:flex", "Did you mean tw:hover:flex?"]]);
});

test("the project's own classes, and those of the stylesheets that its scripts import, are defined", async () => {
  const files = {
    "app.css": '@import "tailwindcss"; .text-fancy { top: 0 }',
    "card.module.scss": ".top { &-banner { top: 0 } } @each $tone in a, b { .bg-tone-#{$tone} { top: 0 } }",
    "main.ts": 'import "grid/grid.css"; document.querySelector(".list-entry");',
    "node_modules/grid/package.json": '{ "name": "grid" }',
    "node_modules/grid/grid.css": ".col-md-6 { top: 0 }",
  };
  const { reported } = await checkClasses(writeProject(files, "tailwindcss"), ["text-fancy", "top-banner", "bg-tone-a", "list-entry", "col-md-6", "col-md-7"]);
  assert.deepEqual([...reported.keys()], ["col-md-7"]);
});

test("each application of a workspace has its own classes, also from a shared stylesheet", async () => {
  const files = {
    "shared/theme.css": '@import "tailwindcss"; @theme { --color-shared: red }',
    "shop/package.json": "{}",
    "shop/main.ts": 'import "../shared/theme.css";',
    "blog/package.json": "{}",
    "blog/app.css": '@import "tailwindcss"; @theme { --color-blog: red }',
  };
  const directory = writeProject(files, "tailwindcss");
  const listReported = async (filename: string) => [...(await checkClasses(directory, ["bg-shared", "bg-blog", "bg-other"], filename)).reported.keys()];
  assert.deepEqual(await listReported("shop/page.tsx"), ["bg-blog", "bg-other"]);
  assert.ok((await listReported("blog/page.tsx")).includes("bg-other"));
});

const UNREADABLE_SETUPS: Record<string, Files> = {
  "a package that is not installed": { "app.css": '@import "tailwindcss"; @import "absent-kit";' },
  "a plugin that computes its classes": { "app.css": '@import "tailwindcss"; @plugin "./plugin.js";', "plugin.js": "export default ({ addUtilities }) => addUtilities(loadRules());" },
  "a computed scale": { "app.css": '@import "tailwindcss"; @config "./config.js";', "config.js": "export default { theme: { extend: { colors: { ...loadColors() } } } };" },
  "a remote stylesheet": { "app.css": '@import "tailwindcss";', "index.html": '<link rel="stylesheet" href="https://kit.invalid/kit.css">' },
};

for (const [title, files] of Object.entries(UNREADABLE_SETUPS)) {
  test(`${title} leaves a class unchecked`, async () => {
    const { reported, stdout } = await checkClasses(writeProject(files, "tailwindcss"), ["flex", "bg-surface"]);
    assert.equal(reported.size, 0);
    assert.match(stdout, /1 class name was not checked.*bg-surface/);
  });
}
