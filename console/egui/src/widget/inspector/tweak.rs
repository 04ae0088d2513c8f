//! The controls of one `:tweak`.

use sideline::Endpoint;
use sideline::inspection::{Control, Listing, Node, Number};

use super::super::egui::{Slider, SliderClamping, Ui};
use super::super::quiet::Quiet;
use super::tree::{Tree, show_summary};
use super::{controls, number};

const MOST_ROWS: usize = 24;

/// Above this, not every integer is a float, and so a position of a slider.
const LARGEST_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

#[derive(Default)]
pub struct Tweak(Tree);

impl Tweak {
    /// `value` is shown until the place's type is known.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        (source, value): (&str, &str),
        quiet: &mut Quiet,
        console: &mut dyn Endpoint,
    ) {
        let tree = &mut self.0;
        (tree.query.tweak, tree.query.count) = (Some(source.into()), MOST_ROWS);
        tree.query.open.insert(vec![0]);
        tree.follow(ui, console);
        let listing = std::mem::take(&mut tree.listing);
        match &listing.nodes[..] {
            [] => show_summary(ui, tree.failure.as_deref().unwrap_or(value)),
            [only, rest @ ..]
                if rest.is_empty() || matches!(only.control, Some(Control::Color(_))) =>
            {
                ui.horizontal(|ui| show_value(ui, only, &listing, quiet));
            }
            [whole, parts @ ..] => {
                if matches!(whole.control, Some(Control::Variants(_))) {
                    show_value(ui, whole, &listing, quiet);
                }
                for part in parts {
                    ui.horizontal(|ui| {
                        tree.show_heading(
                            ui,
                            &Node { depth: part.depth - 1, ..part.clone() },
                            104.0,
                        );
                        show_value(ui, part, &listing, quiet);
                    });
                }
            }
        }
        tree.listing = listing;
    }
}

fn show_value(ui: &mut Ui, node: &Node, listing: &Listing, quiet: &mut Quiet) {
    let Some((control, target)) = node.control.as_ref().zip(node.target.as_ref()) else {
        return show_summary(ui, &node.summary);
    };
    let slid = match control {
        Control::Number(number) => slide(ui, target, number, listing.range.as_ref()),
        _ => None,
    };
    let line = controls::show(ui, (target, target), control, &node.summary);
    if let Some(line) = line.or(slid.map(|literal| format!("{target} = {literal};"))) {
        quiet.run(if listing.is_constant { format!(":const {line}") } else { line });
    }
}

/// Without a range, the slider starts out around the first value, and widens to include any value
/// outside it. If the user moves it, returns the new value as a literal.
fn slide(
    ui: &mut Ui,
    target: &str,
    number: &Number,
    range: Option<&[String; 2]>,
) -> Option<String> {
    let is_float = number::is_float(number);
    let mut value = number.text.parse::<f64>().ok().filter(|it| {
        (it.is_finite() || range.is_some()) && (is_float || it.abs() < LARGEST_EXACT)
    })?;
    let id = super::super::scope_id(ui).with(("range", target));
    let first_reach = match value.abs() {
        _ if !is_float => 10.0,
        small @ 1e-30..0.01 => 10f64.powf(small.log10().floor() + 1.0),
        _ => 1.0,
    };
    let [low, high]: [f64; 2] = ui.data(|data| data.get_temp(id)).unwrap_or([0.0, first_reach]);
    let reach = (value.abs() * 2.0).ceil().min(f64::MAX);
    let [low, high] = match range {
        Some(ends) => ends.each_ref().map(|end| end.replace('_', "").parse().unwrap_or(0.0)),
        _ if ui.input(|input| input.pointer.any_down()) => [low, high],
        _ if value < low => [-reach.max(high), reach.max(high)],
        _ if value >= high => [low, reach],
        _ => [low, high],
    };
    ui.data_mut(|data| data.insert_temp(id, [low, high]));
    if !value.is_finite() {
        value = if value < 0.0 { low } else { high };
    }
    ui.spacing_mut().slider_width = (ui.available_width() - 100.0).max(40.0);
    let slider =
        Slider::new(&mut value, low..=high).clamping(SliderClamping::Never).show_value(false);
    let decimals = (4.0 - (high - low).abs().log10()).clamp(0.0, 40.0) as usize;
    let is_changed =
        ui.add(if is_float { slider.max_decimals(decimals) } else { slider.integer() }).changed();
    let span = 2_f64.powi(number.bits as i32);
    let least = if number.type_name.starts_with('i') { -span / 2.0 } else { 0.0 };
    value = if is_float { value } else { value.clamp(least, least + span - 1.0) };
    is_changed.then(|| {
        number::literal(number, &if is_float { value.to_string() } else { format!("{value:.0}") })
    })?
}
