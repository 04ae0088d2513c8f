use eframe::egui::{
    Color32, FontId, Mesh, Painter, Pos2, Rect, Rgba, Shape, Stroke, StrokeKind, ecolor, vec2,
};
use glam::Vec2;
use sideline::Color;
use sideline_demo_game::Render;

use crate::camera::Camera;

/// Paints in world units, with the game's render settings applied.
pub struct Brush<'a> {
    painter: &'a Painter,
    camera: Camera,
    exposure: f32,
    is_wireframe: bool,
    shapes: Vec<Shape>,
}

impl<'a> Brush<'a> {
    pub fn new(painter: &'a Painter, camera: Camera, render: &Render) -> Self {
        Self {
            painter,
            camera,
            exposure: render.exposure,
            is_wireframe: render.wireframe,
            shapes: Vec::new(),
        }
    }

    /// Stops applying the exposure and wireframe settings to whatever is painted next.
    pub fn stop_lighting(&mut self) {
        (self.exposure, self.is_wireframe) = (1.0, false);
    }

    pub fn points_per_metre(&self) -> f32 {
        self.camera.points_per_metre
    }

    /// Returns the shapes. A line can set any number in the game, but egui accepts only finite
    /// ones.
    pub fn finish(mut self) -> Vec<Shape> {
        const FARTHEST: f32 = 1e6;
        let sane = Rect::from_center_size(Pos2::ZERO, vec2(FARTHEST, FARTHEST));
        self.shapes.retain(|shape| sane.contains_rect(shape.visual_bounding_rect()));
        self.shapes
    }

    pub fn clear(&mut self, area: Rect, color: Color) {
        self.shapes.push(Shape::rect_filled(area, 0.0, self.lit(color.with_alpha(1.0))));
    }

    /// Paints the squares as one mesh, so that no seams show between them.
    pub fn squares(&mut self, squares: impl Iterator<Item = (Vec2, Color)>, side: f32) {
        let (mut mesh, side) = (Mesh::default(), side * self.points_per_metre());
        for (center, color) in squares {
            let square =
                Rect::from_center_size(self.camera.screen_from_world(center), vec2(side, side));
            if self.is_wireframe {
                let stroke = Stroke::new(0.5, self.lit(color));
                self.shapes.push(Shape::rect_stroke(square, 0.0, stroke, StrokeKind::Middle));
            } else {
                mesh.add_colored_rect(square, self.lit(color));
            }
        }
        self.shapes.extend((!mesh.is_empty()).then(|| mesh.into()));
    }

    pub fn disc(&mut self, center: Vec2, radius: f32, color: Color) {
        if self.is_wireframe {
            return self.ring(center, radius, 0.0, color);
        }
        let (center, radius) =
            (self.camera.screen_from_world(center), radius * self.points_per_metre());
        self.shapes.push(Shape::circle_filled(center, radius, self.lit(color)));
    }

    pub fn ring(&mut self, center: Vec2, radius: f32, width: f32, color: Color) {
        let (center, radius) =
            (self.camera.screen_from_world(center), radius * self.points_per_metre());
        self.shapes.push(Shape::circle_stroke(center, radius, self.stroke(width, color)));
    }

    /// Paints a convex polygon whose corners are given anticlockwise.
    pub fn polygon(&mut self, corners: &[Vec2], color: Color) {
        if self.is_wireframe {
            return self.outline(corners, 0.0, color);
        }
        if let Some(mut points) = self.points(corners) {
            points.reverse();
            self.shapes.push(Shape::convex_polygon(points, self.lit(color), Stroke::NONE));
        }
    }

    pub fn outline(&mut self, corners: &[Vec2], width: f32, color: Color) {
        let stroke = self.stroke(width, color);
        self.shapes.extend(self.points(corners).map(|points| Shape::closed_line(points, stroke)));
    }

    pub fn line(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let stroke = self.stroke(width, color);
        self.shapes.extend(self.points(&[from, to]).map(|points| Shape::line(points, stroke)));
    }

    pub fn bubble(&mut self, center: Vec2, text: &str) {
        let (text, font) = (text.chars().take(80).collect(), FontId::proportional(13.0));
        let galley = self.painter.layout_no_wrap(text, font, Color32::BLACK);
        let area = Rect::from_center_size(self.camera.screen_from_world(center), galley.size());
        self.shapes.push(Shape::rect_filled(area.expand2(vec2(6.0, 3.0)), 6.0, Color32::WHITE));
        self.shapes.push(Shape::galley(area.min, galley, Color32::BLACK));
    }

    pub fn text(&mut self, center: Vec2, text: &str, color: Color) {
        const LONGEST: usize = 400;
        let text = text[..text.floor_char_boundary(LONGEST)].to_owned();
        let galley =
            self.painter.layout_no_wrap(text, FontId::proportional(13.0), Color32::PLACEHOLDER);
        let corner = self.camera.screen_from_world(center) - galley.size() / 2.0;
        self.shapes.push(Shape::galley(
            corner + vec2(1.0, 1.0),
            galley.clone(),
            Color32::from_black_alpha(160),
        ));
        self.shapes.push(Shape::galley(corner, galley, self.lit(color)));
    }

    fn points(&self, points: &[Vec2]) -> Option<Vec<Pos2>> {
        points
            .iter()
            .map(|&point| {
                Some(self.camera.screen_from_world(point)).filter(|point| point.is_finite())
            })
            .collect()
    }

    fn stroke(&self, width: f32, color: Color) -> Stroke {
        if self.is_wireframe {
            // Lighten the outline, or dark objects would be invisible.
            let [r, g, b] = [color.r, color.g, color.b].map(|part| 0.4 + part * 0.6);
            return Stroke::new(1.0, self.lit(Color { r, g, b, a: color.a }));
        }
        Stroke::new((width * self.points_per_metre()).max(0.0), self.lit(color))
    }

    fn lit(&self, color: Color) -> Color32 {
        let unit = |part: f32| if part.is_nan() { 0.0 } else { part.clamp(0.0, 1.0) };
        let [r, g, b] = [color.r, color.g, color.b]
            .map(|part| unit(ecolor::linear_from_gamma(part) * self.exposure));
        Color32::from(Rgba::from_rgb(r, g, b)).gamma_multiply(unit(color.a))
    }
}
