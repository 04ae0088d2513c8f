//! The quest in the demo's window, driven through egui without a display.

use eframe::egui::{Event, Key};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use sideline::Options;
use sideline_demo::{Screen, furnish};
use sideline_demo_game::saves_in;
use sideline_harness::processes::wait_for;

type Window = Harness<'static, Screen>;

#[track_caller]
fn see(window: &mut Window, text: &str) {
    wait_for(|| {
        window.step();
        let is_ready = !window.state().game.host.is_loading;
        window.query_all_by_label_contains(text).next().filter(|_| is_ready).map(drop)
    });
}

#[track_caller]
fn click(window: &mut Window, label: &str) {
    see(window, label);
    window.run_steps(2);
    window.query_all_by_label_contains(label).last().unwrap().click();
    window.run_steps(2);
}

fn walks(window: &mut Window) -> bool {
    let place = |window: &Window| window.state().game.scene["player"].position;
    let before = place(window);
    window.key_down(Key::W);
    window.run_steps(3);
    window.key_up(Key::W);
    window.run_steps(2);
    place(window) != before
}

#[test]
fn talk_buy_fight_save_and_load() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::default().cache_dir(folder.path().join("cache")).data_dir(folder.path());
    let options = options.plugins_dir("../plugins").scripts_dir("../scripts");
    let mut console = sideline::console!(sideline_demo_game::Game, options = options);
    let saves = saves_in(Some(folder.path().into()));
    let game = furnish(&mut console, &saves);
    let mut screen = Screen::new(console, game, saves);
    screen.view.set_open(false);
    let builder = Harness::builder().allow_missing_glyphs().with_size([1000.0, 800.0]);
    let window = &mut builder.build_ui_state(|ui, screen: &mut Screen| screen.frame(ui), screen);

    assert!(walks(window));
    click(window, "Talk to Jane");
    assert!(!walks(window));
    click(window, "I will deal with it");
    click(window, "The forge");
    click(window, "Healing potion");
    click(window, "Buy");
    click(window, "Iron sword");
    click(window, "Buy");
    see(window, "5 gold · 20 health · 1 potion · 1 sword");
    click(window, "Buy");
    see(window, "that costs 20 gold, and you have 5");
    window.event(Event::Text("0".into()));
    click(window, "Go through the gate");
    click(window, "Attack");
    click(window, "Save");
    see(window, "Saved `quick`");
    click(window, "Run for the gate");
    click(window, "Load");
    see(window, "The ogre has 12 health");
    for action in ["Healing potion", "Attack", "Attack", "Skip"] {
        click(window, action);
    }
    see(window, "All is quiet");
}
