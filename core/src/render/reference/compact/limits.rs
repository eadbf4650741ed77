//! The levels of detail of a component's section in a response with several components.

use super::outline::Importance;

/// Limits the props of one component or part.
pub struct PropLimits {
    /// Required props are printed even beyond this length.
    pub total_chars: usize,
    pub type_chars: usize,
    /// The number of props with a description.
    pub note_count: usize,
    /// Less important props are at most named.
    pub min_importance: Importance,
    /// The number of the other props that are named.
    pub name_count: usize,
}

pub struct Limits {
    pub description_chars: usize,
    pub props: PropLimits,
    pub part_props: PropLimits,
    /// The total length of the parts' lines. The other parts are only named.
    pub parts_chars: usize,
    pub part_name_count: usize,
    pub hook_count: usize,
    pub declarations_chars: usize,
    /// A longer example is printed only if there is no shorter one, and it has at most twice this length.
    pub example_chars: usize,
}

const fn build_prop_limits(total_chars: usize, type_chars: usize, min_importance: Importance) -> PropLimits {
    PropLimits { total_chars, type_chars, note_count: 0, min_importance, name_count: 0 }
}

pub const COMPLETE: Limits = Limits {
    description_chars: 400,
    props: PropLimits { note_count: 60, name_count: 80, ..build_prop_limits(10_000, 300, Importance::Minor) },
    part_props: PropLimits { name_count: 12, ..build_prop_limits(500, 200, Importance::Specialized) },
    parts_chars: 4000,
    part_name_count: 80,
    hook_count: 6,
    declarations_chars: 3000,
    example_chars: 2000,
};

pub const DETAILED: Limits = Limits {
    description_chars: 140,
    props: PropLimits { note_count: 4, name_count: 12, ..build_prop_limits(1000, 240, Importance::Specialized) },
    part_props: build_prop_limits(240, 160, Importance::Specialized),
    parts_chars: 900,
    part_name_count: 30,
    hook_count: 2,
    declarations_chars: 900,
    example_chars: 800,
};

pub const COMPACT: Limits = Limits {
    description_chars: 90,
    props: PropLimits { note_count: 2, ..build_prop_limits(440, 130, Importance::Secondary) },
    part_props: build_prop_limits(130, 100, Importance::Compound),
    parts_chars: 480,
    part_name_count: 10,
    hook_count: 1,
    declarations_chars: 480,
    example_chars: 400,
};

pub const SHORT: Limits = Limits {
    description_chars: 0,
    props: build_prop_limits(280, 120, Importance::Compound),
    part_props: build_prop_limits(90, 80, Importance::Usual),
    parts_chars: 320,
    part_name_count: 10,
    hook_count: 1,
    declarations_chars: 280,
    example_chars: 350,
};

pub const BASIC: Limits = Limits {
    description_chars: 0,
    props: build_prop_limits(220, 100, Importance::Compound),
    part_props: build_prop_limits(50, 80, Importance::Requested),
    parts_chars: 120,
    part_name_count: 8,
    hook_count: 0,
    declarations_chars: 140,
    example_chars: 120,
};

pub const LINE: PropLimits = build_prop_limits(70, 70, Importance::Usual);
