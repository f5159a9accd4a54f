//! The discrete step against closed forms and fine integration, and its Jacobians against differences.

use qddot_codegen::{Extra, Generator, Method, Model, Prepared};

use crate::models::{floating_chain, named, parsed};

const METHODS: [Method; 2] = [Method::Rk4, Method::SemiImplicitEuler];

struct Trial {
    name: String,
    code: Prepared,
    floats: bool,
    t: f64,
    state: Vec<f64>,
    inputs: Vec<f64>,
}

impl Trial {
    fn new(model: &Model, method: Method) -> Self {
        let code = Generator::new().with([Extra::StepJacobians]).method(method).generate(model).unwrap();
        let equations = model.equations();
        let values = equations.manifold().sample_nearby_states(1, 5).swap_remove(0);
        Self {
            name: format!("{} by {method:?}", model.name),
            code: crate::models::prepare(code.compiled(), &equations, &values),
            floats: !equations.joints.is_empty(),
            t: values[equations.time],
            state: values.of(&equations.state_symbols()),
            inputs: equations.inputs.iter().map(|input| values[input.symbol]).collect(),
        }
    }

    fn call(&self, name: &str, t: f64, arguments: &[&[f64]]) -> Vec<Vec<f64>> {
        self.code.call(name, t, arguments).unwrap_or_else(|error| panic!("{name} of {}: {error}", self.name))
    }

    fn step(&self, state: &[f64], inputs: &[f64], dt: f64) -> Vec<f64> {
        self.call("step", self.t, &[state, inputs, &[dt]]).concat()
    }

    fn retract(&self, error: &[f64]) -> Vec<f64> {
        if self.floats {
            self.call("retract", 0.0, &[&self.state, error]).concat()
        } else {
            sum(&self.state, 1.0, error)
        }
    }

    fn difference(&self, state: &[f64], nominal: &[f64]) -> Vec<f64> {
        if self.floats { self.call("difference", 0.0, &[state, nominal]).concat() } else { sum(state, -1.0, nominal) }
    }

    /// By many steps of the midpoint rule, with no projection.
    fn exact(&self, dt: f64) -> Vec<f64> {
        let (h, slope) = (dt / 1000.0, |t, x: &[f64]| self.call("accelerations", t, &[x, &self.inputs]).concat());
        let times = (0..1000).map(|i| self.t + h * f64::from(i));
        times.fold(self.state.clone(), |x, t| sum(&x, h, &slope(t + h / 2.0, &sum(&x, h / 2.0, &slope(t, &x)))))
    }
}

fn sum(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a + factor * b).collect()
}

fn size(entries: &[f64]) -> f64 {
    entries.iter().fold(0.0, |size, entry| entry.abs().max(size))
}

/// Loops, rolling, speeds, drives, first-order states, time, a quaternion of the model's own, and free joints.
fn models() -> Vec<Model> {
    let gallery = "cart_pole four_bar rolling_disk two_link_speeds stepper_cart servo kapitza quadrotor";
    let held = [
        "",
        "[constraints]\nfoot = 'vel(b2.center) = 0'",
        "[constraints]\nrail = 'dot(pos(b2.center), world.z) = 0.1*t'",
    ];
    gallery.split(' ').map(named).chain(held.map(|more| floating_chain(2, more))).collect()
}

#[test]
fn the_jacobians_are_the_steps_differences() {
    for trial in models().iter().flat_map(|model| METHODS.map(|method| Trial::new(model, method))) {
        let (dt, h) = (0.02, 1e-6);
        let [next, a, b] = &trial.call("step_jacobians", trial.t, &[&trial.state, &trial.inputs, &[dt]])[..] else {
            panic!()
        };
        assert_eq!(*next, trial.step(&trial.state, &trial.inputs, dt));
        let (n, m) = (a.len().isqrt(), trial.inputs.len());
        for j in 0..n + m {
            let [forward, back] = [h, -h].map(|h| {
                let direction: Vec<_> = (0..n + m).map(|i| if i == j { h } else { 0.0 }).collect();
                let inputs = sum(&trial.inputs, 1.0, &direction[n..]);
                trial.difference(&trial.step(&trial.retract(&direction[..n]), &inputs, dt), next)
            });
            let column: Vec<_> = (0..n).map(|i| if j < n { a[i * n + j] } else { b[i * m + j - n] }).collect();
            let error = size(&sum(&column, -0.5 / h, &sum(&forward, -1.0, &back)));
            assert!(error < 1e-7 * (1.0 + size(&column)), "{}: column {j} is off by {error}", trial.name);
        }
    }
}

#[test]
fn each_method_has_its_order_and_ends_on_the_constraints() {
    for model in models() {
        for (method, order) in METHODS.into_iter().zip([4, 1]) {
            let trial = Trial::new(&model, method);
            let [long, short] =
                [0.02, 0.01].map(|dt| size(&sum(&trial.step(&trial.state, &trial.inputs, dt), -1.0, &trial.exact(dt))));
            assert!(long < 1e-9 || long / short > 0.7 * 2f64.powi(order + 1), "{}: {long} and {short}", trial.name);
            let next = trial.step(&trial.state, &trial.inputs, 0.01);
            if let Ok(found) = trial.code.call("constraints", trial.t + 0.01, &[&next, &trial.inputs]) {
                assert!(size(&found[0]) < 1e-13, "{}: {:?}", trial.name, found[0]);
            }
        }
    }
}

#[test]
fn a_spring_steps_by_the_textbooks_matrices() {
    let spring = parsed(
        "coordinates = ['x']\ninputs = ['F']\ngeneralized_forces.x = 'F'\nenergy = { kinetic = \"x'^2/2\", potential = '2*x^2' }",
    );
    let h: f64 = 0.25;
    let (even, odd) = (1.0 - 2.0 * h * h + 2.0 * h.powi(4) / 3.0, h - 2.0 * h.powi(3) / 3.0);
    let rk4 = [even, odd, -4.0 * odd, even, (1.0 - even) / 4.0, odd];
    let euler = [1.0 - 4.0 * h * h, h, -4.0 * h, 1.0, h * h, h];
    for (method, wanted) in METHODS.into_iter().zip([rk4, euler]) {
        let found = Trial::new(&spring, method).call("step_jacobians", 0.0, &[&[0.3, -0.2], &[1.0], &[h]]);
        assert!(size(&sum(&found[1..].concat(), -1.0, &wanted)) < 1e-15, "{found:?}");
    }
}

#[test]
fn a_projection_reaches_the_circle_or_says_that_it_cannot() {
    let text = "coordinates = { x = 1, y = 0 }\nenergy.kinetic = \"x'^2 + y'^2\"\nconstraints.rod = 'x^2 + y^2 = 1'";
    let trial = Trial::new(&parsed(text), Method::Rk4);
    let found = trial.call("project", 0.0, &[&[1.2, 1.6, 1.0, 0.0], &[]]).concat();
    assert!(size(&sum(&found, -1.0, &[0.6, 0.8, 0.64, -0.48])) < 1e-15, "{found:?}");
    for state in [[0.0, 0.0, 1.0, 0.0], [1e4, 0.0, 0.0, 0.0]] {
        assert!(trial.code.call("project", 0.0, &[&state, &[]]).is_err(), "{state:?}");
    }
}
