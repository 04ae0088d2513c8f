use shapes::*;
use std::time::Duration;

pub fn run() {
    let shape = square();
    loop {
        ::std::thread::sleep(Duration::from_millis(1));
        let _ = &shape;
    }
}
