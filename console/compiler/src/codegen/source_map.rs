//! Builds the map that the runtime needs to trace a panic in a line's library back to the typed
//! text.

use sideline_common::messages::library::{ItemSource, SourceMap};

use super::generate::{Generated, Region};

impl Generated {
    pub fn source_map(&self) -> SourceMap {
        let (mut texts, mut items) = (vec![self.typed.clone()], Vec::new());
        for (range, region) in &self.regions {
            let Region::Item(item) = region else { continue };
            // Many items may come from one long line.
            let text = texts.iter().position(|it| *it == item.source.typed).unwrap_or_else(|| {
                texts.push(item.source.typed.clone());
                texts.len() - 1
            });
            items.push(ItemSource { range: range.clone(), text, map: item.source.map.clone() });
        }
        SourceMap {
            file_name: format!("{}.rs", self.stem()),
            file: self.file.clone(),
            texts,
            map: self.map.clone(),
            tokens: self.tokens(),
            items,
        }
    }

    /// Returns the ranges of the shape's tokens, or none if the build cannot be reused for another
    /// text.
    pub fn tokens(&self) -> Vec<std::ops::Range<usize>> {
        self.shape.as_ref().map(|shape| shape.tokens.clone()).unwrap_or_default()
    }
}
