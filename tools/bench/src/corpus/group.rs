//! The kernels that share a geometric mean.

use serde::{Deserialize, Serialize};

use super::files::{Flavor, Origin, SuiteFile};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Group {
    /// The headline.
    Vectorized,
    LeftScalar,
    Plain,
    Small,
    Written,
    Losses,
}

impl Group {
    pub fn of(file: &SuiteFile, uses_simd: bool) -> Self {
        match (file.origin, file.flavor) {
            (Origin::Intrinsics | Origin::Wat, _) => Self::Written,
            (Origin::Loss, _) => Self::Losses,
            (_, Flavor::Plain) => Self::Plain,
            (_, Flavor::Small) => Self::Small,
            (_, Flavor::Simd) if uses_simd => Self::Vectorized,
            (_, Flavor::Simd) => Self::LeftScalar,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Vectorized => "HEADLINE: vectorized by the compiler",
            Self::LeftScalar => "left scalar by the compiler",
            Self::Plain => "built without SIMD",
            Self::Small => "built for size",
            Self::Written => "written with SIMD",
            Self::Losses => "easily made slower",
        }
    }
}
