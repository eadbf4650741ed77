//! Extracts the JSX elements of a script, each bound to its import, and formats JSX attributes.

mod tree;

use std::collections::HashMap;

use storybook_syntax::{Declaration, Snippet, find_root_identifier, strip_parens_and_assertions};
use swc_common::Spanned;
use swc_ecma_ast::{self as ast, Id};
use swc_ecma_visit::{Visit, VisitWith};

use self::tree::{is_mount_call, is_page_name};
use super::aliases::AliasTable;
use super::value_tree::{ValueTreeBuilder, evaluate_literal};
use crate::elements::{
    Attribute, AttributeKind, Binding, Element, Import, MemberAccess, Parent, ScriptElements, StaticValues, ValueTree,
};

const MAX_EVALUATION_STEPS: usize = 64;
const ELEMENT_FACTORIES: [&str; 4] = ["createElement", "h", "jsx", "jsxs"];

pub fn extract_elements(snippet: &Snippet) -> ScriptElements {
    let (mut imports, mut import_indices) = (Vec::new(), HashMap::new());
    for statement in snippet.get_imports() {
        for binding in &statement.specifiers {
            import_indices.insert(binding.local().to_id(), imports.len());
            imports.push(build_import(snippet, statement, binding));
        }
    }
    let mut variables =
        VariableCollector { imports: &mut imports, import_indices: &import_indices, variables: Variables::default() };
    snippet.module.visit_with(&mut variables);
    let variables = variables.variables;
    let mut collector = ElementCollector {
        snippet,
        imports: &imports,
        import_indices: &import_indices,
        variables: &variables,
        aliases: AliasTable::new(snippet),
        value_trees: ValueTreeBuilder::new(snippet),
        elements: Vec::new(),
        member_accesses: Vec::new(),
        is_slotted: false,
        parent: Parent::Unknown,
    };
    snippet.module.visit_with(&mut collector);
    let ElementCollector { elements, member_accesses, .. } = collector;
    let derived_names = variables.derived_from.iter().map(|((name, _), index)| (name.to_string(), *index)).collect();
    ScriptElements {
        elements,
        imports,
        member_accesses,
        local_names: variables.names,
        derived_names,
        ..Default::default()
    }
}

/// Formats the attribute `name` whose value is the JavaScript `expression`.
pub fn format_attribute(name: &str, expression: &str) -> String {
    // A JSX string has no backslash escapes, and decodes entities.
    let is_plain_string = expression.starts_with('"') && !expression.contains(['\\', '&']);
    if is_plain_string { format!("{name}={expression}") } else { format!("{name}={{{expression}}}") }
}

fn build_import(snippet: &Snippet, statement: &ast::ImportDecl, binding: &ast::ImportSpecifier) -> Import {
    let quoted = snippet.to_range(statement.src.span);
    let local_name = binding.local().sym.to_string();
    let exported = binding.as_named().and_then(|named| named.imported.as_ref()).map(|name| name.atom().to_string());
    let is_default = binding.is_default() || exported.as_deref() == Some("default");
    Import {
        specifier: statement.src.value.to_string_lossy().into_owned(),
        specifier_range: quoted.start + 1..quoted.end - 1,
        statement_offset: snippet.to_range(statement.span).start,
        name: (!binding.is_namespace()).then(|| exported.filter(|_| !is_default).unwrap_or_else(|| local_name.clone())),
        range: snippet.to_range(binding.span()),
        local_name,
        is_default,
        is_type_only: statement.type_only || binding.is_type_only(),
        is_only_binding: statement.specifiers.len() == 1,
    }
}

#[derive(Default)]
struct Variables {
    names: std::collections::HashSet<String>,
    constants: HashMap<Id, StaticValues>,
    /// For a variable that is initialized from an import, the index of that import.
    derived_from: HashMap<Id, usize>,
}

struct VariableCollector<'a> {
    imports: &'a mut Vec<Import>,
    import_indices: &'a HashMap<Id, usize>,
    variables: Variables,
}

impl VariableCollector<'_> {
    /// TypeScript narrows a compared constant, so not all of its values reach each use.
    fn discard_constant(&mut self, expr: &ast::Expr) {
        if let Some(identifier) = expr.as_ident() {
            self.variables.constants.remove(&identifier.to_id());
        }
    }

    /// Adds an import without a binding for `require("…")`, `await import("…")` or `lazy(() => import("…"))`.
    fn add_dynamic_import(&mut self, initializer: &ast::Expr) -> Option<usize> {
        let initializer = strip_parens_and_assertions(initializer);
        (initializer.is_call() || initializer.is_await_expr() || initializer.is_member()).then_some(())?;
        let mut finder = DynamicImportFinder(None);
        initializer.visit_with(&mut finder);
        self.imports.push(Import { specifier: finder.0?, is_type_only: true, ..Import::default() });
        Some(self.imports.len() - 1)
    }

    /// The import behind `Button`, `UI.Button`, `memo(Button)` or ``styled(Button)`…` ``.
    fn find_source_import(&self, expr: &ast::Expr) -> Option<usize> {
        match strip_parens_and_assertions(expr) {
            ast::Expr::TaggedTpl(tagged) => self.find_source_import(&tagged.tag),
            ast::Expr::Call(call) => {
                let from_argument = call.args.first().and_then(|first| self.find_source_import(&first.expr));
                let curried_callee = call.callee.as_expr().filter(|callee| callee.is_call());
                from_argument.or_else(|| self.find_source_import(curried_callee?))
            }
            ast::Expr::Cond(conditional) => {
                self.find_source_import(&conditional.cons).or_else(|| self.find_source_import(&conditional.alt))
            }
            other => self.import_indices.get(&find_root_identifier(other)?.to_id()).copied(),
        }
    }
}

/// Finds the specifier of an `import()` or `require()` call outside block statements.
struct DynamicImportFinder(Option<String>);

impl Visit for DynamicImportFinder {
    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        match storybook_syntax::get_loaded_specifier(call) {
            Some(specifier) => self.0 = Some(specifier.value.to_string_lossy().into_owned()),
            None => call.visit_children_with(self),
        }
    }

    fn visit_block_stmt(&mut self, _: &ast::BlockStmt) {}
}

/// Collects the identifiers that a pattern binds.
struct BoundIdentifiers(Vec<Id>);

impl Visit for BoundIdentifiers {
    fn visit_binding_ident(&mut self, name: &ast::BindingIdent) {
        self.0.push(name.to_id());
    }

    fn visit_expr(&mut self, _: &ast::Expr) {}
}

impl Visit for VariableCollector<'_> {
    fn visit_var_decl(&mut self, declaration: &ast::VarDecl) {
        for variable in &declaration.decls {
            let Some(initializer) = &variable.init else { continue };
            if let Some(name) = variable.name.as_ident().filter(|_| declaration.kind == ast::VarDeclKind::Const) {
                self.variables.constants.insert(name.to_id(), evaluate_values(initializer, &HashMap::new()));
            }
            if let Some(index) = self.add_dynamic_import(initializer).or_else(|| self.find_source_import(initializer)) {
                let mut identifiers = BoundIdentifiers(Vec::new());
                variable.name.visit_with(&mut identifiers);
                self.variables.derived_from.extend(identifiers.0.into_iter().map(|id| (id, index)));
            }
        }
        declaration.visit_children_with(self);
    }

    fn visit_bin_expr(&mut self, operation: &ast::BinExpr) {
        if !operation.op.may_short_circuit() {
            self.discard_constant(&operation.left);
            self.discard_constant(&operation.right);
        }
        operation.visit_children_with(self);
    }

    fn visit_switch_stmt(&mut self, switch: &ast::SwitchStmt) {
        self.discard_constant(&switch.discriminant);
        switch.visit_children_with(self);
    }

    fn visit_binding_ident(&mut self, name: &ast::BindingIdent) {
        self.variables.names.insert(name.sym.to_string());
    }

    fn visit_decl(&mut self, declaration: &ast::Decl) {
        let name = match declaration {
            ast::Decl::Class(class) => Some(&class.ident),
            ast::Decl::Fn(function) => Some(&function.ident),
            ast::Decl::TsEnum(enumeration) => Some(&enumeration.id),
            ast::Decl::TsInterface(interface) => Some(&interface.id),
            ast::Decl::TsTypeAlias(alias) => Some(&alias.id),
            _ => None,
        };
        self.variables.names.extend(name.map(|name| name.sym.to_string()));
        declaration.visit_children_with(self);
    }

    fn visit_default_decl(&mut self, declaration: &ast::DefaultDecl) {
        let name = match declaration {
            ast::DefaultDecl::Class(class) => class.ident.as_ref(),
            ast::DefaultDecl::Fn(function) => function.ident.as_ref(),
            ast::DefaultDecl::TsInterfaceDecl(interface) => Some(&interface.id),
        };
        self.variables.names.extend(name.map(|name| name.sym.to_string()));
        declaration.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}

/// Follows conditionals and `constants`. An `as` cast makes the value dynamic, since it overrides the type.
pub fn evaluate_values(expr: &ast::Expr, constants: &HashMap<Id, StaticValues>) -> StaticValues {
    let (mut values, mut stack) = (StaticValues::default(), vec![expr]);
    for _ in 0..MAX_EVALUATION_STEPS {
        let Some(expr) = stack.pop() else { return values };
        match if expr.is_ts_as() { expr } else { strip_parens_and_assertions(expr) } {
            literal if let Some(value) = evaluate_literal(literal) => values.literals.push(value),
            ast::Expr::Cond(conditional) => stack.extend([&*conditional.alt, &conditional.cons]),
            ast::Expr::Bin(fallback)
                if matches!(fallback.op, ast::BinaryOp::NullishCoalescing | ast::BinaryOp::LogicalOr) =>
            {
                stack.push(&fallback.right);
                values.is_dynamic = true;
            }
            ast::Expr::Ident(name) if let Some(constant) = constants.get(&name.to_id()) => {
                values.literals.extend(constant.literals.iter().cloned());
                values.members.extend(constant.members.iter().cloned());
                values.is_dynamic |= constant.is_dynamic;
            }
            other => {
                let member =
                    storybook_typescript::split_dotted_name(other).filter(|path| path.len() == 2 && other.is_member());
                values.members.extend(member.map(|path| path.join(".")));
                values.is_dynamic = true;
            }
        }
    }
    StaticValues { is_dynamic: true, ..values }
}

struct ElementCollector<'a> {
    snippet: &'a Snippet,
    imports: &'a [Import],
    import_indices: &'a HashMap<Id, usize>,
    variables: &'a Variables,
    aliases: AliasTable<'a>,
    value_trees: ValueTreeBuilder<'a>,
    elements: Vec<Element>,
    member_accesses: Vec<MemberAccess>,
    is_slotted: bool,
    /// The parent of an element that is visited outside a rendered position.
    parent: Parent,
}

/// Splits `<Tabs.List>` into `Tabs` and `["List"]`.
fn split_tag(name: &ast::JSXElementName) -> Option<(&ast::Ident, Vec<&str>)> {
    let mut member = match name {
        ast::JSXElementName::Ident(root) => return Some((root, Vec::new())),
        ast::JSXElementName::JSXMemberExpr(member) => member,
        ast::JSXElementName::JSXNamespacedName(_) => return None,
    };
    let mut members = Vec::new();
    loop {
        members.push(member.prop.sym.as_str());
        match &member.obj {
            ast::JSXObject::Ident(root) => return Some((root, members.into_iter().rev().collect())),
            ast::JSXObject::JSXMemberExpr(outer) => member = outer,
        }
    }
}

fn classify_attribute(name: &str) -> AttributeKind {
    let is_handler =
        name.strip_prefix("on").is_some_and(|event| event.starts_with(|c: char| c.is_uppercase() || c == ':'));
    match name {
        "children" => AttributeKind::Slot,
        _ if name.starts_with("v-") || name.starts_with("bind:") => AttributeKind::Binding,
        _ if is_handler => AttributeKind::Event,
        _ => AttributeKind::Prop,
    }
}

impl ElementCollector<'_> {
    fn build_attribute(&self, attribute: &ast::JSXAttr) -> Option<Attribute> {
        let name = match &attribute.name {
            ast::JSXAttrName::Ident(name) => name.sym.to_string(),
            ast::JSXAttrName::JSXNamespacedName(name) => format!("{}:{}", name.ns.sym, name.name.sym),
        };
        let kind = classify_attribute(&name);
        if name.contains(':') && kind != AttributeKind::Binding {
            return None;
        }
        let range = self.snippet.to_range(attribute.span);
        let from_literal = |value: serde_json::Value, range| {
            let values = StaticValues { literals: vec![value.clone()], ..StaticValues::default() };
            (values, Some(ValueTree::Literal { value, range }))
        };
        let (values, value_tree) = match &attribute.value {
            None => from_literal(true.into(), range.clone()),
            Some(ast::JSXAttrValue::Str(text)) => {
                from_literal(text.value.to_string_lossy().into(), self.snippet.to_range(text.span))
            }
            Some(ast::JSXAttrValue::JSXExprContainer(ast::JSXExprContainer {
                expr: ast::JSXExpr::Expr(expr), ..
            })) => (evaluate_values(expr, &self.variables.constants), self.value_trees.build_tree(expr)),
            Some(_) => (StaticValues { is_dynamic: true, ..StaticValues::default() }, None),
        };
        Some(Attribute { name, kind, range, values, value_tree, syntax: None })
    }

    fn resolve_binding(&self, root: &ast::Ident) -> Binding {
        if let Some(&index) = self.import_indices.get(&root.to_id()) {
            return Binding::Imported(index);
        }
        match (self.snippet.find_declaration(root), self.variables.derived_from.get(&root.to_id())) {
            (Declaration::Unresolved, _) => Binding::Unresolved,
            (_, Some(&index)) => Binding::Indirect(index),
            (_, None) => Binding::Local,
        }
    }

    /// Returns the binding and the `Element::name` of the tag that consists of `root` and `members`.
    fn resolve_tag(&self, root: &ast::Ident, members: &[&str]) -> (Binding, String) {
        let (root, alias_members) = self.aliases.resolve_alias(root);
        let binding = self.resolve_binding(root);
        let root_name = match binding {
            Binding::Imported(index) => self.imports[index].name.as_deref(),
            _ => Some(root.sym.as_str()),
        };
        let segments = root_name.into_iter().chain(alias_members.iter().map(String::as_str));
        (binding, segments.chain(members.iter().copied()).collect::<Vec<_>>().join("."))
    }

    /// Matches `Import.member`, `namespace.member` and `namespace.Export.member`.
    fn build_member_access(&self, access: &ast::MemberExpr) -> Option<MemberAccess> {
        let (root, namespace_member) = match &*access.obj {
            ast::Expr::Member(inner) => (inner.obj.as_ident()?, Some(inner.prop.as_ident()?.sym.to_string())),
            other => (other.as_ident()?, None),
        };
        let (member, import_index) = (access.prop.as_ident()?, *self.import_indices.get(&root.to_id())?);
        let owner = match (&self.imports[import_index].name, namespace_member) {
            (Some(_), Some(_)) => return None,
            (name, namespace_member) => name.clone().or(namespace_member),
        };
        Some(MemberAccess {
            import_index,
            owner,
            member: member.sym.to_string(),
            range: self.snippet.to_range(member.span),
        })
    }

    fn build_element(&self, element: &ast::JSXElement) -> Option<Element> {
        let opening = &element.opening;
        let (root, members) = split_tag(&opening.name)?;
        let tag = [&[root.sym.as_str()], &members[..]].concat().join(".");
        let is_intrinsic = members.is_empty() && (tag.starts_with(char::is_lowercase) || tag.contains('-'));
        let (binding, name) =
            if is_intrinsic { (Binding::Unresolved, tag.clone()) } else { self.resolve_tag(root, &members) };
        let is_blank = |child: &ast::JSXElementChild| matches!(child, ast::JSXElementChild::JSXText(text) if text.raw.trim().is_empty());
        let range = self.snippet.to_range(opening.name.span());
        let type_arguments = opening.type_args.as_ref().map(|arguments| self.snippet.to_range(arguments.span));
        let attributes = opening.attrs.iter().filter_map(|attribute| match attribute {
            ast::JSXAttrOrSpread::JSXAttr(attribute) => self.build_attribute(attribute),
            ast::JSXAttrOrSpread::SpreadElement(_) => None,
        });
        Some(Element {
            tag,
            name,
            binding,
            attributes_offset: type_arguments.map_or(range.end, |arguments| arguments.end),
            range,
            attributes: attributes.collect(),
            has_spread: opening
                .attrs
                .iter()
                .any(|attribute| matches!(attribute, ast::JSXAttrOrSpread::SpreadElement(_))),
            has_children: !element.children.iter().all(is_blank),
            is_slotted: self.is_slotted,
            closing_range: element.closing.as_ref().map(|closing| self.snippet.to_range(closing.name.span())),
            ..Element::default()
        })
    }

    /// An element for `createElement(Button, …)`, without its props.
    fn build_factory_element(&self, call: &ast::CallExpr) -> Option<Element> {
        let callee = storybook_typescript::split_dotted_name(call.callee.as_expr()?)?;
        callee.last().filter(|name| ELEMENT_FACTORIES.contains(name))?;
        let component = &call.args.first()?.expr;
        let index = *self.import_indices.get(&find_root_identifier(component)?.to_id())?;
        let (tag, range) =
            (storybook_typescript::split_dotted_name(component)?.join("."), self.snippet.to_range(component.span()));
        Some(Element {
            name: tag.clone(),
            tag,
            binding: Binding::Indirect(index),
            attributes_offset: range.end,
            range,
            has_spread: true,
            ..Element::default()
        })
    }
}

impl Visit for ElementCollector<'_> {
    fn visit_jsx_element(&mut self, node: &ast::JSXElement) {
        self.add_element(node, self.parent);
    }

    fn visit_export_default_decl(&mut self, export: &ast::ExportDefaultDecl) {
        let ast::DefaultDecl::Fn(declaration) = &export.decl else { return export.visit_children_with(self) };
        let is_page = declaration.ident.as_ref().is_some_and(is_page_name);
        self.add_function_result(&declaration.function, if is_page { Parent::Page } else { Parent::DefaultExport });
    }

    fn visit_fn_decl(&mut self, declaration: &ast::FnDecl) {
        if is_page_name(&declaration.ident) {
            self.add_function_result(&declaration.function, Parent::Page);
        } else {
            declaration.visit_children_with(self);
        }
    }

    fn visit_var_declarator(&mut self, variable: &ast::VarDeclarator) {
        match (&variable.name, variable.init.as_deref()) {
            (ast::Pat::Ident(name), Some(ast::Expr::Arrow(arrow))) if is_page_name(name) => {
                self.add_arrow_result(arrow, Parent::Page)
            }
            _ => variable.visit_children_with(self),
        }
    }

    fn visit_member_expr(&mut self, access: &ast::MemberExpr) {
        self.member_accesses.extend(self.build_member_access(access));
        access.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &ast::CallExpr) {
        if let [mounted] = &call.args[..]
            && is_mount_call(call)
        {
            call.callee.visit_with(self);
            return self.add_expression(&mounted.expr, Parent::Root);
        }
        self.elements.extend(self.build_factory_element(call));
        call.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}
