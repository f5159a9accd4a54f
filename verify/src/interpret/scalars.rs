//! Scalars that a name marks as the model's: energies, entries of its matrices, and its frequency.

use qddot_algebra::{Expr, Symbol};

use super::comparison::{Candidate, MASS_MATRIX, Name};
use super::cues::Cue;
use super::interpreter::Interpreter;
use super::terms::orders;
use super::wording::Sentence;
use crate::syntax::{Energy, Form, Id, Role, Value};

impl Interpreter<'_, '_> {
    pub fn energies_named(&self, name: &Name, body: Id, value: Expr) -> Vec<Candidate> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let (stem, subscript) = (&*name.stem, &*name.subscript.to_lowercase());
        let is_whole = ["total", "tot", "sys", "system", "ges"].contains(&subscript);
        let (has_rates, energy) = (graph.mentions(value, &model.rates()), graph.expr(model.kinetic + model.potential));
        let (what, role, truth) = match (stem, subscript) {
            ("T" | "K" | "KE", _) if is_whole && has_rates => ("kinetic energy", Energy::Kinetic, model.kinetic),
            ("E", "k" | "kin" | "c" | "kinetic") | ("Ek" | "Ekin", "") if has_rates => {
                ("kinetic energy", Energy::Kinetic, model.kinetic)
            }
            ("V" | "U" | "P" | "PE", _) if is_whole && !has_rates => {
                ("potential energy", Energy::Potential, model.potential)
            }
            ("E", "p" | "pot" | "potential") | ("Ep" | "Epot", "") => {
                ("potential energy", Energy::Potential, model.potential)
            }
            ("L", _) if is_whole && has_rates => ("Lagrangian", Energy::Lagrangian, model.lagrangian),
            ("E", _) if (is_whole || subscript == "mech") && has_rates => ("energy", Energy::Total, energy),
            ("H", "") if has_rates && self.around().section.has(Cue::Hamiltonian) => {
                ("Hamiltonian", Energy::Total, self.hamiltonian())
            }
            _ => return Vec::new(),
        };
        // With several bodies, `E_k` may be one body's share.
        let is_share = model
            .bodies
            .iter()
            .any(|body| [body.kinetic, body.potential].iter().any(|&share| self.vanishes(graph.expr(share - value))));
        let is_named = !self.is_constant(body) && !is_share;
        vec![Candidate { what, written: body, truth: Value::Scalar(truth), role: Role::Energy(role), is_named }]
    }

    /// Jacobi's energy, which is the Hamiltonian in terms of the rates.
    pub fn hamiltonian(&self) -> Expr {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let rates = graph.symbols(&model.rates());
        graph.expr(graph.dot(&graph.gradient(model.lagrangian, &model.rates()), &rates) - model.lagrangian)
    }

    /// `L_pend`, or any name that its sentence calls the Lagrangian: the whole, or one body's share.
    pub fn lagrangians_named(&self, name: &Name, body: Id) -> Vec<Candidate> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let is_named = name.stem == "L"
            || name.says(&["lagr"])
            || name.stem.starts_with('L') && self.around().paragraph.has(Cue::Lagrangian);
        // An angular momentum is linear in the rates.
        if !is_named || !self.syntax.scalar(body).is_some_and(|value| self.is_quadratic(value)) {
            return Vec::new();
        }
        let shares = model.bodies.iter().map(|body| (graph.expr(body.kinetic - body.potential), false));
        let candidate = |(truth, is_whole)| Candidate {
            role: Role::Energy(Energy::Lagrangian),
            ..Candidate::new(
                if is_whole { "Lagrangian" } else { "Lagrangian of a body" },
                body,
                Value::Scalar(truth),
                true,
            )
        };
        [(model.lagrangian, true)].into_iter().chain(shares).map(candidate).collect()
    }

    /// `V_eff`: Jacobi's energy, with the rates that the writer's formula lacks at zero.
    pub fn effective_potential_named(&self, name: &Name, body: Id) -> Option<Candidate> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let value = self
            .syntax
            .scalar(body)
            .filter(|_| ["V", "U"].contains(&&*name.stem) && name.subscript.starts_with("ef"))?;
        let mut moving = model.rates();
        moving.retain(|&rate| !self.vanishes(graph.derivative(value, rate)));
        let truth = graph.substitute(&[self.hamiltonian()], &self.at_rest(&moving))[0];
        let candidate = Candidate::new("effective potential", body, Value::Scalar(truth), !self.is_constant(body));
        Some(Candidate { role: Role::Energy(Energy::Potential), ..candidate })
    }

    /// `T_2`, where each body has such a share and the others' are right.
    pub fn share_named(&self, name: &Name, body: Id) -> Option<Candidate> {
        let (model, graph, index) = (self.syntax.model, self.syntax.graph(), name.subscript.parse::<usize>().ok()?);
        let (what, energy) = match &*name.stem {
            "T" | "K" | "KE" => ("kinetic energy of a body", Energy::Kinetic),
            "V" | "U" | "P" | "PE" => ("potential energy of a body", Energy::Potential),
            _ => return None,
        };
        let is_equal = |a, b| {
            if energy == Energy::Kinetic {
                self.vanishes(graph.expr(a - b))
            } else {
                self.is_conserved(graph.expr(a - b))
            }
        };
        let bodies = model.bodies.iter().filter(|body| body.kinetic != Expr::ZERO);
        let mut shares: Vec<_> =
            bodies.map(|body| if energy == Energy::Kinetic { body.kinetic } else { body.potential }).collect();
        let numbered = |number: usize| self.syntax.scalar(self.defined(&name.stem, &number.to_string())?);
        let count = shares.len();
        if count < 2 || !(1..=count).contains(&index) || numbered(count + 1).or(numbered(0)).is_some() {
            return None;
        }
        for other in (1..=count).filter(|&other| other != index) {
            let value = numbered(other)?;
            shares.remove(shares.iter().position(|&share| is_equal(share, value))?);
        }
        // The last share may hold a spring's energy too.
        let whole = graph
            .expr(shares[0] + (if energy == Energy::Kinetic { model.extra_kinetic } else { model.extra_potential }));
        let truth = if is_equal(whole, self.syntax.scalar(body)?) { whole } else { shares[0] };
        Some(Candidate { what, written: body, truth: Value::Scalar(truth), role: Role::Energy(energy), is_named: true })
    }

    /// `M_12`, `G_1` and `C_2`, if their neighbours are defined too; and the frequency of small oscillations.
    pub fn entries_named(&self, name: &Name, body: Id, value: Expr) -> Vec<Candidate> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let (count, has_rates) = (model.coordinates.len(), graph.mentions(value, &model.rates()));
        let is_defined = |subscript: String| self.defined(&name.stem, &subscript).is_some();
        let candidate = |what, truth, is_named| Candidate::new(what, body, Value::Scalar(truth), is_named);
        let is_mass = ["M", "D", "H"].contains(&&*name.stem) || self.around().paragraph.has(Cue::MassMatrix);
        if let Some(at) = name
            .indices(2, count)
            .filter(|_| is_mass && !has_rates && (1..=count).all(|i| is_defined(format!("{i}{i}"))))
        {
            let masses = self.masses(&self.terms(), body);
            let entries =
                masses.iter().flat_map(|mass| orders(count).into_iter().map(|order| mass[order[at[0]]][order[at[1]]]));
            return entries.map(|entry| candidate(MASS_MATRIX, entry, true)).collect();
        }
        // Hamilton's equations have a `C_1` and a `C_2` of their own, in the momenta.
        let is_coriolis = name.stem == "C" && has_rates && !self.syntax.has_momentum(body);
        let is_force = (name.stem == "G" || is_coriolis) && count > 1 && !self.is_constant(body);
        if let Some(at) = name.indices(1, count).filter(|_| is_force && (1..=count).all(|i| is_defined(i.to_string())))
        {
            let forces = self.forces(name, &self.terms(), has_rates);
            let entries = forces
                .iter()
                .flat_map(|(what, force)| orders(count).into_iter().map(|order| (*what, force[order[at[0]]])));
            return entries.map(|(what, entry)| candidate(what, entry, true)).collect();
        }
        let is_frequency = ["omega", "Omega", "w"].contains(&&*name.stem) && ["", "0", "n"].contains(&&*name.subscript);
        let is_announced = [Cue::Frequency, Cue::SmallMotions].into_iter().any(|cue| self.around().sentence.has(cue))
            && self.is_constant(body)
            && !self.is_number(body);
        let is_angular = is_frequency && !Sentence::of(&self.entry().context).counts_cycles();
        let frequencies = if is_angular && is_announced { self.frequencies() } else { Vec::new() };
        let is_named = self.around().section.has(Cue::SmallMotions) || !self.point_names.is_empty();
        frequencies
            .into_iter()
            .map(|frequency| candidate("frequency of small oscillations", frequency, is_named))
            .collect()
    }

    /// `R_x`, where it is made of multipliers: the constraint force along `x`.
    pub fn reaction_named(&self, name: &Name, body: Id, value: Expr) -> Option<Candidate> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        (name.stem == "R" && graph.mentions(value, &model.multipliers())).then_some(())?;
        let is_its = |&symbol: &Symbol| Name::of(&format!("R_{}", graph.name(symbol))).subscript == name.subscript;
        let index = model.positions().iter().position(is_its)?;
        Some(Candidate::new("constraint force", body, Value::Scalar(model.reactions()[index]), true))
    }

    /// `α` and `p`, where their sentence calls them the angular acceleration and a generalized momentum.
    pub fn described_as(&self, name: &Name, body: Id) -> Vec<Candidate> {
        let (model, graph, sentence) = (self.syntax.model, self.syntax.graph(), self.around().sentence);
        let (what, truths) = match &*name.stem {
            _ if self.is_constant(body) => return Vec::new(),
            "alpha"
                if sentence.has(Cue::AngularAcceleration)
                    && model.coordinates.len() == 1
                    && self.judge.oracle.angular_coordinates().len() == 1 =>
            {
                ("angular acceleration", vec![graph.symbol(model.coordinates[0].acceleration)])
            }
            "p" if sentence.has(Cue::ConjugateMomentum) => {
                ("generalized momentum", graph.gradient(model.lagrangian, &model.rates()))
            }
            _ => return Vec::new(),
        };
        truths
            .into_iter()
            .map(|truth| Candidate::new(what, body, Value::Scalar(truth), name.subscript.is_empty()))
            .collect()
    }

    /// The last entry of a row of C, which is judged with the others as a row of C q'.
    pub fn row_named(&mut self, name: &Name) -> Option<Vec<Candidate>> {
        let (graph, rates) = (self.syntax.graph(), self.syntax.model.rates());
        let row = name.indices(2, rates.len()).filter(|at| name.stem == "C" && at[1] + 1 == rates.len())?[0];
        let names: Vec<_> = (1..=rates.len())
            .map(|column| self.defined("C", &format!("{}{column}", row + 1)))
            .collect::<Option<_>>()?;
        if !names.iter().any(|&name| self.syntax.scalar(name).is_some_and(|value| graph.mentions(value, &rates))) {
            return None;
        }
        let entries =
            names.into_iter().map(|name| self.syntax.make(Form::Use { name, marks: 0 })).collect::<Option<_>>()?;
        let (entries, mut all) = (self.syntax.make(Form::Matrix { columns: rates.len(), entries })?, Vec::new());
        let forces = self.forces(name, &self.terms(), true);
        for order in orders(rates.len()) {
            let product = self.times_rates(entries, &order)?;
            all.extend(
                forces
                    .iter()
                    .map(|(what, force)| Candidate::new(what, product, Value::Scalar(force[order[row]]), true)),
            );
        }
        Some(all)
    }
}
