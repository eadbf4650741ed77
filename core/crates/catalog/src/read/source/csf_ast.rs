//! Reads the fields of meta and story objects as AST nodes, following spreads and member assignments.

use indexmap::IndexMap;
use storybook_interpreter::Export;
use storybook_syntax::strip_parens_and_assertions;
use storybook_typescript::{DEFAULT_EXPORT, Declaration, SourceFile, split_dotted_name};
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, Expr};

const MAX_STEPS: usize = 500;

#[derive(Clone, Copy)]
pub enum CsfNode<'a> {
    Expr(&'a Expr),
    /// A function declaration or a method. The span starts at its name or its keyword.
    Function(Span),
    Name(&'a str),
}

pub type Fields<'a> = IndexMap<&'a str, CsfNode<'a>>;

pub struct CsfAstReader<'a> {
    pub file: &'a SourceFile,
    remaining_steps: std::cell::Cell<usize>,
}

impl<'a> CsfAstReader<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        Self { file, remaining_steps: MAX_STEPS.into() }
    }

    pub fn read_meta_fields(&self) -> Fields<'a> {
        let is_factory = |declaration: &Declaration<'_>| {
            let Declaration::Variable(variable) = declaration else { return false };
            let callee = variable
                .init
                .as_ref()
                .and_then(|init| split_dotted_name(strip_parens_and_assertions(init).as_call()?.callee.as_expr()?));
            callee.is_some_and(|path| path.len() > 1 && path.last() == Some(&"meta"))
        };
        let name = match self.file.module.exports.get(&swc_atoms::Atom::from("default")) {
            Some(Export::Local(local)) => Some(local.as_str()),
            _ => self
                .file
                .list_declaring_items()
                .flat_map(|(_, names)| names)
                .find(|(_, declaration)| is_factory(declaration))
                .map(|(name, _)| name),
        };
        self.read_declaration_fields(name.unwrap_or(DEFAULT_EXPORT))
    }

    pub fn read_declaration_fields(&self, name: &'a str) -> Fields<'a> {
        self.remaining_steps.set(MAX_STEPS);
        self.collect_fields(CsfNode::Name(name))
    }

    pub fn read_nested_fields(&self, fields: &Fields<'a>, name: &str) -> Fields<'a> {
        self.remaining_steps.set(MAX_STEPS);
        fields.get(name).map(|node| self.collect_fields(*node)).unwrap_or_default()
    }

    /// Collects the fields of `node`. A function is treated as an object with only a `render` field.
    fn collect_fields(&self, node: CsfNode<'a>) -> Fields<'a> {
        let Some(remaining) = self.remaining_steps.get().checked_sub(1) else { return Fields::new() };
        self.remaining_steps.set(remaining);
        let mut fields = Fields::new();
        match node {
            CsfNode::Function(_) => _ = fields.insert("render", node),
            CsfNode::Expr(expr) => {
                return self.collect_expr_fields(strip_parens_and_assertions(expr)).unwrap_or_default();
            }
            CsfNode::Name(name) => {
                for declaration in self.file.find_declarations(name) {
                    match declaration {
                        Declaration::Variable(ast::VarDeclarator { init: Some(init), .. }) => {
                            fields.extend(self.collect_fields(CsfNode::Expr(init)))
                        }
                        Declaration::Expr(expr) => fields.extend(self.collect_fields(CsfNode::Expr(expr))),
                        Declaration::Function(function) => {
                            _ = fields.insert("render", CsfNode::Function(function.span))
                        }
                        Declaration::Member(key, value) => _ = fields.insert(key, CsfNode::Expr(value)),
                        _ => {}
                    }
                }
            }
        }
        fields
    }

    fn collect_expr_fields(&self, expr: &'a Expr) -> Option<Fields<'a>> {
        Some(match expr {
            Expr::Ident(name) => self.collect_fields(CsfNode::Name(&name.sym)),
            Expr::Arrow(_) | Expr::Fn(_) => [("render", CsfNode::Expr(expr))].into(),
            Expr::Member(member) => {
                match (self.collect_fields(CsfNode::Expr(&member.obj)), member.prop.as_ident()?.sym.as_str()) {
                    (owner, "input" | "composed") => owner,
                    (owner, key) => self.collect_fields(*owner.get(key)?),
                }
            }
            Expr::Call(call) => {
                let callee = call.callee.as_expr()?.as_member()?;
                let argument_fields =
                    call.args.first().map(|arg| self.collect_fields(CsfNode::Expr(&arg.expr))).unwrap_or_default();
                match callee.prop.as_ident()?.sym.as_str() {
                    "meta" | "story" => argument_fields,
                    "bind" => self
                        .collect_fields(CsfNode::Expr(&callee.obj))
                        .into_iter()
                        .filter(|(key, _)| *key == "render")
                        .collect(),
                    "extend" => {
                        let mut parent = self.collect_fields(CsfNode::Expr(&callee.obj));
                        let inherited = parent.get("args").copied().map(|args| (INHERITED_ARGS, args));
                        parent.extend(inherited.into_iter().chain(argument_fields));
                        parent
                    }
                    _ => return None,
                }
            }
            Expr::Object(object) => object.props.iter().flat_map(|field| self.collect_property_fields(field)).collect(),
            _ => return None,
        })
    }

    fn collect_property_fields(&self, field: &'a ast::PropOrSpread) -> Fields<'a> {
        let name = |key: &ast::PropName| self.file.get_source_text(key).trim_matches(['"', '\'']);
        match field {
            ast::PropOrSpread::Spread(spread) => self.collect_fields(CsfNode::Expr(&spread.expr)),
            ast::PropOrSpread::Prop(prop) => match &**prop {
                ast::Prop::Shorthand(identifier) => [(identifier.sym.as_str(), CsfNode::Name(&identifier.sym))].into(),
                ast::Prop::KeyValue(pair) => [(name(&pair.key), CsfNode::Expr(&pair.value))].into(),
                ast::Prop::Method(method) => [(name(&method.key), CsfNode::Function(method.span()))].into(),
                _ => Fields::new(),
            },
        }
    }
}

/// The field key for the args that a CSF factory story inherits through `extend`.
pub const INHERITED_ARGS: &str = "inherited args";
