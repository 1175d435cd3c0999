//! Puts the scalar terms of a pass into vectors. The engine's packer does that for any sixteen bytes; this finds the
//! bytes that belong together: in stores, exits, reductions, phis and the indices of gathers.

mod exits;
mod folds;
mod guide;
mod labels;
mod outlook;
mod scalars;
mod shapes;
mod stages;
mod stores;
mod tables;

use rustc_hash::FxHashSet;

use super::checks::streams::Stream;
use super::checks::traps::Trapping;
use super::draft::{Action, Buffer, Draft, Step};
use super::fusion::fuse_arms;
use super::pass::Pass;
use super::refusal::Refusal;
use super::scalarize::scalarize;
use super::skeleton::GUARD;
use super::terms::Terms;
use crate::analysis::bytes::Tracer;
use crate::analysis::{Byte, ByteMap};
use crate::engine::Guarded;
use crate::engine::Settings;
use crate::engine::context::Cx;
use crate::engine::gather::{gather, sources};
use crate::engine::vectorize::packer::{Packer, Policy};
use crate::ir::layout::Layout;
use crate::ir::{NodeKind, Site, Value};
use crate::loops::width::{Mixing, Width};
use guide::PackGuide;
use shapes::Shapes;
use stages::Stages;
use tables::Tables;

/// The most vectors that one copy is built from.
const MOST_VECTORS: usize = 1200;

/// A packer, with what is known of the scalars that it starts from.
struct Packing<'a, 'b, 'c> {
    packer: Packer<'a, 'b>,
    shapes: &'c Shapes,
    guide: &'c PackGuide<'c>,
    steps: Vec<Step>,
    /// Whether vectors of the original may be taken apart, so that their lanes join those of other iterations.
    transposes: bool,
}

pub fn pack(
    mut terms: Terms,
    mut pass: Pass,
    width: Width,
    replaced_instructions: i64,
    layout: &Layout,
    settings: &Settings,
) -> Result<Draft, Refusal> {
    let (transposes, is_single) = (width.mixing == Mixing::Lanes, width.iterations == 1);
    let keeps_order = width.keeps_order();
    if width.mixing == Mixing::Afresh {
        scalarize(&mut terms, &mut pass);
    }
    if width.iterations > 1 && !keeps_order {
        fuse_arms(&mut terms, &mut pass);
    }
    let Pass { outline, memory, streams, pieces, last_segment, .. } = &pass;
    let tables = Tables::of(&mut terms, streams, *memory);
    let bytes = pieces.iter().flat_map(|piece| &piece.bytes).chain(outline.fills.iter().flat_map(|fill| &fill.bytes));
    let addends = outline.reductions.iter().flat_map(|reduction| &reduction.addends).map(|addend| addend.value);
    let roots = bytes.filter_map(|byte| byte.source()).chain(addends).chain(outline.exits.iter().copied());
    let mut shapes = Shapes::of(
        &mut terms,
        roots.chain(outline.steps.iter().map(|step| step.2)).chain(pass.ordered_loads.iter().map(|load| load.0)),
        streams,
        *last_segment > GUARD,
    );
    if 2 * outlook::fewest_instructions(&terms, &shapes, &pass) > replaced_instructions {
        return Err(Refusal::NoGain);
    }
    let stored = pieces.iter().flat_map(|piece| {
        piece.bytes.iter().zip(piece.address.offset..).filter_map(|(byte, offset)| Some((byte.source()?, offset)))
    });
    shapes.stages = is_single.then(|| Stages::of(&mut terms, &shapes, &stored.collect())).flatten();
    let Pass { outline, skeleton, memory, streams, pieces, ordered_loads, trapping, last_segment, .. } = pass;
    // A load that an earlier trace made, and this one did not, has neither an address nor checks.
    let checked: FxHashSet<_> = streams.iter().flat_map(|stream| &stream.loads).collect();
    let is_unchecked = |value: Value| terms.graph[value].is_load() && !checked.contains(&value);
    if terms.graph.live_values().any(is_unchecked) {
        return Err(Refusal::Unverified);
    }
    let may_trap = matches!(trapping, Trapping::OnlyReading | Trapping::WithinPages);
    let buffer = |stream: &Stream| {
        let first_load = stream.loads.iter().min().filter(|_| may_trap);
        let first_read = first_load.map(|&load| terms.lineage(load).source);
        Buffer { pointer: Some(stream.pointer), length: stream.span.length, first_read }
    };
    let buffers: Vec<_> = streams.iter().filter(|_| !keeps_order).map(buffer).collect();
    let guarded = Guarded { readable: Buffer::readable(&buffers), totals: Vec::new() };
    let settings = Settings { guarded: Some(&guarded), ..*settings };
    // New nodes take their prices from the place of this one.
    let root = terms.node(NodeKind::Opaque, &[], last_segment);
    let guide = PackGuide::new(&shapes, tables, terms.lineages.iter().map(|lineage| Some(lineage.source)).collect());
    let Terms { mut graph, facts, .. } = terms;
    let mut cx = Cx::new(&mut graph, layout, &settings);
    (cx.root, cx.facts) = (root, facts);
    for value in cx.graph.values() {
        if cx.graph[value].uses > 0 {
            cx.origins.update(Tracer { graph: cx.graph, facts: &cx.facts }, value);
        }
    }
    let policy = Policy { in_place: false, shared: transposes, reordered: true };
    let packer = Packer::new(&mut cx, policy);
    // The guide takes loads of the same bytes for equal, and brings in those of later iterations.
    let packer = if keeps_order { packer } else { packer.guided(&guide, MOST_VECTORS) };
    let mut packing = Packing { packer, shapes: &shapes, guide: &guide, steps: Vec::new(), transposes };
    let (counts, steps): (Vec<_>, Vec<_>) =
        outline.steps.iter().partition(|step| matches!(step.1, Action::Enough { .. }));
    let mut build = || {
        packing.checks(&counts, &outline.exits)?;
        match keeps_order {
            true => packing.accesses(&ordered_loads, &pieces, last_segment)?,
            false => packing.stores(&pieces, last_segment)?,
        }
        for fill in &outline.fills {
            let vector = packing.vector(&fill.bytes)?;
            let args = &mut packing.cx().graph[fill.reader].args;
            args.resize(args.len().max(fill.operand + 1), vector);
            args[fill.operand] = vector;
        }
        for reduction in &outline.reductions {
            let value = packing.reduction(reduction, skeleton.segment(), outline.has_run)?;
            packing.step(skeleton.segment(), Action::Set(reduction.local), value);
        }
        packing.outputs(&steps)?;
        packing.remaining_scalars(&streams)
    };
    build().ok_or(Refusal::NoGain)?;
    let steps = packing.steps;
    // What is new has no place yet. A load among it belongs wherever its pointer is first known.
    graph.values_from(root).for_each(|value| {
        if let NodeKind::Load(_) = graph[value].kind {
            graph[value].site = GUARD;
        }
    });
    let sources = guide.into_sources();
    let (totals, twins) = (outline.totals, outline.twins);
    let mut draft = Draft { graph, skeleton, memory, trapping, steps, sources, buffers, totals, twins };
    draft.compact();
    Ok(draft)
}

impl<'b> Packing<'_, 'b, '_> {
    fn cx(&mut self) -> &mut Cx<'b> {
        self.packer.cx
    }

    fn step(&mut self, site: Site, action: Action, operand: Value) {
        let step = Step::new(self.cx().graph, site, action, operand);
        self.add(step);
    }

    fn add(&mut self, step: Step) {
        self.cx().facts.push(Default::default());
        self.steps.push(step);
    }

    /// Bytes that are in vectors already are only moved. The rules find the best way to compute them.
    fn vector(&mut self, bytes: &ByteMap) -> Option<Value> {
        let cx = &mut *self.packer.cx;
        let traced = bytes.map(|byte| cx.origin(byte));
        if self.transposes || sources(&traced).iter().any(|&source| !cx.graph[source].is_vector()) {
            return self.packer.pack(bytes);
        }
        let is_whole = |value: &Value| (0..16).all(|byte| bytes[byte] == Byte::of(*value, byte));
        bytes[0].source().filter(is_whole).or_else(|| gather(cx, &traced, !0))
    }
}
