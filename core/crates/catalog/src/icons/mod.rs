//! Lists the icons of icon packages, of the design system's exports and of name props, and searches them by meaning.

mod name_props;
mod ranking;
mod task_phrases;

use indexmap::IndexMap;
use storybook_io::boxed;
use storybook_model::{SortExt, format_import_statement, get_last_segment, get_root_identifier};

use self::ranking::{EXACT_SCORE, IconName, IconQuery};
use self::task_phrases::list_icon_phrases;
use super::Catalog;
use crate::read::{IconModule, MIN_ICON_COUNT, parse_import_specifier};

/// The export of a library whose members are its icons, as in `Icons.Trash`.
const ICON_NAMESPACE: &str = "Icons";

/// How code refers to the icons of a set.
pub enum IconSyntax {
    /// Each icon is a component that the module `specifier` exports.
    Export { specifier: String },
    /// Each icon is a value of `prop_name`.
    PropValue { tag: String, prop_name: String, imports: Vec<String> },
}

pub struct Icon {
    /// The export name, the string value, or the enum member as in `IconName.Trash`.
    pub name: String,
    pub is_enum_member: bool,
    parsed_name: IconName,
}

pub struct IconSet {
    pub syntax: IconSyntax,
    pub icons: Vec<Icon>,
    /// The package is installed only because another package depends on it.
    pub is_undeclared: bool,
}

/// One icon, and its other styles and sizes.
pub struct IconMatch<'a> {
    pub set: &'a IconSet,
    pub icon: &'a Icon,
    pub variants: Vec<&'a Icon>,
    score: f32,
}

impl Icon {
    fn new(name: String, is_enum_member: bool) -> Self {
        let member_name =
            name.rsplit('.').next().filter(|_| is_enum_member || name.starts_with(ICON_NAMESPACE)).unwrap_or(&name);
        Self { parsed_name: IconName::parse(member_name), name, is_enum_member }
    }
}

impl IconSet {
    fn from_module(IconModule { specifier, names, is_undeclared }: IconModule) -> Self {
        let mut icons: Vec<_> = names.into_iter().map(|name| Icon::new(name, false)).collect();
        // Some packages start every name with one word, such as `Ri` or `Md`.
        let prefix = icons.get(icons.len() / 2).and_then(|icon| icon.parsed_name.stems.first().cloned());
        let has_prefix =
            |icon: &Icon| icon.parsed_name.stems.len() > 1 && icon.parsed_name.stems.first() == prefix.as_ref();
        if icons.len() >= MIN_ICON_COUNT && icons.iter().all(has_prefix) {
            icons.iter_mut().for_each(|icon| drop(icon.parsed_name.stems.remove(0)));
        }
        Self { syntax: IconSyntax::Export { specifier }, icons, is_undeclared }
    }

    /// The import statements that `icons` need.
    pub fn format_imports(&self, icons: &[&Icon]) -> Vec<String> {
        match &self.syntax {
            IconSyntax::PropValue { imports, .. } => imports.clone(),
            IconSyntax::Export { specifier } => {
                let names: indexmap::IndexSet<&str> =
                    icons.iter().map(|icon| get_root_identifier(&icon.name)).collect();
                vec![format_import_statement(&format!("{{ {} }}", Vec::from_iter(names).join(", ")), specifier)]
            }
        }
    }

    /// In descending order of score.
    fn search(&self, query: &IconQuery) -> Vec<IconMatch<'_>> {
        let mut scored: Vec<_> =
            self.icons.iter().map(|icon| (icon, query.score_name(&icon.parsed_name.stems))).collect();
        scored.retain(|(_, score)| *score > 0.0);
        scored.stable_sort_by_key(|(icon, _)| (icon.parsed_name.style_cost, icon.name.len()));
        let mut matches = IndexMap::<&[String], IconMatch<'_>>::new();
        for (icon, score) in scored {
            let first_match = IconMatch { set: self, icon, variants: Vec::new(), score };
            matches.entry(&icon.parsed_name.stems).and_modify(|found| found.variants.push(icon)).or_insert(first_match);
        }
        let mut matches: Vec<_> = matches.into_values().collect();
        matches.stable_sort_by(|left, right| right.score.total_cmp(&left.score));
        matches
    }
}

/// The icon sets of a catalog, in descending order of preference.
pub struct IconIndex {
    pub sets: Vec<IconSet>,
}

impl IconIndex {
    /// Searches the sets in order, and stops after the first that has an exact match, so that a screen has one style.
    pub fn search(&self, query: &str, limit: usize) -> Vec<IconMatch<'_>> {
        let (query, mut matches) = (IconQuery::new(query), Vec::new());
        for set in &self.sets {
            matches.extend(set.search(&query).into_iter().take(limit));
            if matches.iter().any(|found| found.score >= EXACT_SCORE) {
                break;
            }
        }
        matches.stable_sort_by(|left, right| right.score.total_cmp(&left.score));
        matches.truncate(limit);
        matches
    }

    /// The best icon for each phrase of `task` that asks for one, each with that phrase.
    pub fn match_task(&self, task: &str) -> Vec<(String, IconMatch<'_>)> {
        let mut matches = Vec::<(String, IconMatch<'_>)>::new();
        for phrase in list_icon_phrases(task) {
            let found = self.search(&phrase, 1).pop().filter(|found| found.score >= EXACT_SCORE);
            let found = found.filter(|found| matches.iter().all(|(_, other)| other.icon.name != found.icon.name));
            matches.extend(found.map(|found| (phrase, found)));
        }
        matches
    }

    pub fn find_icon(&self, name: &str) -> Option<(&IconSet, &Icon)> {
        self.sets.iter().find_map(|set| Some((set, set.icons.iter().find(|icon| icon.name == name)?)))
    }
}

/// Whether `name` has the form `IconTrash` or `TrashIcon`.
pub fn has_icon_affix(name: &str) -> bool {
    let has_prefix = name.strip_prefix("Icon").is_some_and(|rest| rest.starts_with(|c: char| !c.is_lowercase()));
    (has_prefix || name.strip_suffix("Icon").is_some_and(|rest| !rest.is_empty())) && !name.contains("Button")
}

impl Catalog {
    /// The icons among the design system's own exports, by import specifier.
    fn collect_exported_icons(&self) -> Vec<IconModule> {
        let mut names_by_specifier = IndexMap::<String, Vec<String>>::new();
        for reader in &self.readers {
            let mut exports = Vec::new();
            match reader.as_source() {
                Some(source) => exports.extend(source.list_named_exports()),
                None => exports.extend(reader.list_storyless_components().into_iter().filter_map(|component| {
                    let import = component.import.filter(|import| import.contains('{'))?;
                    Some((get_last_segment(component.title), parse_import_specifier(&import)?))
                })),
            }
            for (name, specifier) in
                reader.as_source().into_iter().flat_map(|source| source.list_namespace_members(ICON_NAMESPACE))
            {
                names_by_specifier.entry(specifier).or_default().push(format!("{ICON_NAMESPACE}.{name}"));
            }
            for (name, specifier) in exports {
                if has_icon_affix(name) || storybook_discovery::is_icon_module(&specifier) {
                    names_by_specifier.entry(specifier).or_default().push(name.to_owned());
                }
            }
        }
        // `ListItemIcon` is a part of `ListItem`, unless most of the icons of its module are not such parts.
        let names = self.get_name_index();
        let is_part = |name: &String| {
            let stem = name.strip_suffix("Icon").or(name.strip_prefix("Icon"));
            stem.is_some_and(|stem| names.find_component(stem).is_some())
        };
        names_by_specifier.retain(|specifier, icon_names| {
            let min_count = if storybook_discovery::is_icon_module(specifier) { 1 } else { MIN_ICON_COUNT };
            icon_names.iter().filter(|name| !is_part(name)).count() >= min_count.max(icon_names.len() * 2 / 3)
        });
        let sets = names_by_specifier.into_iter();
        sets.map(|(specifier, names)| IconModule { specifier, names, is_undeclared: false }).collect()
    }

    /// The result is memoized. The order is: name props, own exports, declared packages, and other installed packages.
    #[boxed]
    pub async fn load_icons<'a>(&'a self) -> &'a IconIndex {
        let load = async {
            let mut package_sets = IndexMap::new();
            for source in self.list_sources() {
                for module in source.load_icon_modules().await {
                    package_sets.entry(module.specifier.clone()).or_insert(module);
                }
            }
            let mut sets = Vec::from_iter(self.load_name_prop_icons().await);
            let mut modules = self.collect_exported_icons();
            modules.retain(|module| !package_sets.contains_key(&module.specifier));
            modules.extend(package_sets.into_values());
            modules.stable_sort_by_key(|module| module.is_undeclared);
            let parse_names = move || modules.into_iter().map(IconSet::from_module).collect::<Vec<_>>();
            sets.extend(self.io.run_job(parse_names).await.unwrap_or_default());
            IconIndex { sets }
        };
        self.icons.get_or_init(|| Box::pin(load)).await
    }
}
