//! An idle console is painted from a recording. That must not show.

use eframe::egui::epaint::ClippedShape;
use eframe::egui::{Context, Event, PointerButton, Pos2, RawInput, Rect, Shape, vec2};
use sideline::{Console, Options};
use sideline_demo_game::Game;
use sideline_egui::ConsoleView;

struct Window {
    egui: Context,
    view: ConsoleView,
    console: Console<Game>,
    time: f64,
}

impl Window {
    /// Returns each text with its middle, and how many widgets egui has been told of.
    fn frame(&mut self, events: Vec<Event>) -> (Vec<(String, Pos2)>, usize) {
        self.time += 1.0 / 60.0;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(900.0, 600.0)));
        let input = RawInput { screen_rect, time: Some(self.time), events, ..RawInput::default() };
        let mut widgets = 0;
        let mut output = self.egui.run_ui(input, |ui| {
            self.view.show(ui, &mut self.console);
            widgets = ui.ctx().viewport(|it| it.this_pass.widgets.get_layer(ui.layer_id()).count());
        });
        output.textures_delta.clear();
        let text = |ClippedShape { shape, .. }| match shape {
            Shape::Text(it) if it.visual_bounding_rect().is_finite() => {
                Some((it.galley.text().into(), it.visual_bounding_rect().center()))
            }
            _ => None,
        };
        (output.shapes.into_iter().filter_map(text).collect(), widgets)
    }

    fn rest(&mut self) -> (Vec<(String, Pos2)>, usize) {
        (0..135).for_each(|_| drop(self.frame(Vec::new())));
        self.frame(Vec::new())
    }
}

fn place_of(texts: &[(String, Pos2)], part: &str) -> Option<Pos2> {
    texts.iter().find(|(text, _)| text.contains(part)).map(|(_, place)| *place)
}

#[test]
fn it_looks_the_same_and_answers_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::default().cache_dir(folder.path().join("cache")).data_dir(folder.path());
    let console = sideline::console!(Game, options = options);
    let mut window =
        Window { egui: Context::default(), view: ConsoleView::default(), console, time: 0.0 };
    window.view.set_open(true);
    let laid_out = (0..10).map(|_| window.frame(Vec::new())).last().unwrap();
    let replayed = window.rest();
    assert_eq!(replayed.0, laid_out.0);
    assert!(replayed.1 < laid_out.1, "it was not replayed");

    // A tap comes without a pointer that has moved there before.
    let pos = place_of(&replayed.0, "clear").unwrap();
    let modifiers = Default::default();
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers };
    window.frame(vec![Event::PointerMoved(pos), button(true)]);
    window.frame(vec![button(false)]);
    window.frame(vec![Event::PointerGone]);
    assert_eq!(place_of(&window.rest().0, "Type Rust"), None);

    assert!(window.view.has_focus());
    window.frame(vec![Event::Text("1234".into())]);
    let (typed, _) = window.frame(Vec::new());
    assert!(place_of(&typed, "1234").is_some(), "{typed:?}");
}
