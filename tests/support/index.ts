export { launchBrowser } from "./browser.ts";
export { runCommand } from "./command.ts";
export { connect, connectModern } from "./mcp.ts";
export { DESIGN_SYSTEM, MISUSING_PAGE, ROOT } from "./paths.ts";
export { serveDirectory } from "./static-server.ts";
export { buildStorybook, SETUPS } from "./storybooks.ts";
