//! The TypeScript version ranges in `typesVersions` and in `types@…` conditions.

use std::cmp::Ordering;

/// The version whose declarations are selected.
const TYPESCRIPT_VERSION: [u32; 3] = [7, 1, 0];

/// Tests one comparator of an npm range, such as `>=4.2`, `~5` or `5.x`.
fn satisfies_comparator(operator: &str, version: &str) -> bool {
    let parts: Vec<u32> = version.split(['.', '-']).take(3).map_while(|part| part.parse().ok()).collect();
    let compare_prefix = |length: usize| TYPESCRIPT_VERSION[..length].cmp(&parts[..length]);
    let ordering = compare_prefix(parts.len());
    match operator {
        _ if parts.is_empty() && !matches!(version, "*" | "x" | "X") => false,
        "<" => ordering.is_lt(),
        "<=" => ordering.is_le(),
        ">" => ordering.is_gt(),
        ">=" => ordering.is_ge(),
        "~" => ordering.is_ge() && compare_prefix(parts.len().min(2)) == Ordering::Equal,
        "^" => ordering.is_ge() && compare_prefix(parts.len().min(1)) == Ordering::Equal,
        _ => ordering.is_eq(),
    }
}

pub fn includes_typescript_version(range: &str) -> bool {
    range.split("||").any(|comparators| match comparators.split_once(" - ") {
        Some((first, last)) => satisfies_comparator(">=", first.trim()) && satisfies_comparator("<=", last.trim()),
        None => comparators.split_whitespace().all(|comparator| {
            let version = comparator.trim_start_matches(['<', '>', '=', '~', '^']);
            satisfies_comparator(&comparator[..comparator.len() - version.len()], version)
        }),
    })
}

#[cfg(test)]
mod tests {
    use super::includes_typescript_version;

    #[test]
    fn tests_npm_ranges() {
        for range in ["*", ">=4.2", ">4", ">=3.1.0-0 <99", "<4 || >5.0", "4 - 99"] {
            assert!(includes_typescript_version(range), "{range}");
        }
        for range in ["<4.0", "<=5.0", "~3.1", "^4", "5.x", ">=3 <5", ">=99", "latest"] {
            assert!(!includes_typescript_version(range), "{range}");
        }
    }
}
