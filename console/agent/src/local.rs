//! A local that a frame point lends.

use std::any::type_name;
use std::marker::PhantomData;
use std::ptr;

use sideline_api::runtime::{Access, Lent};

/// It keeps the local borrowed, so rustc checks the lending like any other code of the game.
pub struct Local<'a> {
    pub(crate) lent: Lent,
    borrow: PhantomData<&'a mut ()>,
}

impl<'a> Local<'a> {
    pub fn owned<T: 'static>(name: &'static str, value: &'a mut T) -> Self {
        Self::new(name, value, Access::Owned)
    }

    pub fn borrowing<T>(name: &'static str, value: &'a mut T) -> Self {
        Self::new(name, value, Access::Borrowing)
    }

    pub fn shared<T>(name: &'static str, value: &'a T) -> Self {
        Self::new(name, ptr::from_ref(value).cast_mut(), Access::Shared)
    }

    fn new<T>(name: &'static str, value: *mut T, access: Access) -> Self {
        let (type_id, type_name, size) = (typeid::of::<T>(), type_name::<T>(), size_of::<T>());
        let lent = Lent { name, address: value as *mut (), type_id, type_name, size, access };
        Self { lent, borrow: PhantomData }
    }
}
