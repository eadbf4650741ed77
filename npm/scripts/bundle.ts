// Bundles the package into dist/. Dependencies are inlined, so the installed package resolves no modules at startup.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build, type BuildOptions } from "esbuild";
import { lazySchemasPlugin } from "./lazy-schemas.ts";

process.chdir(`${import.meta.dirname}/..`);

const SHARED_OPTIONS: BuildOptions = {
  absWorkingDir: process.cwd(),
  alias: { "@modelcontextprotocol/server/_shims": "./src/no-validator.ts" },
  plugins: [lazySchemasPlugin],
  bundle: true,
  minify: true,
  target: "es2024",
  outdir: "dist",
  metafile: true,
};
const NODE_OPTIONS: BuildOptions = { platform: "node", target: "node26" };
const BUNDLES: BuildOptions[] = [
  {
    entryPoints: { cli: "src/node/launcher.ts" },
    format: "cjs",
    ...NODE_OPTIONS,
    outExtension: { ".js": ".cjs" },
    banner: { js: "#!/usr/bin/env node" },
    define: { PACKAGE_VERSION: JSON.stringify(JSON.parse(readFileSync("package.json", "utf8")).version) },
    external: ["./wasm-cli.cjs"],
  },
  {
    // A CommonJS bundle starts faster, and evaluates each dynamically imported module lazily.
    entryPoints: { "wasm-cli": "src/node/wasm-cli.ts" },
    format: "cjs",
    ...NODE_OPTIONS,
    outExtension: { ".js": ".cjs" },
    banner: { js: `const _url = require("node:url").pathToFileURL(__filename);` },
    define: { "import.meta.url": "_url" },
    supported: { "dynamic-import": false },
  },
  { entryPoints: { node: "src/node/index.ts" }, format: "esm", ...NODE_OPTIONS },
  { entryPoints: { web: "src/web/index.ts" }, format: "esm", platform: "browser", splitting: true },
  { entryPoints: { edge: "src/web/edge.ts" }, format: "esm", platform: "browser", external: ["./core.wasm"] },
  // Storybook 9 loads presets with `require`.
  { entryPoints: { preset: "src/addon/preset.ts" }, format: "cjs", ...NODE_OPTIONS, outExtension: { ".js": ".cjs" }, minify: false },
  { entryPoints: { manager: "src/addon/manager.tsx" }, format: "esm", external: ["react", "storybook/*"] },
  { entryPoints: { "panel/worker": "src/addon/worker.ts", "panel/editor": "src/addon/editor.ts" }, format: "esm" },
];

const packageDirectories = new Set<string>();
for (const options of BUNDLES) {
  const { metafile } = await build({ ...SHARED_OPTIONS, ...options });
  for (const path of Object.keys(metafile?.inputs ?? {})) packageDirectories.add(/.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? "");
}

const notices = [...packageDirectories].filter(Boolean).flatMap((directory) => {
  const licenseFiles = readdirSync(directory).filter((name) => /^licen[cs]e/i.test(name));
  return licenseFiles.map((name) => `${directory.split("node_modules/").at(-1)}\n\n${readFileSync(`${directory}/${name}`, "utf8")}`);
});
writeFileSync("dist/THIRD-PARTY-LICENSES.txt", notices.join("\n\n"));
copyFileSync("src/generated/core.wasm", "dist/core.wasm");
