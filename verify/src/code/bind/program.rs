//! A unit's claims as one flat list of operations, to be tried under many meanings.

use std::cell::RefCell;

use qddot_algebra::{Expr, Graph, Node};
use rustc_hash::FxHashMap;

use super::choices::Choice;
use super::{Binder, Meaning};
use crate::code::trace::Var;
use crate::syntax::{Arithmetic, Id, Value, combine};

enum Operation {
    Constant(f64),
    Apply(Node<usize>),
    /// A variable, which has its `own` value unless its choice, or the caller, gives it another.
    Variable {
        var: Var,
        choice: Option<usize>,
        own: usize,
    },
}

/// A variable that takes the value of a quantity, or else zero, whatever it would have.
pub(super) type Override = (Var, Option<usize>);

pub(super) struct Program {
    operations: Vec<Operation>,
    /// The index of each claim's value.
    claims: Vec<usize>,
}

struct Recorder<'a> {
    graph: &'a Graph,
    operations: RefCell<Vec<Operation>>,
    constants: RefCell<FxHashMap<Expr, usize>>,
}

impl Recorder<'_> {
    fn push(&self, operation: Operation) -> usize {
        let mut operations = self.operations.borrow_mut();
        operations.push(operation);
        operations.len() - 1
    }
}

impl Arithmetic for Recorder<'_> {
    type Scalar = usize;

    fn constant(&self, expr: Expr) -> usize {
        let value = || self.graph.evaluate(&[expr], &Default::default()).map_or(f64::NAN, |values| values[0]);
        *self.constants.borrow_mut().entry(expr).or_insert_with(|| self.push(Operation::Constant(value())))
    }

    fn apply(&self, node: Node<usize>) -> usize {
        self.push(Operation::Apply(node))
    }
}

impl Program {
    pub fn new(binder: &Binder, choices: &[Choice]) -> Self {
        let (trace, syntax) = (binder.trace, &binder.trace.syntax);
        let recorder =
            Recorder { graph: syntax.graph(), operations: RefCell::default(), constants: RefCell::default() };
        let (undefined, mut values) =
            (recorder.push(Operation::Constant(f64::NAN)), FxHashMap::<Id, Value<usize>>::default());
        let indices: FxHashMap<_, _> = choices.iter().enumerate().map(|(index, choice)| (choice.var, index)).collect();
        let formulas = || binder.claims.all.iter().map(|claim| claim.formula);
        for id in trace.reach(formulas(), |_| false) {
            // A derivative has no value here, and is left to the judge.
            let value = combine(syntax.form(id), &|operand| values[&operand].clone(), &recorder);
            let value = match (value.unwrap_or_else(|_| syntax.value(id).map(|_| undefined)), trace.named_by(id)) {
                (Value::Scalar(own), Some(var)) => {
                    Value::Scalar(recorder.push(Operation::Variable { var, choice: indices.get(&var).copied(), own }))
                }
                (value, _) => value,
            };
            values.insert(id, value);
        }
        let claims = formulas().map(|formula| values[&formula].entries()[0]).collect();
        Self { operations: recorder.operations.into_inner(), claims }
    }

    pub fn len(&self) -> usize {
        self.operations.len()
    }

    /// The value of each claim's formula, where the quantities have the values `sample`.
    pub fn run(&self, meanings: &[Meaning], overrides: &[Override], sample: &[f64]) -> Vec<f64> {
        let mut values = Vec::with_capacity(self.operations.len());
        for operation in &self.operations {
            values.push(match *operation {
                Operation::Constant(value) => value,
                Operation::Apply(ref node) => node.map(|&operand| values[operand]).value(|_| f64::NAN),
                Operation::Variable { var, .. }
                    if let Some((_, quantity)) = overrides.iter().find(|it| it.0 == var) =>
                {
                    quantity.map_or(0.0, |quantity| sample[quantity])
                }
                Operation::Variable { choice, own, .. } => match choice.map(|choice| meanings[choice]) {
                    Some(Meaning::Quantity(index)) => sample[index],
                    Some(Meaning::Opposite(index)) => -sample[index],
                    _ => values[own],
                },
            });
        }
        self.claims.iter().map(|&index| values[index]).collect()
    }
}
