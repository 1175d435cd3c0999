//! Splits a function into parts that the rules can work on one at a time.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::FxHasher;

use super::placement::Placement;
use crate::analysis::relevance::relevant_among;
use crate::analysis::sets::Sets;
use crate::ir::layout::Layout;
use crate::ir::region::Region;
use crate::ir::{Graph, NodeKind, Value};

/// Regions that hand each other values whose bits the rules may change, or that share constants.
#[derive(Default)]
pub struct Cluster {
    /// The nodes that the rules look at, with operands before their readers.
    pub nodes: Vec<Value>,
    /// All nodes of its regions.
    pub extent: Vec<Value>,
}

/// Knows a cluster again after its function has been emitted and lifted, unless it has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl Cluster {
    /// In the order of the code.
    pub fn all(graph: &Graph, layout: &Layout, placement: &Placement) -> Vec<Cluster> {
        let live = graph.in_code_order();
        let mut relevant = relevant_among(graph, &live);
        relevant.retain(|&value| !graph.is_literal(value));
        let region = |value: Value| Region::at(layout, graph[value].site).block.index();
        // Nothing is learned of these, and no rewrite changes their bits.
        let mut links = vec![false; graph.next_value().index()];
        for &value in &relevant {
            links[value.index()] = !matches!(graph[value].kind, NodeKind::Opaque) && graph.constant(value).is_none();
        }
        let mut sets = Sets::new(layout.block_count());
        let mut last = None;
        for &value in &relevant {
            let own = region(value);
            for operand in graph.operands(value).filter(|operand| links[operand.index()]) {
                sets.join(own, region(operand));
            }
            if last.replace(own) != Some(own)
                && let Some(site) = placement.for_constants(layout, graph[value].site)
            {
                sets.join(own, Region::at(layout, site).block.index());
            }
        }
        let (mut clusters, mut numbers) = (Vec::<Cluster>::new(), vec![None; layout.block_count()]);
        for nodes in relevant.chunk_by(|&a, &b| region(a) == region(b)) {
            let number = *numbers[sets.find(region(nodes[0]))].get_or_insert_with(|| {
                clusters.push(Cluster::default());
                clusters.len() - 1
            });
            clusters[number].nodes.extend(nodes);
        }
        let block = |value: Value| layout.place(graph[value].site).block;
        for nodes in live.chunk_by(|&a, &b| block(a) == block(b)) {
            if let Some(number) = numbers[sets.find(region(nodes[0]))] {
                clusters[number].extent.extend(nodes);
            }
        }
        clusters
    }

    pub fn fingerprint(&self, graph: &Graph, layout: &Layout) -> Fingerprint {
        let mut hasher = FxHasher::default();
        let identity = |value: Value| (layout.place(graph[value].site).offset, graph[value].uses);
        // A reader elsewhere may be all that gives a node its type, or makes it matter.
        self.nodes.iter().for_each(|&value| (identity(value), graph[value].ty).hash(&mut hasher));
        for &value in &self.extent {
            (discriminant(&graph[value].kind), graph[value].op(), graph.access(value), identity(value))
                .hash(&mut hasher);
            graph.operands(value).for_each(|operand| identity(operand).hash(&mut hasher));
        }
        Fingerprint(hasher.finish())
    }
}
