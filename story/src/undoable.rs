use std::collections::HashMap;

/// A map whose changes can be undone. The time that this takes does not depend on the size of the
/// map.
pub struct Undoable<T> {
    values: HashMap<String, T>,
    /// The old value of each change. It is `None` unless an input is being handled.
    replaced: Option<Vec<(String, Option<T>)>>,
}

impl<T> Undoable<T> {
    pub fn all(&self) -> &HashMap<String, T> {
        &self.values
    }

    /// Sets a value, or removes it if `value` is `None`.
    pub fn put(&mut self, name: &str, value: Option<T>) {
        let old = match value {
            Some(value) => self.values.insert(name.to_owned(), value),
            None => self.values.remove(name),
        };
        if let Some(replaced) = &mut self.replaced {
            replaced.push((name.to_owned(), old));
        }
    }

    pub fn begin(&mut self) {
        self.replaced = Some(Vec::new());
    }

    pub fn end(&mut self, keeps: bool) {
        let replaced = self.replaced.take().filter(|_| !keeps).unwrap_or_default();
        replaced.into_iter().rev().for_each(|(name, old)| self.put(&name, old));
    }
}

impl<T> Default for Undoable<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T> FromIterator<(String, T)> for Undoable<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(values: I) -> Self {
        Self { values: values.into_iter().collect(), replaced: None }
    }
}
