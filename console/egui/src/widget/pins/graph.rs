use std::collections::VecDeque;

use super::super::egui::Ui;
use super::super::egui_plot::{AxisHints, GridMark, Line, Plot, PlotPoints};

use super::super::palette::Ink;
use super::super::value;

const SECONDS: f64 = 10.0;
const MOST_SAMPLES: usize = 2400;
const INKS: [Ink; 4] = [Ink::Accent, Ink::Number, Ink::Keyword, Ink::Value];

/// The numbers of one value, over the last few seconds.
#[derive(Default)]
pub struct Graph {
    series: Vec<(String, VecDeque<[f64; 2]>)>,
    /// The plot's own clock, which stops while the plot is paused.
    seconds: f64,
}

impl Graph {
    pub fn show(&mut self, ui: &mut Ui, sample: Option<&str>) {
        if let Some(sample) = sample {
            self.add(f64::from(ui.input(|input| input.stable_dt)), value::numbers(sample));
        }
        if self.series.is_empty() {
            ui.weak("It has no number to plot.");
            return;
        }
        let visuals = ui.visuals().clone();
        let scale = AxisHints::new_y()
            .label_spacing(8.0..=12.0)
            .formatter(|mark, _| format!("{:?}", mark.value as f32));
        let plot = Plot::new("graph")
            .custom_y_axes(vec![scale])
            .y_grid_spacer(|input| marks(input.bounds))
            .height(70.0)
            .show_axes([false, true])
            .show_grid([false, true])
            .show_background(false);
        let plot = plot
            .include_x(self.seconds - SECONDS)
            .allow_drag(false)
            .allow_zoom(false)
            .allow_scroll(false)
            .allow_boxed_zoom(false);
        plot.show(ui, |plot| {
            for ((name, samples), ink) in self.series.iter().zip(INKS.iter().cycle()) {
                plot.line(
                    Line::new(name, samples.iter().copied().collect::<PlotPoints<'_>>())
                        .color(ink.color(&visuals)),
                );
            }
        });
    }

    fn add(&mut self, dt: f64, numbers: Vec<(String, f64)>) {
        self.seconds += dt;
        self.series.resize_with(numbers.len().max(self.series.len()), Default::default);
        for ((name, samples), (label, number)) in self.series.iter_mut().zip(numbers) {
            *name = label;
            // The painter works in `f32`.
            samples.extend((number.abs() < 1e30).then_some([self.seconds, number]));
            while samples.len() > MOST_SAMPLES
                || samples.front().is_some_and(|[then, _]| *then < self.seconds - SECONDS)
            {
                samples.pop_front();
            }
        }
    }
}

/// Chooses a few round numbers for the grid. egui_plot's own steps, which are powers of ten, are
/// often too close together to be labelled in a short plot.
fn marks((low, high): (f64, f64)) -> Vec<GridMark> {
    let least = (high - low) / 4.0;
    let power = 10_f64.powf(least.log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|factor| factor * power);
    let step_size = steps.into_iter().find(|&step| step >= least).unwrap_or(10.0 * power);
    (0..5)
        .map(|index| ((low / step_size).ceil() + f64::from(index)) * step_size)
        .filter(|&value| value <= high)
        .map(|value| GridMark { value, step_size })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scale_has_a_few_round_numbers() {
        let values = |bounds| marks(bounds).iter().map(|mark| mark.value).collect::<Vec<_>>();
        assert_eq!(values((35.0, 420.0)), [100.0, 200.0, 300.0, 400.0]);
        assert_eq!(values((-0.6, 0.9)), [-0.5, 0.0, 0.5]);
        assert!(values((1.0, 1.0)).is_empty());
    }
}
