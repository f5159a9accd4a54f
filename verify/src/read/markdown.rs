//! Markdown with its code, comments and quotation marks blanked out, byte for byte, so that places do not move.
//!
//! The mathematics itself is found as in LaTeX: a row of a display that starts with `+` or `=` would be a list or a
//! heading to a Markdown parser.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// Stands on each side of mathematics that is written as plain text in a span or a block of code.
pub(super) const PLAIN: char = '\u{1}';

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
                    "math" | "katex" | "mathjax" => {
                        // What has delimiters of its own needs no more.
                        let delimiter = if text[range.clone()].contains('$') { b' ' } else { b'$' };
                        replace_fences(&mut bytes[range], [delimiter; 2]);
                    }
                    "latex" | "tex" => {}
                    "" | "text" | "txt" | "plaintext" if is_mathematics(&text[range.clone()]) => {
                        replace_fences(&mut bytes[range], [PLAIN as u8, b' ']);
                    }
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
            Event::Code(code) if is_mathematics(&code) => {
                bytes[range.clone()].iter_mut().filter(|byte| **byte == b'`').for_each(|byte| *byte = b' ');
                (bytes[range.start], bytes[range.end - 1]) = (PLAIN as u8, PLAIN as u8);
            }
            Event::Code(_) => blank(&mut bytes[range]),
            _ => {}
        }
    }
    // Front matter holds no statement, unless it is typeset.
    let front =
        text.strip_prefix("---").filter(|rest| rest.starts_with(['\r', '\n'])).and_then(|rest| rest.find("\n---"));
    if let Some(length) =
        front.map(|length| length + "---".len()).filter(|&length| !text[..length].contains(['$', '\\']))
    {
        blank(&mut bytes[..length]);
    }
    undouble_delimiters(&mut bytes);
    undouble_commands(&mut bytes);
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

/// Whether what is set as code is an equation: it has dots, primes or Greek letters, and nothing of a program.
pub(super) fn is_mathematics(code: &str) -> bool {
    let is_sign = |c: char| matches!(c, 'Α'..='ω' | '\u{307}' | '\u{308}' | '²' | '½' | '∂' | 'ẋ' | 'ẍ' | 'ẏ' | 'ÿ');
    let states =
        |line: &str| line.contains('=') && (line.contains(is_sign) || line.contains("''") || line.contains("ddot"));
    let is_drawing = code.contains(|c| matches!(c, '\u{2500}'..='\u{259f}' | '⎡'..='⎦'));
    let is_program =
        ["$", "def ", "import ", "return", ";\n", "self.", "\"", "= ''", "=''"].iter().any(|mark| code.contains(mark));
    code.lines().any(states) && !is_drawing && !is_program
}

fn replace_fences(block: &mut [u8], delimiter: [u8; 2]) {
    let is_fence = |line: &[u8]| line.windows(3).any(|three| three == b"```" || three == b"~~~");
    for line in block.split_mut(|&byte| byte == b'\n') {
        if is_fence(line) {
            blank(line);
            line[..2].copy_from_slice(&delimiter);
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

/// Some need `\\,` for `\,`, and some every backslash doubled.
fn undouble_commands(bytes: &mut [u8]) {
    let count = |start: &[u8]| {
        let names = [&b"frac"[..], b"dot", b"theta", b"sin"].map(|name| [start, name].concat());
        names.iter().map(|name| bytes.windows(name.len()).filter(|window| window == name).count()).sum::<usize>()
    };
    let all_doubled = count(br"\\") * 4 > count(br"\") * 3;
    let mut place = 0;
    while let [first, second, next, ..] = bytes[place..] {
        let is_doubled = [first, second] == *br"\\";
        if is_doubled && (b",;!".contains(&next) || all_doubled && next.is_ascii_alphabetic()) {
            bytes[place] = b' ';
        }
        place += 1 + usize::from(is_doubled);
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
