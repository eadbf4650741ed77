//! Finds the code that a script embeds: style objects, CSS templates, Panda calls and props, Tailwind classes, and
//! Lit and Angular templates.

use std::ops::Range;
use std::sync::LazyLock;

use heck::ToKebabCase;
use rustc_hash::FxHashMap;
use storybook_syntax::{Declaration, Snippet, find_root_identifier, strip_parens_and_assertions};
use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::element_content;
use super::style_values::{
    ClassList, ClassMerging, Content, SUBSTITUTION_FILLER, Sink, StyleBlock, StyleContext, StyleValue, Styling,
};
use crate::css_properties::is_style_property;

const CLASS_FUNCTIONS: [&str; 7] = ["cn", "clsx", "classNames", "classnames", "cx", "twMerge", "twJoin"];
const MERGE_FUNCTIONS: [&str; 3] = ["cn", "tv", "twMerge"];
const STYLE_FUNCTIONS: [&str; 9] =
    ["css", "cva", "sva", "styled", "style", "defineRecipe", "defineSlotRecipe", "keyframes", "createGlobalStyle"];
/// Packages whose tagged templates become CSS in the browser.
const CSS_TEMPLATE_PACKAGES: [&str; 9] = [
    "@emotion/css",
    "@emotion/react",
    "@emotion/styled",
    "@linaria/core",
    "@linaria/react",
    "goober",
    "lit",
    "lit-element",
    "styled-components",
];
/// Each CSS property, and the style props that abbreviate it.
const SHORTHANDS: [(&str, &str); 9] = [
    ("padding", "p px py pt pr pb pl ps pe padding-x padding-y"),
    ("margin", "m mx my mt mr mb ml ms me margin-x margin-y"),
    ("background", "bg bg-color"),
    ("background-color", "bgcolor"),
    ("color", "c"),
    ("border", "bd"),
    ("font-size", "fz"),
    ("border-radius", "rounded"),
    ("box-shadow", "shadow"),
];

#[derive(Default)]
pub struct EmbeddedCode {
    pub styling: Styling,
    /// Ranges of the CSS templates.
    pub stylesheets: Vec<Range<usize>>,
}

/// How a string at the visitor's position is interpreted.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Code,
    /// In `style={…}`, where a number is in pixels.
    StyleObject,
    /// In a call or prop of a CSS-in-JS library.
    Library,
    /// In a component's prop that is named like a CSS property.
    StyleProp,
    /// In the `fill` or `stroke` attribute of an SVG element.
    Paint,
    /// In a class list, where the keys of an object are classes too.
    Classes,
    /// In the configuration of `cva` or `tv`, where only values are classes.
    VariantClasses,
    /// Where a string is never a style, as in `href` or `querySelector(…)`.
    Other,
}

#[derive(Clone)]
struct State {
    position: Position,
    /// The key or attribute whose value is being visited.
    property: String,
    sink: Sink,
    /// Offset of the outermost attribute or call that builds the current class list.
    class_list_id: Option<usize>,
    merging: ClassMerging,
    block: StyleBlock,
    class_edges: ClassEdges,
}

/// Which words of a string in a class list are complete classes.
#[derive(Clone, Copy, PartialEq)]
enum ClassEdges {
    Complete,
    /// The string is concatenated, so its first and last words may continue.
    Open,
    /// The string may not be a class list.
    Uncertain,
}

impl ClassEdges {
    fn allow_continuation(self) -> Self {
        if self == Self::Complete { Self::Open } else { self }
    }
}

impl State {
    fn new(position: Position) -> Self {
        Self {
            position,
            property: String::new(),
            sink: Sink::Unknown,
            class_list_id: None,
            merging: ClassMerging::Never,
            block: StyleBlock::default(),
            class_edges: ClassEdges::Complete,
        }
    }
}

struct Collector<'a> {
    snippet: &'a Snippet,
    embedded: EmbeddedCode,
    state: State,
}

pub fn collect_embedded_code(snippet: &Snippet) -> EmbeddedCode {
    let mut collector = Collector { snippet, embedded: EmbeddedCode::default(), state: State::new(Position::Code) };
    snippet.module.visit_with(&mut collector);
    collector.embedded
}

pub fn to_css_property(key: &str) -> String {
    static PROPERTIES_BY_SHORTHAND: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
        SHORTHANDS.iter().flat_map(|(property, names)| names.split(' ').map(|name| (name, *property))).collect()
    });
    let is_unchanged = key.starts_with("--") || key.bytes().all(|byte| byte.is_ascii_lowercase());
    let kebab = if is_unchanged { key.to_owned() } else { key.to_kebab_case() };
    PROPERTIES_BY_SHORTHAND.get(kebab.as_str()).map_or(kebab, |property| (*property).to_owned())
}

/// Whether `text` has an arbitrary value, and no word that only prose has.
fn looks_like_class_list(text: &str) -> bool {
    let is_prose = |word: &str| word.starts_with(|c: char| c.is_uppercase() && c != 'Q') || word.ends_with(['.', ',']);
    text.contains("-[") && !text.split_whitespace().any(is_prose)
}

/// Whether the classes of `expr`, an operand of a class list, are not in the code itself.
fn has_unknown_classes(expr: &ast::Expr) -> bool {
    match expr {
        ast::Expr::Ident(name) => name.sym != "undefined",
        ast::Expr::Call(call) => !call
            .callee
            .as_expr()
            .and_then(|callee| callee.as_ident())
            .is_some_and(|name| CLASS_FUNCTIONS.contains(&name.sym.as_str())),
        other => other.is_member() || other.is_opt_chain() || other.is_tagged_tpl(),
    }
}

fn is_style_variable(variable: &ast::VarDeclarator) -> bool {
    let Some(name) = variable.name.as_ident() else { return false };
    let annotation = name.type_ann.as_ref().and_then(|annotation| annotation.type_ann.as_ts_type_ref());
    let type_name = annotation.map(|reference| match &reference.type_name {
        ast::TsEntityName::TsQualifiedName(qualified) => &qualified.right.sym,
        ast::TsEntityName::Ident(identifier) => &identifier.sym,
    });
    let is_object =
        variable.init.as_ref().is_some_and(|initializer| strip_parens_and_assertions(initializer).is_object());
    type_name.is_some_and(|name| name == "CSSProperties")
        || (is_object && name.sym.trim_end_matches('s').ends_with("tyle"))
}

impl Collector<'_> {
    fn visit_with_state(&mut self, state: State, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.state, state);
        visit(self);
        self.state = outer;
    }

    fn get_offset(&self, span: Span) -> usize {
        self.snippet.to_range(span).start
    }

    fn add_classes(&mut self, text: &str, offset: usize) {
        let State { position, sink, class_list_id, merging, block, class_edges, .. } = self.state;
        let list = ClassList { id: class_list_id.unwrap_or(offset), sink, merging };
        self.embedded.styling.add_class_values(text, offset, list);
        let is_word_character = |c: char| !c.is_ascii_whitespace();
        let (start, complete_text) = match class_edges {
            _ if position == Position::Code => return,
            ClassEdges::Uncertain => return,
            ClassEdges::Complete => (0, text),
            ClassEdges::Open => {
                let rest = text.trim_start_matches(is_word_character);
                (text.len() - rest.len(), rest.trim_end_matches(is_word_character))
            }
        };
        self.embedded.styling.add_class_names(complete_text, list.id, StyleBlock { offset: offset + start, ..block });
    }

    fn add_value(&mut self, property: String, value: String, offset: usize, context: StyleContext) {
        let State { sink, block, .. } = self.state;
        self.embedded.styling.values.push(StyleValue { property, value, offset, context, sink, block });
    }

    fn add_string(&mut self, text: &str, offset: usize) {
        if text.starts_with("--") && !text.contains(' ') {
            self.embedded.styling.defined_properties.push(text.to_owned());
        }
        let context = match self.state.position {
            Position::Classes | Position::VariantClasses => return self.add_classes(text, offset),
            Position::Code if looks_like_class_list(text) => return self.add_classes(text, offset),
            Position::StyleObject if self.state.property == "style" => {
                return self.embedded.styling.add_css(text, offset, &StyleContext::Css, self.state.sink);
            }
            Position::Paint if element_content::is_neutral_paint(text) => return,
            Position::Other if !text.contains("var(--") => return,
            Position::StyleObject | Position::Paint => StyleContext::ObjectString,
            Position::Library | Position::StyleProp => StyleContext::Panda,
            Position::Code | Position::Other => StyleContext::Unknown,
        };
        self.add_value(self.state.property.clone(), text.to_owned(), offset, context);
    }

    /// The template's text with each substitution replaced by filler, and the offset of that text.
    fn fill_template(&self, template: &ast::Tpl) -> (String, usize) {
        let start = template.quasis.first().map_or(0, |first| self.get_offset(first.span));
        let mut text = String::new();
        for part in &template.quasis {
            text.push_str(&SUBSTITUTION_FILLER.repeat((self.get_offset(part.span) - start).saturating_sub(text.len())));
            text.push_str(&part.raw);
        }
        (text, start)
    }

    /// `Sink::Browser` if `root` is imported from a module that `is_known`, or is undeclared, as in a standalone snippet.
    fn get_library_sink(&self, root: &ast::Ident, is_known: impl Fn(&str) -> bool) -> Sink {
        match self.snippet.find_declaration(root) {
            Declaration::Unresolved => Sink::Browser,
            Declaration::Imported(specifier) if is_known(specifier) => Sink::Browser,
            Declaration::Imported(_) | Declaration::Local => Sink::Unknown,
        }
    }

    fn get_panda_sink(&self, root: &ast::Ident) -> Sink {
        self.get_library_sink(root, |specifier| specifier.contains("styled-system"))
    }

    fn get_attribute_state(
        &self,
        tag: &ast::JSXElementName,
        attribute: &ast::JSXAttr,
        name: &str,
        block: StyleBlock,
    ) -> State {
        let identifier = if let ast::JSXElementName::Ident(identifier) = tag { Some(identifier) } else { None };
        let intrinsic = identifier.filter(|identifier| identifier.sym.starts_with(char::is_lowercase));
        let element_sink = match intrinsic {
            Some(identifier) if super::markup::is_html_tag(&identifier.sym) => Sink::Browser,
            Some(_) => Sink::Unknown,
            None => Sink::Component(self.get_offset(tag.span())),
        };
        let panda_sink =
            identifier.filter(|_| intrinsic.is_none()).map_or(Sink::Unknown, |root| self.get_panda_sink(root));
        let (position, sink) = match name {
            "style" => (Position::StyleObject, element_sink),
            "css" | "sx" => (Position::Library, panda_sink),
            "class" | "className" => (Position::Classes, element_sink),
            _ if name.ends_with("lassName") => (Position::Classes, Sink::Unknown),
            "classNames" => (Position::VariantClasses, Sink::Unknown),
            "fill" | "stroke" if intrinsic.is_some() => (Position::Paint, Sink::Unknown),
            _ if intrinsic.is_some() => (Position::Other, Sink::Unknown),
            _ if name.starts_with('_') => (Position::Library, panda_sink),
            _ if is_style_property(&to_css_property(name)) => (Position::StyleProp, panda_sink),
            _ => (Position::Other, Sink::Unknown),
        };
        let class_list_id = Some(self.get_offset(attribute.span));
        State {
            position,
            property: if position == Position::Classes { String::new() } else { to_css_property(name) },
            sink,
            class_list_id,
            merging: if intrinsic.is_none() { ClassMerging::Expected } else { ClassMerging::Never },
            // Another prop, such as `iconClassName`, styles another element.
            block: if name.ends_with("ClassName") || name == "classNames" {
                StyleBlock { content: Content::Graphic, ..block }
            } else {
                StyleBlock { is_theme_aware: name == "sx" || position == Position::StyleProp, ..block }
            },
            // A string in `classNames` can be a prefix, as for a transition.
            class_edges: match &attribute.value {
                Some(ast::JSXAttrValue::Str(_)) if name == "classNames" => ClassEdges::Uncertain,
                _ => ClassEdges::Complete,
            },
        }
    }

    fn get_call_state(&self, call: &ast::CallExpr) -> State {
        let callee = call.callee.as_expr();
        let Some(root) = callee.and_then(|callee| find_root_identifier(callee)) else {
            return State::new(Position::Other);
        };
        // `cva` of class-variance-authority starts with classes, and Panda's `cva` with an object.
        let is_class_variants =
            root.sym == "tv" || (root.sym == "cva" && call.args.first().is_some_and(|first| !first.expr.is_object()));
        let position = match root.sym.as_str() {
            _ if is_class_variants => Position::VariantClasses,
            name if CLASS_FUNCTIONS.contains(&name) => Position::Classes,
            name if STYLE_FUNCTIONS.contains(&name) => {
                return State { sink: self.get_panda_sink(root), ..State::new(Position::Library) };
            }
            _ => return State::new(Position::Other),
        };
        // In `cn(…).replace("p-[8px]", …)` the outer call has the same root.
        let is_direct_call = callee.is_some_and(|callee| callee.is_ident());
        let sink = match self.snippet.find_declaration(root) {
            _ if !is_direct_call => Sink::Unknown,
            // A local function with such a name is known to build a class list only inside one.
            Declaration::Local if self.state.position != Position::Classes => Sink::Unknown,
            _ => Sink::Browser,
        };
        let class_edges = match self.snippet.find_declaration(root) {
            _ if !is_direct_call => ClassEdges::Uncertain,
            Declaration::Local => ClassEdges::Uncertain,
            _ => ClassEdges::Complete,
        };
        State {
            sink,
            class_edges,
            block: self.state.block,
            class_list_id: self.state.class_list_id.or(Some(self.get_offset(call.span))),
            merging: if self.state.merging == ClassMerging::Expected || MERGE_FUNCTIONS.contains(&root.sym.as_str()) {
                ClassMerging::Expected
            } else {
                ClassMerging::Possible
            },
            ..State::new(position)
        }
    }

    fn get_property_state(&self, key: &str, key_offset: usize, value: &ast::Expr) -> State {
        let outer = &self.state;
        // A Panda condition or breakpoint holds a value of the enclosing property.
        let is_condition = key.starts_with('_') || matches!(key, "base" | "sm" | "md" | "lg" | "xl");
        let is_library = outer.position == Position::Library;
        let property = if is_condition && is_library { outer.property.clone() } else { to_css_property(key) };
        let (position, sink) = match (outer.position, key) {
            (Position::VariantClasses, "defaultVariants") => (Position::Other, Sink::Unknown),
            (Position::VariantClasses, "compoundVariants" | "compoundSlots") => (outer.position, Sink::Unknown),
            (Position::VariantClasses, _) => (outer.position, outer.sink),
            // A web app manifest and a `<meta>` element cannot read a custom property.
            (Position::Code, "background_color" | "theme_color" | "themeColor") => (Position::Other, Sink::Unknown),
            (_, "className" | "class") => (Position::Classes, Sink::Unknown),
            (_, "style") if !is_library => (Position::StyleObject, Sink::Unknown),
            // The value of `{ "p-4": condition }` is a condition.
            (Position::Classes, _) => (Position::Classes, Sink::Unknown),
            _ => (outer.position, outer.sink),
        };
        let class_edges = match (outer.position, key) {
            (Position::VariantClasses, "class" | "className") => ClassEdges::Complete,
            // The other keys of a compound variant hold the values of variants.
            (Position::VariantClasses, "compoundVariants" | "compoundSlots" | "responsiveVariants") => {
                ClassEdges::Uncertain
            }
            (Position::Classes, _) | (_, "class") => ClassEdges::Uncertain,
            _ => outer.class_edges,
        };
        // A key such as `"&:disabled"`, `_dark` or a variant's name is like the selector of a nested rule.
        let is_nested_rule = value.is_object() || is_condition || position == Position::VariantClasses;
        let block = if is_nested_rule { outer.block.enter_rule(key, key_offset) } else { outer.block };
        State { position, property, sink, class_edges, block, ..outer.clone() }
    }

    fn visit_as_other(&mut self, expr: &ast::Expr) {
        self.visit_with_state(State::new(Position::Other), |this| expr.visit_with(this));
    }
}

/// The text between the quotes as written, since decoding escapes would shift offsets.
fn get_raw_string(text: &ast::Str) -> &str {
    text.raw.as_ref().and_then(|raw| raw.get(1..raw.len().checked_sub(1)?)).unwrap_or_default()
}

impl Visit for Collector<'_> {
    fn visit_import_decl(&mut self, _: &ast::ImportDecl) {}

    fn visit_ts_type(&mut self, _: &ast::TsType) {}

    /// Keeps `sink` only through expressions that evaluate to an unchanged operand.
    fn visit_expr(&mut self, expr: &ast::Expr) {
        use ast::Expr as E;
        if self.state.position == Position::Classes && self.state.sink != Sink::Unknown && has_unknown_classes(expr) {
            self.embedded.styling.open_class_lists.extend(self.state.class_list_id);
        }
        match expr {
            E::Cond(choice) => {
                self.visit_as_other(&choice.test);
                choice.cons.visit_with(self);
                choice.alt.visit_with(self);
            }
            E::Bin(operation) if operation.op == ast::BinaryOp::LogicalAnd => {
                self.visit_as_other(&operation.left);
                operation.right.visit_with(self);
            }
            E::Bin(operation) if !operation.op.may_short_circuit() => {
                let is_class_concatenation =
                    operation.op == ast::BinaryOp::Add && self.state.position == Position::Classes;
                let position = if is_class_concatenation { Position::Classes } else { Position::Other };
                let class_edges = self.state.class_edges.allow_continuation();
                let state = State { position, sink: Sink::Unknown, class_edges, ..self.state.clone() };
                self.visit_with_state(state, |this| operation.visit_children_with(this));
            }
            E::Member(member) if let ast::MemberProp::Computed(key) = &member.prop => {
                let state = State { sink: Sink::Unknown, ..self.state.clone() };
                self.visit_with_state(state, |this| member.obj.visit_with(this));
                self.visit_as_other(&key.expr);
            }
            // React Native takes an array of style objects.
            E::Array(_) if self.state.position != Position::StyleObject => expr.visit_children_with(self),
            E::Bin(_) | E::Lit(_) | E::Tpl(_) | E::Object(_) | E::Call(_) => expr.visit_children_with(self),
            E::Paren(_) | E::TsAs(_) | E::TsSatisfies(_) | E::TsConstAssertion(_) => expr.visit_children_with(self),
            _ if self.state.sink == Sink::Unknown => expr.visit_children_with(self),
            _ => {
                let state = State { sink: Sink::Unknown, ..self.state.clone() };
                self.visit_with_state(state, |this| expr.visit_children_with(this));
            }
        }
    }

    fn visit_jsx_element(&mut self, element: &ast::JSXElement) {
        let first_value_index = self.embedded.styling.values.len();
        let block = StyleBlock {
            offset: self.get_offset(element.span),
            content: element_content::classify_content(element),
            ..StyleBlock::default()
        };
        for attribute in &element.opening.attrs {
            let state = match attribute {
                ast::JSXAttrOrSpread::JSXAttr(attribute) if let ast::JSXAttrName::Ident(name) = &attribute.name => {
                    self.get_attribute_state(&element.opening.name, attribute, &name.sym, block)
                }
                _ => State::new(Position::Other),
            };
            self.visit_with_state(state, |this| attribute.visit_with(this));
        }
        self.visit_with_state(State::new(Position::Other), |this| element.children.visit_with(this));
        if matches!(&element.opening.name, ast::JSXElementName::Ident(tag) if tag.sym == "svg") {
            element_content::remove_illustration_colors(&mut self.embedded.styling.values, first_value_index);
        }
    }

    fn visit_object_lit(&mut self, object: &ast::ObjectLit) {
        // A spread may override any value before it.
        let content = if object.props.iter().skip(1).any(ast::PropOrSpread::is_spread) {
            Content::Exempt
        } else {
            self.state.block.content
        };
        let block = StyleBlock { offset: self.get_offset(object.span), content, ..self.state.block };
        self.visit_with_state(State { block, ..self.state.clone() }, |this| object.visit_children_with(this));
    }

    fn visit_switch_case(&mut self, case: &ast::SwitchCase) {
        case.test.iter().for_each(|test| self.visit_as_other(test));
        case.cons.visit_with(self);
    }

    fn visit_var_declarator(&mut self, variable: &ast::VarDeclarator) {
        let position = if is_style_variable(variable) { Position::StyleObject } else { Position::Code };
        self.visit_with_state(State::new(position), |this| variable.init.visit_with(this));
    }

    fn visit_key_value_prop(&mut self, pair: &ast::KeyValueProp) {
        let key = match &pair.key {
            ast::PropName::Ident(name) => name.sym.to_string(),
            ast::PropName::Str(name) => get_raw_string(name).to_owned(),
            computed => {
                let state = State { sink: Sink::Unknown, ..self.state.clone() };
                self.visit_with_state(state, |this| computed.visit_with(this));
                "-".into()
            }
        };
        match (self.state.position, &*pair.value) {
            (Position::Classes, _) if pair.key.is_str() => self.add_classes(&key, self.get_offset(pair.key.span()) + 1),
            (Position::Classes, _) if pair.key.is_ident() => self.add_classes(&key, self.get_offset(pair.key.span())),
            (Position::StyleObject, ast::Expr::Lit(ast::Lit::Num(number))) => {
                let unit = if matches!(key.as_str(), "fontWeight" | "lineHeight") { "" } else { "px" };
                let (value, offset) = (format!("{}{unit}", number.value), self.get_offset(number.span));
                self.add_value(to_css_property(&key), value, offset, StyleContext::ObjectNumber);
            }
            _ => {}
        }
        self.embedded.styling.defined_properties.extend(key.starts_with("--").then(|| key.clone()));
        self.visit_with_state(self.get_property_state(&key, self.get_offset(pair.key.span()), &pair.value), |this| {
            pair.value.visit_with(this)
        });
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        let state = self.get_call_state(call);
        self.visit_with_state(State { sink: Sink::Unknown, ..state.clone() }, |this| call.callee.visit_with(this));
        self.visit_with_state(state, |this| call.args.visit_with(this));
    }

    fn visit_function(&mut self, function: &ast::Function) {
        self.visit_with_state(State::new(Position::Code), |this| function.visit_children_with(this));
    }

    fn visit_prop_name(&mut self, name: &ast::PropName) {
        if let ast::PropName::Computed(key) = name {
            key.visit_with(self);
        }
    }

    fn visit_getter_prop(&mut self, getter: &ast::GetterProp) {
        self.visit_with_state(State::new(Position::Code), |this| getter.visit_children_with(this));
    }

    fn visit_str(&mut self, text: &ast::Str) {
        self.add_string(get_raw_string(text), self.get_offset(text.span) + 1);
    }

    fn visit_tpl(&mut self, template: &ast::Tpl) {
        let (text, offset) = self.fill_template(template);
        self.add_string(&text, offset);
        let is_separator = |c: char| c.is_ascii_whitespace();
        for (index, (expr, [before, after])) in template.exprs.iter().zip(template.quasis.array_windows()).enumerate() {
            let is_delimited = (before.raw.ends_with(is_separator) || (before.raw.is_empty() && index == 0))
                && (after.raw.starts_with(is_separator) || (after.raw.is_empty() && after.tail));
            let class_edges =
                if is_delimited { self.state.class_edges } else { self.state.class_edges.allow_continuation() };
            let state = match self.state.position {
                Position::Classes => State { class_edges, ..self.state.clone() },
                _ => State::new(Position::Other),
            };
            self.visit_with_state(state, |this| expr.visit_with(this));
        }
    }

    fn visit_tagged_tpl(&mut self, tagged: &ast::TaggedTpl) {
        let (text, offset) = self.fill_template(&tagged.tpl);
        match find_root_identifier(&tagged.tag) {
            Some(root) if root.sym == "tw" => {
                // twin.macro has a syntax of its own.
                let state = State { class_edges: ClassEdges::Uncertain, ..State::new(Position::Classes) };
                self.visit_with_state(state, |this| this.add_classes(&text, offset))
            }
            Some(root) if STYLE_FUNCTIONS.contains(&root.sym.as_str()) => {
                let sink = self.get_library_sink(root, |specifier| CSS_TEMPLATE_PACKAGES.contains(&specifier));
                self.embedded.styling.add_css(&text, offset, &StyleContext::Css, sink);
                self.embedded.stylesheets.push(offset..offset + text.len());
            }
            _ => {}
        }
        self.visit_with_state(State::new(Position::Code), |this| tagged.tpl.exprs.visit_with(this));
    }
}
