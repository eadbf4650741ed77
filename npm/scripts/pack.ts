// Writes a tarball to dist/, and prints its file name: of the package, or with a binary's path, of this platform's package.
import { execSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BINARY_NAME, CURRENT_PLATFORM, getPackageName, PLATFORMS } from "../src/node/platforms.ts";

const ROOT = join(import.meta.dirname, "../..");
const STAGING_DIRECTORY = join(ROOT, "target/package/npm");
const { devDependencies: _, ...manifest } = JSON.parse(readFileSync(join(ROOT, "npm/package.json"), "utf8"));

/** The platform packages are added here, because `npm ci` would fail on a version that is not published yet. */
function stagePackage(): object {
  for (const path of ["dist", "README.md"]) cpSync(join(ROOT, "npm", path), join(STAGING_DIRECTORY, path), { recursive: true });
  return { ...manifest, optionalDependencies: Object.fromEntries(PLATFORMS.map((platform) => [getPackageName(platform), manifest.version])) };
}

function findGlibcRequirement(binaryPath: string): object {
  const symbolVersions = readFileSync(binaryPath, "latin1").matchAll(/\0GLIBC_2\.(\d+)/g);
  return { libc: ["glibc"], glibcMinorVersion: Math.max(...symbolVersions.map(([, minorVersion]) => Number(minorVersion))) };
}

function stagePlatformPackage(binaryPath: string): object {
  cpSync(binaryPath, join(STAGING_DIRECTORY, BINARY_NAME));
  return {
    name: getPackageName(CURRENT_PLATFORM),
    version: manifest.version,
    description: `The native binary of ${manifest.name} for ${CURRENT_PLATFORM}`,
    license: manifest.license,
    os: [process.platform],
    cpu: [process.arch],
    ...(process.platform === "linux" && findGlibcRequirement(binaryPath)),
    // Yarn's Plug'n'Play would otherwise keep the binary in an archive.
    preferUnplugged: true,
  };
}

rmSync(STAGING_DIRECTORY, { recursive: true, force: true });
for (const directory of [STAGING_DIRECTORY, join(ROOT, "dist")]) mkdirSync(directory, { recursive: true });
cpSync(join(ROOT, "LICENSE"), join(STAGING_DIRECTORY, "LICENSE"));
const [binaryPath] = process.argv.slice(2);
writeFileSync(join(STAGING_DIRECTORY, "package.json"), JSON.stringify(binaryPath ? stagePlatformPackage(binaryPath) : stagePackage(), null, 2));
execSync("npm pack --silent --pack-destination ../../../dist", { cwd: STAGING_DIRECTORY, stdio: "inherit" });
