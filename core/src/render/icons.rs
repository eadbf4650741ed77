//! Renders how to import and write icons.

use storybook_catalog::icons::{Icon, IconSet, IconSyntax};
use storybook_syntax::format_code_block;

/// The element that renders `icon`.
pub fn format_icon_element(set: &IconSet, icon: &Icon) -> String {
    let IconSyntax::PropValue { tag, prop_name, .. } = &set.syntax else { return format!("<{} />", icon.name) };
    match &icon.name {
        name if icon.is_enum_member => format!("<{tag} {prop_name}={{{name}}} />"),
        name if name.contains(['"', '&', '\n']) => format!("<{tag} {prop_name}={{{}}} />", serde_json::json!(name)),
        name => format!("<{tag} {prop_name}=\"{name}\" />"),
    }
}

fn render_set_usage(set: &IconSet, icons: &[&Icon]) -> String {
    let mut lines = set.format_imports(icons);
    let has_import = !lines.is_empty();
    lines.extend(icons.first().map(|icon| format_icon_element(set, icon)));
    let note = match &set.syntax {
        IconSyntax::Export { specifier } if set.is_undeclared => {
            format!("\n{specifier} is installed as a dependency of another package. Add it to package.json.")
        }
        _ if !has_import => "\nImport unknown.".to_owned(),
        _ => String::new(),
    };
    format_code_block(&lines.join("\n"), "tsx") + &note
}

/// One code block for each set, with the imports of its `icons` and the element of the first.
pub fn render_icon_usage(icons: &[(&IconSet, &Icon)]) -> String {
    let mut icons_by_set = Vec::<(&IconSet, Vec<&Icon>)>::new();
    for &(set, icon) in icons {
        match icons_by_set.iter_mut().find(|(other, _)| std::ptr::eq(*other, set)) {
            Some((_, set_icons)) => set_icons.push(icon),
            None => icons_by_set.push((set, vec![icon])),
        }
    }
    icons_by_set.iter().map(|(set, set_icons)| render_set_usage(set, set_icons)).collect::<Vec<_>>().join("\n")
}
