// Generates small TypeScript declaration files, each of which computes the props of one component.
import type { Random } from "./random.ts";

export const PROP_NAMES = ["tone", "gap", "flow", "edge", "mode"];
export const LITERALS = ["calm", "loud", "soft", "bold", "flat"];
const PRIMITIVES = ["string", "number", "boolean", "undefined", "null", "unknown", "never", "object", "{}", "1", "true"];

export interface TypeProgram {
  /** A declaration file that exports the value `Subject`. */
  code: string;
  /** The path of the component under `Subject`, such as ".Part". It is empty for `Subject` itself. */
  partPath: string;
  /** The component has several signatures, so the compiler has no single list of its props. */
  isOverloaded: boolean;
}

type Generator<T = string> = () => T;
/** The operands of `extends`. They have a similar structure, so that either result is likely. */
type TypePair = [source: string, target: string];

const quote = (text: string): string => JSON.stringify(text);

class ProgramBuilder {
  readonly #random: Random;
  readonly #declarations: string[] = [];
  #nameCount = 0;

  constructor(random: Random) {
    this.#random = random;
  }

  #choose<T>(generators: Generator<T>[]): T {
    return this.#random.pick(generators)();
  }

  #pickDistinct(items: string[], minimumCount: number, maximumCount: number): string[] {
    const [remaining, count] = [[...items], minimumCount + this.#random.nextInt(maximumCount - minimumCount + 1)];
    return Array.from({ length: count }, () => remaining.splice(this.#random.nextInt(remaining.length), 1)[0]);
  }

  #pickOptionalMark(): string {
    return this.#random.pick(["", "?", "?"]);
  }

  /** Adds the declaration that `render` returns for a new name, and returns that name. */
  #declare(render: (name: string) => string): string {
    const name = `T${this.#nameCount++}`;
    this.#declarations.push(render(name));
    return name;
  }

  /** Declares a generic alias whose parameter is `T`, and instantiates it with `argument`. */
  #applyAlias(body: string, argument: string): string {
    return `${this.#declare((name) => `type ${name}<T> = ${body};`)}<${argument}>`;
  }

  #generateLiterals(items = LITERALS): string {
    return `(${this.#pickDistinct(items, 1, 3).map(quote).join(" | ")})`;
  }

  #generatePair(depth: number): TypePair {
    const mapPair = (renderSource: (type: string) => string, renderTarget = renderSource): TypePair => {
      const [source, target] = this.#generatePair(depth - 1);
      return [renderSource(source), renderTarget(target)];
    };
    const generateLeaf = () => this.#choose([() => this.#random.pick(PRIMITIVES), () => this.#generateLiterals()]);
    const leafPairs: Generator<TypePair>[] = [
      () => [generateLeaf(), generateLeaf()],
      () => [quote(this.#random.pick(LITERALS)), this.#generateLiterals()],
      () => [this.#generateLiterals(), this.#random.pick(["string", "{}", "`${string}l${string}`"])],
    ];
    if (depth <= 0) return this.#choose(leafPairs);
    const renderObject = (type: string) => `{ a${this.#pickOptionalMark()}: ${type}${this.#random.pick(["", "", "; b: 1", "; b?: 1"])} }`;
    const renderList = (type: string) => this.#random.pick([`(${type})[]`, `readonly (${type})[]`, `[${type}]`, `[${type}, 1?]`, `[${type}, ...1[]]`]);
    const renderParameters = (type: string) => `((a: ${type}${this.#random.pick(["", "", ", b: 1", ", b?: 1"])}) => void)`;
    return this.#choose([
      ...leafPairs.slice(0, 1),
      () => mapPair(renderObject),
      () => mapPair(renderObject, (type) => `Record<string, ${type}>`),
      () => mapPair(renderList),
      () => mapPair(renderParameters),
      () => mapPair((type) => `(() => ${type})`),
      () => mapPair((type) => `{ run(a: ${type}): void }`),
      () => mapPair((type) => `(${type} | ${generateLeaf()})`),
      () => mapPair((type) => this.#declare((name) => `interface ${name} ${renderObject(type)}`)),
    ]);
  }

  #generateConditional(depth: number, generateBranch: Generator): string {
    const [source, target] = this.#generatePair(depth);
    return `([${source}] extends [${target}] ? ${generateBranch()} : ${generateBranch()})`;
  }

  /** Generates a type that evaluates to a union of string literals, or to `never`. */
  #generateUnion(depth: number): string {
    if (depth <= 0) return this.#generateLiterals();
    const generate = () => this.#generateUnion(depth - 1);
    return this.#choose([
      () => this.#generateConditional(depth, generate),
      () => this.#generateConditional(depth, generate),
      () => `(${generate()} | ${generate()})`,
      () => `${this.#random.pick(["Exclude", "Extract"])}<${generate()} | "calm", ${generate()}>`,
      () => `(keyof ${this.#generateObject(depth - 1)})`,
      () => `(keyof (${this.#generateObject(0)} | ${this.#generateObject(0)}))`,
      () => `{ a: ${generate()}; b?: ${generate()}; c: ${generate()} }[${this.#generateLiterals(["a", "b", "c"])}] & string`,
      () => `[${generate()}, ${generate()}][${this.#random.pick(["number", "0", "1"])}]`,
      () => `[...[${generate()}], ...[${generate()}, ${generate()}]][${this.#random.pick(["number", "1", "2"])}]`,
      () => `\`\${${generate()}}-\${${this.#generateLiterals(["sm", "md", "lg"])}}\``,
      () => `${this.#random.pick(["Uppercase", "Capitalize"])}<${generate()}>`,
      // Distribution, and its absence.
      () => this.#applyAlias(`T extends ${generate()} ? \`is-\${T}\` : T`, generate()),
      () => this.#applyAlias(`[T] extends [${generate()}] ? T : ${generate()}`, generate()),
      // Covariant candidates form a union, and contravariant ones an intersection.
      () => this.#applyAlias("T extends { a: infer U; b?: infer U } ? U : never", `{ a: ${generate()}; b: ${generate()} }`),
      () => this.#applyAlias("T extends { a: readonly (infer U)[]; b: infer U } ? U : never", `{ a: [${generate()}, ${generate()}]; b: ${generate()} }`),
      () => this.#applyAlias("T extends { a: (x: infer U) => void; b: (x: infer U) => void } ? U : never", `{ a: (x: ${generate()} | "calm") => void; b: (x: ${generate()} | "calm") => void }`),
      () => this.#applyAlias(`T extends \`\${infer Head}l\${string}\` ? Head : T`, generate()),
      () => this.#applyAlias(`T extends [unknown, ...infer Rest] ? Rest[number] : never`, `[${generate()}, ${generate()}, ${generate()}]`),
      () => this.#applyAlias(`T extends [infer U extends ${generate()}] ? U : ${generate()}`, `[${generate()}]`),
      // Inference uses the last overload.
      () => `ReturnType<typeof ${this.#declare((name) => `declare function ${name}(a: 1): ${generate()};\ndeclare function ${name}(a: 2): ${generate()};`)}>`,
      () => `Parameters<{ (a: ${generate()}): void; (a: ${generate()}, b: 1): void }>[0]`,
      () => `(typeof ${this.#declare((name) => `declare class ${name} { static values: readonly [${generate()}, ${generate()}]; }`)}.values)[number]`,
      () => `${this.#declare((name) => `declare namespace ${name} { type First = ${generate()}; }\ndeclare namespace ${name} { type Both = First | ${generate()}; }`)}.Both`,
    ]);
  }

  #generateMembers(names: string[], depth: number): string {
    const generateType = () => this.#choose([() => this.#generateUnion(depth), () => this.#generateUnion(depth), () => `${this.#generateUnion(depth)} | number`, () => this.#random.pick(["string", "number", "boolean"])]);
    return `{ ${names.map((name) => `${name}${this.#pickOptionalMark()}: ${generateType()}`).join("; ")} }`;
  }

  /** Generates an object type whose keys are among `names`, possibly with a prefix. */
  #generateObject(depth: number, names = PROP_NAMES): string {
    const generateLiteral = () => this.#generateMembers(this.#pickDistinct(names, Math.min(2, names.length), Math.min(3, names.length)), depth);
    if (depth <= 0 || names.length < 2) return generateLiteral();
    const generate = () => this.#generateObject(depth - 1, names);
    const [leftNames, rightNames] = [names.slice(0, names.length >> 1), names.slice(names.length >> 1)];
    const pickModifier = () => this.#random.pick(["", "?", "-?"]);
    return this.#choose([
      generateLiteral,
      generateLiteral,
      () => this.#generateConditional(depth, generate),
      () => `${this.#random.pick(["Partial", "Required", "Readonly"])}<${generate()}>`,
      () => `Omit<${generate()}, ${quote(this.#random.pick(names))}>`,
      () => this.#applyAlias(`Pick<T, Extract<keyof T, ${names.slice(1).map(quote).join(" | ")}>>`, generate()),
      () => `{ [K in ${this.#pickDistinct(names, 1, 2).map(quote).join(" | ")}]${this.#pickOptionalMark()}: K | ${this.#generateUnion(depth - 1)} }`,
      () => this.#applyAlias(`{ [K in keyof T]${pickModifier()}: T[K] | ${this.#generateLiterals()} }`, generate()),
      () => this.#applyAlias(`{ [K in keyof T as \`base\${Capitalize<K & string>}\`]${pickModifier()}: T[K] }`, generate()),
      () => this.#applyAlias(`{ [K in keyof T as ${this.#random.pick(["undefined", "number", '"calm"'])} extends T[K] ? K : never]${pickModifier()}: T[K] }`, generate()),
      () => `(${this.#generateObject(depth - 1, leftNames)} & ${this.#generateObject(depth - 1, rightNames)})`,
      () => this.#declare((name) => `interface ${name} ${this.#generateMembers(leftNames, depth - 1)}\ninterface ${name} ${this.#generateMembers(rightNames, depth - 1)}`),
      () => {
        const base = this.#declare((name) => `type ${name} = ${this.#generateObject(depth - 1, leftNames)};`);
        return this.#declare((name) => `interface ${name} extends ${base} ${this.#generateMembers(rightNames, depth - 1)}`);
      },
    ]);
  }

  buildProgram(depth: number): TypeProgram {
    const props = this.#declare((name) => `type ${name} = ${this.#generateObject(depth)};`);
    const defaults = `{ ${this.#pickDistinct(PROP_NAMES, 1, 3).map((name) => `${name}: never`).join("; ")} }`;
    const component = `React.FC<${props}>`;
    const [declaration, options] = this.#random.pick<[string, Partial<TypeProgram>?]>([
      [`const Subject: ${component};`],
      [`function Subject(props: ${props}): React.ReactNode;`],
      [`const Subject: React.ForwardRefExoticComponent<${props} & React.RefAttributes<HTMLDivElement>>;`],
      [`const Subject: React.MemoExoticComponent<${component}>;`],
      [`class Subject extends React.Component<${props}> { static defaultProps: ${defaults}; }`],
      [`const Subject: React.FC<React.JSX.LibraryManagedAttributes<{ defaultProps: ${defaults} }, ${props}>>;`],
      [`const Subject: React.FC<React.ComponentProps<${component}>>;`],
      [`const Subject: <Tag extends React.ElementType = "a">(props: { as?: Tag } & ${props} & Omit<React.ComponentProps<Tag>, keyof ${props}>) => React.ReactNode;`],
      [`class Subject extends React.Component { static Part: ${component}; }`, { partPath: ".Part" }],
      [`function Subject(): null;\nexport declare namespace Subject { const Part: ${component}; }`, { partPath: ".Part" }],
      [`const Subject: { (props: ${props} & { href: string }): React.ReactNode; (props: ${props}): React.ReactNode };`, { isOverloaded: true }],
    ]);
    const code = ['import type * as React from "react";', ...this.#declarations, `export declare ${declaration}`, "export {};"].join("\n");
    // A class needs the value of its base class.
    return { code: declaration.startsWith("class") ? code.replace("import type", "import") : code, partPath: "", isOverloaded: false, ...options };
  }
}

/** `depth` limits the nesting of type operators. */
export const generateTypeProgram = (random: Random, depth: number): TypeProgram => new ProgramBuilder(random).buildProgram(depth);
