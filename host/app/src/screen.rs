use std::time::Instant;

use eframe::egui::{Sense, Shape, Ui};
use sideline::Console;
use sideline_demo_game::{Game, Input};
use sideline_egui::ConsoleView;
use sideline_story::Saves;

use crate::camera::Camera;
use crate::story_panel::StoryPanel;
use crate::{controls, hud, paint, play_frame};

/// The game with the console over it.
pub struct Screen {
    /// The game.
    pub game: Game,
    /// Its console.
    pub console: Console<Game>,
    /// The console's panel.
    pub view: ConsoleView,
    story: StoryPanel,
    input: Input,
    /// Whether the last click began while the console had focus. Such a click picks an object
    /// instead of firing.
    is_pointing: bool,
}

impl Screen {
    /// Starts with the console open.
    pub fn new(console: Console<Game>, game: Game, saves: Saves) -> Self {
        let mut view = ConsoleView::default();
        view.set_open(true);
        let story = StoryPanel::new(saves);
        Self { game, console, view, story, input: Input::default(), is_pointing: false }
    }

    /// Plays and paints one frame.
    pub fn frame(&mut self, ui: &mut Ui) {
        let started = Instant::now();
        let (real_dt, whole) = (ui.input(|input| input.stable_dt), ui.max_rect());
        play_frame(&mut self.console, &mut self.game, real_dt, self.input);

        // The world is painted under the console, but is centred in the space that the console
        // leaves free.
        let painter = ui.painter().clone();
        let world = painter.add(Shape::Noop);
        // Read the focus before showing the console, because a click on the yard takes the focus
        // away.
        let was_typing = self.view.has_focus();
        self.view.show(ui, &mut self.console);
        self.story.show(ui, &mut self.console.context(&mut self.game));
        let area = ui.available_rect_before_wrap();
        let camera = Camera::new(&self.game, area);
        let shapes =
            paint::world(&painter, whole, camera, &self.game, &self.console.draw().drain());
        self.game.perf.shapes = shapes.len();
        painter.set(world, shapes);
        hud::paint(&painter, area, &self.game, ui.ctx().egui_wants_keyboard_input());
        // The yard must not be focusable, or egui would report that it wants keyboard input.
        let yard = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        if ui.input(|input| input.pointer.any_pressed()) {
            self.is_pointing = was_typing;
        }
        self.input = if self.is_pointing && (yard.clicked() || yard.is_pointer_button_down_on()) {
            Input::default()
        } else {
            controls::read(&yard, &camera)
        };
        if let Some(point) =
            yard.interact_pointer_pos().filter(|_| self.is_pointing && yard.clicked())
        {
            let point = camera.world_from_screen(point);
            let hit = self
                .game
                .scene
                .iter()
                .rfind(|object| object.distance_to(point) < object.radius + 0.15);
            hit.inspect(|object| self.view.insert(&format!("scene[{:?}]", object.name)));
        }

        let perf = &mut self.game.perf;
        perf.fps += (1.0 / real_dt.max(1e-4) - perf.fps) * 0.1;
        perf.frame_ms = started.elapsed().as_secs_f32() * 1000.0;
        ui.ctx().request_repaint();
    }
}

impl eframe::App for Screen {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.frame(ui);
    }
}
