//! Generates the code that hands a frame point's locals to a line.
//!
//! Each local that the line uses is a parameter of its function. The lifetimes in its type are then
//! the caller's choice, so the borrow checker lets the line assume nothing about them.

use super::leases::WHOLE_GAME;
use super::rewrite::Rewritten;
use crate::game::{GameInfo, Home, InTask, LentLocal};

const RUNTIME: &str = "crate::__sideline_runtime";

/// The slots of the line's template that differ at a frame point.
#[derive(Default)]
pub struct Slots {
    pub root: String,
    pub lifted: String,
    /// The type of `self`, and how it is taken.
    pub state: String,
    pub receiver: String,
    pub locals: String,
    /// The function that the runtime calls.
    pub body: String,
}

/// Returns what makes `crate::` lead to the game's items.
pub fn root(game: &GameInfo) -> String {
    game.point.as_ref().map(|point| point.root.clone()).unwrap_or_default()
}

/// `uses` returns all the code that may refer to a local.
pub fn slots(game: &GameInfo, rewritten: &Rewritten, uses: impl FnOnce() -> String) -> Slots {
    let state = &game.state_path;
    let mut slots = Slots {
        state: state.clone(),
        receiver: "&mut self".into(),
        body: format!("<{state}>::__sideline_run as {RUNTIME}::Body<{state}>"),
        ..Slots::default()
    };
    let Some(point) = &game.point else { return slots };
    let uses = uses();
    let locals = game.names.iter().filter_map(|name| match &name.home {
        Home::Local(local) => Some((&*name.name, local)),
        _ => None,
    });
    (slots.root, slots.lifted) = (root(game), format!("#![allow(unused_parens)] {}", point.lifted));
    if rewritten.has_leases {
        slots.root += &split(point.receiver.as_ref(), locals.clone(), &uses);
    }
    if rewritten.is_task {
        return slots;
    }
    let mut arguments = String::new();
    for (name, local) in locals.filter(|(_, local)| uses.contains(&local.parameter())) {
        slots.locals += &format!("{}: {} {}, ", local.parameter(), borrow(local), local.spelled);
        arguments += &format!("{}, ", reference(name, local));
    }
    let receiver = point.receiver.as_ref();
    slots.state = receiver.map_or("()".into(), |it| it.spelled.clone());
    slots.receiver = format!("{} self", receiver.map_or("&mut", borrow));
    let this = receiver.map_or("&mut ()".into(), |it| reference("self", it));
    // The block is sound because `address` checks each type, and the game has lent each local.
    slots.body = format!(
        "(|locals: &mut {state}, services: &mut {RUNTIME}::Services| unsafe {{ \
         __sideline_Line::__sideline_run({this}, services, {arguments}) }}) as {RUNTIME}::Body<{state}>"
    );
    slots
}

fn borrow(local: &LentLocal) -> &'static str {
    if local.access == "Shared" { "&" } else { "&mut" }
}

/// Returns the arguments by which the runtime finds and checks a local.
fn identity(name: &str, LentLocal { spelled, access, .. }: &LentLocal) -> String {
    format!(
        "{name:?}, const {{ ::core::any::TypeId::of::<{spelled}>() }}, {RUNTIME}::Access::{access}"
    )
}

fn reference(name: &str, local: &LentLocal) -> String {
    format!(
        "{} *(locals.address({}) as *mut {})",
        borrow(local),
        identity(name, local),
        local.spelled
    )
}

/// Returns the macro that gives a task `self` and a tuple of the locals that it uses.
fn split<'a>(
    receiver: Option<&LentLocal>,
    locals: impl Iterator<Item = (&'a str, &'a LentLocal)>,
    uses: &str,
) -> String {
    let held = |name: &str, local: &LentLocal| {
        let (identity, spelled) = (identity(name, local), &local.spelled);
        let lent = format!("unsafe {{ $locals.borrow::<{spelled}>({identity}) }}");
        match local.in_task {
            InTask::Itself => format!("{} *{lent}", borrow(local)),
            InTask::Reborrowed if spelled.starts_with("&mut ") => {
                format!("{} **{lent}", borrow(local))
            }
            InTask::Reborrowed => format!("&**{lent}"),
            InTask::Never => {
                let reason = format!(
                    "`{name}` may borrow from the game, so a task cannot use it; use `:each`"
                );
                format!("::core::compile_error!({reason:?})")
            }
        }
    };
    let mut tuple = Vec::new();
    for (name, local) in locals.filter(|(_, local)| uses.contains(&local.place_in_task())) {
        tuple.resize(local.number, "(), ".to_owned());
        tuple.push(held(name, local) + ", ");
    }
    let this =
        receiver.filter(|_| uses.contains(WHOLE_GAME)).map_or("()".into(), |it| held("self", it));
    format!(
        "macro_rules! __sideline_split {{ ($locals:ident) => {{ ({this}, ({})) }} }}",
        tuple.concat()
    )
}
