pub const LIVES: u8 = 0x03;

pub enum Mood {
    Calm,
    Angry { fury: f32 },
    Tired,
}

pub struct Point {
    x: f32,
    y: f32,
}

impl Point {
    pub fn new(y: f32, x: f32) -> Self {
        Self { x, y }
    }
}

pub struct Rules {
    gravity: f32,
    seed: u64,
    lives: u8,
    title: String,
    mood: Mood,
    spawn: Point,
    r#loop: bool,
    limit: f64,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            gravity: -9.8_f32,
            seed: 1,
            lives: LIVES,
            title: "Früh".to_string(),
            mood: Mood::Calm,
            spawn: Point::new(2., 1.),
            r#loop: false,
            limit: 1.0 / 0.0,
        }
    }
}

pub fn hard() -> Rules {
    Rules { seed: 18446744073709551615, ..Default::default() }
}

macro_rules! settings {
    ($($name:ident: $kind:ty = $value:expr,)*) => {
        pub struct Settings { $(pub $name: $kind,)* }
        pub fn settings() -> Settings { Settings { $($name: $value,)* } }
    };
}

settings! {
    g_armor: f64 = 50.0,
    g_bots: usize = 4,
}
