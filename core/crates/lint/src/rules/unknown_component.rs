use std::ops::Range;

use storybook_frameworks::{Binding, Element, Import};
use storybook_model::{Exports, find_nearest_name, get_root_identifier};

use super::RuleDefinition;
use super::unknown_prop::{is_likely_typo, is_typo_of};
use crate::element_tree::{ElementTree, Node};
use crate::{ComponentIndex, Diagnostic, Fix, Preset, Rule, Severity, TagReplacement, edits};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Recommended,
    severity: Severity::Error,
    summary: "A component, part or other export that the design system does not have.",
    documentation: r#"Reports a tag that is imported from the design system, which has no component or part of that name. It is a warning
where only stories are known, and not the package's exports. Where the exports are certain, it also reports any other
imported name that is not among them, such as an icon that is passed as a prop.

```tsx
import { Buton } from "@acme/ui";
<Buton />; // Did you mean Button?
```"#,
};

/// `correction` is the edit that writes `nearest_tag`.
fn build_diagnostic(node: Node<'_>, message: String, nearest_tag: Option<&str>, correction: Option<Fix>) -> Diagnostic {
    let replacement = nearest_tag.zip(correction).map(|(tag, correction)| TagReplacement {
        element_index: node.index,
        tag: tag.to_owned(),
        correction: Some(correction),
    });
    Diagnostic { replacement, ..Diagnostic::new(Rule::UnknownComponent, node.element.range.clone(), message) }
        .with_suggestion(nearest_tag.map(|tag| format!("Did you mean {tag}?")))
}

/// Makes the import of the tag of `node` bind the export `name`.
fn correct_root(node: Node<'_>, name: &str) -> Option<Fix> {
    let Binding::Imported(import_index) = node.element.binding else { return None };
    let (code, script) = (node.tree.code, node.tree.script);
    let import = &script.imports[import_index];
    match import.name {
        Some(_) => edits::rename_import(code, script, import, name),
        None => correct_segment(node, get_root_identifier(&node.element.name), name),
    }
}

/// Replaces the member `written_name` in the tag of `node`. `None` if an alias hides it.
fn correct_segment(node: Node<'_>, written_name: &str, name: &str) -> Option<Fix> {
    let (tag, member) = (&node.element.tag, format!(".{written_name}"));
    tag.contains(&member).then(|| edits::replace_tag(node.element, &tag.replacen(&member, &format!(".{name}"), 1)))
}

fn find_nearest_tag<'a>(element: &Element, index: &'a ComponentIndex) -> Option<&'a str> {
    find_nearest_name(&element.name, index.list_tags())
}

/// For a module whose exports are not known.
pub fn check_against_stories(node: Node<'_>, index: &ComponentIndex) -> Option<Diagnostic> {
    let element = node.element;
    if index.may_have_tag(&element.name) {
        return None;
    }
    let message = format!("{} is not in this Storybook, and no story uses it", element.name);
    let nearest_tag = find_nearest_tag(element, index);
    let correction = nearest_tag.filter(|tag| !tag.contains('.')).and_then(|tag| correct_root(node, tag));
    Some(build_diagnostic(node, message, nearest_tag, correction).downgrade_if_uncertain(false))
}

/// The known tag that differs from `name` by one transposition or one doubled letter.
fn find_intended_tag(name: &str, index: &ComponentIndex) -> Option<String> {
    let typos = index.list_tags().filter(|tag| is_typo_of(name, tag) || is_typo_of(tag, name));
    typos.min().filter(|_| !index.may_have_tag(name)).map(str::to_owned)
}

/// The known tag with the same prefix that `tag`, such as `acme-buton`, is a typo of.
fn find_intended_prefixed_tag(tag: &str, index: &ComponentIndex) -> Option<String> {
    let (prefix, name) = tag.split_once('-').filter(|_| !index.is_partial)?;
    let selector_tags =
        index.selectors.iter().flat_map(|(selectors, _)| selectors).filter_map(|selector| selector.tag.as_deref());
    let names: Vec<&str> =
        index.list_tags().chain(selector_tags).filter_map(|tag| tag.strip_prefix(prefix)?.strip_prefix('-')).collect();
    // A plural, such as `acme-tabs` for `acme-tab`, is likely to be a component that has no story.
    let is_typo = |known: &&&str| {
        (is_typo_of(name, known) || is_likely_typo(name, known))
            && name.trim_end_matches('s') != known.trim_end_matches('s')
    };
    Some(format!("{prefix}-{}", names.iter().filter(is_typo).min().filter(|_| !names.contains(&name))?))
}

/// Reports a tag without an import that is a typo of a known tag.
pub fn check_global_tag(node: Node<'_>, index: &ComponentIndex) -> Option<Diagnostic> {
    let element = node.element;
    let nearest_tag = match element.name.contains('-') {
        true => find_intended_prefixed_tag(&element.name, index)?,
        false => find_intended_tag(&element.name, index).filter(|_| node.get_import().is_none())?,
    };
    let message = format!("The design system has no component {}", element.name);
    let diagnostic = Diagnostic::new(Rule::UnknownComponent, element.range.clone(), message)
        .with_suggestion(Some(format!("Did you mean {nearest_tag}?")))
        .with_fixes([edits::replace_tag(element, &nearest_tag)]);
    Some(diagnostic.downgrade_if_uncertain(false))
}

/// Reports a tag of an Angular template that no directive in the scope of its component matches.
pub fn build_scope_diagnostic(node: Node<'_>, index: &ComponentIndex) -> Diagnostic {
    let element = node.element;
    let message = format!("The template's component imports no component or directive that matches {}", element.name);
    let diagnostic = Diagnostic::new(Rule::UnknownComponent, element.range.clone(), message);
    let class_name = index.match_directives(element).find_map(|(_, directive)| directive.get_class_name());
    match (class_name, find_intended_prefixed_tag(&element.name, index)) {
        (Some(name), _) => diagnostic.with_suggestion(Some(format!("Add {name} or its NgModule to imports"))),
        (None, Some(tag)) => diagnostic
            .with_suggestion(Some(format!("Did you mean {tag}?")))
            .with_fixes([edits::replace_tag(element, &tag)]),
        (None, None) => diagnostic,
    }
}

/// Checks `List` of `<Tabs.List>`, where `parts` are the members of `Tabs`.
pub fn check_part(node: Node<'_>, parts: &[String]) -> Option<Diagnostic> {
    let mut segments = node.element.name.split('.');
    let (root, part) = (segments.next()?, segments.next()?);
    if parts.iter().any(|part_name| part_name == part) {
        return None;
    }
    let nearest_part = find_nearest_name(part, parts.iter().map(String::as_str));
    let correction = nearest_part.and_then(|nearest_part| correct_segment(node, part, nearest_part));
    let nearest_tag = nearest_part.map(|nearest_part| format!("{root}.{nearest_part}"));
    Some(build_diagnostic(node, format!("{root} has no part {part}"), nearest_tag.as_deref(), correction))
}

/// The export of `module` that is nearest to `name`, or else the nearest tag.
fn find_nearest_export<'a>(name: &str, module: Option<&'a Exports>, index: &'a ComponentIndex) -> Option<&'a str> {
    let exported_names = module.into_iter().flat_map(|module| &module.names).map(String::as_str);
    // Names are compared without case, so `toast` would be the nearest to `Toast`.
    let is_capitalized = |name: &str| name.starts_with(char::is_uppercase);
    find_nearest_name(name, exported_names.filter(|other| is_capitalized(other) == is_capitalized(name)))
        .or_else(|| find_nearest_name(name, index.list_tags().filter(|tag| *tag != name)))
}

/// `module` holds the exports of the module of `import`, which lack the tag of `node`.
pub fn build_missing_export(
    node: Node<'_>,
    import: &Import,
    module: Option<&Exports>,
    index: &ComponentIndex,
) -> Diagnostic {
    let root = get_root_identifier(&node.element.name);
    let message = format!("{} has no component {root}", import.specifier);
    let nearest_name = find_nearest_export(root, module, index);
    let correction = nearest_name.filter(|name| is_exported(module, name)).and_then(|name| correct_root(node, name));
    let nearest_tag = nearest_name.map(|name| format!("{name}{}", &node.element.name[root.len()..]));
    build_diagnostic(node, message, nearest_tag.as_deref(), correction)
}

fn is_exported(module: Option<&Exports>, name: &str) -> bool {
    module.is_some_and(|module| module.names.contains(name))
}

/// Like `build_missing_name`, with the edit that corrects `import`.
pub fn build_missing_import(
    tree: &ElementTree<'_>,
    name: &str,
    import: &Import,
    module: Option<&Exports>,
    index: &ComponentIndex,
) -> Diagnostic {
    let nearest_name = find_nearest_export(name, module, index).filter(|name| is_exported(module, name));
    let fix = nearest_name.and_then(|name| edits::rename_import(tree.code, tree.script, import, name));
    build_missing_name(name, import.range.clone(), import, module, index).with_fixes(fix)
}

/// Like `build_missing_export`, for a `name` that is not used as a tag.
pub fn build_missing_name(
    name: &str,
    range: Range<usize>,
    import: &Import,
    module: Option<&Exports>,
    index: &ComponentIndex,
) -> Diagnostic {
    Diagnostic::new(Rule::UnknownComponent, range, format!("{} does not export {name}", import.specifier))
        .with_suggestion(find_nearest_export(name, module, index).map(|name| format!("Did you mean {name}?")))
}

#[cfg(test)]
mod tests {
    use crate::Rule::UnknownComponent;
    use crate::testing::TSX;

    #[test]
    fn a_typo_without_an_import_is_a_warning() {
        crate::testing::ELEMENTS.assert_suggests(UnknownComponent, &[("<Buton>Save</Buton>", "<Button>Save</Button>")]);
    }

    #[test]
    fn passes() {
        TSX.assert_clean(&[
            r#"import { Chart } from "@acme/ui/chart"; <Chart />"#,
            r#"import { Buton } from "another-kit"; <Buton />"#,
            r#"import UI, { Button, type Shape } from "@acme/ui"; use(UI, Button, Button.displayName)"#,
            r#"import Logo from "@acme/ui/logo.svg"; import { de } from "@acme/ui/locale"; use(Logo, de)"#,
            r#"import * as UI from "@acme/ui"; use(UI.Button, (UI as any).Beta)"#,
        ]);
    }

    #[test]
    fn suggests_the_nearest_name() {
        let cases = [
            ("Buton", "<Buton>Save</Buton>", "Button", "<Button>Save</Button>"),
            ("Buton", "<Buton as-child={Buton} />", "Button as Buton", "<Buton as-child={Buton} />"),
            ("Buton as Action", "<Action />", "Button as Action", "<Action />"),
            ("Tabs", r#"<Tabs.Lists label="a" />"#, "Tabs", r#"<Tabs.List label="a" />"#),
            ("Inputt", "use(Inputt)", "Input as Inputt", "use(Inputt)"),
        ];
        let format_file = |binding: &str, code: &str| format!("import {{ {binding} }} from '@acme/ui'; {code}");
        for (binding, code, expected_binding, expected_code) in cases {
            let expected = format_file(expected_binding, expected_code);
            TSX.assert_suggests(UnknownComponent, &[(&format_file(binding, code), &expected)]);
        }
        TSX.assert_reports_without_fix(UnknownComponent, &[(&format_file("Headng", "<Headng />"), "Heading")]);
    }

    #[test]
    fn fails() {
        TSX.assert_reports(
            UnknownComponent,
            &[
                (r#"import { Buton } from "@acme/ui"; <Buton />"#, "Did you mean Button?"),
                (r#"import { Tabs } from "@acme/ui"; <Tabs.Lists />"#, "Did you mean Tabs.List?"),
                (r#"import { Tabs } from "@acme/ui"; const { Lists } = Tabs; <Lists />"#, "Tabs has no part Lists"),
                (r#"import { Inputt as Icon } from "@acme/ui"; <Menu icon={Icon} />"#, "Did you mean Input?"),
                (r#"import { useToast } from "@acme/ui";"#, "@acme/ui does not export useToast"),
                (r#"import type { Shapes } from "@acme/ui";"#, "Did you mean Shape?"),
                (r#"import SaveIcon from "@acme/ui/SaveIcon"; use(SaveIcon)"#, "does not export SaveIcon"),
                (r#"import * as UI from "@acme/ui"; use(UI.SaveIcon)"#, "does not export SaveIcon"),
            ],
        );
    }
}
