//! Finds the icons that are values of a prop, as in `<Icon name="trash" />`.

use storybook_model::{Component, Prop, StoryGroup, format_import_statement, get_root_identifier, normalize_name};

use super::{Icon, IconSet, IconSyntax};
use crate::Catalog;
use crate::read::{MIN_ICON_COUNT, parse_import_specifier};

/// The components that may have such a prop, in descending order of preference.
const COMPONENT_NAMES: [&str; 4] = ["Icon", "Iconify", "IconButton", "Button"];
const GENERIC_PROP_NAMES: [&str; 6] = ["name", "type", "glyph", "symbol", "source", "id"];

fn list_icons(prop: &Prop) -> Vec<Icon> {
    let literals = prop.r#type.iter().flat_map(|prop_type| &prop_type.literals);
    let members: Vec<_> = literals.filter_map(|literal| Some(Icon::new(literal.expression.clone()?, true))).collect();
    if !members.is_empty() {
        return members;
    }
    let names = prop.get_suggested_values().into_iter().filter_map(|value| value.as_str());
    names.map(|name| Icon::new(name.to_owned(), false)).collect()
}

/// The prop of `component` with the most icons. A prop such as `name` counts only for an icon component.
fn find_name_prop(component: &Component, is_icon_component: bool) -> Option<(&Prop, Vec<Icon>)> {
    let is_name_prop = |prop: &&Prop| {
        let name = normalize_name(&prop.name);
        name.ends_with("icon") || name == "iconname" || (is_icon_component && GENERIC_PROP_NAMES.contains(&&*name))
    };
    let props = component.visible_props().filter(is_name_prop).map(|prop| (prop, list_icons(prop)));
    props.filter(|(_, icons)| icons.len() >= MIN_ICON_COUNT / 2).min_by_key(|(_, icons)| usize::MAX - icons.len())
}

impl Catalog {
    /// The import of the enum `name`, from the module of the component if that exports it.
    fn find_enum_import(&self, name: &str, component_specifier: Option<&str>) -> Option<String> {
        let modules = self.readers.iter().filter_map(|reader| reader.get_module_exports()).flatten();
        let specifiers = modules.filter(|(_, exports)| exports.names.contains(name)).map(|(specifier, _)| specifier);
        let specifier = specifiers.min_by_key(|specifier| Some(specifier.as_str()) != component_specifier)?;
        Some(format_import_statement(&format!("{{ {name} }}"), specifier))
    }

    async fn build_name_prop_set(&self, group: &StoryGroup, is_icon_component: bool) -> Option<IconSet> {
        let (prop, icons) = find_name_prop(&group.component, is_icon_component)?;
        let import = self.resolve_import_statement(group, &group.component).await;
        let specifier = import.as_deref().and_then(parse_import_specifier);
        let enum_name = icons.first().filter(|icon| icon.is_enum_member).map(|icon| get_root_identifier(&icon.name));
        let enum_import = enum_name.and_then(|name| self.find_enum_import(name, specifier.as_deref()));
        let syntax = IconSyntax::PropValue {
            tag: group.display_name().to_owned(),
            prop_name: prop.name.clone(),
            imports: import.into_iter().chain(enum_import).collect(),
        };
        Some(IconSet { syntax, icons, is_undeclared: false })
    }

    pub(super) async fn load_name_prop_icons(&self) -> Option<IconSet> {
        for name in COMPONENT_NAMES {
            let component = self.get_name_index().find_component(name).filter(|component| !component.is_part);
            let Some(component) = component else { continue };
            let group = self.load_story_group(&component.key).await;
            if let Some(set) = self.build_name_prop_set(&group, !name.ends_with("Button")).await {
                return Some(set);
            }
        }
        None
    }
}
