// The global types of TypeScript's library that can be written without the compiler's support.

type Partial<T> = { [K in keyof T]?: T[K] };
type Required<T> = { [K in keyof T]-?: T[K] };
type Readonly<T> = { readonly [K in keyof T]: T[K] };
type Pick<T, Keys extends keyof T> = { [K in Keys]: T[K] };
type Record<Keys, Value> = { [K in Keys]: Value };
type Exclude<T, Removed> = T extends Removed ? never : T;
type Extract<T, Kept> = T extends Kept ? T : never;
type NonNullable<T> = T & {};
type NoInfer<T> = T;
type Parameters<F> = F extends (...parameters: infer P) => any ? P : never;
type ConstructorParameters<F> = F extends abstract new (...parameters: infer P) => any ? P : never;
type ReturnType<F> = F extends (...parameters: any) => infer R ? R : any;
type InstanceType<F> = F extends abstract new (...parameters: any) => infer R ? R : any;
type Awaited<T> = T extends Promise<infer Value> ? Awaited<Value> : T;
type PropertyKey = string | number | symbol;

interface ArrayLike<T> { readonly length: number; readonly [index: number]: T }
interface Error { name: string; message: string; stack?: string; cause?: unknown }
interface ThisType<T> {}

type ScrollBehavior = "auto" | "instant" | "smooth";
type ScrollLogicalPosition = "center" | "end" | "nearest" | "start";
