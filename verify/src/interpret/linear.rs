//! Small motions: the point that the writer expands about, and the equations that are meant to first order.

use qddot_algebra::{Expr, Symbol};

use super::cues::{Cue, Cues};
use super::interpreter::Interpreter;
use crate::judge::{Meaning, Premise, Substitution, solve};
use crate::read::Relation;
use crate::syntax::{Form, Link, Role};

/// The most angles whose every choice of 0 or π is tried.
const MOST_ANGLES: usize = 4;
/// How many statements back a point may have been named.
const FURTHEST: usize = 100;

impl Interpreter<'_, '_> {
    /// The ways to read `link` as an announced approximation, the likeliest first.
    pub fn linearizations(&self, link: Link) -> Vec<Premise> {
        let Some(order) = self.order(link) else { return Vec::new() };
        let (values, mut premises) = (self.given_values(link), Vec::new());
        for point in self.operating_points(Some(link)) {
            let moved: Vec<_> = point.iter().copied().filter(|&(_, at)| at != Expr::ZERO).collect();
            let words = match moved.is_empty() {
                true => "it is judged as the approximation that the text announces".into(),
                false => format!("it is judged as an approximation about {}", self.described(&moved)),
            };
            // The variables may be the coordinates themselves, or their deviations under the same letters.
            let is_shifted = !self.shifts(link).is_empty();
            for deviations in [!is_shifted, is_shifted].into_iter().take(if moved.is_empty() { 1 } else { 2 }) {
                let meaning = Meaning::Linearized { point: moved.clone(), deviations, order };
                premises.push(Premise { values: values.clone(), meaning, words: words.clone(), ..self.plain(link) });
            }
        }
        premises
    }

    /// The order through which `link` is meant, if it has the form of an approximation and the text announces one.
    fn order(&self, link: Link) -> Option<u32> {
        let (syntax, around) = (&*self.syntax, self.around());
        let is_announced = around.section.has(Cue::SmallMotions);
        if link.relation == Relation::Equal && !is_announced {
            return None;
        }
        let degree = |side| {
            syntax.value(side).entries().iter().try_fold(0, |most, &entry| Some(self.judge.degree(entry)?.max(most)))
        };
        let is_subject = self.is_name(link.left)
            || syntax.differentiates_built_in(link.left)
            || matches!(syntax.form(link.left), Form::Call(..));
        let right = degree(link.right)?;
        // `θ'² ≈ 0` drops a term of a higher order.
        if syntax.scalar(link.right) == Some(Expr::ZERO)
            && !matches!(syntax.form(link.left), Form::Sum(_))
            && degree(link.left).is_some()
            && self.energies(link).is_empty()
        {
            return Some(1);
        }
        let order =
            if is_subject && right > 0 { right } else { degree(link.left).or(is_subject.then_some(0))?.max(right) };
        if syntax.role(link.left).is_some_and(|(role, _)| matches!(role, Role::Energy(_))) {
            return Some(order.clamp(2, 12));
        }
        if order <= 1 || link.relation == Relation::Approximate || !self.mentions(link, &self.judge.oracle.unknowns) {
            // Through order 0 alone, anything that vanishes at rest would equal 0.
            let is_motion = self.mentions(link, &self.syntax.model.accelerations())
                || syntax.value(link.right).entries().contains(&Expr::ZERO);
            return Some(order.clamp(is_motion.into(), 12));
        }
        // Many put θ for sin θ and keep θ'², which is right only through the first order.
        (around.paragraph.has(Cue::SmallMotions) && !self.judge.oracle.angles().is_empty()).then_some(1)
    }

    /// Where the deviations that `link` is written in, such as φ = θ − π, vanish.
    pub fn shifts(&self, link: Link) -> Substitution {
        let (syntax, positions) = (&*self.syntax, self.syntax.model.positions());
        let nodes = syntax.reach([link.left, link.right], true).into_iter();
        let offsets = nodes.filter(|&id| matches!(syntax.form(id), Form::Definition { .. } | Form::Sum(_)));
        let zero = |id| {
            let value = syntax.scalar(id).filter(|&value| self.judge.variables_in(value).len() == 1)?;
            self.judge.oracle.solve_for_any(value, &positions).filter(|&(_, at)| !self.vanishes(at))
        };
        let mut shifts: Substitution = offsets.take(50).filter_map(zero).collect();
        shifts.sort_by_key(|&(symbol, _)| symbol);
        shifts.dedup_by_key(|&mut (symbol, _)| symbol);
        shifts
    }

    /// The equilibria that the text may be expanding about: those that it last named, or else the usual ones.
    pub fn operating_points(&self, link: Option<Link>) -> Vec<Substitution> {
        let (context, mut points) = (&self.entry().context, Vec::new());
        let shifts = link.map(|link| self.shifts(link)).filter(|shifts| !shifts.is_empty());
        points.extend(shifts.map(|shifts| self.equilibrium(&shifts).unwrap_or(shifts)));
        let section = (0..=self.index)
            .rev()
            .take(FURTHEST)
            .filter(|&index| self.entries[index].context.section == context.section);
        let mut paragraphs: Vec<_> =
            section.map(|index| (self.entries[index].context.paragraph, self.surroundings[index].paragraph)).collect();
        paragraphs.dedup_by_key(|&mut (paragraph, _)| paragraph);
        let named = paragraphs.into_iter().map(|(paragraph, cues)| self.named_points(paragraph, cues));
        match named.into_iter().find(|named| !named.is_empty()) {
            Some(named) => points.extend(named),
            None => {
                points.extend([self.equilibrium(&[]).unwrap_or_default()].into_iter().chain(self.nearest_to_start()))
            }
        }
        points.dedup();
        points
    }

    fn named_points(&self, paragraph: usize, cues: Cues) -> Vec<Substitution> {
        let (model, graph, positions) = (self.syntax.model, self.syntax.graph(), self.syntax.model.positions());
        let is_named = |index: usize| self.entries[index].context.paragraph == paragraph;
        let named: Substitution = (self.earlier_assignments())
            .filter(|given| is_named(given.index) && positions.contains(&given.symbol))
            .map(|given| (given.symbol, given.value))
            .collect();
        // "At θ = 0 and θ = π" names two points, and "θ₁ = π, θ₂ = 0" one.
        let each = named.iter().take(6).map(|&first| [&[first], &named[..]].concat());
        let mut points: Vec<_> = each.filter_map(|named| self.equilibrium(&named)).collect();
        for (cue, sign) in [(Cue::Upright, 1.0), (Cue::Hanging, -1.0)].into_iter().filter(|&(cue, _)| cues.has(cue)) {
            let Some(typical) = self
                .judge
                .oracle
                .typical()
                .filter(|_| cue == Cue::Upright || !cues.has(Cue::Upright) || named.is_empty())
            else {
                continue;
            };
            let height = |point: &Substitution| sign * typical.value(graph.substitute(&[model.potential], point)[0]);
            let all = self.vertical_poses().into_iter().filter_map(|pose| self.equilibrium(&pose));
            // Of two at one height, the first has the smaller angles.
            points.extend(all.reduce(|best, point| if height(&point) > height(&best) + 1e-9 { point } else { best }));
        }
        points
    }

    pub fn angles(&self) -> Vec<Symbol> {
        let inside = self.syntax.graph().symbols_in(&self.judge.oracle.angles());
        self.syntax.model.positions().into_iter().filter(|symbol| inside.contains(symbol)).collect()
    }

    /// Every choice of 0 or π for the angles, and then of ±π/2 for one that is measured from the horizontal.
    pub fn vertical_poses(&self) -> Vec<Substitution> {
        let (graph, angles) = (self.syntax.graph(), self.angles());
        let count = if angles.len() <= MOST_ANGLES { 1 << angles.len() } else { 1 };
        let pose = |choice: usize| {
            angles
                .iter()
                .enumerate()
                .map(|(i, &angle)| (angle, if choice >> i & 1 == 1 { Expr::PI } else { Expr::ZERO }))
                .collect()
        };
        let quarters = [1, -1].map(|sign| graph.expr(graph.fraction(sign, 2) * Expr::PI));
        let level = angles.iter().take(MOST_ANGLES).flat_map(|&angle| quarters.map(|quarter| vec![(angle, quarter)]));
        (0..count).map(pose).chain(level).collect()
    }

    /// The equilibrium with each angle at the half turn nearest to its initial value.
    fn nearest_to_start(&self) -> Option<Substitution> {
        let (point, angles) = (self.judge.oracle.typical()?, self.angles());
        let turned = self
            .syntax
            .model
            .coordinates
            .iter()
            .filter(|q| angles.contains(&q.symbol) && point.value(q.initial).cos() < -0.5);
        self.equilibrium(&turned.map(|q| (q.symbol, Expr::PI)).collect::<Vec<_>>())
    }

    /// The equilibrium with the `named` coordinates as given and other angles at 0. Lengths and inputs follow.
    pub fn equilibrium(&self, named: &[(Symbol, Expr)]) -> Option<Substitution> {
        let (oracle, model, graph) = (&self.judge.oracle, self.syntax.model, self.syntax.graph());
        let value = |symbol| named.iter().find(|(known, _)| *known == symbol).map(|&(_, value)| value);
        let variables = [model.positions(), self.inputs()].concat();
        let point: Substitution =
            variables.iter().map(|&symbol| (symbol, value(symbol).unwrap_or(Expr::ZERO))).collect();
        if !model.constraints.is_empty() {
            // The series itself finds the point on the constraints.
            return Some(point);
        }
        let constants: Substitution = (self.earlier_assignments())
            .filter(|given| {
                graph.info(given.symbol).constant && model.parameters.iter().all(|p| p.symbol != given.symbol)
            })
            .map(|given| (given.symbol, given.value))
            .collect();
        let forces = graph.substitute(&oracle.equations[..model.coordinates.len()], &self.at_rest(&[]));
        let balances = |point: &Substitution| {
            oracle
                .with_given(&graph.substitute(&forces, point), &constants)
                .into_iter()
                .all(|force| self.vanishes(force))
        };
        if balances(&point) {
            return Some(point);
        }
        let angles = self.angles();
        let (loose, held): (Substitution, Substitution) =
            point.into_iter().partition(|&(symbol, _)| value(symbol).is_none() && !angles.contains(&symbol));
        let unknowns: Vec<_> = loose.iter().map(|&(symbol, _)| symbol).collect();
        let solved = solve(graph, &graph.substitute(&forces, &held), &unknowns, |entry| oracle.is_nonzero(entry));
        let value = |&(symbol, zero): &(Symbol, Expr)| {
            let found = solved.iter().find(|(known, _)| *known == symbol);
            (symbol, found.map_or(zero, |&(_, value)| graph.substitute(&[value], &loose)[0]))
        };
        Some(held.iter().copied().chain(loose.iter().map(value)).collect()).filter(balances)
    }

    /// Zero for every rate and acceleration but those in `moving`.
    pub fn at_rest(&self, moving: &[Symbol]) -> Substitution {
        let all = [self.syntax.model.rates(), self.judge.oracle.unknowns.clone()].concat();
        all.into_iter().filter(|symbol| !moving.contains(symbol)).map(|symbol| (symbol, Expr::ZERO)).collect()
    }

    /// The ways to read `link` as the condition for an equilibrium, or for a steady motion at the rates that it names.
    pub fn equilibrium_conditions(&self, link: Link) -> Vec<Premise> {
        let (oracle, model, graph) = (&self.judge.oracle, self.syntax.model, self.syntax.graph());
        let Some(difference) = self.difference(link) else { return Vec::new() };
        let symbols = graph.symbols_in(&[difference]);
        // A wrong sign in a formula for ∂V/∂q leaves an error that vanishes just at the equilibria.
        let is_formula = !self.energies(link).is_empty()
            && ![link.left, link.right].iter().any(|&side| self.syntax.scalar(side) == Some(Expr::ZERO))
            || self.is_name(link.left) && self.syntax.role(link.left).is_none() && !self.is_constant(link.right);
        let is_closed = self.open(link).is_empty() && graph.mentions(difference, &self.state());
        if is_formula
            || !is_closed
            || !self.around().paragraph.has(Cue::Equilibrium)
            || graph.mentions(difference, &oracle.unknowns)
        {
            return Vec::new();
        }
        let others = [model.positions(), self.inputs()].concat().into_iter().filter(|symbol| !symbols.contains(symbol));
        let rests = [
            self.at_rest(&symbols),
            self.at_rest(&symbols).into_iter().chain(others.map(|other| (other, Expr::ZERO))).collect(),
        ];
        let accelerations: Vec<_> = model.accelerations().into_iter().map(|symbol| graph.symbol(symbol)).collect();
        let balances = match model.constraints.is_empty() {
            true => oracle.equations[..accelerations.len()].to_vec(),
            false => oracle.restricted(&accelerations, &[]),
        };
        let pairs = rests.iter().flat_map(|rest| balances.iter().take(8).map(move |&balance| (balance, rest)));
        let premise = |(balance, rest): (Expr, &Substitution)| Premise {
            values: self.given_values(link),
            meaning: Meaning::Equilibrium { balance, rest: rest.clone() },
            words: "it is judged as the condition for an equilibrium".into(),
            ..self.plain(link)
        };
        pairs.filter(|&(balance, rest)| oracle.is_nonzero(graph.substitute(&[balance], rest)[0])).map(premise).collect()
    }
}
