//! Which of a document's statements about its energies are the ones to take.
//!
//! A derivation states an energy several times, from `T = ½mv²` to its final form. The one that is taken has the
//! coordinates that the equations of motion have, and the fewest names that those lack.

use qddot_algebra::{Budget, Expr, Formula, Simplifier, Spelling, Symbol};
use rustc_hash::FxHashSet;

use super::file::ModelFile;
use crate::code::energy_named;
use crate::parse::Entry;
use crate::read::{Relation, Span, listed};
use crate::syntax::{Energy, Form, Id, Names, Role, Syntax};

/// A formula that is longer than this as the writer has it is simplified.
const LONGEST_FORMULA: usize = 400;

#[derive(Clone)]
struct Stated {
    energy: Energy,
    formula: Id,
    value: Expr,
    span: Span,
    /// The names with dots on them.
    moving: Vec<String>,
    names: Vec<String>,
}

/// Each formula that is said to be an energy, with that energy and the statement.
fn formulas<'a>(syntax: &'a Syntax, entries: &'a [Entry]) -> impl Iterator<Item = (Energy, Id, Span)> + 'a {
    entries.iter().filter_map(|entry| Some((entry.statement.as_ref()?, entry))).flat_map(
        move |(statement, &Entry { span, ref context, .. })| {
            // A macro from another file, or any name with an L, is the Lagrangian where the text says so.
            let by_prose = move |label: &str| {
                let is_said = label.starts_with('L')
                    && !label.contains('_')
                    && context.before.to_lowercase().contains("lagrangian");
                is_said.then_some(Energy::Lagrangian)
            };
            let named = move |id: Id| match (syntax.role(id), syntax.form(id)) {
                (Some((Role::Energy(energy), 0)), _) => Some(energy),
                (None, Form::Use { marks: 0, .. } | Form::Definition { .. }) => {
                    energy_named(syntax.label(id)?).or_else(|| by_prose(syntax.label(id)?))
                }
                _ => None,
            };
            let defined = statement.defines.and_then(|name| Some((named(name)?, syntax.form(name).operands().next()?)));
            let links = statement.links.iter().filter(|link| link.relation == Relation::Equal);
            defined
                .into_iter()
                .chain(links.filter_map(move |link| Some((named(link.left)?, link.right))))
                .map(move |(energy, id)| (energy, id, span))
        },
    )
}

/// The names in the energies that are constants although they do not read as free: the `L` of `m L² θ'²`, and one
/// that is given a number, with that number.
pub(super) fn constants(syntax: &Syntax, entries: &[Entry]) -> Vec<(String, Option<String>)> {
    let mut constants = Vec::new();
    let is_energy = |id: &Id| matches!(syntax.role(*id), Some((Role::Energy(_), 0)));
    for id in syntax.reach(formulas(syntax, entries).map(|(_, id, _)| id), true) {
        match syntax.form(id) {
            Form::Power(base, _) if is_energy(base) => {
                constants.extend(syntax.label(*base).map(|label| (label.to_owned(), None)))
            }
            Form::Product(factors) if factors.iter().any(|&factor| syntax.has_free_name(factor)) => {
                constants.extend(
                    factors
                        .iter()
                        .filter(|id| is_energy(id))
                        .filter_map(|&id| Some((syntax.label(id)?.to_owned(), None))),
                );
            }
            Form::Definition { label, body } if syntax.span(id) != Span::default() && energy_named(label).is_none() => {
                let is_number = syntax.scalar(*body).is_some_and(|value| syntax.graph().as_number(value).is_some());
                constants.extend(is_number.then(|| (label.to_string(), syntax.print(*body, &[], Names::WrittenOut))));
            }
            _ => {}
        }
    }
    constants.sort();
    constants.dedup_by(|a, b| a.0 == b.0);
    constants
}

struct Chooser<'a, 'm> {
    syntax: &'a Syntax<'m>,
    stated: Vec<Stated>,
    /// The names with two dots on them anywhere, and all the names in the statements that have those.
    accelerated: FxHashSet<String>,
    in_equations: FxHashSet<String>,
    data: &'a [(String, Option<String>)],
}

/// The models that the document may mean, the likeliest first. `data` are the values that it gives.
pub(super) fn models(syntax: &Syntax, entries: &[Entry], data: &[(String, Option<String>)]) -> Vec<ModelFile> {
    let mut chooser = Chooser {
        syntax,
        stated: Vec::new(),
        accelerated: FxHashSet::default(),
        in_equations: FxHashSet::default(),
        data,
    };
    chooser.stated =
        formulas(syntax, entries).filter_map(|(energy, formula, span)| chooser.stated(energy, formula, span)).collect();
    for link in entries.iter().filter_map(|entry| entry.statement.as_ref()).flat_map(|statement| &statement.links) {
        let sides = link
            .sides()
            .map(|side| if syntax.differentiates_built_in(side) { &[] } else { syntax.value(side).entries() })
            .concat();
        let accelerated = chooser.names(&sides, |primes| primes == 2);
        if !accelerated.is_empty() {
            chooser.in_equations.extend(chooser.names(&sides, |_| true));
            chooser.accelerated.extend(accelerated);
        }
    }
    let has_potential = formulas(syntax, entries).any(|(energy, ..)| energy == Energy::Potential);
    chooser.models(has_potential)
}

impl Chooser<'_, '_> {
    fn symbols(&self, values: &[Expr]) -> Vec<Symbol> {
        let mut symbols = self.syntax.graph().symbols_in(values);
        symbols.retain(|&symbol| symbol != self.syntax.model.time);
        symbols.sort_by_key(|symbol| symbol.index());
        symbols
    }

    /// The names in `values` that have such a number of primes, without the primes.
    fn names(&self, values: &[Expr], has: impl Fn(usize) -> bool) -> Vec<String> {
        let infos = self.symbols(values).into_iter().map(|symbol| self.syntax.graph().info(symbol));
        let mut seen = FxHashSet::default();
        infos
            .filter(|info| has(info.primes as usize))
            .map(|info| info.name.to_string())
            .filter(|name| seen.insert(name.clone()))
            .collect()
    }

    /// `formula` as an energy, if it is written out.
    fn stated(&self, energy: Energy, formula: Id, span: Span) -> Option<Stated> {
        let value = self.syntax.scalar(formula)?;
        let is_built_in = |id: &Id| {
            matches!(self.syntax.form(*id), Form::Known { role: Role::Energy(_) | Role::Momentum | Role::Force(_), .. })
        };
        let moving = self.names(&[value], |primes| primes == 1);
        let is_sound =
            self.names(&[value], |primes| primes > 1).is_empty() && moving.is_empty() == (energy == Energy::Potential);
        let built_in: Vec<_> = self.syntax.reach([formula], true).into_iter().filter(is_built_in).collect();
        // The potential is 0 in the stand-in, so `L = ½ m r'² − U` gives the kinetic energy.
        let has_potential = |&id: &Id| self.syntax.role(id) == Some((Role::Energy(Energy::Potential), 0));
        let is_written_out = built_in.is_empty() || energy == Energy::Lagrangian && built_in.iter().all(has_potential);
        let energy = if built_in.is_empty() { energy } else { Energy::Kinetic };
        (is_sound && is_written_out).then(|| Stated {
            energy,
            formula,
            value,
            span,
            moving,
            names: self.names(&[value], |_| true),
        })
    }

    /// How far `stated` is from what the equations of motion are written in.
    fn strangeness(&self, stated: &Stated) -> (usize, usize) {
        let lacking = self.accelerated.iter().filter(|name| !stated.moving.contains(name)).count();
        let strangers = stated
            .names
            .iter()
            .filter(|name| !self.in_equations.is_empty() && !self.in_equations.contains(*name))
            .count();
        (if stated.energy == Energy::Potential { 0 } else { lacking }, strangers)
    }

    fn of(&self, energy: Energy) -> impl Iterator<Item = &Stated> {
        self.stated.iter().filter(move |stated| stated.energy == energy)
    }

    /// The potential energy that goes with `kinetic`: in its coordinates, and the nearest to it among equals.
    fn potential(&self, kinetic: &Stated) -> Option<&Stated> {
        let is_partner = |stated: &&Stated| {
            stated.value == Expr::ZERO || stated.names.iter().any(|name| kinetic.moving.contains(name))
        };
        let is_moving = |name: &&String| {
            self.stated.iter().any(|other| other.moving.contains(name)) && !kinetic.moving.contains(name)
        };
        self.of(Energy::Potential).filter(is_partner).min_by_key(|stated| {
            let distance = stated.span.range().start.abs_diff(kinetic.span.range().start);
            (
                stated.names.iter().filter(is_moving).count(),
                stated.value == Expr::ZERO,
                self.strangeness(stated),
                distance,
            )
        })
    }

    fn models(&self, has_potential: bool) -> Vec<ModelFile> {
        let graph = self.syntax.graph();
        // With no equations of motion to go by, the fewest coordinates are the generalized ones.
        let rank = |stated: &&Stated| {
            (
                self.strangeness(stated),
                self.potential(stated).is_none(),
                if self.accelerated.is_empty() { stated.moving.len() } else { 0 },
            )
        };
        let kinetic = self.of(Energy::Kinetic).min_by_key(rank);
        let lagrangian = self.of(Energy::Lagrangian).min_by_key(|stated| self.strangeness(stated));
        let mut files = Vec::new();
        let is_final = |kinetic: &&Stated| {
            lagrangian.is_none_or(|lagrangian| {
                lagrangian.moving == kinetic.moving || self.strangeness(kinetic) < self.strangeness(lagrangian)
            })
        };
        let pair = kinetic.filter(is_final).and_then(|kinetic| Some((kinetic, self.potential(kinetic)?)));
        // An energy with a name that the Lagrangian has no use for is not yet written out, as `V = m g h` is not.
        let is_written_out = |stated: &Stated| {
            lagrangian.is_none_or(|lagrangian| {
                stated.names.iter().all(|name| lagrangian.names.contains(name) || self.in_equations.contains(name))
            })
        };
        if let Some((kinetic, potential)) =
            pair.filter(|(kinetic, potential)| is_written_out(kinetic) && is_written_out(potential))
        {
            let written = [kinetic, potential].map(|stated| self.written(stated));
            let simplified = [kinetic, potential].map(|stated| self.text(stated.value));
            files.extend(
                [written, simplified].into_iter().filter_map(|[t, v]| Some(self.file(t?, v?, &[kinetic, potential]))),
            );
        }
        if let Some(lagrangian) = lagrangian {
            let rates = self.symbols(&[lagrangian.value]).into_iter().filter(|&symbol| graph.info(symbol).primes > 0);
            let at_rest: Vec<_> = rates.map(|rate| (rate, Expr::ZERO)).collect();
            let rest = graph.neg(graph.substitute(&[lagrangian.value], &at_rest)[0]);
            // On a turning frame the kinetic energy has terms with no rate, which only the writer's T or V can show.
            let by_kinetic = kinetic
                .map(|kinetic| graph.sub(kinetic.value, lagrangian.value))
                .filter(|&potential| self.is_static(potential, &at_rest));
            let by_potential = self
                .potential(lagrangian)
                .filter(|potential| is_written_out(potential))
                .map(|potential| potential.value);
            let potential = by_kinetic.or(by_potential).unwrap_or(rest);
            let both = self.text(graph.add(lagrangian.value, potential)).zip(self.text(potential));
            files.extend(both.map(|(kinetic, potential)| self.file(kinetic, potential, &[lagrangian])));
        } else if let Some(kinetic) = kinetic.filter(|_| !has_potential) {
            files.extend(self.text(kinetic.value).map(|text| self.file(text, "0".into(), &[kinetic])));
        }
        files
    }

    fn is_static(&self, value: Expr, at_rest: &[(Symbol, Expr)]) -> bool {
        let graph = self.syntax.graph();
        let change = graph.sub(value, graph.substitute(&[value], at_rest)[0]);
        self.names(&[value], |primes| primes > 0)
            .iter()
            .all(|name| at_rest.iter().any(|&(rate, _)| *graph.info(rate).name == **name))
            && Simplifier::new(graph, Budget::default()).is_zero(change).unwrap_or(false)
    }

    fn written(&self, stated: &Stated) -> Option<String> {
        let has_energy = self
            .syntax
            .reach([stated.formula], true)
            .iter()
            .any(|&id| matches!(self.syntax.role(id), Some((Role::Energy(_), _))));
        self.syntax
            .print(stated.formula, &[], Names::WrittenOut)
            .filter(|text| text.len() <= LONGEST_FORMULA && !has_energy)
    }

    fn text(&self, value: Expr) -> Option<String> {
        let graph = self.syntax.graph();
        let formula: Option<Formula> = Simplifier::new(graph, Budget::default()).tidy(value).ok();
        Some(formula.or_else(|| graph.formula(value))?.text(graph))
    }

    fn file(&self, kinetic: String, potential: String, sources: &[&Stated]) -> ModelFile {
        // A name may cancel from the value and still stand in the writer's formula.
        let nodes = self.syntax.reach(sources.iter().map(|stated| stated.formula), true);
        let leaves = nodes
            .into_iter()
            .filter(|&id| matches!(self.syntax.form(id), Form::Known { .. }))
            .filter_map(|id| self.syntax.scalar(id));
        let symbols =
            self.symbols(&leaves.collect::<Vec<_>>()).into_iter().map(|symbol| self.syntax.graph().info(symbol));
        // A mass that some `dm` has made seem to vary is a parameter still.
        let is_customary = |name: &str| {
            listed("m M l L g k I J R", &Spelling::of(name).stem) && !sources[0].moving.iter().any(|it| it == name)
        };
        let (constants, variables): (Vec<_>, Vec<_>) =
            symbols.partition(|info| info.constant || is_customary(&info.name));
        let (coordinates, inputs) =
            variables.iter().map(|info| info.name.to_string()).partition(|name| sources[0].moving.contains(name));
        let valued = |name: String| {
            let value = self.data.iter().find(|(other, _)| *other == name).and_then(|(_, value)| value.clone());
            (name, value)
        };
        let parameters = constants.iter().map(|info| valued(info.name.to_string())).collect();
        let sources = sources.iter().map(|stated| stated.span).collect();
        ModelFile { coordinates, parameters, inputs, kinetic, potential, forces: Vec::new(), sources }
    }
}
