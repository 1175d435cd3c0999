//! The small pure functions whose code a copy takes in.

use rustc_hash::FxHashMap;

use crate::ir::code::{Depth, Kind};
use crate::ir::layout::Layout;
use crate::ir::{Code, Effect, Instr};
use crate::report::FunctionIndex;

/// It has no loop, no call that returns and no effect but loads and stores. Its `return`s have become branches, so
/// every other way out traps.
pub struct Callee {
    pub code: Code,
    pub layout: Layout,
}

impl Callee {
    /// `code` was loaded from `body`.
    pub fn new(mut code: Code, body: &[u8]) -> Callee {
        const RETURN: u8 = 0x0f;
        let mut level = 0;
        for Instr { kind, origin } in &mut code.instrs {
            match kind {
                Kind::Begin(..) => level += 1,
                Kind::End => level -= u32::from(level > 0),
                Kind::Opaque(Effect::Exit, _) if body[origin.bytes()] == [RETURN] => *kind = Kind::Br(Depth(level)),
                _ => {}
            }
        }
        Callee { layout: Layout::of(&code), code }
    }
}

#[derive(Default)]
pub struct Callees(pub FxHashMap<FunctionIndex, Callee>);

impl Callees {
    pub fn of(&self, call: &Kind) -> Option<&Callee> {
        let Kind::Opaque(Effect::Call(Some(index)), _) = call else { return None };
        self.0.get(index)
    }
}
