// Shared by the tests that compare generated token files with the output of each format's own tool.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { TestContext } from "node:test";
import Color from "colorjs.io";
import { writeTempDirectory } from "./fixtures.ts";
import { startTestServer } from "./suite.ts";

export type Values = Record<string, string>;

export interface ListedToken {
  name: string;
  value: string;
  resolved?: string;
  themes?: Values;
  onlyInThemes?: boolean;
}

/** A pseudorandom generator whose results depend only on `seed`. */
export function createGenerator(seed: number) {
  let state = (seed * 2_654_435_761) % 2_147_483_647;
  const nextInteger = (limit: number): number => (state = (state * 48_271) % 2_147_483_647) % limit;
  const pickItem = <T>(items: readonly T[]): T => items[nextInteger(items.length)]!;
  return {
    nextInteger,
    pickItem,
    nextHexColor: (): string => `#${nextInteger(1 << 24).toString(16).padStart(6, "0")}`,
    shuffleItems: <T>(items: readonly T[]): T[] =>
      items.map((item) => ({ item, rank: nextInteger(1000) })).toSorted((left, right) => left.rank - right.rank).map(({ item }) => item),
  };
}
export type Generator = ReturnType<typeof createGenerator>;

/** Converts `{ "a.b": 1 }` to `{ a: { b: 1 } }`. */
export function nestByName(entries: Record<string, unknown>): any {
  const root = {};
  for (const [name, value] of Object.entries(entries)) {
    const path = name.split(".");
    path.slice(0, -1).reduce((node: any, key) => (node[key] ??= {}), root)[path.at(-1)!] = value;
  }
  return root;
}

export function writeTokenFiles(files: Record<string, unknown>): string {
  const entries = Object.entries(files).map(([path, content]) => [path, typeof content === "string" ? content : JSON.stringify(content)]);
  return writeTempDirectory(Object.fromEntries(entries));
}

/** Lists every token of the file or directory `from`. */
export async function listTokens(t: TestContext, ...from: string[]): Promise<ListedToken[]> {
  const server = await startTestServer(t, { args: ["--from", join(...from)] });
  const tokens: ListedToken[] = [];
  for (let offset: number | undefined = 0; offset !== undefined; ) {
    const page: any = await server.json("get_design_tokens", { offset });
    tokens.push(...page.tokens);
    offset = page.nextOffset;
  }
  return tokens;
}

/** Returns each token's value when `contexts` are selected: that of their combination, of one of them, or the default. */
export function selectValues(tokens: ListedToken[], contexts: string[] = []): Values {
  const isCombination = (theme: string): boolean => theme.split(" ").toSorted().join() === contexts.toSorted().join();
  const entries = tokens.map(({ name, value, resolved = value, themes = {}, onlyInThemes }) => {
    const theme = Object.keys(themes).find(isCombination) ?? contexts.find((context) => context in themes);
    return [name, theme === undefined ? (onlyInThemes ? undefined : resolved) : themes[theme]];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

const COLOR_PATTERN = /#[\da-f]{3,8}\b|\b(?:rgba?|hsla?|hwb|(?:ok)?l(?:ab|ch)|color)\([^()]*\)/gi;
/** One step of an 8-bit channel. */
const COLOR_TOLERANCE = 1 / 255;

/** Ignores the notation of colors, the style of quotes, and the unit of zero. */
export function isSameValue(actual: string, expected: string): boolean {
  const [left, right] = [actual, expected].map((text) => ({
    channels: (text.match(COLOR_PATTERN) ?? []).map((color) => new Color(color).to("srgb")).flatMap(({ coords, alpha }) => [...coords, alpha].map(Number)),
    rest: text.replace(COLOR_PATTERN, "<color>").replaceAll(/["']/g, "").replaceAll(/(?<![\d.])0px/g, "0").replaceAll(/ +/g, " "),
  }));
  return left.rest === right.rest && left.channels.every((channel, index) => Math.abs(channel - right.channels[index]) <= COLOR_TOLERANCE);
}

export function assertSameValues(actual: Values, expected: Values, context: string): void {
  assert.ok(Object.keys(expected).length > 0, context);
  const names = [...new Set([...Object.keys(actual), ...Object.keys(expected)])];
  const differing = names.filter((name) => !(name in actual && name in expected && isSameValue(actual[name], expected[name])));
  assert.deepEqual(differing.map((name) => `${context}: ${name} is ${actual[name]}, expected ${expected[name]}`), []);
}
