//! Matches an element of an Angular template to its directives, and merges their contracts.

use storybook_frameworks::{DirectiveScope, Element, Selector, is_built_in_tag};
use storybook_model::{Component, Framework, PropCompleteness, PropGroup, PropGroupKind, PropKind};

use crate::ComponentIndex;

/// The properties of `HTMLElement` that Angular's DOM schema lets a template bind, other than `aria*` and handlers.
const DOM_PROPERTIES: &str = "accessKey autocapitalize autofocus classList className contentEditable dir draggable \
    elementTiming enterKeyHint hidden id inert inputMode lang nonce outerHTML outerText part popover role scrollLeft \
    scrollTop spellcheck tabIndex tabindex title translate virtualKeyboardPolicy";
/// The prefixes of the SVG and MathML tags that have a hyphen.
const FOREIGN_TAG_PREFIXES: [&str; 4] = ["annotation-xml", "color-profile", "font-face", "missing-glyph"];

pub struct MatchedDirectives<'a> {
    element: &'a Element,
    /// Each directive, with the item of its selector list that matches.
    matches: Vec<(&'a Selector, &'a Component)>,
    /// The tag is not a standard one, and the compiler applies exactly the directives of `matches`.
    is_exhaustive: bool,
    /// The compiler knows no such element. `matches` then has the design system's directives for it.
    pub is_tag_rejected: bool,
}

fn has_custom_tag(element: &Element) -> bool {
    element.name.contains('-')
        && !is_built_in_tag(&element.name)
        && !FOREIGN_TAG_PREFIXES.iter().any(|prefix| element.name.starts_with(prefix))
}

fn match_scope<'a>(scope: &'a DirectiveScope, element: &Element) -> Vec<(&'a Selector, &'a Component)> {
    let match_directive = |(selectors, directive): &'a (Vec<Selector>, Component)| {
        Some((selectors.iter().find(|selector| selector.matches(element))?, directive))
    };
    scope.directives.iter().filter_map(match_directive).collect()
}

fn is_installed(directive: &Component) -> bool {
    directive.identity.as_ref().is_some_and(|identity| identity.contains("/node_modules/"))
}

impl<'a> MatchedDirectives<'a> {
    pub fn new(element: &'a Element, index: &'a ComponentIndex, scopes: &'a [DirectiveScope]) -> Self {
        let scope = scopes.iter().find(|scope| scope.range.contains(&element.range.start));
        let mut matches = scope.map(|scope| match_scope(scope, element)).unwrap_or_default();
        let mut indexed: Vec<_> = index.match_directives(element).collect();
        let (is_complete, is_custom) = (scope.is_some_and(|scope| scope.is_complete), has_custom_tag(element));
        let is_imported = !matches.is_empty();
        // An `<a routerLink="/">` is not an element of the design system.
        let is_standard = !is_custom && indexed.is_empty() && !element.has_selector_attribute();
        if is_standard && matches.iter().all(|(_, directive)| is_installed(directive)) {
            matches.clear();
        }
        if !is_complete || !is_imported {
            indexed.retain(|(_, directive)| matches.iter().all(|(_, other)| other.selector != directive.selector));
            matches.append(&mut indexed);
        }
        let is_decided = is_complete && is_custom && !element.has_spread;
        Self { element, matches, is_exhaustive: is_decided && is_imported, is_tag_rejected: is_decided && !is_imported }
    }

    pub fn is_empty(&self) -> bool {
        self.matches.is_empty()
    }

    pub fn list_directives(&self) -> impl Iterator<Item = &'a Component> {
        self.matches.iter().map(|(_, directive)| *directive)
    }

    /// One contract with the inputs and outputs of all the directives. It has a DOM group if it lists every name that
    /// the element can bind.
    pub fn merge_contracts(&self) -> Component {
        let completeness =
            self.list_directives().map(|directive| directive.prop_completeness).min().unwrap_or_default();
        let mut merged =
            Component { framework: Some(Framework::Angular), prop_completeness: completeness, ..Component::default() };
        for (selector, directive) in &self.matches {
            merged.props.extend(directive.props.iter().filter(|prop| prop.kind != Some(PropKind::Control)).cloned());
            merged.undocumented_props.extend(directive.undocumented_props.iter().cloned());
            let selector_names = selector.list_attribute_names().filter(|_| completeness != PropCompleteness::Unknown);
            merged.undocumented_props.extend(selector_names.map(str::to_owned));
        }
        let is_closed = |directive: &Component| directive.prop_completeness == PropCompleteness::Closed;
        if self.is_exhaustive && self.list_directives().all(is_closed) {
            let written_names = self.element.attributes.iter().map(|attribute| attribute.name.as_str());
            let aria_names = written_names.filter(|name| name.starts_with("aria"));
            let prop_names = DOM_PROPERTIES.split(' ').chain(aria_names).map(str::to_owned).collect();
            merged.prop_groups.push(PropGroup { name: "HTMLElement".into(), kind: PropGroupKind::Dom, prop_names });
        }
        merged
    }
}
