//! Loads the tokens that scripts define: Panda and Tailwind configurations, and exported objects.

use std::sync::Arc;

use futures::future::join_all;
use storybook_interpreter::ir::{Atom, Function, Pattern};
use storybook_interpreter::{Certainty, Interpreter, ModuleId, Value};
use storybook_io::boxed;
use storybook_model::error::Result;
use storybook_project::paths;
use storybook_tokens::{Exports, TokenFiles};
use storybook_typescript::SourceFile;

use super::module_loader::ModuleLoader;
use super::panda_config::{PandaScript, evaluate_panda_script, load_panda_tokens};
use super::token_files::TokenLoader;

enum ScriptTokens {
    Panda(PandaScript),
    Exports(Exports),
}

impl TokenLoader<'_> {
    /// If `allows_plain_values` is true, also accepts objects whose leaves have no `value` or `$value` key.
    #[boxed]
    pub async fn load_scripts(&mut self, files: &[String], allows_plain_values: bool) {
        let project = self.project;
        let (configs, files): (Vec<_>, Vec<_>) =
            files.iter().partition(|path| paths::file_name(path).starts_with("tailwind"));
        for path in configs {
            self.load_tailwind_config(path).await;
        }
        let evaluations = files.iter().map(async |path| -> Result<ScriptTokens> {
            let file = project.parse_source(path).await?;
            ModuleLoader::new(project).evaluate(move |interpreter| evaluate_script(interpreter, &file)).await
        });
        let (mut panda_scripts, mut modules) = (Vec::new(), Vec::new());
        for (path, tokens) in files.iter().zip(join_all(evaluations).await) {
            match tokens {
                Ok(ScriptTokens::Panda(script)) => panda_scripts.push((path.as_str(), script)),
                Ok(ScriptTokens::Exports(exports)) => modules.push((project.display_path(path), exports)),
                Err(error) => self.add_load_error(path, error.message),
            }
        }
        load_panda_tokens(project, panda_scripts, &mut self.styles).await;
        self.styles.add_token_files(TokenFiles::from_modules(&modules, allows_plain_values));
    }
}

fn evaluate_script(interpreter: &mut Interpreter<'_>, file: &SourceFile) -> ScriptTokens {
    let module = interpreter.instantiate(&file.module);
    if let Some(script) = evaluate_panda_script(interpreter, module, &file.path) {
        return ScriptTokens::Panda(script);
    }
    let exports = list_exports(interpreter, module);
    let to_json = |(name, value): (Atom, Value)| (name.to_string(), interpreter.to_json(&value, Certainty::Likely));
    ScriptTokens::Exports(exports.into_iter().map(to_json).collect())
}

/// Returns the value that the script assigns to `module.exports`, or else its default export.
pub(super) fn evaluate_default_export(interpreter: &mut Interpreter<'_>, module: ModuleId) -> Value {
    let namespace = interpreter.get_namespace(module);
    if interpreter.get_module(module).is_commonjs() { namespace } else { interpreter.get_field(&namespace, "default") }
}

/// A function named `*Tokens` without required parameters is replaced by its return value.
fn list_exports(interpreter: &mut Interpreter<'_>, module: ModuleId) -> Vec<(Atom, Value)> {
    let (default, namespace) = (evaluate_default_export(interpreter, module), interpreter.get_namespace(module));
    let is_commonjs = interpreter.get_module(module).is_commonjs();
    let names = interpreter.get_keys(&namespace).0.into_iter().filter(|name| name != "default" && !is_commonjs);
    let evaluate_export = |name: Atom| {
        let mut value = interpreter.get_field(&namespace, &name);
        let has_no_required_parameters = |(function, _): (Arc<Function>, _)| {
            function.params.iter().all(|param| matches!(param, Pattern::Default(_)))
        };
        if name.ends_with("Tokens") && interpreter.get_function(&value).is_some_and(has_no_required_parameters) {
            value = interpreter.call_isolated(&value, Vec::new());
        }
        (name, value)
    };
    std::iter::once(("default".into(), default)).chain(names.map(evaluate_export)).collect()
}
