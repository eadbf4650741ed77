import { sleep, runWithTimeout } from "../effect-helpers.ts";
import type { EffectHandler } from "../driver.ts";
import { performFileEffect } from "./files.ts";

export const perform: EffectHandler = async (effect, signal) => {
  if (effect.kind === "sleep") return sleep(effect.ms, signal);
  if (effect.kind === "run") {
    const { runProcess } = await import("./process.ts");
    return runWithTimeout(effect.timeoutMs, signal, (timeoutSignal) => runProcess(effect, timeoutSignal));
  }
  if (effect.kind !== "http") return performFileEffect(effect);
  const { sendRequest } = await import("./http.ts");
  return runWithTimeout(effect.timeoutMs, signal, (timeoutSignal) => sendRequest(effect, timeoutSignal));
};
