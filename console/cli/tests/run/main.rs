//! `sideline run` on the games in `tests/games`, which know nothing of Sideline.

#![cfg(target_os = "linux")]

mod differential;
mod edits;
mod faithful;
mod inspector;
mod keep;
mod lines;
mod loops;
mod process;
mod project;
mod typing;
mod undo;
