//! The data that kernels read, and where it lies in memory.

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use fastrand::Rng;
use serde::Serialize;

/// The usual `n`, and the largest: long enough to dwarf the call, short enough for the L1 cache.
pub const ELEMENTS: u16 = 2048;

/// Sixteen bytes for each element, and a stagger so that buffers share no low address bits.
const BUFFER_BYTES: usize = 16 * ELEMENTS as usize + 7 * 64;

const MANIFESTS: [&str; 2] = [
    include_str!("../../../../corpus/kernels/kernels.tsv"),
    include_str!("../../../../corpus/kernels/held-out/kernels.tsv"),
];

/// What a buffer is filled with, as `corpus/kernels/kernels.tsv` names it.
#[derive(Clone, Copy, Default, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Kind {
    #[default]
    #[value(alias = "-")]
    Bytes,
    Bools,
    Text,
    Utf16,
    SmallI32,
    FlagsI64,
    UnitF32,
    PixelF32,
    UnitF64,
    Sparse,
}

impl Kind {
    fn random_element(self, rng: &mut Rng) -> Vec<u8> {
        const TEXT: &[u8] = b"The quick brown fox, aged 12, jumps over the lazy dog.\n";
        match self {
            Self::Bytes => vec![rng.u8(..)],
            Self::Sparse => vec![if rng.u8(..128) == 0 { rng.u8(1..) } else { 0 }],
            Self::Bools => vec![rng.bool().into()],
            Self::Text => vec![TEXT[rng.usize(..TEXT.len())]],
            Self::Utf16 if rng.u8(..10) == 0 => rng.u16(0x80..0x3000).to_le_bytes().into(),
            Self::Utf16 => vec![Self::Text.random_element(rng)[0], 0],
            Self::SmallI32 => rng.i32(-100_000..100_000).to_le_bytes().into(),
            Self::FlagsI64 => rng.i64(0..4).to_le_bytes().into(),
            Self::UnitF32 => (2.0 * rng.f32() - 1.0).to_le_bytes().into(),
            Self::PixelF32 => (255.0 * rng.f32()).to_le_bytes().into(),
            Self::UnitF64 => (2.0 * rng.f64() - 1.0).to_le_bytes().into(),
        }
    }
}

/// The offsets of a kernel's `a` and `b` in the [`image`], and its `n`.
#[derive(Clone, Copy, Serialize)]
pub struct Inputs {
    pub a: usize,
    pub b: usize,
    pub n: u16,
}

impl Inputs {
    fn new(a: Kind, b: Kind) -> Self {
        Self { a: (2 * a as usize + 1) * BUFFER_BYTES, b: (2 * b as usize + 2) * BUFFER_BYTES, n: ELEMENTS }
    }

    /// Ordinary numbers, whether they are read as `f32` or as `f64`.
    pub fn floats() -> Self {
        Self::new(Kind::UnitF32, Kind::UnitF32)
    }

    pub fn in_manifest(kernel: &str) -> Result<Option<Self>> {
        let kind = |name| Kind::from_str(name, false).map_err(|error| anyhow!("{kernel}: {error}"));
        for row in MANIFESTS.into_iter().flat_map(str::lines) {
            if let [name, a, b] = row.split('\t').collect::<Vec<_>>()[..]
                && name == kernel
            {
                return Ok(Some(Self::new(kind(a)?, kind(b)?)));
            }
        }
        Ok(None)
    }
}

impl Default for Inputs {
    fn default() -> Self {
        Self::new(Kind::default(), Kind::default())
    }
}

/// The buffer `out`, then an `a` and a `b` of each kind.
pub fn image() -> Vec<u8> {
    let mut rng = Rng::with_seed(1);
    let mut image = vec![0x55; BUFFER_BYTES];
    for kind in Kind::value_variants().iter().flat_map(|&kind| [kind; 2]) {
        let bytes = std::iter::repeat_with(|| kind.random_element(&mut rng)).flatten();
        image.extend(bytes.take(BUFFER_BYTES));
    }
    image
}
