//! Hides the numbers in code that no type can depend on, so that `:keep` may change them.

use proc_macro2::{Delimiter, Group, Literal, TokenStream, TokenTree};
use syn::Lit;

/// Replaces each number that is all of a field's or a variable's value, and each float that is all of
/// an argument. Whatever may be evaluated at compile time stays as it is.
pub fn without_values(tokens: TokenStream) -> TokenStream {
    let (tokens, mut kept) = (Vec::from_iter(tokens), Vec::<TokenTree>::new());
    let mut is_constant = false;
    for (at, token) in tokens.iter().enumerate() {
        is_constant = !is_mark(token, ";")
            && (is_constant
                || matches!(token, TokenTree::Ident(it) if it == "const" || it == "enum"));
        match token {
            _ if is_constant => {}
            TokenTree::Group(group) if !may_be_constant(group, kept.last()) => {
                let mut masked = Group::new(group.delimiter(), without_values(group.stream()));
                masked.set_span(group.span());
                kept.push(masked.into());
                continue;
            }
            TokenTree::Literal(number) if tokens.get(at + 1).is_none_or(|it| is_mark(it, ",;")) => {
                let start =
                    kept.len() - usize::from(kept.last().is_some_and(|it| is_mark(it, "-")));
                let follows = |marks| kept[..start].last().is_some_and(|it| is_mark(it, marks));
                let masked = match Lit::new(number.clone()) {
                    Lit::Float(it) if start == 0 || follows(":=,") => {
                        Some(format!("float {}", it.suffix()))
                    }
                    Lit::Int(it) if follows(":=") => Some(format!("integer {}", it.suffix())),
                    _ => None,
                };
                if let Some(masked) = masked {
                    kept.truncate(start);
                    kept.push(Literal::string(&masked).into());
                    continue;
                }
            }
            _ => {}
        }
        kept.push(token.clone());
    }
    kept.into_iter().collect()
}

/// That holds for a macro's arguments, a generic argument, and an array with a length.
fn may_be_constant(group: &Group, before: Option<&TokenTree>) -> bool {
    before.is_some_and(|it| {
        is_mark(it, if group.delimiter() == Delimiter::Brace { "!<," } else { "!" })
    }) || group.delimiter() == Delimiter::Bracket
        && group.stream().into_iter().any(|it| is_mark(&it, ";"))
}

pub(super) fn is_mark(token: &TokenTree, marks: &str) -> bool {
    matches!(token, TokenTree::Punct(mark) if marks.contains(mark.as_char()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_numbers_that_cannot_reach_a_type_are_hidden() {
        let masked = |code: &str, number| {
            without_values(code.replace('@', number).parse().unwrap()).to_string()
        };
        for (code, is_hidden) in [
            ("let a = A { speed: @, b: 1 };", true),
            ("let a = vec2(@.5, @.0);", true),
            ("let a = @u8;", true),
            ("let a = A::<u8, @, u8>::new();", false),
            ("let a = [0; f(@.5)];", false),
            ("const N: usize = @;", false),
            ("let a = array!(size = @);", false),
            ("let a = A::<{ f(@.5) }>::new();", false),
        ] {
            assert_eq!(masked(code, "3") == masked(code, "-4"), is_hidden, "{code}");
        }
    }
}
