//! The loops of a copy, and the segments of straight-line code between them. A node's site is its segment, or for
//! the phi of a loop, the start of that loop.

use crate::ir::code::{Arity, BlockKind, Kind, Origin};
use crate::ir::{Code, Instr, Site};

/// Whatever no pass changes. A copy that runs once has nothing else.
pub const GUARD: Site = Site(0);
/// The phis of the main loop.
pub const HEADER: Site = Site(1);
/// The first segment of a pass.
pub const PASS: Site = Site(2);

#[derive(Clone)]
pub struct Skeleton(Vec<Kind>);

impl Skeleton {
    pub fn new() -> Skeleton {
        Skeleton(vec![Kind::Entry])
    }

    /// The latest segment.
    pub fn segment(&self) -> Site {
        Site::new(self.0.len() - 1)
    }

    /// Returns the site of the loop's phis.
    pub fn open(&mut self) -> Site {
        self.control(Kind::Begin(BlockKind::Loop, Arity::default()))
    }

    /// Returns the site between the loop's last segment and the next.
    pub fn close(&mut self) -> Site {
        self.control(Kind::End)
    }

    fn control(&mut self, kind: Kind) -> Site {
        self.0.extend([kind, Kind::Drop]);
        Site::new(self.0.len() - 2)
    }

    /// As a function whose every instruction stands for the one at `origin`.
    pub fn code(&self, origin: Origin) -> Code {
        let instrs = self.0.iter().chain([&Kind::End]).map(|&kind| Instr { kind, origin }).collect();
        Code { instrs, ..Code::default() }
    }
}
