//! The names in Tailwind 4's default theme, for a project in which Tailwind is not installed.

const HUES: &str = "red orange amber yellow lime green emerald teal cyan sky blue indigo violet purple fuchsia pink rose \
    slate gray zinc neutral stone mauve olive mist taupe";
const SHADES: &str = "50 100 200 300 400 500 600 700 800 900 950";
const FONT_SIZES: &str = "xs sm base lg xl 2xl 3xl 4xl 5xl 6xl 7xl 8xl 9xl";
const KEYS_BY_NAMESPACE: [(&str, &str); 19] = [
    ("font", "sans serif mono"),
    ("color", "black white"),
    ("breakpoint", "sm md lg xl 2xl"),
    ("container", "3xs 2xs xs sm md lg xl 2xl 3xl 4xl 5xl 6xl 7xl"),
    ("text", FONT_SIZES),
    ("font-weight", "thin extralight light normal medium semibold bold extrabold black"),
    ("tracking", "tighter tight normal wide wider widest"),
    ("leading", "tight snug normal relaxed loose"),
    ("radius", "xs sm md lg xl 2xl 3xl 4xl"),
    ("shadow", "2xs xs sm md lg xl 2xl"),
    ("inset-shadow", "2xs xs sm"),
    ("drop-shadow", "xs sm md lg xl 2xl"),
    ("text-shadow", "2xs xs sm md lg"),
    ("ease", "in out in-out"),
    ("animate", "spin ping pulse bounce"),
    ("blur", "xs sm md lg xl 2xl 3xl"),
    ("perspective", "dramatic near normal midrange distant"),
    ("aspect", "video"),
    ("default", "transition-duration transition-timing-function font-family mono-font-family"),
];

/// The variables of the default theme that utilities read, and that are never emitted.
pub const REFERENCE_VARIABLES: &str = "blur shadow shadow-inner drop-shadow radius max-width-prose";

/// Lists the keys of `colors` in Tailwind 3's default theme.
pub fn list_version_3_colors() -> impl Iterator<Item = String> {
    let hues = HUES.split(' ').take_while(|hue| *hue != "mauve");
    let shades = hues.flat_map(|hue| SHADES.split(' ').map(move |shade| format!("{hue}-{shade}")));
    shades.chain("inherit current transparent black white".split(' ').map(str::to_owned))
}

/// Lists the variables that the default theme can emit, without their leading hyphens.
pub fn list_default_variables() -> Vec<String> {
    let mut names = vec!["spacing".to_owned()];
    for (namespace, keys) in KEYS_BY_NAMESPACE {
        names.extend(keys.split(' ').map(|key| format!("{namespace}-{key}")));
    }
    for hue in HUES.split(' ') {
        names.extend(SHADES.split(' ').map(|shade| format!("color-{hue}-{shade}")));
    }
    names.extend(FONT_SIZES.split(' ').map(|key| format!("text-{key}--line-height")));
    names
}
