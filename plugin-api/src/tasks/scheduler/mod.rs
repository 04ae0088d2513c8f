//! The executor: it decides which task is polled when, and saves and restores tasks.
//!
//! Each file uses only those before it: `scripts`, `queues`, `actors`, `jobs`, `polling`, `arming`,
//! `deadlocks`, `listing`, `sequences`, `routines`, `saving`, `pending`, `frame`, `handle`.

pub mod actors;
pub mod arming;
pub mod deadlocks;
pub mod frame;
pub mod handle;
pub mod jobs;
pub mod listing;
pub mod pending;
pub mod polling;
pub mod queues;
pub mod routines;
pub mod saving;
pub mod scripts;
pub mod sequences;
