import { readFileSync } from "node:fs";
import { initSync } from "../generated/core.js";

let isLoaded = false;

export function loadWasm(): void {
  if (!isLoaded) initSync({ module: readFileSync(new URL("./core.wasm", import.meta.url)) });
  isLoaded = true;
}
