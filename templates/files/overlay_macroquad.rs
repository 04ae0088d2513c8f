// Shows the console in a macroquad game's window. It must compile in every edition.
use ::std::cell::RefCell;
use {{engine}}::miniquad::{EventHandler, KeyMods};
use {{engine}}::prelude::*;

#[derive(Default)]
struct State {
    subscriber: Option<usize>,
    console: Option<Texture2D>,
    // The last frame of a frozen game, which draws nothing itself.
    still: Option<Texture2D>,
}

// It is public so that a patch can share it.
::std::thread_local!(pub static STATE: RefCell<State> = RefCell::default());

// Draws over the frame, and passes `is_frozen` on.
pub fn show(is_frozen: bool) -> bool {
    let Some(overlay) = __sideline::overlay() else { return is_frozen };
    STATE.with(|state| {
        let state = &mut *state.borrow_mut();
        state.subscriber.get_or_insert_with({{engine}}::input::utils::register_input_subscriber);
        match (&state.still, is_frozen) {
            (Some(still), true) => cover_window(still, true),
            (None, true) => state.still = Some(copy_of_window()),
            (_, false) => state.still = None,
        }
        overlay.figures().into_iter().for_each(|(figure, color)| paint(figure, color.into()));
        let (wide, high) = {{engine}}::miniquad::window::screen_size();
        overlay.show([wide as u32, high as u32], wide / screen_width(), &mut |picture| {
            let (width, height) = (picture.size[0] as u16, picture.size[1] as u16);
            let (top, rows) = (picture.changed.start as i32, picture.changed.len() as u16);
            match &state.console {
                Some(texture) if (texture.width(), texture.height()) == (width.into(), height.into()) => {
                    if rows > 0 {
                        let part = Image { bytes: picture.changed_pixels().into(), width, height: rows };
                        texture.update_part(&part, 0, top, width.into(), rows.into());
                    }
                }
                _ => state.console = Some(Texture2D::from_rgba8(width, height, picture.pixels)),
            }
            state.console.iter().for_each(|texture| cover_window(texture, false));
        });
    });
    is_frozen
}

// Hands the input of the frame that begins to the console, before the game can read it.
pub fn read_input() {
    let subscriber = STATE.with(|state| state.borrow().subscriber);
    if let (Some(overlay), Some(subscriber)) = (__sideline::overlay(), subscriber) {
        let had_keyboard = overlay.has_keyboard();
        {{engine}}::input::utils::repeat_all_miniquad_input(&mut Forward(overlay), subscriber);
        if had_keyboard || overlay.has_keyboard() {
            use {{engine}}::input::*;
            clear_input_queue();
        }
    }
}

// The import above hides this, except in the first versions of 0.4, which lack the function.
fn clear_input_queue() {
    while get_char_pressed().is_some() {}
}

fn copy_of_window() -> Texture2D {
    let mut image = get_screen_data();
    image.get_image_data_mut().iter_mut().for_each(|pixel| pixel[3] = 255);
    Texture2D::from_image(&image)
}

fn cover_window(texture: &Texture2D, flip_y: bool) {
    push_camera_state();
    set_default_camera();
    let dest_size = Some(vec2(screen_width(), screen_height()));
    draw_texture_ex(texture, 0.0, 0.0, WHITE, DrawTextureParams { dest_size, flip_y, ..Default::default() });
    pop_camera_state();
}

// It draws through the camera that the game has left set. Lines are two pixels wide in any camera.
fn paint(figure: __sideline::Figure, color: Color) {
    // SAFETY: the reference ends with this statement, and nothing else draws meanwhile.
    let projection = unsafe { get_internal_gl().quad_gl.get_projection_matrix() };
    let pixel = 2.0 / (projection.row(0).truncate().length() * screen_width());
    let is_flipped = projection.y_axis.y > 0.0;
    match figure {
        __sideline::Figure::Line(from, to) => draw_line(from[0], from[1], to[0], to[1], 2.0 * pixel, color),
        __sideline::Figure::Arrow(from, to) => {
            draw_line(from[0], from[1], to[0], to[1], 2.0 * pixel, color);
            draw_circle(to[0], to[1], 5.0 * pixel, color);
        }
        __sideline::Figure::Circle(at, radius) => draw_circle_lines(at[0], at[1], radius, 2.0 * pixel, color),
        __sideline::Figure::Box(at, size) => {
            let (left, top) = (at[0] - size[0] / 2.0, at[1] - size[1] / 2.0);
            draw_rectangle_lines(left, top, size[0], size[1], 4.0 * pixel, color);
        }
        __sideline::Figure::Text(at, text) => {
            let (font_scale, font_scale_aspect) = if is_flipped { (-pixel, -1.0) } else { (pixel, 1.0) };
            let left = at[0] - measure_text(&text, None, 24, pixel).width / 2.0;
            let style = TextParams { font_size: 24, font_scale, font_scale_aspect, color, ..Default::default() };
            draw_text_ex(&text, left, at[1] + 6.0 * font_scale, style);
        }
    }
}

struct Forward(&'static dyn __sideline::Overlay);

impl Forward {
    fn button(&self, button: MouseButton, position: [f32; 2], is_pressed: bool) {
        self.0.pointer(position);
        self.0.button(button == MouseButton::Left, is_pressed);
    }

    // X11 reports the modifiers as they were before the key.
    fn key(&self, key: KeyCode, held: KeyMods, is_pressed: bool) {
        let now = |was: bool, keys: [KeyCode; 2]| if keys.contains(&key) { is_pressed } else { was };
        let modifiers = [
            now(held.ctrl, [KeyCode::LeftControl, KeyCode::RightControl]),
            now(held.alt, [KeyCode::LeftAlt, KeyCode::LeftAlt]),
            now(held.shift, [KeyCode::LeftShift, KeyCode::RightShift]),
        ];
        self.0.key(&::std::format!("{:?}", key), is_pressed, modifiers);
    }
}

impl EventHandler for Forward {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn mouse_motion_event(&mut self, x: f32, y: f32) {
        self.0.pointer([x, y]);
    }

    // The size of one notch differs between systems.
    fn mouse_wheel_event(&mut self, x: f32, y: f32) {
        self.0.wheel([x.clamp(-1.0, 1.0), y.clamp(-1.0, 1.0)]);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, [x, y], true);
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        self.button(button, [x, y], false);
    }

    fn char_event(&mut self, typed: char, _: KeyMods, _: bool) {
        self.0.text(&typed.to_string());
    }

    fn key_down_event(&mut self, key: KeyCode, held: KeyMods, _: bool) {
        self.key(key, held, true);
    }

    fn key_up_event(&mut self, key: KeyCode, held: KeyMods) {
        self.key(key, held, false);
    }
}
