//! Runs egui without a window, for a game that shows the result as a picture. That needs no egui in
//! the game, and so works with any engine that can draw a texture. Only the `sideline` command uses
//! this crate, and it can change in any release.

mod canvas;
mod input;

use std::time::{Duration, Instant};

use egui::{Context, OutputCommand, RawInput, Rect, Ui, ViewportId, vec2};
use sideline_common::messages::overlay::{Input, Update};

use self::canvas::Canvas;
use self::input::Events;

/// A user interface over a game's window.
pub struct Overlay {
    context: Context,
    events: Events,
    canvas: Canvas,
    size: [u32; 2],
    scale: f32,
    inputs_seen: u64,
    began: Instant,
}

impl Default for Overlay {
    fn default() -> Self {
        let (context, events, canvas, size, inputs_seen) = Default::default();
        Self { context, events, canvas, size, scale: 1.0, inputs_seen, began: Instant::now() }
    }
}

impl Overlay {
    /// Returns the context, for setting its style.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Starts over with a game that has no picture yet.
    pub fn change_game(&mut self) {
        (self.size, self.inputs_seen) = Default::default();
        self.canvas.resize([0, 0]);
    }

    /// Notes an input for the next [`draw`](Self::draw).
    pub fn take(&mut self, input: Input) {
        self.inputs_seen += 1;
        match input {
            Input::Window { size, scale } => {
                (self.size, self.scale) = (size, scale.clamp(0.25, 8.0))
            }
            input => self.events.add(input, self.scale),
        }
    }

    /// Runs the interface, which returns whether it has the keyboard. Returns what has changed, and
    /// how soon egui wants to run again. Returns `None` until the game has told its size.
    pub fn draw(
        &mut self,
        mut interface: impl FnMut(&mut Ui) -> bool,
    ) -> Option<(Update, Duration)> {
        let [width, height] = self.size.map(|side| side as f32 / self.scale);
        (width > 0.0 && height > 0.0).then_some(())?;
        let mut input = RawInput {
            screen_rect: Some(Rect::from_min_size(Default::default(), vec2(width, height))),
            time: Some(self.began.elapsed().as_secs_f64()),
            events: self.events.take(),
            ..RawInput::default()
        };
        input.viewports.entry(ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(self.scale);
        let mut has_focus = false;
        let mut output = self.context.run_ui(input, |ui| has_focus = interface(ui));
        for command in output.platform_output.commands {
            if let OutputCommand::CopyText(text) = command {
                self.events.copy(text);
            }
        }
        self.canvas.resize(self.size);
        let meshes = self.context.tessellate(output.shapes, output.pixels_per_point);
        let update = self.canvas.paint(meshes, &mut output.textures_delta, output.pixels_per_point);
        let delay = output.viewport_output.values().map(|it| it.repaint_delay).min();
        Some((
            Update { has_focus, inputs_seen: self.inputs_seen, ..update },
            delay.unwrap_or(Duration::MAX),
        ))
    }
}

#[cfg(test)]
mod tests {
    use egui::{Color32, pos2};

    use super::*;

    #[test]
    fn only_the_rows_that_change_are_sent_and_shared_edges_are_blended_once() {
        let mut overlay = Overlay::default();
        assert!(overlay.draw(|_| false).is_none());
        overlay.take(Input::Window { size: [40, 40], scale: 2.0 });
        let mut draw = |top: Option<f32>| {
            let paint = |ui: &mut Ui| {
                let area = top.map(|top| Rect::from_min_size(pos2(0.0, top), vec2(20.0, 5.0)));
                let half = Color32::from_rgba_unmultiplied(255, 0, 0, 128);
                area.inspect(|&area| _ = ui.painter().rect_filled(area, 0.0, half)).is_some()
            };
            overlay.draw(paint).unwrap().0
        };

        let first = draw(Some(5.0));
        assert_eq!((first.first_row, first.pixels.len(), first.inputs_seen), (10, 10 * 40 * 4, 1));
        assert!(first.pixels.as_chunks().0.iter().all(|pixel| *pixel == [255, 0, 0, 128]));
        assert!(first.is_visible && first.has_focus);
        assert!(draw(Some(5.0)).pixels.is_empty());
        assert_eq!(draw(Some(10.0)).pixels.len(), 20 * 40 * 4);
        assert!(!draw(None).is_visible);
    }

    #[test]
    fn what_each_engine_calls_a_key_is_understood() {
        let (mut overlay, mut text) = (Overlay::default(), String::new());
        overlay.take(Input::Window { size: [200, 50], scale: 1.0 });
        let mut enter = |inputs: Vec<Input>| {
            inputs.into_iter().for_each(|input| overlay.take(input));
            overlay.draw(|ui| {
                let field = ui.text_edit_singleline(&mut text);
                field.request_focus();
                field.has_focus()
            });
        };
        let key =
            |name: &str| Input::Key { name: name.into(), is_pressed: true, modifiers: [false; 3] };
        let typed = |text: &str| Input::Text(text.into());
        enter(vec![]);
        enter(vec![typed("abc"), key("Left"), key("ArrowLeft"), typed("\u{8}"), key("Backspace")]);
        enter(vec![key("Key1"), typed("1")]);
        assert_eq!(text, "1bc");
    }
}
