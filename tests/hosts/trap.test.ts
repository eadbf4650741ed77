import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

test("a stack overflow trap fails only the call that caused it", () => {
  const args = ["--stack-size=150", "--experimental-strip-types", "--no-warnings", "--test-reporter=tap", join(import.meta.dirname, "trap-cases.ts")];
  const { stdout } = spawnSync(process.execPath, args, { env: {}, encoding: "utf8" });
  assert.match(stdout, /# pass 6\n# fail 0/);
});
