//! Replacing a file in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Writes the file whole and synced, or leaves it as it was. A link or a device stays one.
pub(crate) fn write_atomically(path: &Path, content: &[u8]) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        return fs::write(path, content);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // `create_new` gives the usual permissions, where a temporary file's own are private.
    let mut file =
        tempfile::Builder::new().make_in(path.with_file_name(""), |path| File::create_new(path))?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
