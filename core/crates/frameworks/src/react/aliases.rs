//! Resolves constants that only rename an import or one of its members, such as `const { Title } = Typography`.

use std::collections::HashMap;

use storybook_syntax::{Declaration, Snippet};
use swc_ecma_ast::{self as ast, Expr, Id};
use swc_ecma_visit::{Visit, VisitWith};

use super::value_tree::strip_transparent_wrappers;

const MAX_PATH_LENGTH: usize = 8;

/// A root identifier and a path of members.
type Target = (ast::Ident, Vec<String>);

pub struct AliasTable<'a> {
    snippet: &'a Snippet,
    targets: HashMap<Id, Target>,
}

impl<'a> AliasTable<'a> {
    pub fn new(snippet: &'a Snippet) -> Self {
        let mut table = Self { snippet, targets: HashMap::new() };
        snippet.module.visit_with(&mut table);
        table
    }

    /// Returns the root and the member path that `name` stands for, or `name` itself if it is not an alias.
    pub fn resolve_alias<'s>(&'s self, name: &'s ast::Ident) -> (&'s ast::Ident, &'s [String]) {
        self.targets.get(&name.to_id()).map_or((name, &[]), |(root, members)| (root, members))
    }

    /// `None` unless `expr` is a dotted name whose root is an import, or a capitalized name that is not declared.
    fn resolve_target(&self, expr: &Expr) -> Option<Target> {
        match strip_transparent_wrappers(expr) {
            Expr::Ident(name) => {
                let (root, members) = self.resolve_alias(name);
                let is_external = match self.snippet.find_declaration(root) {
                    Declaration::Imported(_) => true,
                    Declaration::Unresolved => root.sym.starts_with(char::is_uppercase),
                    Declaration::Local => false,
                };
                is_external.then(|| (root.clone(), members.to_vec()))
            }
            Expr::Member(access) => append_member(&self.resolve_target(&access.obj)?, &access.prop.as_ident()?.sym),
            _ => None,
        }
    }

    /// A binding with a type annotation or a default value may have another type than `target`, so it is not an alias.
    fn bind_pattern(&mut self, pattern: &ast::Pat, target: Target) {
        match pattern {
            ast::Pat::Ident(name) if name.type_ann.is_none() => {
                self.targets.insert(name.to_id(), target);
            }
            ast::Pat::Object(object) if object.type_ann.is_none() => {
                for property in &object.props {
                    match property {
                        ast::ObjectPatProp::Assign(ast::AssignPatProp { key, value: None, .. }) => {
                            self.targets.extend(append_member(&target, &key.sym).map(|member| (key.to_id(), member)));
                        }
                        ast::ObjectPatProp::KeyValue(pair)
                            if let Some(member) =
                                pair.key.as_ident().and_then(|key| append_member(&target, &key.sym)) =>
                        {
                            self.bind_pattern(&pair.value, member);
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}

fn append_member((root, members): &Target, member: &str) -> Option<Target> {
    (members.len() < MAX_PATH_LENGTH).then(|| (root.clone(), [&members[..], &[member.to_owned()]].concat()))
}

impl Visit for AliasTable<'_> {
    fn visit_var_decl(&mut self, declaration: &ast::VarDecl) {
        for variable in declaration.decls.iter().filter(|_| declaration.kind == ast::VarDeclKind::Const) {
            if let Some(target) = variable.init.as_deref().and_then(|initializer| self.resolve_target(initializer)) {
                self.bind_pattern(&variable.name, target);
            }
        }
        declaration.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}
