pub trait Actor {
    fn speed(&self) -> u32;

    fn weight(&self) -> u32 {
        0
    }
}

pub trait Named {
    fn name(&self) -> String;
}

pub struct Wolf;

pub struct Pack<T>(pub T);

impl Actor for Wolf {
    fn speed(&self) -> u32 {
        4
    }
}

impl Named for Wolf {
    fn name(&self) -> String {
        "wolf".into()
    }
}

impl<T: Copy + Into<u32>> Actor for Pack<T> {
    fn speed(&self) -> u32 {
        self.0.into()
    }
}
