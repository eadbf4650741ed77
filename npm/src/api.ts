export { ToolError } from "./design-system.ts";
export type { Checked, DesignSystem, McpServer, OpenOptions, ToolListing, ToolName } from "./design-system.ts";
export type { LeanTools, Tools } from "./generated/types.ts";
