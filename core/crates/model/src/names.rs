//! Name normalization and fuzzy matching.

/// Lowercases `name` and removes all non-alphanumeric characters.
pub fn normalize_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub fn get_last_segment(title: &str) -> &str {
    title.rsplit('/').next().unwrap_or(title).trim()
}

/// Returns the last segment of `title` that is not a generic word such as `Examples`.
pub fn get_component_segment(title: &str) -> &str {
    const GENERIC_SEGMENTS: [&str; 8] =
        ["examples", "example", "stories", "overview", "docs", "guide", "playground", "demo"];
    title
        .rsplit('/')
        .map(str::trim)
        .find(|segment| !GENERIC_SEGMENTS.contains(&normalize_name(segment).as_str()))
        .unwrap_or(get_last_segment(title))
}

/// Returns the candidate with the smallest edit distance to `name`, if it is close enough to be a typo.
pub fn find_nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    FuzzyNameIndex::new(candidates).find_nearest_name(name).copied()
}

/// Character counts of a name, hashed into 32 buckets.
type CharHistogram = [u8; 32];

fn build_histogram(normalized: &str) -> CharHistogram {
    let mut histogram = CharHistogram::default();
    for character in normalized.chars() {
        let count = &mut histogram[character as usize % 32];
        *count = count.saturating_add(1);
    }
    histogram
}

/// Returns a lower bound on the edit distance, which is much cheaper to compute than the distance itself.
/// One edit changes at most two buckets.
fn estimate_min_distance(left: &CharHistogram, right: &CharHistogram) -> usize {
    let difference: u32 = left.iter().zip(right).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
    difference.div_ceil(2) as usize
}

struct Candidate<Name> {
    name: Name,
    normalized: String,
    histogram: CharHistogram,
}

/// Candidate names, preprocessed for repeated fuzzy lookups.
pub struct FuzzyNameIndex<Name>(Vec<Candidate<Name>>);

impl<Name: AsRef<str> + Ord> FuzzyNameIndex<Name> {
    pub fn new(names: impl IntoIterator<Item = Name>) -> Self {
        let build_candidate = |name: Name| {
            let normalized = normalize_name(name.as_ref());
            Candidate { name, histogram: build_histogram(&normalized), normalized }
        };
        Self(names.into_iter().map(build_candidate).collect())
    }

    /// Allows one edit per four bytes of the normalized `name`, up to three. Ties resolve in lexicographic order.
    pub fn find_nearest_name(&self, name: &str) -> Option<&Name> {
        let normalized = normalize_name(name);
        let histogram = build_histogram(&normalized);
        let max_distance = (normalized.len() / 4).min(3);
        let lower_bounds: Vec<usize> =
            self.0.iter().map(|candidate| estimate_min_distance(&histogram, &candidate.histogram)).collect();
        (0..=max_distance).find_map(|distance| {
            let matches = self.0.iter().zip(&lower_bounds).filter(|(candidate, lower_bound)| {
                **lower_bound <= distance
                    && candidate.normalized.len().abs_diff(normalized.len()) <= max_distance
                    && strsim::osa_distance(&normalized, &candidate.normalized) <= distance
            });
            matches.map(|(candidate, _)| &candidate.name).min()
        })
    }
}

/// Returns the root identifier of `tag`: `Tabs` for `Tabs.List`.
pub fn get_root_identifier(tag: &str) -> &str {
    tag.split('.').next().unwrap_or(tag)
}

/// Whether `heading`, or one of its `/`-separated segments, is `topic`, optionally followed by " to …", " guide" or
/// " notes". "Contributing to Acme" matches `contributing`.
pub fn matches_topic(heading: &str, topic: &str) -> bool {
    let topic = topic.to_lowercase();
    heading.to_lowercase().split('/').any(|segment| {
        let rest = segment.trim_matches(|c: char| !c.is_alphanumeric()).strip_prefix(&topic);
        rest.is_some_and(|rest| {
            rest.is_empty() || [" to ", " guide", " notes"].iter().any(|suffix| rest.starts_with(suffix))
        })
    })
}
