//! The demo's window with its console, driven through egui without a display.

use eframe::egui::accesskit::Role;
use eframe::egui::{Event, ImeEvent, Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use sideline::Options;
use sideline_demo::{Screen, furnish};
use sideline_demo_game::{Game, Kind};
use sideline_harness::processes::wait_for;

type Window = Harness<'static, Screen>;

fn type_text(window: &mut Window, text: &str) {
    window.event(Event::Text(text.into()));
    window.step();
}

fn press(window: &mut Window, key: Key) {
    window.key_press(key);
    window.run_steps(2);
}

fn prompt(window: &Window) -> String {
    window.get_by_role(Role::MultilineTextInput).value().unwrap()
}

#[track_caller]
fn wait_for_row(window: &mut Window, text: &str) {
    wait_for(|| {
        window.step();
        window.query_all_by_label_contains(text).next().map(drop)
    });
}

/// This is a single test, because a process can have only one console.
#[test]
fn a_session_in_the_window() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::default().cache_dir(folder.path().join("cache")).data_dir(folder.path());
    let mut console = sideline::console!(Game, options = options);
    let saves = sideline_story::Saves::new(folder.path().join("saves"));
    let game = furnish(&mut console, &saves);
    let builder = Harness::builder().allow_missing_glyphs().with_size([1000.0, 800.0]);
    let window = &mut builder.build_ui_state(
        |ui, screen: &mut Screen| screen.frame(ui),
        Screen::new(console, game, saves),
    );

    a_line_changes_the_game(window);
    keys_of_one_frame_keep_their_order(window);
    an_open_bracket_or_shift_enter_adds_a_row(window);
    up_and_down_browse_the_history(window);
    the_toggle_is_not_typed(window);
    an_error_shows_before_enter(window);
    completions_are_listed_and_accepted(window);
    an_input_method_keeps_its_keys(window);
    output_keeps_the_newest_row_in_view(window);
    a_tall_prompt_leaves_the_panel_as_it_was(window);
    the_history_is_searched_and_hinted(window);
    a_suggestion_is_applied(window);
    a_value_folds(window);
    the_toolbar_fits_a_narrow_window(window);
    a_number_is_found_dragged_undone_and_typed(window);
    the_tree_opens_and_has_a_control_for_each_type(window);
    a_tweak_and_a_bind_work_with_the_console_closed(window);
    a_held_key_counts_once_and_cmd_fires_no_bind(window);
    ctrl_c_drops_a_line_that_is_being_built(window);
    odd_numbers_are_painted_without_harm(window);
    a_view_that_fills_the_window_keeps_the_keys(window);
}

fn a_line_changes_the_game(window: &mut Window) {
    type_text(window, r#"scene["Bomb37"].translate(Vec2::X * 2.0).position"#);
    press(window, Key::Enter);
    wait_for_row(window, "Vec2(5.5, 0.75)");
    assert_eq!(window.state().game.scene["Bomb37"].position.x, 5.5);
    type_text(window, "nope");
    press(window, Key::Enter);
    wait_for_row(window, "error[E0425]");
}

fn keys_of_one_frame_keep_their_order(window: &mut Window) {
    let enter = || Event::Key {
        key: Key::Enter,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    let events =
        [Event::Text("score = 20;".into()), enter(), Event::Text("score * 101".into()), enter()];
    window.input_mut().events.extend(events);
    wait_for_row(window, "2020");
}

fn an_open_bracket_or_shift_enter_adds_a_row(window: &mut Window) {
    type_text(window, "[1000,");
    press(window, Key::Enter);
    type_text(window, "2000]");
    window.key_press_modifiers(Modifiers::SHIFT, Key::Enter);
    type_text(window, "[1] + 7");
    assert_eq!(prompt(window), "[1000,\n2000]\n[1] + 7");
    press(window, Key::Enter);
    wait_for_row(window, "2007");
}

fn up_and_down_browse_the_history(window: &mut Window) {
    type_text(window, "unsent");
    // The previous entry has three lines of source, which Up moves through first.
    (0..4).for_each(|_| press(window, Key::ArrowUp));
    assert_eq!(prompt(window), "score * 101");
    (0..2).for_each(|_| press(window, Key::ArrowDown));
    assert_eq!(prompt(window), "unsent");
}

fn the_toggle_is_not_typed(window: &mut Window) {
    type_text(window, "`");
    assert!(window.query_by_role(Role::MultilineTextInput).is_none());
    type_text(window, "`");
    type_text(window, "!");
    assert_eq!(prompt(window), "unsent!");
}

fn ctrl_c_drops_a_line_that_is_being_built(window: &mut Window) {
    window.state_mut().view.set_open(true);
    window.run_steps(3);
    let line = sideline::Request::Eval("score = 5; const _: () = loop {};".into());
    let pending = window.state_mut().console.submit(line);
    window.event(Event::Copy);
    let reply = wait_for(|| {
        window.step();
        pending.try_take()
    });
    assert_eq!(reply.status, sideline::Status::Interrupted);
}

fn a_view_that_fills_the_window_keeps_the_keys(window: &mut Window) {
    window.state_mut().view.fill_window();
    window.run_steps(3);
    press(window, Key::Escape);
    type_text(window, "heard");
    assert!(prompt(window).ends_with("heard"));
}

fn the_toolbar_fits_a_narrow_window(window: &mut Window) {
    for width in [260.0, 300.0, 340.0, 380.0, 1000.0] {
        window.set_size([width, 800.0].into());
        window.run_steps(3);
        let [errors, copy] = ["errors", "copy"].map(|label| window.get_by_label(label).rect());
        assert!(!errors.intersects(copy), "at {width}: {errors:?} and {copy:?}");
    }
}

fn odd_numbers_are_painted_without_harm(window: &mut Window) {
    for odd in [f32::NAN, f32::INFINITY, -1e30, -1.0, 0.0] {
        let Screen { game, console, .. } = window.state_mut();
        (game.render.zoom, game.render.exposure, game.render.clear_color.r) = (odd, odd, odd);
        for (at, object) in game.scene.iter_mut().enumerate() {
            *[
                &mut object.position.x,
                &mut object.radius,
                &mut object.rotation,
                &mut object.color.a,
            ][at % 4] = odd;
        }
        console.draw().circle([0.0, 0.0], odd);
        console.draw().text([odd, 0.0], "far");
        console.draw().arrow([0.0, 0.0], [odd, odd]);
        window.step();
        let meshes = window.ctx.tessellate(window.output().shapes.clone(), 1.0);
        assert!(!meshes.is_empty());
    }
}

fn an_error_shows_before_enter(window: &mut Window) {
    press(window, Key::Enter);
    type_text(window, r#"render.exposur; "a"#);
    type_text(window, "`");
    type_text(window, "\"");
    wait_for_row(window, "no field `exposur`");
    assert!(prompt(window).ends_with("a`\""));
    press(window, Key::Enter);
}

fn a_tall_prompt_leaves_the_panel_as_it_was(window: &mut Window) {
    let height = |window: &Window| window.get_by_role(Role::Splitter).rect().top();
    let before = height(window);
    for row in ["{", "{", "}}"] {
        type_text(window, row);
        press(window, Key::Enter);
    }
    assert_eq!(height(window), before);
}

fn completions_are_listed_and_accepted(window: &mut Window) {
    type_text(window, "render.");
    wait_for_row(window, "zoom: f32");
    type_text(window, "z");
    press(window, Key::Tab);
    type_text(window, r#" = scene["Bomb3"#);
    wait_for_row(window, "Bomb38");
    press(window, Key::ArrowDown);
    press(window, Key::Enter);
    type_text(window, r#""].rad"#);
    wait_for_row(window, "radius: f32");
    press(window, Key::Escape);
    type_text(window, "ius;");
    assert_eq!(prompt(window), r#"render.zoom = scene["Bomb36"].radius;"#);
    press(window, Key::Enter);
}

fn an_input_method_keeps_its_keys(window: &mut Window) {
    type_text(window, "\"");
    window.event(Event::Ime(ImeEvent::Preedit { text: "とう".into(), active_range_chars: None }));
    press(window, Key::ArrowUp);
    window.event(Event::Ime(ImeEvent::Commit("東".into())));
    window.step();
    type_text(window, "\"");
    assert_eq!(prompt(window), "\"東\"");
    press(window, Key::Enter);
}

fn output_keeps_the_newest_row_in_view(window: &mut Window) {
    window.run_steps(5);
    for number in 0..40 {
        log::error!("row {number}.");
        window.step();
    }
    window.run_steps(3);
    let prompt_top = window.get_by_role(Role::MultilineTextInput).rect().top();
    assert!(window.get_by_label_contains("row 39.").rect().bottom() < prompt_top);
}

#[track_caller]
fn enter(window: &mut Window, line: &str, awaited: &str) {
    type_text(window, line);
    press(window, Key::Enter);
    wait_for_row(window, awaited);
}

fn the_history_is_searched_and_hinted(window: &mut Window) {
    type_text(window, "score * ");
    press(window, Key::ArrowRight);
    assert_eq!(prompt(window), "score * 101");
    window.key_press_modifiers(Modifiers::CTRL, Key::U);
    window.key_press_modifiers(Modifiers::CTRL, Key::R);
    type_text(window, "= 2");
    press(window, Key::Enter);
    assert_eq!(prompt(window), "score = 20;");
    press(window, Key::Enter);
}

fn a_suggestion_is_applied(window: &mut Window) {
    enter(window, "render.exposur", "Alt+Enter");
    window.key_press_modifiers(Modifiers::ALT, Key::Enter);
    window.run_steps(2);
    assert_eq!(prompt(window), "render.exposure");
    press(window, Key::Enter);
}

fn a_value_folds(window: &mut Window) {
    enter(window, "inventory", "▸ Inventory");
    window.run_steps(3);
    window.get_by_label_contains("▸ Inventory").click();
    wait_for_row(window, "▸ launcher: Launcher");
    window.run_steps(2);
}

#[track_caller]
fn wait_until(window: &mut Window, holds: impl Fn(&Game) -> bool) {
    wait_for(|| {
        window.step();
        holds(&window.state().game).then_some(())
    });
}

#[track_caller]
fn click(window: &mut Window, label: &str) {
    wait_for(|| {
        window.step();
        window.query_by_label(label).map(drop)
    });
    window.run_steps(3);
    window.get_by_label(label).click();
    window.run_steps(2);
}

fn a_number_is_found_dragged_undone_and_typed(window: &mut Window) {
    window.key_press_modifiers(Modifiers::CTRL, Key::I);
    window.run_steps(2);
    type_text(window, "expsr");
    wait_for_row(window, "render.exposure = 1.0");
    let start = window.get_by_label("render.exposure = 1.0").rect().center();
    window.hover_at(start);
    window.drag_at(start);
    for (distance, reached) in [(10.0, 1.0), (30.0, 1.2), (60.0, 1.5)] {
        window.hover_at(start + eframe::egui::vec2(distance, 0.0));
        wait_until(window, |game| game.render.exposure == reached);
    }
    window.drop_at(start + eframe::egui::vec2(60.0, 0.0));
    window.get_by_label("undo").click();
    wait_until(window, |game| game.render.exposure == 1.0);
    window.get_by_label("redo").click();
    wait_until(window, |game| game.render.exposure == 1.5);

    click(window, "render.exposure = 1.5");
    type_text(window, "inf");
    press(window, Key::Enter);
    wait_for_row(window, "render.exposure = inf");
    click(window, "reset render.exposure");
    wait_until(window, |game| game.render.exposure == 1.0);
    click(window, "copy render.exposure");
    assert_eq!(prompt(window), "render.exposure");
    window.key_press_modifiers(Modifiers::CTRL, Key::U);
}

fn the_tree_opens_and_has_a_control_for_each_type(window: &mut Window) {
    let search = |window: &mut Window, text: &str| {
        (0..2).for_each(|_| {
            window.key_press_modifiers(Modifiers::CTRL, Key::I);
            window.run_steps(2);
        });
        window.key_press_modifiers(Modifiers::COMMAND, Key::A);
        type_text(window, text);
    };
    search(window, "Bomb38");
    click(window, "open scene[\"Bomb38\"]");
    wait_for_row(window, "position.x = ");
    wait_for(|| {
        window.step();
        window.query_by_role(Role::ComboBox).map(|list| list.click())
    });
    click(window, "Crate");
    wait_until(window, |game| game.scene["Bomb38"].kind == Kind::Crate);

    window
        .get_all_by_role(Role::TextInput)
        .find(|it| {
            it.value().as_deref() == Some("Bomb38")
                && it.rect().width() < 250.0
                && it.rect().left() > 600.0
        })
        .unwrap()
        .click();
    window.run_steps(2);
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    type_text(window, "Box \"1\"");
    press(window, Key::Enter);
    wait_until(window, |game| game.scene.get("Box \"1\"").is_some());
    window.key_press_modifiers(Modifiers::CTRL, Key::I);
    window.run_steps(2);
}

fn a_tweak_and_a_bind_work_with_the_console_closed(window: &mut Window) {
    enter(window, ":tweak render.wireframe", "It is number 1");
    enter(window, ":bind g score = 77;", ":bind g");
    press(window, Key::G);
    press(window, Key::F1);
    wait_for(|| {
        window.step();
        window.query_by_role(Role::CheckBox).map(|checkbox| checkbox.click())
    });
    wait_for(|| {
        window.step();
        window.state().game.render.wireframe.then_some(())
    });
    assert_ne!(window.state().game.score, 77);
    press(window, Key::G);
    window.get_by_label("unwatch render.wireframe").click();
    wait_for(|| {
        window.step();
        (window.state().game.score == 77 && window.state().console.pins().is_empty()).then_some(())
    });
}

fn a_held_key_counts_once_and_cmd_fires_no_bind(window: &mut Window) {
    // Returns whether the console is open after each key repeat.
    let hold = |window: &mut Window, key, modifiers, text: Option<&str>| {
        let event =
            |pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers };
        let open = [(); 4].map(|()| {
            window.input_mut().events.push(event(true));
            window.input_mut().events.extend(text.map(|text| Event::Text(text.into())));
            window.step();
            window.state().view.is_open()
        });
        window.input_mut().events.push(event(false));
        window.step();
        open
    };
    assert_eq!(hold(window, Key::F1, Modifiers::NONE, None), [true; 4]);
    assert_eq!(hold(window, Key::Backtick, Modifiers::NONE, Some("`")), [false; 4]);

    let finish = |window: &mut Window, line: &str| {
        let pending = window.state_mut().console.submit(sideline::Request::Eval(line.into()));
        wait_for(|| {
            window.step();
            pending.try_take()
        })
    };
    finish(window, ":bind s score += 1;");
    hold(window, Key::S, Modifiers::MAC_CMD | Modifiers::COMMAND, None);
    hold(window, Key::S, Modifiers::NONE, Some("s"));
    assert_eq!(finish(window, "score").value.as_deref(), Some("78"));
}
