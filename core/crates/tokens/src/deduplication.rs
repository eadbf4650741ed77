//! Deduplicates the tokens of a JSON file and of the CSS generated from it, keeping the names that code uses.

use std::collections::HashMap;

use storybook_model::{Token, TokenFormat, normalize_name};

pub fn deduplicate_tokens(tokens: Vec<Token>) -> Vec<Token> {
    let (json_tokens, mut code_tokens): (Vec<_>, Vec<_>) =
        tokens.into_iter().partition(|token| token.notes.format == TokenFormat::Json);
    let mut index_by_normalized_name = HashMap::new();
    for has_prefix in [false, true] {
        for (index, token) in code_tokens.iter().enumerate().filter(|_| !json_tokens.is_empty()) {
            let name = token.name.trim_start_matches('-');
            let name = if has_prefix { name.split_once('-').map_or(name, |(_, rest)| rest) } else { name };
            index_by_normalized_name.entry(normalize_name(name)).or_insert(index);
        }
    }
    let mut unmatched_tokens = Vec::new();
    for token in json_tokens {
        let Some(duplicate) =
            index_by_normalized_name.get(&normalize_name(&token.name)).map(|&index| &mut code_tokens[index])
        else {
            unmatched_tokens.push(token);
            continue;
        };
        duplicate.notes.description = duplicate.notes.description.take().or(token.notes.description);
        duplicate.notes.deprecated = duplicate.notes.deprecated.take().or(token.notes.deprecated);
    }
    [code_tokens, unmatched_tokens].concat()
}
