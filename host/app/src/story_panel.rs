//! The story's front end in the window.

use std::collections::HashMap;

use eframe::egui::{Button, Color32, Event, Frame, Panel, RichText, ScrollArea, Slider, Ui};
use sideline::{Context, Errand};
use sideline_demo_game::Game;
use sideline_story::{Action, Attachment, FieldKind, Form, Group, Input, Saves, Update};

const SLOT: &str = "quick";

pub struct StoryPanel {
    saves: Saves,
    errand: Option<Errand>,
    /// The result of the player's last action in this panel, and the update that was shown at the
    /// time.
    notice: Option<(Result<String, String>, Update)>,
    /// The values in the form, keyed by field name.
    values: HashMap<String, String>,
}

impl StoryPanel {
    pub fn new(saves: Saves) -> Self {
        Self { saves, errand: None, notice: None, values: HashMap::new() }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut Context<'_, Game>) {
        if let Some(errand) = self.errand.take_if(|errand| errand.is_ready()) {
            self.notice = Some((errand.finish(cx), cx.game.story.update()));
        }
        let update = cx.game.story.update();
        self.notice.take_if(|(_, shown)| *shown != update);
        let (accent, is_ready) = (accent_of(&cx.game.host.template), !cx.game.host.is_loading);
        let fill = ui.visuals().panel_fill.lerp_to_gamma(accent, 0.12);
        let panel = Panel::right("story").exact_size(270.0).resizable(false);
        let chosen = panel.frame(Frame::new().fill(fill).inner_margin(12)).show(ui, |ui| {
            let visuals = ui.visuals_mut();
            visuals.override_text_color = Some(visuals.strong_text_color().gamma_multiply(0.85));
            Panel::bottom("saves")
                .frame(Frame::new().inner_margin([0, 4]))
                .show(ui, |ui| self.save_buttons(ui, cx));
            let scene = |ui: &mut Ui| self.scene(ui, &update, accent);
            ScrollArea::vertical().auto_shrink(false).show(ui, scene).inner
        });
        if let Some(action) = chosen.inner.or_else(|| pressed(ui, &update)).filter(|_| is_ready) {
            let fields = update.form_of(&action.id).into_iter().flat_map(|form| &form.fields);
            let input = fields.fold(Input::action(&action.id), |input, field| {
                input.with(&field.name, self.values.get(&field.name).map_or("", String::as_str))
            });
            self.notice = cx
                .game
                .story
                .send(input)
                .err()
                .map(|error| (Err(error.to_string()), update.clone()));
        }
    }

    fn save_buttons(&mut self, ui: &mut Ui, cx: &mut Context<'_, Game>) {
        match &self.notice {
            Some((Ok(text), _)) => _ = ui.weak(text),
            Some((Err(text), _)) => _ = ui.colored_label(ui.visuals().error_fg_color, text),
            None => {}
        }
        ui.horizontal(|ui| {
            let [saves, loads] = ["Save", "Load"]
                .map(|label| ui.add_enabled(self.errand.is_none(), Button::new(label)).clicked());
            let started = saves.then(|| self.saves.save(cx, SLOT));
            match started.or_else(|| loads.then(|| self.saves.load::<Game>(SLOT))) {
                Some(Ok(errand)) => self.errand = Some(errand),
                Some(Err(reason)) => self.notice = Some((Err(reason), cx.game.story.update())),
                None => {}
            }
        });
    }

    /// Shows the scene, and returns the action that was clicked.
    fn scene<'a>(
        &mut self,
        ui: &mut Ui,
        update: &'a Update,
        accent: Color32,
    ) -> Option<&'a Action> {
        if update.scene.is_empty() {
            ui.weak("The story starts when its modules are built.");
            return None;
        }
        ui.heading(RichText::new(&update.title).color(accent));
        for attachment in &update.attachments {
            if let Attachment::Data { value, .. } = attachment {
                ui.weak(value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            }
        }
        ui.separator();
        ui.label(&update.description);
        let mut clicked = None;
        for group in &update.groups {
            ui.add_space(6.0);
            if group.name != Group::DEFAULT {
                ui.weak(&group.name);
            }
            for action in &group.actions {
                update.form_of(&action.id).inspect(|form| self.form(ui, form));
                let key = action.hotkey.map(String::from).unwrap_or_default();
                let button = Button::new(&action.label).shortcut_text(key);
                if ui.add(button.min_size([ui.available_width(), 22.0].into())).clicked() {
                    clicked = Some(action);
                }
            }
        }
        // Messages go below the buttons, so that the buttons do not move away from the mouse.
        ui.add_space(6.0);
        update.messages.iter().for_each(|message| _ = ui.strong(message));
        clicked
    }

    fn form(&mut self, ui: &mut Ui, form: &Form) {
        for field in &form.fields {
            let value = self.values.entry(field.name.clone()).or_default();
            match &field.kind {
                FieldKind::Choice(options) => {
                    if options.iter().all(|(option, _)| option != value) {
                        *value = options.first().cloned().unwrap_or_default().0;
                    }
                    for (option, label) in options {
                        ui.radio_value(value, option.clone(), label);
                    }
                }
                FieldKind::Number(range) => {
                    let mut number = value.parse().unwrap_or(*range.start());
                    ui.add(Slider::new(&mut number, range.clone()).text(&field.label));
                    *value = number.to_string();
                }
                _ => {
                    let label = ui.label(&field.label);
                    ui.text_edit_singleline(value).labelled_by(label.id);
                }
            }
        }
    }
}

fn accent_of(template: &str) -> Color32 {
    match template {
        "shop" => Color32::from_rgb(0xd9, 0x9a, 0x2b),
        "dialogue" => Color32::from_rgb(0xe0, 0x70, 0xa0),
        "battle" => Color32::from_rgb(0xe5, 0x53, 0x3d),
        "calendar" => Color32::from_rgb(0x9a, 0x80, 0xf0),
        "cutscene" => Color32::GRAY,
        _ => Color32::from_rgb(0x3f, 0xa0, 0xe8),
    }
}

/// The action whose hotkey was typed, unless the console or a form has the keyboard.
fn pressed<'a>(ui: &Ui, update: &'a Update) -> Option<&'a Action> {
    if ui.ctx().egui_wants_keyboard_input() {
        return None;
    }
    let typed = |key: char| Event::Text(key.into());
    let is_typed = |key| ui.input(|input| input.events.contains(&typed(key)));
    update.actions().find(|action| action.hotkey.is_some_and(is_typed))
}
