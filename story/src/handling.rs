//! Turns an input into an update, as a transaction: if any part fails, every change is undone.

use std::collections::HashSet;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use sideline_api::runtime::watch::describe;

use crate::story::{Place, State};
use crate::{
    Action, Attachment, Group, Input, Params, Scene, Story, StoryError, Turn, Update, Viewpoint,
    Visit,
};

const MOST_REDIRECTS: usize = 32;
const LONGEST_TRAIL: usize = 64;

impl Story {
    /// Starts the story at the scene that the hook `story/start` chooses. Flags, keys and scenes
    /// are kept.
    pub fn start(&self) -> Result<Update, StoryError> {
        self.handle(Input::event("start"), |turn| {
            let place = &mut self.state_mut().place;
            (place.trail, place.viewpoint) = Default::default();
            place.context = self.0.first_context.clone();
            turn.go_back();
            Ok(())
        })
    }

    /// Takes one of the actions that are currently offered.
    pub fn take(&self, action: &str) -> Result<Update, StoryError> {
        self.send(Input::action(action))
    }

    /// Takes an action with parameters, as in `story.take_with("buy", &[("item", "sword")])`.
    pub fn take_with(&self, action: &str, params: &[(&str, &str)]) -> Result<Update, StoryError> {
        let with = |input: Input, (name, value): &(&str, &str)| input.with(name, value);
        self.send(params.iter().fold(Input::action(action), with))
    }

    /// Passes an input to the hook `story/input/CONTEXT`, and then to the active context. The
    /// resulting update is also published as the event `story/update`.
    pub fn send(&self, input: Input) -> Result<Update, StoryError> {
        self.handle(input, |turn| {
            if turn.input.is_action {
                self.validate_action(turn)?;
            }
            let context = self.context();
            self.0.events.try_hook(&format!("story/input/{context}"), turn)?;
            match turn.is_finished || turn.failure.is_some() {
                true => Ok(()),
                false => self.handler_of(&context)?(turn),
            }
        })
    }

    /// Visits any scene, whichever actions are offered, and without asking the context. Use it as a
    /// designer's tool, or to react to something in the game's world.
    pub fn jump_to(&self, scene: &str) -> Result<Update, StoryError> {
        self.handle(Input::event("jump"), |turn| {
            turn.visit(scene);
            Ok(())
        })
    }

    fn handle(
        &self,
        input: Input,
        decide: impl FnOnce(&mut Turn) -> Result<(), StoryError>,
    ) -> Result<Update, StoryError> {
        if self.0.is_busy.get() {
            return Err(StoryError::Busy);
        } else if self.is_locked() {
            return Err(StoryError::Locked);
        }
        let (before, mut turn) = (self.begin(), Turn::new(self, input));
        let ended = panic::catch_unwind(AssertUnwindSafe(|| {
            decide(&mut turn)?;
            self.travel(turn)
        }));
        self.end(before, matches!(ended, Ok(Ok(()))));
        ended.map_err(|payload| format!("a handler panicked: {}", describe(&*payload)))??;
        let update = self.update();
        self.0.events.publish("story/update", update.clone());
        Ok(update)
    }

    fn begin(&self) -> Place {
        let State { scenes, flags, keys, place } = &mut *self.state_mut();
        self.0.is_busy.set(true);
        scenes.begin();
        flags.begin();
        keys.begin();
        let before = place.clone();
        (place.messages, place.requests) = Default::default();
        before
    }

    fn end(&self, before: Place, keeps: bool) {
        let State { scenes, flags, keys, place } = &mut *self.state_mut();
        self.0.is_busy.set(false);
        scenes.end(keeps);
        flags.end(keeps);
        keys.end(keeps);
        if !keeps {
            *place = before;
        }
    }

    /// Checks that the action is offered, and completes its parameters.
    fn validate_action(&self, turn: &mut Turn) -> Result<(), StoryError> {
        let (viewpoint, input) = (self.state().place.viewpoint.clone(), &mut turn.input);
        let action = viewpoint.action(&input.name).ok_or_else(|| StoryError::NotOffered {
            action: input.name.clone(),
            offered: self.update().actions().map(|action| action.id.clone()).collect(),
        })?;
        if let Some(form) = Attachment::form_among(&viewpoint.attachments, &action.id) {
            form.check(&mut input.params)?;
        }
        input.params.0.extend(action.params.0.clone());
        turn.leads_to = action.leads_to.clone();
        Ok(())
    }

    /// Visits the turn's destination, and those that hooks redirect to.
    fn travel(&self, mut turn: Turn) -> Result<(), StoryError> {
        let (mut tried, mut arrival) = (Vec::new(), None);
        loop {
            turn.failure.take().map_or(Ok(()), Err)?;
            let Some(destination) = turn.destination.take() else { break };
            let is_loop = tried.contains(&destination) || tried.len() > MOST_REDIRECTS;
            tried.push(destination.clone());
            if is_loop {
                let scenes = tried.iter().map(|(scene, _)| &**scene);
                let chain = Vec::from_iter(scenes.filter(|id| *id != Action::BACK)).join(" → ");
                return Err(format!(
                    "the redirects go in a loop: {chain}; let one of these scenes stay"
                )
                .into());
            }
            let (id, params) = destination;
            if id == Action::BACK {
                self.choose_way_back(&mut turn)?;
                continue;
            }
            let (scene, trail) = (self.scene_to_visit(&id)?, self.trail_to(&id));
            let referrer =
                Some(self.state().place.viewpoint.scene.clone()).filter(|id| !id.is_empty());
            let viewpoint = self.first_view(&scene, &params, &trail);
            let hook = format!("scene/enter/{}", scene.template);
            let mut visit = Visit { referrer, scene, params, viewpoint, turn };
            self.0.events.try_hook(&hook, &mut visit)?;
            (turn, arrival) =
                (visit.turn, Some((Viewpoint { scene: id, ..visit.viewpoint }, trail)));
        }
        if let Some((mut viewpoint, trail)) = arrival {
            viewpoint.assign_hotkeys();
            let place = &mut self.state_mut().place;
            (place.viewpoint, place.trail) = (viewpoint.into(), trail);
        }
        Ok(())
    }

    fn scene_to_visit(&self, id: &str) -> Result<Arc<Scene>, StoryError> {
        if let Some(scene) = self.open_scene(id) {
            return Ok(scene);
        }
        let module = self.shared_scene(id)?.module.clone().unwrap_or_default();
        Err(format!(
            "`{id}` is of the module `{module}`, which is not running; enable or mend that"
        )
        .into())
    }

    fn choose_way_back(&self, turn: &mut Turn) -> Result<(), StoryError> {
        let nearest =
            self.state().place.trail.iter().rfind(|id| self.open_scene(id).is_some()).cloned();
        match nearest {
            Some(scene) => turn.visit(&scene),
            None => self.0.events.try_hook("story/start", turn)?,
        }
        match turn.destination.is_some() || turn.failure.is_some() {
            true => Ok(()),
            false => {
                Err("no starting scene was chosen; have a hook on `story/start` visit one".into())
            }
        }
    }

    /// Returns the history for a visit to `scene`. Returning to an earlier scene drops the history
    /// since then, so that going back repeatedly always ends.
    fn trail_to(&self, scene: &str) -> Vec<String> {
        let Place { trail, viewpoint, .. } = &self.state().place;
        let so_far = trail.iter().chain([&viewpoint.scene]).take_while(|id| *id != scene);
        let mut trail: Vec<String> =
            so_far.filter(|id| self.open_scene(id).is_some()).cloned().collect();
        trail.drain(..trail.len().saturating_sub(LONGEST_TRAIL));
        trail
    }

    fn first_view(&self, scene: &Scene, params: &Params, trail: &[String]) -> Viewpoint {
        let mut seen = HashSet::new();
        let ways = scene.connections.iter().filter(|way| seen.insert(&way.to)).filter_map(|way| {
            let title = &self.open_scene(&way.to)?.title;
            Some(Action::new(&way.to, way.label.as_ref().unwrap_or(title)).leads_to(&way.to))
        });
        let back = trail.last().and_then(|id| self.open_scene(id)).map(|before| {
            Action::new(Action::BACK, &format!("Back: {}", before.title)).hotkey('0')
        });
        Viewpoint {
            scene: scene.id.clone(),
            title: scene.title.clone(),
            description: scene.description.clone(),
            template: scene.template.clone(),
            params: params.clone(),
            groups: vec![
                Group { name: Group::DEFAULT.into(), actions: ways.chain(back).collect() },
                Group { name: Group::HIDDEN.into(), actions: Vec::new() },
            ],
            attachments: Vec::new(),
        }
    }
}
