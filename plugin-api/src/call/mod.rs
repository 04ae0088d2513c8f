//! A call into loaded code: whose code it is, and what that code is given.
//!
//! These types are mutually recursive, because a call names the script that it runs, and a script
//! takes a call. For the same reason `context` is the only file in the crate that imports from a
//! higher layer: a `Context` has the fields `events` and `tasks`, and handlers and tasks are given
//! a `Context`. It only stores the two references, and calls none of their methods.

pub mod context;
pub mod instance;
pub mod member;
pub mod registry;
