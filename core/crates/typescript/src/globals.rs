//! The global types of JavaScript and of the DOM.

use std::sync::{Arc, LazyLock};

use storybook_interpreter::Import;
use storybook_model::is_listed;
use swc_atoms::Atom;
use swc_ecma_ast as ast;

use super::lazy::get_plain_name;
use super::{DeclarationSpace, LazyType, ObjectSource, Scope, SourceFile, Symbol, Type, TypeEvaluator, TypeKind};

const STANDARD_LIBRARY_PATH: &str = "/node_modules/typescript/lib/standard-library.d.ts";

static STANDARD_LIBRARY: LazyLock<Option<SourceFile>> = LazyLock::new(|| {
    SourceFile::parse(STANDARD_LIBRARY_PATH.into(), Arc::new(include_str!("standard-library.d.ts").into())).ok()
});

/// Global interfaces, other than elements and events. Any other global name can be an alias of a primitive type.
const GLOBAL_OBJECTS: &str = "AbortSignal ArrayBuffer Blob CSSStyleDeclaration DOMRect DOMRectReadOnly DataTransfer Date \
    Document DocumentFragment EventTarget File FileList FormData Function Iterable IterableIterator Iterator Map Node \
    Promise PromiseLike ReadonlyMap ReadonlySet RegExp Set ShadowRoot URL WeakMap WeakSet Window";

const OBJECT_MEMBERS: &str = "constructor hasOwnProperty isPrototypeOf toLocaleString toString valueOf";
pub(super) const FUNCTION_MEMBERS: &str = "apply arguments bind call caller length name prototype";
pub(super) const NUMBER_MEMBERS: &str = "toExponential toFixed toPrecision";
pub(super) const STRING_MEMBERS: &str = "at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf \
    localeCompare match matchAll normalize padEnd padStart repeat replace replaceAll search slice split startsWith \
    substring toLowerCase toUpperCase trim trimEnd trimStart anchor big blink bold fixed link small strike sub sup";
pub(super) const ARRAY_MEMBERS: &str = "at concat entries every filter find findIndex findLast flat flatMap forEach \
    includes indexOf join keys lastIndexOf map reduce reduceRight slice some values fill pop push reverse shift sort \
    splice unshift";

/// Whether every object inherits the member `name`.
pub fn is_object_member(name: &str) -> bool {
    is_listed(OBJECT_MEMBERS, name)
}

pub(super) fn is_element_interface(name: &str) -> bool {
    name == "Element" || (name.ends_with("Element") && (name.starts_with("HTML") || name.starts_with("SVG")))
}

fn is_global_object(name: &str) -> bool {
    is_element_interface(name) || name.ends_with("Event") || is_listed(GLOBAL_OBJECTS, name)
}

impl SourceFile {
    pub(super) fn is_standard_library(&self) -> bool {
        self.path == STANDARD_LIBRARY_PATH
    }
}

impl Symbol<'_> {
    pub(super) fn is_standard_library(&self) -> bool {
        self.file().is_some_and(SourceFile::is_standard_library)
    }
}

impl<'a> TypeEvaluator<'a> {
    /// Resolves a name that `file` neither declares nor imports.
    pub(super) fn find_global(
        &mut self,
        file: &'a SourceFile,
        name: &Atom,
        space: DeclarationSpace,
    ) -> Option<Symbol<'a>> {
        if let Some(symbol) = self.find_in_global_block(file, name, space) {
            return Some(symbol);
        }
        if let Some((specifier, export_name)) = self.extension.locate_global_namespace(name) {
            let import = Import { specifier: specifier.into(), name: export_name.map(Atom::from) };
            let exported = self.resolve_import(file, &import, space);
            return exported.or_else(|| self.find_in_global_block(self.resolve_module(file, specifier)?, name, space));
        }
        self.find_in_container(Scope::from_file(STANDARD_LIBRARY.as_ref()?), name, space)
    }

    /// Resolves a namespace in the `declare global` block of the framework's `file`. Any other such block only extends
    /// declarations that are not known.
    fn find_in_global_block(
        &mut self,
        file: &'a SourceFile,
        name: &Atom,
        space: DeclarationSpace,
    ) -> Option<Symbol<'a>> {
        let block = Symbol::Declared(Scope::from_file(file), swc_atoms::atom!("global")).get_namespace_scope()?;
        let is_framework_namespace = space == DeclarationSpace::Namespace && self.extension.is_framework_file(file);
        is_framework_namespace.then(|| self.find_in_container(block, name, space)).flatten()
    }

    /// Whether `node` is the name of a DOM element's interface.
    pub(super) fn names_global_object(&mut self, node: &ast::TsType, scope: Scope<'a>) -> bool {
        get_plain_name(node).is_some_and(|name| {
            is_element_interface(name)
                && self.lookup_type_parameter(scope, name).is_none()
                && self.resolve_name(scope, name, DeclarationSpace::Type).file().is_none()
        })
    }

    /// Evaluates a global type that is not in the standard library file. `None` if `name` is not known.
    pub(super) fn evaluate_global_type(&mut self, name: &str, arguments: &[LazyType]) -> Option<Type> {
        Some(match (name, arguments) {
            ("Array" | "ReadonlyArray", &[item]) => self.create_array(item, name == "ReadonlyArray"),
            ("Omit", &[source, keys]) => self.create_object(ObjectSource::Omit(source, keys)),
            ("Object", []) => Type::EMPTY_OBJECT,
            ("Uppercase" | "Lowercase" | "Capitalize" | "Uncapitalize", &[operand]) => {
                let operand = self.force_type(operand);
                self.change_case(name, operand)
            }
            _ if is_global_object(name) => self.intern_type(TypeKind::Global(name.into(), arguments.into())),
            _ => return None,
        })
    }
}
