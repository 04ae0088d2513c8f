//! Finds completions and documentation for the text at the cursor. rustc reports the type before a
//! dot, and the source has the members of a type. rustdoc lists those that macros declare.

mod docs;
mod generated;
mod memo;
mod page;
mod receiver;
mod source;
mod standard;

use std::sync::Arc;

use sideline_api::runtime::short_type_name;
use sideline_common::messages::project::SCOPE_CRATE;
use sideline_common::messages::reply::Completion;
use sideline_common::messages::reply::{Reply, Status};
use sideline_common::text::cursor::{self, Cursor, cursor_at_end};
use sideline_common::text::matching::{SCATTERED, likeness};

pub use self::docs::DocIndex;
use self::docs::Subject;
pub use self::generated::{Runs, Rustdoc};
pub use self::receiver::LastReceiver;
use self::source::Reading;
use crate::build::caller::Caller;
use crate::codegen::Typed;
use crate::codegen::memory::Kind;
use crate::game::GameInfo;

const STD_NAMES: &str = "Box Default Err None Ok Option Result Some String Vec bool char drop f32 f64 i32 i64 std str u8 u32 u64 usize";
const STD_MACROS: &str =
    "assert assert_eq dbg eprintln format matches panic print println vec write";

/// Where a path comes from. One that rustc has printed is sure to name something.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Typed,
    Rustc,
}

#[derive(Default)]
struct Listing {
    doc: String,
    members: Vec<Completion>,
}

/// Answers one request. Each step returns `None` if the request was cancelled.
pub struct Completer<'a> {
    pub game: &'a GameInfo,
    pub docs: &'a DocIndex,
    /// The builder of lines, whose waiting rustc tells types.
    pub builder: Caller<'a>,
    pub rustdoc: Rustdoc<'a>,
    pub last_receiver: &'a mut LastReceiver,
    /// The typed text, which ends at the cursor.
    pub typed: Typed,
}

impl Completer<'_> {
    pub fn complete(&mut self) -> Option<Reply> {
        let source = self.typed.source.clone();
        let (place, begun) = cursor_at_end(&source);
        // For a member the whole text is compiled, with its items.
        if matches!(place, Cursor::Path(_) | Cursor::Name { .. }) {
            self.add_own_items()?;
        }
        let candidates = self.candidates(&place, &source[begun.clone()])?;
        Some(self.rustdoc.report(Reply::offering(candidates, &source, begun)))
    }

    /// Adds the items of the text's own finished statements to its memory.
    fn add_own_items(&mut self) -> Option<()> {
        let source = cursor::finished_statements(&self.typed.source).to_owned();
        if source.is_empty() {
            return Some(());
        }
        let finished = Typed { source, allows_unsafe: true, ..self.typed.clone() };
        let line =
            self.builder.call(move |builder, deadline| builder.parse(&finished, deadline))?;
        if let Some(definitions) = line.and_then(|line| line.effects.definitions.clone()) {
            Arc::make_mut(&mut self.typed.memory).definitions = definitions;
        }
        Some(())
    }

    /// Returns the reply to `:doc`, with the documentation as its value.
    pub fn document(&mut self) -> Option<Reply> {
        let source = self.typed.source.clone();
        let (place, name) = cursor_at_end(&source);
        let name = &source[name];
        let found = self.candidates(&place, name)?.into_iter().find(|item| item.label == name);
        let mut found = found.unwrap_or(Completion::new("", "type", "", ""));
        // A module's listing may have only the first sentence of these docs, so the item's own page is
        // read.
        if ["type", "module"].contains(&&*found.kind)
            || found.doc.is_empty() && !matches!(place, Cursor::Member { .. })
        {
            let Listing { doc, members } = self.listing(&source, Origin::Typed, "")?;
            found.doc = Some(doc).filter(|doc| !doc.is_empty()).unwrap_or(found.doc);
            if found.kind == "type" {
                found.doc += &members_of(&members);
            }
        }
        let reply = match format!("{}\n\n{}", found.detail, found.doc).trim() {
            "" => Reply::failed(
                Status::Error,
                format!(
                    "no docs were found for `{source}`; name an item or a member, as in `:doc Vec::push`"
                ),
            ),
            text => Reply { value: Some(text.into()), ..Reply::default() },
        };
        Some(self.rustdoc.report(reply))
    }

    /// `begun` is what has been typed of the name.
    fn candidates(&mut self, place: &Cursor<'_>, begun: &str) -> Option<Vec<Completion>> {
        match place {
            Cursor::Member { finished } => self.members(finished, begun),
            Cursor::Path(path) => {
                let of_game = self.game.project.as_ref().zip(path.strip_prefix("crate"));
                let path =
                    &match of_game.filter(|(_, rest)| rest.is_empty() || rest.starts_with("::")) {
                        Some((project, rest)) => format!("{SCOPE_CRATE}::{}{rest}", project.root),
                        None => path.to_string(),
                    };
                let mut members = self.listing(path, Origin::Typed, begun)?.members;
                members.retain(|item| item.kind != "field");
                Some(members)
            }
            Cursor::Name { declared } => self.names(declared),
            Cursor::Argument { command: "forget" } => Some(self.declared_names()),
            _ => Some(Vec::new()),
        }
    }

    fn declared_names(&self) -> Vec<Completion> {
        let memory = &self.typed.memory;
        let items =
            memory.definitions.iter().map(|item| &item.key).filter(|key| !key.contains(' '));
        let all = memory.readable().map(|(name, _)| name).chain(memory.places.keys()).chain(items);
        all.map(|name| Completion::new(name, "name", "", "")).collect()
    }

    fn subject(&self, path: &str, origin: Origin) -> Option<Subject> {
        Subject::new(path, origin == Origin::Rustc, &self.typed.memory, self.game)
    }

    /// Returns whether the source shows the item.
    fn is_in_source(&self, path: &str) -> bool {
        let subject = self.subject(path, Origin::Rustc);
        subject.is_some_and(|it| matches!(*self.docs.read(&it), Reading::Page(_)))
    }

    /// rustdoc is slow, so it is only asked if the source has nothing like the `begun` name.
    fn listing(&mut self, path: &str, origin: Origin, begun: &str) -> Option<Listing> {
        let Some(subject) = self.subject(path, origin) else { return Some(Listing::default()) };
        let is_alike =
            |it: &Completion| likeness(begun, &it.label).is_some_and(|it| it < SCATTERED);
        let (reading, generated) = (self.docs.read(&subject), &self.docs.generated);
        let of_rustdoc;
        let page = match &*reading {
            Reading::Page(page) if !page.is_partial || page.members.iter().any(is_alike) => page,
            Reading::Nothing if origin == Origin::Typed => return Some(Listing::default()),
            _ => {
                of_rustdoc = self.rustdoc.page(subject, generated)?;
                &*of_rustdoc
            }
        };
        Some(Listing { doc: page.doc.clone(), members: page.members.clone() })
    }

    fn members(&mut self, finished: &[String], begun: &str) -> Option<Vec<Completion>> {
        let Some(kind) = self.receiver(finished)? else { return Some(Vec::new()) };
        let fields = receiver::tuple_fields(&kind).into_iter().enumerate();
        let mut all: Vec<_> = fields
            .map(|(at, kind)| Completion::new(at.to_string(), "field", short_type_name(kind), ""))
            .collect();
        for subject in receiver::subjects(&kind) {
            let added = self.extensions_of(&subject);
            let is_found = all.iter().chain(&added).any(|it| it.label.starts_with(begun));
            let own = self.listing(&subject, Origin::Rustc, if is_found { "" } else { begun })?;
            all.extend(own.members.into_iter().chain(added));
        }
        all.retain(|item| ["field", "method"].contains(&&*item.kind));
        Some(all)
    }

    /// Returns the methods that the traits in scope add to a type.
    fn extensions_of(&self, path: &str) -> Vec<Completion> {
        let subjects =
            self.subject(path, Origin::Rustc).zip(self.subject(docs::PRELUDES, Origin::Typed));
        let Some((subject, preludes)) = subjects else { return Vec::new() };
        // The game's own type has its impls in its own crate, and need not wait for an engine's prelude.
        let is_own = matches!(&*self.docs.read(&subject), Reading::Page(page) if page.is_own);
        let preludes =
            if is_own { self.docs.known(&preludes) } else { Some(self.docs.read(&preludes)) };
        let Some(Reading::Page(preludes)) = preludes.as_deref() else { return Vec::new() };
        let own =
            preludes.extensions.iter().filter(|(name, _)| path.rsplit(':').next() == Some(name));
        own.flat_map(|(_, members)| members).cloned().collect()
    }

    /// Returns the type before the dot, if it can be told.
    fn receiver(&mut self, finished: &[String]) -> Option<Option<String>> {
        let is_readable =
            |kind: &str| receiver::subjects(kind).iter().all(|it| self.is_in_source(it));
        let of_name = receiver::type_of_name(finished.first()?, &self.typed.memory, self.game);
        if let Some(kind) = of_name.filter(|kind| is_readable(kind)) {
            return Some(Some(kind));
        }
        if let Some(known) = self.last_receiver.get(finished, &self.typed.memory) {
            return Some(known);
        }
        let (typed, texts) = (self.typed.clone(), finished.to_vec());
        let told =
            self.builder.call(move |it, deadline| receiver::ask(it, &typed, &texts, deadline))?;
        let kind = match told {
            Some((short, asking)) if !is_readable(&short) && receiver::lacks_paths(&short) => {
                let in_full = crate::codegen::memory::with_full_paths(asking.file.clone(), &short);
                receiver::type_in(
                    &self.builder.call(move |it, deadline| it.errors_of(&in_full, deadline))?,
                )
            }
            told => told.map(|(kind, _)| kind),
        };
        self.last_receiver.set(finished, &self.typed.memory, kind.clone());
        Some(kind)
    }

    fn names(&mut self, declared: &[&str]) -> Option<Vec<Completion>> {
        let (game, memory) = (self.game, self.typed.memory.clone());
        let plain = |kind: &'static str| move |name: &str| Completion::new(name, kind, "", "");
        let mut all: Vec<Completion> = declared.iter().copied().map(plain("variable")).collect();
        let variable = |name: &str, kind, doc| {
            Completion::new(name, "variable", format!("{name}: {}", short_type_name(kind)), doc)
        };
        all.extend(memory.readable().map(|(name, known)| variable(name, &known.type_name, "")));
        all.extend(memory.places.iter().map(|(name, place)| {
            Completion::new(name, "variable", format!("{name} = {}", place.typed), "")
        }));
        all.extend(
            game.names.iter().map(|name| variable(&name.name, &name.type_name, name.summary)),
        );
        all.extend(memory.definitions.iter().filter_map(|item| {
            let kind = match item.kind {
                Kind::Impl | Kind::Glob => return None,
                Kind::Macro => "macro",
                Kind::Type | Kind::Import => "type",
                _ if item.title.starts_with("fn") => "function",
                _ => "constant",
            };
            Some(Completion::new(item.key.trim_end_matches('!'), kind, &item.title, ""))
        }));
        let globs = memory.definitions.globs.iter().filter_map(|it| it.key.strip_suffix("::*"));
        for module in globs.chain([docs::PRELUDES]) {
            let path = module.replace(' ', "");
            all.extend(self.listing(path.trim_start_matches(':'), Origin::Typed, "")?.members);
        }
        let by_case = |name: &str| {
            plain(if name.starts_with(char::is_uppercase) { "type" } else { "function" })(name)
        };
        all.extend(STD_NAMES.split(' ').map(by_case));
        all.extend(STD_MACROS.split(' ').map(plain("macro")));
        all.extend(sideline_common::text::syntax::keywords().map(plain("keyword")));
        all.extend(game.record.externs.iter().map(|stamped| stamped.name).map(plain("module")));
        all.retain(|item| !item.label.starts_with(crate::codegen::RESERVED_PREFIX));
        Some(all)
    }
}

/// Lists a type's fields, variants and methods for `:doc`.
fn members_of(members: &[Completion]) -> String {
    const MOST: usize = 40;
    let section = |(kinds, title): (&[&str], &str)| {
        let all = Vec::from_iter(members.iter().filter(|it| kinds.contains(&&*it.kind)));
        let rows = all
            .iter()
            .take(MOST)
            .map(|it| format!("\n  {}", if it.detail.is_empty() { &it.label } else { &it.detail }));
        let more = (all.len() > MOST).then(|| format!("\n  and {} more", all.len() - MOST));
        (!all.is_empty()).then(|| format!("\n\n{title}{}", String::from_iter(rows.chain(more))))
    };
    let sections = [
        (&["field"][..], "Fields"),
        (&["variant"], "Variants"),
        (&["function", "method"], "Methods"),
    ];
    sections.into_iter().filter_map(section).collect()
}
