//! A parsed source file, with its declarations indexed by name.

use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use storybook_interpreter::{Module, lower_source};
use storybook_syntax::{Dialect, SyntaxError, Template, TemplateDialect, parse_module, span_to_range};
use swc_atoms::Atom;
use swc_common::{Span, Spanned};
use swc_ecma_ast as ast;

use super::containers::{ContainerId, Containers};

pub struct SourceFile {
    pub path: String,
    pub text: Arc<String>,
    pub ast: ast::Module,
    /// The lowered module, used by the interpreter and to resolve imports and re-exports.
    pub module: Arc<Module>,
    /// The names of `export` declarations, including types.
    pub exported_names: IndexSet<Atom>,
    pub(super) containers: Containers,
    /// The index of the item `export = name`.
    export_assignment_index: Option<usize>,
    import_type_specifiers: OnceLock<IndexSet<String>>,
}

/// A declaration of a name, or an assignment to one of its members.
#[derive(Clone, Copy)]
pub enum Declaration<'a> {
    Interface(&'a ast::TsInterfaceDecl),
    Alias(&'a ast::TsTypeAliasDecl),
    Enum(&'a ast::TsEnumDecl),
    Namespace,
    /// `import A = B.C` or `import A = require("b")`
    ImportAlias(&'a ast::TsModuleRef),
    Function(&'a ast::Function),
    Class(&'a ast::Class),
    Variable(&'a ast::VarDeclarator),
    /// `export default …`
    Expr(&'a ast::Expr),
    /// `Name.key = …`
    Member(&'a str, &'a ast::Expr),
}

/// The local name of an anonymous default export.
pub const DEFAULT_EXPORT: &str = "*default*";

fn visit_bound_names<'a>(pattern: &'a ast::Pat, visit: &mut dyn FnMut(&'a str)) {
    match pattern {
        ast::Pat::Ident(name) => visit(&name.sym),
        ast::Pat::Assign(pair) => visit_bound_names(&pair.left, visit),
        ast::Pat::Rest(rest) => visit_bound_names(&rest.arg, visit),
        ast::Pat::Array(array) => array.elems.iter().flatten().for_each(|item| visit_bound_names(item, visit)),
        ast::Pat::Object(object) => object.props.iter().for_each(|field| match field {
            ast::ObjectPatProp::KeyValue(pair) => visit_bound_names(&pair.value, visit),
            ast::ObjectPatProp::Assign(shorthand) => visit(&shorthand.key.sym),
            ast::ObjectPatProp::Rest(rest) => visit_bound_names(&rest.arg, visit),
        }),
        _ => {}
    }
}

fn parse_member_assignment(expr: &ast::Expr) -> Option<(&str, Declaration<'_>)> {
    let assignment = expr.as_assign()?;
    let target = assignment.left.as_simple()?.as_member()?;
    let owner = storybook_syntax::strip_parens_and_assertions(&target.obj).as_ident()?;
    Some((&owner.sym, Declaration::Member(&target.prop.as_ident()?.sym, &assignment.right)))
}

pub fn visit_declarations<'a>(item: &'a ast::ModuleItem, visit: &mut dyn FnMut(&'a str, Declaration<'a>)) {
    use ast::ModuleDecl::{ExportDecl, ExportDefaultDecl, ExportDefaultExpr, TsImportEquals};
    let get_local_name = |name: &'a Option<ast::Ident>| name.as_ref().map_or(DEFAULT_EXPORT, |name| &name.sym);
    let decl = match item {
        ast::ModuleItem::Stmt(ast::Stmt::Decl(decl)) => decl,
        ast::ModuleItem::ModuleDecl(ExportDecl(export)) => &export.decl,
        ast::ModuleItem::Stmt(ast::Stmt::Expr(statement)) => {
            return parse_member_assignment(&statement.expr).into_iter().for_each(|(name, member)| visit(name, member));
        }
        ast::ModuleItem::ModuleDecl(TsImportEquals(import)) => {
            return visit(&import.id.sym, Declaration::ImportAlias(&import.module_ref));
        }
        ast::ModuleItem::ModuleDecl(ExportDefaultExpr(export)) => {
            return visit(DEFAULT_EXPORT, Declaration::Expr(&export.expr));
        }
        ast::ModuleItem::ModuleDecl(ExportDefaultDecl(export)) => {
            return match &export.decl {
                ast::DefaultDecl::Fn(function_decl) => {
                    visit(get_local_name(&function_decl.ident), Declaration::Function(&function_decl.function))
                }
                ast::DefaultDecl::Class(class) => visit(get_local_name(&class.ident), Declaration::Class(&class.class)),
                ast::DefaultDecl::TsInterfaceDecl(interface) => {
                    visit(&interface.id.sym, Declaration::Interface(interface));
                    visit(DEFAULT_EXPORT, Declaration::Interface(interface))
                }
            };
        }
        _ => return,
    };
    match decl {
        ast::Decl::TsInterface(interface) => visit(&interface.id.sym, Declaration::Interface(interface)),
        ast::Decl::TsTypeAlias(alias) => visit(&alias.id.sym, Declaration::Alias(alias)),
        ast::Decl::TsEnum(decl) => visit(&decl.id.sym, Declaration::Enum(decl)),
        ast::Decl::Fn(function_decl) => visit(&function_decl.ident.sym, Declaration::Function(&function_decl.function)),
        ast::Decl::Class(class) => visit(&class.ident.sym, Declaration::Class(&class.class)),
        ast::Decl::Var(variables) => {
            for variable in &variables.decls {
                visit_bound_names(&variable.name, &mut |name| visit(name, Declaration::Variable(variable)));
            }
        }
        ast::Decl::TsModule(module) => {
            if let ast::TsModuleName::Ident(name) = &module.id {
                visit(&name.sym, Declaration::Namespace);
            }
        }
        ast::Decl::Using(_) => {}
    }
}

fn is_declaration_path(path: &str) -> bool {
    [".d.ts", ".d.mts", ".d.cts"].iter().any(|extension| path.ends_with(extension))
}

/// The names of the exported declarations of `module`.
fn list_exported_names(module: &ast::Module, is_declaration_file: bool) -> IndexSet<Atom> {
    use ast::ModuleDecl::{ExportAll, ExportDecl, ExportDefaultExpr, ExportNamed, TsExportAssignment, TsImportEquals};
    // A declaration file with no export statement exports all its declarations.
    let exports_everything = is_declaration_file
        && !module.body.iter().filter_map(ast::ModuleItem::as_module_decl).any(|declaration| {
            matches!(declaration, ExportAll(_) | ExportNamed(_) | ExportDefaultExpr(_) | TsExportAssignment(_))
        });
    let mut names = IndexSet::new();
    for item in &module.body {
        let is_exported = match item.as_module_decl() {
            Some(TsImportEquals(import)) => import.is_export,
            Some(declaration) => matches!(declaration, ExportDecl(_)),
            None => exports_everything,
        };
        if is_exported {
            visit_declarations(item, &mut |name, _| names.extend([Atom::from(name)]));
        }
    }
    names
}

/// Parses the scripts of a Vue or Svelte file as one module, which always has a default export.
fn parse_component_file(path: &str, text: &str) -> Result<ast::Module, SyntaxError> {
    let template =
        Template::parse(text, if path.ends_with(".vue") { TemplateDialect::Vue } else { TemplateDialect::Svelte });
    let has_jsx = template
        .list_root_scripts()
        .any(|script| script.get_attribute("lang").is_some_and(|name| name.ends_with("sx")));
    let code = template.isolate_scripts(template.list_root_scripts().map(|script| script.content_range.clone()));
    let mut module = parse_module(&(code + "export default {}"), if has_jsx { Dialect::Tsx } else { Dialect::Ts })?;
    let declarations = module.body.iter().filter_map(ast::ModuleItem::as_module_decl);
    if declarations.filter(|item| item.is_export_default_expr() || item.is_export_default_decl()).count() > 1 {
        module.body.pop();
    }
    Ok(module)
}

impl SourceFile {
    pub fn parse(path: String, text: Arc<String>) -> Result<Self, SyntaxError> {
        let ast = match storybook_syntax::paths::is_component_file(&path) {
            true => parse_component_file(&path, &text)?,
            false => parse_module(&text, Dialect::from_path(&path))?,
        };
        let exported_names = list_exported_names(&ast, is_declaration_path(&path));
        let export_assignment_index = ast
            .body
            .iter()
            .position(|item| item.as_module_decl().is_some_and(ast::ModuleDecl::is_ts_export_assignment));
        let module = Arc::new(Module::from_program(path.as_str().into(), lower_source(&ast)));
        let containers = Containers::from_module(&ast);
        let import_type_specifiers = OnceLock::new();
        Ok(Self {
            path,
            text,
            ast,
            module,
            exported_names,
            containers,
            export_assignment_index,
            import_type_specifiers,
        })
    }

    /// Whether the text has `import("specifier")`.
    pub fn has_import_type(&self, specifier: &str) -> bool {
        let list_specifiers = || {
            let literals = self.text.split("import(").skip(1).filter_map(|rest| rest.strip_prefix(['"', '\'']));
            literals.filter_map(|rest| Some(rest.split_once(['"', '\''])?.0.to_owned())).collect()
        };
        self.import_type_specifiers.get_or_init(list_specifiers).contains(specifier)
    }

    pub fn is_declaration_file(&self) -> bool {
        is_declaration_path(&self.path)
    }

    /// The expression of `export = expression`.
    pub(super) fn get_export_assignment(&self) -> Option<&ast::Expr> {
        Some(&self.ast.body[self.export_assignment_index?].as_module_decl()?.as_ts_export_assignment()?.expr)
    }

    pub fn is_installed(&self) -> bool {
        self.path.contains("/node_modules/")
    }

    pub(super) fn get_container_items(
        &self,
        id: ContainerId,
        name: &Atom,
    ) -> impl Iterator<Item = &ast::ModuleItem> + use<'_> {
        let item_ids = self.containers.get(id).items.get(name).into_iter().flatten();
        item_ids.filter_map(|item_id| self.containers.get_item(&self.ast, *item_id))
    }

    /// The top-level items that declare `name` or assign to one of its members, except namespaces.
    pub fn get_items(&self, name: &str) -> impl Iterator<Item = &ast::ModuleItem> + use<'_> {
        self.get_container_items(ContainerId::FILE, &name.into())
    }

    pub fn find_declarations(&self, name: &str) -> Vec<Declaration<'_>> {
        collect_declarations(self.get_items(name), name)
    }

    /// Each top-level item, with the names that it declares or assigns a member of.
    pub fn list_declaring_items(&self) -> impl Iterator<Item = (&ast::ModuleItem, Vec<(&str, Declaration<'_>)>)> {
        self.ast.body.iter().map(|item| {
            let mut names = Vec::new();
            visit_declarations(item, &mut |name, declaration| names.push((name, declaration)));
            (item, names)
        })
    }

    pub fn get_source_text(&self, node: &impl Spanned) -> &str {
        self.text.get(span_to_range(node.span())).unwrap_or_default()
    }

    /// The content of the `/** … */` comment before `span`, including the leading asterisk of each line.
    pub fn get_leading_doc_comment(&self, span: Span) -> &str {
        let mut preceding_text = self.text.get(..span_to_range(span).start).unwrap_or_default().trim_end();
        // Skip line comments, such as linter directives, between the doc comment and the node.
        while let Some((preceding_lines, _)) =
            preceding_text.rsplit_once('\n').filter(|(_, last_line)| last_line.trim_start().starts_with("//"))
        {
            preceding_text = preceding_lines.trim_end();
        }
        let comment = preceding_text.strip_suffix("*/").and_then(|rest| {
            let comment_start = memchr::memmem::rfind(rest.as_bytes(), b"/**")?;
            rest.get(comment_start + 3..)
                .filter(|_| memchr::memmem::find(&rest.as_bytes()[comment_start + 1..], b"*/").is_none())
        });
        comment.unwrap_or_default()
    }

    /// The doc comment of the top-level value `name`.
    pub fn get_doc_comment(&self, name: &str) -> &str {
        let is_value = |item: &&ast::ModuleItem| {
            !matches!(
                collect_declarations([*item], name)[..],
                [Declaration::Interface(_) | Declaration::Alias(_) | Declaration::Member(..)]
            )
        };
        let mut comments = self.get_items(name).filter(is_value).map(|item| self.get_leading_doc_comment(item.span()));
        comments.find(|comment| !comment.is_empty()).unwrap_or_default()
    }
}

pub fn collect_declarations<'a>(
    items: impl IntoIterator<Item = &'a ast::ModuleItem>,
    name: &str,
) -> Vec<Declaration<'a>> {
    let mut declarations = Vec::new();
    for item in items {
        visit_declarations(item, &mut |declared_name, declaration| {
            declarations.extend((declared_name == name).then_some(declaration))
        });
    }
    declarations
}
