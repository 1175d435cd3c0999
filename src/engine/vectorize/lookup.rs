//! Lookups in a table of a few vectors.

use crate::engine::context::Cx;
use crate::ir::{Int, Lane, Op, Value};

/// In bytes. Each vector of a table takes a swizzle.
pub const LARGEST_TABLE: usize = 64;

/// The bytes of `table` at `indices` plus `offsets`. A swizzle gives zero outside its own vector.
pub fn swizzled(cx: &mut Cx, table: &[Value], indices: Value, offsets: [u8; 16]) -> Option<Value> {
    let part = |(number, &vector): (usize, &Value)| {
        let offsets = cx.vector(u128::from_le_bytes(offsets.map(|offset| offset.wrapping_sub(16 * number as u8))));
        let within = cx.int(Int::Add, Lane::I8, indices, offsets);
        cx.add(Op::Swizzle, &[vector, within])
    };
    let parts: Vec<_> = table.iter().enumerate().map(part).collect();
    parts.into_iter().reduce(|a, b| cx.add(Op::OR, &[a, b]))
}
