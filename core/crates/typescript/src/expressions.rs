//! Infers the types of expressions.

use swc_atoms::Atom;
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, Expr};

use super::signatures::SignatureNode;
use super::{
    Arity, ByAddress, Call, Declaration, DeclarationSpace, LazyType, Member, ObjectSource, Scope, Signature, Structure,
    Symbol, Thunk, TupleElement, Type, TypeEvaluator, TypeKind, split_dotted_name,
};

impl<'a> TypeEvaluator<'a> {
    /// Infers the type of `expr`. With `is_const`, literal types are preserved as under `as const`.
    pub fn evaluate_expr(&mut self, expr: &'a Expr, scope: Scope<'a>, is_const: bool) -> Type {
        let r#type = self.run_nested(None, |this| this.try_evaluate_expr(expr, scope, is_const));
        r#type.filter(|r#type| *r#type != Type::UNRESOLVED).unwrap_or_else(|| {
            self.create_unresolved(
                scope.file().get_source_text(expr).split(['(', '<', '`', '\n']).next().unwrap_or_default(),
            )
        })
    }

    /// Like `evaluate_expr` with `is_const`, and also preserves the literal types of the variables and properties that
    /// `expr` reads.
    pub fn evaluate_constant(&mut self, expr: &'a Expr, scope: Scope<'a>) -> Type {
        let value = split_dotted_name(expr).and_then(|path| self.defer_value_path(scope, &path));
        let initializer = match value.map(|value| self.get_thunk(value)) {
            Some(Thunk::Expr(initializer, scope, _)) => Some((initializer.0, *scope)),
            Some(Thunk::Value(symbol @ Symbol::Declared(scope, _))) => match symbol.find_declarations()[..] {
                [Declaration::Variable(ast::VarDeclarator { init: Some(init), name: ast::Pat::Ident(_), .. })] => {
                    Some((&**init, *scope))
                }
                _ => None,
            },
            _ => None,
        };
        match initializer {
            Some((initializer, scope)) => {
                self.run_nested(Type::TOO_COMPLEX, |this| this.evaluate_constant(initializer, scope))
            }
            None => self.evaluate_expr(expr, scope, true),
        }
    }

    fn try_evaluate_expr(&mut self, expr: &'a Expr, scope: Scope<'a>, is_const: bool) -> Option<Type> {
        Some(match expr {
            Expr::Lit(ast::Lit::Str(text)) if is_const => {
                self.create_string_literal(text.value.to_atom_lossy().into_owned())
            }
            Expr::Tpl(template) if is_const && template.exprs.is_empty() => {
                self.create_string_literal(template.quasis.first()?.raw.clone())
            }
            Expr::Lit(ast::Lit::Num(number)) if is_const => self.create_number_literal(number.value),
            Expr::Lit(ast::Lit::Bool(boolean)) if is_const => self.create_literal(&boolean.value.into()),
            Expr::Unary(unary) if is_const && unary.op == ast::UnaryOp::Minus => {
                self.create_number_literal(-unary.arg.as_lit()?.as_num()?.value)
            }
            // Under `as const`, a template with placeholders has a literal type that is not computed here.
            Expr::Tpl(_) if is_const => return None,
            Expr::Lit(ast::Lit::Str(_)) | Expr::Tpl(_) => Type::STRING,
            Expr::Lit(ast::Lit::Num(_)) => Type::NUMBER,
            Expr::Lit(ast::Lit::Bool(_)) => Type::BOOLEAN,
            Expr::Lit(ast::Lit::Null(_)) => Type::NULL,
            Expr::Lit(ast::Lit::Regex(_)) => self.create_global("RegExp"),
            Expr::Ident(name) if name.sym == "undefined" => Type::UNDEFINED,
            Expr::Ident(_) | Expr::Member(_) => self.evaluate_value_path(scope, &split_dotted_name(expr)?),
            Expr::JSXElement(_) | Expr::JSXFragment(_) => {
                self.extension.infer_return_type(self, super::FunctionBody::Expr(expr), scope)?
            }
            Expr::TsConstAssertion(inner) => self.evaluate_expr(&inner.expr, scope, true),
            Expr::TsAs(ast::TsAsExpr { type_ann, .. })
            | Expr::TsTypeAssertion(ast::TsTypeAssertion { type_ann, .. }) => self.evaluate_annotation(type_ann, scope),
            Expr::Paren(ast::ParenExpr { expr, .. }) | Expr::TsSatisfies(ast::TsSatisfiesExpr { expr, .. }) => {
                self.evaluate_expr(expr, scope, is_const)
            }
            Expr::TsNonNull(assertion) => {
                let operand = self.evaluate_expr(&assertion.expr, scope, is_const);
                self.remove_nullish(operand)
            }
            Expr::TsInstantiation(instantiation) => {
                let function = self.evaluate_expr(&instantiation.expr, scope, is_const);
                let type_arguments = self.defer_type_arguments(Some(&instantiation.type_args), scope);
                self.instantiate_function(function, &type_arguments)
            }
            Expr::Array(array) => self.evaluate_array_literal(array, scope, is_const)?,
            Expr::Object(object) => self.create_object(ObjectSource::Expr(ByAddress(object), scope, is_const)),
            Expr::Fn(function) => {
                self.create_function(Signature::Declared(SignatureNode::Function(ByAddress(&function.function)), scope))
            }
            Expr::Arrow(arrow) => {
                self.create_function(Signature::Declared(SignatureNode::Arrow(ByAddress(arrow)), scope))
            }
            Expr::Class(class) => self.create_object(ObjectSource::Constructor(ByAddress(&class.class), scope)),
            Expr::New(new) => {
                let call = self.read_call(
                    &new.callee,
                    new.type_args.as_deref(),
                    new.args.as_deref().unwrap_or_default(),
                    scope,
                );
                let constructor = self.evaluate_expr(call.callee, scope, false);
                let signatures = &self.get_structure(constructor).construct_signatures;
                self.resolve_call(signatures, &call)
                    .or_else(|| self.evaluate_global_type(call.callee_path.last()?, &call.type_arguments))?
            }
            Expr::Call(call) => {
                let call = self.read_call(call.callee.as_expr()?, call.type_args.as_deref(), &call.args, scope);
                self.evaluate_call(&call)?
            }
            Expr::TaggedTpl(tagged) => {
                let call = self.read_call(&tagged.tag, tagged.type_params.as_deref(), &[], scope);
                self.evaluate_call(&call)?
            }
            _ => return None,
        })
    }

    /// Outside `as const`, a constant that is initialized with a literal is widened where a value is stored.
    fn defer_stored_value(&mut self, expr: &'a Expr, scope: Scope<'a>, is_const: bool) -> LazyType {
        match expr.as_ident().filter(|_| !is_const).and_then(|name| self.find_literal_initializer(&name.sym, scope)) {
            Some((initializer, scope)) => self.defer_expr(initializer, scope, false),
            None => self.defer_expr(expr, scope, is_const),
        }
    }

    fn find_literal_initializer(&mut self, name: &Atom, scope: Scope<'a>) -> Option<(&'a Expr, Scope<'a>)> {
        let symbol @ Symbol::Declared(scope, _) = self.resolve_name(scope, name, DeclarationSpace::Value) else {
            return None;
        };
        let [Declaration::Variable(variable)] = symbol.find_declarations()[..] else { return None };
        let is_annotated = super::nodes::get_pattern_type(&variable.name).is_some();
        Some((variable.init.as_deref().filter(|init| init.is_lit() && !is_annotated)?, scope))
    }

    fn evaluate_array_literal(&mut self, array: &'a ast::ArrayLit, scope: Scope<'a>, is_const: bool) -> Option<Type> {
        let mut elements = Vec::new();
        for item in array.elems.iter().flatten() {
            let value = self.defer_stored_value(&item.expr, scope, is_const);
            match item.spread {
                Some(_) => elements.extend(self.spread_elements(value)?),
                None => elements.push(TupleElement { value, arity: Arity::Required }),
            }
        }
        if is_const {
            return Some(self.intern_type(TypeKind::Tuple { elements: elements.into(), is_readonly: true }));
        }
        let item = self.defer_item_type(&elements);
        Some(self.create_array(item, false))
    }

    pub(super) fn resolve_object_literal(
        &mut self,
        object: &'a ast::ObjectLit,
        scope: Scope<'a>,
        is_const: bool,
    ) -> Structure<'a> {
        let (mut structure, owner) =
            (Structure::default(), self.add_owner(&Atom::default(), scope, object.props.len()));
        for field in &object.props {
            let property = match field {
                ast::PropOrSpread::Prop(property) => property,
                ast::PropOrSpread::Spread(spread) => {
                    let spread = self.evaluate_expr(&spread.expr, scope, is_const);
                    let spread = self.get_structure(spread);
                    self.consume_fuel(spread.members.len() / 8);
                    for (name, &member) in &spread.members {
                        let merged = match structure.members.get(name).filter(|_| member.is_optional) {
                            Some(earlier) => Member {
                                value: self.defer_type(Thunk::Union([earlier.value, member.value].into())),
                                ..*earlier
                            },
                            None => member,
                        };
                        structure.members.insert(name.clone(), merged);
                    }
                    structure.index_signatures.extend(&spread.index_signatures);
                    structure.add_unresolved(&spread.unresolved);
                    continue;
                }
            };
            let (key, member) = match &**property {
                ast::Prop::Shorthand(name) => {
                    let thunk = match self.find_literal_initializer(&name.sym, scope).filter(|_| !is_const) {
                        Some((initializer, scope)) => Thunk::Expr(ByAddress(initializer), scope, false),
                        None => Thunk::Value(self.resolve_name(scope, &name.sym, DeclarationSpace::Value)),
                    };
                    (Some((name.sym.clone(), false)), Member::new(self.defer_type(thunk), false))
                }
                ast::Prop::KeyValue(pair) => (
                    self.evaluate_property_name(&pair.key, scope),
                    Member::new(self.defer_stored_value(&pair.value, scope, is_const), false),
                ),
                ast::Prop::Method(method) => (
                    self.evaluate_property_name(&method.key, scope),
                    self.create_method(SignatureNode::Function(ByAddress(&method.function)), scope, false),
                ),
                ast::Prop::Getter(getter) => (
                    self.evaluate_property_name(&getter.key, scope),
                    Member::new(self.store_type(Type::UNRESOLVED), false),
                ),
                _ => continue,
            };
            self.add_member(&mut structure, key, Member { owner, span: field.span(), ..member });
        }
        structure
    }

    fn read_call(
        &mut self,
        callee: &'a Expr,
        type_argument_nodes: Option<&'a ast::TsTypeParamInstantiation>,
        argument_nodes: &'a [ast::ExprOrSpread],
        scope: Scope<'a>,
    ) -> Call<'a> {
        Call {
            callee,
            callee_path: split_dotted_name(callee).unwrap_or_default(),
            type_arguments: self.defer_type_arguments(type_argument_nodes, scope),
            arguments: argument_nodes.iter().map(|node| self.defer_expr(&node.expr, scope, true)).collect(),
            argument_nodes,
            scope,
        }
    }

    fn evaluate_call(&mut self, call: &Call<'a>) -> Option<Type> {
        match call.callee_path[..] {
            ["Object", "freeze"] => Some(self.force_type(*call.arguments.first()?)),
            ["Object", "assign"] => {
                let operands: Vec<_> =
                    call.argument_nodes.iter().map(|node| self.evaluate_expr(&node.expr, call.scope, false)).collect();
                Some(self.create_intersection(&operands))
            }
            ["Symbol"] | ["Symbol", "for"] => Some(Type::SYMBOL),
            _ => self.extension.evaluate_call(self, call),
        }
    }

    /// The return type of the callee. `None` if the callee is unresolved or its return type is not declared.
    pub fn evaluate_declared_call(&mut self, call: &Call<'a>) -> Option<Type> {
        let callee = self.evaluate_expr(call.callee, call.scope, false);
        let signatures = &self.get_structure(callee).call_signatures;
        self.resolve_call(signatures, call).filter(|result| *result != Type::UNRESOLVED)
    }
}
