//! `diff`, `dt` and primes.

use std::cell::RefCell;

use qddot_algebra::{Expr, Node, Symbol};
use rustc_hash::FxHashMap;

use super::{Attempt, Elaborator, Query, Value};
use crate::read::expression::Syntax;
use crate::{Frame, Vector};

/// The symbol that was last differentiated by, with none for `dt`, and each node's derivative by it. Without these,
/// each of a run of nested derivatives would repeat all the earlier ones.
pub(super) type Recent = RefCell<(Option<Symbol>, FxHashMap<Expr, Expr>)>;

impl Elaborator<'_> {
    fn derivatives(&self, exprs: &[Expr], by: Option<Symbol>) -> Vec<Expr> {
        let (last, known) = &mut *self.recent.borrow_mut();
        if std::mem::replace(last, by) != by {
            *known = FxHashMap::default();
        }
        let rate = |symbol| match by {
            None => self.space.rate_of(symbol),
            Some(by) if by == symbol => Expr::ONE,
            Some(_) => Expr::ZERO,
        };
        self.space.graph().remembered_derivatives(exprs, rate, known)
    }

    /// A first-order state's `derivative` must be known before anything that holds it is differentiated.
    pub(super) fn need_state_rates(&self, exprs: &[Expr]) -> Attempt<()> {
        let states = &self.declared.states[0];
        let symbols = if states.is_empty() { Vec::new() } else { self.space.graph().symbols_in(exprs) };
        self.need((0..states.len()).filter(|&i| symbols.binary_search(&states[i]).is_ok()).map(Query::StateRate))
    }

    pub(super) fn time_derivative(&self, value: &Value) -> Attempt<Value> {
        match value {
            Value::Scalar(expr) => {
                self.need_state_rates(&[*expr]).map(|()| Value::Scalar(self.derivatives(&[*expr], None)[0]))
            }
            Value::Vector(vector) => {
                self.need_state_rates(&vector.scalars()).map(|()| Value::Vector(self.space.vector_derivative(vector)))
            }
        }
    }

    pub(super) fn partial_derivative(&self, operand: Value, variable: &Syntax) -> Attempt<Value> {
        let graph = self.space.graph();
        let Node::Symbol(symbol) = graph.node(self.scalar(variable)?) else {
            let error = variable.place.error("`diff` differentiates by one symbol");
            return Err(error.help("name a coordinate, a rate, a parameter, an input or `t`").into());
        };
        // A tied parameter is computed from the others everywhere, and so here.
        let by_parameter = graph.info(symbol).constant;
        let differentiate = |exprs: &[Expr]| -> Attempt<Vec<Expr>> {
            let exprs = if by_parameter { self.untie_except(exprs, Some(symbol))? } else { exprs.to_vec() };
            Ok(self.derivatives(&exprs, Some(symbol)))
        };
        Ok(match operand {
            Value::Scalar(expr) => Value::Scalar(differentiate(&[expr])?[0]),
            Value::Vector(vector) => {
                let components = differentiate(&self.space.in_world(&vector))?;
                Value::Vector(Vector::new(Frame::WORLD, std::array::from_fn(|i| components[i])))
            }
        })
    }
}
