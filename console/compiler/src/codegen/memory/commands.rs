//! Implements `:vars`, `:forget` and `:reset`.

use std::sync::Arc;

use sideline_api::runtime::{nearest, short_type_name};

use super::Memory;

impl Memory {
    pub fn list(&self) -> String {
        let variables = self.readable().map(|(name, variable)| {
            format!(
                "  let {}{name}: {}\n",
                if variable.is_mut { "mut " } else { "" },
                short_type_name(&variable.type_name)
            )
        });
        let places =
            self.places.iter().map(|(name, place)| format!("  let {name} = {}\n", place.typed));
        let items = self.definitions.iter().map(|item| format!("  {}\n", item.title));
        let rows: String = variables.chain(places).chain(items).collect();
        if rows.is_empty() {
            "There are none. What a line declares with `let`, `fn`, `use` and the like persists."
                .into()
        } else {
            rows
        }
    }

    /// Forgets the items among `names`. If one of the names is unknown, nothing changes.
    pub fn forget(&mut self, names: &[String]) -> Result<(), String> {
        let mut definitions = (*self.definitions).clone();
        for name in names.iter().filter(|name| !self.binds(name)) {
            if !definitions.forget(name) {
                let items = self.definitions.iter().flat_map(|item| item.names());
                let bound = self.readable().map(|(name, _)| name).chain(self.places.keys());
                return Err(match nearest(name, bound.chain(items).map(String::as_str)) {
                    Some(near) => format!("nothing is named `{name}`; did you mean `{near}`?"),
                    None => format!("nothing is named `{name}`; `:vars` lists the names"),
                });
            }
        }
        definitions.settle(&self.definitions);
        self.set_definitions(Arc::new(definitions));
        Ok(())
    }

    /// Forgets all items. They are removed one by one, so that a later item with the same text is
    /// not taken for the same item.
    pub fn reset_items(&mut self) {
        let mut definitions = (*self.definitions).clone();
        self.definitions.iter().for_each(|item| definitions.remove(&item.key));
        definitions.settle(&self.definitions);
        self.definitions = Arc::new(definitions);
    }
}
