//! Each function's share of a module's time.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use wasmparser::Operator;

use super::{Profile, matching};
use crate::load::{Body, Module};
use crate::report::FunctionIndex;

/// V8 inlines bodies of up to so many bytes, and their time then shows as their caller's.
const LARGEST_INLINED: usize = 500;

/// A part of the time that a module's own functions took, in parts per million.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Share(pub u32);

impl Share {
    pub const NONE: Share = Share(0);
    pub const ALL: Share = Share(1_000_000);

    /// From 0 to 1.
    pub fn fraction(self) -> f64 {
        f64::from(self.0) / f64::from(Share::ALL.0)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.1}%", 100.0 * self.fraction())
    }
}

/// How hot the functions of one core module are, by [`Options::profiles`](crate::Options::profiles).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Heat {
    own: BTreeMap<FunctionIndex, Share>,
    /// For small functions, the share of the hottest caller that they may have been inlined into.
    inherited: BTreeMap<FunctionIndex, Share>,
}

impl Heat {
    /// `None` without profiles.
    pub(crate) fn of(module: &Module, profiles: &[Profile]) -> Option<Heat> {
        if profiles.is_empty() {
            return None;
        }
        let times = matching::self_times(module, profiles);
        let total: u128 = times.values().map(|&time| u128::from(time)).sum();
        // Rounded up, so that whatever took time has a share.
        let share = |time| Share((u128::from(time) * u128::from(Share::ALL.0)).div_ceil(total) as u32);
        let own = times.into_iter().map(|(index, time)| (index, share(time))).collect();
        Some(Heat { own, ..Heat::default() }.with_sizes(module, |body| body.bytes().len()))
    }

    /// The function's own share. A small one has that of its hottest caller if that is more, since V8 inlines it.
    pub fn share(&self, function: FunctionIndex) -> Share {
        self.own_share(function).max(self.inherited.get(&function).copied().unwrap_or_default())
    }

    /// The share of the samples that were taken in the function itself.
    pub fn own_share(&self, function: FunctionIndex) -> Share {
        self.own.get(&function).copied().unwrap_or_default()
    }

    /// Each function that took time, with its [own share](Heat::own_share).
    pub fn own_shares(&self) -> impl Iterator<Item = (FunctionIndex, Share)> {
        self.own.iter().map(|(&function, &share)| (function, share))
    }

    /// The same samples, with `size` to say which bodies are small enough to have been inlined.
    pub(crate) fn with_sizes(&self, module: &Module, size: impl Fn(&Body) -> usize) -> Heat {
        let mut inherited = BTreeMap::new();
        let mut callers: Vec<_> = self.own.iter().map(|(&index, &share)| (index, share)).collect();
        // The hottest go first, so the first share that reaches a function is its largest.
        callers.sort_by_key(|&(_, share)| Reverse(share));
        for (caller, share) in callers {
            let mut unread = Vec::from_iter(module.body(caller));
            while let Some(body) = unread.pop() {
                for callee in callees(body).filter_map(|index| module.body(index)) {
                    if size(callee) <= LARGEST_INLINED && !inherited.contains_key(&callee.index()) {
                        inherited.insert(callee.index(), share);
                        unread.push(callee);
                    }
                }
            }
        }
        Heat { own: self.own.clone(), inherited }
    }
}

fn callees(body: &Body) -> impl Iterator<Item = FunctionIndex> {
    let operators = body.reader.get_operators_reader().into_iter().flatten().map_while(Result::ok);
    operators.filter_map(|operator| match operator {
        Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
            Some(FunctionIndex(function_index))
        }
        _ => None,
    })
}
