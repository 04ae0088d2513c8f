//! Decides in which attempts the bodies of main loops are made closures.
//!
//! An error inside such a closure may come from a local that is lent too freely, or from the closure
//! itself. So the locals are first settled with the loops as they were written.

#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    /// The loops are closures. In most builds, this is the only stage.
    Hopeful,
    /// The loops are as they were written, and rustc is stopped once it has accepted the code.
    Settling,
    /// The loops are closures again, and any error is theirs.
    Settled,
}
