//! Small two-way branches that rejoin at once, such as the one around a float-to-int conversion.
//! The graph sees each as a select, and its control instructions go when nothing needs its arms.

use std::ops::Range;

use smallvec::SmallVec;

use super::code::{Arity, BlockKind, Code, Depth, Kind, Site};

const LONGEST_ARM: usize = 16;

#[derive(Clone, Debug)]
pub struct Diamond {
    pub controls: SmallVec<Site, 6>,
    /// The `if` or `br_if` that reads the condition.
    pub test: Site,
    pub join: Site,
    /// The instructions at which control leaves for the join, if the condition holds and if not.
    pub exits: [Site; 2],
}

impl Diamond {
    /// The instructions between the test and the join.
    pub fn arms(&self) -> Range<usize> {
        self.test.index() + 1..self.join.index()
    }

    /// The diamond that ends with the last of `controls`, the control instructions so far that
    /// belong to no diamond.
    pub fn ending(code: &Code, controls: &[Site]) -> Option<Diamond> {
        use BlockKind::{Block, If};
        use Kind::{Begin, Br, BrIf, Else, End};
        const EMPTY: Arity = Arity::new(0, 0);
        let recent = &controls[controls.len().saturating_sub(6)..];
        let kinds: SmallVec<&Kind, 6> = recent.iter().map(|&site| code.kind(site)).collect();
        // How many controls it has, then which of them are the test and the two exits.
        let (length, test, exits) = match kinds[..] {
            [.., Begin(If, EMPTY), End] => (2, 0, [1, 0]),
            [.., Begin(If, Arity { inputs: 0, outputs: 0 | 1 }), Else, End] => (3, 0, [1, 2]),
            [.., Begin(Block, EMPTY), BrIf(Depth(0)), End] => (3, 1, [1, 2]),
            [.., Begin(Block, Arity { inputs: 0, outputs: 0 | 1 }), Begin(If, EMPTY), Br(Depth(1)), End, End] => {
                (5, 1, [2, 4])
            }
            [
                Begin(Block, Arity { inputs: 0, outputs: 0 | 1 }),
                Begin(Block, EMPTY),
                BrIf(Depth(0)),
                Br(Depth(1)),
                End,
                End,
            ] => (6, 2, [5, 3]),
            _ => return None,
        };
        let own = &recent[recent.len() - length..];
        let diamond =
            Diamond { controls: own.into(), test: own[test], join: own[length - 1], exits: exits.map(|i| own[i]) };
        let is_plain = |site: Site| {
            use Kind::{Drop, Get, Load, Op, Select, Set, Tee};
            own.contains(&site) || matches!(code.kind(site), Op(_) | Select | Load(_) | Get(_) | Set(_) | Tee(_) | Drop)
        };
        (diamond.arms().len() <= 2 * LONGEST_ARM && diamond.arms().map(Site::new).all(is_plain)).then_some(diamond)
    }
}
