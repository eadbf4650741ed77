/** Edge platforms compile imported WebAssembly modules ahead of time, and may forbid compilation at runtime. */
declare module "*.wasm" {
  const compiled: WebAssembly.Module;
  export default compiled;
}
