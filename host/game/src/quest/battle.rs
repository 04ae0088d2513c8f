//! A fight in rounds. Each round is a visit of its own.

use sideline_api::Events;
use sideline_story::{Action, Key, Story, StoryError, Turn, Visit};

use super::contexts::earn;
use super::{Enemy, FULL_HEALTH, HEALTH, OGRE_SLAIN, PACK, QUEST_TAKEN, Tables, on_visit};

const FOE: Key<Enemy> = Key::new("foe");
const FISTS: u32 = 2;

pub fn define(story: &Story, events: &Events, tables: &Tables) {
    let [for_visits, for_rounds] = [tables; 2].map(Tables::clone);
    on_visit(events, "battle", move |visit| face(visit, &for_visits));
    story.define_context("battle", move |turn| round(turn, &for_rounds));
}

fn face(visit: &mut Visit, tables: &Tables) -> Result<(), StoryError> {
    if !visit.flag(QUEST_TAKEN) {
        visit.say("The gate is barred. Jane may know why.");
        visit.redirect("square");
        return Ok(());
    }
    if visit.referrer.as_ref() != Some(&visit.scene.id) {
        visit.set(FOE, tables.enemies.copy(visit.params.text("enemy").unwrap_or("ogre"))?);
    }
    let foe = visit.get(FOE)?;
    visit.enter("battle");
    visit.viewpoint.description = format!("{} has {} health.", foe.name, foe.health);
    visit.viewpoint.withdraw(Action::BACK);
    visit.viewpoint.offer_in("Fight", Action::new("attack", "Attack"));
    for (id, count) in visit.get(PACK)?.into_iter().filter(|&(_, count)| count > 0) {
        if let Some(item) = tables.items.get(&id).ok().filter(|item| item.heals > 0) {
            let drink = Action::new(&format!("use-{id}"), &format!("{} ({count})", item.name));
            visit.viewpoint.offer_in("Fight", drink.with("item", id));
        }
    }
    visit.viewpoint.offer_in("Retreat", Action::new("flee", "Run for the gate").hotkey('0'));
    Ok(())
}

fn round(turn: &mut Turn, tables: &Tables) -> Result<(), StoryError> {
    let (mut foe, mut health) = (turn.get(FOE)?, turn.get(HEALTH)?);
    match turn.action().unwrap_or_default() {
        "attack" => {
            let pack = turn.get(PACK)?;
            let weapons = pack.keys().filter_map(|id| tables.items.get(id).ok());
            let damage = weapons.map(|item| item.damage).fold(FISTS, u32::max);
            foe.health = foe.health.saturating_sub(damage);
            turn.say(format_args!("You hit for {damage}."));
        }
        "flee" => {
            turn.go_back();
            return Ok(());
        }
        name if name.starts_with("use-") => {
            let id: String = turn.params().get("item")?;
            health = health.saturating_add(tables.items.get(&id)?.heals).min(FULL_HEALTH);
            turn.change(PACK, |pack| {
                pack.entry(id).and_modify(|count| *count = count.saturating_sub(1));
                pack.retain(|_, count| *count > 0);
            })?;
            turn.say("You feel better.");
        }
        _ => return turn.follow(),
    }
    if foe.health == 0 {
        turn.say(format_args!("{} falls.", foe.name));
        turn.set_flag(OGRE_SLAIN, true);
        turn.visit("feast");
        earn(turn, foe.reward)?;
    } else if health <= foe.damage {
        turn.say("All goes dark. Somebody drags you back to the square.");
        turn.visit("square");
        health = 1;
    } else {
        turn.say(format_args!("{} hits for {}.", foe.name, foe.damage));
        turn.revisit();
        health -= foe.damage;
    }
    turn.set(HEALTH, health);
    turn.set(FOE, foe);
    Ok(())
}
