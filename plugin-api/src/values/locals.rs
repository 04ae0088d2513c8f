//! The state of a game under `sideline run`: the locals at its frame point.

#![expect(unsafe_code, reason = "it turns the addresses of the game's locals into references")]

use std::any::{TypeId, type_name};
use std::fmt;

use crate::base::names::short_type_name;

/// What the game's borrow checker has allowed for a local.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It can be changed, and its type is `'static`.
    Owned,
    /// It can be changed, and its type may have lifetimes.
    Borrowing,
    /// It can only be read, and its type may have lifetimes.
    Shared,
}

/// One local, for as long as the game stays at its frame point.
#[derive(Clone, Copy, Debug)]
pub struct Lent {
    /// The local's name.
    pub name: &'static str,
    /// Its address.
    pub address: *mut (),
    /// The id of its type, with `'static` for every lifetime.
    pub type_id: TypeId,
    /// The name of its type.
    pub type_name: &'static str,
    /// The size of its type.
    pub size: usize,
    /// What may be done with it.
    pub access: Access,
}

/// The local variables at the game's frame point. Under `sideline run`, this is the game that a
/// script gets.
///
/// ```
/// use sideline_api::{Context, Locals};
///
/// fn add_a_day(cx: &mut Context<Locals>) -> Result<(), String> {
///     *cx.game.get_mut::<u64>("days")? += 1;
///     Ok(())
/// }
/// ```
#[derive(Default)]
pub struct Locals(Vec<Lent>);

impl Locals {
    /// Returns the local with this name, which may be `self`. The local must be a `T`, a `&T` or a
    /// `&mut T`. The error says why it cannot be had.
    pub fn get<T: 'static>(&self, name: &str) -> Result<&T, String> {
        // SAFETY: `find` has checked the type, and `lend` guarantees that the address is valid.
        self.find::<T>(name, false).map(|address| unsafe { &*address })
    }

    /// Does what [`get`](Self::get) does, for a local that is to be changed.
    pub fn get_mut<T: 'static>(&mut self, name: &str) -> Result<&mut T, String> {
        // SAFETY: as in `get`. The local is mutable, and `self` stays borrowed.
        self.find::<T>(name, true).map(|address| unsafe { &mut *address })
    }

    fn find<T: 'static>(&self, name: &str, changes: bool) -> Result<*mut T, String> {
        let lent = self.0.iter().find(|lent| lent.name == name).ok_or_else(|| absent(name))?;
        let (is, shown) = (|id| lent.type_id == id, || short_type_name(lent.type_name));
        let is_reference = is(TypeId::of::<&T>()) || is(TypeId::of::<&mut T>());
        if !is(TypeId::of::<T>()) && !is_reference {
            let wanted = short_type_name(type_name::<T>());
            Err(format!("`{name}` is a `{}`, and not a `{wanted}`", shown()))
        } else if lent.access != Access::Owned && may_borrow(type_name::<T>()) {
            Err(format!("`{name}` is a `{}`, which may borrow, so only a line can use it", shown()))
        } else if changes && (lent.access == Access::Shared || is(TypeId::of::<&T>())) {
            Err(format!("`{name}` can only be read at the frame point"))
        } else if is_reference {
            // SAFETY: the local is a reference to a `T`, which has the layout of a pointer.
            Ok(unsafe { *lent.address.cast::<*mut T>() })
        } else {
            Ok(lent.address.cast())
        }
    }

    /// Returns the description of each local.
    #[doc(hidden)]
    pub fn all(&self) -> &[Lent] {
        &self.0
    }

    /// Replaces the locals.
    ///
    /// # Safety
    ///
    /// Each must be described truly, and be borrowed as its access says, until the next call.
    #[doc(hidden)]
    pub unsafe fn lend(&mut self, locals: impl Iterator<Item = Lent>) {
        self.0.clear();
        self.0.extend(locals);
    }

    /// Returns the address of a local for generated code, which was compiled for this type and
    /// access. Panics if the game has moved on to a frame point without that local.
    #[doc(hidden)]
    #[inline(never)]
    pub fn address(&self, name: &str, type_id: TypeId, access: Access) -> *mut () {
        let lent = self.0.iter().find(|lent| lent.name == name && lent.access == access);
        match lent {
            Some(lent) if lent.type_id == type_id => lent.address,
            Some(lent) => panic!("`{name}` is a `{}` here, which is another type", lent.type_name),
            None => panic!("{}", absent(name)),
        }
    }

    /// Does what `address` does, and borrows the local for as long as `self` is.
    ///
    /// # Safety
    ///
    /// `T` must have no lifetime that is longer than the local's. The result must be the only
    /// reference to the local, and must not be written to if the access is [`Access::Shared`].
    #[doc(hidden)]
    #[expect(clippy::mut_from_ref, reason = "one line borrows several locals")]
    pub unsafe fn borrow<T>(&self, name: &str, type_id: TypeId, access: Access) -> &mut T {
        // SAFETY: the caller guarantees all that `address` does not check.
        unsafe { &mut *self.address(name, type_id, access).cast() }
    }
}

impl fmt::Debug for Locals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|lent| lent.name)).finish()
    }
}

/// Returns false if the type with this `type_name` surely has no lifetime.
pub fn may_borrow(type_name: &str) -> bool {
    type_name.contains(['&', '\'', '{']) || type_name.contains("dyn ")
}

fn absent(name: &str) -> String {
    format!("the game is at a frame point that has no `{name}`")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lent<T: 'static>(name: &'static str, value: *mut T, access: Access) -> Lent {
        let (type_id, type_name) = (TypeId::of::<T>(), type_name::<T>());
        Lent { name, address: value.cast(), type_id, type_name, size: size_of::<T>(), access }
    }

    #[test]
    fn a_local_is_only_given_out_as_what_it_is() {
        let (mut days, mut limit, mut title, mut lives) = (1_u64, 2_u64, "a", 3_u8);
        let mut reference = &mut lives;
        let mut locals = Locals::default();
        let all = [
            lent("days", &raw mut days, Access::Owned),
            lent("limit", &raw mut limit, Access::Shared),
            lent("title", &raw mut title, Access::Borrowing),
            lent::<&mut u8>("lives", (&raw mut reference).cast(), Access::Borrowing),
        ];
        // SAFETY: the variables outlive `locals`, and nothing else uses them meanwhile.
        unsafe { locals.lend(all.into_iter()) };

        *locals.get_mut::<u64>("days").unwrap() += 1;
        *locals.get_mut::<u8>("lives").unwrap() += 1;
        assert_eq!(locals.get::<u64>("limit"), Ok(&2));
        assert!(locals.get_mut::<u64>("limit").unwrap_err().contains("only be read"));
        assert!(locals.get::<u32>("days").unwrap_err().contains("not a `u32`"));
        assert!(locals.get::<&str>("title").unwrap_err().contains("may borrow"));
        assert!(locals.get::<u8>("other").unwrap_err().contains("no `other`"));
        assert_eq!((days, lives), (2, 4));
    }
}
