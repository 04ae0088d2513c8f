use std::collections::VecDeque;

const MOST_LINES: usize = 1000;

/// The lines that were entered, and the place of someone who is browsing them.
#[derive(Default)]
pub struct History {
    /// Newest first.
    lines: VecDeque<String>,
    /// Which line the prompt shows, and what it held before the browsing began.
    browsing: Option<(usize, String)>,
}

impl History {
    pub fn push(&mut self, line: &str) {
        self.browsing = None;
        if self.lines.front().is_none_or(|newest| newest != line) {
            self.lines.truncate(MOST_LINES - 1);
            self.lines.push_front(line.to_owned());
        }
    }

    /// Puts the line before into `text`, if there is one.
    pub fn older(&mut self, text: &mut String) {
        let at = self.browsing.as_ref().map_or(0, |(at, _)| at + 1);
        if let Some(line) = self.lines.get(at) {
            let replaced = std::mem::replace(text, line.clone());
            self.browsing = Some((at, self.browsing.take().map_or(replaced, |(_, unsent)| unsent)));
        }
    }

    /// Puts the line after into `text`, and after the newest, what was being typed.
    pub fn newer(&mut self, text: &mut String) {
        match self.browsing.take() {
            Some((0, unsent)) => *text = unsent,
            Some((at, unsent)) => {
                text.clone_from(&self.lines[at - 1]);
                self.browsing = Some((at - 1, unsent));
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn browsing_skips_repeats_and_returns_to_the_unsent_text() {
        let mut history = History::default();
        for line in ["a", "b", "b"] {
            history.push(line);
        }
        let mut text = String::from("unsent");
        let seen = [true, true, true, false, false, false].map(|is_up| {
            if is_up {
                history.older(&mut text)
            } else {
                history.newer(&mut text)
            }
            text.clone()
        });
        assert_eq!(seen, ["b", "a", "a", "b", "unsent", "unsent"]);
    }
}
