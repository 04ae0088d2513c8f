//! The yard's script: its spawns, its triggers' functions, and dialogues that interrupt an actor.

use sideline_demo_game::prelude::*;
use sideline_prelude::*;

#[derive(Default, ScriptState)]
struct Yard;

impl Script<Game> for Yard {
    fn init(&mut self, cx: &mut Context<Game>) {
        let story = cx.game.story.clone();
        cx.events.on_hook("level/spawn/yard", move |level: &mut Event<Level>| {
            arrange(level, story.flag("ogre slain"));
        });
        cx.add_function("open_scene", Self::open_scene);
        cx.add_function("remark", Self::remark);
        cx.add_task("think", think);
        cx.add_task("chat", chat);
        cx.on("story/update", Self::interrupt);
    }

    /// The level starts it when it is loaded.
    async fn run() {
        if with_game(|game: &mut Game| game.story.flag("quest taken")) {
            return;
        }
        let jane = actor("jane");
        wait(1.0).await;
        if !jane.is_gone().await {
            jane.mutter("Over here! E talks, and Q looks.").await;
        }
    }
}

fn arrange(level: &mut Level, is_ogre_slain: bool) {
    if let Some(guard) = level.spawns.get_mut("guard") {
        guard.script = Some("patrol/quietly".into());
    }
    if is_ogre_slain {
        level.spawns.despawn("Bomb36");
        level.spawns["player"].position = vec2(7.0, -0.2);
        level.triggers.switch("snoring", false);
        level.triggers.switch("lair", false);
    }
}

impl Yard {
    /// The trigger is named after the story's scene.
    fn open_scene(&mut self, cx: &mut Context<Game>, fired: &Fired) {
        if let Err(error) = cx.game.story.take(&fired.trigger) {
            log::warn!("{error}");
        }
    }

    fn remark(&mut self, cx: &mut Context<Game>, fired: &Fired) {
        let thought = match &*fired.trigger {
            "snoring" => "Something is snoring out there.",
            _ => "It does not seem to like me.",
        };
        cx.start_task("think", thought);
    }

    fn interrupt(&mut self, cx: &mut Context<Game>, update: &Event<Update>) {
        for earlier in cx.tasks.named("yard/chat") {
            cx.tasks.kill(earlier);
        }
        if update.context == "dialogue" && cx.game.scene.get(&update.scene).is_some() {
            cx.start_task("chat", &update.scene);
        }
    }
}

async fn think(thought: String) {
    actor("player").mutter(thought).await;
}

/// Whatever the speaker was doing resumes when the lock is dropped.
async fn chat(name: String) {
    let speaker = actor(&name);
    let _lock = speaker.lock().await;
    with_game(|game: &mut Game| {
        let way = game.scene["player"].position - game.scene[&*name].position;
        game.scene[&*name].rotation = way.to_angle();
    });
    speaker.say("Yes?").await;
    until(|game: &Game| game.story.context() != "dialogue").await;
}
