//! Groups the props that responses summarize: inherited DOM attributes, and style props.

use indexmap::IndexMap;
use storybook_model::{PropGroup, PropGroupKind};
use storybook_typescript::{Member, Owner, Structure, TypeEvaluator, TypeKind};
use swc_atoms::Atom;

use super::fallback::is_fallback_file;
use super::library::is_react_file;

/// A component with fewer DOM attributes has picked them, so they are listed like its own props.
const MIN_GROUPED_ATTRIBUTES: usize = 15;
/// A declaration with more props than this, of which a third look like CSS properties or conditions, has style props.
const MAX_LISTED_STYLE_PROPS: usize = 100;
const STYLE_PREFIXES: &str = "_ & Moz Webkit align animation background bg border box column flex font gap grid inset \
    justify margin mask max min ms outline overflow padding place rounded scroll text transform transition";
/// The elements whose DOM interface is not named after the tag. An empty tag is any element.
const TAGS_BY_INTERFACE: [(&str, &str); 13] = [
    ("Anchor", "a"),
    ("Image", "img"),
    ("Paragraph", "p"),
    ("Heading", "h2"),
    ("UList", "ul"),
    ("OList", "ol"),
    ("DList", "dl"),
    ("TableCell", "td"),
    ("TableRow", "tr"),
    ("TableDataCell", "td"),
    ("TableHeaderCell", "th"),
    ("TableSection", "tbody"),
    ("Quote", "blockquote"),
];

#[derive(Default)]
pub struct PropGroups {
    /// The index in `groups` of each grouped prop.
    group_indices: IndexMap<Atom, usize, rustc_hash::FxBuildHasher>,
    groups: Vec<(Atom, PropGroupKind)>,
    /// See `Component::element`.
    pub element: Option<String>,
    /// The DOM attributes are from the fallback declarations, which are not exact.
    pub has_approximate_attributes: bool,
}

fn is_attribute_owner(owner: &Owner<'_>) -> bool {
    is_react_file(owner.scope.file())
        && (owner.name.ends_with("Attributes") || matches!(owner.name.as_str(), "HTMLProps" | "SVGProps"))
}

fn are_style_props(names: &[&Atom]) -> bool {
    let is_style_name = |name: &&&Atom| STYLE_PREFIXES.split(' ').any(|prefix| name.starts_with(prefix));
    names.len() > MAX_LISTED_STYLE_PROPS && names.iter().filter(is_style_name).nth(names.len() / 3).is_some()
}

/// The tag that the type argument of `owner` names: `HTMLButtonElement`, or a tag itself in the fallback declarations.
fn find_tag<'a>(evaluator: &mut TypeEvaluator<'a>, owner: &Owner<'a>) -> Option<String> {
    if owner.name.starts_with("SVG") {
        return Some("svg".into());
    }
    let argument = evaluator.force_type(evaluator.get_first_type_argument(owner.scope)?);
    let TypeKind::Global(interface, _) = evaluator.get_kind(argument) else {
        return evaluator.get_property_key(argument).map(|tag| tag.to_string());
    };
    let own_stem = owner.name.strip_suffix("HTMLAttributes").filter(|stem| !matches!(*stem, "" | "All"));
    let stem = interface.strip_prefix("HTML")?.strip_suffix("Element").filter(|stem| !stem.is_empty()).or(own_stem)?;
    Some(
        TAGS_BY_INTERFACE
            .iter()
            .find(|(name, _)| *name == stem)
            .map_or_else(|| stem.to_lowercase(), |(_, tag)| (*tag).to_owned()),
    )
}

impl PropGroups {
    pub fn from_props<'a>(evaluator: &mut TypeEvaluator<'a>, props: &Structure<'a>) -> Self {
        let mut names_by_owner = IndexMap::<_, (Member<'a>, Vec<&Atom>), rustc_hash::FxBuildHasher>::default();
        for (name, member) in props.members.iter().filter(|(_, member)| member.is_optional) {
            names_by_owner.entry(member.owner).or_insert_with(|| (*member, Vec::new())).1.push(name);
        }
        let (mut groups, mut attribute_names, mut attribute_owners) = (Self::default(), Vec::new(), Vec::new());
        for (member, names) in names_by_owner.values() {
            match evaluator.get_owner(member) {
                Some(owner) if is_attribute_owner(owner) => {
                    attribute_names.extend(names);
                    attribute_owners.push(owner.clone());
                }
                Some(owner) if are_style_props(names) => groups.add_group(&owner.name, PropGroupKind::Style, names),
                _ => {}
            }
        }
        if attribute_names.len() >= MIN_GROUPED_ATTRIBUTES {
            let name = attribute_owners
                .iter()
                .map(|owner| &owner.name)
                .max_by_key(|name| (name.contains("HTML") || name.starts_with("SVG"), name.len()));
            groups.add_group(&name.cloned().unwrap_or_default(), PropGroupKind::Dom, &attribute_names);
            groups.has_approximate_attributes =
                attribute_owners.iter().any(|owner| is_fallback_file(owner.scope.file()));
            groups.element =
                Some(attribute_owners.iter().find_map(|owner| find_tag(evaluator, owner)).unwrap_or_default());
        }
        groups
    }

    fn add_group(&mut self, name: &Atom, kind: PropGroupKind, prop_names: &[&Atom]) {
        self.group_indices.extend(prop_names.iter().map(|&prop_name| (prop_name.clone(), self.groups.len())));
        self.groups.push((name.clone(), kind));
    }

    pub fn get_kind(&self, prop_name: &Atom) -> Option<PropGroupKind> {
        Some(self.groups[*self.group_indices.get(prop_name)?].1)
    }

    /// Converts to the model's groups, without the props for which `is_omitted` is true.
    pub fn to_model(&self, is_omitted: &dyn Fn(&Atom) -> bool) -> Vec<PropGroup> {
        let create_group = |(name, kind): &(Atom, PropGroupKind)| PropGroup {
            name: name.to_string(),
            kind: *kind,
            prop_names: Vec::new(),
        };
        let mut groups: Vec<_> = self.groups.iter().map(create_group).collect();
        for (name, &index) in self.group_indices.iter().filter(|(name, _)| !is_omitted(name)) {
            groups[index].prop_names.push(name.to_string());
        }
        groups.retain(|group| group.kind == PropGroupKind::Style || !self.has_approximate_attributes);
        groups
    }
}
