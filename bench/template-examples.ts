// Compiles the example that `get_component_usage` serves for each story of a Vue, Svelte, Angular, Lit or HTML build.
// An example is rejected if the compiler reports an error, or if it refers to a variable that it does not declare.
// Usage: node bench/template-examples.ts BINARY PROJECT_DIRECTORY BUILD_DIRECTORY...
// PROJECT_DIRECTORY has `vue`, `svelte`, `@angular/compiler`, `parse5` and `typescript` 6 installed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { connectOverStdio } from "./measure.ts";

const [binary = "", directory = "", ...builds] = process.argv.slice(2);
const require = createRequire(join(directory, "package.json"));
const ts = require("typescript");

const isUndeclared = (name: string): boolean => /^[a-z]/.test(name) && !(name in globalThis) && !["alert", "document", "window"].includes(name);

/** The syntax errors of a script, and the names that nothing declares, other than globals and components. */
function checkScript(code: string): string[] {
  const file = ts.createSourceFile("/example.ts", code, ts.ScriptTarget.Latest, true);
  const host = { ...ts.createCompilerHost({}), getSourceFile: (path: string) => (path === file.fileName ? file : undefined) };
  const program = ts.createProgram([file.fileName], { noLib: true, noResolve: true, types: [] }, host);
  const unknownNames = program.getSemanticDiagnostics(file).filter(({ code: id }: any) => [2304, 2552, 18004].includes(id));
  const names = unknownNames.map(({ start, length }: any) => code.slice(start, start + length)).filter(isUndeclared);
  const syntaxErrors = program.getSyntacticDiagnostics(file).map(({ messageText }: any) => String(messageText));
  return [...syntaxErrors, ...names.map((name: string) => `${name} is not declared`)];
}

function compileVue(code: string): string[] {
  const { parse, compileScript, compileTemplate } = require("vue/compiler-sfc");
  const { descriptor, errors } = parse(code);
  const bindingMetadata = descriptor.scriptSetup ? compileScript(descriptor, { id: "example" }).bindings : undefined;
  const compilerOptions = { bindingMetadata, expressionPlugins: ["typescript"] };
  const template = compileTemplate({ id: "example", filename: "Example.vue", source: descriptor.template.content, compilerOptions });
  const undeclared = [...template.code.matchAll(/_ctx\.(\w+)/g)].map(([, name]) => `${name} is not declared`);
  return [...errors, ...template.errors, ...undeclared].map(String);
}

const compileSvelte = (code: string): string[] => checkScript(require("svelte/compiler").compile(code, { filename: "Example.svelte" }).js.code);

function compileAngular(code: string): string[] {
  const angular = require("@angular/compiler");
  const markup = /template: `([^]*)`,\n\}\)/.exec(code)?.[1] ?? "";
  const { nodes, errors } = angular.parseTemplate(markup.replaceAll(/\\([\\`$])/g, "$1"), "example.html");
  const fields = new Set([...code.split("export class")[1]!.matchAll(/^ {2}(?:@Input\(\) )?(\w+)/gm)].map(([, name]) => name));
  const target = new angular.R3TargetBinder(null).bind({ template: nodes });
  const undeclared: string[] = [];
  class ReadCollector extends angular.CombinedRecursiveAstVisitor {
    visitPropertyRead(read: any, context: unknown) {
      const isField = read.receiver instanceof angular.ImplicitReceiver && !target.getExpressionTarget(read);
      if (isField && !read.name.startsWith("$") && !fields.has(read.name)) undeclared.push(`${read.name} is not declared`);
      super.visitPropertyRead(read, context);
    }
  }
  for (const node of nodes) new ReadCollector().visit(node);
  return [...(errors ?? []).map((error: any) => error.msg), ...undeclared, ...checkScript(code)];
}

function compileHtml(code: string): string[] {
  if (code.startsWith("import ")) return checkScript(code);
  const errors: string[] = code.includes("<") && !/^\s*[{(]|\$\{…/.test(code) ? [] : ["not markup"];
  require("parse5").parseFragment(code, { onParseError: (error: any) => errors.push(error.code) });
  return errors;
}

const COMPILERS: Record<string, (code: string) => string[]> = { vue: compileVue, svelte: compileSvelte, angular: compileAngular };

function listErrors(framework: string, code: string): string[] {
  try {
    return (COMPILERS[framework] ?? compileHtml)(code);
  } catch (error) {
    return [String(error)];
  }
}

const rows: Record<string, object> = {};
for (const build of builds) {
  const entries = Object.values<any>(JSON.parse(readFileSync(join(build, "index.json"), "utf8")).entries);
  const client = await connectOverStdio([binary, "--from", build, "--tools", "full"]);
  const counts = { stories: 0, accepted: 0, omitted: 0, truncated: 0, rejected: 0 };
  for (const { id, title } of entries.filter((entry) => entry.type === "story")) {
    const { framework, fullExample } = JSON.parse(await client.call("get_component_usage", { componentName: title, variant: id }));
    const isTruncated = fullExample.length > 5000 && /…|truncated/.test(fullExample.slice(-100));
    const errors = fullExample && !isTruncated ? listErrors(framework, fullExample) : [];
    counts.stories += 1;
    counts[!fullExample ? "omitted" : isTruncated ? "truncated" : errors.length > 0 ? "rejected" : "accepted"] += 1;
    if (errors.length > 0) console.error(id, errors[0]!.slice(0, 150));
  }
  rows[basename(build)] = counts;
  await client.close();
}
console.table(rows);
