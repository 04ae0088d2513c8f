//! Reads a page of rustdoc's HTML. rustdoc's JSON is not an option, because a stable toolchain does
//! not produce it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sideline_common::messages::project::USE_MARKER;
use sideline_common::messages::reply::Completion;

/// The traits of std whose methods people call by name.
pub const USEFUL_TRAITS: &str = "AsMut AsRef BufRead Clone Default DoubleEndedIterator ExactSizeIterator Extend From \
                             FromIterator FromStr IntoIterator Iterator Ord Read ToString Write";

/// The prefixes that the file name of an item's page can have.
const KINDS: &str = "primitive struct enum trait union type fn constant static macro derive";

#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// The documentation of the item itself.
    pub doc: String,
    /// The item's members, each with all of the documentation that the page has for it.
    pub members: Vec<Completion>,
    /// For a module, the methods that its traits add to a type, each list with the type's name.
    pub extensions: Vec<(String, Vec<Completion>)>,
    /// Whether a macro may add members that the source does not show.
    pub is_partial: bool,
    /// Whether the item is in one of the game's own crates.
    pub is_own: bool,
}

/// Returns the file in which rustdoc has documented the item of this name.
pub fn file_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let files = KINDS.split(' ').map(|kind| format!("{kind}.{name}.html"));
    files.chain([format!("{name}/index.html")]).map(|it| folder.join(it)).find(|it| it.exists())
}

impl Page {
    pub fn read_file(file: &Path) -> Option<Self> {
        let html = fs::read_to_string(file).ok()?;
        match between(&html, "content=\"0;URL=", "\"") {
            Some(moved) => Some(Self::read(&fs::read_to_string(file.with_file_name(moved)).ok()?)),
            None => Some(Self::read(&html)),
        }
    }

    pub fn read(html: &str) -> Self {
        let html = html.split_once("id=\"main-content\"").map_or(html, |(_, content)| content);
        let html = html.split("<h2 id=\"implementors\"").next().unwrap_or(html);
        let top = html
            .split_once("class=\"toggle top-doc\"")
            .and_then(|(_, rest)| rest.split("</details>").next());
        let mut members: Vec<Completion> =
            html.split("<dt>").skip(1).filter_map(module_item).collect();
        members.extend(html.split("<dt id=\"reexport.").skip(1).filter_map(|rest| {
            let name = rest.split(['"', '-']).next()?;
            Some(Completion::new(name, "type", text(between(rest, ">", "</dt>")?), ""))
        }));
        for block in html.split(" id=\"impl-").filter(|block| is_useful(block)) {
            members.extend(anchors(block).filter_map(member));
        }
        let mut seen = HashSet::new();
        members.retain(|member| seen.insert((member.label.clone(), member.kind.clone())));
        Self { doc: top.map(docs).unwrap_or_default(), members, ..Self::default() }
    }
}

fn between<'a>(html: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(html.split_once(start)?.1.split_once(end)?.0)
}

/// Whether an impl's members should be offered. `block` starts with the rest of the impl's id, such
/// as `Clone-for-Vec2"`.
fn is_useful(block: &str) -> bool {
    let id = block.split('"').next().unwrap_or_default();
    let Some((name, subject)) = id.split_once("-for-") else { return true };
    let is_listed = USEFUL_TRAITS.split(' ').any(|useful| Some(useful) == name.split('%').next());
    let header =
        block.split("</h3>").next().unwrap_or_default().split(" for ").next().unwrap_or_default();
    let is_of_std = ["core", "alloc", "std"]
        .iter()
        .any(|root| header.contains(&format!("title=\"trait {root}::")));
    let is_blanket = subject.split('-').next().is_some_and(|subject| subject.len() == 1);
    is_listed || !is_of_std && !is_blanket && header.contains("title=\"trait ")
}

/// Splits the HTML into one piece for each member, from its id to that of the next.
fn anchors(block: &str) -> impl Iterator<Item = &str> {
    let is_anchor = |&(at, _): &(usize, &str)| {
        block[..at].ends_with("<section") || block[at..].starts_with(" id=\"structfield.")
    };
    let starts: Vec<usize> = block
        .match_indices(" id=\"")
        .filter(is_anchor)
        .map(|(at, found)| at + found.len())
        .collect();
    let ends: Vec<usize> = starts.iter().skip(1).copied().chain([block.len()]).collect();
    starts.into_iter().zip(ends).map(|(start, end)| &block[start..end])
}

fn member(html: &str) -> Option<Completion> {
    let (kind, name) = html.split(['"', '-']).next()?.split_once('.')?;
    let header = between(html, "class=\"code-header\">", "</h").filter(|_| kind != "structfield");
    let header = header.and_then(|header| header.split("<div class=\"where\"").next());
    let detail = text(header.or_else(|| between(html, "<code>", "</code>"))?)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let detail =
        detail.trim_start_matches("pub ").replace("( ", "(").replace(", )", ")").replace(" ⓘ", "");
    let takes_self = || {
        detail.split('(').any(|rest| {
            rest.split([',', ')', ':']).next().is_some_and(|first| first.ends_with("self"))
        })
    };
    let kind = match kind {
        "structfield" => "field",
        "variant" if !name.contains('.') => "variant",
        "associatedconstant" => "constant",
        "method" | "tymethod" if takes_self() => "method",
        "method" | "tymethod" => "function",
        _ => return None,
    };
    let own = html.split(["<h2", "</details>"][usize::from(html.contains("</summary>"))]).next()?;
    is_offered(own.split("class=\"docblock\"").next()?)
        .then(|| Completion::new(name, kind, detail, docs(own)))
}

fn module_item(html: &str) -> Option<Completion> {
    let (term, rest) = html.split_once("</dt>")?;
    let class = between(term, "class=\"", "\"")?;
    let kind = match class {
        "mod" => "module",
        "fn" => "function",
        "constant" | "static" => "constant",
        "macro" | "derive" | "attr" => "macro",
        "keyword" | "primitive" => return None,
        _ => "type",
    };
    let name = text(between(term, ">", "</a>")?);
    let summary = rest.strip_prefix("<dd>").and_then(|rest| rest.split("</dd>").next());
    is_offered(term).then(|| {
        Completion::new(
            &name,
            kind,
            format!("{class} {name}"),
            summary.map(text).unwrap_or_default(),
        )
    })
}

fn is_offered(header: &str) -> bool {
    let is_deprecated = header.contains("stab deprecated") && !header.contains(USE_MARKER);
    !header.contains("stab unstable") && !is_deprecated
}

fn docs(html: &str) -> String {
    let Some((_, block)) = html.split_once("class=\"docblock\">") else { return String::new() };
    let paragraphs = text(
        &block
            .replace("</p>", "\n")
            .replace("</pre>", "\n\n")
            .replace("</h5>", "\n")
            .replace("</h2>", "\n"),
    );
    paragraphs
        .replace(['§', 'ⓘ'], "")
        .replace(" Read more", "")
        .replace("\n\n\n", "\n\n")
        .trim()
        .to_owned()
}

fn text(html: &str) -> String {
    let bare: String =
        format!(">{html}").split('<').filter_map(|piece| Some(piece.split_once('>')?.1)).collect();
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#39;", "'"),
        ("&nbsp;", " "),
        ("&amp;", "&"),
    ];
    entities.iter().fold(bare, |text, (entity, plain)| text.replace(entity, plain))
}

#[cfg(test)]
mod tests;
