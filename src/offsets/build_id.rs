//! A build id pairs a module with its debug files, so new code needs a new one.

use sha2::{Digest, Sha256};
use wasmparser::BinaryReader;

pub const SECTION: &str = "build_id";

/// An id of the same length, which depends on the old id and the new code alone.
pub fn renewed(data: &[u8], code: &[u8]) -> Vec<u8> {
    // Linkers write the id after its length. Some older tools write it bare.
    let id = BinaryReader::new(data, 0).read_reader().ok().map(|id| id.range()).filter(|id| id.end == data.len());
    let length_prefix = &data[..id.map_or(0, |id| id.start)];
    let digest = Sha256::new().chain_update(data).chain_update(code).finalize();
    length_prefix.iter().chain(digest.iter().cycle()).take(data.len()).copied().collect()
}
