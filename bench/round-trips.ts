// Counts the round trips for one component's docs, with 50 ms of latency per request. Reads the builds in the
// arguments, or else the example.
import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serveDirectory } from "../tests/support/static-server.ts";
import { getBasePath, measureDuration, EXAMPLE_BUILD, median, NATIVE_COMMAND, connectOverStdio, round, checkTarget } from "./measure.ts";

const LATENCY_MS = 50;
const TOOL_BY_SET = { full: "get_component_config", lean: "get_component" };

async function getMiddleComponent(build: string): Promise<string> {
  const server = await connectOverStdio([...NATIVE_COMMAND, "--from", build]);
  const { components } = JSON.parse(await server.call("list_components", {}));
  await server.close();
  return components[components.length >> 1].path;
}

/** Measures the longest chain of sequential requests, in which each starts after the previous response. */
async function measureRoundTrips(build: string, toolSet: string, tool: string, name: string): Promise<{ trips: number; ms: number }> {
  let maxCompletedDepth = 0;
  const site = await serveDirectory(build, {
    base: getBasePath(build),
    async intercept() {
      const depth = maxCompletedDepth + 1;
      await sleep(LATENCY_MS);
      maxCompletedDepth = Math.max(maxCompletedDepth, depth);
    },
  });
  const server = await connectOverStdio([...NATIVE_COMMAND, "--from", site.url, "--tools", toolSet]);
  const ms = await measureDuration(() => server.call(tool, { name, component: name }));
  await Promise.all([server.close(), site.close()]);
  return { trips: maxCompletedDepth, ms: round(ms) };
}

const table: Record<string, Record<string, number>> = {};
for (const build of process.argv.length > 2 ? process.argv.slice(2) : [EXAMPLE_BUILD]) {
  const [name, row] = [await getMiddleComponent(build), (table[basename(build)] = {} as Record<string, number>)];
  for (const [toolSet, tool] of Object.entries(TOOL_BY_SET)) {
    ({ trips: row[`${toolSet} trips`], ms: row[`${toolSet} ms`] } = await measureRoundTrips(build, toolSet, tool, name));
  }
}
console.table(table);
for (const toolSet of Object.keys(TOOL_BY_SET)) {
  const [trips, ms] = ["trips", "ms"].map((metric) => median(Object.values(table).map((row) => row[`${toolSet} ${metric}`])));
  checkTarget(`Budget of 5 round trips divided by the ${toolSet} tool set's median of ${trips} in ${ms} ms`, 5 / trips, 1);
}
