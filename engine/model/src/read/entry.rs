//! A TOML value with its key and place, read as one of the things that a model file holds.

use qddot_algebra::parse_decimal;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::draft::{Name, VectorDraft};
use super::expression::{Indices, Syntax, Text, normalize};
use crate::{Diagnostic, Place, Source};

#[derive(Clone)]
pub struct Entry<'a> {
    pub key: Name,
    pub value: &'a DeValue<'a>,
    pub place: Place,
    pub indices: Indices,
    /// The byte at which the repeat starts that it is in.
    pub position: Option<usize>,
}

/// A table whose keys are all known. At the top of a file, a key stands again for each part of a repeat that has it.
pub struct Fields<'a>(Vec<Entry<'a>>);

impl<'a> Fields<'a> {
    pub fn new(entries: Vec<Entry<'a>>, known: &[&str]) -> Result<Self, Diagnostic> {
        match entries.iter().find(|entry| !known.contains(&entry.key.text.as_str())) {
            None => Ok(Self(entries)),
            Some(Entry { key, .. }) => Err(unknown_key(key, known)),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Entry<'a>> {
        self.0.iter().find(|entry| entry.key.text == key)
    }

    pub fn into_entries(self) -> Vec<Entry<'a>> {
        self.0
    }

    pub fn all(&self, key: &str) -> impl Iterator<Item = &Entry<'a>> {
        self.0.iter().filter(move |entry| entry.key.text == key)
    }

    /// The elements of the array at `key`, or the one value there.
    pub fn list(&self, key: &str) -> Vec<Entry<'a>> {
        self.get(key).map_or_else(Vec::new, |entry| entry.elements().unwrap_or_else(|| vec![entry.clone()]))
    }

    /// What `reader` makes of the entry at `key`, if there is one.
    pub fn read<T>(
        &self,
        key: &str,
        reader: impl FnOnce(&Entry<'a>) -> Result<T, Diagnostic>,
    ) -> Result<Option<T>, Diagnostic> {
        self.get(key).map(reader).transpose()
    }

    /// What `reader` makes of each entry in the table at `key`.
    pub fn read_each<T>(
        &self,
        key: &str,
        reader: impl FnMut(&Entry<'a>) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        self.members(key, Entry::entries)?.iter().map(reader).collect()
    }

    /// What `open` finds in the tables at `key`, in the file's order. A repeat's parts stand where the repeat starts.
    pub fn members(
        &self,
        key: &str,
        open: impl Fn(&Entry<'a>) -> Result<Vec<Entry<'a>>, Diagnostic>,
    ) -> Result<Vec<Entry<'a>>, Diagnostic> {
        let mut members = self.all(key).map(open).collect::<Result<Vec<_>, _>>()?.concat();
        if members.iter().any(|member| member.position.is_some()) {
            members.sort_by_key(|member| member.position.unwrap_or(member.key.place.span.start));
        }
        Ok(members)
    }
}

/// Keys, each with the words that textbooks and other programs have for it.
const SYNONYMS: [(&str, &[&str]); 11] = [
    ("origin", &["position", "pos", "location", "translation", "offset"]),
    ("at", &["position", "pos", "location", "offset"]),
    ("rotation", &["angle", "orientation"]),
    ("center", &["com", "cg", "center_of_mass"]),
    ("bodies", &["body", "links", "masses", "particles"]),
    ("loads", &["forces", "torques", "springs", "dampers"]),
    ("parameters", &["params", "constants"]),
    ("coordinates", &["coords", "variables"]),
    ("kinetic", &["T", "K", "KE"]),
    ("potential", &["V", "U", "PE"]),
    ("lagrangian", &["L"]),
];

fn unknown_key(Name { text, place }: &Name, known: &[&str]) -> Diagnostic {
    let error = place.error(format!("unknown key `{text}`"));
    match SYNONYMS.iter().find(|(key, words)| known.contains(key) && words.contains(&text.as_str())) {
        Some((key, _)) => error.help(format!("did you mean `{key}`?")),
        None if text == "gravity" => error.help("it goes at the top of the file, above the first `[heading]`"),
        None => error.suggest(text, known.to_vec(), &format!("the keys here are `{}`", known.join("`, `"))),
    }
}

/// LaTeX that TOML takes for an escape and a shorter name: `\theta` is a tab and `heta`.
const LOOK_LIKE_ESCAPES: [&str; 5] = [r"\frac", r"\theta", r"\tau", r"\beta", r"\rho"];

/// The entries of `table`, in the file's order.
pub fn entries<'a>(source: &Source, table: &'a DeTable<'a>, indices: &Indices) -> Vec<Entry<'a>> {
    let entry = |(key, value): (&Spanned<std::borrow::Cow<str>>, &'a Spanned<DeValue<'a>>)| Entry {
        key: Name { text: normalize(key.get_ref()), place: source.place(key.span()) },
        value: value.get_ref(),
        place: source.place(value.span()),
        indices: indices.clone(),
        position: None,
    };
    table.iter().map(entry).collect()
}

impl<'a> Entry<'a> {
    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = self.value.type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.place.error(format!("`{}` cannot be {article} {found}", self.key.text)).help(format!("it takes {what}"))
    }

    /// The error for a table without `key`.
    pub fn missing(&self, key: &str, example: &str) -> Diagnostic {
        self.key.place.error(format!("`{}` has no `{key}`", self.key.text)).help(format!("add `{example}`"))
    }

    /// The same entry in another part.
    pub fn with(&self, indices: &Indices, position: Option<usize>) -> Self {
        Self { indices: indices.clone(), position, ..self.clone() }
    }

    /// The entries of a table whose keys are names, with the indices put into those.
    pub fn entries(&self) -> Result<Vec<Self>, Diagnostic> {
        let mut entries = self.unstamped_entries()?;
        for Self { key, .. } in &mut entries {
            key.text = self.indices.name(&key.text, &key.place)?;
        }
        Ok(entries)
    }

    pub fn unstamped_entries(&self) -> Result<Vec<Self>, Diagnostic> {
        let table = self.value.as_table().ok_or_else(|| self.expected("a table"))?;
        self.indices.charge(table.keys().map(|key| key.get_ref().len()).sum(), &self.key.place)?;
        let entries = entries(&self.place.source, table, &self.indices).into_iter();
        Ok(entries.map(|entry| Self { position: self.position, ..entry }).collect())
    }

    pub fn fields(&self, known: &[&str]) -> Result<Fields<'a>, Diagnostic> {
        Fields::new(self.unstamped_entries()?, known)
    }

    /// The elements, if this is an array.
    pub fn elements(&self) -> Option<Vec<Self>> {
        let element = |value: &'a Spanned<DeValue<'a>>| Self {
            value: value.get_ref(),
            place: self.place.source.place(value.span()),
            ..self.clone()
        };
        Some(self.value.as_array()?.iter().map(element).collect())
    }

    pub fn boolean(&self) -> Result<bool, Diagnostic> {
        self.value.as_bool().ok_or_else(|| self.expected("`true` or `false`"))
    }

    pub fn text(&self) -> Result<Text, Diagnostic> {
        let content = self.value.as_str().ok_or_else(|| self.expected("text in quotes"))?;
        let quoted = self.place.text();
        self.indices.charge(quoted.len(), &self.place)?;
        let quote = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") { 3 } else { 1 };
        let (start, end) = (self.place.span.start + quote, self.place.span.end - quote);
        let verbatim = quoted[quote..quoted.len() - quote].ends_with(content);
        let span = if verbatim { end - content.len()..end } else { start..end };
        Ok(Text { content: content.into(), place: self.place.source.place(span) })
    }

    pub fn name(&self) -> Result<Name, Diagnostic> {
        let Text { content, place } = self.text()?;
        Ok(Name { text: self.indices.name(&normalize(content.trim()), &place)?, place })
    }

    /// `part` of its text, as an expression.
    pub fn parse_part(&self, part: &str) -> Result<Syntax, Diagnostic> {
        self.indices.parse(&Text { content: part.into(), place: self.place.clone() })
    }

    pub fn expression(&self) -> Result<Syntax, Diagnostic> {
        self.indices.charge(if self.value.is_str() { 0 } else { self.place.span.len() }, &self.place)?;
        let digits = match self.value {
            DeValue::String(_)
                if let Some(word) = LOOK_LIKE_ESCAPES.iter().find(|&word| self.place.text().contains(word)) =>
            {
                let error = self.place.error(format!("`{word}` has no meaning in an expression"));
                return Err(error.help("write plain text, such as `sin(theta)/2`, not LaTeX"));
            }
            DeValue::String(_) => return self.indices.parse(&self.text()?),
            DeValue::Float(float) => float.as_str(),
            DeValue::Integer(integer) if integer.radix() == 10 => integer.as_str(),
            DeValue::Integer(_) => {
                return Err(self.place.error("this number is not in base 10").help("write a decimal"));
            }
            _ => return Err(self.expected("a number, or an expression in quotes")),
        };
        let not_finite = || self.place.error(format!("`{}` is not a finite number", self.key.text)).help("give it one");
        Ok(Syntax::number(parse_decimal(digits).ok_or_else(not_finite)?, &self.place))
    }

    pub fn vector(&self) -> Result<VectorDraft, Diagnostic> {
        match self.elements() {
            None => self.expression().map(VectorDraft::Expression),
            Some(elements) if (2..=3).contains(&elements.len()) => {
                let components = elements.iter().map(Entry::expression).collect::<Result<_, _>>()?;
                Ok(VectorDraft::Components(components, self.place.clone()))
            }
            Some(elements) => {
                let message = format!("`{}` has {} components", self.key.text, elements.len());
                Err(self.place.error(message).help("a vector has two or three"))
            }
        }
    }

    /// The comment that follows the value on its line.
    pub fn comment(&self) -> String {
        let after = self.place.source.text()[self.place.span.end..].trim_start_matches([' ', '\t']);
        after.strip_prefix('#').and_then(|comment| comment.lines().next()).unwrap_or_default().trim().into()
    }
}
