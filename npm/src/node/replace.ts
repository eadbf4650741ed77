// Atomic compare-and-swap of a file. `Replacement` in the core documents the protocol, which the native host shares.
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Effect, Failure } from "../generated/types.ts";

type Replacement = Extract<Effect, { kind: "replace" }>;

/** At 4 bytes for each code point, the temporary file's name stays under the limit of 255 bytes. */
const MAX_NAME_CHARS = 48;
const RANDOM_BYTES = 6;
const TEMP_NAME_END = /^[A-Za-z0-9]{12}\.tmp$/;

export const getErrorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

function ignoreNotFound<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (getErrorCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

function isWriteDenied(path: string): boolean {
  try {
    fs.closeSync(fs.openSync(path, fs.constants.O_WRONLY));
    return false;
  } catch (error) {
    return getErrorCode(error) === "EACCES" || getErrorCode(error) === "EPERM";
  }
}

/** Returns the reason why the existing file must not be replaced, if there is one. */
function checkReplaceable(path: string, stats: fs.Stats): Failure | undefined {
  if (!stats.isFile()) return { kind: "notRegularFile" };
  // A rename ignores the file's permissions. The mode is tested as well as access, because root can open any file.
  if ((stats.mode & 0o222) === 0 || isWriteDenied(path)) return { kind: "readOnly" };
  return stats.nlink > 1 ? { kind: "hardLinked" } : undefined;
}

/** Deletes the abandoned temporary files of other writers. Returns false if another writer is active. */
function acquireLock(tempPath: string, prefix: string, abandonedAfterMs: number): boolean {
  const directory = dirname(tempPath);
  for (const name of fs.readdirSync(directory)) {
    const isTempFile = name.startsWith(prefix) && TEMP_NAME_END.test(name.slice(prefix.length));
    if (!isTempFile || name === basename(tempPath)) continue;
    const otherPath = join(directory, name);
    const stats = fs.lstatSync(otherPath, { throwIfNoEntry: false });
    if (!stats) continue;
    // A modification time in the future comes from a different clock, and also expires.
    if (Math.abs(Date.now() - stats.mtimeMs) <= abandonedAfterMs) return false;
    ignoreNotFound(() => fs.unlinkSync(otherPath));
  }
  return true;
}

/** Returns false if the current user may not assign the owner or group. */
function copyOwner(original: fs.Stats, descriptor: number): boolean {
  const { uid, gid } = fs.fstatSync(descriptor);
  try {
    if (uid !== original.uid || gid !== original.gid) fs.fchownSync(descriptor, original.uid, original.gid);
    return true;
  } catch {
    return false;
  }
}

function hasExpectedContent(path: string, expected: Replacement["expected"]): boolean {
  const actual = ignoreNotFound(() => fs.readFileSync(path));
  return actual && expected ? actual.equals(Buffer.from(expected)) : !actual && !expected;
}

/** Returns undefined on success. */
export function replaceFile(replacement: Replacement): Failure | undefined {
  const { expected, content, abandonedAfterMs, private: isPrivate } = replacement;
  // Symlinks are resolved, so that the target is replaced and the symlink remains.
  const path = ignoreNotFound(() => fs.realpathSync.native(replacement.path)) ?? resolve(replacement.path);
  const original = fs.lstatSync(path, { throwIfNoEntry: false });
  if (original) {
    const failure = checkReplaceable(path, original);
    if (failure) return failure;
  } else {
    if (expected) return { kind: "conflict" };
    fs.mkdirSync(dirname(path), { recursive: true, mode: isPrivate ? 0o700 : 0o777 });
  }

  const prefix = `.${[...basename(path)].slice(0, MAX_NAME_CHARS).join("")}.mcp-storybook-`;
  // The global `crypto` loads on first use, so commands that write nothing start faster than with `node:crypto`.
  const random = Buffer.from(crypto.getRandomValues(new Uint8Array(RANDOM_BYTES))).toString("hex");
  const tempPath = join(dirname(path), `${prefix}${random}.tmp`);
  const descriptor = fs.openSync(tempPath, "wx", isPrivate || original ? 0o600 : 0o666);
  try {
    try {
      if (typeof abandonedAfterMs === "number" && !acquireLock(tempPath, prefix, abandonedAfterMs)) return { kind: "locked" };
      fs.writeFileSync(descriptor, Buffer.from(content));
      if (original && !copyOwner(original, descriptor)) return { kind: "ownerNotPreserved" };
      // The mode is set last, because `fchown` clears the setuid and setgid bits.
      if (original && !isPrivate) fs.fchmodSync(descriptor, original.mode & 0o7777);
      fs.fsyncSync(descriptor);
    } finally {
      fs.closeSync(descriptor);
    }
    if (!hasExpectedContent(path, expected)) return { kind: "conflict" };
    return renameTempFile(tempPath, path);
  } finally {
    fs.rmSync(tempPath, { force: true });
  }
}

function renameTempFile(tempPath: string, path: string): Failure | undefined {
  try {
    fs.renameSync(tempPath, path);
    return undefined;
  } catch (error) {
    // The temporary file is missing if another writer deleted it as abandoned.
    if (getErrorCode(error) === "ENOENT") return { kind: "locked" };
    throw error;
  }
}
