//! XML elements with places, and the numbers in their attributes.

use qddot_algebra::{Rational, parse_decimal};
use roxmltree::{Document, Node};

use crate::read::expression::Syntax;
use crate::{Diagnostic, Place, Source};

const EXPAND: &str = "xacro is expanded in a file whose name ends in `.xacro`, or whose `<robot>` has `xmlns:xacro`";

/// Without these there is no robot, so to ignore one is only to ignore it where it is misplaced.
const STRUCTURE: [&str; 9] = ["link", "joint", "parent", "child", "origin", "axis", "inertial", "mass", "inertia"];

#[derive(Clone, Copy)]
pub struct Element<'a> {
    source: &'a Source,
    ignored: &'a [String],
    node: Node<'a, 'a>,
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

    pub fn reals<const N: usize>(self, key: &str) -> Result<([f64; N], Place), Diagnostic> {
        self.numbers(key).map(|(numbers, place)| (numbers.map(|number| number.to_f64().value()), place))
    }

    pub fn real_or(self, key: &str, default: f64) -> Result<f64, Diagnostic> {
        if self.has_attribute(key) { self.reals(key).map(|([value], _)| value) } else { Ok(default) }
    }

    /// Three numbers from the attribute `key` of the child `tag`, if both are there.
    pub fn triple(self, tag: &str, key: &str) -> Result<Option<([Rational; 3], Place)>, Diagnostic> {
        self.child(tag).filter(|child| child.has_attribute(key)).map(|child| child.numbers(key)).transpose()
    }
}
