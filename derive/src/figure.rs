//! The drawing that opens a solution.

/// A line drawing of a mechanism, with its coordinates, lengths, masses and gravity labelled.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    /// A `tikzpicture`, for a document that loads `tikz`.
    pub tikz: String,
    /// A whole SVG image.
    pub svg: String,
}

impl Figure {
    /// The image inside a Markdown document: a paragraph that shows it, and one for the end that holds it.
    pub(crate) fn in_markdown(&self) -> [String; 2] {
        let encode = |byte: u8| match byte {
            _ if byte.is_ascii_alphanumeric() || b"-.,/:=".contains(&byte) => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let data: String = self.svg.bytes().map(encode).collect();
        ["![The mechanism][figure]".into(), format!("[figure]: data:image/svg+xml,{data}")]
    }
}
