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
    cheapest(prices, named.filter(|mask| allows(choices, mask)).chain(lane_masks(choices)), operands)
}

/// The cheapest mask among `choices` that moves lanes as wide as can be.
pub fn best_lane_mask(prices: &Prices, choices: &Choices, operands: Operands) -> Option<(Score, Mask)> {
    cheapest(prices, lane_masks(choices), operands)
}

fn cheapest(prices: &Prices, masks: impl Iterator<Item = Mask>, operands: Operands) -> Option<(Score, Mask)> {
    masks.map(|mask| (prices.of(operations::shuffle_cost(mask, operands)), mask)).min_by_key(|&(score, _)| score)
}

/// At each lane width, a few ways to fill the free lanes.
fn lane_masks(choices: &Choices) -> impl Iterator<Item = Mask> {
    let possible = !choices.contains(&0);
    Lane::INTEGERS.into_iter().rev().filter(move |_| possible).flat_map(move |lane| {
        let width = lane.bytes();
        let starts =
            (lane.splat(1).to_le_bytes().iter().enumerate()).fold(0, |set, (byte, &bit)| set | u32::from(bit) << byte);
        // For each lane, the set of the first bytes of the lanes that would do.
        let mut sets = [0; 16];
        for (set, bytes) in sets.iter_mut().zip(choices.chunks(width)) {
            *set = (0..width).fold(starts | starts << 16, |set, within| set & bytes[within] >> within);
        }
        let is_free = move |index: usize| choices[index * width..][..width].iter().all(|&set| set == ANY);
        let lowest = move |index: usize| sets[index].trailing_zeros() as usize / width;
        let in_place = move |index: usize| {
            [index, index + lane.count()]
                .into_iter()
                .find(|source| sets[index] >> (source * width) & 1 == 1)
                .unwrap_or(lowest(index))
        };
        let like = move |partner: usize| {
            masks::of_lanes(lane, |index| lowest(if is_free(index) { index ^ partner } else { index }))
        };
        let is_aligned = !sets[..lane.count()].contains(&0);
        is_aligned
            .then(|| [masks::of_lanes(lane, in_place), like(0), like(1), like(lane.count() / 2)])
            .into_iter()
            .flatten()
    })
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
