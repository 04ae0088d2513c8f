//! Stores the scrollback's rows, and the wrapped form of those that pass the filter. Adding a row
//! takes constant time.

use std::collections::VecDeque;
use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::super::palette::Ink;
use super::super::value;

const MOST_ROWS: usize = 100_000;
const MOST_BYTES: usize = 16 << 20;

/// A row that is longer than this continues in the next row.
const LONGEST_ROW: usize = 20_000;

/// A value that is longer than this is collapsed to a single row.
const LONGEST_FOLDED: usize = 400;

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Importance {
    #[default]
    Debug,
    Info,
    Warning,
    Error,
}

#[derive(Clone, Default, PartialEq)]
pub enum Role {
    #[default]
    Text,
    /// An entered line that ran and has no line break. The range is its position in the row, in
    /// bytes.
    Line(Range<usize>),
    /// A printed value, or a part of the value above it.
    Value { text: String, label: String, depth: usize, is_open: Option<bool> },
}

#[derive(Clone, Default)]
pub struct Row {
    pub text: String,
    /// The offset at which each highlighted span starts, and its kind.
    pub inks: Vec<(usize, Ink)>,
    pub importance: Importance,
    pub role: Role,
    pub repeats: usize,
}

impl Row {
    pub fn push(&mut self, text: &str, ink: Ink) {
        if self.inks.last().is_none_or(|&(_, last)| last != ink) {
            self.inks.push((self.text.len(), ink));
        }
        self.text += &text.replace('\t', "    ");
    }

    pub fn of_value(text: &str, label: &str, depth: usize, is_open: bool) -> Self {
        let parts = value::parts(text);
        let is_open = parts.is_some().then_some(is_open);
        let mut row = Self { importance: Importance::Info, ..Self::default() };
        let mark = is_open.map_or(if depth == 0 { "" } else { "  " }, |is_open| {
            if is_open { "▾ " } else { "▸ " }
        });
        row.push(&format!("{}{mark}{label}", "  ".repeat(depth)), Ink::Faint);
        match parts {
            Some((head, parts)) if is_open == Some(true) => row.push(
                &if head.is_empty() { format!("{} items", parts.len()) } else { head.into() },
                Ink::Value,
            ),
            Some(_) if text.len() > LONGEST_FOLDED => row.push(
                &format!("{}…", &text[..text.floor_char_boundary(LONGEST_FOLDED)]),
                Ink::Value,
            ),
            _ => row.push(text, Ink::Value),
        }
        Self { role: Role::Value { text: text.into(), label: label.into(), depth, is_open }, ..row }
    }

    fn size(&self) -> usize {
        self.text.len() + if let Role::Value { text, .. } = &self.role { text.len() } else { 0 }
    }
}

/// The settings that determine which rows are shown and how they are wrapped.
#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// The search text, in lower case.
    pub search: String,
    pub least: Importance,
    /// The width to wrap at. It is 0 until the console has been shown.
    pub columns: usize,
}

#[derive(Default)]
pub struct Rows {
    rows: VecDeque<Row>,
    bytes: usize,
    /// The number of the oldest row.
    first: usize,
    /// Whether the last row has not yet been ended by a newline.
    is_open: bool,
    filter: Filter,
    /// The wrapped rows, each as the number of a row and a byte range in it.
    wrapped: VecDeque<(usize, Range<usize>)>,
    /// The number of the first row that `wrapped` is not up to date with.
    wrapped_to: usize,
}

impl Rows {
    pub fn write(&mut self, text: &str, ink: Ink, importance: Importance) {
        for piece in text.split_inclusive('\n') {
            let mut rest = piece.trim_end_matches(['\r', '\n']);
            loop {
                let mut row = self.pop_if_open().unwrap_or(Row { importance, ..Row::default() });
                let (fits, more) = rest
                    .split_at(rest.floor_char_boundary(LONGEST_ROW.saturating_sub(row.text.len())));
                row.push(fits, ink);
                rest = more;
                match rest.is_empty() && !piece.ends_with('\n') {
                    true => self.push_open(row),
                    false => self.push(row),
                }
                if rest.is_empty() {
                    break;
                }
            }
        }
    }

    pub fn end_row(&mut self) {
        self.is_open = false;
    }

    /// Adds a row. If it is the same as the last row, only that row's count goes up.
    pub fn push(&mut self, row: Row) {
        let is_repeat = |last: &Row| {
            last.text == row.text
                && last.role == Role::Text
                && row.role == Role::Text
                && row.text.contains(char::is_alphanumeric)
        };
        match self.rows.back_mut() {
            Some(last) if is_repeat(last) => last.repeats += 1,
            _ => self.push_open(row),
        }
        self.is_open = false;
    }

    pub fn get(&self, number: usize) -> &Row {
        &self.rows[number - self.first]
    }

    pub fn replace(&mut self, number: usize, row: Row) {
        self.bytes = self.bytes + row.size() - self.get(number).size();
        self.rows[number - self.first] = row;
        self.wrapped_to = self.wrapped_to.min(number);
    }

    /// Expands or collapses a value.
    pub fn toggle(&mut self, number: usize) {
        let Role::Value { text, label, depth, is_open: Some(was_open) } =
            self.get(number).role.clone()
        else {
            return;
        };
        self.replace(number, Row::of_value(&text, &label, depth, !was_open));
        let mut after = self.rows.split_off(number + 1 - self.first);
        while let Some(inner) = after.pop_front_if(
            |row| matches!(row.role, Role::Value { depth: inner, .. } if inner > depth),
        ) {
            self.bytes -= inner.size();
        }
        for (label, part) in
            value::named_parts(&text).filter(|_| !was_open).into_iter().flat_map(|(_, parts)| parts)
        {
            self.bytes += self
                .rows
                .push_back_mut(Row::of_value(part, &format!("{label}: "), depth + 1, false))
                .size();
        }
        self.rows.append(&mut after);
    }

    pub fn wrapped(&mut self, filter: &Filter) -> &VecDeque<(usize, Range<usize>)> {
        if self.filter != *filter {
            (self.filter, self.wrapped_to) = (filter.clone(), 0);
        }
        self.wrapped
            .truncate(self.wrapped.partition_point(|(number, _)| *number < self.wrapped_to));
        for number in self.wrapped_to.max(self.first)..self.first + self.rows.len() {
            let row = &self.rows[number - self.first];
            if filter.passes(row) {
                self.wrapped.extend(
                    wrap(&row.text, filter.columns).into_iter().map(|range| (number, range)),
                );
            }
        }
        self.wrapped_to = self.first + self.rows.len();
        &self.wrapped
    }

    /// Returns the text of all rows that pass the filter.
    pub fn text(&self) -> String {
        self.rows
            .iter()
            .filter(|row| self.filter.passes(row))
            .flat_map(|row| [&*row.text, "\n"])
            .collect()
    }

    fn push_open(&mut self, row: Row) {
        self.bytes += row.size();
        self.rows.push_back(row);
        self.is_open = true;
        while self.rows.len() > MOST_ROWS || self.bytes > MOST_BYTES {
            self.bytes -= self.rows.pop_front().map_or(0, |oldest| oldest.size());
            self.first += 1;
            while self.wrapped.pop_front_if(|(number, _)| *number < self.first).is_some() {}
        }
    }

    fn pop_if_open(&mut self) -> Option<Row> {
        let row = self.rows.pop_back_if(|_| self.is_open)?;
        self.bytes -= row.size();
        self.wrapped_to = self.wrapped_to.min(self.first + self.rows.len());
        Some(row)
    }
}

impl Filter {
    fn passes(&self, row: &Row) -> bool {
        row.importance >= self.least
            && (self.search.is_empty() || row.text.to_lowercase().contains(&self.search))
    }
}

/// Wraps the text, breaking after a space where possible.
fn wrap(text: &str, columns: usize) -> Vec<Range<usize>> {
    let (mut rows, mut start) = (Vec::new(), 0);
    while text.len() - start > columns {
        let mut width = 0;
        let overflows = |c: char| {
            width += c.width().unwrap_or(1);
            width > columns.max(2)
        };
        let Some(length) = text[start..].find(overflows) else { break };
        let end = start
            + text[start..start + length]
                .rfind(' ')
                .filter(|&at| at > length / 2)
                .map_or(length, |at| at + 1);
        rows.push(std::mem::replace(&mut start, end)..end);
    }
    rows.push(start..text.len());
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(rows: &mut Rows, search: &str, least: Importance) -> Vec<String> {
        let wrapped = rows.wrapped(&Filter { search: search.into(), least, columns: 12 }).clone();
        wrapped.into_iter().map(|(number, range)| rows.get(number).text[range].to_owned()).collect()
    }

    #[test]
    fn pieces_make_rows_that_are_folded_wrapped_and_filtered() {
        let mut rows = Rows::default();
        for piece in ["a", "b\r\n\nab\na", "b\n"] {
            rows.write(piece, Ink::Plain, Importance::Info);
            shown(&mut rows, "", Importance::Debug);
        }
        rows.write("Too long for 東京東京\n", Ink::Plain, Importance::Error);
        assert_eq!(
            shown(&mut rows, "", Importance::Debug),
            ["ab", "", "ab", "Too long ", "for 東京東京"]
        );
        assert_eq!(rows.get(2).repeats, 1);
        assert_eq!(
            shown(&mut rows, "too", Importance::Debug),
            shown(&mut rows, "", Importance::Error)
        );
    }

    #[test]
    fn a_value_opens_and_closes_in_its_place() {
        let mut rows = Rows::default();
        rows.push(Row::of_value("A { a: [1] }", "", 0, false));
        rows.write("next\n", Ink::Plain, Importance::Info);
        let before = rows.text();
        (0..2).for_each(|number| rows.toggle(number));
        assert_eq!(rows.text(), "▾ A\n  ▾ a: 1 items\n      0: 1\nnext\n");
        rows.toggle(0);
        assert_eq!(rows.text(), before);
    }

    #[test]
    fn the_oldest_rows_make_room() {
        let mut rows = Rows::default();
        (0..MOST_ROWS + 5)
            .for_each(|number| rows.write(&format!("{number}\n"), Ink::Plain, Importance::Info));
        assert_eq!(shown(&mut rows, "", Importance::Debug)[0], "5");
    }
}
