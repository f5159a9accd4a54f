//! Definitions that look like a position, a velocity or a share of an energy, and equal none of the model's.
//!
//! A name only suggests what is meant, and the writer may mean a point or a part that the model lacks. So the result
//! is a few readings, the nearest first, and it takes evidence of a slip to call one of them wrong.

use qddot_algebra::{Expr, Function};

use super::comparison::{Candidate, Name};
use super::cues::Cue;
use super::interpreter::Interpreter;
use super::parts::{Sample, sums};
use crate::judge::{Evidence, Reading};
use crate::parse::Entry;
use crate::read::{Relation, Setting};
use crate::syntax::{Energy, Form, Id, Link, Role};

/// How many readings of one definition are searched for a mend.
const MOST_READINGS: usize = 4;
const ENERGIES: [&str; 12] = ["E", "Ec", "Ek", "Ep", "H", "K", "KE", "P", "PE", "T", "U", "V"];
/// The subscripts of an energy that is no share of the mechanism's.
const OTHER_ENERGIES: [&str; 9] = ["ef", "max", "min", "0", "ref", "des", "lin", "app", "cent"];
/// By the order of the derivative.
const OF_A_POINT: [&str; 3] = ["position of a point", "velocity of a point", "acceleration of a point"];
/// The ways in which a writer's axes may be the world's.
const AXES: [[usize; 3]; 4] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [2, 0, 1]];

/// What a formula may have been meant as.
struct Likeness {
    what: &'static str,
    /// The entries of each candidate.
    truths: Vec<Vec<Expr>>,
    /// Whether a constant may be added to it.
    has_free_zero: bool,
    evidence: Evidence,
}

/// A name such as `y_2`, `x_b'` or `v_px`: one component of a point's motion.
#[derive(PartialEq)]
struct Component {
    /// 0 for a position, 1 for a velocity and 2 for an acceleration.
    order: usize,
    point: String,
    axis: char,
}

fn order_of(stem: &str) -> Option<usize> {
    [&["r", "p", "R", "P", "x", "X"][..], &["v", "V"], &["a"]].iter().position(|stems| stems.contains(&stem))
}

impl Component {
    fn of(label: &str) -> Option<Self> {
        // Code writes `vx` for v_x, and `x2_dot` for x₂'.
        let label = match label.split_at_checked(1) {
            Some((stem @ ("v" | "a"), rest))
                if rest.trim_end_matches(char::is_numeric).len() == 1 && rest.starts_with(['x', 'y', 'z']) =>
            {
                format!("{stem}_{rest}")
            }
            _ => label.replace("_ddot", "''").replace("_dot", "'"),
        };
        let (name, marks) = (Name::of(label.trim_end_matches('\'')), label.matches('\'').count());
        let (stem, subscript) = (name.stem.to_lowercase(), name.subscript.replace([',', '_'], ""));
        let axis = |letter: Option<char>| letter.filter(|letter| "xyz".contains(*letter));
        let (order, axis, point) = match axis(stem.parse().ok()) {
            Some(axis) => (0, axis, subscript),
            None => {
                let axis = axis(subscript.chars().next()).or(axis(subscript.chars().last()))?;
                let order =
                    order_of(&name.stem).filter(|_| subscript != "max" && !["R", "P"].contains(&&*name.stem))?;
                (order, axis, subscript.replacen(axis, "", 1))
            }
        };
        (order + marks <= 2).then_some(Self { order: order + marks, point, axis })
    }
}

impl Interpreter<'_, '_> {
    /// The readings of the formula at `body`, which the writer calls `label`.
    pub fn likenesses(&mut self, label: &str, body: Id) -> Vec<Reading> {
        let (name, root) = (Name::of(label), self.syntax.form(body).clone());
        let square = if let Form::Call(Function::Sqrt, square) = root { Some(square) } else { None };
        let (written, value) = (square.unwrap_or(body), self.syntax.value(square.unwrap_or(body)).clone());
        let likeness = match value.scalar() {
            Some(value) if square.is_some() => self.as_speed(&name, value),
            Some(value) => (self.as_component(label, value))
                .or_else(|| self.as_share(&name, value))
                .or_else(|| self.as_steady_acceleration(&name, value)),
            None => self.as_vector(label, value.entries()),
        };
        self.compared += usize::from(likeness.is_some());
        let link = Link { left: written, relation: Relation::Equal, right: written };
        // In code a bare letter is as likely a coefficient or a gain.
        let is_told = self.entry().context.setting != Setting::Code
            || value.scalar().is_some() && label.len() > 1 && !self.is_constant(body);
        let Some(likeness) = likeness.filter(|it| it.evidence == Evidence::None || is_told && self.is_exact(link))
        else {
            return Vec::new();
        };
        let role = if likeness.has_free_zero { Role::Energy(Energy::Potential) } else { Role::Output };
        let (shown, truths) = (format!("{label}{}", square.map_or("", |_| "^2")), self.nearest(link, &likeness));
        let mut reading = |truth: Vec<Expr>| {
            // A copy may be mended without regard to the lines that follow faithfully from the original.
            let copy = self.syntax.copy_in_place(written)?;
            let role = if truth.len() == 1 { role } else { Role::Output };
            let candidate = Candidate { role, ..Candidate::new(likeness.what, copy, value.with_entries(truth), true) };
            let link = self.comparison(&shown, &candidate)?;
            let meaning = square.map_or(Some(link.left), |_| self.syntax.make(Form::Call(Function::Sqrt, link.left)));
            let words = format!("`{label}` is taken to be the {}", likeness.what);
            Some(Reading { link, words, evidence: likeness.evidence, meaning })
        };
        truths.into_iter().filter_map(&mut reading).collect()
    }

    /// Whether `link` is in a document, and exact.
    pub fn is_literal(&self, link: Link) -> bool {
        self.entry().context.setting != Setting::Code && self.is_exact(link)
    }

    /// Whether `link` is in the model's parameters, and meant exactly and for any state.
    fn is_exact(&self, link: Link) -> bool {
        let (around, model) = (self.around(), self.syntax.model);
        let parameters = model.parameter_symbols();
        (self.mentions(link, &parameters) || parameters.is_empty())
            && !around.section.has(Cue::SmallMotions)
            && !around.section.has(Cue::Dimensionless)
            && !around.paragraph.has(Cue::PerUnit)
            && !around.sentence.has(Cue::Equilibrium)
    }

    /// The candidates that are nearest to the right side of `link`, unless it is one of them.
    fn nearest(&self, link: Link, likeness: &Likeness) -> Vec<Vec<Expr>> {
        let (graph, written, values) =
            (self.syntax.graph(), self.syntax.value(link.right).entries(), self.given_values(link));
        let samples = |entries: &[Expr], values: &[_]| {
            let entries = self.judge.oracle.with_given(entries, values);
            Vec::from_iter(entries.into_iter().map(|entry| self.compared_by(entry, likeness.has_free_zero)))
        };
        let distance = |a: &[Sample], b: &[Sample]| a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f64>();
        let (own, with_data, symbols) = (samples(written, &[]), samples(written, &values), graph.symbols_in(written));
        let mut ranked = Vec::<(f64, Vec<Sample>, &Vec<Expr>)>::new();
        for truth in &likeness.truths {
            let its = samples(truth, &[]);
            let is = |a: &[Sample], b: &[Sample]| a.iter().zip(b).all(|(a, b)| a.is(*b));
            if is(&own, &its) || !values.is_empty() && is(&with_data, &samples(truth, &values)) {
                return Vec::new();
            }
            let theirs = graph.symbols_in(truth);
            let unshared = symbols.len() + theirs.len() - 2 * theirs.iter().filter(|it| symbols.contains(it)).count();
            let rank = unshared as f64 + 2.0 * distance(&own, &its);
            let is_idle = likeness.truths.len() > 1 && its.iter().all(|it| it.is_zero());
            if rank.is_finite() && !is_idle && !ranked.iter().any(|old| is(&old.1, &its)) {
                ranked.push((rank, its, truth));
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.into_iter().take(MOST_READINGS).map(|(.., truth)| truth.clone()).collect()
    }

    /// Whether `entries` are more than an entry of the state renamed, and hold no derivative above `order`.
    fn is_kinematic(&self, entries: &[Expr], order: usize) -> bool {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let variables = [model.positions(), model.rates(), model.accelerations()];
        let slopes = graph.jacobian(entries, &variables.concat());
        graph.symbols_in(entries).iter().all(|symbol| !variables[order + 1..].concat().contains(symbol))
            && slopes.into_iter().flatten().any(|slope| graph.as_number(slope).is_none())
    }

    fn signed(&self, along: Expr) -> [Vec<Expr>; 2] {
        [vec![along], vec![self.syntax.graph().expr(-along)]]
    }

    /// `x_2` or `v_y`. Where the point's other component is right, it says which point is meant.
    fn as_component(&self, label: &str, value: Expr) -> Option<Likeness> {
        let own = Component::of(label).filter(|own| self.is_kinematic(&[value], own.order))?;
        let (order, tracks) = (own.order, self.tracks());
        let fits =
            |written, along| self.compared_by(written, order == 0).is_up_to_sign(self.compared_by(along, order == 0));
        let section = self.entry().context.section;
        let partner = |entry: &Entry| {
            let name = entry.statement.as_ref()?.defines.filter(|_| entry.context.section == section)?;
            let other = Component::of(self.syntax.label(name)?).filter(|other| other.axis != own.axis)?;
            (other.order == order && other.point == own.point && !self.is_constant(name)).then_some(())?;
            self.syntax.scalar(name)
        };
        let near = &self.entries[self.index.saturating_sub(4)..self.entries.len().min(self.index + 5)];
        let partners: Vec<_> = near.iter().filter_map(partner).collect();
        let moving = |vector: [Expr; 3]| {
            Vec::from_iter((0..3).filter(|&axis| !self.compared_by(vector[axis], order == 0).is_zero()))
        };
        // Whether the partner is right only if the writer's axes are not the world's.
        let (mut all, mut paired, mut is_turned) = (Vec::new(), Vec::new(), true);
        for vector in tracks.iter().map(|track| track[order]) {
            let axes = moving(vector);
            if axes.iter().any(|&axis| (axis == 0) == (own.axis == 'x') && fits(value, vector[axis])) {
                return None;
            }
            all.extend(axes.iter().flat_map(|&axis| self.signed(vector[axis])));
            if let [a, b] = axes[..] {
                let is_partner = |axis: usize| partners.iter().any(|&partner| fits(partner, vector[axis]));
                let is_usual = |&(_, other): &(usize, usize)| (other == 0) == (own.axis == 'x');
                let others = [(a, b), (b, a)].into_iter().filter(|&(taken, _)| is_partner(taken));
                is_turned &= !others.clone().any(|pair| is_usual(&pair));
                paired.extend(others.flat_map(|(_, other)| self.signed(vector[other])));
            }
        }
        let is_sure = !paired.is_empty() && order == 0 && !all.iter().any(|along| fits(value, along[0]));
        Some(Likeness {
            what: OF_A_POINT[order],
            truths: if is_turned { [paired, all].concat() } else { paired },
            has_free_zero: order == 0,
            evidence: if is_sure { Evidence::None } else { Evidence::OfPoint },
        })
    }

    /// `r_2`, `v` or `a_b`, as a vector. Its axes are the writer's choice.
    fn as_vector(&self, label: &str, entries: &[Expr]) -> Option<Likeness> {
        let (graph, name) = (self.syntax.graph(), Name::of(label.trim_end_matches('\'')));
        let order = order_of(&name.stem)? + label.matches('\'').count();
        (order <= 2 && (2..=3).contains(&entries.len()) && self.is_kinematic(entries, order)).then_some(())?;
        let (length, mut truths) = (self.sample(graph.dot(entries, entries)), Vec::new());
        for vector in self.tracks().iter().map(|track| track[order]) {
            if length.is(self.sample(graph.dot(&vector, &vector))) {
                return None;
            }
            for axes in AXES {
                let mut choices = vec![Vec::new()];
                for (&entry, along) in entries.iter().zip(axes.map(|axis| vector[axis])) {
                    let fits = self.compared_by(entry, order == 0).is_up_to_sign(self.compared_by(along, order == 0));
                    let options = if fits { vec![vec![entry]] } else { self.signed(along).into() };
                    let longer = |start: &Vec<Expr>| Vec::from_iter(options.iter().map(|it| [&start[..], it].concat()));
                    choices = choices.iter().flat_map(longer).collect();
                }
                truths.extend(choices);
            }
        }
        let what = OF_A_POINT[order];
        Some(Likeness { what, truths, has_free_zero: order == 0, evidence: Evidence::OfPoint })
    }

    /// `v_2²`.
    fn as_speed(&self, name: &Name, square: Expr) -> Option<Likeness> {
        let has_rates = || self.syntax.graph().mentions(square, &self.syntax.model.rates());
        (order_of(&name.stem) == Some(1) && has_rates() && self.is_kinematic(&[square], 1)).then(|| Likeness {
            what: "speed of a point",
            truths: self.squared_speeds().into_iter().map(|truth| vec![truth]).collect(),
            has_free_zero: false,
            evidence: Evidence::OfShare(Energy::Kinetic),
        })
    }

    /// `T_cart`, `P_2` or `H`. A share is also right if it adds up with others of its letter to one of the model's.
    fn as_share(&self, name: &Name, value: Expr) -> Option<Likeness> {
        let (model, graph, rates) = (self.syntax.model, self.syntax.graph(), self.syntax.model.rates());
        let at_rest = |energy| self.sample(graph.substitute(&[energy], &self.at_rest(&[]))[0]);
        let is_other = OTHER_ENERGIES.iter().any(|start| name.subscript.starts_with(start))
            || [Cue::Tension, Cue::Effective, Cue::Lyapunov].into_iter().any(|cue| self.around().paragraph.has(cue));
        let energy = match &*name.stem {
            stem if !ENERGIES.contains(&stem) || is_other || !self.is_kinematic(&[value], 1) => return None,
            "H" if self.is_quadratic(value) && name.subscript.is_empty() => {
                let truths = vec![vec![self.hamiltonian()]];
                let evidence = Evidence::OfShare(Energy::Total);
                return Some(Likeness { what: "Hamiltonian", truths, has_free_zero: true, evidence });
            }
            "T" | "K" | "KE" | "Ek" | "Ec" | "E"
                if self.is_quadratic(value)
                    && (at_rest(value).is_zero() || !at_rest(model.kinetic).is_zero() && name.stem != "E") =>
            {
                Energy::Kinetic
            }
            "V" | "U" | "P" | "PE" | "Ep" | "E" if !graph.mentions(value, &rates) => Energy::Potential,
            _ => return None,
        };
        let (has_free_zero, shares) = (energy == Energy::Potential, self.shares(energy, value));
        let is_code = |entry: &Entry| entry.context.setting == Setting::Code;
        let sibling = |entry: &Entry| {
            let other = entry.statement.as_ref()?.defines?;
            let its = self.syntax.scalar(other).filter(|&its| its != value && !self.syntax.has_free_name(other))?;
            let other = Name::of(self.syntax.label(other)?);
            let is_sibling = other.stem == name.stem && other.subscript != name.subscript;
            (is_sibling && is_code(entry) == is_code(self.entry())).then(|| self.compared_by(its, has_free_zero))
        };
        let near = &self.entries[self.index.saturating_sub(30)..self.entries.len().min(self.index + 30)];
        let (own, siblings) = (self.compared_by(value, has_free_zero), Vec::from_iter(near.iter().filter_map(sibling)));
        let wholes: Vec<_> = shares.iter().map(|&share| self.compared_by(share, has_free_zero)).collect();
        let adds_up = |rest: Sample| wholes.iter().any(|whole| whole.is(own.plus(rest)));
        let is_loose =
            name.stem == "E" || name.stem == "P" && Component::of(&format!("r_{}", name.subscript)).is_some();
        (!sums(&siblings, Sample::plus).into_iter().any(adds_up)).then(|| Likeness {
            what: if has_free_zero { "potential energy of a part" } else { "kinetic energy of a part" },
            truths: shares.into_iter().map(|truth| vec![truth]).collect(),
            has_free_zero,
            evidence: if is_loose { Evidence::Plain } else { Evidence::OfShare(energy) },
        })
    }

    /// `a` or `α_2` as a constant, in a mechanism whose accelerations are.
    fn as_steady_acceleration(&self, name: &Name, value: Expr) -> Option<Likeness> {
        let (oracle, graph) = (&self.judge.oracle, self.syntax.graph());
        let is_steady = |expr| self.judge.variables_in(expr).is_empty() || self.compared_by(expr, true).is_zero();
        let is_named = ["a", "alpha"].contains(&&*name.stem) && graph.symbols_in(&[value]).len() > 1;
        (is_named && !self.is_supposed() && self.judge.variables_in(value).is_empty()).then_some(())?;
        let mut truths = graph.symbols(&self.syntax.model.accelerations());
        oracle.restricted(&truths, &[]).into_iter().all(is_steady).then_some(())?;
        for &[.., acceleration] in self.tracks() {
            truths.extend(acceleration.into_iter().chain([graph.expr(graph.dot(&acceleration, &acceleration).sqrt())]));
        }
        let truths = oracle.restricted(&truths, &[]).into_iter().flat_map(|truth| self.signed(truth)).collect();
        let is_described = self.around().paragraph.has(Cue::Acceleration);
        let evidence = if is_described { Evidence::OfShare(Energy::Total) } else { Evidence::Plain };
        Some(Likeness { what: "acceleration", truths, has_free_zero: false, evidence })
    }
}
