//! `sideline run` on the games in `tests/games`, which know nothing of Sideline.

#![cfg(target_os = "linux")]

mod faithful;
mod lines;
mod process;
mod project;
