//! Decides whether a variant such as `md` or `group-hover/item` exists.

use super::syntax::{is_arbitrary, is_bare_value, list_root_splits, split_modifier};
use super::{ClassCompiler, ClassVerdict};

const MAX_COMPOUND_DEPTH: usize = 8;

impl ClassCompiler {
    pub(super) fn check_variant(&self, variant: &str, depth: usize) -> ClassVerdict {
        if depth > MAX_COMPOUND_DEPTH {
            return ClassVerdict::Unknown;
        }
        if self.list_tables().any(|table| table.variants.contains(variant)) || is_arbitrary(variant) {
            return ClassVerdict::Valid;
        }
        let (name, _) = split_modifier(variant);
        if let Some(size) = name.strip_prefix('@') {
            return self.check_container_size(size);
        }
        let verdicts = list_root_splits(name).map(|(root, key)| self.check_variant_value(root, key, depth));
        ClassVerdict::select_best(verdicts).max(self.theme.check_key(self.get_breakpoint_scale(), variant))
    }

    fn get_breakpoint_scale(&self) -> &'static str {
        if self.theme.is_version_3 { "screens" } else { "breakpoint" }
    }

    fn check_container_size(&self, size: &str) -> ClassVerdict {
        if !self.theme.is_version_3 {
            let size = size.strip_prefix("min-").or(size.strip_prefix("max-")).unwrap_or(size);
            return self.theme.check_key("container", size).max(is_arbitrary(size).into());
        }
        let is_default =
            matches!(size.trim_start_matches(['2', '3', '4', '5', '6', '7']), "xs" | "sm" | "md" | "lg" | "xl");
        let verdict = self.theme.check_key("containers", size).max((is_default || is_arbitrary(size)).into());
        verdict.min(self.custom_table.variants.contains("@").into())
    }

    fn check_variant_value(&self, root: &str, key: &str, depth: usize) -> ClassVerdict {
        let is_version_3 = self.theme.is_version_3;
        let check_key = |scale: &str| self.theme.check_key(scale, key).max(is_arbitrary(key).into());
        match root {
            _ if self.variant_roots.iter().any(|other| other == root) => ClassVerdict::Valid,
            _ if key.is_empty() => ClassVerdict::Invalid,
            "group" | "peer" => self.check_variant(key, depth + 1),
            "min" | "max" => check_key(self.get_breakpoint_scale()),
            "aria" | "data" | "supports" | "has" if is_version_3 => check_key(root),
            _ if is_version_3 => ClassVerdict::Invalid,
            "not" | "in" | "has" => self.check_variant(key, depth + 1),
            "aria" | "data" | "supports" => (is_arbitrary(key) || !key.contains(['[', ']', '(', ')'])).into(),
            "nth" | "nth-last" | "nth-of-type" | "nth-last-of-type" => {
                (is_arbitrary(key) || is_bare_value("#integer", key)).into()
            }
            _ => ClassVerdict::Invalid,
        }
    }
}
