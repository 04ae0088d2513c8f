//! Keeps the picture of the console that the command draws, and sends the command the input.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use sideline_api::{Drawing, Figure};
use sideline_common::messages::launch::FromAgent;
use sideline_common::messages::overlay::{Input, Update};
use sideline_hooks::{self as hooks, Overlay, Picture};

use crate::supervisor::Supervisor;

pub struct Screen {
    supervisor: &'static Supervisor,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The window's size and scale, as the command was last told.
    window: ([u32; 2], f32),
    size: [u32; 2],
    pixels: Vec<u8>,
    changed: Range<u32>,
    is_visible: bool,
    has_focus: bool,
    pointer: [f32; 2],
    is_dragging: bool,
    /// How many inputs have been sent, how many the picture reflects, and the number of the last
    /// that may open the console.
    sent: u64,
    seen: u64,
    toggle: u64,
    drawings: Vec<Drawing>,
}

impl Screen {
    pub fn new(supervisor: &'static Supervisor) -> Self {
        Self { supervisor, state: Mutex::default() }
    }

    pub fn update(&self, update: &Update) {
        let (mut state, row) = (self.state(), update.size[0] as usize * 4);
        if state.size != update.size {
            (state.size, state.changed) = (update.size, 0..update.size[1]);
            state.pixels = vec![0; row * update.size[1] as usize];
        }
        let rows = update.first_row..update.first_row + (update.pixels.len() / row.max(1)) as u32;
        state.pixels[rows.start as usize * row..][..update.pixels.len()]
            .copy_from_slice(&update.pixels);
        state.changed = match (state.changed.clone(), rows) {
            (earlier, rows) if rows.is_empty() => earlier,
            (earlier, rows) if earlier.is_empty() => rows,
            (earlier, rows) => earlier.start.min(rows.start)..earlier.end.max(rows.end),
        };
        (state.is_visible, state.has_focus, state.seen) =
            (update.is_visible, update.has_focus, update.inputs_seen);
        drop(state);
        self.supervisor.wake_engine();
    }

    pub fn set_drawings(&self, drawings: Vec<Drawing>) {
        self.state().drawings = drawings;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn send(&self, input: Input) {
        let mut state = self.state();
        state.sent += 1;
        if input.may_open_console() {
            state.toggle = state.sent;
        }
        drop(state);
        self.supervisor.send(&FromAgent::Input(input));
    }
}

impl State {
    fn is_under_pointer(&self) -> bool {
        let ([x, y], [width, height]) = (self.pointer, self.size.map(|side| side as f32));
        let is_inside = (0.0..width).contains(&x) && (0.0..height).contains(&y);
        is_inside && self.pixels[(y as usize * self.size[0] as usize + x as usize) * 4 + 3] > 0
    }
}

impl Overlay for Screen {
    fn key(&self, name: &str, is_pressed: bool, modifiers: [bool; 3]) {
        self.send(Input::Key { name: name.into(), is_pressed, modifiers });
    }

    fn text(&self, text: &str) {
        self.send(Input::Text(text.into()));
    }

    fn pointer(&self, position: [f32; 2]) {
        let mut state = self.state();
        if std::mem::replace(&mut state.pointer, position) != position && state.is_visible {
            drop(state);
            self.send(Input::Pointer(position));
        }
    }

    fn button(&self, is_primary: bool, is_pressed: bool) {
        let mut state = self.state();
        state.is_dragging = is_pressed && state.is_under_pointer();
        let position = state.pointer;
        drop(state);
        self.send(Input::Button { position, is_primary, is_pressed });
    }

    fn wheel(&self, lines: [f32; 2]) {
        self.send(Input::Wheel(lines));
    }

    /// The keys that follow the toggle are held back at once, before the command has answered.
    fn has_keyboard(&self) -> bool {
        let state = self.state();
        state.has_focus || state.toggle > state.seen
    }

    fn has_pointer(&self) -> bool {
        let state = self.state();
        state.is_dragging || state.is_under_pointer()
    }

    fn show(&self, size: [u32; 2], scale: f32, paint: &mut dyn FnMut(Picture<'_>)) {
        if std::mem::replace(&mut self.state().window, (size, scale)) != (size, scale) {
            self.send(Input::Window { size, scale });
        }
        let mut state = self.state();
        if state.is_visible {
            let changed = std::mem::take(&mut state.changed);
            paint(Picture { size: state.size, pixels: &state.pixels, changed });
        }
    }

    fn figures(&self) -> Vec<(hooks::Figure, [f32; 4])> {
        let convert = |Drawing { figure, color, .. }| {
            let figure = match figure {
                Figure::Line { from, to } => hooks::Figure::Line(from.into(), to.into()),
                Figure::Arrow { from, to } => hooks::Figure::Arrow(from.into(), to.into()),
                Figure::Circle { center, radius } => hooks::Figure::Circle(center.into(), radius),
                Figure::Box { center, size } => hooks::Figure::Box(center.into(), size.into()),
                Figure::Text { center, text } => hooks::Figure::Text(center.into(), text),
                _ => return None,
            };
            Some((figure, [color.r, color.g, color.b, color.a]))
        };
        self.state().drawings.iter().cloned().filter_map(convert).collect()
    }
}
