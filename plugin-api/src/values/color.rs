/// An sRGB colour whose components range from 0 to 1. Alpha is not premultiplied.
///
/// ```
/// use sideline_api::Color;
///
/// assert_eq!(Color::hex(0xff0000), Color::RED);
/// assert_eq!(Color::rgb(0.0, 0.0, 1.0).with_alpha(0.5).a, 0.5);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

#[expect(missing_docs, reason = "the names say it all")]
impl Color {
    pub const BLACK: Self = Self::hex(0x000000);
    pub const WHITE: Self = Self::hex(0xffffff);
    pub const GRAY: Self = Self::hex(0x808080);
    pub const RED: Self = Self::hex(0xff0000);
    pub const ORANGE: Self = Self::hex(0xff8000);
    pub const YELLOW: Self = Self::hex(0xffff00);
    pub const GREEN: Self = Self::hex(0x00ff00);
    pub const CYAN: Self = Self::hex(0x00ffff);
    pub const BLUE: Self = Self::hex(0x0000ff);
    pub const MAGENTA: Self = Self::hex(0xff00ff);
}

impl Color {
    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// An opaque colour written as `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::rgb(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0)
    }

    /// The same colour with another opacity.
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }
}
