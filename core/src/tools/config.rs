//! The `get_component_config` tool: a component's props and the args of its stories.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;
use storybook_interpreter::create_marker;
use storybook_model::error::Result;
use storybook_model::{Args, Prop, PropKind, format_unquoted};

use super::response::{ENTRY_BUDGET, ResponseFooter, SizeBudget, get_json_length, truncate_text};
use super::usage_context::describe_namesakes;
use super::{Context, Tool};
use crate::render::markdown;

const MAX_TEXT_CHARS: usize = 1500;
const MAX_TYPE_CHARS: usize = 500;
const MAX_ARG_CHARS: usize = 2000;
const MAX_ARGS_CHARS: usize = 12_000;
const MAX_OPTIONS_CHARS: usize = 28_000;
const MAX_EXTRAS_CHARS: usize = 3000;
const MAX_PART_NAMES_CHARS: usize = 1000;

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ArgType {
    name: String,
    control: Option<String>,
    options: Option<Vec<String>>,
    /// The number of options omitted because of the size limit.
    more_options: Option<usize>,
    description: Option<String>,
    type_summary: Option<String>,
    default_summary: Option<String>,
    required: Option<bool>,
    deprecated: Option<String>,
    kind: Option<PropKind>,
    /// Set if the prop supports two-way binding.
    bindable: Option<bool>,
    write: Option<Vec<String>>,
    /// Options of the story's control that the type does not allow.
    stale_options: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Preset {
    label: String,
    story_id: String,
    args: Args,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ComponentConfig {
    path: String,
    name: String,
    export_name: Option<String>,
    title: String,
    description: Option<String>,
    deprecated: Option<String>,
    /// Other tags of the same component.
    aliases: Option<Vec<String>>,
    inherits: Option<String>,
    /// One line for each type that declares style props, which `argTypes` omits.
    style_props: Option<Vec<String>>,
    parts: Option<Vec<String>>,
    /// If the props type is a union, the props of each member. The other `argTypes` are common to all members.
    branches: Option<Vec<String>>,
    /// The declarations of types that the props refer to.
    types: Option<Vec<String>>,
    arg_types: Vec<ArgType>,
    style_presets: Vec<Preset>,
    #[serde(flatten)]
    footer: ResponseFooter,
}

fn none_if_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
    (!items.is_empty()).then_some(items)
}

pub fn build_arg_type(prop: &Prop) -> ArgType {
    // Deduplicates by text, so `true` and "true" are one option.
    let mut seen = std::collections::HashSet::new();
    let values: Vec<_> =
        prop.get_suggested_values().into_iter().filter(|value| seen.insert(format_unquoted(value))).collect();
    let expressions = prop
        .get_closed_type()
        .into_iter()
        .flat_map(|prop_type| &prop_type.literals)
        .filter_map(|literal| literal.expression.clone());
    let expressions: Vec<String> = expressions.collect();
    let options_budget = MAX_OPTIONS_CHARS / if expressions.is_empty() { 1 } else { 4 };
    let options = SizeBudget::new(options_budget)
        .take_entries(values.iter().map(|value| truncate_text(&format_unquoted(value), MAX_TEXT_CHARS)));
    ArgType {
        name: prop.name.clone(),
        control: prop.resolve_control(),
        more_options: Some(values.len() - options.len()).filter(|omitted_count| *omitted_count > 0),
        write: none_if_empty(
            SizeBudget::new(2 * options_budget).take_entries(expressions.into_iter().take(options.len())),
        ),
        options: none_if_empty(options),
        description: prop.description.as_deref().map(|text| truncate_text(text, MAX_TEXT_CHARS)),
        type_summary: prop.r#type.as_ref().map(|prop_type| truncate_text(&prop_type.text, MAX_TYPE_CHARS)),
        default_summary: prop.default.as_deref().map(|text| truncate_text(text, MAX_TYPE_CHARS)),
        required: prop.is_required().then_some(true),
        deprecated: prop
            .deprecated
            .as_deref()
            .map(|note| truncate_text(&markdown::format_deprecation(note), MAX_TYPE_CHARS)),
        kind: prop.kind,
        bindable: prop.is_bindable.filter(|is_bindable| *is_bindable),
        stale_options: none_if_empty(
            SizeBudget::new(MAX_TYPE_CHARS).take_entries(prop.find_stale_options().into_iter().map(format_unquoted)),
        ),
    }
}

/// Limits `args` to `max_chars`, and replaces each value larger than `MAX_ARG_CHARS` with a `large` marker.
pub fn truncate_args(args: &Args, max_chars: usize) -> Args {
    let mut budget = SizeBudget::new(max_chars);
    let entries = args.iter().map(|(name, value)| {
        (name.clone(), if get_json_length(value) <= MAX_ARG_CHARS { value.clone() } else { create_marker("large") })
    });
    let mut truncated_args: Args = budget.take_entries(entries).into_iter().collect();
    if truncated_args.len() < args.len() {
        truncated_args.insert("$".into(), "large".into());
    }
    truncated_args
}

#[derive(Deserialize, JsonSchema)]
pub struct GetComponentConfig {
    /// A title, its last segment, a tag such as "Tabs.Trigger", or an id.
    #[schemars(length(min = 1))]
    component: String,
    /// Index into the props followed by the presets.
    offset: Option<usize>,
}

impl Tool for GetComponentConfig {
    const NAME: &str = "get_component_config";
    const DESCRIPTION: &str = "A component's props: types, allowed values, defaults and which are required, with the args of each story. \
        A row with a `kind` is a slot, an event or a story-only control, not a prop.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let group = catalog.load_component(&self.component).await?.to_group();
        let (component, stories) = (&group.component, &group.stories);
        let props: Vec<&Prop> = component.visible_props().collect();

        let offset = self.offset.unwrap_or(0);
        let style_groups = markdown::format_style_groups(component, None);
        let extras = [markdown::format_union_members(component), component.types.clone(), style_groups];
        let [branches, types, style_props] = extras.map(|texts| {
            none_if_empty(
                SizeBudget::new(MAX_EXTRAS_CHARS)
                    .take_entries(texts.iter().map(|text| truncate_text(text, MAX_TEXT_CHARS))),
            )
            .filter(|_| offset == 0)
        });
        let mut budget =
            SizeBudget::new(ENTRY_BUDGET - get_json_length(&(&branches, &types, &style_props)).min(ENTRY_BUDGET));
        let arg_types = budget.take_entries(props.iter().skip(offset).map(|prop| build_arg_type(prop)));
        let presets = stories.iter().skip(offset.saturating_sub(props.len()));
        let style_presets = budget.take_entries(presets.map(|story| Preset {
            label: story.name.clone(),
            story_id: story.id.clone(),
            args: truncate_args(&story.args, MAX_ARGS_CHARS),
        }));
        let end = offset.saturating_add(arg_types.len() + style_presets.len());
        let has_no_types = !component.has_typed_props() && group.load_errors.is_empty();
        let note = has_no_types
            .then_some("This Storybook has no types for the component, so it may accept other props and values.");
        let notes: Vec<String> =
            note.map(str::to_owned).into_iter().chain(describe_namesakes(catalog, &group).await).collect();
        Ok(ComponentConfig {
            path: group.title.clone(),
            name: group.name().to_owned(),
            export_name: component.export_name.clone(),
            title: group.title.clone(),
            description: component.description.as_deref().map(|text| truncate_text(text, MAX_TEXT_CHARS)),
            deprecated: component
                .deprecated
                .as_deref()
                .map(|note| truncate_text(&markdown::format_deprecation(note), MAX_TYPE_CHARS)),
            aliases: none_if_empty(
                SizeBudget::new(MAX_TYPE_CHARS).take_entries(component.aliases.iter().map(|alias| alias.tag.clone())),
            ),
            inherits: markdown::format_inherited_props(component),
            style_props,
            parts: none_if_empty(
                SizeBudget::new(MAX_PART_NAMES_CHARS)
                    .take_entries(component.parts.iter().filter_map(|part| part.export_name.clone())),
            ),
            branches,
            types,
            arg_types,
            style_presets,
            footer: ResponseFooter::for_page(end, props.len() + stories.len())
                .with_note((!notes.is_empty()).then(|| notes.join(" ")))
                .with_load_errors(&group.load_errors),
        })
    }
}
