//! The values of Python that xacro's expressions use, and their operators.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

#[derive(Clone)]
pub enum Value {
    None,
    Bool(bool),
    Integer(i64),
    Float(f64),
    Text(Rc<str>),
    /// A tuple or a set too.
    List(Rc<[Value]>),
    Dictionary(Rc<[(Value, Value)]>),
    /// The scope of a file that is included under a name.
    Namespace(usize),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    /// The number or truth that a text spells, as xacro reads a property.
    pub fn literal(self) -> Self {
        let Self::Text(text) = &self else { return self };
        match &**text {
            "true" | "True" => Self::Bool(true),
            "false" | "False" => Self::Bool(false),
            _ if let Some(quoted) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) => quoted.into(),
            _ => Self::number(text).unwrap_or(self),
        }
    }

    /// A key that stands twice keeps its first place and its last value.
    pub fn dictionary(given: Vec<(Self, Self)>) -> Self {
        let (mut entries, mut places) = (Vec::new(), BTreeMap::new());
        for entry in given {
            match *places.entry(entry.0.quoted()).or_insert(entries.len()) {
                place if place < entries.len() => entries[place] = entry,
                _ => entries.push(entry),
            }
        }
        Self::Dictionary(entries.into())
    }

    pub fn number(text: &str) -> Option<Self> {
        text.trim().parse().map(Self::Integer).or_else(|_| text.trim().parse().map(Self::Float)).ok()
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Self::Text(text) => !text.is_empty(),
            Self::List(list) => !list.is_empty(),
            Self::Dictionary(entries) => !entries.is_empty(),
            _ => self.float() != Ok(0.0),
        }
    }

    pub fn integer(&self) -> Option<i64> {
        match *self {
            Self::Bool(truth) => Some(truth.into()),
            Self::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    pub fn float(&self) -> Result<f64, String> {
        match *self {
            Self::Float(float) => Ok(float),
            _ => {
                self.integer().map(|integer| integer as f64).ok_or_else(|| format!("{} is not a number", self.quoted()))
            }
        }
    }

    /// What a loop over it gives.
    pub fn items(&self) -> Result<Vec<Self>, String> {
        match self {
            Self::Text(text) => Ok(text.split_inclusive(|_| true).map(Self::from).collect()),
            Self::List(list) => Ok(list.to_vec()),
            Self::Dictionary(entries) => Ok(entries.iter().map(|entry| entry.0.clone()).collect()),
            _ => Err(format!("{} is not a list", self.quoted())),
        }
    }

    pub fn entry(&self, key: &Self) -> Option<Self> {
        let Self::Dictionary(entries) = self else { return None };
        entries.iter().rfind(|entry| entry.0.order(key) == Some(Ordering::Equal)).map(|entry| entry.1.clone())
    }

    /// `None` for values that are unequal and have no order.
    pub fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::None, Self::None) => Some(Ordering::Equal),
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            (Self::List(a), Self::List(b)) => {
                let mut orders = a.iter().zip(b.iter()).map(|(a, b)| a.order(b));
                orders.find(|&order| order != Some(Ordering::Equal)).unwrap_or(Some(a.len().cmp(&b.len())))
            }
            (Self::Dictionary(a), Self::Dictionary(b)) => {
                let [a, b] = [a, b].map(|entries| {
                    entries.iter().map(|(key, value)| (key.quoted(), value)).collect::<BTreeMap<_, _>>()
                });
                let is_same = a.keys().eq(b.keys())
                    && a.values().zip(b.values()).all(|(a, b)| a.order(b) == Some(Ordering::Equal));
                is_same.then_some(Ordering::Equal)
            }
            (Self::Float(_) | Self::Integer(_) | Self::Bool(_), Self::Float(_) | Self::Integer(_) | Self::Bool(_)) => {
                self.float().ok()?.partial_cmp(&other.float().ok()?)
            }
            _ => None,
        }
    }

    pub fn compare(&self, relation: &str, other: &Self) -> Result<bool, String> {
        let order =
            || self.order(other).ok_or_else(|| format!("{} and {} have no order", self.quoted(), other.quoted()));
        Ok(match (relation, self, other) {
            ("==" | "is", ..) => self.order(other) == Some(Ordering::Equal),
            ("!=" | "is not", ..) => !self.compare("==", other)?,
            ("in", Self::Text(part), Self::Text(whole)) => whole.contains(&**part),
            ("in", ..) => other.items()?.iter().any(|item| self.order(item) == Some(Ordering::Equal)),
            ("not in", ..) => !self.compare("in", other)?,
            ("<", ..) => order()?.is_lt(),
            ("<=", ..) => order()?.is_le(),
            (">", ..) => order()?.is_gt(),
            _ => order()?.is_ge(),
        })
    }

    pub fn arithmetic(&self, operator: &str, other: &Self) -> Result<Self, String> {
        match (operator, self, other) {
            ("+", Self::Text(a), Self::Text(b)) => return Ok([&**a, b].concat().as_str().into()),
            ("+", Self::List(a), Self::List(b)) => return Ok(Self::List([&**a, b].concat().into())),
            _ => {}
        }
        let (a, b) = (self.float()?, other.float()?);
        if b == 0.0 && matches!(operator, "/" | "//" | "%") {
            return Err("it divides by zero".into());
        }
        let result = match operator {
            "+" => a + b,
            "-" => a - b,
            "*" => a * b,
            "/" => return Ok(Self::Float(a / b)),
            "//" => (a / b).floor(),
            "%" if a % b != 0.0 && (a < 0.0) != (b < 0.0) => a % b + b,
            "%" => a % b,
            _ => a.powf(b),
        };
        let is_whole = self.integer().and(other.integer()).is_some() && (operator != "**" || b >= 0.0);
        Ok(if is_whole { Self::whole(result) } else { Self::Float(result) })
    }

    /// An integer, as far as floats tell integers apart.
    pub fn whole(value: f64) -> Self {
        if value.abs() < 9e15 { Self::Integer(value as i64) } else { Self::Float(value) }
    }

    /// As Python's `repr` writes it.
    pub fn quoted(&self) -> String {
        if let Self::Text(text) = self { format!("'{text}'") } else { self.to_string() }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let listed = |items: &mut dyn Iterator<Item = String>| items.collect::<Vec<_>>().join(", ");
        match self {
            Self::None => formatter.write_str("None"),
            Self::Bool(truth) => formatter.write_str(if *truth { "True" } else { "False" }),
            Self::Integer(integer) => write!(formatter, "{integer}"),
            Self::Float(float) => write!(formatter, "{float:?}"),
            Self::Text(text) => formatter.write_str(text),
            Self::List(list) => write!(formatter, "[{}]", listed(&mut list.iter().map(Self::quoted))),
            Self::Dictionary(entries) => {
                let mut entries = entries.iter().map(|(key, value)| format!("{}: {}", key.quoted(), value.quoted()));
                write!(formatter, "{{{}}}", listed(&mut entries))
            }
            Self::Namespace(_) => formatter.write_str("<namespace>"),
        }
    }
}
