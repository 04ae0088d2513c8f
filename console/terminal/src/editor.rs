//! Reads lines from standard input: with editing, history and completion if that is a terminal.

use std::io::{self, BufRead};
use std::sync::mpsc::{self, Sender};

use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::hint::{Hinter, HistoryHinter};
use rustyline::history::MemHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{CompletionType, Config, Context, Editor};
use sideline::{Interrupter, Reply, Request};

use crate::Event;

pub type Prompt = Editor<Helper, MemHistory>;

pub struct Helper {
    events: Sender<Event>,
}

/// No key is read while Tab waits, not even Ctrl+C. A slower completion is ready for a later Tab.
const LONGEST_COMPLETION: std::time::Duration = std::time::Duration::from_secs(8);

/// Sends a request, and waits until the game has answered it.
fn ask(events: &Sender<Event>, request: Request) -> Option<Reply> {
    let (done, answered) = mpsc::channel();
    let is_completion = matches!(request, Request::Complete(_));
    events.send(Event::Request(request, done)).ok()?;
    if is_completion {
        answered.recv_timeout(LONGEST_COMPLETION).ok()
    } else {
        answered.recv().ok()
    }
}

pub fn new(events: Sender<Event>, history: &[String]) -> rustyline::Result<Prompt> {
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .max_history_size(1000)?
        .auto_add_history(true)
        .build();
    let mut editor = Editor::with_history(config.clone(), MemHistory::with_config(&config))?;
    history.iter().try_for_each(|line| editor.add_history_entry(line).map(drop))?;
    editor.set_helper(Some(Helper { events }));
    Ok(editor)
}

pub fn read_typed(
    mut editor: Prompt,
    events: &Sender<Event>,
    interrupter: &Interrupter,
) -> io::Result<()> {
    eprintln!("Type Rust and press Enter. :help has lines to try. Ctrl+D leaves.");
    loop {
        match editor.readline("› ") {
            Ok(line) => _ = ask(events, Request::Eval(line)),
            // A task or a script may hang while the prompt is shown.
            Err(ReadlineError::Interrupted) => interrupter.interrupt(),
            Err(ReadlineError::Eof) => return Ok(()),
            Err(error) => return Err(io::Error::other(error)),
        }
    }
}

pub fn read_piped(events: &Sender<Event>) -> io::Result<()> {
    let mut line = String::new();
    loop {
        let mut row = Vec::new();
        let has_ended = io::stdin().lock().read_until(b'\n', &mut row)? == 0;
        line += &String::from_utf8_lossy(&row);
        if has_ended || !sideline::is_unfinished(&line) {
            ask(events, Request::Eval(std::mem::take(&mut line).trim_end().to_owned()));
        }
        if has_ended {
            return Ok(());
        }
    }
}

impl rustyline::Helper for Helper {}

impl rustyline::highlight::Highlighter for Helper {
    fn highlight_hint<'a>(&self, hint: &'a str) -> std::borrow::Cow<'a, str> {
        format!("\x1b[2m{hint}\x1b[0m").into()
    }
}

impl Completer for Helper {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let items = ask(&self.events, Request::Complete(line[..cursor].into()))
            .and_then(|reply| reply.items)
            .unwrap_or_default();
        Ok((
            items.first().map_or(cursor, |first| first.span.start),
            items.into_iter().map(|item| item.label).collect(),
        ))
    }
}

impl Hinter for Helper {
    type Hint = String;

    fn hint(&self, line: &str, cursor: usize, context: &Context<'_>) -> Option<String> {
        HistoryHinter::new().hint(line, cursor, context)
    }
}

impl Validator for Helper {
    fn validate(&self, context: &mut ValidationContext<'_>) -> rustyline::Result<ValidationResult> {
        Ok(if sideline::is_unfinished(context.input()) {
            ValidationResult::Incomplete
        } else {
            ValidationResult::Valid(None)
        })
    }
}
