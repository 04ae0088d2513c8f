//! The session of a game that `sideline run` has started.

use std::io;
use std::path::PathBuf;

use sideline_common::messages::ToCompiler;
use sideline_common::messages::game::{ExposedName, Introduction, NameKind};
use sideline_common::messages::launch::Launch;
use sideline_common::messages::project::Arrival;
use sideline_common::system::Transport;

use super::{Session, introduction};
use crate::live::attach::Server;
use crate::live::link::{Link, Waker};
use crate::live::saved::UserData;
use crate::scripts::ScriptHost;
use crate::types::pin::PinKind;
use crate::types::playback::Playback;

impl<State: 'static> Session<State> {
    pub fn launched(mut game: Introduction, launch: &Launch, scripts: &ScriptHost) -> Self {
        game.process = std::process::id();
        game.names = introduction::built_in_names(&[]).collect();
        let user = UserData::load_supervised(launch.data_folder.as_deref(), launch.pins);
        let connect =
            |game, waker: Waker| Link::open(game, Some(launch.compiler.clone()), None, waker);
        let mut session = Self::with(game, connect, user, scripts);
        session.reloader.begin(!launch.is_scripted, &session.runner.link);
        session
    }

    /// Serves the protocol at an address that is not listed, and returns it.
    pub fn serve_privately(&mut self, transport: Transport) -> io::Result<PathBuf> {
        let server = Server::unlisted(transport, self.waker.clone(), self.interrupter())?;
        Ok(self.server.insert(server).address().into())
    }

    /// Has later lines built for another frame point, and the pins too.
    pub fn arrive(&mut self, place: &str, arrival: Arrival) {
        self.commands.place = Some(place.into());
        let locals = arrival.locals.iter().map(|local| ExposedName {
            name: interned(&local.name),
            summary: "",
            type_name: interned(&local.type_name),
            size: local.size,
            kind: NameKind::Field,
        });
        self.names = locals.collect();
        self.names.extend(introduction::built_in_names(&self.names.clone()));
        let receiver = arrival.locals.iter().find(|local| local.name == "self");
        let fields = receiver.and_then(|it| self.fields.get(it.type_name.split('<').next()?));
        self.own_fields = fields
            .into_iter()
            .flatten()
            .map(|(name, _)| name.trim_start_matches("r#").into())
            .collect();
        self.reflection.forget();
        self.runner.link.send(ToCompiler::Arrived(arrival));
        self.runner.discard_builds();
        self.user.pins.build_anew();
    }

    /// Has later lines built for the edited game that this file introduces. The game must then
    /// [`arrive`](Self::arrive) again.
    pub fn follow_edit(&mut self, introduction: PathBuf) {
        self.runner.link.send(ToCompiler::Edited(introduction));
    }

    pub fn update_probes(&mut self, outcome_of: &dyn Fn(&str) -> Option<Result<String, String>>) {
        self.user.pins.update_probes(outcome_of);
    }

    /// Lets the front ends know what the game is doing.
    pub fn report_playback(&mut self, ask: Box<dyn Fn() -> Playback>) {
        self.playback = Some(ask);
    }

    /// Runs the pins that only look at the game, while no frame passes.
    pub fn run_watches(&mut self, state: &mut State, scripts: &mut ScriptHost) {
        self.run_pins_if(|kind| kind != PinKind::Each, state, scripts);
    }

    pub fn was_interrupted_since(&self, instant: std::time::Instant) -> bool {
        self.runner.guard.watchdog.was_interrupted_since(instant)
    }

    /// Returns whether a request is waiting, as for its build.
    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Returns whether something is waiting for frames to pass.
    pub fn has_pins_or_tasks(&self, scripts: &ScriptHost) -> bool {
        self.pins().iter().any(|pin| !pin.is_paused)
            || !scripts.services.scheduler().names().is_empty()
    }
}

/// Leaks each text only once, since a game may move between its points without end.
fn interned(text: &str) -> &'static str {
    static KNOWN: std::sync::Mutex<Vec<&str>> = std::sync::Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    known.iter().copied().find(|it| *it == text).unwrap_or_else(|| {
        known.push(text.to_owned().leak());
        known[known.len() - 1]
    })
}
