//! Text that starts with a colon and a letter.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::path::PathBuf;

use sideline_api::runtime::output::{self, OutputKind};
use sideline_api::runtime::{Services, nearest, short_type_name};
use sideline_api::{Context, Errand};

use crate::blueprint::Blueprint;
use crate::memory::Memory;
use crate::pin::PinKind;
use crate::reload::Order;
use crate::runner::Runner;
use crate::stage::Stage;
use crate::syntax::after_comments;
use crate::user::User;

/// Each with its arguments and what it does.
const BUILT_IN: [(&str, &str, &str); 36] = [
    ("help", "", "Shows this page."),
    ("vars", "", "Lists the variables and items that have lasted."),
    ("type", "EXPRESSION", "Tells its type, and runs nothing."),
    ("doc", "ITEM", "Shows the docs of a type, a function or a member."),
    ("forget", "NAME…", "Drops variables or items."),
    ("reset", "", "Drops them all. The game stays as it is."),
    ("watch", "[EXPRESSION]", "Pins its live value, or lists what is pinned."),
    ("plot", "EXPRESSION", "Graphs it over time."),
    ("each", "LINE", "Runs it in every frame."),
    ("tweak", "PLACE", "Pins a slider, a checkbox or a colour picker for it."),
    ("pause", "NUMBER|all", "Stops running what is pinned."),
    ("resume", "NUMBER|all", "Runs it again."),
    ("unwatch", "NUMBER|all", "Removes it."),
    ("bind", "[KEY LINE]", "Runs the line on that key."),
    ("unbind", "KEY", "Frees the key."),
    ("alias", "[NAME LINE]", "Makes `:NAME` run the line, with its arguments for `$*`."),
    ("unalias", "NAME", "Removes an alias."),
    ("exec", "FILE", "Runs the lines of a file."),
    ("export", "FILE", "Writes the lines that have succeeded to a new file."),
    ("resources", "", "Lists the named resources with their types."),
    ("draw", "[CHANNEL on|off | clear]", "Lists or switches debug draw channels."),
    ("scripts", "", "Lists the scripts, and where each runs."),
    ("plugins", "", "Lists the plugins in their order."),
    ("reload", "", "Brings scripts and plugins up to date with their files."),
    ("attach", "SCRIPT ENTITY", "Starts a script on an entity."),
    ("detach", "SCRIPT ENTITY", "Stops it there."),
    ("enable", "NAME", "Starts a script or plugin that is disabled or paused."),
    ("disable", "NAME", "Stops a script or plugin, and keeps its state."),
    ("new", "script|plugin NAME", "Writes a new one from a template."),
    (
        "events",
        "[trace [PATTERN|off] | cancel N]",
        "Lists subscribers, prints traffic, or unsubscribes.",
    ),
    ("run", "SCRIPT [ENTITY]", "Starts a script's `run` as a task."),
    ("tasks", "", "Lists the tasks, and what each waits for."),
    ("kill", "NUMBER|NAME|all", "Ends tasks."),
    ("sequence", "[NAME [jump STEP | abort]]", "Shows or steers the sequences."),
    ("timeout", "[SECONDS | off]", "Sets how long a line may run."),
    ("unsafe", "[on|off]", "Allows `unsafe`, leaks and ending the process."),
];

/// The commands whose argument is Rust.
pub const TAKE_RUST: [&str; 6] = ["doc", "each", "plot", "tweak", "type", "watch"];

pub type Handler<State> = Box<dyn FnMut(&mut State, &str) -> Result<String, String>>;
pub type Starter<State> = Box<dyn FnMut(&mut Context<'_, State>, &str) -> Result<Errand, String>>;

/// A command of the game's.
pub enum Added<State> {
    Plain(Handler<State>),
    Slow(Starter<State>),
}

/// What came of a command that did not fail.
pub enum Done {
    Said(String),
    Begun(Errand),
    /// It needs the disk or the compiler.
    Ordered(Order),
    /// The type of this text is wanted.
    Asked(String),
    /// Its docs are.
    LookedUp(String),
    /// An alias stands for this line.
    Means(String),
    Pinned(PinKind, String),
    Read(PathBuf),
    Written(PathBuf),
}

/// What the built-in commands work on.
pub struct Reach<'a> {
    pub stage: &'a mut Stage,
    pub runner: &'a mut Runner,
    pub user: &'a mut User,
    pub blueprint: &'a Blueprint,
}

/// The file that a command's argument names.
pub fn path_of(argument: &str) -> PathBuf {
    let name = argument.trim_matches('"');
    let at_home = name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| name.into())
}

/// The command's name and its arguments, if `source` is a command. Comments may stand before it.
pub fn split(source: &str) -> Option<(&str, &str)> {
    let command = after_comments(source).trim_end().strip_prefix(':');
    let command = command.filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    Some((name, arguments.trim_start()))
}

/// Whether the command's arguments end in a line, whose comments are its own.
pub fn takes_line(name: &str) -> bool {
    TAKE_RUST.contains(&name) || matches!(name, "alias" | "bind")
}

/// A comment starts at a `//` that stands by itself, so a path or a URL has none.
pub fn without_comments(arguments: &str) -> String {
    let rows = arguments.lines().map(|row| {
        let comment = row.split_whitespace().find(|word| *word == "//");
        &row[..comment.map_or(row.len(), |comment| comment.as_ptr().addr() - row.as_ptr().addr())]
    });
    rows.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// Refuses a name that cannot be typed as a command's.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.starts_with(char::is_alphabetic)
        && !name.contains(|c: char| c.is_whitespace() || c.is_control())
    {
        return Ok(());
    }
    Err(format!(
        "{name:?} cannot be typed as a command; choose a name that starts with a letter and has no spaces"
    ))
}

/// Also refuses the name of a built-in command, which only the game itself may replace.
pub fn check_free_name(name: &str) -> Result<(), String> {
    if BUILT_IN.iter().any(|(built_in, ..)| *built_in == name) {
        return Err(format!("`:{name}` is the console's own command; choose another name"));
    }
    check_name(name)
}

pub struct Commands<State> {
    added: BTreeMap<String, (String, Added<State>)>,
    examples: Vec<String>,
}

impl<State: 'static> Commands<State> {
    pub fn new() -> Self {
        Self { added: BTreeMap::new(), examples: Vec::new() }
    }

    pub fn add(&mut self, name: &str, help: &str, handler: Added<State>) {
        let name = name.trim_start_matches(':');
        match check_name(name) {
            Ok(()) => _ = self.added.insert(name.to_owned(), (help.to_owned(), handler)),
            Err(reason) => output::write_row(
                OutputKind::Error,
                format_args!("A command of the game is not added: {reason}."),
            ),
        }
    }

    pub fn add_example(&mut self, line: &str) {
        self.examples.push(line.to_owned());
    }

    /// Gives the command's text, or why it failed.
    pub fn run(
        &mut self,
        (name, arguments): (&str, &str),
        state: &mut State,
        Reach { stage, runner, user, blueprint }: Reach<'_>,
    ) -> Result<Done, String> {
        // The game's come first, so that a new built-in command never takes a name away.
        match self.added.get_mut(name) {
            Some((_, Added::Plain(run))) => return run(state, arguments).map(Done::Said),
            Some((_, Added::Slow(start))) => {
                let cx = &mut stage.services.call(state, None, Context::new);
                return start(cx, arguments).map(Done::Begun);
            }
            None => {}
        }
        if let Some(answer) = stage.run_added(name, arguments, state) {
            return answer.map(Done::Said);
        }
        if let Some(line) = user.aliases.get(name) {
            let rest = if line.contains("$*") || arguments.is_empty() { "" } else { " $*" };
            return Ok(Done::Means(format!("{line}{rest}").replace("$*", arguments)));
        }
        let plain = (!takes_line(name)).then(|| without_comments(arguments));
        let arguments = plain.as_deref().unwrap_or(arguments);
        let (services, Runner { settings, memory, guard, .. }) = (&mut stage.services, runner);
        let pin = |kind| Ok(Done::Pinned(kind, arguments.into()));
        // Messages name it in full, since an attached user may be in another folder than the game.
        let file = || std::path::absolute(path_of(arguments)).map_err(|error| error.to_string());
        let said = match name {
            "plugins" | "reset" | "resources" | "scripts" | "tasks" | "vars"
                if !arguments.is_empty() =>
            {
                Err(format!("write `:{name}` alone"))
            }
            "help" => Ok(self.help(blueprint, services)),
            "scripts" | "plugins" => Ok(stage.list(name == "plugins")),
            "attach" | "detach" => stage.attach_command(arguments, state, name == "attach"),
            "enable" | "disable" => stage.enable_command(arguments, name == "enable"),
            "reload" => return Ok(Done::Ordered(Order::Scan { is_command: true })),
            "new" => return Order::new_from(arguments, stage).map(Done::Ordered),
            "run" => stage.run_command(arguments, state),
            "tasks" => Ok(stage.list_tasks()),
            "kill" => stage.kill_command(arguments),
            "sequence" => stage.sequence_command(arguments),
            "events" => events(arguments, services),
            "watch" | "plot" | "each" | "tweak" if arguments.is_empty() => Ok(user.pins.list()),
            "watch" => return pin(PinKind::Watch),
            "plot" => return pin(PinKind::Plot),
            "each" => return pin(PinKind::Each),
            "tweak" => return pin(PinKind::Tweak),
            "pause" | "resume" | "unwatch" => user.pins.command(name, arguments),
            "bind" => user.bind_command(arguments),
            "unbind" => user.unbind_command(arguments),
            "alias" => user.alias_command(arguments, |name| {
                self.all(services).iter().any(|known| known.0 == name)
            }),
            "unalias" => user.unalias_command(arguments),
            "exec" | "export" if arguments.is_empty() => Err(format!("write `:{name} FILE`")),
            "exec" => return file().map(Done::Read),
            "export" => return file().map(Done::Written),
            "vars" => Ok(memory.list()),
            "type" if arguments.is_empty() => Err("write `:type EXPRESSION`".into()),
            "type" => return Ok(Done::Asked(arguments.into())),
            "doc" => return Ok(Done::LookedUp(arguments.trim_end_matches(['(', ')', '!']).into())),
            "forget" => Memory::forget(memory, arguments, &mut services.variables, guard),
            "reset" => {
                Memory::reset(memory, &mut services.variables, guard);
                Ok(String::new())
            }
            "resources" => Ok(list_resources(services)),
            "draw" => draw(arguments, services),
            "timeout" => settings.timeout_command(arguments),
            "unsafe" => settings.unsafe_command(arguments),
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

    /// Whether `:export` needs it to get the game to where it is.
    pub fn is_replayed(&self, (name, arguments): (&str, &str), services: &Services) -> bool {
        let changes =
            ["attach", "detach", "disable", "draw", "enable", "forget", "run", "timeout", "unsafe"];
        let is_added = self.added.contains_key(name)
            || services.desk.commands.iter().any(|added| added.name == name);
        is_added || name == "reset" || changes.contains(&name) && !arguments.is_empty()
    }

    /// Each with its arguments and what it does.
    pub fn all<'a>(&'a self, services: &'a Services) -> Vec<(&'a str, &'a str, &'a str)> {
        let of_plugins =
            services.desk.commands.iter().map(|command| (&*command.name, &*command.help));
        let of_game = self.added.iter().map(|(name, (help, _))| (&**name, &**help));
        let added: BTreeMap<&str, &str> = of_plugins.chain(of_game).collect();
        let built_in = BUILT_IN.into_iter().filter(|(name, ..)| !added.contains_key(name));
        built_in.chain(added.iter().map(|(&name, &help)| (name, "", help))).collect()
    }

    fn help(&self, blueprint: &Blueprint, services: &Services) -> String {
        let names = blueprint.names.iter();
        let names = names.map(|name| {
            (format!("{}: {}", name.name, short_type_name(name.type_name)), name.summary)
        });
        let commands = self
            .all(services)
            .into_iter()
            .map(|(name, arguments, help)| (format!(":{name} {arguments}"), help));
        let mut page = format!(
            "Type Rust. A last expression without a semicolon is printed. `self` is the whole game.\n\n\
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

pub fn table(rows: Vec<(String, impl Display)>) -> String {
    const WIDEST: usize = 40;
    let width = rows.iter().map(|(left, _)| left.chars().count()).max().unwrap_or(0).min(WIDEST);
    rows.iter()
        .map(|(left, right)| format!("  {left:width$}  {right}").trim_end().to_owned() + "\n")
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_a_colon_and_a_letter() {
        assert_eq!(split(" :draw  a on\r\n"), Some(("draw", "a on")));
        assert_eq!(split(":help"), Some(("help", "")));
        for line in ["::std::f32::MAX", ": help", ":1", "a:b", "// :help", "/* :help", "//\n::a"] {
            assert_eq!(split(line), None);
        }
        assert_eq!(split("// a\r\n\n/* /* b */ */ /// c\n :help me"), Some(("help", "me")));
    }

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
