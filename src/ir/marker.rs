//! The mark by which a later run knows a copy: `block; i32.const CHARGE; i32.const STAMP << 2 | REACH; i32.rotl; drop`.
//! No compiler writes that, and every engine drops it.

use sha2::{Digest, Sha256};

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

/// A digest of the options under which a function was examined for copies. Its copies change what is known of the code
/// around them, so without this a second run could find one more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp(u32);

impl Stamp {
    pub const NONE: Stamp = Stamp(0);
    /// Set in every stamp. It takes three bytes, and no rotation that a compiler writes has such a count.
    const TOP_BIT: u32 = 1 << 17;

    pub fn of(options: &str) -> Stamp {
        let digest = Sha256::digest(options);
        Stamp(Stamp::TOP_BIT | (u32::from_le_bytes([digest[0], digest[1], digest[2], 0]) % Stamp::TOP_BIT))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Marker {
    /// How many bytes of the allowance it has used.
    pub charge: u32,
    pub reach: Reach,
    pub stamp: Stamp,
}

impl Marker {
    /// How many instructions it has, with its `block`.
    pub const LENGTH: usize = 5;
    /// No marker that an allowance can pay for takes more bytes.
    pub const LARGEST: Marker = Marker { charge: u32::MAX >> 12, reach: Reach::Nothing, stamp: Stamp(Stamp::TOP_BIT) };

    pub fn new(charge: u32, reach: Reach) -> Marker {
        Marker { charge, reach, stamp: Stamp::NONE }
    }

    pub fn instructions(self) -> [Kind; Marker::LENGTH] {
        let numbers = [self.charge, self.stamp.0 << 2 | self.reach as u32];
        let [charge, count] = numbers.map(|bits| Kind::Op(Op::constant(Ty::I32, bits.into())));
        [Kind::Begin(BlockKind::Block, Arity::default()), charge, count, Kind::Op(ROTATE), Kind::Drop]
    }

    /// The marker that `instrs` start with.
    pub fn of(instrs: &[Instr]) -> Option<Marker> {
        let instrs = instrs.get(..Marker::LENGTH).filter(|instrs| instrs[3].kind == Kind::Op(ROTATE))?;
        let number = |index: usize| if let Kind::Op(op) = instrs[index].kind { op.constant_bits() } else { None };
        let marker = Marker::from_numbers(number(1)? as u32, number(2)? as u32)?;
        instrs.iter().map(|instr| instr.kind).eq(marker.instructions()).then_some(marker)
    }

    /// The same, from the binary format.
    pub fn decode(bytes: &[u8]) -> Option<Marker> {
        let mut reader = wasmparser::BinaryReader::new(bytes.strip_prefix(&[0x02, 0x40, 0x41])?, 0);
        let charge = reader.read_var_i32().ok()?;
        let count = (reader.read_u8().ok()? == 0x41).then(|| reader.read_var_i32().ok())??;
        (reader.read_bytes(2).ok()? == [0x77, 0x1a]).then(|| Marker::from_numbers(charge as u32, count as u32))?
    }

    fn from_numbers(charge: u32, count: u32) -> Option<Marker> {
        let reach = [Reach::Loop, Reach::Block, Reach::Nothing].into_iter().find(|&own| own as u32 == count & 3)?;
        let stamp = Stamp(count >> 2);
        (stamp == Stamp::NONE || stamp.0 / Stamp::TOP_BIT == 1).then_some(Marker { charge, reach, stamp })
    }
}
