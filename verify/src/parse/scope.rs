//! The names that a statement may use: the model's, the built-in ones and the writer's own.

use qddot_algebra::{Expr, Function, Node, Spelling, Symbol};
use qddot_model::EulerLagrange;
use rustc_hash::{FxHashMap, FxHashSet};

use super::identifier::{Identifier, Match};
use crate::read::{Alphabet, Span, Style, tokens_of};
use crate::syntax::{Energy, Form, Id, Role, Syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Found {
    pub name: Id,
    pub marks: u8,
    pub by: Match,
}

type Key = (Spelling, Option<Style>);

#[derive(Default)]
pub(crate) struct Scope {
    exact: FxHashMap<Key, Id>,
    /// By spelling without underscores or variant letters; `None` where two names share one.
    loose: FxHashMap<(String, Option<Style>), Option<Id>>,
    defaults: FxHashMap<Key, Id>,
    pub alphabet: Alphabet,
    /// The model's names, in its order.
    pub own: Vec<Id>,
    /// The writer's names, in the order of definition.
    pub defined: Vec<Id>,
    /// Those defined with their arguments shown, as in `M(q)`.
    pub(super) with_arguments: FxHashSet<Id>,
    /// Those of which only the square was defined.
    pub(super) squares: FxHashSet<Id>,
}

fn flattened(spelling: &Spelling) -> String {
    let plain = |part: &str| match part {
        "ell" => "l".to_owned(),
        _ => ["phi", "theta", "epsilon", "rho"]
            .iter()
            .fold(part.to_owned(), |part, word| part.replace(&format!("var{word}"), word)),
    };
    spelling.subscript.split('_').fold(plain(&spelling.stem), |flat, part| {
        let keeps_apart =
            flat.ends_with(|c: char| c.is_ascii_digit()) && part.starts_with(|c: char| c.is_ascii_digit());
        flat + if keeps_apart { "_" } else { "" } + &plain(part)
    })
}

fn typed(name: &str) -> Option<Identifier> {
    let tokens = tokens_of(name);
    let is_name = tokens.iter().all(|token| token.kind.starts_name() || token.kind.is_attachment());
    Some(Identifier::of(&tokens)).filter(|typed| is_name && typed.marks == 0)
}

impl Scope {
    /// If the work is `typeset`, a symbol's LaTeX goes before any other meaning of the same letters.
    pub fn new(syntax: &mut Syntax, equations: &EulerLagrange, typeset: bool) -> Self {
        let (mut scope, graph) = (Self::default(), syntax.graph());
        let named = scope.add_model(syntax);
        for &(symbol, id) in named.iter().filter(|_| typeset) {
            scope.add_latex(syntax, symbol, id);
        }
        for &(symbol, id) in &named {
            scope.alphabet.add_letters(&graph.name(symbol));
            scope.add(&graph.name(symbol), id);
        }
        scope.add_unit_vectors(syntax);
        scope.add_energies(syntax);
        scope.add_by_coordinate(syntax, equations);
        scope.add_multipliers(syntax, &named);
        for &(symbol, id) in &named {
            scope.add(&graph.latex(symbol), id);
        }
        scope
    }

    /// Gives `name` a meaning, unless it has one.
    fn add(&mut self, name: &str, id: Id) {
        if let Some(typed) = typed(name).filter(|typed| !self.exact.contains_key(&typed.key())) {
            self.insert(&typed, id);
        }
    }

    fn add_latex(&mut self, syntax: &Syntax, symbol: Symbol, id: Id) {
        let (graph, name) = (syntax.graph(), syntax.graph().name(symbol));
        if typed(&graph.latex(symbol)).is_some() {
            return self.add(&graph.latex(symbol), id);
        }
        let rate = |&lower: &Symbol| match graph.node(syntax.model.space.rate_of(lower)) {
            Node::Symbol(rate) if graph.info(rate).name == name => Some(rate),
            _ => syntax.model.states.iter().find(|state| state.symbol == lower).map(|state| state.rate),
        };
        for (marks, symbol) in (0..=2).zip(std::iter::successors(Some(symbol), rate)) {
            self.alphabet.add_glyph(&graph.latex(symbol), &name, marks);
        }
    }

    fn add_unit_vectors(&mut self, syntax: &mut Syntax) {
        for (axis, (letter, name)) in [("i", "x"), ("j", "y"), ("k", "z")].into_iter().enumerate() {
            let entries = (0..3).map(|row| syntax.whole_number(u32::from(row == axis))).collect();
            let Some(unit) = named_column(syntax, &format!("{letter}hat"), entries) else { continue };
            for spelling in [r"\hat{#}", r"\vec{#}", r"\hat{@}", r"\hat{e}_@", r"\vec{e}_@"] {
                self.add_default(&spelling.replace('#', letter).replace('@', name), unit);
            }
        }
    }

    fn add_default(&mut self, name: &str, id: Id) {
        self.defaults.extend(typed(name).map(|typed| (typed.key(), id)));
    }

    pub(super) fn insert(&mut self, typed: &Identifier, id: Id) {
        let key = typed.key();
        let shared = self.loose.entry((flattened(&key.0), key.1)).or_insert(Some(id));
        *shared = shared.filter(|&other| other == id);
        self.exact.insert(key, id);
    }

    pub(super) fn define(&mut self, typed: &Identifier, id: Id) {
        let key = typed.key();
        if self.exact.contains_key(&key) {
            self.loose.remove(&(flattened(&key.0), key.1));
        }
        self.insert(typed, id);
        self.defined.push(id);
    }

    fn add_model(&mut self, syntax: &mut Syntax) -> Vec<(Symbol, Id)> {
        let (model, graph) = (syntax.model, syntax.graph());
        let plain = |symbol: Symbol, role| (symbol, graph.symbol(symbol), role);
        let mut all: Vec<_> =
            model.parameters.iter().map(|parameter| plain(parameter.symbol, Role::Parameter)).collect();
        all.extend(model.positions().into_iter().map(|symbol| plain(symbol, Role::Coordinate)));
        all.extend(model.speeds.iter().enumerate().map(|(i, speed)| (speed.symbol, speed.definition, Role::Speed(i))));
        let signals =
            model.inputs.iter().map(|input| input.symbol).chain(model.states.iter().map(|state| state.symbol));
        all.extend(signals.filter(|&symbol| graph.info(symbol).primes == 0).map(|symbol| plain(symbol, Role::Signal)));
        all.extend(model.multipliers().into_iter().map(|symbol| plain(symbol, Role::Multiplier)));
        all.extend(model.outputs.iter().map(|output| (output.symbol, output.value, Role::Output)));
        all.push(plain(model.time, Role::Time));
        let mut add = |(symbol, value, role)| {
            let id = syntax.known(&graph.name(symbol), value, role);
            self.own.push(id);
            (symbol, id)
        };
        all.into_iter().map(&mut add).collect()
    }

    fn add_energies(&mut self, syntax: &mut Syntax) {
        let (model, graph) = (syntax.model, syntax.graph());
        let energies: [(&[&str], _, _); 4] = [
            (&["T", "K", "KE", "kinetic"], model.kinetic, Energy::Kinetic),
            (&["V", "U", "PE", "potential"], model.potential, Energy::Potential),
            (&["L", "lagrangian"], model.lagrangian, Energy::Lagrangian),
            (&["E"], graph.add(model.kinetic, model.potential), Energy::Total),
        ];
        for (names, value, energy) in energies {
            for name in names {
                let id = syntax.known(name, value, Role::Energy(energy));
                self.add(name, id);
            }
        }
        let dissipation = syntax.known("dissipation", model.dissipation, Role::Output);
        self.add("dissipation", dissipation);
        if model.dissipation != Expr::ZERO {
            ["D", "\\mathcal{D}", "\\mathcal{F}", "\\mathcal{R}"]
                .iter()
                .for_each(|name| self.add_default(name, dissipation));
        }
        let (pi, degree) = (Expr::PI, graph.div(Expr::PI, graph.integer(180)));
        for (name, value) in [("pi", pi), ("deg", degree)] {
            self.add(name, syntax.known(name, value, Role::Constant));
        }
        self.add_default("e", syntax.known("exp(1)", graph.call(Function::Exp, Expr::ONE), Role::Constant));
    }

    /// `Q_x` and `p_x`, and the columns `q`, `Q` and `p`, which also answer to an index: `q_i`.
    fn add_by_coordinate(&mut self, syntax: &mut Syntax, equations: &EulerLagrange) {
        let (model, graph) = (syntax.model, syntax.graph());
        let (mut forces, mut momenta) = (Vec::new(), Vec::new());
        for (i, coordinate) in model.coordinates.iter().enumerate() {
            let (name, latex) = (graph.name(coordinate.symbol), graph.latex(coordinate.symbol));
            let both = [
                ("Q", coordinate.force, Role::Force(i), &mut forces),
                ("p", equations.momenta[i], Role::Momentum, &mut momenta),
            ];
            for (letter, value, role, list) in both {
                let id = syntax.known(&format!("{letter}_{name}"), value, role);
                self.add(&format!("{letter}_{name}"), id);
                self.add(&format!("{letter}_{{{latex}}}"), id);
                self.add_default(&format!("{letter}_{}", i + 1), id);
                list.push(id);
            }
        }
        let positions: Vec<_> =
            self.own.iter().copied().filter(|&id| syntax.role(id) == Some((Role::Coordinate, 0))).collect();
        let stems: FxHashSet<_> =
            positions.iter().filter_map(|&id| Some(typed(syntax.label(id)?)?.key().0.stem)).collect();
        let shared_stem =
            stems.iter().filter(|_| stems.len() == 1 && positions.len() > 1).map(|stem| (stem.as_str(), &positions));
        for (letter, names) in [("q", &positions), ("Q", &forces), ("p", &momenta)].into_iter().chain(shared_stem) {
            let Some(column) = column(syntax, letter, names) else { continue };
            for spelling in ["{}_i", "{}_j", "{}_k", "\\vec{{}}"]
                .into_iter()
                .chain((letter.len() == 1 && letter != "p").then_some("{}"))
            {
                self.add_default(&spelling.replace("{}", letter), column);
            }
        }
    }

    fn add_multipliers(&mut self, syntax: &mut Syntax, named: &[(Symbol, Id)]) {
        let multipliers = syntax.model.multipliers();
        let ids: Vec<_> = named.iter().filter(|(symbol, _)| multipliers.contains(symbol)).map(|&(_, id)| id).collect();
        for (i, &id) in ids.iter().enumerate() {
            self.add(&format!("lambda_{}", i + 1), id);
        }
        if let [only] = ids[..] {
            self.add("lambda", only);
        } else if let Some(column) = column(syntax, "lambda", &ids) {
            self.add_default("\\vec{lambda}", column);
        }
    }

    /// The name that `text` spells, with no word for a derivative in it.
    pub(super) fn plain(&self, syntax: &Syntax, text: &str, style: Option<Style>) -> Option<(Id, Match)> {
        let spelling = Spelling::of(text);
        let flat = flattened(&spelling);
        let firm = |style| {
            let id = self.exact.get(&(spelling.clone(), style)).copied();
            let is_flat = spelling.subscript.is_empty() && flat == spelling.stem && flat.len() > 1;
            let loose = || {
                Some((
                    (*self.loose.get(&(flat.clone(), style))?)?,
                    if is_flat { Match::Flattened } else { Match::Exact },
                ))
            };
            let (id, by) = id.map(|id| (id, Match::Exact)).or_else(loose)?;
            let is_energy = matches!(syntax.role(id), Some((Role::Energy(_), _))) && text.len() <= 2;
            Some((id, if is_energy { Match::Energy } else { by }))
        };
        let default = |style| Some((*self.defaults.get(&(spelling.clone(), style))?, Match::Default));
        match style {
            None => {
                firm(None).or_else(|| Some((firm(Some(Style::Vector))?.0, Match::Default))).or_else(|| default(None))
            }
            Some(Style::Vector) => {
                firm(style).or_else(|| default(style)).or_else(|| firm(None)).or_else(|| default(None))
            }
            Some(_) => firm(style).or_else(|| default(style)),
        }
    }

    pub(super) fn has_exactly(&self, typed: &Identifier) -> bool {
        self.exact.contains_key(&typed.key())
    }

    /// The name that `typed` spells, where `dot` or a leading `d` may stand for a derivative.
    pub(super) fn find(&self, syntax: &Syntax, typed: &Identifier) -> Option<Found> {
        if let Some((name, by)) = self.plain(syntax, &typed.text, typed.style) {
            return Some(Found { name, marks: typed.marks, by });
        }
        typed.as_derivatives().into_iter().find_map(|(text, marks, by)| {
            let (name, base) = self.plain(syntax, &text, typed.style)?;
            let is_constant = matches!(syntax.role(name), Some((Role::Parameter | Role::Constant, _)));
            (!is_constant).then_some(Found { name, marks: typed.marks.saturating_add(marks), by: by.max(base) })
        })
    }
}

fn column(syntax: &mut Syntax, label: &str, names: &[Id]) -> Option<Id> {
    let entries: Option<Vec<_>> = names.iter().map(|&name| syntax.make(Form::Use { name, marks: 0 })).collect();
    named_column(syntax, label, entries.filter(|entries| !entries.is_empty())?)
}

fn named_column(syntax: &mut Syntax, label: &str, entries: Vec<Id>) -> Option<Id> {
    let body = syntax.make(Form::Matrix { columns: 1, entries })?;
    syntax.push(Form::Definition { label: label.into(), body }, Span::default()).ok()
}
