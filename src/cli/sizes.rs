//! What a module weighs, on disk and on the wire.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use wasm_simd_opt::Report;

#[derive(Clone, Copy, Serialize)]
pub struct Change<T> {
    pub before: T,
    pub after: T,
}

impl Change<usize> {
    pub fn in_bytes(self) -> String {
        let Change { before, after } = self;
        format!("{before} -> {after} bytes ({:+.2}%)", 100.0 * (after as f64 / before as f64 - 1.0))
    }
}

pub fn raw(report: &Report) -> Change<usize> {
    Change { before: report.bytes_before, after: report.bytes_after }
}

/// At gzip's default level.
pub fn gzipped(before: &[u8], after: &[u8]) -> io::Result<Change<usize>> {
    let size = |module: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(module)?;
        encoder.finish().map(|archive| archive.len())
    };
    let (before, after) = rayon::join(|| size(before), || size(after));
    Ok(Change { before: before?, after: after? })
}
