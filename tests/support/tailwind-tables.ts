// Generates the tables of Tailwind's built-in utilities by probing the installed compilers. Run it after upgrading them.
// core/crates/tokens/src/tailwind/classes/table.rs describes the format.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { __unstable__loadDesignSystem as loadDesignSystem } from "tailwindcss";

const require = createRequire(import.meta.url);
const OUTPUT_DIRECTORY = join(import.meta.dirname, "../../core/crates/tokens/src/tailwind/classes");

/** Maps each root, property and set of flags to the values that they accept. */
class Table {
  #values = new Map<string, Set<string>>();

  add(root: string, property: string, flags: string[], value: string): void {
    this.#values.getOrInsertComputed(JSON.stringify([root, property, flags]), () => new Set()).add(value);
  }

  format(): string {
    const rootsByValues = new Map<string, string[]>();
    for (const [key, values] of this.#values) {
      const [root, property, flags] = JSON.parse(key);
      rootsByValues.getOrInsert([...flags, ...values].join(" "), []).push(property ? `${root}=${property}` : root);
    }
    return [...rootsByValues].map(([values, roots]) => `${roots.join(" ")}: ${values}\n`).join("");
  }
}

/** Splits a static class after its first word, so that related classes share a line. */
function splitStaticClass(name: string): [string, string] {
  const index = name.indexOf("-", 1);
  return index < 0 ? [name, "."] : [name.slice(0, index), name.slice(index + 1)];
}

function findMainProperty(css: string): string {
  const properties = Array.from(css.split("@property")[0].matchAll(/^\s*([\w-]+): /gm), (match) => match[1]);
  // A border's width also sets its style.
  const mainProperty = /^(border|outline).*-style$/.test(properties[0]) ? properties.find((name) => name.endsWith("-width")) : undefined;
  const property = mainProperty ?? properties.find((name) => !name.startsWith("-")) ?? properties.find((name) => name !== "--tw-sort") ?? "";
  return property.replace(/^--tw-(inset-)?(ring|shadow).*/, "box-shadow").replace(/^--tw-gradient.*/, "background-image");
}

async function generateVersion4(): Promise<string> {
  const source = readFileSync(require.resolve("tailwindcss"), "utf8");
  const listLiterals = (pattern: RegExp) => [...new Set(source.matchAll(pattern).map((match) => match[1]))];
  const namespaces = listLiterals(/"(--(?!tw-)[a-z]+(?:-[a-z]+)*)"/g);
  const keyedTheme = namespaces.map((namespace, index) => `${namespace}-probe${index}: 1px;`).join("");
  const [empty, spaced, keyed] = await Promise.all(["", "--spacing: 1px;", `--spacing: 1px; ${keyedTheme}`].map((theme) => loadDesignSystem(`@theme { ${theme} }`)));
  const table = new Table();
  const probe = (system: typeof empty, root: string, key: string, value: string): boolean => {
    const name = key ? `${root}-${key}` : root;
    const compile = (candidate: string) => system.candidatesToCss([candidate])[0];
    const css = compile(name);
    if (!css) return false;
    const isFraction = value.startsWith("#") && compile(`${root}-1/2`) && !compile(`${name}/[0.5]`);
    const modifier = compile(`${name}/probe`) ? ["/any"] : !isFraction && compile(`${name}/50`) ? ["/number"] : [];
    table.add(root, findMainProperty(css), [...(compile(`-${name}`) ? ["-"] : []), ...modifier], value);
    return true;
  };

  const functionalRoots = empty.utilities.keys("functional").filter((root) => !root.startsWith("-"));
  const staticNames = new Set([...empty.utilities.keys("static"), ...empty.getClassList().map(([name]) => name)]);
  const words = listLiterals(/["{,]([a-z]+(?:-[a-z]+){0,2})(?=[":])/g);
  const listWordClasses = (root: string) => [root, ...words.map((word) => `${root}-${word}`)].filter((name) => empty.candidatesToCss([name])[0]);
  for (const name of functionalRoots.flatMap(listWordClasses)) staticNames.add(name);
  const rootsByLength = functionalRoots.toSorted((left, right) => right.length - left.length);
  for (const name of staticNames) {
    if (name.startsWith("-") && staticNames.has(name.slice(1))) continue;
    const root = rootsByLength.find((candidate) => name === candidate || name.startsWith(`${candidate}-`));
    const [prefix, key] = root ? [root, name.slice(root.length + 1) || "."] : splitStaticClass(name);
    if (!root || !/^[\d./%]+$/.test(key) || key === ".") probe(empty, prefix, key === "." ? "" : key, key);
  }
  for (const root of functionalRoots) {
    const usedNamespaces = namespaces.filter((namespace, index) => probe(keyed, root, `probe${index}`, namespace));
    for (const namespace of usedNamespaces) {
      if (!empty.candidatesToCss([root])[0]) probe(await loadDesignSystem(`@theme { ${namespace}: 1px; }`), root, "", `.${namespace}`);
    }
    const numberProbes = [[empty, "1.37", "#number"], [empty, "1.25", "#quarter"], [spaced, "1.25", "#spacing"]] as const;
    const numberType = numberProbes.find(([system, key, value]) => probe(system, root, key, value))?.[2];
    if (numberType === undefined || numberType === "#spacing") probe(empty, root, "37", "#integer");
    probe(empty, root, "57%", "#percentage");
    if (empty.candidatesToCss([`${root}-3/7`])[0]?.match(/3 ?\/ ?7/)) probe(empty, root, "3/7", "#fraction");
    const findProperty = (key: string) => findMainProperty(empty.candidatesToCss([`${root}-${key}`])[0] ?? "");
    probe(empty, root, "[3px]", "[]");
    if (findProperty("[red]") !== findProperty("[3px]")) probe(empty, root, "[red]", "[color]");
  }
  const variants = [...empty.variants.entries()].filter(([, { kind }]) => kind === "static").map(([name]) => name);
  return `@variants: ${variants.join(" ")}\n${table.format()}`;
}

function ignore(): void {}

function generateVersion3(): string {
  const { corePlugins, variantPlugins } = require("tailwindcss-3/lib/corePlugins");
  const [table, variants] = [new Table(), new Set<string>()];
  const addStaticClasses = (rules: object) => {
    const selectors = [rules].flat().flatMap(Object.keys);
    for (const [, name] of selectors.join(" ").matchAll(/(?:^| )\.([\w-]+)/g)) table.add(splitStaticClass(name)[0], "", [], splitStaticClass(name)[1]);
  };
  const matchUtilities = (utilities: object, { values = {}, type, supportsNegativeValues, modifiers }: any = {}) => {
    const flags = [...(supportsNegativeValues ? ["-"] : []), ...(modifiers || [type].flat().includes("color") ? ["/number"] : [])];
    const keys = Object.keys(values).map((key) => (key === "DEFAULT" ? "." : key));
    for (const root of Object.keys(utilities)) {
      const bareKeys = keys.filter((key) => key.startsWith("--") && !/Color|^--transition[DT]/.test(key)).map((key) => `.${key}`);
      for (const key of [...keys, ...bareKeys, "[]"]) table.add(root, "", flags, key);
    }
  };
  const api = {
    addUtilities: addStaticClasses,
    addComponents: addStaticClasses,
    matchUtilities,
    addVariant: (name: string) => variants.add(name),
    theme: (path: string, fallback: unknown) => (/\.|^(screens|container|keyframes)$/.test(path) ? fallback ?? {} : { [`--${path}`]: "1" }),
    config: (_: string, fallback: unknown) => fallback ?? {},
    prefix: (selector: string) => selector,
    corePlugins: () => true,
    addBase: ignore,
    addDefaults: ignore,
    matchVariant: ignore,
  };
  const { preflight: _preflight, ...utilityPlugins } = corePlugins;
  for (const plugin of Object.values<any>({ ...utilityPlugins, ...variantPlugins })) plugin(api);

  const scaleHelpers = { theme: (path: string) => (path.includes(".") ? "1" : { [`--${path}`]: "1" }), breakpoints: () => ({ "screen---screens": "1" }) };
  const { colors: _colors, keyframes: _keyframes, ...scales } = require("tailwindcss-3/stubs/config.full.js").theme;
  const scaleLines = Object.entries<any>(scales).map(([name, scale]) => {
    const keys = Object.keys(typeof scale === "function" ? scale(scaleHelpers) : scale);
    return `--${name}: ${keys.map((key) => (key === "DEFAULT" ? "." : key)).join(" ")}`.trimEnd();
  });
  const baseVariants = [...variants].filter((name) => !/^(group|peer)-/.test(name));
  return `@variants: ${baseVariants.join(" ")}\n${table.format()}${scaleLines.filter((line) => !line.endsWith(":")).join("\n")}\n`;
}

writeFileSync(join(OUTPUT_DIRECTORY, "version-3.txt"), generateVersion3());
writeFileSync(join(OUTPUT_DIRECTORY, "version-4.txt"), await generateVersion4());
