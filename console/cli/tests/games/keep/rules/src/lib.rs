const TOLL: u32 = 9;
type Option = u8;

pub struct Gate {
    open: bool,
    width: Option,
}

pub trait Describe {
    fn describe(&self) -> &'static str {
        "the trait's"
    }
}

impl Describe for Gate {}

impl Gate {
    pub fn new() -> Self {
        Self { open: false, width: 3 }
    }

    fn describe(&self) -> &'static str {
        "the private one"
    }

    fn swing(&mut self) -> u32 {
        self.open = !self.open;
        TOLL + u32::from(self.width)
    }

    pub fn inside(&mut self) -> String {
        format!("{} {}", self.describe(), self.swing())
    }
}

#[track_caller]
pub fn caller() -> String {
    std::panic::Location::caller().to_string()
}

pub fn own_place<T>() -> String {
    caller()
}
