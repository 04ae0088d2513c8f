//! It has the name of the binary.

pub struct Banner {
    colour: &'static str,
}

impl Banner {
    pub fn red() -> Self {
        Self { colour: "red" }
    }

    pub fn colour(&self) -> &str {
        self.colour
    }
}
