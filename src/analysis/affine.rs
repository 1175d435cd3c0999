//! Addresses as wrapping sums, so that two of them can be a known distance apart.
//! Compilers often keep a loop's indices in a vector and extract each one, so lanes count too.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::concrete::evaluate;
use crate::ir::{Conversion, Graph, Int, Lane, Logic, NodeKind, Op, Shape, Shift, Site, Ty, Value};

const DEEPEST_EXPRESSION: u32 = 10;
const MOST_TERMS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Atom {
    /// How often the loop that begins here has gone round.
    Trips(Site),
    /// A scalar, or one lane of a vector.
    Lane(Value, u8),
}

pub type Terms = SmallVec<(Atom, u64), 3>;

/// Multiples of atoms plus a constant, modulo the lane's size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Affine {
    pub terms: Terms,
    pub constant: u64,
}

impl Affine {
    fn atom(atom: Atom) -> Affine {
        Affine { terms: Terms::from([(atom, 1)]), constant: 0 }
    }

    pub fn exact(&self) -> Option<u64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn coefficient(&self, atom: Atom) -> u64 {
        self.terms.iter().find(|term| term.0 == atom).map_or(0, |term| term.1)
    }

    /// How many low bits are zero in the sum of the terms.
    pub fn alignment(&self, graph: &Graph) -> u32 {
        let of_atom = |atom| match atom {
            Atom::Lane(value, _) if matches!(graph[value].op(), Some(Op::Logic(Logic::And, Ty::I32 | Ty::I64))) => {
                graph.constant(graph.resolve(graph[value].args[1])).map_or(0, u128::trailing_zeros)
            }
            _ => 0,
        };
        self.terms
            .iter()
            .map(|&(atom, coefficient)| of_atom(atom) + coefficient.trailing_zeros())
            .min()
            .unwrap_or(u64::BITS)
    }

    /// `self + factor * other`.
    pub fn plus(mut self, factor: u64, other: &Affine, lane: Lane) -> Affine {
        let sum = |a: u64, b: u64| a.wrapping_add(b.wrapping_mul(factor)) & lane.ones();
        self.constant = sum(self.constant, other.constant);
        for &(atom, coefficient) in &other.terms {
            match self.terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(index) => self.terms[index].1 = sum(self.terms[index].1, coefficient),
                Err(index) => self.terms.insert(index, (atom, sum(0, coefficient))),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

/// Sums found so far. They hold while no rewrite changes a value that they mention.
#[derive(Clone, Default)]
pub struct Sums {
    found: FxHashMap<(Value, Lane, u8), Affine>,
}

impl Sums {
    /// Lane `index` of `value`, or the scalar `value` at index 0.
    pub fn of(&mut self, graph: &Graph, value: Value, lane: Lane, index: u8) -> Affine {
        self.sum(graph, value, lane, index, 0)
    }

    fn sum(&mut self, graph: &Graph, value: Value, lane: Lane, index: u8, depth: u32) -> Affine {
        let value = graph.resolve(value);
        if let Some(bits) = graph.constant(value) {
            return Affine { constant: lane.get(bits, index.into()), ..Affine::default() };
        }
        // A fresh node may be on trial, and its number be given to another.
        if graph.is_fresh(value) {
            return self.expanded(graph, value, lane, index, depth);
        }
        if let Some(found) = self.found.get(&(value, lane, index)) {
            return found.clone();
        }
        let sum = self.expanded(graph, value, lane, index, depth);
        self.found.insert((value, lane, index), sum.clone());
        sum
    }

    fn expanded(&mut self, graph: &Graph, value: Value, lane: Lane, index: u8, depth: u32) -> Affine {
        let expanded =
            if depth < DEEPEST_EXPRESSION { self.expand(graph, value, lane, index, depth + 1) } else { None };
        expanded.filter(|sum| sum.terms.len() <= MOST_TERMS).unwrap_or_else(|| Affine::atom(Atom::Lane(value, index)))
    }

    fn expand(&mut self, graph: &Graph, value: Value, lane: Lane, index: u8, depth: u32) -> Option<Affine> {
        let node = &graph[value];
        let mut arg = |operand: usize, index| self.sum(graph, node.args[operand], lane, index, depth);
        let scaled = |factor, sum: Affine| Affine::default().plus(factor, &sum, lane);
        let op = match node.kind {
            NodeKind::LoopPhi => {
                let step = lane.get(induction_step(graph, value, lane)?, index.into());
                return Some(arg(0, index).plus(step, &Affine::atom(Atom::Trips(node.site)), lane));
            }
            _ => node.op()?,
        };
        match op {
            Op::Int(Int::Add, shape) if shape.lane() == lane => Some(arg(0, index).plus(1, &arg(1, index), lane)),
            Op::Int(Int::Sub, shape) if shape.lane() == lane => Some(arg(0, index).plus(!0, &arg(1, index), lane)),
            Op::Int(Int::Mul, shape) if shape.lane() == lane => match (arg(0, index), arg(1, index)) {
                (a, b) if b.terms.is_empty() => Some(scaled(b.constant, a)),
                (a, b) => Some(scaled(a.exact()?, b)),
            },
            Op::Shift(Shift::Left, shape) if shape.lane() == lane => {
                let count = graph.constant(graph.resolve(node.args[1]))? as u32 % lane.bits();
                Some(scaled(1 << count, arg(0, index)))
            }
            // Below every term's lowest bit only the constant shows, so `or` acts on that alone.
            Op::Logic(Logic::Or, _) => {
                let (mut sum, bits) = (arg(0, index), arg(1, index).exact()?);
                sum.constant |= bits;
                (bits.unbounded_shr(sum.alignment(graph)) == 0).then_some(sum)
            }
            // The low half of a sum is the sum of the low halves.
            Op::Convert(Conversion::Bits(_), Shape::Scalar(Lane::I32), Lane::I64) if lane == Lane::I32 => {
                let wide = self.sum(graph, node.args[0], Lane::I64, 0, depth);
                let halved = |(atom, factor)| match atom {
                    Atom::Lane(value, index) => (Atom::Lane(value, 2 * index), factor),
                    trips => (trips, factor),
                };
                Some(scaled(1, Affine { terms: wide.terms.into_iter().map(halved).collect(), ..wide }))
            }
            Op::Extract(from, _, extracted) if from == lane => Some(arg(0, extracted)),
            Op::Splat(from) if from == lane => Some(arg(0, 0)),
            Op::Replace(from, replaced) if from == lane => {
                Some(if replaced == index { arg(1, 0) } else { arg(0, index) })
            }
            _ => None,
        }
    }
}

/// The constant that each trip adds to the lanes of the loop phi `phi`, if that is all it does.
/// A phi that feeds itself has none: copies use one as a pointer, to keep a load inside their loop.
pub fn induction_step(graph: &Graph, phi: Value, lane: Lane) -> Option<u128> {
    let [_, mut next] = graph[phi].args[..] else { return None };
    let shape = if graph[phi].is_vector() { Shape::Vector(lane) } else { Shape::Scalar(lane) };
    let mut step = 0;
    for _ in 0..DEEPEST_EXPRESSION {
        let node = &graph[graph.resolve(next)];
        let op = node.op().filter(|&op| op == Op::Int(Int::Add, shape) || op == Op::Int(Int::Sub, shape))?;
        let [a, b] = [0, 1].map(|operand| graph.resolve(node.args[operand]));
        let (rest, amount) = if graph.constant(a).is_some() && op.is_commutative() { (b, a) } else { (a, b) };
        step = evaluate(op, &[step, graph.constant(amount)?]);
        if rest == phi {
            return Some(step);
        }
        next = rest;
    }
    None
}
