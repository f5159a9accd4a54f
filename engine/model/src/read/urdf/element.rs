//! XML elements with places, and the numbers in their attributes.

use qddot_algebra::{Rational, parse_decimal};
use roxmltree::{Document, Node};

use crate::diagnostic::closest;
use crate::read::expression::Syntax;
use crate::read::limits;
use crate::{Diagnostic, Place, Source};

const EXPAND: &str = "expand it first: `xacro robot.urdf.xacro > robot.urdf`";

#[derive(Clone, Copy)]
pub struct Element<'a> {
    source: &'a Source,
    node: Node<'a, 'a>,
}

/// `text` is the [`lenient`] form of `source`.
pub fn parse<'a>(source: &Source, text: &'a str) -> Result<Document<'a>, Diagnostic> {
    Document::parse(text).map_err(|error| {
        let position = error.pos();
        let line_start: usize = text.split_inclusive('\n').take(position.row as usize - 1).map(str::len).sum();
        let column: usize = text[line_start..].chars().take(position.col as usize - 1).map(char::len_utf8).sum();
        source
            .place(line_start + column..line_start + column + 1)
            .error(format!("this is not valid XML: {error}"))
            .help("a URDF file is XML with one `<robot>` element, and every element closed")
    })
}

/// The text with what ROS lets pass and strict XML does not made harmless, and every byte still in its place.
///
/// Comments and declarations become blanks, and a prefix, which is often undeclared, becomes part of its name.
/// The XML parser recurses once for each open element, so depth is bounded here, before it runs.
pub fn lenient(source: &Source) -> Result<String, Diagnostic> {
    let (text, mut depth, mut position) = (source.text(), 0usize, 0);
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

impl<'a> Element<'a> {
    /// The `<robot>` element, once it is known to hold no xacro.
    pub fn robot(source: &'a Source, document: &'a Document<'a>) -> Result<Self, Diagnostic> {
        let robot = Self { source, node: document.root_element() };
        if !robot.node.has_tag_name("robot") {
            let error = robot.place().error(format!("the outermost element is `<{}>`", robot.tag()));
            return Err(error.help("in a URDF file it is `<robot>`"));
        }
        let is_xacro = |node: &Node| node.tag_name().name().starts_with("xacro.");
        match robot.node.descendants().skip(1).find(is_xacro) {
            Some(node) => Err(Self { source, node }.place().error("this file is unexpanded xacro").help(EXPAND)),
            None => Ok(robot),
        }
    }

    pub fn tag(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// Where the element opens.
    pub fn place(self) -> Place {
        let start = self.node.range().start;
        self.source.place(start..start + 1 + self.tag().len())
    }

    pub fn children(self, tag: &'a str) -> impl Iterator<Item = Self> {
        self.node.children().filter(move |node| node.has_tag_name(tag)).map(move |node| Self { node, ..self })
    }

    pub fn child(self, tag: &'a str) -> Result<Option<Self>, Diagnostic> {
        let mut children = self.children(tag);
        match (children.next(), children.next()) {
            (_, Some(second)) => {
                Err(second.place().error(format!("{} has a second `<{tag}>`", self.owner())).help("keep one"))
            }
            (first, None) => Ok(first),
        }
    }

    pub fn required_child(self, tag: &'a str) -> Result<Self, Diagnostic> {
        let missing = || self.place().error(format!("{} has no `<{tag}>`", self.owner())).help("add one");
        self.child(tag)?.ok_or_else(missing)
    }

    /// The link or joint that this element is part of.
    fn owner(self) -> String {
        let named = self.node.ancestors().find_map(|node| Some((node.tag_name().name(), node.attribute("name")?)));
        named.map_or("the robot".into(), |(tag, name)| format!("{tag} `{name}`"))
    }

    /// A warning if a child or attribute looks like a slip for one of `known`, whose default would apply unseen.
    pub fn slip(self, known: &[&str]) -> Option<Diagnostic> {
        let children = self.node.children().filter(Node::is_element).map(|node| Self { node, ..self });
        let attributes = self.node.attributes().map(|key| (key.name(), self.source.place(key.range_qname())));
        let written: Vec<_> = children.map(|child| (child.tag(), child.place())).chain(attributes).collect();
        let absent: Vec<_> =
            known.iter().copied().filter(|name| written.iter().all(|found| found.0 != *name)).collect();
        let warn = |(name, place): &(&str, Place)| {
            let meant = closest(name, absent.iter().copied()).filter(|_| !known.contains(name))?;
            let warning = place.error(format!("`{name}` in {} is ignored", self.owner()));
            Some(warning.help(format!("did you mean `{meant}`?")).into_warning())
        };
        written.iter().find_map(warn)
    }

    pub fn has_attribute(self, key: &str) -> bool {
        self.node.has_attribute(key)
    }

    pub fn attribute(self, key: &str) -> Result<(&'a str, Place), Diagnostic> {
        let Some(attribute) = self.node.attribute_node(key) else {
            let message = format!("`<{}>` in {} has no `{key}`", self.tag(), self.owner());
            return Err(self.place().error(message).help(format!("add `{key}=\"...\"`")));
        };
        let place = self.source.place(attribute.range_value());
        if attribute.value().contains("${") || attribute.value().contains("$(") {
            return Err(place.error(format!("{} holds unexpanded xacro", self.owner())).help(EXPAND));
        }
        Ok((attribute.value(), place))
    }

    pub fn numbers<const N: usize>(self, key: &str) -> Result<([Rational; N], Place), Diagnostic> {
        let (text, place) = self.attribute(key)?;
        let finite = |word: &str| parse_decimal(word).filter(|value| value.to_f64().value().is_finite());
        let numbers = text.split_whitespace().map(finite).collect::<Option<Vec<_>>>();
        match numbers.and_then(|numbers| numbers.try_into().ok()) {
            Some(numbers) => Ok((numbers, place)),
            None => {
                let count = if N == 1 { "a finite number".into() } else { format!("{N} finite numbers") };
                let error = place.error(format!("`{key}` in {} is not {count}", self.owner()));
                Err(error.help("decimals take a point, and spaces separate them"))
            }
        }
    }

    pub fn number(self, key: &str) -> Result<Syntax, Diagnostic> {
        self.numbers(key).map(|([value], place)| Syntax::number(value, &place))
    }

    pub fn number_or(self, key: &str, default: i32) -> Result<Syntax, Diagnostic> {
        if self.has_attribute(key) { self.number(key) } else { Ok(Syntax::number(default, &self.place())) }
    }

    /// Three numbers from the attribute `key` of the child `tag`, if both are there.
    pub fn triple(self, tag: &'a str, key: &str) -> Result<Option<([Rational; 3], Place)>, Diagnostic> {
        self.child(tag)?.filter(|child| child.has_attribute(key)).map(|child| child.numbers(key)).transpose()
    }
}
