//! Compares two computations for all arguments, by running both on unknown bits.
//!
//! Bits that are only moved or masked stay what they are. The result of arithmetic is new unknown
//! bits, the same ones for the same operation on the same bits. Where a run needs the value of an
//! unknown bit, one case takes it to be 0 and another 1. So all inputs fall under some case, and
//! equal bits in every case are equal results. Cases that cannot occur only make it fail more often.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::ir::concrete::float_value;
use crate::ir::semantics::{Domain, Primitive};
use crate::ir::{Conversion, Float, Lane, Sign, Ty};

/// Room for each sign and exponent of an f64, a few times.
const MOST_CASES: usize = 1 << 14;
/// With no more unknown bits than a sign and an exponent, a number is tried with each of its values.
const FEW_BITS: usize = 12;

/// Twice the number of a variable, and one more if it is inverted. The first variable is always 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Bit(u32);

impl Bit {
    const ZERO: Bit = Bit(0);
    const ONE: Bit = Bit(1);

    fn of(value: bool) -> Bit {
        Bit(value.into())
    }

    fn variable(self) -> usize {
        self.0 as usize / 2
    }

    fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    fn is_constant(self) -> bool {
        self.variable() == 0
    }

    fn inverted_if(self, condition: bool) -> Bit {
        Bit(self.0 ^ u32::from(condition))
    }
}

/// A scalar, lowest bit first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Word {
    bits: [Bit; 64],
    width: usize,
}

impl Word {
    fn new(width: usize, mut bit: impl FnMut(usize) -> Bit) -> Word {
        let mut bits = [Bit::ZERO; 64];
        bits[..width].iter_mut().enumerate().for_each(|(at, slot)| *slot = bit(at));
        Word { bits, width }
    }

    fn of(number: u64, width: usize) -> Word {
        Word::new(width, |at| Bit::of(number >> at & 1 == 1))
    }

    fn bits(&self) -> &[Bit] {
        &self.bits[..self.width]
    }

    fn top(&self) -> Bit {
        self.bits[self.width - 1]
    }

    fn with_top_inverted(mut self) -> Word {
        self.bits[self.width - 1] = self.top().inverted_if(true);
        self
    }

    fn unknown_bits(&self) -> usize {
        self.bits().iter().filter(|bit| !bit.is_constant()).count()
    }

    fn number(&self) -> Option<u64> {
        self.bits().iter().rev().try_fold(0, |high, bit| bit.is_constant().then_some(high << 1 | u64::from(bit.0)))
    }
}

/// What some unknown bits are the result of.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    And(Bit, Bit),
    /// As unsigned numbers.
    Less(Word, Word),
    Equal(Word, Word),
    Integer(Primitive, Word, Word),
    Float(Float, Word, Word),
    Conversion(Conversion, Lane, Word),
}

#[derive(Default)]
struct State {
    /// The values of the bits that this case has chosen, in the order in which it needs them.
    choices: Vec<bool>,
    used_choices: usize,
    values: Vec<Option<bool>>,
    results: FxHashMap<Source, Word>,
    /// By variable, for the results that are one bit.
    truths: FxHashMap<usize, Source>,
}

pub struct Case(RefCell<State>);

pub fn holds_in_every_case(holds: impl Fn(&Case) -> bool) -> bool {
    let mut choices = Vec::new();
    for _ in 0..MOST_CASES {
        let case = Case(RefCell::new(State { choices, values: vec![Some(false)], ..State::default() }));
        if !holds(&case) {
            return false;
        }
        choices = case.0.into_inner().choices;
        let Some(last_zero) = choices.iter().rposition(|&choice| !choice) else { return true };
        choices.truncate(last_zero);
        choices.push(true);
    }
    false
}

impl Case {
    /// Its sign is settled at once, so that `abs` and a negation under a test give the same bits.
    pub fn argument(&self, ty: Ty) -> Word {
        let mut word = self.unknown(ty.bits() as usize);
        word.bits[word.width - 1] = Bit::of(self.decide(word.top()));
        word
    }

    pub fn is_true(&self, word: Word) -> bool {
        match word.unknown_bits() {
            ..=1 => word.bits().iter().any(|&bit| self.decide(bit)),
            _ => !self.decide(self.equal(word, Word::of(0, word.width)).top()),
        }
    }

    pub fn are_same(&self, a: Word, b: Word) -> bool {
        a.bits().iter().zip(b.bits()).all(|(&a, &b)| self.settled(a) == self.settled(b))
    }

    fn unknown(&self, width: usize) -> Word {
        let values = &mut self.0.borrow_mut().values;
        let first = values.len();
        values.resize(first + width, None);
        Word::new(width, |at| Bit(2 * (first + at) as u32))
    }

    fn result(&self, source: Source, width: usize) -> Word {
        let known = self.0.borrow().results.get(&source).copied();
        known.unwrap_or_else(|| {
            let (word, state) = (self.unknown(width), &mut *self.0.borrow_mut());
            state.results.insert(source, word);
            state.truths.extend((width == 1).then(|| (word.top().variable(), source)));
            word
        })
    }

    /// A constant, if this case has come to know the bit.
    fn settled(&self, bit: Bit) -> Bit {
        self.0.borrow().values[bit.variable()].map_or(bit, |value| Bit::of(value != bit.is_inverted()))
    }

    fn are_settled(&self, a: Bit, b: Bit) -> bool {
        self.settled(a).is_constant() && self.settled(b).is_constant()
    }

    /// The number that `word` is the negation of, if it is one.
    fn negated(&self, word: Word) -> Option<Word> {
        self.0.borrow().results.iter().find_map(|(source, result)| match *source {
            Source::Integer(Primitive::Sub, zero, operand) if *result == word && zero.number() == Some(0) => {
                Some(operand)
            }
            _ => None,
        })
    }

    fn assume(&self, bit: Bit, value: bool) {
        self.0.borrow_mut().values[bit.variable()].get_or_insert(value != bit.is_inverted());
    }

    fn choose_freely(&self) -> bool {
        let state = &mut *self.0.borrow_mut();
        state.used_choices += 1;
        if state.choices.len() < state.used_choices {
            state.choices.push(false);
        }
        state.choices[state.used_choices - 1]
    }

    fn decide(&self, bit: Bit) -> bool {
        if !self.settled(bit).is_constant() {
            let source = self.0.borrow().truths.get(&bit.variable()).copied();
            let value = match source {
                Some(Source::And(a, b)) => self.decide(a) && self.decide(b),
                Some(Source::Less(a, b)) => self.decide_less(a, b),
                Some(Source::Equal(a, b)) => self.decide_equal(a, b),
                _ => self.choose_freely(),
            };
            self.assume(bit, value != bit.is_inverted());
        }
        self.settled(bit) == Bit::ONE
    }

    fn decide_less(&self, a: Word, b: Word) -> bool {
        let is_few = a.unknown_bits() + b.unknown_bits() <= FEW_BITS;
        // Below the lowest bit that `b` may have, nothing makes `a` less.
        let lowest = b.bits().iter().take_while(|&&bit| bit == Bit::ZERO).count();
        for at in (lowest..a.width).rev().filter(|&at| a.bits[at] != b.bits[at]) {
            if !is_few && at > lowest && !self.are_settled(a.bits[at], b.bits[at]) {
                return self.choose_freely();
            }
            let own = self.decide(a.bits[at]);
            if own != self.decide(b.bits[at]) {
                return !own;
            }
        }
        false
    }

    /// Only `b` may be a constant.
    fn decide_equal(&self, a: Word, b: Word) -> bool {
        let pairs = || a.bits().iter().zip(b.bits()).rev().filter(|(a, b)| a != b);
        if a.unknown_bits() + b.unknown_bits() <= FEW_BITS || pairs().all(|(&a, &b)| self.are_settled(a, b)) {
            return pairs().all(|(&a, &b)| self.decide(a) == self.decide(b));
        }
        let may_be = pairs().all(|(&a, &b)| self.settled(a) != self.settled(b).inverted_if(true));
        let is_equal = may_be && self.choose_freely();
        pairs().filter(|(_, b)| is_equal && b.is_constant()).for_each(|(&a, &b)| self.assume(a, b == Bit::ONE));
        is_equal
    }

    fn decided(&self, word: Word) -> u64 {
        word.bits().iter().rev().fold(0, |high, &bit| high << 1 | u64::from(self.decide(bit)))
    }

    fn and(&self, a: Bit, b: Bit) -> Bit {
        match (a.min(b), a.max(b)) {
            (Bit::ZERO, _) => Bit::ZERO,
            (Bit::ONE, other) => other,
            (a, b) => self.result(Source::And(a, b), 1).top(),
        }
    }

    fn or(&self, a: Bit, b: Bit) -> Bit {
        self.and(a.inverted_if(true), b.inverted_if(true)).inverted_if(true)
    }

    fn xor(&self, a: Bit, b: Bit) -> Bit {
        a.max(b).inverted_if(self.decide(a.min(b)))
    }
}

impl Domain for Case {
    type Word = Word;

    fn constant(&self, value: u128, width: u32) -> Word {
        Word::of(value as u64, width as usize)
    }

    fn slice(&self, word: Word, lowest: u32, width: u32) -> Word {
        Word::new(width as usize, |at| word.bits[lowest as usize + at])
    }

    fn join(&self, low: Word, high: Word) -> Word {
        Word::new(low.width + high.width, |at| if at < low.width { low.bits[at] } else { high.bits[at - low.width] })
    }

    fn extend(&self, word: Word, sign: Sign, extra: u32) -> Word {
        let fill = if sign == Sign::Signed { word.top() } else { Bit::ZERO };
        Word::new(word.width + extra as usize, |at| word.bits().get(at).copied().unwrap_or(fill))
    }

    fn apply(&self, primitive: Primitive, a: Word, b: Word) -> Word {
        let bitwise = |join: fn(&Case, Bit, Bit) -> Bit| Word::new(a.width, |at| join(self, a.bits[at], b.bits[at]));
        let is_few = a.unknown_bits() + b.unknown_bits() <= FEW_BITS;
        match primitive {
            Primitive::And => bitwise(Case::and),
            Primitive::Or => bitwise(Case::or),
            Primitive::Xor => bitwise(Case::xor),
            Primitive::ShiftLeft => {
                let count = self.decided(b) as usize;
                Word::new(a.width, |at| at.checked_sub(count).map_or(Bit::ZERO, |from| a.bits[from]))
            }
            Primitive::ShiftRight(sign) => {
                let (count, fill) = (self.decided(b) as usize, if sign == Sign::Signed { a.top() } else { Bit::ZERO });
                Word::new(a.width, |at| a.bits().get(at + count).copied().unwrap_or(fill))
            }
            Primitive::Add if a.min(b).number() == Some(0) => a.max(b),
            Primitive::Add if is_few => Word::of(self.decided(a).wrapping_add(self.decided(b)), a.width),
            Primitive::Sub if is_few => Word::of(self.decided(a).wrapping_sub(self.decided(b)), a.width),
            Primitive::Add => self.result(Source::Integer(primitive, a.min(b), a.max(b)), a.width),
            _ => self.result(Source::Integer(primitive, a, b), a.width),
        }
    }

    fn not(&self, word: Word) -> Word {
        Word::new(word.width, |at| word.bits[at].inverted_if(true))
    }

    fn equal(&self, a: Word, b: Word) -> Word {
        let [a, b] = if (a.number().is_some(), a) < (b.number().is_some(), b) { [a, b] } else { [b, a] };
        // That is how a negative float is compared with zero.
        let a = (b.number() == Some(0)).then(|| self.negated(a)).flatten().unwrap_or(a);
        // A shift to the left changes nothing in a test for zero but which bits it reads.
        let lowest = a.bits().iter().zip(b.bits()).take(a.width - 1).take_while(|(a, b)| a == b).count();
        let [a, b] = [a, b].map(|word| Word::new(word.width, |at| *word.bits().get(lowest + at).unwrap_or(&Bit::ZERO)));
        self.result(Source::Equal(a, b), 1)
    }

    fn less(&self, sign: Sign, a: Word, b: Word) -> Word {
        let [a, b] = [a, b].map(|word| if sign == Sign::Signed { word.with_top_inverted() } else { word });
        // c < x = !(x < c + 1)
        match a.number().filter(|_| a.bits().contains(&Bit::ZERO)) {
            Some(limit) => self.not(self.result(Source::Less(b, Word::of(limit + 1, a.width)), 1)),
            None => self.result(Source::Less(a, b), 1),
        }
    }

    fn choose(&self, truth: Word, then: Word, otherwise: Word) -> Word {
        if self.is_true(truth) { then } else { otherwise }
    }

    fn float(&self, kind: Float, lane: Lane, operands: &[Word]) -> Word {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let source = match kind {
            Float::Sub if b.number().is_some_and(|bits| !float_value(lane, bits).is_nan()) => {
                return self.float(Float::Add, lane, &[a, b.with_top_inverted()]);
            }
            Float::Add | Float::Mul | Float::Min | Float::Max => Source::Float(kind, a.min(b), a.max(b)),
            _ => Source::Float(kind, a, b),
        };
        self.result(source, a.width)
    }

    fn convert(&self, kind: Conversion, to: Lane, _: Lane, word: Word) -> Word {
        self.result(Source::Conversion(kind, to, word), to.bits() as usize)
    }
}
