//! Markdown with its code, comments and quotation marks blanked out, byte for byte, so that places do not move.
//!
//! The mathematics itself is found as in LaTeX: a row of a display that starts with `+` or `=` would be a list or a
//! heading to a Markdown parser.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// `text` with only its prose and mathematics left. A `math` fence becomes a display.
pub(super) fn without_code(text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                match language.trim_matches(['{', '}', ' ']) {
                    "math" => fences_to_dollars(&mut bytes[range]),
                    "latex" | "tex" => {}
                    _ => blank(&mut bytes[range]),
                }
            }
            Event::Code(_) if text[..range.start].ends_with('$') && text[range.end..].starts_with('$') => {
                bytes[range].iter_mut().filter(|byte| **byte == b'`').for_each(|byte| *byte = b' ');
            }
            Event::Code(_) => blank(&mut bytes[range]),
            _ => {}
        }
    }
    undouble_delimiters(&mut bytes);
    comments(text).for_each(|comment| blank(&mut bytes[comment]));
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        let margin = line.iter().take_while(|byte| b"> ".contains(byte)).count();
        blank(&mut line[..margin]);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

fn fences_to_dollars(block: &mut [u8]) {
    let is_fence = |line: &[u8]| line.windows(3).any(|three| three == b"```" || three == b"~~~");
    for line in block.split_mut(|&byte| byte == b'\n').filter(|line| is_fence(line)) {
        blank(line);
        line[..2].copy_from_slice(b"$$");
    }
}

/// Some renderers need `\\(…\\)` and `\\[…\\]`. Only the closer tells these from the end of a row.
fn undouble_delimiters(bytes: &mut [u8]) {
    for (open, close) in [(br"\\(", br"\\)"), (br"\\[", br"\\]")] {
        let mut opener = None;
        for place in 0..bytes.len() {
            let is_length = opener.is_some() && bytes.get(place + open.len()).is_some_and(u8::is_ascii_digit);
            if bytes[place..].starts_with(open) && !is_length {
                opener = Some(place);
            } else if let Some(opener) = opener.take_if(|_| bytes[place..].starts_with(close)) {
                (bytes[opener], bytes[place]) = (b' ', b' ');
            }
        }
    }
}

fn comments(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut place = 0;
    std::iter::from_fn(move || {
        let start = place + text[place..].find("<!--")?;
        place = start + text[start..].find("-->")? + "-->".len();
        Some(start..place)
    })
}
