//! Refuses the code that needs `:unsafe on`. It looks only at the words, so it catches mistakes but
//! is not a sandbox.

use std::collections::HashSet;

use super::Refusal;
use super::tokens::{Placed, Token};

const UNSAFE: &str = "can corrupt the game's memory";
const LEAK: &str = "leaks memory or a lock";
const EXIT: &str = "ends the game";

pub fn check(tokens: &[Placed]) -> Result<(), Refusal> {
    let words: HashSet<&str> = tokens.iter().filter_map(Placed::word).collect();
    for (at, placed) in tokens.iter().enumerate() {
        let Some(word) = placed.word() else { continue };
        let before = |back: usize| at.checked_sub(back).map(|before| &tokens[before]);
        let is_in_path = before(2).is_some_and(|colon| colon.is_joined(':'));
        let is_method = before(1).is_some_and(|dot| dot.is_punct('.'));
        let has_no_arguments = matches!(
            tokens.get(at + 1..at + 3),
            Some([Placed { token: Token::Open(_), .. }, Placed { token: Token::Close(_), .. }])
        );
        // However the function was imported, its module's name appears somewhere in the line.
        let is_from = |module: &str| {
            let is_called =
                matches!(tokens.get(at + 1), Some(Placed { token: Token::Open(_), .. }));
            !is_method
                && words.contains(module)
                && (is_in_path || is_called || words.contains("use"))
        };
        let is_attribute =
            || tokens[at.saturating_sub(8)..at].iter().any(|token| token.is_punct('#'));
        let danger = match word {
            // The length tells the keyword from the raw identifier `r#unsafe`.
            "unsafe" if placed.range.len() == word.len() => UNSAFE,
            "global_asm" => UNSAFE,
            // Before the 2024 edition these need no `unsafe`.
            "no_mangle" | "export_name" | "link_section" if is_attribute() => UNSAFE,
            "leak" if is_in_path || is_method && has_no_arguments => LEAK,
            "forget" if is_from("mem") => LEAK,
            "into_raw"
                if is_in_path && ["Box", "Rc", "Arc"].iter().any(|owner| words.contains(owner)) =>
            {
                LEAK
            }
            "ManuallyDrop" => LEAK,
            "exit" | "abort" if is_from("process") => EXIT,
            "exec" if words.contains("process") => EXIT,
            "handle_alloc_error" => EXIT,
            _ => continue,
        };
        let reason = format!("`{word}` {danger}; type `:unsafe on` first if you mean it");
        return Err(Refusal { reason, range: Some(placed.range.clone()) });
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::{parse::lex, tokens::flatten};
    use super::*;

    fn is_refused(source: &str) -> bool {
        check(&flatten(lex(source).unwrap())).is_err()
    }

    #[test]
    fn every_usual_spelling_is_caught() {
        for source in [
            "println!(\"{}\", unsafe { f() })",
            "unsafe impl Send for A {}",
            "#[link_section = \".init_array\"] static F: fn() = f;",
            "vec![1].leak()",
            "Box::<u8>::leak(b)",
            "boxes.map(Box::leak)",
            "core::mem::forget(a)",
            "use std::mem::*; forget(a)",
            "use std::process::{exit as quit}; quit(0)",
            "use std::process as p; p::abort()",
        ] {
            assert!(is_refused(source), "{source}");
        }
    }

    #[test]
    fn the_games_own_words_are_not() {
        for source in [
            "\"unsafe\" // std::process::exit(0)",
            "let (r#unsafe, exit, leak) = (1, 2, 3);",
            "std::mem::take(&mut a).forget(b); pipe.leak = 1.0; pipe.leak(2.0)",
            "let exit = std::process::Command::new(a).status()?; exit.success()",
            "std::process::id(); door.exit(); task.abort(); image.into_raw()",
        ] {
            assert!(!is_refused(source), "{source}");
        }
    }
}
