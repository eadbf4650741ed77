// Differential tests of Sass, Less and vanilla-extract against their own output. Set CSS_SEED for other inputs.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as sass from "sass";
import { writeTempDirectory } from "./support/fixtures.ts";
import { ROOT } from "./support/index.ts";
import { Random } from "./support/random.ts";
import { formatFiles, listTokens, type ListedToken } from "./support/token-list.ts";

type Files = Record<string, string>;
type Dialect = "sass1" | "sass2" | "less";
type ValueType = "length" | "number" | "color" | "other";

const SEED = Number(process.env.CSS_SEED ?? 4_103);
const CASE_COUNT = 20;
const require = createRequire(import.meta.url);
const SASS_OPTIONS = { logger: sass.Logger.silent };
const SASS_HEADER = ["math", "map", "list", "color", "string", "meta"].map((name) => `@use "sass:${name}";`).join(" ");

/** Generates expressions over the variables that it has declared. */
class ExpressionGenerator {
  readonly variables: Record<ValueType, string[]> = { length: [], number: [], color: [], other: [] };
  readonly #random: Random;
  readonly #dialect: Dialect;

  constructor(random: Random, dialect: Dialect) {
    this.#random = random;
    this.#dialect = dialect;
  }

  generate(type: ValueType, depth = 0): string {
    const random = this.#random;
    const variables = this.variables[type];
    const [length, number, color] = (["length", "number", "color"] as const).map((operandType) => () => this.generate(operandType, depth + 1));
    const percentage = (): string => `${5 + random.nextInt(20)}%`;
    const literals: Record<ValueType, string[]> = {
      length: ["4px", "10px", "1.5px", "24px"],
      number: ["2", ".5", "3", "1.25"],
      color: ["#0a58ca", "#E83", "teal", "rgb(200, 40, 90)", "hsl(140, 60%, 40%)", "rgba(20, 90, 160, .5)"],
      other: ['"Open Sans", sans-serif', "cubic-bezier(.4, 0, .2, 1)", "0 -1px 2px", "url(//cdn.example/a.png)", "150ms ease-in"],
    };
    if (depth > 1 || random.nextInt(3) === 0) return random.pick(variables.length > 0 && random.nextInt(3) > 0 ? variables : literals[type]);
    const shared: Record<ValueType, (() => string)[]> = {
      length: [() => `${length()} * ${number()}`, () => `(${length()} + ${length()})`, () => `${length()} - ${length()}`, () => `-(${length()})`, () => `ceil(${length()})`],
      number: [() => `(${number()} + ${number()})`, () => `${number()} * 2`, () => `abs(${number()})`],
      color: [() => `mix(${color()}, ${color()}, ${percentage()})`],
      other: [() => `0 (${length()}) (${length()}) ${color()}`, () => `calc(100% - ${random.pick(["3px", ...this.variables.length])} * 2)`, () => `percentage(${number()})`, () => `linear-gradient(to right, ${color()} 0%, ${color()})`],
    };
    // Sass 2 has neither the division operator nor these functions.
    if (this.#dialect !== "sass2") {
      shared.length.push(() => `(${length()} / 4)`);
      shared.color.push(...["darken", "lighten", "desaturate"].map((name) => () => `${name}(${color()}, ${percentage()})`));
    }
    const specific: Record<"sass" | "less", Record<ValueType, (() => string)[]>> = {
      sass: {
        length: [() => `math.div(${length()}, 8)`, () => `double(${length()})`,
          () => `meta.call(meta.get-function("double"), ${length()})`, () => `list.nth((${length()}, ${length()}), -1)`, () => `math.max(${length()}, 6px)`, () => `if(${number()} > 1 and not false, ${length()}, ${length()})`],
        number: [() => `math.div(${length()}, 2px)`, () => `(${number()} % 2)`, () => `map.get((a: (b: ${number()})), a, b)`, () => 'string.length("four")'],
        color: [() => `rgba(${color()}, .25)`, () => `color.scale(${color()}, $lightness: -${percentage()})`, () => `color.adjust(${color()}, $hue: 30deg)`, () => `color.change(${color()}, $alpha: .5)`],
        other: [() => `"size-#{${length()}}"`, () => `#{${number()}}rem/1.5 serif`, () => `${random.pick(["16", ...this.variables.number])} / 9`, () => `math.round(color.channel(${color()}, "lightness", $space: hsl) + 0.013%)`, () => `string.unquote("a" + "-b")`, () => `list.append(1px 2px, ${length()})`, () => `to-rem(${length()}, $base: 10px)`],
      },
      less: {
        length: [() => `unit(${number()}, px)`, () => `round(${length()}, 1)`],
        number: [() => `unit(${length()})`],
        color: [() => `fade(${color()}, ${percentage()})`, () => `spin(${color()}, 30)`, () => `tint(${color()}, ${percentage()})`, () => `shade(${color()}, ${percentage()})`, () => `fadeout(${color()}, 10%)`],
        other: [() => `~"size-@{${random.pick(["prefix", ...this.variables.length.map((name) => name.slice(1))])}}"`, () => "12px/1.5 serif", () => 'e("a-b")'],
      },
    };
    return random.pick([...shared[type], ...specific[this.#dialect === "less" ? "less" : "sass"][type]])();
  }

  /** Declares `count` variables whose names start with `stem`. */
  declare(stem: string, count: number, flag = ""): string {
    return Array.from({ length: count }, (_, index) => {
      const type = index === 0 ? "length" : this.#random.pick(["length", "number", "color", "color", "other"] as const);
      const [name, expression] = [`${this.#dialect === "less" ? "@" : "$"}${stem}-${index}`, this.generate(type)];
      this.variables[type].push(name);
      return `${name}: ${expression}${flag};${this.#random.pick(["", " // it's; a comment {", " /* } */"])}`;
    }).join("\n");
  }
}

/** Splits a value into words and numbers, with each color as its channels, so that notations compare equal. */
function normalizeValues(values: string[]): (string | number)[][] {
  const colorPattern = /#[\da-f]{3,8}\b|(?:rgb|hsl)a?\([^()]*\)|\b(?:teal|black|white|gray)\b/gi;
  const colors = values.join(" ").match(colorPattern) ?? [];
  const rules = colors.map((color) => `a { b: ${["red", "green", "blue"].map((name) => `color.channel(${color}, "${name}", $space: rgb)`).join(" ")} color.alpha(${color}) * 100 }`);
  const channels = sass.compileString(`${SASS_HEADER}${rules.join("\n")}`, SASS_OPTIONS).css.matchAll(/b: (.*);/g);
  return values.map((value) => value.replaceAll(colorPattern, () => `color(${channels.next().value![1]})`).match(/-?[\d.]+|[a-z%]+|\S/gi)!.map((word) => (/\d/.test(word) ? Number(word) : word)));
}

function assertSameValues(pairs: { name: string; actual?: string; expected: string }[], files: Files): void {
  for (const { name, actual } of pairs) assert.ok(actual, `${name} is not a token${formatFiles(files)}`);
  const [actualWords, expectedWords] = [normalizeValues(pairs.map(({ actual }) => actual!)), normalizeValues(pairs.map(({ expected }) => expected))];
  for (const [index, { name, actual, expected }] of pairs.entries()) {
    // Less rounds a color's channels to integers, and a floating-point error decides the direction of a half.
    const tolerance = expectedWords[index].includes("color") ? ("index.less" in files ? 1.1 : 0.1) : 1e-6;
    const isSameWord = (word: string | number, other: string | number): boolean => word === other || Math.abs(Number(word) - Number(other)) < tolerance;
    const isSame = actualWords[index].length === expectedWords[index].length && actualWords[index].every((word, wordIndex) => isSameWord(word, expectedWords[index][wordIndex]));
    assert.ok(isSame, `${name}: ${actual} is not ${expected}${formatFiles(files)}`);
  }
}

/** Compares the tokens with `css`, which has the output of the case and a `probe` declaration for each of `names`. */
function assertMatchesOutput(tokens: Map<string, ListedToken>, css: string, names: string[], files: Files): void {
  const probes = css.matchAll(/probe: (.*);/g).map(([, expected], index) => ({ name: names[index], actual: tokens.get(names[index])?.value, expected })).toArray();
  assert.equal(probes.length, names.length);
  const properties = css.matchAll(/^(:root|\[data-theme=(\w+)\]) \{([^}]*)\}/gm).flatMap(([, , theme, body]) =>
    body.matchAll(/(--[\w-]+): (.*);/g).map(([, name, expected]) => ({ name, actual: tokens.get(name)?.themes[theme] ?? tokens.get(name)?.value, expected })),
  ).toArray();
  assert.deepEqual(new Set(tokens.keys().filter((name) => name.startsWith("--"))), new Set(properties.map(({ name }) => name)), formatFiles(files));
  assertSameValues([...probes, ...properties], files);
}

function generateSassCase(random: Random, majorVersion: 1 | 2): { files: Files; names: string[] } {
  const generator = new ExpressionGenerator(random, `sass${majorVersion}`);
  const helpers = `${SASS_HEADER}
    @function double($size) { $sum: 0; @for $i from 1 through 2 { $sum: $sum + $size; } @return $sum; }
    @function to-rem($size, $base: 16px) { @if $size == 0px { @return 0; } @else if $base > 0 { @return 1rem * math.div($size, $base); } }
    @mixin theme($name) { [data-theme=#{$name}] { @content; } }
    @mixin emit($map, $prefix) {
      @each $key, $value in $map {
        @if type-of($value) == map { @include emit($value, "#{$prefix}-#{$key}"); } @else { --#{$prefix}-#{$key}: #{$value}; }
      }
    }`;
  const base = `${SASS_HEADER} @use "helpers" as *;\n$prefix: "ui" !default;\n${generator.declare("base", 10, " !default")}`;
  const load = random.pick(['@use "base" as *;', '@use "base" as * with ($base-0: 7px, $prefix: acme);', '@use "api" as * with ($base-0: 9px);', '$base-0: 5px;\n@import "base";']);
  const generateColor = (): string => generator.generate("color");
  const index = `${SASS_HEADER} @use "helpers" as *;\n${load}\n${generator.declare("own", 10)}
    $palette: map.merge(("link": ${generateColor()}, gray: (100: ${generateColor()}, 200: ${generateColor()})), ("text": ${generateColor()},));
    $steps: ();
    @for $i from ${1 + random.nextInt(3)} ${random.pick(["to", "through"])} ${random.pick([0, 5])} { $steps: map.set($steps, s#{$i}, $i * $own-0); }
    :root {
      @include emit($palette, $prefix);
      @include emit($prefix: space, $map: $steps);
      $count: 2;
      @while $count > 0 { #{"--w" + $count}: ${generator.generate("length")}; $count: $count - 1; }
      --literal: 1px + 2px; --other: #{${generator.generate("other")}};
    }
    @each $name in dark, dim { @include theme($name) { --#{$prefix}-link: #{${generateColor()}}; } }
    .card { --private: 1px; $own-0: 99px; }`;
  const manifest = JSON.stringify({ devDependencies: { sass: `^${majorVersion}.0.0` } });
  const files = { "package.json": manifest, "index.scss": index, "_base.scss": base, "_helpers.scss": helpers, "api/_index.scss": '@forward "../base";' };
  return { files, names: [...Object.values(generator.variables).flat(), "$palette.link", "$palette.gray.200", "$palette.text"] };
}

test("Sass variables, maps and custom properties have the values that Sass outputs", async () => {
  const random = new Random(SEED);
  for (let index = 0; index < CASE_COUNT; index++) {
    const [majorVersion, compiler] = index % 2 === 0 ? [1 as const, require("sass-1")] : [2 as const, sass];
    const { files, names } = generateSassCase(random, majorVersion);
    const directory = writeTempDirectory(files);
    const { tokens, problems } = await listTokens(join(directory, "index.scss"));
    assert.deepEqual(problems, [], `${problems}${formatFiles(files)}`);
    const probes = names.map((name) => `a { probe: ${tokens.get(name)?.write ?? name}; }`).join("\n");
    const { css } = compiler.compileString(`${files["index.scss"]}\n${probes}`, { logger: compiler.Logger.silent, loadPaths: [directory] });
    assertMatchesOutput(tokens, css, names, files);
  }
});

function generateLessCase(random: Random): { files: Files; names: string[] } {
  const generator = new ExpressionGenerator(random, "less");
  const base = `@prefix: ui;\n${generator.declare("base", 10)}`;
  const pickColor = (): string => random.pick(["@prefix-color", ...generator.variables.color]);
  const statements = [
    `@import ${random.pick(['"base"', '"./base.less"', '(reference) "base"'])};`,
    // A variable has its last value, wherever it is used.
    random.pick(["", "@base-0: 7px;"]),
    `@prefix-color: #123456;\n${generator.declare("own", 10)}`,
    `@palette: { link: ${pickColor()}; text: ${generator.generate("color")}; }\n@name: "own-0";\n@indirect: @@name;`,
    `:root { --@{prefix}-link: ${pickColor()}; --gap: @own-0; --plain: 1px solid; }`,
    `[data-theme=dark] { --gap: @own-0; @base-0: 11px; }`,
  ];
  const names = [...Object.values(generator.variables).flat(), "@palette.link", "@palette.text", "@indirect"];
  const rotation = random.nextInt(3);
  return { files: { "index.less": [...statements.slice(rotation, 3), ...statements.slice(0, rotation), ...statements.slice(3)].join("\n"), "base.less": base }, names };
}

test("Less variables, maps and custom properties have the values that Less outputs", async () => {
  const random = new Random(SEED);
  for (let index = 0; index < CASE_COUNT; index++) {
    const { files, names } = generateLessCase(random);
    const filename = join(writeTempDirectory(files), "index.less");
    const { tokens, problems } = await listTokens(filename);
    assert.deepEqual(problems, [], `${problems}${formatFiles(files)}`);
    const probes = names.map((name) => `a { probe: ${tokens.get(name)?.write ?? name}; }`).join("\n");
    const { css } = await require("less").render(`${files["index.less"]}\n${probes}`, { filename });
    assertMatchesOutput(tokens, css, names, files);
  }
});

function generateVanillaExtractModule(random: Random): string {
  let valueCount = 1;
  const shape = ["color", "space"].map((group) => [group, ["link", "2", "x-large"].filter((key) => key === "link" || random.nextInt(2) === 0)] as const);
  const generateTree = (generateLeaf: (path: string) => string): string =>
    `{ ${shape.map(([group, keys]) => `${group}: { ${keys.map((key) => `"${key}": ${generateLeaf(`${group}-${key}`)}`).join(", ")} }`).join(", ")} }`;
  const generateValues = (): string => generateTree(() => random.pick([`"${valueCount++}px"`, "scale.unit", "`calc(${scale.unit} * 2)`"]));
  const contract = random.pick([
    `export const vars = createGlobalTheme(":root", ${generateValues()});`,
    `export const [themeClass, vars] = createTheme(${generateValues()});`,
    `export const vars = createThemeContract(${generateTree(() => "null")});\ncreateGlobalTheme(":root", vars, ${generateValues()});`,
    `export const vars = createGlobalThemeContract(${generateTree((path) => `"ui-${path}"`)});\ncreateGlobalTheme("html", vars, ${generateValues()});`,
    `export const vars = createGlobalThemeContract(${generateTree(() => "null")}, (_, path) => \`ui-\${path.join("-")}\`);\ncreateGlobalTheme(":root", vars, ${generateValues()});`,
  ]);
  const darkTheme = random.pick([
    `export const darkTheme = createTheme(vars, ${generateValues()});`,
    `createGlobalTheme('[data-theme="dark"]', vars, ${generateValues()});`,
    `globalStyle(":root", { "@media": { "(prefers-color-scheme: dark)": { vars: assignVars(vars, ${generateValues()}) } } });`,
  ]);
  return `import { assignVars, createGlobalTheme, createGlobalThemeContract, createTheme, createThemeContract, globalStyle } from "@vanilla-extract/css";
    export const scale = createGlobalTheme(":root", { unit: "100px" });\n${contract}\n${darkTheme}`;
}

test("vanilla-extract's themes have the values that it outputs", async () => {
  const { setAdapter, mockAdapter } = await import("@vanilla-extract/css/adapter");
  const { setFileScope, endFileScope } = await import("@vanilla-extract/css/fileScope");
  const random = new Random(SEED);
  for (let index = 0; index < CASE_COUNT; index++) {
    const files = { "theme.css.mjs": generateVanillaExtractModule(random) };
    const directory = writeTempDirectory(files);
    const { tokens, problems } = await listTokens(join(directory, "theme.css.mjs"));
    assert.deepEqual(problems, [], `${problems}${formatFiles(files)}`);

    // Each block is the `vars` of one theme: the scale, the default theme and the dark theme.
    const blocks: Record<string, string>[] = [];
    setAdapter({ ...mockAdapter, appendCss: ({ rule }: any) => blocks.push(rule.vars ?? Object.values<any>(rule["@media"])[0].vars) });
    symlinkSync(join(ROOT, "tests/node_modules"), join(directory, "node_modules"), "junction");
    setFileScope("theme.css.mjs");
    const exports = await import(pathToFileURL(join(directory, "theme.css.mjs")).href);
    endFileScope();
    const actual = tokens.values().map(({ write, value, themes }) => {
      const reference = write!.match(/[\w-]+/g)!.reduce((object, key) => object[key], exports);
      return [reference, [value, themes.dark ?? value]];
    });
    const resolveValue = (value: string): string => value.replace(exports.scale.unit, "100px");
    const expected = Object.entries({ ...blocks[0], ...blocks[1] }).map(([reference, value]) => [reference, [value, blocks[2][reference] ?? value].map(resolveValue)]);
    assert.deepEqual(Object.fromEntries(actual), Object.fromEntries(expected), formatFiles(files));
  }
});
