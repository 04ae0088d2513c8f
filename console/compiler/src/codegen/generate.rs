//! Puts the edited text into its template.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;
use std::sync::Arc;

use sideline_common::text::span_map::SpanMap;

use super::edits::Edits;
use super::reach::Claim;
use super::rewrite::Rewritten;
use super::shape::Shape;
use super::sites::Sites;
use super::surround::{Surround, lint_level};
use super::{at_point, leases};
use crate::codegen::memory::{Effects, Item};
use crate::game::GameInfo;
use crate::system::key::Key;

/// A source file for rustc, with all that is needed to map it back to the typed text.
#[derive(Default)]
pub struct Generated {
    pub key: Key,
    pub typed: String,
    pub file: String,
    pub map: SpanMap,
    /// The ranges of the top-level statements, indexed by the number that each stores when it
    /// starts.
    pub statements: Vec<Range<usize>>,
    /// Whether some exposed name is lent, which makes it a local variable for the duration of the
    /// line.
    pub lends: bool,
    /// Whether the line awaits, and so runs as a task.
    pub is_task: bool,
    /// The places in the line's leases as rustc prints them, each with the name that was typed.
    pub leased: Vec<(String, String)>,
    /// False if rustc reads more than the text, so that a build may be stale next time.
    pub is_reusable: bool,
    /// The line's shape, or `None` if its build cannot be reused for another text.
    pub shape: Option<Shape>,
    /// The names of a script's or plugin's file, or `None` for a typed line.
    pub names: Option<FileNames>,
    /// The parts of the file that concern persistent items and variables.
    pub regions: Vec<(Range<usize>, Region)>,
    /// Whether the line uses a macro or a named place from an earlier line.
    pub uses_earlier_text: bool,
    /// The keys of the items that have been moved out of the line into modules of their own.
    pub hoisted: BTreeSet<String>,
    pub claims: Vec<Claim>,
    /// Whether the line has its own copies of the types that it reaches, distinct from those of
    /// other lines.
    pub is_isolated: bool,
    pub effects: Effects,
    pub sites: Sites,
    /// The names that the line mentions but cannot use, each with the reason.
    pub missing: BTreeMap<String, String>,
    /// The console's own warnings.
    pub remarks: Vec<String>,
    /// Whether nothing persists from this attempt. It is tried only if persistence may be why the
    /// other attempts failed.
    pub is_last_resort: bool,
    /// Whether this is a probe whose answer is in all of its errors, however many they are.
    pub needs_all_errors: bool,
}

#[derive(Clone)]
pub enum Region {
    Item(Arc<Item>),
    /// An earlier `use`, by its key.
    Import(String),
    /// The statement that stores a new variable, by the variable's name. `Take` and `PutBack` are
    /// the statements that fetch and return an earlier one.
    Keep(String),
    Take(String),
    PutBack(String),
    /// The module of an outdated type that the variable of this name still has.
    Former(String),
}

/// What the file of a script or plugin is called.
#[derive(Clone, Debug)]
pub struct FileNames {
    pub by_rustc: String,
    pub by_the_user: String,
}

impl Generated {
    /// The file's name without `.rs`. Diagnostics and panics name it.
    pub fn stem(&self) -> String {
        format!("line-{}", self.key)
    }

    /// Returns the persistent item at that offset in the file, and the offset within the item's
    /// text.
    pub fn item_at(&self, offset: usize) -> Option<(&Arc<Item>, usize)> {
        self.regions.iter().find_map(|(range, region)| match region {
            Region::Item(item) if range.contains(&offset) => Some((item, offset - range.start)),
            _ => None,
        })
    }

    /// Like [`SpanMap::typed`], but also works within the line's own items.
    pub fn typed_range(&self, generated: Range<usize>) -> Option<Range<usize>> {
        match self.item_at(generated.start) {
            Some((item, at)) if item.source.typed == self.typed => {
                item.source.map.typed(at..at + generated.len())
            }
            Some(_) => None,
            None => self.map.typed(generated),
        }
    }

    pub fn items(&self) -> impl Iterator<Item = &Arc<Item>> {
        self.regions.iter().filter_map(|(_, region)| match region {
            Region::Item(item) => Some(item),
            _ => None,
        })
    }

    /// Wraps a file that is compiled only for its errors.
    pub fn of_probe(file: String) -> Self {
        Self { key: Key::default().with(&file), file, ..Self::default() }
    }

    pub(super) fn of_part(source: &str, part: Range<usize>, edits: Edits) -> Self {
        let mut file = String::new();
        let map = edits.apply_to(source, part, &mut file);
        Self { file, map, typed: source.to_owned(), ..Self::default() }
    }

    /// Wraps a file of a plugin, which is compiled as it is written.
    pub fn of_file(text: &str, names: FileNames) -> Self {
        Self::of_edited_file(text, names, Edits::default())
    }

    pub(super) fn of_edited_file(text: &str, names: FileNames, edits: Edits) -> Self {
        Self { names: Some(names), ..Self::of_part(text, 0..text.len(), edits) }
    }

    pub(super) fn unedited(source: &str, key: Key, template: &str) -> Self {
        let (head, tail) = split_at_line(template);
        let mut file = head.to_owned();
        let mut map = Edits::default().apply(source, &mut file);
        // An error at the closing brace is an error at the end of the text.
        map.substitute(&mut file, tail, source.len()..source.len());
        Self { key, typed: source.to_owned(), file, map, is_reusable: true, ..Self::default() }
    }
}

/// What all the attempts for one line have in common.
pub struct LinePlan<'a> {
    pub source: &'a str,
    pub game: &'a GameInfo,
    pub rewritten: &'a Rewritten,
}

impl LinePlan<'_> {
    pub fn generate(
        &self,
        key: Key,
        mut edits: Edits,
        shape: Option<Shape>,
        surround: Surround,
        is_reusable: bool,
    ) -> Generated {
        let Self { source, game, rewritten } = *self;
        let mut parameters = String::new();
        for (at, literal) in shape.iter().flat_map(|shape| &shape.parameters).enumerate() {
            let text = &source[literal.range.clone()];
            let _ = writeln!(
                parameters,
                "let __sideline_{at} = __sideline_runtime::Literal::next({text}, __sideline);"
            );
            // A space is added only where it is needed, as in `return-1`. Any other space would
            // show up in rustc's suggestions.
            let is_glued =
                source[..literal.range.start].ends_with(|c: char| c.is_alphanumeric() || c == '_');
            let space = if is_glued { " " } else { "" };
            edits.replace(literal.range.clone(), &format!("{space}__sideline_{at}"));
        }
        let (before, after) = match rewritten.is_task {
            true => leases::around_task(&surround.takes),
            false => lending(&rewritten.lent, &surround, game),
        };
        let (hash, id) = (key.to_string(), key.short().to_string());
        let inner_impls = lint_level(surround.allows_inner_impls).to_owned();
        let roots = roots(rewritten, game);
        let frame = at_point::slots(game, rewritten, || {
            let mut uses =
                [&*roots, &surround.sites.notes, &before, &surround.opening, &surround.keep]
                    .concat();
            edits.clone().apply(source, &mut uses);
            uses
        });
        let slots = [
            ("inner_impls", &inner_impls),
            ("roots", &roots),
            ("root", &frame.root),
            ("lifted", &frame.lifted),
            ("receiver", &frame.receiver),
            ("locals", &frame.locals),
            ("body", &frame.body),
            ("hash", &hash),
            ("id", &id),
            ("state", &frame.state),
            ("prelude", &game.prelude),
            ("whole", &game.whole),
            ("leases", &surround.leases),
            ("imports", &surround.imports),
            ("parameters", &parameters),
            ("notes", &surround.sites.notes),
            ("before", &before),
            ("opening", &surround.opening),
            ("keep", &surround.keep),
            ("closing", &surround.closing),
            ("after", &after),
        ];
        let (head, tail) = split_at_line(sideline_templates::LINE);
        let mut file = fill(head, &slots);
        let line_start = file.len();
        let map = edits.apply(source, &mut file);
        let line = line_start..file.len();
        file += &fill(tail, &slots);
        let modules_start = file.len();
        file += &surround.modules.text;

        let items = surround.modules.items.into_iter();
        let mut regions: Vec<_> = items
            .map(|(range, item)| {
                (modules_start + range.start..modules_start + range.end, Region::Item(item))
            })
            .collect();
        regions.extend(surround.modules.former.into_iter().map(|(range, name)| {
            (modules_start + range.start..modules_start + range.end, Region::Former(name))
        }));
        for (text, region) in surround.marked {
            let places = file.match_indices(&text).filter(|(at, _)| !line.contains(at));
            regions.extend(places.map(|(at, _)| (at..at + text.len(), region.clone())));
        }
        Generated {
            key,
            typed: source.to_owned(),
            file,
            map,
            statements: rewritten.statements.clone(),
            lends: !rewritten.lent.is_empty(),
            is_task: rewritten.is_task,
            leased: leases::wordings(rewritten, &game.names),
            is_reusable,
            shape,
            regions,
            effects: surround.effects,
            sites: surround.sites,
            missing: surround.missing,
            remarks: surround.remarks,
            hoisted: surround.hoisted,
            claims: surround.modules.claims,
            is_isolated: surround.is_isolated,
            ..Generated::default()
        }
    }
}

/// Fills the template's `{{slot}}`s. It does so in one pass, since a slot's text may contain typed
/// text that looks like a slot.
pub(super) fn fill(template: &str, slots: &[(&str, &String)]) -> String {
    let mut pieces = template.split("{{");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |all, piece| {
        let (name, rest) = piece.split_once("}}").expect("a slot is closed");
        let (_, text) = slots.iter().find(|(slot, _)| *slot == name).expect("each slot has a text");
        all + text + rest
    })
}

fn split_at_line(template: &str) -> (&str, &str) {
    template.split_once("{{line}}").expect("the template has a slot for the line")
}

/// Returns a macro for each name that a named place starts from. Macro hygiene keeps the line's own
/// variables from shadowing that name.
fn roots(rewritten: &Rewritten, game: &GameInfo) -> String {
    let root = |&index: &usize| {
        let name = &game.names[index];
        let place = match rewritten.lent.contains(&index) {
            true if name.is_lent_by_reference() => format!("*r#{}", name.name),
            true => format!("r#{}", name.name),
            false => name.place(&format!("r#{}", name.name)),
        };
        format!("macro_rules! __sideline_root_{index} {{ () => {{ {place} }} }}\n")
    };
    rewritten.roots.iter().map(root).collect()
}

/// Returns the code before and after the line's block that turns the `lent` names into variables
/// and lends the line its earlier variables.
fn lending(lent: &BTreeSet<usize>, surround: &Surround, game: &GameInfo) -> (String, String) {
    let Surround { takes, put_backs, .. } = surround;
    if lent.is_empty() && takes.is_empty() {
        return Default::default();
    }
    let (mut references, mut variables) = (String::new(), String::new());
    for name in lent.iter().map(|&index| &game.names[index]) {
        let variable = format!("r#{}", name.name);
        let (place, borrow) = (name.place(&variable), if name.is_mutable { "&mut" } else { "&" });
        if name.is_lent_by_reference() {
            references += &format!("let {variable} = {borrow} {place}; ");
        } else {
            variables += &format!("{variable} = {place}; ");
        }
    }
    (
        format!("{takes}{references}let __sideline_caught = __sideline_lend!([{variables}]"),
        format!(");\n{put_backs}__sideline_runtime::resume(__sideline_caught)"),
    )
}
