//! Dragging a number in a past line.

use std::ops::Range;

use sideline::Syntax;

const POINTS_PER_STEP: f32 = 4.0;

/// Finds the plain number literals in a line, each including its minus sign if it has one.
pub fn numbers(line: &str) -> Vec<Range<usize>> {
    let pieces = sideline::scan(line).into_iter().filter(|(range, syntax)| {
        let before = &line[..range.start];
        *syntax == Syntax::Number && (!before.ends_with('.') || before.ends_with(".."))
    });
    let signed = pieces.map(|(range, _)| match line[..range.start].strip_suffix('-') {
        Some(before) if before.trim_end().ends_with(['(', '[', ',', '=', '*', ':']) => {
            range.start - 1..range.end
        }
        _ => range,
    });
    signed.filter(|range| line[range.clone()].parse::<f64>().is_ok()).collect()
}

/// Returns the line as it is after the number has been dragged `points` to the right.
pub fn dragged(line: &str, number: Range<usize>, points: f32) -> String {
    let literal = &line[number.clone()];
    let decimals = literal.split_once('.').map_or(0, |(_, fraction)| fraction.len().clamp(2, 9));
    let steps = f64::from((points / POINTS_PER_STEP).round());
    let start: f64 = literal.parse().unwrap_or_default();
    let moved =
        start + steps * 0.1f64.powi(decimals as i32) * if decimals == 2 { 2.0 } else { 1.0 };
    // An integer may be of an unsigned type, so do not make it negative.
    let moved = if decimals == 0 && start >= 0.0 { moved.max(0.0) } else { moved };
    format!("{}{moved:.decimals$}{}", &line[..number.start], &line[number.end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_keeps_its_kind() {
        let line = r#"f(-0.1, a.0 - 2, "3", 4u8)"#;
        let moved: Vec<String> =
            numbers(line).into_iter().map(|number| dragged(line, number, 40.0)).collect();
        assert_eq!(moved, [r#"f(0.10, a.0 - 2, "3", 4u8)"#, r#"f(-0.1, a.0 - 12, "3", 4u8)"#]);
    }
}
