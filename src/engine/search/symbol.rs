//! Names for bytes, and a problem stated in them.

use std::hash::{Hash, Hasher};

use crate::ir::Sign;

pub const MOST_SOURCES: usize = 4;

/// A byte that a value has, or that a goal wants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub goal: Symbols,
    pub sources: [Symbols; MOST_SOURCES],
    pub source_count: usize,
    /// The names of the bytes whose top bit is known to be clear.
    pub non_negative: u64,
}

impl Hash for Problem {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for symbols in self.sources().iter().chain([&self.goal]) {
            state.write_u128(u128::from_le_bytes(symbols.map(|symbol| symbol.0)));
        }
        state.write_u64(self.non_negative);
    }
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
        if self.satisfies(b, a) { Some(b) } else { self.satisfies(a, b).then_some(a) }
    }
}

/// Where one source has what a goal wants.
#[derive(Clone, Copy, Default)]
pub struct Places {
    /// The set of its bytes that would do.
    pub copies: u16,
    /// The set of its bytes whose sign fill would do.
    pub signs: u16,
}

/// A problem's sources, by symbol.
pub struct Catalogue {
    places: [[Places; 256]; MOST_SOURCES],
    /// The set of the first source that has the symbol, or has its top bit.
    suppliers: [u8; 256],
}

impl Catalogue {
    pub fn new(problem: &Problem) -> Catalogue {
        let mut catalogue = Catalogue { places: [[Places::default(); 256]; MOST_SOURCES], suppliers: [0; 256] };
        for (source, symbols) in problem.sources().iter().enumerate().rev() {
            let places = &mut catalogue.places[source];
            for (byte, &have) in symbols.iter().enumerate() {
                let (sign, top) = (problem.sign(have), problem.top(have));
                for (copy, fill) in [(have, sign), (top, top), (Symbol::FREE, Symbol::FREE)] {
                    places[usize::from(copy.0)].copies |= 1 << byte;
                    places[usize::from(fill.0)].signs |= 1 << byte;
                }
                for want in [have, sign, top].into_iter().filter(|want| !want.allows_zero()) {
                    catalogue.suppliers[usize::from(want.0)] = 1 << source;
                }
            }
        }
        catalogue
    }

    pub fn places(&self, source: usize, want: Symbol) -> Places {
        self.places[source][usize::from(want.0)]
    }

    pub fn supplier(&self, want: Symbol) -> u8 {
        self.suppliers[usize::from(want.0)]
    }

    /// The set of the sources that `goal` needs.
    pub fn suppliers(&self, goal: &Symbols) -> u8 {
        goal.iter().fold(0, |set, &want| set | self.supplier(want))
    }
}
