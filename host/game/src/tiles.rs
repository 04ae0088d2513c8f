use std::fmt;

use sideline_api::Color;
use sideline_api::glam::{Vec2, vec2};

use crate::YARD;

const COLUMNS: usize = (YARD.x * 2.0 / Tile::SIZE) as usize;
const ROWS: usize = (YARD.y * 2.0 / Tile::SIZE) as usize;

/// This is small, so that you can watch a cleared cache fill again.
const BUILT_EACH_FRAME: usize = 4;
const BUILT_WHILE_LOADING: usize = 16;

/// A square of ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tile {
    /// Its middle.
    pub center: Vec2,
    /// Grass or paving.
    pub color: Color,
    /// Where a tuft of grass grows, if one does.
    pub tuft: Option<Vec2>,
}

impl Tile {
    /// The length of a side.
    pub const SIZE: f32 = 0.5;

    fn generate(number: usize, seed: u64) -> Self {
        let mut chance =
            fastrand::Rng::with_seed(seed.wrapping_mul(7919).wrapping_add(number as u64));
        let cell = vec2((number / ROWS) as f32, (number % ROWS) as f32);
        let center = (cell + 0.5) * Self::SIZE - YARD;
        let road_y = (center.x * 0.45 + seed as f32).sin() * 0.7 - 0.3;
        let is_road = (center.y - road_y).abs() < 0.6;
        let base = Color::hex(if is_road { 0x80796a } else { 0x3f7650 });
        let light = 0.95 + chance.f32() * 0.1;
        let tuft = center + (vec2(chance.f32(), chance.f32()) - 0.5) * 0.3;
        Self {
            center,
            color: Color::rgb(base.r * light, base.g * light, base.b * light),
            tuft: (!is_road && chance.u8(..6) == 0).then_some(tuft),
        }
    }
}

/// The ground that has been generated so far.
pub struct TileCache {
    /// Decides the course of the road. A change shows once the cache is cleared.
    pub seed: u64,
    tiles: Vec<Tile>,
}

impl TileCache {
    pub(crate) fn full(seed: u64) -> Self {
        Self::up_to(COLUMNS * ROWS, seed)
    }

    pub(crate) fn up_to(count: usize, seed: u64) -> Self {
        let numbers = 0..count.min(COLUMNS * ROWS);
        Self { seed, tiles: numbers.map(|number| Tile::generate(number, seed)).collect() }
    }

    /// The fraction of the tiles that has been generated, from 0 to 1.
    pub fn progress(&self) -> f32 {
        self.tiles.len() as f32 / (COLUMNS * ROWS) as f32
    }

    /// Forgets every tile. They are generated again over the next frames.
    pub fn clear(&mut self) {
        self.tiles.clear();
    }

    /// The tiles that have been generated.
    pub fn cached(&self) -> &[Tile] {
        &self.tiles
    }

    /// Generates some of the missing tiles, and returns how many.
    pub(crate) fn refill(&mut self, is_loading: bool) -> usize {
        let count = if is_loading { BUILT_WHILE_LOADING } else { BUILT_EACH_FRAME };
        let missing = self.tiles.len()..(self.tiles.len() + count).min(COLUMNS * ROWS);
        self.tiles.extend(missing.clone().map(|number| Tile::generate(number, self.seed)));
        missing.len()
    }
}

impl fmt::Debug for TileCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileCache")
            .field("seed", &self.seed)
            .field("cached", &self.tiles.len())
            .finish()
    }
}
