//! Which nodes are due for another turn, because something near them has changed since their last.

use crate::ir::Value;

/// How many computations away from a change the rules are tried again. What lies further off is
/// left to the next round, which looks at the whole cluster.
const REACH: usize = 3;

/// Counts the changes made.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Time(u32);

#[derive(Clone, Copy, Default)]
struct Entry {
    /// The latest change to the node or to what it reads, through no computation, through one, and so on.
    changed: [Time; REACH],
    /// The rules have seen all changes before this.
    seen_until: Time,
}

#[derive(Default)]
pub struct News {
    entries: Vec<Entry>,
    now: Time,
}

impl News {
    /// Starts on `nodes`, which are all due, in a graph of `size` nodes.
    pub fn begin(&mut self, nodes: &[Value], size: usize) {
        self.entries.resize(size, Entry::default());
        nodes.iter().for_each(|&value| self.make_due(value));
    }

    pub fn make_due(&mut self, value: Value) {
        self.entry(value).seen_until = Time(0);
    }

    /// Makes `value` and its readers due.
    pub fn announce(&mut self, value: Value) {
        self.now.0 += 1;
        self.entry(value).changed = [self.now; REACH];
    }

    /// Passes the news of `operands` on to `value`, and returns whether that is due for the turn
    /// that it now gets. Rules see through a node that `only_moves` bytes, however many follow.
    pub fn take_turn(&mut self, value: Value, operands: &[Value], only_moves: bool) -> bool {
        let mut entry = self.entries[value.index()];
        let mut latest = entry.changed[0];
        for operand in operands {
            let theirs = &self.entries[operand.index()].changed;
            latest = latest.max(theirs[REACH - 1]);
            for (own, &time) in entry.changed[usize::from(!only_moves)..].iter_mut().zip(theirs) {
                *own = time.max(*own);
            }
        }
        self.entries[value.index()] = Entry { seen_until: Time(self.now.0 + 1), ..entry };
        latest >= entry.seen_until
    }

    fn entry(&mut self, value: Value) -> &mut Entry {
        if value.index() >= self.entries.len() {
            self.entries.resize(value.index() + 1, Entry::default());
        }
        &mut self.entries[value.index()]
    }
}
