//! The instructions that build a vector from immediates, as V8 does it.

use crate::ir::Lane;

fn halves(bits: u128) -> (u64, u64) {
    (bits as u64, (bits >> 64) as u64)
}

fn is_one_run(bits: u64) -> bool {
    bits.leading_zeros() + bits.count_ones() + bits.trailing_zeros() == u64::BITS
}

/// V8 makes a run of ones by shifting all ones.
pub fn on_x64(bits: u128) -> u8 {
    let (low, high) = halves(bits);
    let low_half = match low {
        0 | u64::MAX => 1,
        _ if is_one_run(low) && low.leading_zeros() > 0 && low.trailing_zeros() > 0 => 3,
        _ => 2,
    };
    match bits {
        0 | u128::MAX => 1,
        _ => low_half + if low == high { 1 } else { 2 },
    }
}

pub fn on_arm64(bits: u128) -> u8 {
    match halves(bits) {
        (low, high) if high == low || high == 0 => repeated_on_arm64(low),
        (low, high) => repeated_on_arm64(low) + integer_on_arm64(high, Lane::I64) + 1,
    }
}

/// One `movi`, or the narrowest lane that repeats and a `dup`.
pub fn repeated_on_arm64(half: u64) -> u8 {
    let repeats = |lane: &Lane| lane.splat(half & lane.ones()) as u64 == half;
    let lane = Lane::INTEGERS.into_iter().find(repeats).unwrap_or(Lane::I64);
    let bytes = &half.to_le_bytes()[..lane.bytes()];
    let has_one_byte_unlike = |fill: u8| bytes.iter().filter(|&&byte| byte != fill).count() <= 1;
    let fits_movi = bytes.iter().all(|byte| matches!(byte, 0 | 0xff))
        || lane != Lane::I64 && (has_one_byte_unlike(0) || has_one_byte_unlike(0xff));
    if fits_movi { 1 } else { integer_on_arm64(half, lane) + 1 }
}

/// Sixteen bits at a time, starting from zeros or from ones.
fn integer_on_arm64(bits: u64, lane: Lane) -> u8 {
    let parts_unlike = |fill| (0..lane.bytes() / 2).filter(|part| (bits >> (16 * part)) as u16 != fill).count();
    if is_one_run(bits & lane.ones()) { 1 } else { parts_unlike(0).min(parts_unlike(u16::MAX)).max(1) as u8 }
}
