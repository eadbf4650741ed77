//! Renders several components into one Markdown response within a character budget.

mod compact;
mod full;
mod model;
mod shared;

use self::compact::{CompactWriter, Outline, Ranker, limits};
use self::full::render_full_section;
pub use self::model::{Form, Reference, ReferenceExample};
use super::text::format_name_list;

const LINES_HEADING: &str = "**In brief (get_component has more)**";

/// Renders the first of `references`, one for each of `forms`, and names the others. Those in `Form::Line` are last.
fn render_forms(references: &[Reference], outlines: &[Outline<'_>], forms: &[Form]) -> String {
    let (mut writer, mut blocks, mut line_entries) = (CompactWriter::default(), Vec::new(), Vec::new());
    for ((reference, outline), form) in references.iter().zip(outlines).zip(forms) {
        match form {
            Form::Full => blocks.push(render_full_section(reference)),
            Form::Complete => blocks.push(writer.render_section(reference, outline, &limits::COMPLETE)),
            Form::Detailed => blocks.push(writer.render_section(reference, outline, &limits::DETAILED)),
            Form::Compact => blocks.push(writer.render_section(reference, outline, &limits::COMPACT)),
            Form::Short => blocks.push(writer.render_section(reference, outline, &limits::SHORT)),
            Form::Basic => blocks.push(writer.render_section(reference, outline, &limits::BASIC)),
            Form::Line => line_entries.push((reference, outline)),
        }
    }
    blocks
        .extend((!line_entries.is_empty()).then(|| format!("{LINES_HEADING}\n{}", writer.render_lines(&line_entries))));
    let omitted_names = references[forms.len()..].iter().map(Reference::get_name);
    blocks.extend(format_name_list("Not shown, call get_component for", omitted_names));
    blocks.join("\n\n")
}

/// Renders `references`, the most relevant first, and prefers the props that `task` mentions. To fit in `target_chars`
/// bytes, those in `Form::Basic` become lines, the last first. To fit in `max_chars`, all lose as many
/// levels as it takes, and if that does not suffice, the last are only named.
pub fn render_references(references: &[Reference], task: &str, target_chars: usize, max_chars: usize) -> String {
    let ranker = Ranker::new(references, task);
    let outlines: Vec<_> = references.iter().map(|reference| ranker.build_outline(reference)).collect();
    let mut forms: Vec<Form> = references.iter().map(|reference| reference.form).collect();
    loop {
        let text = render_forms(references, &outlines, &forms);
        let is_reducible = |index: &usize| forms[*index] == references[*index].form && forms[*index] == Form::Basic;
        let reducible_index = (0..forms.len()).rev().find(is_reducible).filter(|_| text.len() > target_chars);
        let most_detailed_index = (0..forms.len()).rev().min_by_key(|index| forms[*index]);
        match (reducible_index, most_detailed_index) {
            (Some(index), _) => forms[index] = forms[index].reduce_detail(),
            _ if text.len() <= max_chars => return text,
            (None, Some(index)) if forms[index] < Form::Line => forms[index] = forms[index].reduce_detail(),
            (None, Some(_)) => forms.truncate(forms.len() - 1),
            (None, None) => return String::new(),
        }
    }
}
