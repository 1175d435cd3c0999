//! Looks for a counterexample by evaluation.

use wasm_simd_opt::ir::low_bits;

use super::node::Kind;
use super::query::{Assignment, Query, inputs_of};

const SAMPLES: usize = 24;
const MOST_REDRAWS: usize = 12;
const CORNER_BYTES: [u8; 6] = [0, 0xff, 0, 0x80, 0x7f, 1];
/// How many nodes an exhaustive search may evaluate.
const MOST_STEPS: u128 = 1 << 29;

/// Most cuts that are too shallow fail on the first sample, which spares the solver.
pub fn sample(query: &Query) -> Option<Assignment> {
    let (mut random, mut values) = (fastrand::Rng::with_seed(0), Vec::new());
    let constrained: Vec<_> = query.assumed.iter().map(|&truth| (truth, inputs_of(query, truth))).collect();
    for round in 0..SAMPLES {
        let mut byte = || match random.usize(..4) < round % 4 {
            true => CORNER_BYTES[random.usize(..CORNER_BYTES.len())],
            false => random.u8(..),
        };
        let mut assignment: Assignment = (0..query.inputs).map(|_| byte()).collect();
        // Many assumptions hardly ever hold at once by chance, so the inputs of each are drawn apart.
        for _ in 0..MOST_REDRAWS {
            if query.is_refuted_by(&assignment, &mut values) {
                return Some(assignment);
            }
            let mut broken = constrained.iter().filter(|(truth, _)| values[truth.index()].bits == 0).peekable();
            if broken.peek().is_none() {
                break;
            }
            broken.flat_map(|(_, inputs)| inputs).for_each(|input| assignment[input.0 as usize] = byte());
        }
    }
    None
}

pub enum Exhaustion {
    TooLarge,
    Holds,
    Fails(Assignment),
}

/// Tries every value of the input bits that the query reads.
pub fn exhaust(query: &Query) -> Exhaustion {
    let read = read_bits(query);
    let count: u32 = read.iter().map(|bits| bits.count_ones()).sum();
    if (query.nodes.len() as u128) << count.min(64) > MOST_STEPS {
        return Exhaustion::TooLarge;
    }
    let (mut assignment, mut values) = (vec![0; query.inputs], Vec::new());
    while !query.is_refuted_by(&assignment, &mut values) {
        // Counts upward in the bits that are read; a byte that returns to zero carries.
        let has_wrapped = assignment.iter_mut().zip(&read).all(|(byte, bits)| {
            *byte = (*byte | !bits).wrapping_add(1) & bits;
            *byte == 0
        });
        if has_wrapped {
            return Exhaustion::Holds;
        }
    }
    Exhaustion::Fails(assignment)
}

fn read_bits(query: &Query) -> Vec<u8> {
    let by_nodes = query.nodes.iter().flat_map(|node| {
        let bits = if let Kind::Slice { lowest } = node.kind { low_bits(node.width) << lowest } else { !0 };
        node.args().iter().map(move |&arg| (arg, bits as u8))
    });
    let mut read = vec![0; query.inputs];
    for (term, bits) in by_nodes.chain([(query.claim.left, !0), (query.claim.right, !0)]) {
        if let Kind::Input(input) = query[term].kind {
            read[input.0 as usize] |= bits;
        }
    }
    read
}
