//! The numbers whose signs say when the smooth motion ends: the stops' gaps, and the events' conditions.

use qddot_algebra::{BinaryFunction, Expr, Graph};
use qddot_model::Predicate;

use super::Port;
use super::definition::{Context, Definition};

impl Context<'_> {
    /// `gaps` if the model has stops, and `conditions` if it has events.
    pub(super) fn gaps(&self) -> Vec<Definition> {
        let stops = self.model.stops.iter().map(|stop| (stop.constraint.name.clone(), stop.gap)).unzip();
        let events =
            self.model.events.iter().map(|event| (event.name.clone(), margin(self.graph(), &event.when))).unzip();
        let define = |(name, summary, (labels, values)): (_, &'static str, (Vec<_>, Vec<_>))| {
            let definition = Definition::new(name, summary).dividing_by(self.pivots_for(&values));
            (!values.is_empty())
                .then(|| definition.giving(Port::named(name, labels).about(summary), self.solved(&values)))
        };
        let all = [
            ("gaps", "The gap of each stop, which is positive while it is open.", stops),
            ("conditions", "A margin for each event, which fires as that turns negative.", events),
        ];
        all.into_iter().filter_map(define).collect()
    }
}

/// A number that is negative where `condition` holds, and positive where it does not.
fn margin(graph: &Graph, condition: &Predicate) -> Expr {
    let (join, parts) = match condition {
        Predicate::Negative { margin, .. } => return *margin,
        Predicate::All(parts) => (BinaryFunction::Max, parts),
        Predicate::Any(parts) => (BinaryFunction::Min, parts),
    };
    parts.iter().map(|part| margin(graph, part)).reduce(|a, b| graph.call2(join, a, b)).unwrap_or(Expr::ZERO)
}
