// Passes the project's mcp-storybook.json from the preset, which can read files, to the panel, which cannot.

export const CONFIG_META_NAME = "mcp-storybook-config";

/** The text of the config, from the `<meta>` element that the preset adds to the manager. */
export function getConfigText(): string | null {
  const content = document.querySelector(`meta[name="${CONFIG_META_NAME}"]`)?.getAttribute("content");
  return content ? decodeURIComponent(content) : null;
}
