//! One script or plugin: its code, and an instance of its state for each place where it runs.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use sideline_api::EntityId;
use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::runtime::{Member, Services, Step, Supervisor, Unit, pause};

use super::ScriptCode;
use super::carry::carry;
use super::round::Round;

pub struct World<'a> {
    pub game: &'a mut dyn Any,
    pub services: &'a mut Services,
}

impl World<'_> {
    fn step(&mut self, member: &Rc<Member>, step: Step) -> Result<(), String> {
        let mut instance = member.instance.borrow_mut();
        let Some(instance) = instance.as_mut() else { return Ok(()) };
        let ended = self.services.hub().supervisor.attempt(member, || {
            self.services.call(self.game, Some(member), |call| instance.run(step, call));
        });
        self.services.end_calls();
        ended
    }

    fn init(&mut self, member: &Rc<Member>, code: ScriptCode) -> Result<(), String> {
        self.services
            .scheduler()
            .seat(member, (code.definition.run)(), || self.step(member, Step::Init))
    }

    /// Drops the members' state under the guard, because its `Drop` is loaded code too.
    pub fn dispose(&mut self, members: impl IntoIterator<Item = Rc<Member>>) {
        let hub = self.services.hub();
        let mut round = Round::default();
        for member in members {
            if !round.call(|| hub.supervisor.attempt(&member, || drop(member.instance.take()))) {
                std::mem::forget(member.instance.take());
            }
        }
        round.end().inspect(|failure| report(failure));
    }
}

/// A place where a script or plugin runs: the whole game, or one entity.
#[derive(Default)]
pub struct Seat {
    pub entity_name: String,
    member: Option<Rc<Member>>,
    is_started: bool,
}

pub struct Entry {
    pub unit: Rc<Unit>,
    pub code: Option<ScriptCode>,
    /// The code that is compiled into the game under this name. Files of the same name override it.
    pub compiled_in: Option<ScriptCode>,
    /// The latest build of its files, which may have been rolled back. `None` while they do not
    /// compile.
    pub offered: Option<u128>,
    /// The plugins that it depends on.
    pub needs: Vec<String>,
    pub seats: BTreeMap<Option<EntityId>, Seat>,
    /// Whether its files are gone. Its state is kept in case they return, as after a switch of git
    /// branches.
    pub is_away: bool,
    is_registered: bool,
}

/// What a swap has replaced, kept so that the swap can be rolled back.
pub struct Previous {
    pub code: Option<ScriptCode>,
    was_paused: bool,
    pub members: Vec<Rc<Member>>,
}

impl Entry {
    pub fn new(name: &str, is_plugin: bool) -> Self {
        let unit = Unit {
            name: name.into(),
            is_plugin,
            file: String::new().into(),
            is_paused: false.into(),
        };
        let (needs, seats) = Default::default();
        Self {
            unit: Rc::new(unit),
            code: None,
            compiled_in: None,
            offered: None,
            needs,
            seats,
            is_away: false,
            is_registered: false,
        }
    }

    pub fn is_started(&self) -> bool {
        self.seats.values().any(|seat| seat.is_started)
    }

    /// Calls `init` on each instance that has not started yet. Stops at the first failure.
    pub fn start(&mut self, world: &mut World<'_>) -> Result<(), String> {
        let Some(code) = self.code else { return Ok(()) };
        for (&entity, seat) in self.seats.iter_mut().filter(|(_, seat)| !seat.is_started) {
            let member = match seat.member.clone() {
                Some(member) => member,
                None => seat.fill(entity, &self.unit, code, &world.services.hub().supervisor)?,
            };
            let registered =
                if self.is_registered { Ok(()) } else { world.step(&member, Step::Register) };
            self.is_registered = registered.is_ok();
            registered
                .and_then(|()| world.init(&member, code))
                .inspect_err(|_| world.services.retire(&[member]))?;
            seat.is_started = true;
        }
        Ok(())
    }

    pub fn update(&mut self, world: &mut World<'_>, dt: f32) {
        let started = self.seats.values().filter(|seat| seat.is_started);
        for member in started.filter_map(|seat| seat.member.as_ref()) {
            if self.unit.is_paused.get() {
                return;
            }
            if let Err(report) = world.step(member, Step::Update(dt)) {
                pause(Some(&self.unit), &report);
            }
        }
    }

    /// Calls `destroy` and removes what was registered. The state is kept.
    pub fn stop(&mut self, world: &mut World<'_>) {
        stop(self.seats.values_mut().rev(), world);
    }

    /// Does what [`stop`](Self::stop) does and also unregisters, for a plugin that is disabled or
    /// deleted.
    pub fn leave(&mut self, world: &mut World<'_>) {
        self.stop(world);
        if std::mem::take(&mut self.is_registered)
            && let Some(member) = self.seats.get(&None).and_then(|seat| seat.member.clone())
        {
            world.step(&member, Step::Unregister).unwrap_or_else(|failure| report(&failure));
            world.services.retire(&[member]);
        }
    }

    pub fn vacate(&mut self, entities: &[EntityId], world: &mut World<'_>) {
        let mut seats: Vec<Seat> =
            entities.iter().filter_map(|&entity| self.seats.remove(&Some(entity))).collect();
        stop(seats.iter_mut(), world);
        world.dispose(seats.into_iter().filter_map(|seat| seat.member));
    }

    /// Installs other code, which has no state yet. The entry must be stopped.
    pub fn replace(&mut self, code: Option<ScriptCode>) -> Previous {
        let members = self.seats.values_mut().filter_map(|seat| seat.member.take()).collect();
        self.seats.remove(&None);
        if code.is_some_and(|code| code.definition.is_global) {
            self.seats.insert(None, Seat::default());
        }
        let was_paused = self.unit.is_paused.replace(false);
        Previous { code: std::mem::replace(&mut self.code, code), was_paused, members }
    }

    /// Goes on with an optimised build of the same source. The script notices nothing.
    pub fn adopt(&mut self, code: ScriptCode) {
        for member in self.seats.values().filter_map(|seat| seat.member.as_ref()) {
            member.instance.replace_with(|instance| instance.take().map(code.definition.adopt));
        }
        self.code = Some(code);
    }

    /// Copies the fields of the previous code's instances to the new code's.
    pub fn inherit(
        &mut self,
        previous: &Previous,
        supervisor: &Supervisor,
        resets: &mut BTreeSet<String>,
    ) -> Result<(), String> {
        let mut saving = Round::default();
        for old in &previous.members {
            if let (Some(seat), Some(code)) = (self.seats.get_mut(&old.entity()), self.code) {
                let new = seat.fill(old.entity(), &self.unit, code, supervisor)?;
                carry((old, &new), supervisor, &mut saving, resets)?;
            }
        }
        resets.extend(
            saving.end().map(|failure| format!("not all of its state could be saved: {failure}")),
        );
        Ok(())
    }

    /// Undoes [`replace`](Self::replace). The entry must be stopped.
    pub fn restore(&mut self, previous: Previous, world: &mut World<'_>) {
        world.dispose(self.replace(previous.code).members);
        self.unit.is_paused.set(previous.was_paused);
        for member in previous.members {
            self.seats.entry(member.entity()).or_default().member = Some(member.clone());
        }
    }
}

impl Seat {
    fn fill(
        &mut self,
        entity: Option<EntityId>,
        unit: &Rc<Unit>,
        code: ScriptCode,
        supervisor: &Supervisor,
    ) -> Result<Rc<Member>, String> {
        let member = Member::new(
            Some(unit.clone()),
            entity.map(|entity| (entity, self.entity_name.clone())),
        );
        member.instance.replace(Some(supervisor.attempt(&member, code.definition.create)?));
        Ok(self.member.insert(member).clone())
    }
}

fn stop<'a>(seats: impl Iterator<Item = &'a mut Seat>, world: &mut World<'_>) {
    let started = seats
        .filter_map(|seat| seat.member.clone().filter(|_| std::mem::take(&mut seat.is_started)));
    let members: Vec<_> = started.collect();
    let mut round = Round::default();
    members.iter().for_each(|member| _ = round.call(|| world.step(member, Step::Destroy)));
    round.end().inspect(|failure| report(failure));
    if !members.is_empty() {
        world.services.retire(&members);
    }
}

pub fn report(failure: &str) {
    output::write_line(OutputKind::Error, format_args!("{failure}"));
}
