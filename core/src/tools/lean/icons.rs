//! The lean `search_icons` tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use storybook_catalog::Catalog;
use storybook_model::error::{Error, ErrorCode, Result};
use storybook_model::format_truncated_list;

use super::build_response;
use crate::render::icons::render_icon_usage;
use crate::tools::{Context, Tool};

const MAX_MATCHES_FOR_ONE_QUERY: usize = 8;
const MAX_MATCHES_FOR_EACH_OF_SEVERAL: usize = 3;
const MAX_QUERIES: usize = 30;
const MAX_VARIANTS: usize = 4;

#[derive(Deserialize, JsonSchema)]
pub struct SearchIcons {
    #[schemars(length(min = 1, max = 2000))]
    query: String,
}

impl Tool for SearchIcons {
    const NAME: &str = "search_icons";
    const DESCRIPTION: &str = "Icons by meaning, with imports. Separate several with commas.";

    async fn run(self, context: &Context) -> Result<impl Serialize + JsonSchema> {
        let catalog = context.require_components()?;
        let index = catalog.load_icons().await;
        if index.sets.is_empty() {
            return Ok(build_response([describe_missing_icons(catalog)], &catalog.get_load_errors(), ""));
        }
        let queries: Vec<&str> =
            self.query.split([',', '\n']).map(str::trim).filter(|query| !query.is_empty()).collect();
        let limit = if queries.len() > 1 { MAX_MATCHES_FOR_EACH_OF_SEVERAL } else { MAX_MATCHES_FOR_ONE_QUERY };
        let (mut lines, mut best_icons) = (Vec::new(), Vec::new());
        for query in queries.iter().take(MAX_QUERIES) {
            let matches = index.search(query, limit);
            let Some(best) = matches.first() else {
                lines.push(format!("- {query}: no icon matches."));
                continue;
            };
            let mut names = Vec::new();
            for found in &matches {
                // An icon of another set needs its own import.
                let is_other_set = !std::ptr::eq(found.set, best.set);
                best_icons.extend((is_other_set || names.is_empty()).then_some((found.set, found.icon)));
                names.push(found.icon.name.clone());
            }
            let variant_names = best.variants.iter().map(|icon| icon.name.as_str());
            let variants = Some(format_truncated_list(variant_names, MAX_VARIANTS)).filter(|list| !list.is_empty());
            names[0].extend(variants.filter(|_| queries.len() == 1).map(|list| format!(" (also {list})")));
            lines.push(format!("- {query}: {}", names.join(", ")));
        }
        let omitted_count = queries.len().saturating_sub(MAX_QUERIES);
        lines.extend(
            (omitted_count > 0).then(|| format!("{omitted_count} more queries exceed the limit of {MAX_QUERIES}.")),
        );
        Ok(build_response([lines.join("\n"), render_icon_usage(&best_icons)], &[], "Pass fewer queries."))
    }
}

/// The response for a catalog that has no icon set.
pub fn describe_missing_icons(catalog: &Catalog) -> String {
    match catalog.get_name_index().find_component("Icon") {
        Some(_) => {
            "No list of icons was found. Use only the icons in examples; get_component \"Icon\" has some.".into()
        }
        None => "No icon set was found. Do not guess an icon's name or package.".into(),
    }
}

/// The response of `get_component` for the icon `name`. `None` unless `error`, from the lookup of a component, is that
/// there is none, and there is such an icon.
pub async fn render_icon_docs(context: &Context, name: &str, error: &Error) -> Option<String> {
    let is_applicable = error.code == ErrorCode::NotFound && context.has_tool(SearchIcons::NAME);
    let (set, icon) = context.get_catalog().ok().filter(|_| is_applicable)?.load_icons().await.find_icon(name)?;
    Some(format!("# {name}\nAn icon.\n{}", render_icon_usage(&[(set, icon)])))
}
