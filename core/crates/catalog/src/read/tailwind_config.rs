//! Evaluates a Tailwind 3 configuration with its presets and plugins.

use std::sync::Arc;

use serde_json::{Map, Value as Json};
use storybook_interpreter::ir::Atom;
use storybook_interpreter::{Certainty, Interpreter, Linker, Module, ObjectKind, Value, create_marker};
use storybook_model::error::{Error, Result};
use storybook_model::{LoadError, LoadErrorKind};
use storybook_project::Project;
use storybook_tokens::{ConfigLayer, LoadScope, PluginDefinition, TailwindConfig};

use super::module_loader::ModuleLoader;
use super::shim_linker::ShimLinker;
use super::tailwind_plugins::read_plugin_handler;
use super::token_files::TokenLoader;

const MAX_DEPTH: usize = 8;
const MAX_LAYERS: usize = 128;
const MAX_NODES: usize = 200_000;
/// Each round resolves one more level of scales that call `theme()`.
const MAX_ROUNDS: usize = 4;
const HELPERS_SPECIFIER: &str = "tailwindcss:helpers";
/// Builds the argument of a scale that is a function. A global that is not defined evaluates to an unknown value.
const HELPERS: &str = "export const createHelpers = (table, colors) => {
    const theme = (path) => table[path] ?? unknownValue;
    theme.theme = theme;
    theme.colors = colors;
    theme.negative = theme.breakpoints = () => ({});
    return theme;
};";
/// The installed files from which Tailwind builds the modules that configurations import.
const DEFAULT_CONFIG: &str = "tailwindcss/stubs/config.full.js";
const PUBLIC_MODULES: [(&str, &str); 3] = [
    ("tailwindcss/colors", "require('tailwindcss/src/public/colors.js').default"),
    ("tailwindcss/defaultTheme", "require('tailwindcss/stubs/config.full.js').theme"),
    ("tailwindcss/plugin", "(handler, config) => ({ handler, config })"),
];

/// Links Tailwind's public modules to the data that they export, without their build's wrappers.
struct PublicModuleLinker<'a>(&'a dyn Linker);

impl Linker for PublicModuleLinker<'_> {
    fn link(&self, from: &Module, specifier: &Atom) -> Option<Arc<Module>> {
        if PluginDefinition::is_known_package(specifier) {
            let code = format!("module.exports = (options) => ({{ knownPackage: '{specifier}', options }});");
            return Module::from_bundle(specifier.clone(), &Arc::new(code)).ok().map(Arc::new);
        }
        let public_module = PUBLIC_MODULES.iter().find(|(name, _)| specifier.trim_end_matches(".js") == *name);
        // Version 4 does not have these files.
        match public_module
            .filter(|(_, code)| !code.contains("require") || self.0.link(from, &DEFAULT_CONFIG.into()).is_some())
        {
            // The key is a sibling of the importer, so that the module resolves the same installation.
            Some((name, expression)) => {
                let key = format!("{}#{}", from.key, name.replace('/', "-"));
                let script = Arc::new(format!("module.exports = {expression};"));
                Module::from_bundle(key.into(), &script).ok().map(Arc::new)
            }
            None => self.0.link(from, specifier),
        }
    }
}

struct ConfigEvaluator<'a> {
    interpreter: Interpreter<'a>,
    /// The configurations in ascending priority. `None` is the default configuration.
    configs: Vec<Option<Value>>,
    has_unknown_config: bool,
    /// `None` if the classes of a plugin are not known.
    plugins: Option<PluginDefinition>,
    remaining_nodes: usize,
}

impl ConfigEvaluator<'_> {
    fn is_unknown(&mut self, value: &Value) -> bool {
        let value = self.interpreter.force(value);
        value == Value::Unknown || matches!(self.interpreter.get_kind(&value), Some(ObjectKind::Opaque))
    }

    fn get_field(&mut self, object: &Value, key: &str) -> Value {
        let field = self.interpreter.get_likely_path(object, &[key]);
        self.interpreter.force(&field)
    }

    /// Returns the default export if `value` is an ES module, as Tailwind's loader does.
    fn unwrap_module(&mut self, value: &Value) -> Value {
        let has_default = self.interpreter.get_keys(value).0.iter().any(|key| key == "default");
        if has_default { self.get_field(value, "default") } else { self.interpreter.force(value) }
    }

    fn call_if_function(&mut self, value: Value, argument: &Value) -> Value {
        match self.interpreter.get_function(&value) {
            Some(_) => self.interpreter.call_isolated(&value, vec![argument.clone()]),
            None => value,
        }
    }

    /// Adds the presets of `config`, its plugins, and `config` itself. One without presets extends the default.
    fn collect_configs(&mut self, config: &Value, depth: usize) {
        let config = self.unwrap_module(config);
        let config = self.call_if_function(config, &Value::Undefined);
        if depth > MAX_DEPTH || self.configs.len() > MAX_LAYERS || self.is_unknown(&config) {
            self.has_unknown_config = true;
            return self.configs.push(None);
        }
        let presets = self.get_field(&config, "presets");
        match self.interpreter.get_items(&presets) {
            Some(presets) => presets.iter().take(MAX_LAYERS).for_each(|preset| self.collect_configs(preset, depth + 1)),
            None => {
                self.has_unknown_config |= !presets.is_nullish();
                self.configs.push(None);
            }
        }
        let plugins = self.get_field(&config, "plugins");
        let items = self.interpreter.get_items(&plugins);
        let has_separator = !self.get_field(&config, "separator").is_nullish();
        if has_separator || items.as_ref().map_or(!plugins.is_nullish(), |items| items.len() > MAX_LAYERS) {
            self.plugins = None;
        }
        for plugin in items.unwrap_or_default().iter().take(MAX_LAYERS).rev() {
            let plugin = self.unwrap_module(plugin);
            if self.add_plugin_classes(&plugin).is_none() {
                self.plugins = None;
            }
            let plugin_config = self.get_field(&plugin, "config");
            if !plugin_config.is_nullish() && !self.is_unknown(&plugin_config) {
                self.configs.push(Some(plugin_config));
            }
        }
        self.configs.push(Some(config));
    }

    /// `None` if the classes of `plugin` are not known.
    fn add_plugin_classes(&mut self, plugin: &Value) -> Option<()> {
        let is_known_package = |module: &Module| PluginDefinition::is_known_package(&module.key);
        let plugin = match self.interpreter.get_function(plugin) {
            Some((_, id)) if is_known_package(&self.interpreter.get_module(id)) => {
                self.call_if_function(plugin.clone(), &Value::Undefined)
            }
            Some((handler, _)) => return read_plugin_handler(&handler, self.plugins.as_mut()?),
            None => plugin.clone(),
        };
        let [package, options, handler] =
            ["knownPackage", "options", "handler"].map(|key| self.get_field(&plugin, key));
        let Some(package) = self.interpreter.get_string(&package) else {
            return read_plugin_handler(&self.interpreter.get_function(&handler)?.0, self.plugins.as_mut()?);
        };
        let keeps_class_names = options.is_nullish() || self.get_field(&options, "className").is_nullish();
        self.plugins.as_mut().filter(|_| keeps_class_names)?.known_packages.push(package.to_string());
        Some(())
    }

    /// Converts a scale to JSON. A color that is a function is called without an opacity.
    fn convert_scale(&mut self, value: Value, depth: usize) -> Json {
        let no_options = self.interpreter.json_to_value(Json::Object(Map::new()));
        let value = self.call_if_function(value, &no_options);
        let value = self.interpreter.force(&value);
        self.remaining_nodes = self.remaining_nodes.saturating_sub(1);
        match self.interpreter.get_kind(&value) {
            _ if depth > MAX_DEPTH || self.remaining_nodes == 0 => create_marker("large"),
            Some(ObjectKind::Plain | ObjectKind::Namespace(_)) => {
                let (keys, is_open) = self.interpreter.get_keys(&value);
                let convert_field = |key: Atom| {
                    let field = self.get_field(&value, &key);
                    (key.to_string(), self.convert_scale(field, depth + 1))
                };
                let marker = is_open.then(|| ("$".to_owned(), "unknown".into()));
                keys.into_iter().map(convert_field).chain(marker).collect()
            }
            _ if value.is_nullish() => Json::Null,
            _ => self.interpreter.to_json(&value, Certainty::Likely),
        }
    }

    fn evaluate_scales(&mut self, theme: &Value, helpers: &Value, is_default: bool) -> Map<String, Json> {
        let (keys, is_open) = self.interpreter.get_keys(theme);
        self.has_unknown_config |= is_open && !is_default;
        let evaluate_scale = |key: Atom| {
            let scale = self.get_field(theme, &key);
            // The other functions of the default theme copy `colors` or `spacing`.
            let is_derived = is_default && key != "colors" && self.interpreter.get_function(&scale).is_some();
            (key != "extend" && !is_derived).then(|| {
                let scale = self.call_if_function(scale, helpers);
                (key.to_string(), self.convert_scale(scale, 0))
            })
        };
        keys.into_iter().filter_map(evaluate_scale).collect()
    }

    fn evaluate_layer(&mut self, config: &Value, helpers: &Value, is_default: bool) -> ConfigLayer {
        let theme = self.get_field(config, "theme");
        let extension = if theme.is_nullish() { Value::Undefined } else { self.get_field(&theme, "extend") };
        let [scales, extensions] = [theme, extension].map(|scales| self.evaluate_scales(&scales, helpers, is_default));
        ConfigLayer { scales, extensions, is_default }
    }

    fn find_prefix(&mut self) -> String {
        let configs: Vec<Value> = self.configs.iter().rev().flatten().cloned().collect();
        let prefix = configs.iter().find_map(|config| {
            let prefix = self.get_field(config, "prefix");
            self.interpreter.get_string(&prefix)
        });
        prefix.unwrap_or_default().to_string()
    }
}

pub(super) struct EvaluatedConfig {
    pub config: TailwindConfig,
    /// A preset or a part of the theme is unknown.
    pub has_unknown_config: bool,
    /// `None` if the classes of a plugin are not known.
    pub plugins: Option<PluginDefinition>,
}

fn evaluate_config(project_linker: &dyn Linker, module: &Arc<Module>) -> EvaluatedConfig {
    let linker = ShimLinker { linker: &PublicModuleLinker(project_linker), shims: &[(HELPERS_SPECIFIER, HELPERS)] };
    let interpreter = Interpreter::new(&linker);
    let mut evaluator = ConfigEvaluator {
        interpreter,
        configs: Vec::new(),
        has_unknown_config: false,
        plugins: Some(PluginDefinition::default()),
        remaining_nodes: 0,
    };
    let mut load_exports = |module: Option<Arc<Module>>| {
        let id = module.map(|module| evaluator.interpreter.instantiate(&module));
        id.map_or(Value::Unknown, |id| evaluator.interpreter.get_namespace(id))
    };
    let exports = load_exports(Some(module.clone()));
    let [helper_exports, default_config, default_colors] = [HELPERS_SPECIFIER, DEFAULT_CONFIG, "tailwindcss/colors"]
        .map(|specifier| load_exports(linker.link(module, &specifier.into())));
    evaluator.collect_configs(&exports, 0);
    let create_helpers = evaluator.get_field(&helper_exports, "createHelpers");

    let (mut config, mut table) = (TailwindConfig { layers: Vec::new(), prefix: evaluator.find_prefix() }, Map::new());
    let has_unknown_preset = evaluator.has_unknown_config;
    for _ in 0..MAX_ROUNDS {
        (evaluator.has_unknown_config, evaluator.remaining_nodes) = (has_unknown_preset, MAX_NODES);
        let arguments = vec![evaluator.interpreter.json_to_value(table.clone().into()), default_colors.clone()];
        let helpers = evaluator.interpreter.call_isolated(&create_helpers, arguments);
        let configs = evaluator.configs.clone();
        let evaluate_layer = |config: &Option<Value>| {
            evaluator.evaluate_layer(config.as_ref().unwrap_or(&default_config), &helpers, config.is_none())
        };
        config.layers = configs.iter().map(evaluate_layer).collect();
        if std::mem::replace(&mut table, config.build_path_table()) == table {
            break;
        }
    }
    EvaluatedConfig { config, has_unknown_config: evaluator.has_unknown_config, plugins: evaluator.plugins }
}

pub(super) async fn load_config_file(project: &Arc<Project>, path: &str) -> Result<EvaluatedConfig> {
    let module = project.parse_source(path).await.map_err(Error::from)?.module.clone();
    ModuleLoader::new(project).evaluate_with_linker(move |linker| evaluate_config(linker, &module)).await
}

/// Evaluates `@plugin "specifier"` in the stylesheet at `path`, as a configuration with that one plugin.
pub(super) async fn load_plugin(project: &Arc<Project>, path: &str, specifier: &str) -> Option<EvaluatedConfig> {
    let code = format!("module.exports = {{ plugins: [require({})] }};", Json::from(specifier));
    let module = Arc::new(Module::from_bundle(path.into(), &Arc::new(code)).ok()?);
    ModuleLoader::new(project).evaluate_with_linker(move |linker| evaluate_config(linker, &module)).await.ok()
}

impl TokenLoader<'_> {
    pub(super) async fn load_tailwind_config(&mut self, path: &str) {
        if !self.tailwind_config_paths.insert(path.to_owned()) {
            return;
        }
        let (project, label) = (self.project, self.project.display_path(path));
        match load_config_file(project, path).await {
            Ok(EvaluatedConfig { config, has_unknown_config, .. }) => {
                self.styles.add(config.to_token_source(&label), LoadScope::Story);
                let cause = "a preset or a part of its theme is not installed, or is computed at run time";
                let error =
                    LoadError::new(format!("some tokens of {label}"), cause).with_kind(LoadErrorKind::Uncomputed);
                self.styles.load_errors.extend(has_unknown_config.then_some(error));
            }
            Err(error) => self.add_load_error(path, error.message),
        }
    }
}
