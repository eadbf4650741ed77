import { openDesignSystem, type DesignSystem, type OpenOptions } from "../design-system.ts";
import { perform } from "./effects.ts";
import { loadWasm } from "./load.ts";

export * from "../api.ts";

/** Opens a design system by its URL or path. Files are read lazily, by tool calls. */
export async function open(options: OpenOptions): Promise<DesignSystem> {
  loadWasm();
  return openDesignSystem(perform, options);
}
