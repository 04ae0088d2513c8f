//! eframe: the top of `App::ui` or `App::update`, or of the closure that stands in for them.

use super::{Node, Placement, first_parameter, named, overlay_module};
use crate::points::Code;

pub fn find(node: &Node<'_>, engine: &str) -> Option<Placement> {
    let (placement, parameter, is_ui) = match node {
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
    let (name, extra) = named(parameter)?;
    let context = if is_ui { format!("{name}.ctx()") } else { name };
    // eframe draws no frame unless it is asked to.
    let waker = format!(
        " __sideline::set_waker(|| {{ let it = {context}.clone(); move || it.request_repaint() }});"
    );
    let overlay = Code {
        before: " let __sideline_pass = crate::__sideline_engine::begin(__sideline::turn({id}, &["
            .into(),
        after: format!("]), {context}); if __sideline_pass.is_frozen {{ return; }} "),
        closing: String::new(),
    };
    let module = overlay_module(sideline_templates::OVERLAY_EFRAME, engine);
    let (plain, overlay) = (Code::statement().between(&waker, ""), overlay.between(&waker, ""));
    Some(Placement { plain, overlay: Some((overlay, module)), extra, ..placement })
}
