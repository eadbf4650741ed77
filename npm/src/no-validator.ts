// Replaces the SDK's `_shims` module in the bundles. That module imports a JSON Schema validator, which is slow to load and
// validates only elicitation responses. This server sends no elicitation requests, and the core validates tool inputs.
export const process = globalThis.process;

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error("mcp-storybook's bundle has no JSON Schema validator");
  }
}
