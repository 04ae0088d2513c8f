//! Draws the scenes and their connections as text.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::sync::Arc;

use crate::{Scene, Story, StoryError};

const MOST_SHOWN: usize = 100;
/// In a story with more scenes than this, the distant ones are counted and not named.
const MOST_SORTED: usize = 1000;
/// The most names in a list of omitted scenes, or in a list of one scene's other connections.
const MOST_NAMED: usize = 8;

type Scenes = HashMap<String, Arc<Scene>>;

impl Story {
    /// Draws the scenes as trees, and marks the current one. A large story shows only the scenes
    /// near the current one.
    pub fn map(&self) -> String {
        let state = self.state();
        let (scenes, here) = (state.scenes.all(), &state.place.viewpoint.scene);
        let mut forest = Forest::new(scenes);
        state.place.trail.iter().chain([here]).for_each(|root| forest.grow(root));
        if !forest.parents.contains_key(&**here) {
            forest = Forest::new(scenes);
            forest.grow(here);
        }
        let mut others = forest.left_out();
        others.sort_by_key(|id| Reverse(scenes[*id].connections.len()));
        others.into_iter().for_each(|root| forest.grow(root));
        forest.draw(here)
    }

    /// Like [`map`](Self::map), but draws the scenes that can be reached from `scene`.
    pub fn map_from(&self, scene: &str) -> Result<String, StoryError> {
        self.shared_scene(scene)?;
        let state = self.state();
        let mut forest = Forest::new(state.scenes.all());
        forest.grow(scene);
        Ok(forest.draw(&state.place.viewpoint.scene))
    }
}

/// The trees of shortest paths from a few root scenes.
struct Forest<'a> {
    scenes: &'a Scenes,
    roots: Vec<&'a str>,
    parents: HashMap<&'a str, Option<&'a str>>,
}

impl<'a> Forest<'a> {
    fn new(scenes: &'a Scenes) -> Self {
        Self { scenes, roots: Vec::new(), parents: HashMap::new() }
    }

    fn grow(&mut self, root: &'a str) {
        let mut unseen = VecDeque::from([(root, None)]);
        while let Some((id, parent)) =
            unseen.pop_front().filter(|_| self.parents.len() < MOST_SHOWN)
        {
            if self.scenes.contains_key(id) && !self.parents.contains_key(id) {
                self.parents.insert(id, parent);
                self.roots.extend(parent.is_none().then_some(id));
                unseen.extend(self.ways(id).into_iter().map(|to| (to, Some(id))));
            }
        }
    }

    fn left_out(&self) -> Vec<&'a str> {
        let ids =
            self.scenes.keys().map(String::as_str).take_while(|_| self.scenes.len() <= MOST_SORTED);
        let mut ids: Vec<&str> = ids.filter(|id| !self.parents.contains_key(id)).collect();
        ids.sort_unstable();
        ids
    }

    fn ways(&self, from: &str) -> Vec<&'a str> {
        let ways = self.scenes[from].connections.iter().map(|way| &*way.to);
        ways.filter(|to| self.scenes.contains_key(*to)).collect()
    }

    fn draw(&self, here: &str) -> String {
        let mut text = String::new();
        self.roots.iter().for_each(|root| self.draw_branch(root, here, "", &mut text));
        match (self.left_out(), self.scenes.len() - self.parents.len()) {
            (_, 0) if text.is_empty() => text += "There are no scenes.\n",
            (_, 0) => {}
            (others, count) if others.is_empty() => text += &format!("Not shown: {count} more\n"),
            (others, _) => text += &format!("Not shown: {}\n", some_of(&others)),
        }
        if !here.is_empty() && !self.scenes.contains_key(here) {
            text += &format!("● {here}, which has been removed  ◀ here\n");
        }
        text
    }

    fn draw_branch(&self, id: &str, here: &str, margin: &str, text: &mut String) {
        let is_child = |to: &&str| self.parents.get(to) == Some(&Some(id));
        let (children, others): (Vec<&str>, Vec<&str>) =
            self.ways(id).into_iter().partition(is_child);
        let title = self.scenes[id].title.lines().next().unwrap_or_default();
        let _ = write!(text, "{} {id}  {title}", if id == here { '●' } else { '○' });
        if !others.is_empty() {
            let _ = write!(text, "  → {}", some_of(&others));
        }
        *text += if id == here { "  ◀ here\n" } else { "\n" };
        for (at, child) in children.iter().enumerate() {
            let (fork, stem) =
                if at + 1 == children.len() { ("└─", "  ") } else { ("├─", "│ ") };
            let _ = write!(text, "{margin}{fork}");
            self.draw_branch(child, here, &format!("{margin}{stem}"), text);
        }
    }
}

fn some_of(ids: &[&str]) -> String {
    match ids.split_at_checked(MOST_NAMED).filter(|(_, rest)| !rest.is_empty()) {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => ids.join(", "),
    }
}
