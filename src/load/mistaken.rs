//! Names the files that are commonly passed in place of the one that was meant.

use anyhow::{Result, bail, ensure};

pub const GZIP: &[u8] = b"\x1f\x8b";
const ARCHIVES: [(&[u8], &str); 4] =
    [(GZIP, "gzip"), (b"\x28\xb5\x2f\xfd", "Zstandard"), (b"\xfd7zXZ\0", "xz"), (b"PK\x03\x04", "zip")];

pub fn ensure_is_no_pointer(bytes: &[u8]) -> Result<()> {
    let is_pointer = bytes.starts_with(b"version https://git-lfs.github.com/spec/");
    ensure!(!is_pointer, "this is a Git LFS pointer: run `git lfs pull` to get the file itself");
    Ok(())
}

/// Fails for an archive and for a pointer.
pub fn ensure_is_the_file_itself(bytes: &[u8]) -> Result<()> {
    match ARCHIVES.iter().find(|(magic, _)| bytes.starts_with(magic)) {
        Some((_, format)) => bail!("this is a {format} file: unpack it first"),
        None => ensure_is_no_pointer(bytes),
    }
}
