// Compares reading a whole catalog from source with react-docgen-typescript. Reads the projects in the arguments, or
// else the example. Their dependencies must be installed.
import { basename } from "node:path";
import { EXAMPLE_SOURCE, resolveBenchPath, measureCommandMedian, NATIVE_COMMAND, WASM_COMMAND, checkTarget } from "./measure.ts";

for (const project of process.argv.length > 2 ? process.argv.slice(2) : [EXAMPLE_SOURCE]) {
  const table = {
    native: await measureCommandMedian(9, [...NATIVE_COMMAND, "--from", project, "doctor"]),
    npm: await measureCommandMedian(3, [...WASM_COMMAND, "--from", project, "doctor"]),
    "react-docgen-typescript": await measureCommandMedian(3, [process.execPath, resolveBenchPath("peers/docgen.js"), project]),
  };
  console.table(table);
  checkTarget(`${basename(project)}, native`, table["react-docgen-typescript"].ms / table.native.ms, 30);
  checkTarget(`${basename(project)}, npm`, table["react-docgen-typescript"].ms / table.npm.ms, 1);
}
