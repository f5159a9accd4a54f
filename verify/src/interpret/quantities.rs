//! Definitions that are plainly one of the model's quantities, such as its mass matrix, and so can be right or wrong.
//!
//! A writer may order the coordinates freely, scale an equation, and move a term to the other side, so a definition is
//! compared with every such candidate. It is wrong only if it equals none, and its name or the text says which it is.

use qddot_algebra::{Expr, Spelling, Symbol};

use super::cues::Cue;
use super::interpreter::Interpreter;
use super::terms::{Terms, arranged, orders};
use crate::judge::{Finding, Premise, Standing, Substitution};
use crate::read::{Relation, Span};
use crate::syntax::{Energy, Form, Id, Link, Role, Value};

/// Larger models are not written out as matrices by hand.
const MOST_COORDINATES: usize = 8;

/// The stems of the scalars that may be quantities of the model.
const SCALARS: [&str; 21] = [
    "C", "D", "E", "Ek", "Ekin", "Ep", "Epot", "G", "H", "K", "KE", "L", "M", "Omega", "P", "PE", "T", "U", "V",
    "omega", "w",
];

struct Candidate {
    what: &'static str,
    /// What is compared: the definition's body, or C q'.
    written: Id,
    truth: Value<Expr>,
    role: Role,
    /// Whether the name or the text says that this is meant.
    is_named: bool,
}

/// A definition's name, in the parts that say what it is.
struct Name {
    stem: String,
    subscript: String,
    /// All of it, in lower case.
    lower: String,
}

impl Name {
    fn of(label: &str) -> Self {
        let Spelling { stem, subscript, .. } = Spelling::of(label);
        Self { stem, subscript, lower: label.to_lowercase() }
    }

    fn is(&self, stems: &[&str]) -> bool {
        stems.contains(&&*self.stem) && ["", "q", "mat", "matrix", "vec", "lin"].contains(&&*self.subscript)
    }

    fn says(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.lower.contains(word))
    }

    /// Its subscript as places counted from 1, if there are `length` of them and none passes `most`.
    fn indices(&self, length: usize, most: usize) -> Option<Vec<usize>> {
        let place = |c: char| (c.to_digit(10)? as usize).checked_sub(1).filter(|&place| place < most);
        let digits = self.subscript.chars().filter(|c| !"_,".contains(*c));
        digits.map(place).collect::<Option<Vec<_>>>().filter(|places| places.len() == length)
    }
}

impl Interpreter<'_, '_> {
    /// The standing of the definition of `name`. A wrong one is only `Suspect`, since a later statement may check it.
    pub fn quantity(&mut self, name: Id) -> Standing {
        let Form::Definition { ref label, body } = *self.syntax.form(name) else { return Standing::Definition };
        let (label, name) = (label.to_string(), Name::of(label));
        let is_telling = SCALARS.contains(&&*name.stem) || self.around().paragraph.has(Cue::MassMatrix);
        let candidates = match self.syntax.scalar(body) {
            _ if !(1..=MOST_COORDINATES).contains(&self.syntax.model.coordinates.len()) => Vec::new(),
            Some(_) if !is_telling => Vec::new(),
            Some(value) => [
                self.energies_named(&name, body, value),
                self.entries_named(&name, body, value),
                Vec::from_iter(self.share_named(&name, body)),
            ]
            .into_iter()
            .flatten()
            .collect(),
            None => self.matrices_named(&name, body),
        };
        self.compare(&label, candidates)
    }

    fn is_defined(&self, test: impl Fn(&Name) -> bool) -> bool {
        self.scope.defined.iter().filter_map(|&other| self.syntax.label(other)).any(|label| test(&Name::of(label)))
    }

    /// `T_2`, where each body has such a share and the others' are right.
    fn share_named(&self, name: &Name, body: Id) -> Option<Candidate> {
        let (model, graph, index) = (self.syntax.model, self.syntax.graph(), name.subscript.parse::<usize>().ok()?);
        let (what, energy) = match &*name.stem {
            "T" | "K" | "KE" => ("kinetic energy of a body", Energy::Kinetic),
            "V" | "U" | "P" | "PE" => ("potential energy of a body", Energy::Potential),
            _ => return None,
        };
        let is_equal = |a, b| {
            if energy == Energy::Kinetic { self.vanishes(graph.sub(a, b)) } else { self.is_conserved(graph.sub(a, b)) }
        };
        let bodies = model.bodies.iter().filter(|body| body.kinetic != Expr::ZERO);
        let mut shares: Vec<_> =
            bodies.map(|body| if energy == Energy::Kinetic { body.kinetic } else { body.potential }).collect();
        let numbered = |number: usize| {
            let is_it = |&&other: &&Id| {
                self.syntax
                    .label(other)
                    .map(Name::of)
                    .is_some_and(|other| other.stem == name.stem && other.subscript == number.to_string())
            };
            self.syntax.scalar(*self.scope.defined.iter().find(is_it)?)
        };
        let count = shares.len();
        if count < 2 || !(1..=count).contains(&index) || numbered(count + 1).or(numbered(0)).is_some() {
            return None;
        }
        for other in (1..=count).filter(|&other| other != index) {
            let value = numbered(other)?;
            shares.remove(shares.iter().position(|&share| is_equal(share, value))?);
        }
        // The last share may hold a spring's energy too.
        let whole =
            graph.add(shares[0], if energy == Energy::Kinetic { model.extra_kinetic } else { model.extra_potential });
        let truth = if is_equal(whole, self.syntax.scalar(body)?) { whole } else { shares[0] };
        Some(Candidate { what, written: body, truth: Value::Scalar(truth), role: Role::Energy(energy), is_named: true })
    }

    fn compare(&mut self, label: &str, candidates: Vec<Candidate>) -> Standing {
        let Some(first) = candidates.first() else { return Standing::Definition };
        let written = Link { left: first.written, relation: Relation::Equal, right: first.written };
        let mut values = self.given_values(written);
        let defaults = self.with_defaults(written).filter(|_| !self.has_put_in(written, &values));
        values.extend(defaults.iter().flat_map(|premise| &premise.values));
        let mut ranked: Vec<_> =
            candidates.into_iter().map(|candidate| (self.agreement(&candidate, &values), candidate)).collect();
        ranked.sort_by_key(|&((_, differing), _)| differing);
        // Most of its entries say what a matrix is, whatever it is called.
        let is_meant = |&((equal, differing), ref candidate): &((usize, usize), Candidate)| {
            differing == 0 && equal > 0
                || candidate.is_named
                || equal >= 3 && equal >= 2 * differing && candidate.what.contains("mass")
        };
        let mut suspect = None;
        for ((equal, _), candidate) in ranked.into_iter().filter(is_meant).take(4) {
            let Some(link) = self.comparison(label, &candidate) else { continue };
            // Numbers of which none is the model's may stand for other data.
            let is_numeric = self.lacks_parameters(link, &values)
                || defaults.is_some() && self.lacks_parameters(link, &[]) && equal == 0 && !self.shares_data;
            for premise in [Premise::default(), Premise { values: values.clone(), ..Premise::default() }] {
                let has_values = !premise.values.is_empty();
                if let Finding::Holds(_) = self.attempt(link, premise) {
                    self.shares_data |= has_values && defaults.is_some();
                    return Standing::Confirmed(format!("`{label}` agrees with the model's {}", candidate.what));
                }
            }
            suspect = suspect.or((!is_numeric).then_some((link, candidate.what)));
        }
        let Some((link, what)) = suspect else { return Standing::Definition };
        let values = if self.lacks_parameters(link, &[]) || defaults.is_some() && self.shares_data {
            values
        } else {
            Vec::new()
        };
        self.judge.assume(
            link,
            Premise { values, words: format!("`{label}` is taken to be the {what}"), ..Premise::default() },
        );
        Standing::Suspect(link)
    }

    /// Whether the writer has numbers where the model still has parameters, which may stand for other data.
    fn lacks_parameters(&self, link: Link, values: &[(Symbol, Expr)]) -> bool {
        let (oracle, graph) = (&self.judge.oracle, self.syntax.graph());
        let has_any = |side| {
            let symbols = graph.symbols_in(&oracle.with_given(self.syntax.value(side).entries(), values));
            self.syntax.model.parameters.iter().any(|parameter| symbols.contains(&parameter.symbol))
        };
        !self.judge.fold && has_any(link.left) && !has_any(link.right)
    }

    /// How many entries agree and are not zero, and how many differ.
    fn agreement(&self, candidate: &Candidate, values: &Substitution) -> (usize, usize) {
        let (oracle, graph) = (&self.judge.oracle, self.syntax.graph());
        let pairs = self.syntax.value(candidate.written).entries().iter().zip(candidate.truth.entries());
        pairs.fold((0, 0), |(equal, differing), (&written, &truth)| {
            let difference = graph.sub(written, truth);
            match self.vanishes(difference)
                || !values.is_empty() && self.vanishes(oracle.with_given(&[difference], values)[0])
            {
                true => (equal + usize::from(written != Expr::ZERO), differing),
                false => (equal, differing + 1),
            }
        })
    }

    /// The relation "the model's quantity = what was written".
    fn comparison(&mut self, label: &str, candidate: &Candidate) -> Option<Link> {
        let entries: Vec<_> =
            candidate.truth.entries().iter().map(|&entry| self.syntax.known(label, entry, candidate.role)).collect();
        let name = match entries[..] {
            [only] => only,
            _ => {
                let body = self.syntax.make(Form::Matrix { columns: candidate.truth.shape().1, entries })?;
                self.syntax.push(Form::Definition { label: label.into(), body }, Span::default()).ok()?
            }
        };
        Some(Link {
            left: self.syntax.make(Form::Use { name, marks: 0 })?,
            relation: Relation::Equal,
            right: candidate.written,
        })
    }

    fn energies_named(&self, name: &Name, body: Id, value: Expr) -> Vec<Candidate> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let (stem, subscript) = (&*name.stem, &*name.subscript.to_lowercase());
        let is_whole = ["total", "tot", "sys", "system", "ges"].contains(&subscript);
        let (has_rates, energy) = (graph.mentions(value, &model.rates()), graph.add(model.kinetic, model.potential));
        let (what, role, truths) = match (stem, subscript) {
            ("T" | "K" | "KE", _) if is_whole && has_rates => ("kinetic energy", Energy::Kinetic, vec![model.kinetic]),
            ("E", "k" | "kin" | "c" | "kinetic") | ("Ek" | "Ekin", "") if has_rates => {
                ("kinetic energy", Energy::Kinetic, vec![model.kinetic])
            }
            ("V" | "U" | "P" | "PE", _) if is_whole && !has_rates => {
                ("potential energy", Energy::Potential, vec![model.potential])
            }
            ("E", "p" | "pot" | "potential") | ("Ep" | "Epot", "") => {
                ("potential energy", Energy::Potential, vec![model.potential])
            }
            ("L", _) if is_whole && has_rates => ("Lagrangian", Energy::Lagrangian, vec![model.lagrangian]),
            ("E", _) if (is_whole || subscript == "mech") && has_rates => ("energy", Energy::Total, vec![energy]),
            ("H", "") if has_rates && self.around().section.has(Cue::Hamiltonian) => {
                let rates: Vec<_> = model.rates().into_iter().map(|rate| graph.symbol(rate)).collect();
                let legendre = graph.dot(&graph.gradient(model.lagrangian, &model.rates()), &rates);
                ("Hamiltonian", Energy::Total, vec![graph.sub(legendre, model.lagrangian)])
            }
            _ => return Vec::new(),
        };
        // With several bodies, `E_k` may be one body's share.
        let is_share = model
            .bodies
            .iter()
            .any(|body| [body.kinetic, body.potential].iter().any(|&share| self.vanishes(graph.sub(share, value))));
        let is_named = !self.is_constant(body) && !is_share;
        let candidate =
            |truth| Candidate { what, written: body, truth: Value::Scalar(truth), role: Role::Energy(role), is_named };
        truths.into_iter().map(candidate).collect()
    }

    /// `M_12`, `G_1` and `C_2`, if their neighbours are defined too; and the frequency of small oscillations.
    fn entries_named(&self, name: &Name, body: Id, value: Expr) -> Vec<Candidate> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let (count, has_rates) = (model.coordinates.len(), graph.mentions(value, &model.rates()));
        let is_defined = |subscript: String| {
            self.is_defined(|other| other.stem == name.stem && other.subscript.replace([',', '_'], "") == subscript)
        };
        let candidate = |what, truth, is_named| Candidate {
            what,
            written: body,
            truth: Value::Scalar(truth),
            role: Role::Output,
            is_named,
        };
        let is_mass = ["M", "D", "H"].contains(&&*name.stem) || self.around().paragraph.has(Cue::MassMatrix);
        if let Some(at) = name
            .indices(2, count)
            .filter(|_| is_mass && !has_rates && (1..=count).all(|i| is_defined(format!("{i}{i}"))))
        {
            let masses = self.masses(&self.terms(), body);
            let entries =
                masses.iter().flat_map(|mass| orders(count).into_iter().map(|order| mass[order[at[0]]][order[at[1]]]));
            return entries.map(|entry| candidate("mass matrix", entry, true)).collect();
        }
        let is_force = (name.stem == "G" || name.stem == "C" && has_rates) && count > 1 && !self.is_constant(body);
        if let Some(at) = name.indices(1, count).filter(|_| is_force && (1..=count).all(|i| is_defined(i.to_string())))
        {
            let forces = self.forces(&self.terms(), has_rates);
            let entries = forces
                .iter()
                .flat_map(|(what, force)| orders(count).into_iter().map(|order| (*what, force[order[at[0]]])));
            return entries.map(|(what, entry)| candidate(what, entry, true)).collect();
        }
        let is_frequency = ["omega", "Omega", "w"].contains(&&*name.stem) && ["", "0", "n"].contains(&&*name.subscript);
        let is_announced =
            self.around().sentence.has(Cue::Frequency) && self.is_constant(body) && !self.is_number(body);
        let frequencies = if is_frequency && is_announced { self.frequencies() } else { Vec::new() };
        let is_named = self.around().section.has(Cue::SmallMotions);
        frequencies
            .into_iter()
            .map(|frequency| candidate("frequency of small oscillations", frequency, is_named))
            .collect()
    }

    /// For one undamped coordinate, the frequency about each stable point that the text may mean.
    pub fn frequencies(&self) -> Vec<Expr> {
        let (model, graph, oracle) = (self.syntax.model, self.syntax.graph(), &self.judge.oracle);
        let is_plain = model.coordinates.len() == 1
            && model.constraints.is_empty()
            && self.vanishes(graph.substitute(&[model.kinetic], &self.at_rest(&[]))[0]);
        let frequency = |point: Substitution| {
            let (row, typical) = (&self.state_jacobian(Some(&self.equilibrium(&point)?))[1], oracle.typical()?);
            (self.vanishes(row[1]) && typical.value(row[0]) < 0.0).then(|| graph.sqrt(graph.neg(row[0])))
        };
        if is_plain { self.operating_points(None).into_iter().filter_map(frequency).collect() } else { Vec::new() }
    }

    /// The standing of `link`, if its `T` is a period.
    pub fn period(&mut self, link: Link) -> Option<Standing> {
        let graph = self.syntax.graph();
        let has_pi =
            self.syntax.reach([link.right], true).into_iter().any(|id| self.syntax.scalar(id) == Some(Expr::PI));
        let is_period = self.syntax.role(link.left) == Some((Role::Energy(Energy::Kinetic), 0))
            && self.syntax.label(link.left) == Some("T")
            && self.is_constant(link.right)
            && (has_pi || self.around().sentence.has(Cue::Frequency));
        let is_named = has_pi
            && self.around().paragraph.has(Cue::SmallMotions)
            && self.open(link).is_empty()
            && link.relation == Relation::Equal;
        let candidate = |frequency| Candidate {
            what: "period of small oscillations",
            written: link.right,
            truth: Value::Scalar(graph.expr(2 * Expr::PI / frequency)),
            role: Role::Output,
            is_named,
        };
        let candidates =
            is_period.then(|| self.frequencies())?.into_iter().map(|frequency: Expr| candidate(frequency)).collect();
        Some(match self.compare("T", candidates) {
            Standing::Definition => Standing::Aside("its `T` is a period, and not the kinetic energy".into()),
            Standing::Suspect(link) => Standing::Wrong(link),
            confirmed => confirmed,
        })
    }

    /// M, and where `written` is constant under an announced linearization, M at the operating points.
    fn masses(&self, terms: &Terms, written: Id) -> Vec<Vec<Vec<Expr>>> {
        let is_linear = self.around().section.has(Cue::SmallMotions) && self.is_constant(written);
        let points = if is_linear { self.operating_points(None) } else { Vec::new() };
        let at =
            |point: &Substitution| terms.mass.iter().map(|row| self.syntax.graph().substitute(row, point)).collect();
        points.iter().map(at).chain([terms.mass.clone()]).collect()
    }

    /// The sums of terms that go by one name, on either side of the equation.
    fn forces(&self, terms: &Terms, has_rates: bool) -> Vec<(&'static str, Vec<Expr>)> {
        let graph = self.syntax.graph();
        let Terms { coriolis, damping, gravity, springs, applied, .. } = terms;
        let unapplied: Vec<_> = applied.iter().map(|&force| graph.neg(force)).collect();
        let (what, sums): (_, &[&[&Vec<Expr>]]) = match has_rates {
            false => ("gravity terms", &[&[gravity], &[gravity, springs], &[gravity, springs, &unapplied]]),
            true => (
                "Coriolis and centrifugal terms",
                &[
                    &[coriolis],
                    &[coriolis, damping],
                    &[coriolis, gravity],
                    &[coriolis, gravity, springs],
                    &[coriolis, damping, gravity, springs],
                    &[coriolis, damping, gravity, springs, &unapplied],
                    &[damping],
                ],
            ),
        };
        let sum = |parts: &[&Vec<Expr>], sign: i64| {
            let entry = |row: usize| {
                graph.mul(
                    graph.mul(graph.integer(sign), self.row_scale(row)),
                    graph.sum(parts.iter().map(|part| part[row])),
                )
            };
            (what, (0..coriolis.len()).map(entry).collect())
        };
        [1, -1]
            .into_iter()
            .flat_map(|sign| sums.iter().map(move |parts| (parts, sign)))
            .map(|(parts, sign)| sum(parts, sign))
            .collect()
    }

    fn row_scale(&self, row: usize) -> Expr {
        self.row_scales.get(row).copied().unwrap_or(Expr::ONE)
    }

    /// The factor by which each row of `written` exceeds that of `mass`, if the writer has scaled the equations.
    fn scales(&self, written: &Value<Expr>, mass: &[Vec<Expr>]) -> Option<Vec<Expr>> {
        let graph = self.syntax.graph();
        let scale = |(i, (row, truth)): (usize, (&[Expr], &Vec<Expr>))| {
            let scale = graph.div(row[i], truth[i]);
            // One entry alone would fit any factor.
            let is_fixed = self.vanishes(graph.sub(scale, Expr::ONE))
                || truth.iter().filter(|&&entry| !self.vanishes(entry)).count() > 1;
            let fits = row.iter().zip(truth).all(|(&entry, &truth)| self.vanishes(graph.expr(entry - scale * truth)));
            (is_fixed && fits && !self.vanishes(scale)).then_some(scale)
        };
        written.entries().chunks(mass.len()).zip(mass).enumerate().map(scale).collect()
    }

    fn matrices_named(&mut self, name: &Name, body: Id) -> Vec<Candidate> {
        let (model, graph, written) = (self.syntax.model, self.syntax.graph(), self.syntax.value(body).clone());
        let (count, inputs, sentence) = (model.coordinates.len(), model.inputs.len(), self.around().sentence);
        let has_rates = written.entries().iter().any(|&entry| graph.mentions(entry, &model.rates()));
        let (is_square, is_column) =
            (written.shape() == (count, count), written.is_vector() && written.entries().len() == count);
        let (mut all, every_input) = (Vec::new(), Vec::from_iter(0..inputs));
        let mut offer =
            |what, written, truth, is_named| all.push(Candidate { what, written, truth, role: Role::Output, is_named });
        if graph.symbols_in(written.entries()).iter().any(|symbol| self.judge.oracle.unknowns.contains(symbol)) {
            return Vec::new();
        }
        let is_inverse = name.says(&["inv"]) || matches!(self.syntax.form(body), Form::Inverse(_));
        let terms = (is_square || is_column || written.shape() == (count, inputs)).then(|| self.terms());
        if let Some(terms) = terms.as_ref().filter(|_| is_square && !has_rates && !is_inverse) {
            let is_named = name.is(&["M"])
                || name.says(&["mass"])
                || sentence.has(Cue::MassMatrix) && name.is(&["A", "B", "D", "H", "I", "J"]);
            let mut masses = self.masses(terms, body);
            if let Some(scales) = self.scales(&written, &terms.mass) {
                masses.push(
                    terms
                        .mass
                        .iter()
                        .zip(&scales)
                        .map(|(row, &scale)| row.iter().map(|&entry| graph.mul(scale, entry)).collect())
                        .collect(),
                );
                self.row_scales = scales;
            }
            for (mass, order) in
                masses.iter().flat_map(|mass| orders(count).into_iter().map(move |order| (mass, order)))
            {
                offer("mass matrix", body, arranged(mass, &order, &order), is_named);
            }
        }
        // A `C` that varies is no matrix of dampers, even if its rates were forgotten.
        let has_rates = has_rates
            || is_square
                && name.is(&["C"])
                && !self.is_constant(body)
                && self.is_defined(|other| other.is(&["M", "D", "H"]));
        let is_coriolis = has_rates
            && (name.is(&["C"])
                || name.says(&["coriolis"])
                || sentence.has(Cue::Coriolis) && name.is(&["B", "N", "V", "c", "h"]));
        let is_gravity = !has_rates && !self.is_number(body) && (name.is(&["G", "g"]) || name.says(&["grav", "tau_g"]));
        let is_force = is_column && !self.is_number(body) || is_square && has_rates;
        for order in orders(count).iter().filter(|_| is_force) {
            // C is not unique, so C q' is judged.
            let Some(product) = (if is_column { Some(body) } else { self.times_rates(body, order) }) else { continue };
            for (what, force) in terms.iter().flat_map(|terms| self.forces(terms, has_rates)) {
                offer(
                    what,
                    product,
                    Value::matrix(1, order.iter().map(|&row| force[row]).collect()),
                    is_coriolis || is_gravity && is_column,
                );
            }
        }
        let is_state_space = written.shape().0 == 2 * count && model.constraints.is_empty() && model.states.is_empty();
        let (is_a, is_b) =
            (name.is(&["A"]) && written.shape().1 == 2 * count, name.is(&["B"]) && written.shape().1 == inputs);
        if let Some(terms) = terms.as_ref().filter(|_| is_b && written.shape().0 == count && !has_rates) {
            let scaled: Vec<Vec<_>> = terms
                .actuation
                .iter()
                .enumerate()
                .map(|(i, row)| row.iter().map(|&entry| graph.mul(self.row_scale(i), entry)).collect())
                .collect();
            orders(count).iter().for_each(|order| {
                offer("input matrix", body, arranged(&scaled, order, &every_input), !is_square && self.is_number(body))
            });
        }
        if is_state_space && (is_a || is_b) {
            let points: Vec<_> = if self.is_constant(body) {
                self.linearization_points().into_iter().map(Some).collect()
            } else {
                vec![None]
            };
            let input_columns: Vec<_> = every_input.iter().map(|input| input + 2 * count).collect();
            for jacobian in points.iter().map(|point| self.state_jacobian(point.as_ref())) {
                for order in self.state_orders() {
                    let truth = arranged(&jacobian, &order, if is_a { &order } else { &input_columns });
                    // The rows that only say q' = q' show the writer's order, and that time is not discrete.
                    let rows = written.entries().chunks(truth.shape().1).zip(truth.entries().chunks(truth.shape().1));
                    let fits = rows.zip(&order).all(|((written, truth), &row)| row >= count || written == truth);
                    if fits {
                        offer(
                            if is_a { "linearized state matrix A" } else { "linearized input matrix B" },
                            body,
                            truth,
                            self.is_constant(body),
                        );
                    }
                }
            }
        }
        all
    }

    /// With several coordinates no slip turns one equilibrium's matrices into another's, so any may be meant.
    fn linearization_points(&self) -> Vec<Substitution> {
        let is_open = self.syntax.model.coordinates.len() > 1 || self.entry().context.before.is_empty();
        let poses = self.vertical_poses().into_iter().filter(|_| is_open).filter_map(|pose| self.equilibrium(&pose));
        let mut points = self.operating_points(None);
        points.retain(|point| !point.is_empty());
        points.into_iter().chain(poses).take(12).collect()
    }

    fn times_rates(&mut self, matrix: Id, order: &[usize]) -> Option<Id> {
        let (graph, rates) = (self.syntax.graph(), self.syntax.model.rates());
        let entries = order
            .iter()
            .map(|&row| self.syntax.known(&graph.name(rates[row]), graph.symbol(rates[row]), Role::Output))
            .collect();
        let column = self.syntax.make(Form::Matrix { columns: 1, entries })?;
        self.syntax.make(Form::Product(vec![matrix, column]))
    }
}
