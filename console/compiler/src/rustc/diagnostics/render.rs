//! Renders a diagnostic as text, with the source quoted and the tones for colouring it.

use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label, LabelStyle, Severity};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term::{self, Config, DisplayStyle, WriteStyle};
use sideline_common::text::position::Position;

use super::{Diagnostic, Level, Tone};

/// A longer line of source is not quoted. Markers under it would help nobody, and each diagnostic
/// would repeat all of it.
const LONGEST_QUOTED_ROW: usize = 2000;

/// A diagnostic before it is rendered. Ranges are bytes of the typed text.
pub struct Report {
    pub level: Level,
    pub code: Option<String>,
    pub message: String,
    pub span: Range<usize>,
    pub label: String,
    pub other_labels: Vec<(Range<usize>, String)>,
    pub notes: Vec<String>,
}

impl Report {
    pub fn new(level: Level, message: impl Into<String>, span: Range<usize>) -> Self {
        let (message, label) = (message.into(), String::new());
        Self { level, code: None, message, span, label, other_labels: vec![], notes: vec![] }
    }

    pub fn render(self, typed: &str) -> Diagnostic {
        self.render_in(None, typed)
    }

    /// Renders a problem with a file as a whole, without quoting any source.
    pub fn render_without_source(self, file: &str) -> Diagnostic {
        let rendered = format!("error: {file}: {}", self.message);
        let tones = vec![(0, Tone::Severity), ("error".len(), Tone::Headline)];
        Diagnostic { rendered, tones, ..self.render_in(Some(file), "") }
    }

    pub fn render_in(self, file: Option<&str>, typed: &str) -> Diagnostic {
        let clamp = |span: &Range<usize>| {
            typed.floor_char_boundary(span.start)..typed.ceil_char_boundary(span.end)
        };
        let span = clamp(&self.span);
        let others = self.other_labels.iter();
        let others =
            others.map(|(span, text)| Label::secondary((), clamp(span)).with_message(text));
        let mut report = codespan::Diagnostic::new(match self.level {
            Level::Error => Severity::Error,
            _ => Severity::Warning,
        })
        .with_message(&self.message)
        .with_label(Label::primary((), span.clone()).with_message(&self.label))
        .with_labels_iter(others)
        .with_notes(self.notes);
        // A lint's name is no help in the headline.
        report.code = self.code.clone().filter(|code| code.starts_with('E'));

        let mut config = Config::default();
        if typed.lines().any(|row| row.len() > LONGEST_QUOTED_ROW) {
            config.display_style = DisplayStyle::Medium;
        }
        let mut writer = TonedText { text: String::new(), tones: vec![(0, Tone::Plain)] };
        if term::emit_to_write_style(
            &mut writer,
            &config,
            &SimpleFile::new(file.unwrap_or("line"), typed),
            &report,
        )
        .is_err()
        {
            writer.text.clone_from(&self.message);
        }
        writer.text.truncate(writer.text.trim_end().len());
        writer.tones.retain(|&(start, _)| start < writer.text.len());

        let Position { line, column } = Position::of(typed, span.start);
        let Self { level, code, message, .. } = self;
        let TonedText { text: rendered, tones } = writer;
        Diagnostic {
            level,
            code,
            message,
            file: file.map(str::to_owned),
            line,
            column,
            rendered,
            span,
            mended: None,
            tones,
        }
    }
}

struct TonedText {
    text: String,
    tones: Vec<(usize, Tone)>,
}

impl TonedText {
    fn start(&mut self, tone: Tone) -> std::io::Result<()> {
        self.tones.pop_if(|(start, _)| *start == self.text.len());
        self.tones.push((self.text.len(), tone));
        Ok(())
    }
}

impl std::io::Write for TonedText {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.text.push_str(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

impl WriteStyle for TonedText {
    fn set_header(&mut self, _: Severity) -> std::io::Result<()> {
        self.start(Tone::Severity)
    }

    fn set_header_message(&mut self) -> std::io::Result<()> {
        self.start(Tone::Headline)
    }

    fn set_line_number(&mut self) -> std::io::Result<()> {
        self.start(Tone::Margin)
    }

    fn set_note_bullet(&mut self) -> std::io::Result<()> {
        self.start(Tone::Margin)
    }

    fn set_source_border(&mut self) -> std::io::Result<()> {
        self.start(Tone::Margin)
    }

    fn set_label(&mut self, _: Severity, style: LabelStyle) -> std::io::Result<()> {
        self.start(if style == LabelStyle::Primary { Tone::Severity } else { Tone::Margin })
    }

    fn reset(&mut self) -> std::io::Result<()> {
        self.start(Tone::Plain)
    }
}
