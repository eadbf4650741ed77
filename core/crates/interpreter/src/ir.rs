//! The intermediate representation: the subset of JavaScript that can produce a static value. Nodes are owned and
//! `Send`, with no type annotations or syntactic sugar.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

pub use swc_atoms::Atom;
pub use swc_ecma_ast::{BinaryOp, UnaryOp};

use super::script::Script;

#[derive(Clone, Debug)]
pub enum Expr {
    Unknown,
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    String(Atom),
    /// The parts of a template literal, to be concatenated as strings.
    Template(Vec<Expr>),
    Identifier(Atom),
    Array(Vec<ListItem>),
    Object(Vec<Field>),
    Member(Box<Member>),
    Call(Box<Call>),
    New(Box<Call>),
    Function(Arc<Function>),
    Class(Box<Class>),
    /// A JSX element, from source syntax or from a compiled runtime call.
    Element(Box<Element>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    Conditional(Box<[Expr; 3]>),
    Sequence(Vec<Expr>),
    Assign(Box<(Pattern, Expr)>),
    /// `import("…")`
    Import(Atom),
}

/// An array element or a call argument.
#[derive(Clone, Debug)]
pub struct ListItem {
    pub value: Expr,
    pub is_spread: bool,
}

#[derive(Clone, Debug)]
pub enum Field {
    Value(Expr, Expr),
    Getter(Expr, Arc<Function>),
    Spread(Expr),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub object: Expr,
    pub key: Expr,
    pub is_optional: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Expr,
    pub args: Vec<ListItem>,
    pub is_optional: bool,
}

#[derive(Clone, Debug)]
pub struct Class {
    pub name: Option<Atom>,
    pub static_fields: Vec<Field>,
    /// Every method, to find the names that the class references.
    pub methods: Vec<Arc<Function>>,
    /// `None` if instances of the class cannot be evaluated.
    pub instance_members: Option<Arc<InstanceMembers>>,
}

#[derive(Debug, Default)]
pub struct InstanceMembers {
    pub constructor: Option<Arc<Function>>,
    pub fields: Vec<(Atom, Expr)>,
    /// An accessor has no function, and its value is unknown.
    pub methods: Vec<(Atom, Option<Arc<Function>>)>,
}

#[derive(Clone, Debug)]
pub struct Element {
    pub tag: Expr,
    pub props: Expr,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Ignored,
    Identifier(Atom),
    Member(Box<Member>),
    Default(Box<(Pattern, Expr)>),
    Array(Vec<Pattern>),
    Object(Vec<(Expr, Pattern)>, Option<Box<Pattern>>),
    /// Valid only as the last element of an array pattern or a parameter list.
    Rest(Box<Pattern>),
}

#[derive(Clone, Debug)]
pub enum Stmt {
    Expr(Expr),
    /// A `let`, `const`, class or function declaration. A `var` is hoisted into `Body::vars` and becomes an assignment.
    Declare(Pattern, Expr),
    Return(Expr),
    If(Box<(Expr, Stmt, Stmt)>),
    Block(Vec<Stmt>),
    /// A `try` block with no `throw` and no finalizer, which is assumed to complete normally.
    Try(Vec<Stmt>),
    /// Any other `try` statement, as `[block, handler, finalizer]`.
    TryCatch(Box<[Vec<Stmt>; 3]>),
    Loop(Box<Loop>),
    ForEach(Box<ForEach>),
    Switch(Expr, Vec<(Option<Expr>, Vec<Stmt>)>),
    Break,
    Continue,
    /// A `throw`, or unsupported control flow. Ends the function with an unknown result.
    Abort,
}

#[derive(Clone, Debug)]
pub struct Loop {
    /// The body runs once before `test` is evaluated.
    pub is_do_while: bool,
    /// A `for (let …)` loop, in which each iteration has its own variables.
    pub declares_variables: bool,
    pub test: Expr,
    pub update: Expr,
    pub body: Stmt,
}

/// A `for…of` loop, or a `for…in` loop if `iterates_keys` is set.
#[derive(Clone, Debug)]
pub struct ForEach {
    pub target: Pattern,
    pub declares_variables: bool,
    pub iterates_keys: bool,
    pub source: Expr,
    pub body: Stmt,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub vars: Vec<Atom>,
    pub statements: Vec<Stmt>,
}

#[derive(Debug)]
pub struct Function {
    pub name: Option<Atom>,
    pub params: Vec<Pattern>,
    pub is_arrow: bool,
    /// Calling an async function or a generator does not produce its return value directly.
    pub is_async_or_generator: bool,
    /// In a bundle, the script and byte range of the body, which is parsed on first use.
    pub(super) source: Option<(Script, Range<usize>)>,
    pub(super) body: OnceLock<Body>,
}

impl Function {
    /// The source text of the body, for substring searches that decide whether to parse it. Empty outside a bundle.
    pub fn body_text(&self) -> &str {
        self.source.as_ref().and_then(|(script, range)| script.get(range.clone())).unwrap_or_default()
    }

    /// Returns the parameters, `var` names and top-level declarations of the function.
    pub fn collect_local_names(&self) -> Vec<Atom> {
        let body = self.body();
        let mut names = body.vars.clone();
        let declared = body.statements.iter().filter_map(|statement| match statement {
            Stmt::Declare(pattern, _) => Some(pattern),
            _ => None,
        });
        for pattern in self.params.iter().chain(declared) {
            pattern.for_each_root_name(&mut |name| names.push(name.clone()));
        }
        names
    }

    /// Returns the operand of the last top-level `return` statement.
    pub fn find_return_expr(&self) -> Option<&Expr> {
        self.body().statements.iter().rev().find_map(|statement| match statement {
            Stmt::Return(value) => Some(value.last_operand()),
            _ => None,
        })
    }
}

impl Stmt {
    /// Matches `name = value`, the form that module-level declarations are converted to.
    pub fn as_binding(&self) -> Option<(&Atom, &Expr)> {
        let Self::Expr(Expr::Assign(parts)) = self else { return None };
        if let Pattern::Identifier(name) = &parts.0 { Some((name, &parts.1)) } else { None }
    }
}

impl Expr {
    pub fn as_function(&self) -> Option<&Arc<Function>> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    pub fn member(object: Expr, key: Expr) -> Self {
        Self::Member(Box::new(Member { object, key, is_optional: false }))
    }

    pub fn assign(target: Pattern, value: Expr) -> Self {
        Self::Assign(Box::new((target, value)))
    }

    /// Returns the last operand of a sequence expression, or `self` for any other expression.
    pub fn last_operand(&self) -> &Self {
        match self {
            Self::Sequence(operands) => operands.last().map_or(self, Self::last_operand),
            _ => self,
        }
    }

    pub fn as_string(&self) -> Option<&Atom> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// Converts a string or number literal to a property key.
    pub fn as_key(&self) -> Option<Atom> {
        match self {
            Self::Number(number) => Some(number.to_string().into()),
            _ => self.as_string().cloned(),
        }
    }

    /// Returns `b` for `a.b`, and `a` for `a`.
    pub fn trailing_name(&self) -> Option<&Atom> {
        match self.last_operand() {
            Self::Identifier(name) => Some(name),
            Self::Member(member) => member.key.as_string(),
            _ => None,
        }
    }

    /// Returns `a` for `a.b.c` and for `a || (a = {})`.
    pub fn root_name(&self) -> Option<&Atom> {
        match self {
            Self::Identifier(name) => Some(name),
            Self::Member(member) => member.object.root_name(),
            Self::Binary(BinaryOp::LogicalOr | BinaryOp::NullishCoalescing, operands) => operands[0].root_name(),
            _ => None,
        }
    }

    /// The fields of an object literal that have literal keys.
    pub fn literal_fields(&self) -> impl Iterator<Item = (Atom, &Expr)> {
        let fields = if let Self::Object(fields) = self { fields.as_slice() } else { &[] };
        fields.iter().filter_map(|field| match field {
            Field::Value(key, value) => Some((key.as_key()?, value)),
            _ => None,
        })
    }

    pub fn find_field(&self, name: &str) -> Option<&Expr> {
        self.literal_fields().find_map(|(key, value)| (key == name).then_some(value))
    }
}

impl Call {
    pub fn arg(&self, index: usize) -> Option<&Expr> {
        self.args.get(index).map(|item| &item.value)
    }

    /// Returns the function that the call invokes synchronously: the callback of an array method, otherwise the callee.
    pub fn invoked_function(&self) -> Option<&Expr> {
        match self.method_name() {
            Some("forEach" | "map" | "reduce") => self.arg(0),
            _ => Some(&self.callee),
        }
    }

    /// Returns `b` for `a.b()`.
    pub fn method_name(&self) -> Option<&str> {
        match self.callee.last_operand() {
            Expr::Member(member) => member.key.as_string().map(Atom::as_str),
            _ => None,
        }
    }
}

impl Pattern {
    /// Calls `visit` for each variable that an assignment to this pattern rebinds or mutates.
    pub fn for_each_root_name(&self, visit: &mut impl FnMut(&Atom)) {
        match self {
            Self::Ignored => {}
            Self::Identifier(name) => visit(name),
            Self::Member(member) => member.object.root_name().into_iter().for_each(visit),
            Self::Default(parts) => parts.0.for_each_root_name(visit),
            Self::Rest(rest) => rest.for_each_root_name(visit),
            Self::Array(items) => items.iter().for_each(|item| item.for_each_root_name(visit)),
            Self::Object(fields, rest) => {
                fields
                    .iter()
                    .map(|(_, field)| field)
                    .chain(rest.as_deref())
                    .for_each(|field| field.for_each_root_name(visit));
            }
        }
    }
}
