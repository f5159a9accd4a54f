//! Simplification under a budget: an expression goes to its `normal` form, which is then written out (`write`).

mod budget;
mod collections;
mod normal;
mod write;

pub use budget::{Budget, OverBudget};

use crate::{Expr, Formula, Graph};
use normal::{Converter, Fraction, Relation, Ring};
use write::FormulaWriter;

/// Simplifies expressions of one graph, and remembers the work that they share.
///
/// Every result equals its expression wherever that is defined, given the signs that symbols are declared to keep.
///
/// ```
/// use qddot_algebra::{Budget, Graph, Simplifier, SymbolInfo};
///
/// let graph = Graph::new();
/// let [a, b] = ["a", "b"].map(|name| graph.symbol(graph.declare(SymbolInfo::variable(name))));
/// let sum = graph.add(a, b);
/// let dot = graph.dot(&[graph.sin(a), graph.cos(a)], &[graph.sin(sum), graph.cos(sum)]);
///
/// let tidy = Simplifier::new(&graph, Budget::default()).tidy(dot)?;
/// assert_eq!(tidy.to_expr(&graph), graph.cos(b));
/// # Ok::<(), qddot_algebra::OverBudget>(())
/// ```
#[derive(Debug)]
pub struct Simplifier<'g> {
    converter: Converter,
    writer: FormulaWriter<'g>,
    relations: Vec<Relation>,
}

impl<'g> Simplifier<'g> {
    /// A simplifier that may spend `budget` on each call.
    pub fn new(graph: &'g Graph, budget: Budget) -> Self {
        Self {
            converter: Converter::default(),
            writer: FormulaWriter::new(Ring::new(graph, budget)),
            relations: Vec::new(),
        }
    }

    /// `expr` as a textbook prints it: accelerations first, coefficients collected, angles recombined.
    pub fn tidy(&mut self, expr: Expr) -> Result<Formula, OverBudget> {
        let form = self.shortest_form(expr)?;
        self.writer.formula(&form)
    }

    /// The terms of `expr`, multiplied out and with angles recombined. Zero has none.
    pub fn terms(&mut self, expr: Expr) -> Result<Vec<Formula>, OverBudget> {
        let form = self.shortest_form(expr)?;
        self.writer.expanded(&form)
    }

    /// `expr` in a form that takes few operations, with all work on constants in subexpressions of its own.
    pub fn factored(&mut self, expr: Expr) -> Result<Expr, OverBudget> {
        let form = self.shortest_form(expr)?;
        self.writer.code(&form)
    }

    /// Whether `expr` is proved to be zero. Any rational function of symbols, sines and cosines is decided; an
    /// identity of other functions, such as log xy = log x + log y, may be missed, so `false` is no disproof.
    pub fn is_zero(&mut self, expr: Expr) -> Result<bool, OverBudget> {
        let form = self.form(expr)?;
        let ring = &mut self.writer.ring;
        let rest = ring.modulo(&form.numerator, &self.relations)?;
        Ok(rest.is_empty() || ring.has_phases(&rest) && ring.split_phases(&rest)?.is_empty())
    }

    /// Takes `expr` to be zero from now on, as w² + x² + y² + z² − 1 is for a unit quaternion.
    pub fn assume_zero(&mut self, expr: Expr) -> Result<(), OverBudget> {
        let form = self.form(expr)?;
        let zero = self.writer.ring.modulo(&form.numerator, &self.relations)?;
        self.relations.extend(self.writer.ring.relation(&zero));
        Ok(())
    }

    fn form(&mut self, expr: Expr) -> Result<Fraction, OverBudget> {
        self.writer.ring.meter.refill();
        self.converter.convert(&mut self.writer.ring, expr).map(|form| Fraction::clone(&form))
    }

    /// The normal form, reduced by the relations if that shortens it.
    fn shortest_form(&mut self, expr: Expr) -> Result<Fraction, OverBudget> {
        let form = self.form(expr)?;
        if self.relations.is_empty() {
            return Ok(form);
        }
        Ok(self.writer.ring.shortened(&form, &self.relations).unwrap_or(form))
    }
}
