// The Storybook preset: serves the panel's assets, and writes a snapshot of the source after `storybook build`.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ASSETS_DIRECTORY, SNAPSHOT_FILE_NAME } from "./assets.ts";
import { CONFIG_META_NAME } from "./config.ts";
import { createDevServerPlugin } from "./dev-server.ts";

interface Options {
  configType?: "DEVELOPMENT" | "PRODUCTION";
  configDir: string;
  outputDir?: string;
}

const scheduledOutputDirectories = new Set<string>();

function writeSnapshot(projectDirectory: string, buildDirectory: string): void {
  // The environment is cleared, because its settings may refer to another Storybook.
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    [join(__dirname, "cli.cjs"), "export", "--from", projectDirectory, "--shown-in", buildDirectory],
    { env: {}, maxBuffer: Infinity },
  );
  if (status === 0) writeFileSync(join(buildDirectory, SNAPSHOT_FILE_NAME), stdout);
  else process.stderr.write(`mcp-storybook-rs could not write ${SNAPSHOT_FILE_NAME}, so agents will read only the Storybook's static files. ${stderr}`);
}

export function staticDirs(existingDirectories: unknown[] = [], { configType, configDir, outputDir }: Options): unknown[] {
  if (configType === "PRODUCTION" && outputDir && !scheduledOutputDirectories.has(outputDir)) {
    scheduledOutputDirectories.add(outputDir);
    const [projectDirectory, buildDirectory] = [dirname(resolve(configDir)), resolve(outputDir)];
    // The snapshot is filtered by the final index.json, and Storybook has no post-build hook.
    process.once("exit", (status) => status === 0 && existsSync(join(buildDirectory, "index.json")) && writeSnapshot(projectDirectory, buildDirectory));
  }
  const addonDirectories = [
    { from: join(__dirname, "panel"), to: `/${ASSETS_DIRECTORY}` },
    { from: join(__dirname, "core.wasm"), to: `/${ASSETS_DIRECTORY}/core.wasm` },
  ];
  return [...existingDirectories, ...addonDirectories];
}

export function managerHead(head = "", { configDir }: Options): string {
  const configPath = join(dirname(resolve(configDir)), "mcp-storybook.json");
  if (!existsSync(configPath)) return head;
  const text = new TextDecoder().decode(readFileSync(configPath));
  return `${head}<meta name="${CONFIG_META_NAME}" content="${encodeURIComponent(text)}">`;
}

export function viteFinal(config: { plugins?: unknown[] }): object {
  return { ...config, plugins: [...(config.plugins ?? []), createDevServerPlugin()] };
}
