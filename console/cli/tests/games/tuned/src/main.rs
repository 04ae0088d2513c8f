mod rules;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::fs::File;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rules::Mood;

#[global_allocator]
static STRICT: pool::Strict = pool::Strict;

static WIND: Mutex<f32> = Mutex::new(0.5);
const PACE: u32 = 1;

struct Wolf {
    name: String,
    age: u32,
    health: i16,
    mood: Mood,
    loot: Vec<Box<str>>,
}

struct Texture(u32);

impl Drop for Texture {
    fn drop(&mut self) {
        println!("texture {} is freed", self.0);
    }
}

struct World {
    wolves: Vec<Wolf>,
    leader: Option<Box<Wolf>>,
    prices: HashMap<String, Vec<u8>>,
    ranks: BTreeMap<u32, String>,
    marks: BTreeSet<(i8, char)>,
    queue: VecDeque<u64>,
    tiles: [[u8; 3]; 20],
    motto: &'static str,
    pool: pool::Pool<Wolf>,
    shared: Rc<RefCell<Vec<u8>>>,
    locked: Arc<Mutex<(u8, String)>>,
    textures: Vec<Texture>,
    file: File,
}

fn wolf(name: &str) -> Wolf {
    Wolf { name: name.into(), age: 0, health: 10, mood: Mood::Calm, loot: vec![name.into()] }
}

impl World {
    fn storm(&mut self) {
        self.wolves.iter_mut().for_each(|it| it.health -= 3);
        self.queue.push_front(7);
        self.prices.remove("axe");
    }

    fn count(&self) -> usize {
        self.wolves.len()
    }

    fn text(&self) -> String {
        let prices = BTreeMap::from_iter(&self.prices);
        let wolves = self.wolves.iter().chain(self.leader.as_deref());
        let wolves = Vec::from_iter(wolves.map(|it| (&it.name, it.health, &it.loot, matches!(it.mood, Mood::Calm))));
        let Self { ranks, marks, queue, tiles, motto, shared, locked, .. } = self;
        format!("{wolves:?} {prices:?} {ranks:?} {marks:?} {queue:?} {tiles:?} {motto} {shared:?} {locked:?}")
    }
}

fn main() {
    let world = &mut World {
        wolves: ["Ash", "Birch", "Cedar", "Dusk"].map(wolf).into(),
        leader: None,
        prices: [("axe".into(), vec![3]), ("bow".into(), vec![])].into(),
        ranks: (0..200).map(|it| (it * 3, it.to_string())).collect(),
        marks: BTreeSet::new(),
        queue: [1, 2, 3].into(),
        tiles: [[0; 3]; 20],
        motto: "hold",
        pool: pool::Pool::of(wolf("Elm")),
        shared: Rc::default(),
        locked: Arc::default(),
        textures: vec![Texture(1)],
        file: File::open("Cargo.toml").unwrap(),
    };
    let (rules, settings) = (rules::hard(), rules::settings());
    let (mut frames, speed, huge) = (0u32, 2.5f32, vec![0u32; 8 << 20]);
    let twin = if frames > 0 { rules::Point::new(0.0, 1.0) } else { rules::Point::new(0.0, 2.0) };
    loop {
        frames += PACE;
        world.wolves.iter_mut().for_each(|it| it.age += 1);
        std::hint::black_box((&rules, &settings, speed, &huge, &twin, frames));
    }
}
