//! Sass's members, scopes and modules: `@use`, `@forward` and `@import`.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use indexmap::IndexMap;

use super::super::expression::evaluate_expression;
use super::super::syntax::{Block, split_bracketed, split_items, split_top_level};
use super::super::value::Value;
use super::super::variables::Variable;
use super::super::{Dialect, Import};
use super::{Evaluator, Frame, split_flags};

/// The index of the root stylesheet's module, which is the same in each compilation.
pub const ROOT_MODULE: usize = 0;

/// A mixin, a function or a content block.
pub struct Callable {
    pub parameters: String,
    pub body: Block,
    /// The frame in which it is defined.
    pub frame: Frame,
}

pub struct VariableMember {
    pub variable: Variable,
    pub is_exported: Cell<bool>,
}

#[derive(Clone)]
pub enum Member {
    Variable(Rc<VariableMember>),
    Callable(Rc<Callable>),
}

#[derive(Clone, Copy)]
pub enum MemberKind {
    Variable,
    Mixin,
    Function,
}

/// The key of a member. Sass treats hyphens and underscores in names as equal.
pub fn format_key(kind: MemberKind, name: &str) -> String {
    let sigil = match kind {
        MemberKind::Variable => '$',
        MemberKind::Mixin => '+',
        MemberKind::Function => '=',
    };
    format!("{sigil}{}", name.replace('_', "-"))
}

#[derive(Clone)]
pub enum Namespace {
    Module(usize),
    /// A module such as `sass:map`, without the scheme.
    BuiltIn(String),
}

/// A module's global scope, or the local scope of a block.
#[derive(Clone, Default)]
pub struct Scope {
    pub members: IndexMap<String, Member>,
    /// The enclosing local scope.
    pub parent: Option<usize>,
    /// The scope is the body of a top-level control rule, which assigns to existing global variables.
    pub is_semi_global: bool,
}

#[derive(Clone, Default)]
pub struct Module {
    pub scope: Scope,
    pub namespaces: HashMap<String, Namespace>,
    /// The modules of `@use … as *`.
    global_uses: Vec<usize>,
    /// The prefix and module of each `@forward`.
    forwards: Vec<(String, usize)>,
    /// The values of `with`, by key.
    pub configuration: HashMap<String, Value>,
    /// An import could not be read, so an undefined variable may have a value.
    pub has_unread_import: bool,
}

/// The modules that earlier root stylesheets loaded.
#[derive(Default)]
pub struct ModuleCache {
    pub modules: Vec<Module>,
    indices_by_file: HashMap<usize, usize>,
    /// The root module after a root's leading imports, by the indices of their files.
    pub roots_by_imports: HashMap<Vec<usize>, Module>,
}

/// The namespace of `@use "specifier"` without `as`.
fn get_default_namespace(specifier: &str) -> &str {
    let file_name = specifier.rsplit(['/', ':']).next().unwrap_or(specifier);
    file_name.trim_start_matches('_').split('.').next().unwrap_or(file_name)
}

impl Evaluator<'_, '_, '_, '_> {
    pub(super) fn get_module(&mut self, index: usize) -> &mut Module {
        &mut self.compilation.preprocessor.sass_cache.modules[index]
    }

    /// Finds `key` in the module `index` and those that it forwards. Returns the owning module and its key there.
    fn find_public_member(&mut self, index: usize, key: &str) -> Option<(usize, String)> {
        let mut stack = vec![(index, key.to_owned())];
        while let Some((index, key)) = stack.pop().filter(|_| self.compilation.budget.consume_fuel(1)) {
            let module = self.get_module(index);
            if module.scope.members.contains_key(&key) {
                return Some((index, key));
            }
            let (sigil, name) = key.split_at(1);
            let strip_prefix =
                |(prefix, index): &(String, usize)| Some((*index, format!("{sigil}{}", name.strip_prefix(prefix)?)));
            stack.extend(module.forwards.iter().filter_map(strip_prefix));
        }
        None
    }

    /// Finds a global member. `namespace` is empty for an unqualified name.
    pub(super) fn find_global_member(&mut self, namespace: &str, key: &str) -> Option<(usize, String)> {
        let index = self.frame.module_index;
        let module = self.get_module(index);
        let candidates = match module.namespaces.get(namespace) {
            Some(Namespace::Module(index)) => vec![*index],
            _ if namespace.is_empty() => [&[index], &module.global_uses[..]].concat(),
            _ => return None,
        };
        candidates.into_iter().find_map(|index| self.find_public_member(index, key))
    }

    /// The index of the innermost local scope that has `key`.
    pub(super) fn find_local_scope(&self, key: &str) -> Option<usize> {
        let mut indices = std::iter::successors(self.frame.scope_index, |index| self.scopes.get(*index)?.parent);
        indices.find(|index| self.scopes.get(*index).is_some_and(|scope| scope.members.contains_key(key)))
    }

    pub(super) fn find_member(&mut self, namespace: &str, kind: MemberKind, name: &str) -> Option<Member> {
        let key = format_key(kind, name);
        if let Some(index) = self.find_local_scope(&key).filter(|_| namespace.is_empty()) {
            return self.scopes[index].members.get(&key).cloned();
        }
        let (index, key) = self.find_global_member(namespace, &key)?;
        self.get_module(index).scope.members.get(&key).cloned()
    }

    /// Evaluates the file `file_index` as a module, unless it is loaded and `configuration` cannot change it.
    fn load_module(&mut self, file_index: usize, configuration: HashMap<String, Value>) -> Option<usize> {
        let cache = &mut self.compilation.preprocessor.sass_cache;
        if self.active_files.contains(&file_index) {
            return None;
        }
        if let Some(&index) = cache.indices_by_file.get(&file_index)
            && (configuration.is_empty() || index >= self.first_new_module)
        {
            return Some(index);
        }
        let module_index = cache.modules.len();
        cache.modules.push(Module { configuration, ..Module::default() });
        cache.indices_by_file.insert(file_index, module_index);
        self.execute_file(Frame { module_index, file_index, ..Frame::default() });
        Some(module_index)
    }

    pub(super) fn execute_file(&mut self, frame: Frame) {
        let block = self.compilation.load_block(frame.file_index);
        self.active_files.push(frame.file_index);
        let outer_frame = std::mem::replace(&mut self.frame, frame);
        self.execute_statements(&block);
        self.frame = outer_frame;
        self.active_files.pop();
    }

    /// Adds the variables of `with (…)` to `configuration`.
    fn evaluate_configuration(&mut self, text: &str, configuration: &mut HashMap<String, Value>) {
        let entries = split_items(split_bracketed(text).unwrap_or_default().0);
        for (name, expression) in entries.into_iter().filter_map(|entry| split_top_level(entry.strip_prefix('$')?, ":"))
        {
            let (key, (expression, flags)) = (format_key(MemberKind::Variable, name), split_flags(expression));
            if !flags.is_default || !configuration.contains_key(&key) {
                configuration.insert(key, evaluate_expression(self, expression).resolve_division());
            }
        }
    }

    pub(super) fn execute_use(&mut self, import: &Import<'_>, is_forward: bool) {
        let modifiers = format!(" {}", import.modifiers).replacen(" with(", " with (", 1);
        let (clauses, arguments) = modifiers.split_once(" with ").unwrap_or((&modifiers, ""));
        let alias = clauses.strip_prefix(" as ").and_then(|rest| rest.split(' ').next());
        let name = alias.unwrap_or(get_default_namespace(import.specifier)).to_owned();
        let Frame { module_index, file_index, .. } = self.frame;
        if let Some(built_in) = import.specifier.strip_prefix("sass:") {
            self.get_module(module_index).namespaces.insert(name, Namespace::BuiltIn(built_in.to_owned()));
            return;
        }
        let Some(target) = self.compilation.resolve_import(file_index, import.specifier) else {
            return self.compilation.expand_css_import(file_index, &Import { modifiers: "", ..*import });
        };
        let prefix = alias.unwrap_or_default().trim_end_matches('*').replace('_', "-");
        let mut configuration = if is_forward { self.inherit_configuration(&prefix) } else { HashMap::new() };
        self.evaluate_configuration(arguments, &mut configuration);
        let Some(index) = self.load_module(target, configuration) else { return };
        let module = self.get_module(module_index);
        match (is_forward, name.as_str()) {
            (true, _) => module.forwards.push((prefix, index)),
            (false, "*") => module.global_uses.push(index),
            (false, _) => _ = module.namespaces.insert(name, Namespace::Module(index)),
        }
    }

    /// The configuration that `@forward … as prefix*` passes on. In an imported file, that is the importer's variables.
    fn inherit_configuration(&mut self, prefix: &str) -> HashMap<String, Value> {
        let module = self.get_module(self.frame.module_index);
        let variables = module.scope.members.iter().filter_map(|(key, member)| match member {
            Member::Variable(member) => Some((key, &member.variable.value)),
            Member::Callable(_) => None,
        });
        let strip_prefix =
            |(key, value): (&String, &Value)| Some((format!("${}", key[1..].strip_prefix(prefix)?), value.clone()));
        let configuration: HashMap<_, _> = variables.chain(&module.configuration).filter_map(strip_prefix).collect();
        self.compilation.budget.consume_fuel(configuration.len());
        configuration
    }

    pub(super) fn execute_import(&mut self, import: &Import<'_>) {
        let Frame { module_index, file_index, .. } = self.frame;
        match self.compilation.resolve_import(file_index, import.specifier) {
            Some(target) if self.active_files.contains(&target) => {}
            Some(target) => self.execute_file(Frame { file_index: target, ..self.frame.clone() }),
            None => {
                let is_css = self.compilation.get_file(file_index).import_paths.contains_key(import.specifier)
                    || import.specifier.contains("//")
                    || import.specifier.starts_with("tailwindcss");
                self.get_module(module_index).has_unread_import |= !is_css;
                self.compilation.expand_css_import(file_index, import);
            }
        }
    }

    /// Adds the public variables of the module `index` that are not tokens yet.
    pub(super) fn export_variables(&mut self, index: usize) {
        let members = self.get_module(index).scope.members.clone();
        let get_variable = |key: &str| match members.get(key)? {
            Member::Variable(member) => Some(member),
            Member::Callable(_) => None,
        };
        for member in members.keys().filter(|key| !key.starts_with("$-")).filter_map(|key| get_variable(key)) {
            if member.is_exported.replace(true) {
                continue;
            }
            let Variable { name, value, alias, file_index, range } = &member.variable;
            let target = alias.as_ref().filter(|key| !key.starts_with("$-")).and_then(|key| get_variable(key));
            let target = target.map(|member| &member.variable).filter(|target| {
                target.name != *name && target.value.to_css(true).is_some_and(|text| Some(text) == value.to_css(true))
            });
            // An alias of an alias is kept only if it is declared later, which rules out a cycle.
            let target = target.filter(|target| {
                target.alias.is_none() || (target.file_index, target.range.start) < (*file_index, range.start)
            });
            let alias = target.map(|target| target.name.clone());
            let variable = Variable {
                name: name.clone(),
                value: value.clone(),
                alias,
                file_index: *file_index,
                range: range.clone(),
            };
            self.compilation.export_variable(&variable, Dialect::Sass);
        }
    }
}
