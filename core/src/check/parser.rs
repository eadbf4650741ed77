//! Parses a caller's code, either as a job or in the sandbox. No other module parses it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::read::{FileComponent, read_file_component};
use storybook_io::Io;
use storybook_lint::{FileAnalysis, Language};
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_model::is_component_name;
use storybook_syntax::to_invalid_code_error;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Parse {
    Analysis { code: Arc<String>, language: Language },
    Declaration { name: String, code: String },
}

#[derive(Serialize, Deserialize)]
pub enum ParseResult {
    Analysis(Box<FileAnalysis>),
    Declaration(Result<FileComponent>),
}

impl Parse {
    pub fn run(self) -> ParseResult {
        match self {
            Self::Analysis { code, language } => ParseResult::Analysis(Box::new(FileAnalysis::new(&code, language))),
            Self::Declaration { name, code } => ParseResult::Declaration(
                read_file_component(&name, &code).map_err(|error| to_invalid_code_error(&code, &error)),
            ),
        }
    }
}

/// Runs a parse request in an isolated WebAssembly instance.
pub type SandboxedParser = dyn Fn(Parse) -> futures::future::BoxFuture<'static, Result<ParseResult>> + Send + Sync;

#[derive(Clone)]
pub struct Parser {
    pub io: Io,
    pub sandbox: Option<Arc<SandboxedParser>>,
}

fn build_mismatch_error(expected: &str, actual: &str) -> Error {
    ErrorCode::InvalidResponse.error(format!("the sandbox returned the result `{actual}` for the request `{expected}`"))
}

impl Parser {
    async fn parse(&self, request: Parse) -> Result<ParseResult> {
        match &self.sandbox {
            Some(sandbox) => sandbox(request).await,
            None => self.io.run_job(move || request.run()).await,
        }
    }

    pub async fn analyze(&self, code: &Arc<String>, language: Language) -> Result<FileAnalysis> {
        match self.parse(Parse::Analysis { code: code.clone(), language }).await? {
            ParseResult::Analysis(analysis) => Ok(*analysis),
            ParseResult::Declaration(_) => Err(build_mismatch_error("analysis", "declaration")),
        }
    }

    /// Extracts the props of the component `name` from its source `code`.
    pub async fn parse_declaration(&self, name: &str, code: String) -> Result<FileComponent> {
        if !is_component_name(name) {
            return Err(
                ErrorCode::InvalidArguments.error("componentName must be a component's tag, such as DatePicker")
            );
        }
        match self.parse(Parse::Declaration { name: name.to_owned(), code }).await? {
            ParseResult::Declaration(declared) => declared,
            ParseResult::Analysis(_) => Err(build_mismatch_error("declaration", "analysis")),
        }
    }
}
