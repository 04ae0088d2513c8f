//! Decides what is to be done with a typed text.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use syn::Stmt;

use super::edits::Edits;
use super::generate::{Generated, Plan};
use super::macros::KnownMacros;
use super::parse::{self, Malformed};
use super::rewrite::{Earlier, rewrite};
use super::shape::{self, Shape};
use super::surround::Parts;
use super::tokens::{Placed, flatten};
use super::{Lessons, RESERVED_PREFIX, caution, checks, items, limits, parameters};
use crate::blueprint::Blueprint;
use crate::memory::{Kind, Memory, Mentions, Spellings};

/// A text, and all else of the console's state that decides what becomes of it.
#[derive(Clone, Default)]
pub struct Typed {
    pub source: String,
    pub allows_unsafe: bool,
    pub purpose: Purpose,
    pub memory: Arc<Memory>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Line,
    /// It runs in every frame, so nothing that it declares lasts.
    Pin,
    /// It is not to run: rustc is to tell the type of its value.
    Type,
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        (&self.source, self.allows_unsafe, self.purpose)
            == (&other.source, other.allows_unsafe, other.purpose)
            && Arc::ptr_eq(&self.memory, &other.memory)
    }
}

/// What has been found out by compiling.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub blueprint: &'a Blueprint,
    pub lessons: &'a Lessons,
    pub spellings: &'a Spellings,
}

pub enum Prepared {
    /// Nothing but spacing and comments.
    Empty,
    Refused(Refusal),
    /// Not Rust. Compiling the file gives rustc's account of why.
    Malformed(Box<Generated>, Malformed),
    /// It uses this earlier variable, whose type must be spelled first.
    Unspelled(String),
    /// The files to try in turn. The errors of the last that is tried are the line's.
    Code(Vec<Arc<Generated>>),
}

pub struct Refusal {
    pub reason: String,
    pub range: Option<Range<usize>>,
}

pub fn prepare(typed: &Typed, knowledge: Knowledge<'_>) -> Prepared {
    try_prepare(typed, knowledge).unwrap_or_else(Prepared::Refused)
}

fn try_prepare(typed: &Typed, knowledge: Knowledge<'_>) -> Result<Prepared, Refusal> {
    let (source, blueprint) = (&*typed.source, knowledge.blueprint);
    limits::check_size(source)?;
    let malformed = |template, error| {
        let check = Generated::unedited(source, blueprint.identity.with(source), template);
        Ok(Prepared::Malformed(Box::new(check), error))
    };
    let stream = match parse::lex(source) {
        Ok(stream) => stream,
        Err(error) => {
            limits::check_brackets(source)?;
            // On its own, so that a stray bracket cannot pair up with one of the template.
            return malformed("{{line}}", error);
        }
    };
    let tokens = flatten(stream.clone());
    if tokens.iter().all(|token| token.is_punct(';')) {
        return Ok(Prepared::Empty);
    }
    limits::check_tokens(&tokens)?;
    check_names(&tokens)?;
    let statements = match parse::statements(stream) {
        Ok(statements) => statements,
        Err(error) => return malformed(sideline_templates::SYNTAX_CHECK, error),
    };
    if !typed.allows_unsafe && typed.purpose != Purpose::Type {
        caution::check(&tokens)?;
    }
    let mentions = items::mentions(&tokens);
    let macros =
        KnownMacros::new(&tokens, typed.memory.definitions.named_by(&mentions).map(|item| &**item));
    limits::check_tree(&statements, &macros)?;
    Ok(attempts(typed, &tokens, &statements, &mentions, &macros, knowledge))
}

fn check_names(tokens: &[Placed]) -> Result<(), Refusal> {
    let is_reserved =
        |placed: &&Placed| placed.word().is_some_and(|word| word.starts_with(RESERVED_PREFIX));
    let Some(reserved) = tokens.iter().find(is_reserved) else { return Ok(()) };
    let reason =
        format!("names that start with `{RESERVED_PREFIX}` are the console's own; choose another");
    Err(Refusal { reason, range: Some(reserved.range.clone()) })
}

/// A hopeful file, if there is anything to hope for, then the one that is sure to be right, and
/// then one in which nothing lasts.
fn attempts(
    typed: &Typed,
    tokens: &[Placed],
    statements: &[Stmt],
    mentions: &Mentions,
    macros: &KnownMacros,
    knowledge: Knowledge<'_>,
) -> Prepared {
    let (source, Knowledge { blueprint, lessons, spellings }) = (&*typed.source, knowledge);
    let (mut edits, mut guesses) = (Edits::default(), Edits::default());
    let earlier = earlier(&typed.memory, mentions);
    let rewritten = rewrite(source, statements, &blueprint.names, &earlier, macros, &mut edits);
    if rewritten.is_task && typed.purpose == Purpose::Pin {
        let reason = "what is pinned runs in every frame, so it cannot await; enter it as a line, with a loop";
        return Prepared::Refused(Refusal { reason: reason.into(), range: None });
    }
    checks::insert(statements, macros, None, &mut edits, &mut guesses);
    let used: Vec<&str> = rewritten.used.iter().map(|&at| earlier.variables[at]).collect();
    if let Some(name) =
        used.iter().find(|name| !spellings.contains_key(&typed.memory.variables[**name].type_id))
    {
        return Prepared::Unspelled(name.to_string());
    }

    let is_reusable = !reads_outside_text(tokens);
    let has_items = statements.iter().any(
        |statement| matches!(statement, Stmt::Item(item) if !matches!(item, syn::Item::Use(_))),
    );
    let has_shape = is_reusable && typed.purpose != Purpose::Type && shape::has_one(source, tokens);
    let parameters =
        has_shape.then(|| parameters::find(statements, &blueprint.names, macros)).flatten();
    let parts = Parts {
        typed,
        tokens,
        statements,
        mentions,
        used: &used,
        rewritten: &rewritten,
        lessons,
        spellings,
        blueprint,
    };
    let plan = Plan { source, blueprint, rewritten: &rewritten, is_reusable };
    let generate = |name: &str, mut edits: Edits, parameters: Option<Vec<_>>, lasts: bool| {
        let surround = parts.surround(&mut edits, lasts);
        let setting = surround.slots().iter().fold(blueprint.identity, |key, slot| key.with(slot));
        let setting = setting.with(format!("{:?}", earlier.hidden(blueprint)));
        let key = setting.with(name).with(source);
        let shape = parameters.map(|parameters| Shape::new(setting, source, tokens, parameters));
        let generated =
            plan.generate(if is_reusable { key } else { key.unique() }, edits, shape, surround);
        Generated { uses_macros: !earlier.in_macros.is_empty(), ..generated }
    };
    if typed.purpose == Purpose::Type {
        let mut asking = generate("asking", edits, None, false);
        asking.file = asking.file.replace("__sideline_show!", "__sideline_tell!");
        return Prepared::Code(vec![Arc::new(asking)]);
    }

    let (mut attempts, lasts) = (Vec::new(), typed.purpose == Purpose::Line);
    let plain = generate("plain", edits.clone(), parameters.as_ref().map(|_| Vec::new()), lasts);
    if !guesses.is_empty() || parameters.as_ref().is_some_and(|found| !found.is_empty()) {
        guesses.extend(&edits);
        attempts.push(generate("hopeful", guesses, parameters, lasts));
    }
    let has_lasting = lasts && has_items || !plain.effects.kept.is_empty();
    attempts.push(plain);
    if has_lasting {
        let mut fleeting = generate("fleeting", edits, None, false);
        fleeting
            .remarks
            .push("what this line declares ends with it, since it compiles only as a whole".into());
        attempts.push(Generated { is_last_resort: true, ..fleeting });
    }
    Prepared::Code(attempts.into_iter().map(Arc::new).collect())
}

fn earlier<'a>(memory: &'a Memory, mentions: &'a Mentions) -> Earlier<'a> {
    let words =
        |mentions: &'a Mentions| mentions.names.iter().chain(&mentions.labels).map(String::as_str);
    let (mut in_macros, mut seen, mut unseen) = (BTreeSet::new(), BTreeSet::new(), vec![mentions]);
    while let Some(next) = unseen.pop() {
        for item in memory
            .definitions
            .named_by(next)
            .filter(|item| item.kind == Kind::Macro && seen.insert(&item.key))
        {
            in_macros.extend(words(&item.mentions));
            unseen.push(&item.mentions);
        }
    }
    let all: BTreeSet<&str> = words(mentions).chain(in_macros.iter().copied()).collect();
    let is_value = |name: &&str| {
        memory
            .definitions
            .get(name)
            .is_some_and(|item| matches!(item.kind, Kind::Code | Kind::Constant))
    };
    Earlier {
        variables: all
            .iter()
            .copied()
            .filter(|name| memory.variables.contains_key(*name))
            .collect(),
        mutable: all
            .iter()
            .copied()
            .filter(|name| memory.variables.get(*name).is_some_and(|it| it.is_mut))
            .collect(),
        items: all.iter().copied().filter(is_value).collect(),
        in_macros: in_macros.into_iter().collect(),
    }
}

fn reads_outside_text(tokens: &[Placed]) -> bool {
    tokens.windows(3).any(|three| match three[0].word() {
        Some("include" | "include_str" | "include_bytes" | "env" | "option_env") => {
            three[1].is_punct('!')
        }
        Some("mod") => three[2].is_punct(';'),
        _ => false,
    })
}

#[cfg(test)]
mod tests;
