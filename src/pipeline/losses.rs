//! One rewrite may cost a target a little. This keeps such losses from adding up in a loop.

use std::collections::BTreeMap;

use crate::cost::{Cost, Frequency, Protected, Weights, placed_cost};
use crate::engine::{Settings, Tally, rewrite};
use crate::ir::Code;
use crate::ir::layout::ConstructId;
use crate::ir::wiring::Function;
use crate::load::lift;
use crate::report::Skip;

/// Lifts and rewrites. Where that slows a loop on some target, it starts over and protects that target there.
pub fn rewrite_within_limits<'a>(code: &'a Code, settings: &Settings) -> Result<(Function<'a>, Tally), Skip> {
    let attempt = |protected: &BTreeMap<_, _>, observer| {
        let mut function = lift(code)?;
        rewrite(&mut function.graph, &function.layout, &Settings { protected: Some(protected), observer, ..*settings })
            .map(|tally| (function, tally))
    };
    let mut protected: BTreeMap<ConstructId, Protected> = BTreeMap::new();
    loop {
        let (function, tally) = attempt(&protected, None)?;
        let before = protected.clone();
        for (id, slowed) in slowed_loops(&function, &tally, &settings.weights) {
            protected.insert(id, protected.get(&id).copied().unwrap_or_default().with(slowed));
        }
        if protected == before {
            // An observer sees only the attempt that is kept.
            return if settings.observer.is_some() {
                attempt(&protected, settings.observer)
            } else {
                Ok((function, tally))
            };
        }
    }
}

fn slowed_loops(
    Function { graph, layout, .. }: &Function,
    tally: &Tally,
    weights: &Weights,
) -> Vec<(ConstructId, Protected)> {
    let losing = tally.loops.iter().filter(|(_, delta)| !weights.never_loses(delta));
    let mut costs: BTreeMap<_, _> =
        losing.map(|(&id, _)| (id, Frequency::at(layout, layout.construct(id).end).of(Cost::TRIP))).collect();
    if costs.is_empty() {
        return Vec::new();
    }
    for value in graph.live_values() {
        if let Some(cost) = layout.scope_at(graph[value].site).innermost_loop.and_then(|id| costs.get_mut(&id)) {
            *cost += placed_cost(graph, layout, value);
        }
    }
    let slowed = costs.into_iter().map(|(id, after)| (id, weights.slowed(&tally.loops[&id], &after)));
    slowed.filter(|(_, targets)| *targets != Protected::default()).collect()
}
