//! Runs console commands, which are texts that start with a colon and a letter.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::runtime::{Services, nearest, short_type_name};
use sideline_api::{Context, Errand};
use sideline_common::messages::Question;
use sideline_common::messages::game::ExposedName;
use sideline_common::messages::line::Purpose;
use sideline_common::messages::reload::Order;

use crate::live::command_text::{
    BUILT_IN, YIELDING, check_free_name, check_name, path_of, table, takes_line, without_comments,
};
use crate::live::run::runner::Runner;
use crate::live::saved::{TunedOrder, UserData};
use crate::live::undo::{Direction, Tuning};
use crate::scripts::ScriptHost;
use crate::types::pin::PinKind;

pub type Handler<State> = Box<dyn FnMut(&mut State, &str) -> Result<String, String>>;
pub type Starter<State> = Box<dyn FnMut(&mut Context<'_, State>, &str) -> Result<Errand, String>>;

/// The commands that only a game under `sideline run` has.
const OF_RUN: [(&str, &str, &str); 2] = [
    ("at", "FILE:ROW LINE", "Runs a line before that row of the game."),
    ("const", "NAME = VALUE", "Gives a constant another value, and with `_` its own again."),
];

/// A command that the game has added.
pub enum Added<State> {
    Plain(Handler<State>),
    Slow(Starter<State>),
}

/// The result of a command that did not fail: its text, or the work that remains.
pub enum Done {
    Said(String),
    Begun(Errand),
    /// A request about scripts or plugins, which needs the disk or the compiler.
    Ordered(Order),
    /// A question for the compiler. The answer's value is the command's text.
    Asked(Question),
    Forgetting(Vec<String>),
    /// The command is an alias for this line.
    Means(String),
    Pinned(PinKind, String),
    /// A line whose reply is to wait for its task.
    Awaited(String),
    Undoing(Direction),
    Keeping(String),
    Tuned(Vec<Tuning>),
    Lines(Vec<String>),
    Read(PathBuf),
    Written(PathBuf),
}

/// The parts of the console that the built-in commands work on.
pub struct CommandContext<'a> {
    pub scripts: &'a mut ScriptHost,
    pub runner: &'a mut Runner,
    pub user: &'a mut UserData,
    pub names: &'a [ExposedName],
}

pub struct Commands<State> {
    added: BTreeMap<String, (String, Added<State>)>,
    examples: Vec<String>,
    /// The `FILE:ROW` of the frame point, under `sideline run`.
    pub place: Option<String>,
}

impl<State: 'static> Commands<State> {
    pub fn new() -> Self {
        Self { added: BTreeMap::new(), examples: Vec::new(), place: None }
    }

    pub fn add(&mut self, name: &str, help: &str, handler: Added<State>) {
        let name = name.trim_start_matches(':');
        match check_name(name) {
            Ok(()) => _ = self.added.insert(name.to_owned(), (help.to_owned(), handler)),
            Err(reason) => output::write_line(
                OutputKind::Error,
                format_args!("A command of the game is not added: {reason}."),
            ),
        }
    }

    pub fn add_example(&mut self, line: &str) {
        self.examples.push(line.to_owned());
    }

    /// Runs a command as far as that is possible without waiting. The error says why it failed.
    pub fn run(
        &mut self,
        (name, arguments): (&str, &str),
        state: &mut State,
        CommandContext { scripts, runner, user, names }: CommandContext<'_>,
    ) -> Result<Done, String> {
        // The game's commands take precedence, so that a new built-in command never takes a name
        // away from a game.
        match self.added.get_mut(name) {
            Some((_, Added::Plain(run))) => return run(state, arguments).map(Done::Said),
            Some((_, Added::Slow(start))) => {
                let cx = &mut scripts.services.call(state, None, Context::new);
                return start(cx, arguments).map(Done::Begun);
            }
            None => {}
        }
        if let Some(answer) = scripts.run_added(name, arguments, state) {
            return answer.map(Done::Said);
        }
        if let Some(line) = user.aliases.get(name) {
            let rest = if line.contains("$*") || arguments.is_empty() { "" } else { " $*" };
            return Ok(Done::Means(format!("{line}{rest}").replace("$*", arguments)));
        }
        let plain = (!takes_line(name)).then(|| without_comments(arguments));
        let arguments = plain.as_deref().unwrap_or(arguments);
        let services = &mut scripts.services;
        let pin = |kind| Ok(Done::Pinned(kind, arguments.into()));
        // Messages show the absolute path, because an attached user's working folder may differ
        // from the game's.
        let file = || std::path::absolute(path_of(arguments)).map_err(|error| error.to_string());
        let said = match name {
            "plugins" | "redo" | "reset" | "resources" | "scripts" | "tasks" | "undo" | "vars"
                if !arguments.is_empty() =>
            {
                Err(format!("write `:{name}` alone"))
            }
            "help" => Ok(self.help(names, services)),
            "scripts" | "plugins" => Ok(scripts.list(name == "plugins")),
            "attach" | "detach" => scripts.attach_command(arguments, state, name == "attach"),
            "enable" | "disable" => scripts.enable_command(arguments, name == "enable"),
            "reload" => return Ok(Done::Ordered(Order::Scan { is_command: true })),
            "new" => return order_new(arguments, scripts).map(Done::Ordered),
            "run" => scripts.run_command(arguments, state),
            "tasks" => Ok(scripts.list_tasks()),
            "kill" => scripts.kill_command(arguments),
            "sequence" => scripts.sequence_command(arguments),
            "events" => events(arguments, services),
            "watch" | "plot" | "each" | "tweak" if arguments.is_empty() => Ok(user.pins.list()),
            "at" if self.place.is_some() && arguments.is_empty() => Ok(user.pins.list()),
            "at" if self.place.is_some() => {
                user.pins.add_probe(arguments);
                Ok(String::new())
            }
            "const" if self.place.is_some() => {
                return user.tuned.of_constants(arguments).map(Done::Tuned);
            }
            "watch" => return pin(PinKind::Watch),
            "plot" => return pin(PinKind::Plot),
            "each" => return pin(PinKind::Each),
            "tweak" => return pin(PinKind::Tweak),
            "pause" | "resume" | "unwatch" => user.pins.command(name, arguments),
            "undo" => return Ok(Done::Undoing(Direction::Undo)),
            "redo" => return Ok(Done::Undoing(Direction::Redo)),
            "await" if arguments.is_empty() => Err("write `:await LINE`".into()),
            "await" => return Ok(Done::Awaited(arguments.into())),
            "changes" => match user.tuned.command(arguments)? {
                TunedOrder::Say(text) => Ok(text),
                TunedOrder::Run(lines) => return Ok(Done::Lines(lines)),
            },
            "keep" if arguments.is_empty() => Err("write `:keep PLACE`".into()),
            "keep" => return Ok(Done::Keeping(without_comments(arguments))),
            "bind" => user.bind_command(arguments),
            "unbind" => user.unbind_command(arguments),
            "alias" => user.alias_command(arguments, |name| {
                self.all(services)
                    .iter()
                    .any(|known| known.0 == name && name != "const" && !YIELDING.contains(known))
            }),
            "unalias" => user.unalias_command(arguments),
            "exec" | "export" if arguments.is_empty() => Err(format!("write `:{name} FILE`")),
            "exec" => return file().map(Done::Read),
            "export" => return file().map(Done::Written),
            "vars" => return Ok(Done::Asked(Question::ListScope)),
            "type" if arguments.is_empty() => Err("write `:type EXPRESSION`".into()),
            "type" => {
                return Ok(Done::Asked(Question::Build(runner.text(arguments, Purpose::Type))));
            }
            "doc" => {
                let item = runner.text(arguments.trim_end_matches(['(', ')', '!']), Purpose::Line);
                return Ok(Done::Asked(Question::Document(item)));
            }
            "forget" => {
                let names = arguments.split([' ', ',']).filter(|name| !name.is_empty());
                let names: Vec<String> = names.map(str::to_owned).collect();
                let usage = "write `:forget NAME`; `:vars` lists the names";
                return (!names.is_empty()).then_some(Done::Forgetting(names)).ok_or(usage.into());
            }
            "reset" => {
                runner.reset(&mut services.variables);
                Ok(String::new())
            }
            "resources" => Ok(list_resources(services)),
            "draw" => draw(arguments, services),
            "timeout" => runner.settings.timeout_command(arguments),
            "unsafe" => runner.settings.unsafe_command(arguments),
            _ => {
                let known = self.all(services).into_iter().map(|(name, ..)| name);
                let near = nearest(name, known.chain(user.aliases.keys().map(String::as_str)))
                    .map(|near| format!("did you mean `:{near}`?"));
                let name = &name[..name.floor_char_boundary(80)];
                Err(format!(
                    "there is no command `:{name}`; {}",
                    near.as_deref().unwrap_or("`:help` lists them")
                ))
            }
        };
        said.map(Done::Said)
    }

    /// Returns whether `:export` must include the command to reproduce the game's state.
    pub fn is_replayed(&self, (name, arguments): (&str, &str), services: &Services) -> bool {
        let changes = ["attach", "detach", "disable", "draw", "enable", "run", "timeout", "unsafe"];
        let is_added = self.added.contains_key(name)
            || services.registry.commands.iter().any(|added| added.name == name);
        is_added || name == "reset" || changes.contains(&name) && !arguments.is_empty()
    }

    /// Returns the name, the arguments and the help text of every command.
    pub fn all<'a>(&'a self, services: &'a Services) -> Vec<(&'a str, &'a str, &'a str)> {
        let of_plugins =
            services.registry.commands.iter().map(|command| (&*command.name, &*command.help));
        let of_game = self.added.iter().map(|(name, (help, _))| (&**name, &**help));
        let added: BTreeMap<&str, &str> = of_plugins.chain(of_game).collect();
        let built_in = BUILT_IN
            .into_iter()
            .chain(YIELDING)
            .chain(OF_RUN.into_iter().filter(|_| self.place.is_some()));
        let built_in = built_in.filter(|(name, ..)| !added.contains_key(name));
        built_in.chain(added.iter().map(|(&name, &help)| (name, "", help))).collect()
    }

    fn help(&self, names: &[ExposedName], services: &Services) -> String {
        let names = names.iter().map(|name| {
            (format!("{}: {}", name.name, short_type_name(name.type_name)), name.summary)
        });
        let whole = match &self.place {
            Some(place) => format!("Lines run at {place}."),
            None => "`self` is the whole game.".into(),
        };
        let commands = self
            .all(services)
            .into_iter()
            .map(|(name, arguments, help)| (format!(":{name} {arguments}"), help));
        let mut page = format!(
            "Type Rust. A last expression without a semicolon is printed. {whole}\n\n\
             Names\n{}\nCommands\n{}\nTry\n",
            table(names.collect()),
            table(commands.collect()),
        );
        for example in &self.examples {
            let _ = writeln!(page, "  {example}");
        }
        page + "  resources.insert(\"best\", 42); resources.get::<i32>(\"best\")?\n"
    }
}

const LONGEST_NAME: usize = 64;

fn order_new(arguments: &str, scripts: &ScriptHost) -> Result<Order, String> {
    let Some((kind @ ("script" | "plugin"), name)) = arguments.split_once(char::is_whitespace)
    else {
        return Err("write `:new script NAME` or `:new plugin NAME`".into());
    };
    let name = name.trim();
    if !name.starts_with(|c: char| c.is_ascii_lowercase())
        || !name.bytes().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == b'_')
        || name.len() > LONGEST_NAME
    {
        return Err(format!(
            "a name is up to {LONGEST_NAME} small letters, digits and `_`, and starts with a letter, as in `door_2`"
        ));
    }
    let is_plugin = kind == "plugin";
    if is_plugin {
        // The plugin's template adds a command with the plugin's name.
        check_free_name(name)?;
    }
    scripts.check_new_name(name, is_plugin)?;
    Ok(Order::New { is_plugin, name: name.into() })
}

fn list_resources(services: &Services) -> String {
    let resources = services.resources.list();
    if resources.is_empty() {
        return "There are none. Add one with `resources.insert(\"name\", value);`.".into();
    }
    table(resources.iter().map(|(name, type_name)| (name.clone(), &**type_name)).collect())
}

fn draw(arguments: &str, services: &mut Services) -> Result<String, String> {
    let channels = services.draw.channels();
    let switch =
        arguments.rsplit_once(char::is_whitespace).map(|(channel, word)| (channel.trim(), word));
    match (arguments, switch) {
        ("", _) if channels.is_empty() => return Ok("Nothing has been drawn yet.".into()),
        ("", _) => {
            let row = |(name, shown): (String, bool)| (name, if shown { "on" } else { "off" });
            return Ok(table(channels.into_iter().map(row).collect()));
        }
        ("clear", _) => services.draw.clear(),
        (_, Some((channel, word @ ("on" | "off")))) => {
            services.draw.show(channel, word == "on");
            if channels.iter().all(|(known, _)| known != channel) {
                let near = nearest(channel, channels.iter().map(|(known, _)| &**known));
                let near = near.map_or(String::new(), |near| format!(" Did you mean `{near}`?"));
                return Ok(format!("Nothing has been drawn on `{channel}` yet.{near}"));
            }
        }
        _ => {
            return Err(
                "write `:draw`, `:draw CHANNEL on`, `:draw CHANNEL off` or `:draw clear`".into()
            );
        }
    }
    Ok(String::new())
}

fn events(arguments: &str, services: &Services) -> Result<String, String> {
    let hub = services.hub();
    let (word, rest) = arguments.split_once(char::is_whitespace).unwrap_or((arguments, ""));
    match (word, rest.trim()) {
        ("", _) => {
            let row = |(id, pattern, facts)| (format!("{id:>3}  {pattern}"), facts);
            let rows: Vec<_> = hub.list().into_iter().map(row).collect();
            Ok(if rows.is_empty() { "Nothing has subscribed.".into() } else { table(rows) })
        }
        ("trace", "off") => hub.trace(None).map(|()| String::new()),
        ("trace", pattern) => {
            hub.trace(Some(if pattern.is_empty() { "**" } else { pattern }))?;
            Ok("Tracing until `:events trace off`.".into())
        }
        ("cancel", number) => match number.parse().is_ok_and(|id| hub.cancel(id)) {
            true => Ok(String::new()),
            false => Err(format!("no subscriber has the number `{number}`; `:events` lists them")),
        },
        _ => Err("write `:events`, `:events trace [PATTERN]`, `:events trace off` or `:events cancel NUMBER`".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_game_may_replace_a_built_in_command_but_add_none_that_cannot_be_typed() {
        let (mut commands, output) = (Commands::<()>::new(), output::Tap::open());
        for name in ["reset", ":heal", "größe", "heal all", "2d", "", "a\tb"] {
            commands.add(name, "", Added::Plain(Box::new(|_, _| Ok(String::new()))));
        }
        assert_eq!(Vec::from_iter(commands.added.keys()), ["größe", "heal", "reset"]);
        let said: String = output.take().into_iter().map(|piece| piece.text).collect();
        assert!(said.contains(r#"not added: "heal all" cannot be typed"#), "{said}");
    }
}
