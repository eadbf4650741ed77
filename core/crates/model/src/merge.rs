//! Precedence rules for merging two descriptions of one component. Every origin is incomplete, so props are merged
//! field by field.

use std::collections::HashMap;

use super::SortExt;
use super::{Component, MergeConflict, Origin, Prop, PropType, Story, StoryGroup};

fn fill_if_none<T>(target: &mut Option<T>, other: Option<T>) {
    *target = target.take().or(other);
}

impl Prop {
    /// Merges `other` into `self`. Uses the higher-priority `Origin`, and records discarded values in `conflicts`.
    pub fn merge(&mut self, mut other: Prop) {
        if other.origin < self.origin {
            std::mem::swap(self, &mut other);
        }
        if let (Some(preferred), Some(discarded)) = (&self.default, &other.default)
            && strip_quotes(preferred) != strip_quotes(discarded)
        {
            self.conflicts.push(MergeConflict {
                origin: other.origin,
                field: "default".into(),
                value: discarded.clone(),
            });
        }
        self.merge_type(other.r#type);
        // Hand-written `argTypes` descriptions take precedence over generated ones.
        if other.origin == Origin::ArgTypes && self.origin != Origin::ArgTypes {
            std::mem::swap(&mut self.description, &mut other.description);
        }
        fill_if_none(&mut self.description, other.description);
        fill_if_none(&mut self.default, other.default);
        fill_if_none(&mut self.required, other.required);
        fill_if_none(&mut self.deprecated, other.deprecated);
        fill_if_none(&mut self.control, other.control);
        if !self.origin.is_from_code() {
            fill_if_none(&mut self.kind, other.kind);
        }
        if self.options.is_empty() {
            self.options = other.options;
        }
        self.has_mapping |= other.has_mapping;
        self.hidden |= other.hidden;
        self.has_runtime_arg_type |= other.has_runtime_arg_type;
        self.conflicts.extend(other.conflicts);
    }

    fn merge_type(&mut self, other: Option<PropType>) {
        let (Some(preferred), Some(mut discarded)) = (&mut self.r#type, other.clone()) else {
            return fill_if_none(&mut self.r#type, other);
        };
        // One docgen tool may expand an alias that another leaves unresolved; prefer the expanded type.
        if discarded.origin.is_from_code()
            && is_unresolved_alias(preferred)
            && !discarded.literals.is_empty()
            && preferred.origin != Origin::Source
        {
            std::mem::swap(preferred, &mut discarded);
        } else if preferred.closed
            && discarded.closed
            && discarded.literals.iter().any(|literal| !contains_literal(preferred, literal))
        {
            self.conflicts.push(MergeConflict {
                origin: discarded.origin,
                field: "type".into(),
                value: discarded.text,
            });
        }
    }
}

fn is_unresolved_alias(prop_type: &PropType) -> bool {
    prop_type.literals.is_empty() && !prop_type.text.starts_with(char::is_lowercase)
        || prop_type.text.starts_with("keyof")
}

fn contains_literal(prop_type: &PropType, literal: &super::Literal) -> bool {
    prop_type.literals.iter().any(|existing| existing.value == literal.value)
}

fn strip_quotes(text: &str) -> &str {
    text.trim().trim_matches(['"', '\'', '`'])
}

impl Component {
    pub fn add_props(&mut self, props: impl IntoIterator<Item = Prop>) {
        for prop in props {
            // Docgen may list a slot and a prop with the same name; keep them separate.
            let is_same_prop = |existing: &&mut Prop| {
                existing.name == prop.name
                    && (existing.kind == prop.kind || !existing.origin.is_from_code() || !prop.origin.is_from_code())
            };
            match self.props.iter_mut().find(is_same_prop) {
                Some(existing) => existing.merge(prop),
                None => self.props.push(prop),
            }
        }
    }

    pub fn add_part(&mut self, part: Component) {
        match self.parts.iter_mut().find(|existing| existing.export_name == part.export_name) {
            Some(existing) => existing.merge(part),
            None => self.parts.push(part),
        }
    }

    /// Sets `export_name` to `name`, if given, and updates the prefix of member parts such as `Tabs.List`.
    pub fn rename(&mut self, name: Option<String>) {
        let Some(new_name) = name else { return };
        let prefix = format!("{}.", self.export_name.replace(new_name.clone()).unwrap_or_default());
        for mut part in std::mem::take(&mut self.parts) {
            if let Some(member) = part.export_name.as_ref().and_then(|name| name.strip_prefix(&prefix)) {
                part.export_name = Some(format!("{new_name}.{member}"));
            }
            if part.export_name != self.export_name {
                self.add_part(part);
            }
        }
    }

    /// Fills the unset fields of `self` from `other`, and merges their props and parts.
    pub fn merge(&mut self, other: Component) {
        fill_if_none(&mut self.export_name, other.export_name);
        fill_if_none(&mut self.description, other.description);
        fill_if_none(&mut self.deprecated, other.deprecated);
        fill_if_none(&mut self.import, other.import);
        fill_if_none(&mut self.identity, other.identity);
        fill_if_none(&mut self.framework, other.framework);
        fill_if_none(&mut self.selector, other.selector);
        fill_if_none(&mut self.class_name, other.class_name);
        fill_if_none(&mut self.element, other.element);
        if self.branches.is_empty() && self.types.is_empty() {
            (self.branches, self.types) = (other.branches, other.types);
        }
        if self.hooks.is_empty() {
            self.hooks = other.hooks;
        }
        if self.aliases.is_empty() {
            self.aliases = other.aliases;
        }
        if self.prop_groups.is_empty() {
            self.prop_groups = other.prop_groups;
        }
        self.dom_attribute_count = self.dom_attribute_count.max(other.dom_attribute_count);
        if other.prop_completeness < self.prop_completeness
            || (other.prop_completeness == self.prop_completeness && other.unresolved_types.is_empty())
        {
            self.unresolved_types = other.unresolved_types;
        }
        self.prop_completeness = self.prop_completeness.min(other.prop_completeness);
        self.undocumented_props.extend(other.undocumented_props);
        self.add_props(other.props);
        other.parts.into_iter().for_each(|part| self.add_part(part));
    }
}

impl Story {
    fn merge(&mut self, other: Story) {
        fill_if_none(&mut self.description, other.description);
        // `scope` is valid only for the `source` text that was read with it, so take both from `other`.
        if other.scope.is_some() && self.scope.is_none() {
            (self.source, self.scope) = (None, other.scope);
        }
        fill_if_none(&mut self.source, other.source);
        fill_if_none(&mut self.snippet, other.snippet);
        if self.args.is_empty()
            || (self.args.contains_key("$") && !other.args.is_empty() && !other.args.contains_key("$"))
        {
            (self.args, self.excluded_args) = (other.args, other.excluded_args);
        }
        if self.designs.is_empty() {
            self.designs = other.designs;
        }
        self.has_render |= other.has_render;
        self.is_excluded_from_manifest |= other.is_excluded_from_manifest;
        self.explicit_props.extend(other.explicit_props);
    }
}

impl StoryGroup {
    /// Merges the groups of all story files with one title. The file whose component matches the title takes
    /// precedence.
    pub fn from_file_groups(mut files: Vec<Self>) -> Self {
        files.stable_sort_by_key(|group| {
            group.component.export_name.as_deref().map(super::normalize_name)
                != Some(super::normalize_name(group.name()))
        });
        let merged = files.into_iter().reduce(|mut group, file| {
            group.add_file(file);
            group
        });
        merged.unwrap_or_default()
    }

    /// Merges another description of the same component into `self`.
    pub fn merge(&mut self, other: StoryGroup) {
        self.component.merge(other.component);
        self.load_errors.extend(other.load_errors);
        self.tokens.extend(other.tokens);
        fill_if_none(&mut self.style, other.style);
        self.fatal_error.take_if(|_| other.fatal_error.is_none());
        let mut index_by_id: HashMap<String, usize> =
            self.stories.iter().map(|existing| existing.id.clone()).zip(0..).collect();
        for story in other.stories {
            let index = *index_by_id.entry(story.id.clone()).or_insert(self.stories.len());
            match self.stories.get_mut(index) {
                Some(existing) => existing.merge(story),
                None => self.stories.push(story),
            }
        }
    }

    /// Merges `self`, read from a build, with `source`, read from source files. Fields of `source` take precedence; the
    /// build determines the set and order of stories.
    pub fn merge_with_source(self, mut source: StoryGroup) -> Self {
        if source.fatal_error.is_some() || source.stories.is_empty() {
            return self;
        }
        let (identity, order) = (self.component.identity.clone(), self.stories.iter().map(|story| story.id.clone()));
        let order: indexmap::IndexSet<String> = order.collect();
        source.stories.retain(|story| order.contains(&story.id));
        // A manifest infers an import even for components that the package does not export.
        let mut built = self;
        if source.component.identity.is_some() {
            built.component.import = None;
        }
        source.merge(built);
        source.stories.stable_sort_by_key(|story| order.get_index_of(&story.id));
        // The dependency graph is computed from the build, so keep the build's identity.
        source.component.identity = identity;
        source
    }

    /// Merges another story file with the same title. If its component differs, that component is added as a part.
    pub fn add_file(&mut self, mut other: StoryGroup) {
        if let (Some(own_name), Some(other_name)) = (&self.component.export_name, &other.component.export_name)
            && own_name != other_name
        {
            let mut component = std::mem::take(&mut other.component);
            let parts = std::mem::take(&mut component.parts);
            std::iter::once(component).chain(parts).for_each(|part| self.component.add_part(part));
        }
        self.merge(other);
    }
}
