//! What `Facts` say of a word.

use wasm_simd_opt::analysis::Facts;
use wasm_simd_opt::analysis::facts::Interval;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Sign, low_bits};

use crate::logic::node::Term;
use crate::logic::terms::Terms;

/// `word` with its known and repeated bits put in place. It is `word` exactly when those facts hold
/// of it, so over an unknown word it ranges over all the values that they allow.
pub fn conformed(terms: &Terms, word: Term, facts: &Facts) -> Term {
    let width = terms.width(word);
    let is_in_run = facts.known() | facts.repeats & !1 | facts.repeats >> 1;
    let mut parts = Vec::new();
    let mut lowest = 0;
    while lowest < width {
        let plain = (is_in_run >> lowest).trailing_zeros();
        let run = 1 + (facts.repeats >> lowest >> 1).trailing_ones();
        let length = if plain > 0 { plain } else { run }.min(width - lowest);
        let has = |bits: u128| bits >> lowest & low_bits(length) != 0;
        parts.push(match (has(facts.zeros), has(facts.ones)) {
            _ if plain > 0 => terms.slice(word, lowest, length),
            (false, false) => terms.fill(terms.slice(word, lowest, 1), length),
            (_, is_one) => terms.constant(if is_one { !0 } else { 0 }, length),
        });
        lowest += length;
    }
    terms.pack(parts)
}

/// For each lane of `word`, the truth that it lies in `interval`.
pub fn in_interval(terms: &Terms, word: Term, Interval { lane, start, span }: Interval) -> impl Iterator<Item = Term> {
    let number = move |number: u64| terms.constant(number.into(), lane.bits());
    (0..terms.width(word) / lane.bits()).map(move |index| {
        let distance = terms.apply(Primitive::Sub, terms.slice(word, index * lane.bits(), lane.bits()), number(start));
        terms.not(terms.less(Sign::Unsigned, number(span), distance))
    })
}

/// The interval of `facts`, unless their bits say as much. Leaving it out lets more queries coincide.
pub fn informative_interval(facts: &Facts, width: u32) -> Option<Interval> {
    let bits_alone = Facts { interval: None, ..*facts };
    facts.interval.filter(|&Interval { lane, .. }| {
        (0..(width / lane.bits()) as usize).any(|index| facts.lane(lane, index) != bits_alone.lane(lane, index))
    })
}
