// Compares generated token files with the output of Terrazzo, Style Dictionary and Tokens Studio's transforms.
import { join } from "node:path";
import { test } from "node:test";
import JSON5 from "json5";
import YAML from "yaml";
import { assertSameValues, createGenerator, type Generator, listTokens, nestByName, selectValues, type Values, writeTokenFiles } from "./support/generated-tokens.ts";
import { formatWithTerrazzo, parseWithTerrazzo, runStyleDictionary } from "./support/token-compilers.ts";

const SEEDS = [1, 2, 3, 4, 5, 6];

type ValueFactory = (aliasOr: (type: string) => unknown) => unknown;

/**
 * Returns a function that generates the token at an index of `types`. A token aliases only earlier tokens of the
 * required type, so aliases have no cycles in any theme.
 */
function createTokenFactory(random: Generator, types: string[], factories: Record<string, ValueFactory>) {
  const names = types.map((type, index) => `${type}.group${index % 3}.token${index}`);
  const generateValue = (index: number, type: string): unknown => {
    const targets = names.filter((_, other) => other < index && types[other] === type);
    return targets.length > 0 && random.nextInteger(3) === 0 ? `{${random.pickItem(targets)}}` : factories[type]((part) => generateValue(index, part));
  };
  return { names, generateValue: (index: number) => generateValue(index, types[index]) };
}

/** Generates a set with all of `names`, or with a random part of them. */
function generateSet(random: Generator, names: string[], generateToken: (index: number) => object, isComplete = false): any {
  const indices = [...names.keys()].filter(() => isComplete || random.nextInteger(3) === 0);
  return nestByName(Object.fromEntries(indices.map((index) => [names[index], generateToken(index)])));
}

function createDtcgFactories({ nextInteger, pickItem }: Generator): Record<string, ValueFactory> {
  const nextUnit = (): number => nextInteger(101) / 100;
  const colors = [
    () => ({ colorSpace: pickItem(["srgb", "srgb-linear", "display-p3", "rec2020", "xyz-d65"]), components: [nextUnit(), nextUnit(), nextUnit()] }),
    () => ({ colorSpace: pickItem(["hsl", "hwb"]), components: [nextInteger(360), nextInteger(50), nextInteger(50)] }),
    () => ({ colorSpace: "oklch", components: [nextUnit(), nextInteger(20) / 100, nextInteger(360)] }),
    () => ({ colorSpace: "lab", components: [nextInteger(100), nextInteger(60) - 30, nextInteger(60) - 30] }),
  ];
  const generateShadow: ValueFactory = (part) => ({
    color: part("color"), offsetX: part("dimension"), offsetY: part("dimension"), blur: part("dimension"), spread: part("dimension"), inset: pickItem([true, false]),
  });
  return {
    color: () => ({ ...pickItem(colors)(), alpha: pickItem([1, 1, 0.25]) }),
    dimension: () => ({ value: (nextInteger(64) + 1) / 4, unit: pickItem(["px", "rem"]) }),
    duration: () => ({ value: nextInteger(500) + 1, unit: "ms" }),
    number: () => nextInteger(30) / 10,
    fontWeight: () => pickItem(["thin", "extra-light", "book", "semi-bold", "heavy", "ultra-black", 450]),
    fontFamily: () => pickItem(["Inter", ["Open Sans", "sans-serif"]]),
    cubicBezier: () => [nextUnit(), nextUnit(), nextUnit(), nextUnit()],
    border: (part) => ({ width: part("dimension"), style: pickItem(["solid", "dotted"]), color: part("color") }),
    // Always a list, because Terrazzo does not let a single shadow override one.
    shadow: (part) => Array.from({ length: nextInteger(2) + 1 }, () => generateShadow(part)),
    gradient: (part) => [{ color: part("color"), position: nextUnit() }, { color: part("color"), position: 1 }],
    typography: (part) => ({
      fontFamily: part("fontFamily"), fontSize: part("dimension"), fontWeight: part("fontWeight"), lineHeight: part("number"), letterSpacing: part("dimension"),
    }),
  };
}

for (const seed of SEEDS) {
  test(`every permutation of a DTCG resolver matches Terrazzo (seed ${seed})`, async (t) => {
    const random = createGenerator(seed);
    const factories = createDtcgFactories(random);
    const types = Array.from({ length: 60 }, () => random.pickItem([...Object.keys(factories), "color", "dimension"]));
    const { names, generateValue } = createTokenFactory(random, types, factories);
    const generateToken = (index: number) => ({ $type: types[index], $value: generateValue(index) });
    const files: Record<string, unknown> = { "base.json": generateSet(random, names, generateToken, true) };
    const addSource = (): object => {
      const [path, set] = [`sets/${Object.keys(files).length}.json`, generateSet(random, names, generateToken)];
      files[path] = set;
      return random.pickItem([{ $ref: path }, set]);
    };
    const contextNames = { theme: ["light", "dark", "dim"], density: ["roomy", "compact"] };
    const modifiers = Object.fromEntries(Object.entries(contextNames).map(([name, contexts]) => [
      name,
      { default: random.pickItem(contexts), contexts: Object.fromEntries(contexts.map((context) => [context, [addSource()]])) },
    ]));
    const sets = { base: { sources: [{ $ref: "base.json" }] }, overrides: { sources: [addSource(), addSource()] } };
    const order = ["#/sets/base", ...random.shuffleItems(["#/sets/overrides", "#/modifiers/theme", "#/modifiers/density"])];
    files["a.resolver.json"] = { version: "2025.10", sets, modifiers, resolutionOrder: order.map(($ref) => ({ $ref })) };

    const directory = writeTokenFiles(files);
    const { resolver } = await parseWithTerrazzo(join(directory, "a.resolver.json"));
    const tokens = await listTokens(t, directory, "a.resolver.json");
    for (const input of resolver.listPermutations!()) {
      const expected = Object.values(resolver.apply(input)).map((token) => [token.id, formatWithTerrazzo(token)]);
      const contexts = Object.entries(input).filter(([name, context]) => modifiers[name].default !== context).map(([, context]) => context);
      assertSameValues(selectValues(tokens, contexts), Object.fromEntries(expected), JSON.stringify(input));
    }
  });
}

const SERIALIZERS: Record<string, (tree: object) => string> = { json: JSON.stringify, json5: JSON5.stringify, yaml: YAML.stringify };

for (const seed of SEEDS) {
  test(`each brand matches Style Dictionary, in JSON, JSON5 and YAML (seed ${seed})`, async (t) => {
    const random = createGenerator(seed);
    const { nextInteger, pickItem } = random;
    const factories: Record<string, ValueFactory> = {
      color: () => pickItem([random.nextHexColor(), { r: nextInteger(250) + 5, g: nextInteger(255), b: nextInteger(255), a: 0.5 }]),
      dimension: () => `${nextInteger(40) + 1}${pickItem(["px", "rem"])}`,
      fontFamily: () => pickItem(["Inter", "Open Sans, serif", ["Fira Code", "monospace"]]),
      content: () => pickItem(["yes", "a: b", "it # is"]),
      outline: (part) => `${part("dimension")} solid`,
      border: (part) => ({ width: part("dimension"), style: "solid", color: random.nextHexColor() }),
    };
    const types = Array.from({ length: 40 }, () => pickItem(Object.keys(factories)));
    const { names, generateValue } = createTokenFactory(random, types, factories);
    const prefix = pickItem(["", "$"]);
    const generateToken = (index: number) => ({ [`${prefix}type`]: types[index], [`${prefix}value`]: generateValue(index) });
    const files: Record<string, string> = {};
    const addFile = (stem: string, tree: object): string => {
      const [extension, serialize] = pickItem(Object.entries(SERIALIZERS));
      files[`${stem}.${extension}`] = serialize(tree);
      return `${stem}.${extension}`;
    };
    const globals = addFile("tokens/globals/all", generateSet(random, names, generateToken, true));
    const brands = ["east", "north", "south"].map((brand) => [brand, addFile(`tokens/brands/${brand}/all`, generateSet(random, names, generateToken))]);

    const directory = writeTokenFiles(files);
    const tokens = await listTokens(t, directory, "tokens");
    for (const [brand, path] of brands) {
      assertSameValues(selectValues(tokens, [brand]), await runStyleDictionary(directory, [globals, path], "css"), brand);
    }
  });
}

function createStudioFactories(random: Generator): Record<string, ValueFactory> {
  const { nextInteger, pickItem } = random;
  const nextNumber = (): number => nextInteger(20) + 1;
  const generateLength = (type: string): ValueFactory => (part) => {
    const operand = part(type);
    const expressions = [`${operand} * 1.5`, `${operand} + ${nextNumber()} * 2`, `(${operand} + 3) / 4`, `roundTo(${operand} * 1.3, 1)`];
    return pickItem(/^[{\d]\S*$/.test(String(operand)) ? expressions : [operand]);
  };
  const withBaseCase = (factory: ValueFactory, baseCase: () => unknown): ValueFactory => (part) => (nextInteger(2) === 0 ? baseCase() : factory(part));
  return {
    color: () => random.nextHexColor(),
    spacing: withBaseCase(generateLength("spacing"), () => pickItem([nextNumber(), `${nextNumber()}`, `${nextNumber()}px`])),
    fontSizes: withBaseCase(generateLength("fontSizes"), () => `${nextNumber()}`),
    borderRadius: () => `${nextNumber()} ${nextNumber()}`,
    opacity: () => pickItem([`${nextNumber()}%`, 0.5]),
    lineHeights: () => pickItem([`1${nextInteger(9)}0%`, "1.25"]),
    letterSpacing: () => `${nextNumber()}%`,
    fontWeights: () => pickItem(["Regular", "Semi Bold", "ExtraBold", "Kräftig", "300"]),
    boxShadow: (part) => ({ x: nextInteger(4), y: `${nextNumber()}`, blur: part("spacing"), spread: 0, color: `rgba(${part("color")}, 0.2)`, type: pickItem(["dropShadow", "innerShadow"]) }),
    border: (part) => ({ width: part("spacing"), style: "solid", color: part("color") }),
  };
}

for (const seed of SEEDS) {
  test(`each theme of Tokens Studio matches its transforms (seed ${seed})`, async (t) => {
    const random = createGenerator(seed);
    const { nextInteger, pickItem } = random;
    const factories = createStudioFactories(random);
    const types = Array.from({ length: 60 }, () => pickItem([...Object.keys(factories), "color", "spacing"]));
    const { names, generateValue } = createTokenFactory(random, types, factories);
    const generateToken = (index: number) => ({ type: types[index], value: generateValue(index) });
    const generateModifiedColor = () => {
      const modify = { type: pickItem(["lighten", "darken", "mix", "alpha"]), value: `${(nextInteger(9) + 1) / 10}`, space: pickItem(["srgb", "hsl", "p3", "lch"]), color: random.nextHexColor() };
      const value = pickItem([random.nextHexColor(), `{${names[types.indexOf("color")]}}`]);
      return { type: "color", value, $extensions: { "studio.tokens": { modify } } };
    };
    const modified = Object.fromEntries(Array.from({ length: 24 }, (_, index) => [`step${index}`, generateModifiedColor()]));
    const sets: Record<string, object> = { core: { ...generateSet(random, names, generateToken, true), modified } };
    const optionalSets = ["brand/a", "brand/b", "mode one", "mode two"];
    for (const name of optionalSets) sets[name] = generateSet(random, names, generateToken);
    const tokenSetOrder = ["core", ...random.shuffleItems(optionalSets)];
    const $themes = ["day", "night", "dusk"].map((name) => ({
      name,
      selectedTokenSets: { core: "source", ...Object.fromEntries(optionalSets.map((set) => [set, pickItem(["enabled", "enabled", "disabled"])])) } as Values,
    }));
    const setFiles = Object.fromEntries(Object.entries(sets).map(([name, set]) => [`tokens/${name}.json`, set]));
    const directory = writeTokenFiles({
      ...setFiles,
      "tokens/$themes.json": $themes,
      "tokens/$metadata.json": { tokenSetOrder },
      "single.json": { ...sets, $themes, $metadata: { tokenSetOrder } },
    });

    const layouts = await Promise.all(["tokens", "single.json"].map((from) => listTokens(t, directory, from)));
    for (const { name, selectedTokenSets } of $themes) {
      const paths = tokenSetOrder.filter((set) => selectedTokenSets[set] !== "disabled").map((set) => `tokens/${set}.json`);
      const expected = await runStyleDictionary(directory, paths, "tokens-studio");
      for (const tokens of layouts) assertSameValues(selectValues(tokens, [name]), expected, name);
    }
  });
}
