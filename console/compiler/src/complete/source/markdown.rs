//! Turns a doc comment into plain text.

/// Leaves out the marks of code, links and headings, and the hidden rows of examples.
pub fn plain(comment: &str) -> String {
    let (mut text, mut is_code) = (String::new(), false);
    for row in comment.lines().map(|row| row.strip_prefix(' ').unwrap_or(row)) {
        let bare = row.trim_start();
        if bare.starts_with("```") {
            is_code = !is_code;
        } else if is_code && bare != "#" && !bare.starts_with("# ") {
            text.extend([row, "\n"]);
        } else if !(is_code || bare.starts_with('[') && bare.contains("]: ")) {
            add_prose(&mut text, row.trim_start_matches('#').trim_start());
        }
    }
    text.replace("\n\n\n", "\n\n").trim().into()
}

fn add_prose(text: &mut String, mut row: &str) {
    while let Some((before, rest)) = row.split_once('[') {
        let link = rest.split_once(']').and_then(|(shown, after)| match after.strip_prefix('(') {
            Some(target) => Some((shown, target.split_once(')')?.1)),
            None => shown.starts_with('`').then_some((shown, after)),
        });
        let shown;
        (shown, row) = link.unwrap_or(("[", rest));
        text.extend(before.split('`').chain(shown.split('`')));
    }
    text.extend(row.split('`').chain(["\n"]));
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_and_hidden_rows_are_left_out() {
        let comment = " Reads `a[0]` of a [`List`] or [a map](Map).\n\n # Example\n ```\n # use a;\n   f(`);\n ```\n [x]: y";
        assert_eq!(super::plain(comment), "Reads a[0] of a List or a map.\n\nExample\n  f(`);");
    }
}
