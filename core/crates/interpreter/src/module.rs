//! A module as an ordered list of steps, with an index of the steps that may write each top-level name.
//!
//! A large chunk consists mostly of library code that is never evaluated. It is split into segments of whole
//! statements, and a segment is parsed only when a name that occurs in it is read.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use storybook_syntax::{SyntaxError, split_into_segments};

use super::ir::{Atom, Body, Expr, Function, Pattern, Stmt};
use super::lower::{DEFAULT_EXPORT, Export, Import, Program};
use super::occurrences::OccurrenceIndex;
use super::script::{Script, lower_bundle, lower_range};
use super::steps::{Steps, declares_function};
use super::walk::{FunctionTraversal, walk_statements};
use super::writes::{Usage, WriteIndex};

/// A chunk below this size is parsed as a single segment.
const MIN_LAZY_BYTES: usize = 32 << 10;

/// A memoization table keyed by variable name.
type NameCache<T> = Mutex<FxHashMap<Atom, T>>;

fn get_or_compute<T: Clone>(cache: &NameCache<T>, name: &Atom, compute: impl FnOnce() -> T) -> T {
    let lock_cache = || cache.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let cached = lock_cache().get(name).cloned();
    cached.unwrap_or_else(|| {
        let value = compute();
        lock_cache().insert(name.clone(), value.clone());
        value
    })
}

/// Identifies a top-level step. Sorts in execution order: hoisted function declarations first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct StepId {
    is_not_hoisted: bool,
    segment: usize,
    index: usize,
}

impl StepId {
    pub const FIRST: Self = Self { is_not_hoisted: false, segment: 0, index: 0 };
    pub const AFTER_ALL: Self = Self { is_not_hoisted: true, segment: usize::MAX, index: 0 };
}

#[derive(Debug, Default)]
struct Segment {
    /// The byte range in the script. Empty if the module has a single segment.
    range: Range<usize>,
    /// `None` if the segment has a syntax error.
    steps: OnceLock<Option<Steps>>,
    writes: OnceLock<WriteIndex>,
}

#[derive(Debug, Default)]
pub struct Module {
    /// The module's identifier in the linker.
    pub key: Atom,
    /// Every specifier that an ES module imports.
    pub requested_specifiers: Vec<Atom>,
    pub(super) imports: IndexMap<Atom, Import>,
    pub exports: IndexMap<Atom, Export>,
    pub star_exports: Vec<Atom>,
    /// For a webpack or CommonJS module, the parameter names of `module`, `exports` and `require`.
    pub(super) factory_params: Option<Vec<Atom>>,
    segments: Vec<Segment>,
    /// The index of the segment that contains `export default`.
    default_export_segment: Option<usize>,
    /// Set only if the module has several segments.
    occurrences: Option<OccurrenceIndex>,
    writers: NameCache<Option<Arc<[StepId]>>>,
    /// Whether more than one step writes each name.
    is_mutated: NameCache<Option<bool>>,
    mutated_params: NameCache<Vec<usize>>,
}

impl Module {
    pub fn from_program(key: Atom, program: Program) -> Self {
        let mut module = Self { key, ..Self::default() };
        let body = module.add_imports_and_exports(program);
        let is_commonjs =
            module.exports.is_empty() && module.star_exports.is_empty() && body.statements.iter().any(assigns_exports);
        module.factory_params = is_commonjs.then(|| ["module", "exports", "require"].map(Atom::from).into());
        module.add_body(body);
        module
    }

    /// Builds a module from a webpack module factory: `(module, exports, require) => {…}`.
    pub fn from_factory(key: Atom, factory: &Function) -> Self {
        let mut params = Vec::new();
        factory.params.iter().for_each(|param| param.for_each_root_name(&mut |name| params.push(name.clone())));
        let mut module = Self { key, factory_params: Some(params), ..Self::default() };
        module.add_body(factory.parse_body());
        module
    }

    /// Builds a module from a bundler chunk in ES module format.
    pub fn from_bundle(key: Atom, script: &Script) -> Result<Self, SyntaxError> {
        if script.len() >= MIN_LAZY_BYTES
            && let Some(module) = Self::from_segmented_bundle(key.clone(), script)
        {
            return Ok(module);
        }
        Ok(Self::from_program(key, lower_bundle(script)?))
    }

    /// Splits `script` into segments, and parses only those that may contain an `import` or `export` statement.
    /// Returns `None` if `script` cannot be split, or if one of those segments has a syntax error.
    fn from_segmented_bundle(key: Atom, script: &Script) -> Option<Self> {
        let ranges = split_into_segments(script).filter(|ranges| ranges.len() > 1)?;
        let mut module = Self { key, occurrences: Some(OccurrenceIndex::new(script.clone())), ..Self::default() };
        let statement_offsets = find_import_export_offsets(script);
        for range in ranges {
            let next_index = statement_offsets.partition_point(|&offset| offset < range.start);
            if statement_offsets.get(next_index).is_some_and(|offset| range.contains(offset)) {
                module.add_imports_and_exports(lower_range(script, range.clone()).ok()?);
            }
            module.segments.push(Segment { range, ..Segment::default() });
        }
        Some(module)
    }

    /// Records the imports and exports of the segment that is appended next, and returns its body.
    fn add_imports_and_exports(
        &mut self,
        Program { body, imports, exports, star_exports, requested_specifiers }: Program,
    ) -> Body {
        self.default_export_segment =
            self.default_export_segment.or(exports.keys().any(|name| name == "default").then_some(self.segments.len()));
        self.imports.extend(imports);
        self.exports.extend(exports);
        self.star_exports.extend(star_exports);
        self.requested_specifiers.extend(requested_specifiers);
        body
    }

    fn add_body(&mut self, body: Body) {
        let steps = Some(Steps::from_body(body, self.factory_params.is_some())).into();
        self.segments.push(Segment { steps, ..Segment::default() });
    }

    fn get_segment_steps(&self, segment: usize) -> Option<&Steps> {
        let Segment { range, steps, .. } = &self.segments[segment];
        let parse =
            || Some(Steps::from_body(lower_range(&self.occurrences.as_ref()?.script, range.clone()).ok()?.body, false));
        steps.get_or_init(parse).as_ref()
    }

    fn get_segment_statements(&self, segment: usize) -> &[Stmt] {
        self.get_segment_steps(segment).map_or(&[], |steps| &steps.statements)
    }

    fn get_segment_writes(&self, segment: usize) -> Option<&WriteIndex> {
        let steps = self.get_segment_steps(segment)?;
        Some(self.segments[segment].writes.get_or_init(|| WriteIndex::from_steps(&steps.statements)))
    }

    pub(super) fn get_step(&self, id: StepId) -> &Stmt {
        &self.get_segment_statements(id.segment)[id.index]
    }

    /// Returns all steps in source order.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &Stmt> {
        self.list_matching_steps(|_| true)
    }

    /// Returns the steps of every segment whose text satisfies `matches_text`. May include other steps.
    pub fn list_matching_steps(&self, matches_text: impl Fn(&str) -> bool) -> impl DoubleEndedIterator<Item = &Stmt> {
        self.list_steps_by_text_or_name(matches_text, [])
    }

    /// Like `list_matching_steps`, and also includes the segments in which one of `names` occurs.
    pub fn list_steps_by_text_or_name<'a>(
        &self,
        matches_text: impl Fn(&str) -> bool,
        names: impl IntoIterator<Item = &'a Atom>,
    ) -> impl DoubleEndedIterator<Item = &Stmt> {
        let mentioning_segments: FxHashSet<usize> =
            names.into_iter().flat_map(|name| self.find_occurrences(name)).map(|(segment, _)| segment).collect();
        let is_selected = move |&segment: &usize| {
            mentioning_segments.contains(&segment)
                || self
                    .occurrences
                    .as_ref()
                    .is_none_or(|occurrences| matches_text(&occurrences.script[self.segments[segment].range.clone()]))
        };
        (0..self.segments.len()).filter(is_selected).flat_map(|segment| self.get_segment_statements(segment))
    }

    pub fn walk_exprs<'a>(&'a self, traversal: FunctionTraversal, visit: &mut dyn FnMut(&'a Expr)) {
        (0..self.segments.len())
            .for_each(|segment| walk_statements(self.get_segment_statements(segment), traversal, visit));
    }

    /// Whether the module's exports are the value of `module.exports`.
    pub fn is_commonjs(&self) -> bool {
        self.factory_params.is_some()
    }

    pub fn get_import(&self, local: &Atom) -> Option<&Import> {
        self.imports.get(local)
    }

    /// Returns the expressions that the module's top level assigns to `name`, in order.
    pub fn list_assigned_values(&self, name: &Atom) -> impl Iterator<Item = &Expr> {
        let steps = self.get_writers(name).unwrap_or_default().to_vec();
        let bindings = steps.into_iter().filter_map(|step| self.get_step(step).as_binding());
        bindings.filter_map(move |(bound_name, value)| (bound_name == name).then_some(value))
    }

    /// Returns the steps that may rebind or mutate `name`, in order, or `None` if `name` is a global.
    pub(super) fn get_writers(&self, name: &Atom) -> Option<Arc<[StepId]>> {
        get_or_compute(&self.writers, name, || self.find_writers(name).map(Arc::from))
    }

    /// Returns the index of each segment in which `name` occurs, with the byte offsets of the occurrences.
    fn find_occurrences(&self, name: &Atom) -> Vec<(usize, Vec<usize>)> {
        let Some(occurrences) = &self.occurrences else {
            return (0..self.segments.len()).map(|segment| (segment, Vec::new())).collect();
        };
        if name == DEFAULT_EXPORT {
            return self.default_export_segment.map(|segment| (segment, Vec::new())).into_iter().collect();
        }
        let mut segment_offsets = Vec::<(usize, Vec<usize>)>::new();
        for offset in occurrences.find_offsets(name) {
            match segment_offsets.last_mut().filter(|(segment, _)| self.segments[*segment].range.contains(&offset)) {
                Some((_, offsets)) => offsets.push(offset),
                None => segment_offsets
                    .push((self.segments.partition_point(|segment| segment.range.end <= offset), vec![offset])),
            }
        }
        segment_offsets
    }

    fn find_writers(&self, name: &Atom) -> Option<Vec<StepId>> {
        let is_import = self.imports.contains_key(name);
        let segment_offsets = self.find_occurrences(name);
        let is_factory_param = self.factory_params.iter().flatten().any(|param| param == name);
        if !is_import
            && !is_factory_param
            && !segment_offsets.iter().any(|segment_entry| self.declares_name(name, segment_entry))
        {
            return None;
        }
        // After a syntax error the list is empty, which makes the name's value `Unknown`.
        Some(self.find_all_writers(name, &segment_offsets).unwrap_or_default())
    }

    /// Returns `None` if a segment that may write `name` has a syntax error.
    fn find_all_writers(&self, name: &Atom, segment_offsets: &[(usize, Vec<usize>)]) -> Option<Vec<StepId>> {
        let mut steps = self.find_direct_writers(name, segment_offsets)?;
        for &(segment, _) in segment_offsets {
            for (alias, index) in self.get_segment_writes(segment)?.aliases.get(name).into_iter().flatten() {
                let has_several_writers =
                    || Some(self.find_direct_writers(alias, &self.find_occurrences(alias))?.len() > 1);
                steps.extend(
                    get_or_compute(&self.is_mutated, alias, has_several_writers)?
                        .then(|| self.create_step_id(segment, *index)),
                );
            }
        }
        steps.sort();
        steps.dedup();
        Some(steps)
    }

    /// Like `find_all_writers`, but excludes the steps that write through an alias.
    fn find_direct_writers(&self, name: &Atom, segment_offsets: &[(usize, Vec<usize>)]) -> Option<Vec<StepId>> {
        let to_step_ids = |segment: usize, indices: Option<&Vec<usize>>| {
            indices.into_iter().flatten().map(|&index| self.create_step_id(segment, index)).collect::<Vec<_>>()
        };
        let (mut steps, mut helpers, mut visited) = (Vec::new(), Vec::new(), FxHashSet::default());
        for (segment, offsets) in segment_offsets {
            let writes = self.get_segment_writes(*segment)?;
            steps.extend(to_step_ids(*segment, writes.direct_writes.get(name)));
            helpers.extend(writes.find_helpers_using(Usage::Write, name, offsets));
            for (helper, position, index) in writes.argument_uses.get(name).into_iter().flatten() {
                steps.extend(
                    self.get_mutated_params(helper).contains(position).then(|| self.create_step_id(*segment, *index)),
                );
            }
        }
        while let Some(helper) = helpers.pop() {
            if !visited.insert(helper) {
                continue;
            }
            for (segment, offsets) in self.find_occurrences(helper) {
                let writes = self.get_segment_writes(segment)?;
                steps.extend(to_step_ids(segment, writes.calls.get(helper)));
                helpers.extend(writes.find_helpers_using(Usage::Call, helper, &offsets));
            }
        }
        Some(steps)
    }

    /// Returns the positions of the parameters that `helper`, a function of this module, mutates.
    fn get_mutated_params(&self, helper: &Atom) -> Vec<usize> {
        get_or_compute(&self.mutated_params, helper, || {
            if self.imports.contains_key(helper) {
                return Vec::new();
            }
            let declaring_segments = self
                .find_occurrences(helper)
                .into_iter()
                .filter(|segment_entry| self.declares_name(helper, segment_entry));
            declaring_segments
                .filter_map(|(segment, _)| self.get_segment_writes(segment))
                .flat_map(|writes| writes.find_mutated_params(helper))
                .collect()
        })
    }

    fn declares_name(&self, name: &Atom, (segment, offsets): &(usize, Vec<usize>)) -> bool {
        let may_declare = |occurrences: &OccurrenceIndex| {
            offsets.is_empty() || offsets.iter().any(|&offset| occurrences.may_declare(name, offset))
        };
        self.occurrences.as_ref().is_none_or(may_declare)
            && self.get_segment_steps(*segment).is_none_or(|steps| steps.declared_names.contains(name))
    }

    fn create_step_id(&self, segment: usize, index: usize) -> StepId {
        StepId { is_not_hoisted: !declares_function(&self.get_segment_statements(segment)[index]), segment, index }
    }
}

/// Whether `statement` assigns to `module.exports` or to a member of `exports`.
fn assigns_exports(statement: &Stmt) -> bool {
    let Stmt::Expr(Expr::Assign(parts)) = statement else { return false };
    let Pattern::Member(target) = &parts.0 else { return false };
    target.object.root_name().is_some_and(|name| name == "module" || name == "exports")
}

/// Returns, in ascending order, the byte offsets at which an `import` or `export` statement may start.
fn find_import_export_offsets(script: &str) -> Vec<usize> {
    let bytes = script.as_bytes();
    let starts_statement = |&offset: &usize| {
        let (before, after) = (&bytes[..offset], bytes.get(offset + "export".len()));
        let code = before.trim_ascii_end();
        matches!(&bytes[offset..offset + 2], b"im" | b"ex")
            && after.is_some_and(|byte| byte.is_ascii_whitespace() || b"{*\"'/".contains(byte))
            && (code.last().is_none_or(|byte| b";}/".contains(byte)) || before[code.len()..].contains(&b'\n'))
    };
    memchr::memmem::find_iter(bytes, "port")
        .filter_map(|offset| offset.checked_sub(2))
        .filter(starts_statement)
        .collect()
}
