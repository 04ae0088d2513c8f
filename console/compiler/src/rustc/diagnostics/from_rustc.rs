//! Moves rustc's diagnostics from the generated file to the typed text.

use std::ops::Range;

use sideline_api::runtime::nearest;
use sideline_common::text::position::Position;

use super::wording::Wording;
use super::{Diagnostic, Level, Report};
use crate::codegen::Generated;
use crate::codegen::rustc_json::{self as rustc, DiagnosticLevel, DiagnosticSpan};
use crate::game::GameInfo;

/// How many alternatives of one suggestion are shown.
const MOST_SUGGESTIONS: usize = 4;

const HELD: &str = "a borrow of the game is held across an `.await`";
const HELD_HELP: &str = "help: copy or clone what you need first, or look it up again afterwards. \
                         An earlier `mut` variable counts as part of the game";
const ESCAPES: &str = "a borrow of the game escapes the task";
const ESCAPES_HELP: &str = "help: keep a copy, as a `move` closure does of each name that it uses. \
                            To see later changes, as in `until`, use the closure's parameter";

/// What to put in the place of each range of the typed text, in order.
type Change = Vec<(Range<usize>, String)>;

fn is_import(text: &str) -> bool {
    text.trim_start().starts_with("use ")
}

/// Returns the error's code, if the error is about a task's lease on the game.
fn lease_error(diagnostic: &rustc::Diagnostic) -> Option<&str> {
    let is_of_one = ["`__sideline_lease`", "`__sideline_held`"]
        .iter()
        .any(|name| diagnostic.message.contains(name));
    Some(&*diagnostic.code.as_ref().filter(|_| is_of_one)?.code)
}

pub struct Translator<'a> {
    generated: &'a Generated,
    game: &'a GameInfo,
    wording: Wording<'a>,
    file_name: String,
}

impl<'a> Translator<'a> {
    pub fn new(generated: &'a Generated, game: &'a GameInfo) -> Self {
        let wording = Wording::new(generated, game);
        let file_name = generated
            .names
            .as_ref()
            .map_or_else(|| format!("{}.rs", generated.stem()), |names| names.by_rustc.clone());
        Self { generated, game, wording, file_name }
    }

    /// Translates each diagnostic for the file that it points into, or else for the first file.
    pub fn translate_in_files(
        files: &[Generated],
        game: &GameInfo,
        diagnostics: &[rustc::Diagnostic],
    ) -> Vec<Diagnostic> {
        let translators: Vec<_> = files.iter().map(|file| Translator::new(file, game)).collect();
        let translate = |one: &rustc::Diagnostic| {
            let primary = one.spans.iter().find(|span| span.is_primary);
            let home = translators
                .iter()
                .find(|translator| primary.is_some_and(|span| translator.typed(span).is_some()));
            home.or(translators.first())?.translate(one)
        };
        let mut translated: Vec<_> = diagnostics.iter().filter_map(translate).collect();
        translated.dedup();
        translated
    }

    fn shown_name(&self) -> Option<&str> {
        self.generated.names.as_ref().map(|names| &*names.by_the_user)
    }

    pub fn translate_all(&self, diagnostics: &[rustc::Diagnostic]) -> Vec<Diagnostic> {
        // One borrow causes up to three errors about a lease. Only the most informative is shown,
        // which is the first in this list.
        let of_leases = |code: &&str| diagnostics.iter().any(|one| lease_error(one) == Some(code));
        let telling = ["E0597", "E0505", "E0506"].into_iter().find(of_leases);
        let is_told = |one: &&rustc::Diagnostic| {
            lease_error(one).is_none_or(|code| telling.is_none_or(|telling| telling == code))
        };
        let mut translated: Vec<_> =
            diagnostics.iter().filter(is_told).filter_map(|one| self.translate(one)).collect();
        translated.dedup();
        translated
    }

    /// Whether the diagnostic points at nothing that the user typed.
    pub fn is_about_template(&self, diagnostic: &rustc::Diagnostic) -> bool {
        diagnostic.spans.iter().all(|span| self.typed(span).is_none())
    }

    fn translate(&self, diagnostic: &rustc::Diagnostic) -> Option<Diagnostic> {
        let is_error = diagnostic.level == DiagnosticLevel::Error;
        let primary = diagnostic.spans.iter().find(|span| span.is_primary);
        if !is_error && !primary.is_some_and(|span| self.is_worth_a_warning(span)) {
            return None;
        }

        let mut spans: Vec<&DiagnosticSpan> = diagnostic.spans.iter().collect();
        spans.sort_by_key(|span| !span.is_primary);
        let mut labels = spans.into_iter().filter_map(|span| {
            let label = span.label.as_deref().and_then(|label| self.wording.aside(label));
            Some((self.typed(span)?, label.unwrap_or_default()))
        });
        let whole = if self.shown_name().is_some() { 0..0 } else { 0..self.generated.typed.len() };
        let (mut span, mut label) = labels.next().unwrap_or((whole.clone(), String::new()));
        let code = diagnostic.code.as_ref().map(|code| code.code.clone());
        let mut notes: Vec<String> =
            diagnostic.children.iter().filter_map(|child| self.note(child)).collect();
        notes.extend(code.as_deref().and_then(|code| self.own_note(code, &span)));
        let mut message = self.wording.headline(&diagnostic.message);
        let word =
            self.generated.typed.get(span.clone()).unwrap_or_default().trim_start_matches("r#");
        if let Some(reason) =
            self.generated.missing.get(word).or(self.generated.missing.get(&format!("{word}!")))
            && (message.starts_with("cannot find") || message.starts_with("no "))
        {
            (message, notes) = (format!("`{word}` is gone: {reason}"), Vec::new());
        } else if let Some(reason) = self.game.point.as_ref().and_then(|it| it.left_out.get(word))
            && (message.starts_with("cannot find") || message.starts_with("expected value"))
        {
            (message, notes) = (format!("`{word}` cannot be used here: {reason}"), Vec::new());
        }
        match lease_error(diagnostic) {
            Some("E0597") => {
                (span, label) = (whole, String::new());
                (message, notes) = (ESCAPES.into(), vec![ESCAPES_HELP.into()]);
            }
            Some(_) => {
                label = "the game plays on while this waits".into();
                (message, notes) = (HELD.into(), vec![HELD_HELP.into()]);
            }
            None => {}
        }
        let report = Report {
            level: if is_error { Level::Error } else { Level::Warning },
            code,
            message,
            span,
            label,
            other_labels: labels.filter(|(_, label)| !label.is_empty()).collect(),
            notes,
        };
        let mended = self.mended(diagnostic).filter(|_| self.shown_name().is_none());
        Some(Diagnostic { mended, ..report.render_in(self.shown_name(), &self.generated.typed) })
    }

    /// Whether to show a warning at `span`. The user cannot fix a warning about generated code.
    fn is_worth_a_warning(&self, span: &DiagnosticSpan) -> bool {
        let is_ours = |macro_name: &str| macro_name.starts_with(crate::codegen::RESERVED_PREFIX);
        let starts_in_ours = |range: Range<usize>| {
            self.generated
                .typed_range(range.start..range.start + 1)
                .is_none_or(|typed| typed.is_empty())
        };
        !span.expansion.as_ref().is_some_and(|expansion| is_ours(&expansion.macro_decl_name))
            && self.generated_range(span).is_some_and(|range| !starts_in_ours(range))
    }

    /// Returns the span's range in the generated file. Inside a macro that was defined elsewhere,
    /// that is the range of the call.
    fn generated_range(&self, mut span: &DiagnosticSpan) -> Option<Range<usize>> {
        while span.file_name != self.file_name {
            span = &span.expansion.as_ref()?.span;
        }
        Some(span.byte_start as usize..span.byte_end as usize)
    }

    fn typed(&self, span: &DiagnosticSpan) -> Option<Range<usize>> {
        // Inside a macro from an earlier line, the range of the call is used too.
        let own = self.generated.typed_range(self.generated_range(span)?);
        own.or_else(|| {
            self.typed(
                &span
                    .expansion
                    .as_ref()
                    .filter(|call| !call.macro_decl_name.starts_with("__sideline_lend"))?
                    .span,
            )
        })
    }

    fn note(&self, child: &rustc::Diagnostic) -> Option<String> {
        let kind = if child.level == DiagnosticLevel::Help { "help" } else { "note" };
        let message = self.wording.aside(&child.message)?;
        let detail = match child.spans.iter().find(|span| span.is_primary) {
            None => String::new(),
            Some(span) if span.suggested_replacement.is_some() => self.suggestion(&child.spans)?,
            Some(span) => format!(" ({})", self.place(span)?),
        };
        Some(format!("{kind}: {message}{detail}"))
    }

    /// Returns the span's location for a message, or `None` if it is in the template.
    fn place(&self, span: &DiagnosticSpan) -> Option<String> {
        let is_template = span.file_name == self.file_name
            || crate::rustc::is_template(&span.file_name)
            || span.file_name.contains("src/runtime/outcome.rs");
        if !is_template {
            // The paths of the standard library's files start with rustc's commit hash.
            let file =
                span.file_name.split_once("/library/").map_or(&*span.file_name, |(_, file)| file);
            return Some(format!("{file}:{}", span.line_start));
        }
        let start = self.typed(span).filter(|_| span.file_name == self.file_name)?.start;
        Some(format!(
            "{}:{}",
            self.shown_name().unwrap_or("line"),
            Position::of(&self.generated.typed, start)
        ))
    }

    /// Returns the affected lines of the typed text as they would be with the suggestion applied.
    fn suggestion(&self, spans: &[DiagnosticSpan]) -> Option<String> {
        let rows_of = |change: &Change| match &change[..] {
            [(_, import)] if is_import(import) => Some(import.trim().to_owned()),
            _ => self.rows_after(change),
        };
        let rows: Vec<String> = self
            .changes(spans)?
            .iter()
            .take(MOST_SUGGESTIONS)
            .map(rows_of)
            .collect::<Option<_>>()?;
        Some(
            rows.iter()
                .flat_map(|change| change.lines())
                .fold(String::from(":"), |all, row| all + "\n    " + row),
        )
    }

    fn mended(&self, diagnostic: &rustc::Diagnostic) -> Option<String> {
        let mut suggestions =
            diagnostic.children.iter().filter(|child| self.wording.aside(&child.message).is_some());
        let change =
            suggestions.find_map(|child| self.changes(&child.spans)?.into_iter().next())?;
        let mut text = self.generated.typed.clone();
        for (range, new) in change.into_iter().rev() {
            text.get(range.clone())?;
            text.replace_range(range, &new);
        }
        Some(text)
    }

    /// Returns the alternatives of a suggestion, or `None` if the spans are not a suggestion or
    /// would change the template.
    fn changes(&self, spans: &[DiagnosticSpan]) -> Option<Vec<Change>> {
        let replacement =
            |span: &DiagnosticSpan| self.wording.aside(span.suggested_replacement.as_deref()?);
        let texts: Vec<String> = spans.iter().map(replacement).collect::<Option<_>>()?;
        if texts.iter().all(|text| is_import(text)) {
            return Some(
                texts.iter().map(|import| vec![(0..0, format!("{} ", import.trim()))]).collect(),
            );
        }
        let in_line =
            |span: &DiagnosticSpan| self.typed(span).filter(|_| span.file_name == self.file_name);
        let ranges: Vec<Range<usize>> = spans.iter().map(in_line).collect::<Option<_>>()?;
        let mut parts: Change = ranges.into_iter().zip(texts).collect();
        parts.sort_by_key(|(range, _)| range.start);
        // rustc saw braces around the closure's body, but the user typed none.
        if let [(end, text)] = &parts[..]
            && text == ";"
            && let Some(body) =
                self.generated.map.wrapped_up_to(end.end, &self.generated.file, " {")
        {
            parts = vec![(body.start..body.start, "{ ".into()), (end.clone(), "; }".into())];
        }
        // rustc lists alternatives in the same way as the parts of one change. Only alternatives
        // overlap.
        let overlap = |[(one, _), (next, _)]: &[(Range<usize>, String); 2]| {
            one == next || one.end > next.start
        };
        let size = if parts.array_windows().any(overlap) { 1 } else { parts.len() };
        Some(parts.chunks(size).map(<[_]>::to_vec).collect())
    }

    fn rows_after(&self, change: &[(Range<usize>, String)]) -> Option<String> {
        const CONTEXT: usize = 120;
        let typed = &self.generated.typed;
        let (start, end) = (change.first()?.0.start, change.last()?.0.end);
        let before = typed.get(..start)?.rsplit('\n').next()?;
        let after = typed.get(end..)?.lines().next().unwrap_or_default();
        let mut rows =
            before[before.ceil_char_boundary(before.len().saturating_sub(CONTEXT))..].to_owned();
        let mut copied_to = start;
        for (range, text) in change {
            rows += typed.get(copied_to..range.start)?;
            rows += text;
            copied_to = range.end;
        }
        Some(rows + &after[..after.floor_char_boundary(CONTEXT)])
    }

    /// Returns a note that rustc cannot give, since it sees the exposed names as fields.
    fn own_note(&self, code: &str, span: &Range<usize>) -> Option<String> {
        let typed = &self.generated.typed;
        let word = typed.get(span.clone())?;
        let names = || self.game.names.iter().map(|name| &*name.name);
        match code {
            "E0432" | "E0433" | "E0463" if self.shown_name().is_some() => {
                let name = word.trim_start_matches("extern crate ").split([':', ';']).next()?;
                let could_be_one = name.starts_with(char::is_lowercase)
                    && !typed[..span.start].ends_with("::")
                    && !["crate", "self", "super", "std", "core"].contains(&name)
                    && self.game.record.crates().all(|stamped| stamped.name != name);
                could_be_one.then(|| format!("help: if `{name}` is a crate, {}", self.game.how_to_link()))
            }
            _ if self.shown_name().is_some() => None,
            "E0384" | "E0594" | "E0596" => {
                let name = word.trim_start_matches("&mut ").split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
                let is_earlier = self.generated.effects.taken.iter().any(|taken| taken == name);
                is_earlier.then(|| format!("help: an earlier line declared it; `let mut {name} = {name};` makes it mutable"))
            }
            "E0425" | "E0434" if names().any(|name| name == word) => Some(format!(
                "help: a function cannot see the game's names; pass `{word}` to it, or write a closure"
            )),
            "E0425" => match (nearest(word, names()), &self.game.point) {
                (Some(name), _) => Some(format!("help: the game has a similar name: `{name}`")),
                (None, point) => Some(format!(
                    "help: lines run at {}; `sideline run --at FILE:ROW` chooses another place",
                    point.as_ref()?.place
                )),
            },
            "E0499" | "E0500" | "E0501" | "E0502" | "E0503" if self.generated.lends && typed.contains("self") => Some(
                "help: a line that uses `self` cannot also use a game's name in a format string, a \
                 `move` closure or a macro from outside std; write `self.name` there"
                    .into(),
            ),
            _ => None,
        }
    }
}
