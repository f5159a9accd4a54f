//! What the reader tells about a file: which part of it to judge, and what its names mean.

use std::ops::RangeInclusive;

/// A part of a file to judge, and meanings for its names. The default is the whole file, as it stands.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Focus {
    /// Only statements that start on these lines are judged. They are counted from 1.
    pub lines: Option<RangeInclusive<usize>>,
    /// Only statements under the heading, or in the function, of this name are judged.
    pub section: Option<String>,
    /// Names of the file's, each with a formula in the model's names that it stands for.
    pub meanings: Vec<(String, String)>,
}
