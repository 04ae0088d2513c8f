//! Runs a scenario, which is a text with one command on each line, and returns what it printed.
//!
//! | command | effect |
//! |---|---|
//! | `start STEP, STEP, ...` | starts a saveable task that performs these steps: see [`perform`] |
//! | `frames N` | plays `N` frames of one second each |
//! | `publish NAME NUMBER` | publishes an event |
//! | `kill TASK`, `jump STEP`, `abort` | controls a task, or the sequence, from outside |
//! | `despawn ENTITY` | removes an entity from the game |
//! | `list` | prints what each task waits for |
//! | `save`, `load` | saves or restores the tasks and the game |
//! | `dump` | prints the saved tasks in hexadecimal |
//! | `edit OLD NEW` | replaces a word in all steps from now on, as editing a script would |

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::{Mutex, PoisonError};

use sideline_api::runtime::output::{self, OutputKind, Tap};
use sideline_api::runtime::{Lookup, Member, Services, Unit, watch};
use sideline_api::tasks::*;
use sideline_api::{Context, Entities, EntityId};

#[derive(Clone)]
struct Game {
    level: f32,
    entities: Vec<&'static str>,
}

impl Entities for Game {
    fn find_entity(&self, name: &str) -> Option<EntityId> {
        self.entities.iter().position(|known| *known == name).map(|at| EntityId(at as u64))
    }

    fn entity_name(&self, entity: EntityId) -> Option<String> {
        Some(self.entities[entity.0 as usize].to_owned()).filter(|name| !name.is_empty())
    }
}

thread_local!(static EDIT: RefCell<(String, String)> = RefCell::default());

fn say(text: impl std::fmt::Display) {
    output::write_line(OutputKind::Print, format_args!("{text}"));
}

fn number<T: std::str::FromStr>(word: &str) -> T {
    word.parse().unwrap_or_else(|_| panic!("`{word}` is not a number"))
}

/// The body of every task.
async fn perform(steps: String) {
    let steps = EDIT.with_borrow(|(old, new)| steps.replace(old, new));
    let mut locks = Vec::new();
    for step in steps.split(", ") {
        match step.split(' ').collect::<Vec<_>>()[..] {
            ["say", text] => say(text),
            ["wait", seconds] => wait(number(seconds)).await,
            ["frame"] => next_frame().await,
            ["random"] => say(random()),
            ["level"] => say(with_game(|game: &mut Game| game.level)),
            ["raise"] => with_game(|game: &mut Game| game.level += 1.0),
            ["until", level] => {
                let level: f32 = number(level);
                until(move |game: &Game| game.level >= level).await;
            }
            ["event", pattern] => say(next_event::<u32>(pattern).await),
            ["event", pattern, "within", seconds] => {
                say(format!("{:?}", timeout(number(seconds), next_event::<u32>(pattern)).await));
            }
            ["tween", name, to, seconds] => {
                let level = tween(|game: &mut Game| &mut game.level, number(to), number(seconds));
                level.on(&actor(name)).await;
            }
            ["lock", name] => locks.push(actor(name).lock().await),
            ["lock", one, other] => locks.push(lock_all(&[actor(one), actor(other)]).await),
            ["unlock"] => locks.clear(),
            ["count"] => {
                forever(0u32, async |count| {
                    *count += 1;
                    say(*count);
                    next_frame().await;
                })
                .await;
            }
            ["sequence"] => {
                let step = async |name| {
                    say(name);
                    next_frame().await;
                };
                let sequence = Sequence::new("patrol")
                    .step("walk", 2, async || step("walk").await)
                    .step("flee", 0, async || step("flee").await)
                    .step("rest", 1, async || step("rest").await)
                    .on_abort(async || say("aborted"));
                say(sequence.await);
            }
            ["panic"] => panic::resume_unwind(Box::new("on purpose")),
            _ => panic!("`{step}` is not a step"),
        }
    }
}

/// Does the engine's part, for one script that is named `test`.
struct Host {
    game: Game,
    services: Services,
    script: Rc<Member>,
    saved: Option<(Game, Vec<u8>)>,
}

impl Host {
    fn new() -> Self {
        let (file, is_paused) = Default::default();
        let unit = Unit { name: "test".into(), is_plugin: false, file, is_paused };
        let mut host = Self {
            game: Game { level: 0.0, entities: vec!["ann", "bob"] },
            services: Services::default(),
            script: Member::new(Some(unit.into()), None),
            saved: None,
        };
        let _ = host.services.hub().supervisor.guard.set(Box::new(|body| {
            panic::catch_unwind(AssertUnwindSafe(body))
                .map_err(|payload| format!("panicked: {}", watch::describe(&*payload)))
        }));
        let scheduler = host.services.scheduler();
        scheduler.lookup.set(Lookup::of::<Game>());
        let _ = scheduler.describe_call_site.set(|_| "PLACE".into());
        scheduler
            .seat(&host.script.clone(), None, || host.call(|cx| cx.add_task("steps", perform)));
        host
    }

    fn call<T>(&mut self, body: impl FnOnce(&mut Context<'_, Game>) -> T) -> T {
        self.services.call(&mut self.game, Some(&self.script), |call| body(&mut Context::new(call)))
    }

    fn settle(&mut self) {
        let scheduler = self.services.scheduler();
        self.services.deliver(&mut self.game);
        while self.services.call(&mut self.game, None, |call| scheduler.settle(call)) {}
    }

    fn execute(&mut self, line: &str) {
        let (scheduler, tasks) = (self.services.scheduler(), self.services.tasks.clone());
        let (command, rest) = line.split_once(' ').unwrap_or((line, ""));
        let (first, second) = rest.split_once(' ').unwrap_or((rest, ""));
        match command {
            "start" => _ = self.call(|cx| cx.start_task("steps", rest)),
            "frames" => {
                self.services.call(&mut self.game, None, |call| scheduler.advance(call, 1.0))
            }
            "publish" => self.services.events.publish(first, number::<u32>(second)),
            "kill" => _ = tasks.kill(number(rest)),
            "jump" => tasks.jump("patrol", rest).unwrap_or_else(say),
            "abort" => tasks.abort("patrol").unwrap_or_else(say),
            "despawn" => {
                let entity = self.game.find_entity(rest).unwrap();
                self.game.entities[entity.0 as usize] = "";
            }
            "list" => {
                scheduler.list().iter().for_each(|(task, wait)| say(format!("{task} {wait}")))
            }
            "save" => {
                self.saved = Some((self.game.clone(), self.call(|cx| cx.save_tasks()).unwrap().0))
            }
            "load" => {
                let (game, tasks) = self.saved.clone().unwrap();
                self.call(|cx| cx.load_tasks(&tasks, |cx| *cx.game = game)).unwrap();
            }
            "dump" => {
                for bytes in self.saved.as_ref().unwrap().1.chunks(32) {
                    say(String::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))));
                }
            }
            "edit" => EDIT.set((first.into(), second.into())),
            _ => panic!("`{line}` is not a command"),
        }
        self.settle();
    }
}

/// Each line of the result starts with the number of frames that had been played by then.
pub fn run(scenario: &str) -> String {
    // The console's output is global to the process, so only one scenario may run at a time.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let (mut host, tap) = (Host::new(), Tap::open());
    let (mut frame, mut printed) = (0, String::new());
    for line in scenario.trim().lines().map(str::trim) {
        let frames = line.strip_prefix("frames ").map(number::<u32>);
        for _ in 0..frames.unwrap_or(1) {
            frame += u32::from(frames.is_some());
            host.execute(line);
            let text = String::from_iter(tap.take().into_iter().map(|piece| piece.text));
            printed.extend(text.lines().map(|line| format!("{frame}: {}\n", line.trim())));
        }
    }
    host.services.scheduler().close(None);
    EDIT.take();
    printed
}
