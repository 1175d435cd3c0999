//! Computes the pieces that a pass stores. Small ones that are alike or adjacent share a vector.

use super::Packing;
use crate::analysis::Byte;
use crate::ir::{Lane, MemoryState, Node, NodeKind, Site, Store, StoreKind, Value};
use crate::loops::draft::{Action, Step};
use crate::loops::stores::Piece;

/// A scalar that takes less than this is stored as it is. A lane would cost more to fill and to store.
const LEAST_WORK: u8 = 2;

impl Packing<'_, '_, '_> {
    pub(super) fn stores(&mut self, mut pieces: &[Piece], site: Site) -> Option<()> {
        while !pieces.is_empty() {
            let group;
            (group, pieces) = pieces.split_at(self.sharing(pieces));
            if let [piece @ Piece { whole: Some(value), .. }] = group {
                let ty = self.cx().graph[*value].ty?;
                let kind =
                    Lane::of_bytes(piece.bytes.len()).map_or(StoreKind::Vector, |lane| StoreKind::Scalar(ty, lane));
                let is_transposed = self.transposes && kind == StoreKind::Vector;
                let value = if is_transposed { self.vector(piece.bytes[..].try_into().ok()?)? } else { *value };
                self.store(piece, kind, value, site);
                continue;
            }
            let mut bytes = group.iter().flat_map(|piece| piece.bytes.iter().copied());
            let vector = self.vector(&std::array::from_fn(|_| bytes.next().unwrap_or(Byte::Free)))?;
            let mut start = 0;
            for piece in group {
                let lane = Lane::of_bytes(piece.bytes.len());
                let kind = lane.map_or(StoreKind::Vector, |lane| StoreKind::Lane(lane, (start / lane.bytes()) as u8));
                self.store(piece, kind, vector, site);
                start += piece.bytes.len();
            }
        }
        Some(())
    }

    /// Each of `loads` comes after so many of `pieces`.
    pub(super) fn accesses(&mut self, loads: &[(Value, usize)], pieces: &[Piece], site: Site) -> Option<()> {
        let mut loads = loads.iter().peekable();
        for stored in 0..=pieces.len() {
            while let Some(&(load, _)) = loads.next_if(|load| load.1 == stored) {
                self.step(site, Action::Load, load);
            }
            self.stores(pieces.get(stored..=stored).unwrap_or_default(), site)?;
        }
        Some(())
    }

    /// How many of the first `pieces` go in one vector.
    fn sharing(&self, pieces: &[Piece]) -> usize {
        let member = |piece: &Piece| piece.bytes[0].source().map(|value| self.shapes.member(value)).unwrap_or_default();
        let is_lane = |piece: &Piece| {
            let origin = self.packer.cx.origin(piece.bytes[0]).source();
            origin.is_some_and(|value| self.packer.cx.graph[value].is_vector())
        };
        let is_plain = |piece: &Piece| piece.whole.is_some() && (member(piece).work < LEAST_WORK || is_lane(piece));
        let mut filled = pieces[0].bytes.len();
        let joins = |pair: &&[Piece]| {
            let (last, next, size) = (&pair[0], &pair[1], pair[1].bytes.len());
            let is_adjacent =
                last.pointer == next.pointer && last.address.offset + last.bytes.len() as u64 == next.address.offset;
            let is_alike = member(last).shape == member(next).shape && !is_plain(last);
            filled += size;
            filled <= 16 && filled.is_multiple_of(size) && (is_adjacent || is_alike) && !is_plain(next)
        };
        1 + pieces.windows(2).take_while(joins).count()
    }

    fn store(&mut self, piece: &Piece, kind: StoreKind, value: Value, site: Site) {
        let store = NodeKind::Store(Store { kind, address: piece.address });
        let step = Step::of(
            self.cx().graph,
            Action::Store,
            Node::new(store, &[piece.pointer, value], site, MemoryState::Entry),
        );
        self.add(step);
        self.guide.attribute(step.node, piece.source);
    }
}
