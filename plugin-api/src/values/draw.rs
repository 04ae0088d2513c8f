use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use glam::Vec3;

use crate::values::color::Color;
use crate::values::identity::Identity;

/// The most drawings that are kept. Beyond this, each new one replaces the oldest.
const MOST_DRAWINGS: usize = 100_000;
const DEFAULT_CHANNEL: &str = "default";

/// Collects debug drawings in world space for the game's renderer. At the prompt this is `draw`.
///
/// By default a drawing is shown for one frame, or for ten seconds if a typed line made it.
/// [`Drawing::seconds`] changes that.
///
/// ```
/// use sideline_api::{Color, DebugDraw};
///
/// let mut draw = DebugDraw::default();
/// draw.arrow([0, 0], [3, 4]).color(Color::RED);
/// draw.text([3, 4], "target").channel("ai").seconds(5.0);
///
/// // The renderer drains the drawings once in each frame.
/// assert_eq!(draw.drain().len(), 2);
/// assert_eq!(draw.drain().len(), 1);
///
/// draw.show("ai", false);
/// assert!(draw.drain().is_empty());
/// ```
#[derive(Default)]
pub struct DebugDraw {
    drawings: VecDeque<Drawing>,
    shown_by_channel: BTreeMap<String, bool>,
    default_seconds: f32,
    /// The id of the script or plugin that is drawing, or 0.
    owner: u64,
}

/// A figure with its colour, channel and lifetime.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    /// What to draw.
    pub figure: Figure,
    /// The colour to draw it in.
    pub color: Color,
    channel: Option<String>,
    seconds_left: f32,
    owner: u64,
    /// Whether the drawing had already expired a frame ago, which means that no renderer is
    /// draining the drawings.
    abandoned: bool,
}

/// The geometry of a [`Drawing`]. A 2D renderer ignores `z`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields' names say it all")]
pub enum Figure {
    /// A straight line.
    Line { from: Vec3, to: Vec3 },
    /// A straight line with a head at `to`.
    Arrow { from: Vec3, to: Vec3 },
    /// The outline of a circle, or of a sphere in 3D.
    Circle { center: Vec3, radius: f32 },
    /// The outline of an axis-aligned box.
    Box { center: Vec3, size: Vec3 },
    /// A label centred on a point.
    Text { center: Vec3, text: String },
}

/// A position or size of `N` numbers: an array, or a vector of any crate that converts to one.
/// The numbers are floats or integers of up to 64 bits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no point",
    note = "give an array of numbers, or a vector that converts into one"
)]
pub trait Point<const N: usize, Number = f32> {
    /// The point in 3D, with a `z` of 0 if it had none.
    fn to_vec3(self) -> Vec3;
}

impl<const N: usize, T: Into<[f32; N]>> Point<N> for T {
    fn to_vec3(self) -> Vec3 {
        padded(&self.into())
    }
}

// One generic impl would be ambiguous for a vector that also converts to an array of arrays.
macro_rules! points_of {
    ($($number:ty),+) => {$(
        impl<const N: usize, T: Into<[$number; N]>> Point<N, $number> for T {
            fn to_vec3(self) -> Vec3 {
                let (numbers, mut point) = (self.into(), [0.0; N]);
                for at in 0..N {
                    point[at] = numbers[at] as f32;
                }
                padded(&point)
            }
        }
    )+};
}

points_of!(f64, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

fn padded(numbers: &[f32]) -> Vec3 {
    Vec3::from(std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0.0)))
}

impl DebugDraw {
    /// Draws a straight line.
    pub fn line<const N: usize, const M: usize>(
        &mut self,
        from: impl Identity<Type: Point<N, impl Sized>>,
        to: impl Identity<Type: Point<M, impl Sized>>,
    ) -> &mut Drawing {
        self.add(Figure::Line { from: from.value().to_vec3(), to: to.value().to_vec3() })
    }

    /// Draws an arrow whose head is at `to`.
    pub fn arrow<const N: usize, const M: usize>(
        &mut self,
        from: impl Identity<Type: Point<N, impl Sized>>,
        to: impl Identity<Type: Point<M, impl Sized>>,
    ) -> &mut Drawing {
        self.add(Figure::Arrow { from: from.value().to_vec3(), to: to.value().to_vec3() })
    }

    /// Draws the outline of a circle.
    pub fn circle<const N: usize>(
        &mut self,
        center: impl Identity<Type: Point<N, impl Sized>>,
        radius: f32,
    ) -> &mut Drawing {
        self.add(Figure::Circle { center: center.value().to_vec3(), radius })
    }

    /// Draws the outline of an axis-aligned box.
    pub fn rect<const N: usize, const M: usize>(
        &mut self,
        center: impl Identity<Type: Point<N, impl Sized>>,
        size: impl Identity<Type: Point<M, impl Sized>>,
    ) -> &mut Drawing {
        self.add(Figure::Box { center: center.value().to_vec3(), size: size.value().to_vec3() })
    }

    /// Draws a label.
    pub fn text<const N: usize>(
        &mut self,
        center: impl Identity<Type: Point<N, impl Sized>>,
        text: impl fmt::Display,
    ) -> &mut Drawing {
        self.add_text(center.value().to_vec3(), &text)
    }

    /// Switches a channel on or off. A channel is on until it is switched off.
    pub fn show(&mut self, channel: &str, shown: bool) {
        self.shown_by_channel.insert(channel.to_owned(), shown);
    }

    /// Returns whether a channel is on, so that a game can skip drawing what would be hidden.
    pub fn is_shown(&self, channel: &str) -> bool {
        self.shown_by_channel.get(channel).copied().unwrap_or(true)
    }

    /// Returns each channel that has been drawn on or switched, and whether it is on, sorted by
    /// name.
    pub fn channels(&self) -> Vec<(String, bool)> {
        let mut channels = self.shown_by_channel.clone();
        for drawing in &self.drawings {
            channels.entry(drawing.channel_name().to_owned()).or_insert(true);
        }
        channels.into_iter().collect()
    }

    /// Removes every drawing.
    pub fn clear(&mut self) {
        self.drawings.clear();
    }

    /// Returns the drawings to render in this frame. Those that have expired are returned for the
    /// last time, and removed.
    pub fn drain(&mut self) -> Vec<Drawing> {
        let mut shown = Vec::new();
        for drawing in &self.drawings {
            // Remember the channel, so that it is still listed between frames if it has only
            // one-frame drawings.
            let channel = drawing.channel_name();
            if !self.shown_by_channel.contains_key(channel) {
                self.shown_by_channel.insert(channel.to_owned(), true);
            }
            if self.shown_by_channel[channel] {
                shown.push(drawing.clone());
            }
        }
        self.drawings.retain(Drawing::has_time_left);
        shown
    }

    pub(crate) fn advance(&mut self, dt: f32) {
        if self.drawings.is_empty() {
            return;
        }
        self.drawings.retain_mut(|drawing| {
            let keep = !drawing.abandoned;
            drawing.abandoned = !drawing.has_time_left();
            drawing.seconds_left -= dt;
            keep
        });
    }

    pub(crate) fn set_default_seconds(&mut self, seconds: f32) {
        self.default_seconds = seconds;
    }

    pub(crate) fn set_owner(&mut self, owner: u64) {
        self.owner = owner;
    }

    pub(crate) fn remove_by(&mut self, is_leaving: impl Fn(u64) -> bool) {
        self.drawings.retain(|drawing| !is_leaving(drawing.owner));
    }

    fn add_text(&mut self, center: Vec3, text: &dyn fmt::Display) -> &mut Drawing {
        self.add(Figure::Text { center, text: text.to_string() })
    }

    fn add(&mut self, figure: Figure) -> &mut Drawing {
        if self.drawings.len() == MOST_DRAWINGS {
            self.drawings.pop_front();
        }
        self.drawings.push_back_mut(Drawing {
            figure,
            color: Color::YELLOW,
            channel: None,
            seconds_left: self.default_seconds,
            owner: self.owner,
            abandoned: false,
        })
    }
}

impl fmt::Debug for DebugDraw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DebugDraw")
            .field("drawings", &self.drawings.len())
            .field("channels", &self.channels())
            .finish()
    }
}

impl Drawing {
    /// Sets the colour. The default is yellow.
    pub fn color(&mut self, color: Color) -> &mut Self {
        self.color = color;
        self
    }

    /// Sets how long the drawing is shown, measured in the time that is passed to the console's
    /// `update`. 0 means one frame, and `f32::INFINITY` means until [`DebugDraw::clear`].
    pub fn seconds(&mut self, seconds: f32) -> &mut Self {
        self.seconds_left = seconds;
        self
    }

    /// Puts the drawing on a named channel instead of `default`.
    pub fn channel(&mut self, channel: &str) -> &mut Self {
        self.channel = Some(channel.to_owned());
        self
    }

    fn channel_name(&self) -> &str {
        self.channel.as_deref().unwrap_or(DEFAULT_CHANNEL)
    }

    fn has_time_left(&self) -> bool {
        self.seconds_left > 0.0
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    #[test]
    fn a_drawing_is_rendered_once_or_for_its_time() {
        let mut draw = DebugDraw::default();
        draw.line(Vec2::ZERO, Vec2::X);
        draw.circle([0.0, 0.0], 1.0).seconds(2.5);
        let counts = [(); 5].map(|()| {
            draw.advance(1.0);
            draw.drain().len()
        });
        assert_eq!(counts, [2, 1, 1, 0, 0]);
    }

    #[test]
    fn a_point_has_numbers_of_any_type() {
        /// It converts as nalgebra's vectors do.
        struct Column<T>([T; 2]);
        impl<T> From<Column<T>> for [T; 2] {
            fn from(column: Column<T>) -> Self {
                column.0
            }
        }
        impl<T> From<Column<T>> for [[T; 2]; 1] {
            fn from(column: Column<T>) -> Self {
                [column.0]
            }
        }

        let mut draw = DebugDraw::default();
        draw.line(Column([1.0f64, 2.0]), Column([3.0f32, 4.0]));
        draw.line([1.0, 2.0], (3.0f64, 4.0, 0.0));
        draw.line(glam::IVec2::new(1, 2), glam::UVec3::new(3, 4, 0));
        draw.line::<2, 2>([1, 2], (3usize, 4));
        let line = Figure::Line { from: Vec3::new(1.0, 2.0, 0.0), to: Vec3::new(3.0, 4.0, 0.0) };
        assert_eq!(Vec::from_iter(draw.drain().into_iter().map(|it| it.figure)), vec![line; 4]);
    }

    #[test]
    fn a_hidden_channel_keeps_its_drawings() {
        let mut draw = DebugDraw::default();
        draw.text(Vec2::ZERO, 7).channel("ai").seconds(9.0);
        draw.show("ai", false);
        assert_eq!(draw.drain(), []);
        assert_eq!(draw.channels(), [("ai".to_owned(), false)]);
        draw.show("ai", true);
        assert_eq!(draw.drain()[0].figure, Figure::Text { center: Vec3::ZERO, text: "7".into() });
    }

    #[test]
    fn drawings_do_not_pile_up_without_a_renderer() {
        let mut draw = DebugDraw::default();
        for _ in 0..10 {
            draw.line(Vec2::ZERO, Vec2::X);
            draw.advance(0.0);
        }
        assert_eq!(draw.drawings.len(), 1);
        for _ in 0..MOST_DRAWINGS + 5 {
            draw.line(Vec2::ZERO, Vec2::X);
        }
        assert_eq!(draw.drawings.len(), MOST_DRAWINGS);
    }
}
