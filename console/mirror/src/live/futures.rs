//! Gives edited futures types of their own.
//!
//! A future keeps its `TypeId` when its state changes, so new code could downcast an old one. The
//! types of its captures are part of that id. An edited future therefore captures a *mark*, which is
//! an empty value whose type has a hash of the code in it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ReturnType;
use syn::spanned::Spanned;

use super::switch::{Function, Parameters};
use crate::source::cfg::Cfg;
use crate::source::edits::{Cause, Edit};
use crate::source::{end, last_name, start, words};

/// What stands for the hash in the edits, until that is known.
pub const MARK: &str = "{mark}";

const DECLARATION: &str = " let __sideline_mark = __sideline::Mark::<{mark}>; ";
const CAPTURE: &str = " let __sideline_mark = __sideline_mark; ";

/// The attributes that box or run the future of an `async fn`, so that no code gets its type.
const HIDING_ATTRIBUTES: [&str; 4] = ["async_recursion", "async_trait", "main", "test"];

impl Function<'_> {
    /// Returns whether it is an `async fn` whose callers get its future.
    pub fn gives_own_future(&self) -> bool {
        let hides = |it: &syn::Meta| HIDING_ATTRIBUTES.contains(&&*last_name(it.path()));
        self.signature.asyncness.is_some() && !self.attributes.iter().any(hides)
    }

    /// Returns the edits that go before those of the frame points, and those that go after them.
    /// Returns `None` if one of its futures cannot have a mark.
    pub fn marks(&self, cfg: &Cfg, cause: &Cause) -> Option<[Vec<Edit>; 2]> {
        let mut edits = <[Vec<Edit>; 2]>::default();
        if self.gives_own_future() {
            edits = self.as_block(cfg, cause)?;
        }
        self.mark_blocks(self.body.to_token_stream(), cause, &mut edits)?;
        Some(edits)
    }

    /// Makes an `async fn` into a function that returns a marked `async` block.
    fn as_block(&self, cfg: &Cfg, cause: &Cause) -> Option<[Vec<Edit>; 2]> {
        let (file, signature) = (self.file, self.signature);
        let Parameters { mut edits, rebindings, .. } = self.parameters(true, cfg, cause);
        edits.push(Edit::replace(file, signature.asyncness?.span.byte_range(), "", cause));
        let after_parameters = end(signature.paren_token.span.close());
        let (output, range) = match &signature.output {
            ReturnType::Default => ("()".into(), after_parameters..after_parameters),
            ReturnType::Type(_, kind) => {
                (kind.to_token_stream().to_string(), signature.output.span().byte_range())
            }
        };
        let output = if output == "!" { "__sideline::Never".into() } else { output };
        edits.push(Edit::replace(file, range, format!(" -> __sideline::future!({output})"), cause));
        // An `async` block takes its type from the first `return`, and coerces the others to it.
        let typing = match words(signature.output.to_token_stream()).contains(&"impl".into()) {
            true => String::new(),
            false => format!(
                "if let __sideline::Some(__sideline_it) = __sideline::None::<{output}> \
                 {{ return __sideline_it; }} "
            ),
        };
        let receiver = if signature.receiver().is_some() { "let _ = &self; " } else { "" };
        let opening =
            format!("{DECLARATION}async move {{{CAPTURE}{receiver}{rebindings}{typing}return {{ ");
        edits.push(Edit::insert(file, self.top, opening, cause));
        let closing = start(self.body.brace_token.span.close());
        Some([edits, vec![Edit::insert(file, closing, " }; } ", cause)]])
    }

    /// It goes by tokens, so that it also finds the blocks in the arguments of macros.
    fn mark_blocks(
        &self,
        tokens: TokenStream,
        cause: &Cause,
        edits: &mut [Vec<Edit>; 2],
    ) -> Option<()> {
        let tokens = Vec::from_iter(tokens);
        let insert = |at, text: &str| Edit::insert(self.file, at, text, cause);
        for (at, token) in tokens.iter().enumerate() {
            match token {
                TokenTree::Group(group) => self.mark_blocks(group.stream(), cause, edits)?,
                TokenTree::Ident(word) if word == "async" => {
                    match tokens[at + 1..].iter().find(|it| !is_word(it, "move"))? {
                        TokenTree::Group(block) if block.delimiter() == Delimiter::Brace => {
                            edits[0].push(insert(end(block.span_open()), CAPTURE));
                            edits[0].push(insert(end(block.span_close()), " })"));
                            edits[1].push(insert(start(word.span()), &format!("({{{DECLARATION}")));
                        }
                        next if is_word(next, "fn") || is_word(next, "unsafe") => {}
                        _ => return None,
                    }
                }
                _ => {}
            }
        }
        Some(())
    }
}

fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(word) if word == wanted)
}
