/// The user's position while browsing the history. The methods take the lines oldest first.
#[derive(Default)]
pub struct Browsing {
    /// How far back the prompt's line is, and what the prompt held before the browsing began.
    place: Option<(usize, String)>,
}

impl Browsing {
    /// Replaces `text` with the previous line of the history, if there is one.
    pub fn older(&mut self, lines: &[String], text: &mut String) {
        let back = self.place.as_ref().map_or(0, |(back, _)| back + 1);
        if let Some(line) = lines.iter().nth_back(back) {
            let replaced = std::mem::replace(text, line.clone());
            self.place = Some((back, self.place.take().map_or(replaced, |(_, unsent)| unsent)));
        }
    }

    /// Replaces `text` with the next line. After the newest line, it restores what was being typed.
    pub fn newer(&mut self, lines: &[String], text: &mut String) {
        match self.place.take() {
            Some((0, unsent)) => *text = unsent,
            Some((back, unsent)) => {
                *text = lines.iter().nth_back(back - 1).cloned().unwrap_or_default();
                self.place = Some((back - 1, unsent));
            }
            None => {}
        }
    }
}

/// Returns the rest of the newest history entry that starts with `text` and has no line break.
pub fn hint<'a>(lines: &'a [String], text: &str) -> Option<&'a str> {
    let mut rests =
        lines.iter().rev().filter(|_| !text.is_empty()).filter_map(|line| line.strip_prefix(text));
    rests.find(|rest| !rest.contains('\n')).filter(|rest| !rest.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn browsing_returns_to_the_unsent_text() {
        let (lines, mut browsing, mut text) =
            (["a".into(), "b".into()], Browsing::default(), String::from("unsent"));
        let seen = [true, true, true, false, false, false].map(|is_up| {
            if is_up {
                browsing.older(&lines, &mut text)
            } else {
                browsing.newer(&lines, &mut text)
            }
            text.clone()
        });
        assert_eq!(seen, ["b", "a", "a", "b", "unsent", "unsent"]);
    }
}
