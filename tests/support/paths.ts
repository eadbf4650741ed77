import { join, resolve } from "node:path";

export const ROOT: string = resolve(import.meta.dirname, "../..");
export const DESIGN_SYSTEM: string = join(ROOT, "examples/design-system");
export const MISUSING_PAGE: string = join(ROOT, "examples/page");
