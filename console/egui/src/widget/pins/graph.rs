use std::collections::VecDeque;

use super::super::egui::Ui;
use super::super::egui_plot::{Line, Plot, PlotPoints};

use super::super::palette::Ink;
use super::super::value;

const SECONDS: f64 = 10.0;
const MOST_SAMPLES: usize = 2400;
const INKS: [Ink; 4] = [Ink::Accent, Ink::Number, Ink::Keyword, Ink::Value];

/// The numbers of one value, over the last few seconds.
#[derive(Default)]
pub struct Graph {
    series: Vec<(String, VecDeque<[f64; 2]>)>,
    /// It stands still while the plot is paused.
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
        let plot = Plot::new("graph")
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
