const DEPTH: u32 = 1;

pub mod deeper;
