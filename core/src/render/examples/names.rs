//! The free identifiers of example code.

use storybook_catalog::read::collect_free_names;

/// Values and types of JavaScript, TypeScript and the browser.
const GLOBAL_NAMES: &str = "AbortController Array Audio Awaited BigInt Blob Boolean CustomEvent Date Element Error Event \
    Exclude Extract File FileList FileReader FormData Infinity Intl JSON JSX KeyboardEvent Map Math MouseEvent NaN \
    NonNullable Number Object Omit Parameters Partial Pick Promise Readonly ReadonlyArray Record RegExp Required \
    ReturnType Set String Symbol URL URLSearchParams alert cancelAnimationFrame clearInterval clearTimeout confirm \
    console const crypto decodeURIComponent document encodeURIComponent fetch globalThis isNaN localStorage navigator \
    parseFloat parseInt performance requestAnimationFrame setInterval setTimeout structuredClone undefined window";

/// Whether code can use `name` without an import.
pub fn is_global_name(name: &str) -> bool {
    name.starts_with("HTML") || GLOBAL_NAMES.split(' ').any(|global| global == name)
}

/// The free identifiers in `code` that may name a component or an enum.
pub fn collect_capitalized_names(code: &str) -> Vec<String> {
    let is_candidate = |name: &String| name.starts_with(char::is_uppercase) && name != "React" && !is_global_name(name);
    collect_free_names(code).into_iter().filter(is_candidate).collect()
}
