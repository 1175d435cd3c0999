//! The parts that draw with tiny-skia.

use image::RgbaImage;
use tiny_skia::{
    Color, ColorU8, FillRule, FilterQuality, GradientStop, LinearGradient, Paint, PathBuilder, Pixmap, PixmapPaint,
    Point, SpreadMode, Stroke, Transform,
};

pub fn pixmap_of(image: &RgbaImage) -> Pixmap {
    let mut pixmap = Pixmap::new(image.width(), image.height()).unwrap();
    for (to, from) in pixmap.pixels_mut().iter_mut().zip(image.pixels()) {
        *to = ColorU8::from_rgba(from[0], from[1], from[2], from[3]).premultiply();
    }
    pixmap
}

fn white_canvas() -> Pixmap {
    let mut canvas = Pixmap::new(512, 384).unwrap();
    canvas.fill(Color::WHITE);
    canvas
}

pub fn rotated(picture: &Pixmap) -> Vec<u8> {
    let mut canvas = white_canvas();
    let paint = PixmapPaint { opacity: 0.8, quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
    canvas.draw_pixmap(0, 0, picture.as_ref(), &paint, Transform::from_rotate_at(12.0, 256.0, 192.0), None);
    canvas.take()
}

/// Their places, colours and sizes come from `noise`.
pub fn circles(noise: &[u8]) -> Vec<u8> {
    let mut canvas = white_canvas();
    for (index, bytes) in noise.chunks(9973).take(30).enumerate() {
        let (x, y) = (f32::from(bytes[0]) * 2.0, f32::from(bytes[1]) * 1.5);
        let color = |at: usize, alpha| Color::from_rgba8(bytes[at], bytes[at + 1], bytes[at + 2], alpha);
        let mut paint = Paint::default();
        if index % 3 == 0 {
            let (start, end) = (Point::from_xy(x - 80.0, y), Point::from_xy(x + 80.0, y + 50.0));
            let stops = vec![GradientStop::new(0.0, color(2, 200)), GradientStop::new(1.0, color(5, 120))];
            paint.shader = LinearGradient::new(start, end, stops, SpreadMode::Pad, Transform::identity()).unwrap();
        } else {
            paint.set_color(color(2, 150));
        }
        let path = PathBuilder::from_circle(x, y, 30.0 + f32::from(bytes[8]) / 3.0).unwrap();
        canvas.fill_path(&path, &paint, FillRule::Winding, Transform::identity(), None);
        canvas.stroke_path(&path, &paint, &Stroke { width: 3.0, ..Stroke::default() }, Transform::identity(), None);
    }
    canvas.take()
}
