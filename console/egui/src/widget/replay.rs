//! Paints an idle panel from a recording, since laying it out is most of what it costs a frame.

use super::egui::epaint::ClippedShape;
use super::egui::output::IMEOutput;
use super::egui::text_selection::LabelSelectionState;
use super::egui::{Rect, Shape, Ui, WidgetRect};
use super::playback::GameState;
use super::prompt::Prompt;

/// How long nothing must have happened, so that every animation has ended.
const SETTLING_SECONDS: f64 = 1.0;

/// The panel is laid out once in each period of this length, in step with the cursor's blinking.
const PERIOD_SECONDS: f64 = 0.5;

#[derive(Default)]
pub struct Replay {
    disturbed_at: f64,
    recording: Option<Recording>,
}

struct Recording {
    surroundings: Surroundings,
    shapes: Vec<ClippedShape>,
    /// egui forgets the focus of a widget that is left out, and finds a tap by the last frame's widgets.
    widgets: Vec<WidgetRect>,
    ime: Option<IMEOutput>,
}

/// What the panel's look depends on, apart from input and the console's output.
#[derive(PartialEq)]
struct Surroundings {
    period: u64,
    area: Rect,
    scale: f32,
    is_dark: bool,
    /// When it falls, the glyphs have moved within their texture.
    glyphs: f32,
    has_focus: bool,
    game: Option<GameState>,
}

/// Where the panel's part of the frame starts.
pub struct Start {
    shapes: usize,
    widgets: usize,
}

impl Replay {
    /// Has the panel laid out in each frame for a while.
    pub fn disturb(&mut self, ui: &Ui) {
        (self.disturbed_at, self.recording) = (ui.input(|input| input.time), None);
    }

    /// Returns false if the panel has to be laid out.
    pub fn show(&self, ui: &Ui, game: Option<GameState>) -> bool {
        let Some(recording) = &self.recording else { return false };
        if recording.surroundings != self.surroundings(ui, game) {
            return false;
        }
        recording.widgets.iter().for_each(|it| _ = ui.interact(it.interact_rect, it.id, it.sense));
        ui.ctx().graphics_mut(|layers| {
            let layer = layers.entry(ui.layer_id());
            recording.shapes.iter().for_each(|it| _ = layer.add(it.clip_rect, it.shape.clone()));
        });
        // egui drops the layout of a text that a frame has not asked for, and redoing all would stutter.
        ui.fonts_mut(|fonts| {
            for clipped in &recording.shapes {
                if let Shape::Text(text) = &clipped.shape {
                    fonts.layout_job((*text.galley.job).clone());
                }
            }
        });
        ui.ctx().output_mut(|output| output.ime = output.ime.or(recording.ime));
        let waited = ui.input(|input| input.time) - self.disturbed_at;
        ui.ctx().request_repaint_after_secs((PERIOD_SECONDS - waited % PERIOD_SECONDS) as f32);
        true
    }

    /// Call this before the panel is laid out. Returns `None` if it is not worth recording.
    pub fn start(&self, ui: &Ui) -> Option<Start> {
        (ui.input(|input| input.time) - self.disturbed_at > SETTLING_SECONDS).then(|| Start {
            shapes: ui.ctx().graphics_mut(|layers| layers.entry(ui.layer_id()).next_idx().0),
            widgets: ui.ctx().viewport(|it| it.this_pass.widgets.get_layer(ui.layer_id()).count()),
        })
    }

    pub fn record(&mut self, start: Start, ui: &Ui, game: Option<GameState>) {
        let context = ui.ctx();
        // A screen reader and a selection both need the labels in every frame.
        let needs_labels = context.accesskit_node_builder(Prompt::id(), |_| ()).is_some()
            || context.plugin::<LabelSelectionState>().lock().has_selection();
        if needs_labels {
            return self.disturb(ui);
        }
        let shapes = context.graphics_mut(|layers| {
            layers.entry(ui.layer_id()).all_entries().skip(start.shapes).cloned().collect()
        });
        let widgets = context.viewport(|viewport| {
            let own = viewport.this_pass.widgets.get_layer(ui.layer_id()).skip(start.widgets);
            own.filter(|it| it.sense.interactive()).copied().collect()
        });
        let (surroundings, ime) =
            (self.surroundings(ui, game), context.output(|output| output.ime));
        self.recording = Some(Recording { surroundings, shapes, widgets, ime });
    }

    fn surroundings(&self, ui: &Ui, game: Option<GameState>) -> Surroundings {
        Surroundings {
            period: ((ui.input(|input| input.time) - self.disturbed_at) / PERIOD_SECONDS) as u64,
            area: ui.max_rect(),
            scale: ui.pixels_per_point(),
            is_dark: ui.visuals().dark_mode,
            glyphs: ui.fonts(|fonts| fonts.font_atlas_fill_ratio()),
            has_focus: ui.memory(|memory| memory.has_focus(Prompt::id())),
            game,
        }
    }
}
