//! The mark by which a later run knows a copy: `block; i32.const CHARGE; i32.const REACH; i32.rotl; drop`. No compiler
//! writes that, and every engine drops it.

use super::code::{Arity, BlockKind, Instr, Kind};
use super::op::{Op, Shift};
use super::shape::{Lane, Shape, Ty};

const ROTATE: Op = Op::Shift(Shift::RotateLeft, Shape::Scalar(Lane::I32));

/// What a copy stands in front of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// The next instruction, if that is a loop.
    Loop = 0,
    /// The rest of the block that it is in.
    Block = 1,
    /// It only holds a charge, code in a new order, or what the copies after it share.
    Nothing = 2,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    /// How many bytes of the allowance it has used.
    pub charge: u32,
    pub reach: Reach,
}

impl Marker {
    /// How many instructions it has, with its `block`.
    pub const LENGTH: usize = 5;

    pub fn instructions(self) -> [Kind; Marker::LENGTH] {
        let [charge, reach] = [self.charge, self.reach as u32].map(|bits| Kind::Op(Op::constant(Ty::I32, bits.into())));
        [Kind::Begin(BlockKind::Block, Arity::default()), charge, reach, Kind::Op(ROTATE), Kind::Drop]
    }

    /// The marker that `instrs` start with.
    pub fn of(instrs: &[Instr]) -> Option<Marker> {
        let instrs = instrs.get(..Marker::LENGTH).filter(|instrs| instrs[3].kind == Kind::Op(ROTATE))?;
        let number = |index: usize| if let Kind::Op(op) = instrs[index].kind { op.constant_bits() } else { None };
        let marker = Marker::new(number(1)? as u32, number(2)? as u32)?;
        instrs.iter().map(|instr| instr.kind).eq(marker.instructions()).then_some(marker)
    }

    /// The same, from the binary format.
    pub fn decode(bytes: &[u8]) -> Option<Marker> {
        let mut reader = wasmparser::BinaryReader::new(bytes.strip_prefix(&[0x02, 0x40, 0x41])?, 0);
        let charge = reader.read_var_i32().ok()?;
        let &[0x41, reach, 0x77, 0x1a] = reader.read_bytes(4).ok()? else { return None };
        Marker::new(charge as u32, reach.into())
    }

    fn new(charge: u32, reach: u32) -> Option<Marker> {
        [Reach::Loop, Reach::Block, Reach::Nothing]
            .into_iter()
            .find(|&own| own as u32 == reach)
            .map(|reach| Marker { charge, reach })
    }
}
