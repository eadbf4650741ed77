// The optional packages that have the native binary.

/** Each is `process.platform` and `process.arch`. */
export const PLATFORMS: string[] = ["darwin-arm64", "linux-arm64", "linux-x64", "win32-x64"];
export const CURRENT_PLATFORM: string = `${process.platform}-${process.arch}`;
export const BINARY_NAME: string = process.platform === "win32" ? "mcp-storybook.exe" : "mcp-storybook";

export const getPackageName = (platform: string): string => `mcp-storybook-rs-${platform}`;

export interface PlatformManifest {
  version: string;
  /** On Linux, the `N` of the oldest glibc 2.N that can load the binary. */
  glibcMinorVersion?: number;
}
