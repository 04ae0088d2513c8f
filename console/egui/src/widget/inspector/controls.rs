//! Shows the control for a value. A change becomes a line that assigns to its place.

use sideline::inspection::{Control, Number};

use super::super::egui::{Checkbox, ComboBox, Id, Key, RichText, TextEdit, TextStyle, Ui, vec2};
use super::super::palette::Ink;
use super::number;

/// Returns the line to run, if the user has changed the value. `name` is for screen readers.
pub fn show(
    ui: &mut Ui,
    (target, name): (&str, &str),
    control: &Control,
    summary: &str,
) -> Option<String> {
    let id = super::super::scope_id(ui).with(target);
    let value = match control {
        Control::Number(it) => number::show(ui, id, name, it),
        Control::Bool(is_on) => {
            let mut is_on = *is_on;
            ui.add(Checkbox::without_text(&mut is_on)).changed().then(|| is_on.to_string())
        }
        Control::Text { text, is_owned } => edit_text(ui, id, text)
            .map(|new| format!("{new:?}{}", if *is_owned { ".into()" } else { "" })),
        Control::Variants(variants) => {
            let list = ComboBox::from_id_salt(id)
                .selected_text(RichText::new(summary).monospace())
                .width(0.0)
                .truncate();
            let chosen = list.show_ui(ui, |ui| {
                variants.iter().fold(None, |chosen, (name, path)| {
                    chosen.or(ui
                        .selectable_label(name == summary, name)
                        .clicked()
                        .then(|| path.clone()))
                })
            });
            chosen.inner.flatten()
        }
        Control::Vector(parts) => {
            let each = parts.iter().map(|(axis, it)| {
                let new = number::show(ui, id.with(axis), &format!("{name}.{axis}"), it)?;
                Some(format!("{target}.{axis} = {new};"))
            });
            return each.fold(None, Option::or);
        }
        Control::Color(channels) => return pick_color(ui, target, channels, summary),
    };
    value.map(|value| format!("{target} = {value};"))
}

/// The game gets the text when the field is left, unless that is done with Escape.
fn edit_text(ui: &mut Ui, id: Id, text: &str) -> Option<String> {
    let mut typed = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| text.to_owned());
    let field = TextEdit::singleline(&mut typed)
        .id(id)
        .font(TextStyle::Monospace)
        .text_color(Ink::Value.color(ui.visuals()));
    let field =
        ui.add(field.desired_width(ui.available_width().min(240.0) - 12.0).margin(vec2(4.0, 1.0)));
    // This locks the context, as `data_mut` does.
    let has_focus = field.has_focus();
    ui.data_mut(|data| {
        if has_focus { _ = data.insert_temp(id, typed.clone()) } else { data.remove::<String>(id) }
    });
    (field.lost_focus() && typed != text && !ui.input(|input| input.key_pressed(Key::Escape)))
        .then_some(typed)
}

fn pick_color(
    ui: &mut Ui,
    target: &str,
    channels: &[(String, Number)],
    summary: &str,
) -> Option<String> {
    let byte = |at: usize| {
        let Some((_, channel)) = channels.get(at) else { return u8::MAX };
        let scale = if number::is_float(channel) { 255.0 } else { 1.0 };
        (channel.text.parse::<f32>().unwrap_or(0.0) * scale).round() as u8
    };
    let before = [0, 1, 2, 3].map(byte);
    let mut bytes = before;
    // An open picker reports a change in every frame.
    let is_changed =
        ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed() && bytes != before;
    super::tree::show_summary(ui, summary);
    let assign = |(((name, channel), old), new): ((&(String, Number), u8), u8)| {
        let value = match number::is_float(channel) {
            // A channel that was not touched keeps all its digits.
            _ if old == new => number::literal(channel, &channel.text).unwrap_or_default(),
            true => format!("{:.3}", f32::from(new) / 255.0),
            false => new.to_string(),
        };
        format!("{target}.{name} = {value}; ")
    };
    is_changed.then(|| channels.iter().zip(before).zip(bytes).map(assign).collect())
}
