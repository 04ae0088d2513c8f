//! Text that starts with a colon and a letter.

use std::collections::BTreeMap;
use std::fmt::Write;

use sideline_api::runtime::{Context, nearest, short_type_name};

use crate::blueprint::Blueprint;
use crate::settings::Settings;

/// Each with its arguments and what it does.
const BUILT_IN: [(&str, &str, &str); 5] = [
    ("help", "", "Shows this page."),
    ("resources", "", "Lists the named resources with their types."),
    ("draw", "[CHANNEL on|off | clear]", "Lists or switches debug draw channels."),
    ("timeout", "[SECONDS | off]", "Sets how long a line may run."),
    ("unsafe", "[on|off]", "Allows `unsafe`, leaks and ending the process."),
];

type Handler<State> = Box<dyn FnMut(&mut State, &str) -> Result<String, String>>;

/// The command's name and its arguments, if `source` is a command.
pub fn split(source: &str) -> Option<(&str, &str)> {
    let command =
        source.trim().strip_prefix(':').filter(|rest| rest.starts_with(char::is_alphabetic))?;
    let (name, arguments) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    Some((name, arguments.trim_start()))
}

pub struct Commands<State> {
    added: BTreeMap<String, (String, Handler<State>)>,
    examples: Vec<String>,
}

impl<State> Commands<State> {
    pub fn new() -> Self {
        Self { added: BTreeMap::new(), examples: Vec::new() }
    }

    pub fn add(&mut self, name: &str, help: &str, handler: Handler<State>) {
        self.added.insert(name.trim_start_matches(':').to_owned(), (help.to_owned(), handler));
    }

    pub fn add_example(&mut self, line: &str) {
        self.examples.push(line.to_owned());
    }

    /// Gives the command's text, or why it failed.
    pub fn run(
        &mut self,
        (name, arguments): (&str, &str),
        state: &mut State,
        context: &mut Context,
        settings: &mut Settings,
        blueprint: &Blueprint,
    ) -> Result<String, String> {
        // The game's come first, so that a new built-in command never takes a name away.
        if let Some((_, handler)) = self.added.get_mut(name) {
            return handler(state, arguments);
        }
        match name {
            "help" => Ok(self.help(blueprint)),
            "resources" => Ok(list_resources(context)),
            "draw" => draw(arguments, context),
            "timeout" => settings.timeout_command(arguments),
            "unsafe" => settings.unsafe_command(arguments),
            _ => {
                let known = BUILT_IN
                    .iter()
                    .map(|(name, ..)| *name)
                    .chain(self.added.keys().map(String::as_str));
                let near = nearest(name, known).map(|near| format!("did you mean `:{near}`?"));
                let name = &name[..name.floor_char_boundary(80)];
                Err(format!(
                    "there is no command `:{name}`; {}",
                    near.as_deref().unwrap_or("`:help` lists them")
                ))
            }
        }
    }

    fn help(&self, blueprint: &Blueprint) -> String {
        let names = blueprint.names.iter();
        let names = names.map(|name| {
            (format!("{}: {}", name.name, short_type_name(name.type_name)), name.summary)
        });
        let built_in = BUILT_IN.iter().filter(|(name, ..)| !self.added.contains_key(*name));
        let built_in =
            built_in.map(|(name, arguments, help)| (format!(":{name} {arguments}"), *help));
        let added = self.added.iter().map(|(name, (help, _))| (format!(":{name}"), &**help));
        let mut page = format!(
            "Type Rust. A last expression without a semicolon is printed. `self` is the whole game.\n\n\
             Names\n{}\nCommands\n{}\nTry\n",
            table(names.collect()),
            table(built_in.chain(added).collect()),
        );
        for example in &self.examples {
            let _ = writeln!(page, "  {example}");
        }
        page + "  resources.insert(\"best\", 42); resources.get::<i32>(\"best\")?\n"
    }
}

fn list_resources(context: &Context) -> String {
    let resources = context.resources.list();
    if resources.is_empty() {
        return "There are none. Add one with `resources.insert(\"name\", value);`.".into();
    }
    table(resources.iter().map(|(name, type_name)| (name.clone(), &**type_name)).collect())
}

fn draw(arguments: &str, context: &mut Context) -> Result<String, String> {
    let channels = context.draw.channels();
    let switch =
        arguments.rsplit_once(char::is_whitespace).map(|(channel, word)| (channel.trim(), word));
    match (arguments, switch) {
        ("", _) if channels.is_empty() => return Ok("Nothing has been drawn yet.".into()),
        ("", _) => {
            let row = |(name, shown): (String, bool)| (name, if shown { "on" } else { "off" });
            return Ok(table(channels.into_iter().map(row).collect()));
        }
        ("clear", _) => context.draw.clear(),
        (_, Some((channel, word @ ("on" | "off")))) => {
            context.draw.show(channel, word == "on");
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

fn table(rows: Vec<(String, &str)>) -> String {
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
        for line in ["::std::f32::MAX", ": help", ":1", "a:b"] {
            assert_eq!(split(line), None);
        }
    }
}
