//! Instantiates type aliases, interfaces, classes and enums.

use swc_atoms::Atom;
use swc_ecma_ast as ast;

use super::{
    ByAddress, Declaration, LazyType, LiteralValue, ObjectSource, Scope, Structure, Symbol, Thunk, Type, TypeEvaluator,
    TypeKind, split_dotted_name,
};

pub(super) fn get_type_parameters<'a>(declaration: &Declaration<'a>) -> Option<&'a ast::TsTypeParamDecl> {
    match declaration {
        Declaration::Interface(interface) => interface.type_params.as_deref(),
        Declaration::Alias(alias) => alias.type_params.as_deref(),
        Declaration::Class(class) => class.type_params.as_deref(),
        _ => None,
    }
}

impl<'a> TypeEvaluator<'a> {
    /// Evaluates the type `symbol` with `type_arguments`.
    pub fn instantiate_type(&mut self, symbol: &Symbol<'a>, type_arguments: &[LazyType]) -> Type {
        if let Some(library_type) = self.extension.evaluate_type(self, symbol, type_arguments) {
            return library_type;
        }
        let scope = match symbol {
            Symbol::Declared(scope, _) => *scope,
            Symbol::Module(_) => return Type::UNRESOLVED,
            Symbol::External { package, path } => {
                let global = package.is_empty().then(|| self.evaluate_global_type(path, type_arguments)).flatten();
                return global.unwrap_or_else(|| self.create_unresolved(if path.is_empty() { package } else { path }));
            }
        };
        let declarations = symbol.find_declarations();
        let arguments = self.add_default_arguments(&declarations, type_arguments, scope);
        for declaration in &declarations {
            match declaration {
                Declaration::Alias(alias) => return self.instantiate_alias(symbol, alias, &arguments, scope),
                Declaration::Interface(_) | Declaration::Class(_) => {
                    return self.create_object(ObjectSource::Reference(symbol.clone(), arguments.into()));
                }
                Declaration::Enum(_) => {
                    let members: Vec<_> =
                        self.evaluate_enum_members(symbol).into_iter().map(|(_, member)| member).collect();
                    let r#type = self.create_union(&members);
                    self.record_alias(r#type, symbol, &[]);
                    return r#type;
                }
                _ => {}
            }
        }
        self.create_unresolved(symbol.name().unwrap_or_default())
    }

    /// Any of the merged `declarations` can state the defaults.
    fn add_default_arguments(
        &mut self,
        declarations: &[Declaration<'a>],
        arguments: &[LazyType],
        mut scope: Scope<'a>,
    ) -> Vec<LazyType> {
        let count_defaults =
            |list: &&ast::TsTypeParamDecl| list.params.iter().filter(|parameter| parameter.default.is_some()).count();
        let Some(list) = declarations.iter().filter_map(get_type_parameters).max_by_key(count_defaults) else {
            return Vec::new();
        };
        if arguments.len() >= list.params.len() {
            return arguments.to_vec();
        }
        let get_argument = |(index, parameter): (usize, &'a ast::TsTypeParam)| {
            let argument = match (arguments.get(index), &parameter.default) {
                (Some(argument), _) => *argument,
                (None, Some(default)) => self.defer_annotation(default, scope),
                (None, None) => self.create_parameter(parameter, scope, false),
            };
            scope = self.bind_type_parameter(scope, parameter, argument);
            argument
        };
        list.params.iter().enumerate().map(get_argument).collect()
    }

    fn instantiate_alias(
        &mut self,
        symbol: &Symbol<'a>,
        alias: &'a ast::TsTypeAliasDecl,
        arguments: &[LazyType],
        scope: Scope<'a>,
    ) -> Type {
        let scope = self.bind_type_arguments(alias.type_params.as_deref(), arguments, scope);
        let body = self.defer_type(Thunk::Annotation(ByAddress(&alias.type_ann), scope));
        let r#type = self.force_type(body);
        let creates_type = match &*alias.type_ann {
            ast::TsType::TsUnionOrIntersectionType(_) => {
                matches!(self.get_kind(r#type), TypeKind::Union(_) | TypeKind::Intersection(_))
                    && r#type != Type::BOOLEAN
            }
            ast::TsType::TsTypeLit(_) | ast::TsType::TsMappedType(_) | ast::TsType::TsFnOrConstructorType(_) => {
                matches!(self.get_kind(r#type), TypeKind::Object(_)) && r#type != Type::EMPTY_OBJECT
            }
            _ => false,
        };
        if creates_type {
            self.record_alias(r#type, symbol, arguments);
        }
        r#type
    }

    fn record_alias(&mut self, r#type: Type, symbol: &Symbol<'a>, arguments: &[LazyType]) {
        if self.get_literal_value(r#type).is_none() {
            self.aliases.entry(r#type).or_insert_with(|| (symbol.clone(), arguments.into()));
        }
    }

    /// The members of all declarations of the interface or class `symbol`, and of their base types.
    pub(super) fn resolve_reference(&mut self, symbol: &Symbol<'a>, arguments: &[LazyType]) -> Structure<'a> {
        let (mut structure, mut base_types) = (Structure::default(), Vec::new());
        let is_extensible =
            symbol.find_declarations().iter().any(|declaration| matches!(declaration, Declaration::Interface(_)));
        let augmentations = if is_extensible { self.find_augmentations(symbol) } else { Vec::new() };
        for part in std::iter::once(symbol).chain(&augmentations) {
            let Symbol::Declared(scope, name) = part else { continue };
            for declaration in part.find_declarations() {
                let scope = self.bind_type_arguments(get_type_parameters(&declaration), arguments, *scope);
                match declaration {
                    Declaration::Interface(interface) => {
                        self.add_type_elements(&interface.body.body, name, scope, &mut structure);
                        base_types.extend(interface.extends.iter().map(|base| self.evaluate_base_type(base, scope)));
                    }
                    Declaration::Class(class) => {
                        self.add_class_members(class, false, scope, &mut structure);
                        base_types.extend(self.evaluate_base_instance(class, scope));
                    }
                    _ => {}
                }
            }
        }
        for base_type in base_types {
            self.inherit_members(&mut structure, base_type);
        }
        structure
    }

    fn evaluate_base_type(&mut self, base: &'a ast::TsExprWithTypeArgs, scope: Scope<'a>) -> Type {
        let path = split_dotted_name(&base.expr);
        let base_type = path.and_then(|path| self.evaluate_type_reference(&path, base.type_args.as_deref(), scope));
        base_type.unwrap_or_else(|| self.create_unresolved(scope.file().get_source_text(base)))
    }

    /// The instance type of the base class. `None` if `class` has no base class.
    pub(super) fn evaluate_base_instance(&mut self, class: &'a ast::Class, scope: Scope<'a>) -> Option<Type> {
        let constructor = self.evaluate_expr(class.super_class.as_deref()?, scope, false);
        let arguments = self.defer_type_arguments(class.super_type_params.as_deref(), scope);
        Some(match self.get_structure(constructor).construct_signatures.first() {
            Some(signature) => {
                let signature = self.instantiate_signature(signature, &arguments);
                self.get_return_type(&signature)
            }
            None => self.create_unresolved(scope.file().get_source_text(&class.super_class)),
        })
    }

    /// Adds the members of `base_type` that `structure` does not have, or only has from the framework's types.
    pub(super) fn inherit_members(&mut self, structure: &mut Structure<'a>, base_type: Type) {
        let base = self.get_structure(base_type);
        self.consume_fuel(base.members.len() / 8);
        structure.members.reserve(base.members.len());
        for (name, member) in &base.members {
            let existing = structure.members.entry(name.clone()).or_insert(*member);
            if existing.owner != member.owner && self.is_framework_member(existing) && !self.is_framework_member(member)
            {
                *existing = *member;
            }
        }
        structure.merge_unnamed_members(&base);
    }

    pub(super) fn evaluate_enum_members(&mut self, symbol: &Symbol<'a>) -> Vec<(Atom, Type)> {
        let Symbol::Declared(scope, enum_name) = symbol else { return Vec::new() };
        let mut members = Vec::<(Atom, Type)>::new();
        for declaration in symbol.find_declarations() {
            let Declaration::Enum(declaration) = declaration else { continue };
            // The members of an ambient enum without initializers have no known value.
            let mut next_number = (!declaration.declare || declaration.is_const).then_some(0.0);
            for member in &declaration.members {
                let name_text = scope.file().get_source_text(&member.id);
                let initializer = match member.init.as_deref() {
                    Some(ast::Expr::Ident(sibling))
                        if let Some((_, value)) = members.iter().find(|(name, _)| *name == sibling.sym) =>
                    {
                        *value
                    }
                    Some(expr) => self.evaluate_expr(expr, *scope, true),
                    None => next_number.map_or(Type::UNRESOLVED, |number| self.create_number_literal(number)),
                };
                let value = self.get_literal_value(initializer).cloned();
                next_number =
                    if let Some(LiteralValue::Number(bits)) = value { Some(f64::from_bits(bits) + 1.0) } else { None };
                let expression = if member.id.is_ident() {
                    format!("{enum_name}.{name_text}")
                } else {
                    format!("{enum_name}[{name_text}]")
                };
                let member_type = match value {
                    Some(value) => self.intern_type(TypeKind::Literal(value, Some(expression.into()))),
                    None => self.create_unresolved(&expression),
                };
                members.push((name_text.trim_matches(['"', '\'']).into(), member_type));
            }
        }
        members
    }
}
