//! What the opcodes of a body say about copying its loops, before it is loaded. Copies that it has are passed over,
//! so that a second run sees the same.

use wasmparser::BinaryReader;

use crate::ir::FunctionIndex;
use crate::ir::marker::{Marker, Stamp};

/// Code without a loop, an effect or a call that returns may be taken into its callers' copies, up to so many instructions.
const LONGEST_PURE: u32 = 96;
/// Straight-line code with fewer loads and stores than this has too few lanes to repay a guard.
pub const FEWEST_ACCESSES: u32 = 8;

#[derive(Clone, Default)]
pub struct Prospect {
    /// How much of the allowance its copies have used.
    pub charged: usize,
    /// One for each earlier run that gave it copies.
    pub stamps: Vec<Stamp>,
    /// How many instructions it has, besides those for locals, constants and blocks.
    pub size: u32,
    /// How many of those do arithmetic on memory's contents in a way that suggests lanes.
    pub promise: u32,
    pub is_small_and_pure: bool,
    pub has_bulk_memory_in_loop: bool,
    /// It shifts an i64 to the left by 56, as a byte swap does.
    pub shifts_byte_to_top: bool,
    /// The functions that such code calls.
    pub callees: Vec<FunctionIndex>,
}

/// What a loop or a run of straight-line code has had so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    accesses: u32,
    /// The instructions that are seldom about addresses: on floats, vectors and narrow integers, and multiplications.
    signs: u32,
}

#[derive(Default)]
pub struct Scanner {
    prospect: Prospect,
    is_impure: bool,
    /// A call is a panic, which a copy leaves to the original, if the next control instruction is `unreachable`.
    is_after_call: bool,
    /// For each open construct, whether it is a loop.
    open: Vec<bool>,
    loops: Vec<Tally>,
    run: Tally,
    /// How many constructs are open outside the copy that is being passed over.
    copy: Option<usize>,
}

impl Scanner {
    pub fn is_in_copy(&self) -> bool {
        self.copy.is_some()
    }

    /// `bytes` start with the next instruction.
    #[inline]
    pub fn step(&mut self, bytes: &[u8]) {
        if self.is_after_call
            && let [opcode @ (0x00 | 0x02..=0x0f), ..] = *bytes
        {
            (self.is_impure, self.is_after_call) = (self.is_impure || opcode != 0x00, false);
        }
        match *bytes {
            [0x42, 56, 0x86, ..] => self.prospect.shifts_byte_to_top = true,
            // Locals, constants, `drop` and `nop`.
            [0x20..=0x22 | 0x41..=0x44 | 0x1a | 0x01, ..] => {}
            // `block`, `loop`, `if`, `try` and `try_table`.
            [opcode @ (0x02..=0x04 | 0x06 | 0x1f), ..] => self.begin(opcode, bytes),
            // `end` and `delegate`.
            [0x0b | 0x18, ..] => self.end(),
            _ if self.is_in_copy() => {}
            _ => self.count(bytes),
        }
    }

    fn begin(&mut self, opcode: u8, bytes: &[u8]) {
        if let Some(marker) = Marker::decode(bytes).filter(|_| !self.is_in_copy()) {
            self.prospect.charged = self.prospect.charged.saturating_add(marker.charge as usize);
            self.prospect.stamps.extend(Some(marker.stamp).filter(|&stamp| stamp != Stamp::NONE));
            self.copy = Some(self.open.len());
        }
        let is_loop = opcode == 0x03 && !self.is_in_copy();
        self.is_impure |= !matches!(opcode, 0x02 | 0x04);
        self.open.push(is_loop);
        if is_loop {
            self.end_run();
            self.loops.push(Tally::default());
        }
    }

    fn end(&mut self) {
        if self.open.pop() == Some(true) {
            let tally = self.loops.pop().unwrap_or_default();
            let depth = self.loops.len().min(2) as u32;
            self.prospect.promise += if tally.accesses > 0 { (1 + tally.signs) << depth } else { 0 };
            self.end_run();
        }
        self.copy = self.copy.filter(|&outside| outside < self.open.len());
    }

    fn count(&mut self, bytes: &[u8]) {
        self.prospect.size += 1;
        let (is_access, is_sign) = match *bytes {
            // Loads and stores: of i32 and i64, then the others.
            [0x28 | 0x29 | 0x36 | 0x37, ..] => (true, false),
            [0x2a..=0x3e, ..] => (true, true),
            // Multiplications, float arithmetic and conversions.
            [0x6c | 0x8b..=0xa6 | 0xb2..=0xbb, ..] | [0xfc, 0..=7, ..] => (false, true),
            [0xfd, 0x00..=0x0b | 0x54..=0x5d, ..] => (true, true),
            // Other arithmetic, `select`, `else` and `br`.
            [0x45..=0xc4 | 0xfd | 0x1b | 0x1c | 0x05 | 0x0c | 0x0d, ..] => (false, false),
            [0x10, ref index @ ..] => {
                let callee = BinaryReader::new(index, 0).read_var_u32().ok().filter(|_| !self.loops.is_empty());
                self.prospect.callees.extend(callee.map(FunctionIndex));
                // The callee may make all of a loop's accesses.
                self.loops.last_mut().into_iter().for_each(|tally| tally.accesses += 1);
                self.is_after_call = true;
                return self.end_run();
            }
            [opcode, ..] => {
                self.prospect.has_bulk_memory_in_loop |=
                    matches!(bytes, [0xfc, 0x0a | 0x0b, ..]) && !self.loops.is_empty();
                // `unreachable`, `br_table` and `return`.
                self.is_impure |= !matches!(opcode, 0x00 | 0x0e | 0x0f);
                return self.end_run();
            }
            [] => return,
        };
        for tally in self.loops.last_mut().into_iter().chain([&mut self.run]) {
            tally.accesses += u32::from(is_access);
            tally.signs += u32::from(is_sign);
        }
    }

    fn end_run(&mut self) {
        let Tally { accesses, signs } = std::mem::take(&mut self.run);
        if self.loops.is_empty() && accesses >= FEWEST_ACCESSES && signs >= accesses {
            self.prospect.promise += signs / 4;
        }
    }

    pub fn finish(mut self) -> Prospect {
        self.end_run();
        self.prospect.callees.sort_unstable();
        self.prospect.callees.dedup();
        Prospect { is_small_and_pure: !self.is_impure && self.prospect.size <= LONGEST_PURE, ..self.prospect }
    }
}
