//! Evaluates expressions, and binds patterns.

use super::heap::{ObjectKind, Pending, ScopeId, Slot, Value};
use super::interpreter::Interpreter;
use super::ir::{Atom, BinaryOp, Expr, Field, ListItem, Member, Pattern, UnaryOp};
use super::lower::Import;

/// Whether a pattern declares new variables or assigns to existing ones.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BindingMode {
    Declare,
    Assign,
}

impl Interpreter<'_> {
    pub(super) fn evaluate_expr(&mut self, expr: &Expr, scope: ScopeId) -> Value {
        self.with_depth_limit(None, |this| this.try_evaluate_expr(expr, scope)).unwrap_or(Value::Unknown)
    }

    fn try_evaluate_expr(&mut self, expr: &Expr, scope: ScopeId) -> Option<Value> {
        Some(match expr {
            Expr::Unknown => Value::Unknown,
            Expr::Undefined => Value::Undefined,
            Expr::Null => Value::Null,
            Expr::Bool(boolean) => Value::Bool(*boolean),
            Expr::Number(number) => Value::Number(*number),
            Expr::String(text) => Value::String(text.clone()),
            Expr::Identifier(name) => self.lookup(scope, name),
            Expr::Template(parts) => {
                let texts: Option<Vec<Atom>> = parts.iter().map(|part| self.evaluate_key(part, scope)).collect();
                let texts = texts?;
                self.consume_fuel(texts.iter().map(|text| text.len()).sum::<usize>() / 16).then_some(())?;
                self.allocate_string(texts.iter().map(Atom::as_str).collect())
            }
            Expr::Array(items) => {
                let (items, is_complete) = self.evaluate_list(items, scope);
                let id = self.new_object(ObjectKind::Array(items));
                self.object_mut(id).is_open = !is_complete;
                Value::Object(id)
            }
            Expr::Object(fields) => self.evaluate_object_literal(ObjectKind::Plain, fields, scope),
            Expr::Class(class) => {
                let constructor =
                    self.evaluate_object_literal(ObjectKind::Class(class.name.clone()), &class.static_fields, scope);
                self.define_class(&constructor, class, scope);
                constructor
            }
            Expr::Function(function) => self.allocate(ObjectKind::Function(function.clone(), scope)),
            Expr::Element(element) => {
                let (tag, props) = (self.evaluate_expr(&element.tag, scope), self.evaluate_expr(&element.props, scope));
                self.allocate(ObjectKind::Element { tag, label: element.tag.trailing_name().cloned(), props })
            }
            Expr::Member(member) => self.evaluate_member(member, scope)?,
            Expr::Call(call) => self.evaluate_call(call, scope),
            Expr::New(call) => self.evaluate_new(call, scope)?,
            Expr::Import(specifier) => self
                .defer_import(self.get_enclosing_module(scope), &Import { specifier: specifier.clone(), name: None }),
            Expr::Unary(UnaryOp::Delete, target) => self.evaluate_delete(target, scope)?,
            Expr::Unary(op, operand) => {
                let operand = self.evaluate_expr(operand, scope);
                self.apply_unary(*op, &operand)?
            }
            Expr::Binary(op, operands) => self.evaluate_binary(*op, operands, scope)?,
            Expr::Conditional(parts) => match self.evaluate_condition(&parts[0], scope) {
                Some(boolean) => self.evaluate_expr(&parts[if boolean { 1 } else { 2 }], scope),
                None => {
                    parts[1..]
                        .iter()
                        .for_each(|branch| self.run_conditionally(|this| this.evaluate_for_effects(branch, scope)));
                    return None;
                }
            },
            Expr::Sequence(operands) => {
                let (last, leading) = operands.split_last()?;
                leading.iter().for_each(|operand| self.evaluate_for_effects(operand, scope));
                self.evaluate_expr(last, scope)
            }
            Expr::Assign(parts) => {
                let value = self.evaluate_expr(&parts.1, scope);
                self.bind_pattern(&parts.0, value.clone(), scope, BindingMode::Assign);
                value
            }
        })
    }

    /// Evaluates `expr` for its side effects, so a call is not deferred.
    pub(super) fn evaluate_for_effects(&mut self, expr: &Expr, scope: ScopeId) {
        let value = self.evaluate_expr(expr, scope);
        let Expr::Call(call) = expr else { return };
        let is_unresolved = !matches!(
            self.get_kind(&value),
            Some(ObjectKind::Pending(Pending::Import { .. } | Pending::InlinedModule(_)))
        ) && self.force_known(&value) == Value::Unknown;
        // A function that could not be evaluated may have mutated its first argument.
        if is_unresolved
            && !matches!(call.callee, Expr::Member(_))
            && let Some(argument) = call.arg(0).filter(|argument| argument.root_name().is_some())
            && let argument = self.evaluate_expr(argument, scope)
            && matches!(self.get_kind(&argument), Some(ObjectKind::Plain | ObjectKind::Array(_)))
        {
            self.write_field(&argument, None, Value::Unknown);
        }
    }

    pub(super) fn evaluate_condition(&mut self, test: &Expr, scope: ScopeId) -> Option<bool> {
        let value = self.evaluate_expr(test, scope);
        self.coerce_to_boolean(&value)
    }

    pub(super) fn evaluate_key(&mut self, key: &Expr, scope: ScopeId) -> Option<Atom> {
        if let Expr::String(text) = key {
            return Some(text.clone());
        }
        let value = self.evaluate_expr(key, scope);
        self.stringify(&value)
    }

    /// Returns the values of `items`, and whether every spread among them was fully known.
    pub(super) fn evaluate_list(&mut self, items: &[ListItem], scope: ScopeId) -> (Vec<Value>, bool) {
        let (mut values, mut is_complete) = (Vec::with_capacity(items.len()), true);
        for item in items {
            let value = self.evaluate_expr(&item.value, scope);
            if !item.is_spread {
                values.push(value);
            } else if let Some(spread) = self.get_items(&value) {
                values.extend(spread);
            } else {
                is_complete = false;
            }
        }
        (values, is_complete)
    }

    fn evaluate_object_literal(&mut self, kind: ObjectKind, fields: &[Field], scope: ScopeId) -> Value {
        let id = self.new_object(kind);
        self.object_mut(id).fields.reserve(fields.len());
        for field in fields {
            let (key, slot) = match field {
                Field::Value(key, value) => {
                    (self.evaluate_key(key, scope), Slot::Value(self.evaluate_expr(value, scope)))
                }
                Field::Getter(key, getter) => (
                    self.evaluate_key(key, scope),
                    Slot::Getter(self.allocate(ObjectKind::Function(getter.clone(), scope))),
                ),
                Field::Spread(source) => {
                    let source = self.evaluate_expr(source, scope);
                    self.assign_fields(&Value::Object(id), &source);
                    continue;
                }
            };
            match key {
                Some(key) => drop(self.object_mut(id).fields.insert(key, slot)),
                None => self.object_mut(id).is_open = true,
            }
        }
        Value::Object(id)
    }

    fn evaluate_member(&mut self, member: &Member, scope: ScopeId) -> Option<Value> {
        if self.is_library_mode
            && member.key.as_string().is_some_and(|key| key == "NODE_ENV")
            && member.object.root_name().is_some_and(|name| name == "process")
        {
            return Some(Value::from_text("production"));
        }
        // Reads one entry of a literal lookup table, such as webpack's chunk names, without allocating the object.
        if let Expr::Object(fields) = &member.object
            && fields
                .iter()
                .all(|field| matches!(field, Field::Value(Expr::String(_) | Expr::Number(_), Expr::String(_))))
        {
            let key = self.evaluate_key(&member.key, scope)?;
            let number = key.parse::<f64>().ok();
            let entry = fields.iter().rev().find_map(|field| match field {
                Field::Value(Expr::String(text), value) if *text == key => Some(value),
                Field::Value(Expr::Number(id), value) if Some(*id) == number => Some(value),
                _ => None,
            });
            return Some(entry.map_or(Value::Undefined, |value| self.evaluate_expr(value, scope)));
        }
        let object = self.evaluate_expr(&member.object, scope);
        if member.is_optional && self.force(&object).is_nullish() {
            return Some(Value::Undefined);
        }
        let key = self.evaluate_key(&member.key, scope)?;
        Some(self.read_field_lazily(object, key))
    }

    /// Defers a read from an imported module. That module finishes before this one starts, so the result is the same.
    fn read_field_lazily(&mut self, object: Value, key: Atom) -> Value {
        match self.get_kind(&object) {
            Some(ObjectKind::Pending(Pending::Import { .. } | Pending::Member(..) | Pending::InlinedModule(_))) => {
                self.allocate(ObjectKind::Pending(Pending::Member(object, key)))
            }
            _ => self.read_field(&object, &key, false),
        }
    }

    fn evaluate_delete(&mut self, target: &Expr, scope: ScopeId) -> Option<Value> {
        let Expr::Member(member) = target else { return None };
        let object = self.evaluate_expr(&member.object, scope);
        match (self.evaluate_key(&member.key, scope), self.force(&object)) {
            (_, Value::Object(id)) if matches!(self.object_mut(id).kind, ObjectKind::Array(_)) => {
                self.object_mut(id).is_open = true
            }
            (Some(key), Value::Object(id)) if !self.frame.is_uncertain => {
                drop(self.object_mut(id).fields.shift_remove(&key))
            }
            (key, _) => self.write_field(&object, key, Value::Unknown),
        }
        Some(Value::Bool(true))
    }

    fn evaluate_binary(&mut self, op: BinaryOp, [left, right]: &[Expr; 2], scope: ScopeId) -> Option<Value> {
        let left = self.evaluate_expr(left, scope);
        let evaluates_right = match op {
            BinaryOp::LogicalAnd => self.coerce_to_boolean(&left),
            BinaryOp::LogicalOr => self.coerce_to_boolean(&left).map(|boolean| !boolean),
            BinaryOp::NullishCoalescing => {
                Some(self.force_known(&left)).filter(|value| *value != Value::Unknown).map(|value| value.is_nullish())
            }
            _ => {
                let right = self.evaluate_expr(right, scope);
                return self.apply_binary(op, &left, &right);
            }
        };
        match evaluates_right {
            Some(true) => Some(self.evaluate_expr(right, scope)),
            Some(false) => Some(left),
            None => {
                self.run_conditionally(|this| this.evaluate_for_effects(right, scope));
                None
            }
        }
    }

    pub(super) fn bind_pattern(&mut self, pattern: &Pattern, value: Value, scope: ScopeId, mode: BindingMode) {
        match pattern {
            Pattern::Ignored => {}
            Pattern::Identifier(name) if mode == BindingMode::Declare => self.declare_variable(scope, name, value),
            Pattern::Identifier(name) => self.assign_variable(scope, name, value),
            Pattern::Member(member) => {
                let (object, key) = (self.evaluate_expr(&member.object, scope), self.evaluate_key(&member.key, scope));
                self.write_field(&object, key, value);
            }
            Pattern::Default(parts) => {
                let value =
                    if self.force(&value) == Value::Undefined { self.evaluate_expr(&parts.1, scope) } else { value };
                self.bind_pattern(&parts.0, value, scope, mode);
            }
            Pattern::Rest(rest) => self.bind_pattern(rest, value, scope, mode),
            Pattern::Array(targets) => {
                let items = self.get_items(&value);
                self.bind_elements(targets, items.as_deref(), scope, mode);
            }
            Pattern::Object(fields, rest) => {
                let keys: Vec<_> = fields.iter().map(|(key, _)| self.evaluate_key(key, scope)).collect();
                for (key, (_, target)) in keys.iter().zip(fields) {
                    let field = key.clone().map_or(Value::Unknown, |key| self.read_field_lazily(value.clone(), key));
                    self.bind_pattern(target, field, scope, mode);
                }
                if let Some(rest) = rest {
                    let rest_object = self.new_object(ObjectKind::Plain);
                    self.assign_fields(&Value::Object(rest_object), &value);
                    self.object_mut(rest_object).fields.retain(|key, _| !keys.contains(&Some(key.clone())));
                    let rest_object = if keys.contains(&None) { Value::Unknown } else { Value::Object(rest_object) };
                    self.bind_pattern(rest, rest_object, scope, mode);
                }
            }
        }
    }

    pub(super) fn bind_elements(
        &mut self,
        targets: &[Pattern],
        items: Option<&[Value]>,
        scope: ScopeId,
        mode: BindingMode,
    ) {
        for (index, target) in targets.iter().enumerate() {
            let value = match (items, target) {
                (None, _) => Value::Unknown,
                (Some(items), Pattern::Rest(_)) => self.allocate_array(items.get(index..).unwrap_or_default().to_vec()),
                (Some(items), _) => items.get(index).cloned().unwrap_or(Value::Undefined),
            };
            self.bind_pattern(target, value, scope, mode);
        }
    }
}
