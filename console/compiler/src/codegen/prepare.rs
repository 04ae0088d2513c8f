//! Runs the passes of this module over a typed text, and decides what has to happen to it next.

use std::collections::BTreeSet;
use std::sync::Arc;

use syn::Stmt;

use super::declarations::{Answers, Classifier, Role, Text};
use super::edits::Edits;
use super::expansion::Expansion;
use super::generate::{Generated, LinePlan};
use super::macros::KnownMacros;
use super::parse::{self, Malformed};
use super::reach::Evidence;
use super::rewrite::{Earlier, rewrite};
use super::shape::{self, Shape};
use super::sites::{Marker, Sites};
use super::surround::{Attempt, Parts, Surround};
use super::tokens::{Placed, flatten};
use super::{
    Adjustments, RESERVED_PREFIX, checks, endless, forbidden, keep, limits, outline, parameters,
};
use super::{Purpose, Refusal};
use crate::codegen::memory::{Kind, Memory, Mentions, Spellings};
use crate::game::GameInfo;

/// The name of the attempt for a schema that compiles only if the place can be assigned to.
const ASSIGNING: &str = "assigning";

/// A typed text, with all of the console's state that affects how it is compiled.
#[derive(Clone, Default)]
pub struct Typed {
    pub source: String,
    pub allows_unsafe: bool,
    pub purpose: Purpose,
    pub memory: Arc<Memory>,
    /// The items and statics that need a new identity, because an earlier build of this text showed
    /// that they have changed.
    pub renewed: Vec<String>,
}

impl PartialEq for Typed {
    fn eq(&self, other: &Self) -> bool {
        (&self.source, self.allows_unsafe, self.purpose, &self.renewed)
            == (&other.source, other.allows_unsafe, other.purpose, &other.renewed)
            && Arc::ptr_eq(&self.memory, &other.memory)
    }
}

/// What is known about the game, and what earlier compilations have revealed.
#[derive(Clone, Copy)]
pub struct Knowledge<'a> {
    pub game: &'a GameInfo,
    pub adjustments: &'a Adjustments,
    pub spellings: &'a Spellings,
    pub answers: &'a Answers,
}

pub enum Prepared {
    /// The text has nothing but whitespace, comments and semicolons.
    Empty,
    Refused(Refusal),
    /// The text does not parse. Compiling this file gets rustc's explanation.
    Malformed(Box<Generated>, Malformed),
    /// The line uses this earlier variable, and the source text of its type must be found first.
    Unspelled(String),
    /// rustc must first answer this question about what the line declares.
    Unanswered(Box<Generated>),
    /// The files to try in turn. The errors of the last one that is tried are reported for the
    /// line.
    Code(Vec<Arc<Generated>>),
}

pub fn prepare(typed: &Typed, knowledge: Knowledge<'_>) -> Prepared {
    try_prepare(typed, knowledge).unwrap_or_else(Prepared::Refused)
}

fn try_prepare(typed: &Typed, knowledge: Knowledge<'_>) -> Result<Prepared, Refusal> {
    let (source, game) = (&*typed.source, knowledge.game);
    limits::check_size(source)?;
    let malformed = |template, error| {
        let check = Generated::unedited(source, game.identity.with(source), template);
        Ok(Prepared::Malformed(Box::new(check), error))
    };
    let stream = match parse::lex(source) {
        Ok(stream) => stream,
        Err(error) => {
            limits::check_brackets(source)?;
            // The text is compiled on its own, so that a stray bracket cannot pair up with one in
            // the template.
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
        forbidden::check(&tokens)?;
    }
    let mentions = outline::mentions(&tokens);
    let macros =
        KnownMacros::new(&tokens, typed.memory.definitions.named_by(&mentions).map(|item| &**item));
    limits::check_tree(&statements, &macros)?;
    let mut classifier = Classifier::new(&typed.memory, game, knowledge.answers);
    let roles = match typed.purpose {
        Purpose::Line => match classifier.roles(source, &tokens, &statements) {
            Ok(roles) => roles,
            Err(question) => return Ok(Prepared::Unanswered(question)),
        },
        _ => Vec::new(),
    };
    let text = Text { source, tokens: &tokens, statements: &statements, roles: &roles };
    Ok(attempts(typed, text, &classifier.remarks, &mentions, &macros, knowledge))
}

fn check_names(tokens: &[Placed]) -> Result<(), Refusal> {
    let is_reserved =
        |placed: &&Placed| placed.word().is_some_and(|word| word.starts_with(RESERVED_PREFIX));
    let Some(reserved) = tokens.iter().find(is_reserved) else { return Ok(()) };
    let reason =
        format!("names that start with `{RESERVED_PREFIX}` are the console's own; choose another");
    Err(Refusal { reason, range: Some(reserved.range.clone()) })
}

/// Generates the files to try: first the optimistic ones, if the line has parameters or guessed
/// checks, then the plain one, and last one in which nothing persists.
fn attempts(
    typed: &Typed,
    text: Text<'_>,
    remarks: &[String],
    mentions: &Mentions,
    macros: &KnownMacros,
    knowledge: Knowledge<'_>,
) -> Prepared {
    let Text { source, tokens, statements, roles } = text;
    let Knowledge { game, adjustments, spellings, .. } = knowledge;
    let (mut edits, mut guesses) = (Edits::default(), Edits::default());
    let assigned = keep::assigned(statements);
    let is_task = super::leases::awaits(statements, macros);
    // A variable without a value hides none of the game's names.
    let can_be_set = |name: &str| {
        !is_task && assigned.contains(name) && game.names.iter().all(|it| it.name != name)
    };
    let earlier = earlier(&typed.memory, mentions, can_be_set);
    let rewritten = rewrite(source, statements, &game.names, &earlier, macros, &mut edits);
    if rewritten.is_task && !matches!(typed.purpose, Purpose::Line | Purpose::Type) {
        let reason = "what is pinned runs in every frame, so it cannot await; enter it as a line, with a loop";
        return Prepared::Refused(Refusal { reason: reason.into(), range: None });
    }
    game.point
        .iter()
        .for_each(|point| super::parent_paths::rewrite(tokens, &point.module, &mut edits));
    checks::insert(statements, macros, None, &mut edits, &mut guesses);
    let inherited = endless::Inherited::from(&typed.memory, mentions);
    endless::insert(statements, tokens, inherited, &adjustments.unwrappable, macros, &mut guesses);
    let used: Vec<&str> = rewritten.used.iter().map(|&at| earlier.variables[at]).collect();
    if let Some(name) = used
        .iter()
        .find(|name| !spellings.contains_key(&typed.memory.variables[**name].type_number))
    {
        return Prepared::Unspelled(name.to_string());
    }

    let is_closed = !reads_outside_text(tokens) && !adjustments.reads_outside;
    let has_shape = is_closed && typed.purpose != Purpose::Type && shape::has_one(source, tokens);
    let parameters = has_shape.then(|| parameters::find(statements, &game.names, macros)).flatten();
    let (used, assigned, rewritten) = (&*used, &assigned, &rewritten);
    let parts =
        Parts { typed, text, mentions, assigned, used, rewritten, adjustments, spellings, game };
    let plan = LinePlan { source, game, rewritten };
    let marker = Marker { source, tokens, statements, rewritten, game, adjustments };
    let generate = |name: &str, mut edits: Edits, parameters: Option<Vec<_>>, attempt: Attempt| {
        let mut sites = Sites::default();
        if typed.purpose == Purpose::Line && !rewritten.is_task {
            let is_exact = attempt == Attempt::Hopeful && !adjustments.has_inexact_sites;
            sites = marker.mark(is_exact.then_some(&mut edits));
        }
        let mut surround = Surround { sites, ..parts.surround(&mut edits, attempt) };
        surround.opening += &showing(typed.purpose, name == ASSIGNING);
        surround.remarks.extend(remarks.iter().filter(|_| attempt != Attempt::Fleeting).cloned());
        let is_reusable = is_closed
            && !surround
                .modules
                .claims
                .iter()
                .any(|claim| matches!(claim.evidence, Evidence::File(_)));
        let setting = surround.slots().iter().fold(game.identity, |key, slot| key.with(slot));
        let setting = setting.with(format!(
            "{:?}",
            (
                earlier.hidden(game),
                earlier.ways(),
                &adjustments.unwrappable,
                &surround.sites.numbers()
            )
        ));
        let key = setting.with(name).with(source);
        let shape = parameters
            .filter(|_| is_reusable)
            .map(|found| Shape::new(setting, source, tokens, found));
        let key = if is_reusable { key } else { key.unique() };
        let generated = plan.generate(key, edits, shape, surround, is_reusable);
        let uses_earlier_text = !earlier.in_macros.is_empty() || !earlier.places.is_empty();
        Generated { uses_earlier_text, ..generated }
    };
    if typed.purpose == Purpose::Type {
        let mut asking = generate("asking", edits, None, Attempt::Fleeting);
        asking.file = asking.file.replace("__sideline_show!", "__sideline_tell!");
        return Prepared::Code(vec![Arc::new(asking)]);
    } else if typed.purpose == Purpose::Schema {
        let is_one =
            matches!(statements, [Stmt::Expr(syn::Expr::Tuple(it), None)] if it.elems.len() == 1);
        let names = is_one.then_some(ASSIGNING).into_iter().chain(["describing"]);
        let attempts = names.map(|name| generate(name, edits.clone(), None, Attempt::Fleeting));
        return Prepared::Code(attempts.map(Arc::new).collect());
    }

    let (mut attempts, lasts) = (Vec::new(), typed.purpose == Purpose::Line);
    let or_fleeting = |attempt| if lasts { attempt } else { Attempt::Fleeting };
    let no_parameters = parameters.as_ref().map(|_| Vec::new());
    let plain =
        generate("plain", edits.clone(), no_parameters.clone(), or_fleeting(Attempt::Plain));
    let has_sites = lasts && !rewritten.sites.is_empty();
    let has_guesses = !guesses.is_empty() || Expansion::has_guesses(roles) || has_sites;
    let has_parameters = parameters.as_ref().is_some_and(|found| !found.is_empty());
    guesses.extend(&edits);
    if has_parameters {
        attempts.push(generate(
            "hopeful",
            guesses.clone(),
            parameters,
            or_fleeting(Attempt::Hopeful),
        ));
    }
    // If a literal cannot be a parameter after all, this attempt still keeps the guessed checks.
    if has_guesses {
        attempts.push(generate("guessed", guesses, no_parameters, or_fleeting(Attempt::Hopeful)));
    }
    let declares = |(statement, role): (&Stmt, &Role)| match role {
        Role::AsWritten => {
            matches!(statement, Stmt::Item(item) if !matches!(item, syn::Item::Use(_)))
        }
        _ => true,
    };
    let has_lasting = statements.iter().zip(roles).any(declares) || !plain.effects.kept.is_empty();
    attempts.push(plain);
    if has_lasting {
        let mut fleeting = generate("fleeting", edits, None, Attempt::Fleeting);
        fleeting
            .remarks
            .push("what this line declares ends with it, since it compiles only as a whole".into());
        attempts.push(Generated { is_last_resort: true, ..fleeting });
    }
    Prepared::Code(attempts.into_iter().map(Arc::new).collect())
}

/// Returns the macro that takes the place of the one that prints the line's value.
fn showing(purpose: Purpose, assigns: bool) -> String {
    let report = |call: &str| {
        format!(
            "macro_rules! __sideline_show {{ ($(@made)? $place:expr) => {{{{ __sideline_runtime::places::{call}; }}}} }}\n"
        )
    };
    match purpose {
        Purpose::Place => report("note(__sideline_site!(0), &&$place)"),
        Purpose::PlaceMut => report("note_mut(__sideline_site!(0), &mut $place)"),
        Purpose::Schema => {
            let assignments = if assigns { "$($place = __sideline_any();)*" } else { "" };
            sideline_templates::SCHEMA.replace("{{assignments}}", assignments)
        }
        _ => String::new(),
    }
}

fn earlier<'a>(
    memory: &'a Memory,
    mentions: &'a Mentions,
    can_be_set: impl Fn(&str) -> bool,
) -> Earlier<'a> {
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
    let mut all: BTreeSet<&str> = words(mentions).chain(in_macros.iter().copied()).collect();
    let places: Vec<_> =
        all.iter().filter_map(|&name| Some((name, memory.places.get(name)?))).collect();
    all.extend(places.iter().flat_map(|(_, place)| &place.keys).map(String::as_str));
    all.retain(|name| {
        memory.variables.get(*name).is_none_or(|it| it.has_value || can_be_set(name))
    });
    let is_value =
        |name: &&str| memory.definitions.get(name).is_some_and(|item| item.kind == Kind::Value);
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
        places,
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
