//! Markdown with its code, comments and quotation marks blanked out, byte for byte, so that places do not move.
//!
//! The mathematics itself is found as in LaTeX: a row of a display that starts with `+` or `=` would be a list or a
//! heading to a Markdown parser.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// `text` with only its prose and mathematics left, and the language and the content of each fenced block of code.
/// A `math` fence becomes a display.
pub(super) fn without_code(text: &str) -> (String, Vec<(String, Range<usize>)>) {
    let (mut bytes, mut blocks) = (text.as_bytes().to_vec(), Vec::new());
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                let mut words =
                    language.split(['{', '}', ' ', ',']).filter(|word| !word.is_empty() && *word != "code-cell");
                match words.next().unwrap_or_default() {
                    "math" | "katex" | "mathjax" => fences_to_dollars(&mut bytes[range]),
                    "latex" | "tex" => {}
                    language => {
                        let block = text[range.clone()].trim_end();
                        let start = block.find('\n').map_or(block.len(), |end| end + 1);
                        let length = block[start..].trim_end_matches(['`', '~']).len();
                        blocks.push((language.to_lowercase(), range.start + start..range.start + start + length));
                        blank(&mut bytes[range]);
                    }
                }
            }
            Event::Code(_) if text[..range.start].ends_with('$') && text[range.end..].starts_with('$') => {
                bytes[range].iter_mut().filter(|byte| **byte == b'`').for_each(|byte| *byte = b' ');
            }
            // MyST's role.
            Event::Code(_) if text[..range.start].ends_with("{math}") => {
                blank(&mut bytes[range.start - "{math}".len()..range.start]);
                (bytes[range.start], bytes[range.end - 1]) = (b'$', b'$');
            }
            Event::Code(_) => blank(&mut bytes[range]),
            _ => {}
        }
    }
    if let Some(length) =
        text.strip_prefix("---").and_then(|rest| rest.find("\n---")).filter(|_| !text.starts_with("----"))
    {
        // Front matter may define macros, and holds no statement.
        bytes[..length]
            .iter_mut()
            .filter(|byte| **byte == b'=' && !text[..length].contains('$'))
            .for_each(|byte| *byte = b' ');
    }
    undouble_delimiters(&mut bytes);
    for (open, close) in [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>"), ("<pre", "</pre>")] {
        between(text, open, close).for_each(|hidden| blank(&mut bytes[hidden]));
    }
    for line in bytes.split_mut(|&byte| byte == b'\n') {
        let margin = line.iter().take_while(|byte| b"> ".contains(byte)).count();
        blank(&mut line[..margin]);
    }
    (String::from_utf8_lossy(&bytes).into_owned(), blocks)
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

fn fences_to_dollars(block: &mut [u8]) {
    let is_fence = |line: &[u8]| line.windows(3).any(|three| three == b"```" || three == b"~~~");
    // What has delimiters of its own needs no more.
    let is_delimited = block.contains(&b'$');
    for line in block.split_mut(|&byte| byte == b'\n') {
        if is_fence(line) {
            blank(line);
            line[..2].copy_from_slice(if is_delimited { b"  " } else { b"$$" });
        } else if line.trim_ascii_start().starts_with(b":") {
            blank(line);
        }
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

fn between<'a>(text: &'a str, open: &'a str, close: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut place = 0;
    std::iter::from_fn(move || {
        let start = place + text[place..].find(open)?;
        place = start + text[start..].find(close)? + close.len();
        Some(start..place)
    })
}
