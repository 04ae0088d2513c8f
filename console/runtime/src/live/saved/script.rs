//! Reads and writes the files of console lines that `:exec` runs and `:export` produces. One
//! console line can span several lines of the file.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use sideline_common::text::syntax::{Syntax, scan};

use crate::live::command_text;

const LONGEST_FILE: u64 = 4 << 20;

/// The lines that have succeeded, for `:export`.
#[derive(Clone, Default)]
pub struct Journal {
    lines: VecDeque<String>,
    bytes: usize,
    is_cut: bool,
}

impl Journal {
    pub fn note(&mut self, line: &str) {
        // Dragging a slider assigns to one place hundreds of times, so only the last assignment is
        // kept.
        if let Some(places) = assigned_places(line)
            && let Some(last) =
                self.lines.pop_back_if(|last| assigned_places(last).as_ref() == Some(&places))
        {
            self.bytes -= last.len();
        }
        self.bytes += line.len();
        self.lines.push_back(line.to_owned());
        while self.bytes as u64 > LONGEST_FILE / 2 {
            self.bytes -= self.lines.pop_front().map_or(0, |oldest| oldest.len());
            self.is_cut = true;
        }
    }
}

/// Returns the places, if the line consists only of statements of the form `PLACE = NUMBER;`.
fn assigned_places(line: &str) -> Option<Vec<&str>> {
    let assignments = line.trim_end().strip_suffix(';')?.split(';');
    let places = assignments.map(|assignment| {
        let (place, value) = assignment.trim().split_once(" = ")?;
        (value.parse::<f64>().is_ok() && !place.contains(['(', ' '])).then_some(place)
    });
    places.collect()
}

/// Returns the offsets of the lines of source at whose start no bracket, string or comment is open.
fn breaks(text: &str) -> Vec<usize> {
    let (mut breaks, mut depth, mut done) = (Vec::new(), 0usize, 0);
    for (range, _) in scan(text).into_iter().chain([(text.len()..text.len(), Syntax::Mark)]) {
        let rows = text[done..range.start].match_indices('\n').map(|(at, _)| done + at + 1);
        breaks.extend(rows.filter(|_| depth == 0));
        match &text[range.clone()] {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        done = range.end;
    }
    breaks
}

/// Splits a file into console lines, each with its line number, counted from 1. A console line
/// continues while a bracket is open, after an attribute, and into a line of source that is
/// indented or could not start a console line.
fn split(text: &str) -> Vec<(usize, String)> {
    let ends = breaks(text).into_iter().chain([text.len()]);
    let (mut lines, mut start, mut row, mut goes_on) = (Vec::<(usize, String)>::new(), 0, 1, false);
    for end in ends {
        let part = &text[std::mem::replace(&mut start, end)..end];
        let (bare, is_indented) = (part.trim(), part.starts_with([' ', '\t']));
        let first_row = row;
        row += part.matches('\n').count();
        if bare.is_empty() || bare.starts_with("//") && !bare.starts_with("///") {
            continue;
        }
        let belongs_to = |last: &str| {
            let first_word = bare.split(|c: char| !c.is_alphanumeric() && c != '_').next();
            is_indented
                || bare.starts_with('.')
                || matches!(first_word, Some("else" | "where"))
                || bare.starts_with('{') && !last.trim_end().ends_with([';', '}'])
        };
        match lines.last_mut() {
            Some((_, last))
                if goes_on
                    || command_text::split(bare).is_none()
                        && takes_rust(last)
                        && belongs_to(last) =>
            {
                last.push_str(part)
            }
            _ => lines.push((first_row, part.to_owned())),
        }
        goes_on = bare.starts_with("///") || bare.starts_with('#') && bare.ends_with(']');
    }
    lines.into_iter().map(|(row, line)| (row, line.trim().to_owned())).collect()
}

/// Splits a text that mixes Rust and `:commands` into the requests to send, in order.
///
/// Each command is a request of its own, and the Rust between two commands is one request.
pub fn split_requests(text: &str) -> Vec<String> {
    let text = plain(text);
    let lines: Vec<String> = split(&text).into_iter().map(|(_, line)| line).collect();
    let is_rust = |line: &String| command_text::split(line).is_none();
    if lines.iter().all(is_rust) {
        return vec![text];
    }
    lines.chunk_by(|one, next| is_rust(one) && is_rust(next)).map(|rows| rows.join("\n")).collect()
}

/// Removes the byte order mark and normalises line endings, whichever kind an editor has saved.
fn plain(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

fn takes_rust(line: &str) -> bool {
    command_text::split(line).is_none_or(|(name, _)| command_text::takes_line(name))
}

/// Adjusts a command that was read from a file. Removes a trailing comment, and resolves the path
/// of an `:exec` relative to that file.
fn as_meant(line: String, file: &Path) -> String {
    let Some((name, arguments)) = command_text::split(&line).filter(|_| !takes_rust(&line)) else {
        return line;
    };
    let arguments = command_text::without_comments(arguments);
    match name {
        "exec" if !arguments.is_empty() => {
            let named = file.with_file_name("").join(command_text::path_of(&arguments));
            format!(":exec {}", named.display())
        }
        _ => format!(":{name} {arguments}"),
    }
}

pub fn read_script(file: &Path) -> Result<Vec<(usize, String)>, String> {
    let mut text = String::new();
    match File::open(file).and_then(|file| file.take(LONGEST_FILE + 1).read_to_string(&mut text)) {
        Ok(length) if length as u64 > LONGEST_FILE => {
            Err(format!("{} is over the limit of 4 MiB; split it", file.display()))
        }
        Ok(_) => {
            let lines = split(&plain(&text));
            Ok(lines.into_iter().map(|(row, line)| (row, as_meant(line, file))).collect())
        }
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(format!("{} is not UTF-8; save it in that encoding", file.display()))
        }
        Err(error) => Err(format!("cannot read {} ({error})", file.display())),
    }
}

/// Writes the journal to a new file, and returns the message for the user.
pub fn write_script(file: &Path, journal: &Journal) -> Result<String, String> {
    let text: String = journal.lines.iter().map(|line| indented(line) + "\n").collect();
    sideline_common::system::disk::write_new(file, &text).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => {
            format!("{} exists already; choose another name", file.display())
        }
        _ => format!("cannot write {} ({error})", file.display()),
    })?;
    let cut = if journal.is_cut { " The oldest were no longer kept." } else { "" };
    Ok(format!("Wrote {} lines to {}, for `:exec`.{cut}", journal.lines.len(), file.display()))
}

/// Indents every line of source after the first that is not a comment, so that they are read back
/// as one console line.
fn indented(line: &str) -> String {
    let (mut comments, mut line) = (String::new(), line.trim());
    while line.starts_with("//")
        && let Some((comment, rest)) = line.split_once('\n')
    {
        comments.extend([comment, "\n"]);
        line = rest.trim_start();
    }
    let code = breaks(line).into_iter().rev().fold(line.to_owned(), |mut line, at| {
        line.insert_str(at, "    ");
        line
    });
    comments + &code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_splits_into_the_lines_that_were_written() {
        let lines = [":timeout 5", "#[a]\nstruct A;", "f(\"\n(\", [\n1])\n.g()", "1"];
        let text: String = lines.iter().map(|line| indented(line) + "\n\n// note\n").collect();
        let without_indents =
            split(&text).into_iter().map(|(row, line)| (row, line.replace("    ", "")));
        assert_eq!(
            without_indents.collect::<Vec<_>>(),
            [1, 4, 8, 14].into_iter().zip(lines.map(String::from)).collect::<Vec<_>>()
        );
    }

    #[test]
    fn a_row_that_could_start_no_line_goes_with_the_one_before() {
        let lines = [
            "fn f()\n{\n}",
            "if a {\n}\nelse {\n}",
            "{ 1 }",
            "/// doc\nstruct A;",
            ":timeout 5",
            "2",
        ];
        let text = lines.join("\n").replace("doc\n", "doc\n\n").replace("\n2", "\n  2");
        assert_eq!(split(&text).into_iter().map(|(_, line)| line).collect::<Vec<_>>(), lines);
    }

    #[test]
    fn a_line_that_starts_with_a_comment_is_exported_as_a_line_of_its_own() {
        let text = ["1", "// a\n  // b\n2", "// c\n:timeout 5"].map(indented).join("\n");
        assert_eq!(split(&text), [(1, "1".into()), (4, "2".into()), (6, ":timeout 5".into())]);
    }

    #[test]
    fn only_the_last_of_a_run_of_assignments_is_kept() {
        let mut journal = Journal::default();
        ["a.b = 1; c = 1; ", "a.b = -2.5; c = 2;", "n += 1;", "n += 1;"]
            .iter()
            .for_each(|line| journal.note(line));
        assert_eq!(journal.lines, ["a.b = -2.5; c = 2;", "n += 1;", "n += 1;"]);
    }
}
