//! Collects what an application needs before the components work: providers, stylesheets and type augmentations.

use futures::future::join_all;
use indexmap::IndexSet;
use storybook_discovery::{LibraryRole, find_requirements};
use storybook_io::boxed;
use storybook_model::{Page, SortExt, get_last_segment, normalize_name};

use super::Catalog;
use crate::read::{SETUP_PAGE_ID, has_theme_augmentation};
use crate::task::NamedComponent;

/// Words in the titles of the pages that may describe the set-up.
const SETUP_TITLE_WORDS: [&str; 12] = [
    "readme",
    "intro",
    "start",
    "install",
    "setup",
    "welcome",
    "overview",
    "usage",
    "provider",
    "theme",
    "theming",
    "typescript",
];
const MAX_SETUP_PAGES: usize = 12;

#[derive(Default)]
pub struct Setup<'a> {
    /// The application's generated page, which says what it has and lacks. If it is set, only
    /// `theme_augmentation` may be set too.
    pub application_summary: Option<String>,
    /// The provider that must wrap the components.
    pub required_provider: Option<&'a NamedComponent>,
    /// A provider of the design system that is not known to be required.
    pub optional_provider: Option<&'a NamedComponent>,
    pub stylesheets: IndexSet<String>,
    /// Code blocks from the docs, each with the title of its page. Those with `declare module` are first.
    pub snippets: Vec<(&'a str, String)>,
    /// The path and the code of the design system's own augmentation of a styling library's theme type.
    pub theme_augmentation: Option<(String, String)>,
}

fn imports_stylesheet(code: &str) -> bool {
    code.lines().any(|line| line.trim_start_matches([' ', '@']).starts_with("import ") && line.contains(".css"))
}

fn renders_provider(code: &str) -> bool {
    let tags = code.split('<').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric()).next());
    tags.into_iter().any(|tag| tag.ends_with("Provider"))
}

impl Catalog {
    /// For each kind of set-up, the first code block that has it in the introductory pages.
    async fn load_setup_snippets(&self, needs_stylesheet: bool) -> Vec<(&str, String)> {
        let rank_title = |title: &str| {
            let name = normalize_name(get_last_segment(title));
            let word_index = SETUP_TITLE_WORDS.iter().position(|word| name.contains(word));
            word_index.or((!title.contains('/') && self.list_stories_for(title).next().is_none()).then_some(usize::MAX))
        };
        let mut entries: Vec<_> = self.entries().filter(|entry| entry.is_authored_page()).collect();
        entries.retain(|entry| !entry.is_excluded_from_manifest && rank_title(&entry.title).is_some());
        entries.stable_sort_by_cached_key(|entry| rank_title(&entry.title));
        entries.truncate(MAX_SETUP_PAGES);
        let pages = join_all(entries.iter().map(|entry| self.load_authored_page(entry))).await;
        let mut blocks = Vec::new();
        for (entry, page) in entries.iter().zip(pages) {
            let page_blocks = page.map(|page| Page::extract_code_blocks(&page.content)).unwrap_or_default();
            blocks.extend(page_blocks.into_iter().map(|code| (entry.title.as_str(), code)));
        }
        let mut snippets = Vec::<(&str, String)>::new();
        let predicates = [has_theme_augmentation, renders_provider, imports_stylesheet];
        for has_setup in &predicates[..if needs_stylesheet { 3 } else { 2 }] {
            let is_covered = snippets.iter().any(|(_, code)| has_setup(code));
            let Some(index) = blocks.iter().position(|(_, code)| !is_covered && has_setup(code)) else { continue };
            let (title, code) = &blocks[index];
            // Docs can give the imports in a block of their own.
            let imports = blocks[..index].last().filter(|(other_title, other)| {
                other_title == title
                    && other.starts_with("import ")
                    && !other.contains('<')
                    && !code.contains("import ")
            });
            snippets.push((title, imports.map_or("", |(_, imports)| imports).to_owned() + code));
        }
        snippets
    }

    /// `ThemeProvider`, or a provider named after the design system, such as `AcmeProvider` of `@acme/ui` or
    /// `Acme` of `acme`.
    fn find_theme_provider(&self, package_names: &[&str]) -> Option<&NamedComponent> {
        let words = package_names.iter().flat_map(|name| name.split(['@', '/', '-'])).filter(|word| !word.is_empty());
        let names = words.chain(["Theme", "App", "DesignSystem", "Config"]).map(|word| format!("{word}Provider"));
        // A package with one component and its parts is also named after it.
        const MIN_LIBRARY_COMPONENTS: usize = 20;
        let has_many_components = self.get_name_index().list_main_components().count() >= MIN_LIBRARY_COMPONENTS;
        let is_library = |name: &&&str| !name.contains(['/', '-']) && has_many_components;
        let names = names.chain(package_names.iter().filter(is_library).map(|name| (*name).to_owned()));
        let only_story = || {
            self.get_name_index()
                .list_main_components()
                .find(|component| component.name.ends_with("Provider") && !self.is_storyless(&component.key))
        };
        names.into_iter().find_map(|name| self.get_name_index().find_component(&name)).or_else(only_story)
    }

    async fn load_theme_augmentation(&self) -> Option<(String, String)> {
        let sources = self.list_sources().map(|source| source.load_theme_augmentation());
        join_all(sources).await.into_iter().flatten().next()
    }

    #[boxed]
    pub async fn load_setup<'a>(&'a self) -> Setup<'a> {
        let theme_augmentation = self.load_theme_augmentation().await;
        let modules =
            self.readers.iter().filter_map(|reader| reader.get_module_exports()).flat_map(|modules| modules.keys());
        let specifiers = self.package.iter().chain(modules);
        let package_names: IndexSet<&str> =
            specifiers.filter_map(|name| storybook_discovery::get_package_name(name)).collect();
        let requirements = package_names.iter().find_map(|name| find_requirements(name));
        // An application that imports none of its libraries yet needs their own instructions.
        let is_new = self.get_application().is_some_and(|application| {
            let libraries = &application.libraries;
            libraries.iter().any(|library| library.role == LibraryRole::Components)
                && libraries.iter().all(|library| library.file_count == 0)
        });
        if let Some(entry) = self.entries().find(|entry| entry.id == SETUP_PAGE_ID && !is_new) {
            let application_summary = self.load_authored_page(entry).await.ok().map(|page| page.content.clone());
            // The summary has only the providers of the libraries with known requirements.
            let provider = self.find_theme_provider(&Vec::from_iter(package_names));
            let optional_provider = provider.filter(|provider| {
                requirements.is_none() && provider.element_count == 0 && !provider.is_application_code
            });
            return Setup { application_summary, optional_provider, theme_augmentation, ..Setup::default() };
        }
        let mut stylesheets: IndexSet<String> =
            requirements.and_then(|requirements| requirements.stylesheet).map(str::to_owned).into_iter().collect();
        if stylesheets.is_empty() {
            stylesheets
                .extend(self.get_source_infos().await.into_iter().flat_map(|source_info| source_info.stylesheets));
        }
        let snippets = self.load_setup_snippets(stylesheets.is_empty()).await;
        let required_provider =
            requirements.and_then(|requirements| self.get_name_index().find_component(requirements.provider?));
        let optional_provider =
            self.find_theme_provider(&Vec::from_iter(package_names)).filter(|_| required_provider.is_none());
        Setup {
            application_summary: None,
            required_provider,
            optional_provider,
            stylesheets,
            snippets,
            theme_augmentation,
        }
    }
}
