// Size limits and timeouts, shared by the Node.js and browser effect handlers.
import type { EffectResult } from "./driver.ts";

export const TOO_LARGE: EffectResult = { failure: { kind: "tooLarge" } };
export const DONE: EffectResult = { outcome: { kind: "done" } };

/** Concatenates `chunks`. Returns undefined as soon as their total length exceeds `maxBytes`. */
export async function collectBytes(chunks: AsyncIterable<Uint8Array>, maxBytes: number): Promise<Uint8Array | undefined> {
  const receivedChunks: Uint8Array[] = [];
  let totalLength = 0;
  for await (const chunk of chunks) {
    totalLength += chunk.length;
    if (totalLength > maxBytes) return undefined;
    receivedChunks.push(chunk);
  }
  const bytes = new Uint8Array(totalLength);
  let offset = 0;
  for (const chunk of receivedChunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}

/** Resolves after `durationMs`, or never if `signal` aborts first. */
export function sleep(durationMs: number, signal: AbortSignal): Promise<EffectResult> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, durationMs, DONE);
    signal.addEventListener("abort", () => clearTimeout(timer));
  });
}

/** Calls `operation` with a signal that aborts with `cancelSignal` or after `timeoutMs`. A timeout is a `timedOut` failure. */
export async function runWithTimeout(
  timeoutMs: number,
  cancelSignal: AbortSignal,
  operation: (signal: AbortSignal) => Promise<EffectResult>,
): Promise<EffectResult> {
  const timeoutSignal = AbortSignal.timeout(timeoutMs);
  try {
    return await operation(AbortSignal.any([cancelSignal, timeoutSignal]));
  } catch (error) {
    if (timeoutSignal.aborted) return { failure: { kind: "timedOut" } };
    throw error;
  }
}

/** Iterates over `stream` with a reader, because `ReadableStream` is not async iterable in every browser. */
export async function* readChunks(stream: ReadableStream<Uint8Array> | null): AsyncIterable<Uint8Array> {
  const reader = stream?.getReader();
  try {
    for (let next = await reader?.read(); next?.value; next = await reader?.read()) yield next.value;
  } finally {
    await reader?.cancel();
  }
}
