import { openDesignSystem, type DesignSystem, type OpenOptions } from "../design-system.ts";
import init from "../generated/core.js";
import { perform } from "./effects.ts";

export * from "../api.ts";

let initialization: Promise<unknown> | undefined;

/** Opens a design system by its URL. The WebAssembly is fetched at the first call. */
export async function open(options: OpenOptions): Promise<DesignSystem> {
  initialization ??= init({ module_or_path: new URL("./core.wasm", import.meta.url) });
  await initialization.catch((error: unknown) => {
    initialization = undefined;
    throw error;
  });
  return openDesignSystem(perform, { ...options, env: { STORYBOOK_LOCAL_MEMORY: "off", ...options.env } });
}
