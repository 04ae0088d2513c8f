//! eframe: the top of `App::ui` or `App::update`, or of the closure that stands in for them.

use super::{Node, Placement, first_parameter, named};

pub fn find(node: &Node<'_>, engine: &str) -> Option<Placement> {
    let (mut placement, parameter, is_ui) = match node {
        Node::Method { of_trait: "App", signature, body } => {
            let is_ui = signature.ident == "ui";
            (is_ui || signature.ident == "update").then_some(())?;
            (Placement::at_top_of(body), first_parameter(signature)?, is_ui)
        }
        Node::Closure { callee: callee @ ("run_simple_native" | "run_ui_native"), closure } => {
            let first = closure.inputs.first()?;
            (Placement::at_top_of_body(&closure.body), first, *callee == "run_ui_native")
        }
        _ => return None,
    };
    let name;
    (name, placement.extra) = named(parameter)?;
    let context = if is_ui { format!("{name}.ctx()") } else { name };
    // eframe draws no frame unless it is asked to.
    let waker = format!(
        " __sideline::set_waker(|| {{ let context = {context}.clone(); move || context.request_repaint() }});"
    );
    let opening = placement.plain.before.split(" __sideline").next().unwrap_or_default().to_owned();
    placement.plain.before.insert_str(opening.len(), &waker);
    Some(placement)
}
