//! Makes the body of a loop that never returns into a closure, which an edit can replace.

use std::fmt::Write;
use std::ops::Range;

use syn::spanned::Spanned;
use syn::{Block, Expr};
use xxhash_rust::xxh3::xxh3_64;

use super::exits::{Exits, label_of};
use super::lending::{Local, Verdict, Verdicts};
use super::within::Within;
use crate::source::edits::{Cause, Edit};
use crate::source::{FileId, end, mentions, start};

pub struct MainLoop {
    /// The key of the change that makes the closure.
    pub change: String,
    /// Tells the loop from all others in a way that lasts through edits.
    pub name: String,
    /// The body, between its braces.
    pub inside: Range<usize>,
    pub first_statement: usize,
    /// Whether it is an outermost loop of `main`, other than a `for`.
    pub is_of_main: bool,
    whole: Range<usize>,
    /// The text of the body.
    pub text: String,
    label: Option<String>,
    exits: Exits,
    is_async: bool,
    /// Whether the function has `unsafe` code, which may have kept the address of a local.
    has_unsafe: bool,
    can_break: bool,
    /// The type that a `return` takes, if the body may have one.
    output: Option<String>,
    /// The variants that let `?` work in the closure: the one for success, and the one for failure.
    carrier: Option<[&'static str; 2]>,
}

/// The edits for one loop, in the three groups whose order matters where loops are nested.
#[derive(Default)]
pub struct LoopEdits {
    pub openings: Vec<Edit>,
    pub returns: Vec<Edit>,
    pub closings: Vec<Edit>,
}

impl MainLoop {
    pub fn new((whole, body): (&Expr, &Block), within: &Within, text: &str) -> Self {
        let label = label_of(whole).map(|label| label.name.to_string());
        let exits = Exits::of(body, label.as_deref());
        let inside = end(body.brace_token.span.open())..start(body.brace_token.span.close());
        let written = within.output.as_deref().filter(|it| *it != "!" && !it.contains("impl "));
        let outer_name = within.output.as_deref().and_then(|it| it.split('<').next());
        let carrier = match outer_name.map(str::trim_end) {
            Some(name) if name.ends_with("Option") => Some(["Some", "None"]),
            Some(name) if name.ends_with("Result") => Some(["Ok", "Err"]),
            _ => exits.has_try.then_some(["Ok", "Err"]),
        };
        // A loop that cannot end must stay so if it stands for the function's value.
        let can_break = exits.has_break || written == Some("()") || !matches!(whole, Expr::Loop(_));
        let output = written.or((!exits.returns.is_empty()).then_some("_")).map(str::to_owned);
        let evidence = xxh3_64(text[within.body.clone()].as_bytes());
        Self {
            change: format!(
                "{} loop {} {evidence:x}",
                within.function,
                inside.start - within.body.start
            ),
            name: within.function.clone(),
            first_statement: body.stmts.first().map_or(inside.end, |it| start(it.span())),
            text: text[inside.clone()].into(),
            inside,
            is_of_main: false,
            whole: whole.span().byte_range(),
            label,
            exits,
            is_async: within.is_async,
            has_unsafe: mentions(&text[within.body.clone()], "unsafe"),
            can_break,
            output,
            carrier,
        }
    }

    /// Returns the number that two versions of the loop share if either can run the other's body.
    pub fn key(&self, locals: &[Local], verdicts: &Verdicts) -> u64 {
        let Self { name, is_async, can_break, output, carrier, .. } = self;
        let captures = Vec::from_iter(locals.iter().filter_map(|local| local.capture(verdicts)));
        let moved = Vec::from_iter(self.moved(locals, verdicts).map(|local| &local.name));
        let unset = self.unset(locals, verdicts).count();
        let facts =
            (name, captures, moved, unset, self.jumps(), is_async, can_break, output, carrier);
        xxh3_64(format!("{facts:?}").as_bytes())
    }

    /// Returns whether a local or the loop's value may borrow, so that the code around it matters.
    pub fn may_borrow(&self, locals: &[Local], verdicts: &Verdicts) -> bool {
        let borrows = |it: &Local| matches!(verdicts.of(it), Verdict::Borrowing | Verdict::Shared);
        self.exits.has_value || locals.iter().any(borrows)
    }

    /// `at` is where the closure starts. `is_nested` tells whether it is inside another such closure.
    pub fn write(
        &self,
        (file, at, is_nested): (FileId, usize, bool),
        (locals, verdicts): (&[Local], &Verdicts),
    ) -> LoopEdits {
        let cause = &Cause::Change(self.change.clone());
        let insert = |at, text: &str| Edit::insert(file, at, text, cause);
        let success = self.carrier.map_or(String::new(), |[it, _]| format!("__sideline::{it}"));
        let is_moved = |local: &Local| self.moved(locals, verdicts).any(|it| it.key == local.key);
        let lent = || locals.iter().filter(|it| it.capture(verdicts).is_some() && !is_moved(it));
        let mut pointers: String = lent().map(|it| format!("&raw const {}, ", it.name)).collect();
        let mut captures: String = lent().filter_map(|local| local.capture(verdicts)).collect();
        // A closure cannot borrow a variable that has no value, so the body gets one of its own.
        let (mut markers, mut declarations) = (String::new(), String::new());
        for (number, Local { name, .. }) in self.unset(locals, verdicts).enumerate() {
            let marker = format!("__sideline_unset{number}");
            let typing = format!("if false {{ {name} = __sideline::unreached({marker}); }} ");
            markers += &format!("let {marker} = __sideline::std::marker::PhantomData; {typing}");
            pointers += &format!("&raw const {marker}, ");
            captures += &format!("let _ = &{marker}; ");
            declarations += &format!("let mut {name}; {typing}");
        }
        // Nor can it move out of one, so such a value goes in and out through an `Option`.
        let (mut put_back, mut taken_back) = (String::new(), String::new());
        for (number, Local { name, .. }) in self.moved(locals, verdicts).enumerate() {
            let slot = format!("__sideline_moved{number}");
            markers += &format!("let mut {slot} = __sideline::Some({name}); ");
            pointers += &format!("&raw const {slot}, ");
            captures += &format!("let _ = &mut {slot}; ");
            declarations += &format!("let mut {name} = __sideline::moved(&mut {slot}, {name:?}); ");
            put_back += &format!("{slot} = __sideline::Some({name}); ");
            taken_back += &format!("{name} = __sideline::moved(&mut {slot}, {name:?}); ");
        }
        // The error has the loop left as it was written.
        if !self.can_move_followers(locals, verdicts) {
            markers += "__sideline::std::compile_error!(\"a local cannot be moved\"); ";
        }
        let value = if self.exits.has_value { "_" } else { "()" };
        let output = self.output.as_deref().map_or("()", |it| if is_nested { "_" } else { it });
        let label = self.label.as_ref().map_or(String::new(), |label| format!("{label}: "));
        let kind = if self.is_async { "async" } else { "" };
        // The closure has a loop of its own, so that `break` and `continue` need no change.
        let opening = format!(
            " {markers}let __sideline_locals = ({pointers}); let __sideline_body = __sideline::once(|| {kind} {{ \
             {captures}{declarations}let mut __sideline_is_first = true; \
             let __sideline_jump: usize = '__sideline_round: {{ let __sideline_value = {label}loop {{ \
             if !__sideline::take(&mut __sideline_is_first) {{ \
             {put_back}return {success}(__sideline::Flow::<{value}, {output}>::Continue); }} {{"
        );
        let key = self.key(locals, verdicts);
        let guard =
            format!("{{ let mut __sideline_loop = __sideline::MainLoop::<{key}>::default(); ");
        let openings = vec![insert(self.whole.start, &guard), insert(at, &opening)];
        let mut edits = LoopEdits { openings, ..LoopEdits::default() };
        for value in &self.exits.returns {
            edits
                .returns
                .push(insert(value.start, &format!(" {success}(__sideline::Flow::Return({{")));
            edits.closings.push(insert(value.end, "}))"));
        }
        let jumps = self.jumps();
        for (range, jump) in &self.exits.jumps {
            let number = jumps.iter().position(|it| it == jump).unwrap_or_default();
            // The locals are put back outside the body, where none of its own can shadow them.
            let text = format!("break '__sideline_round {number}");
            edits.returns.push(Edit::replace(file, range.clone(), text, cause));
        }
        let uses: String = lent().map(|local| format!("let _ = &{}; ", local.name)).collect();
        let closing = format!(
            "}} }}; {put_back}return {success}(__sideline::Flow::Break(__sideline_value)) }}; \
             {put_back}{success}(__sideline::Flow::Jump(__sideline_jump)) }}); {}",
            self.call(&uses, &taken_back)
        );
        edits.closings.extend([insert(self.inside.end, &closing), insert(self.whole.end, " }")]);
        edits
    }

    /// Returns the code that runs the closure and follows its result. `uses` makes rustc refuse a
    /// closure that takes a local by value.
    fn call(&self, uses: &str, taken_back: &str) -> String {
        let arguments = "(__sideline_locals, __sideline_body)";
        let mut call = match self.is_async {
            true => format!("(unsafe {{ __sideline_loop.run_async{arguments} }}).await"),
            false => format!("(unsafe {{ __sideline_loop.run{arguments} }})"),
        };
        if let Some([success, failure]) = self.carrier {
            let failure = format!("__sideline::{}", failure.replace("Err", "Err(__sideline_it)"));
            call = format!(
                "(match {call} {{ __sideline::{success}(__sideline_it) => __sideline_it, \
                 {failure} => return {failure} }})"
            );
        }
        let mut arms = format!("__sideline::Flow::Continue => {{ {taken_back}{uses}}} ");
        let mut add =
            |way: &str, code: &str| _ = write!(arms, "__sideline::Flow::{way} => {{ {code} }} ");
        if self.can_break {
            let value = if self.exits.has_value { "__sideline_it" } else { "" };
            add("Break(__sideline_it)", &format!("{taken_back}break {value}"));
        }
        if self.output.is_some() {
            add("Return(__sideline_it)", "return __sideline_it");
        }
        for (number, jump) in self.jumps().iter().enumerate() {
            add(&format!("Jump({number})"), &format!("{taken_back}{jump}"));
        }
        format!("match {call} {{ {arms}_ => __sideline::std::unreachable!() }} ")
    }

    /// Takes note if rustc's error says that the body moves one of the locals. Returns whether that is new.
    pub fn learn_move(&self, error: &str, locals: &[Local], verdicts: &mut Verdicts) -> bool {
        let name =
            error.strip_prefix("borrow of moved value: `").and_then(|it| it.strip_suffix('`'));
        let local = locals.iter().find(|it| Some(&*it.name) == name && !it.is_receiver);
        local.is_some_and(|it| verdicts.moved.insert((self.name.clone(), it.name.clone())))
    }

    /// Returns the locals that go into the closure: those that the body moves, and their followers.
    fn moved<'a>(
        &'a self,
        locals: &'a [Local],
        verdicts: &'a Verdicts,
    ) -> impl Iterator<Item = &'a Local> {
        let first_follower = locals.len() - self.followers(locals, verdicts).len();
        let all = locals.iter().enumerate().filter(|(_, it)| it.capture(verdicts).is_some());
        all.filter(move |(at, it)| *at >= first_follower || self.moves(it, verdicts))
            .map(|(_, it)| it)
    }

    fn moves(&self, local: &Local, verdicts: &Verdicts) -> bool {
        verdicts.moved.contains(&(self.name.clone(), local.name.clone()))
            && local.capture(verdicts).is_some()
    }

    /// A `return` or a `?` drops a moved local inside the closure. The locals that were declared after it
    /// must be dropped before it, so they follow it there.
    fn followers<'a>(&self, locals: &'a [Local], verdicts: &Verdicts) -> &'a [Local] {
        let may_return = self.carrier.is_some() || !self.exits.returns.is_empty();
        let first = locals.iter().position(|it| may_return && self.moves(it, verdicts));
        first.map_or(&[], |at| &locals[at + 1..])
    }

    fn can_move_followers(&self, locals: &[Local], verdicts: &Verdicts) -> bool {
        self.followers(locals, verdicts).iter().all(|it| match it.capture(verdicts) {
            Some(_) => !self.has_unsafe || self.moves(it, verdicts),
            None => it.is_set_later(verdicts) || it.was_moved(verdicts),
        })
    }

    fn unset<'a>(
        &'a self,
        locals: &'a [Local],
        verdicts: &'a Verdicts,
    ) -> impl Iterator<Item = &'a Local> {
        locals
            .iter()
            .filter(|local| local.is_set_later(verdicts) && mentions(&self.text, &local.name))
    }

    fn jumps(&self) -> Vec<&str> {
        let mut all = Vec::from_iter(self.exits.jumps.iter().map(|(_, jump)| &**jump));
        all.sort_unstable();
        all.dedup();
        all
    }
}
