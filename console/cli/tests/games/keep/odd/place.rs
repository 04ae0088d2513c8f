fn place() -> (&'static str, u32) {
    (file!(), line!())
}

pub fn report() -> String {
    format!("{:?} {}", place(), include_str!("../assets/sign.txt"))
}
