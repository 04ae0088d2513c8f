//! Finds completions and documentation for the text at the cursor. rustc reports the type before a
//! dot, and rustdoc lists the members of a type.

mod docs;
mod page;
mod receiver;

use std::rc::Rc;
use std::sync::Arc;

use sideline_api::runtime::short_type_name;
use sideline_common::messages::reply::Completion;
use sideline_common::messages::reply::{Reply, Status};
use sideline_common::text::cursor::{self, Cursor, cursor_at_end};

pub use self::docs::DocIndex;
use self::page::Page;
use crate::build::builder::Builder;
use crate::codegen::memory::Kind;
use crate::codegen::{Purpose, Typed};
use crate::rustc::Deadline;

const STD_NAMES: &str = "Box Default Err None Ok Option Result Some String Vec bool char drop f32 f64 i32 i64 std str u8 u32 u64 usize";
const STD_MACROS: &str =
    "assert assert_eq dbg eprintln format matches panic print println vec write";

/// Answers one request, on the building thread. Each step returns `None` if the request was
/// cancelled.
pub struct Completer<'a, 'p> {
    pub builder: &'a mut Builder,
    pub docs: &'a mut DocIndex,
    /// The typed text, which ends at the cursor.
    pub typed: &'a Typed,
    pub deadline: &'a mut Deadline<'p>,
}

impl Completer<'_, '_> {
    pub fn complete(&mut self) -> Option<Reply> {
        let (place, begun) = cursor_at_end(&self.typed.source);
        // For a member the whole text is compiled, with its items.
        let is_member = matches!(place, Cursor::Member { .. });
        let is_argument = matches!(place, Cursor::Argument { .. });
        let typed =
            &if is_member || is_argument { self.typed.clone() } else { self.with_own_items()? };
        let (builder, docs, deadline) = (&mut *self.builder, &mut *self.docs, &mut *self.deadline);
        let candidates = Completer { builder, docs, typed, deadline }.candidates(&place)?;
        Some(
            self.docs
                .report(Reply::offering(candidates, &typed.source, begun), &*self.builder.runtime),
        )
    }

    /// Returns the text with a memory that also has the items of the text's own finished
    /// statements.
    fn with_own_items(&mut self) -> Option<Typed> {
        let finished = Typed {
            source: cursor::finished_statements(&self.typed.source).into(),
            allows_unsafe: true,
            ..self.typed.clone()
        };
        let mut typed = self.typed.clone();
        if let Some(line) = self.builder.parse(&finished, self.deadline)?
            && let Some(definitions) = &line.effects.definitions
        {
            Arc::make_mut(&mut typed.memory).definitions = definitions.clone();
        }
        Some(typed)
    }

    /// Returns the reply to `:doc`, with the documentation as its value.
    pub fn document(&mut self) -> Option<Reply> {
        let source = &self.typed.source;
        let (place, name) = cursor_at_end(source);
        let found =
            self.candidates(&place)?.into_iter().find(|item| item.label == source[name.clone()]);
        let mut found = found.unwrap_or(Completion::new("", "type", "", ""));
        // A module's listing has only the first sentence of these docs, so the item's own page is
        // read.
        if ["type", "module"].contains(&&*found.kind)
            || found.doc.is_empty() && !matches!(place, Cursor::Member { .. })
        {
            found.doc = Some(self.page(source)?.doc.clone())
                .filter(|doc| !doc.is_empty())
                .unwrap_or(found.doc);
        }
        if found.kind == "type" {
            found.doc += &members_of(&*self.page(source)?);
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
        Some(self.docs.report(reply, &*self.builder.runtime))
    }

    fn candidates(&mut self, place: &Cursor<'_>) -> Option<Vec<Completion>> {
        match place {
            Cursor::Member { finished } => self.members(finished),
            Cursor::Path(path) => Some(
                self.page(path)?
                    .members
                    .iter()
                    .filter(|item| item.kind != "field")
                    .cloned()
                    .collect(),
            ),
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

    fn page(&mut self, path: &str) -> Option<Rc<Page>> {
        if !path
            .split("::")
            .all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '_'))
        {
            return Some(Rc::default());
        }
        let Builder { game, toolset, .. } = self.builder;
        self.docs.page(path, &self.typed.memory, game, toolset, self.deadline)
    }

    fn members(&mut self, finished: &[String]) -> Option<Vec<Completion>> {
        let Some(kind) = self.receiver(finished)? else { return Some(Vec::new()) };
        let fields = receiver::tuple_fields(&kind).into_iter().enumerate();
        let mut all: Vec<_> = fields
            .map(|(at, kind)| Completion::new(at.to_string(), "field", short_type_name(kind), ""))
            .collect();
        let mut subjects = receiver::subjects(&kind);
        if subjects.iter().any(|path| path.starts_with("sideline") && path.ends_with("::Actor")) {
            subjects.splice(..0, self.actor_traits()?);
        }
        for subject in subjects {
            all.extend(
                self.page(&subject)?
                    .members
                    .iter()
                    .filter(|item| ["field", "method"].contains(&&*item.kind))
                    .cloned(),
            );
        }
        Some(all)
    }

    /// Returns the traits in the prelude that extend `Actor`. They must be searched for, because a
    /// type's page shows no impls from crates that depend on the type's crate.
    fn actor_traits(&mut self) -> Option<Vec<String>> {
        let (game, mut found) = (self.builder.game.clone(), Vec::new());
        let Some(glob) = game.prelude_globs.first() else { return Some(found) };
        let prelude = self.page(docs::PRELUDES)?;
        for item in prelude.members.iter().filter(|item| item.detail.starts_with("trait ")) {
            let path = glob.replace(' ', "").trim_start_matches(':').replace('*', &item.label);
            found.extend(self.page(&path)?.extends_actor.then_some(path));
        }
        Some(found)
    }

    fn receiver(&mut self, finished: &[String]) -> Option<Option<String>> {
        let finished = finished.iter().map(|source| Typed {
            source: source.clone(),
            purpose: Purpose::Type,
            ..self.typed.clone()
        });
        for typed in finished {
            let Some(asking) = self.builder.parse(&typed, self.deadline)? else { continue };
            let Some(short) = receiver::type_in(&self.builder.errors_of(&asking, self.deadline)?)
            else {
                break;
            };
            if receiver::subjects(&short)
                .iter()
                .all(|path| path.contains("::") || !path.starts_with(char::is_uppercase))
            {
                return Some(Some(short));
            }
            let in_full = crate::codegen::memory::with_full_paths(asking.file.clone(), &short);
            return Some(receiver::type_in(&self.builder.errors_of(&in_full, self.deadline)?));
        }
        Some(None)
    }

    fn names(&mut self, declared: &[&str]) -> Option<Vec<Completion>> {
        let (game, memory) = (self.builder.game.clone(), &self.typed.memory);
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
            all.extend(
                self.page(module.replace(' ', "").trim_start_matches(':'))?.members.iter().cloned(),
            );
        }
        let by_case = |name: &str| {
            plain(if name.starts_with(char::is_uppercase) { "type" } else { "function" })(name)
        };
        all.extend(
            sideline_prelude::__SIDELINE_NAMES
                .iter()
                .copied()
                .chain(STD_NAMES.split(' '))
                .map(by_case),
        );
        all.extend(STD_MACROS.split(' ').map(plain("macro")));
        all.extend(sideline_common::text::syntax::keywords().map(plain("keyword")));
        all.extend(game.record.externs.iter().map(|stamped| stamped.name).map(plain("module")));
        all.retain(|item| !item.label.starts_with(crate::codegen::RESERVED_PREFIX));
        Some(all)
    }
}

/// Lists a type's fields, variants and methods for `:doc`.
fn members_of(page: &Page) -> String {
    const MOST: usize = 40;
    let section = |(kinds, title): (&[&str], &str)| {
        let all = Vec::from_iter(page.members.iter().filter(|it| kinds.contains(&&*it.kind)));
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
