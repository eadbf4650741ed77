//! Extracts the elements of a markup file, bound to the imports of its scripts.

use storybook_frameworks::{Framework, React, ScriptElements, add_inline_templates, add_template_elements};
use storybook_syntax::{Dialect, Snippet, Template, TemplateDialect, TemplateNode};

pub fn extract_script_elements(snippet: &Snippet, code: &str) -> ScriptElements {
    let mut script = React.extract_elements(snippet);
    add_inline_templates(&mut script, snippet, code);
    script
}

fn is_javascript(node: &TemplateNode<'_>) -> bool {
    node.name == "script"
        && node.get_attribute("type").is_none_or(|media_type| media_type == "module" || media_type.ends_with("script"))
}

pub fn extract_elements(code: &str, dialect: TemplateDialect) -> ScriptElements {
    let template = Template::parse(code, dialect);
    let is_component_file = matches!(dialect, TemplateDialect::Vue | TemplateDialect::Svelte | TemplateDialect::Astro);
    // The scripts of an Astro component run in the browser, and its template cannot refer to their imports.
    let is_in_scope = |node: &&TemplateNode<'_>| {
        is_javascript(node) && dialect != TemplateDialect::Astro && (node.parent.is_none() || !is_component_file)
    };
    let scripts: Vec<_> = template.nodes.iter().filter(is_in_scope).collect();
    let has_jsx =
        scripts.iter().any(|node| node.get_attribute("lang").is_some_and(|language| language.ends_with("sx")));
    let ranges = template.front_matter.iter().chain(scripts.iter().map(|node| &node.content_range));
    let text = template.isolate_scripts(ranges.cloned());
    let mut script = match Snippet::parse(&text, if has_jsx { Dialect::Tsx } else { Dialect::Ts }) {
        Ok(snippet) => extract_script_elements(&snippet, &text),
        // Without the imports, any tag may be a local component.
        Err(_) if is_component_file => {
            return ScriptElements { has_unparsed_template: true, ..ScriptElements::default() };
        }
        Err(_) => ScriptElements { has_unparsed_template: text.contains("html`"), ..ScriptElements::default() },
    };
    add_template_elements(&mut script, &template, dialect, 0);
    script
}
