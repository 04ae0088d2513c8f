mod deep;
mod shapes {
    struct Hidden;
    pub struct Square { side: u32 }
    pub fn square() -> Square { let _ = Hidden; Square { side: 2 } }
}

fn main() {
    deep::deeper::run();
}
// The file ends in a comment.
