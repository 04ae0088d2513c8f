//! Replaces the literals, and saves their file.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::ops::Range;

use sideline_common::messages::keep::{Keeping, Leaf, Literal};
use sideline_common::system::disk;
use syn::spanned::Spanned;
use syn::{Expr, Lit, UnOp};

use super::index::{Index, Source, names_in};

const MOST_LISTED: usize = 10;

/// The position of a file, and the bytes of a literal in it.
type Spot = (usize, usize, usize);

/// Returns what to tell the user. `point` is the `FILE:ROW` at which lines run, if there is one.
pub fn keep(
    Keeping { place, root, leaves }: &Keeping,
    sources: &[Source],
    point: Option<&str>,
) -> Result<String, String> {
    let point = point.and_then(|it| it.rsplit_once(':')).and_then(|(file, row)| {
        Some((
            sources
                .iter()
                .position(|it| it.shown == file)
                .or_else(|| sources.iter().position(|it| it.path.ends_with(file)))?,
            row.parse().ok()?,
        ))
    });
    let (index, mut edits) = (Index::of(sources), BTreeMap::<Spot, String>::new());
    for Leaf { way, literal } in leaves {
        let (mut candidates, mut others) = (BTreeMap::new(), BTreeMap::new());
        let (origins, is_sure) = index.origins((root.as_deref(), point), way);
        for origin in origins {
            let (file, whole) = (origin.at.file, origin.at.expr.span().byte_range());
            match replacement(&origin.at.expr, literal) {
                Some((range, text)) => _ = candidates.insert((file, range.start, range.end), text),
                None => _ = others.insert((file, whole.start, whole.end), String::new()),
            }
        }
        let part = way
            .last()
            .filter(|_| leaves.len() > 1)
            .map_or(String::new(), |it| format!("`{}` in ", it.name));
        let (spot, text) = match candidates.len() {
            0 if others.is_empty() => {
                return Err(format!(
                    "the source has no literal that {part}`{place}` is known to start from"
                ));
            }
            0 => {
                return Err(format!(
                    "{part}`{place}` starts from no literal, but from this:{}",
                    listed(&others, sources)
                ));
            }
            1 if !is_sure => {
                return Err(format!(
                    "{part}`{place}` is not known to start from this, so nothing is written:{}",
                    listed(&candidates, sources)
                ));
            }
            1 if others.is_empty() => candidates.into_iter().next().expect("there is one"),
            _ => {
                candidates.append(&mut others);
                return Err(format!(
                    "{part}`{place}` may start from any of these, so nothing is written:{}",
                    listed(&candidates, sources)
                ));
            }
        };
        if edits.insert(spot, text.clone()).is_some_and(|earlier| earlier != text) {
            return Err(format!(
                "parts of `{place}` that differ now start from one literal:{}",
                listed(&[(spot, text)].into(), sources)
            ));
        }
    }
    let Some((&(file, ..), _)) = edits.first_key_value() else { return Ok(String::new()) };
    if edits.keys().any(|spot| spot.0 != file) {
        return Err(format!(
            "the parts of `{place}` are in several files; keep each by itself:{}",
            listed(&edits, sources)
        ));
    }
    let (source, mut text, mut rows) = (&sources[file], sources[file].text.clone(), Vec::new());
    for (&(_, start, end), new) in edits.iter().rev() {
        let (place, old) = (source.place_of(&(start..end)), &source.text[start..end]);
        if !is_same_number(old, new) && old != new {
            text.replace_range(start..end, new);
            rows.insert(0, format!("{place}: {old} → {new}"));
        } else if leaves.len() == 1 {
            rows.push(format!("{place} has that value already."));
        }
    }
    if text != source.text {
        save(source, &text)
            .map_err(|error| format!("{} cannot be written: {error}", source.shown))?;
    }
    Ok(if rows.is_empty() {
        format!("{} has that value already.", source.shown)
    } else {
        rows.join("\n")
    })
}

/// Such as `2.` and `2.0`, or `1_000` and `1000`.
fn is_same_number(old: &str, new: &str) -> bool {
    let plain = old.replace('_', "");
    !old.ends_with(['"', '\'', '#']) && plain == new
        || new.contains('.') && plain.parse::<f64>().is_ok_and(|old| new.parse() == Ok(old))
}

fn listed(spots: &BTreeMap<Spot, String>, sources: &[Source]) -> String {
    let rows = spots.keys().take(MOST_LISTED).map(|&(file, start, end)| {
        let text = &sources[file].text;
        let row = text[text[..start].rfind('\n').map_or(0, |at| at + 1)..]
            .lines()
            .next()
            .unwrap_or_default()
            .trim();
        format!(
            "\n  {}  {}",
            sources[file].place_of(&(start..end)),
            &row[..row.floor_char_boundary(100)]
        )
    });
    rows.chain(
        (spots.len() > MOST_LISTED).then(|| format!("\n  and {} more", spots.len() - MOST_LISTED)),
    )
    .collect()
}

/// Returns the bytes to replace and their new text, if the expression is a literal of that kind.
fn replacement(expr: &Expr, new: &Literal) -> Option<(Range<usize>, String)> {
    let (whole, positive) = match expr {
        Expr::Unary(it) if matches!(it.op, UnOp::Neg(_)) => (expr.span().byte_range(), &*it.expr),
        _ => (expr.span().byte_range(), expr),
    };
    let text = match (positive, new) {
        (Expr::Lit(old), Literal::Scalar(new)) => match &old.lit {
            _ if new.contains("::") && matches!(old.lit, Lit::Float(_) | Lit::Int(_)) => {
                new.clone()
            }
            Lit::Int(old)
                if let Some(number) =
                    new.parse::<u128>().ok().filter(|_| old.to_string().starts_with("0x")) =>
            {
                format!("{number:#x}{}", old.suffix())
            }
            Lit::Int(old) => format!("{new}{}", old.suffix()),
            Lit::Float(old) => format!("{new}{}", old.suffix()),
            Lit::Bool(_) | Lit::Char(_) | Lit::Byte(_) => new.clone(),
            _ => return None,
        },
        (Expr::Lit(syn::ExprLit { lit: Lit::Str(_), .. }), Literal::Text(new)) => {
            format!("{new:?}")
        }
        (Expr::Path(old), Literal::Scalar(new)) if matches!(&names_in(&old.path)[..], [_, name] if name.ends_with("INFINITY") || name == "NAN") => {
            new.clone()
        }
        (Expr::Path(old), Literal::Variant(new)) => {
            let last = &old.path.segments.last()?.ident;
            let is_variant = last.to_string().starts_with(char::is_uppercase)
                && (last.to_string().contains(char::is_lowercase) || old.path.segments.len() > 1);
            return is_variant.then(|| (last.span().byte_range(), new.clone()));
        }
        _ => return None,
    };
    Some((whole, text))
}

/// Replaces the file at once, unless it has been saved since it was read.
fn save(Source { path, text: old, .. }: &Source, text: &str) -> io::Result<()> {
    let permissions = fs::metadata(path)?.permissions();
    // Replacing it would succeed even where the user may not write to it.
    fs::OpenOptions::new().write(true).open(path)?;
    let mut new = disk::temporary_in(path.parent().unwrap_or(path))?;
    new.write_all(text.as_bytes())?;
    new.as_file().set_permissions(permissions)?;
    new.as_file().sync_all()?;
    if fs::read(path)? != old.as_bytes() {
        return Err(io::Error::other("it has just been saved; try again"));
    }
    Ok(new.persist(path).map(drop)?)
}
