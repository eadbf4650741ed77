//! Decides whether a class has CSS in a project: from Tailwind, or from one of the project's own selectors.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use storybook_tokens::{ClassCompiler, ClassParts, ClassVerdict, find_class_selectors};

use crate::analysis::Styling;

/// Conventional classes that select a theme, or that Tailwind's own documentation uses as markers.
const MARKER_CLASSES: [&str; 2] = ["dark", "light"];
const CLASS_READERS: [&str; 5] =
    ["classList.contains(", "classList.toggle(", "classList.remove(", "ByClassName(", "hasClass("];
/// A shorter word is one edit away from too many utilities to count as a typo.
const MIN_TYPO_BYTES: usize = 3;

/// The classes that the project's files select.
#[derive(Default)]
pub struct ProjectClasses {
    /// A name may start or end with the wildcard `*`.
    names: FxHashSet<String>,
    /// A stylesheet could not be read, and may define any class.
    pub is_incomplete: bool,
    /// Tailwind may have utilities that the tables lack.
    pub has_newer_tailwind: bool,
}

impl ProjectClasses {
    pub fn add_stylesheet(&mut self, text: &str) {
        self.names.extend(find_class_selectors(text).map(|(_, name)| name));
    }

    /// Adds the selectors in a script or a template. `item.name` is not one.
    pub fn add_code(&mut self, text: &str) {
        let is_selector =
            |(offset, name): &(usize, String)| name.contains('-') || !text[..*offset].ends_with(char::is_alphanumeric);
        self.names.extend(find_class_selectors(text).filter(is_selector).map(|(_, name)| name));
        for reader in CLASS_READERS.iter().filter(|reader| storybook_syntax::contains_substring(text, reader)) {
            let arguments =
                text.split(reader).skip(1).filter_map(|rest| rest.strip_prefix(['"', '\''])?.split(['"', '\'']).next());
            self.names.extend(arguments.map(str::to_owned));
        }
    }

    pub(crate) fn contains(&self, class: &str) -> bool {
        let matches_wildcard = |(index, _): (usize, &str)| {
            self.names.contains(&format!("{}*", &class[..=index]))
                || self.names.contains(&format!("*{}", &class[index..]))
        };
        const MAX_WORDS: usize = 16;
        MARKER_CLASSES.contains(&class)
            || self.names.contains(class)
            || class.match_indices(['-', '_']).take(MAX_WORDS).any(matches_wildcard)
    }
}

#[derive(Clone, PartialEq)]
pub enum ClassStatus {
    Defined,
    /// A part of the setup could not be read.
    Undecided,
    /// The class does not resemble a utility. A library may define it at run time.
    Foreign,
    Undefined {
        nearest_class: Option<String>,
        has_utility_syntax: bool,
    },
}

pub struct ClassChecker {
    /// One for each root stylesheet or configuration. A class is defined if any of them compiles it.
    pub compilers: Vec<Arc<ClassCompiler>>,
    project_classes: ProjectClasses,
    statuses: Mutex<FxHashMap<String, ClassStatus>>,
    /// Whether Tailwind compiles each class that `compiles_all_classes` has seen.
    compiled_classes: Mutex<FxHashMap<String, bool>>,
}

impl ClassChecker {
    pub fn new(compilers: Vec<Arc<ClassCompiler>>, project_classes: ProjectClasses) -> Self {
        Self { compilers, project_classes, statuses: Mutex::default(), compiled_classes: Mutex::default() }
    }

    fn compile_class(&self, class: &str) -> ClassVerdict {
        ClassVerdict::select_best(self.compilers.iter().map(|compiler| compiler.check_class(class)))
    }

    pub fn compiles_all_classes(&self, code: &str, styling: &Styling) -> bool {
        let mut compiled_classes = self.compiled_classes.lock().unwrap_or_else(PoisonError::into_inner);
        styling.class_names.iter().filter_map(|name| code.get(name.range.clone())).all(|class| {
            compiled_classes.get(class).copied().unwrap_or_else(|| {
                *compiled_classes.entry(class.to_owned()).or_insert(self.compile_class(class) == ClassVerdict::Valid)
            })
        })
    }

    fn compute_status(&self, class: &str) -> ClassStatus {
        let (verdict, parts) = (self.compile_class(class), ClassParts::parse(class));
        // Version 3 applies variants to the classes in `@layer`.
        let is_layer_class = |compiler: &Arc<ClassCompiler>| {
            compiler.is_version_3()
                && compiler.check_variants(&parts) != ClassVerdict::Invalid
                && self.project_classes.contains(parts.utility)
        };
        if verdict == ClassVerdict::Valid
            || self.project_classes.contains(class)
            || self.compilers.iter().any(is_layer_class)
        {
            return ClassStatus::Defined;
        }
        if verdict == ClassVerdict::Unknown || self.project_classes.is_incomplete {
            return ClassStatus::Undecided;
        }
        let has_utility_syntax = self.compilers.iter().any(|compiler| compiler.has_utility_syntax(class));
        let allows_distant_key = has_utility_syntax && !self.project_classes.has_newer_tailwind;
        let nearest_class =
            self.compilers.iter().find_map(|compiler| compiler.find_nearest_class(class, allows_distant_key));
        match nearest_class {
            None if !has_utility_syntax => ClassStatus::Foreign,
            None if !allows_distant_key => ClassStatus::Undecided,
            _ if !has_utility_syntax && class.len() < MIN_TYPO_BYTES && !class.contains(char::is_numeric) => {
                ClassStatus::Foreign
            }
            nearest_class => ClassStatus::Undefined { nearest_class, has_utility_syntax },
        }
    }

    pub fn get_status(&self, class: &str) -> ClassStatus {
        let mut statuses = self.statuses.lock().unwrap_or_else(PoisonError::into_inner);
        match statuses.get(class) {
            Some(status) => status.clone(),
            None => statuses.entry(class.to_owned()).or_insert(self.compute_status(class)).clone(),
        }
    }
}
