//! The kinds of file that are read.

use std::path::Path;

/// How a derivation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// One statement a line, with `#` comments.
    Text,
    /// A document or a fragment, whose prose is skipped.
    Latex,
    /// Prose, with mathematics between dollar signs.
    Markdown,
    /// reStructuredText, with `math` directives and roles.
    Rst,
    /// A Jupyter notebook, with its code cells.
    Notebook,
    /// Python source.
    Python,
    /// MATLAB or Octave source.
    Matlab,
    /// C or C++ source.
    C,
    /// Rust source.
    Rust,
}

impl Format {
    /// The format that the extension of `name` stands for, or else plain text.
    pub(crate) fn of(name: &str) -> Self {
        match &*Path::new(name).extension().unwrap_or_default().to_string_lossy().to_lowercase() {
            "tex" | "latex" | "ltx" => Self::Latex,
            "md" | "markdown" | "qmd" | "rmd" => Self::Markdown,
            "rst" => Self::Rst,
            "ipynb" => Self::Notebook,
            "py" | "pyw" => Self::Python,
            "m" => Self::Matlab,
            "c" | "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "ino" => Self::C,
            "rs" => Self::Rust,
            _ => Self::Text,
        }
    }

    pub(crate) fn language(self) -> Option<Language> {
        match self {
            Self::Python => Some(Language::Python),
            Self::Matlab => Some(Language::Matlab),
            Self::C => Some(Language::C),
            Self::Rust => Some(Language::Rust),
            _ => None,
        }
    }
}

/// A language of source code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Python,
    Matlab,
    /// With as much of C++ as numerical code uses.
    C,
    Rust,
}

impl Language {
    /// The language that a notebook or a fenced block calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "python" | "python3" | "py" | "ipython" | "" => Some(Self::Python),
            "matlab" | "octave" => Some(Self::Matlab),
            "rust" | "rs" => Some(Self::Rust),
            "c" | "cpp" | "arduino" => Some(Self::C),
            _ => name.starts_with("c++").then_some(Self::C),
        }
    }
}
