//! The stretches of code whose speed is judged as a whole.

use super::code::Site;
use super::layout::{Block, Layout};

/// An innermost loop, or a block outside any such loop. Its sites are consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Its first block, which no other region has.
    pub block: Block,
    /// Where the input has the loop, if it is one.
    pub loop_offset: Option<u32>,
}

impl Region {
    pub fn at(layout: &Layout, site: Site) -> Region {
        match layout.loop_at(site).filter(|around| !around.has_loop) {
            Some(innermost) => Region {
                block: layout.place(Site(innermost.begin.0 + 1)).block,
                loop_offset: Some(layout.place(innermost.begin).offset),
            },
            None => Region { block: layout.place(site).block, loop_offset: None },
        }
    }
}
