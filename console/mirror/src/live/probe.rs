//! Turns the line of an `:at`, or the assignment of a `:const`, into a statement of the game.

use proc_macro2::{Group, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use serde::{Deserialize, Serialize};
use sideline_common::messages::edit::probe_id;
use sideline_common::text::limits::check_unfinished;
use syn::{Block, Stmt};

use super::guards::{CHECK, loop_bodies};
use crate::points::Row;
use crate::source::words;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    pub id: u64,
    pub place: ProbePlace,
    /// It has no line break, so that no row of the game moves.
    pub(crate) statement: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum ProbePlace {
    Before(Row),
    /// The end of a constant's path. The statement changes its value, which is `__sideline_it`.
    Constant(String),
}

impl Probe {
    /// `source` is the text of the probe, and `assignment` is the end of that.
    pub fn of_constant(source: &str, assignment: &str) -> Result<Self, String> {
        let (path, rest) = assignment.split_at(assignment.find(['.', '[', ' ']).unwrap_or(0));
        let parsed = syn::parse_str::<syn::ExprAssign>(&format!("__sideline_it{rest}"));
        let tokens = parsed
            .map_err(|error| format!("`{assignment}` is not Rust: {error}"))?
            .into_token_stream();
        if words(tokens.clone()).iter().any(|word| word == "unsafe") {
            return Err("the value of a constant cannot have `unsafe`".into());
        }
        let place = ProbePlace::Constant(path.trim_start_matches("crate::").into());
        Ok(Self {
            id: probe_id(source),
            place,
            statement: format!("{tokens}; ").replace('\n', r"\n"),
        })
    }

    pub fn row(&self) -> Option<&Row> {
        match &self.place {
            ProbePlace::Before(row) => Some(row),
            ProbePlace::Constant(_) => None,
        }
    }

    /// Returns whether it is for the constant with this path in its crate.
    pub(crate) fn is_for(&self, constant: &str) -> bool {
        matches!(&self.place, ProbePlace::Constant(end)
            if constant.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with("::")))
    }

    /// `source` is all that has followed `:at`, and `line` is the end of that.
    pub fn new(source: &str, row: Row, line: &str) -> Result<Self, String> {
        check_unfinished(line).map_err(|refusal| refusal.reason)?;
        let malformed = |error: &dyn std::fmt::Display| format!("the line is not Rust: {error}");
        let tokens: TokenStream = line.parse().map_err(|error| malformed(&error))?;
        if words(tokens.clone()).iter().any(|word| word == "unsafe") {
            return Err("a probe cannot have `unsafe`; put that in a function of the game".into());
        }
        let tokens = with_freeze(tokens);
        let mut block: Block =
            syn::parse2(quote!({ #tokens })).map_err(|error| malformed(&error))?;
        let last = block.stmts.pop_if(|last| matches!(last, Stmt::Expr(_, None)));
        let (statements, value) = (block.stmts, last.map_or(quote!(()), Stmt::into_token_stream));
        let body = quote!({
            #(#statements)*
            match &(#value) {
                __sideline_it => __sideline::std::format!("{:?}", __sideline::field!(__sideline_it)),
            }
        });
        let mut body = body.to_string().replace('\n', r"\n");
        let mut loops = loop_bodies(&syn::parse_str(&body).map_err(|error| malformed(&error))?);
        loops.sort_unstable();
        loops.into_iter().rev().for_each(|at| body.insert_str(at, CHECK));
        let id = probe_id(source);
        Ok(Self {
            id,
            place: ProbePlace::Before(row),
            statement: format!(" __sideline::run_probe({id}, &mut || {body}); "),
        })
    }

    pub(crate) fn change(&self) -> String {
        format!("probe {}", self.id)
    }
}

/// Replaces each `:freeze` that stands where a statement can start.
fn with_freeze(tokens: TokenStream) -> TokenStream {
    let mut all: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_command = |before: &[TokenTree]| match before {
            [.., TokenTree::Ident(_), _] => false,
            [.., TokenTree::Punct(mark), _]
                if mark.spacing() == Spacing::Joint && mark.as_char() == ':' =>
            {
                false
            }
            _ => matches!(before.last(), Some(TokenTree::Punct(mark)) if mark.as_char() == ':'),
        };
        match token {
            TokenTree::Ident(word) if word == "freeze" && is_command(&all) => {
                all.pop();
                all.extend(quote!(__sideline::freeze()));
            }
            TokenTree::Group(it) => {
                all.push(Group::new(it.delimiter(), with_freeze(it.stream())).into())
            }
            other => all.push(other),
        }
    }
    all.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_command_freezes() {
        for (line, calls) in [
            (":freeze", 1),
            ("if a { b(); :freeze } else { :freeze; }", 2),
            ("ice::freeze(); Rules { cold: freeze }; \":freeze\"", 0),
        ] {
            let probe = Probe::new("", Row { file: "".into(), row: 1 }, line).unwrap();
            assert_eq!(probe.statement.matches("__sideline :: freeze").count(), calls, "{line}");
        }
    }
}
