//! The model file: safetensors, with the encoding as JSON in its metadata.

use std::path::Path;

use super::Model;
use crate::Result;

impl Model {
    /// Writes the file whole and synced, or leaves `path` as it was.
    pub fn save(&self, _path: impl AsRef<Path>) -> Result<()> {
        todo!()
    }

    pub fn load(_path: impl AsRef<Path>) -> Result<Self> {
        todo!()
    }

    /// The file's content, for callers that need no sync.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        todo!()
    }
}
