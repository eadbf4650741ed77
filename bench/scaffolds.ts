// Scaffolds stories for components of real React projects, then type-checks them and renders them in the project's Storybook.
// usage: node bench/scaffolds.ts [--count 10] [--no-render] PROJECT...
// Each PROJECT is a disposable copy with its packages installed: the script writes files in it.
import { spawnSync } from "node:child_process";
import { cpSync, globSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, extname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { connect, launchBrowser, serveDirectory } from "../tests/support/index.ts";

/** `saved` passes the file's text, so that its imports are followed. `pasted` passes a text that no file has. */
const MODES = ["saved", "pasted"] as const;
const CONFIG_DIRECTORY = ".storybook-scaffolds";
const RENDER_TIMEOUT_MS = 20_000;

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof launchBrowser>>["newPage"]>>;

interface Scaffold {
  name: string;
  mode: (typeof MODES)[number];
  /** The story file, relative to the project. */
  path: string;
  title: string;
  typeError?: string;
  renderError?: string;
}

const { values: options, positionals: projects } = parseArgs({
  options: { count: { type: "string", default: "10" }, render: { type: "boolean", default: true } },
  allowPositionals: true,
  allowNegative: true,
});

const toPascalCase = (text: string): string => text.replaceAll(/(?:^|-)(\w)/g, (_, letter: string) => letter.toUpperCase());
const listFiles = (project: string, pattern: string): string[] => globSync(pattern, { cwd: project, exclude: ["**/node_modules"] }).toSorted();

/** The components after which the project's own story files are named, with the files that declare them, at even intervals. */
function selectComponents(project: string): [name: string, path: string][] {
  const readText = (path: string): string => readFileSync(join(project, path), "utf8");
  const sourcePaths = listFiles(project, "**/*.tsx").filter((path) => !/\.(stories|test|spec)\./.test(path));
  const names = new Set(listFiles(project, "**/*.stories.tsx").map((path) => toPascalCase(basename(path, ".stories.tsx"))));
  const components = [...names].flatMap((name): [string, string][] => {
    const paths = sourcePaths.filter((path) => new RegExp(`^(export )?(const|function|class) ${name}\\b`, "m").test(readText(path)));
    return paths.length === 1 ? [[name, paths[0]]] : [];
  });
  const count = Math.min(Number(options.count), components.length);
  return Array.from({ length: count }, (_, index) => components[Math.floor((index * components.length) / count)]);
}

async function writeScaffolds(project: string): Promise<Scaffold[]> {
  for (const path of listFiles(project, "**/*.scaffold.stories.tsx")) rmSync(join(project, path));
  const server = await connect({ args: ["--from", project], env: { STORYBOOK_LOCAL_MEMORY: "off" } });
  const files = new Map<Scaffold, string>();
  for (const [name, sourcePath] of selectComponents(project)) {
    for (const mode of MODES) {
      const componentSource = readFileSync(join(project, sourcePath), "utf8") + (mode === "pasted" ? "\n// Pasted" : "");
      const scaffold: Scaffold = { name, mode, path: join(dirname(sourcePath), `${name}.${mode}.scaffold.stories.tsx`), title: `${mode}/${name}` };
      const importPath = mode === "pasted" ? `./${basename(sourcePath, extname(sourcePath))}` : undefined;
      const { isError, text } = await server.call("scaffold_story", { componentName: name, componentSource, title: scaffold.title, importPath });
      if (isError) scaffold.typeError = scaffold.renderError = text;
      files.set(scaffold, isError ? "" : JSON.parse(text).content);
    }
  }
  await server.close();
  for (const [{ path }, content] of files) if (content) writeFileSync(join(project, path), content);
  return [...files.keys()];
}

function runProgram(project: string, program: string, ...args: string[]): { status: number | null; output: string } {
  const env = { ...process.env, CI: "true", STORYBOOK_DISABLE_TELEMETRY: "1" };
  const { status, stdout, stderr } = spawnSync(join(project, "node_modules/.bin", program), args, { cwd: project, env, encoding: "utf8", maxBuffer: Infinity });
  return { status, output: stdout + stderr };
}

/** Runs the project's own compiler with its own options. */
function recordTypeErrors(project: string, scaffolds: Scaffold[]): void {
  const compilerOptions = { noEmit: true, emitDeclarationOnly: false, skipLibCheck: true };
  const config = { extends: "./tsconfig.json", compilerOptions, include: ["**/*.scaffold.stories.tsx", "**/*.d.ts"], exclude: ["node_modules"] };
  writeFileSync(join(project, "tsconfig.scaffolds.json"), JSON.stringify(config));
  const { output } = runProgram(project, "tsc", "--project", "tsconfig.scaffolds.json", "--pretty", "false", "--listFiles");
  // After a syntax or a configuration error, tsc checks no types.
  if (/error TS(1\d{3}|5\d{3}):/.test(output)) throw new Error(`tsc failed in ${project}: ${output.match(/.*error TS.*/g)?.join("\n")}`);
  const errors = output.split(/\n(?! )/);
  for (const scaffold of scaffolds) {
    scaffold.typeError ??= output.includes(`/${scaffold.path}\n`) ? errors.find((error) => error.startsWith(`${scaffold.path}(`)) : "tsc did not read the file";
  }
}

/** Builds the scaffolds with the project's preview and framework, and without its addons. Returns the output directory. */
function buildScaffolds(project: string, scaffolds: Scaffold[]): string {
  const [configDirectory, outputDirectory] = [join(project, CONFIG_DIRECTORY), join(project, "node_modules/.scaffolds")];
  rmSync(configDirectory, { recursive: true, force: true });
  cpSync(join(project, ".storybook"), configDirectory, { recursive: true });
  const [mainFile] = globSync("main.*", { cwd: configDirectory });
  renameSync(join(configDirectory, mainFile), join(configDirectory, `original-${mainFile}`));
  const overrides = { stories: scaffolds.map(({ path }) => `../${path}`), addons: [], typescript: { reactDocgen: false } };
  writeFileSync(join(configDirectory, "main.ts"), `import config from "./original-${mainFile}";\nexport default { ...config, ...${JSON.stringify(overrides)} };`);
  const { status, output } = runProgram(project, "storybook", "build", "--test", "--quiet", "--config-dir", CONFIG_DIRECTORY, "--output-dir", outputDirectory);
  if (status !== 0) throw new Error(`storybook build failed in ${project}: ${output}`);
  return outputDirectory;
}

/** Returns the error of the story, or undefined if Storybook reports that it rendered. */
function renderStory(page: Page, storyId: string): Promise<string | undefined> {
  return page.evaluate(([id, timeoutMs]) => {
    const channel = Reflect.get(window, "__STORYBOOK_ADDONS_CHANNEL__");
    return new Promise<string | undefined>((settle) => {
      for (const event of ["storyThrewException", "storyErrored", "storyMissing"]) channel.once(event, (error: any) => settle(`${id}: ${error?.message ?? event}`));
      channel.once("storyRendered", () => settle(undefined));
      setTimeout(settle, timeoutMs, `${id}: timeout`);
      channel.emit("setCurrentStory", { storyId: id, viewMode: "story" });
    });
  }, [storyId, RENDER_TIMEOUT_MS] as const);
}

async function recordRenderErrors(project: string, scaffolds: Scaffold[]): Promise<void> {
  const directory = buildScaffolds(project, scaffolds.filter(({ renderError }) => !renderError));
  const entries = Object.values<{ id: string; title: string; type: string }>(JSON.parse(readFileSync(join(directory, "index.json"), "utf8")).entries);
  const [site, browser] = await Promise.all([serveDirectory(directory), launchBrowser()]);
  const page = await browser.newPage();
  for (const scaffold of scaffolds) {
    const stories = entries.filter(({ title, type }) => title === scaffold.title && type === "story");
    if (stories.length === 0) scaffold.renderError ??= "the index has no story";
    await page.goto(`${site.url}iframe.html`);
    await page.waitForFunction(() => Reflect.get(window, "__STORYBOOK_PREVIEW__")?.storyStoreValue);
    for (const { id } of stories) scaffold.renderError ??= await renderStory(page, id);
  }
  await Promise.all([site.close(), browser.close()]);
}

const results: Scaffold[] = [];
for (const project of projects.map((path) => resolve(path))) {
  const scaffolds = await writeScaffolds(project);
  recordTypeErrors(project, scaffolds);
  if (options.render) await recordRenderErrors(project, scaffolds);
  for (const { title, typeError, renderError } of scaffolds) {
    console.log(`${basename(project)} ${title}: ${[typeError, renderError].filter(Boolean).join("\n  ").slice(0, 600) || "ok"}`);
  }
  results.push(...scaffolds);
}
for (const [mode, scaffolds] of Map.groupBy(results, (scaffold) => scaffold.mode)) {
  const typed = scaffolds.filter(({ typeError }) => !typeError);
  const renderCounts = `, ${scaffolds.filter(({ renderError }) => !renderError).length} render, ${typed.filter(({ renderError }) => !renderError).length} do both`;
  console.log(`${mode}: of ${scaffolds.length} components, ${typed.length} type-check${options.render ? renderCounts : ""}`);
}
