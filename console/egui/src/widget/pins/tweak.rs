//! A control for a place, chosen by how its value prints. It changes the place by running a line.

use super::super::egui::{CollapsingHeader, Slider, SliderClamping, Ui};

use super::super::quiet::Quiet;
use super::super::value;

const MOST_PARTS: usize = 24;

pub fn show(ui: &mut Ui, place: &str, text: &str, quiet: &mut Quiet) {
    let is_prefixed = place.starts_with(['*', '&']);
    control(
        ui,
        &if is_prefixed { format!("({place})") } else { place.to_owned() },
        "",
        text,
        quiet,
    );
}

fn control(ui: &mut Ui, place: &str, label: &str, text: &str, quiet: &mut Quiet) {
    if let Ok(mut is_on) = text.parse::<bool>() {
        if ui.checkbox(&mut is_on, if label.is_empty() { text } else { label }).changed() {
            quiet.run(format!("{place} = {is_on};"));
        }
    } else if let Ok(number) = text.parse::<f64>() {
        let is_float = text.parse::<i128>().is_err();
        slider(ui, place, label, number, is_float)
            .inspect(|literal| quiet.run(format!("{place} = {literal};")));
    } else if let Some(channels) = value::channels(text) {
        let before = value::color_of(&channels).to_srgba_unmultiplied();
        let mut bytes = before;
        let picker = ui.horizontal(|ui| {
            (ui.color_edit_button_srgba_unmultiplied(&mut bytes), ui.label(label)).0
        });
        // An open colour picker reports a change in every frame.
        if picker.inner.changed() && bytes != before {
            let assign = |((name, _), byte): (&(String, f32), u8)| {
                format!("{place}.{name} = {:.3}; ", f32::from(byte) / 255.0)
            };
            quiet.run(channels.iter().zip(bytes).map(assign).collect());
        }
    } else if let Some((head, parts)) =
        value::named_parts(text).filter(|(head, _)| *head != "Some" && !text.starts_with('{'))
    {
        let is_list = head.is_empty() && text.starts_with('[');
        let mut each = |ui: &mut Ui| {
            for (name, part) in parts.iter().take(MOST_PARTS) {
                control(
                    ui,
                    &if is_list { format!("{place}[{name}]") } else { format!("{place}.{name}") },
                    name,
                    part,
                    quiet,
                );
            }
        };
        match label {
            "" => each(ui),
            _ => _ = CollapsingHeader::new(label).show(ui, each),
        }
    } else {
        ui.weak(format!("{label} {}", &text[..text.floor_char_boundary(40)]));
    }
}

/// Shows a slider whose range starts out around the first value, and widens to include any value
/// outside it. If the user moves it, returns the new value as a literal.
fn slider(
    ui: &mut Ui,
    place: &str,
    label: &str,
    mut number: f64,
    is_float: bool,
) -> Option<String> {
    if !number.is_finite() {
        number = 0.0;
    }
    let id = super::super::scope_id(ui).with(place);
    let first_reach = match number.abs() {
        _ if !is_float => 10.0,
        small @ 1e-30..0.01 => 10f64.powf(small.log10().floor() + 1.0),
        _ => 1.0,
    };
    let [low, high]: [f64; 2] = ui.data(|data| data.get_temp(id)).unwrap_or([0.0, first_reach]);
    let is_held = ui.input(|input| input.pointer.any_down());
    let reach = (number.abs() * 2.0).ceil().min(f64::MAX);
    let [low, high] = match number {
        _ if is_held => [low, high],
        _ if number < low => [-reach.max(high), reach.max(high)],
        _ if number >= high => [low, reach],
        _ => [low, high],
    };
    ui.data_mut(|data| data.insert_temp(id, [low, high]));
    ui.spacing_mut().slider_width = (ui.available_width() - 150.0).max(40.0);
    let slider = Slider::new(&mut number, low..=high).clamping(SliderClamping::Never).text(label);
    let changed = ui
        .add(if is_float {
            slider.max_decimals((4.0 - high.log10()).max(4.0) as usize)
        } else {
            slider.integer()
        })
        .changed();
    changed.then(|| if is_float { format!("{number:?}") } else { format!("{number:.0}") })
}
