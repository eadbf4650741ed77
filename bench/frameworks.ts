// Compares the members that we read from an installed Vue, Svelte or Angular library, or from the source of a Lit or Stencil
// library, with those of its reference tool.
// Usage: node bench/frameworks.ts BINARY PROJECT_DIRECTORY vue|svelte|angular PACKAGE
//        node bench/frameworks.ts BINARY MANIFEST elements SOURCE_DIRECTORY...
// PROJECT_DIRECTORY has the package installed, with `typescript` 6, and `vue-component-meta` or `@angular/compiler`.
// MANIFEST is the output of @custom-elements-manifest/analyzer, or the docs.json of Stencil, for the same source.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

/** By component name, each member as `kind name`. A required prop has the kind `required`. */
type Members = Map<string, Set<string>>;

const [binary = "", directory = "", framework = "", packageName = "", ...otherDirectories] = process.argv.slice(2);
const require = createRequire(framework === "elements" ? directory : join(directory, "package.json"));
const COMPILER_OPTIONS = { strict: true, skipLibCheck: true, module: "esnext", moduleResolution: "bundler", target: "esnext" };

function readOwnMembers(): Members {
  const sources = framework === "elements" ? [packageName, ...otherDirectories] : [join(directory, "node_modules", packageName)];
  const output = execFileSync(binary, [...sources.flatMap((source) => ["--from", source]), "export"], { maxBuffer: 1 << 30 });
  const members: Members = new Map();
  JSON.parse(output.toString(), (_, value) => {
    if (value?.exportName && value.framework && !value.isNamespace) {
      const declared = (value.props ?? []).map((prop: any) => `${prop.kind ?? (prop.required ? "required" : "prop")} ${prop.name}`);
      const inherited = (value.propGroups ?? []).flatMap((group: any) => group.propNames.map((name: string) => `prop ${name}`));
      members.set(framework === "elements" ? (value.selector ?? value.exportName) : value.exportName, new Set([...declared, ...inherited]));
    }
    return value;
  });
  return members;
}

function writeEntry(): string {
  const path = join(directory, "reference-entry.ts");
  writeFileSync(path, `export * from "${packageName}";`);
  return path;
}

function readVueMembers(): Members {
  const path = writeEntry();
  const checker = require("vue-component-meta").createCheckerByJson(directory, { compilerOptions: COMPILER_OPTIONS, include: [path] });
  const members: Members = new Map();
  for (const name of checker.getExportNames(path).filter((exportName: string) => /^[A-Z]/.test(exportName))) {
    let meta;
    try {
      meta = checker.getComponentMeta(path, name);
    } catch {
      continue; // The export is a type.
    }
    if (!meta.type) continue;
    const props = meta.props.filter((prop: any) => !prop.global).map((prop: any) => `${prop.required ? "required" : "prop"} ${prop.name}`);
    members.set(name, new Set([...props, ...meta.events.map((event: any) => `event ${event.name}`), ...meta.slots.map((slot: any) => `slot ${slot.name}`)]));
  }
  return members;
}

/** svelte-check takes the props from the second parameter of a component's type. A union contributes every branch. */
function readSvelteMembers(): Members {
  const [ts, path] = [require("typescript"), writeEntry()];
  const program = ts.createProgram([path], ts.convertCompilerOptionsFromJson(COMPILER_OPTIONS, directory).options);
  const checker = program.getTypeChecker();
  const members: Members = new Map();
  const visit = (symbol: any, name: string) => {
    const type = checker.getTypeOfSymbol(symbol);
    const parameter = type.getCallSignatures()[0]?.parameters[1];
    const parts = name.includes(".") ? [] : type.getProperties().filter((part: any) => /^[A-Z]/.test(part.name));
    parts.forEach((part: any) => visit(part, `${name}.${part.name}`));
    if (!parameter) return;
    const props = checker.getTypeOfSymbol(parameter);
    const branches = props.isUnion() ? props.types : [props];
    const isRequired = (prop: string) => branches.every((branch: any) => !((branch.getProperty(prop)?.flags ?? -1) & ts.SymbolFlags.Optional));
    const names = branches.flatMap((branch: any) => branch.getProperties().map((prop: any) => prop.name));
    members.set(name, new Set(names.map((prop: string) => `${isRequired(prop) ? "required" : "prop"} ${prop}`)));
  };
  const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(path)));
  exports.filter((symbol: any) => /^[A-Z][a-z]/.test(symbol.name)).forEach((symbol: any) => visit(symbol, symbol.name));
  return members;
}

/** Compiles each directive with Angular's JIT compiler. The runtime does not record which inputs are required. */
async function readAngularMembers(): Promise<Members> {
  const load = (specifier: string) => import(pathToFileURL(require.resolve(specifier)).href);
  await load("@angular/compiler");
  const subpaths = Object.entries<any>(require(`${packageName}/package.json`).exports).filter(([path, target]) => target.types && !path.includes("testing"));
  const members: Members = new Map();
  for (const [subpath] of subpaths) {
    const exports = await load(join(packageName, subpath)).catch((error) => console.error(`skipped ${subpath}, which Node.js cannot load: ${error.message}`));
    for (const [name, value] of Object.entries<any>(exports ?? {})) {
      const definition = value?.name === name && (Object.hasOwn(value, "ɵcmp") ? value.ɵcmp : Object.hasOwn(value, "ɵdir") && value.ɵdir);
      if (!definition || definition.selectors.length === 0) continue;
      const hosts = (definition.hostDirectives ?? []).flatMap((host: any) => (typeof host === "function" ? host() : host));
      const listPorts = (key: string) => [...Object.keys(definition[key]), ...hosts.flatMap((host: any) => Object.values(host[key] ?? {}))];
      members.set(name, new Set([...listPorts("inputs").map((port) => `prop ${port}`), ...listPorts("outputs").map((port) => `event ${port}`)]));
    }
  }
  return members;
}

const listNames = (kind: string, items: any[] = []): string[] => items.map((item) => `${kind} ${item.fieldName ?? (item.name || "default")}`);

/** The fields that have an attribute, the events, the slots and the CSS parts of each element. */
function readManifestMembers(): Members {
  const manifest = require(directory);
  if (manifest.components) {
    const listMembers = ({ props, events, slots, parts }: any) =>
      [...listNames("prop", props), ...events.map(({ event }: any) => `event ${event}`), ...listNames("slot", slots), ...listNames("css-part", parts)];
    return new Map(manifest.components.map((component: any) => [component.tag, new Set(listMembers(component))]));
  }
  const declarations = manifest.modules.flatMap((module: any) => module.declarations);
  return new Map(declarations.filter((declaration: any) => declaration.tagName).map((element: any) => {
    const events = element.events?.filter((event: any) => event.name);
    return [element.tagName, new Set([...listNames("prop", element.attributes), ...listNames("event", events), ...listNames("slot", element.slots), ...listNames("css-part", element.cssParts)])];
  }));
}

const expected = await { elements: readManifestMembers, vue: readVueMembers, svelte: readSvelteMembers, angular: readAngularMembers }[framework]!();
const actual = readOwnMembers();
const counts = { components: expected.size, found: 0, matching: 0, missing: 0, extra: 0 };
for (const [name, expectedMembers] of expected) {
  const ownMembers = [...(actual.get(name) ?? [])];
  const comparable = framework === "angular" ? ownMembers.filter((member) => !member.startsWith("slot")).map((member) => member.replace(/^required/, "prop")) : ownMembers;
  const actualMembers = new Set(comparable);
  const [missing, extra] = [expectedMembers.difference(actualMembers), actualMembers.difference(expectedMembers)];
  counts.found += Number(actual.has(name));
  counts.matching += expectedMembers.size - missing.size;
  counts.missing += missing.size;
  counts.extra += extra.size;
  if (missing.size + extra.size > 0) console.error(name, "missing:", [...missing].slice(0, 5).join(), "extra:", [...extra].slice(0, 5).join());
}
console.log(counts);
