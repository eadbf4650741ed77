// The official MCP conformance suite, against `serve`.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";
import { promisify, stripVTControlCharacters } from "node:util";
import { writeTempDirectory } from "./support/fixtures.ts";
import { buildStorybook } from "./support/index.ts";
import { startSuiteHttpServer } from "./support/serve.ts";

const SUITE_SCRIPT = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const prefixNames = (prefix, names) => names.trim().split(/\s+/).map((name) => prefix + name);

/** Scenarios, or single checks as `scenario:check`. The suite fails on any other failure or warning, and if one of these passes. */
const EXPECTED_FAILURES = {
  "need the suite's fixture tools": [
    ...prefixNames("tools-call-", "simple-text image audio embedded-resource mixed-content error with-progress with-logging sampling elicitation"),
    ...prefixNames("elicitation-", "sep1034-defaults sep1330-enums"),
    ...prefixNames("input-required-result-", `basic-elicitation basic-sampling basic-list-roots request-state multiple-input-requests multi-round
      missing-input-response result-type tampered-state capability-check ignore-extra-params`),
    ...prefixNames("server-stateless:sep-2575-", `server-rejects-undeclared-capability missing-capability-http-400
      http-server-no-independent-requests-on-stream server-no-log-without-loglevel`),
    "json-schema-2020-12",
    "http-custom-header-server-validation",
  ],
  "need the suite's fixture prompts": [...prefixNames("prompts-get-", "simple with-args embedded-resource with-image"), "input-required-result-non-tool-request"],
  "need the suite's fixture resources": prefixNames("resources-", "read-text read-binary templates-read"),
  "need an optional capability that is not declared": ["logging-set-level", "resources-subscribe", "resources-unsubscribe"],
  "warn that there is no session, which is optional": ["server-sse-multiple-streams:server-sse-multiple-streams-session", "server-sse-polling:server-sse-polling-session"],
};

describe("the conformance suite", () => {
  const server = startSuiteHttpServer(() => ({ args: ["--from", buildStorybook("sb11")] }));
  // JSON is valid YAML.
  const cwd = writeTempDirectory({ "expected.yml": JSON.stringify({ server: Object.values(EXPECTED_FAILURES).flat() }) });

  for (const revision of ["2026-07-28", "2025-11-25", "2025-06-18"]) {
    test(`passes for ${revision}`, async () => {
      const args = [SUITE_SCRIPT, "server", "--url", server.url, "--suite", "all", "--spec-version", revision, "--expected-failures", "expected.yml"];
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd }).catch((error) =>
        assert.fail(stripVTControlCharacters(error.stdout.replace(/^[^]*=== SUMMARY ===/, "") + error.stderr)),
      );
      assert.match(stdout, /✓ tools-list: /);
    });
  }
});
