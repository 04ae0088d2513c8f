//! The console in the game's window.

use bevy::input::InputSystems;
use bevy::prelude::*;
use bevy_egui::egui::{Id, LayerId, Ui, UiBuilder};
use bevy_egui::{EguiContexts, EguiPlugin, EguiPreUpdateSet, EguiPrimaryContextPass};

use crate::input::{self, Claim};
use crate::{Console, ConsoleView};

pub fn add_to(app: &mut App) {
    app.insert_non_send(ConsoleView::default());
    if !sideline::IS_ENABLED || !app.is_plugin_added::<WindowPlugin>() {
        return;
    }
    if !app.is_plugin_added::<EguiPlugin>() {
        app.add_plugins(EguiPlugin::default());
    }
    let after_egui =
        input::hold_back_keys.after(InputSystems).after(EguiPreUpdateSet::ProcessInput);
    app.init_resource::<Claim>()
        .add_systems(PreUpdate, (input::hold_back_clicks.before(InputSystems), after_egui))
        .add_systems(EguiPrimaryContextPass, show);
    crate::picking::add_to(app, EguiPreUpdateSet::ProcessInput);
}

fn show(
    mut contexts: EguiContexts,
    mut view: NonSendMut<ConsoleView>,
    console: Option<NonSendMut<Console>>,
    mut claim: ResMut<Claim>,
) {
    let (Ok(context), Some(mut console)) = (contexts.ctx_mut(), console) else { return };
    let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(context.content_rect());
    let mut ui = Ui::new(context.clone(), Id::new("sideline root"), whole);
    view.show(&mut ui, &mut *console);
    *claim = Claim { keyboard: view.has_focus(), pointer: view.has_pointer() };
}
