//! XML elements with places, and the numbers in their attributes.

use qddot_algebra::{Rational, parse_decimal};
use roxmltree::{Document, Node};

use crate::read::expression::Syntax;
use crate::read::limits;
use crate::{Diagnostic, Place, Source};

const EXPAND: &str = "expand it first: `xacro robot.urdf.xacro > robot.urdf`";

/// Without these there is no robot, so to ignore one is only to ignore it where it is misplaced.
const STRUCTURE: [&str; 9] = ["link", "joint", "parent", "child", "origin", "axis", "inertial", "mass", "inertia"];

#[derive(Clone, Copy)]
pub struct Element<'a> {
    source: &'a Source,
    ignored: &'a [String],
    node: Node<'a, 'a>,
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
            .help("a URDF file is XML with one `<robot>` element, and every element closed")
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

impl<'a> Element<'a> {
    pub fn robot(source: &'a Source, document: &'a Document<'a>, ignored: &'a [String]) -> Result<Self, Diagnostic> {
        let robot = Self { source, ignored, node: document.root_element() };
        if robot.tag() != "robot" {
            let error = robot.place().error(format!("the outermost element is `<{}>`", robot.tag()));
            return Err(error.help("in a URDF file it is `<robot>`"));
        }
        Ok(robot)
    }

    /// As the file has it, with the colon of a prefix.
    pub fn tag(self) -> &'a str {
        let (name, start) = (self.node.tag_name().name(), self.node.range().start + 1);
        self.source.text().get(start..start + name.len()).unwrap_or(name)
    }

    /// The text before its first child.
    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    /// The bytes to replace, and the text to put there, so that it opens with `content`.
    pub fn opening_with(self, content: String) -> (std::ops::Range<usize>, String) {
        if let Some(child) = self.node.first_child() {
            return (child.range().start..child.range().start, content);
        }
        // An empty element may have no closing tag, so it is written anew.
        let (range, tag) = (self.node.range(), self.tag());
        let whole = &self.node.document().input_text()[range.clone()];
        let opening = whole.strip_suffix("/>").or_else(|| whole.rsplit_once("></").map(|parts| parts.0));
        (range, format!("{}>{content}</{tag}>", opening.unwrap_or(whole)))
    }

    pub fn ignores(self, name: &str) -> bool {
        self.ignored.iter().any(|ignored| ignored == name)
    }

    pub fn unexpanded(self) -> Diagnostic {
        self.place().error("this file is unexpanded xacro").help(EXPAND)
    }

    /// Where the element opens.
    pub fn place(self) -> Place {
        let start = self.node.range().start;
        self.source.place(start..start + 1 + self.tag().len())
    }

    fn visible(self, nodes: impl Iterator<Item = Node<'a, 'a>>) -> impl Iterator<Item = Self> {
        let elements = nodes.filter(Node::is_element).map(move |node| Self { node, ..self });
        elements.filter(move |element| !self.ignores(element.tag()) || STRUCTURE.contains(&element.tag()))
    }

    pub fn elements(self) -> impl Iterator<Item = Self> {
        self.visible(self.node.children())
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        self.visible(self.node.descendants().skip(1))
    }

    pub fn is_child_of(self, parent: Self) -> bool {
        self.node.parent() == Some(parent.node)
    }

    pub fn children(self, tag: &str) -> impl Iterator<Item = Self> {
        self.elements().filter(move |child| child.tag() == tag)
    }

    /// Of repeated elements the first counts, as in ROS.
    pub fn child(self, tag: &str) -> Option<Self> {
        self.children(tag).next()
    }

    pub fn required_child(self, tag: &str) -> Result<Self, Diagnostic> {
        let missing = || {
            let error = self.place().error(format!("`<{}>` in {} has no `<{tag}>`", self.tag(), self.owner()));
            match self.elements().find(|child| crate::closest(child.tag(), [tag]).is_some()) {
                Some(near) => error.help(format!("add one, or mend `<{}>` if that is meant", near.tag())),
                None => error.help("add one"),
            }
        };
        self.child(tag).ok_or_else(missing)
    }

    /// The link or joint that this element is part of.
    pub fn owner(self) -> String {
        let named = self.node.ancestors().find_map(|node| Some((node.tag_name().name(), node.attribute("name")?)));
        named.map_or("the robot".into(), |(tag, name)| format!("{tag} `{name}`"))
    }

    /// The name, value and place of each.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, &'a str, Place)> {
        self.node.attributes().map(move |found| (found.name(), found.value(), self.source.place(found.range_qname())))
    }

    /// An attribute's text as it stands, if there is one.
    pub fn value(self, key: &str) -> Option<&'a str> {
        self.node.attribute(key)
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
    pub fn triple(self, tag: &str, key: &str) -> Result<Option<([Rational; 3], Place)>, Diagnostic> {
        self.child(tag).filter(|child| child.has_attribute(key)).map(|child| child.numbers(key)).transpose()
    }
}
