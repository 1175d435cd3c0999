//! Kernels in safe Rust, written with iterators over slices.
#![no_std]

use core::iter::zip;

/// Exports a function on slices as `name(out, a, b, n)`. A reference to an array is a plain pointer
/// in the C ABI, and the arrays are long enough for any `n` that the benchmark passes.
macro_rules! kernel {
    (fn $name:ident($out:ident: &mut [$o:ty], $a:ident: &[$x:ty], $b:ident: &[$y:ty]) $body:block) => {
        #[no_mangle]
        pub extern "C" fn $name($out: &mut [$o; 4096], $a: &[$x; 4096], $b: &[$y; 4096], n: usize) {
            let ($out, $a, $b) = (&mut $out[..n], &$a[..n], &$b[..n]);
            $body
        }
    };
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}

kernel! {
    fn rgba_to_luma(out: &mut [u8], a: &[[u8; 4]], _b: &[u8]) {
        for (luma, [r, g, b, _]) in zip(out, a) {
            *luma = ((2126 * *r as u32 + 7152 * *g as u32 + 722 * *b as u32) / 10000) as u8;
        }
    }
}

kernel! {
    fn average_frames(out: &mut [u8], a: &[u8], b: &[u8]) {
        for (mean, (&x, &y)) in zip(out, zip(a, b)) {
            *mean = ((x as u16 + y as u16 + 1) / 2) as u8;
        }
    }
}

kernel! {
    fn unit_f32_to_u8(out: &mut [u8], a: &[f32], _b: &[u8]) {
        for (byte, x) in zip(out, a) {
            *byte = (x.clamp(0.0, 1.0) * 255.0 + 0.5) as u8;
        }
    }
}

kernel! {
    fn apply_gain(out: &mut [i16], a: &[i16], b: &[u8]) {
        let gain = b[0] as i32;
        for (louder, &sample) in zip(out, a) {
            *louder = (sample as i32 * gain >> 6).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        }
    }
}

kernel! {
    fn count_chars(out: &mut [usize], a: &[u8], _b: &[u8]) {
        out[0] = a.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
    }
}

kernel! {
    fn swap_endianness(out: &mut [u32], a: &[u32], _b: &[u8]) {
        for (swapped, word) in zip(out, a) {
            *swapped = word.swap_bytes();
        }
    }
}

kernel! {
    fn equal_i64(out: &mut [bool], a: &[i64], b: &[i64]) {
        for (equal, (x, y)) in zip(out, zip(a, b)) {
            *equal = x == y;
        }
    }
}

kernel! {
    fn squared_error(out: &mut [u32], a: &[u8], b: &[u8]) {
        out[0] = zip(a, b).map(|(&x, &y)| (x.abs_diff(y) as u32).pow(2)).sum();
    }
}
