//! Projection onto the constraints, by a fixed number of Newton's shortest steps.

use qddot_algebra::{Expr, Function, Pivot, SymmetricMatrix};

use super::Operand::Variable;
use super::definition::{Context, Definition};
use super::library::{Library, Writer};

/// From as far off as a coordinate's own size. Each step doubles the digits.
const STEPS_FROM_AFAR: usize = 8;

/// A constraint is met if its error is below one part in this of its terms. `f32` can do that with a margin.
const MET: i64 = 100_000;

/// A constraint's name, its error, and its gradient in the entries of the state that are to mend it.
struct Row {
    name: String,
    error: Expr,
    gradient: Vec<Expr>,
}

impl Library<'_> {
    /// Adds `project` and its helpers, if the state has constraints to keep.
    pub fn add_projection(&mut self) {
        let Some(constraints) = self.find("constraints") else { return };
        let (context, names) = (self.context, &constraints.results[0].labels);
        let (model, (errors, gradients)) = (context.model, constraints.values.split_at(names.len()));
        let row = |((name, &error), gradient): ((&String, &Expr), &[Expr])| Row {
            name: name.clone(),
            error,
            gradient: gradient.into(),
        };
        let mut rows: Vec<_> = names.iter().zip(errors).zip(gradients.chunks(context.state().len())).map(row).collect();
        let loops = model.constraints.iter().filter(|c| !c.redundant && !model.is_norm(c) && c.on_positions.is_some());
        let on_rates = rows.split_off(model.joints.len() + loops.count());
        if !model.joints.is_empty() {
            self.offer(normalized(context));
        }
        if rows.len() > model.joints.len() {
            let summary = "One of Newton's steps toward the constraints on the positions.";
            self.offer(nearer(context, "nearer_positions", summary, &rows));
            self.offer(test_of(context, &rows));
        }
        if !on_rates.is_empty() {
            self.offer(nearer(
                context,
                "nearest_rates",
                "The nearest state that obeys the constraints on the rates.",
                &on_rates,
            ));
        }
        let mut writer = Writer::new(self, 0);
        let projected = writer.project("state", STEPS_FROM_AFAR);
        let summary = "The nearest state on the constraints, so that loops stay closed and quaternions keep their length. \
                       It is not valid if there is none nearby.";
        writer
            .finish(Definition::new("project", summary).giving(context.state_port("next"), []), &[Variable(projected)]);
    }
}

impl Writer<'_, '_> {
    /// Gives the quaternions in the variable `state` unit norms, and says which variable then holds it.
    pub fn normalize(&mut self, result: &'static str, state: &'static str) -> &'static str {
        if self.library.context.model.joints.is_empty() {
            return state;
        }
        self.apply(result, "normalized", &[("state", Variable(state))]);
        result
    }

    /// Projects the variable `state`, at the time in `end` if it is `next`, and says which variable then holds it.
    pub fn project(&mut self, state: &'static str, steps: usize) -> &'static str {
        let time = ("t", Variable(if state == "next" { "end" } else { "t" }));
        let mut state = self.normalize("next", state);
        if self.library.find("nearer_positions").is_some() {
            for _ in 0..steps {
                self.apply("next", "nearer_positions", &[time, ("state", Variable(state))]);
                state = "next";
            }
            self.call("next", "tested", &[time, ("state", Variable(state))]);
        }
        if self.library.find("nearest_rates").is_some() {
            self.apply("next", "nearest_rates", &[time, ("state", Variable(state))]);
            state = "next";
        }
        state
    }
}

fn normalized(context: Context) -> Definition {
    let (graph, mut state) = (context.graph(), context.state());
    for joint in &context.model.joints {
        let scale = graph.expr(1 / graph.sqrt(graph.dot(&joint.quaternion, &joint.quaternion)));
        state[joint.attitude_range()].copy_from_slice(&joint.quaternion.map(|entry| graph.expr(scale * entry)));
    }
    Definition::helper("normalized", "The state with a unit norm for each quaternion.", state)
}

/// x − Gᵀ(G Gᵀ)⁻¹c, the shortest move that cancels the errors c to first order.
fn nearer(context: Context, name: &'static str, summary: &'static str, rows: &[Row]) -> Definition {
    let (graph, mut state) = (context.graph(), context.state());
    let support = |row: &Row| (0..state.len()).filter(|&i| row.gradient[i] != Expr::ZERO).collect::<Vec<_>>();
    let supports: Vec<_> = rows.iter().map(support).collect();
    let product = |a: usize, b: usize| {
        graph.sum(supports[a].iter().map(|&i| graph.expr(rows[a].gradient[i] * rows[b].gradient[i])))
    };
    // The parameters can leave a row empty, and it then asks for nothing.
    let square = |a: usize| graph.expr(product(a, a) + (1 - graph.call(Function::Sign, product(a, a))));
    let squares: Vec<_> = (0..rows.len()).map(square).collect();
    let gram = SymmetricMatrix::from_fn(rows.len(), |a, b| if a == b { squares[a] } else { product(a, b) });
    let factors = gram.factor(graph, (0..rows.len()).collect());
    let mut weights: Vec<_> = rows.iter().map(|row| row.error).collect();
    factors.solve(graph, &mut weights);
    for (i, entry) in state.iter_mut().enumerate() {
        let column: Vec<_> = rows.iter().map(|row| row.gradient[i]).collect();
        *entry = graph.expr(*entry - graph.dot(&column, &weights));
    }
    let pivots = factors.0.iter().map(|step| Pivot::new(step.pivot, squares[step.unknown], &rows[step.unknown].name));
    Definition::helper(name, summary, state).dividing_by(&pivots.collect::<Vec<_>>())
}

fn test_of(context: Context, rows: &[Row]) -> Definition {
    let (graph, state) = (context.graph(), context.state());
    let is_met = |row: &Row| {
        let term = |(&slope, &entry): (&Expr, &Expr)| graph.expr(slope * (1 + graph.call(Function::Abs, entry)));
        let size = context.size(&row.gradient.iter().zip(&state).map(term).collect::<Vec<_>>());
        let verdict = graph.expr(1 + graph.call(Function::Sign, graph.expr(size / MET - context.size(&[row.error]))));
        Pivot::new(verdict, verdict, &row.name)
    };
    let pivots: Vec<_> = rows.iter().map(is_met).collect();
    Definition::helper("tested", "The same state, which is valid only if it is on the constraints.", state)
        .dividing_by(&pivots)
}
