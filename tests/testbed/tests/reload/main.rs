//! Scripts, plugins and events in the testbed, through the protocol and the real compiler.

mod events;
mod plugins;
mod scripts;
mod studio;
mod watching;
