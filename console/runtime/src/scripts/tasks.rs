//! Implements `:run`, `:tasks`, `:kill` and `:sequence`.

use std::any::Any;

use sideline_api::runtime::nearest;
use sideline_common::text::command::table;

use super::ScriptHost;

impl ScriptHost {
    pub fn list_tasks(&self) -> String {
        match self.services.scheduler().list() {
            rows if rows.is_empty() => "There are none. A line that awaits becomes one.".into(),
            rows => table(rows),
        }
    }

    pub fn run_command(&mut self, arguments: &str, game: &dyn Any) -> Result<String, String> {
        // Both names may contain spaces, so the script's name is found by trying the known ones.
        let splits = self.entries.iter().enumerate().filter_map(|(at, entry)| {
            let rest = arguments.strip_prefix(&entry.unit.name)?;
            (rest.is_empty() || rest.starts_with([' ', '/'])).then_some((at, rest))
        });
        let Some((at, rest)) = splits.min_by_key(|(_, rest)| rest.len()) else {
            return Err(match arguments.split([' ', '/']).next() {
                Some("") | None => "write `:run SCRIPT` or `:run SCRIPT ENTITY`".into(),
                Some(script) => self.unknown(script, "script"),
            });
        };
        let (routine, entity) = rest.split_once(' ').unwrap_or((rest, ""));
        let (entry, tasks) = (&self.entries[at], &self.services.tasks);
        let (unit, name) = (&entry.unit, format!("{}{routine}", entry.unit.name));
        let is_stopped =
            entry.is_away || self.disabled.contains(&unit.name) || unit.is_paused.get();
        let Some(code) = entry.code.filter(|_| !is_stopped) else {
            return Err(format!("{unit} is not running; `:scripts` tells why"));
        };
        if routine.is_empty() && (code.definition.run)().is_none() {
            return Err(format!("{unit} has nothing to run; give it an `async fn run()`"));
        }
        let places = match entity.trim().trim_matches('"') {
            "" => self.services.scheduler().entities_running(&name),
            _ if unit.is_plugin => return Err(format!("{unit} cannot run on an entity")),
            entity => vec![Some(
                (self.lookup().find)(game, entity)
                    .ok_or(format!("the game has no entity `{entity}`"))?,
            )],
        };
        let before = self.services.scheduler().entities_running(&name);
        let is_another = before.contains(&None) && places.iter().any(|at| !before.contains(at));
        let numbers: Vec<u64> = match places[..] {
            [] if entry.is_started() => {
                return Err(format!("{unit} has added no task `{}`", &routine[1..]));
            }
            [] => return Err(format!("{unit} runs only on an entity; write `:run {name} ENTITY`")),
            [None, ..] => vec![tasks.run(&name)],
            _ => places.iter().flatten().map(|&entity| tasks.run_on(&name, entity)).collect(),
        };
        Ok(match numbers[..] {
            [number] if is_another => format!(
                "It is task {number}, of a second instance of {unit}, which stays attached until \
                 `:detach {} {}`.",
                unit.name,
                entity.trim()
            ),
            [number] => format!("It is task {number}."),
            _ => format!("It runs on {} entities.", numbers.len()),
        })
    }

    pub fn kill_command(&self, which: &str) -> Result<String, String> {
        let (tasks, all) = (&self.services.tasks, self.services.scheduler().names());
        let numbers = match (which, which.parse()) {
            ("", _) => return Err("write `:kill NUMBER`, `:kill NAME` or `:kill all`".into()),
            ("all", _) => all.iter().map(|&(number, _)| number).collect(),
            (_, Ok(number)) => vec![number],
            _ => tasks.named(which),
        };
        match numbers.into_iter().filter(|&number| tasks.kill(number)).count() {
            1 => Ok(String::new()),
            0 if which != "all" => Err(match nearest(which, all.iter().map(|(_, name)| &**name)) {
                Some(near) => format!("there is no task `{which}`; did you mean `{near}`?"),
                None => format!("there is no task `{which}`; `:tasks` lists them"),
            }),
            count => Ok(format!("{count} tasks have ended.")),
        }
    }

    pub fn sequence_command(&self, arguments: &str) -> Result<String, String> {
        let tasks = &self.services.tasks;
        if let Some(name) = arguments.strip_suffix(" abort").filter(|name| !name.ends_with(" jump"))
        {
            return tasks.abort(name.trim()).map(|()| String::new());
        } else if let Some((name, step)) = arguments.split_once(" jump ") {
            return tasks.jump(name.trim(), step.trim()).map(|()| String::new());
        } else if arguments.ends_with(" jump") {
            return Err("write `:sequence NAME jump STEP`".into());
        }
        let list = self
            .services
            .scheduler()
            .list_sequences(Some(arguments).filter(|name| !name.is_empty()))?;
        Ok(if list.is_empty() { "None is running.".into() } else { list })
    }
}
