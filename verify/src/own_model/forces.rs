//! The generalized forces that a document states: in `Q_x = F`, and in an equation of motion that ends in `= F`.
//!
//! Each term of a force must have a name that the energies lack, or else any slip in an equation would pass for one.

use qddot_algebra::{Budget, Expr, Simplifier, Spelling, Symbol};
use qddot_model::EulerLagrange;

use super::file::Force;
use crate::judge::Oracle;
use crate::parse::Entry;
use crate::read::{Relation, listed};
use crate::report::Basis;
use crate::syntax::{Form, Link, Role, Syntax};

/// How many links with unknown names are looked at.
const MOST_TRIED: usize = 200;

struct Finder<'a, 'm> {
    syntax: &'a Syntax<'m>,
    equations: EulerLagrange,
    oracle: Oracle<'m>,
}

/// The first force that is stated for each coordinate of the model, which has none.
pub(super) fn stated(syntax: &Syntax, entries: &[Entry]) -> Vec<Force> {
    let (model, graph, equations) = (syntax.model, syntax.graph(), syntax.model.euler_lagrange());
    let finder = Finder { syntax, oracle: Oracle::new(model, &equations, false), equations };
    let links = entries
        .iter()
        .flat_map(|entry| entry.statement.iter().flat_map(|it| &it.links).map(|&link| (link, entry.span)));
    let has_unknowns =
        |link: &Link| link.relation == Relation::Equal && link.sides().iter().any(|&side| syntax.has_free_name(side));
    let mut forces = Vec::<Force>::new();
    for (link, span) in links.filter(|(link, _)| has_unknowns(link)).take(MOST_TRIED) {
        let Some((index, force, names)) = finder.force(link) else { continue };
        let coordinate = graph.name(model.positions()[index]);
        let formula = Simplifier::new(graph, Budget::default()).tidy(force).ok().map(|formula| formula.text(graph));
        // An input enters a force as a factor of something with no rate in it.
        let is_parameter =
            |&symbol: &Symbol| graph.mentions(graph.derivative(force, symbol), &[model.rates(), vec![symbol]].concat());
        let (parameters, inputs): (Vec<_>, Vec<_>) = names.into_iter().partition(is_parameter);
        let [parameters, inputs] =
            [parameters, inputs].map(|symbols| symbols.into_iter().map(|symbol| graph.name(symbol)).collect());
        if let Some(formula) = formula.filter(|_| forces.iter().all(|force| force.coordinate != coordinate)) {
            forces.push(Force { coordinate, formula, parameters, inputs, span });
        }
    }
    forces
}

impl Finder<'_, '_> {
    fn is_zero(&self, expr: Expr) -> bool {
        self.oracle.points(Basis::Identity, &[]).last().is_some_and(|point| point.vanishes(expr) == Some(true))
    }

    /// The coordinate that `link` gives a force to, that force, and its unknown names.
    fn force(&self, link: Link) -> Option<(usize, Expr, Vec<Symbol>)> {
        let (syntax, model, graph) = (self.syntax, self.syntax.model, self.syntax.graph());
        let difference = graph.sub(syntax.scalar(link.left)?, syntax.scalar(link.right)?);
        let nodes = syntax.reach(link.sides(), true).into_iter();
        let free = nodes.filter(|&id| matches!(syntax.form(id), Form::Known { role: Role::Free, .. }));
        let names = graph.symbols_in(&free.filter_map(|id| syntax.scalar(id)).collect::<Vec<_>>());
        let unforced = graph.at_zero(&[difference], &names)[0];
        let (force, accelerations) = (graph.sub(unforced, difference), model.accelerations());
        if self.is_zero(force) || accelerations.iter().any(|&it| !self.is_zero(graph.derivative(force, it))) {
            return None;
        }
        if let Some((Role::Force(index), 0)) = syntax.role(link.left) {
            return self.is_zero(unforced).then_some((index, force, names));
        }
        // The equation may be Lagrange's own times some factor.
        let scale = |index: usize| {
            let [own, lagrange] =
                [unforced, self.equations.residuals[index]].map(|it| graph.derivative(it, accelerations[index]));
            (!self.is_zero(own)).then(|| (index, graph.div(own, lagrange)))
        };
        let scales: Vec<_> = (0..accelerations.len()).filter_map(scale).collect();
        let is_exact = |&&(index, scale): &&(usize, Expr)| {
            self.is_zero(graph.sub(unforced, graph.mul(scale, self.equations.residuals[index])))
        };
        // With a slip in it, it is still known by its leading term, if its force is named as one.
        let is_load = names.iter().any(|&name| listed("F f u tau Q", &Spelling::of(&graph.name(name)).stem));
        let is_unscaled =
            |&&(_, scale): &&(usize, Expr)| is_load && self.is_zero(graph.sub(graph.mul(scale, scale), Expr::ONE));
        let &(index, scale) = scales.iter().find(is_exact).or_else(|| scales.iter().find(is_unscaled))?;
        Some((index, graph.div(force, scale), names))
    }
}
