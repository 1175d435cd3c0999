//! Value types, and the lanes that an operation sees in a value.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ty {
    I32,
    I64,
    F32,
    F64,
    V128,
}

impl Ty {
    pub const fn bits(self) -> u32 {
        match self {
            Ty::I32 | Ty::F32 => 32,
            Ty::I64 | Ty::F64 => 64,
            Ty::V128 => 128,
        }
    }

    pub const fn bytes(self) -> usize {
        self.bits() as usize / 8
    }

    pub const fn all_bits(self) -> u128 {
        low_bits(self.bits())
    }

    pub const fn is_integer(self) -> bool {
        matches!(self, Ty::I32 | Ty::I64)
    }

    /// The lane that holds a whole scalar of this type.
    pub fn integer_lane(self) -> Option<Lane> {
        self.lane().filter(|lane| !lane.is_float())
    }

    pub const fn lane(self) -> Option<Lane> {
        match self {
            Ty::I32 => Some(Lane::I32),
            Ty::I64 => Some(Lane::I64),
            Ty::F32 => Some(Lane::F32),
            Ty::F64 => Some(Lane::F64),
            Ty::V128 => None,
        }
    }
}

/// A word with its lowest `count` bits set.
pub const fn low_bits(count: u32) -> u128 {
    if count >= 128 { !0 } else { (1 << count) - 1 }
}

/// The positions of the bits that are set, lowest first.
pub fn set_bits(mut bits: u128) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lane {
    pub const INTEGERS: [Lane; 4] = [Lane::I8, Lane::I16, Lane::I32, Lane::I64];

    /// The integer lane of exactly this size.
    pub const fn of_bytes(bytes: usize) -> Option<Lane> {
        match bytes {
            1 => Some(Lane::I8),
            2 => Some(Lane::I16),
            4 => Some(Lane::I32),
            8 => Some(Lane::I64),
            _ => None,
        }
    }

    pub const fn bytes(self) -> usize {
        match self {
            Lane::I8 => 1,
            Lane::I16 => 2,
            Lane::I32 | Lane::F32 => 4,
            Lane::I64 | Lane::F64 => 8,
        }
    }

    pub const fn bits(self) -> u32 {
        self.bytes() as u32 * 8
    }

    /// How many fill a vector.
    pub const fn count(self) -> usize {
        match self {
            Lane::I8 => 16,
            Lane::I16 => 8,
            Lane::I32 | Lane::F32 => 4,
            Lane::I64 | Lane::F64 => 2,
        }
    }

    /// Splits a byte's position into its lane's index and its place in that lane.
    pub const fn split(self, byte: usize) -> (usize, usize) {
        (byte >> self.bytes().trailing_zeros(), byte & (self.bytes() - 1))
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Lane::F32 | Lane::F64)
    }

    /// The integer lane of the same size.
    pub const fn integer(self) -> Lane {
        match self {
            Lane::F32 => Lane::I32,
            Lane::F64 => Lane::I64,
            integer => integer,
        }
    }

    /// The integer lane of half the size; `I8` has none and stays.
    pub const fn halved(self) -> Lane {
        match self {
            Lane::I8 | Lane::I16 => Lane::I8,
            Lane::I32 | Lane::F32 => Lane::I16,
            Lane::I64 | Lane::F64 => Lane::I32,
        }
    }

    /// The integer lane of twice the size; `I64` has none and stays.
    pub const fn doubled(self) -> Lane {
        match self {
            Lane::I8 => Lane::I16,
            Lane::I16 => Lane::I32,
            _ => Lane::I64,
        }
    }

    /// The type of a scalar that enters or leaves such a lane.
    pub const fn scalar(self) -> Ty {
        match self {
            Lane::I8 | Lane::I16 | Lane::I32 => Ty::I32,
            Lane::I64 => Ty::I64,
            Lane::F32 => Ty::F32,
            Lane::F64 => Ty::F64,
        }
    }

    /// One lane with every bit set.
    pub const fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    pub const fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Lane `index` of `vector`.
    pub const fn get(self, vector: u128, index: usize) -> u64 {
        (vector >> (index as u32 * self.bits())) as u64 & self.ones()
    }

    /// A vector that is zero but for `value` in lane `index`.
    pub const fn put(self, value: u64, index: usize) -> u128 {
        ((value & self.ones()) as u128) << (index as u32 * self.bits())
    }

    pub const fn splat(self, value: u64) -> u128 {
        let lowest_bits: u64 = match self.bytes() {
            1 => 0x0101_0101_0101_0101,
            2 => 0x0001_0001_0001_0001,
            4 => 0x0000_0001_0000_0001,
            _ => 1,
        };
        let half = ((value & self.ones()) * lowest_bits) as u128;
        half << 64 | half
    }

    pub fn pack(self, lane: impl Fn(usize) -> u64) -> u128 {
        (0..self.count()).fold(0, |vector, index| vector | self.put(lane(index), index))
    }

    /// Each lane of `bits` shifted on its own.
    pub const fn shifted_down(self, bits: u128, count: u32) -> u128 {
        bits >> count & self.splat(self.ones() >> count)
    }

    pub const fn shifted_up(self, bits: u128, count: u32) -> u128 {
        bits << count & self.splat(self.ones() << count)
    }

    /// Every bit of each lane in which `bits` has any.
    pub const fn whole_lanes(self, bits: u128) -> u128 {
        let tops = self.splat(self.sign_bit());
        let nonzero = ((bits & !tops).wrapping_add(!tops) | bits) & tops;
        nonzero | (nonzero - (nonzero >> (self.bits() - 1)))
    }

    /// A lane's bits as a signed number.
    pub const fn signed(self, value: u64) -> i64 {
        let unused = 64 - self.bits();
        ((value << unused) as i64) >> unused
    }

    /// A lane's bits as a number.
    pub const fn number(self, value: u64, sign: Sign) -> i128 {
        match sign {
            Sign::Signed => self.signed(value) as i128,
            Sign::Unsigned => (value & self.ones()) as i128,
        }
    }

    /// The least and the greatest number that the lane holds.
    pub const fn limits(self, sign: Sign) -> (i128, i128) {
        match sign {
            Sign::Signed => (-(self.sign_bit() as i128), self.sign_bit() as i128 - 1),
            Sign::Unsigned => (0, self.ones() as i128),
        }
    }
}

/// The lanes of a lane-wise operation. A scalar is one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Scalar(Lane),
    Vector(Lane),
}

impl Shape {
    pub const fn lane(self) -> Lane {
        let (Shape::Scalar(lane) | Shape::Vector(lane)) = self;
        lane
    }

    pub const fn count(self) -> usize {
        match self {
            Shape::Scalar(_) => 1,
            Shape::Vector(lane) => lane.count(),
        }
    }

    pub const fn ty(self) -> Ty {
        match self {
            Shape::Scalar(lane) => lane.scalar(),
            Shape::Vector(_) => Ty::V128,
        }
    }

    pub const fn is_vector(self) -> bool {
        matches!(self, Shape::Vector(_))
    }

    pub const fn with_lane(self, lane: Lane) -> Shape {
        match self {
            Shape::Scalar(_) => Shape::Scalar(lane),
            Shape::Vector(_) => Shape::Vector(lane),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Signed,
    Unsigned,
}

impl Sign {
    pub const BOTH: [Sign; 2] = [Sign::Signed, Sign::Unsigned];

    pub const fn other(self) -> Sign {
        match self {
            Sign::Signed => Sign::Unsigned,
            Sign::Unsigned => Sign::Signed,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    Low,
    High,
}

impl Half {
    pub const BOTH: [Half; 2] = [Half::Low, Half::High];

    pub const fn first_byte(self) -> usize {
        match self {
            Half::Low => 0,
            Half::High => 8,
        }
    }

    /// The index of this half's first lane, in a vector of `lane`.
    pub const fn first_lane(self, lane: Lane) -> usize {
        self.first_byte() / lane.bytes()
    }
}
