//! The innermost loop around each instruction of a function.

use std::collections::BTreeMap;

use anyhow::Result;
use wasmparser::{FunctionBody, Operator};

use crate::corpus::SIMD_PREFIX;

/// An offset in a function's body, as V8 counts it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub usize);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Loop {
    /// Of its `loop`, in the module.
    pub offset: usize,
    /// 1 for an outermost loop.
    pub depth: usize,
    /// These two leave out its inner loops.
    pub instructions: usize,
    pub simd_instructions: usize,
}

pub struct Nesting {
    loops: Vec<Loop>,
    /// An index into `loops`, for each instruction.
    innermost: BTreeMap<Position, Option<usize>>,
}

impl Nesting {
    pub fn of(body: &FunctionBody) -> Result<Self> {
        // V8 gives the check of the stack on entry the position 0.
        let (mut loops, mut innermost) = (Vec::<Loop>::new(), BTreeMap::from([(Position(0), None)]));
        let (mut current, mut outside_blocks) = (None::<usize>, Vec::new());
        for operator in body.get_operators_reader()?.into_iter_with_offsets() {
            let (operator, offset) = operator?;
            match operator {
                Operator::Block { .. } | Operator::If { .. } | Operator::Try { .. } | Operator::TryTable { .. } => {
                    outside_blocks.push(current)
                }
                Operator::Loop { .. } => {
                    outside_blocks.push(current);
                    let depth = current.map_or(0, |outer| loops[outer].depth) + 1;
                    current = Some(loops.len());
                    loops.push(Loop { offset: offset as usize, depth, instructions: 0, simd_instructions: 0 });
                }
                Operator::End | Operator::Delegate { .. } => current = outside_blocks.pop().flatten(),
                _ => {}
            }
            let position = Position((offset - body.range().start) as usize);
            innermost.insert(position, current);
            if let Some(index) = current {
                loops[index].instructions += 1;
                loops[index].simd_instructions += usize::from(body.as_bytes()[position.0] == SIMD_PREFIX);
            }
        }
        Ok(Self { loops, innermost })
    }

    pub fn has_instruction_at(&self, position: Position) -> bool {
        self.innermost.contains_key(&position)
    }

    pub fn loop_at(&self, position: Position) -> Option<Loop> {
        Some(self.loops[(*self.innermost.get(&position)?)?])
    }
}

#[test]
fn instructions_belong_to_their_innermost_loop() -> Result<()> {
    let bytes = wat::parse_str("(module (func (loop (block (loop nop)) nop) nop))")?;
    let nesting = Nesting::of(&wasm_simd_opt::load::Module::parse(&bytes)?.bodies[0].reader)?;
    let depths_of_nops = [7, 10, 12].map(|offset| nesting.loop_at(Position(offset)).map(|around| around.depth));
    assert_eq!(depths_of_nops, [Some(2), Some(1), None]);
    assert!(!nesting.has_instruction_at(Position(2)));
    Ok(())
}
