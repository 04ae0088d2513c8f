//! What an input means in each context but the battle.

use sideline_story::{Story, StoryError, Turn};

use super::{DAY, FULL_HEALTH, GOLD, HEALTH, PACK, QUEST_TAKEN, Tables};

const ADVANCE: u32 = 25;

pub fn define(story: &Story, tables: &Tables) {
    let tables = tables.clone();
    story.define_context("roam", roam);
    story.define_context("dialogue", dialogue);
    story.define_context("shop", move |turn| shop(turn, &tables));
    story.define_context("calendar", calendar);
    story.define_context("cutscene", cutscene);
}

fn roam(turn: &mut Turn) -> Result<(), StoryError> {
    match turn.action() {
        Some("search") if turn.flag("searched") => turn.say("There is nothing left."),
        Some("search") => {
            turn.set_flag("searched", true);
            earn(turn, 3)?;
            turn.revisit();
        }
        _ => turn.follow()?,
    }
    Ok(())
}

fn dialogue(turn: &mut Turn) -> Result<(), StoryError> {
    if turn.action() != Some("accept") {
        return turn.follow();
    }
    turn.set_flag(QUEST_TAKEN, true);
    turn.say("“Take this, and see the smith first.”");
    turn.go_back();
    earn(turn, ADVANCE)
}

/// Handles input in a shop. The shop's form has already checked that the item is for sale there.
fn shop(turn: &mut Turn, tables: &Tables) -> Result<(), StoryError> {
    if turn.action() != Some("buy") {
        return turn.follow();
    }
    let params = turn.params();
    let (id, count): (String, u32) = (params.get("item")?, params.get("count")?);
    let (item, gold) = (tables.items.get(&id)?, turn.get(GOLD)?);
    let cost = params.get::<u32>(&format!("price of {id}"))?.saturating_mul(count);
    let left =
        gold.checked_sub(cost).ok_or(format!("that costs {cost} gold, and you have {gold}"))?;
    turn.set(GOLD, left);
    turn.change(PACK, |pack| {
        let held = pack.entry(id).or_default();
        *held = held.saturating_add(count);
    })?;
    turn.say(format_args!("You buy {count} × {} for {cost} gold.", item.name));
    turn.revisit();
    Ok(())
}

fn calendar(turn: &mut Turn) -> Result<(), StoryError> {
    if turn.action() != Some("sleep") {
        return turn.follow();
    }
    let day = turn.get(DAY)?.saturating_add(1);
    turn.set(DAY, day);
    turn.set(HEALTH, FULL_HEALTH);
    turn.say(format_args!("You wake rested on day {day}."));
    turn.go_back();
    Ok(())
}

fn cutscene(turn: &mut Turn) -> Result<(), StoryError> {
    match (turn.action(), turn.event()) {
        (Some("skip"), _) | (_, Some("end")) => turn.visit("square"),
        _ => turn.follow()?,
    }
    Ok(())
}

pub fn earn(turn: &mut Turn, amount: u32) -> Result<(), StoryError> {
    turn.say(format_args!("You get {amount} gold."));
    turn.change(GOLD, |gold| *gold = gold.saturating_add(amount))
}
