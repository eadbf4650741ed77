//! Finds the templates inside a script: Lit's `html` tag, and the `template` option of Angular and Vue.

use std::ops::Range;

use storybook_syntax::{Snippet, Template, TemplateDialect, find_root_identifier};
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use super::{add_template_elements, detect_dialect, to_pascal_case};
use crate::ScriptElements;
use crate::syntax_nodes::get_key;

/// A longer substitution is masked, since only short ones are literals.
const MAX_SUBSTITUTION_BYTES: usize = 200;

struct TemplateCollector<'a> {
    code: &'a str,
    snippet: &'a Snippet,
    script: &'a mut ScriptElements,
    /// The text, the offset and the dialect of each template.
    templates: Vec<(String, usize, TemplateDialect)>,
}

/// Adds to `script` the components that `snippet` registers, and the elements of its templates. `code` is its text.
pub fn add_inline_templates(script: &mut ScriptElements, snippet: &Snippet, code: &str) {
    if !["html`", "template", "components"].iter().any(|marker| storybook_syntax::contains_substring(code, marker)) {
        return;
    }
    let mut collector = TemplateCollector { code, snippet, script, templates: Vec::new() };
    snippet.module.visit_with(&mut collector);
    for (text, base, dialect) in collector.templates {
        add_template_elements(script, &Template::parse(&text, dialect), dialect, base);
    }
}

impl TemplateCollector<'_> {
    fn get_code(&self, range: Range<usize>) -> &str {
        self.code.get(range).unwrap_or_default()
    }

    /// The text of `template` as written, and its offset. The code of a substitution is replaced with underscores,
    /// unless `keeps_literals` is set and the code may be a literal.
    fn mask_substitutions(&self, template: &ast::Tpl, keeps_literals: bool) -> (String, usize) {
        let (base, mut text) = (self.snippet.to_range(template.span).start + 1, String::new());
        for range in template.quasis.iter().map(|quasi| self.snippet.to_range(quasi.span)) {
            match self.get_code(base + text.len()..range.start) {
                "" => {}
                code if keeps_literals && code.len() < MAX_SUBSTITUTION_BYTES && !code.contains(['`', '/']) => {
                    text.push_str(code)
                }
                code => text.push_str(&format!("${{{}}}", "_".repeat(code.len().saturating_sub("${}".len())))),
            }
            text.push_str(self.get_code(range));
        }
        (text, base)
    }

    fn imports_package(&self, is_match: fn(&str) -> bool) -> bool {
        self.script.imports.iter().any(|import| is_match(&import.specifier))
    }

    fn add_template_option(&mut self, value: &ast::Expr) {
        let (text, base) = match value {
            ast::Expr::Tpl(template) => self.mask_substitutions(template, false),
            ast::Expr::Lit(ast::Lit::Str(literal)) => {
                let range = self.snippet.to_range(literal.span);
                (self.get_code(range.start + 1..range.end.saturating_sub(1)).to_owned(), range.start + 1)
            }
            _ => return,
        };
        let dialect = match detect_dialect(&text) {
            _ if !text.contains('<') => return,
            _ if self.imports_package(|specifier| specifier.contains("angular")) => TemplateDialect::Angular,
            _ if self.imports_package(|specifier| specifier.contains("vue")) => TemplateDialect::Vue,
            Some(dialect @ (TemplateDialect::Vue | TemplateDialect::Angular)) => dialect,
            _ if !self.script.registered_components.is_empty() => TemplateDialect::Vue,
            _ => TemplateDialect::Html,
        };
        // The parser does not decode the escape sequences of a script, which would shift offsets.
        if ["\\\"", "\\'", "\\n"].iter().any(|escape| text.contains(escape)) && value.is_lit() {
            self.script.has_unparsed_template |= dialect != TemplateDialect::Html;
        } else {
            self.templates.push((text, base, dialect));
        }
    }

    /// Reads Vue's `components: { Tag: Variable }`.
    fn add_registrations(&mut self, components: &ast::ObjectLit) {
        for prop in components.props.iter().filter_map(|field| field.as_prop()) {
            let (tag, variable) = match &**prop {
                ast::Prop::Shorthand(name) => (name.sym.as_str(), name.sym.as_str()),
                ast::Prop::KeyValue(pair) if let Some(tag) = get_key(&pair.key) => {
                    (tag, pair.value.as_ident().map_or("", |name| name.sym.as_str()))
                }
                _ => continue,
            };
            self.script.registered_components.insert(to_pascal_case(tag), variable.to_owned());
        }
    }
}

impl Visit for TemplateCollector<'_> {
    fn visit_tagged_tpl(&mut self, tagged: &ast::TaggedTpl) {
        if find_root_identifier(&tagged.tag).is_some_and(|root| root.sym == "html") {
            let (text, base) = self.mask_substitutions(&tagged.tpl, true);
            self.templates.push((text, base, TemplateDialect::Lit));
        }
        tagged.visit_children_with(self);
    }

    fn visit_key_value_prop(&mut self, pair: &ast::KeyValueProp) {
        match (get_key(&pair.key), &*pair.value) {
            (Some("template"), value) => self.add_template_option(value),
            (Some("components"), ast::Expr::Object(components)) => self.add_registrations(components),
            _ => {}
        }
        pair.visit_children_with(self);
    }

    fn visit_ts_type(&mut self, _: &ast::TsType) {}
}
