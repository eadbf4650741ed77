//! Converts the expression of an attribute to a `ValueTree`.

use std::cell::Cell;
use std::collections::HashMap;

use serde_json::Value as Json;
use storybook_interpreter::number_to_json;
use storybook_syntax::Snippet;
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, Expr, Id};
use swc_ecma_visit::{Visit, VisitWith};

use crate::elements::{ObjectEntry, ValueTree};

/// Keeps a serialized tree within the nesting limit of the JSON parser that reads the sandbox's result.
const MAX_DEPTH: usize = 12;
/// For one file. It also limits the copies of constants, which could otherwise grow exponentially.
const MAX_NODES: usize = 100_000;

/// The value of a string, number or boolean literal.
pub fn evaluate_literal(expr: &Expr) -> Option<Json> {
    match expr {
        Expr::Lit(ast::Lit::Str(text)) => Some(text.value.to_string_lossy().into()),
        Expr::Lit(ast::Lit::Num(number)) => Some(number_to_json(number.value)),
        Expr::Lit(ast::Lit::Bool(boolean)) => Some(boolean.value.into()),
        Expr::Unary(unary) if unary.op == ast::UnaryOp::Minus => {
            Some(number_to_json(-unary.arg.as_lit()?.as_num()?.value))
        }
        Expr::Tpl(template) if template.exprs.is_empty() => {
            Some(template.quasis.first()?.cooked.as_ref()?.to_string_lossy().into())
        }
        _ => None,
    }
}

/// Removes the wrappers that keep the type of `expr`. An `as` cast is not one of them.
pub fn strip_transparent_wrappers(mut expr: &Expr) -> &Expr {
    while let Expr::Paren(ast::ParenExpr { expr: inner, .. })
    | Expr::TsConstAssertion(ast::TsConstAssertion { expr: inner, .. })
    | Expr::TsSatisfies(ast::TsSatisfiesExpr { expr: inner, .. })
    | Expr::TsNonNull(ast::TsNonNullExpr { expr: inner, .. }) = expr
    {
        expr = inner;
    }
    expr
}

/// Detects `any` in a type annotation.
struct AnyFinder(bool);

impl Visit for AnyFinder {
    fn visit_ts_keyword_type(&mut self, keyword: &ast::TsKeywordType) {
        self.0 |= keyword.kind == ast::TsKeywordTypeKind::TsAnyKeyword;
    }
}

pub struct ValueTreeBuilder<'a> {
    snippet: &'a Snippet,
    /// The constants whose initializer is an object or array literal.
    constants: HashMap<Id, ValueTree>,
    remaining_node_count: Cell<usize>,
}

impl Visit for ValueTreeBuilder<'_> {
    fn visit_var_decl(&mut self, declaration: &ast::VarDecl) {
        for variable in declaration.decls.iter().filter(|_| declaration.kind == ast::VarDeclKind::Const) {
            let (Some(name), Some(initializer)) = (variable.name.as_ident(), &variable.init) else { continue };
            let mut any_finder = AnyFinder(false);
            name.type_ann.visit_with(&mut any_finder);
            if !any_finder.0 && matches!(strip_transparent_wrappers(initializer), Expr::Object(_) | Expr::Array(_)) {
                let tree = self.build_node(initializer, 0);
                self.constants.insert(name.to_id(), tree);
            }
        }
        declaration.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}

impl<'a> ValueTreeBuilder<'a> {
    pub fn new(snippet: &'a Snippet) -> Self {
        let mut builder = Self { snippet, constants: HashMap::new(), remaining_node_count: Cell::new(MAX_NODES) };
        snippet.module.visit_with(&mut builder);
        builder.remaining_node_count.set(MAX_NODES);
        builder
    }

    /// `None` if nothing is known of the value of `expr`.
    pub fn build_tree(&self, expr: &Expr) -> Option<ValueTree> {
        Some(self.build_node(expr, 0)).filter(|tree| !matches!(tree, ValueTree::Dynamic))
    }

    /// Counts `node_count` nodes at `depth`, and returns whether they are within the limits.
    fn reserve_nodes(&self, node_count: usize, depth: usize) -> bool {
        self.remaining_node_count.update(|count| count.saturating_sub(node_count));
        depth < MAX_DEPTH && self.remaining_node_count.get() > 0
    }

    /// Whether a copy of `tree` at `depth` is within the limits.
    fn reserve_copy(&self, tree: &ValueTree, depth: usize) -> bool {
        self.reserve_nodes(1, depth) && tree.list_children().all(|child| self.reserve_copy(child, depth + 1))
    }

    fn copy_constant(&self, name: &ast::Ident, depth: usize) -> ValueTree {
        let constant = self.constants.get(&name.to_id()).filter(|tree| self.reserve_copy(tree, depth));
        constant.cloned().unwrap_or(ValueTree::Dynamic)
    }

    fn build_node(&self, expr: &Expr, depth: usize) -> ValueTree {
        if !self.reserve_nodes(1, depth) {
            return ValueTree::Dynamic;
        }
        let expr = strip_transparent_wrappers(expr);
        let (range, build_child) = (self.snippet.to_range(expr.span()), |child| self.build_node(child, depth + 1));
        match expr {
            Expr::Ident(name) => self.copy_constant(name, depth),
            Expr::Object(object) => self.build_object(object, depth),
            Expr::Array(array) => {
                let items = array.elems.iter().map(|item| match item {
                    Some(ast::ExprOrSpread { spread: None, expr }) => build_child(expr),
                    _ => ValueTree::Dynamic,
                });
                let has_spread = array.elems.iter().flatten().any(|item| item.spread.is_some());
                ValueTree::Array { items: items.collect(), has_spread, range }
            }
            Expr::Cond(conditional) => {
                ValueTree::Alternatives(vec![build_child(&conditional.cons), build_child(&conditional.alt)])
            }
            // The left operand is the result only for some of its values.
            Expr::Bin(operation) if operation.op.may_short_circuit() => {
                ValueTree::Alternatives(vec![ValueTree::Dynamic, build_child(&operation.right)])
            }
            _ => evaluate_literal(expr).map_or(ValueTree::Dynamic, |value| ValueTree::Literal { value, range }),
        }
    }

    fn build_object(&self, object: &ast::ObjectLit, depth: usize) -> ValueTree {
        let mut entries: Vec<ObjectEntry> = Vec::new();
        // The number of entries before the last spread or computed key, which may override their values.
        let mut overridable_count = None;
        for field in &object.props {
            match field.as_prop().and_then(|prop| self.build_entry(prop, depth + 1)) {
                Some(entry) => entries.push(entry),
                None => overridable_count = Some(entries.len()),
            }
        }
        entries[..overridable_count.unwrap_or(0)].iter_mut().for_each(|entry| entry.value = ValueTree::Dynamic);
        let range = self.snippet.to_range(object.span);
        ValueTree::Object { entries, has_spread: overridable_count.is_some(), range }
    }

    /// `None` if the key is computed.
    fn build_entry(&self, prop: &ast::Prop, depth: usize) -> Option<ObjectEntry> {
        let (key, value) = match prop {
            ast::Prop::Shorthand(name) => {
                let (key_range, value) = (self.snippet.to_range(name.span), self.copy_constant(name, depth));
                return Some(ObjectEntry { key: name.sym.to_string(), key_range, value });
            }
            ast::Prop::KeyValue(pair) => (&pair.key, self.build_node(&pair.value, depth)),
            ast::Prop::Method(ast::MethodProp { key, .. }) | ast::Prop::Getter(ast::GetterProp { key, .. }) => {
                (key, ValueTree::Dynamic)
            }
            _ => return None,
        };
        let key_text = match key {
            ast::PropName::Ident(name) => name.sym.to_string(),
            ast::PropName::Str(text) => text.value.to_string_lossy().into_owned(),
            ast::PropName::Num(number) => number_to_json(number.value).to_string(),
            _ => return None,
        };
        Some(ObjectEntry { key: key_text, key_range: self.snippet.to_range(key.span()), value })
    }
}
