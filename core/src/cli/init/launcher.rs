//! The command lines with which clients, hooks and agents start this program.

use storybook_project::{Project, paths};

use super::Layout;
use crate::engine::SERVER_NAME;

const NPM_PACKAGE: &str = "mcp-storybook-rs";

pub struct Launcher {
    /// The npm package's executable relative to the root, if the project has installed it.
    local_executable: Option<String>,
    /// The root relative to the repository's root, if there is a repository.
    pub repository_path: Option<String>,
    /// The flags of this run that the config cannot store.
    flags: Vec<String>,
}

/// Quotes `word` for a POSIX shell.
pub fn quote_word(word: &str) -> String {
    let is_literal = |character: char| character.is_ascii_alphanumeric() || "@./_-".contains(character);
    if word.chars().all(is_literal) { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Whether `word`, a program or an argument, names this program or its npm package.
pub fn is_own_program(word: &str) -> bool {
    let word = word.trim_matches(['"', '\'']);
    let name = word.rsplit(['/', '\\']).next().and_then(|name| name.split(['@', '.']).next());
    // A scoped package of the same name is another server, and `mcp-storybook.json` is the config.
    !word.starts_with('@') && !word.ends_with(".json") && matches!(name, Some(SERVER_NAME | NPM_PACKAGE))
}

impl Launcher {
    pub(super) async fn find(project: &Project, layout: &Layout, package: Option<&str>) -> Self {
        let outermost_directory = layout.repository_root.as_ref().unwrap_or(&layout.root);
        let mut local_executable = None;
        for directory in paths::ancestors(&layout.root).take_while(|path| paths::is_within(path, outermost_directory)) {
            if project.read_package(&format!("{directory}/node_modules/{NPM_PACKAGE}")).await.is_some() {
                let path = format!("{directory}/node_modules/.bin/{SERVER_NAME}");
                local_executable = Some(paths::get_relative_path(&layout.root, &path));
                break;
            }
        }
        Self {
            local_executable,
            repository_path: layout.repository_root.as_ref().map(|root| paths::get_relative_path(root, &layout.root)),
            flags: package.into_iter().flat_map(|name| ["--package".to_owned(), name.to_owned()]).collect(),
        }
    }

    /// The program and its first arguments, for any working directory in the project.
    fn list_words(&self) -> Vec<String> {
        let npx = self.local_executable.iter().flat_map(|_| ["npx", "--no-install"]);
        npx.chain([SERVER_NAME]).map(str::to_owned).chain(self.flags.clone()).collect()
    }

    /// The server's program and arguments. `root_variable` is the client's placeholder for the root, if it has one.
    pub fn build_server_command(&self, root_variable: Option<&str>) -> (String, Vec<String>) {
        let mut words = match root_variable.zip(self.local_executable.as_deref()) {
            Some((root, path)) => {
                [vec![format!("{root}/{}", path.trim_start_matches("./"))], self.flags.clone()].concat()
            }
            None => self.list_words(),
        };
        words.extend(["--tools".into(), "lean".into()]);
        (words.remove(0), words)
    }

    /// The hook's shell command, for the root as the working directory. It omits `npx`, which is slow to start.
    pub fn format_hook_command(&self) -> String {
        let flags: String = self.flags.iter().map(|word| format!(" {}", quote_word(word))).collect();
        format!("{} check --hook{flags}", self.local_executable.as_deref().unwrap_or(SERVER_NAME))
    }

    pub fn format_shell_command(&self) -> String {
        self.list_words().iter().map(|word| quote_word(word)).collect::<Vec<_>>().join(" ")
    }
}
