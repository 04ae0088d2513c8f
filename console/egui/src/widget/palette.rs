use super::egui::{Color32, Ui, Visuals};
use sideline::{Level, OutputKind, Tone};

/// The role of a piece of text. The theme decides its colour when it is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    Plain,
    Strong,
    Faint,
    Accent,
    Value,
    Keyword,
    Number,
    Warning,
    Error,
    Cyan,
    /// A colour that the game has chosen by its red, green and blue.
    Exact([u8; 3]),
}

impl Ink {
    pub fn of_output(kind: OutputKind) -> Self {
        match kind {
            OutputKind::Error => Self::Error,
            OutputKind::Warn | OutputKind::ErrorPrint => Self::Warning,
            OutputKind::Debug => Self::Faint,
            _ => Self::Plain,
        }
    }

    pub fn of_tone(tone: Tone, level: Level) -> Self {
        match tone {
            Tone::Severity if level == Level::Warning => Self::Warning,
            Tone::Severity => Self::Error,
            Tone::Headline => Self::Strong,
            Tone::Margin => Self::Accent,
            _ => Self::Plain,
        }
    }

    pub fn color(self, visuals: &Visuals) -> Color32 {
        let (on_dark, on_light): (u32, u32) = match self {
            Self::Plain => (0xc5ccd6, 0x30363d),
            Self::Strong => (0xf4f7fb, 0x05070a),
            Self::Faint => (0x7d8796, 0x6e7781),
            Self::Accent => (0x6cb6ff, 0x0a5cc2),
            Self::Value => (0x8fe39a, 0x116329),
            Self::Keyword => (0xd2a8ff, 0x7a3fd1),
            Self::Number => (0xffa657, 0xa14500),
            Self::Warning => (0xf2c55c, 0x8a5a00),
            Self::Cyan => (0x56d4dd, 0x0b6c75),
            Self::Exact([r, g, b]) => return Color32::from_rgb(r, g, b),
            Self::Error => (0xff7b72, 0xc4202b),
        };
        let [_, r, g, b] = if visuals.dark_mode { on_dark } else { on_light }.to_be_bytes();
        Color32::from_rgb(r, g, b)
    }
}

/// The background is slightly transparent, so that the game shows through.
pub fn background(visuals: &Visuals) -> Color32 {
    let (r, g, b) = if visuals.dark_mode { (13, 17, 23) } else { (248, 249, 251) };
    Color32::from_rgba_unmultiplied(r, g, b, 238)
}

/// In the light theme, a slider's rail and an empty checkbox would be as light as their background.
pub fn darken_controls(ui: &mut Ui) {
    if !ui.visuals().dark_mode {
        ui.visuals_mut().widgets.inactive.bg_fill = Color32::from_gray(200);
    }
}
