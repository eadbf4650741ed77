//! Resolves the directives that the template of a component can use, from its `imports` or from the NgModule that
//! declares it.

use std::ops::Range;

use storybook_model::Component;
use storybook_syntax::{paths, span_to_range, strip_parens_and_assertions};
use storybook_typescript::{
    Declaration, DeclarationSpace, Scope, SourceFile, Symbol, TypeEvaluator, split_dotted_name, split_entity_name,
};
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, Expr};

use super::{find_selector, has_spread};
use crate::syntax_nodes::{
    Class, find_decorator, find_field, get_argument, get_string, has_true_field, parse_type_reference,
};
use crate::{AnyFramework, Element, Selector};

/// The index of the exports among the type arguments of `ɵɵNgModuleDeclaration`.
const MODULE_EXPORTS: usize = 3;

/// The directives that the elements of one template can match.
pub struct DirectiveScope {
    /// The offsets of the template in the checked file.
    pub range: Range<usize>,
    /// Only those that match an element of the file, each with its selector list.
    pub directives: Vec<(Vec<Selector>, Component)>,
    /// Every import was resolved and no schema applies, so the compiler rejects any other tag or bound name.
    pub is_complete: bool,
}

/// A file that may have Angular templates.
pub struct ScopeQuery {
    pub path: String,
    pub elements: Vec<Element>,
}

#[derive(Default)]
struct ScopeCollector<'a> {
    visited: Vec<Symbol<'a>>,
    directives: Vec<Symbol<'a>>,
    has_unresolved_import: bool,
}

/// The top-level classes of `file` that have the decorator `name`, each with the decorator's options.
fn list_decorated_classes<'a>(file: &'a SourceFile, name: &str) -> Vec<(Symbol<'a>, &'a Expr)> {
    let declarations = file.list_declaring_items().flat_map(|(_, declarations)| declarations);
    let read_class = |(class_name, declaration): (&str, Declaration<'a>)| {
        let Declaration::Class(node) = declaration else { return None };
        let options = get_argument(find_decorator(&node.decorators, &[name])?, 0)?;
        Some((Symbol::Declared(Scope::from_file(file), class_name.into()), options))
    };
    declarations.filter_map(read_class).collect()
}

/// The value of `() => value`, which `forwardRef` takes.
fn get_arrow_result(expr: &Expr) -> Option<&Expr> {
    match &*expr.as_arrow()?.body {
        ast::ArrowFunctionBody::Expr(result) => Some(result),
        ast::ArrowFunctionBody::FunctionBody(_) => None,
    }
}

impl<'a> ScopeCollector<'a> {
    fn add_path(&mut self, evaluator: &mut TypeEvaluator<'a>, scope: Scope<'a>, path: &[&str]) -> Option<()> {
        evaluator.reset_fuel();
        let symbol = evaluator.resolve_path(scope, path, DeclarationSpace::Value)?;
        if self.visited.contains(&symbol) {
            return Some(());
        }
        self.visited.push(symbol.clone());
        evaluator.run_nested(None, |evaluator| self.add_symbol(evaluator, &symbol))
    }

    /// Adds a directive, a pipe, the exports of a module, or a constant that lists them.
    fn add_symbol(&mut self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>) -> Option<()> {
        if let Some(class) = Class::from_symbol(symbol) {
            return self.add_class(evaluator, symbol, class);
        }
        let (Symbol::Declared(scope, _), [Declaration::Variable(variable)]) = (symbol, &symbol.find_declarations()[..])
        else {
            return None;
        };
        match &variable.init {
            Some(value) => self.add_expression(evaluator, *scope, value),
            None => self.add_type(evaluator, *scope, &variable.name.as_ident()?.type_ann.as_ref()?.type_ann),
        }
        Some(())
    }

    fn add_class(&mut self, evaluator: &mut TypeEvaluator<'a>, symbol: &Symbol<'a>, class: Class<'a>) -> Option<()> {
        let find_static = |name: &str| class.list_fields().find(|field| field.name == name);
        if find_selector(class).is_some() {
            self.directives.push(symbol.clone());
        } else if let Some(field) = find_static("ɵmod") {
            self.add_type(evaluator, class.scope, parse_type_reference(field.annotation?)?.1.get(MODULE_EXPORTS)?);
        } else if let Some(call) = find_decorator(&class.node.decorators, &["NgModule"]) {
            if let Some(options) = get_argument(call, 0) {
                self.add_options(evaluator, class.scope, options, &["exports"]);
            }
        } else if find_static("ɵpipe").is_none() {
            find_decorator(&class.node.decorators, &["Pipe"])?;
        }
        Some(())
    }

    /// Adds the classes of a type such as `[typeof A, typeof i1.B]`.
    fn add_type(&mut self, evaluator: &mut TypeEvaluator<'a>, scope: Scope<'a>, node: &'a ast::TsType) {
        match node {
            ast::TsType::TsTupleType(tuple) => {
                tuple.elem_types.iter().for_each(|element| self.add_type(evaluator, scope, &element.ty))
            }
            ast::TsType::TsTypeOperator(operator) => self.add_type(evaluator, scope, &operator.type_ann),
            ast::TsType::TsKeywordType(keyword) if keyword.kind == ast::TsKeywordTypeKind::TsNeverKeyword => {}
            _ => {
                let name = node.as_ts_type_query().and_then(|query| query.expr_name.as_ts_entity_name());
                let result = name.and_then(|name| self.add_path(evaluator, scope, &split_entity_name(name)));
                self.has_unresolved_import |= result.is_none();
            }
        }
    }

    fn add_expression(&mut self, evaluator: &mut TypeEvaluator<'a>, scope: Scope<'a>, expr: &'a Expr) {
        let expr = strip_parens_and_assertions(expr);
        if let Some(array) = expr.as_array() {
            return array.elems.iter().flatten().for_each(|item| self.add_expression(evaluator, scope, &item.expr));
        }
        let path = match expr.as_call().and_then(|call| Some((call.callee.as_expr()?, call))) {
            Some((callee, call)) if callee.is_ident_ref_to("forwardRef") => {
                get_argument(call, 0).and_then(get_arrow_result).and_then(split_dotted_name)
            }
            // `RouterModule.forChild(routes)` stands for `RouterModule`.
            Some((callee, _)) => {
                split_dotted_name(callee).and_then(|mut path| path.pop()?.starts_with("for").then_some(path))
            }
            None => split_dotted_name(expr),
        };
        let result = path.and_then(|path| self.add_path(evaluator, scope, &path));
        self.has_unresolved_import |= result.is_none();
    }

    /// Adds the lists that the decorator `options` have under `keys`.
    fn add_options(&mut self, evaluator: &mut TypeEvaluator<'a>, scope: Scope<'a>, options: &'a Expr, keys: &[&str]) {
        for name in super::list_shorthand_names(options).filter(|name| keys.contains(name)) {
            self.has_unresolved_import |= self.add_path(evaluator, scope, &[name]).is_none();
        }
        for list in keys.iter().filter_map(|key| find_field(options, key)) {
            self.add_expression(evaluator, scope, list);
        }
        self.has_unresolved_import |= !options.is_object() || has_spread(options);
    }
}

/// The options of the NgModule in one of `files` that declares `component`, and the scope of its file.
fn find_declaring_module<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    component: &Symbol<'a>,
    files: Vec<&'a SourceFile>,
) -> Option<(Scope<'a>, &'a Expr)> {
    for file in files {
        for (_, options) in list_decorated_classes(file, "NgModule") {
            let mut declarations = ScopeCollector::default();
            declarations.add_options(evaluator, Scope::from_file(file), options, &["declarations"]);
            if declarations.directives.contains(component) {
                return Some((Scope::from_file(file), options));
            }
        }
    }
    None
}

impl ScopeQuery {
    /// The range in the checked file of the template that the `options` of a component in `file` refer to.
    fn find_template_range(&self, file: &SourceFile, options: &Expr) -> Option<Range<usize>> {
        if file.path == self.path {
            return Some(span_to_range(find_field(options, "template")?.span()));
        }
        let url = get_string(find_field(options, "templateUrl")?)?;
        (paths::join(paths::parent(&file.path), url) == self.path).then_some(0..usize::MAX)
    }

    fn extract_directive<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        symbol: &Symbol<'a>,
    ) -> Option<(Vec<Selector>, Component)> {
        let selectors = Selector::parse_list(find_selector(Class::from_symbol(symbol)?)?);
        let is_match = |element: &&Element| selectors.iter().any(|selector| selector.matches(element));
        let mut elements = self.elements.iter().filter(is_match).peekable();
        elements.peek()?;
        let attributes: Vec<_> = elements.flat_map(|element| element.attributes.iter().cloned()).collect();
        let component = AnyFramework::extract_own_part(evaluator, symbol, &[], symbol.name()?, &attributes)?;
        Some((selectors, Component { identity: symbol.get_identity(), ..component }))
    }

    /// Returns a scope for each component of `file` whose template is in the checked file. `open_module_files` returns
    /// the other files that may have the NgModule of a component.
    pub fn evaluate<'a>(
        &self,
        evaluator: &mut TypeEvaluator<'a>,
        file: &'a SourceFile,
        open_module_files: &dyn Fn() -> Vec<&'a SourceFile>,
    ) -> Vec<DirectiveScope> {
        let mut scopes = Vec::new();
        for (component, options) in list_decorated_classes(file, "Component") {
            let Some(range) = self.find_template_range(file, options) else { continue };
            let is_standalone = find_field(options, "imports").is_some() || has_true_field(options, "standalone");
            let owner = match is_standalone {
                true => Some((Scope::from_file(file), options)),
                false => find_declaring_module(evaluator, &component, [vec![file], open_module_files()].concat()),
            };
            let Some((scope, options)) = owner else { continue };
            let mut collector = ScopeCollector::default();
            collector.visited.push(component.clone());
            collector.directives.push(component);
            collector.add_options(evaluator, scope, options, &["imports", "deferredImports", "declarations"]);
            let directives = collector.directives.iter().filter_map(|symbol| self.extract_directive(evaluator, symbol));
            let has_schemas = find_field(options, "schemas").is_some()
                || super::list_shorthand_names(options).any(|name| name == "schemas");
            let is_complete = !collector.has_unresolved_import && !has_schemas;
            scopes.push(DirectiveScope { range, directives: directives.collect(), is_complete });
        }
        scopes
    }
}
