//! Text that was decoded or rearranged, and still knows where in the file each byte came from.

use std::ops::Range;

use super::token::Span;

#[derive(Clone, Debug, Default)]
pub(crate) struct Excerpt {
    pub text: String,
    /// One for each byte of `text`.
    origins: Vec<Span>,
}

impl Excerpt {
    /// A whole file.
    pub fn of(text: &str) -> Self {
        Self { text: text.into(), origins: (0..text.len()).map(|byte| Span::new(byte..byte + 1)).collect() }
    }

    /// The stretch of the file that these bytes of the text came from.
    pub fn span(&self, range: Range<usize>) -> Span {
        let origin = |byte: usize| self.origins.get(byte).or(self.origins.last()).copied().unwrap_or_default();
        origin(range.start).to(origin(range.end.saturating_sub(1).max(range.start)))
    }

    /// Another text of the same length, whose bytes have the same origins.
    pub(super) fn with_text(&self, text: String) -> Self {
        let mut origins = self.origins.clone();
        origins.resize(text.len(), self.span(text.len()..text.len()));
        Self { text, origins }
    }

    /// Appends `text`, which stands for `origin` in the file.
    pub(super) fn push(&mut self, text: &str, origin: Span) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), origin);
    }

    pub(super) fn copy(&mut self, from: &Self, range: Range<usize>) {
        self.text.push_str(&from.text[range.clone()]);
        self.origins.extend_from_slice(&from.origins[range]);
    }

    /// Each line with its end, and the byte at which it starts.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.text
            .split_inclusive('\n')
            .scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)))
    }
}
