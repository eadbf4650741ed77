// On generated type programs, our props and findings equal the TypeScript compiler's, or we say that they are undecided.
// Programs are pseudorandom with a fixed seed. Set TYPE_PROGRAM_SEED and TYPE_PROGRAM_COUNT to generate others.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript-6";
import { linkReactTypes, writeTempDirectory } from "./support/fixtures.ts";
import { runCommand } from "./support/index.ts";
import { Random } from "./support/random.ts";
import { startTestServer, type Tools } from "./support/suite.ts";
import { generateTypeProgram, LITERALS, type TypeProgram } from "./support/type-programs.ts";

const SEED = Number(process.env.TYPE_PROGRAM_SEED ?? 20_270);
const PROGRAM_COUNT = Number(process.env.TYPE_PROGRAM_COUNT ?? 240);
const MINIMUM_VALID_SHARE = 0.8;
const MINIMUM_DECIDED_SHARE = 0.9;
const MAX_REPORTED_DISAGREEMENTS = 20;
const PACKAGE_DIRECTORY = "node_modules/@acme/kit";
const COMPILER_OPTIONS: ts.CompilerOptions = { strict: true, noEmit: true, types: [], jsx: ts.JsxEmit.ReactJSX, module: ts.ModuleKind.Preserve, target: ts.ScriptTarget.ES2020 };

interface Subject extends TypeProgram {
  name: string;
  tag: string;
}

interface ExpectedProp {
  name: string;
  isRequired: boolean;
  /** The prop is not inherited from React's types, and accepts some value. */
  isOwn: boolean;
  literals: string[];
  /** The type allows any string, so its options are only examples. */
  acceptsAnyString: boolean;
}

interface Probe {
  subject: Subject;
  code: string;
}

const renderHeader = (subjects: Subject[]): string => `import { ${subjects.map(({ name }) => name).join(", ")} } from "@acme/kit"; declare const value: never;`;

function writeProject(subjects: Subject[]): string {
  const directory = writeTempDirectory({
    "package.json": "{}",
    [`${PACKAGE_DIRECTORY}/package.json`]: JSON.stringify({ name: "@acme/kit", types: "index.d.ts", peerDependencies: { react: "*" } }),
    [`${PACKAGE_DIRECTORY}/index.d.ts`]: subjects.map(({ name }) => `export { Subject as ${name} } from "./${name}";`).join("\n"),
    ...Object.fromEntries(subjects.map(({ name, code }) => [`${PACKAGE_DIRECTORY}/${name}.d.ts`, code])),
  });
  linkReactTypes(directory);
  return directory;
}

/** Returns a function that writes `lines` to the page `name` and compiles it. Other files are parsed once. */
function createCompiler(directory: string) {
  const [host, files] = [ts.createCompilerHost(COMPILER_OPTIONS), new Map<string, ts.SourceFile | undefined>()];
  const getSourceFile: typeof host.getSourceFile = (path, ...rest) => files.getOrInsertComputed(path, () => host.getSourceFile(path, ...rest));
  return (name: string, lines: string[]) => {
    const path = join(directory, name);
    writeFileSync(path, lines.join("\n"));
    const program = ts.createProgram([path], COMPILER_OPTIONS, { ...host, getSourceFile });
    return { program, page: program.getSourceFile(path)! };
  };
}

function describeProps(checker: ts.TypeChecker, element: ts.JsxSelfClosingElement): ExpectedProp[] {
  return checker.getContextualType(element.attributes)!.getProperties().map((symbol) => {
    const type = checker.getTypeOfSymbol(symbol);
    const members = (type.isUnion() ? type.types : [type]).filter(({ flags }) => !(flags & (ts.TypeFlags.Undefined | ts.TypeFlags.Never)));
    const isInherited = symbol.name === "as" || symbol.declarations?.some((node) => node.getSourceFile().fileName.includes("/@types/react/"));
    const literals = members.filter((member) => member.isStringLiteral()).map((member) => member.value).toSorted();
    const acceptsAnyString = members.includes(checker.getStringType());
    return { name: symbol.name, isRequired: !(symbol.flags & ts.SymbolFlags.Optional), isOwn: !isInherited && members.length > 0, literals, acceptsAnyString };
  });
}

/** Each element differs in one attribute from the element that has only the required props. */
function generateProbes(random: Random, subject: Subject, props: ExpectedProp[]): Probe[] {
  const renderElement = (omittedName: string, attribute: string): string => {
    const required = props.filter(({ name, isRequired }) => isRequired && name !== omittedName).map(({ name }) => `${name}={value}`);
    return `<${[subject.tag, ...required, attribute].join(" ")} />;`;
  };
  const variations = props.filter(({ isOwn }) => isOwn).flatMap(({ name, literals }) => {
    const values = [JSON.stringify(random.pick([...literals, "calm"])), JSON.stringify(random.pick(LITERALS)), random.pick(["{7}", "{true}", '"other"'])];
    return ["", ...new Set(values.map((value) => `${name}=${value}`))].map((attribute) => renderElement(name, attribute));
  });
  return [renderElement("", ""), renderElement("", 'unknownName="a"'), renderElement("", 'href="/"'), ...variations].map((code) => ({ subject, code }));
}

class Tally {
  readonly disagreements: string[] = [];
  decidedCount = 0;
  undecidedCount = 0;

  /** `problem` describes the answer if it is not the compiler's. */
  record(subject: Subject, isDecided: boolean, problem?: string | false): void {
    this[isDecided ? "decidedCount" : "undecidedCount"]++;
    if (problem) this.disagreements.push(`${problem}\n${subject.code}`);
  }

  assertAgreement(): void {
    const shortest = this.disagreements.toSorted((left, right) => left.length - right.length).slice(0, MAX_REPORTED_DISAGREEMENTS);
    assert.equal(this.disagreements.length, 0, `${this.disagreements.length} disagreements. The shortest:\n\n${shortest.join("\n\n")}`);
    assert.ok(this.decidedCount >= MINIMUM_DECIDED_SHARE * (this.decidedCount + this.undecidedCount), this.formatCounts());
  }

  formatCounts(): string {
    return `${this.decidedCount} decided, ${this.undecidedCount} undecided`;
  }
}

/** Whether `validate_usage` says that it could not check some part of the element `code`. */
async function isUnchecked(server: Tools, { subject, code }: Probe): Promise<boolean> {
  return "unchecked" in (await server.json("validate_usage", { code: `${renderHeader([subject])}\n${code.replaceAll(/ \w+=\{value\}/g, "")}` }));
}

async function compareProps(server: Tools, subject: Subject, expectedProps: ExpectedProp[], tally: Tally): Promise<void> {
  const { argTypes } = await server.json("get_component_config", { component: subject.tag });
  const isOpen = () => isUnchecked(server, { subject, code: `<${subject.tag} unknownName="a" />` });
  for (const { name } of argTypes.filter((row: any) => expectedProps.every((prop) => prop.name !== row.name))) {
    const isUndecided = await isOpen();
    tally.record(subject, !isUndecided, !isUndecided && `The prop ${name} does not exist`);
  }
  for (const { name, isRequired, literals, acceptsAnyString } of expectedProps.filter(({ isOwn }) => isOwn)) {
    const row = argTypes.find((candidate: any) => candidate.name === name);
    const options: string[] = row?.options?.filter((option: string) => !/^(true|false)$/.test(option)).toSorted() ?? [];
    const problem = (!row && `The prop ${name} is missing`)
      || (isRequired !== !!row.required && `${name} is ${isRequired ? "required" : "optional"}`)
      || (!acceptsAnyString && String(options) !== String(literals) && `${name} takes [${literals}], not [${options}]`);
    const isUndecided = problem !== false && (await isUnchecked(server, { subject, code: `<${subject.tag} ${name}="other" />` }));
    tally.record(subject, !isUndecided, !isUndecided && problem);
  }
}

test(`generated type programs (seed ${SEED})`, { timeout: 600_000 }, async (t) => {
  const random = new Random(SEED);
  const generated = Array.from({ length: PROGRAM_COUNT }, (_, index): Subject => {
    const program = generateTypeProgram(random, 1 + (index % 3));
    return { ...program, name: `Case${index}`, tag: `Case${index}${program.partPath}` };
  });
  const directory = writeProject(generated);
  const compile = createCompiler(directory);

  const { program, page } = compile("elements.tsx", [renderHeader(generated), ...generated.map(({ tag }) => `<${tag} />;`)]);
  const elements = page.statements.filter(ts.isExpressionStatement).map(({ expression }) => expression as ts.JsxSelfClosingElement);
  const expectedProps = new Map(generated.map((subject, index) => [subject, describeProps(program.getTypeChecker(), elements[index])]));
  const getDeclarationFile = ({ name }: Subject) => program.getSourceFiles().find(({ fileName }) => fileName.endsWith(`/${name}.d.ts`))!;
  const subjects = generated.filter((subject) => program.getSemanticDiagnostics(getDeclarationFile(subject)).length === 0);
  assert.ok(subjects.length >= MINIMUM_VALID_SHARE * PROGRAM_COUNT, `only ${subjects.length} programs compile`);
  const server = await startTestServer(t, { args: ["--from", PACKAGE_DIRECTORY], cwd: directory });

  await t.test("have the compiler's prop names, required flags and options", async (subtest) => {
    const tally = new Tally();
    for (const subject of subjects.filter(({ isOverloaded }) => !isOverloaded)) await compareProps(server, subject, expectedProps.get(subject)!, tally);
    subtest.diagnostic(tally.formatCounts());
    tally.assertAgreement();
  });

  await t.test("have a finding exactly where the compiler has an error", async (subtest) => {
    const probes = subjects.flatMap((subject) => generateProbes(random, subject, expectedProps.get(subject)!));
    const compiled = compile("probes.tsx", [renderHeader(subjects), ...probes.map(({ code }) => code)]);
    const errorLines = new Set(compiled.program.getSemanticDiagnostics(compiled.page).map(({ start }) => compiled.page.getLineAndCharacterOfPosition(start!).line + 1));
    assert.ok(errorLines.size > probes.length / 4 && errorLines.size < (probes.length * 3) / 4, `${errorLines.size} of ${probes.length} probes have errors`);
    const { stdout, stderr } = await runCommand(["check", "probes.tsx", "--from", PACKAGE_DIRECTORY, "--format", "json"], { cwd: directory, timeoutMs: 300_000 });
    assert.ok(stdout, stderr);
    const messagesByLine = new Map<number, string>(JSON.parse(stdout).findings.map(({ line, message }: any) => [line, message]));

    const tally = new Tally();
    for (const [index, probe] of probes.entries()) {
      const [hasError, message] = [errorLines.has(index + 2), messagesByLine.get(index + 2)];
      if (message !== undefined || !hasError) {
        tally.record(probe.subject, true, !hasError && message !== undefined && `${probe.code} compiles, and has the finding: ${message}`);
      } else {
        const isUndecided = await isUnchecked(server, probe);
        tally.record(probe.subject, !isUndecided, !isUndecided && `${probe.code} does not compile, and passes`);
      }
    }
    subtest.diagnostic(tally.formatCounts());
    tally.assertAgreement();
  });
});
