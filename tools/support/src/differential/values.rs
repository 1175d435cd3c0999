//! Random values that favour the corners.

use fastrand::Rng;

/// Where conversions and roundings change their behaviour.
const FLOAT_CORNERS: &[f64] = &[
    0.0,
    0.5,
    1.0,
    1.5,
    2.5,
    127.0,
    128.0,
    255.0,
    256.0,
    32767.0,
    32768.0,
    65535.0,
    65536.0,
    16777216.0,
    2147483648.0,
    2147483649.0,
    4294967296.0,
    9223372036854775808.0,
    18446744073709551616.0,
    f32::MIN_POSITIVE as f64,
    f32::MAX as f64,
    f64::INFINITY,
    f64::NAN,
];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn truncated(value: u64, bits: u32) -> u64 {
    value & u64::MAX >> (64 - bits)
}

/// Zero, or next to a power of two at which some lane width overflows.
fn corner(rng: &mut Rng, bits: u32) -> u64 {
    let exponent = if rng.u8(..4) == 0 { rng.u32(..bits) } else { pick(rng, &[0, 7, 8, 15, 16, 31, 32, 63]) };
    let value = (1u64 << exponent.min(bits - 1)).wrapping_add_signed(pick(rng, &[-1, -1, 0, 0, 1]));
    truncated(if rng.u8(..3) == 0 { value.wrapping_neg() } else { value }, bits)
}

pub fn integer(rng: &mut Rng, bits: u32) -> u64 {
    match rng.u8(..8) {
        0..3 => corner(rng, bits),
        3 => truncated(rng.i64(-4..40) as u64, bits),
        4 => truncated((rng.i64(..) >> rng.u32(64 - bits..64)) as u64, bits),
        _ => truncated(rng.u64(..), bits),
    }
}

pub fn float(rng: &mut Rng, bits: u32) -> u64 {
    let (magnitude, nudge) = match rng.u8(..8) {
        0 => return truncated(rng.u64(..), bits),
        1..5 => (pick(rng, FLOAT_CORNERS), pick(rng, &[-1, 0, 0, 0, 1])),
        _ => (rng.f64() * pick(rng, &[1.0, 300.0, 70000.0, 5e9]), 0),
    };
    let value = if rng.bool() { magnitude } else { -magnitude };
    let encoded = if bits == 32 { u64::from((value as f32).to_bits()) } else { value.to_bits() };
    truncated(encoded.wrapping_add_signed(nudge), bits)
}

/// One way to fill vectors. Neighbours in memory share one, so that their lanes often tie.
#[derive(Clone, Copy)]
pub struct Texture {
    bits: u32,
    lane: fn(&mut Rng, u32) -> u64,
    /// Most lanes have this value, as tests of all lanes need.
    usual: Option<u64>,
}

impl Texture {
    pub fn random(rng: &mut Rng) -> Texture {
        let any_width = pick(rng, &[8, 16, 32, 64]);
        let (bits, lane): (u32, fn(&mut Rng, u32) -> u64) = match rng.u8(..10) {
            0 | 1 => (64, |rng, _| rng.u64(..)),
            2 | 3 => (any_width, corner),
            4 | 5 => (any_width, integer),
            6 => (any_width, |rng, bits| truncated(pick(rng, &[0, 0, 1, u64::MAX, u64::MAX]), bits)),
            _ => (pick(rng, &[32, 32, 64]), float),
        };
        Texture { bits, lane, usual: (rng.u8(..5) == 0).then(|| lane(rng, bits)) }
    }

    pub fn vector(self, rng: &mut Rng) -> u128 {
        (0..128 / self.bits).fold(0, |vector, _| {
            let lane = self.usual.filter(|_| rng.u32(..256 / self.bits) > 0);
            vector << self.bits | u128::from(lane.unwrap_or_else(|| (self.lane)(rng, self.bits)))
        })
    }
}
