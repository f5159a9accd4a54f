//! Jacobians in numbers. One in formulas would take a copy of the model for each column.

use nalgebra::DMatrix;
use qddot_algebra::{BinaryFunction, Expr, Function, Node, Symbol, Tape, Values};
use qddot_model::{Equations, StateError};

/// Some expressions, ready to be evaluated and differentiated at any state.
pub struct Slopes<'a> {
    model: &'a Equations,
    pub tape: Tape,
}

impl<'a> Slopes<'a> {
    pub fn new(model: &'a Equations, exprs: &[Expr]) -> Self {
        Self { model, tape: Tape::new(model.graph(), exprs) }
    }

    /// ∂exprᵢ/∂symbolⱼ at `state`.
    pub fn jacobian(&self, symbols: &[Symbol], state: &Values) -> Result<DMatrix<f64>, StateError> {
        let (steps, roots, trace) = (self.tape.steps(), self.tape.roots(), self.tape.trace_values(state));
        let links: Vec<_> = steps.iter().zip(&trace).map(|(step, &value)| links(step, value, &trace)).collect();
        let mut jacobian = DMatrix::zeros(roots.len(), symbols.len());
        for (j, &symbol) in symbols.iter().enumerate() {
            let Some(seed) = steps.iter().position(|step| matches!(step, Node::Symbol(s) if *s == symbol)) else {
                continue;
            };
            // A step that does not depend on the symbol has no slope, so that its partial, finite or not, is never used.
            let mut slopes = vec![None; steps.len()];
            slopes[seed] = Some(1.0);
            for place in seed + 1..steps.len() {
                let shares = links[place].iter().flatten().filter_map(|&(from, partial)| Some(slopes[from]? * partial));
                slopes[place] = shares.reduce(|a: f64, b| a + b);
            }
            for (i, &root) in roots.iter().enumerate() {
                jacobian[(i, j)] = match slopes[root].unwrap_or(0.0) {
                    slope if slope.is_finite() => slope,
                    // The formula names the operation at fault.
                    _ => self
                        .model
                        .evaluate(&[self.model.graph().derivative(self.tape.exprs()[root], symbol)], state)?[0],
                };
            }
        }
        Ok(jacobian)
    }
}

/// The place of each operand of `step`, with the partial derivative by it.
fn links(step: &Node<usize>, value: f64, trace: &[f64]) -> [Option<(usize, f64)>; 2] {
    let partials = match step.map(|&place| trace[place]) {
        Node::Number(_) | Node::Pi | Node::Symbol(_) | Node::Call(Function::Sign, _) => return [None; 2],
        Node::Neg(_) => [-1.0, 0.0],
        Node::Add(..) => [1.0, 1.0],
        Node::Sub(..) => [1.0, -1.0],
        Node::Mul(a, b) => [b, a],
        Node::Div(_, b) => [b.recip(), -value / b],
        Node::Pow(a, b) => [b * a.powf(b - 1.0), value * a.ln()],
        Node::Call(function, a) => [derivative(function, a, value), 0.0],
        Node::Call2(BinaryFunction::Atan2, y, x) => [x, -y].map(|across| across / (x * x + y * y)),
        Node::Call2(function, a, b) => {
            let lead = Function::Sign.apply(if function == BinaryFunction::Max { a - b } else { b - a });
            [0.5 + 0.5 * lead, 0.5 - 0.5 * lead]
        }
    };
    let mut operands = step.operands().copied();
    partials.map(|partial| Some((operands.next()?, partial)))
}

fn derivative(function: Function, a: f64, value: f64) -> f64 {
    match function {
        Function::Sin => a.cos(),
        Function::Cos => -a.sin(),
        Function::Tan => 1.0 + value * value,
        Function::Asin => (1.0 - a * a).sqrt().recip(),
        Function::Acos => -(1.0 - a * a).sqrt().recip(),
        Function::Atan => (1.0 + a * a).recip(),
        Function::Sinh => a.cosh(),
        Function::Cosh => a.sinh(),
        Function::Tanh => 1.0 - value * value,
        Function::Exp => value,
        Function::Log => a.recip(),
        Function::Sqrt => 0.5 / value,
        Function::Abs => Function::Sign.apply(a),
        Function::Sign => 0.0,
    }
}
