//! Loads the themes that vanilla-extract's `.css.ts` files create.

use std::sync::Arc;

use futures::future::join_all;
use serde_json::Value as Json;
use storybook_interpreter::ir::{Atom, Call, Expr, Pattern, Stmt};
use storybook_interpreter::{Certainty, Interpreter, Linker, Module};
use storybook_project::paths;
use storybook_tokens::{LoadScope, ThemeAssignment, ThemeContracts, ThemeTarget, TokenSource};

use super::shim_linker::ShimLinker;
use super::token_files::TokenLoader;

const PACKAGE: &str = "@vanilla-extract/css";
/// The package's functions. A generated variable, whose real name is a hash, is `var(|color|link)`.
const SHIM: &str = r#"
const listLeaves = (tree, path) => Object.keys(tree).flatMap((key) =>
    tree[key] !== null && typeof tree[key] === "object" ? listLeaves(tree[key], [...path, key]) : [[...path, key]]);
const mapLeaves = (tree, convert, path) => Object.fromEntries(Object.keys(tree).map((key) => [
    key,
    tree[key] !== null && typeof tree[key] === "object" ? mapLeaves(tree[key], convert, [...path, key]) : convert(tree[key], [...path, key]),
]));
const getPath = (tree, path) => path.reduce((inner, key) => inner[key], tree);
const formatGlobal = (name) => name.startsWith("--") ? `var(${name})` : `var(--${name})`;
export const createThemeContract = (tree) => mapLeaves(tree, (_, path) => `var(|${path.join("|")})`, []);
export const createGlobalThemeContract = (tree, getName) =>
    mapLeaves(tree, (value, path) => formatGlobal(getName ? getName(value, path) : value), []);
export const createGlobalTheme = (selector, tree) => createThemeContract(tree);
export const createTheme = (tree) => [unknownClassName, createThemeContract(tree)];
export const assignVars = (contract, values) =>
    Object.fromEntries(listLeaves(contract, []).map((path) => [getPath(contract, path), getPath(values, path)]));
"#;

pub fn is_vanilla_extract_file(path: &str) -> bool {
    paths::is_script(path) && path.rsplit('.').nth(1) == Some("css")
}

fn get_binding_name(pattern: Option<&Pattern>) -> Option<String> {
    if let Pattern::Identifier(name) = pattern? { Some(name.to_string()) } else { None }
}

/// Returns the binding, the function's name and the call, if `step` calls a function of the package.
fn match_package_call<'a>(module: &'a Module, step: &'a Stmt) -> Option<(Option<&'a Pattern>, &'a Atom, &'a Call)> {
    let (pattern, Expr::Call(call)) = (match step {
        Stmt::Expr(Expr::Assign(parts)) => (Some(&parts.0), &parts.1),
        Stmt::Expr(expr) => (None, expr),
        _ => return None,
    }) else {
        return None;
    };
    let import = module.get_import(call.callee.root_name()?).filter(|import| import.specifier == PACKAGE)?;
    Some((pattern, import.name.as_ref().or(call.callee.trailing_name())?, call))
}

fn collect_themes(interpreter: &mut Interpreter<'_>, module: &Arc<Module>, contracts: &mut ThemeContracts) {
    let id = interpreter.instantiate(module);
    for (pattern, function_name, call) in module.steps().filter_map(|step| match_package_call(module, step)) {
        let mut evaluate = |expr: Option<&Expr>| {
            let value = expr.map(|expr| interpreter.evaluate(id, &[], expr));
            value.map_or(Json::Null, |value| interpreter.to_json(&value, Certainty::Likely))
        };
        let get_contract_name = |index| {
            let local_name = call.arg(index)?.root_name()?;
            Some(
                module.get_import(local_name).and_then(|import| import.name.as_ref()).unwrap_or(local_name).to_string(),
            )
        };
        let binding_name = get_binding_name(pattern);
        let (target, contract_name, contract, values) = match (function_name.as_str(), call.args.len(), pattern) {
            ("createThemeContract" | "createGlobalThemeContract", ..) => {
                if let Some(name) = binding_name {
                    contracts.add_contract(&name, &evaluate(Some(&Expr::Identifier(name.as_str().into()))));
                }
                continue;
            }
            ("globalStyle", ..) => {
                if let Json::String(selector) = evaluate(call.arg(0)) {
                    contracts.add_style(&selector, &evaluate(call.arg(1)));
                }
                continue;
            }
            ("createGlobalTheme", argument_count, _) => {
                let selector = evaluate(call.arg(0)).as_str().map(str::to_owned);
                let target = selector.map_or(ThemeTarget::Unknown, ThemeTarget::Selector);
                match argument_count {
                    2 => (target, binding_name, None, evaluate(call.arg(1))),
                    _ => (target, get_contract_name(1), Some(evaluate(call.arg(1))), evaluate(call.arg(2))),
                }
            }
            ("createTheme", _, Some(Pattern::Array(bindings))) => {
                (ThemeTarget::Default, get_binding_name(bindings.get(1)), None, evaluate(call.arg(0)))
            }
            ("createTheme", ..) => {
                let target = binding_name.map_or(ThemeTarget::Unknown, ThemeTarget::Class);
                (target, get_contract_name(0), Some(evaluate(call.arg(0))), evaluate(call.arg(1)))
            }
            _ => continue,
        };
        contracts.add_theme(ThemeAssignment {
            target,
            contract_name: contract_name.unwrap_or_default(),
            contract,
            values,
        });
    }
}

fn evaluate_themes(project_linker: &dyn Linker, modules: &[Arc<Module>]) -> TokenSource {
    let linker = ShimLinker { linker: project_linker, shims: &[(PACKAGE, SHIM)] };
    let (mut interpreter, mut contracts) = (Interpreter::new(&linker), ThemeContracts::default());
    modules.iter().for_each(|module| collect_themes(&mut interpreter, module, &mut contracts));
    contracts.to_token_source()
}

impl TokenLoader<'_> {
    pub(super) async fn load_vanilla_extract_themes(&mut self, files: &[String]) {
        let (project, mut modules) = (self.project, Vec::new());
        for (path, text) in files.iter().zip(join_all(files.iter().map(|path| project.read_text(path))).await) {
            if text
                .is_ok_and(|text| !text.contains(PACKAGE) || !(text.contains("Theme") || text.contains("assignVars")))
            {
                continue;
            }
            match project.parse_source(path).await {
                Ok(file) => modules.push(file.module.clone()),
                Err(error) => self.add_load_error(path, error.cause),
            }
        }
        if let Some(path) = files.first().filter(|_| !modules.is_empty()) {
            match project.evaluate(move |linker| evaluate_themes(linker, &modules)).await {
                Ok((source, _)) => self.styles.add(source, LoadScope::Story),
                Err(error) => self.add_load_error(path, error.message),
            }
        }
    }
}
