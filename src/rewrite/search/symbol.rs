//! Names for bytes, and a problem stated in them.

use crate::ir::Sign;

pub const MOST_SOURCES: usize = 4;

/// A byte that a value has, or that a goal wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u8);

pub type Symbols = [Symbol; 16];

const NAME: u8 = 0x3f;
const FILL: u8 = 0x40;
const TOP: u8 = 0x80;

impl Symbol {
    pub const ZERO: Symbol = Symbol(0xc0);
    /// In a goal: any byte whose top bit is clear.
    const NON_NEGATIVE: Symbol = Symbol(0xc1);
    /// In a goal: any byte.
    pub const FREE: Symbol = Symbol(0xff);

    /// One of 64 unknown bytes.
    pub fn byte(name: usize) -> Symbol {
        Symbol(name as u8)
    }

    /// Eight copies of the top bit of `byte(name)`.
    pub fn fill(name: usize) -> Symbol {
        Symbol(FILL | name as u8)
    }

    pub fn is_fill(self) -> bool {
        self.0 & !NAME == FILL
    }

    /// Whether a goal asks only for a top bit.
    pub fn is_top(self) -> bool {
        self.0 & !NAME == TOP || self == Symbol::NON_NEGATIVE
    }

    pub fn allows_zero(self) -> bool {
        self.0 >= Symbol::ZERO.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    pub goal: Symbols,
    pub sources: [Symbols; MOST_SOURCES],
    pub source_count: usize,
    /// The names of the bytes whose top bit is known to be clear.
    pub non_negative: u64,
}

impl Problem {
    pub fn sources(&self) -> &[Symbols] {
        &self.sources[..self.source_count]
    }

    pub fn sign(&self, symbol: Symbol) -> Symbol {
        match symbol {
            Symbol::FREE => symbol,
            _ if symbol.allows_zero() || self.non_negative >> (symbol.0 & NAME) & 1 == 1 => Symbol::ZERO,
            _ => Symbol(FILL | symbol.0 & NAME),
        }
    }

    /// The goal of any byte with the same top bit as `symbol`.
    pub fn top(&self, symbol: Symbol) -> Symbol {
        match self.sign(symbol) {
            Symbol::FREE => Symbol::FREE,
            Symbol::ZERO => Symbol::NON_NEGATIVE,
            fill => Symbol(TOP | fill.0 & NAME),
        }
    }

    pub fn extension(&self, symbol: Symbol, sign: Sign) -> Symbol {
        if sign == Sign::Signed { self.sign(symbol) } else { Symbol::ZERO }
    }

    pub fn satisfies(&self, have: Symbol, want: Symbol) -> bool {
        want == Symbol::FREE || have == want || want.is_top() && self.top(have) == want
    }

    /// The goal that meets both goals.
    pub fn both(&self, a: Symbol, b: Symbol) -> Option<Symbol> {
        if self.satisfies(a, b) { Some(a) } else { self.satisfies(b, a).then_some(b) }
    }

    /// For each byte of `goal`, the set of the bytes of `source` that would do.
    pub fn choices(&self, source: &Symbols, goal: &Symbols) -> [u16; 16] {
        goal.map(|want| match want {
            Symbol::FREE => !0,
            _ if want.is_top() => (0..16).fold(0, |set, byte| set | u16::from(self.top(source[byte]) == want) << byte),
            _ => (0..16).fold(0, |set, byte| set | u16::from(source[byte] == want) << byte),
        })
    }
}
