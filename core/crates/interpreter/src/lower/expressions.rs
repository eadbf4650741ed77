//! Lowers expressions and patterns.

use swc_ecma_ast as ast;

use super::{Lowerer, to_atom};
use crate::ir::{Atom, BinaryOp, Call, Class, Expr, Field, ListItem, Member, Pattern};

fn create_binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    Expr::Binary(op, Box::new([left, right]))
}

fn into_pattern(target: Expr) -> Pattern {
    match target {
        Expr::Identifier(name) => Pattern::Identifier(name),
        Expr::Member(member) => Pattern::Member(member),
        _ => Pattern::Ignored,
    }
}

/// Whether `target` is a plain access path. Only such a target may be cloned for a compound assignment: cloning nested
/// assignments would double the size at each level.
fn is_path(target: &Expr) -> bool {
    match target {
        Expr::Member(member) => is_path(&member.object) && is_path(&member.key),
        _ => matches!(target, Expr::Identifier(_) | Expr::String(_) | Expr::Number(_)),
    }
}

fn lower_template_element(element: &ast::TplElement) -> Expr {
    Expr::String(element.cooked.as_ref().map_or_else(|| element.raw.clone(), to_atom))
}

fn is_string_raw(tag: &ast::Expr) -> bool {
    tag.as_member().is_some_and(|member| member.obj.is_ident_ref_to("String") && member.prop.is_ident_with("raw"))
}

impl Lowerer<'_> {
    pub(super) fn lower_expr(&mut self, expr: &ast::Expr) -> Expr {
        self.with_depth_limit(Expr::Unknown, |this| this.lower_expr_node(expr))
    }

    fn lower_expr_node(&mut self, expr: &ast::Expr) -> Expr {
        use ast::Expr as E;
        match expr {
            E::Lit(ast::Lit::Str(literal)) => Expr::String(to_atom(&literal.value)),
            E::Lit(ast::Lit::Num(literal)) => Expr::Number(literal.value),
            E::Lit(ast::Lit::Bool(literal)) => Expr::Bool(literal.value),
            E::Lit(ast::Lit::Null(_)) => Expr::Null,
            E::Lit(ast::Lit::Regex(literal)) if self.deferred_source.is_none() => {
                let args = [&literal.exp, &literal.flags]
                    .map(|text| ListItem { value: Expr::String(text.clone()), is_spread: false });
                Expr::New(Box::new(Call {
                    callee: Expr::Identifier("RegExp".into()),
                    args: args.into(),
                    is_optional: false,
                }))
            }
            E::Ident(name) if name.sym == "undefined" => Expr::Undefined,
            E::Ident(name) => Expr::Identifier(name.sym.clone()),
            E::This(_) => Expr::Identifier("this".into()),
            E::Tpl(template) => self.lower_template(template, lower_template_element),
            E::TaggedTpl(tagged) if is_string_raw(&tagged.tag) => {
                self.lower_template(&tagged.tpl, |element| Expr::String(element.raw.clone()))
            }
            E::TaggedTpl(tagged) => {
                let item = |value| ListItem { value, is_spread: false };
                let strings = Expr::Array(tagged.tpl.quasis.iter().map(lower_template_element).map(item).collect());
                let callee = self.lower_expr(&tagged.tag);
                let values = tagged.tpl.exprs.iter().map(|value| self.lower_expr(value));
                let args = std::iter::once(strings).chain(values).map(item).collect();
                Expr::Call(Box::new(Call { callee, args, is_optional: false }))
            }
            E::Array(array) => {
                let hole = || ListItem { value: Expr::Unknown, is_spread: false };
                Expr::Array(
                    array
                        .elems
                        .iter()
                        .map(|item| item.as_ref().map_or_else(hole, |element| self.lower_list_item(element)))
                        .collect(),
                )
            }
            E::Object(object) => {
                Expr::Object(object.props.iter().filter_map(|field| self.lower_field(field)).collect())
            }
            E::Member(member) => self.lower_member(member, false),
            E::Call(call) => match &call.callee {
                ast::Callee::Expr(callee) => self.lower_call(callee, &call.args, false),
                ast::Callee::Import(_) => match call.args.first().map(|specifier| self.lower_expr(&specifier.expr)) {
                    Some(Expr::String(specifier)) => Expr::Import(specifier),
                    _ => Expr::Unknown,
                },
                ast::Callee::Super(_) => Expr::Unknown,
            },
            E::OptChain(chain) => match &*chain.base {
                ast::OptChainBase::Member(member) => self.lower_member(member, true),
                ast::OptChainBase::Call(call) => self.lower_call(&call.callee, &call.args, true),
            },
            E::New(new) => {
                let args = new.args.iter().flatten().map(|arg| self.lower_list_item(arg)).collect();
                Expr::New(Box::new(Call { callee: self.lower_expr(&new.callee), args, is_optional: false }))
            }
            E::Fn(function) => self.lower_function_expr(function.ident.as_ref(), &function.function),
            E::Arrow(arrow) => self.lower_arrow(arrow),
            E::Class(class) => self.lower_class(class.ident.as_ref(), &class.class),
            E::Unary(unary) => Expr::Unary(unary.op, Box::new(self.lower_expr(&unary.arg))),
            E::Bin(operation) => {
                create_binary(operation.op, self.lower_expr(&operation.left), self.lower_expr(&operation.right))
            }
            E::Cond(conditional) => Expr::Conditional(Box::new(
                [&conditional.test, &conditional.cons, &conditional.alt].map(|operand| self.lower_expr(operand)),
            )),
            E::Seq(sequence) => Expr::Sequence(sequence.exprs.iter().map(|operand| self.lower_expr(operand)).collect()),
            E::Assign(assignment) => self.lower_assignment(assignment),
            E::Update(update) => {
                let target = self.lower_expr(&update.arg);
                if !is_path(&target) {
                    return Expr::assign(into_pattern(target), Expr::Unknown);
                }
                let step = if update.op == ast::UpdateOp::PlusPlus { -1.0 } else { 1.0 };
                let next = Expr::assign(
                    into_pattern(target.clone()),
                    create_binary(BinaryOp::Sub, target, Expr::Number(step)),
                );
                if update.prefix { next } else { create_binary(BinaryOp::Add, next, Expr::Number(step)) }
            }
            E::JSXElement(element) => self.lower_jsx_element(element),
            E::JSXFragment(fragment) => self.lower_jsx_fragment(fragment),
            E::Paren(ast::ParenExpr { expr, .. })
            | E::Await(ast::AwaitExpr { arg: expr, .. })
            | E::TsAs(ast::TsAsExpr { expr, .. })
            | E::TsSatisfies(ast::TsSatisfiesExpr { expr, .. })
            | E::TsNonNull(ast::TsNonNullExpr { expr, .. })
            | E::TsConstAssertion(ast::TsConstAssertion { expr, .. })
            | E::TsTypeAssertion(ast::TsTypeAssertion { expr, .. })
            | E::TsInstantiation(ast::TsInstantiation { expr, .. }) => self.lower_expr(expr),
            _ => Expr::Unknown,
        }
    }

    fn lower_template(&mut self, template: &ast::Tpl, lower_element: fn(&ast::TplElement) -> Expr) -> Expr {
        if let [element] = template.quasis.as_slice() {
            return lower_element(element);
        }
        let mut parts = Vec::new();
        for (index, element) in template.quasis.iter().enumerate() {
            parts.push(lower_element(element));
            parts.extend(template.exprs.get(index).map(|value| self.lower_expr(value)));
        }
        Expr::Template(parts)
    }

    fn lower_list_item(&mut self, item: &ast::ExprOrSpread) -> ListItem {
        ListItem { value: self.lower_expr(&item.expr), is_spread: item.spread.is_some() }
    }

    fn lower_key(&mut self, key: &ast::PropName) -> Expr {
        match key {
            ast::PropName::Ident(name) => Expr::String(name.sym.clone()),
            ast::PropName::Str(name) => Expr::String(to_atom(&name.value)),
            ast::PropName::Num(number) => Expr::Number(number.value),
            ast::PropName::Computed(computed) => self.lower_expr(&computed.expr),
            ast::PropName::BigInt(_) => Expr::Unknown,
        }
    }

    fn lower_field(&mut self, field: &ast::PropOrSpread) -> Option<Field> {
        let prop = match field {
            ast::PropOrSpread::Spread(spread) => return Some(Field::Spread(self.lower_expr(&spread.expr))),
            ast::PropOrSpread::Prop(prop) => prop,
        };
        Some(match &**prop {
            ast::Prop::Shorthand(name) => {
                Field::Value(Expr::String(name.sym.clone()), Expr::Identifier(name.sym.clone()))
            }
            ast::Prop::KeyValue(pair) => Field::Value(self.lower_key(&pair.key), self.lower_expr(&pair.value)),
            ast::Prop::Method(method) => {
                Field::Value(self.lower_key(&method.key), self.lower_function_expr(None, &method.function))
            }
            ast::Prop::Getter(getter) => {
                Field::Getter(self.lower_key(&getter.key), self.lower_function(None, &getter.function))
            }
            ast::Prop::Setter(_) | ast::Prop::Assign(_) => return None,
        })
    }

    fn lower_member(&mut self, member: &ast::MemberExpr, is_optional: bool) -> Expr {
        let key = match &member.prop {
            ast::MemberProp::Ident(name) => Expr::String(name.sym.clone()),
            ast::MemberProp::Computed(computed) => self.lower_expr(&computed.expr),
            ast::MemberProp::PrivateName(_) => Expr::Unknown,
        };
        Expr::Member(Box::new(Member { object: self.lower_expr(&member.obj), key, is_optional }))
    }

    fn lower_call(&mut self, callee: &ast::Expr, args: &[ast::ExprOrSpread], is_optional: bool) -> Expr {
        let args = args.iter().map(|arg| self.lower_list_item(arg)).collect();
        super::jsx::lower_compiled_jsx(Call { callee: self.lower_expr(callee), args, is_optional })
    }

    pub(super) fn lower_class(&mut self, name: Option<&ast::Ident>, class: &ast::Class) -> Expr {
        let fields = class.body.iter().filter_map(ast::ClassMember::as_class_prop).filter(|field| field.is_static);
        let static_fields = fields
            .filter_map(|field| Some(Field::Value(self.lower_key(&field.key), self.lower_expr(field.value.as_ref()?))))
            .collect();
        let methods = class.body.iter().filter_map(ast::ClassMember::as_method);
        let methods: Vec<_> = methods.map(|method| self.lower_function(None, &method.function)).collect();
        let instance_members = self.lower_instance_members(class, &methods).map(std::sync::Arc::new);
        Expr::Class(Box::new(Class {
            name: name.map(|name| name.sym.clone()),
            static_fields,
            methods,
            instance_members,
        }))
    }

    fn lower_assignment(&mut self, assignment: &ast::AssignExpr) -> Expr {
        let value = self.lower_expr(&assignment.right);
        let target = match &assignment.left {
            ast::AssignTarget::Pat(ast::AssignTargetPat::Array(array)) => {
                return Expr::assign(self.lower_array_pattern(array), value);
            }
            ast::AssignTarget::Pat(ast::AssignTargetPat::Object(object)) => {
                return Expr::assign(self.lower_object_pattern(object), value);
            }
            ast::AssignTarget::Simple(ast::SimpleAssignTarget::Ident(name)) => Expr::Identifier(name.sym.clone()),
            ast::AssignTarget::Simple(ast::SimpleAssignTarget::Member(member)) => self.lower_member(member, false),
            ast::AssignTarget::Simple(ast::SimpleAssignTarget::Paren(inner)) => self.lower_expr(&inner.expr),
            _ => Expr::Unknown,
        };
        match assignment.op.to_update() {
            None => Expr::assign(into_pattern(target), value),
            Some(_) if !is_path(&target) => Expr::assign(into_pattern(target), Expr::Unknown),
            Some(op) if op.may_short_circuit() => {
                create_binary(op, target.clone(), Expr::assign(into_pattern(target), value))
            }
            Some(op) => Expr::assign(into_pattern(target.clone()), create_binary(op, target, value)),
        }
    }

    pub(super) fn lower_pattern(&mut self, pattern: &ast::Pat) -> Pattern {
        self.with_depth_limit(Pattern::Ignored, |this| match pattern {
            ast::Pat::Ident(name) => Pattern::Identifier(name.sym.clone()),
            ast::Pat::Array(array) => this.lower_array_pattern(array),
            ast::Pat::Object(object) => this.lower_object_pattern(object),
            ast::Pat::Rest(rest) => Pattern::Rest(Box::new(this.lower_pattern(&rest.arg))),
            ast::Pat::Assign(pair) => {
                Pattern::Default(Box::new((this.lower_pattern(&pair.left), this.lower_expr(&pair.right))))
            }
            ast::Pat::Expr(target) => into_pattern(this.lower_expr(target)),
            ast::Pat::Invalid(_) => Pattern::Ignored,
        })
    }

    fn lower_array_pattern(&mut self, array: &ast::ArrayPat) -> Pattern {
        let items =
            array.elems.iter().map(|item| item.as_ref().map_or(Pattern::Ignored, |item| self.lower_pattern(item)));
        Pattern::Array(items.collect())
    }

    fn lower_object_pattern(&mut self, object: &ast::ObjectPat) -> Pattern {
        let (mut fields, mut rest) = (Vec::new(), None);
        for field in &object.props {
            match field {
                ast::ObjectPatProp::KeyValue(pair) => {
                    fields.push((self.lower_key(&pair.key), self.lower_pattern(&pair.value)))
                }
                ast::ObjectPatProp::Rest(rest_pattern) => rest = Some(Box::new(self.lower_pattern(&rest_pattern.arg))),
                ast::ObjectPatProp::Assign(shorthand) => {
                    let name: &Atom = &shorthand.key.sym;
                    let target = match &shorthand.value {
                        Some(default) => {
                            Pattern::Default(Box::new((Pattern::Identifier(name.clone()), self.lower_expr(default))))
                        }
                        None => Pattern::Identifier(name.clone()),
                    };
                    fields.push((Expr::String(name.clone()), target));
                }
            }
        }
        Pattern::Object(fields, rest)
    }
}
