//! What can be said against energies with no model to compare them with.

use fastrand::Rng;
use qddot_algebra::{Expr, Function, Spelling, Tape, Values};
use qddot_model::Equations;

use crate::parse::Entry;
use crate::read::Span;
use crate::syntax::{Form, Id, Role, Syntax};

/// How many sets of parameters are tried, and how many states for each.
const TRIALS: usize = 16;

/// A statement that is wrong whatever the mechanism.
pub(crate) struct Objection {
    pub statement: Span,
    pub mark: Span,
    pub headline: String,
    pub label: &'static str,
}

/// The objections to the statements at `sources`, of which the first holds the kinetic energy.
pub(crate) fn check(syntax: &Syntax, entries: &[Entry], sources: &[Span]) -> Vec<Objection> {
    let mut objections = Vec::new();
    if is_indefinite(syntax.model) {
        let headline = "this kinetic energy is negative for some motions, whatever the parameters".into();
        objections.push(Objection {
            statement: sources[0],
            mark: sources[0],
            headline,
            label: "check its signs and its cross terms",
        });
    }
    let units = Units::new(syntax);
    for entry in entries.iter().filter(|entry| sources.contains(&entry.span)) {
        let links = entry.statement.iter().flat_map(|statement| &statement.links);
        let energies = links.filter(|link| matches!(syntax.role(link.left), Some((Role::Energy(_), 0))));
        if let Some(term) = energies.filter_map(|link| units.misfit(link.right, ENERGY, 0)).next() {
            let headline = format!("`{}` does not have the dimensions of an energy", syntax.brief(term));
            let label = "if m is a mass, l a length and g an acceleration, a factor is missing here or extra";
            objections.push(Objection { statement: entry.span, mark: syntax.span(term), headline, label });
        }
    }
    objections
}

/// Whether, for all positive parameters that are tried, the mass matrix has a negative direction at some state.
fn is_indefinite(model: &Equations) -> bool {
    let (graph, size) = (model.graph(), model.coordinates.len());
    let tape = Tape::new(graph, &model.terms().mass_matrix.concat());
    let (mut random, mut values) = (Rng::with_seed(1), Values::default());
    let (constants, variables): (Vec<_>, Vec<_>) =
        tape.symbols().into_iter().partition(|&symbol| graph.info(symbol).constant);
    (0..4 * TRIALS).all(|_| {
        constants.iter().for_each(|&symbol| values[symbol] = 10f64.powf(2.0 * random.f64() - 1.0));
        (0..TRIALS).any(|trial| {
            variables
                .iter()
                .for_each(|&symbol| values[symbol] = if trial == 0 { 1e-3 } else { 6.0 * random.f64() - 3.0 });
            has_negative_pivot(tape.values(&values), size)
        })
    })
}

fn has_negative_pivot(mut matrix: Vec<f64>, size: usize) -> bool {
    let margin = 1e-9 * matrix.iter().fold(0.0, |largest, entry| entry.abs().max(largest));
    (0..size).any(|k| {
        let pivot = matrix[k * size + k];
        for (i, j) in (k + 1..size).flat_map(|i| (k + 1..size).map(move |j| (i, j))).filter(|_| pivot > margin) {
            matrix[i * size + j] -= matrix[i * size + k] * matrix[k * size + j] / pivot;
        }
        pivot < -margin
    })
}

/// The powers of mass, length and time.
type Dimension = [i32; 3];

const ENERGY: Dimension = [1, 2, -2];

/// Dimensions by the customary letters. A term with any other name in it is passed over.
struct Units<'a, 'm> {
    syntax: &'a Syntax<'m>,
    /// Whether masses, lengths and times are written at all, and not taken as 1.
    counted: [bool; 3],
}

impl<'a, 'm> Units<'a, 'm> {
    fn new(syntax: &'a Syntax<'m>) -> Self {
        let (model, graph) = (syntax.model, syntax.graph());
        let dimensions: Vec<_> =
            model.parameters.iter().filter_map(|it| customary(&graph.name(it.symbol), Role::Parameter)).collect();
        // A Lagrangian for a unit mass has no mass in its kinetic energy, though the potential may have another body's.
        let is_mass =
            |it: &&qddot_model::Parameter| customary(&graph.name(it.symbol), Role::Parameter) == Some([1, 0, 0]);
        let has_mass = model.parameters.iter().filter(is_mass).any(|it| graph.mentions(model.kinetic, &[it.symbol]));
        Self { syntax, counted: [has_mass, dimensions.contains(&[0, 1, 0]), dimensions.contains(&[0, 1, -2])] }
    }

    fn agree(&self, one: Dimension, other: Dimension) -> bool {
        (0..3).all(|base| !self.counted[base] || one[base] == other[base])
    }

    /// The term of `id` that does not have the dimension `wanted`.
    fn misfit(&self, id: Id, wanted: Dimension, depth: usize) -> Option<Id> {
        let inner = |id, wanted| self.misfit(id, wanted, depth + 1);
        match self.syntax.form(id) {
            _ if depth > 32 || self.syntax.scalar(id)? == Expr::ZERO => None,
            Form::Negative(a) => inner(*a, wanted),
            Form::Sum(terms) => terms.iter().find_map(|&term| inner(term, wanted)),
            Form::Product(factors)
                if let Some(index) = factors.iter().position(|&it| matches!(self.syntax.form(it), Form::Sum(_))) =>
            {
                let mut others = factors.iter().enumerate().filter(|&(other, _)| other != index);
                let left = others.try_fold(wanted, |left, (_, &factor)| Some(plus(left, self.of(factor, 0)?, -1)))?;
                let is_even = self.of(factors[index], 0).is_some();
                inner(factors[index], left).map(|term| if is_even { id } else { term })
            }
            _ => self.of(id, 0).filter(|&own| !self.agree(own, wanted)).map(|_| id),
        }
    }

    /// The dimension of `id`, if all its names are customary and its sums are even.
    fn of(&self, id: Id, depth: usize) -> Option<Dimension> {
        let (syntax, inner) = (self.syntax, |id| self.of(id, depth + 1));
        match *syntax.form(id) {
            _ if depth > 12 => None,
            Form::Number { .. } | Form::Known { role: Role::Constant, .. } => Some([0; 3]),
            Form::Known { ref label, role, .. } => customary(label, role),
            Form::Use { name, marks } => Some(plus(inner(name)?, [0, 0, 1], -i32::from(marks))),
            Form::Rate(a) => Some(plus(inner(a)?, [0, 0, 1], -1)),
            Form::Negative(a) | Form::Definition { body: a, .. } => inner(a),
            Form::Sum(ref terms) => {
                let first = inner(terms[0])?;
                terms[1..]
                    .iter()
                    .all(|&term| inner(term).is_some_and(|other| self.agree(first, other)))
                    .then_some(first)
            }
            Form::Product(ref factors) => {
                factors.iter().try_fold([0; 3], |product, &factor| Some(plus(product, inner(factor)?, 1)))
            }
            Form::Quotient(a, b) => Some(plus(inner(a)?, inner(b)?, -1)),
            Form::Power(a, b) => {
                Some(plus([0; 3], inner(a)?, i8::try_from(syntax.graph().as_integer(syntax.scalar(b)?)?).ok()?.into()))
            }
            Form::Call(Function::Sin | Function::Cos | Function::Tan, _) => Some([0; 3]),
            _ => None,
        }
    }
}

/// `one` times `other` to a power.
fn plus(one: Dimension, other: Dimension, power: i32) -> Dimension {
    [0, 1, 2].map(|base| one[base].saturating_add(power.saturating_mul(other[base])))
}

fn customary(name: &str, role: Role) -> Option<Dimension> {
    match (&*Spelling::of(name).stem, role) {
        ("m" | "M", Role::Parameter) => Some([1, 0, 0]),
        ("l" | "ell" | "L" | "R" | "r", Role::Parameter) | ("x" | "y" | "z" | "r", Role::Coordinate) => Some([0, 1, 0]),
        ("g", Role::Parameter) => Some([0, 1, -2]),
        ("I" | "J", Role::Parameter) => Some([1, 2, 0]),
        ("omega" | "Omega", Role::Parameter) => Some([0, 0, -1]),
        ("theta" | "phi" | "varphi" | "psi" | "vartheta", Role::Coordinate) => Some([0; 3]),
        _ => None,
    }
}
