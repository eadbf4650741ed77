//! `mcp-storybook usage`

mod html;
mod summary;
mod table;

use storybook_model::error::{ErrorCode, Result};

use self::summary::UsageSummary;
use super::check::check_paths;
use crate::check::Scope;
use crate::exit::Exit;
use crate::tools::Context;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Html,
}

#[derive(Clone, clap::Args)]
pub struct Options {
    /// Files and directories
    #[arg(default_value = ".")]
    paths: Vec<String>,
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Sources and ignore patterns [default: mcp-storybook.json, if it exists]
    #[arg(long, value_name = "FILE")]
    pub config: Option<String>,
}

pub async fn run_usage(context: Context, options: &Options) -> Result<Exit> {
    let checked = check_paths(context, &options.paths, options.config.as_deref(), Scope::Usage).await?;
    let summary = UsageSummary::new(&checked);
    let stdout = match options.format {
        Format::Table => table::render_table(&summary),
        Format::Html => html::render_page(&summary),
        Format::Json => {
            serde_json::to_string(&summary).map_err(|error| ErrorCode::InvalidResponse.error(error.to_string()))?
        }
    };
    let status = if summary.errors.is_empty() { 0 } else { 2 };
    Ok(Exit::from_stdout(&stdout, status).with_warning(&summary.errors.join("\n")))
}
