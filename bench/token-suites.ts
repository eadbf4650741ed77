// Compares the tokens of each file in the arguments with the values that the format's own tool computes.
//   node bench/token-suites.ts terrazzo|css|tokens-studio FILE...
// `css` and `tokens-studio` are transform groups of Style Dictionary. Exits with 1 if a value differs without a message.
import { basename, dirname, resolve } from "node:path";
import { isSameValue, selectValues, type Values } from "../tests/support/generated-tokens.ts";
import { formatWithTerrazzo, NO_CSS_VALUE, parseWithTerrazzo, runStyleDictionary } from "../tests/support/token-compilers.ts";
import { readTokens } from "./read-tokens.ts";

const [tool, ...paths] = process.argv.slice(2);

interface Permutation {
  /** The selected contexts that are not their modifier's default. */
  contexts: string[];
  values: Values;
}

function formatTokens(tokens: { id: string }[]): Values {
  return Object.fromEntries(tokens.map((token) => [token.id.replace(/\.\$root$/, ""), formatWithTerrazzo(token)]));
}

/** Removes the differences in notation that `isSameValue` does not. */
function normalizeNotation(value: string): string {
  const [shorthand, ...declarations] = value.split("; ");
  const normalized = shorthand
    .replaceAll(", ", ",")
    .replace(/^true$/, "1").replace(/^false$/, "0")
    .replace(/^url\("(.*)"\)$/, "$1")
    // The delay of a transition may precede its timing function.
    .replace(/^(\S+) (\S+s) (cubic-bezier\(.*\))$/, "$1 $3 $2")
    .replaceAll("\\'", "'");
  return [normalized, ...declarations.toSorted()].join("; ");
}

function classifyValue(actual: string | undefined, expected: string): "equal" | "withMoreParts" | "notConvertedByTool" | undefined {
  if (actual === undefined) return undefined;
  // Terrazzo formats a dimension that is a string, such as "4px", as "undefinedundefined".
  if (expected.includes(NO_CSS_VALUE) || expected.includes("undefinedundefined")) return "notConvertedByTool";
  if (isSameValue(normalizeNotation(actual), normalizeNotation(expected))) return "equal";
  // The tools drop the parts of a composite value that its CSS shorthand cannot hold.
  return isSameValue(normalizeNotation(actual.split("; ")[0]), normalizeNotation(expected)) ? "withMoreParts" : undefined;
}

async function computePermutations(path: string): Promise<Permutation[]> {
  if (tool !== "terrazzo") return [{ contexts: [], values: await runStyleDictionary(dirname(path), [basename(path)], tool) }];
  const { resolver, tokens } = await parseWithTerrazzo(path);
  // The resolver of a file with `$extensions.mode` does not resolve aliases in the selected mode, but `token.mode` does.
  const modes = new Set(Object.values(tokens).flatMap((token) => Object.keys(token.mode)));
  if (modes.size > 1) {
    return Array.from(modes, (mode) => ({
      contexts: mode === "." ? [] : [mode.toLowerCase()],
      values: formatTokens(Object.values(tokens).filter((token) => mode in token.mode).map((token) => ({ ...token, $value: token.mode[mode]!.$value }))),
    }));
  }
  const modifiers = resolver.source.resolutionOrder.filter((step) => step.type === "modifier");
  const isDefault = ([name, context]: [string, string]) => context === "." || modifiers.some((step) => step.name === name && step.default === context);
  return resolver.listPermutations!().map((input) => ({
    contexts: Object.entries(input).filter((entry) => !isDefault(entry)).map(([, context]) => context),
    values: formatTokens(Object.values(resolver.apply(input))),
  }));
}

const counts = { files: 0, equal: 0, withMoreParts: 0, notConvertedByTool: 0, reported: 0, different: 0, rejectedWithMessage: 0, rejectedOnlyByTool: 0 };
for (const path of paths.map((argument) => resolve(argument))) {
  const { tokens, messages } = await readTokens(path);
  const permutations = await computePermutations(path).catch((error: Error) => error);
  counts.files += 1;
  if (permutations instanceof Error) {
    counts[messages.length > 0 ? "rejectedWithMessage" : "rejectedOnlyByTool"] += 1;
    if (messages.length === 0) console.log(`${path}: only the tool rejects it: ${permutations.message.trim().split("\n")[0]}`);
    continue;
  }
  const themeWords = new Set(tokens.flatMap((token) => Object.keys(token.themes ?? {})).flatMap((theme) => [theme, ...theme.split(" ")]));
  for (const { contexts, values } of permutations) {
    const actual = selectValues(tokens, contexts.filter((context) => themeWords.has(context)));
    for (const [name, expected] of Object.entries(values)) {
      const outcome = classifyValue(actual[name], expected);
      // A message names the token, or it concerns the whole file.
      const isReported = messages.some((message) => message.includes(`token ${name}:`) || !message.includes("the token "));
      counts[outcome ?? (isReported ? "reported" : "different")] += 1;
      if (!outcome) console.log(`${path} [${contexts}]: ${name} is ${actual[name]}, expected ${expected}${isReported ? " (reported)" : ""}`);
    }
  }
}
console.log(counts);
process.exitCode = counts.different > 0 ? 1 : 0;
