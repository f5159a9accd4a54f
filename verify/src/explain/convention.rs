//! Work that is right under another convention: the writer's symbols are given other meanings, and the lines judged again.

use qddot_algebra::{Expr, Node, Symbol};

use crate::judge::{Finding, Judge, Judged, Standing};
use crate::parse::Scope;
use crate::syntax::{Id, Link, Syntax, Value};

/// How many nodes may be worked out again, over all conventions.
const MOST_WORK: usize = 300_000;

/// What the writer's symbols stand for, in the model's.
struct Convention {
    description: String,
    meanings: Vec<(Symbol, Expr)>,
}

pub(super) struct Conventions<'a, 'm> {
    pub syntax: &'a Syntax<'m>,
    pub scope: &'a Scope,
    pub judge: &'a Judge<'m>,
}

impl Conventions<'_, '_> {
    /// The convention that mends the most wrong lines, at least half of them, and breaks no right one; and those lines.
    pub fn best(&self, work: &[Judged]) -> Option<(String, Vec<usize>)> {
        let with_nodes = |link: Link| (link, self.syntax.reach(link.sides(), true));
        let wrong = |(index, judged): (usize, &Judged)| Some((index, with_nodes(judged.standing.wrong_link()?)));
        let wrong: Vec<_> = work.iter().enumerate().filter_map(wrong).take(40).collect();
        let cost = wrong.iter().map(|(_, (_, nodes))| nodes.len()).sum::<usize>();
        let mut best: Option<(String, Vec<_>)> = None;
        for convention in self.all().into_iter().take(MOST_WORK.checked_div(cost)?) {
            let mended: Vec<_> = wrong
                .iter()
                .filter(|(_, line)| self.holds(&convention, line) == Some(true))
                .map(|&(index, _)| index)
                .collect();
            let right = work.iter().filter(|judged| matches!(judged.standing, Standing::Correct(_))).take(200);
            let is_better =
                2 * mended.len() >= wrong.len() && best.as_ref().is_none_or(|(_, best)| mended.len() > best.len());
            if is_better
                && right
                    .flat_map(|judged| &judged.statement.links)
                    .all(|&link| self.holds(&convention, &with_nodes(link)) != Some(false))
            {
                best = Some((convention.description, mended));
            }
        }
        best
    }

    /// `None` if the line cannot be put in the convention's terms, or does not depend on it.
    fn holds(&self, convention: &Convention, (link, nodes): &(Link, Vec<Id>)) -> Option<bool> {
        let graph = self.syntax.graph();
        let meaning = |&(symbol, meaning): &(Symbol, Expr)| {
            let name = self.scope.own.iter().find(|&&name| self.syntax.label(name) == Some(&graph.name(symbol)))?;
            nodes.binary_search(name).ok().map(|_| (*name, Value::Scalar(meaning)))
        };
        let changed: rustc_hash::FxHashMap<_, _> = convention.meanings.iter().filter_map(meaning).collect();
        let sides = self.syntax.revalue(*link, nodes, Some(changed).filter(|changed| !changed.is_empty())?)?;
        Some(matches!(self.judge.judge_sides(self.syntax, *link, &sides), Finding::Holds(_)))
    }

    fn all(&self) -> Vec<Convention> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let (angles, positions) = (self.judge.oracle.angular_coordinates(), model.positions());
        let shifted = |turns: i64, negate: bool| {
            move |angle: Expr| {
                graph.expr(graph.fraction(turns, 2) * Expr::PI + (if negate { graph.expr(-angle) } else { angle }))
            }
        };
        let mut all = self.relative(&angles);
        all.extend(self.each_and_all(&positions, "measured the other way", shifted(0, true)));
        all.extend(self.each_and_all(&angles, "measured from the other vertical", shifted(2, false)));
        all.extend(self.each_and_all(&angles, "measured from the other vertical, and the other way", shifted(2, true)));
        for (turns, negate) in [(1, false), (-1, false), (1, true), (-1, true)] {
            let words = if negate {
                "measured from the axis at right angles, and the other way"
            } else {
                "measured from the axis at right angles"
            };
            all.extend(self.each_and_all(&angles, words, shifted(turns, negate)));
        }
        all.extend(self.about_pivots());
        let inputs = model.input_symbols();
        all.extend(self.each_and_all(&inputs, "positive the other way", shifted(0, true)));
        all.extend(self.each_and_all(&model.multipliers(), "signed the other way", shifted(0, true)));
        let parameters = model.parameters.iter().take(12).map(|parameter| graph.symbol(parameter.symbol));
        for unit in [Expr::ONE].into_iter().chain(parameters) {
            for (top, bottom) in [(2, 1), (-2, 1), (1, 2), (-1, 2), (1, 1), (-1, 1)] {
                let scale = graph.expr(graph.fraction(top, bottom) * unit);
                let words = format!(
                    "{} times the model's",
                    graph.formula(scale).map(|scale| scale.text(graph)).unwrap_or_default()
                );
                all.extend(
                    self.each_and_all(&model.multipliers(), &words, |multiplier| graph.expr(scale * multiplier)),
                );
            }
        }
        all
    }

    fn listed(&self, meanings: Vec<(Symbol, Expr)>, words: &str) -> Convention {
        let names: Vec<_> =
            meanings.iter().map(|&(symbol, _)| format!("`{}`", self.syntax.graph().name(symbol))).collect();
        Convention {
            description: format!("{} {} {words}", names.join(" and "), if names.len() == 1 { "is" } else { "are" }),
            meanings,
        }
    }

    fn each_and_all(&self, symbols: &[Symbol], words: &str, change: impl Fn(Expr) -> Expr) -> Vec<Convention> {
        let meanings = |group: &[Symbol]| {
            group.iter().map(|&symbol| (symbol, change(self.syntax.graph().symbol(symbol)))).collect()
        };
        symbols
            .chunks(1)
            .chain((symbols.len() > 1).then_some(symbols))
            .map(|group| self.listed(meanings(group), words))
            .collect()
    }

    fn relative(&self, angles: &[Symbol]) -> Vec<Convention> {
        let graph = self.syntax.graph();
        let sum = |angles: &[Symbol]| graph.sum(angles.iter().map(|&angle| graph.symbol(angle)));
        let relative = angles.windows(2).map(|pair| (pair[1], graph.expr(sum(&pair[1..]) - sum(&pair[..1])))).collect();
        let absolute = (1..angles.len()).map(|last| (angles[last], sum(&angles[..=last]))).collect();
        vec![
            self.listed(relative, "measured from the previous link"),
            self.listed(absolute, "measured from the fixed axis, and not from the previous link"),
        ]
    }

    fn about_pivots(&self) -> Vec<Convention> {
        let (graph, mut meanings) = (self.syntax.graph(), Vec::<(Symbol, Expr)>::new());
        for body in &self.syntax.model.bodies {
            // One value for all three axes means a body that turns in a plane, which holds its centre.
            let is_single = (0..3).all(|axis| body.inertia[axis][axis] == body.inertia[0][0]);
            for axis in 0..3 {
                let Node::Symbol(inertia) = graph.node(body.inertia[axis][axis]) else { continue };
                let arm = graph.sum(
                    (0..3)
                        .filter(|&other| is_single || other != axis)
                        .map(|other| graph.expr(body.center[other].powi(2))),
                );
                if arm != Expr::ZERO && meanings.iter().all(|&(known, _)| known != inertia) {
                    meanings.push((inertia, graph.expr(inertia + body.mass * arm)));
                }
            }
        }
        let groups = meanings.chunks(1).chain((meanings.len() > 1).then_some(&meanings[..]));
        groups
            .map(|group| self.listed(group.to_vec(), "taken about the pivot, and not about the mass centre"))
            .collect()
    }
}
