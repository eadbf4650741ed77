//! Reads a Vue or Svelte component that has its parts as members: `Object.assign(Root, { Item })` in source, and
//! `typeof Root & { Item: typeof Item }` in a declaration file.

use storybook_typescript::{
    Declaration, DeclarationSpace, Scope, Symbol, TypeEvaluator, split_dotted_name, split_entity_name,
};
use swc_ecma_ast as ast;

use crate::syntax_nodes::{get_argument, get_key, list_type_fields, parse_call, parse_type_reference};

/// The root or a part, as it is written.
#[derive(Clone, Copy)]
enum Reference<'a> {
    Name(&'a str),
    Expression(&'a ast::Expr),
    Type(&'a ast::TsType),
}

pub enum Part<'a> {
    Declared(Symbol<'a>),
    /// The type arguments of Svelte's `Component`.
    SvelteType(&'a [Box<ast::TsType>], Scope<'a>),
}

pub struct Compound<'a> {
    scope: Scope<'a>,
    root: Reference<'a>,
    members: Vec<(&'a str, Reference<'a>)>,
}

fn parse_member(field: &ast::PropOrSpread) -> Option<(&str, Reference<'_>)> {
    match &**field.as_prop()? {
        ast::Prop::Shorthand(name) => Some((&name.sym, Reference::Name(&name.sym))),
        ast::Prop::KeyValue(pair) => Some((get_key(&pair.key)?, Reference::Expression(&pair.value))),
        _ => None,
    }
}

fn is_svelte_import(node: &ast::TsType) -> bool {
    node.as_ts_import_type().is_some_and(|import| import.arg.value.as_str() == Some("svelte"))
}

impl<'a> Compound<'a> {
    pub fn from_symbol(symbol: &Symbol<'a>) -> Option<Self> {
        let (Symbol::Declared(scope, _), [Declaration::Variable(variable)]) = (symbol, &symbol.find_declarations()[..])
        else {
            return None;
        };
        if let Some(initializer) = &variable.init {
            let (_, call) = parse_call(initializer).filter(|(path, _)| *path == ["Object", "assign"])?;
            let members = get_argument(call, 1)?.as_object()?.props.iter().filter_map(parse_member).collect();
            return Some(Self { scope: *scope, root: Reference::Expression(get_argument(call, 0)?), members });
        }
        let annotation = &variable.name.as_ident()?.type_ann.as_ref()?.type_ann;
        let intersection = annotation.as_ts_union_or_intersection_type()?.as_ts_intersection_type()?;
        let (root, others) = intersection.types.split_first()?;
        let fields = others.iter().flat_map(|node| list_type_fields(node));
        let members = fields.map(|(name, node)| (name, Reference::Type(node))).collect();
        Some(Self { scope: *scope, root: Reference::Type(root), members })
    }

    pub fn list_member_names(&self) -> impl Iterator<Item = &'a str> {
        self.members.iter().map(|(name, _)| *name)
    }

    /// Resolves the root if `part_path` is empty, and otherwise the member that it names.
    pub fn resolve_part(&self, evaluator: &mut TypeEvaluator<'a>, part_path: &[&str]) -> Option<Part<'a>> {
        let reference = match part_path {
            [] => self.root,
            [key] => self.members.iter().find(|(name, _)| name == key)?.1,
            _ => return None,
        };
        let path = match reference {
            Reference::Name(name) => vec![name],
            Reference::Expression(expr) => split_dotted_name(expr)?,
            Reference::Type(node) if is_svelte_import(node) => {
                let (_, arguments) = parse_type_reference(node).filter(|(name, _)| *name == "Component")?;
                return Some(Part::SvelteType(arguments, self.scope));
            }
            Reference::Type(node) => split_entity_name(node.as_ts_type_query()?.expr_name.as_ts_entity_name()?),
        };
        evaluator.reset_fuel();
        Some(Part::Declared(evaluator.resolve_path(self.scope, &path, DeclarationSpace::Value)?))
    }
}
