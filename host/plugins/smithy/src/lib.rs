//! A story module: a forge next to the square, which sells items through a form.

use sideline_demo_game::prelude::*;
use sideline_demo_game::quest::Tables;
use sideline_prelude::*;

const MOST_AT_ONCE: i64 = 9;

#[derive(Default, PluginState)]
struct Smithy;

impl Plugin<Game> for Smithy {
    fn init(&mut self, cx: &mut Context<Game>) {
        let forge = Scene::new("forge", "The forge")
            .description("The smith looks up from her anvil. “What will it be?”")
            .template("smithy");
        Module::new("smithy").scene(forge).entrance("square", "forge").install(cx);

        let tables = cx.game.tables.clone();
        cx.events.on_hook("scene/enter/smithy", move |visit: &mut Event<Visit>| {
            show_wares(visit, &tables).unwrap_or_else(|error| visit.fail(error));
        });
    }

    fn on_unregister(&mut self, cx: &mut Context<Game>) {
        Module::uninstall(cx);
    }
}

/// The context `shop` does the selling, at the prices that were shown.
fn show_wares(visit: &mut Visit, tables: &Tables) -> Result<(), StoryError> {
    let (mut wares, mut buy) = (Vec::new(), Action::new("buy", "Buy").hotkey('b'));
    for id in &tables.shops.get("smithy")?.wares {
        let item = tables.items.get(id)?;
        wares.push((id.clone(), format!("{}, {} gold", item.name, item.price)));
        buy = buy.with(&format!("price of {id}"), item.price);
    }
    visit.enter("shop");
    if wares.is_empty() {
        return Ok(());
    }
    let form = Form::new("buy").field("item", "What", FieldKind::Choice(wares)).field(
        "count",
        "How many",
        FieldKind::Number(1..=MOST_AT_ONCE),
    );
    visit.viewpoint.offer_in("Trade", buy);
    visit.viewpoint.attach_form(form);
    Ok(())
}
