//! The theme of a component library: its tokens and default props, with the application's options applied.
//!
//! The interpreter evaluates the installed library's own theme code, so derived values are those of that version.

mod adapter;
mod defaults;
mod libraries;
mod reexports;
mod sites;
mod values;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use storybook_discovery::DiscoveredApplication;
use storybook_interpreter::{Interpreter, Module};
use storybook_io::boxed;
use storybook_model::{LoadError, LoadErrorKind, TokenFormat};
use storybook_project::{Package, Project};
use storybook_tokens::{LoadScope, RootElement, Styles, ThemeValue, TokenSource};

use self::adapter::{Adapter, ResolvedTheme};
pub use self::defaults::ComponentDefaults;
pub use self::libraries::find_library;
use self::libraries::{ThemeMechanism, ThemedLibrary};
pub use self::reexports::load_reexported_themes;
pub use self::sites::has_root_name;
use self::sites::{ThemeFile, find_theme_files};
use super::module_loader::{ModuleLoader, parse_embedded_module};

pub struct LibraryTheme {
    pub package_name: &'static str,
    pub defaults: ComponentDefaults,
    values: Vec<ThemeValue>,
    /// For a library whose stylesheets have all themes.
    root_element: Option<RootElement>,
    /// For a library whose trees are Panda configurations.
    panda_scheme: Option<adapter::Scheme>,
    /// The file that states the theme, or else the package's name.
    label: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Evaluation {
    theme: ResolvedTheme,
    /// The library's own theme. It is computed only if `theme` is incomplete.
    baseline: ResolvedTheme,
    file_index: usize,
    root_element: Option<RootElement>,
}

fn evaluate_theme(
    interpreter: &mut Interpreter<'_>,
    library: &ThemedLibrary,
    module: &Arc<Module>,
    files: &[ThemeFile],
) -> Evaluation {
    let mut adapter = Adapter::new(interpreter, module, library);
    if library.mechanism != ThemeMechanism::Script {
        return Evaluation { root_element: Some(adapter.resolve_root_element(files.first())), ..Evaluation::default() };
    }
    if files.is_empty() {
        return Evaluation { theme: adapter.resolve_library_theme(), ..Evaluation::default() };
    }
    let find_theme = |adapter: &mut Adapter<'_, '_>, reads_stated_tokens| {
        let mut themes = files.iter().map(|file| adapter.resolve_file(file, reads_stated_tokens)).enumerate();
        themes.find(|(_, theme)| !theme.schemes.is_empty())
    };
    let mut found = find_theme(&mut adapter, false);
    let is_incomplete = found.as_ref().is_none_or(|(_, theme)| values::is_incomplete(&theme.schemes));
    let baseline = if is_incomplete { adapter.resolve_library_theme() } else { ResolvedTheme::default() };
    if found.is_none() && baseline.schemes.is_empty() {
        found = find_theme(&mut adapter, true);
    }
    let (file_index, theme) = found.unwrap_or_default();
    Evaluation { theme, baseline, file_index, root_element: None }
}

/// Returns the result of `evaluate_theme`, from the disk cache if it has it.
async fn load_evaluation(
    project: &Arc<Project>,
    library: &'static ThemedLibrary,
    module: Arc<Module>,
    files: Arc<Vec<ThemeFile>>,
) -> Evaluation {
    let file_keys: String = files.iter().map(ThemeFile::format_cache_key).collect();
    let key = format!("theme {} {:?}{file_keys}", library.package, module.key.as_str());
    if let Some(evaluation) = project.load_derived(&key).await {
        return evaluation;
    }
    let view = project.create_tracing_view();
    files.iter().flat_map(ThemeFile::list_paths).for_each(|path| view.trace_file(path));
    let mut loader = ModuleLoader::new(&view);
    let evaluation = loader.evaluate(move |interpreter| evaluate_theme(interpreter, library, &module, &files));
    let Ok(evaluation) = evaluation.await else { return Evaluation::default() };
    view.store_derived(&[(&key, &evaluation)]).await;
    evaluation
}

impl LibraryTheme {
    /// Returns `None` unless `package` is a library with an adapter.
    #[boxed]
    pub async fn load(
        project: &Arc<Project>,
        package: &Package,
        application: Option<&DiscoveredApplication>,
    ) -> Option<Self> {
        let library = find_library(package.name.as_deref()?).filter(|_| package.is_installed())?;
        let module = parse_embedded_module(&format!("{}/theme-adapter.js", package.directory), library.adapter?)?;
        let files = Arc::new(match application {
            Some(application) => find_theme_files(project, application, library).await,
            None => Vec::new(),
        });
        let Evaluation { theme, baseline, file_index, root_element } =
            load_evaluation(project, library, module, files.clone()).await;
        let major_version = package.version.as_deref().and_then(|version| version.split('.').next()?.parse().ok());
        Some(Self {
            package_name: library.package,
            root_element,
            defaults: ComponentDefaults::new(&theme.defaults),
            values: values::convert_schemes(
                library,
                major_version.unwrap_or(0),
                &theme.schemes,
                baseline.schemes.first(),
            ),
            panda_scheme: theme.schemes.into_iter().next().filter(|_| library.format == TokenFormat::Panda),
            label: files.get(file_index).map_or(library.package.into(), |file| project.display_path(&file.module.key)),
        })
    }

    /// Adds the theme's tokens to `styles`, in place of the definitions that the library's stylesheets have for them.
    pub fn add_tokens(&self, styles: &mut Styles) {
        if let Some(root_element) = &self.root_element {
            return styles.root_elements.push(root_element.clone());
        }
        let unknown_count = self.values.iter().filter(|value| value.value.is_none() && value.theme.is_none()).count();
        let cause = match (self.values.is_empty() && self.panda_scheme.is_none(), unknown_count) {
            (true, _) => Some("it cannot be computed statically".to_owned()),
            (false, 0) => None,
            (false, count) => Some(format!("the values of {count} tokens cannot be computed statically")),
        };
        let to_load_error =
            |cause| LoadError::new(format!("the theme in {}", self.label), cause).with_kind(LoadErrorKind::Uncomputed);
        styles.load_errors.extend(cause.map(to_load_error));
        styles.replace_with_theme(&self.values);
        if let Some(scheme) = &self.panda_scheme {
            styles.add(TokenSource::from_panda_configs(&scheme.trees, &self.label), LoadScope::Story);
        }
    }
}
