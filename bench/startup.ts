// Compares cold (spawn to one component's docs) and warm latency with `@storybook/mcp`. Runs are interleaved, so that
// system load affects all servers equally.
import assert from "node:assert/strict";
import { type Command, measureDuration, EXAMPLE_BUILD, resolveBenchPath, median, NATIVE_COMMAND, NPM_COMMAND, WASM_COMMAND, connectOverStdio, collectSamples, round, checkTarget } from "./measure.ts";

const ROUND_COUNT = 15;
const WARM_CALL_COUNT = 300;
const PEER = "@storybook/mcp";
const SERVER_ARGUMENTS = ["--from", EXAMPLE_BUILD, "--tools", "lean"];
const SERVERS: Record<string, [Command, tool?: string, input?: object]> = {
  native: [[...NATIVE_COMMAND, ...SERVER_ARGUMENTS], "get_component", { name: "Button" }],
  npm: [[...NPM_COMMAND, ...SERVER_ARGUMENTS], "get_component", { name: "Button" }],
  wasm: [[...WASM_COMMAND, ...SERVER_ARGUMENTS], "get_component", { name: "Button" }],
  // Echoes the request, as a baseline for process overhead.
  cat: [["cat"]],
  "bare SDK 1.x": [[process.execPath, resolveBenchPath("peers/bare-sdk.js")]],
  [PEER]: [[process.execPath, resolveBenchPath("peers/storybook-mcp.js"), EXAMPLE_BUILD], "docs-show", { id: "components-button" }],
};

async function measureServer([argv, tool, input = {}]: (typeof SERVERS)[string]): Promise<Record<string, number>> {
  const start = performance.now();
  const server = await connectOverStdio(argv);
  const sample: Record<string, number> = { initialize: performance.now() - start };
  if (tool) {
    assert.match(await server.call(tool, input), /variant/);
    Object.assign(sample, { docs: performance.now() - start, "peak MB": server.getPeakMemoryMb() });
    sample.warm = median(await collectSamples(WARM_CALL_COUNT, () => measureDuration(() => server.call(tool, input))));
  }
  await server.close();
  return sample;
}

const samples: Record<string, Record<string, number>[]> = {};
for (let roundIndex = 0; roundIndex < ROUND_COUNT; roundIndex++) {
  for (const [name, server] of Object.entries(SERVERS)) (samples[name] ??= []).push(await measureServer(server));
}
const computeMedians = (serverSamples: Record<string, number>[]) => Object.fromEntries(Object.keys(serverSamples[0]).map((key) => [key, round(median(serverSamples.map((sample) => sample[key])))]));
const table = Object.fromEntries(Object.entries(samples).map(([name, serverSamples]) => [name, computeMedians(serverSamples)]));
console.log(`Milliseconds, median of ${ROUND_COUNT}`);
console.table(table);

const TARGETS: [host: string, metric: string, peer: string, minimumRatio: number][] = [
  ["native", "docs", PEER, 12],
  ["native", "peak MB", PEER, 4],
  ["native", "warm", PEER, 5],
  ["npm", "docs", PEER, 2.5],
  ["npm", "warm", PEER, 1],
  ["npm", "initialize", "bare SDK 1.x", 2],
];
for (const [host, metric, peer, minimumRatio] of TARGETS) checkTarget(`${metric}, ${host} against ${peer}`, table[peer][metric] / table[host][metric], minimumRatio);
