//! The output and exit status of a command.

/// A command's output and exit status: 0 for success, 1 for findings or invalid configuration, 2 if it could not run.
#[derive(Default, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Exit {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

/// Replaces control characters, so that a Storybook's text cannot inject terminal escape sequences.
fn sanitize_output(text: &str) -> String {
    storybook_io::replace_control_characters(text.trim_end()) + "\n"
}

impl Exit {
    pub(crate) fn from_stdout(text: &str, status: u8) -> Self {
        Self { stdout: sanitize_output(text), status, ..Self::default() }
    }

    pub(crate) fn with_warning(self, text: &str) -> Self {
        if text.is_empty() { self } else { Self { stderr: self.stderr + &sanitize_output(text), ..self } }
    }

    pub(crate) fn from_stderr(message: &str, status: u8) -> Self {
        Self { stderr: sanitize_output(message), status, ..Self::default() }
    }
}
