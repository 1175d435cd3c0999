//! Counts the slow spellings in a module, so that a miss shows in its snapshot.

use anyhow::Result;
use wasmparser::{Operator, Parser, Payload};

#[derive(Default)]
pub struct Remains {
    /// Shuffles whose mask ends in seven zeros, which is how LLVM spells bytes that nobody reads.
    pub padded_masks: usize,
    /// Those of them that a minimum or a maximum of bytes reads at once.
    pub padded_ladder_steps: usize,
    /// Loads into one lane, and `replace_lane`.
    pub lane_inserts: usize,
    /// Stores of one lane, and `extract_lane`.
    pub lane_extracts: usize,
}

impl Remains {
    pub fn of(module: &[u8]) -> Result<Remains> {
        let mut remains = Remains::default();
        for payload in Parser::new(0).parse_all(module) {
            let Payload::CodeSectionEntry(body) = payload? else { continue };
            let mut follows_padded_mask = false;
            for operator in body.get_operators_reader()? {
                follows_padded_mask = remains.count(&operator?, follows_padded_mask);
            }
        }
        Ok(remains)
    }

    /// Returns whether the last computation, with `operator`, is a padded shuffle.
    fn count(&mut self, operator: &Operator, follows_padded_mask: bool) -> bool {
        use Operator::*;
        match operator {
            I8x16Shuffle { lanes } if lanes[9..] == [0; 7] && *lanes != [0; 16] => {
                self.padded_masks += 1;
                return true;
            }
            LocalGet { .. } | LocalTee { .. } => return follows_padded_mask,
            I8x16MinS | I8x16MinU | I8x16MaxS | I8x16MaxU => {
                self.padded_ladder_steps += usize::from(follows_padded_mask)
            }
            V128Load8Lane { .. }
            | V128Load16Lane { .. }
            | V128Load32Lane { .. }
            | V128Load64Lane { .. }
            | I8x16ReplaceLane { .. }
            | I16x8ReplaceLane { .. }
            | I32x4ReplaceLane { .. }
            | I64x2ReplaceLane { .. }
            | F32x4ReplaceLane { .. }
            | F64x2ReplaceLane { .. } => self.lane_inserts += 1,
            V128Store8Lane { .. }
            | V128Store16Lane { .. }
            | V128Store32Lane { .. }
            | V128Store64Lane { .. }
            | I8x16ExtractLaneS { .. }
            | I8x16ExtractLaneU { .. }
            | I16x8ExtractLaneS { .. }
            | I16x8ExtractLaneU { .. }
            | I32x4ExtractLane { .. }
            | I64x2ExtractLane { .. }
            | F32x4ExtractLane { .. }
            | F64x2ExtractLane { .. } => self.lane_extracts += 1,
            _ => {}
        }
        false
    }
}
