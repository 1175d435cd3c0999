//! Which shuffles are probed.

use fastrand::Rng;
use wasm_simd_opt::cost::masks::{self, folded, swapped};
use wasm_simd_opt::cost::shuffles::Operands;
use wasm_simd_opt::ir::{Half, Lane, Mask};

use super::probe::Probe;

/// How many masks are drawn of each random kind.
const DRAWS: usize = 8;

pub fn probes(seed: u64) -> impl Iterator<Item = Probe> {
    named().into_iter().chain(drawn(seed)).flat_map(|mask| {
        let one_input = [(folded(mask), Operands::Same), (mask, Operands::Same), (mask, Operands::Distinct)];
        let two_inputs = [
            (swapped(mask), Operands::Distinct),
            (mask, Operands::SecondZero),
            (mask, Operands::FirstZero),
            (swapped(mask), Operands::FirstZero),
        ];
        let reads_both = mask != folded(mask);
        let forms = one_input.into_iter().chain(two_inputs.into_iter().take(if reads_both { 4 } else { 1 }));
        forms.map(|(mask, operands)| Probe::Shuffle(mask, operands))
    })
}

fn named() -> Vec<Mask> {
    let mut named: Vec<Mask> = (0..16).map(masks::concat).collect();
    for lane in Lane::INTEGERS {
        named.extend(Half::BOTH.map(|half| masks::zip(lane, half)));
        named
            .extend([0, 1].into_iter().flat_map(|parity| [masks::unzip(lane, parity), masks::transpose(lane, parity)]));
        named.extend([0, 1, lane.count() / 2, lane.count() - 1].map(|index| masks::splat(lane, index)));
        named.push(masks::of_lanes(lane, |index| lane.count() - 1 - index));
    }
    for (narrow, wide) in masks::reversals() {
        named.extend([masks::reverse(narrow, wide), masks::spread(narrow, wide, 0), masks::spread(narrow, wide, 4)]);
    }
    named
}

/// A kind of mask: its lane, and the source of lane `index` for a random `choice` among both operands' lanes.
type Kind = (Lane, fn(index: usize, choice: usize) -> usize);

const KINDS: [Kind; 14] = [
    (Lane::I64, |_, choice| choice),
    // Any lanes, of two inputs and of one.
    (Lane::I32, |_, choice| choice),
    (Lane::I16, |_, choice| choice),
    (Lane::I8, |_, choice| choice),
    (Lane::I32, |_, choice| choice % 4),
    // Blends.
    (Lane::I32, |index, choice| index + choice % 2 * 4),
    (Lane::I16, |index, choice| index + choice % 2 * 8),
    (Lane::I8, |index, choice| index + choice % 2 * 16),
    // Most lanes stay in place.
    (Lane::I32, |index, choice| if index == 2 { choice } else { index }),
    // `shufps`.
    (Lane::I32, |index, choice| index / 2 * 4 + choice % 4),
    // Lanes that stay in their half, that change halves, and one half left alone.
    (Lane::I16, |index, choice| index & 4 | choice & !4),
    (Lane::I16, |index, choice| (!index & 4) + choice % 4),
    (Lane::I16, |index, choice| if index < 4 { choice % 4 } else { index }),
    (Lane::I16, |index, choice| if index < 4 { index } else { 4 + choice % 4 }),
];

fn drawn(seed: u64) -> Vec<Mask> {
    let mut rng = Rng::with_seed(seed);
    let draw = |(lane, source): Kind| {
        let choices: [usize; 16] = std::array::from_fn(|_| rng.usize(..2 * lane.count()));
        masks::of_lanes(lane, |index| source(index, choices[index]))
    };
    KINDS.repeat(DRAWS).into_iter().map(draw).collect()
}
