//! Finds the frame points, and writes the code that lends the locals there.

mod bindings;
mod engines;
mod exits;
pub mod lending;
mod main_loop;
mod search;
mod within;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use syn::visit::Visit;

pub use self::engines::{OVERLAY, PARAMETER, hide_input, hide_input_in};
use self::lending::{Local, Verdicts};
use self::main_loop::{LoopEdits, MainLoop};
use self::search::Search;
use crate::open::InnerItem;
use crate::outline::{Outline, Site};
use crate::source::FileId;
use crate::source::cfg::Cfg;
use crate::source::edits::{Cause, Edit};
use crate::source::tree::SourceTree;

/// The module at the root of a crate that has the overlay's code.
pub const ENGINE_MODULE: &str = "__sideline_engine";

/// A row that `--at` names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub file: PathBuf,
    pub row: usize,
}

/// The text around a point's list of locals. `{id}` stands for the point's number.
#[derive(Clone)]
pub struct Code {
    before: String,
    after: String,
    /// What follows the expression that the point wraps.
    closing: String,
}

/// Ranges of a file, each with the text that takes its place.
type Replacements = Vec<(std::ops::Range<usize>, String)>;

/// Where and how a point is written.
pub struct Placement {
    at: usize,
    /// Where [`Code::closing`] goes.
    end: usize,
    /// The text before and after all of the code, for a point that wraps an expression.
    braces: [&'static str; 2],
    plain: Code,
    /// The code for drawing the console in the game's window, and the module that it calls.
    overlay: Option<(Code, String)>,
    /// Other edits that the code needs.
    extra: Replacements,
    /// The only local, if the point is in a function that the mirror adds.
    own_local: Option<&'static str>,
    /// A module whose items are in scope, besides those of the point's own.
    prelude: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The position of a row among those of `--at`.
    Asked(usize),
    Engine,
    /// One of the outermost loops of `main`. The flag is true for a `for`.
    LoopOfMain(bool),
    /// The top of a loop that has no point there. The game is held there only after a panic.
    AfterPanic,
}

pub struct Point {
    /// The key of the change that adds the point.
    pub key: String,
    pub origin: Origin,
    file: FileId,
    placement: Placement,
    pub locals: Vec<Local>,
    site: Site,
    inner_items: Vec<Rc<InnerItem>>,
    /// The loop whose body follows the point, and takes its locals.
    pub main_loop: Option<MainLoop>,
}

pub struct Found {
    pub points: Vec<Point>,
    /// The position of each probe that is in this crate, with its file and offset.
    pub probes: Vec<(usize, FileId, usize)>,
}

impl Point {
    pub fn position(&self) -> (FileId, usize) {
        (self.file, self.placement.at)
    }

    /// Returns its loop, unless that has been left as it was written.
    pub fn switched_loop(&self, left_out: &BTreeSet<String>) -> Option<&MainLoop> {
        let is_kept =
            |it: &&MainLoop| !left_out.contains(&it.change) && !left_out.contains(&self.key);
        self.main_loop.as_ref().filter(is_kept)
    }

    fn is_in(&self, file: FileId, main_loop: &MainLoop) -> bool {
        self.file == file
            && (main_loop.inside.start..=main_loop.inside.end).contains(&self.placement.at)
    }
}

impl Code {
    /// A statement that holds the game's thread while the game is frozen.
    fn statement() -> Self {
        let (before, after) = (" __sideline::pass({id}, &[".into(), "]); ".into());
        Self { before, after, closing: String::new() }
    }

    fn between(self, before: &str, closing: &str) -> Self {
        Self { before: format!("{before}{}", self.before), closing: self.closing + closing, ..self }
    }
}

impl Placement {
    fn new(at: usize, end: usize, plain: Code) -> Self {
        Self {
            at,
            end,
            braces: ["", ""],
            plain,
            overlay: None,
            extra: Vec::new(),
            own_local: None,
            prelude: None,
        }
    }

    fn before(at: usize) -> Self {
        Self::new(at, at, Code::statement())
    }

    fn is_statement(&self) -> bool {
        self.at == self.end
    }

    /// Makes the point hold the game only after a panic, and then as a point in the loop does.
    fn hold_like(&mut self, inner: Option<&Self>) {
        const CONDITION: &str = " if __sideline::has_panicked() {";
        self.plain = Code::statement().between(CONDITION, "}");
        let overlay = inner.filter(|it| !it.is_statement()).and_then(|it| it.overlay.clone());
        self.overlay = overlay.map(|(code, module)| {
            (Code { closing: "}".into(), ..code }.between(CONDITION, "}"), module)
        });
    }

    fn at_top_of(block: &syn::Block) -> Self {
        Self::before(crate::source::end(block.brace_token.span.open()))
    }

    fn at_top_of_body(body: &syn::Expr) -> Self {
        if let syn::Expr::Block(body) = body {
            return Self::at_top_of(&body.block);
        }
        let range = syn::spanned::Spanned::span(body).byte_range();
        Self { braces: ["{", " }"], ..Self::new(range.start, range.end, Code::statement()) }
    }
}

/// Finds the crate's frame points, and lists its loops in the outline. `may_use_main` allows the
/// loop of `main`, if the crate has no other point.
pub fn find(
    tree: &SourceTree,
    cfg: &Cfg,
    (asked, probes, may_use_main): (&[Row], &[Row], bool),
    (outline, workspace): (&mut Outline, &Path),
) -> Found {
    let (mut points, mut candidates, mut reached) = (Vec::new(), Vec::new(), Vec::new());
    for section in &tree.sections {
        let mut search = Search::new(tree, section, cfg, outline, (asked, probes), workspace);
        section.items.iter().for_each(|(item, _)| search.visit_item(item));
        points.append(&mut search.points);
        candidates.append(&mut search.loops);
        reached.extend(search.probes.iter().map(|&(probe, at)| (probe, section.file, at)));
    }
    outline.survey.candidates = candidates;
    let count = |origin| points.iter().filter(|point| point.origin == origin).count();
    let wanted = match (count(Origin::LoopOfMain(false)), count(Origin::LoopOfMain(true))) {
        _ if !asked.is_empty() => None,
        _ if count(Origin::Engine) > 0 || !may_use_main => Some(Origin::Engine),
        (1, _) => Some(Origin::LoopOfMain(false)),
        // A `for` beside another loop is taken to set the game up.
        (0, 1) => Some(Origin::LoopOfMain(true)),
        _ => None,
    };
    let is_wanted = |it: &Point| matches!(it.origin, Origin::Asked(_)) || Some(it.origin) == wanted;
    let loops = Vec::from_iter(points.extract_if(.., |point| point.origin == Origin::AfterPanic));
    points.retain(is_wanted);
    // Unless `main` has a point itself, one of its loops calls the function that has.
    let frames_turn_below_main = (!points.is_empty() || !may_use_main)
        && points.iter().all(|it| !it.key.starts_with("main "));
    Found {
        points: with_loops(points, loops, frames_turn_below_main, &outline.id),
        probes: reached,
    }
}

/// Adds the loops that never return while frames turn. `loops` has an outer one before its inner
/// ones, and so has the result.
fn with_loops(
    mut points: Vec<Point>,
    mut loops: Vec<Point>,
    frames_turn_below_main: bool,
    id: &str,
) -> Vec<Point> {
    loops.retain(|top| {
        top.main_loop.as_ref().is_some_and(|main_loop| {
            frames_turn_below_main && main_loop.is_of_main
                || points.iter().any(|it| it.is_in(top.file, main_loop))
        })
    });
    // A loop is known by its place among those of its function that are nested as deeply.
    let level_of = |top: &Point| {
        let around = loops
            .iter()
            .filter(|it| it.main_loop.as_ref().is_some_and(|outer| top.is_in(it.file, outer)));
        format!("{} {}", top.main_loop.as_ref().map_or("", |it| &it.name), around.count())
    };
    let levels = Vec::from_iter(loops.iter().map(level_of));
    for (at, mut top) in loops.into_iter().enumerate() {
        let mut main_loop = top.main_loop.take().expect("it was checked");
        let count = |all: &[String]| all.iter().filter(|level| **level == levels[at]).count();
        main_loop.name = format!("{id} {} {}/{}", levels[at], count(&levels[..at]), count(&levels));
        let mut inner = points.iter_mut().filter(|point| point.is_in(top.file, &main_loop));
        match inner.next() {
            Some(first)
                if first.placement.is_statement()
                    && first.placement.at <= main_loop.first_statement =>
            {
                first.main_loop = Some(main_loop);
            }
            first => {
                top.placement.hold_like(first.map(|point| &point.placement));
                top.main_loop = Some(main_loop);
                points.push(top);
            }
        }
    }
    // A point at the top of a loop comes before one that wraps the loop's first expression.
    points.sort_by_key(|point| (point.position(), point.origin != Origin::AfterPanic));
    points
}

/// Returns the types and impls that the blocks around the points declare.
pub fn inner_items(points: &[Point]) -> Vec<&InnerItem> {
    let mut all =
        Vec::from_iter(points.iter().flat_map(|point| &point.inner_items).map(|it| &**it));
    all.sort_by_key(|item| (item.file, item.end));
    all.dedup_by_key(|item| (item.file, item.end));
    all
}

/// Returns the edits for the points that have not been left out, and adds them to the outline.
pub fn write(
    points: &[Point],
    tree: &SourceTree,
    (left_out, verdicts): (&BTreeSet<String>, &Verdicts),
    outline: &mut Outline,
) -> Vec<Edit> {
    let (mut preparations, mut edits, mut engine_module) = (Vec::new(), Vec::new(), None);
    let mut loops: Vec<(&Point, LoopEdits)> = Vec::new();
    (outline.sites, outline.survey.rows_found) = Default::default();
    for point in points.iter().filter(|point| !left_out.contains(&point.key)) {
        let Point { file, placement, .. } = point;
        // The module of only one engine can have the name that the code calls.
        let overlay = placement.overlay.as_ref().filter(|(_, module)| {
            !left_out.contains(OVERLAY) && *engine_module.get_or_insert(module) == module
        });
        let code = overlay.map_or(&placement.plain, |(code, _)| code);
        let cause = &Cause::Change(point.key.clone());
        let mut site = point.site.clone();
        let before =
            placement.braces[0].to_owned() + &code.before.replace("{id}", &site.id.to_string());
        edits.push(Edit::insert(*file, placement.at, before, cause));
        for local in &point.locals {
            match local.lend(verdicts) {
                Ok((text, needs)) => {
                    let cause = Cause::Local(local.key.clone());
                    edits.push(Edit::insert(*file, placement.at, text, &cause));
                    preparations.extend(needs.filter(|it| !preparations.contains(*it)).cloned());
                }
                Err(reason) => _ = site.left_out.insert(local.name.clone(), reason),
            }
        }
        edits.push(Edit::insert(*file, placement.at, &code.after, cause));
        edits.push(Edit::insert(
            *file,
            placement.end,
            code.closing.clone() + placement.braces[1],
            cause,
        ));
        let extra = placement.extra.iter().cloned();
        edits.extend(extra.map(|(range, text)| Edit::replace(*file, range, text, cause)));
        if let Some(main_loop) = point.switched_loop(left_out) {
            let mut outer =
                loops.iter().flat_map(|(it, _)| Some((it.file, it.main_loop.as_ref()?)));
            let place = (*file, placement.at, outer.any(|(file, outer)| point.is_in(file, outer)));
            let mut written = main_loop.write(place, (&point.locals, verdicts));
            edits.append(&mut written.openings);
            loops.push((point, written));
        }
        outline.sites.push(site);
        if let Origin::Asked(at) = point.origin {
            outline.survey.rows_found.insert(at);
        }
    }
    edits.extend(loops.iter().rev().flat_map(|(_, written)| written.returns.clone()));
    edits.extend(loops.into_iter().rev().flat_map(|(_, written)| written.closings));
    outline.survey.has_overlay = engine_module.is_some();
    if let (Some(module), Some(root)) = (engine_module, tree.sections.first()) {
        let text = format!("\n#[doc(hidden)] pub mod {ENGINE_MODULE} {{\n{module}}}");
        edits.push(Edit::insert(root.file, root.end, text, &Cause::Change(OVERLAY.into())));
    }
    // A preparation comes first, since a point may be at the same offset.
    preparations.into_iter().chain(edits).collect()
}
