//! XML as robots' files are written in it, with a place for every part.

use std::rc::Rc;

use roxmltree::Document;

use super::limits;
use crate::{Diagnostic, Place, Source};

/// An element that owns its text, so that those of several files can make one tree.
#[derive(Clone)]
pub struct Node {
    /// With the colon of a prefix.
    pub tag: String,
    pub place: Place,
    pub attributes: Vec<Attribute>,
    /// The text before its first child.
    pub text: String,
    pub children: Vec<Rc<Node>>,
}

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub value: String,
    /// Of its name and value together.
    pub place: Place,
}

impl Node {
    /// The outermost element of `source`.
    pub fn read(source: &Source) -> Result<Self, Diagnostic> {
        let text = lenient(source)?;
        Ok(Self::of(source, parse(source, &text)?.root_element()))
    }

    fn of(source: &Source, node: roxmltree::Node) -> Self {
        let attribute = |found: roxmltree::Attribute| Attribute {
            name: source.place(found.range_qname()).text().into(),
            value: found.value().into(),
            place: source.place(found.range()),
        };
        let start = node.range().start;
        let place = source.place(start..start + 1 + node.tag_name().name().len());
        Self {
            tag: place.text()[1..].into(),
            place,
            attributes: node.attributes().map(attribute).collect(),
            text: node.text().unwrap_or_default().trim().into(),
            children: node
                .children()
                .filter(|child| child.is_element())
                .map(|c| Rc::new(Self::of(source, c)))
                .collect(),
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.attribute(name).map(|attribute| attribute.value.as_str())
    }

    pub fn required(&self, name: &str) -> Result<&Attribute, Diagnostic> {
        let missing = || self.place.error(format!("`<{}>` has no `{name}`", self.tag));
        self.attribute(name).ok_or_else(|| missing().help(format!("add `{name}=\"...\"`")))
    }

    pub fn elements(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().map(Rc::as_ref)
    }

    pub fn children<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Self> {
        self.elements().filter(move |child| child.tag == tag)
    }
}

/// The outermost element's tag and place, if `source` starts as XML does.
pub fn outermost(source: &Source) -> Option<(String, Place)> {
    source.text().trim_start().starts_with('<').then_some(())?;
    let text = lenient(source).unwrap_or_else(|_| source.text().into());
    let start = text.find('<')?;
    let tag = text[start + 1..].split(|c: char| c.is_whitespace() || c == '>' || c == '/').next()?;
    Some((tag.into(), source.place(start..start + 1 + tag.len())))
}

/// The path of the file `name`, as the file at `beside` writes it.
pub fn beside(beside: &str, name: &str) -> String {
    let folder = std::path::Path::new(beside).parent().unwrap_or("".as_ref());
    folder.join(name).to_string_lossy().into()
}

/// `text` is the [`lenient`] form of `source`.
pub fn parse<'a>(source: &Source, text: &'a str) -> Result<Document<'a>, Diagnostic> {
    Document::parse(text).map_err(|error| {
        let position = error.pos();
        let line = source.text().lines().nth(position.row as usize - 1).unwrap_or_default();
        if let Some(error) = bad_encoding(source).filter(|_| line.contains(['\0', '\u{fffd}'])) {
            return error;
        }
        let line_start: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
        let column: usize = text[line_start..].chars().take(position.col as usize - 1).map(char::len_utf8).sum();
        source
            .place(line_start + column..line_start + column + 1)
            .error(format!("this is not valid XML: {error}"))
            .help("a robot file is XML with one outermost element, and every element closed")
    })
}

/// The error for the first byte that is not text in UTF-8, if there is one.
pub fn bad_encoding(source: &Source) -> Option<Diagnostic> {
    let start = source.text().trim_end_matches(is_padding).find(['\0', '\u{fffd}'])?;
    Some(source.place(start..start + 1).error("these bytes are not text in UTF-8").help("save the file as UTF-8"))
}

/// What may follow the last tag: C programs leave a NUL there, and DOS an end-of-file mark.
fn is_padding(c: char) -> bool {
    c.is_whitespace() || c == '\0' || c == '\u{1a}'
}

/// The text with what ROS lets pass and strict XML does not made harmless, and every byte still in its place.
///
/// Comments and declarations become blanks, and a prefix, which is often undeclared, becomes part of its name.
/// The XML parser recurses once for each open element, so depth is bounded here, before it runs.
pub fn lenient(source: &Source) -> Result<String, Diagnostic> {
    let (text, mut depth, mut position) = (source.text().trim_end_matches(is_padding), 0usize, 0);
    let mut bytes = text.as_bytes().to_vec();
    while let Some(start) = text[position..].find('<').map(|found| position + found) {
        let rest = &text[start..];
        let ignored = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>"), ("<!DOCTYPE", ">")];
        if let Some((open, close)) = ignored.into_iter().find(|(open, _)| rest.starts_with(open)) {
            let Some(length) = rest[open.len()..].find(close) else { break };
            position = start + open.len() + length + close.len();
            bytes[start..position].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            continue;
        }
        let mut quote = None;
        let closes_tag = |byte: &mut u8| {
            match (quote, *byte) {
                (Some(open), byte) if byte == open => quote = None,
                (None, b'"' | b'\'') => quote = Some(*byte),
                (None, b':') => *byte = b'.',
                _ => {}
            }
            *byte == b'>' && quote.is_none()
        };
        let Some(end) = bytes[start..].iter_mut().position(closes_tag) else { break };
        if rest.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !rest[..end].ends_with('/') {
            depth += 1;
        }
        if depth > limits::NESTING {
            let error = source.place(start..start + 1).past_limit("elements nest deeper", limits::NESTING, "");
            return Err(error.help("look for an element that is never closed"));
        }
        position = start + end;
    }
    Ok(String::from_utf8_lossy(&bytes).into())
}
