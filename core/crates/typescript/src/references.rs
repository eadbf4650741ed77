//! Formats the declarations of the types that are named in the text of a type.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use storybook_model::{SortExt, count_name_words, is_customization_prop_name, is_style_prop_name};
use storybook_syntax::jsdoc::JsDoc;
use swc_ecma_ast as ast;

use super::declarations::get_type_parameters;
use super::text::format_single_line;
use super::{Declaration, LazyType, Member, ObjectSource, Scope, Structure, Symbol, Type, TypeEvaluator, TypeKind};

/// Beyond this length, the members of an object type are listed without their types.
const MAX_TYPED_MEMBERS_BYTES: usize = 900;
/// Beyond this length, members are only counted.
const MAX_DECLARATION_BYTES: usize = 1500;
const MAX_MEMBER_TYPE_BYTES: usize = 240;
const MAX_DECLARATIONS: usize = 32;
/// The number of nested object types that are declared.
const MAX_OBJECT_DEPTH: usize = 2;
/// A type with at least this many of the framework's members has the attributes of an element.
const MIN_ATTRIBUTE_COUNT: usize = 15;
/// A type with more members than this is listed with the most basic first, and without its customization props.
const MAX_ORDERED_MEMBERS: usize = 16;
/// A type with at least this many members that are named like CSS properties has style props.
const MIN_STYLE_PROP_COUNT: usize = 15;
/// Its types enumerate the keywords of CSS.
const CSS_TYPES_DIRECTORY: &str = "/node_modules/csstype/";

/// A type that a text names, with its name in that text.
pub type TypeReference<'a> = (String, Symbol<'a>);

impl<'a> TypeEvaluator<'a> {
    /// Runs `format`, and returns its text with the types that the text names.
    pub fn track_references(
        &mut self,
        format: &mut dyn FnMut(&mut Self) -> String,
    ) -> (String, Vec<TypeReference<'a>>) {
        self.displayed_types = Some(Vec::new());
        let text = format(self);
        let mut references = self.displayed_types.take().unwrap_or_default();
        references.retain(|(name, _)| text.contains(name.as_str()));
        (text, references)
    }

    /// One line for each of `references` and for the types that they name, breadth first.
    pub fn format_declarations(&mut self, references: Vec<TypeReference<'a>>) -> Vec<String> {
        let mut pending: VecDeque<_> = references.into_iter().map(|reference| (reference, 0)).collect();
        let (mut seen_names, mut declarations) = (FxHashSet::default(), Vec::new());
        while declarations.len() < MAX_DECLARATIONS
            && let Some(((name, symbol), depth)) = pending.pop_front()
        {
            if !self.is_worth_declaring(&name, &symbol) || !seen_names.insert(name.clone()) {
                continue;
            }
            self.ensure_minimum_fuel();
            let (text, nested) = self.track_references(&mut |this| this.format_declaration(&name, &symbol));
            if !text.contains('{') {
                // An alias such as `Column[]` says nothing without the types that it names.
                nested.into_iter().rev().for_each(|reference| pending.push_front((reference, depth)));
            } else if depth < MAX_OBJECT_DEPTH {
                pending.extend(nested.into_iter().map(|reference| (reference, depth + 1)));
            }
            declarations.extend((!text.is_empty()).then_some(text));
        }
        declarations
    }

    /// False for the types of the language, the framework and CSS, and for an installed event type, which is long.
    fn is_worth_declaring(&self, name: &str, symbol: &Symbol<'a>) -> bool {
        symbol.file().is_some_and(|file| {
            let is_installed_event = file.is_installed() && name.ends_with("Event");
            let is_well_known = file.is_standard_library()
                || self.extension.is_framework_file(file)
                || file.path.contains(CSS_TYPES_DIRECTORY);
            !is_installed_event && !is_well_known
        })
    }

    /// Empty if `symbol` is not an alias, an interface or an enum.
    fn format_declaration(&mut self, name: &str, symbol: &Symbol<'a>) -> String {
        let Symbol::Declared(scope, _) = *symbol else { return String::new() };
        let is_type = |declaration: &Declaration<'a>| {
            matches!(declaration, Declaration::Alias(_) | Declaration::Interface(_) | Declaration::Enum(_))
        };
        let Some(declaration) = symbol.find_declarations().into_iter().find(is_type) else { return String::new() };
        let parameters = get_type_parameters(&declaration).map_or(&[][..], |list| &list.params);
        let arguments: Vec<LazyType> =
            parameters.iter().map(|parameter| self.create_parameter(parameter, scope, false)).collect();
        let parameter_names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.sym.as_str()).collect();
        let head = if parameters.is_empty() { name.into() } else { format!("{name}<{}>", parameter_names.join(", ")) };
        let r#type = self.instantiate_type(symbol, &arguments);
        match declaration {
            Declaration::Enum(declaration) => {
                let members =
                    declaration.members.iter().map(|member| format_single_line(scope.file().get_source_text(member)));
                format!("enum {name} {{ {} }}", join_truncated(members.collect(), ", "))
            }
            Declaration::Alias(alias) => match self.format_alias_body(alias, r#type, &arguments, scope) {
                body if body.is_empty() || body == head => String::new(),
                body => format!("type {head} = {body};"),
            },
            _ => {
                let structure = self.get_structure(r#type);
                format!("interface {head} {}", self.format_object_body(&structure))
            }
        }
    }

    fn format_alias_body(
        &mut self,
        alias: &'a ast::TsTypeAliasDecl,
        r#type: Type,
        arguments: &[LazyType],
        scope: Scope<'a>,
    ) -> String {
        let members = self.list_union_members(r#type);
        if !members.is_empty() && members.iter().all(|member| self.is_primitive(*member)) {
            let text = self.format_type(r#type);
            return join_truncated(text.split(" | ").map(str::to_owned).collect(), " | ");
        }
        // A mapped type can depend on a type parameter, so its members are not those of every instantiation.
        let has_fixed_members = match self.get_kind(r#type) {
            TypeKind::Object(ObjectSource::Literal(..) | ObjectSource::Reference(..)) => true,
            TypeKind::Object(_) | TypeKind::Intersection(_) => arguments.is_empty(),
            _ => false,
        };
        if has_fixed_members {
            let structure = self.get_structure(r#type);
            if !structure.members.is_empty() && !structure.has_signatures() {
                return self.format_object_body(&structure);
            }
        }
        let scope = self.bind_type_arguments(alias.type_params.as_deref(), arguments, scope);
        let body = self.defer_annotation(&alias.type_ann, scope);
        Some(self.format_lazy_type(body)).filter(|text| text.len() <= MAX_DECLARATION_BYTES).unwrap_or_default()
    }

    fn is_public_member(&self, member: &Member<'a>) -> bool {
        let comment = self.get_member_comment(member);
        !member.is_optional || !comment.contains('@') || {
            let doc = JsDoc::from_comment(comment);
            ["deprecated", "internal", "ignore", "private"].iter().all(|tag| doc.get_tag(tag).is_none())
        }
    }

    /// Lists own and inherited members, the required ones first.
    fn format_object_body(&mut self, structure: &Structure<'a>) -> String {
        let mut members: Vec<_> = structure.members.iter().map(|(name, member)| (name.as_str(), member)).collect();
        members.retain(|(name, member)| !name.starts_with("__") && self.is_public_member(member));
        let is_large = members.len() > MAX_ORDERED_MEMBERS;
        let mut remove_group = |min_count: usize, is_in_group: &dyn Fn(&str, &Member<'a>) -> bool| {
            let is_removable = |(name, member): &(&str, &Member<'a>)| member.is_optional && is_in_group(name, member);
            let has_group = is_large && members.iter().filter(|entry| is_removable(entry)).count() >= min_count;
            members.retain(|entry| !has_group || !is_removable(entry));
            has_group
        };
        let omitted_groups = [
            remove_group(MIN_ATTRIBUTE_COUNT, &|_, member| self.is_framework_member(member))
                .then_some("DOM attributes"),
            remove_group(MIN_STYLE_PROP_COUNT, &|name, _| is_style_prop_name(name)).then_some("style props"),
            remove_group(1, &|name, _| is_customization_prop_name(name)).then_some("customization props"),
            (!structure.unresolved.is_empty()).then_some("members that could not be read"),
        ];
        members.stable_sort_by_key(|(name, member)| (member.is_optional, is_large.then(|| count_name_words(name))));
        let (mut texts, mut length) = (Vec::new(), 0);
        texts.extend(
            structure
                .call_signatures
                .iter()
                .map(|signature| format_single_line(&self.format_signature(signature, 0, ":"))),
        );
        for index in &structure.index_signatures {
            texts.push(format!("[key: {}]: {}", self.format_type(index.key), self.format_member_type(index.value)));
        }
        for (name, member) in members {
            let r#type =
                if length > MAX_TYPED_MEMBERS_BYTES { "…".into() } else { self.format_member_type(member.value) };
            let is_identifier = name.chars().all(|character| character.is_alphanumeric() || "_$".contains(character));
            let key = if is_identifier { name.to_owned() } else { format!("{name:?}") };
            let text = format!("{key}{}: {type}", if member.is_optional { "?" } else { "" });
            length += text.len();
            texts.push(text);
        }
        let mut parts = Vec::from_iter((!texts.is_empty()).then(|| join_truncated(texts, "; ")));
        let omitted_groups = omitted_groups.into_iter().flatten().collect::<Vec<_>>().join(", ");
        parts.extend((!omitted_groups.is_empty()).then(|| format!("/* and {omitted_groups} */")));
        if parts.is_empty() { "{}".into() } else { format!("{{ {} }}", parts.join(" ")) }
    }

    fn format_member_type(&mut self, lazy: LazyType) -> String {
        match self.format_lazy_type(lazy).trim_end_matches(" | undefined") {
            text if text.is_empty() || text.len() > MAX_MEMBER_TYPE_BYTES => "…".into(),
            text => text.into(),
        }
    }
}

/// Joins as many of `items` as fit in `MAX_DECLARATION_BYTES`, and counts the others.
fn join_truncated(mut items: Vec<String>, separator: &str) -> String {
    let mut length = 0;
    let fitting_items = items.iter().take_while(|item| {
        length += item.len();
        length <= MAX_DECLARATION_BYTES
    });
    let fitting_count = fitting_items.count();
    let omitted_count = items.drain(fitting_count..).len();
    items.extend((omitted_count > 0).then(|| format!("… {omitted_count} more")));
    items.join(separator)
}
