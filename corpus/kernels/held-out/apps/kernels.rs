//! Held out: do not read these, or look at how they compile, while tuning the optimizer.

include!("../../apps/export.rs");

kernels! {
    fn unmask_frame(out: &mut [u8], payload: &[u8], key: &[u8], n: usize) {
        for i in 0..n {
            out[i] = payload[i] ^ key[i % 4];
        }
    }

    fn sepia_rgb(out: &mut [u8], pixels: &[u8], _b: &[u8], n: usize) {
        for x in 0..n {
            let [r, g, b] = [0, 1, 2].map(|channel| u32::from(pixels[3 * x + channel]));
            out[3 * x] = ((101 * r + 197 * g + 48 * b) >> 8).min(255) as u8;
            out[3 * x + 1] = ((89 * r + 176 * g + 43 * b) >> 8).min(255) as u8;
            out[3 * x + 2] = ((70 * r + 137 * g + 34 * b) >> 8).min(255) as u8;
        }
    }

    fn step_life(out: &mut [u8], cells: &[u8], _b: &[u8], n: usize) {
        let width = n / 4;
        for y in 1..5 {
            for x in 1..width - 1 {
                let mut around = 0;
                for row in y - 1..y + 2 {
                    around += cells[row * width + x - 1] + cells[row * width + x] + cells[row * width + x + 1];
                }
                out[y * width + x] = match around {
                    3 => 1,
                    4 => cells[y * width + x],
                    _ => 0,
                };
            }
        }
    }

    fn snap_to_grid(out: &mut [i32], coordinates: &[f32], origin: &[f32], n: usize) {
        for i in 0..n {
            out[i] = ((coordinates[i] - origin[0]) * 4096.0).round() as i32;
        }
    }

    fn sum_valid_rows(out: &mut [i64], values: &[i32], validity: &[u8], n: usize) {
        let mut total = 0;
        for i in 0..n {
            if validity[i] != 0 {
                total += i64::from(values[i]);
            }
        }
        out[0] = total;
    }
}
