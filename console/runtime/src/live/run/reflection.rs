//! Asks the compiler for schemas, for the spellings of types, and for lines that lead to places. Each
//! answer is kept for as long as it holds.

#![expect(unsafe_code, reason = "it pairs the game's addresses with their schemas")]

use std::any::{Any, TypeId, type_name};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::task::Poll;

use sideline_api::runtime::places::{self, Report};
use sideline_api::runtime::{Access, Locals, Services, may_borrow};
use sideline_common::messages::line::Purpose;
use sideline_common::messages::schema::{Kind, Schema, TypeIndex};

use super::runner::Runner;
use crate::live::link::Built;
use crate::live::reflect::{Place, Reader, Value};
use crate::types::reply::{Reply, Status};

/// How many answers are kept. Scrolling through an ECS asks for a line for each component.
const MOST_ANSWERS: usize = 4096;

/// A local of the game, or its whole state.
#[derive(Clone)]
pub struct Root {
    pub name: &'static str,
    pub type_name: &'static str,
    /// What tells it from a local of the same name at another frame point.
    pub identity: (TypeId, Access),
    /// For a reference, these are about its target.
    address: *mut u8,
    pub is_reference: bool,
    pub is_static: bool,
    pub is_mutable: bool,
    /// `None` if its type is not known.
    pub layout: Option<(Arc<Schema>, TypeIndex)>,
}

enum Answer {
    Awaited(Receiver<Built>),
    Given(Arc<Built>),
}

#[derive(Default)]
pub struct Reflection {
    /// The answers by purpose and text, and the version of the scope for which they hold.
    answers: HashMap<(Purpose, String), Answer>,
    scope_version: u64,
    roots: Option<Answer>,
    spellings: HashMap<String, Option<String>>,
    /// The types that are yet to be asked for, and the question that is under way.
    unspelled: RefCell<BTreeSet<String>>,
    spelling: Option<(BTreeSet<String>, Answer)>,
}

impl Answer {
    fn poll(&mut self) -> Poll<Arc<Built>> {
        if let Self::Awaited(awaited) = self
            && let Ok(built) = awaited.try_recv()
        {
            *self = Self::Given(built.into());
        }
        match self {
            Self::Awaited(_) => Poll::Pending,
            Self::Given(built) => Poll::Ready(built.clone()),
        }
    }
}

impl Root {
    pub fn place(&self) -> Place {
        let text = if self.is_reference { format!("*{}", self.name) } else { self.name.into() };
        Place::new(self.name, &text, self.is_mutable.then_some(&text))
    }

    /// Returns its value. The reader must have a schema that was given for a root of this identity.
    pub fn value<'a>(&self, reader: &'a Reader<'a>, index: TypeIndex) -> Value<'a> {
        // SAFETY: a root is used only while the game lends it, and only with a schema of its type.
        unsafe { reader.value(index, self.address) }
    }
}

impl Reflection {
    /// Discards the answers, since the game is at another frame point or has been edited.
    pub fn forget(&mut self) {
        *self = Self::default();
    }

    /// Has the schema of the roots built, unless that has been done.
    pub fn prepare_roots(&mut self, runner: &Runner) -> Poll<Arc<Built>> {
        self.roots.get_or_insert_with(|| Answer::Awaited(runner.build("", Purpose::Roots))).poll()
    }

    /// Returns the roots, once their types are known. They may be used until the game goes on.
    pub fn roots<State: 'static>(&mut self, state: &mut State, runner: &Runner) -> Poll<Vec<Root>> {
        let built = std::task::ready!(self.prepare_roots(runner));
        let mut roots = roots_of(state);
        let names = built.reply.items.iter().flatten().map(|it| &it.label);
        for (name, place) in names.zip(built.schema.iter().flat_map(|schema| &schema.places)) {
            let root = roots.iter_mut().find(|root| root.name == name);
            if let Some((root, schema)) = root.zip(built.schema.as_ref())
                && let Kind::Pointer { target, .. } = schema.types[*place].kind
            {
                root.layout = Some((schema.clone(), target));
            }
        }
        Poll::Ready(roots)
    }

    /// Returns why the types of the roots are not known. They are then asked for again.
    pub fn take_failure(&mut self) -> Option<String> {
        let Some(Answer::Given(built)) = &self.roots else { return None };
        let reason = built.reply.message.clone()?;
        self.roots.take_if(|_| reason.contains("compiler"));
        Some(reason)
    }

    pub fn ask(&mut self, source: &str, purpose: Purpose, runner: &Runner) -> Poll<Arc<Built>> {
        if self.scope_version != runner.scope_version || self.answers.len() > MOST_ANSWERS {
            (self.answers, self.scope_version) = (HashMap::new(), runner.scope_version);
        }
        let answer = self.answers.entry((purpose, source.into()));
        answer.or_insert_with(|| Answer::Awaited(runner.build(source, purpose))).poll()
    }

    /// Returns the schema of a place.
    pub fn schema(&mut self, place: &str, runner: &Runner) -> Poll<Result<Arc<Schema>, String>> {
        let built = self.ask(&format!("({place}\n,)"), Purpose::Schema, runner);
        built.map(|built| built.schema.clone().ok_or_else(|| reason(&built.reply)))
    }

    /// Runs a line that leads to the place, and calls `visit` while it is there. The purpose is `Place`
    /// or `PlaceMut`.
    pub fn reach<State: 'static>(
        &mut self,
        (place, purpose): (&str, Purpose),
        (state, services, runner): (&mut State, &mut Services, &mut Runner),
        visit: &mut dyn FnMut(&Self, places::Place),
    ) -> Poll<Result<(), String>> {
        let built = std::task::ready!(self.ask(place, purpose, runner));
        let Some(line) = &built.line else { return Poll::Ready(Err(reason(&built.reply))) };
        let observer = &mut |report| match report {
            Report::Reached(id, _, place) if id == line.code.check_id => visit(self, place),
            _ => {}
        };
        let (reply, _) = places::observe(observer, || runner.run(line, state, services, false));
        Poll::Ready(if reply.status == Status::Ok { Ok(()) } else { Err(reason(&reply)) })
    }

    /// Calls `visit` with the value of a place. `like` is a place of the same type, whose schema is used.
    pub fn read<State: 'static>(
        &mut self,
        (place, like): (&str, &str),
        game: (&mut State, &mut Services, &mut Runner),
        visit: &mut dyn FnMut(&Self, Value<'_>, bool),
    ) -> Poll<Result<(), String>> {
        let schema = self.schema(like, game.2);
        let _ = self.ask(place, Purpose::Place, game.2);
        let schema = std::task::ready!(schema)?;
        self.reach((place, Purpose::Place), game, &mut |this, reference| {
            let reader = Reader::new(&schema, false);
            // SAFETY: the line is reporting a reference to a place of the type that the schema was
            // built for, in the same scope.
            let reference = unsafe { reader.value(schema.places[0], reference.address) };
            visit(this, reference.inner().unwrap_or(reference), schema.is_assignable);
        })
    }

    /// Returns the path by which a line names a type. If that is not known yet, it is asked for later.
    pub fn spell(&self, path: &str) -> Option<String> {
        let known = self.spellings.get(path);
        self.unspelled.borrow_mut().extend(known.is_none().then(|| path.to_owned()));
        known?.clone()
    }

    pub fn has_spelled(&self, path: &str) -> bool {
        self.spellings.contains_key(path)
    }

    /// Asks for the spellings that have been missed. Returns whether any are still to come.
    pub fn update_spellings(&mut self, runner: &Runner) -> bool {
        if let Some((paths, answer)) = &mut self.spelling {
            let Poll::Ready(built) = answer.poll() else { return true };
            self.spellings.extend(std::mem::take(paths).into_iter().map(|path| (path, None)));
            let found = built.reply.items.iter().flatten();
            self.spellings.extend(found.map(|it| (it.label.clone(), Some(it.detail.clone()))));
        }
        let had_question = self.spelling.take().is_some();
        let mut paths = self.unspelled.take();
        paths.retain(|path| !self.spellings.contains_key(path));
        if !paths.is_empty() {
            let text = Vec::from_iter(paths.iter().cloned()).join("\n");
            self.spelling = Some((paths, Answer::Awaited(runner.build(&text, Purpose::Spelling))));
        }
        had_question || self.spelling.is_some()
    }
}

fn reason(reply: &Reply) -> String {
    reply.message.clone().unwrap_or_else(|| "it is no place".into())
}

pub fn roots_of<State: 'static>(state: &mut State) -> Vec<Root> {
    let Some(locals) = (state as &mut dyn Any).downcast_mut::<Locals>() else {
        let (identity, address) =
            ((TypeId::of::<State>(), Access::Owned), (&raw mut *state).cast());
        let (name, type_name) = ("self", type_name::<State>());
        return vec![Root {
            name,
            type_name,
            identity,
            address,
            is_reference: false,
            is_static: true,
            is_mutable: true,
            layout: None,
        }];
    };
    let roots = locals.all().iter().map(|lent| {
        let referent =
            sideline_common::messages::project::referent(lent.name, lent.type_name, lent.size);
        let is_shared = referent.is_some() && !lent.type_name.starts_with("&mut ");
        Root {
            name: lent.name.trim_start_matches("r#"),
            type_name: referent.unwrap_or(lent.type_name),
            identity: (lent.type_id, lent.access),
            address: if referent.is_some() {
                // SAFETY: the local is a thin reference, and the game lends it.
                unsafe { *lent.address.cast() }
            } else {
                lent.address.cast()
            },
            is_reference: referent.is_some(),
            is_static: lent.access == Access::Owned
                || !may_borrow(referent.unwrap_or(lent.type_name)),
            is_mutable: lent.access != Access::Shared && !is_shared,
            layout: None,
        }
    });
    roots.collect()
}
