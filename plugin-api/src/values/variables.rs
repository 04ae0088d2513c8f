//! The values of the variables that last from one line to the next.

use std::any::{Any, TypeId, type_name};
use std::collections::BTreeMap;
use std::marker::PhantomData;

struct Slot {
    /// `None` while a line has it, and afterwards if that line has moved it.
    value: Option<Box<dyn Any>>,
    type_id: TypeId,
    type_name: &'static str,
}

/// A line takes out those that it uses, and puts them back. Each generic method only casts.
#[derive(Default)]
pub struct Variables {
    slots: BTreeMap<String, Slot>,
    /// Declared by the line that is running, which may still hold older ones of the same names.
    declared: Vec<(&'static str, Slot)>,
}

impl Variables {
    /// # Panics
    /// If it is no `T`.
    pub fn take<T: 'static>(&mut self, name: &str) -> T {
        match self.take_boxed(name, TypeId::of::<T>()).downcast() {
            Ok(value) => *value,
            Err(_) => unreachable!(),
        }
    }

    /// Those that a task shares with the prompt, between two of its awaits.
    pub fn lend<const N: usize>(&mut self, names: [&str; N]) -> [Option<&mut dyn Any>; N] {
        let mut lent = [const { None }; N];
        self.lend_into(&names, &mut lent);
        lent
    }

    /// Ends a [`take`](Self::take).
    pub fn put_back<T: 'static>(&mut self, name: &str, value: T) {
        self.put_boxed(name, Box::new(value));
    }

    /// Stores one that the line has declared.
    pub fn keep<T: 'static>(&mut self, name: &'static str, value: T) {
        self.declare(name, Some(Box::new(value)), TypeId::of::<T>(), type_name::<T>());
    }

    /// Stores the type of one that the line has declared, and has moved or never set.
    pub fn keep_unset<T: 'static>(&mut self, name: &'static str, _: Unset<T>) {
        self.declare(name, None, TypeId::of::<T>(), type_name::<T>());
    }

    /// Lets the [next declared](Self::next_declared) variable replace any older of its name.
    pub fn settle_next(&mut self) {
        if let Some((name, slot)) = self.declared.pop() {
            self.slots.insert(name.to_owned(), slot);
        }
    }

    /// One that the line has declared, and that is not settled.
    pub fn next_declared(&self) -> Option<&'static str> {
        self.declared.last().map(|(name, _)| *name)
    }

    /// Its type, whether or not it has a value.
    pub fn type_of(&self, name: &str) -> Option<(TypeId, &'static str)> {
        self.slots.get(name).map(|slot| (slot.type_id, slot.type_name))
    }

    /// False if it has been moved, or was never set.
    pub fn has_value(&self, name: &str) -> bool {
        self.slots.get(name).is_some_and(|slot| slot.value.is_some())
    }

    /// In order.
    pub fn names(&self) -> Vec<String> {
        self.slots.keys().cloned().collect()
    }

    /// Drops it.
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
    /// The right side of that assignment.
    pub fn value(&self) -> T {
        unreachable!("the assignment never runs")
    }
}

/// Keeps a copy of an index in a named place, so that the name goes on meaning the same element.
pub fn note_key<T: Clone>(key: &T, copy: &mut Option<T>) -> T {
    *copy = Some(key.clone());
    key.clone()
}

/// A closure that is `Copy` stays so behind a reference. It has no `Drop` to miss.
pub fn share<Closure: Copy>(closure: Closure) -> &'static Closure {
    Box::leak(Box::new(closure))
}

/// One that [`Variables::lend`] has given.
///
/// # Panics
/// If it is no longer a `T`.
#[track_caller]
pub fn lent_as<'a, T: 'static>(lent: Option<&'a mut dyn Any>, name: &str) -> &'a mut T {
    match lent.and_then(<dyn Any>::downcast_mut) {
        Some(value) => value,
        None => panic!("`{name}` is gone, or has another type, since this task began"),
    }
}

/// An earlier variable that cannot change, on its way into a task. Method look-up tries
/// [`ByCloning`] first, then [`ByMoving`].
pub struct Inherited<T>(pub PhantomData<T>);

/// Leaves the variable to the prompt too.
pub trait ByCloning<T> {
    /// The task's own.
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T;
}

impl<T: Clone + 'static> ByCloning<T> for Inherited<T> {
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T {
        let [lent] = variables.lend([name]);
        lent_as::<T>(lent, name).clone()
    }
}

/// Takes it away from the prompt.
pub trait ByMoving<T> {
    /// The task's own.
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T;
}

impl<T: 'static> ByMoving<T> for &Inherited<T> {
    fn __sideline_inherit(self, variables: &mut Variables, name: &str) -> T {
        variables.take(name)
    }
}
