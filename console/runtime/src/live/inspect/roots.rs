//! Answers a query: finds its roots, and has their rows written.

use std::collections::HashMap;
use std::task::Poll;
use std::time::{Duration, Instant};

use sideline_api::runtime::{Services, short_type_name};
use sideline_common::messages::project::BEVY_WORLD;
use sideline_common::text::command::{is_constant, split_range};

use super::ecs::{Outline, outline_lines};
use super::rows::{Heading, Known, PromptNames, Rows, titled, unwrapped};
use super::search::Search;
use crate::live::reflect::{Label, Names, Place, Reader, Value};
use crate::live::run::reflection::{Reflection, Root};
use crate::live::run::runner::Runner;
use crate::types::inspection::{Listing, NodeId, Query};

/// The first numbers in the ids of a Bevy world's nodes. A resource has its type after that, and a
/// component has its entity and its type.
const RESOURCES: u64 = u64::MAX;
const ENTITIES: u64 = u64::MAX - 1;

/// How long a world's outline is used. It is kept longer if making it takes long.
const OUTLINE_AGE: Duration = Duration::from_millis(500);
const OUTLINE_SHARE: u32 = 50;

/// How many components and resources a search looks into.
const MOST_SEARCHED: usize = 60;

pub struct Game<'a, State> {
    pub state: &'a mut State,
    pub services: &'a mut Services,
    pub runner: &'a mut Runner,
    pub reflection: &'a mut Reflection,
    pub known: &'a dyn Known,
}

#[derive(Default)]
pub struct Inspector {
    /// The game's own components and resources.
    ecs_types: Vec<String>,
    outline: Outline,
    outline_expires: Option<Instant>,
    /// The last search that has been finished, and what it has found.
    found: Option<(String, Vec<NodeId>)>,
}

/// A name at the prompt.
struct Top<'a> {
    label: String,
    value: Option<(Value<'a>, Place)>,
    type_name: &'static str,
}

impl Inspector {
    pub fn new(ecs_types: Vec<String>) -> Self {
        Self { ecs_types, ..Self::default() }
    }

    pub fn list<State: 'static>(
        &mut self,
        query: &Query,
        game: &mut Game<'_, State>,
    ) -> Result<Listing, String> {
        let mut rows = Rows::new(query);
        if let Some(tweak) = &query.tweak {
            list_tweak(tweak, &mut rows, game)?;
        } else if let Poll::Ready(roots) = game.reflection.roots(game.state, game.runner) {
            if let Some(reason) = game.reflection.take_failure() {
                return Err(reason);
            }
            let has_world = roots.iter().any(|root| root.type_name == BEVY_WORLD);
            let is_searching = !query.search.trim().is_empty();
            if has_world {
                let is_shown =
                    is_searching || query.open.iter().any(|id| id.len() == 1 && id[0] >= ENTITIES);
                rows.listing.is_partial |= is_shown && self.update_outline(game)?.is_pending();
            }
            if is_searching {
                self.list_found(query.search.trim(), (&roots, has_world), &mut rows, game);
            } else {
                self.found = None;
                with_tops(&roots, game, |tops, names| {
                    tops.into_iter()
                        .zip(0..)
                        .for_each(|(top, at)| list_top(top, &[at], &mut rows, names));
                });
                has_world.then(|| self.list_world(&mut rows, game));
            }
        } else {
            rows.listing.is_partial = true;
        }
        rows.listing.is_partial |= game.reflection.update_spellings(game.runner);
        Ok(rows.listing)
    }

    fn list_found<State: 'static>(
        &mut self,
        text: &str,
        (roots, has_world): (&[Root], bool),
        rows: &mut Rows<'_>,
        game: &mut Game<'_, State>,
    ) {
        let known = self.found.take().filter(|(searched, _)| searched == text).map(|it| it.1);
        let mut is_partial = rows.listing.is_partial;
        let found = known.unwrap_or_else(|| {
            let mut search = Search::new(text);
            with_tops(roots, game, |tops, _| {
                let tops = Vec::from_iter(tops.into_iter().zip(0..));
                tops.iter()
                    .for_each(|(top, at)| search.offer(&top.label, [].into_iter(), || vec![*at]));
                search.walk(
                    tops.into_iter()
                        .filter_map(|(top, at)| Some((vec![at], top.label, top.value?.0)))
                        .collect(),
                );
            });
            is_partial |= has_world && self.search_world(&mut search, game);
            search.finish()
        });
        for id in &found {
            match id[..] {
                _ if !rows.is_next_in_view() && !rows.is_open(id) => rows.listing.total += 1,
                [ENTITIES, entity] => self.list_entity(entity, 0, rows, game),
                [RESOURCES, ..] => self.list_component(id, 2, None, rows, game),
                [ENTITIES, ..] => self.list_component(id, 3, None, rows, game),
                _ => with_tops(roots, game, |tops, names| {
                    tops.into_iter()
                        .nth(id[0] as usize)
                        .into_iter()
                        .for_each(|top| list_top(top, id, rows, names));
                }),
            }
        }
        rows.listing.is_partial |= is_partial;
        self.found = (!is_partial).then(|| (text.into(), found));
    }

    fn update_outline<State: 'static>(
        &mut self,
        game: &mut Game<'_, State>,
    ) -> Result<Poll<()>, String> {
        let began = Instant::now();
        if self.outline_expires.is_some_and(|end| began < end) {
            return Ok(Poll::Ready(()));
        }
        let (lines, mut failure) = (outline_lines(&self.ecs_types, game.reflection), String::new());
        if self.ecs_types.iter().any(|it| !game.reflection.has_spelled(it)) {
            return Ok(Poll::Pending);
        }
        for line in lines {
            let mut outline = None;
            let read = &mut |_: &Reflection, text: Value<'_>, _| {
                outline = text.content().text().map(Outline::read)
            };
            match game.reflection.read(
                (&line, "\"\""),
                (game.state, game.services, game.runner),
                read,
            ) {
                Poll::Pending => return Ok(Poll::Pending),
                Poll::Ready(Err(reason)) => failure = reason,
                Poll::Ready(Ok(())) => {
                    self.outline = outline.unwrap_or_default();
                    self.outline_expires =
                        Some(began + OUTLINE_AGE.max(began.elapsed() * OUTLINE_SHARE));
                    return Ok(Poll::Ready(()));
                }
            }
        }
        Err(format!("the world of this version of Bevy cannot be listed ({failure})"))
    }

    fn list_world<State: 'static>(&self, rows: &mut Rows<'_>, game: &mut Game<'_, State>) {
        rows.add_plain(
            Heading { id: vec![RESOURCES], depth: 0, label: "resources".into() },
            "",
            true,
        );
        for &id in self.outline.resources.iter().take_while({
            let is_open = rows.is_open(&vec![RESOURCES]);
            move |_| is_open
        }) {
            self.list_component(&[RESOURCES, id], 2, Some(1), rows, game);
        }
        rows.add_plain(
            Heading { id: vec![ENTITIES], depth: 0, label: "entities".into() },
            "",
            true,
        );
        if rows.is_open(&vec![ENTITIES]) {
            self.outline
                .children
                .get(&0)
                .into_iter()
                .flatten()
                .for_each(|&it| self.list_entity(it, 1, rows, game));
        }
    }

    fn list_entity<State: 'static>(
        &self,
        entity: u64,
        depth: usize,
        rows: &mut Rows<'_>,
        game: &mut Game<'_, State>,
    ) {
        let (id, components) = (vec![ENTITIES, entity], self.outline.components_of(entity));
        let is_open = rows.is_open(&id);
        rows.add(|| {
            let names =
                Vec::from_iter(components.iter().take(8).map(|id| &*self.outline.types[id].name));
            let label = self.outline.entities.get(&entity).map_or("gone", |it| &it.label).into();
            let (place, summary) = (Some(format!("Entity::from_bits({entity})")), names.join(", "));
            crate::types::inspection::Node {
                id,
                depth,
                label,
                summary,
                place,
                has_parts: true,
                type_name: "Entity".into(),
                ..Default::default()
            }
        });
        if is_open && depth < 64 {
            components.iter().for_each(|&it| {
                self.list_component(&[ENTITIES, entity, it], 3, Some(depth + 1), rows, game)
            });
            self.outline
                .children
                .get(&entity)
                .into_iter()
                .flatten()
                .for_each(|&it| self.list_entity(it, depth + 1, rows, game));
        }
    }

    /// The first `length` numbers of the id are those of a component or a resource. Without a depth, the
    /// node is one that a search has found.
    fn list_component<State: 'static>(
        &self,
        id: &[u64],
        length: usize,
        depth: Option<usize>,
        rows: &mut Rows<'_>,
        game: &mut Game<'_, State>,
    ) {
        let (entity, kind) = ((length == 3).then(|| id[1]), id[length - 1]);
        let Some(component) = self.outline.types.get(&kind) else { return };
        let owner =
            entity.and_then(|it| self.outline.entities.get(&it)).filter(|_| depth.is_none());
        let label =
            owner.map_or(component.name.clone(), |it| format!("{}.{}", it.label, component.name));
        let heading = Heading { id: id.into(), depth: depth.unwrap_or(0), label };
        if component.is_marker {
            return rows.add_plain(heading, "", false);
        }
        // Each type takes two compilations, so one of Bevy's own is only read when it is opened.
        let is_wanted = rows.is_open(&heading.id)
            || rows.is_next_in_view() && (component.is_own || depth.is_none());
        let found = is_wanted.then(|| self.outline.place(entity, kind, game.reflection)).flatten();
        let Some((mut place, like)) = found else {
            let is_private = is_wanted && !game.reflection.update_spellings(game.runner);
            rows.listing.is_partial |= is_wanted && !is_private;
            return rows.add_plain(heading, if is_private { "<private>" } else { "" }, true);
        };
        place.shown.clone_from(&heading.label);
        let (text, known) = (place.read.clone().unwrap_or_default(), game.known);
        let list = &mut |reflection: &Reflection, value: Value<'_>, _| {
            list_below(
                heading.clone(),
                (value, place.clone()),
                &id[length..],
                rows,
                &PromptNames(reflection, known),
            );
        };
        match game.reflection.read((&text, &like), (game.state, game.services, game.runner), list) {
            Poll::Ready(Ok(())) => {}
            Poll::Ready(Err(reason)) => rows.add_plain(heading, &reason, true),
            Poll::Pending => {
                rows.listing.is_partial = true;
                rows.add_plain(heading, "…", true);
            }
        }
    }

    /// Returns whether more will be found once more has been compiled.
    fn search_world<State: 'static>(
        &self,
        search: &mut Search,
        game: &mut Game<'_, State>,
    ) -> bool {
        let Outline { types, resources, entities, children, .. } = &self.outline;
        let mut all = Vec::from_iter(resources.iter().map(|&id| (None, id)));
        for &entity in children.values().flatten() {
            search.offer(&entities[&entity].label, [].into_iter(), || vec![ENTITIES, entity]);
            all.extend(self.outline.components_of(entity).iter().map(|&id| (Some(entity), id)));
        }
        // Of each type, it looks into the first, and into those of the entities that are asked for.
        all.sort_by_cached_key(|(entity, _)| {
            !entity.is_some_and(|it| search.narrows_to(&entities[&it].label))
        });
        let (mut is_partial, mut entered, mut total) = (false, HashMap::new(), 0);
        for (entity, kind) in all {
            let id = || entity.map_or(vec![RESOURCES, kind], |it| vec![ENTITIES, it, kind]);
            let owner = entity.map_or("", |it| &entities[&it].label);
            search.offer(&types[&kind].name, [owner].into_iter(), id);
            let is_named = search.narrows_to(owner);
            let (count, most) =
                (entered.entry(kind).or_insert(0), if is_named { MOST_SEARCHED } else { 1 });
            if (types[&kind].is_own || is_named && types[&kind].name == "Transform")
                // One type is compiled at a time, so that the next key's search is not queued behind many.
                && !is_partial && !types[&kind].is_marker
                && *count < most
                && total < MOST_SEARCHED
            {
                (*count, total) = (*count + 1, total + 1);
                let Some((place, like)) = self.outline.place(entity, kind, game.reflection) else {
                    is_partial |= game.reflection.update_spellings(game.runner);
                    continue;
                };
                let label = format!("{owner} {}", types[&kind].name);
                let walk = &mut |_: &Reflection, value: Value<'_>, _| {
                    search.walk(vec![(id(), label.clone(), value)])
                };
                let texts = (place.read.as_deref().unwrap_or_default(), &*like);
                is_partial |= game
                    .reflection
                    .read(texts, (game.state, game.services, game.runner), walk)
                    .is_pending();
            }
        }
        is_partial
    }
}

fn list_tweak<State: 'static>(
    tweak: &str,
    rows: &mut Rows<'_>,
    game: &mut Game<'_, State>,
) -> Result<(), String> {
    let ((text, range), known) = (split_range(tweak), game.known);
    rows.listing.range = range.map(|ends| ends.map(String::from));
    let may_be_constant = game.known.can_edit() && is_constant(text);
    let list = &mut |reflection: &Reflection, value: Value<'_>, is_assignable: bool| {
        rows.listing.is_constant = may_be_constant && !is_assignable;
        let is_assignable = is_assignable || may_be_constant && value.kind.is_plain;
        let (names, heading) = (
            &PromptNames(reflection, known),
            Heading { id: vec![0], depth: 0, label: String::new() },
        );
        rows.add_value(
            heading,
            (value, Place::new(text, text, is_assignable.then_some(text))),
            names,
        );
    };
    let read =
        game.reflection.read((text, text), (game.state, game.services, game.runner), list)?;
    rows.listing.is_partial |= read.is_pending();
    Ok(())
}

/// Calls `visit` with the locals, and with those fields of `self` that are names.
fn with_tops<State>(
    roots: &[Root],
    game: &Game<'_, State>,
    visit: impl FnOnce(Vec<Top<'_>>, &PromptNames<'_>),
) {
    let names = &PromptNames(game.reflection, game.known);
    let reader = roots
        .iter()
        .find_map(|root| root.layout.as_ref())
        .map(|(schema, _)| Reader::new(schema, false));
    let mut tops = Vec::new();
    for root @ Root { name, type_name, .. } in
        roots.iter().filter(|root| root.type_name != BEVY_WORLD)
    {
        let value = reader
            .as_ref()
            .zip(root.layout.as_ref())
            .map(|(reader, layout)| root.value(reader, layout.1));
        let place = root.place();
        let known = tops.len();
        for (at, part) in
            value.filter(|_| *name == "self").into_iter().flat_map(|it| it.parts(0).enumerate())
        {
            if let (Label::Field(field), Some(whole)) = (part.0, value)
                && names.is_field(&field.name)
            {
                tops.push(Top {
                    label: field.name.clone(),
                    value: Some((part.1, place.part(whole, at, part, names))),
                    type_name,
                });
            }
        }
        if tops.len() == known {
            tops.push(Top {
                label: name.to_string(),
                value: value.map(|it| (it, place)),
                type_name,
            });
        }
    }
    visit(tops, names);
}

fn list_top(
    Top { label, value, type_name }: Top<'_>,
    id: &[u64],
    rows: &mut Rows<'_>,
    names: &PromptNames<'_>,
) {
    let heading = Heading { id: id.into(), depth: 0, label };
    match value {
        Some(value) => list_below(heading, value, &id[1..], rows, names),
        None => rows.add_plain(heading, &format!("<{}>", short_type_name(type_name)), false),
    }
}

/// Lists the node at these positions below a value. If there are any, its label is its whole path.
fn list_below(
    mut heading: Heading,
    mut found: (Value<'_>, Place),
    positions: &[u64],
    rows: &mut Rows<'_>,
    names: &PromptNames<'_>,
) {
    for &at in positions {
        let (whole, place) = unwrapped(found.0, found.1, names);
        let Some(part) = whole.part(at as usize) else {
            return rows.add_plain(
                Heading { label: format!("{}…", place.shown), ..heading },
                "<gone>",
                false,
            );
        };
        found = (titled(at as usize, part).1, place.part(whole, at as usize, part, names));
        heading.label.clone_from(&found.1.shown);
    }
    rows.add_value(heading, found, names);
}
