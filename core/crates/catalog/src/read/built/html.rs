//! Extracts the scripts and stylesheets of `iframe.html`.

use std::sync::Arc;

use storybook_interpreter::lower_bundle;
use storybook_syntax::parse_html_tags;
use url::Url;

pub enum PageStylesheet {
    Linked(Url),
    Inline(String),
}

#[derive(Default)]
pub struct IframeHtml {
    /// Module scripts and bundles in document order. Excludes classic scripts that the user added to the page.
    pub scripts: Vec<Url>,
    pub preloads: Vec<Url>,
    pub styles: Vec<PageStylesheet>,
    pub is_served_by_vite: bool,
}

impl IframeHtml {
    pub fn parse(text: &str, base: &Url) -> Self {
        let mut html = Self::default();
        for tag in parse_html_tags(text) {
            let resolve_attribute = |name| base.join(tag.get_attribute(name)?).ok();
            let is_module = tag.get_attribute("type") == Some("module");
            let rel = tag.get_attribute("rel").unwrap_or_default();
            match tag.name.as_str() {
                "style" => html.styles.push(PageStylesheet::Inline(tag.text)),
                "link" if rel.split(' ').any(|word| word == "stylesheet") => {
                    html.styles.extend(resolve_attribute("href").map(PageStylesheet::Linked))
                }
                "link" if rel == "modulepreload" => html.preloads.extend(resolve_attribute("href")),
                "script" if tag.get_attribute("src").is_some() => {
                    html.scripts
                        .extend(resolve_attribute("src").filter(|url| is_module || url.path().contains(".bundle.")));
                }
                "script" if is_module => {
                    let imports = lower_bundle(&Arc::new(tag.text))
                        .map(|program| program.requested_specifiers)
                        .unwrap_or_default();
                    html.scripts.extend(imports.iter().filter_map(|specifier| base.join(specifier).ok()));
                }
                _ => {}
            }
        }
        html.is_served_by_vite =
            html.scripts.iter().any(|url| url.path().ends_with("/@vite/client") || url.path().contains("/@id/"));
        let is_storybook_runtime = |url: &Url| url.path().contains("/sb-preview/") || url.path().contains("mocker-");
        html.scripts.retain(|url| url.path().ends_with(".js") && !is_storybook_runtime(url));
        html
    }
}
