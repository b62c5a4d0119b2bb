//! Replacing a file so that, whatever happens meanwhile, it has either its old contents or all of the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

/// A file that is written beside its target, and renamed when it is whole. Dropping it leaves the target as it was.
///
/// A device or a pipe holds nothing that could be lost, so it is written directly.
#[derive(Debug)]
pub struct Draft {
    file: File,
    /// The draft's path and the target's.
    rename: Option<(TempPath, PathBuf)>,
}

impl Draft {
    /// Fails if `path` could not be written.
    pub fn begin(path: &Path) -> io::Result<Self> {
        let earlier = match File::options().write(true).open(path) {
            Ok(file) if !file.metadata()?.is_file() => return Ok(Self { file, rename: None }),
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = Self::target(path)?;
        let folder = target.parent().unwrap_or(&target);
        let (file, draft) =
            Builder::new().suffix(".draft").make_in(folder, |path| File::create_new(path))?.into_parts();
        earlier.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        Ok(Self { file, rename: Some((draft, target)) })
    }

    /// The file that `path` leads to, which need not exist. Links are followed, so that they stay links.
    pub fn target(path: &Path) -> io::Result<PathBuf> {
        let path = std::path::absolute(path)?;
        let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        match (fs::canonicalize(&path), path.parent().zip(path.file_name())) {
            (Err(error), Some((folder, name))) if error.kind() == io::ErrorKind::NotFound && !names_folder => {
                match fs::read_link(&path) {
                    Ok(linked) => Self::target(&folder.join(linked)),
                    Err(_) => Ok(fs::canonicalize(folder)?.join(name)),
                }
            }
            (found, _) => found,
        }
    }

    /// Puts what was written in the target's place.
    pub fn commit(self) -> io::Result<()> {
        let Some((draft, target)) = self.rename else { return Ok(()) };
        self.file.sync_all()?;
        #[allow(clippy::drop_non_drop, reason = "it closes the file wherever there are files")]
        drop(self.file);
        Ok(draft.persist(target)?)
    }

    /// Replaces the contents of `path`.
    pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> io::Result<()> {
        let mut draft = Self::begin(path)?;
        draft.write_all(contents.as_ref())?;
        draft.commit()
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
