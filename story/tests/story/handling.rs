use std::cell::RefCell;
use std::rc::Rc;

use expect_test::expect;
use sideline_api::runtime::Services;
use sideline_api::{Context, Event, Events};
use sideline_story::*;

use crate::{offers, picture, village};

const GOLD: Key<u32> = Key::new("gold");

fn shop_with_a_form(events: &Events) -> Story {
    events.on_hook("scene/enter/shop", |visit: &mut Event<Visit>| {
        let wares = FieldKind::Choice(vec![("sword".into(), "Sword".into())]);
        let form =
            Form::new("buy").field("item", "What", wares).field("n", "", FieldKind::Number(1..=3));
        visit.enter("shop");
        visit.request(HostRequest::LoadTemplate("shop".into()));
        visit.viewpoint.offer_in("Trade", Action::new("buy", "Buy").hotkey('1'));
        visit.viewpoint.offer_in(
            Group::HIDDEN,
            Action::new("steal", "Steal").leads_to("well").with("loot", 7),
        );
        visit.viewpoint.attach_form(form);
    });
    village(events)
}

#[test]
fn an_update_is_json_without_the_hidden_actions() {
    let update = shop_with_a_form(&Events::default()).take("forge").unwrap();
    assert_eq!(offers(&update), "2:well 0:back 1:buy");
    assert_eq!(serde_json::from_str::<Update>(&update.to_string()).unwrap(), update);
    expect![[r#"{"context":"shop","scene":"forge","title":"Forge","description":"","template":"shop","groups":[{"name":"default","actions":[{"id":"well","label":"Well","hotkey":"2","leads_to":"well","params":{}},{"id":"back","label":"Back: Square","hotkey":"0","leads_to":null,"params":{}}]},{"name":"Trade","actions":[{"id":"buy","label":"Buy","hotkey":"1","leads_to":null,"params":{}}]}],"attachments":[{"kind":"form","action":"buy","fields":[{"name":"item","label":"What","kind":{"choice":[["sword","Sword"]]}},{"name":"n","label":"","kind":{"number":{"start":1,"end":3}}}]}],"messages":[],"requests":[{"load_template":"shop"}]}"#]].assert_eq(&update.to_string());
}

#[test]
fn only_an_offered_action_with_fitting_parameters_reaches_the_context() {
    let story = shop_with_a_form(&Events::default());
    story.define_context("shop", |turn| {
        turn.say(format!("{:?}", turn.params()));
        turn.follow().or(Ok(()))
    });
    story.take("forge").unwrap();
    let tries: [(&str, &[(&str, &str)]); 7] = [
        ("moon", &[]),
        ("buy", &[]),
        ("buy", &[("item", "axe")]),
        ("buy", &[("item", "sword"), ("n", "4")]),
        ("buy", &[("item", "sword"), ("m", "1")]),
        ("buy", &[("item", "sword")]),
        ("steal", &[("loot", "900")]),
    ];
    let answers = tries.map(|(action, params)| match story.take_with(action, params) {
        Ok(update) => update.messages.concat(),
        Err(error) => error.to_string(),
    });
    expect![[r#"
        `moon` is not offered here; take one of `well`, `back`, `buy`
        `buy` needs `item` to be one of `sword`
        `buy` needs `item` to be one of `sword`, not `axe`
        `buy` needs `n` to be a whole number from 1 to 3, not `4`
        `buy` takes no `m`, only `item`, `n`
        Params({"item": "sword", "n": "1"})
        Params({"loot": "7"})"#]]
    .assert_eq(&answers.join("\n"));
    assert_eq!(story.viewpoint().params.get("loot"), Ok(7));
}

#[test]
fn input_is_dropped_while_locked_or_busy() {
    let events = Events::default();
    let (story, seen) = (village(&events), Rc::new(RefCell::new(Vec::new())));
    let heard = seen.clone();
    events.on_hook("story/input/roam", move |turn: &mut Event<Turn>| {
        heard.borrow_mut().push(turn.take("well"))
    });
    story.lock();
    assert_eq!(story.take("forge"), Err(StoryError::Locked));
    story.unlock();
    assert_eq!(story.viewpoint().scene, "square");
    assert_eq!(story.take("forge").unwrap().scene, "forge");
    assert_eq!(*seen.borrow(), [Err(StoryError::Busy)]);
}

#[test]
fn a_turn_that_fails_or_panics_leaves_all_as_it_was() {
    let mut services = Services::default();
    let story = village(&services.events);
    story.set(GOLD, 5);
    story.define_context("roam", |turn| {
        let mut chance = fastrand::Rng::with_seed(turn.params().get("seed")?);
        for _ in 0..30 {
            let id = chance.choice(["square", "forge", "well", "new"]).unwrap();
            match chance.u8(..9) {
                0 => turn.set_flag(id, chance.bool()),
                1 => turn.set(GOLD, chance.u32(..)),
                2 => turn.remove_key(GOLD),
                3 => _ = turn.add_scene(Scene::new(id, "Again")),
                4 => _ = turn.remove_scene(id),
                5 => _ = turn.connect("well", id),
                6 => turn.enter("shop"),
                7 => turn.lock(),
                _ => turn.request(HostRequest::ShowLoadingScreen),
            }
        }
        match chance.u8(..4) {
            0 => return Err("no".into()),
            1 => panic!("oh"),
            2 => turn.enter("limbo"),
            _ => turn.visit("nowhere"),
        }
        Ok(())
    });
    services.deliver(&mut 0u32);
    services.events.on("story/update", |cx: &mut Context<u32>, _: &Event<Update>| *cx.game += 1);
    let (before, mut updates) = (picture(&story), 0u32);
    for seed in 0..200 {
        story.send(Input::event("anything").with("seed", seed)).unwrap_err();
        assert_eq!((picture(&story), story.get(GOLD)), (before.clone(), Ok(5)), "{seed}");
    }
    story.jump_to("well").unwrap();
    services.deliver(&mut updates);
    assert_eq!(updates, 1);
}

#[test]
fn a_hook_can_answer_in_the_place_of_the_context() {
    let events = Events::default();
    let story = village(&events);
    assert_eq!(
        story.send(Input::event("wave")),
        Err("`wave` means nothing in the context `roam`".into())
    );
    events.on_hook("story/input/*", |turn: &mut Event<Turn>| match turn.event() {
        Some("wave") => turn.finish(),
        _ => turn.fail("not now"),
    });
    assert!(story.send(Input::event("wave")).is_ok());
    assert_eq!(story.take("well"), Err("not now".into()));
}

#[test]
fn a_key_is_read_only_as_what_it_holds() {
    let story = village(&Events::default());
    story.add_key(GOLD, 3);
    story.add_key(GOLD, 9);
    assert_eq!(story.change(GOLD, |gold| std::mem::replace(gold, 4)), Ok(3));
    assert_eq!(story.get(Key::<u64>::new("gold")), Ok(4));
    let errors =
        ["gold", "golf"].map(|name| story.get(Key::<String>::new(name)).unwrap_err().to_string());
    expect![[r#"
        the key `gold` holds no `String` (invalid type: integer `4`, expected a string); read it as its own type, or set it anew
        there is no key `golf`; did you mean `gold`?"#]].assert_eq(&errors.join("\n"));
}
