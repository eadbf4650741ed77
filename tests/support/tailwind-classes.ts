// Tailwind's own verdict on a class, and seeded mistakes in classes.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Random } from "./random.ts";

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
const INVENTED_KEYS = ["surface-raised", "danger", "brand-500", "huge", "gray-550", "md", "1.3", "subtle", "13"];

function resolveStylesheet(specifier: string, base: string): string {
  if (specifier.startsWith(".")) return join(base, specifier);
  const searchPaths = createRequire(join(base, "index.js")).resolve.paths(specifier)!;
  const path = searchPaths.map((directory) => join(directory, specifier)).find(existsSync)!;
  if (path.endsWith(".css")) return path;
  const manifest = JSON.parse(readFileSync(join(path, "package.json"), "utf8"));
  return join(path, manifest.exports?.["."]?.style ?? manifest.style);
}

const listVariantNames = ({ name, values, hasDash }: any): string[] => (values.length > 0 ? values.map((value: string) => `${name}${hasDash ? "-" : ""}${value}`) : [name]);

/** Loads the root stylesheet at `path` with the Tailwind 4 that it resolves. */
export async function loadVersion4(path: string): Promise<{ isCompiled(name: string): boolean; listClasses(): string[]; listVariants(): string[] }> {
  // oxlint-disable-next-line no-underscore-dangle -- the name is Tailwind's
  const system = await createRequire(path)("tailwindcss").__unstable__loadDesignSystem(readFileSync(path, "utf8"), {
    base: dirname(path),
    async loadStylesheet(specifier: string, base: string) {
      const importedPath = resolveStylesheet(specifier, base);
      return { path: importedPath, base: dirname(importedPath), content: readFileSync(importedPath, "utf8") };
    },
    async loadModule(specifier: string, base: string) {
      const modulePath = createRequire(join(base, "index.js")).resolve(specifier);
      return { path: modulePath, base: dirname(modulePath), module: (await import(pathToFileURL(modulePath).href)).default };
    },
  });
  return {
    isCompiled: (name) => Boolean(system.candidatesToCss([name])[0]),
    listClasses: () => system.getClassList().map(([name]: [string]) => name),
    listVariants: () => system.getVariants().flatMap(listVariantNames),
  };
}

/** Makes one typo outside brackets, or replaces the key with an invented one. */
export function mutateClass(name: string, random: Random): string {
  const outside = name.replaceAll(/\[.*\]|\(.*\)/g, (text) => " ".repeat(text.length));
  const indices = Array.from(outside.matchAll(/[a-z]/g), (match) => match.index);
  if (indices.length === 0) return name;
  const index = random.pick(indices);
  const splice = (count: number, text: string) => name.slice(0, index) + text + name.slice(index + count);
  return random.pick([
    () => splice(1, ""),
    () => splice(0, random.pick(LETTERS)),
    () => splice(1, random.pick(LETTERS)),
    () => (indices.includes(index + 1) ? splice(2, name[index + 1] + name[index]) : splice(0, name[index])),
    () => name.replace(/(?<=(^|:)-?[a-z]+-)[a-z\d./-]+$/, random.pick(INVENTED_KEYS)),
  ])();
}

/** A page whose line `index + 1` has only the class `names[index]`. */
export const renderClassPage = (names: string[]): string => names.map((name) => `cn(${name.includes('"') ? `'${name}'` : `"${name}"`});\n`).join("");

/** The `unknown_class` findings in the output of `check --format json`. */
export const listClassFindings = (stdout: string): { file: string; line: number; message: string; suggestion?: string }[] =>
  JSON.parse(stdout).findings.filter(({ rule }: { rule: string }) => rule === "unknown_class");
