//! The domain of symbolic words. Equal terms are shared, and slices are taken through joins, so two
//! ways to move the same bytes end in the same term.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use wasm_simd_opt::analysis::Range;
use wasm_simd_opt::ir::semantics::{Domain, Primitive};
use wasm_simd_opt::ir::{Conversion, Float, Lane, Sign, low_bits};

use super::node::{Binary, Input, Kind, Node, Nodes, Term};
use super::ranges;

#[derive(Default)]
pub struct Terms {
    nodes: RefCell<Vec<Node>>,
    /// By term, as signed numbers.
    ranges: RefCell<Vec<Range>>,
    shared: RefCell<FxHashMap<Node, Term>>,
}

impl Nodes for Terms {
    fn node(&self, term: Term) -> Node {
        self.nodes.borrow()[term.index()]
    }
}

impl Terms {
    pub fn width(&self, term: Term) -> u32 {
        self.nodes.borrow()[term.index()].width
    }

    pub fn input(&self, input: Input) -> Term {
        self.share(Node::new(Kind::Input(input), 8, &[]))
    }

    /// Joins `parts`, the lowest first.
    pub fn pack(&self, parts: impl IntoIterator<Item = Term>) -> Term {
        parts.into_iter().reduce(|low, high| self.join(low, high)).expect("a word has a part")
    }

    /// `term`, with zeros outside `bits`.
    pub fn masked(&self, term: Term, bits: u128) -> Term {
        self.apply(Primitive::And, term, self.constant(bits, self.width(term)))
    }

    pub fn fill(&self, bit: Term, width: u32) -> Term {
        if width == 1 { bit } else { self.make(Kind::Fill, width, &[bit]) }
    }

    /// The bits at which a part of `term` begins.
    pub fn seams(&self, mut term: Term) -> u128 {
        let mut seams = 0;
        loop {
            let (rest, last) = self.split_last(term);
            let start = rest.map_or(0, |rest| self.width(rest));
            let divides_anywhere = matches!(self.node(last).kind, Kind::Const(_));
            seams |= if divides_anywhere { low_bits(self.width(last)) } else { 1 } << start;
            let Some(rest) = rest else { return seams };
            term = rest;
        }
    }

    fn share(&self, node: Node) -> Term {
        if let Some(&term) = self.shared.borrow().get(&node) {
            return term;
        }
        let range = ranges::signed(self, &node, |arg| self.ranges.borrow()[arg.index()]);
        let term = match range.exact().filter(|_| node.constant().is_none()) {
            Some(only) => self.constant(only as u128, node.width),
            None => {
                self.ranges.borrow_mut().push(range);
                self.nodes.borrow_mut().push(node);
                Term(self.nodes.borrow().len() as u32 - 1)
            }
        };
        self.shared.borrow_mut().insert(node, term);
        term
    }

    fn bits(&self, term: Term) -> Option<u128> {
        self.nodes.borrow()[term.index()].constant()
    }

    fn make(&self, kind: Kind, width: u32, args: &[Term]) -> Term {
        let node = match *args {
            [a, b] if kind.is_commutative() => Node::new(kind, width, &[a.min(b), a.max(b)]),
            _ => Node::new(kind, width, args),
        };
        node.folded(self).map_or_else(|| self.share(node), |bits| self.constant(bits, width))
    }

    fn split_last(&self, term: Term) -> (Option<Term>, Term) {
        let node = self.node(term);
        if node.kind == Kind::Join { (Some(node.args()[0]), node.args()[1]) } else { (None, term) }
    }

    fn possible_ones(&self, term: Term) -> u128 {
        let (rest, last) = self.split_last(term);
        let ones = self.bits(last).unwrap_or(low_bits(self.width(last)));
        rest.map_or(ones, |rest| self.possible_ones(rest) | ones << self.width(rest))
    }

    fn range(&self, term: Term, sign: Sign) -> Option<Range> {
        let (signed, width) = (self.ranges.borrow()[term.index()], self.width(term));
        (width <= ranges::WIDEST).then(|| if sign == Sign::Signed { signed } else { ranges::unsigned(signed, width) })
    }

    /// `term`, with zeros for the top bits that its range leaves clear.
    fn trimmed(&self, term: Term) -> Term {
        let width = self.width(term);
        let used = self.range(term, Sign::Unsigned).map_or(width, |range| (range.max | 1).ilog2() + 1);
        self.extend(self.slice(term, 0, used), Sign::Unsigned, width - used)
    }

    /// The bit that every bit of `term` equals.
    fn repeated_bit(&self, term: Term) -> Option<Term> {
        let node = self.node(term);
        if node.kind == Kind::Fill { Some(node.args()[0]) } else { (node.width == 1).then_some(term) }
    }

    /// One part that equals two neighbouring ones.
    fn fused(&self, low: Term, high: Term) -> Option<Term> {
        let (a, b) = (self.node(low), self.node(high));
        let width = a.width + b.width;
        match (a.kind, b.kind) {
            (Kind::Const(_), Kind::Const(_)) => Some(self.make(Kind::Join, width, &[low, high])),
            (Kind::Slice { lowest }, Kind::Slice { lowest: next })
                if a.args() == b.args() && lowest + a.width == next =>
            {
                Some(self.slice(a.args()[0], lowest, width))
            }
            _ => {
                let bit = self.repeated_bit(low).filter(|&bit| self.repeated_bit(high) == Some(bit))?;
                Some(self.fill(bit, width))
            }
        }
    }

    fn bitwise(&self, primitive: Primitive, a: Term, b: Term) -> Term {
        let width = self.width(a);
        let split_at = |seam: u32| {
            let part =
                |lowest, width| self.bitwise(primitive, self.slice(a, lowest, width), self.slice(b, lowest, width));
            self.join(part(0, seam), part(seam, width - seam))
        };
        let kind = Kind::Apply(Binary(primitive));
        match (self.bits(a), self.bits(b)) {
            (Some(_), Some(_)) => self.make(kind, width, &[a, b]),
            (Some(_), None) => self.bitwise(primitive, b, a),
            (None, Some(0)) => {
                if primitive == Primitive::And {
                    b
                } else {
                    a
                }
            }
            (None, Some(bits)) if bits == low_bits(width) => match primitive {
                Primitive::And => a,
                Primitive::Or => b,
                _ => self.not(a),
            },
            (None, Some(bits)) => split_at(bits.trailing_zeros().max(bits.trailing_ones())),
            _ if a == b => {
                if primitive == Primitive::Xor {
                    self.constant(0, width)
                } else {
                    a
                }
            }
            _ if primitive == Primitive::Or
                && let Some(at_most) = self.at_most(a, b) =>
            {
                at_most
            }
            _ => {
                let last_parts = [a, b].map(|word| self.split_last(word).1);
                let masks = last_parts.into_iter().filter(|&part| self.node(part).kind == Kind::Fill);
                // A mask keeps its lane whole, so that a select by bits is the term of any other select.
                let part = masks
                    .map(|mask| self.width(mask))
                    .min()
                    .or(last_parts.map(|part| self.width(part)).into_iter().min());
                match part.filter(|&part| part < width) {
                    Some(part) => split_at(width - part),
                    None => self.as_choice(primitive, a, b).unwrap_or_else(|| self.make(kind, width, &[a, b])),
                }
            }
        }
    }

    /// x < y or x = y, as not y < x.
    fn at_most(&self, less: Term, equal: Term) -> Option<Term> {
        let (less, equal) = (self.node(less), self.node(equal));
        let (Kind::Less(sign), &[x, y]) = (less.kind, less.args()) else { return None };
        (equal.kind == Kind::Equal && equal.args() == [x.min(y), x.max(y)]).then(|| self.not(self.less(sign, y, x)))
    }

    /// A bitwise operation with a mask, or on two choices by the same truth.
    fn as_choice(&self, primitive: Primitive, a: Term, b: Term) -> Option<Term> {
        let (x, y) = (self.node(a), self.node(b));
        let by = |truth, [a, b]: [Term; 2], [c, d]: [Term; 2]| {
            self.choose(truth, self.bitwise(primitive, a, b), self.bitwise(primitive, c, d))
        };
        match (x.kind, x.args(), y.kind, y.args()) {
            (Kind::Fill, &[first], Kind::Fill, &[second]) => {
                Some(self.fill(self.bitwise(primitive, first, second), x.width))
            }
            (Kind::Fill, ..) => self.as_choice(primitive, b, a),
            (_, _, Kind::Fill, &[bit]) => {
                Some(by(bit, [a, self.constant(!0, x.width)], [a, self.constant(0, x.width)]))
            }
            (Kind::Choose, &[truth, a, c], Kind::Choose, &[same, b, d]) if truth == same => {
                Some(by(truth, [a, b], [c, d]))
            }
            _ => None,
        }
    }
}

impl Domain for Terms {
    type Word = Term;

    fn constant(&self, value: u128, width: u32) -> Term {
        self.share(Node::new(Kind::Const(value & low_bits(width)), width, &[]))
    }

    fn slice(&self, word: Term, lowest: u32, width: u32) -> Term {
        let node = self.node(word);
        match (node.kind, node.args()) {
            _ if width == node.width => word,
            (Kind::Slice { lowest: below }, &[inner]) => self.slice(inner, below + lowest, width),
            (Kind::Fill, &[bit]) => self.fill(bit, width),
            (Kind::Join, &[low, high]) => match self.width(low) {
                seam if lowest + width <= seam => self.slice(low, lowest, width),
                seam if lowest >= seam => self.slice(high, lowest - seam, width),
                seam => self.join(self.slice(low, lowest, seam - lowest), self.slice(high, 0, lowest + width - seam)),
            },
            _ => self.make(Kind::Slice { lowest }, width, &[word]),
        }
    }

    fn join(&self, low: Term, high: Term) -> Term {
        if let (Some(middle), last) = self.split_last(high) {
            return self.join(self.join(low, middle), last);
        }
        let (rest, last) = self.split_last(low);
        match self.fused(last, high) {
            Some(fused) => rest.map_or(fused, |rest| self.join(rest, fused)),
            None => self.make(Kind::Join, self.width(low) + self.width(high), &[low, high]),
        }
    }

    fn extend(&self, word: Term, sign: Sign, extra: u32) -> Term {
        match sign {
            _ if extra == 0 => word,
            Sign::Signed => self.join(word, self.fill(self.slice(word, self.width(word) - 1, 1), extra)),
            Sign::Unsigned => self.join(word, self.constant(0, extra)),
        }
    }

    fn apply(&self, primitive: Primitive, a: Term, b: Term) -> Term {
        let (kind, width) = (Kind::Apply(Binary(primitive)), self.width(a));
        match (primitive, self.bits(b)) {
            (Primitive::And | Primitive::Or | Primitive::Xor, _) => self.bitwise(primitive, a, b),
            (Primitive::Add | Primitive::Sub | Primitive::ShiftLeft | Primitive::ShiftRight(_), Some(0)) => a,
            (Primitive::Add, _) if self.possible_ones(a) & self.possible_ones(b) == 0 => {
                self.bitwise(Primitive::Or, a, b)
            }
            (Primitive::ShiftLeft, Some(count)) if count < width.into() => {
                self.join(self.constant(0, count as u32), self.slice(a, 0, width - count as u32))
            }
            (Primitive::ShiftRight(sign), Some(count)) if count < width.into() => {
                self.extend(self.slice(a, count as u32, width - count as u32), sign, count as u32)
            }
            (Primitive::ShiftRight(_), _) => self.trimmed(self.make(kind, width, &[a, b])),
            _ => self.make(kind, width, &[a, b]),
        }
    }

    fn not(&self, word: Term) -> Term {
        let node = self.node(word);
        match (node.kind, node.args()) {
            (Kind::Not, &[inner]) => inner,
            (Kind::Fill, &[bit]) => self.fill(self.not(bit), node.width),
            (Kind::Join, &[low, high]) => self.join(self.not(low), self.not(high)),
            _ => self.make(Kind::Not, node.width, &[word]),
        }
    }

    fn equal(&self, a: Term, b: Term) -> Term {
        let ranges = self.range(a, Sign::Signed).zip(self.range(b, Sign::Signed));
        match (self.split_last(a), self.bits(b)) {
            _ if a == b => self.constant(1, 1),
            _ if ranges.is_some_and(|(x, y)| x.max < y.min || y.max < x.min) => self.constant(0, 1),
            ((Some(low), high), Some(0)) if self.bits(high) == Some(0) => {
                self.equal(low, self.constant(0, self.width(low)))
            }
            (_, Some(0)) if self.width(a) == 1 => self.not(a),
            _ => self.make(Kind::Equal, 1, &[a, b]),
        }
    }

    fn less(&self, sign: Sign, a: Term, b: Term) -> Term {
        match self.range(a, sign).zip(self.range(b, sign)) {
            Some((x, y)) if x.max < y.min || x.min >= y.max => self.constant((x.max < y.min).into(), 1),
            _ => self.make(Kind::Less(sign), 1, &[a, b]),
        }
    }

    fn choose(&self, truth: Term, then: Term, otherwise: Term) -> Term {
        match self.bits(truth) {
            Some(0) => otherwise,
            None if self.node(truth).kind == Kind::Not => self.choose(self.not(truth), otherwise, then),
            None if then != otherwise => {
                let (test, pair) = (self.node(truth), [then.min(otherwise), then.max(otherwise)]);
                // A tie gives the same either way, so each minimum and maximum needs only one spelling.
                if matches!(test.kind, Kind::Less(_)) && test.args() == [pair[1], pair[0]] {
                    return self.choose(self.make(test.kind, 1, &pair), otherwise, then);
                }
                self.make(Kind::Choose, self.width(then), &[truth, then, otherwise])
            }
            _ => then,
        }
    }

    fn float(&self, kind: Float, lane: Lane, operands: &[Term]) -> Term {
        self.make(Kind::Float(kind, lane), lane.bits(), operands)
    }

    fn convert(&self, kind: Conversion, to: Lane, from: Lane, word: Term) -> Term {
        self.make(Kind::Convert(kind, to, from), to.bits(), &[word])
    }
}
