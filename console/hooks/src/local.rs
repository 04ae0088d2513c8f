//! A local that a frame point lends.

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Owned,
    Borrowing,
    Shared,
}

#[derive(Clone, Copy)]
pub struct Description {
    pub name: &'static str,
    pub address: *mut (),
    pub type_id: TypeId,
    pub type_name: &'static str,
    pub size: usize,
    pub access: Access,
}

/// It keeps the local borrowed, so rustc checks the lending like any other code of the game.
pub struct Local<'a>(Description, PhantomData<&'a mut ()>);

impl<'a> Local<'a> {
    pub fn owned<T: 'static>(name: &'static str, value: &'a mut T) -> Self {
        Self::new(name, value, Access::Owned)
    }

    pub fn borrowing<T>(name: &'static str, value: &'a mut T) -> Self {
        Self::new(name, value, Access::Borrowing)
    }

    pub fn shared<T>(name: &'static str, value: &'a T) -> Self {
        Self::new(name, value as *const T as *mut T, Access::Shared)
    }

    fn new<T>(name: &'static str, value: *mut T, access: Access) -> Self {
        let (type_id, type_name, size) = (typeid::of::<T>(), type_name::<T>(), size_of::<T>());
        let address = value as *mut ();
        Self(Description { name, address, type_id, type_name, size, access }, PhantomData)
    }

    pub fn description(&self) -> &Description {
        &self.0
    }
}
