fn main() { println!("a tool without a loop"); }
