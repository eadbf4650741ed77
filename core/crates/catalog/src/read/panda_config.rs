//! Evaluates Panda configurations, and loads their presets.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};
use storybook_interpreter::ir::Expr;
use storybook_interpreter::{Certainty, FunctionTraversal, Interpreter, ModuleId, ObjectKind, Value, is_marker};
use storybook_io::boxed;
use storybook_model::{LoadError, LoadErrorKind};
use storybook_project::{Project, paths};
use storybook_tokens::{LoadScope, Styles, TokenSource, has_marked_tokens};

use super::module_loader::{ModuleLoader, import_module};
use super::token_scripts::evaluate_default_export;

const DEFAULT_PRESET: &str = "@pandacss/preset-panda";
const MAX_PRESETS: usize = 64;

/// In ascending priority. A script of one role normally imports those of the roles before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum ScriptRole {
    /// Calls of `defineTokens` or `defineSemanticTokens`.
    Fragment,
    Preset,
    Config,
}

pub struct PandaScript {
    role: ScriptRole,
    /// The fields that affect tokens. An item of `presets` is such an object, a specifier or an unknown marker.
    config: Json,
}

/// Converts only the fields that affect tokens, since recipes and patterns are large.
fn extract_config(interpreter: &mut Interpreter<'_>, config: &Value, remaining_presets: &mut usize) -> Json {
    let config = interpreter.force(config);
    if !matches!(interpreter.get_kind(&config), Some(ObjectKind::Plain)) {
        return interpreter.to_json(&config, Certainty::Likely);
    }
    let mut json = extract_fields(interpreter, &config, &["prefix", "hash", "eject", "themes"]);
    let theme = interpreter.get_likely_path(&config, &["theme"]);
    let extension = interpreter.get_likely_path(&theme, &["extend"]);
    let token_keys = ["tokens", "semanticTokens", "breakpoints"];
    json["theme"] = extract_fields(interpreter, &theme, &token_keys);
    json["theme"]["extend"] = extract_fields(interpreter, &extension, &token_keys);
    let presets = interpreter.get_likely_path(&config, &["presets"]);
    if !interpreter.force(&presets).is_nullish() {
        let presets = interpreter.get_items(&presets).unwrap_or(vec![Value::Unknown]);
        let extract_preset = |preset: &Value| match remaining_presets.checked_sub(1) {
            Some(count) => {
                *remaining_presets = count;
                extract_config(interpreter, preset, remaining_presets)
            }
            None => storybook_interpreter::create_marker("large"),
        };
        json["presets"] = presets.iter().map(extract_preset).collect();
    }
    json
}

fn extract_fields(interpreter: &mut Interpreter<'_>, object: &Value, keys: &[&str]) -> Json {
    let extract_field = |key: &&str| {
        let value = interpreter.get_likely_path(object, &[key]);
        (!interpreter.force(&value).is_nullish())
            .then(|| ((*key).to_owned(), interpreter.to_json(&value, Certainty::Likely)))
    };
    keys.iter().filter_map(extract_field).collect::<Map<_, _>>().into()
}

/// Returns `None` if the script has no Panda tokens.
pub fn evaluate_panda_script(interpreter: &mut Interpreter<'_>, module: ModuleId, path: &str) -> Option<PandaScript> {
    let mut remaining_presets = MAX_PRESETS;
    if paths::file_name(path).starts_with("panda.config.") {
        let config = evaluate_default_export(interpreter, module);
        return Some(PandaScript {
            role: ScriptRole::Config,
            config: extract_config(interpreter, &config, &mut remaining_presets),
        });
    }
    let (script, mut presets, mut fragments) = (interpreter.get_module(module), Vec::new(), Vec::new());
    script.walk_exprs(FunctionTraversal::None, &mut |expr| match expr {
        _ if expr.find_field("theme").is_some() => presets.push(expr),
        Expr::Call(call)
            if call.callee.root_name().is_some_and(|name| name == "defineTokens" || name == "defineSemanticTokens") =>
        {
            fragments.push((call.method_name(), expr));
        }
        _ => {}
    });
    let extract_preset = |expr| {
        let preset = interpreter.evaluate(module, &[], expr);
        extract_config(interpreter, &preset, &mut remaining_presets)
    };
    let presets: Vec<Json> =
        presets.into_iter().map(extract_preset).filter(|preset| has_marked_tokens(&preset["theme"])).collect();
    if !presets.is_empty() {
        return Some(PandaScript { role: ScriptRole::Preset, config: json!({ "presets": presets }) });
    }
    let convert_fragment = |(category, expr): (Option<&str>, _)| {
        let tokens = interpreter.evaluate(module, &[], expr);
        let tokens = interpreter.to_json(&tokens, Certainty::Likely);
        json!({ "theme": { "extend": { "tokens": category.map_or(tokens.clone(), |category| json!({ category: tokens })) } } })
    };
    let presets: Vec<Json> = fragments.into_iter().map(convert_fragment).filter(has_marked_tokens).collect();
    (!presets.is_empty()).then(|| PandaScript { role: ScriptRole::Fragment, config: json!({ "presets": presets }) })
}

/// Evaluates the default export of the preset that `specifier` names in `directory`.
async fn load_preset(project: &Arc<Project>, directory: &str, specifier: &str) -> Option<Json> {
    let module = match import_module(project, directory, specifier).await {
        Some(module) => module,
        // An isolated installation has the default preset only beside Panda's own package.
        None => {
            let (panda, _) = project.find_package(directory, "@pandacss/dev").await?;
            import_module(project, &panda.directory, specifier).await?
        }
    };
    let evaluate_preset = move |interpreter: &mut Interpreter<'_>| {
        let module = interpreter.instantiate(&module);
        let preset = evaluate_default_export(interpreter, module);
        extract_config(interpreter, &preset, &mut { MAX_PRESETS })
    };
    ModuleLoader::new(project).evaluate(evaluate_preset).await.ok().filter(|preset| !is_marker(preset))
}

/// Returns the presets of `config` in ascending priority and then `config`, with the reason for each missing preset.
async fn flatten_presets(project: &Arc<Project>, directory: &str, config: Json) -> (Vec<Json>, Vec<String>) {
    let (mut stack, mut configs, mut causes, mut load_count) = (vec![config], Vec::new(), Vec::new(), 0);
    while let Some(mut config) = stack.pop() {
        match config.as_str() {
            // This preset has only utilities, patterns and conditions.
            Some("@pandacss/preset-base") => {}
            Some(specifier) => {
                let specifier = if specifier == "@pandacss/dev/presets" { DEFAULT_PRESET } else { specifier };
                // A later `theme.tokens` replaces the tokens of the default preset.
                let is_replaced = specifier == DEFAULT_PRESET
                    && configs.iter().any(|later: &Json| later["theme"].get("tokens").is_some());
                load_count += 1;
                match if load_count < MAX_PRESETS { load_preset(project, directory, specifier).await } else { None } {
                    Some(preset) => stack.push(preset),
                    None if is_replaced => {}
                    None => causes.push(format!("its preset {specifier} is not installed, or cannot be evaluated")),
                }
            }
            None if !config.is_object() || is_marker(&config) => {
                causes.push("it or a preset is computed at run time".to_owned())
            }
            None => {
                stack.extend(config["presets"].as_array_mut().map(std::mem::take).unwrap_or_default());
                configs.push(config);
            }
        }
    }
    configs.reverse();
    (configs, causes)
}

/// Adds the tokens of the `scripts` that have the highest role. Those of the next role fill in for a missing preset.
#[boxed]
pub async fn load_panda_tokens(project: &Arc<Project>, scripts: Vec<(&str, PandaScript)>, styles: &mut Styles) {
    let mut sources = Vec::new();
    for role in [ScriptRole::Config, ScriptRole::Preset, ScriptRole::Fragment] {
        let (mut is_complete, mut shared_configs, mut shared_label) = (false, Vec::new(), String::new());
        for (path, script) in scripts.iter().filter(|(_, script)| script.role == role) {
            let (mut config, label) = (script.config.clone(), project.display_path(path));
            if role == ScriptRole::Config
                && config.is_object()
                && config.get("presets").is_none()
                && config["eject"] != true
            {
                config["presets"] = json!([DEFAULT_PRESET]);
            }
            let (configs, causes) = flatten_presets(project, paths::parent(path), config).await;
            is_complete |= causes.is_empty() || script.config.get("presets").is_none();
            let to_load_error =
                |cause| LoadError::new(format!("some tokens of {label}"), cause).with_kind(LoadErrorKind::Uncomputed);
            styles.load_errors.extend(causes.into_iter().map(to_load_error));
            match role {
                // Fragments alias each other, so they are one dictionary.
                ScriptRole::Fragment => {
                    shared_configs.extend(configs);
                    shared_label = project.display_path(paths::parent(path));
                }
                _ => sources.push(TokenSource::from_panda_configs(&configs, &label)),
            }
        }
        sources.push(TokenSource::from_panda_configs(&shared_configs, &shared_label));
        if is_complete {
            break;
        }
    }
    sources.into_iter().rev().for_each(|source| styles.add(source, LoadScope::Story));
}
