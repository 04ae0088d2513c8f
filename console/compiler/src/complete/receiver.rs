//! Reads the type before a dot from rustc's errors, and finds the pages that list its members.

use std::sync::Arc;

use sideline_common::text::cursor::MARKER;

use crate::build::builder::Builder;
use crate::codegen::memory::Memory;
use crate::codegen::rustc_json::Diagnostic;
use crate::codegen::{Generated, Purpose, Typed};
use crate::game::GameInfo;
use crate::rustc::Deadline;

/// The smart pointers of std and Bevy that a dot dereferences automatically.
const POINTERS: &str = "Arc Box Cow ManuallyDrop MutexGuard Rc Ref RefMut RwLockReadGuard \
                        RwLockWriteGuard Mut NonSend NonSendMut Res ResMut";

/// The last answer of rustc. Each key of a member's name asks the same question again.
#[derive(Default)]
pub struct LastReceiver(Option<(Vec<String>, Arc<Memory>, Option<String>)>);

impl LastReceiver {
    pub fn get(&self, finished: &[String], memory: &Arc<Memory>) -> Option<Option<String>> {
        let (asked, then, kind) = self.0.as_ref()?;
        (asked == finished && Arc::ptr_eq(then, memory)).then(|| kind.clone())
    }

    pub fn set(&mut self, finished: &[String], memory: &Arc<Memory>, kind: Option<String>) {
        // A failure may have had a cause that passes.
        self.0 = kind.is_some().then(|| (finished.to_vec(), memory.clone(), kind));
    }
}

/// Returns the type before the marker, if that is one of the game's names or a variable, and the text
/// cannot have given the name another meaning.
pub fn type_of_name(finished: &str, memory: &Memory, game: &GameInfo) -> Option<String> {
    let code = finished.rsplit_once(MARKER)?.0.strip_suffix('.')?;
    let before = code.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    let name = &code[before.len()..];
    let is_plain = !before.trim_end().ends_with(['.', ':'])
        && !before.contains(name)
        && !memory.places.contains_key(name);
    let variable = memory.variables.get(name).map(|it| &it.type_name);
    let of_game = || game.names.iter().find(|it| it.name == name).map(|it| &it.type_name);
    variable.or_else(of_game).filter(|it| is_plain && !it.is_empty()).map(|it| it.to_string())
}

/// Has rustc tell the type, for the first of the `finished` texts that parses. That text's source comes
/// with it. Returns `None` if it was cancelled.
pub fn ask(
    builder: &mut Builder,
    typed: &Typed,
    finished: &[String],
    deadline: &mut Deadline<'_>,
) -> Option<Option<(String, Arc<Generated>)>> {
    for source in finished {
        let typed = Typed { source: source.clone(), purpose: Purpose::Type, ..typed.clone() };
        if let Some(asking) = builder.parse(&typed, deadline)? {
            return Some(type_in(&builder.errors_of(&asking, deadline)?).map(|it| (it, asking)));
        }
    }
    Some(None)
}

/// Returns whether rustc has left out the path of a type that matters.
pub fn lacks_paths(kind: &str) -> bool {
    subjects(kind).iter().any(|path| !path.contains("::") && path.starts_with(char::is_uppercase))
}

/// Returns the type that rustc names in its error about the marker, a made-up field.
pub fn type_in(errors: &[Diagnostic]) -> Option<String> {
    let is_at_marker = |error: &&Diagnostic| {
        let mut rows =
            error.spans.iter().filter(|span| span.is_primary).flat_map(|span| &span.text);
        rows.any(|row| {
            row.text.chars().skip(row.highlight_start - 1).collect::<String>().starts_with(MARKER)
        })
    };
    errors.iter().filter(is_at_marker).find_map(|error| match &*error.code.as_ref()?.code {
        "E0609" => Some(error.message.rsplit('`').nth(1)?.to_owned()),
        "E0610" => Some(error.message.split('`').nth(1)?.to_owned()),
        _ => None,
    })
}

/// Returns the paths of the types or traits whose members a value of type `kind` has.
pub fn subjects(kind: &str) -> Vec<String> {
    let mut kind = kind.trim();
    while let Some(rest) = kind.strip_prefix('&') {
        let rest = if rest.starts_with('\'') {
            rest.split_once(' ').map_or("", |(_, rest)| rest)
        } else {
            rest
        };
        kind = rest.trim_start_matches("mut ");
    }
    let kind =
        kind.trim_start_matches("(dyn ").trim_start_matches("dyn ").trim_start_matches("impl ");
    let (start, inside) = kind.split_once('<').unwrap_or_default();
    if let Some(target) = inside.strip_prefix("Target = ").filter(|_| start.contains("Deref")) {
        return subjects(target);
    }
    let (head, inside) =
        kind.split_at(kind.find(['<', ' ', ',', '>', ')', '(']).unwrap_or(kind.len()));
    match head {
        "{integer}" => vec!["i32".into()],
        "{float}" => vec!["f64".into()],
        _ if head.starts_with('[') => [kind.contains(';').then_some("array"), Some("slice")]
            .into_iter()
            .flatten()
            .map(String::from)
            .collect(),
        "" => Vec::new(),
        _ => {
            let is_pointer = POINTERS.split(' ').any(|name| Some(name) == head.rsplit(':').next());
            let target = inside
                .strip_prefix('<')
                .filter(|_| is_pointer)
                .map(|inside| inside.trim_start_matches("'_, "));
            let own = if crate::codegen::memory::is_declared_at_prompt(head) {
                format!("crate::{head}")
            } else {
                head.to_owned()
            };
            target.into_iter().flat_map(subjects).chain([own]).collect()
        }
    }
}

/// Returns the types of the fields, if `kind` is a tuple.
pub fn tuple_fields(kind: &str) -> Vec<&str> {
    let inside = kind
        .trim_start_matches('&')
        .trim_start_matches("mut ")
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'));
    let mut depth = 0;
    let is_between = move |c: char| {
        depth += i32::from("([<".contains(c)) - i32::from(")]>".contains(c));
        c == ',' && depth <= 0
    };
    let fields =
        inside.filter(|inside| !inside.starts_with("dyn ")).unwrap_or_default().split(is_between);
    fields.map(str::trim).filter(|field| !field.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_goes_through_references_and_pointers() {
        for (kind, expected) in [
            ("&'static mut a::Rc<b::Box<(dyn c::T + 'static)>>", "c::T b::Box a::Rc"),
            ("impl std::iter::Iterator<Item = u8>", "std::iter::Iterator"),
            ("impl DerefMut<Target = ui::Ui>", "ui::Ui"),
            ("&[u8; 2]", "array slice"),
            ("(u8, u8)", ""),
        ] {
            assert_eq!(subjects(kind).join(" "), expected);
        }
        assert_eq!(tuple_fields("&(A<u8, u8>, [u8; 2])"), ["A<u8, u8>", "[u8; 2]"]);
    }
}
