//! The stretches of code whose speed is judged as a whole.

use super::code::Site;
use super::layout::{Block, Layout};

/// An innermost loop, or a block outside any such loop. Its sites are consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Its first block, which no other region has.
    pub block: Block,
    pub is_loop: bool,
}

impl Region {
    pub fn at(layout: &Layout, site: Site) -> Region {
        match layout.loop_at(site).filter(|around| !around.has_loop) {
            Some(innermost) => Region { block: layout.place(Site(innermost.begin.0 + 1)).block, is_loop: true },
            None => Region { block: layout.place(site).block, is_loop: false },
        }
    }
}
