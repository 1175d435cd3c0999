//! Finishes each cluster, and judges the result: no target may be slower in any loop or block.

use rustc_hash::FxHashMap;

use super::clusters::Cluster;
use super::context::Cx;
use super::sweep::{Cautions, Sweeper, Version};
use super::{Settings, Tally};
use crate::cost::{Caution, Cost, Frequency, placed_cost};
use crate::ir::layout::Layout;
use crate::ir::region::Region;
use crate::ir::verify::verify;
use crate::ir::{Graph, Value};

/// After so many versions of a cluster that slow a target down, the next takes the utmost caution.
const MOST_RETRIES: usize = 4;

/// A block runs again only after a return and a call, or an inner loop, which dilute its loss.
const AROUND_A_BLOCK: Cost = Cost::everywhere(40);

/// Applies the rules to `graph`, whose use counts must be true, and whose sites are places of `layout`.
pub fn rewrite(graph: &mut Graph, layout: &Layout, settings: &Settings) -> Tally {
    if settings.guarded.is_some() {
        for value in graph.values() {
            if graph[value].is_load() {
                graph[value].pin = None;
            }
        }
        graph.count_uses();
    }
    check(graph);
    let mut sweeper = Sweeper::new(Cx::new(graph, layout, settings));
    let mut clusters = Cluster::all(sweeper.cx.graph, layout, &sweeper.cx.placement);
    clusters.retain(|cluster| sweeper.has_rules_for(&cluster.nodes));
    let fingerprints: Vec<_> = clusters.iter().map(|cluster| cluster.fingerprint(sweeper.cx.graph, layout)).collect();
    let mut tally = Tally::default();
    for (cluster, fingerprint) in clusters.iter().zip(fingerprints) {
        if settings.settled.is_some_and(|settled| settled.contains(&fingerprint)) {
            continue;
        }
        // An earlier cluster may have changed how many read its constants.
        let is_as_lifted = settings.settled.is_some() && cluster.fingerprint(sweeper.cx.graph, layout) == fingerprint;
        let version = finish(&mut sweeper, cluster);
        tally.settled.extend((is_as_lifted && version.rewrites.is_empty()).then_some(fingerprint));
        tally.delta += version.deltas.values().copied().sum();
        tally
            .loop_deltas
            .extend(version.deltas.iter().filter_map(|(region, &delta)| Some((region.loop_offset?, delta))));
        version.rewrites.into_iter().for_each(|rule| *tally.rewrites.entry(rule).or_default() += 1);
    }
    check(graph);
    tally
}

fn check(graph: &Graph) {
    if cfg!(debug_assertions) {
        verify(graph).expect("the graph is sound");
    }
}

/// Leaves the least cautious version that slows no target down. Caution only ever gives up gains,
/// so that is the one with the best weighted total.
fn finish(sweeper: &mut Sweeper, cluster: &Cluster) -> Version {
    sweeper.cx.graph.keep_changes();
    let start = sweeper.cx.graph.checkpoint();
    let (mut cautions, is_copy) = (Cautions::default(), sweeper.cx.settings.guarded.is_some());
    let mut version = sweeper.run(&cluster.nodes, &cautions, None);
    // A copy is judged against the code that it stands in front of, not against its first draft.
    for retries in (1..=MOST_RETRIES).filter(|_| !is_copy) {
        let losses = losses(&sweeper.cx, cluster, start.first_new(), &version, &cautions);
        if losses.is_empty() {
            break;
        }
        cautions.by_region.extend(losses);
        if retries == MOST_RETRIES {
            cautions = Cautions { elsewhere: Caution::UTMOST, ..Cautions::default() };
        }
        sweeper.cx.roll_back(start);
        version = sweeper.run(&cluster.nodes, &cautions, None);
    }
    // An observer sees only the version that is kept.
    if let Some(observer) = sweeper.cx.settings.observer.filter(|_| !version.rewrites.is_empty()) {
        sweeper.cx.roll_back(start);
        version = sweeper.run(&cluster.nodes, &cautions, Some(observer));
    }
    version
}

/// The regions in which `version` slows a target down, each with the caution that it needs.
fn losses(
    cx: &Cx,
    cluster: &Cluster,
    first_new: Value,
    version: &Version,
    cautions: &Cautions,
) -> Vec<(Region, Caution)> {
    let (graph, layout, weights) = (&*cx.graph, cx.layout, &cx.settings.weights);
    let suspects = version.deltas.iter().filter(|(_, delta)| !weights.never_loses(delta));
    let mut costs: FxHashMap<_, _> =
        suspects.map(|(&region, _)| (region, (Cost::default(), Frequency::ONCE))).collect();
    if costs.is_empty() {
        return Vec::new();
    }
    for value in cluster.extent.iter().copied().chain(graph.values_from(first_new)) {
        if let Some((cost, frequency)) = costs.get_mut(&Region::at(layout, graph[value].site)) {
            *frequency = Frequency::at(layout, graph[value].site);
            *cost += if graph[value].uses > 0 { placed_cost(graph, layout, value) } else { Cost::default() };
        }
    }
    let loss = |(region, (after, frequency)): (Region, (Cost, Frequency))| {
        let delta = version.deltas[&region];
        let before =
            after - delta + frequency.of(if region.loop_offset.is_some() { Cost::TRIP } else { AROUND_A_BLOCK });
        Some((region, cautions.of(region).after_loss(weights, &before, &delta, frequency)?))
    };
    costs.into_iter().filter_map(loss).collect()
}
