//! Each generated function against the literal equations, or against differences.

use qddot_algebra::{Expr, Symbol, Values};
use qddot_codegen::{Compiled, Extra, Model, Prepared};
use qddot_dynamics::Dynamics;
use qddot_model::{Equations, ForwardDynamics};

use crate::models::{ARM, SKEWED, call, chain, floating_chain, gallery, parsed, prepare, robot};

struct Trial {
    model: Equations,
    prepared: Prepared,
    values: Values,
}

impl Trial {
    /// At a random state on the constraints, with parameters other than the defaults and random accelerations.
    fn new(model: &Model, with: &[Extra]) -> Self {
        let (compiled, model) = (Compiled::new(model, with, false).unwrap(), model.equations());
        let (mut values, mut random) =
            (model.manifold().sample_states(1, 7).swap_remove(0), fastrand::Rng::with_seed(3));
        let velocities = model.velocities();
        velocities.derivatives.iter().for_each(|&symbol| values[symbol] = random.f64() - 0.5);
        let accelerations = model.space.time_derivatives(&velocities.rates);
        model.compute(&mut values, model.accelerations().into_iter().zip(accelerations)).unwrap();
        Self { prepared: prepare(&compiled, &model, &values), model, values }
    }

    fn inputs(&self) -> Vec<Symbol> {
        self.model.inputs.iter().map(|input| input.symbol).collect()
    }

    /// The results of a routine, one vector for each.
    fn call_at(&self, name: &str, values: &Values) -> Vec<Vec<f64>> {
        call(&self.prepared, name, &self.model, values).unwrap_or_else(|error| panic!("{}: {error}", self.model.name))
    }

    fn call(&self, name: &str) -> Vec<f64> {
        self.call_at(name, &self.values).concat()
    }

    fn literal(&self, exprs: &[Expr]) -> Vec<f64> {
        self.model.graph().evaluate(exprs, &self.values).unwrap()
    }

    /// The central difference of `function` by each of `symbols`, as columns.
    fn derivatives(&self, symbols: &[Symbol], function: impl Fn(&Values) -> Vec<f64>) -> Vec<Vec<f64>> {
        let derivative = |&symbol: &Symbol| {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let mut values = self.values.clone();
                values[symbol] += step;
                function(&values)
            });
            above.iter().zip(below).map(|(above, below)| (above - below) / 2e-6).collect()
        };
        symbols.iter().map(derivative).collect()
    }

    fn expect(&self, what: &str, found: &[f64], wanted: &[f64], tolerance: f64) {
        let size = wanted.iter().fold(1.0, |size: f64, x| size.max(x.abs()));
        let close =
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(a, b)| (a - b).abs() <= tolerance * size);
        assert!(close, "{} of {}:\n{found:?}\n{wanted:?}", what, self.model.name);
    }

    fn check_solution(&self) {
        let (model, solution) = (&self.model, self.model.solve(&self.model.terms()));
        let outputs: Vec<_> = model.outputs.iter().map(|output| output.value).collect();
        self.expect("accelerations", &self.call("accelerations"), &self.literal(&solution.derivative), 1e-9);
        let multipliers = self.literal(&solution.multipliers[model.joints.len()..]);
        self.expect("multipliers", &self.call("multipliers"), &multipliers, 1e-9);
        self.expect("outputs", &self.call("outputs"), &self.literal(&solution.apply(model, &outputs)), 1e-9);
        self.expect("energy", &self.call("energy"), &self.literal(&[model.kinetic, model.potential]), 1e-12);
        let apart = ["accelerations", "energy", "outputs", "multipliers", "mass_matrix", "coriolis", "gravity"];
        self.expect("combined", &self.call("combined"), &apart.map(|name| self.call(name)).concat(), 1e-9);
    }

    /// The pivoted solve in the coordinates knows nothing of the velocities but their definitions.
    fn check_against_coordinates(&self) {
        let (model, velocities) = (&self.model, self.model.velocities());
        let solved = ForwardDynamics::new(model).evaluate(&self.values).unwrap();
        let wanted = solved.of(&[model.rates(), velocities.derivatives].concat());
        self.expect("v'", &self.call("accelerations")[..wanted.len()], &wanted, 1e-9);
        self.expect("λ", &self.call("multipliers"), &solved.of(&model.reported_multipliers()), 1e-8);
    }

    /// M gives the kinetic energy, C v the forces of second degree in v, and C + Cᵀ the rate of M.
    fn check_form_by_velocities(&self) {
        let (model, velocities) = (&self.model, self.model.velocities());
        let mass = velocities.terms(&model.terms()).mass_matrix.concat();
        self.expect("M", &self.call("mass_matrix"), &self.literal(&mass), 1e-12);
        let gravity = velocities.project(&model.graph().gradient(model.potential, &model.positions()));
        self.expect("G", &self.call("gravity"), &self.literal(&gravity), 1e-12);
        let (coriolis, n) = (self.call("coriolis"), velocities.symbols.len());
        let sums: Vec<_> = (0..n * n).map(|at| coriolis[at] + coriolis[at % n * n + at / n]).collect();
        self.expect("C + Cᵀ", &sums, &self.literal(&velocities.time_derivatives(&mass)), 1e-11);

        let residuals = velocities.unaccelerated(&velocities.project(&model.euler_lagrange().residuals));
        let speeds = self.values.of(&velocities.symbols);
        let [forward, back, still] = [1.0, -1.0, 0.0].map(|factor| {
            let mut values = self.values.clone();
            values.assign(&velocities.symbols, &speeds.iter().map(|speed| factor * speed).collect::<Vec<_>>());
            model.graph().evaluate(&residuals, &values).unwrap()
        });
        let wanted: Vec<_> = (0..n).map(|i| forward[i].midpoint(back[i]) - still[i]).collect();
        let product = |row: &[f64]| row.iter().zip(&speeds).map(|(c, v)| c * v).sum();
        self.expect("C v", &coriolis.chunks(n).map(product).collect::<Vec<_>>(), &wanted, 1e-11);
    }

    fn check_manipulator_form(&self) {
        if !self.model.joints.is_empty() {
            self.check_against_coordinates();
            return self.check_form_by_velocities();
        }
        let (model, graph, mass) = (&self.model, self.model.graph(), self.model.terms().mass_matrix.concat());
        let (positions, rates) = (model.positions(), self.values.of(&model.rates()));
        self.expect("M", &self.call("mass_matrix"), &self.literal(&mass), 1e-12);
        self.expect("G", &self.call("gravity"), &self.literal(&graph.gradient(model.potential, &positions)), 1e-12);
        let (n, derivatives) =
            (rates.len(), self.derivatives(&positions, |values| graph.evaluate(&mass, values).unwrap()));
        let symbol = |i: usize, j: usize, k: usize| {
            (derivatives[k][i * n + j] + derivatives[j][i * n + k] - derivatives[i][j * n + k]) / 2.0
        };
        let coriolis: Vec<f64> =
            (0..n * n).map(|at| (0..n).map(|k| symbol(at / n, at % n, k) * rates[k]).sum()).collect();
        self.expect("C", &self.call("coriolis"), &coriolis, 1e-6);
    }

    fn check_inverse_dynamics(&self) {
        let mut unactuated = self.values.clone();
        let prescribing = self.model.graph().symbols_in(&[self.model.lagrangian]);
        if !self.inputs().iter().any(|input| prescribing.contains(input)) {
            self.inputs().into_iter().for_each(|input| unactuated[input] = 0.0);
        }
        let residuals = self.model.velocities().project(&self.model.euler_lagrange().residuals);
        let residuals = self.model.graph().evaluate(&residuals, &unactuated).unwrap();
        self.expect("inverse dynamics", &self.call("inverse_dynamics"), &residuals, 1e-11);
        let [matrix, parameters] = &self.call_at("regressor", &self.values)[..] else { panic!("two results") };
        let product = |row: &[f64]| row.iter().zip(parameters).map(|(y, p)| y * p).sum();
        self.expect("Y π", &matrix.chunks(parameters.len()).map(product).collect::<Vec<_>>(), &residuals, 1e-10);
    }

    /// Each column is how fast a state that starts a small error away then leaves the moving nominal one.
    fn check_jacobians_on_the_tangent_space(&self) {
        let (model, graph, tangent) = (&self.model, self.model.graph(), self.model.tangent());
        let state = model.state_symbols();
        let numbers = |values: &[f64]| values.iter().map(|&x| graph.number(x.try_into().unwrap())).collect::<Vec<_>>();
        let after = |values: &Values, time: f64| {
            let rates = self.call_at("accelerations", values).concat();
            numbers(&values.of(&state).iter().zip(rates).map(|(x, rate)| x + time * rate).collect::<Vec<_>>())
        };
        let results = |column: usize, step: f64| {
            let (mut values, mut error) = (self.values.clone(), vec![0.0; tangent.symbols.len()]);
            *error.get_mut(column).unwrap_or_else(|| &mut values[self.inputs()[column - tangent.symbols.len()]]) +=
                step;
            values.assign(&state, &self.literal(&tangent.retract(&numbers(&self.values.of(&state)), &numbers(&error))));
            let [later, earlier] = [1e-5, -1e-5]
                .map(|time| self.literal(&tangent.difference(&after(&values, time), &after(&self.values, time))));
            let rates = later.iter().zip(earlier).map(|(later, earlier)| (later - earlier) / 2e-5);
            rates.chain(self.call_at("outputs", &values).concat()).collect::<Vec<_>>()
        };
        let (n, width) = (tangent.symbols.len(), tangent.symbols.len() + model.inputs.len());
        let column = |j| results(j, 1e-4).iter().zip(results(j, -1e-4)).map(|(a, b)| (a - b) / 2e-4).collect();
        let columns: Vec<Vec<f64>> = (0..width).map(column).collect();
        let blocks = [0..n, n..columns[0].len()].into_iter().flat_map(|rows| [(rows.clone(), 0..n), (rows, n..width)]);
        for ((rows, by), found) in blocks.zip(self.call_at("jacobians", &self.values)) {
            let wanted: Vec<_> = rows.flat_map(|i| columns[by.clone()].iter().map(move |column| column[i])).collect();
            self.expect("Jacobians", &found, &wanted, 1e-5);
        }
    }

    fn check_jacobians(&self) {
        if !self.model.joints.is_empty() {
            return self.check_jacobians_on_the_tangent_space();
        }
        let groups = [self.model.state_symbols(), self.inputs()];
        let pairs = ["accelerations", "outputs"].into_iter().flat_map(|name| groups.iter().map(move |by| (name, by)));
        for ((name, by), found) in pairs.zip(self.call_at("jacobians", &self.values)) {
            let columns = self.derivatives(by, |values| self.call_at(name, values).concat());
            let wanted: Vec<_> = (0..found.len()).map(|at| columns[at % by.len()][at / by.len()]).collect();
            self.expect(name, &found, &wanted, 1e-5);
        }
    }
}

fn models(robot_prefix: &str) -> Vec<Model> {
    let shaken = "parameters = { m = 2, l = 0.5, k = 3, b = 0.2 }\ncoordinates = ['a', 'r']\ninputs = { w = 'sin(t)' }\n\
        bodies.table = { rotation = 'Rz(w)' }\n\
        bodies.arm = { parent = 'table', origin = ['l', 0, 0], rotation = 'Rx(a)*Rz(a/2)', mass = 'm', inertia = [1, 2, 2.5] }\n\
        bodies.bead = { parent = 'arm', origin = [0, 'r', 0], mass = 'm' }\n\
        energy = { kinetic = \"m*(2 + cos(a))*(r' + a')^2\", potential = 'k*(r - l)^2/2', dissipation = \"b*a'^2\" }";
    let robots = [robot(&format!("{robot_prefix}_arm"), &ARM[..4]), robot(&format!("{robot_prefix}_skewed"), SKEWED)];
    let pushed = "[bodies.bob]\nparent = 'b2'\norigin = ['l', 0, 0]\nrotation = 'Rx(pi/2)'\njoint = 'ball'\nmass = 'm'\n\
        center = [0, 0.1, 0.2]\ninertia = [0.02, 0.03, 0.04]\n\
        [energy]\nkinetic = \"m*(q1'^2 + (2 + cos(q2))*bob_wx^2 + b0_vy^2)\"\ndissipation = 'l*b0_wz^2'\n\
        potential = 'g*dot(pos(bob.center), world.x)^2'\n[loads.push]\non = 'bob.center'\nforce = 'tau1*b0.z - l*vel(bob.center)'\n\
        [outputs]\nfelt = 'dot(acc(b1.center), b1.z)'";
    let held = "[constraints]\nlevel = 'dot(pos(b2.center), world.z) = -0.1'\nskate = 'dot(vel(b1.center), b1.y) = 0'\n\
        [drives]\nq1 = 'tau2'";
    let floating = [floating_chain(2, pushed), floating_chain(2, held)];
    gallery().into_iter().chain([chain(7, ""), parsed(shaken)]).chain(robots).chain(floating).collect()
}

#[test]
fn functions_of_the_state_equal_the_literal_ones() {
    for model in models("state") {
        let trial = Trial::new(&model, &Extra::ALL[..6]);
        trial.check_solution();
        trial.check_manipulator_form();
    }
}

#[test]
fn inverse_dynamics_and_the_regressor_equal_the_residuals() {
    for model in models("inverse") {
        Trial::new(&model, &[Extra::InverseDynamics, Extra::Regressor]).check_inverse_dynamics();
    }
}

#[test]
fn jacobians_equal_differences() {
    for model in models("jacobians") {
        Trial::new(&model, &[Extra::Outputs, Extra::Jacobians]).check_jacobians();
    }
}

#[test]
fn momenta_change_as_the_accelerations_say() {
    let model = chain(3, "[energy]\ndissipation = \"c1*q2'^2\"");
    let trial = Trial::new(&model, &[Extra::Momenta]);
    let columns =
        trial.derivatives(&trial.model.state_symbols(), |values| trial.call_at("momenta", values).swap_remove(0));
    let along =
        |row: usize| columns.iter().zip(trial.call("accelerations")).map(|(column, rate)| column[row] * rate).sum();
    trial.expect("momenta", &trial.call("momenta")[3..], &[0, 1, 2].map(along), 1e-6);
}

/// A planar link with its centre on its axis has a first moment and an inertia. Six turning joints have 7 each, less 6
/// that cannot move when the first is upright.
#[test]
fn base_parameters_are_as_few_as_theory_says() {
    let count = |model: &Model| Dynamics::new(&model.equations(), &[]).regressor().unwrap().parameters.len();
    assert_eq!(count(&chain(4, "")), 8);
    assert_eq!(count(&robot("base_arm", ARM)), 36);
}

#[test]
fn a_base_parameter_has_its_formula() {
    let model = chain(2, "").equations();
    let base = Dynamics::new(&model, &[]).regressor().unwrap().parameters;
    let (graph, inertia) = (model.graph(), model.parse_scalar("test", "I1 + m1*c1^2 + m2*l1^2").unwrap());
    assert!(base.iter().any(|&parameter| graph.all_vanish(&[graph.expr(parameter - inertia)])));
}

#[test]
fn functions_that_a_model_cannot_have_are_refused_with_the_reason() {
    let refusal = |text, extra| Compiled::new(&parsed(text), &[extra], false).unwrap_err().to_string();
    let wavy =
        "parameters = { k = 2 }\ncoordinates = ['x']\nenergy.kinetic = \"x'^2\"\ngeneralized_forces.x = 'sin(k*x)'";
    assert!(refusal(wavy, Extra::Regressor).contains("not linear in any parameter"));
    let driven = "coordinates = ['x']\ninputs = ['a']\nenergy.kinetic = \"x'^2\"\ndrives.x = 'a'";
    assert!(refusal(driven, Extra::Momenta).contains("with drives"));
    let long = Compiled::new(&chain(65, ""), &[Extra::Coriolis], false).unwrap_err();
    assert!(long.to_string().contains("at most 64 coordinates"));
    assert!("jacobian".parse::<Extra>().unwrap_err().to_string().contains("jacobians"));
}
