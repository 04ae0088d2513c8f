//! A number that can be dragged or typed. It is kept as text, so that no integer is rounded.

use sideline::inspection::Number;

use super::super::egui::{
    Button, CursorIcon, Id, Key, RichText, Sense, TextEdit, TextStyle, Ui, vec2,
};
use super::super::palette::Ink;

const POINTS_PER_UNIT: f32 = 4.0;

/// What the user is doing with a number.
#[derive(Clone)]
enum Gesture {
    /// It has the number at the start, and how far the pointer has moved.
    Dragging(Number, f32),
    Typing(String),
}

pub fn is_float(number: &Number) -> bool {
    number.type_name.starts_with('f')
}

/// Returns the expression for what has been typed, if that is a number of this type.
pub fn literal(number: &Number, typed: &str) -> Option<String> {
    let (typed, kind, unused) =
        (typed.trim().replace('_', ""), &number.type_name, 128 - number.bits);
    if kind.starts_with('u') {
        return typed
            .parse::<u128>()
            .ok()
            .filter(|it| *it <= u128::MAX >> unused)
            .map(|it| it.to_string());
    } else if kind.starts_with('i') {
        return typed
            .parse::<i128>()
            .ok()
            .filter(|it| (i128::MIN >> unused..=i128::MAX >> unused).contains(it))
            .map(|it| it.to_string());
    }
    let text = match number.bits {
        32 => format!("{:?}", typed.parse::<f32>().ok()?),
        _ => format!("{:?}", typed.parse::<f64>().ok()?),
    };
    Some(match &*text {
        "inf" => format!("{kind}::INFINITY"),
        "-inf" => format!("{kind}::NEG_INFINITY"),
        "NaN" => format!("{kind}::NAN"),
        _ => text,
    })
}

/// Returns the number as it is after a drag. A float moves by a hundredth of its size for each point.
fn dragged(start: &Number, points: f32) -> String {
    let unused = 128 - start.bits;
    if start.type_name.starts_with('u') {
        let moved = start
            .text
            .parse::<u128>()
            .unwrap_or(0)
            .saturating_add_signed((points / POINTS_PER_UNIT) as i128);
        return moved.min(u128::MAX >> unused).to_string();
    } else if start.type_name.starts_with('i') {
        let moved = start
            .text
            .parse::<i128>()
            .unwrap_or(0)
            .saturating_add((points / POINTS_PER_UNIT) as i128);
        return moved.clamp(i128::MIN >> unused, i128::MAX >> unused).to_string();
    }
    let value = start.text.parse::<f64>().ok().filter(|it| it.is_finite()).unwrap_or(0.0);
    let exponent = if value == 0.0 { -2 } else { value.abs().log10().floor() as i32 - 2 };
    let units = (value / 10_f64.powi(exponent)).round() + f64::from(points).round();
    // Going through text leaves no long tail of digits.
    format!("{:?}", format!("{units}e{exponent}").parse::<f64>().unwrap_or(value))
}

/// Returns the expression for its new value, if the user has changed it. `name` is for screen readers.
pub fn show(ui: &mut Ui, id: Id, name: &str, number: &Number) -> Option<String> {
    let mut gesture = ui.data(|data| data.get_temp::<Gesture>(id));
    let mut changed = None;
    if let Some(Gesture::Typing(text)) = &mut gesture {
        let ink = if literal(number, text).is_some() { Ink::Number } else { Ink::Error };
        let field = TextEdit::singleline(text)
            .id(id)
            .font(TextStyle::Monospace)
            .text_color(ink.color(ui.visuals()));
        let field = ui.add(field.desired_width(150.0).margin(vec2(4.0, 1.0)));
        if !field.has_focus() {
            let is_cancelled = ui.input(|input| input.key_pressed(Key::Escape));
            changed = literal(number, text).filter(|_| !is_cancelled && *text != number.text);
            gesture = None;
        }
    } else {
        let shown = match &gesture {
            Some(Gesture::Dragging(start, points)) => dragged(start, *points),
            _ => number.text.clone(),
        };
        let text = RichText::new(&shown).monospace().color(Ink::Number.color(ui.visuals()));
        let button = ui.add(
            Button::new(text).small().min_size(vec2(44.0, 0.0)).sense(Sense::click_and_drag()),
        );
        button.widget_info(|| {
            super::super::egui::WidgetInfo::labeled(
                super::super::BUTTON,
                true,
                format!("{name} = {shown}"),
            )
        });
        gesture = match gesture {
            _ if button.clicked() => {
                ui.memory_mut(|memory| memory.request_focus(id));
                select_all(ui, id, &number.text);
                Some(Gesture::Typing(number.text.clone()))
            }
            _ if !button.dragged() => None,
            Some(Gesture::Dragging(start, points)) => {
                let fine = if ui.input(|input| input.modifiers.shift) { 0.1 } else { 1.0 };
                let points = points + button.drag_delta().x * fine;
                changed = Some(dragged(&start, points))
                    .filter(|it| *it != shown)
                    .and_then(|it| literal(number, &it));
                Some(Gesture::Dragging(start, points))
            }
            _ => Some(Gesture::Dragging(number.clone(), 0.0)),
        };
        button.on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
    }
    ui.data_mut(|data| match gesture {
        Some(gesture) => _ = data.insert_temp(id, gesture),
        None => data.remove::<Gesture>(id),
    });
    changed
}

fn select_all(ui: &Ui, id: Id, text: &str) {
    use super::super::egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(
        CCursor::new(0),
        CCursor::new(text.chars().count()),
    )));
    state.store(ui.ctx(), id);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str, type_name: &str) -> Number {
        Number {
            text: text.into(),
            type_name: type_name.into(),
            bits: type_name[1..].parse().unwrap(),
        }
    }

    #[test]
    fn a_number_stays_exact_and_within_its_type() {
        assert_eq!(dragged(&number("18446744073709551612", "u64"), 8.0), "18446744073709551614");
        assert_eq!(dragged(&number("-120", "i8"), -400.0), "-128");
        assert_eq!(dragged(&number("0.1", "f32"), 20.0), "0.12");
        assert_eq!(dragged(&number("inf", "f32"), 3.0), "0.03");
        assert_eq!(literal(&number("0", "u8"), "256"), None);
        assert_eq!(literal(&number("0.0", "f32"), "-inf").unwrap(), "f32::NEG_INFINITY");
        assert_eq!(literal(&number("0.0", "f64"), "3").unwrap(), "3.0");
    }
}
