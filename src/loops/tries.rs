//! Copies inside their loop are tried before every iteration. Where they keep failing, as for buffers that overlap, that
//! would cost more than the iterations. So the tries since the last full run of a copy are counted, and limited.

use super::offer::{Offer, Original};
use crate::ir::code::{Depth, Kind};
use crate::ir::{Int, Lane, Local, Op, Relation, Shape, Sign, Ty};

/// So many iterations at the edge of a row may come on top of those that do not fill a pass.
const EDGE: usize = 16;

#[derive(Clone, Copy)]
pub struct Tries {
    counter: Local,
    most: usize,
}

impl Tries {
    /// `counter` must be zero when the function starts. Copies that are given up stay so until it returns.
    pub fn of(offer: &Offer, counter: Local) -> Option<Tries> {
        let longest = offer.iterations.iter().flatten().max().filter(|_| offer.original == Original::Surrounds)?;
        Some(Tries { counter, most: offer.copies.len() * (2 * longest + EDGE) })
    }

    /// For the start of a copy, after the test that turns away the last iterations of its loop.
    pub fn count(self) -> [Kind; 8] {
        let (number, word) =
            (|number: usize| Kind::Op(Op::constant(Ty::I32, number as u128)), Shape::Scalar(Lane::I32));
        let (get, set) = (Kind::Get(self.counter), Kind::Set(self.counter));
        let (is_over, add) = (Op::Compare(Relation::Gt, Sign::Unsigned, word), Op::Int(Int::Add, word));
        [get, number(self.most), Kind::Op(is_over), Kind::BrIf(Depth(0)), get, number(1), Kind::Op(add), set]
    }

    /// For where its loop has made all passes.
    pub fn reset(self) -> [Kind; 2] {
        [Kind::Op(Op::constant(Ty::I32, 0)), Kind::Set(self.counter)]
    }

    pub fn instructions(self) -> impl Iterator<Item = Kind> + Clone {
        self.count().into_iter().chain(self.reset())
    }
}
