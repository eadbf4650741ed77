// The file system and stdio effects. They use synchronous calls, which are several times faster for small files.
import fs from "node:fs";
import { dirname, join } from "node:path";
import { collectBytes, DONE, TOO_LARGE } from "../effect-helpers.ts";
import type { EffectResult } from "../driver.ts";
import type { Effect } from "../generated/types.ts";
import { getErrorCode, replaceFile } from "./replace.ts";

type EffectOfKind<Kind> = Extract<Effect, { kind: Kind }>;

const formatFingerprint = (stats: fs.Stats): string => `${Math.floor(stats.ctimeMs)} ${stats.size} ${stats.ctimeMs} ${stats.mtimeMs} ${stats.ino}`;
const ERASE_LINE = "\r\u001B[K";

/** Returns undefined if `path` is missing or inaccessible. */
function tryStat(path: string): fs.Stats | undefined {
  try {
    return fs.statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

async function readFile({ path, maxBytes }: EffectOfKind<"read">): Promise<EffectResult> {
  const stats = fs.statSync(path);
  if (stats.size > maxBytes) return TOO_LARGE;
  // A pipe or a device reports no size, so it is read as a stream up to `maxBytes`.
  const body = stats.isFile() ? fs.readFileSync(path) : await collectBytes(fs.createReadStream(path), maxBytes);
  return body ? { outcome: { kind: "file", stamp: formatFingerprint(stats) }, body } : TOO_LARGE;
}

async function readStdin({ maxBytes }: EffectOfKind<"input">): Promise<EffectResult> {
  const body = await collectBytes(process.stdin, maxBytes);
  return body ? { outcome: { kind: "file", stamp: "" }, body } : TOO_LARGE;
}

function listDirectory({ path }: EffectOfKind<"list">): EffectResult {
  const stamp = formatFingerprint(fs.statSync(path));
  const files: string[] = [];
  const directories: string[] = [];
  const symlinks: string[] = [];
  for (const entry of fs.readdirSync(path, { withFileTypes: true })) {
    const target = entry.isSymbolicLink() ? tryStat(join(path, entry.name)) : entry;
    if (entry.isSymbolicLink()) symlinks.push(entry.name);
    if (!target) continue;
    if (target.isDirectory()) directories.push(entry.name);
    if (target.isFile()) files.push(entry.name);
  }
  const realPath = fs.realpathSync.native(path);
  return { outcome: { kind: "listing", realPath, stamp, files, folders: directories, symlinks } };
}

function getFingerprints({ paths }: EffectOfKind<"stamp">): EffectResult {
  const stamps = paths.map(tryStat).map((stats) => (stats ? formatFingerprint(stats) : null));
  return { outcome: { kind: "stamps", stamps } };
}

function storeFile({ path, text }: EffectOfKind<"store">): EffectResult {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const tempPath = `${path}${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  try {
    fs.writeFileSync(tempPath, text, { flag: "wx", mode: 0o600 });
    fs.renameSync(tempPath, path);
  } catch (error) {
    fs.rmSync(tempPath, { force: true });
    throw error;
  }
  return DONE;
}

export async function performFileEffect(effect: Exclude<Effect, EffectOfKind<"http" | "run" | "sleep">>): Promise<EffectResult> {
  try {
    switch (effect.kind) {
      case "read":
        return await readFile(effect);
      case "input":
        return await readStdin(effect);
      case "list":
        return listDirectory(effect);
      case "stamp":
        return getFingerprints(effect);
      case "tell":
        process.stderr.write(`${effect.text}\n`);
        return DONE;
      case "progress":
        if (process.stderr.isTTY) process.stderr.write(ERASE_LINE + effect.message);
        return DONE;
      case "store":
        return storeFile(effect);
      case "remove":
        for (const path of effect.paths) fs.rmSync(path, { force: true });
        return DONE;
      case "replace": {
        const failure = replaceFile(effect);
        return failure ? { failure } : DONE;
      }
    }
  } catch (error) {
    if (getErrorCode(error) === "ENOENT" || getErrorCode(error) === "ENOTDIR") return { failure: { kind: "notFound" } };
    throw error;
  }
}
