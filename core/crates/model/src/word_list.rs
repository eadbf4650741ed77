//! Lists of words that are written as one string, which takes less space than an array.

/// Whether `word` is in `list`, which is separated by spaces.
pub fn is_listed(list: &str, word: &str) -> bool {
    let (list, word) = (list.as_bytes(), word.as_bytes());
    let is_entry = |offset: usize| {
        (offset == 0 || list[offset - 1] == b' ')
            && list.get(offset + word.len()).is_none_or(|next| *next == b' ')
            && list[offset..].starts_with(word)
    };
    word.first().is_some_and(|first| memchr::memchr_iter(*first, list).any(is_entry)) && !word.contains(&b' ')
}

#[cfg(test)]
mod tests {
    use super::is_listed;

    #[test]
    fn matches_only_a_whole_word() {
        let words = ["", "Box", "Bo", "ox", "Flex", "Flex Grid", "Grid", "Grids", "é"];
        let listed_words: Vec<_> = words.into_iter().filter(|word| is_listed("Box Flex Grid", word)).collect();
        assert_eq!(listed_words, ["Box", "Flex", "Grid"]);
    }
}
