use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::fmt;

use crate::base::names::{nearest, short_type_name};

/// Stores values of any type by name. At the prompt this is `resources`.
///
/// The game owns the values: they outlive the line that made them, and are dropped with the
/// console.
///
/// ```
/// use sideline_api::Resources;
///
/// let mut resources = Resources::default();
/// resources.insert("path", vec![1, 2]);
/// resources.get_mut::<Vec<i32>>("path")?.push(3);
///
/// assert_eq!(resources.get::<Vec<i32>>("path")?, &[1, 2, 3]);
/// assert!(resources.get::<String>("path").is_err());
/// # Ok::<(), sideline_api::ResourceError>(())
/// ```
#[derive(Default)]
pub struct Resources {
    entries: BTreeMap<String, Entry>,
}

struct Entry {
    value: Box<dyn Any>,
    type_name: &'static str,
}

// Each generic method is compiled again for every line that calls it, so these only cast, and leave
// the work to non-generic methods.
impl Resources {
    /// Stores `value`, and drops any earlier value with that name.
    pub fn insert<T: 'static>(&mut self, name: impl AsRef<str>, value: T) {
        self.insert_boxed(name.as_ref(), Box::new(value), type_name::<T>());
    }

    /// Borrows the value of that name, if it is a `T`.
    pub fn get<T: 'static>(&self, name: impl AsRef<str>) -> Result<&T, ResourceError> {
        let name = name.as_ref();
        if let Some(entry) = self.entry(name)
            && let Some(value) = entry.value.downcast_ref()
        {
            return Ok(value);
        }
        Err(self.explain_miss(name, type_name::<T>()))
    }

    /// Borrows the value of that name to change it, if it is a `T`.
    pub fn get_mut<T: 'static>(&mut self, name: impl AsRef<str>) -> Result<&mut T, ResourceError> {
        let name = name.as_ref();
        self.get::<T>(name)?;
        match self.value_mut(name).downcast_mut() {
            Some(value) => Ok(value),
            None => unreachable!("the type was just checked"),
        }
    }

    /// Whether a value of any type has that name.
    pub fn contains(&self, name: impl AsRef<str>) -> bool {
        self.entry(name.as_ref()).is_some()
    }

    /// Drops the value with that name, and returns whether there was one.
    pub fn remove(&mut self, name: impl AsRef<str>) -> bool {
        self.remove_named(name.as_ref())
    }

    /// Each name with its value's type, sorted by name.
    pub fn list(&self) -> Vec<(String, String)> {
        let describe =
            |(name, entry): (&String, &Entry)| (name.clone(), short_type_name(entry.type_name));
        self.entries.iter().map(describe).collect()
    }

    fn insert_boxed(&mut self, name: &str, value: Box<dyn Any>, type_name: &'static str) {
        self.entries.insert(name.to_owned(), Entry { value, type_name });
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.get(name)
    }

    fn value_mut(&mut self, name: &str) -> &mut dyn Any {
        &mut *self.entries.get_mut(name).expect("the name was just checked").value
    }

    fn remove_named(&mut self, name: &str) -> bool {
        self.entries.remove(name).is_some()
    }

    fn explain_miss(&self, name: &str, wanted: &'static str) -> ResourceError {
        let message = match self.entry(name) {
            Some(entry) => {
                let (stored, wanted) = (short_type_name(entry.type_name), short_type_name(wanted));
                if stored == wanted {
                    format!(
                        "resource `{name}` holds another type that is also called `{stored}`: \
                         it was declared elsewhere, so insert the value again"
                    )
                } else {
                    format!("resource `{name}` is a `{stored}`, not a `{wanted}`")
                }
            }
            None => match nearest(name, self.entries.keys().map(String::as_str)) {
                Some(near) => format!("no resource is named `{name}`; did you mean `{near}`?"),
                None => format!("no resource is named `{name}`; `:resources` lists them"),
            },
        };
        ResourceError { message }
    }
}

impl fmt::Debug for Resources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut map = f.debug_map();
        for (name, type_name) in self.list() {
            map.entry(&name, &format_args!("{type_name}"));
        }
        map.finish()
    }
}

/// The error when no resource has the requested name, or when the resource has a different type.
#[derive(Clone, PartialEq, Eq)]
pub struct ResourceError {
    message: String,
}

impl fmt::Display for ResourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl fmt::Debug for ResourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ResourceError {}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    #[test]
    fn values_are_dropped_when_replaced_removed_or_left_over() {
        let witness = Rc::new(());
        let mut resources = Resources::default();
        for name in ["a", "a", "b", "c"] {
            resources.insert(name, witness.clone());
        }
        assert_eq!(Rc::strong_count(&witness), 4);
        assert!(resources.remove("b"));
        assert!(!resources.remove("b"));
        assert_eq!(Rc::strong_count(&witness), 3);
        drop(resources);
        assert_eq!(Rc::strong_count(&witness), 1);
    }

    #[test]
    fn a_miss_names_the_types_or_the_nearest_name() {
        let mut resources = Resources::default();
        resources.insert("path", vec![1u8]);
        resources.get_mut::<Vec<u8>>("path").unwrap().push(2);
        assert_eq!(resources.get::<Vec<u8>>("path"), Ok(&vec![1, 2]));
        assert_eq!(
            resources.get_mut::<u32>("path").unwrap_err().to_string(),
            "resource `path` is a `Vec<u8>`, not a `u32`"
        );
        assert_eq!(
            resources.get::<u32>("pth").unwrap_err().to_string(),
            "no resource is named `pth`; did you mean `path`?"
        );
    }
}
