//! A build id pairs a module with its debug files, so new code needs a new one.

use sha2::{Digest, Sha256};
use wasmparser::BinaryReader;

use crate::sections::{self, Section};

pub const SECTION: &str = "build_id";

/// The length that stands before the id, and the id. Linkers write both, and some older tools the bare id.
fn split(data: &[u8]) -> (&[u8], &[u8]) {
    let mut reader = BinaryReader::new(data, 0);
    let id = reader.read_reader().ok().filter(|_| reader.eof());
    data.split_at(id.map_or(0, |id| data.len() - id.bytes_remaining()))
}

pub fn of<'a>(sections: &[Section<'a>]) -> Option<&'a [u8]> {
    sections::custom(sections, SECTION).map(|section| split(section.data).1)
}

/// An id of the same length, which depends on the old id and the new code alone.
pub fn renewed(data: &[u8], code: &[u8]) -> Vec<u8> {
    let digest = Sha256::new().chain_update(data).chain_update(code).finalize();
    split(data).0.iter().chain(digest.iter().cycle()).take(data.len()).copied().collect()
}

/// If `text` spells `old`, `new` in the same way: in hex of either case, with any dashes, and cut or padded to a UUID.
pub fn respelled(text: &str, old: &[u8], new: &[u8]) -> Option<String> {
    let is_upper = text.contains(|letter: char| letter.is_ascii_uppercase());
    let encoding = if is_upper { data_encoding::HEXUPPER } else { data_encoding::HEXLOWER };
    let (old, new) = (encoding.encode(old), encoding.encode(new));
    let mut digits = old.chars().zip(new.chars());
    let respell = |letter| match if letter == '-' { None } else { digits.next() } {
        Some((old, new)) => (letter == old).then_some(new),
        None => Some(letter),
    };
    text.chars().map(respell).collect()
}
