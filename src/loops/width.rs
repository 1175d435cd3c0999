//! How many iterations a pass does, and how they come together.

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Width {
    pub iterations: usize,
    pub mixing: Mixing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mixing {
    /// Scalars share vectors, and vectors of the original stay whole.
    Scalars,
    /// Vectors are taken apart too, so that their lanes can join others.
    Lanes,
    /// The vectors that lead to stores become scalars again.
    Afresh,
    /// The vectors that inner loops sum up become one scalar each.
    Totals,
    /// Every access stays as it is, in its order. So it traps as the original would, and needs no check but for a wrap.
    None,
}

impl Width {
    pub const SINGLE: Width = Width { iterations: 1, mixing: Mixing::Scalars };

    pub fn keeps_order(self) -> bool {
        self.mixing == Mixing::None
    }
}
