//! A module of the story: a pedlar who is in the square only on even days.

use sideline_demo_game::prelude::*;
use sideline_demo_game::quest::Tables;
use sideline_prelude::*;

const VISITS: Key<u32> = Key::new("visitor/visits");

#[derive(Default, PluginState)]
struct Visitor;

impl Plugin<Game> for Visitor {
    fn init(&mut self, cx: &mut Context<Game>) {
        let stall = Scene::new("visitor", "The pedlar's cart").template("visitor");
        Module::new("visitor").scene(stall).entrance("square", "visitor").install(cx);

        cx.events.on_hook("scene/enter/*", |visit: &mut Event<Visit>| {
            if !is_in_town(visit) {
                visit.viewpoint.withdraw("visitor");
            }
        });
        let tables = cx.game.tables.clone();
        cx.events.on_hook("scene/enter/visitor", move |visit: &mut Event<Visit>| {
            greet(visit, &tables).unwrap_or_else(|error| visit.fail(error));
        });
    }

    fn on_unregister(&mut self, cx: &mut Context<Game>) {
        Module::uninstall(cx);
    }
}

fn is_in_town(visit: &Visit) -> bool {
    visit.get(DAY).is_ok_and(|day| day.is_multiple_of(2))
}

fn greet(visit: &mut Visit, tables: &Tables) -> Result<(), StoryError> {
    if !is_in_town(visit) {
        visit.say("The pedlar is on the road today.");
        visit.redirect("square");
        return Ok(());
    }
    visit.add_key(VISITS, 0);
    if visit.referrer.as_deref() != Some("visitor") {
        visit.change(VISITS, |visits| *visits += 1)?;
    }
    let greeting = if visit.get(VISITS)? > 1 { "“You again!”" } else { "“A new face!”" };
    visit.viewpoint.description = format!("{greeting} He has little, and it is dear.");
    visit.enter("shop");
    if let Some(id) = tables.shops.get("visitor")?.wares.first() {
        let item = tables.items.get(id)?;
        let buy = Action::new("buy", &format!("{}, {} gold", item.name, item.price));
        let buy = buy.with(&format!("price of {id}"), item.price);
        visit.viewpoint.offer_in("Trade", buy.with("item", id).with("count", 1));
    }
    Ok(())
}
