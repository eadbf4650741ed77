//! Reads the options objects, classes and decorators with which frameworks declare components.

use storybook_syntax::strip_parens_and_assertions;
use storybook_typescript::{
    Declaration, DeclarationSpace, LazyType, Scope, Symbol, Type, TypeEvaluator, split_dotted_name, split_entity_name,
};
use swc_common::{Span, Spanned};
use swc_ecma_ast::{self as ast, Expr};

const MAX_BASE_CLASSES: usize = 32;

pub fn get_key(key: &ast::PropName) -> Option<&str> {
    key.as_ident().map(|name| name.sym.as_str()).or_else(|| key.as_str()?.value.as_str())
}

pub fn get_string(expr: &Expr) -> Option<&str> {
    match strip_parens_and_assertions(expr) {
        Expr::Lit(ast::Lit::Str(text)) => text.value.as_str(),
        Expr::Tpl(template) if template.exprs.is_empty() => Some(template.quasis.first()?.raw.as_str()),
        _ => None,
    }
}

/// Iterates over the `key: value` pairs of `object`, if it is an object literal.
pub fn list_fields(object: &Expr) -> impl Iterator<Item = (&str, &ast::KeyValueProp)> {
    let fields = strip_parens_and_assertions(object).as_object().into_iter().flat_map(|object| &object.props);
    fields.filter_map(|field| field.as_prop()?.as_key_value()).filter_map(|pair| Some((get_key(&pair.key)?, pair)))
}

pub fn find_field<'a>(object: &'a Expr, name: &str) -> Option<&'a Expr> {
    list_fields(object).find(|(key, _)| *key == name).map(|(_, pair)| &*pair.value)
}

pub fn has_true_field(object: &Expr, name: &str) -> bool {
    find_field(object, name).is_some_and(|value| matches!(value, Expr::Lit(ast::Lit::Bool(flag)) if flag.value))
}

/// Iterates over the items of `array`, if it is an array literal.
pub fn list_items(array: &Expr) -> impl Iterator<Item = &Expr> {
    strip_parens_and_assertions(array)
        .as_array()
        .into_iter()
        .flat_map(|array| array.elems.iter().flatten())
        .map(|item| &*item.expr)
}

/// The dotted name of the callee and the call, if `expr` is a call.
pub fn parse_call(expr: &Expr) -> Option<(Vec<&str>, &ast::CallExpr)> {
    let call = strip_parens_and_assertions(expr).as_call()?;
    Some((split_dotted_name(call.callee.as_expr()?)?, call))
}

pub fn get_argument(call: &ast::CallExpr, index: usize) -> Option<&Expr> {
    Some(&call.args.get(index)?.expr)
}

pub fn get_type_argument(call: &ast::CallExpr) -> Option<&ast::TsType> {
    Some(call.type_args.as_ref()?.params.first()?)
}

/// The last segment of the name of a type reference, and its type arguments.
pub fn parse_type_reference(node: &ast::TsType) -> Option<(&str, &[Box<ast::TsType>])> {
    let (name, arguments) = match node {
        ast::TsType::TsTypeRef(reference) => (&reference.type_name, &reference.type_params),
        ast::TsType::TsImportType(import) => (import.qualifier.as_ref()?, &import.type_args),
        _ => return None,
    };
    Some((split_entity_name(name).pop()?, arguments.as_ref().map_or(&[], |list| &list.params)))
}

/// Iterates over the properties of `node`, if it is a type literal.
pub fn list_type_fields(node: &ast::TsType) -> impl Iterator<Item = (&str, &ast::TsType)> {
    node.as_ts_type_lit().into_iter().flat_map(|literal| &literal.members).filter_map(|member| {
        let property = member.as_ts_property_signature()?;
        let name = property.key.as_ident().map(|name| name.sym.as_str()).or_else(|| get_string(&property.key))?;
        Some((name, &*property.type_ann.as_ref()?.type_ann))
    })
}

pub fn get_literal_type_text(node: &ast::TsType) -> Option<&str> {
    node.as_ts_lit_type()?.lit.as_str()?.value.as_str()
}

pub fn find_decorator<'a>(decorators: &'a [ast::Decorator], names: &[&str]) -> Option<&'a ast::CallExpr> {
    let mut calls = decorators.iter().filter_map(|decorator| parse_call(&decorator.expr));
    calls.find(|(path, _)| path.last().is_some_and(|name| names.contains(name))).map(|(_, call)| call)
}

/// A property, an accessor, a getter or a setter.
pub struct ClassField<'a> {
    pub name: &'a str,
    pub decorators: &'a [ast::Decorator],
    pub annotation: Option<&'a ast::TsType>,
    pub initializer: Option<&'a Expr>,
    pub is_static: bool,
    pub is_setter: bool,
    pub comment: &'a str,
}

#[derive(Clone, Copy)]
pub struct Class<'a> {
    pub node: &'a ast::Class,
    pub scope: Scope<'a>,
    pub comment: &'a str,
}

impl<'a> Class<'a> {
    pub fn from_symbol(symbol: &Symbol<'a>) -> Option<Self> {
        let Symbol::Declared(scope, name) = symbol else { return None };
        let mut declarations = symbol.find_declarations().into_iter();
        let node = declarations
            .find_map(|declaration| if let Declaration::Class(node) = declaration { Some(node) } else { None })?;
        let mut class = Self { node, scope: *scope, comment: scope.file().get_doc_comment(name) };
        if class.comment.is_empty() {
            class.comment = class.get_comment(&node.decorators, node.span);
        }
        Some(class)
    }

    fn get_comment(&self, decorators: &[ast::Decorator], span: Span) -> &'a str {
        let spans = decorators.first().map(Spanned::span).into_iter().chain([span]);
        spans
            .map(|span| self.scope.file().get_leading_doc_comment(span))
            .find(|text| !text.is_empty())
            .unwrap_or_default()
    }

    pub fn list_fields(self) -> impl Iterator<Item = ClassField<'a>> {
        self.node.body.iter().filter_map(move |member| {
            let (key, decorators, annotation, initializer, is_static) = match member {
                ast::ClassMember::ClassProp(field) => {
                    (&field.key, &field.decorators, &field.type_ann, field.value.as_deref(), field.is_static)
                }
                ast::ClassMember::AutoAccessor(field) => (
                    field.key.as_public()?,
                    &field.decorators,
                    &field.type_ann,
                    field.value.as_deref(),
                    field.is_static,
                ),
                ast::ClassMember::Method(method) if method.kind != ast::MethodKind::Method => {
                    let annotation = match method.function.params.first() {
                        Some(parameter) => &parameter.pat.as_ident()?.type_ann,
                        None => &method.function.return_type,
                    };
                    (&method.key, &method.function.decorators, annotation, None, method.is_static)
                }
                _ => return None,
            };
            Some(ClassField {
                name: get_key(key)?,
                decorators,
                annotation: annotation.as_ref().map(|annotation| &*annotation.type_ann),
                initializer,
                is_static,
                is_setter: member.as_method().is_some_and(|method| method.kind == ast::MethodKind::Setter),
                comment: self.get_comment(decorators, member.span()),
            })
        })
    }

    /// Returns this class, its mixins and its base classes, and the text of the bases whose members are missing.
    pub fn list_ancestry(self, evaluator: &mut TypeEvaluator<'a>) -> (Vec<Self>, Vec<&'a str>) {
        let (mut classes, mut missing_names) = (vec![self], Vec::new());
        // Each base expression, with the class that extends it, and whether that is the class of a mixin.
        let mut bases = Vec::from_iter(self.node.super_class.as_deref().map(|base| (base, self, false)));
        while let Some((base, class, is_mixin)) = bases.pop().filter(|_| classes.len() < MAX_BASE_CLASSES) {
            let call = strip_parens_and_assertions(base).as_call();
            let reference = call.and_then(|call| call.callee.as_expr()).map_or(base, |callee| callee);
            bases.extend(call.and_then(|call| get_argument(call, 0)).map(|argument| (argument, class, is_mixin)));
            // A mixin extends its parameter, whose argument is already in `bases`.
            if is_mixin && call.is_none() {
                continue;
            }
            let symbol = split_dotted_name(reference)
                .and_then(|path| evaluator.resolve_path(class.scope, &path, DeclarationSpace::Value));
            let read_class = if call.is_some() { Self::from_mixin } else { Self::from_symbol };
            match symbol.as_ref().and_then(read_class) {
                Some(ancestor) => {
                    bases.extend(ancestor.node.super_class.as_deref().map(|base| (base, ancestor, call.is_some())));
                    classes.push(ancestor);
                }
                None => missing_names.push(class.scope.file().get_source_text(reference)),
            }
        }
        (classes, missing_names)
    }

    /// The class that the function `symbol` declares in its body.
    fn from_mixin(symbol: &Symbol<'a>) -> Option<Self> {
        let Symbol::Declared(scope, _) = symbol else { return None };
        let find_in_expression = |expr: &'a Expr| Some(&*strip_parens_and_assertions(expr).as_class()?.class);
        let find_in_body = |statements: &'a [ast::Stmt]| {
            statements.iter().find_map(|statement| match statement {
                ast::Stmt::Return(statement) => find_in_expression(statement.arg.as_ref()?),
                _ => Some(&*statement.as_decl()?.as_class()?.class),
            })
        };
        let node = symbol.find_declarations().into_iter().find_map(|declaration| match declaration {
            Declaration::Function(function) => find_in_body(&function.body.as_ref()?.stmts),
            Declaration::Variable(variable) => match &*variable.init.as_ref()?.as_arrow()?.body {
                ast::ArrowFunctionBody::FunctionBody(body) => find_in_body(&body.stmts),
                ast::ArrowFunctionBody::Expr(expr) => find_in_expression(expr),
            },
            _ => None,
        })?;
        Some(Self { node, scope: *scope, comment: "" })
    }
}

/// The type of a variable or a field: its `annotation`, or else the widened type of its `initializer`.
pub fn defer_declared_type<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    annotation: Option<&'a ast::TsType>,
    initializer: Option<&'a Expr>,
    scope: Scope<'a>,
) -> Option<LazyType> {
    if let Some(annotation) = annotation {
        return Some(evaluator.defer_annotation(annotation, scope));
    }
    match initializer? {
        Expr::Lit(ast::Lit::Str(_)) => Some(evaluator.store_type(Type::STRING)),
        Expr::Lit(ast::Lit::Num(_)) => Some(evaluator.store_type(Type::NUMBER)),
        Expr::Lit(ast::Lit::Bool(_)) => Some(evaluator.store_type(Type::BOOLEAN)),
        Expr::TsAs(cast) => Some(evaluator.defer_annotation(&cast.type_ann, scope)),
        _ => None,
    }
}

/// The keys that the object `pattern` reads, each with its default value.
pub fn list_destructured_names(pattern: &ast::Pat) -> impl Iterator<Item = (&str, Option<&Expr>)> {
    pattern.as_object().into_iter().flat_map(|pattern| &pattern.props).filter_map(|property| match property {
        ast::ObjectPatProp::Assign(shorthand) => Some((shorthand.key.sym.as_str(), shorthand.value.as_deref())),
        ast::ObjectPatProp::KeyValue(pair) => {
            Some((get_key(&pair.key)?, pair.value.as_assign().map(|value| &*value.right)))
        }
        ast::ObjectPatProp::Rest(_) => None,
    })
}
