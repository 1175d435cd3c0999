//! Kernels in safe Rust, most with checked indexing.

include!("export.rs");

kernels! {
    fn unfilter_up(out: &mut [u8], row: &[u8], above: &[u8], n: usize) {
        for i in 0..n {
            out[i] = row[i].wrapping_add(above[i]);
        }
    }

    fn brighten_rgba(out: &mut [u8], pixels: &[u8], settings: &[i8], n: usize) {
        let amount = i32::from(settings[0]);
        for x in 0..n {
            for channel in 0..3 {
                out[4 * x + channel] = (i32::from(pixels[4 * x + channel]) + amount).clamp(0, 255) as u8;
            }
            out[4 * x + 3] = pixels[4 * x + 3];
        }
    }

    fn rounded_luma(out: &mut [u8], pixels: &[u8], _b: &[u8], n: usize) {
        for (luma, rgb) in out.iter_mut().zip(pixels.chunks_exact(3)).take(n) {
            *luma = (0.299 * f32::from(rgb[0]) + 0.587 * f32::from(rgb[1]) + 0.114 * f32::from(rgb[2])).round() as u8;
        }
    }

    fn laplacian(out: &mut [i16], image: &[u8], _b: &[u8], n: usize) {
        let width = n / 8;
        for y in 1..9 {
            for x in 1..width - 1 {
                let at = |x: usize, y: usize| i16::from(image[y * width + x]);
                out[y * width + x] = 4 * at(x, y) - at(x - 1, y) - at(x + 1, y) - at(x, y - 1) - at(x, y + 1);
            }
        }
    }

    fn resize_vertically(out: &mut [f32], rows: &[u8], weights: &[f32], n: usize) {
        let weights = &weights[..3 + usize::from(rows[0] & 1)];
        for x in 0..n {
            let mut sum = 0.0;
            for (y, weight) in weights.iter().enumerate() {
                sum += f32::from(rows[y * n + x]) * weight;
            }
            out[x] = sum;
        }
    }

    fn expand_palette(out: &mut [u32], indices: &[u8], palette: &[u32], n: usize) {
        for i in 0..n {
            out[i] = palette[usize::from(indices[i])] | 0xff00_0000;
        }
    }

    fn first_non_ascii(out: &mut [usize], text: &[u8], _b: &[u8], n: usize) {
        out[0] = text[..n].iter().position(|byte| !byte.is_ascii()).unwrap_or(n);
    }

    fn loudest_sample(out: &mut [usize], samples: &[i16], _b: &[u8], n: usize) {
        let (mut loudest, mut place) = (0, 0);
        for i in 0..n {
            if samples[i].unsigned_abs() > loudest {
                (loudest, place) = (samples[i].unsigned_abs(), i);
            }
        }
        out[0] = place;
    }

    fn bounce_particles(out: &mut [[f32; 2]], positions: &[f32], velocities: &[f32], n: usize) {
        for i in 0..n {
            let (mut position, mut velocity) = (positions[i] + 0.1 * velocities[i], velocities[i] - 0.05);
            if position < -0.5 {
                position = -1.0 - position;
                velocity *= -0.8;
            }
            out[i] = [position, velocity.max(-0.9).min(0.9)];
        }
    }

    fn butterflies(out: &mut [[f32; 2]], signal: &[[f32; 2]], twiddles: &[[f32; 2]], n: usize) {
        let half = n / 2;
        for i in 0..half {
            let ([a, b], [c, d], [cos, sin]) = (signal[i], signal[i + half], twiddles[i]);
            let (real, imaginary) = (c * cos - d * sin, c * sin + d * cos);
            out[i] = [a + real, b + imaginary];
            out[i + half] = [a - real, b - imaginary];
        }
    }
}
