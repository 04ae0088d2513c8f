//! The values of the variables that persist from one typed line to the next.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::marker::PhantomData;

struct Slot {
    /// This is `None` while a line has taken the value, and afterwards if that line moved it.
    value: Option<Box<dyn Any>>,
    type_id: TypeId,
    type_name: &'static str,
}

/// The persistent variables. A line takes out those that it uses, and puts them back afterwards.
/// The generic methods only cast, since they are compiled again for each line.
#[derive(Default)]
pub struct Variables {
    slots: BTreeMap<String, Slot>,
    /// The variables that the running line has declared. They are kept apart, because the line may
    /// still hold older variables with the same names.
    declared: Vec<(&'static str, Slot)>,
}

impl Variables {
    /// Takes a variable's value out.
    ///
    /// # Panics
    /// Panics if the value is not a `T`.
    pub fn take<T: 'static>(&mut self, name: &str) -> T {
        match self.take_boxed(name, TypeId::of::<T>()).downcast() {
            Ok(value) => *value,
            Err(_) => unreachable!(),
        }
    }

    /// Borrows the variables that a task shares with the prompt, for the time between two awaits.
    pub fn lend<const N: usize>(&mut self, names: [&str; N]) -> [Option<&mut dyn Any>; N] {
        let mut lent = [const { None }; N];
        self.lend_into(&names, &mut lent);
        lent
    }

    /// Puts back a value that [`take`](Self::take) returned.
    pub fn put_back<T: 'static>(&mut self, name: &str, value: T) {
        self.put_boxed(name, Box::new(value));
    }

    /// Stores a variable that the line has declared.
    pub fn keep<T: 'static>(&mut self, name: &'static str, value: T) {
        self.declare(name, Some(Box::new(value)), TypeId::of::<T>(), type_name::<T>());
    }

    /// Stores the type of a variable that the line has declared, but has moved or never
    /// initialised.
    pub fn keep_unset<T: 'static>(&mut self, name: &'static str, _: Unset<T>) {
        self.declare(name, None, TypeId::of::<T>(), type_name::<T>());
    }

    /// Commits the [next declared](Self::next_declared) variable, replacing any older one of that
    /// name.
    pub fn commit_next(&mut self) {
        if let Some((name, slot)) = self.declared.pop() {
            self.slots.insert(name.to_owned(), slot);
        }
    }

    /// Returns the name of a variable that the line has declared and that is not committed yet.
    pub fn next_declared(&self) -> Option<&'static str> {
        self.declared.last().map(|(name, _)| *name)
    }

    /// Returns a variable's type, whether or not it has a value.
    pub fn type_of(&self, name: &str) -> Option<(TypeId, &'static str)> {
        self.slots.get(name).map(|slot| (slot.type_id, slot.type_name))
    }

    /// Returns false if the variable has been moved, or was never initialised.
    pub fn has_value(&self, name: &str) -> bool {
        self.slots.get(name).is_some_and(|slot| slot.value.is_some())
    }

    /// Returns the names of the variables, sorted.
    pub fn names(&self) -> Vec<String> {
        self.slots.keys().cloned().collect()
    }

    /// Drops a variable.
    pub fn remove(&mut self, name: &str) {
        self.slots.remove(name);
    }

    fn take_boxed(&mut self, name: &str, wanted: TypeId) -> Box<dyn Any> {
        let slot = self.slots.get_mut(name);
        let value = slot
            .and_then(|slot| slot.value.take_if(|value| <dyn Any>::type_id(&**value) == wanted));
        value.unwrap_or_else(|| {
            panic!("the type of `{name}` cannot be told from another of its name; `:forget {name}`")
        })
    }

    fn lend_into<'a>(&'a mut self, names: &[&str], lent: &mut [Option<&'a mut dyn Any>]) {
        for (name, slot) in &mut self.slots {
            if let Some(at) = names.iter().position(|wanted| wanted == name) {
                lent[at] = slot.value.as_deref_mut();
            }
        }
    }

    fn put_boxed(&mut self, name: &str, value: Box<dyn Any>) {
        if let Some(slot) = self.slots.get_mut(name) {
            slot.value = Some(value);
        }
    }

    fn declare(
        &mut self,
        name: &'static str,
        value: Option<Box<dyn Any>>,
        type_id: TypeId,
        type_name: &'static str,
    ) {
        self.declared.push((name, Slot { value, type_id, type_name }));
    }
}

/// The type of a variable that has no value. rustc infers it from an assignment that never runs.
pub struct Unset<T>(pub PhantomData<T>);

impl<T> Unset<T> {
    /// Stands on the right side of that assignment.
    pub fn value(&self) -> T {
        unreachable!("the assignment never runs")
    }
}

/// Keeps a copy of an index that is used in a named place, so that the name continues to refer to
/// the same element.
pub fn note_key<T: Clone>(key: &T, copy: &mut Option<T>) -> T {
    *copy = Some(key.clone());
    key.clone()
}

/// Leaks a `Copy` closure and returns a reference, which is `Copy` too. No destructor is skipped,
/// since a `Copy` type has none.
pub fn share<Closure: Copy>(closure: Closure) -> &'static Closure {
    Box::leak(Box::new(closure))
}

/// Downcasts a variable that [`Variables::lend`] returned.
///
/// # Panics
/// Panics if the variable is gone, or is no longer a `T`.
#[track_caller]
pub fn lent_as<'a, T: 'static>(lent: Option<&'a mut dyn Any>, name: &str) -> &'a mut T {
    match lent.and_then(<dyn Any>::downcast_mut) {
        Some(value) => value,
        None => panic!("`{name}` is gone, or has another type, since this task began"),
    }
}

/// Passes an immutable variable from an earlier line into a task. Method resolution tries
/// [`ByCloning`] first, and then [`ByMoving`].
pub struct Inherited<T>(pub PhantomData<T>);

/// Clones the variable, so that the prompt keeps it too.
pub trait ByCloning<T> {
    /// Returns the task's copy of the value.
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T;
}

impl<T: Clone + 'static> ByCloning<T> for Inherited<T> {
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T {
        let [lent] = variables.lend([name]);
        lent_as::<T>(lent, name).clone()
    }
}

/// Moves the variable, so that the prompt loses it.
pub trait ByMoving<T> {
    /// Takes the value for the task.
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T;
}

impl<T: 'static> ByMoving<T> for &Inherited<T> {
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T {
        variables.take(name)
    }
}
