//! Orders the checks, and tests those that the lanes have in common all at once.

use super::Packing;
use crate::ir::{Op, Site, Value};
use crate::loops::draft::Action;
use crate::loops::terms::segment_of;

/// Fewer checks of one shape stay scalar.
const FEWEST_LANES: usize = 4;

impl Packing<'_, '_, '_> {
    /// A check reads only loads whose own checks have fewer loads before them, so that is the order.
    pub(super) fn checks(&mut self, counts: &[(Site, Action, Value)], exits: &[Value]) -> Option<()> {
        let (shapes, graph) = (self.shapes, &*self.packer.cx.graph);
        let mut checks: Vec<_> = counts.iter().map(|&(_, action, value)| (action, value)).collect();
        for &exit in exits {
            checks.extend((!checks.contains(&(Action::Leave, exit))).then_some((Action::Leave, exit)));
        }
        let mut checks: Vec<_> = checks
            .into_iter()
            .map(|(action, value)| ((segment_of(&graph[value]), shapes.member(value).lineage.loads), action, value))
            .collect();
        checks.sort_by_key(|check| check.0);
        for group in checks.chunk_by(|a, b| a.0 == b.0) {
            let site = group[0].0.0;
            let mut masks = Vec::new();
            let mut pending: Vec<_> = group.iter().map(|&(_, action, value)| (action, value)).collect();
            while let Some(&(action, value)) = pending.first() {
                let class = |(action, value): (Action, Value)| {
                    let member = shapes.member(value);
                    member.shape.filter(|_| action == Action::Leave && member.lineage.varies)
                };
                let is_alike = |check: &mut (Action, Value)| {
                    *check == (action, value) || class(*check).is_some_and(|own| Some(own) == class((action, value)))
                };
                let mut alike: Vec<_> = pending.extract_if(.., is_alike).map(|check| check.1).collect();
                if let Some(any) = self.any_lane(&alike).filter(|_| action == Action::Leave) {
                    self.step(site, action, any);
                    continue;
                }
                let is_wide = shapes.member(value).work > 4 && alike.len() > 1;
                if class((action, value)).is_none() || alike.len() < FEWEST_LANES && !is_wide {
                    alike.into_iter().for_each(|value| self.step(site, action, value));
                    continue;
                }
                alike.sort_by(|&a, &b| shapes.order(a, b));
                for conditions in alike.chunks(16) {
                    masks.extend(self.packer.masks(conditions)?);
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

    /// One test for several `conditions` that each test a vector for a lane.
    fn any_lane(&mut self, conditions: &[Value]) -> Option<Value> {
        let cx = self.cx();
        let test = cx.graph[*conditions.get(1)?].op().filter(|op| matches!(op, Op::AnyTrue | Op::Bitmask(_)))?;
        let vectors: Vec<_> = conditions.iter().map(|&own| Some(cx.is(own, test)?.a)).collect::<Option<_>>()?;
        let all = vectors.into_iter().reduce(|a, b| cx.add(Op::OR, &[a, b]))?;
        Some(cx.add(test, &[all]))
    }
}
