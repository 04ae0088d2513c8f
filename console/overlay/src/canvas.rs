//! Rasterises egui's triangles, and finds the rows that have changed.

use std::collections::HashMap;

use egui::epaint::{ClippedPrimitive, ImageData, Mesh, Primitive, Vertex};
use egui::{Color32, ColorImage, Pos2, Rect, TextureId, TexturesDelta, Vec2};
use sideline_common::messages::overlay::Update;

/// A colour with premultiplied alpha, as egui has it.
type Pixel = [u8; 4];

#[derive(Default)]
pub struct Canvas {
    size: [u32; 2],
    pixels: Vec<Pixel>,
    /// The picture that the game has, and the meshes that it was painted from.
    sent: Vec<Pixel>,
    meshes: Vec<(Rect, Mesh)>,
    textures: HashMap<TextureId, ColorImage>,
}

impl Canvas {
    pub fn resize(&mut self, size: [u32; 2]) {
        if std::mem::replace(&mut self.size, size) != size {
            self.pixels = vec![[0; 4]; size[0] as usize * size[1] as usize];
            (self.sent, self.meshes) = (self.pixels.clone(), Vec::new());
        }
    }

    pub fn paint(
        &mut self,
        primitives: Vec<ClippedPrimitive>,
        textures: &mut TexturesDelta,
        scale: f32,
    ) -> Update {
        let meshes = primitives.into_iter().filter_map(|it| match it.primitive {
            Primitive::Mesh(mesh) => Some((it.clip_rect, mesh)),
            _ => None,
        });
        let meshes: Vec<_> = meshes.collect();
        let mut update =
            Update { size: self.size, is_visible: !meshes.is_empty(), ..Update::default() };
        if !self.load(textures) && meshes == self.meshes {
            return update;
        }
        let whole = Rect::from_min_size(Pos2::ZERO, self.size.map(|side| side as f32).into());
        self.pixels.fill([0; 4]);
        for (clip, mesh) in &meshes {
            let Some(texture) = self.textures.get(&mesh.texture_id) else { continue };
            let clip = (*clip * scale).intersect(whole);
            for corners in mesh.indices.as_chunks::<3>().0 {
                let corners = corners.map(|at| mesh.vertices[at as usize]);
                let corners = corners.map(|it| Vertex { pos: it.pos * scale, ..it });
                fill(&mut self.pixels, self.size[0] as usize, (corners, clip), texture);
            }
        }
        self.meshes = meshes;

        let width = self.size[0] as usize;
        let mut rows = self.pixels.chunks(width).zip(self.sent.chunks(width)).enumerate();
        let is_changed = |(_, (new, old)): &(usize, (&[Pixel], &[Pixel]))| new != old;
        if let Some((first, _)) = rows.find(is_changed) {
            let last = rows.rfind(is_changed).map_or(first, |(last, _)| last);
            let changed = self.pixels[first * width..(last + 1) * width].iter().map(straight);
            (update.first_row, update.pixels) =
                (first as u32, changed.collect::<Vec<_>>().into_flattened());
        }
        std::mem::swap(&mut self.pixels, &mut self.sent);
        update
    }

    /// Returns whether any texture has changed.
    fn load(&mut self, changes: &mut TexturesDelta) -> bool {
        let has_changed = !changes.set.is_empty();
        for (id, deltas) in changes.set.drain() {
            for delta in deltas {
                let ImageData::Color(image) = delta.image;
                let Some(([x, y], whole)) = delta.pos.zip(self.textures.get_mut(&id)) else {
                    self.textures.insert(id, ColorImage::clone(&image));
                    continue;
                };
                for (at, row) in image.pixels().chunks(image.width().max(1)).enumerate() {
                    let start = (y + at) * whole.width() + x;
                    whole.pixels_mut()[start..][..row.len()].copy_from_slice(row);
                }
            }
        }
        changes.free.drain().for_each(|id| _ = self.textures.remove(&id));
        has_changed
    }
}

/// Removes the premultiplication. A panel that is nearly opaque becomes so, because an engine that
/// blends in linear light would let too much of a bright game through it.
fn straight(&[r, g, b, a]: &Pixel) -> Pixel {
    const NEARLY_OPAQUE: u8 = 224;
    match a {
        NEARLY_OPAQUE.. => [r, g, b, u8::MAX],
        _ => Color32::from_rgba_premultiplied(r, g, b, a).to_srgba_unmultiplied(),
    }
}

/// Blends a triangle into the pixels whose centres it covers. Each span leaves out its right and
/// bottom edge, so that two triangles never both have a pixel.
fn fill(
    pixels: &mut [Pixel],
    width: usize,
    (mut corners, clip): ([Vertex; 3], Rect),
    texture: &ColorImage,
) {
    corners.sort_by(|one, other| one.pos.y.total_cmp(&other.pos.y));
    let [top, middle, bottom] = corners.map(|corner| corner.pos);
    let cross = |one: Vec2, other: Vec2| one.x * other.y - one.y * other.x;
    let area = cross(middle - top, bottom - top);
    let covered = |from: f32, to: f32| (from - 0.5).ceil() as usize..(to - 0.5).ceil() as usize;
    let shade = |at: Pos2| -> Pixel {
        let (second, third) =
            (cross(at - top, bottom - top) / area, cross(middle - top, at - top) / area);
        let mix = |of: &dyn Fn(&Vertex) -> f32| {
            let [a, b, c] = corners.each_ref().map(of);
            a + (b - a) * second + (c - a) * third
        };
        let texel = |place: f32, side: usize| ((place * side as f32) as usize).min(side - 1);
        let texel = texture[(
            texel(mix(&|it| it.uv.x), texture.width()),
            texel(mix(&|it| it.uv.y), texture.height()),
        )];
        [0, 1, 2, 3]
            .map(|at| (mix(&|it| it.color[at].into()) * f32::from(texel[at]) / 255.0 + 0.5) as u8)
    };
    let is_flat = corners.iter().all(|it| (it.color, it.uv) == (corners[0].color, corners[0].uv));
    let flat = is_flat.then(|| shade(top));
    for row in covered(top.y.max(clip.min.y), bottom.y.min(clip.max.y)).filter(|_| area != 0.0) {
        let y = row as f32 + 0.5;
        let edge = |from: Pos2, to: Pos2| from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y);
        let (long, short) = (
            edge(top, bottom),
            if y < middle.y { edge(top, middle) } else { edge(middle, bottom) },
        );
        for column in covered(long.min(short).max(clip.min.x), long.max(short).min(clip.max.x)) {
            let over = flat.unwrap_or_else(|| shade(Pos2::new(column as f32 + 0.5, y)));
            let (under, rest) = (&mut pixels[row * width + column], u16::from(255 - over[3]));
            *under = [0, 1, 2, 3]
                .map(|at| over[at].saturating_add((u16::from(under[at]) * rest / 255) as u8));
        }
    }
}
