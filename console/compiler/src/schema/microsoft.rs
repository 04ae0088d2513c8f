//! Translates the names that rustc gives types for Microsoft's debuggers, which expect C++.

/// Returns the name as rustc writes it on other systems.
pub fn in_rust(name: &str) -> String {
    let name = name.trim();
    let Some((start, arguments, rest)) = first_list(name) else { return plain(name) };
    if let Some((result, parameters)) = function_pointer(name) {
        let result =
            Some(result).filter(|it| *it != "void").map(|it| format!(" -> {}", in_rust(it)));
        return format!("fn({}){}", each(parameters).join(", "), result.unwrap_or_default());
    }
    let arguments = each(arguments);
    let listed = match (start, &arguments[..]) {
        ("enum2$", [inner]) => inner.clone(),
        ("ref$", [target]) => format!("&{target}"),
        ("ref_mut$", [target]) => format!("&mut {target}"),
        ("ptr_const$", [target]) => format!("*const {target}"),
        ("ptr_mut$", [target]) => format!("*mut {target}"),
        ("slice2$", [item]) => format!("[{item}]"),
        ("array$", [item, length]) => format!("[{item}; {length}]"),
        ("assoc$", [name, value]) => format!("{name}={value}"),
        ("tuple$", _) => format!("({})", arguments.join(", ")),
        ("dyn$", _) => format!("dyn {}", arguments.join(" + ")),
        _ => format!("{}<{}>", plain(start), arguments.join(", ")),
    };
    listed + &in_rust(rest)
}

/// Translates a path without arguments, in which `closure_env$0` stands for `{closure_env#0}`.
fn plain(path: &str) -> String {
    let translate = |part: &str| match part.split_once('$') {
        Some(("never", "")) => "!".into(),
        Some((name, "")) => name.into(),
        Some((name, number)) => format!("{{{name}#{number}}}"),
        None => part.to_owned(),
    };
    Vec::from_iter(path.split("::").map(translate)).join("::")
}

/// Returns each character that is in no brackets, with its offset. A bracket counts as outside itself.
fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0;
    text.char_indices().filter(move |(_, mark)| {
        let before = depth;
        depth += i32::from("<(".contains(*mark)) - i32::from(">)".contains(*mark));
        before.min(depth) == 0
    })
}

/// Returns what is before, inside and after the first brackets.
fn first_list(text: &str) -> Option<(&str, &str, &str)> {
    let mut brackets = outermost(text).filter(|(_, mark)| "<()>".contains(*mark));
    let (start, end) = (brackets.next()?.0, brackets.next()?.0);
    Some((&text[..start], &text[start + 1..end], &text[end + 1..]))
}

/// Splits `result (*)(parameters)`.
fn function_pointer(text: &str) -> Option<(&str, &str)> {
    let (start, _) = outermost(text).filter(|(_, mark)| *mark == '(').last()?;
    Some((text[..start].strip_suffix(" (*)")?, text[start + 1..].strip_suffix(')')?))
}

fn each(list: &str) -> Vec<String> {
    let ends =
        outermost(list).filter(|(_, mark)| *mark == ',').map(|(at, _)| at).chain([list.len()]);
    let mut start = 0;
    let parts = ends.map(|end| &list[std::mem::replace(&mut start, end + 1)..end]);
    parts.filter(|part| !part.trim().is_empty()).map(in_rust).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_name_is_translated() {
        for (name, wanted) in [
            ("tuple$<ref_mut$<d::S>,tuple$<> >", "(&mut d::S, ())"),
            ("enum2$<m::Option<ref$<slice2$<array$<f32,2> > > > >", "m::Option<&[[f32; 2]]>"),
            (
                "Box<dyn$<Fn<tuple$<u8>,assoc$<Output,never$> >,Send>,A>",
                "Box<dyn Fn<(u8), Output=!> + Send, A>",
            ),
            ("Vec<enum2$<E> (*)(ref$<str$>,void (*)()),A>", "Vec<fn(&str, fn()) -> E, A>"),
            (
                "game::impl$3::tick::closure_env$0<ptr_mut$<u8> >",
                "game::{impl#3}::tick::{closure_env#0}<*mut u8>",
            ),
        ] {
            assert_eq!(in_rust(name), wanted);
        }
    }
}
