//! Lowers the members of a class that its instances have.

use std::sync::{Arc, OnceLock};

use swc_ecma_ast as ast;

use super::Lowerer;
use crate::ir::{Expr, Function, InstanceMembers};

impl Lowerer<'_> {
    /// `methods` has each method of `class`, already lowered. Returns `None` in a bundle, and for a class with a
    /// superclass, a decorator, a computed key or a parameter property.
    pub(super) fn lower_instance_members(
        &mut self,
        class: &ast::Class,
        methods: &[Arc<Function>],
    ) -> Option<InstanceMembers> {
        if self.deferred_source.is_some() || class.super_class.is_some() || !class.decorators.is_empty() {
            return None;
        }
        let (mut members, mut methods) = (InstanceMembers::default(), methods.iter());
        for member in &class.body {
            match member {
                ast::ClassMember::Method(method) => {
                    let function = methods.next().filter(|_| method.kind == ast::MethodKind::Method).cloned();
                    let name = method.key.as_ident()?.sym.clone();
                    members.methods.extend((!method.is_static).then_some((name, function)));
                }
                ast::ClassMember::ClassProp(field) if !field.is_static => {
                    let value = field.value.as_ref().map_or(Expr::Undefined, |value| self.lower_expr(value));
                    members.fields.push((field.key.as_ident()?.sym.clone(), value));
                }
                ast::ClassMember::Constructor(constructor) => {
                    let params =
                        constructor.params.iter().map(|param| Some(self.lower_pattern(&param.as_param()?.pat)));
                    let mut function = Function {
                        name: None,
                        params: params.collect::<Option<_>>()?,
                        is_arrow: false,
                        is_async_or_generator: false,
                        source: None,
                        body: OnceLock::new(),
                    };
                    self.attach_body(constructor.body.as_ref()?, &mut function);
                    members.constructor = Some(Arc::new(function));
                }
                _ => {}
            }
        }
        Some(members)
    }
}
