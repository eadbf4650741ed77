//! Selects the type declarations that the printed props of a component need.

use storybook_model::SortExt;

use std::collections::{HashMap, HashSet, VecDeque};

/// `Column` for `interface Column<Row> { … }`.
pub fn get_declared_name(declaration: &str) -> &str {
    let mut words = list_words(declaration).skip_while(|word| !matches!(*word, "type" | "interface" | "enum"));
    words.nth(1).unwrap_or_default()
}

fn list_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"_$".contains(c)).filter(|word| !word.is_empty())
}

/// The keywords that every CSS property accepts, as `csstype` lists them.
const CSS_WIDE_KEYWORDS: &str = r#""-moz-initial"|"inherit"|"initial"|"revert"|"revert-layer"|"unset"|"#;

/// Removes from the type `text` what a reader does not need: the spaces in a union, and the idiom `string & {}`. The
/// CSS-wide keywords are reduced to `inherit`.
pub fn compact_type(text: &str) -> String {
    let text = text.replace(" | undefined>", ">").replace(" | undefined;", ";");
    let text = text.replace("(string & {})", "string").replace(" | ", "|").replace("React.ReactNode", "ReactNode");
    let text = text.replace(CSS_WIDE_KEYWORDS, "\"inherit\"|").replace(":|", ": ").replace("(| ", "(");
    text.strip_suffix("|string|string").map_or(text.clone(), |members| format!("{members}|string"))
}

/// Removes the last members of `declaration` until it has about `max_chars`. `None` if it has no members to remove.
fn shorten_declaration(declaration: &str, max_chars: usize) -> Option<String> {
    if declaration.len() <= max_chars {
        return Some(declaration.to_owned());
    }
    let is_object = declaration.trim_end_matches(';').ends_with('}');
    let prefix = &declaration[..declaration.floor_char_boundary(max_chars)];
    let is_top_level = |offset: &usize| {
        let count = |brackets: &[char]| prefix[..*offset].matches(brackets).count();
        let arrow_count = prefix[..*offset].matches("=>").count();
        count(&['{', '(', '[', '<']) + arrow_count == count(&['}', ')', ']', '>']) + usize::from(is_object)
    };
    let (separator, ending) = if is_object { ("; ", "; … }") } else { ("|", "|…;") };
    let offset = prefix.rmatch_indices(separator).map(|(offset, _)| offset).find(is_top_level)?;
    Some(format!("{}{ending}", &prefix[..offset]))
}

/// Whether `declaration` is a generic alias of one string, which is what remains of a conditional type that was
/// evaluated without its arguments, or a `ReactNode` that could not be resolved.
fn is_degenerate(declaration: &str) -> bool {
    let Some((head, body)) = declaration.trim_end_matches(';').rsplit_once(" = ") else { return false };
    let is_one_string = body.starts_with('"') && body.ends_with('"') && body.matches('"').count() == 2;
    (head.ends_with('>') && is_one_string) || (head == "type ReactNode" && body == "any")
}

/// Returns those of `declarations` that `texts` name, directly or through another, in at most `max_chars`. Each is
/// paired with its printed form. Earlier `texts` have priority. `is_printed` excludes what the response already has.
pub fn select_declarations<'a>(
    declarations: impl Iterator<Item = &'a str>,
    texts: &[String],
    max_chars: usize,
    is_printed: &dyn Fn(&str) -> bool,
) -> Vec<(&'a str, String)> {
    let mut by_name = HashMap::new();
    for declaration in declarations.filter(|declaration| !is_degenerate(declaration)) {
        by_name.entry(get_declared_name(declaration)).or_insert(declaration);
    }
    let list_named = |text: &str| list_words(text).filter_map(|word| by_name.get(word).copied()).collect::<Vec<_>>();
    let mut pending: VecDeque<&str> = texts.iter().flat_map(|text| list_named(text)).collect();
    let (mut selected, mut visited, mut remaining_chars) = (Vec::new(), HashSet::new(), max_chars);
    while let Some(declaration) = pending.pop_front() {
        if !visited.insert(declaration) || is_printed(declaration) {
            continue;
        }
        let is_last = pending.iter().all(|next| visited.contains(next));
        let share = if is_last { remaining_chars } else { remaining_chars.min(max_chars / 2) };
        let Some(text) = shorten_declaration(&compact_type(declaration), share) else { continue };
        remaining_chars = remaining_chars.saturating_sub(text.len() + 1);
        let mut named = list_named(&text);
        if text.contains('{') {
            pending.extend(named);
        } else {
            // An alias such as `Column[]` says nothing without the types that it names. The shortest name is usually
            // the basic type, as with `Column` and `ColumnGroup`, so it is pushed last.
            named.stable_sort_by_key(|next| std::cmp::Reverse(get_declared_name(next).len()));
            named.into_iter().for_each(|next| pending.push_front(next));
        }
        selected.push((declaration, text));
    }
    selected
}

#[cfg(test)]
mod tests {
    use super::*;

    const DECLARATIONS: [&str; 4] = [
        "type Columns = Column[];",
        "interface Sort { key: string }",
        "interface Column { title: string; cell: { width: number; align: Align }; hidden?: boolean }",
        "type Align = \"start\"|\"end\";",
    ];

    fn select_texts(text: &str, max_chars: usize) -> Vec<String> {
        let selected = select_declarations(DECLARATIONS.into_iter(), &[text.to_owned()], max_chars, &|_| false);
        selected.into_iter().map(|(_, text)| text).collect()
    }

    #[test]
    fn selects_only_reachable_declarations() {
        assert_eq!(select_texts("(columns: Columns) => void", 1000), [0, 2, 3].map(|index| DECLARATIONS[index]));
    }

    #[test]
    fn omits_a_generic_alias_that_was_reduced_to_one_string() {
        assert!(is_degenerate(r#"type Slot<Type> = "Error: not a union";"#));
        assert!(!is_degenerate(r#"type Kind = "plain";"#));
    }

    #[test]
    fn shortens_a_declaration_between_its_own_members() {
        assert_eq!(select_texts("Column", 65), ["interface Column { title: string; … }"]);
    }
}
