//! Decides which of a patch's symbols are its own, and which it shares with the older code.

use std::collections::BTreeSet;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use rustc_demangle::demangle;
use sideline_link::objects;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::PatchFailure;
use super::version::Version;
use crate::live::statics;

/// The flags that tell a function that it has been replaced. Each whole patch has its own.
pub const STALE_SYMBOL: &str = "__sideline_is_stale";

#[derive(Default)]
pub struct Symbols {
    /// The exported symbols. The oldest definition of a shared one is used, and the patch's of the others.
    pub shared: BTreeSet<String>,
    pub own: BTreeSet<String>,
    /// The keys of the shared statics that can change, and the paths of those that are not shared.
    pub writable: BTreeSet<String>,
    pub unshared: BTreeSet<String>,
}

impl Symbols {
    /// `changed` has the statics whose first values differ from the game's.
    pub fn add(
        &mut self,
        object: &object::File<'_>,
        version: &Version,
        changed: &BTreeSet<String>,
    ) -> Result<(), PatchFailure> {
        for name in object.sections().flat_map(|section| section.name()) {
            let reason = match name.trim_start_matches(['.', '_']) {
                name if name.starts_with("linkme") => "a patch cannot add to a slice of `linkme`",
                "mod_init_func" => "on macOS, a patch would run the game's constructors again",
                _ => continue,
            };
            return Err(PatchFailure::Refused(reason.into()));
        }
        for symbol in object.symbols().filter(|it| it.section_index().is_some()) {
            let name = objects::name_of(object, &symbol);
            let is_exported = objects::is_exported(object, &symbol);
            if matches!(symbol.kind(), SymbolKind::Data | SymbolKind::Tls) {
                let is_writable = objects::is_writable(object, &symbol);
                let path = format!("{:#}", demangle(name));
                let known = version.digest.static_around(&path);
                let key = known.and_then(Option::as_ref);
                let is_shared = match known {
                    Some(_) => is_writable || key.is_none_or(|key| !changed.contains(key)),
                    // Another call of the macro may give it another type.
                    None => {
                        version.digest.macro_statics.contains_key(&path) && !changed.contains(&path)
                    }
                };
                if is_exported && is_shared {
                    self.writable.extend(key.filter(|_| is_writable).cloned());
                    self.shared.insert(name.into());
                    continue;
                }
                self.unshared.extend(statics::path_of_state(object, &symbol));
            }
            if is_exported && symbol.kind() != SymbolKind::Tls {
                self.own.insert(name.into());
            }
        }
        Ok(())
    }
}

/// Returns a name of the same length that only this patch has. It differs in a hash that backtraces
/// leave out, so that they show either name alike. The game's unmangled symbols have none.
pub fn alias_of(symbol: &str, number: u64) -> Option<String> {
    const DIGITS: usize = 8;
    let end = match symbol.get(..2)? {
        "_Z" => symbol.strip_suffix('E')?.len(),
        "_R" => symbol.match_indices("Cs").find_map(|(at, _)| {
            let length =
                symbol[at + 2..].find('_').filter(|length| (DIGITS + 1..=11).contains(length))?;
            Some(at + 2 + length)
        })?,
        _ if symbol == STALE_SYMBOL => symbol.len(),
        _ => return None,
    };
    let digits = xxh3_64_with_seed(symbol.as_bytes(), number) as u32;
    Some(format!("{}{digits:0DIGITS$x}{}", symbol.get(..end.checked_sub(DIGITS)?)?, &symbol[end..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_alias_is_new_in_each_patch_and_reads_like_its_symbol() {
        for symbol in
            ["_ZN4game5world4best17he72644757c3a5fdeE", "_RNvNtCs9ouqcdLKNTu_4game5world4best"]
        {
            let [first, second] = [1, 2].map(|number| alias_of(symbol, number).unwrap());
            assert!(first != second && first != symbol && first.len() == symbol.len());
            assert_eq!(format!("{:#}", demangle(&first)), "game::world::best");
        }
        assert_eq!(alias_of("plain", 1), None);
    }
}
