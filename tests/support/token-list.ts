import assert from "node:assert/strict";
import { runCommand } from "./command.ts";

export interface ListedToken {
  name: string;
  /** The value with its aliases resolved. */
  value: string;
  themes: Record<string, string>;
  onlyInThemes: boolean;
  write?: string;
}

/** Reads every page of `get_design_tokens` for the source `from`. */
export async function listTokens(from: string): Promise<{ tokens: Map<string, ListedToken>; problems: string[] }> {
  const tokens = new Map<string, ListedToken>();
  for (let offset = 0; ; ) {
    const { status, stdout, stderr } = await runCommand(["--from", from, "call", "get_design_tokens", JSON.stringify({ offset })]);
    assert.equal(status, 0, stdout + stderr);
    const page = JSON.parse(stdout);
    for (const { name, value, resolved, themes = {}, onlyInThemes = false, write } of page.tokens) {
      tokens.set(name, { name, value: resolved ?? value, themes, onlyInThemes, write });
    }
    if (page.nextOffset === undefined) return { tokens, problems: page.problems ?? [] };
    offset = page.nextOffset;
  }
}

/** Formats the files of a generated case for an assertion message. */
export const formatFiles = (files: Record<string, string>): string =>
  Object.entries(files).map(([path, text]) => `\n--- ${path}\n${text}`).join("");
