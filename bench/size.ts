// Prints the size of the shipped binary and WebAssembly, and the WebAssembly's code by crate before `wasm-opt`. A generic
// function counts for the crate that defines it.
import { readFileSync, statSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { NATIVE_COMMAND, resolveBenchPath, round } from "./measure.ts";

const CODE_SECTION = 10;
const FUNCTION_NAMES_SUBSECTION = 1;
const LISTED_CRATE_COUNT = 20;
const toMegabytes = (byteCount: number): number => round(byteCount / 1e6);

class ByteReader {
  bytes: Buffer;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
  }

  readInteger(): number {
    const length = this.bytes.findIndex((byte) => byte < 0x80) + 1;
    return this.readBytes(length).reduceRight((value, byte) => value * 0x80 + (byte & 0x7f), 0);
  }

  readBytes(length: number = this.readInteger()): Buffer {
    const bytes = this.bytes.subarray(0, length);
    this.bytes = this.bytes.subarray(length);
    return bytes;
  }

  findSection(id: number): ByteReader {
    while (this.readInteger() !== id) this.readBytes();
    return new ByteReader(this.readBytes());
  }

  readList<T>(readItem: (reader: ByteReader) => T): T[] {
    return Array.from({ length: this.readInteger() }, () => readItem(this));
  }
}

function measureCrates(bytes: Buffer<ArrayBuffer>): [string, number][] {
  const sizes = new ByteReader(bytes.subarray(8)).findSection(CODE_SECTION).readList((reader) => reader.readBytes().length);
  const [nameSection] = WebAssembly.Module.customSections(new WebAssembly.Module(bytes), "name");
  const names = new ByteReader(Buffer.from(nameSection)).findSection(FUNCTION_NAMES_SUBSECTION).readList((reader) => ({ index: reader.readInteger(), name: String(reader.readBytes()) }));
  const importCount = WebAssembly.Module.imports(new WebAssembly.Module(bytes)).filter(({ kind }) => kind === "function").length;
  const crates = Map.groupBy(names, ({ name }) => /\w+(?=::|\[[\da-f]+\]::)/.exec(name)?.[0] ?? "other");
  return Array.from(crates, ([crate, functions]) => [crate, functions.reduce((sum, { index }) => sum + (sizes[index - importCount] ?? 0), 0)]);
}

const moduleBytes = readFileSync(resolveBenchPath("../npm/src/generated/core.wasm"));
console.log(`Binary: ${toMegabytes(statSync(NATIVE_COMMAND[0]).size)} MB`);
console.log(`WebAssembly: ${toMegabytes(moduleBytes.length)} MB, and ${toMegabytes(gzipSync(moduleBytes).length)} MB gzipped`);
const crates = measureCrates(readFileSync(resolveBenchPath("../npm/src/generated/core_bg.wasm"))).toSorted(([, left], [, right]) => right - left);
console.table(Object.fromEntries(crates.slice(0, LISTED_CRATE_COUNT).map(([crate, byteCount]) => [crate, toMegabytes(byteCount)])));
