//! Reads the parts of a value out of its `Debug` text, so that no type has to be registered.

use super::egui::{Color32, Rect, Stroke, Ui, Vec2};

use super::palette::Ink;

/// Splits a value into the text before its brackets and its parts. Each part is labelled with its
/// field name, key or index.
pub fn parts(text: &str) -> Option<(&str, Vec<(String, &str)>)> {
    let (mut depth, mut head, mut start, mut colon, mut parts) = (0, None, 0, None, Vec::new());
    let mut push = |start: usize, colon: Option<usize>, end: usize| {
        let label =
            colon.map_or(parts.len().to_string(), |colon| text[start..colon].trim().to_owned());
        let part = text[colon.map_or(start, |colon| colon + 1)..end].trim();
        parts.extend((!part.is_empty()).then_some((label, part)));
    };
    for (range, _) in sideline::scan(text) {
        match (&text[range.clone()], depth) {
            (_, 0) if head.is_some() => return None,
            ("(" | "[" | "{", 0) => {
                (head, start, depth) = (Some(text[..range.start].trim()), range.end, 1)
            }
            ("(" | "[" | "{", _) => depth += 1,
            (")" | "]" | "}" | ",", 1) => {
                push(start, colon.take(), range.start);
                (start, depth) = (range.end, i32::from(&text[range] == ","));
            }
            (")" | "]" | "}", _) => depth -= 1,
            (":", 1) if colon.is_none() && text[range.end..].starts_with(' ') => {
                colon = Some(range.start)
            }
            _ => {}
        }
    }
    // The text was truncated.
    if depth > 0 {
        push(start, colon, text.len());
    }
    head.filter(|_| !parts.is_empty()).map(|head| (head, parts))
}

/// Like [`parts`], but labels the components of a vector or a rotation with their usual names.
pub fn named_parts(text: &str) -> Option<(&str, Vec<(String, &str)>)> {
    let (head, mut parts) = parts(text)?;
    if head.contains("Vec") && head.contains(char::is_numeric) || head == "Quat" {
        parts.iter_mut().zip("xyzw".chars()).for_each(|((label, _), name)| *label = name.into());
    }
    Some((head, parts))
}

/// Returns a colour's red, green, blue and optional alpha, from 0 to 1, each with its field name.
pub fn channels(text: &str) -> Option<Vec<(String, f32)>> {
    let (_, parts) = parts(text).filter(|(_, parts)| (3..=4).contains(&parts.len()))?;
    let channel = |((label, part), name): ((String, &str), &str)| {
        let is_named = label == name || label == name[..1];
        Some((label, part.parse().ok().filter(|_| is_named && part.contains('.'))?))
    };
    parts.into_iter().zip(["red", "green", "blue", "alpha"]).map(channel).collect()
}

pub fn color_of(channels: &[(String, f32)]) -> Color32 {
    let byte = |at: usize| channels.get(at).map_or(255, |(_, part)| (part * 255.0).round() as u8);
    Color32::from_rgba_unmultiplied(byte(0), byte(1), byte(2), byte(3))
}

/// Returns all the numbers in a value, each with its name.
pub fn numbers(text: &str) -> Vec<(String, f64)> {
    const MOST: usize = 8;
    let number = |text: &str| text.parse::<f64>().ok().or(text.parse::<bool>().ok().map(f64::from));
    match named_parts(text) {
        Some((_, parts)) => parts
            .into_iter()
            .filter_map(|(label, part)| Some((label, number(part)?)))
            .take(MOST)
            .collect(),
        None => number(text).map(|number| (String::new(), number)).into_iter().collect(),
    }
}

/// Paints a colour's swatch or a vector's direction into a square.
pub fn paint_likeness(ui: &Ui, square: Rect, text: &str) {
    const LONGEST: usize = 120;
    let text = if text.len() <= LONGEST { text } else { "" };
    if let Some(channels) = channels(text) {
        ui.painter().rect_filled(square.shrink(1.0), 3.0, color_of(&channels));
    } else if let [(first, x), (_, y)] = &numbers(text)[..]
        && first == "x"
    {
        let reach = Vec2::new(*x as f32, -*y as f32).normalized() * (square.width() - 2.0);
        if reach.is_finite() {
            ui.painter().arrow(
                square.center() - reach / 2.0,
                reach,
                Stroke::new(1.5, Ink::Accent.color(ui.visuals())),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(text: &str) -> Option<String> {
        let parts = named_parts(text)?.1.into_iter().map(|(label, part)| format!("{label}={part}"));
        Some(parts.collect::<Vec<_>>().join("|"))
    }

    #[test]
    fn a_value_falls_into_its_parts() {
        assert_eq!(shown(r#"A { a: [1, 2], b: "c, d: }" }"#).unwrap(), r#"a=[1, 2]|b="c, d: }""#);
        assert_eq!(shown("Vec2(1.0, -2.0)").unwrap(), "x=1.0|y=-2.0");
        assert_eq!(shown("{(1, 2): B::C}").unwrap(), "(1, 2)=B::C");
        assert_eq!(shown("[1, 2… (cut").unwrap(), "0=1|1=2… (cut");
        assert!(["5", "[]", r#""[1]""#, ")("].iter().all(|plain| shown(plain).is_none()));
        assert_eq!(color_of(&channels("C { r: 1.0, g: 0.0, b: 0.0 }").unwrap()), Color32::RED);
    }
}
