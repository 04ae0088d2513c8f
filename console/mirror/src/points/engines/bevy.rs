//! Bevy: a system that is added just before `App::run`, with `world` as its one local.

use syn::Expr;

use super::{Node, Placement, overlay_module};
use crate::points::Code;
use crate::source::start;

/// Any `.run()` may be the app's. rustc refuses the code at the others, which are then left out.
pub fn find(node: &Node<'_>, engine: &str) -> Option<Placement> {
    let Node::Expr { expr: Expr::MethodCall(call), .. } = node else { return None };
    if call.method != "run" || !call.args.is_empty() {
        return None;
    }
    let at = start(call.dot_token.span);
    let system = format!(
        ".add_systems({engine}::app::First, |mut world: &mut {engine}::ecs::world::World| {{"
    );
    let placement = Placement::new(at, at, Code::statement().between(&system, "})"));
    let overlay = Code {
        before:
            ".add_plugins(crate::__sideline_engine::plugin(|mut world| __sideline::turn({id}, &["
                .into(),
        after: "])))".into(),
        closing: String::new(),
    };
    let overlay = Some((overlay, overlay_module(sideline_templates::OVERLAY_BEVY, engine)));
    let prelude = Some(vec![String::new(), engine.into(), "prelude".into()]);
    Some(Placement { own_local: Some("world"), prelude, overlay, ..placement })
}
