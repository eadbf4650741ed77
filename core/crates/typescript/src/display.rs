//! Formats types as text for a reader: as they are written where that is informative, and evaluated where it is not.

use storybook_syntax::span_to_range;
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, TsType};

use super::lazy::get_plain_name;
use super::nodes::{list_child_types, strip_parentheses};
use super::text::{ALL_OPERATORS, FUNCTION_OPERATORS, format_single_line, format_union, parenthesize};
use super::{
    Arity, Declaration, DeclarationSpace, LazyType, LiteralValue, ObjectSource, Scope, Signature, Symbol, Thunk,
    TupleElement, Type, TypeEvaluator, TypeKind, split_entity_name,
};

/// Beyond this length, type arguments are no longer substituted.
const MAX_TEXT_BYTES: usize = 2000;
/// An evaluated type that is longer than this is shown by the name of its alias, if it has one.
const MAX_EXPANSION_BYTES: usize = 160;
const MAX_LISTED_MEMBERS: usize = 12;
/// The number of nested evaluated types that are spelled out.
const MAX_EXPANSION_DEPTH: usize = 4;

/// Whether `node` computes a type, and says little about the result.
fn is_computation(node: &TsType) -> bool {
    match strip_parentheses(node) {
        TsType::TsConditionalType(_) | TsType::TsIndexedAccessType(_) | TsType::TsTypeQuery(_) => true,
        TsType::TsTypeOperator(operator) => operator.op == ast::TsTypeOperatorOp::KeyOf,
        _ => false,
    }
}

impl<'a> TypeEvaluator<'a> {
    pub fn format_lazy_type(&mut self, lazy: LazyType) -> String {
        format_single_line(&self.format_thunk(lazy, 0))
    }

    /// Formats an evaluated type. A union is spelled out even if it has a name.
    pub fn format_type(&mut self, r#type: Type) -> String {
        format_single_line(&self.format_union_members(r#type, 0))
    }

    fn format_thunk(&mut self, lazy: LazyType, depth: usize) -> String {
        self.run_nested(String::new(), |this| match this.get_thunk(lazy).clone() {
            Thunk::Annotation(node, scope) => this.format_node(node.0, scope, depth),
            Thunk::MappedMember(mapped, scope, key) => {
                let template = this.defer_mapped_template(mapped.0, scope, key);
                this.format_thunk(template, depth)
            }
            Thunk::Defined(operand) | Thunk::Uncertain(operand) => this.format_thunk(operand, depth),
            Thunk::Intersection(parts) => {
                let mut texts = parts.into_iter().map(|part| this.format_thunk(part, depth));
                texts.find(|text| !matches!(text.as_str(), "" | "unknown")).unwrap_or_default()
            }
            Thunk::Union(members) => {
                let texts = members.iter().map(|member| format_single_line(&this.format_thunk(*member, depth)));
                let texts = texts.map(|text| text.trim_end_matches(" | undefined").to_owned());
                format_union(texts.filter(|text| text != "undefined").collect::<Vec<_>>())
            }
            Thunk::Ready(_) | Thunk::Expr(..) | Thunk::Value(_) => {
                let r#type = this.force_type(lazy);
                this.format_evaluated(r#type, depth)
            }
        })
    }

    fn format_node(&mut self, node: &'a TsType, scope: Scope<'a>, depth: usize) -> String {
        let special = self.run_nested(None, |this| this.format_special_node(node, scope, depth));
        special.unwrap_or_else(|| {
            let operators = match node {
                TsType::TsArrayType(_) | TsType::TsIndexedAccessType(_) | TsType::TsTypeOperator(_) => ALL_OPERATORS,
                TsType::TsUnionOrIntersectionType(types) if types.is_ts_union_type() => FUNCTION_OPERATORS,
                TsType::TsUnionOrIntersectionType(_) => &ALL_OPERATORS[..2],
                _ => &[],
            };
            self.splice_children(node.span(), list_child_types(node), operators, scope, depth)
        })
    }

    /// The source text at `span`, with each of `children` formatted. A child that has one of `operators` gets parentheses.
    fn splice_children(
        &mut self,
        span: Span,
        children: Vec<&'a TsType>,
        operators: &[&str],
        scope: Scope<'a>,
        depth: usize,
    ) -> String {
        let (source, range) = (&scope.file().text, span_to_range(span));
        let (mut text, mut offset) = (String::new(), range.start);
        for child in children.into_iter().filter(|child| !child.is_ts_keyword_type() && !child.is_ts_lit_type()) {
            if text.len() > MAX_TEXT_BYTES {
                break;
            }
            let (child_range, formatted) = (span_to_range(child.span()), self.format_node(child, scope, depth));
            if !formatted.is_empty() && Some(formatted.as_str()) != source.get(child_range.clone()) {
                text.push_str(source.get(offset..child_range.start).unwrap_or_default());
                text.push_str(&parenthesize(format_single_line(&formatted), operators));
                offset = child_range.end;
            }
        }
        text + source.get(offset..range.end).unwrap_or_default()
    }

    /// `None` if the source text of `node` is the best form.
    fn format_special_node(&mut self, node: &'a TsType, scope: Scope<'a>, depth: usize) -> Option<String> {
        if let Some(binding) = get_plain_name(node).and_then(|name| self.lookup_type_parameter(scope, name)) {
            return Some(self.format_thunk(binding.value, depth));
        }
        let (path, symbol, arguments) = match node {
            TsType::TsIndexedAccessType(access) if let Some(member) = self.find_accessed_member(access, scope) => {
                return Some(self.format_thunk(member, depth));
            }
            TsType::TsUnionOrIntersectionType(ast::TsUnionOrIntersectionType::TsUnionType(union))
                if scope.binding.is_some() =>
            {
                let members = union
                    .types
                    .iter()
                    .take(MAX_TEXT_BYTES)
                    .map(|member| format_single_line(&self.format_node(member, scope, depth)));
                return Some(format_union(members.collect::<Vec<_>>()));
            }
            _ if is_computation(node) => return self.format_result(node, scope, depth, usize::MAX),
            TsType::TsTypeRef(reference) => {
                let path = split_entity_name(&reference.type_name);
                // Resolving a name can load a file, and a name without type arguments is kept in any case.
                let is_needed = reference.type_params.is_some() || self.displayed_types.is_some();
                let symbol = is_needed.then(|| self.resolve_path(scope, &path, DeclarationSpace::Type)).flatten();
                (path, symbol, &reference.type_params)
            }
            TsType::TsImportType(import) => {
                let is_needed = import.type_args.is_some() || self.displayed_types.is_some();
                let symbol =
                    is_needed.then(|| self.resolve_import_type(import, scope, DeclarationSpace::Type)).flatten();
                (split_entity_name(import.qualifier.as_ref()?), symbol, &import.type_args)
            }
            _ => return None,
        };
        let arguments = self.defer_type_arguments(arguments.as_deref(), scope);
        if let (["NonNullable" | "NoInfer" | "Readonly"], [operand]) = (&path[..], &arguments[..]) {
            return Some(self.format_thunk(*operand, depth).trim_end_matches(" | undefined").to_owned());
        }
        let is_computed_alias = symbol
            .iter()
            .flat_map(Symbol::find_declarations)
            .any(|declaration| matches!(declaration, Declaration::Alias(alias) if is_computation(&alias.type_ann)));
        if is_computed_alias
            && !arguments.is_empty()
            && let Some(result) = self.format_result(node, scope, depth, MAX_EXPANSION_BYTES)
        {
            return Some(result);
        }
        // Declaration bundlers give imported modules names such as `React_2` and `_acme_system`.
        let is_generated = path[0].starts_with('_') || path[0].contains(['$', '_']);
        let name = path[usize::from(is_generated && path.len() > 1)..].join(".");
        symbol.iter().for_each(|symbol| self.record_reference(path[path.len() - 1], symbol));
        Some(self.format_generic(&name, &arguments, depth))
    }

    fn record_reference(&mut self, name: &str, symbol: &Symbol<'a>) {
        if let Some(displayed_types) = &mut self.displayed_types {
            displayed_types.push((name.to_owned(), symbol.clone()));
        }
    }

    pub(super) fn find_accessed_member(
        &mut self,
        access: &'a ast::TsIndexedAccessType,
        scope: Scope<'a>,
    ) -> Option<LazyType> {
        let [object, key] = [&access.obj_type, &access.index_type].map(|node| self.evaluate_annotation(node, scope));
        self.find_member_value(object, &self.get_property_key(key)?)
    }

    /// Formats what `node` evaluates to. `None` if that is unresolved, or longer than `max_bytes`.
    fn format_result(&mut self, node: &'a TsType, scope: Scope<'a>, depth: usize, max_bytes: usize) -> Option<String> {
        let r#type = self.evaluate_annotation(node, scope);
        let is_informative =
            depth < MAX_EXPANSION_DEPTH && !matches!(self.get_kind(r#type), TypeKind::Unresolved(_, None));
        let text = is_informative.then(|| self.format_evaluated(r#type, depth + 1))?;
        (!text.is_empty() && text.len() <= max_bytes).then_some(text)
    }

    fn format_generic(&mut self, name: &str, arguments: &[LazyType], depth: usize) -> String {
        if arguments.is_empty() {
            return name.to_owned();
        }
        let format_argument = |argument: &LazyType| match self.format_thunk(*argument, depth) {
            text if text.is_empty() || text.len() > MAX_TEXT_BYTES => "…".to_owned(),
            text => text,
        };
        format!("{name}<{}>", arguments.iter().map(format_argument).collect::<Vec<_>>().join(", "))
    }

    fn format_alias(&mut self, r#type: Type, depth: usize) -> Option<String> {
        let (symbol, arguments) = self.aliases.get(&r#type).cloned()?;
        self.record_reference(symbol.name()?, &symbol);
        Some(self.format_generic(symbol.name()?, &arguments, depth + 1))
    }

    fn format_evaluated(&mut self, r#type: Type, depth: usize) -> String {
        if depth > MAX_EXPANSION_DEPTH && !self.is_primitive(r#type) {
            return String::new();
        }
        let defined = self.filter_union(r#type, &mut |_, member| member != Type::UNDEFINED);
        let alias = self.format_alias(r#type, depth).or_else(|| self.format_alias(defined, depth));
        alias.unwrap_or_else(|| self.format_union_members(r#type, depth))
    }

    fn format_union_members(&mut self, r#type: Type, depth: usize) -> String {
        let TypeKind::Union(members) = self.get_kind(r#type).clone() else {
            return self.run_nested(String::new(), |this| this.format_single_type(r#type, depth));
        };
        let is_boolean = members.contains(&Type::TRUE) && members.contains(&Type::FALSE);
        let (mut texts, mut length) = (Vec::new(), 0);
        for &member in members.iter() {
            let text = match member {
                _ if length > MAX_TEXT_BYTES => "…".to_owned(),
                Type::TRUE | Type::FALSE if is_boolean => "boolean".to_owned(),
                _ => self.format_evaluated(member, depth),
            };
            length += text.len() + " | ".len();
            texts.push(text);
        }
        format_union(texts)
    }

    fn format_single_type(&mut self, r#type: Type, depth: usize) -> String {
        match self.get_kind(r#type).clone() {
            TypeKind::Keyword(name) => name.into(),
            TypeKind::Unresolved(_, Some(hint)) => self.format_evaluated(hint, depth),
            TypeKind::Unresolved(reason, None) => reason.to_string(),
            TypeKind::Literal(_, Some(expression)) => expression.to_string(),
            TypeKind::Literal(value, None) => LiteralValue::to_json(&value).to_string(),
            TypeKind::Template(texts, placeholders) => {
                let parts = placeholders
                    .iter()
                    .zip(&texts[1..])
                    .map(|(placeholder, text)| format!("${{{}}}{text}", self.format_evaluated(*placeholder, depth)));
                format!("`{}{}`", texts[0], parts.collect::<String>())
            }
            TypeKind::Union(_) => self.format_union_members(r#type, depth),
            TypeKind::Intersection(parts) => {
                let texts =
                    parts.iter().map(|part| parenthesize(self.format_evaluated(*part, depth + 1), FUNCTION_OPERATORS));
                let text = texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" & ");
                if self.is_primitive(r#type) { format!("({text})") } else { text }
            }
            TypeKind::Tuple { elements, .. } => self.format_tuple(&elements, depth + 1),
            TypeKind::Global(name, arguments) => self.format_generic(&name, &arguments, depth + 1),
            TypeKind::Parameter { name, .. } => name.to_string(),
            TypeKind::Infer(parameter) => parameter.name.sym.to_string(),
            TypeKind::Object(ObjectSource::Empty) => "{}".into(),
            TypeKind::Object(ObjectSource::Reference(symbol, arguments)) => {
                // Trailing arguments that are defaults, which are declared beside the type, are left out.
                let is_default = |lazy: &&LazyType| match (self.get_thunk(**lazy), symbol.file()) {
                    (Thunk::Annotation(_, scope), Some(file)) => {
                        std::ptr::eq(scope.file(), file) && scope.file().is_installed() && scope.binding.is_none()
                    }
                    _ => false,
                };
                let count = arguments.len() - arguments.iter().skip(1).rev().take_while(is_default).count();
                symbol.name().into_iter().for_each(|name| self.record_reference(name, &symbol));
                self.format_generic(symbol.name().unwrap_or("object"), &arguments[..count], depth + 1)
            }
            TypeKind::Object(ObjectSource::Omit(source, keys)) => {
                self.format_generic("Omit", &[source, keys], depth + 1)
            }
            TypeKind::Object(ObjectSource::Literal(literal, scope)) => {
                let children = literal.0.members.iter().flat_map(super::nodes::list_element_types).collect();
                self.splice_children(literal.span, children, &[], scope, depth + 1)
            }
            TypeKind::Object(_) => self.format_structure(r#type, depth + 1),
        }
    }

    fn format_tuple(&mut self, elements: &[TupleElement], depth: usize) -> String {
        let format_element = |element: &TupleElement| {
            let text = Some(self.format_thunk(element.value, depth))
                .filter(|text| !text.is_empty())
                .unwrap_or_else(|| "unknown".into());
            match element.arity {
                Arity::Required => text,
                Arity::Optional => format!("{}?", parenthesize(text, ALL_OPERATORS)),
                Arity::Rest => format!("...{}[]", parenthesize(text, ALL_OPERATORS)),
            }
        };
        match &elements.iter().take(MAX_LISTED_MEMBERS).map(format_element).collect::<Vec<_>>()[..] {
            [array] if elements[0].arity == Arity::Rest => array.trim_start_matches('.').to_owned(),
            texts => format!("[{}{}]", texts.join(", "), if texts.len() < elements.len() { ", …" } else { "" }),
        }
    }

    fn format_structure(&mut self, r#type: Type, depth: usize) -> String {
        let structure = self.get_structure(r#type);
        if let Some(signature) = structure.call_signatures.first() {
            return self.format_signature(signature, depth, " =>");
        }
        if structure.has_signatures() || structure.members.is_empty() || structure.members.len() > MAX_LISTED_MEMBERS {
            return "object".into();
        }
        let members = structure.members.iter().map(|(name, member)| {
            let text = Some(self.format_thunk(member.value, depth + 1)).filter(|text| !text.is_empty());
            format!("{name}{}: {}", if member.is_optional { "?" } else { "" }, text.as_deref().unwrap_or("unknown"))
        });
        format!("{{ {} }}", members.collect::<Vec<_>>().join("; "))
    }

    /// Formats `signature` as it follows the name of a function: `<T>(value: T): T`.
    pub fn format_call_signature(&mut self, signature: &Signature<'a>) -> String {
        let names: Vec<_> = self.list_type_parameters(signature).iter().map(|parameter| &*parameter.name.sym).collect();
        let instance = self.instantiate_signature(signature, &[]);
        let text = format_single_line(&self.format_signature(&instance, 0, ":"));
        if names.is_empty() { text } else { format!("<{}>{text}", names.join(", ")) }
    }

    /// `separator` precedes the return type.
    pub(super) fn format_signature(&mut self, signature: &Signature<'a>, depth: usize, separator: &str) -> String {
        let Signature::Declared(node, scope) = signature else { return "Function".into() };
        let parameters = node.list_parameters().into_iter().map(|parameter| {
            let span =
                parameter.annotation.map_or(parameter.span, |annotation| parameter.span.with_hi(annotation.span_hi()));
            self.splice_children(span, Vec::from_iter(parameter.annotation), &[], *scope, depth)
        });
        let parameters = parameters.collect::<Vec<_>>().join(", ");
        let result = match node.get_return_annotation() {
            Some(annotation) => self.format_node(annotation, *scope, depth),
            None => match self.get_return_type(signature) {
                result if self.is_unresolved(result) => String::new(),
                result => self.format_evaluated(result, depth),
            },
        };
        format!("({parameters}){separator} {}", if result.is_empty() { "unknown" } else { &result })
    }
}
