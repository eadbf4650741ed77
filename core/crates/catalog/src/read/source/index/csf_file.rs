//! Reads what Storybook's indexer reads of a story file. The indexer is syntactic: it follows no spread and no import,
//! so the index can differ from the values that the stories have at run time.

use indexmap::IndexMap;
use storybook_syntax::{RegExp, strip_parens_and_assertions};
use storybook_typescript::{Declaration, SourceFile};
use swc_ecma_ast::{self as ast, Expr};

const MAX_EXTEND_DEPTH: usize = 64;

/// The properties of an object literal that have static keys. A method has no value.
type Annotations<'a> = IndexMap<&'a str, Option<&'a Expr>>;

/// A story export, before `includeStories` and `excludeStories` apply.
#[derive(Default)]
pub struct CsfStory<'a> {
    pub name: Option<String>,
    annotations: Annotations<'a>,
    /// For `Parent.extend(…)`, the name `Parent`.
    parent_name: Option<&'a str>,
}

pub struct CsfFile<'a> {
    file: &'a SourceFile,
    /// `None` if the meta is not an object literal.
    meta: Option<Annotations<'a>>,
    is_factory: bool,
    /// By export name.
    pub stories: IndexMap<&'a str, CsfStory<'a>>,
}

/// The value of `includeStories` or `excludeStories`.
pub enum StoryFilter {
    Names(Vec<String>),
    Pattern(RegExp),
}

impl StoryFilter {
    pub fn matches_export(&self, export_name: &str) -> bool {
        match self {
            Self::Names(names) => names.iter().any(|name| name == export_name),
            Self::Pattern(regexp) => regexp.is_match(export_name),
        }
    }
}

fn read_string(expr: &Expr) -> Option<String> {
    Some(expr.as_lit()?.as_str()?.value.to_string_lossy().into_owned())
}

fn read_strings(expr: &Expr) -> Option<Vec<String>> {
    expr.as_array()?.elems.iter().map(|item| read_string(&item.as_ref()?.expr)).collect()
}

fn read_export_name(name: &ast::ModuleExportName) -> Option<&str> {
    match name {
        ast::ModuleExportName::Ident(name) => Some(&name.sym),
        ast::ModuleExportName::Str(name) => name.value.as_str(),
    }
}

/// Matches `receiver.method(…)` and `receiver.type<T>().method(…)`. Returns the receiver, the method and the argument.
fn split_method_call(expr: &Expr) -> Option<(&str, &str, Option<&Expr>)> {
    let call = expr.as_call()?;
    let callee = call.callee.as_expr()?.as_member()?;
    let receiver = match split_method_call(&callee.obj) {
        Some((receiver, "type", None)) => receiver,
        _ => &callee.obj.as_ident()?.sym,
    };
    Some((receiver, &callee.prop.as_ident()?.sym, call.args.first().map(|argument| &*argument.expr)))
}

impl<'a> CsfFile<'a> {
    pub fn parse(file: &'a SourceFile) -> Self {
        let mut csf = Self { file, meta: None, is_factory: false, stories: IndexMap::new() };
        for (item, declarations) in file.list_declaring_items() {
            let module_decl = item.as_module_decl();
            let is_exported = module_decl.is_some_and(ast::ModuleDecl::is_export_decl);
            for (name, declaration) in declarations {
                csf.add_declaration(name, declaration, is_exported);
            }
            if let Some(export) =
                module_decl.and_then(ast::ModuleDecl::as_export_named).filter(|export| !export.type_only)
            {
                for specifier in export.specifiers.iter().filter_map(|specifier| specifier.as_named()) {
                    csf.add_export_specifier(specifier, export.src.is_some());
                }
            }
        }
        if let Some(order) = csf.find_initializer("__namedExportsOrder").and_then(read_strings) {
            let order: indexmap::IndexSet<String> = order.into_iter().collect();
            csf.stories.sort_by_cached_key(|name, _| order.get_index_of(*name));
        }
        csf
    }

    fn find_initializer(&self, name: &str) -> Option<&'a Expr> {
        self.file.find_declarations(name).into_iter().find_map(|declaration| match declaration {
            Declaration::Variable(ast::VarDeclarator { name: ast::Pat::Ident(_), init: Some(init), .. }) => {
                Some(strip_parens_and_assertions(init))
            }
            _ => None,
        })
    }

    /// Returns the initializer if `expr` is a top-level variable, and otherwise `expr`.
    fn unwrap_initializer(&self, expr: &'a Expr) -> &'a Expr {
        let expr = strip_parens_and_assertions(expr);
        expr.as_ident().and_then(|name| self.find_initializer(&name.sym)).unwrap_or(expr)
    }

    fn read_annotations(&self, expr: &'a Expr) -> Option<Annotations<'a>> {
        let read_key = |key: &'a ast::PropName| match key {
            ast::PropName::Ident(name) => Some(name.sym.as_str()),
            key => key.as_str()?.value.as_str(),
        };
        let properties = strip_parens_and_assertions(expr).as_object()?.props.iter();
        let annotations = properties.filter_map(|property| match &**property.as_prop()? {
            ast::Prop::KeyValue(pair) => Some((read_key(&pair.key)?, Some(&*pair.value))),
            // A story's `name` must be written as a literal.
            ast::Prop::Shorthand(name) => {
                Some((name.sym.as_str(), self.find_initializer(&name.sym).filter(|_| name.sym != "name")))
            }
            ast::Prop::Method(method) => Some((read_key(&method.key)?, None)),
            _ => None,
        });
        Some(annotations.collect())
    }

    fn add_declaration(&mut self, name: &'a str, declaration: Declaration<'a>, is_exported: bool) {
        match declaration {
            Declaration::Expr(expr) if !self.is_factory => {
                self.meta = self.read_annotations(self.unwrap_initializer(expr))
            }
            Declaration::Function(_) if is_exported => self.add_story(name, None),
            Declaration::Variable(ast::VarDeclarator { name: ast::Pat::Ident(_), init, .. }) => {
                let init = init.as_deref().map(strip_parens_and_assertions);
                match init.and_then(split_method_call) {
                    Some((preview, "meta", argument)) if self.file.module.get_import(&preview.into()).is_some() => {
                        let annotations =
                            argument.and_then(|argument| self.read_annotations(self.unwrap_initializer(argument)));
                        (self.meta, self.is_factory) = (Some(annotations.unwrap_or_default()), true);
                    }
                    _ if is_exported && name != "__namedExportsOrder" => self.add_story(name, init),
                    _ => {}
                }
            }
            Declaration::Member(key, value) if let Some(story) = self.stories.get_mut(name) => {
                story.annotations.insert(key, Some(value));
                story.name = read_string(value).filter(|_| key == "storyName").or(story.name.take());
            }
            _ => {}
        }
    }

    fn add_export_specifier(&mut self, specifier: &'a ast::ExportNamedSpecifier, is_reexport: bool) -> Option<()> {
        let local_name = read_export_name(&specifier.orig).filter(|_| !specifier.is_type_only)?;
        let export_name = specifier.exported.as_ref().map_or(Some(local_name), read_export_name)?;
        let value = self.find_initializer(local_name).filter(|_| !is_reexport);
        if export_name == "default" {
            self.meta = self.read_annotations(value?).or(self.meta.take());
        } else if is_reexport || self.file.module.get_import(&local_name.into()).is_some() {
            self.stories.insert(export_name, CsfStory::default());
        } else {
            self.add_story(export_name, value);
        }
        Some(())
    }

    /// Returns `None` if `value` is not a story, because the file uses factories and `value` is not made by one.
    fn read_story(&self, value: Option<&'a Expr>) -> Option<CsfStory<'a>> {
        let (object, parent_name) = match value.and_then(split_method_call) {
            Some((_, "story", argument)) => (argument, None),
            Some((parent_name, "extend", argument)) => (argument, Some(parent_name)),
            _ if self.is_factory => return None,
            _ => (value, None),
        };
        let annotations = object.and_then(|object| self.read_annotations(object)).unwrap_or_default();
        let name = annotations.get("name").and_then(|name| read_string((*name)?));
        Some(CsfStory { name, annotations, parent_name })
    }

    fn add_story(&mut self, export_name: &'a str, value: Option<&'a Expr>) {
        self.stories.extend(self.read_story(value).map(|story| (export_name, story)));
    }

    /// Whether the meta has the property `key`, or may have it because it is not an object literal.
    pub fn may_have_meta_field(&self, key: &str) -> bool {
        self.meta.as_ref().is_none_or(|meta| meta.contains_key(key))
    }

    pub fn has_literal_meta(&self) -> bool {
        self.meta.is_some()
    }

    fn get_meta_field(&self, key: &str) -> Option<&'a Expr> {
        Some(self.unwrap_initializer((*self.meta.as_ref()?.get(key)?)?))
    }

    pub fn read_meta_string(&self, key: &str) -> Option<String> {
        read_string(self.get_meta_field(key)?)
    }

    pub fn read_meta_strings(&self, key: &str) -> Option<Vec<String>> {
        read_strings(self.get_meta_field(key)?)
    }

    /// Returns the source and the flags of the meta's field `key`, if it is a regular expression or a string.
    pub fn read_meta_pattern(&self, key: &str) -> Option<(String, &'a str)> {
        let field = self.get_meta_field(key)?;
        match field.as_lit()?.as_regex() {
            Some(regex) => Some((regex.exp.to_string(), regex.flags.as_str())),
            None => Some((read_string(field)?, "")),
        }
    }

    /// Returns `parameters.__id`, which replaces the derived id.
    pub fn read_story_id(&self, story: &CsfStory<'a>) -> Option<String> {
        read_string((*self.read_annotations((*story.annotations.get("parameters")?)?)?.get("__id")?)?)
    }

    /// Returns the tags of the stories that `story` extends, then its own, then `play-fn` if one has a play function.
    pub fn read_story_tags(&self, story: &CsfStory<'a>) -> Vec<String> {
        let read_parent = |child: &CsfStory<'a>| {
            self.read_story(Some(self.unwrap_initializer(self.find_initializer(child.parent_name?)?)))
        };
        let ancestors: Vec<_> = std::iter::successors(read_parent(story), read_parent).take(MAX_EXTEND_DEPTH).collect();
        let lineage = || ancestors.iter().rev().chain([story]);
        let tags =
            lineage().filter_map(|story| read_strings(self.unwrap_initializer((*story.annotations.get("tags")?)?)));
        let has_play = lineage().any(|story| story.annotations.contains_key("play"));
        tags.flatten().chain(has_play.then(|| super::PLAY_TAG.to_owned())).collect()
    }
}
