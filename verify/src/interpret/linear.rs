//! Small motions: the point that the writer expands about, and the equations that are meant to first order.

use qddot_algebra::{Expr, Function, Symbol};

use super::cues::{Cue, Cues};
use super::interpreter::Interpreter;
use super::operating::Naming;
use crate::judge::{Meaning, Premise, Substitution, solve};
use crate::parse::Entry;
use crate::read::{Relation, Setting};
use crate::syntax::{Form, Id, Link, Role, Statement};

/// The most angles whose every choice of 0 or π is tried.
const MOST_ANGLES: usize = 4;
/// How many statements back a point may have been named.
pub(super) const FURTHEST: usize = 100;

impl Interpreter<'_, '_> {
    /// The ways to read `link` as an announced approximation, the likeliest first.
    pub fn linearizations(&self, link: Link) -> Vec<Premise> {
        let Some(order) = self.order(link) else { return Vec::new() };
        let (mut values, mut premises) = (self.given_values(link), Vec::new());
        // An input that is zero at the operating point is not zero in a line that has it.
        values.retain(|&(symbol, value)| {
            value != Expr::ZERO || !self.inputs().contains(&symbol) || !self.mentions(link, &[symbol])
        });
        let (is_said, stated) = (self.said.has(Cue::Deviation), self.stated_point());
        // The value of an input at the point is no law for its deviation.
        if let Some((point, _)) = &stated {
            let is_free = |symbol| is_said || self.mentions(link, &[symbol]);
            values.retain(|&given| !(given.1 != Expr::ZERO && point.contains(&given) && is_free(given.0)));
        }
        let role = self.syntax.role(link.left);
        let is_result = matches!(role, Some((Role::Output | Role::Momentum | Role::Energy(_), 0)));
        let is_from_origin = self.around().section.has(Cue::Origin) && role == Some((Role::Output, 0));
        let is_change = (is_said && is_result || is_from_origin)
            && self
                .syntax
                .scalar(link.right)
                .and_then(|value| self.judge.through_order(value, 0))
                .is_some_and(|constant| self.vanishes(constant));
        // Away from an equilibrium, the rate that an equation gives may be the whole one.
        let lefts: &[bool] = match role {
            _ if is_said && is_result => &[true],
            Some((Role::Coordinate, 1) | (Role::Speed(_) | Role::Signal, 1..)) if is_said => &[true, false],
            _ => &[false],
        };
        // The variables may be the coordinates themselves, or their deviations under the same letters.
        let readings: &[bool] = match stated {
            Some((_, Naming::InFull)) if is_said => &[true],
            _ if self.shifts(link).is_empty() => &[true, false],
            _ => &[false, true],
        };
        for point in self.operating_points(Some(link)) {
            let moved: Vec<_> = point.iter().copied().filter(|&(_, at)| at != Expr::ZERO).collect();
            let words = match moved.is_empty() {
                true => "it is judged as the approximation that the text announces".into(),
                false => format!("it is judged as an approximation about {}", self.described(&moved)),
            };
            // `x' = A x` is the system with no input.
            let is_free = self.syntax.scalar(link.left).is_none() && !self.mentions(link, &self.inputs());
            let unforced = is_free.then(|| {
                [values.clone(), self.inputs().into_iter().map(|input| (input, Expr::ZERO)).collect()].concat()
            });
            for &deviations in readings.iter().take(if moved.is_empty() { 1 } else { 2 }) {
                let meaning = Meaning::Linearized { point: moved.clone(), deviations, order };
                let is_change = is_change || self.is_between_deviations(link, if deviations { &[] } else { &moved });
                for &is_left_whole in lefts {
                    let premise = |values| Premise {
                        values,
                        meaning: meaning.clone(),
                        words: words.clone(),
                        is_change,
                        is_left_whole,
                        ..self.plain(link)
                    };
                    premises.extend([values.clone()].into_iter().chain(unforced.clone()).map(premise));
                }
            }
        }
        premises
    }

    /// The order through which `link` is meant, if it has the form of an approximation and the text announces one.
    fn order(&self, link: Link) -> Option<u32> {
        let (syntax, around) = (&*self.syntax, self.around());
        let degree = |side| {
            syntax.value(side).entries().iter().try_fold(0, |most, &entry| Some(self.judge.degree(entry)?.max(most)))
        };
        let has = |test: &dyn Fn(&Form) -> bool| {
            syntax.reach(link.sides(), false).into_iter().any(|id| test(syntax.form(id)))
        };
        let is_matrix = syntax.scalar(link.left).is_none() && self.entry().context.setting != Setting::Line;
        // A Jacobian that equals a constant matrix is taken at the operating point.
        if is_matrix
            && self.is_constant(link.left) != self.is_constant(link.right)
            && has(&|form| matches!(form, Form::Partial(..)))
        {
            return Some(0);
        }
        if link.relation == Relation::Equal && !around.section.has(Cue::SmallMotions) {
            // No slip turns a whole equation of motion into its linearization. That needs only to have been spoken of
            // before, or to stand in the form x' = A x + B u.
            let is_system = |form: &Form| matches!(form, Form::Product(factors) if factors.iter().any(|&it| self.is_constant(it) && syntax.value(it).shape().1 > 1));
            let is_linear = degree(link.left)? <= 1
                && degree(link.right)? <= 1
                && self.mentions(link, &syntax.model.accelerations());
            let is_document = self.entry().context.setting != Setting::Code;
            return (is_linear && is_document && (self.may_be_linear() || is_matrix && has(&is_system))).then_some(1);
        }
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
        // An energy has terms of the first order only away from an equilibrium.
        let is_first = right == 1 && self.said.has(Cue::Deviation) && self.said.has(Cue::NoEquilibrium);
        if !is_first && syntax.role(link.left).is_some_and(|(role, _)| matches!(role, Role::Energy(_))) {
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

    /// Whether small motions have been spoken of, and the words here do not take that back.
    pub fn may_be_linear(&self) -> bool {
        let around = self.around();
        let is_denied = around.paragraph.has(Cue::Exact) || around.sentence.has(Cue::Nonlinear);
        around.section.has(Cue::SmallMotions) || self.said.has(Cue::SmallMotions) && !is_denied
    }

    /// Whether the statement at hand is about a motion at a constant momentum that the work has written out, under
    /// text that speaks of equilibria or small motions.
    pub fn is_about_steady_motion(&self) -> bool {
        let (names, around) = (self.names(self.entry()), self.around());
        let is_held = |&(name, marks): &(Id, u8)| {
            marks == 0
                && self.syntax.role(name) == Some((Role::Momentum, 0))
                && self.syntax.scalar(name).is_some_and(|value| self.is_conserved(value))
        };
        let is_said = around.paragraph.has(Cue::Equilibrium) || around.section.has(Cue::SmallMotions);
        let is_subject = self
            .entry()
            .statement
            .iter()
            .flat_map(|it| it.links.first())
            .any(|link| self.syntax.role(link.left) == Some((Role::Momentum, 0)));
        is_said && !names.energy && !is_subject && self.entry().mentions.iter().any(is_held)
    }

    /// Remembers the point about which `statement`, which holds as an approximation, was expanded.
    pub fn note_operating_point(&mut self, statement: &Statement) {
        for premise in statement.links.iter().filter_map(|&link| self.judge.premise(link)) {
            if let Meaning::Linearized { point, .. } = &premise.meaning {
                self.last_point = Some((self.index, self.with_others_zero(point)));
            }
        }
    }

    /// The angles that `entry` puts for their sines or tangents.
    pub fn small_angles(&self, entry: &Entry) -> impl Iterator<Item = Id> {
        let links = entry.statement.iter().flat_map(|statement| &statement.links);
        links.filter_map(|link| match *self.syntax.form(link.left) {
            Form::Call(Function::Sin | Function::Tan, angle) if !self.is_constant(angle) => {
                (self.syntax.scalar(angle) == self.syntax.scalar(link.right)).then_some(angle)
            }
            _ => None,
        })
    }

    /// Where the deviations that `link` is written in, such as φ = θ − π, vanish.
    pub fn shifts(&self, link: Link) -> Substitution {
        let (syntax, positions) = (&*self.syntax, self.syntax.model.positions());
        let nodes = syntax.reach(link.sides(), true).into_iter();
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

    /// The states that the text may be expanding about, the likeliest first.
    pub fn operating_points(&self, link: Option<Link>) -> Vec<Substitution> {
        let shifts = link.map(|link| self.shifts(link)).filter(|shifts| !shifts.is_empty());
        let shifted = shifts.map(|shifts| self.equilibrium(&shifts).unwrap_or(shifts)).into_iter();
        let mut points: Vec<_> = match self.stated_point() {
            Some((point, Naming::InFull)) => vec![point],
            Some((point, Naming::AsPoint)) if self.balanced(&point).is_none() => {
                [point].into_iter().chain(shifted).collect()
            }
            stated => {
                let named = stated.map(|(point, _)| point).into_iter().chain(self.rival_points());
                shifted.chain(self.likely_equilibria()).chain(named).collect()
            }
        };
        points.dedup();
        points
    }

    /// The equilibrium that `point` is, once the lengths and inputs that are zero in it have followed.
    fn balanced(&self, point: &[(Symbol, Expr)]) -> Option<Substitution> {
        self.equilibrium(&Vec::from_iter(point.iter().copied().filter(|&(_, at)| at != Expr::ZERO)))
    }

    /// Those that the text last named, or else the usual ones.
    fn likely_equilibria(&self) -> Vec<Substitution> {
        let (context, mut points) = (&self.entry().context, Vec::new());
        let positions = self.syntax.model.positions();
        let placed =
            self.earlier_assignments().find(|given| positions.contains(&given.symbol)).map(|given| given.index);
        // The state that the section names in words goes before one that its heading suggests.
        if self.around().section.has(Cue::Origin)
            && placed.is_none_or(|index| self.entries[index].context.section != context.section)
            && (self.around().paragraph.has(Cue::Origin) || !self.around().paragraph.has(Cue::Upright))
        {
            points.push(self.equilibrium(&[]).unwrap_or_default());
            return points;
        }
        let section = (0..=self.index)
            .rev()
            .take(FURTHEST)
            .filter(|&index| self.entries[index].context.section == context.section);
        let mut paragraphs: Vec<_> =
            section.map(|index| (self.entries[index].context.paragraph, self.surroundings[index].paragraph)).collect();
        paragraphs.dedup_by_key(|&mut (paragraph, _)| paragraph);
        // A point that was named by its coordinates, and not yet used, goes before one that a heading suggests.
        let used = self.last_point.as_ref().map(|&(index, _)| self.entries[index].context.paragraph);
        let unused =
            paragraphs.iter().filter(|&&(paragraph, cues)| Some(paragraph) > used && cues.has(Cue::SmallMotions));
        let mut unused = unused.map(|&(paragraph, _)| self.named_points(paragraph, Cues::default()));
        points.extend(unused.find(|named| !named.is_empty()).into_iter().flatten());
        let named =
            paragraphs.into_iter().map(|(paragraph, cues)| (paragraph, cues, self.named_points(paragraph, cues)));
        let named = named.into_iter().find(|(.., named)| !named.is_empty());
        // The last point serves until another is announced. A "stable" in passing announces none.
        let is_kept = |&(index, _): &(usize, Substitution)| {
            let since = self.entries[index].context.paragraph;
            named.as_ref().is_none_or(|&(paragraph, cues, _)| {
                let said_then = self.surroundings[index].paragraph;
                let is_repeated =
                    [Cue::Upright, Cue::Hanging].into_iter().all(|cue| cues.has(cue) == said_then.has(cue));
                paragraph < since
                    || (paragraph == since || is_repeated) && placed < Some(index)
                    || !cues.has(Cue::SmallMotions)
            })
        };
        points.extend(self.last_point.clone().filter(is_kept).map(|(_, point)| point));
        match named {
            Some((.., named)) => points.extend(named),
            None => {
                points.extend([self.equilibrium(&[]).unwrap_or_default()].into_iter().chain(self.nearest_to_start()))
            }
        }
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
        // `sin θ ≈ θ` says where θ is, more surely than any word.
        let said = (0..=self.index).rev().take(FURTHEST).filter(|&index| is_named(index));
        let small = said.flat_map(|index| self.small_angles(&self.entries[index]));
        let small: Vec<_> = small.filter_map(|angle| self.symbol(self.syntax.scalar(angle)?)).collect();
        if points.is_empty()
            && !small.is_empty()
            && self.judge.oracle.angular_coordinates().iter().all(|angle| small.contains(angle))
            && let Some(zero) = self.equilibrium(&[])
        {
            return vec![zero];
        }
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

    /// Every choice of 0 or π for the angles, and then of ±π/2 for one that is measured from the horizontal.
    pub fn vertical_poses(&self) -> Vec<Substitution> {
        let (graph, angles) = (self.syntax.graph(), self.judge.oracle.angular_coordinates());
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
        let (point, angles) = (self.judge.oracle.typical()?, self.judge.oracle.angular_coordinates());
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
                let is_needed = self.surroundings[given.index].sentence.has(Cue::Existence) && self.is_in_force(*given);
                graph.info(given.symbol).constant
                    && (is_needed || model.parameters.iter().all(|p| p.symbol != given.symbol))
            })
            .map(|given| (given.symbol, given.value))
            .chain(self.point_conditions.iter().copied())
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
        let angles = self.judge.oracle.angular_coordinates();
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
        if self.around().paragraph.has(Cue::Equilibrium) { self.balance_conditions(link) } else { Vec::new() }
    }

    /// Those ways, whatever the text speaks of.
    pub fn balance_conditions(&self, link: Link) -> Vec<Premise> {
        let (oracle, model, graph) = (&self.judge.oracle, self.syntax.model, self.syntax.graph());
        let Some(difference) = self.difference(link) else { return Vec::new() };
        let symbols = graph.symbols_in(&[difference]);
        // A wrong sign in a formula for ∂V/∂q leaves an error that vanishes just at the equilibria.
        let is_formula = !self.energies(link).is_empty()
            && !link.sides().iter().any(|&side| self.syntax.scalar(side) == Some(Expr::ZERO))
            || self.is_name(link.left) && self.syntax.role(link.left).is_none() && !self.is_constant(link.right);
        let has_multiplier = graph.mentions(difference, &model.multipliers());
        let is_closed = self.open(link).is_empty() && (has_multiplier || graph.mentions(difference, &self.state()));
        if is_formula || !is_closed || graph.mentions(difference, &model.accelerations()) {
            return Vec::new();
        }
        let others = [model.positions(), self.inputs()].concat().into_iter().filter(|symbol| !symbols.contains(symbol));
        let rests = [
            self.at_rest(&symbols),
            self.at_rest(&symbols).into_iter().chain(others.map(|other| (other, Expr::ZERO))).collect(),
        ];
        let accelerations = graph.symbols(&model.accelerations());
        let forces = &oracle.equations[..accelerations.len()];
        let balances = match model.constraints.is_empty() {
            _ if has_multiplier => Vec::new(),
            true => forces.to_vec(),
            false => oracle.restricted(&accelerations, &[]),
        };
        let pairs = rests.iter().flat_map(|rest| balances.iter().take(8).map(move |&balance| (balance, rest)));
        // On each coordinate the forces balance with those of the constraints, whose multipliers stay unknown.
        let reacting = self.at_rest(&[symbols.clone(), model.multipliers()].concat());
        let reacted = forces.iter().take(if model.constraints.is_empty() { 0 } else { 8 });
        let pairs = pairs.chain(reacted.map(|&force| (force, &reacting)));
        let premise = |(balance, rest): (Expr, &Substitution)| Premise {
            values: self.given_values(link),
            meaning: Meaning::Equilibrium { balance, rest: rest.clone() },
            words: "it is judged as the condition for an equilibrium".into(),
            ..self.plain(link)
        };
        pairs.filter(|&(balance, rest)| oracle.is_nonzero(graph.substitute(&[balance], rest)[0])).map(premise).collect()
    }
}
