//! Words as polynomials in bits. Regrouped sums and products, which take a SAT solver exponential
//! time, have the same polynomial.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use wasm_simd_opt::ir::semantics::Primitive;
use wasm_simd_opt::ir::{Sign, low_bits};

use super::node::{Binary, Kind, Number, Term};
use super::query::{Claim, Query};

const MOST_MONOMIALS: usize = 1 << 13;

/// A bit of a term that is not looked into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(pub Term, pub u32);

/// A product of bits, and its coefficient.
pub type Addend = (Vec<Bit>, i128);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Monomial {
    One,
    Bit(Bit),
    Product(Bit, Bit),
}

impl Monomial {
    fn bits(self) -> Vec<Bit> {
        match self {
            Monomial::One => vec![],
            Monomial::Bit(bit) => vec![bit],
            Monomial::Product(a, b) => vec![a, b],
        }
    }

    fn times(self, other: Monomial) -> Option<Monomial> {
        match (self, other) {
            (Monomial::One, only) | (only, Monomial::One) => Some(only),
            (Monomial::Bit(a), Monomial::Bit(b)) if a != b => Some(Monomial::Product(a.min(b), a.max(b))),
            _ => (self == other).then_some(self),
        }
    }
}

/// Coefficients wrap at 128 bits, and none is zero.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Polynomial(BTreeMap<Monomial, i128>);

impl Polynomial {
    fn constant(number: i128) -> Polynomial {
        Polynomial::default().with(Monomial::One, number)
    }

    fn of(bit: Bit) -> Polynomial {
        Polynomial::default().with(Monomial::Bit(bit), 1)
    }

    fn with(mut self, monomial: Monomial, amount: i128) -> Polynomial {
        let coefficient = self.0.entry(monomial).or_default();
        *coefficient = coefficient.wrapping_add(amount);
        if *coefficient == 0 {
            self.0.remove(&monomial);
        }
        self
    }

    /// `self + factor * other`.
    fn plus(self, factor: i128, other: &Polynomial) -> Polynomial {
        other.0.iter().fold(self, |sum, (&monomial, amount)| sum.with(monomial, amount.wrapping_mul(factor)))
    }

    fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut pairs = self.0.iter().flat_map(|a| other.0.iter().map(move |b| (a, b)));
        let start = (self.0.len() * other.0.len() <= MOST_MONOMIALS).then(Polynomial::default)?;
        pairs.try_fold(start, |sum, ((a, x), (b, y))| Some(sum.with(a.times(*b)?, x.wrapping_mul(*y))))
    }

    /// The same modulo 2^`width`, with each coefficient as near to zero as can be.
    fn reduced(mut self, width: u32) -> Polynomial {
        self.0.retain(|_, coefficient| {
            *coefficient = *coefficient << (128 - width) >> (128 - width);
            *coefficient != 0
        });
        self
    }

    fn bound(&self, pick: fn(i128, i128) -> i128) -> i128 {
        self.0.iter().map(|(&monomial, &amount)| if monomial == Monomial::One { amount } else { pick(amount, 0) }).sum()
    }

    /// The number that a word with this reduced polynomial stands for, if it never wraps.
    fn unwrapped(mut self, width: u32, sign: Sign) -> Option<Polynomial> {
        let size = (width <= 64).then(|| 1i128 << width)?;
        let least = if sign == Sign::Signed { -size / 2 } else { 0 };
        if sign == Sign::Unsigned {
            self.0.values_mut().filter(|amount| **amount == -size / 2).for_each(|amount| *amount += size);
        }
        let laps = (self.bound(i128::min) - least).div_euclid(size);
        Some(self.with(Monomial::One, -laps * size)).filter(|number| number.bound(i128::max) < least + size)
    }
}

/// For each term of a query, a polynomial that equals it modulo its width.
pub struct Expansion<'a> {
    query: &'a Query,
    found: FxHashMap<Term, Option<Polynomial>>,
    /// One name for the top bit of all words of a width that have the same polynomial.
    top_bits: FxHashMap<(u32, Polynomial), Bit>,
}

impl Expansion<'_> {
    pub fn new(query: &Query) -> Expansion<'_> {
        Expansion { query, found: FxHashMap::default(), top_bits: FxHashMap::default() }
    }

    /// The claim's left side less its right.
    pub fn difference(&mut self) -> Vec<Addend> {
        let Claim { left, right } = self.query.claim;
        let difference = self.modular(left).plus(-1, &self.modular(right)).reduced(self.query[left].width);
        difference.0.into_iter().map(|(monomial, coefficient)| (monomial.bits(), coefficient)).collect()
    }

    /// What the polynomial of `term` comes to, given the value of each node.
    pub fn evaluate(&mut self, term: Term, values: &[Number]) -> u128 {
        let is_set = |Bit(term, index)| values[term.index()].bits >> index & 1 == 1;
        let present = self.modular(term).0.into_iter().filter(|(monomial, _)| monomial.bits().into_iter().all(is_set));
        present.fold(0i128, |sum, (_, amount)| sum.wrapping_add(amount)) as u128 & low_bits(self.query[term].width)
    }

    fn modular(&mut self, term: Term) -> Polynomial {
        self.expanded(term).unwrap_or_else(|| self.sum_of_bits(term).reduced(self.query[term].width))
    }

    fn expanded(&mut self, term: Term) -> Option<Polynomial> {
        if let Some(found) = self.found.get(&term) {
            return found.clone();
        }
        let polynomial = self.arithmetic(term).map(|polynomial| polynomial.reduced(self.query[term].width));
        self.found.insert(term, polynomial.clone());
        polynomial
    }

    fn arithmetic(&mut self, term: Term) -> Option<Polynomial> {
        let node = self.query[term];
        Some(match (node.kind, node.args()) {
            (Kind::Const(bits), _) => Polynomial::constant(bits as i128),
            (Kind::Slice { lowest: 0 }, &[whole]) => self.modular(whole),
            (Kind::Not, &[inner]) => Polynomial::constant(-1).plus(-1, &self.modular(inner)),
            (Kind::Join, &[low, high]) => self.exact(low).plus(1 << self.query[low].width, &self.modular(high)),
            (Kind::Apply(Binary(Primitive::Add)), &[a, b]) => self.modular(a).plus(1, &self.modular(b)),
            (Kind::Apply(Binary(Primitive::Sub)), &[a, b]) => self.modular(a).plus(-1, &self.modular(b)),
            (Kind::Apply(Binary(Primitive::Mul)), &[a, b]) => self.modular(a).times(&self.modular(b))?,
            (Kind::Apply(Binary(Primitive::ShiftLeft)), &[a, count]) => {
                let count = self.query[count].constant().filter(|&count| count < node.width.into())?;
                Polynomial::default().plus(1 << count, &self.modular(a))
            }
            _ => return None,
        })
    }

    /// Equals `term` as an unsigned number.
    fn exact(&mut self, term: Term) -> Polynomial {
        let node = self.query[term];
        if let (Kind::Join, &[low, high]) = (node.kind, node.args()) {
            return self.exact(low).plus(1 << self.query[low].width, &self.exact(high));
        }
        let modular = self.modular(term);
        match (modular.clone().unwrapped(node.width, Sign::Unsigned), modular.unwrapped(node.width, Sign::Signed)) {
            (Some(unsigned), _) => unsigned,
            // The sign bit cancels against the copies of it that extend the word.
            (None, Some(signed)) => signed.plus(1 << node.width, &self.bit(term, node.width - 1)),
            (None, None) => self.sum_of_bits(term),
        }
    }

    fn sum_of_bits(&mut self, term: Term) -> Polynomial {
        (0..self.query[term].width)
            .fold(Polynomial::default(), |sum, index| sum.plus(1 << index, &self.bit(term, index)))
    }

    fn bit(&mut self, term: Term, index: u32) -> Polynomial {
        let node = self.query[term];
        match (node.kind, node.args()) {
            (Kind::Const(bits), _) => Polynomial::constant((bits >> index & 1) as i128),
            (Kind::Slice { lowest }, &[whole]) => self.bit(whole, lowest + index),
            (Kind::Fill, &[bit]) => self.bit(bit, 0),
            (Kind::Not, &[inner]) => Polynomial::constant(1).plus(-1, &self.bit(inner, index)),
            (Kind::Apply(Binary(Primitive::Add | Primitive::Sub)), _) => self.bit_of_arithmetic(term, index),
            // A product that is too large to expand has only its bits for a polynomial.
            (Kind::Apply(Binary(Primitive::Mul)), _) if self.expanded(term).is_some() => {
                self.bit_of_arithmetic(term, index)
            }
            _ => Polynomial::of(Bit(term, index)),
        }
    }

    fn bit_of_arithmetic(&mut self, term: Term, index: u32) -> Polynomial {
        let polynomial = self.modular(term);
        let number = polynomial.clone().unwrapped(self.query[term].width, Sign::Unsigned);
        if number.is_some_and(|number| number.bound(i128::max) >> index == 0) {
            return Polynomial::default();
        }
        Polynomial::of(*self.top_bits.entry((index + 1, polynomial.reduced(index + 1))).or_insert(Bit(term, index)))
    }
}
