// Shows the console in an eframe game's window. It uses only what many versions of egui have.
use ::std::cell::RefCell;
use ::std::time::{Duration, Instant};
use {{engine}}::egui::layers::GraphicLayers;
use {{engine}}::egui::*;

const STILL_INTERVAL: Duration = Duration::from_millis(100);

#[derive(Default)]
struct State {
    console: Option<TextureHandle>,
    // What the game painted in its last frame, which is shown again while it is frozen.
    still: Option<GraphicLayers>,
    // Copying that takes time, so while nobody is at the console it waits until this moment.
    next_still: Option<Instant>,
}

// It is public so that a patch can share it.
::std::thread_local!(pub static STATE: RefCell<State> = RefCell::default());

// Lives for the rest of the game's frame, and then draws over it.
pub struct Pass {
    context: Context,
    pub is_frozen: bool,
}

pub fn begin(is_frozen: bool, context: &Context) -> Pass {
    __sideline::overlay().into_iter().for_each(|overlay| read_input(context, overlay));
    Pass { context: context.clone(), is_frozen }
}

fn read_input(context: &Context, overlay: &dyn __sideline::Overlay) {
    let (scale, had_keyboard) = (context.pixels_per_point(), overlay.has_keyboard());
    let shortcut = |name| [true, false].iter().for_each(|&it| overlay.key(name, it, [it, false, false]));
    // egui repeats a pass with the same state but without events, so none is sent twice.
    for event in context.input(|input| input.events.clone()) {
        match event {
            Event::Key { key, pressed, modifiers, .. } => {
                overlay.key(key.name(), pressed, [modifiers.ctrl, modifiers.alt, modifiers.shift]);
            }
            // egui has already told text from shortcuts, and reports no release of a modifier.
            Event::Text(text) => {
                overlay.key("", false, [false; 3]);
                overlay.text(&text);
            }
            Event::Copy => shortcut("C"),
            Event::Cut => shortcut("X"),
            Event::Paste(_) => shortcut("V"),
            Event::PointerMoved(at) => overlay.pointer([at.x * scale, at.y * scale]),
            Event::PointerButton { button, pressed, .. } => overlay.button(button == PointerButton::Primary, pressed),
            Event::MouseWheel { unit, delta, .. } => {
                overlay.wheel((if unit == MouseWheelUnit::Point { delta / 40.0 } else { delta }).into());
            }
            _ => {}
        }
    }
    if had_keyboard || overlay.has_keyboard() {
        let is_for_game = |event: &Event| match event {
            Event::Key { pressed, .. } => !pressed,
            Event::Text(_) | Event::Paste(_) | Event::Copy | Event::Cut => false,
            _ => true,
        };
        context.input_mut(|input| {
            input.events.retain(is_for_game);
            input.raw.events.retain(is_for_game);
            input.keys_down.clear();
        });
    }
    if overlay.has_pointer() {
        context.input_mut(|input| {
            input.pointer = PointerState::default();
            input.smooth_scroll_delta = Vec2::ZERO;
        });
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        if let (Some(overlay), false) = (__sideline::overlay(), ::std::thread::panicking()) {
            STATE.with(|state| self.show(overlay, &mut state.borrow_mut()));
        }
    }
}

impl Pass {
    fn show(&self, overlay: &dyn __sideline::Overlay, state: &mut State) {
        let context = &self.context;
        match (&state.still, self.is_frozen) {
            (Some(still), true) => {
                context.graphics_mut(|layers| *layers = still.clone());
                state.next_still = None;
            }
            _ if state.next_still.is_some_and(|due| Instant::now() < due) => {}
            _ => {
                state.still = Some(context.graphics(|layers| layers.clone()));
                state.next_still = Some(Instant::now() + STILL_INTERVAL);
            }
        }
        let painter = context.debug_painter();
        for (figure, [r, g, b, a]) in overlay.figures() {
            let [r, g, b, a] = [r, g, b, a].map(|part| (part * 255.0) as u8);
            paint(&painter, figure, Color32::from_rgba_unmultiplied(r, g, b, a));
        }
        let (window, scale) = (painter.clip_rect(), context.pixels_per_point());
        let size = [(window.width() * scale).round() as u32, (window.height() * scale).round() as u32];
        overlay.show(size, scale, &mut |picture| {
            state.next_still = None;
            let size = [picture.size[0] as usize, picture.size[1] as usize];
            match &mut state.console {
                Some(texture) if texture.size() == size => {
                    if !picture.changed.is_empty() {
                        let rows = [size[0], picture.changed.len()];
                        let part = ColorImage::from_rgba_unmultiplied(rows, picture.changed_pixels());
                        texture.set_partial([0, picture.changed.start as usize], part, TextureOptions::NEAREST);
                    }
                }
                other => {
                    let whole = ColorImage::from_rgba_unmultiplied(size, picture.pixels);
                    *other = Some(context.load_texture("sideline", whole, TextureOptions::NEAREST));
                }
            }
            let all = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            state.console.iter().for_each(|it| drop(painter.image(it.id(), window, all, Color32::WHITE)));
        });
        // This keeps the game's widgets from noticing a pointer that is over the console.
        if overlay.has_pointer() {
            let cover = Area::new(Id::from("sideline")).order(Order::Tooltip).fixed_pos(window.min);
            cover.show(context, |ui| ui.allocate_rect(window, Sense::click_and_drag()));
        }
    }
}

fn paint(painter: &Painter, figure: __sideline::Figure, color: Color32) {
    let (stroke, at) = (Stroke::new(2.0_f32, color), |point: [f32; 3]| pos2(point[0], point[1]));
    match figure {
        __sideline::Figure::Line(from, to) => drop(painter.line_segment([at(from), at(to)], stroke)),
        __sideline::Figure::Arrow(from, to) => painter.arrow(at(from), at(to) - at(from), stroke),
        __sideline::Figure::Circle(centre, radius) => drop(painter.circle_stroke(at(centre), radius, stroke)),
        __sideline::Figure::Box(centre, size) => {
            let it = Rect::from_center_size(at(centre), at(size).to_vec2());
            let corners = [it.left_top(), it.right_top(), it.right_bottom(), it.left_bottom()];
            painter.add(Shape::closed_line(corners.to_vec(), stroke));
        }
        __sideline::Figure::Text(centre, text) => {
            painter.text(at(centre), Align2::CENTER_CENTER, text, FontId::proportional(16.0), color);
        }
    }
}
