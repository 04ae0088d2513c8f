const INCLUDED: &str = file!();
