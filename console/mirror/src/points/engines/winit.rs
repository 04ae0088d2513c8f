//! winit: the top of `about_to_wait`, or of the closure that older versions run.

use syn::ImplItem;

use super::{Node, Placement, first_parameter, named};
use crate::points::Code;
use crate::source::{last_name, start};

const METHOD: &str = "about_to_wait";
const TRAIT: &str = "ApplicationHandler";

pub fn find(node: &Node<'_>, engine: &str) -> Option<Placement> {
    match node {
        Node::Method { of_trait: TRAIT, signature, body } if signature.ident == METHOD => {
            let (name, extra) = named(first_parameter(signature)?)?;
            let mut placement = Placement { extra, ..Placement::at_top_of(body) };
            placement.plain.after += &stay_awake(&name, engine);
            Some(placement)
        }
        Node::Impl(block) if last_name(&block.trait_.as_ref()?.0) == TRAIT => {
            let is_method =
                |it: &ImplItem| matches!(it, ImplItem::Fn(it) if it.sig.ident == METHOD);
            let at = start(block.brace_token.span.close());
            let head = format!(
                " fn {METHOD}(&mut self, event_loop: &{engine}::event_loop::ActiveEventLoop) {{"
            );
            let closing = stay_awake("event_loop", engine) + "} ";
            let placement = Placement::new(at, at, Code::statement().between(&head, &closing));
            (!block.items.iter().any(is_method))
                .then_some(Placement { own_local: Some("self"), ..placement })
        }
        Node::Closure { callee: "run" | "run_return" | "run_on_demand", closure } => {
            // Before 0.29, the closure also gets the control flow.
            let event = closure.inputs.first().filter(|_| matches!(closure.inputs.len(), 2 | 3))?;
            let ((event, extra), is_old) = (named(event)?, closure.inputs.len() == 3);
            let turn = if is_old { "MainEventsCleared" } else { "AboutToWait" };
            let mut placement = Placement { extra, ..Placement::at_top_of_body(&closure.body) };
            let Code { before, after, .. } = &mut placement.plain;
            let condition = format!(" if let {engine}::event::Event::{turn} = {event} {{");
            before.insert_str(0, &condition);
            *after += "} ";
            Some(placement)
        }
        _ => None,
    }
}

/// Returns statements that limit the loop's sleep. Nothing can wake it without an event of the
/// game's own type, and a line would have to wait for the player.
fn stay_awake(event_loop: &str, engine: &str) -> String {
    let flow = format!("{engine}::event_loop::ControlFlow");
    format!(
        "let __sideline_loop = {event_loop}; \
         if __sideline_loop.control_flow() == {flow}::WaitUntil(__sideline::last_alarm()) {{ \
         __sideline_loop.set_control_flow({flow}::Wait); }} \
         let __sideline_alarm = __sideline::OnDrop(|| if __sideline_loop.control_flow() == {flow}::Wait {{ \
         __sideline_loop.set_control_flow({flow}::WaitUntil(__sideline::next_alarm())); }}); "
    )
}
