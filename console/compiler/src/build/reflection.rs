//! Answers the runtime's questions about the game's types: their layout, and how a line writes them.

use sideline_common::messages::project::{BEVY_WORLD, referent};
use sideline_common::messages::reply::{Completion, Reply};
use sideline_common::messages::schema::Schema;

use super::builder::{Builder, LineFailure};
use crate::codegen::type_paths::TypePaths;
use crate::codegen::{Adjustments, Generated, Purpose, Refusal, Typed};
use crate::game::Home;
use crate::rustc::{Artifact, Deadline, Failure, Urgency};
use crate::schema;

impl Builder {
    /// The first attempt also assigns to the places.
    pub(super) fn describe(
        &mut self,
        typed: &Typed,
        deadline: &mut Deadline<'_>,
    ) -> Result<Reply, LineFailure> {
        let attempts = self.prepare(typed, &Adjustments::default(), Urgency::Awaited, deadline)?;
        self.toolset.folder()?;
        let saved =
            attempts.iter().find_map(|it| serde_json::from_str(&self.index.saved(it)?.source).ok());
        let mut described = saved.ok_or(LineFailure::Empty);
        for (number, attempt) in attempts.iter().enumerate() {
            if matches!(described, Err(LineFailure::Empty | LineFailure::Errors(_))) {
                described = self.schema_of(attempt, number + 1 < attempts.len(), deadline);
            }
        }
        Ok(Reply { schema: Some(described?.into()), ..Reply::default() })
    }

    /// No variable of the user's may hide one of these names, since the runtime relies on their types.
    pub(super) fn describe_roots(
        &mut self,
        deadline: &mut Deadline<'_>,
    ) -> Result<Reply, LineFailure> {
        let game = &self.game;
        if let Some((_, known)) = self.roots.as_ref().filter(|(then, _)| *then == game.identity) {
            return Ok(known.clone());
        }
        let locals = game.names.iter().filter(|it| matches!(it.home, Home::Local(_)));
        let mut roots = Vec::from_iter(locals.map(|it| {
            let star = if referent(&it.name, &it.type_name, it.size).is_some() { "*" } else { "" };
            (&*it.name, &*it.type_name, format!("{star}r#{}, ", it.name))
        }));
        let whole =
            game.names.iter().find(|it| it.home == Home::Whole).map_or("", |it| &it.type_name);
        let has_self = game.point.as_ref().is_none_or(|point| point.receiver.is_some());
        roots.extend(has_self.then(|| ("self", whole, "*self, ".into())));
        // The inspector has a way of its own into an ECS.
        roots.retain(|(_, type_name, _)| !type_name.ends_with(BEVY_WORLD));
        let items = Some(
            roots.iter().map(|(name, ..)| Completion::new(*name, "variable", "", "")).collect(),
        );
        // With the unit, the tuple never has just one place, which would be tried for assigning first.
        let source = format!("({}(), (),)", String::from_iter(roots.into_iter().map(|it| it.2)));
        let typed =
            Typed { source, purpose: Purpose::Schema, allows_unsafe: true, ..Typed::default() };
        let reply = Reply { items, ..self.describe(&typed, deadline)? };
        self.roots = Some((self.game.identity, reply.clone()));
        Ok(reply)
    }

    fn schema_of(
        &mut self,
        attempt: &Generated,
        is_assignable: bool,
        deadline: &mut Deadline<'_>,
    ) -> Result<Schema, LineFailure> {
        let ir = match self.toolset.emit_ir(attempt, deadline) {
            Ok(ir) => ir,
            Err(Failure::Errors(errors)) => {
                return Err(LineFailure::Errors(self.translate_errors(attempt, &errors)?));
            }
            Err(Failure::Cancelled) => return Err(LineFailure::Cancelled),
            Err(Failure::Obstacle(obstacle)) => return Err(obstacle.into()),
        };
        let reason =
            "this toolchain does not describe its types in a way that the console can read".into();
        let schema =
            schema::read(&ir).ok_or(LineFailure::Refused(Refusal { reason, range: None }))?;
        let schema = Schema { is_assignable, ..schema };
        let source = serde_json::to_string(&schema).unwrap_or_default();
        self.index.save(attempt, &Artifact { source, ..Artifact::default() });
        Ok(schema)
    }

    pub(super) fn spell(
        &mut self,
        typed: &Typed,
        deadline: &mut Deadline<'_>,
    ) -> Result<Reply, LineFailure> {
        let paths = TypePaths::new(typed.source.lines(), &self.game);
        let errors = self.errors_of(&paths.probe, deadline).ok_or(LineFailure::Cancelled)?;
        let items =
            paths.found(&errors).map(|(path, spelled)| Completion::new(path, "type", spelled, ""));
        Ok(Reply { items: Some(items.collect()), ..Reply::default() })
    }
}
