//! Orders the checks, and tests those that the lanes have in common all at once.

use super::Packing;
use crate::ir::{Op, Site, Value};
use crate::loops::draft::Action;
use crate::loops::terms::segment_of;

/// Fewer checks of one shape stay scalar.
const FEWEST_LANES: usize = 4;

impl Packing<'_, '_, '_> {
    /// A check reads only loads whose own checks have fewer loads before them, so that is the order.
    pub(super) fn checks(&mut self, counts: &[(Site, Action, Value)], leaves: &[Value]) -> Option<()> {
        let (shapes, graph) = (self.shapes, &*self.packer.cx.graph);
        let mut checks: Vec<_> = counts.iter().map(|&(_, action, value)| (action, value)).collect();
        for &leave in leaves {
            checks.extend((!checks.contains(&(Action::Leave, leave))).then_some((Action::Leave, leave)));
        }
        let mut checks: Vec<_> = checks
            .into_iter()
            .map(|(action, value)| ((segment_of(&graph[value]), shapes.member(value).lineage.loads), action, value))
            .collect();
        checks.sort_by_key(|check| check.0);
        for group in checks.chunk_by(|a, b| a.0 == b.0) {
            let site = group[0].0.0;
            let mut masks = Vec::new();
            for &(_, action, value) in group {
                let is_alike = |check: &&(_, Action, Value)| {
                    check.1 == Action::Leave && shapes.member(check.2).shape == shapes.member(value).shape
                };
                let mut alike: Vec<_> = group.iter().filter(is_alike).map(|check| check.2).collect();
                let is_wide = shapes.member(value).work > 4 && alike.len() > 1;
                if action != Action::Leave
                    || !shapes.member(value).lineage.varies
                    || alike.len() < FEWEST_LANES && !is_wide
                {
                    self.step(site, action, value);
                } else if alike[0] == value {
                    alike.sort_by(|&a, &b| shapes.order(a, b));
                    alike
                        .chunks(16)
                        .try_for_each(|conditions| self.packer.masks(conditions).map(|new| masks.extend(new)))?;
                }
            }
            let cx = self.cx();
            if let Some(any) = masks.into_iter().reduce(|a, b| cx.add(Op::OR, &[a, b])) {
                let any = cx.add(Op::AnyTrue, &[any]);
                self.step(site, Action::Leave, any);
            }
        }
        Some(())
    }
}
