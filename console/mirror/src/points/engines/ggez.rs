//! ggez: the top of `EventHandler::update`.

use super::{Node, Placement};

pub fn find(node: &Node<'_>, _engine: &str) -> Option<Placement> {
    match node {
        Node::Method { of_trait: "EventHandler", signature, body }
            if signature.ident == "update" =>
        {
            Some(Placement::at_top_of(body))
        }
        _ => None,
    }
}
