//! Reads the escape sequences by which a program colours its output for a terminal.

use super::palette::Ink;

/// The eight basic colours, as inks that can be read in both themes.
const BASIC: [Ink; 8] = [
    Ink::Faint,
    Ink::Error,
    Ink::Value,
    Ink::Warning,
    Ink::Accent,
    Ink::Keyword,
    Ink::Cyan,
    Ink::Plain,
];

/// A longer sequence is taken to have no end.
const LONGEST_SEQUENCE: usize = 256;

/// A colour lasts, and a sequence may be split, from one piece of output to the next.
#[derive(Default)]
pub struct Ansi {
    color: Option<Ink>,
    emphasis: Option<Ink>,
    /// What has come since the escape character, if a sequence is under way.
    sequence: Option<String>,
}

impl Ansi {
    /// Passes on each run of text, with its ink if it has one. Other sequences are dropped.
    pub fn read(&mut self, mut text: &str, mut write: impl FnMut(&str, Option<Ink>)) {
        while let Some(next) = text.chars().next() {
            let Some(sequence) = &mut self.sequence else {
                let (plain, rest) = text
                    .split_once('\x1b')
                    .map_or((text, None), |(plain, rest)| (plain, Some(rest)));
                (!plain.is_empty()).then(|| write(plain, self.color.or(self.emphasis)));
                (text, self.sequence) = (rest.unwrap_or_default(), rest.map(|_| String::new()));
                continue;
            };
            let has_ended = match sequence.chars().next() {
                _ if next == '\n' || sequence.len() > LONGEST_SEQUENCE => true,
                Some('[') => ('@'..='~').contains(&next),
                Some(']') => next == '\x07' || next == '\\' && sequence.ends_with('\x1b'),
                Some(_) => true,
                None => !"[]()".contains(next),
            };
            sequence.push(next);
            text = if next == '\n' { text } else { &text[next.len_utf8()..] };
            let ended = self.sequence.take_if(|_| has_ended);
            ended
                .as_deref()
                .and_then(|it| it.strip_prefix('[')?.strip_suffix('m'))
                .inspect(|codes| self.apply(codes));
        }
    }

    fn apply(&mut self, codes: &str) {
        let mut codes = codes.split([';', ':']).map(|code| code.parse::<u8>().unwrap_or(0));
        while let Some(code) = codes.next() {
            let mut extended = || match codes.next()? {
                5 => codes.next().map(of_palette),
                _ => Some(Ink::Exact([codes.next()?, codes.next()?, codes.next()?])),
            };
            match code {
                0 => (self.color, self.emphasis) = (None, None),
                1 => self.emphasis = Some(Ink::Strong),
                2 => self.emphasis = Some(Ink::Faint),
                22 => self.emphasis = None,
                30..=37 | 90..=97 => self.color = Some(BASIC[usize::from(code % 10)]),
                38 => self.color = extended(),
                39 => self.color = None,
                48 | 58 => _ = extended(),
                _ => {}
            }
        }
    }
}

/// The palette of 256 has the basic colours twice, a cube of six levels, and a ramp of greys.
fn of_palette(number: u8) -> Ink {
    let level = |step: u8| if step == 0 { 0 } else { 55 + step * 40 };
    match number {
        0..16 => BASIC[usize::from(number % 8)],
        16..232 => Ink::Exact([36, 6, 1].map(|stride| level((number - 16) / stride % 6))),
        _ => Ink::Exact([8 + (number - 232) * 10; 3]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_read_across_pieces_and_other_sequences_are_dropped() {
        let (mut ansi, mut runs) = (Ansi::default(), Vec::new());
        for piece in
            ["a\x1b[1;3", "1mé\x1b[0m\x1b[2K\x1b]8;;url\x1b\\b", "\x1b[38;5;196mc\x1b[39m\x1b[\nd"]
        {
            ansi.read(piece, |text, ink| runs.push((text.to_owned(), ink)));
        }
        let wanted = [
            ("a", None),
            ("é", Some(Ink::Error)),
            ("b", None),
            ("c", Some(Ink::Exact([255, 0, 0]))),
            ("\nd", None),
        ];
        assert_eq!(runs, wanted.map(|(text, ink)| (text.to_owned(), ink)));
    }
}
