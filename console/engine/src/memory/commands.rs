//! `:vars`, `:forget` and `:reset`.

use std::sync::Arc;

use sideline_api::runtime::{Variables, nearest, short_type_name};

use super::Memory;
use crate::guard::Guard;

impl Memory {
    pub fn list(&self) -> String {
        let variables = self.readable().map(|(name, variable)| {
            format!(
                "  let {}{name}: {}\n",
                if variable.is_mut { "mut " } else { "" },
                short_type_name(variable.type_name)
            )
        });
        let places =
            self.places.iter().map(|(name, place)| format!("  let {name} = {}\n", place.typed));
        let items = self.definitions.iter().map(|item| format!("  {}\n", item.title));
        let rows: String = variables.chain(places).chain(items).collect();
        if rows.is_empty() {
            "There are none. What a line declares with `let`, `fn`, `use` and the like lasts."
                .into()
        } else {
            rows
        }
    }

    pub fn forget(
        memory: &mut Arc<Self>,
        names: &str,
        values: &mut Variables,
        guard: &Guard,
    ) -> Result<String, String> {
        let mut definitions = (*memory.definitions).clone();
        let names: Vec<&str> = names.split([' ', ',']).filter(|name| !name.is_empty()).collect();
        if names.is_empty() {
            return Err("write `:forget NAME`; `:vars` lists the names".into());
        }
        for &name in names.iter().filter(|name| !memory.binds(name)) {
            if !definitions.forget(name) {
                let items = memory.definitions.iter().flat_map(|item| item.names());
                let bound = memory.readable().map(|(name, _)| name).chain(memory.places.keys());
                return Err(match nearest(name, bound.chain(items).map(String::as_str)) {
                    Some(near) => format!("nothing is named `{name}`; did you mean `{near}`?"),
                    None => format!("nothing is named `{name}`; `:vars` lists the names"),
                });
            }
        }
        definitions.settle(&memory.definitions);
        Arc::make_mut(memory).set_definitions(Arc::new(definitions));
        names.iter().for_each(|name| Self::lose(memory, name, None, values, guard));
        Self::tidy_keys(memory, values, guard);
        Ok(String::new())
    }

    pub fn reset(memory: &mut Arc<Self>, values: &mut Variables, guard: &Guard) {
        values.names().iter().for_each(|name| super::guarded(guard, name, || values.remove(name)));
        let mut definitions = (*memory.definitions).clone();
        memory.definitions.iter().for_each(|item| definitions.remove(&item.key));
        definitions.settle(&memory.definitions);
        *memory = Arc::new(Self { definitions: Arc::new(definitions), ..Self::default() });
    }
}
