//! The global command-line flags.

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Flags {
    /// The design system's location: an application, a package's name, a Storybook URL, a build or source directory, or a
    /// token file. Repeat to merge several [env: STORYBOOK_BASE_URL, or MCP_STORYBOOK_FROM with commas] [default: `from` in
    /// mcp-storybook.json, else the project around the working directory]
    #[arg(long, global = true, value_name = "X")]
    pub from: Vec<String>,
    /// The package to import components from, if no source specifies one [env: MCP_STORYBOOK_PACKAGE]
    #[arg(long, global = true, value_name = "NAME")]
    pub package: Option<String>,
    /// Another origin whose stylesheets may be read, such as a CDN. Repeatable [env: MCP_STORYBOOK_ALLOW_ORIGIN]
    #[arg(long, global = true, value_name = "ORIGIN")]
    pub allow_origin: Vec<String>,
    /// A heading whose section is omitted from pages read from source. Replaces the default headings. Repeatable
    /// [env: MCP_STORYBOOK_SKIP_SECTIONS]
    #[arg(long, global = true, value_name = "HEADING")]
    pub skip_section: Vec<String>,
    /// When reading source, also request the Storybooks in `refs` [env: MCP_STORYBOOK_READ_REFS]
    #[arg(long, global = true)]
    pub read_refs: bool,
    /// The tools to serve [env: MCP_STORYBOOK_TOOLS] [default: full]
    #[arg(long, global = true, value_name = "SET")]
    pub tools: Option<ToolSet>,
    /// A tool to disable. Repeatable [env: MCP_STORYBOOK_WITHOUT]
    #[arg(long, global = true, value_name = "TOOL")]
    pub without: Vec<String>,
    /// Parse callers' code in WebAssembly, with a memory limit and a timeout [env: MCP_STORYBOOK_SANDBOX]
    #[arg(long, global = true)]
    pub sandbox: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum ToolSet {
    Full,
    Lean,
}
