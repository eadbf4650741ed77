// Effects in a browser or a worker, which has `fetch` but no file system.
import { readChunks, collectBytes, sleep, runWithTimeout, TOO_LARGE } from "../effect-helpers.ts";
import type { EffectHandler, EffectResult } from "../driver.ts";
import type { Effect } from "../generated/types.ts";

async function sendRequest(request: Extract<Effect, { kind: "http" }>, signal: AbortSignal): Promise<EffectResult> {
  const { url, headers, body, maxBytes } = request;
  const response = await fetch(url, {
    method: body === null ? "GET" : "POST",
    headers: headers as [string, string][],
    body,
    signal,
    // A browser does not expose the redirect target, so redirects are followed only if the request has no headers.
    redirect: headers.length > 0 ? "manual" : "follow",
    cache: "no-cache",
  });
  if (response.type === "opaqueredirect") throw new Error("the response is a redirect whose target the browser does not expose");
  const bytes = await collectBytes(readChunks(response.body), maxBytes);
  if (!bytes) return TOO_LARGE;
  return { outcome: { kind: "response", status: response.status, headers: [...response.headers] }, body: bytes };
}

export const perform: EffectHandler = async (effect, signal) => {
  if (effect.kind === "http") return runWithTimeout(effect.timeoutMs, signal, (timeoutSignal) => sendRequest(effect, timeoutSignal));
  if (effect.kind === "sleep") return sleep(effect.ms, signal);
  return { failure: { kind: "other", cause: "a browser has no file system" } };
};
