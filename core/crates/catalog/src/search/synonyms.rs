//! Synonyms for component and token names across design systems.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::tokenizer::stem_word;

/// One group per line. Words before `>` expand one way to the words after it; the remaining words are mutual synonyms.
const SYNONYM_GROUPS: &str = "\
confirm confirmation overlay popup > modal dialog lightbox
drawer sheet sidepanel offcanvas flyout slideover
status count > badge tag chip pill lozenge
warning error message notice success > alert banner callout notification
feedback > toast snackbar notification flash
choose choice pick option picker > select dropdown combobox listbox
suggestion search > autocomplete combobox typeahead autosuggest
overflow kebab > menu dropdown contextmenu
list row rows column columns tabular sortable spreadsheet > table datatable datagrid
onoff enable > switch toggle
hover help > tooltip hint tip infotip popover
wait busy > spinner loader loading progress
loading > skeleton shimmer placeholder
expand collapse faq > accordion collapsible disclosure expander details
profile photo initials > avatar
field type enter > input textfield textbox textinput
multiline comment > textarea
cta submit click action > button
anchor hyperlink href > link
page paging pages > pagination pager paginator
trail > breadcrumb breadcrumbs
step wizard > stepper steps
range > slider
date birthday > datepicker calendar dateinput
attach attachment file drop > upload uploader dropzone fileinput
rule line > divider separator
tile > card panel
font > typography text heading
title headline > heading
slideshow gallery slides > carousel
nav navigation > navbar sidebar header appbar
tab > tabs segmented
tick > checkbox
picture photo > image img
graph plot > chart
star stars review > rating
glyph symbol > icon
color colour palette
gap margin padding whitespace > spacing spacer stack
dark light > theme theming
a11y accessibility
install setup installation > start introduction
nothing results blank > empty emptystate
money price > currency amount
keyboard shortcut hotkey > kbd keycap
telephone mobile > phone tel
difference differences compare changes > diff
login signin signup password > auth authentication
hide screenreader invisible > hidden visuallyhidden sronly
resize resizable > split splitter
history chronological activity > timeline
hierarchy nested folder > tree treeview
copy > clipboard
snippet syntax > code codeblock
exclusive > radio radiogroup
percent completion > progress progressbar meter gauge
quantity increment > numberinput numberfield spinbutton counter
wysiwyg > editor richtext
layout > grid flex stack container
otp pin passcode";

const SYNONYM_WEIGHT: f32 = 0.75;
/// Lower than `SYNONYM_WEIGHT`, because a word before `>` also has unrelated meanings.
const ONE_WAY_WEIGHT: f32 = 0.55;

static SYNONYMS: LazyLock<BTreeMap<String, Vec<(String, f32)>>> = LazyLock::new(|| {
    let mut synonyms = BTreeMap::<_, Vec<_>>::new();
    for line in SYNONYM_GROUPS.lines() {
        let (one_way_words, mutual_words) = line.split_once('>').unwrap_or(("", line));
        let targets: Vec<String> = mutual_words.split_whitespace().map(stem_word).collect();
        let one_way_words = one_way_words.split_whitespace().map(|word| (stem_word(word), ONE_WAY_WEIGHT));
        for (word, weight) in one_way_words.chain(targets.iter().map(|word| (word.clone(), SYNONYM_WEIGHT))) {
            let weighted_targets =
                targets.iter().filter(|target| **target != word).map(|target| (target.clone(), weight));
            synonyms.entry(word.clone()).or_default().extend(weighted_targets);
        }
    }
    synonyms
});

/// Returns the synonyms of the stemmed `term`, each with its weight.
pub fn get_synonyms(term: &str) -> &'static [(String, f32)] {
    SYNONYMS.get(term).map_or(&[], Vec::as_slice)
}

pub fn list_words<'a>() -> impl Iterator<Item = &'a str> {
    SYNONYM_GROUPS.split_whitespace()
}
