use std::ops::Range;

use storybook_frameworks::{
    Attribute, AttributeKind, Framework, Rendering, STYLE_ATTRIBUTES, ValueTree, VariantClasses,
    format_template_attribute,
};
use storybook_model::{SortExt, format_truncated_list, format_unquoted, is_listed};
use storybook_syntax::css::{self, Statement};
use storybook_tokens::{ClassParts, find_utility_property};

use super::RuleDefinition;
use crate::analysis::{Styling, to_css_property};
use crate::appearance::Appearance;
use crate::class_checker::ClassStatus;
use crate::element_tree::{Node, ResolvedComponent};
use crate::roles::find_role;
use crate::{Diagnostic, Edit, FileContext, Fix, Preset, Rule, Severity};

pub const DEFINITION: RuleDefinition = RuleDefinition {
    preset: Preset::Strict,
    severity: Severity::Warning,
    summary: "A class or a style that overrides a component's appearance.",
    documentation: r#"Reports each Tailwind class in `className`, and each property in `style`, `sx` or `css`, that sets a design system
component's color, typography, spacing, shape, effects or motion. It names the `cva` or `tv` variant that has the class, or
the option that is named like the color.

```tsx
<Button className="mt-4 bg-danger" /> // Use variant="danger"
```

Layout is allowed: margin, size, position, alignment, and a gap on a container that sets none itself. Icons, headless
primitives, and components that only lay out their children, such as `Box` and `Stack`, have no appearance to override.
[`components`](check.md#config) states what each component allows, and the team's own message."#,
};

const MAX_LISTED_OPTIONS: usize = 8;
/// Components that exist to be styled by their caller.
const UNSTYLED_COMPONENTS: &str = "AspectRatio ButtonBase Form Image Slot UnstyledButton View";

/// A class, or a key of a style object.
struct Override<'a> {
    range: Range<usize>,
    /// The class or the key, as written.
    name: &'a str,
    /// In kebab case. Empty for a class that is not a known utility.
    property: String,
    /// The class, or the literal value of the key.
    value: &'a str,
    is_class: bool,
}

fn find_class_property(class: &str) -> &str {
    let utility = ClassParts::parse(class).utility;
    let arbitrary_property = utility.strip_prefix('[').and_then(|declaration| declaration.split_once(':'));
    arbitrary_property.map(|(property, _)| property).or_else(|| find_utility_property(class)).unwrap_or_default()
}

fn collect_object_keys<'a>(value: &'a ValueTree, overrides: &mut Vec<Override<'a>>) {
    let ValueTree::Object { entries, .. } = value else {
        return value.list_children().for_each(|child| collect_object_keys(child, overrides));
    };
    for entry in entries {
        // A pseudo-element is another box, and a key that is not a property is a selector or a condition.
        if entry.key.starts_with("--") || ["before", "after", "scrollbar"].iter().any(|name| entry.key.contains(name)) {
            continue;
        }
        if !entry.key.chars().all(|c| c.is_alphabetic() || c == '-') || is_listed("xs sm md lg xl base", &entry.key) {
            collect_object_keys(&entry.value, overrides);
            continue;
        }
        let value = if let ValueTree::Literal { value, .. } = &entry.value { value.as_str() } else { None };
        overrides.push(Override {
            range: entry.key_range.clone(),
            name: &entry.key,
            property: to_css_property(&entry.key),
            value: value.unwrap_or_default(),
            is_class: false,
        });
    }
}

/// Collects the properties of `style="color: red"`.
fn collect_declarations<'a>(node: Node<'a>, attribute: &Attribute, overrides: &mut Vec<Override<'a>>) {
    let (code, mut searched_end) = (node.get_attribute_code(attribute), attribute.name.len());
    css::walk_statements(node.find_string(&attribute.name).unwrap_or_default(), &mut |_, statement| {
        if let Statement::Declaration { property, .. } = statement
            && let Some(offset) = code.get(searched_end..).and_then(|rest| rest.find(property))
            && !property.starts_with("--")
        {
            let start = searched_end + offset;
            searched_end = start + property.len();
            let range = attribute.range.start + start..attribute.range.start + searched_end;
            let name = &code[start..searched_end];
            overrides.push(Override { range, name, property: name.to_lowercase(), value: "", is_class: false });
        }
    });
}

pub struct RestyleChecker<'a> {
    framework: &'a dyn Framework,
    context: &'a FileContext,
    /// The ranges of the file's static classes, sorted.
    class_ranges: Vec<Range<usize>>,
}

impl<'c> RestyleChecker<'c> {
    pub fn new(framework: &'c dyn Framework, context: &'c FileContext, styling: &Styling) -> Self {
        let mut class_ranges: Vec<_> = styling.class_names.iter().map(|name| name.range.clone()).collect();
        class_ranges.stable_sort_by_key(|range| range.start);
        Self { framework, context, class_ranges }
    }

    fn list_overrides<'a>(&self, node: Node<'a>) -> Vec<Override<'a>> {
        let mut overrides = Vec::new();
        for attribute in
            node.element.attributes.iter().filter(|attribute| STYLE_ATTRIBUTES.contains(&attribute.name.as_str()))
        {
            if attribute.name.starts_with("class") {
                let following = &self.class_ranges
                    [self.class_ranges.partition_point(|range| range.start < attribute.range.start)..];
                overrides.extend(following.iter().take_while(|range| range.end <= attribute.range.end).filter_map(
                    |range| {
                        let class = node.tree.code.get(range.clone())?;
                        let property = find_class_property(class).to_owned();
                        Some(Override { range: range.clone(), name: class, property, value: class, is_class: true })
                    },
                ));
            } else {
                collect_declarations(node, attribute, &mut overrides);
                attribute.value_tree.iter().for_each(|value| collect_object_keys(value, &mut overrides));
            }
        }
        overrides
    }

    pub fn check_element(&self, node: Node<'_>, diagnostics: &mut Vec<Diagnostic>) {
        let Some(resolved) = node.component.filter(|_| node.element.has_style_attribute()) else { return };
        let is_unstyled = node.is_layout()
            || node.is_icon()
            || resolved.name.ends_with("Logo")
            || is_listed(UNSTYLED_COMPONENTS, &resolved.name)
            || resolved.rendering.is_some_and(|rendering| rendering.is_unstyled || has_only_layout(rendering));
        // The design system may define one component by styling another.
        let is_definition = self.context.is_design_system_source && node.element.has_spread;
        let (policy, overrides) = (self.context.rule_settings.find_policy(&resolved.tag), self.list_overrides(node));
        let classes: Vec<&str> = overrides.iter().filter(|item| item.is_class).map(|item| item.name).collect();
        let variants = list_matching_variants(node, resolved, &classes);
        let has_effect = |item: &&Override<'_>| !has_own_class(node, resolved, item.name) && !self.lacks_css(item);
        for item in overrides.iter().filter(|_| !is_definition).filter(has_effect) {
            let appearance = Appearance::from_property(&item.property);
            let category = appearance.map_or("layout", Appearance::as_str);
            let utility = ClassParts::parse(item.name).utility;
            let is_owned = appearance.is_some()
                && !is_unstyled
                && (!item.property.ends_with("gap") || has_own_gap(node, resolved));
            if policy.is_allowed(&[category, item.name, utility, &item.property]).unwrap_or(!is_owned) {
                continue;
            }
            let message = format!("\"{}\" overrides the {category} of {}", item.name, node.element.tag);
            let diagnostic = Diagnostic::new(Rule::RestyledComponent, item.range.clone(), message);
            let variant = variants.iter().find(|variant| variant.classes.iter().any(|class| class == item.name));
            let option = variant.map(|variant| (variant.prop_name.as_str(), variant.option.as_str()));
            let option = option.or_else(|| find_named_color(node, resolved, item));
            let suggestion = match (policy.get_message(), option) {
                (Some(message), _) => Some(message.to_owned()),
                (None, Some((prop_name, option))) => {
                    Some(format!("Use {}", self.format_option(node, prop_name, option)))
                }
                (None, None) => appearance.and_then(|appearance| format_options(resolved, appearance)),
            };
            let fix = option.and_then(|(prop_name, option)| self.build_fix(node, item, prop_name, option));
            diagnostics.push(diagnostic.with_suggestion(suggestion).with_fixes(fix));
        }
    }

    fn lacks_css(&self, item: &Override<'_>) -> bool {
        let checker = self.context.class_checker.as_ref().filter(|_| item.is_class);
        checker.is_some_and(|checker| matches!(checker.get_status(item.name), ClassStatus::Undefined { .. }))
    }

    fn format_option(&self, node: Node<'_>, prop_name: &str, option: &str) -> String {
        let is_string = !matches!(option, "true" | "false") && option.parse::<f64>().is_err();
        let expression = if is_string { serde_json::Value::from(option).to_string() } else { option.to_owned() };
        match node.element.dialect {
            Some(dialect) => format_template_attribute(dialect, prop_name, &expression, false),
            None => self.framework.format_attribute(AttributeKind::Prop, prop_name, &expression),
        }
    }

    /// Removes the class `item` from a plain string, and sets the prop.
    fn build_fix(&self, node: Node<'_>, item: &Override<'_>, prop_name: &str, option: &str) -> Option<Fix> {
        let (element, code) = (node.element, node.tree.code);
        let attribute = element.attributes.iter().find(|attribute| attribute.range.contains(&item.range.start))?;
        let class_list = node.find_string(&attribute.name).filter(|_| item.is_class)?;
        let removal = match code.get(item.range.end..) {
            _ if class_list.trim() == item.name => crate::edits::remove_attribute(code, attribute).edit.range,
            Some(after) if after.starts_with(' ') => item.range.start..item.range.end + 1,
            _ => item.range.start - usize::from(code[..item.range.start].ends_with(' '))..item.range.end,
        };
        let text = self.format_option(node, prop_name, option);
        let assignment = match element.find_attribute(prop_name) {
            Some(existing) => Edit { range: existing.range.clone(), text },
            None => Edit { range: element.attributes_offset..element.attributes_offset, text: format!(" {text}") },
        };
        let mut edits = [assignment, Edit { range: removal, text: String::new() }];
        edits.stable_sort_by_key(|edit| edit.range.start);
        let [first, second] = edits;
        Some(Fix { related_edits: vec![second], ..Fix::suggest(first.range, first.text) })
    }
}

/// Whether the element that receives the caller's classes has only layout utilities.
fn has_only_layout(rendering: &Rendering) -> bool {
    let is_layout = |class: &String| {
        find_utility_property(class)
            .is_some_and(|property| property.ends_with("gap") || Appearance::from_property(property).is_none())
    };
    rendering.variants.is_empty()
        && rendering.host_classes.as_ref().is_some_and(|classes| classes.iter().all(is_layout))
}

/// A gap on a container without one arranges the caller's own children.
fn has_own_gap(node: Node<'_>, resolved: &ResolvedComponent<'_>) -> bool {
    let base_classes = resolved.rendering.into_iter().flat_map(|rendering| &rendering.base_classes);
    find_role(node).is_some() || base_classes.into_iter().any(|class| class.starts_with("gap-"))
}

/// Whether the component already renders `class` for this element, so that passing it overrides nothing.
fn has_own_class(node: Node<'_>, resolved: &ResolvedComponent<'_>, class: &str) -> bool {
    resolved.rendering.is_some_and(|rendering| {
        let variants = rendering.variants.iter();
        let selected = variants.filter(|variant| is_selected(node, resolved, &variant.prop_name, &variant.option));
        selected.flat_map(|variant| &variant.classes).chain(&rendering.base_classes).any(|own| own == class)
    })
}

fn is_selected(node: Node<'_>, resolved: &ResolvedComponent<'_>, prop_name: &str, option: &str) -> bool {
    match node.element.find_attribute(prop_name) {
        Some(attribute) => attribute.values.literals.iter().any(|value| format_unquoted(value) == option),
        None => resolved
            .component
            .find_prop(prop_name)
            .and_then(|prop| prop.default.as_deref())
            .is_some_and(|default| default.trim_matches('"') == option),
    }
}

/// The variants that the element does not select, and whose look `classes` reproduce without contradicting it.
fn list_matching_variants<'a>(
    node: Node<'_>,
    resolved: &ResolvedComponent<'a>,
    classes: &[&str],
) -> Vec<&'a VariantClasses> {
    let properties: Vec<&str> =
        classes.iter().filter(|class| !class.contains(':')).map(|class| find_class_property(class)).collect();
    let is_match = |variant: &&VariantClasses| {
        let plain_classes = || variant.classes.iter().map(String::as_str).filter(|class| !class.contains(':'));
        // A variant with a fill has another look unless the element has that fill.
        let is_contradicted = |class: &str| {
            let property = find_class_property(class);
            !classes.contains(&class) && (property == "background-color" || properties.contains(&property))
        };
        // Unless it has the fill, a variant must change nothing besides `classes`.
        let has_fill = plain_classes().any(|class| find_class_property(class) == "background-color");
        let has_other_effect =
            || plain_classes().any(|class| !classes.contains(&class) && !has_own_class(node, resolved, class));
        plain_classes().any(|class| classes.contains(&class))
            && (has_fill || !has_other_effect())
            && !plain_classes().any(is_contradicted)
            && resolved.component.find_prop(&variant.prop_name).is_some()
            && !is_selected(node, resolved, &variant.prop_name, &variant.option)
    };
    resolved.rendering.into_iter().flat_map(|rendering| &rendering.variants).filter(is_match).collect()
}

/// The option that is named like the color of `item`: `color="error"` for `error.main`, `tone="success"` for `bg-success`.
fn find_named_color<'a>(
    node: Node<'_>,
    resolved: &ResolvedComponent<'a>,
    item: &Override<'_>,
) -> Option<(&'a str, &'a str)> {
    // The variants of a recipe are named after their fill.
    let has_known_variants = resolved.rendering.is_some_and(|rendering| !rendering.variants.is_empty());
    let is_color = item.property == "color" && !has_known_variants;
    (is_color || is_listed("background background-color bgcolor", &item.property)).then_some(())?;
    let color_name = if item.is_class {
        item.value.strip_prefix("bg-").or(item.value.strip_prefix("text-"))?
    } else {
        item.value.trim_end_matches(".main")
    };
    Appearance::Color.get_prop_names().split(' ').find_map(|prop_name| {
        let prop = resolved.component.find_prop(prop_name)?;
        let option = prop
            .get_suggested_values()
            .into_iter()
            .filter_map(|value| value.as_str())
            .find(|option| *option == color_name)?;
        (!is_selected(node, resolved, prop_name, option)).then_some((prop.name.as_str(), option))
    })
}

/// Lists the options of the prop that selects `appearance`.
fn format_options(resolved: &ResolvedComponent<'_>, appearance: Appearance) -> Option<String> {
    appearance.get_prop_names().split(' ').find_map(|prop_name| {
        let options = resolved.component.find_prop(prop_name)?.get_suggested_values();
        let options: Vec<_> =
            Some(options).filter(|options| !options.is_empty())?.into_iter().map(format_unquoted).collect();
        Some(format!(
            "Its {prop_name} prop has {}",
            format_truncated_list(options.iter().map(String::as_str), MAX_LISTED_OPTIONS)
        ))
    })
}

#[cfg(test)]
mod tests {
    use crate::Preset;
    use crate::Rule::RestyledComponent;
    use crate::testing::{Fixture, PARTS};

    const STRICT: Fixture = PARTS.with_preset(Preset::Strict);

    #[test]
    fn passes() {
        PARTS.assert_clean(&[r#"<Button className="rounded-none" />"#]);
        STRICT.assert_clean(&[
            r#"<Button className="mt-4 w-full self-end text-center md:hidden own-class" />"#,
            r#"<Button style={{ marginTop: gap, "--size": 1 }} />"#,
            r#"<><Box className="p-4 font-bold" /><Trash className="opacity-50" /><p className="p-4" /></>"#,
            r#"<MenuContent className="flex gap-2" />"#,
            r#"<Toolbar className="border p-4" />"#,
            r#"<Button size="lg" className="px-6" />"#,
        ]);
    }

    #[test]
    fn fails() {
        STRICT.assert_reports_without_fix(
            RestyledComponent,
            &[
                (r#"<Button className="hover:rounded-none!" />"#, "overrides the shape of Button"),
                (r#"<Button className={cn("mt-2", isDense && "p-1")} />"#, "Its size prop has sm, lg"),
                (r#"<Button className="gap-1" />"#, "spacing"),
                (r#"<Button className="px-6" size="sm" />"#, "Its size prop has sm, lg"),
                (r#"<Button className="text-white" />"#, "Its variant prop has primary, danger"),
                (r#"<Button className="[font-style:italic]" />"#, "typography"),
                (r#"<Button className="animate-spin" />"#, "motion"),
                ("<Button style={{ opacity }} />", "effects"),
                (r#"<Badge sx={{ mt: 1, "&:hover": { bgcolor: "success.main" } }} />"#, r#"Use tone="success""#),
            ],
        );
    }

    #[test]
    fn suggests_the_variant_that_has_the_class() {
        STRICT.assert_suggests(
            RestyledComponent,
            &[
                (r#"<Button className="bg-danger" />"#, r#"<Button variant="danger" />"#),
                (r#"<Button className="h-10 px-6" size="sm" />"#, r#"<Button className="h-10" size="lg" />"#),
            ],
        );
    }
}
