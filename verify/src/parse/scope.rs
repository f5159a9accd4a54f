//! The names that a statement may use. The writer's own depend on where in the file it stands.

use qddot_algebra::Spelling;
use rustc_hash::{FxHashMap, FxHashSet};

use super::identifier::{Identifier, Key, Match};
use crate::read::{Alphabet, Section, Span, Style, Written};
use crate::syntax::{Form, Id, Role, Syntax};

/// How many statements after its use a definition may stand, if it is written in unknown names.
const MOST_AHEAD: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Found {
    pub name: Id,
    pub marks: u8,
    pub by: Match,
}

/// A meaning that the statement at `index` gave.
#[derive(Clone, Copy)]
struct Binding {
    index: usize,
    name: Id,
    reach: Reach,
}

/// Which other sections may use a definition.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// None: it is written in unknown names, and so likely belongs to another problem.
    Section,
    Later,
    /// Earlier ones too, as they may a table of constants.
    File,
}

/// The meanings that the writer gives one name.
#[derive(Default)]
struct History {
    /// In the order of the file.
    bindings: Vec<Binding>,
    /// Stretches in which only a definition of their own section counts: where each starts, and the statement that
    /// is expected to be that definition.
    reserved: Vec<(usize, usize)>,
}

#[derive(Default)]
pub(crate) struct Scope {
    /// The model's names and the built-in ones.
    fixed: FxHashMap<Key, Id>,
    /// Meanings that last only until the writer gives another.
    defaults: FxHashMap<Key, Id>,
    written: FxHashMap<Key, History>,
    /// Meanings that the file implies, each with the statement from which it holds.
    implied: FxHashMap<Key, Vec<(usize, Id)>>,
    /// Names of which only a derivative is defined, with its order.
    rates: FxHashMap<Key, (Id, u8)>,
    /// The names that share a spelling without underscores or variant letters.
    loose: FxHashMap<(String, Option<Style>), Vec<Key>>,
    /// All those spellings, and those of the defaults and the implied names.
    spellings: FxHashSet<String>,
    /// The section of each statement, and the parent of each section.
    sections: Vec<usize>,
    parents: Vec<Option<usize>>,
    varying: FxHashSet<String>,
    unstyled: FxHashSet<String>,
    /// The statement that is being read.
    pub(super) current: usize,
    pub alphabet: Alphabet,
    /// The model's names, in its order.
    pub own: Vec<Id>,
    /// The writer's names, in the order of definition.
    pub defined: Vec<Id>,
    /// Those defined with their arguments shown, as in `M(q)`.
    pub(super) arguments: FxHashMap<Id, Vec<Identifier>>,
    /// Those of which only the square was defined.
    pub(super) squares: FxHashSet<Id>,
    /// Names whose definitions are not in the file, and so are written out wherever they are used.
    pub(super) abbreviations: FxHashSet<Id>,
    /// The labels that name both a scalar and a matrix, with no bold type to tell them apart.
    pub(super) twins: FxHashSet<String>,
}

/// A name without underscores or variant letters.
fn flattened(spelling: &Spelling) -> String {
    let mut flat = String::new();
    for part in std::iter::once(&*spelling.stem).chain(spelling.subscript.split('_')) {
        let keeps_apart =
            flat.ends_with(|c: char| c.is_ascii_digit()) && part.starts_with(|c: char| c.is_ascii_digit());
        flat.extend(keeps_apart.then_some('_'));
        match part {
            "ell" => flat.push('l'),
            _ if part.contains("var") => {
                let plain = |part: String, word: &str| part.replace(&format!("var{word}"), word);
                flat += &["phi", "theta", "epsilon", "rho"].into_iter().fold(part.to_owned(), plain);
            }
            _ => flat += part,
        }
    }
    flat
}

impl Scope {
    /// A spelling of exp(1) that is no writer's.
    pub(super) const EULER: &str = "exponentialbase";

    /// Starts on a file, in which the names labelled `varying` change with time, and the `unstyled` ones are
    /// written somewhere in ordinary type.
    pub(super) fn enter(
        &mut self,
        statements: &[Written],
        sections: &[Section],
        varying: FxHashSet<String>,
        unstyled: FxHashSet<String>,
    ) {
        self.sections = statements.iter().map(|written| written.context.section).collect();
        self.parents = sections.iter().map(|section| section.parent).collect();
        (self.varying, self.unstyled) = (varying, unstyled);
    }

    pub(super) fn varies(&self, label: &str) -> bool {
        self.varying.contains(label)
    }

    /// Gives `name` a meaning, unless it has one.
    pub(super) fn add(&mut self, name: &str, id: Id) {
        if let Some(identifier) = Identifier::parse(name).filter(|it| !self.fixed.contains_key(&it.key())) {
            self.insert(&identifier, id);
        }
    }

    pub(super) fn add_default(&mut self, name: &str, id: Id) {
        if let Some(key) = Identifier::parse(name).map(|identifier| identifier.key()) {
            self.spellings.insert(flattened(&key.0));
            self.defaults.insert(key, id);
        }
    }

    pub(super) fn insert(&mut self, identifier: &Identifier, id: Id) {
        let key = self.spelt_loosely(identifier);
        self.fixed.insert(key, id);
    }

    fn spelt_loosely(&mut self, identifier: &Identifier) -> Key {
        let key = identifier.key();
        self.spellings.insert(flattened(&key.0));
        let keys = self.loose.entry((flattened(&key.0), key.1)).or_default();
        keys.extend((!keys.contains(&key)).then(|| key.clone()));
        key
    }

    pub(super) fn define(&mut self, identifier: &Identifier, name: Id, reach: Reach) {
        let (key, index) = (self.spelt_loosely(identifier), self.current);
        let bindings = &mut self.written.entry(key).or_default().bindings;
        bindings.insert(bindings.partition_point(|binding| binding.index <= index), Binding { index, name, reach });
    }

    pub(super) fn define_rate(&mut self, identifier: &Identifier, marks: u8, name: Id) {
        self.rates.insert(identifier.key(), (name, marks));
    }

    pub(super) fn imply(&mut self, identifier: &Identifier, name: Id) {
        self.spellings.insert(flattened(&identifier.key().0));
        let meanings = self.implied.entry(identifier.key()).or_default();
        meanings.insert(meanings.partition_point(|&(index, _)| index <= self.current), (self.current, name));
    }

    pub(super) fn abbreviation(
        &mut self,
        syntax: &mut Syntax,
        identifier: &Identifier,
        body: Id,
    ) -> Result<Id, String> {
        let name = syntax.push(Form::Definition { label: identifier.label().into(), body }, Span::default())?;
        self.abbreviations.insert(name);
        Ok(name)
    }

    /// From the statement `from` to the end of its section, `identifier` waits for the statement at `index`.
    pub(super) fn reserve(&mut self, identifier: &Identifier, from: usize, index: usize) {
        self.written.entry(identifier.key()).or_default().reserved.push((from, index));
    }

    /// Gives the built-in meanings back to the names whose definitions could not be read. A bare `e` that the writer
    /// has equated to anything is not exp(1).
    pub(super) fn restore_defaults(&mut self) {
        for (key, history) in &mut self.written {
            if key.0.stem != "e" && (self.defaults.contains_key(key) || self.fixed.contains_key(key)) {
                history.reserved.clear();
            }
        }
    }

    fn section_of(&self, index: usize) -> usize {
        self.sections.get(index).copied().unwrap_or_default()
    }

    /// Whether the section of the statement at `outer` is, or holds, that of the one at `inner`.
    fn encloses(&self, outer: usize, inner: usize) -> bool {
        let mut around = std::iter::successors(Some(self.section_of(inner)), |&section| *self.parents.get(section)?);
        around.any(|section| section == self.section_of(outer))
    }

    /// The writer's meaning of `key` here, and whether the name is kept from any other.
    fn binding(&self, key: &Key) -> (Option<Binding>, bool) {
        let Some(History { bindings, reserved }) = self.written.get(key) else { return (None, false) };
        let (earlier, later) = bindings.split_at(bindings.partition_point(|binding| binding.index <= self.current));
        let reserved = reserved[..reserved.partition_point(|&(from, _)| from <= self.current)]
            .last()
            .filter(|(_, index)| *index != self.current && self.section_of(*index) == self.section_of(self.current));
        let is_near = |index| self.encloses(index, self.current) || self.encloses(self.current, index);
        let reaches =
            |binding: &&Binding| binding.reach != Reach::Section || self.encloses(binding.index, self.current);
        let found = match (earlier.iter().rev().take(64).find(reaches), reserved) {
            (Some(last), Some(&(from, _))) if last.index >= from || self.encloses(last.index, self.current) => {
                Some(last)
            }
            (Some(last), None) => Some(last),
            (_, Some(_)) => later.first().filter(|next| self.section_of(next.index) == self.section_of(self.current)),
            (None, None) => later.first().filter(|next| {
                !self.fixed.contains_key(key)
                    && (is_near(next.index) || next.reach == Reach::File && !self.defaults.contains_key(key))
            }),
        };
        // A formula in unknown names further on is more likely a result than a definition.
        let is_result = |next: &Binding| next.reach == Reach::Section && next.index > self.current + MOST_AHEAD;
        (found.copied().filter(|found| !is_result(found)), reserved.is_some())
    }

    /// The writer's meaning of `identifier`, and whether it holds for this section. If not, this may give another.
    pub(super) fn written(&self, identifier: &Identifier) -> Option<(Id, bool)> {
        self.binding(&identifier.key()).0.map(|binding| (binding.name, self.encloses(binding.index, self.current)))
    }

    /// The meaning of `identifier` before the writer gives it any.
    pub(super) fn built_in(&self, syntax: &Syntax, identifier: &Identifier) -> Option<(Id, Match)> {
        let key = identifier.key();
        let unbolded = (key.0.clone(), key.1.filter(|&style| style != Style::Vector));
        let fixed = self.fixed.get(&key).or_else(|| self.fixed.get(&unbolded));
        let fixed = fixed.map(|&id| (id, firmness(syntax, id, &identifier.text, Match::Exact)));
        fixed.or_else(|| Some((*self.defaults.get(&key)?, Match::Default)))
    }

    fn firm(&self, key: &Key) -> Option<Id> {
        match self.binding(key) {
            (Some(binding), _) => Some(binding.name),
            (None, reserved) => self.fixed.get(key).copied().filter(|_| !reserved),
        }
    }

    pub(super) fn is_reserved(&self, text: &str, style: Option<Style>) -> bool {
        self.binding(&(Spelling::of(text), style)).1
    }

    /// The name that `text` spells, with no word for a derivative in it.
    pub(super) fn plain(&self, syntax: &Syntax, text: &str, style: Option<Style>) -> Option<(Id, Match)> {
        let spelling = Spelling::of(text);
        let flat = flattened(&spelling);
        // Splitting a run of letters asks after many spellings, and most mean nothing.
        if !self.spellings.contains(&flat) {
            return None;
        }
        let firm = |style| {
            let is_flat = spelling.subscript.is_empty() && flat == spelling.stem && flat.len() > 1;
            let loose = || {
                let mut names = self.loose.get(&(flat.clone(), style))?.iter().filter_map(|key| self.firm(key));
                let first = names.next()?;
                names
                    .all(|name| name == first)
                    .then_some((first, if is_flat { Match::Flattened } else { Match::Exact }))
            };
            let (id, by) = self.firm(&(spelling.clone(), style)).map(|id| (id, Match::Exact)).or_else(loose)?;
            Some((id, firmness(syntax, id, text, by)))
        };
        let default = |style| {
            let key = (spelling.clone(), style);
            let implied = self.implied.get(&key).and_then(|meanings| {
                meanings.get(meanings.partition_point(|&(index, _)| index <= self.current).saturating_sub(1))
            });
            let name = implied.map(|(_, name)| name).or_else(|| self.defaults.get(&key))?;
            (!self.binding(&key).1).then_some((*name, Match::Default))
        };
        match style {
            None => {
                firm(None).or_else(|| Some((firm(Some(Style::Vector))?.0, Match::Default))).or_else(|| default(None))
            }
            Some(Style::Vector) if self.is_reserved(text, style) => firm(style),
            Some(Style::Vector) => {
                // Whoever writes both **r** and r means two things. An input is often bold beside a state vector.
                let is_same = |&(name, by): &(Id, Match)| {
                    let label = Identifier { text: text.into(), ..Identifier::default() }.label();
                    syntax.scalar(name).is_none()
                        || matches!(syntax.role(name), Some((Role::Signal | Role::Force(_), _)))
                        || by != Match::Energy && !self.unstyled.contains(&label)
                };
                firm(style).or_else(|| default(style)).or_else(|| firm(None).filter(is_same)).or_else(|| default(None))
            }
            Some(_) => firm(style).or_else(|| default(style)),
        }
    }

    pub(super) fn has_exactly(&self, identifier: &Identifier) -> bool {
        self.firm(&identifier.key()).is_some()
    }

    /// The name that `identifier` spells, where `dot` or a leading `d` may stand for a derivative.
    pub(super) fn find(&self, syntax: &Syntax, identifier: &Identifier) -> Option<Found> {
        let Identifier { text, marks, style } = identifier;
        if let Some((name, by)) = self.plain(syntax, text, *style) {
            return Some(Found { name, marks: *marks, by });
        }
        let derivative = identifier.as_derivatives().into_iter().find_map(|(text, more, by)| {
            let (name, base) = self.plain(syntax, &text, *style)?;
            let is_constant = matches!(syntax.role(name), Some((Role::Parameter | Role::Constant, _)));
            (!is_constant).then_some(Found { name, marks: marks.saturating_add(more), by: by.max(base) })
        });
        derivative.or_else(|| {
            let (base, marks) = (!self.rates.is_empty()).then(|| identifier.undotted())?;
            let &(name, order) = self.rates.get(&base.key())?;
            Some(Found { name, marks: marks.checked_sub(order)?, by: Match::Exact })
        })
    }

    /// The name that `text` spells in any of its ways, with its dots: `theta1_dot`.
    pub fn lookup(&self, syntax: &Syntax, text: &str) -> Option<(Id, u8)> {
        let identifier = Identifier { text: text.into(), ..Identifier::default() };
        self.find(syntax, &identifier).map(|found| (found.name, found.marks))
    }
}

fn firmness(syntax: &Syntax, name: Id, text: &str, otherwise: Match) -> Match {
    let is_energy = matches!(syntax.role(name), Some((Role::Energy(_), _))) && text.len() <= 2;
    if is_energy { Match::Energy } else { otherwise }
}
