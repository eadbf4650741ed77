//! The classes and variants that plugins add.

/// The tables of plugins that compute their class names, by package.
const KNOWN_PLUGINS: [(&str, &str); 6] = [
    (
        "tailwindcss-animate",
        "animate: in out
        running paused: .
        fade-in fade-out: . #quarter --opacity []
        zoom-in zoom-out: . #integer --scale []
        spin-in spin-out: . #integer --rotate []
        slide-in-from-top slide-in-from-bottom slide-in-from-left slide-in-from-right: . full px #quarter #fraction --spacing --translate []
        slide-out-to-top slide-out-to-bottom slide-out-to-left slide-out-to-right: . full px #quarter #fraction --spacing --translate []
        duration: 0 --animationDuration --animation-duration
        delay: --animationDelay --animation-delay
        ease: --animationTimingFunction --animation-timing-function
        fade-in fade-out: --animationOpacity --animation-opacity
        zoom-in zoom-out: --animationScale --animation-scale
        spin-in spin-out: --animationRotate --animation-rotate
        fill-mode: none forwards backwards both --animationFillMode --animation-fill-mode []
        direction: normal reverse alternate alternate-reverse --animationDirection --animation-direction []
        repeat: 0 1 infinite --animationRepeat --animation-repeat []",
    ),
    (
        "@tailwindcss/typography",
        "@variants: prose-headings prose-h1 prose-h2 prose-h3 prose-h4 prose-h5 prose-h6 prose-p prose-a prose-blockquote \
        prose-figure prose-figcaption prose-strong prose-em prose-kbd prose-code prose-pre prose-ol prose-ul prose-li prose-dl \
        prose-dt prose-dd prose-table prose-thead prose-tr prose-th prose-td prose-img prose-picture prose-video prose-hr prose-lead
        prose: . sm base lg xl 2xl invert slate gray zinc neutral stone red orange amber yellow lime green emerald teal cyan \
        sky blue indigo violet purple fuchsia pink rose mauve olive mist taupe --typography
        not-prose lead: .",
    ),
    ("@tailwindcss/forms", "form: input textarea select multiselect checkbox radio"),
    ("@tailwindcss/aspect-ratio", "aspect-w aspect-h: #integer --aspectRatio []\naspect-none: ."),
    ("@tailwindcss/line-clamp", "line-clamp: none --lineClamp []"),
    ("@tailwindcss/container-queries", "@variants: @\n@container: /any . normal []"),
];

/// What one or more plugins register.
#[derive(Default)]
pub struct PluginDefinition {
    /// The packages for which `is_known_package` holds.
    pub known_packages: Vec<String>,
    pub classes: Vec<String>,
    /// The roots of utilities, whose values are not known.
    pub roots: Vec<String>,
    pub variants: Vec<String>,
    /// The variants that take a value.
    pub variant_roots: Vec<String>,
}

impl PluginDefinition {
    pub fn is_known_package(name: &str) -> bool {
        find_plugin_table(name).is_some()
    }
}

pub fn find_plugin_table(package_name: &str) -> Option<&'static str> {
    KNOWN_PLUGINS.iter().find(|(name, _)| *name == package_name).map(|(_, table)| *table)
}
