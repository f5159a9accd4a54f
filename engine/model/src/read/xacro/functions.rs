//! Python's functions and methods, as far as xacro offers them and robots use them.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts;

use super::value::Value;

/// The most entries or bytes that one operation may make out of less.
const MOST_ITEMS: usize = 100_000;

type Outcome = Result<Value, String>;
type OfOne = fn(f64) -> f64;
type OfTwo = fn(f64, f64) -> f64;

const OF_ONE_NUMBER: [(&str, OfOne); 17] = [
    ("sin", f64::sin),
    ("cos", f64::cos),
    ("tan", f64::tan),
    ("asin", f64::asin),
    ("acos", f64::acos),
    ("atan", f64::atan),
    ("sinh", f64::sinh),
    ("cosh", f64::cosh),
    ("tanh", f64::tanh),
    ("exp", f64::exp),
    ("log", f64::ln),
    ("log2", f64::log2),
    ("log10", f64::log10),
    ("sqrt", f64::sqrt),
    ("fabs", f64::abs),
    ("radians", f64::to_radians),
    ("degrees", f64::to_degrees),
];

const OF_TWO_NUMBERS: [(&str, OfTwo); 6] = [
    ("atan2", f64::atan2),
    ("hypot", f64::hypot),
    ("pow", f64::powf),
    ("log", f64::log),
    ("copysign", f64::copysign),
    ("fmod", |a, b| a % b),
];

const TO_INTEGERS: [(&str, OfOne); 5] = [
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("trunc", f64::trunc),
    ("int", f64::trunc),
    ("round", f64::round_ties_even),
];

fn lookup<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

pub fn constant(name: &str) -> Option<Value> {
    let table = [("pi", consts::PI), ("e", consts::E), ("tau", consts::TAU), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    lookup(&table, name).map(Value::Float)
}

fn within_limit(count: usize) -> Result<usize, String> {
    if count > MOST_ITEMS { Err(format!("it is longer than the limit of {MOST_ITEMS}")) } else { Ok(count) }
}

fn list(items: impl IntoIterator<Item = impl Into<Value>>) -> Value {
    Value::List(items.into_iter().map(Into::into).collect())
}

fn joined(items: &[Value], separator: &str) -> Outcome {
    within_limit(items.len() * separator.len())?;
    Ok(items.iter().map(Value::to_string).collect::<Vec<_>>().join(separator).as_str().into())
}

/// `items` as text or as a list, whichever `like` is.
fn rebuilt(like: &Value, items: Vec<Value>) -> Outcome {
    if let Value::Text(_) = like { joined(&items, "") } else { Ok(list(items)) }
}

/// A set is kept as a list in this order.
fn set(items: Vec<Value>) -> BTreeMap<String, Value> {
    items.into_iter().map(|item| (item.quoted(), item)).collect()
}

pub fn is_instance(value: &Value, class: &str) -> bool {
    matches!(
        (value, class),
        (Value::Bool(_), "bool" | "int")
            | (Value::Integer(_), "int")
            | (Value::Float(_), "float")
            | (Value::Text(_), "str")
            | (Value::List(_), "list" | "tuple" | "set")
            | (Value::Dictionary(_), "dict")
    )
}

pub fn operation(left: &Value, operator: &str, right: &Value) -> Outcome {
    match (operator, left, right) {
        ("*", Value::Text(_) | Value::List(_), &Value::Integer(count)) if left.is_true() => {
            let (items, count) = (left.items()?, count.max(0) as usize);
            let length = within_limit(items.len().saturating_mul(count))?;
            rebuilt(left, items.into_iter().cycle().take(length).collect())
        }
        ("*", Value::Integer(_), Value::List(_)) if right.is_true() => operation(right, operator, left),
        ("-", Value::List(all), Value::List(others)) => {
            let others = set(others.to_vec());
            Ok(list(all.iter().filter(|item| !others.contains_key(&item.quoted())).cloned()))
        }
        ("%", Value::Text(pattern), Value::List(values)) => percent(pattern, values),
        ("%", Value::Text(pattern), value) => percent(pattern, std::slice::from_ref(value)),
        _ => left.arithmetic(operator, right),
    }
}

/// `value` by a specification such as `s`, `02d` or `.3f`.
fn formatted(value: &Value, specification: &str) -> Result<String, String> {
    let sizes = specification.trim_end_matches(char::is_alphabetic);
    let (width, digits) = sizes.split_once('.').unwrap_or((sizes, "6"));
    let size =
        |text: &str| text.parse::<u8>().map(usize::from).map_err(|_| format!("`{specification}` is not a format"));
    let (zeros, digits) = (if width.starts_with('0') { size(width)? } else { 0 }, size(digits)?);
    match &specification[sizes.len()..] {
        "" | "s" if sizes.is_empty() => Ok(value.to_string()),
        "d" | "i" => Ok(format!("{:0zeros$}", value.float()?.trunc())),
        "f" => Ok(format!("{:0zeros$.digits$}", value.float()?)),
        _ => Err(format!("the format `{specification}` is not known here")),
    }
}

fn percent(mut pattern: &str, values: &[Value]) -> Outcome {
    let (mut text, mut values) = (String::new(), values.iter());
    while let Some((before, rest)) = pattern.split_once('%') {
        let specification;
        let end = rest.find(|c: char| c.is_ascii_alphabetic() || c == '%').ok_or("a format is unfinished")?;
        (specification, pattern) = rest.split_at(end + 1);
        text += before;
        text += &if specification == "%" {
            "%".into()
        } else {
            formatted(values.next().ok_or("a format lacks its value")?, specification)?
        };
    }
    Ok((text + pattern).as_str().into())
}

/// `str.format`.
fn braces(mut pattern: &str, values: &[Value], keywords: &Value) -> Outcome {
    let (mut text, mut next) = (String::new(), 0..);
    while let Some((before, rest)) = pattern.split_once('{') {
        let field;
        (field, pattern) = rest.split_once('}').ok_or("a format is unfinished")?;
        let (name, specification) = field.split_once(':').unwrap_or((field, ""));
        let position = if name.is_empty() { next.next() } else { name.parse().ok() };
        let value = position.map_or_else(|| keywords.entry(&name.into()), |position| values.get(position).cloned());
        text.extend([before, &formatted(&value.ok_or("a format lacks its value")?, specification)?]);
        within_limit(text.len())?;
    }
    Ok((text + pattern).as_str().into())
}

pub fn index(whole: &Value, key: &Value) -> Outcome {
    let entry = |items: &[Value]| {
        let index = key.integer()?;
        items.get(usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).ok()?).cloned()
    };
    let found = match whole {
        Value::Dictionary(_) => whole.entry(key),
        Value::List(items) => entry(items),
        _ => entry(&whole.items()?),
    };
    found.ok_or_else(|| format!("there is no entry {}", key.quoted()))
}

/// `bounds` are the start, the end and the step.
pub fn slice(whole: &Value, bounds: &[Value]) -> Outcome {
    let mut items = whole.items()?;
    let (length, step) = (items.len() as i64, bounds[2].integer().unwrap_or(1));
    if step < 0 {
        items.reverse();
    }
    let bound = |bound: &Value, default: i64| {
        let from_start = bound.integer().map(|index| if index < 0 { index + length } else { index }.clamp(-1, length));
        from_start.map_or(default, |index| if step < 0 { length - 1 - index } else { index }).clamp(0, length) as usize
    };
    let stride = Some(step.unsigned_abs() as usize).filter(|&stride| stride > 0).ok_or("a slice's step is zero")?;
    rebuilt(
        whole,
        items.into_iter().take(bound(&bounds[1], length)).skip(bound(&bounds[0], 0)).step_by(stride).collect(),
    )
}

pub fn function(name: &str, arguments: &[Value], keywords: Vec<(Value, Value)>) -> Outcome {
    let real = |value: f64| {
        if value.is_nan() { Err(format!("`{name}` is not defined there")) } else { Ok(Value::Float(value)) }
    };
    Ok(match (name, arguments) {
        ("message" | "warning" | "error" | "print_location", _) => "".into(),
        ("dict", [] | [_]) => {
            let pair = |item: Value| Ok((index(&item, &Value::Integer(0))?, index(&item, &Value::Integer(1))?));
            let given = match arguments.first() {
                Some(Value::Dictionary(entries)) => entries.to_vec(),
                other => {
                    other.map_or(Ok(Vec::new()), Value::items)?.into_iter().map(pair).collect::<Result<_, String>>()?
                }
            };
            Value::dictionary([given, keywords].concat())
        }
        _ if !keywords.is_empty() => return Err(format!("`{name}` takes no keywords here")),
        ("float" | "int", [Value::Text(text)]) => {
            return function(
                name,
                &[Value::number(text).ok_or_else(|| format!("'{text}' is not a number"))?],
                keywords,
            );
        }
        (_, [x]) if let Some(f) = lookup(&OF_ONE_NUMBER, name) => real(f(x.float()?))?,
        (_, [x, y]) if let Some(f) = lookup(&OF_TWO_NUMBERS, name) => real(f(x.float()?, y.float()?))?,
        (_, [x]) if let Some(f) = lookup(&TO_INTEGERS, name) => Value::whole(f(x.float()?)),
        ("round", [x, Value::Integer(digits @ 0..=99)]) => {
            Value::number(&format!("{:.*}", *digits as usize, x.float()?)).unwrap_or(Value::None)
        }
        ("abs", [x]) => x.arithmetic("*", &Value::Integer(if x.float()? < 0.0 { -1 } else { 1 }))?,
        ("float", [x]) => Value::Float(x.float()?),
        ("bool", [x]) => Value::Bool(x.is_true()),
        ("str", [x]) => x.to_string().as_str().into(),
        ("repr", [x]) => x.quoted().as_str().into(),
        // A relative path is taken from the current file's folder in any case.
        ("dotify" | "abs_filename", [x]) => x.clone(),
        ("list" | "tuple" | "set", []) => Value::List([].into()),
        ("tokenize", [Value::Text(text)]) => list(text.split([',', ';', ' ']).filter(|word| !word.is_empty())),
        ("range", [end]) => return function(name, &[Value::Integer(0), end.clone()], keywords),
        ("range", [start, end]) => return function(name, &[start.clone(), end.clone(), Value::Integer(1)], keywords),
        ("range", [start, end, step]) => {
            let (start, step) = (start.float()?, step.float()?);
            let count = within_limit(((end.float()? - start) / step).ceil() as usize)?;
            list((0..count).map(|i| Value::whole(start + step * i as f64)))
        }
        ("zip", [a, b]) => list(a.items()?.into_iter().zip(b.items()?).map(|(a, b)| list([a, b]))),
        ("min" | "max", [_, _, ..]) => of_list(name, arguments.to_vec())?,
        (_, [whole @ (Value::Text(_) | Value::List(_) | Value::Dictionary(_))]) => of_list(name, whole.items()?)?,
        _ => return Err(unknown(name)),
    })
}

fn unknown(name: &str) -> String {
    format!("there is no function `{name}` of these arguments")
}

fn of_list(name: &str, mut items: Vec<Value>) -> Outcome {
    Ok(match name {
        "list" | "tuple" => list(items),
        "set" | "frozenset" => list(set(items).into_values()),
        "len" => Value::Integer(items.len() as i64),
        "reversed" => list(items.into_iter().rev()),
        "enumerate" => list((0..).zip(items).map(|(i, item)| list([Value::Integer(i), item]))),
        "any" => Value::Bool(items.iter().any(Value::is_true)),
        "all" => Value::Bool(items.iter().all(Value::is_true)),
        "sum" => items.iter().try_fold(Value::Integer(0), |sum, item| sum.arithmetic("+", item))?,
        "min" | "max" => {
            let relation = if name == "min" { "<" } else { ">" };
            let better = |best: Value, item: &Value| {
                Ok::<_, String>(if item.compare(relation, &best)? { item.clone() } else { best })
            };
            items.iter().try_fold(items.first().ok_or("the list is empty")?.clone(), better)?
        }
        "sorted" if items.iter().all(|item| matches!(item, Value::Text(_))) => {
            items.sort_by_cached_key(Value::to_string);
            list(items)
        }
        "sorted" => {
            let mut keyed =
                items.into_iter().map(|item| Ok((item.float()?, item))).collect::<Result<Vec<_>, String>>()?;
            keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
            list(keyed.into_iter().map(|entry| entry.1))
        }
        _ => return Err(unknown(name)),
    })
}

pub fn method(receiver: &Value, name: &str, arguments: &[Value], keywords: Vec<(Value, Value)>) -> Outcome {
    use Value::{Bool, Dictionary, Integer, Text};
    Ok(match (receiver, name, arguments) {
        (Text(pattern), "format", _) => braces(pattern, arguments, &Value::dictionary(keywords))?,
        _ if !keywords.is_empty() => return Err(format!("`{name}` takes no keywords here")),
        (Dictionary(_), "get", [key, default @ ..]) => {
            receiver.entry(key).or(default.first().cloned()).unwrap_or(Value::None)
        }
        (Dictionary(_), "keys", []) => list(receiver.items()?),
        (Dictionary(entries), "values", []) => list(entries.iter().map(|entry| entry.1.clone())),
        (Dictionary(entries), "items", []) => list(entries.iter().cloned().map(|(key, value)| list([key, value]))),
        (Value::List(items), "index", [wanted]) => {
            let found = items.iter().position(|item| item.order(wanted).is_some_and(|order| order.is_eq()));
            Integer(found.ok_or_else(|| format!("{} is not in the list", wanted.quoted()))? as i64)
        }
        (Text(text), "split", []) => list(text.split_whitespace()),
        (Text(text), "split", [Text(separator)]) => list(text.split(&**separator)),
        (Text(text), "join", [items]) => joined(&items.items()?, text)?,
        (Text(text), "replace", [Text(old), Text(new)]) => {
            joined(&text.split(&**old).map(Value::from).collect::<Vec<_>>(), new)?
        }
        (Text(text), "startswith", [Text(start)]) => Bool(text.starts_with(&**start)),
        (Text(text), "endswith", [Text(end)]) => Bool(text.ends_with(&**end)),
        (Text(text), "find", [Text(part)]) => {
            Integer(text.find(&**part).map_or(-1, |at| text[..at].chars().count() as i64))
        }
        (Text(text), "lower", []) => text.to_lowercase().as_str().into(),
        (Text(text), "upper", []) => text.to_uppercase().as_str().into(),
        (Text(text), "strip" | "lstrip" | "rstrip", [] | [Text(_)]) => {
            let cut: BTreeSet<_> =
                arguments.iter().flat_map(|cut| cut.to_string().chars().collect::<Vec<_>>()).collect();
            let is_cut = |c: char| if arguments.is_empty() { c.is_whitespace() } else { cut.contains(&c) };
            let text = if name == "rstrip" { text } else { text.trim_start_matches(is_cut) };
            if name == "lstrip" { text } else { text.trim_end_matches(is_cut) }.into()
        }
        _ => return Err(unknown(name)),
    })
}
