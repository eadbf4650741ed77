//! Reduces the scope of a story file to the imports and declarations that some code references.

mod destructuring;

use std::collections::{BTreeSet, HashMap, HashSet};

use storybook_model::{FileScope, HelperDeclaration};
use storybook_syntax::{Dialect, parse_module};
use swc_common::{GLOBALS, Globals, Mark};
use swc_ecma_ast as ast;
use swc_ecma_transforms_base::resolver;
use swc_ecma_visit::{Visit, VisitMutWith, VisitWith};

use self::destructuring::remove_unused_bindings;

fn parse_code(code: &str) -> Option<ast::Module> {
    parse_module(code, Dialect::Tsx).or_else(|_| parse_module(code, Dialect::Ts)).ok()
}

struct FreeNameCollector {
    unresolved_mark: Mark,
    names: indexmap::IndexSet<String>,
}

impl Visit for FreeNameCollector {
    fn visit_ident(&mut self, identifier: &ast::Ident) {
        if identifier.ctxt.outer() == self.unresolved_mark {
            self.names.insert(identifier.sym.to_string());
        }
    }

    fn visit_jsx_element_name(&mut self, name: &ast::JSXElementName) {
        if !matches!(name, ast::JSXElementName::Ident(tag) if tag.sym.starts_with(char::is_lowercase)) {
            name.visit_children_with(self);
        }
    }
}

/// The identifiers that `code` references and does not bind, in source order. Empty if `code` does not parse.
pub fn collect_free_names(code: &str) -> Vec<String> {
    let Some(mut module) = parse_code(code) else { return Vec::new() };
    GLOBALS.set(&Globals::new(), || {
        let mut collector = FreeNameCollector { unresolved_mark: Mark::new(), names: Default::default() };
        module.visit_mut_with(&mut resolver(collector.unresolved_mark, Mark::new(), true));
        module.visit_with(&mut collector);
        collector.names.into_iter().collect()
    })
}

/// The imports and helpers of `scope` that `root_names` reference, directly or through other helpers.
pub fn extract_used_scope(scope: &FileScope, root_names: Vec<String>) -> FileScope {
    let mut indices_by_name = HashMap::<&str, Vec<usize>>::new();
    for (index, helper) in scope.helpers.iter().enumerate() {
        for name in &helper.names {
            indices_by_name.entry(name).or_default().push(index);
        }
    }
    let mut used_names = HashSet::new();
    let mut used_helpers: Vec<Option<HelperDeclaration>> = vec![None; scope.helpers.len()];
    let mut pending_names = root_names;
    while !pending_names.is_empty() {
        // A helper with several bindings is reduced again whenever another of them becomes used.
        let mut affected_indices = BTreeSet::<usize>::new();
        for name in std::mem::take(&mut pending_names) {
            if used_names.insert(name.clone()) {
                affected_indices.extend(indices_by_name.get(name.as_str()).into_iter().flatten());
            }
        }
        for index in affected_indices {
            let helper = remove_unused_bindings(&scope.helpers[index], &used_names);
            pending_names.extend(collect_free_names(&helper.code));
            used_helpers[index] = Some(helper);
        }
    }
    FileScope {
        imports: scope.imports.iter().filter(|import| used_names.contains(&import.local)).cloned().collect(),
        helpers: used_helpers.into_iter().flatten().collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn free_names_exclude_keys_strings_and_shadowed_bindings() {
        let code = "const a: Size = { key: b.member, text: 'word', f: (c, d) => <i title={d}><E.F /></i>, c }; \
            type T = { field: G; method(parameter: H): void };";
        assert_eq!(collect_free_names(code), ["Size", "b", "E", "c", "G", "H"]);
    }

    #[test]
    fn destructuring_keeps_only_used_bindings() {
        let cases = [
            ("const { a, b } = { a: 1, b: 2, c: 3 } as const;", "const { a } = { a: 1 } as const;"),
            ("const { a, b }: T = { ...c, 'a': 1, b() {} };", "const { a } = { ...c, 'a': 1 };"),
            ("const { a = 1, b = 2 }: T = load();", "const { a = 1 }: T = load();"),
            ("const { x: { a, b } } = { x: { a: 1, b: 2 } };", "const { x: { a } } = { x: { a: 1 } };"),
            ("const { b, ...a } = { b: 1, c: 2 };", "const { ...a } = { c: 2 };"),
            ("const { b = 1, ...a } = load();", "const { b, ...a } = load();"),
            ("const { a, ...b } = { a: 1, c: 2 };", "const { a } = { a: 1 };"),
            (
                "const { a, b } = { get a() { return this.b; }, b: 2 };",
                "const { a } = { get a() { return this.b; }, b: 2 };",
            ),
            ("let [b, a] = [1, 2, 3];", "let [a] = [2];"),
            ("const [b, ...a] = [1, 2, 3];", "const [...a] = [2, 3];"),
            ("const [b = 1, a] = [...c, 2];", "const [, a] = [...c, 2];"),
            ("const {a} = load()", "const {a} = load()"),
        ];
        for (code, expected) in cases {
            let helper = HelperDeclaration { names: vec!["a".into(), "b".into()], code: code.into() };
            let scope = extract_used_scope(&FileScope { imports: Vec::new(), helpers: vec![helper] }, vec!["a".into()]);
            assert_eq!(scope.helpers[0].code, expected);
            assert_eq!(extract_used_scope(&scope, vec!["a".into()]).helpers[0].code, expected);
        }
    }
}
