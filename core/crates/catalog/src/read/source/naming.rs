//! Derives titles, story names and ids, as Storybook does.

use super::config::MatchedFile;

pub fn sanitize_id(text: &str) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| c == ' ' || c.is_ascii_punctuation() || "’–—―′¿".contains(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}

/// Converts an export name to start case: `Size2XL` becomes "Size 2 XL".
pub fn derive_story_name(export: &str) -> String {
    let characters: Vec<char> = export.replace(['_', '-', '.'], " ").chars().collect();
    let mut spaced = String::new();
    for (index, &character) in characters.iter().enumerate() {
        let (previous, next) = (
            index.checked_sub(1).map_or(' ', |previous_index| characters[previous_index]),
            characters.get(index + 1).copied().unwrap_or(' '),
        );
        let starts_word = (character.is_ascii_uppercase()
            && (previous.is_ascii_lowercase() || next.is_ascii_lowercase()))
            || (character.is_ascii_digit() && previous.is_ascii_alphabetic())
            || (character.is_ascii_alphabetic() && previous.is_ascii_digit());
        spaced.extend(starts_word.then_some(' '));
        spaced.push(if starts_word || previous == ' ' { character.to_ascii_uppercase() } else { character });
    }
    storybook_syntax::collapse_whitespace(&spaced)
}

/// The file name without its extension and without `.stories` or `.story`.
pub fn get_file_stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    stem.rsplit_once('.').filter(|(_, suffix)| is_story_word(suffix)).map_or(stem, |(stem, _)| stem)
}

fn is_story_word(word: &str) -> bool {
    word.eq_ignore_ascii_case("story") || word.eq_ignore_ascii_case("stories")
}

pub fn derive_title(file: &MatchedFile, explicit_title: Option<&str>) -> String {
    if let Some(title) = explicit_title.filter(|_| file.title_prefix.is_empty()) {
        return title.to_owned();
    }
    let path = explicit_title.map_or(file.title_path.clone(), |title| format!("{}/{title}", file.title_prefix));
    let mut parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
    if let Some(file_name) = parts.pop_if(|_| explicit_title.is_none()) {
        let stem = get_file_stem(file_name);
        let repeats_directory = parts.pop_if(|directory| directory.to_lowercase() == stem.to_lowercase()).is_some();
        let is_generic = stem.eq_ignore_ascii_case("index")
            || file_name.rsplit_once('.').is_some_and(|(word, _)| is_story_word(word));
        parts.extend((repeats_directory || !is_generic || parts.is_empty()).then_some(stem));
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derives_names_and_ids_like_storybook() {
        assert_eq!(
            ["Size2XL", "withHTMLContent", "is_open"].map(derive_story_name),
            ["Size 2 XL", "With HTML Content", "Is Open"]
        );
        assert_eq!(sanitize_id("Forms & Input/Größe (new)"), "forms-input-größe-new");
    }

    #[test]
    fn derives_title_from_path() {
        let title_from_path = |path: &str| {
            derive_title(
                &MatchedFile { path: String::new(), title_path: path.into(), title_prefix: String::new() },
                None,
            )
        };
        assert_eq!(
            ["/ui/button/Button.stories.tsx", "/ui/Card/index.stories.js", "/Intro.mdx"].map(title_from_path),
            ["ui/Button", "ui/Card", "Intro"]
        );
    }
}
