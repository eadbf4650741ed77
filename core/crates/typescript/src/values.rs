//! The types of declared values: variables, functions, classes, enums, namespaces and modules.

use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast as ast;

use super::nodes::get_pattern_type;
use super::signatures::SignatureNode;
use super::{
    ByAddress, Declaration, DeclarationSpace, LazyType, Member, ObjectSource, Scope, Signature, Structure, Symbol,
    Thunk, Type, TypeEvaluator,
};

impl<'a> TypeEvaluator<'a> {
    pub fn evaluate_value(&mut self, symbol: &Symbol<'a>) -> Type {
        let value = self.defer_type(Thunk::Value(symbol.clone()));
        self.force_type(value)
    }

    /// The unevaluated value of a dotted name. `None` if a member does not exist.
    pub fn defer_value_path(&mut self, scope: Scope<'a>, path: &[&str]) -> Option<LazyType> {
        if let Some(symbol) = self.resolve_path(scope, path, DeclarationSpace::Value) {
            return Some(self.defer_type(Thunk::Value(symbol)));
        }
        let (last, owner_path) = path.split_last()?;
        let owner = self.run_nested(None, |this| this.defer_value_path(scope, owner_path))?;
        let owner = self.force_type(owner);
        self.find_member_value(owner, last).or_else(|| {
            let key = self.create_string_literal(*last);
            let value = self.evaluate_indexed_access(owner, key)?;
            Some(self.store_type(value))
        })
    }

    pub(super) fn evaluate_value_path(&mut self, scope: Scope<'a>, path: &[&str]) -> Type {
        match self.defer_value_path(scope, path).map(|value| self.force_type(value)) {
            Some(r#type) if !matches!(self.get_kind(r#type), super::TypeKind::Unresolved(_, None)) => r#type,
            _ => self.create_unresolved(&path.join(".")),
        }
    }

    pub(super) fn evaluate_value_declarations(&mut self, symbol: &Symbol<'a>) -> Type {
        let (scope, name) = match symbol {
            Symbol::Declared(scope, name) => (*scope, name),
            Symbol::External { package, path } => {
                return self.create_unresolved(if path.is_empty() { package } else { path });
            }
            Symbol::Module(_) => return self.create_object(ObjectSource::Value(symbol.clone())),
        };
        let mut declarations = symbol.find_declarations();
        declarations.retain(|declaration| !matches!(declaration, Declaration::Interface(_) | Declaration::Alias(_)));
        match declarations[..] {
            _ if symbol.get_namespace_scope().is_some_and(|inner| inner.get_container().has_values) => {}
            [] => return self.create_unresolved(name),
            [Declaration::Variable(variable)] => return self.evaluate_variable(variable, name, scope),
            [Declaration::Expr(expr)] => return self.evaluate_expr(expr, scope, false),
            _ => {}
        }
        self.create_object(ObjectSource::Value(symbol.clone()))
    }

    /// Merges all declarations of the value `symbol`.
    pub(super) fn resolve_value(&mut self, symbol: &Symbol<'a>) -> Structure<'a> {
        let mut structure = Structure::default();
        let (scope, name) = match symbol {
            Symbol::Declared(scope, name) => (*scope, name),
            Symbol::Module(file) => {
                let (names, is_open) = self.list_export_names(file.0);
                structure.unresolved.extend(is_open.then(|| "a module's re-exports".into()));
                self.add_namespace_members(symbol, names.iter().collect(), &mut structure);
                return structure;
            }
            Symbol::External { .. } => return structure,
        };
        let (declarations, owner) = (symbol.find_declarations(), self.add_owner(name, scope, 0));
        let is_overloaded = declarations
            .iter()
            .any(|declaration| matches!(declaration, Declaration::Function(function) if function.body.is_none()));
        for declaration in declarations {
            match declaration {
                Declaration::Variable(variable) => {
                    let variable_type = self.evaluate_variable(variable, name, scope);
                    self.inherit_members(&mut structure, variable_type);
                }
                Declaration::Class(class) => self.add_class_statics(class, Some(symbol.clone()), scope, &mut structure),
                Declaration::Function(function) if function.body.is_none() || !is_overloaded => {
                    structure
                        .call_signatures
                        .push(Signature::Declared(SignatureNode::Function(ByAddress(function)), scope));
                }
                // An assigned member overrides an annotated one, because it leads to a doc comment and default values.
                Declaration::Member(key, value) => {
                    let is_optional = structure.members.get(&Atom::from(key)).is_some_and(|member| member.is_optional);
                    let member = Member {
                        owner,
                        span: value.span(),
                        ..Member::new(self.defer_expr(value, scope, false), is_optional)
                    };
                    structure.members.insert(key.into(), member);
                }
                Declaration::Enum(_) => {
                    for (key, member_type) in self.evaluate_enum_members(symbol) {
                        structure.members.insert(key, Member::new(self.store_type(member_type), false));
                    }
                }
                _ => {}
            }
        }
        if let Some(container) = symbol.get_namespace_scope().map(Scope::get_container) {
            let names = container.exports.keys().chain(container.items.keys()).chain(container.namespaces.keys());
            self.add_namespace_members(symbol, names.collect(), &mut structure);
        }
        structure
    }

    fn add_namespace_members(&mut self, owner: &Symbol<'a>, names: Vec<&Atom>, structure: &mut Structure<'a>) {
        for name in names {
            if let Some(symbol) = self.resolve_qualified_name(owner, name, DeclarationSpace::Value) {
                structure.members.insert(name.clone(), Member::new(self.defer_type(Thunk::Value(symbol)), false));
            }
        }
    }

    fn evaluate_variable(&mut self, variable: &'a ast::VarDeclarator, name: &str, scope: Scope<'a>) -> Type {
        let variable_type = match (get_pattern_type(&variable.name), &variable.init) {
            (Some(node), _) => self.evaluate_annotation(node, scope),
            (None, Some(init)) => self.evaluate_expr(init, scope, init.is_lit() || init.is_tpl() || init.is_unary()),
            (None, None) => return self.create_unresolved(name),
        };
        if variable.name.is_ident() {
            return variable_type;
        }
        let key =
            variable.name.as_object().into_iter().flat_map(|pattern| &pattern.props).find_map(|field| match field {
                ast::ObjectPatProp::Assign(shorthand) if shorthand.key.sym == name => Some(name),
                ast::ObjectPatProp::KeyValue(pair) if pair.value.as_ident()?.sym == name => {
                    Some(&pair.key.as_ident()?.sym)
                }
                _ => None,
            });
        match key.and_then(|key| self.find_member_value(variable_type, key)) {
            Some(value) => self.force_type(value),
            None => self.create_unresolved(name),
        }
    }
}
