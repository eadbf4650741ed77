//! The text that is the same in the full and the compact forms.

use std::collections::HashMap;

use storybook_model::{Component, Hook};
use storybook_syntax::{format_code_block, format_code_span};

use crate::render::text::{summarize_sentence, truncate_text};
use crate::render::type_declarations::{get_declared_name, select_declarations};

pub const UNTYPED_PROPS_NOTE: &str = "Prop types are unknown, so other props may be valid.";

/// The description is omitted if `description_chars` is 0.
pub fn format_hook(hook: &Hook, signature_chars: usize, description_chars: usize) -> String {
    let signature = format_code_span(&format!("{}{}", hook.name, truncate_text(&hook.signature, signature_chars)));
    let import = hook.import.as_deref().map(|statement| format!(" {}", format_code_span(statement)));
    let description = hook.description.as_deref().filter(|_| description_chars > 0);
    let description = description.map(|text| format!(" {}", summarize_sentence(text, description_chars)));
    format!("Hook: {signature}{}{}", import.unwrap_or_default(), description.unwrap_or_default())
}

/// The most recent declaration of each type name in a response.
#[derive(Default)]
pub struct PrintedDeclarations(HashMap<String, String>);

impl PrintedDeclarations {
    /// A code block with the types of `owners` that `type_texts` name, and that the response does not have yet.
    pub fn render_block(&mut self, owners: &[&Component], type_texts: &[String], max_chars: usize) -> Option<String> {
        format_declarations(&self.select_new_declarations(owners, type_texts, max_chars))
    }

    /// The declarations that `render_block` prints. They then count as printed.
    pub fn select_new_declarations(
        &mut self,
        owners: &[&Component],
        type_texts: &[String],
        max_chars: usize,
    ) -> Vec<String> {
        let declarations = owners.iter().flat_map(|owner| &owner.types).map(String::as_str);
        let is_printed = |text: &str| self.0.get(get_declared_name(text)).is_some_and(|earlier| earlier == text);
        let selected = select_declarations(declarations, type_texts, max_chars, &is_printed);
        self.0.extend(selected.iter().map(|(text, _)| (get_declared_name(text).to_owned(), (*text).to_owned())));
        selected.into_iter().map(|(_, text)| text).collect()
    }
}

pub fn format_declarations(texts: &[String]) -> Option<String> {
    (!texts.is_empty()).then(|| format_code_block(&texts.join("\n"), "ts"))
}
