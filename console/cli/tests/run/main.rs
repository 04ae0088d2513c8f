//! `sideline run` on the games in `tests/games`, which know nothing of Sideline.

mod differential;
mod edits;
mod faithful;
mod inspector;
mod keep;
mod lines;
mod loops;
mod portable;
mod process;
mod project;
mod typing;
mod undo;
