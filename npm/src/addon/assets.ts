/** The directory, relative to the Storybook URL, that serves the lazily loaded worker, editor and WebAssembly module. */
export const ASSETS_DIRECTORY = "mcp-storybook";
export const SNAPSHOT_FILE_NAME = "mcp-storybook.snapshot.json";
