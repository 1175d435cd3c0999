//! Fills in the free bytes of a single shuffle, swizzle or `and`.

use super::Prices;
use crate::cost::shuffles::Operands;
use crate::cost::{Score, masks, operations};
use crate::ir::{Half, Lane, Mask};

/// For each result byte, the set of shuffle indices that would do.
pub type Choices = [u32; 16];

const ANY: u32 = !0;

fn allows(choices: &Choices, mask: &Mask) -> bool {
    choices.iter().zip(mask).all(|(set, index)| set >> index & 1 == 1)
}

/// The cheapest mask among `choices`, whether it has a name or not.
pub fn best_mask(prices: &Prices, choices: &Choices, operands: Operands) -> Option<(Score, Mask)> {
    let zips = Lane::INTEGERS.into_iter().flat_map(|lane| Half::BOTH.map(|half| masks::zip(lane, half)));
    let named =
        (1..16).map(masks::concat).chain(zips).flat_map(|mask| [mask, masks::folded(mask), masks::swapped(mask)]);
    let unnamed = Lane::INTEGERS.into_iter().rev().filter_map(|lane| lane_masks(choices, lane)).flatten();
    cheapest(prices, named.filter(|mask| allows(choices, mask)).chain(unnamed), operands)
}

/// The cheapest mask among `choices` that moves lanes as wide as can be, if it may be below `bound`.
pub fn best_lane_mask(prices: &Prices, choices: &Choices, operands: Operands, bound: Score) -> Option<(Score, Mask)> {
    let is_possible = !choices.contains(&0);
    let bytewise = || (prices.least_for_unnamed(operands) < bound).then(|| lane_masks(choices, Lane::I8))?;
    let masks = [Lane::I32, Lane::I16].into_iter().filter(|_| is_possible).find_map(|lane| lane_masks(choices, lane));
    cheapest(prices, masks.or_else(|| is_possible.then(bytewise)?)?.into_iter(), operands)
}

fn cheapest(prices: &Prices, masks: impl Iterator<Item = Mask>, operands: Operands) -> Option<(Score, Mask)> {
    masks.map(|mask| (prices.of(operations::shuffle_cost(mask, operands)), mask)).min_by_key(|&(score, _)| score)
}

/// A few ways to fill the free lanes, if `choices` allow a mask of whole lanes.
fn lane_masks(choices: &Choices, lane: Lane) -> Option<[Mask; 4]> {
    let (width, count) = (lane.bytes(), lane.count());
    let starts = u32::MAX / ((1 << width) - 1);
    // For each lane: the lowest source lane that would do, and one that leaves it in place if any does.
    let (mut lowest, mut in_place, mut is_free) = ([0; 16], [0; 16], [false; 16]);
    for (index, bytes) in choices.chunks(width).enumerate() {
        let set = (0..width).fold(starts, |set, within| set & bytes[within] >> within);
        lowest[index] = (set != 0).then(|| set.trailing_zeros() as usize >> width.trailing_zeros())?;
        in_place[index] =
            [index, index + count].into_iter().find(|source| set >> (source * width) & 1 == 1).unwrap_or(lowest[index]);
        is_free[index] = bytes.iter().all(|&set| set == ANY);
    }
    let like =
        |partner: usize| masks::of_lanes(lane, |index| lowest[if is_free[index] { index ^ partner } else { index }]);
    Some([masks::of_lanes(lane, |index| in_place[index]), like(0), like(1), like(count / 2)])
}

/// A constant from the bytes that are fixed. The others repeat those, since a constant that is
/// regular is cheaper to build and more likely to be shared.
pub fn regular_constant(fixed: [Option<u8>; 16], otherwise: u8) -> u128 {
    let repeating = |period: usize| {
        let mut pattern = [None; 16];
        for (byte, bits) in fixed.into_iter().enumerate().filter_map(|(byte, bits)| Some((byte, bits?))) {
            (*pattern[byte % period].get_or_insert(bits) == bits).then_some(())?;
        }
        Some(std::array::from_fn(|byte| pattern[byte % period].unwrap_or(otherwise)))
    };
    u128::from_le_bytes([1, 2, 4, 8, 16].into_iter().find_map(repeating).unwrap_or_default())
}
