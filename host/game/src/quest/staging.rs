//! What every visit begins and ends with.

use sideline_api::Events;
use sideline_story::{HostRequest, StoryError, Visit};

use super::{DAY, GOLD, HEALTH, PACK, on_visit};

pub fn listen(events: &Events) {
    let roam = |visit: &mut Visit| {
        visit.enter("roam");
        Ok(())
    };
    on_visit(events, "*", roam).priority(100);
    on_visit(events, "*", stage).priority(-100);
}

/// Runs after the template's hooks have chosen the context. The host ignores a request for
/// something that it already has.
fn stage(visit: &mut Visit) -> Result<(), StoryError> {
    let context = visit.context();
    let level = if context == "battle" { "arena" } else { "yard" };
    let controls = if context == "roam" { "walk" } else { "menu" };
    for request in [
        HostRequest::ShowLoadingScreen,
        HostRequest::LoadLevel(level.into()),
        HostRequest::LoadTemplate(context),
        HostRequest::LoadControls(controls.into()),
        HostRequest::HideLoadingScreen,
    ] {
        visit.request(request);
    }
    let (day, gold, health) = (visit.get(DAY)?, visit.get(GOLD)?, visit.get(HEALTH)?);
    let mut status = format!("Day {day} · {gold} gold · {health} health");
    for (item, count) in visit.get(PACK)? {
        status += &format!(" · {count} {item}");
    }
    visit.viewpoint.attach("status", status);
    Ok(())
}
