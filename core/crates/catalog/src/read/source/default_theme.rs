//! Finds the name of the theme that an application selects by default.

use storybook_discovery::DiscoveredApplication;
use storybook_io::boxed;
use storybook_project::Project;

use crate::read::theme::has_root_name;

/// The variables and props that state a default theme.
const DEFAULT_NAMES: [&str; 4] = ["DEFAULT_THEME", "DEFAULT_THEME_NAME", "defaultTheme", "defaultThemeName"];
/// These select between a default and its dark variant, and name no theme of their own.
const COLOR_SCHEMES: [&str; 4] = ["auto", "dark", "light", "system"];

/// The string in `= "name"`, `: "name"` or `: Theme = "name"` at the start of `text`.
fn read_assigned_string(text: &str) -> Option<&str> {
    let (operator, rest) = text.split_once(['"', '\''])?;
    let (operator, is_name) =
        (operator.trim(), |character: char| character.is_alphanumeric() || "-_".contains(character));
    let annotation = operator.strip_prefix(':').and_then(|rest| rest.strip_suffix('=')).map(str::trim);
    let is_assignment =
        matches!(operator, "=" | ":" | "={") || annotation.is_some_and(|name| name.chars().all(is_name));
    let (name, _) = rest.split_once(['"', '\''])?;
    (is_assignment && name.chars().all(is_name)).then_some(name)
}

fn find_theme_name(text: &str) -> Option<&str> {
    let root_tag = text.split_once("<html").and_then(|(_, rest)| rest.split('>').next());
    let attribute = root_tag.and_then(|tag| tag.split_once("data-theme")).map(|(_, rest)| rest);
    let defaults = DEFAULT_NAMES.iter().flat_map(|name| text.split(name).skip(1));
    attribute.into_iter().chain(defaults).filter_map(read_assigned_string).find(|name| !COLOR_SCHEMES.contains(name))
}

/// Reads the application's document, and the files that are named like its root or its theme.
#[boxed]
pub async fn find_default_theme(project: &Project, application: &DiscoveredApplication) -> Option<String> {
    let documents = application.packages.iter().map(|package| format!("{}/index.html", package.directory));
    let mut paths: Vec<String> = project.find_first_file(documents.collect::<Vec<_>>()).await.into_iter().collect();
    let scripts = application.source_files.iter().filter(|file| has_root_name(&file.path, &application.root));
    paths.extend(scripts.map(|file| file.path.clone()));
    for path in paths {
        if let Some(name) = project.read_text(&path).await.ok().as_ref().and_then(|text| find_theme_name(text)) {
            return Some(name.to_owned());
        }
    }
    None
}
