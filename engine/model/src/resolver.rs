//! How a model gets its own file, and the others that it names.

use std::io::Read;
use std::path::Path;

use crate::{Diagnostic, ErrorKind, Source};

impl Source {
    /// Reads a file in UTF-8 or, if it starts with a byte order mark, UTF-16.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let bytes = read_bytes(path, Self::MOST_BYTES)?;
        let (name, text) = (path.display().to_string(), encoding_rs::UTF_8.decode(&bytes).0);
        Self::check_start(&name, text.as_bytes())?;
        Ok(Self::new(name, text))
    }

    /// Refuses the file `name` if its decoded `text` starts with a NUL, as UTF-16 without its mark does.
    #[doc(hidden)]
    pub fn check_start(name: &str, text: &[u8]) -> Result<(), Diagnostic> {
        if text.iter().take(2).any(|&byte| byte == 0) {
            return Err(Diagnostic::new(format!("{name} is not text in UTF-8")).help("save it as UTF-8"));
        }
        Ok(())
    }
}

/// The file at `path`, unless it has more than `limit` bytes.
pub(crate) fn read_bytes(path: &Path, limit: usize) -> Result<Vec<u8>, Diagnostic> {
    let (name, mut bytes) = (path.display(), Vec::new());
    std::fs::File::open(path)
        .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Diagnostic::new(format!("cannot read {name}: {error}")).with_kind(ErrorKind::Io))?;
    if bytes.len() > limit {
        let message = format!("{name} is larger than the limit of {} MiB", limit >> 20);
        return Err(Diagnostic::new(message).with_kind(ErrorKind::Limit));
    }
    Ok(bytes)
}

/// Gives the other files that a model names, such as the robot that it extends. A closure serves as one.
pub trait Resolver {
    /// The file called `name`: a path from the model's folder, or an absolute one.
    fn resolve(&self, name: &str) -> Result<Source, Diagnostic>;

    /// The same for a file that need not be text, such as a mesh.
    fn bytes(&self, name: &str) -> Result<Vec<u8>, Diagnostic> {
        self.resolve(name).map(|source| source.text().into())
    }

    /// The absolute path of the ROS package that `$(find package)` means in the file called `beside`.
    ///
    /// Where there is none, [`resolve`](Self::resolve) is asked for `package://PACKAGE/PATH`.
    fn package(&self, _package: &str, _beside: &str) -> Option<String> {
        None
    }

    /// The value of an environment variable, for xacro's `$(env …)` and `$(optenv …)`.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }
}

impl<F: Fn(&str) -> Result<Source, Diagnostic>> Resolver for F {
    fn resolve(&self, name: &str) -> Result<Source, Diagnostic> {
        self(name)
    }
}
