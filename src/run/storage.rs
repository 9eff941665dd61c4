//! Files that are whole or absent, whenever the process dies.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Durability {
    /// Outlives the process.
    Cached,
    /// Outlives a power cut too, at the cost of a wait.
    Synced,
}

/// Replaces `path`, making its folder if need be. Only one process may write there.
pub fn write(path: &Path, bytes: &[u8], durability: Durability) -> io::Result<()> {
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    let draft = path.with_file_name(format!(".draft-{}", DRAFTS.fetch_add(1, Ordering::Relaxed)));
    let written = (|| {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = File::create(&draft)?;
        file.write_all(bytes)?;
        if durability == Durability::Synced {
            file.sync_data()?;
        }
        fs::rename(&draft, path)
    })();
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// In hexadecimal.
pub fn hash(text: &str) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()))
}
