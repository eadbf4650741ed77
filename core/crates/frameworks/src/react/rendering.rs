//! Reads what the function that implements a component renders: its names, its classes and its variants.

use storybook_syntax::strip_parens_and_assertions;
use storybook_typescript::{Declaration, DeclarationSpace, Scope, TypeEvaluator};
use swc_ecma_ast::{self as ast, Expr};
use swc_ecma_visit::{Visit, VisitWith};

use super::implementation::{FunctionNode, Implementation};
use crate::{NameSource, Rendering, VariantClasses};

/// Packages whose components have no styles. A name that ends with `/` or `-` is a prefix.
const HEADLESS_PACKAGES: [&str; 12] = [
    "@ariakit/",
    "@ark-ui/",
    "@base-ui-components/",
    "@base-ui/",
    "@headlessui/",
    "@radix-ui/react-",
    "bits-ui",
    "cmdk",
    "radix-ui",
    "react-aria-components",
    "reka-ui",
    "vaul",
];

fn is_headless_module(specifier: &str) -> bool {
    HEADLESS_PACKAGES.iter().any(|package| specifier.starts_with(package))
}

#[derive(Default)]
struct RenderingCollector {
    rendering: Rendering,
    /// The functions that a class attribute calls.
    callees: Vec<String>,
    is_in_class_attribute: bool,
}

impl Visit for RenderingCollector {
    fn visit_jsx_attr(&mut self, attribute: &ast::JSXAttr) {
        let name = if let ast::JSXAttrName::Ident(name) = &attribute.name { name.sym.as_str() } else { "" };
        let is_forwarded = matches!(&attribute.value, Some(ast::JSXAttrValue::JSXExprContainer(container))
            if matches!(&container.expr, ast::JSXExpr::Expr(value) if value.is_ident() || value.is_member()));
        match name {
            "aria-label" | "aria-labelledby" | "title" | "label" | "placeholder" => {
                let source = if is_forwarded { NameSource::Variable } else { NameSource::Own };
                self.rendering.name_source = self.rendering.name_source.max(source);
            }
            "asChild" | "render" if !is_forwarded => self.rendering.has_custom_element = true,
            _ => {}
        }
        let was_in_class_attribute = std::mem::replace(&mut self.is_in_class_attribute, name == "className");
        attribute.value.visit_with(self);
        self.is_in_class_attribute = was_in_class_attribute;
    }

    fn visit_jsx_opening_element(&mut self, element: &ast::JSXOpeningElement) {
        if matches!(&element.name, ast::JSXElementName::Ident(name) if name.sym.contains("VisuallyHidden")) {
            self.rendering.name_source = NameSource::Own;
        }
        if let Some(classes) = list_host_classes(element) {
            self.rendering.host_classes.get_or_insert_default().extend(classes);
        }
        element.attrs.visit_with(self);
    }

    fn visit_jsx_text(&mut self, text: &ast::JSXText) {
        if text.raw.contains(char::is_alphabetic) {
            self.rendering.name_source = NameSource::Own;
        }
    }

    fn visit_str(&mut self, text: &ast::Str) {
        if self.is_in_class_attribute {
            add_classes(text, &mut self.rendering.base_classes);
        }
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        let callee = call.callee.as_expr().and_then(|callee| callee.as_ident());
        self.callees.extend(callee.filter(|_| self.is_in_class_attribute).map(|callee| callee.sym.to_string()));
        call.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}

/// The other classes of an HTML `element` whose class attribute is `className`, or a call with it and string literals.
fn list_host_classes(element: &ast::JSXOpeningElement) -> Option<Vec<String>> {
    matches!(&element.name, ast::JSXElementName::Ident(tag) if tag.sym.starts_with(char::is_lowercase)).then_some(())?;
    let value =
        element.attrs.iter().find_map(|attribute| match attribute {
            ast::JSXAttrOrSpread::JSXAttr(ast::JSXAttr {
                name: ast::JSXAttrName::Ident(name),
                value:
                    Some(ast::JSXAttrValue::JSXExprContainer(ast::JSXExprContainer {
                        expr: ast::JSXExpr::Expr(value), ..
                    })),
                ..
            }) if name.sym == "className" => Some(&**value),
            _ => None,
        })?;
    let operands = value.as_call().map_or(vec![value], |call| call.args.iter().map(|item| &*item.expr).collect());
    let (forwarded, others): (Vec<_>, Vec<_>) =
        operands.into_iter().partition(|item| item.is_ident_ref_to("className"));
    (!forwarded.is_empty() && others.iter().all(|item| item.is_lit()))
        .then(|| others.into_iter().flat_map(list_classes).collect())
}

fn add_classes(text: &ast::Str, classes: &mut Vec<String>) {
    classes.extend(text.value.to_string_lossy().split_whitespace().map(str::to_owned));
}

/// The classes of a string, or of an array of strings.
fn list_classes(value: &Expr) -> Vec<String> {
    let mut classes = Vec::new();
    let items = value.as_array().into_iter().flat_map(|array| array.elems.iter().flatten());
    for item in items.map(|item| &*item.expr).chain([value]) {
        if let Expr::Lit(ast::Lit::Str(text)) = item {
            add_classes(text, &mut classes);
        }
    }
    classes
}

fn list_entries<'a>(object: &'a Expr, scope: Scope<'a>) -> impl Iterator<Item = (&'a str, &'a Expr)> {
    let fields = strip_parens_and_assertions(object).as_object().into_iter().flat_map(|object| &object.props);
    let pairs = fields.filter_map(|field| field.as_prop()?.as_key_value()).filter(|pair| !pair.key.is_computed());
    pairs.map(move |pair| (scope.file().get_source_text(&pair.key).trim_matches(['"', '\'']), &*pair.value))
}

/// Adds the classes of `declaration` if it is a call of `cva` or `tv`.
fn add_recipe<'a>(declaration: &Declaration<'a>, scope: Scope<'a>, rendering: &mut Rendering) {
    let Declaration::Variable(ast::VarDeclarator { init: Some(initializer), .. }) = declaration else { return };
    let Expr::Call(call) = strip_parens_and_assertions(initializer) else { return };
    if !matches!(scope.file().get_source_text(&call.callee), "cva" | "tv") {
        return;
    }
    for argument in &call.args {
        rendering.base_classes.extend(list_classes(&argument.expr));
        for (key, value) in list_entries(&argument.expr, scope) {
            if key == "base" {
                rendering.base_classes.extend(list_classes(value));
            }
            for (prop_name, options) in list_entries(value, scope).filter(|_| key == "variants") {
                rendering.variants.extend(list_entries(options, scope).map(|(option, classes)| VariantClasses {
                    prop_name: prop_name.to_owned(),
                    option: option.to_owned(),
                    classes: list_classes(classes),
                }));
            }
        }
    }
}

/// Resolves recipes only if `needs_variants`.
pub fn extract_rendering<'a>(
    evaluator: &mut TypeEvaluator<'a>,
    implementation: &Implementation<'a>,
    needs_variants: bool,
) -> Rendering {
    let is_headless = is_headless_module(&implementation.package_path);
    let Some((function, scope)) = implementation.function else {
        return Rendering { is_unstyled: is_headless, ..Rendering::default() };
    };
    let mut collector = RenderingCollector::default();
    match function {
        FunctionNode::Function(function) => function.body.visit_with(&mut collector),
        FunctionNode::Arrow(arrow) => arrow.body.visit_with(&mut collector),
    }
    let RenderingCollector { mut rendering, callees, .. } = collector;
    rendering.name_source = rendering.name_source.max(NameSource::Caller);
    let mut imports = scope.file().ast.body.iter().filter_map(|item| item.as_module_decl()?.as_import());
    let imports_headless_package = imports.any(|import| {
        let specifier = import.src.value.to_string_lossy();
        is_headless_module(&specifier) && !specifier.ends_with("slot")
    });
    rendering.is_unstyled =
        is_headless || (imports_headless_package && rendering.base_classes.is_empty() && callees.is_empty());
    for callee in callees.iter().filter(|_| needs_variants) {
        let Some(symbol) = evaluator.resolve_path(scope, &[callee], DeclarationSpace::Value) else { continue };
        let Some(file) = symbol.file() else { continue };
        for declaration in symbol.find_declarations() {
            add_recipe(&declaration, Scope::from_file(file), &mut rendering);
        }
    }
    if rendering.base_classes.iter().any(|class| class == "sr-only") {
        rendering.name_source = NameSource::Own;
    }
    rendering
}
