import type { ListedToken } from "../tests/support/generated-tokens.ts";
import { connect } from "../tests/support/mcp.ts";

/** Lists the tokens of the file `path`, and the messages about those that could not be read. */
export async function readTokens(path: string): Promise<{ tokens: ListedToken[]; messages: string[] }> {
  const server = await connect({ args: ["--from", path] });
  const [tokens, messages]: [ListedToken[], string[]] = [[], []];
  try {
    for (let offset: number | undefined = 0; offset !== undefined; ) {
      const page: any = await server.json("get_design_tokens", { offset });
      tokens.push(...page.tokens);
      messages.push(...(page.problems ?? []));
      offset = page.nextOffset;
    }
  } catch (error) {
    messages.push(String(error));
  }
  await server.close();
  return { tokens, messages };
}
