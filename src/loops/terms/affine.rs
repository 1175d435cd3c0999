//! Integer terms as sums of atoms, and back.

use super::Terms;
use crate::analysis::Facts;
use crate::analysis::affine::{Affine, Atom};
use crate::ir::{Int, Lane, Op, Shape, Shift, Sign, Site, Ty, Value};
use crate::loops::skeleton::{GUARD, HEADER, PASS};

/// How many passes the copy has made.
pub const PASSES: Atom = Atom::Trips(HEADER);

impl Terms {
    pub fn sum(&mut self, value: Value) -> Affine {
        let lane = self.lane(value);
        self.sums.of(&self.graph, value, lane, 0)
    }

    /// Sums will not look into `phi`, whatever operands it gets.
    pub fn keep_as_atom(&mut self, phi: Value) {
        for lane in [Lane::I32, Lane::I64] {
            let count =
                if self.ty(phi) == Ty::V128 { lane.count() } else { usize::from(self.ty(phi) == lane.scalar()) };
            for index in 0..count {
                self.sums.of(&self.graph, phi, lane, index as u8);
            }
        }
    }

    pub fn difference(&mut self, a: Value, b: Value) -> Affine {
        let subtracted = self.sum(b);
        self.sum(a).plus(!0, &subtracted, self.lane(a))
    }

    /// The first segment that can read `atom`.
    pub fn segment_of(&self, atom: Atom) -> Site {
        match atom {
            Atom::Trips(_) => PASS,
            Atom::Lane(value, _) => self.segment(value),
        }
    }

    /// The part of `sum` that is known in segments before `site`, with the constant, and the rest.
    pub fn split(&self, sum: &Affine, site: Site) -> (Affine, Affine) {
        let (early, late) = sum.terms.iter().copied().partition(|&(atom, _)| self.segment_of(atom) < site);
        (Affine { terms: early, constant: sum.constant }, Affine { terms: late, constant: 0 })
    }

    /// What each pass adds to `sum`, if that is a constant.
    pub fn step(&self, sum: &Affine, lane: Lane) -> Option<i64> {
        let is_linear = sum.terms.iter().all(|&(atom, _)| atom == PASSES || self.segment_of(atom) == GUARD);
        is_linear.then(|| lane.signed(sum.coefficient(PASSES)))
    }

    /// The value of a `sum` with a constant step, in the first pass.
    pub fn start(&mut self, sum: &Affine, lane: Lane) -> Value {
        let (invariant, _) = self.split(sum, PASS);
        self.total(&invariant, lane)
    }

    /// Equal sums give one node, and sums that differ by a constant share all but that.
    pub fn total(&mut self, sum: &Affine, lane: Lane) -> Value {
        let variable = self.total_from(0, sum, lane);
        self.int_with(Int::Add, variable, sum.constant as i64)
    }

    /// The atoms of `sum` added to `constant`, the earliest first so that little is left to do in a loop.
    pub fn total_from(&mut self, constant: u64, sum: &Affine, lane: Lane) -> Value {
        let mut terms = sum.terms.clone();
        terms.sort_by_key(|&(atom, _)| self.segment_of(atom));
        terms.into_iter().fold(self.number(lane, constant as i64), |total, (atom, coefficient)| {
            let Atom::Lane(value, index) = atom else {
                assert!(atom == PASSES, "the phis of inner loops are atoms");
                let step = self.number(lane, coefficient as i64);
                return self.induction(total, step, Shape::Scalar(lane), Facts::NOTHING);
            };
            let scalar = match self.ty(value) {
                Ty::V128 => self.op(Op::extract(lane, Sign::Unsigned, index.into()), &[value]),
                _ => self.resized(value, lane),
            };
            let factor = lane.signed(coefficient);
            let multiple = self.times(scalar, factor.wrapping_abs());
            self.int(if factor < 0 { Int::Sub } else { Int::Add }, total, multiple)
        })
    }

    pub fn times(&mut self, value: Value, factor: i64) -> Value {
        if factor.count_ones() != 1 {
            return self.int_with(Int::Mul, value, factor);
        }
        self.shifted(Shift::Left, value, factor.trailing_zeros().into())
    }

    pub fn product(&mut self, a: Value, b: Value) -> Value {
        match self.exact(b, Sign::Signed) {
            Some(factor) => self.times(a, factor as i64),
            None => self.int(Int::Mul, a, b),
        }
    }

    /// The unsigned `value` over a positive `divisor`.
    pub fn quotient(&mut self, value: Value, divisor: i64) -> Value {
        if divisor.count_ones() != 1 {
            return self.int_with(Int::Div(Sign::Unsigned), value, divisor);
        }
        self.shifted(Shift::Right(Sign::Unsigned), value, divisor.trailing_zeros().into())
    }

    /// A select of two indices that move alike stays a sum, so that it still shows how it moves.
    pub fn select_index(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        let lane = self.ty(then).integer_lane()?;
        let (first, second) = (self.sum(then), self.sum(otherwise));
        let is_induction = |atom| match atom {
            Atom::Trips(_) => true,
            Atom::Lane(value, _) => self.graph[value].site == HEADER && !self.lineage(value).varies,
        };
        first.terms.iter().find(|term| is_induction(term.0) && second.terms.contains(term))?;
        let (extra, zero) = (self.total(&first.plus(!0, &second, lane), lane), self.number(lane, 0));
        let extra = self.select(condition, extra, zero);
        Some(self.int(Int::Add, otherwise, extra))
    }
}
