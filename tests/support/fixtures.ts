// Synthetic builds in the format of Storybook 8 with Vite, for frameworks and sizes that the example does not cover.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export interface Chunk {
  title: string;
  /** The export names of the stories. If omitted, the chunk is an MDX page. */
  stories?: string[];
  /** The compiled module. */
  code: string;
  /** The extension of the source file. */
  extension?: string;
}

export interface BuildOptions {
  /** The renderer's package name, without `@storybook/`. */
  renderer?: string;
  chunks: Chunk[];
  /** The compiled `.storybook/preview`. */
  preview?: string;
  /** A stylesheet that iframe.html links. */
  css?: string;
  /** Additional files, keyed by their path in the build. */
  files?: Record<string, string>;
}

const tempDirectories: string[] = [];
process.on("exit", () => tempDirectories.forEach((directory) => rmSync(directory, { recursive: true, force: true })));

/** Writes `files` to a new temporary directory and returns its path. The directory is removed on process exit. */
export function writeTempDirectory(files: Record<string, string>): string {
  const directory = mkdtempSync(join(tmpdir(), "mcp-storybook-"));
  tempDirectories.push(directory);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), content);
  }
  return directory;
}

/** Installs the test suite's `@types/react` in the project at `directory`. */
export function linkReactTypes(directory: string): void {
  mkdirSync(join(directory, "node_modules/@types"), { recursive: true });
  symlinkSync(join(import.meta.dirname, "../node_modules/@types/react"), join(directory, "node_modules/@types/react"), "junction");
}

const slugify = (text: string): string => text.toLowerCase().replaceAll(/[^a-z0-9]+/g, "-");
const getChunkFileName = ({ title }: Chunk): string => `${slugify(title)}-a1b2c3d4.js`;

function getImportPath({ title, stories, extension = stories ? "stories.ts" : "mdx" }: Chunk): string {
  return `./src/${slugify(title)}.${extension}`;
}

function buildIndexEntries(chunk: Chunk): [string, object][] {
  const [type, tags] = chunk.stories ? ["story", ["dev"]] : ["docs", ["dev", "unattached-mdx"]];
  return (chunk.stories ?? ["Docs"]).map((exportName) => {
    const name = exportName.replaceAll(/(?<=[a-z])(?=[A-Z0-9])/g, " ");
    const id = `${slugify(chunk.title)}--${slugify(name)}`;
    return [id, { id, type, name, title: chunk.title, importPath: getImportPath(chunk), tags }];
  });
}

const renderDynamicImport = (file: string): string => `preload(() => import("./${file}"), [], import.meta.url)`;

function renderEntryChunk(chunks: Chunk[]): string {
  return `
    const preload = (load) => load();
    const importers = { ${chunks.map((chunk) => `"${getImportPath(chunk)}": async () => ${renderDynamicImport(getChunkFileName(chunk))}`).join()} };
    async function importFn(path) { return importers[path](); }
    const { composeConfigs, PreviewWeb } = __STORYBOOK_MODULE_PREVIEW_API__;
    const annotations = async (hot = []) => composeConfigs(await Promise.all([hot[0] ?? ${renderDynamicImport("preview-a1b2c3d4.js")}]));
    window.__STORYBOOK_PREVIEW__ = window.__STORYBOOK_PREVIEW__ || new PreviewWeb(importFn, annotations);`;
}

/** Writes a build to a temporary directory and returns its path. */
export function writeBuild({ renderer = "react", chunks, preview = "export default {};", css = "", files }: BuildOptions): string {
  return writeTempDirectory({
    "index.json": JSON.stringify({ v: 5, entries: Object.fromEntries(chunks.flatMap(buildIndexEntries)) }),
    "project.json": JSON.stringify({
      storybookVersion: "8.6.0",
      builder: "@storybook/builder-vite",
      renderer: `@storybook/${renderer}`,
      framework: { name: `@storybook/${renderer}-vite` },
    }),
    "iframe.html": `<!doctype html><link rel="stylesheet" href="./assets/iframe-a1b2c3d4.css">
      <div id="storybook-root"></div><script type="module" src="./assets/iframe-a1b2c3d4.js"></script>`,
    "assets/iframe-a1b2c3d4.js": renderEntryChunk(chunks),
    "assets/iframe-a1b2c3d4.css": css,
    "assets/preview-a1b2c3d4.js": preview,
    "assets/jsx-runtime.js": "export const r = globalThis.runtime;",
    ...Object.fromEntries(chunks.map((chunk) => [`assets/${getChunkFileName(chunk)}`, chunk.code])),
    ...files,
  });
}

/** Renders the statement that Storybook emits to attach `source` to `story`. */
export function renderSourceAssignment(story: string, source: string): string {
  const docs = `{ ...${story}.parameters?.docs, source: { originalSource: ${JSON.stringify(source)} } }`;
  return `${story}.parameters = { ...${story}.parameters, docs: ${docs} };`;
}

/** Builds a chunk with a React component, its react-docgen-typescript metadata, and one story per entry of `stories`. */
export function buildReactChunk(title: string, docgen: object, stories: Record<string, object> = { Basic: {} }): Chunk {
  const info = JSON.stringify({ displayName: title.split("/").at(-1), ...docgen });
  const exports = Object.entries(stories).map(([name, args]) => `export const ${name} = ${JSON.stringify({ args })};`);
  const code = `const C = () => null; C.__docgenInfo = ${info};
    export default { title: "${title}", component: C }; ${exports.join("\n")}`;
  return { title, stories: Object.keys(stories), code };
}

/** Builds a compiled MDX page from `[tag, text]` pairs. */
export function buildMdxChunk(title: string, blocks: [string, string][]): Chunk {
  const children = blocks.map(([tag, text]) => `r.jsx(t.${tag}, { children: ${JSON.stringify(text)} })`);
  const code = `import { r } from "./jsx-runtime.js";
    function content(props) {
      const t = { h1: "h1", h2: "h2", p: "p", ...props.components };
      return r.jsxs(r.Fragment, { children: [${children.join(', "\\n", ')}] });
    }
    export default function Page(props = {}) {
      const { wrapper } = { ...props.components };
      return wrapper ? r.jsx(wrapper, { ...props, children: r.jsx(content, { ...props }) }) : content(props);
    }`;
  return { title, code };
}
