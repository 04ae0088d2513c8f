use std::fmt;
use std::ops::{Index, IndexMut};

use sideline_api::glam::Vec2;

use crate::{Id, Kind, Object};

/// Every object in the yard. Index it by name or by [`Id`].
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Scene {
    objects: Vec<Object>,
    pub(crate) last_id: u32,
}

impl Scene {
    /// Adds an object, in place of any that has the same name.
    pub fn spawn(&mut self, name: &str, kind: Kind, position: Vec2) -> &mut Object {
        self.despawn(name);
        self.last_id += 1;
        self.objects.push_mut(Object::new(Id(self.last_id), name.to_owned(), kind, position))
    }

    /// Adds an object that is named after its kind and id, such as `Coin52`.
    pub fn add(&mut self, kind: Kind, position: Vec2) -> &mut Object {
        self.spawn(&format!("{kind:?}{}", self.last_id + 1), kind, position)
    }

    /// Takes the object of that name out of the scene.
    pub fn despawn(&mut self, name: &str) -> Option<Object> {
        let at = self.objects.iter().position(|object| object.name == name)?;
        Some(self.objects.remove(at))
    }

    /// Keeps only the objects that pass the test.
    pub fn retain(&mut self, keep: impl FnMut(&Object) -> bool) {
        self.objects.retain(keep);
    }

    /// The object of that name.
    pub fn get(&self, name: &str) -> Option<&Object> {
        self.iter().find(|object| object.name == name)
    }

    /// The object of that name, to change.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Object> {
        self.iter_mut().find(|object| object.name == name)
    }

    /// Every object, oldest first.
    pub fn iter(&self) -> std::slice::Iter<'_, Object> {
        self.objects.iter()
    }

    /// Every object, to change.
    pub fn iter_mut(&mut self) -> std::slice::IterMut<'_, Object> {
        self.objects.iter_mut()
    }

    /// The objects of one kind.
    pub fn of_kind(&mut self, kind: Kind) -> impl Iterator<Item = &mut Object> {
        self.iter_mut().filter(move |object| object.kind == kind)
    }

    /// The objects whose centre is within `distance` of `point`.
    pub fn near(&mut self, point: Vec2, distance: f32) -> impl Iterator<Item = &mut Object> {
        self.iter_mut().filter(move |object| object.distance_to(point) <= distance)
    }

    /// The object of one kind that is closest to `point`.
    pub fn nearest(&mut self, point: Vec2, kind: Kind) -> Option<&mut Object> {
        self.of_kind(kind).min_by(|a, b| a.distance_to(point).total_cmp(&b.distance_to(point)))
    }

    /// How many objects there are.
    pub fn len(&self) -> usize {
        self.objects.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    #[track_caller]
    fn place_of_name(&self, name: &str) -> usize {
        match self.iter().position(|object| object.name == name) {
            Some(at) => at,
            None => panic!("no object is named `{name}`; `scene` lists them"),
        }
    }

    #[track_caller]
    fn place_of_id(&self, id: Id) -> usize {
        match self.iter().position(|object| object.id == id) {
            Some(at) => at,
            None => panic!("no object has {id:?}; `scene` lists them"),
        }
    }
}

impl Index<&str> for Scene {
    type Output = Object;

    fn index(&self, name: &str) -> &Object {
        &self.objects[self.place_of_name(name)]
    }
}

impl IndexMut<&str> for Scene {
    fn index_mut(&mut self, name: &str) -> &mut Object {
        let at = self.place_of_name(name);
        &mut self.objects[at]
    }
}

impl Index<Id> for Scene {
    type Output = Object;

    fn index(&self, id: Id) -> &Object {
        &self.objects[self.place_of_id(id)]
    }
}

impl IndexMut<Id> for Scene {
    fn index_mut(&mut self, id: Id) -> &mut Object {
        let at = self.place_of_id(id);
        &mut self.objects[at]
    }
}

impl<'a> IntoIterator for &'a Scene {
    type Item = &'a Object;
    type IntoIter = std::slice::Iter<'a, Object>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a> IntoIterator for &'a mut Scene {
    type Item = &'a mut Object;
    type IntoIter = std::slice::IterMut<'a, Object>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

/// Prints only ids and names, because the full objects would not fit on a screen.
impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|object| (object.id.0, &object.name))).finish()
    }
}
