//! Runs judged by closed-form motion, by conservation laws, and by other ways to write the same mechanism.

mod constraints;
mod energy;
mod faults;
mod features;
mod methods;
mod sweeps;

use qddot_model::{Equations, Model};
use qddot_simulate::{Ending, Options, Simulation, Summary};

/// x'' = −k x + F.
const SPRING: &str = r#"
    parameters = { k = 1 }
    coordinates = { x = 1 }
    inputs = { F = 0 }
    energy = { kinetic = "x'^2/2", potential = "k*x^2/2" }
    generalized_forces = { x = "F" }
"#;

fn parse(text: &str, settings: &[&str]) -> Equations {
    Model::parse("test.toml", text, settings).unwrap().equations()
}

fn gallery(name: &str, settings: &[&str]) -> Equations {
    Model::load(format!("{}/../models/{name}.toml", env!("CARGO_MANIFEST_DIR")), settings).unwrap().equations()
}

/// A method, with its step if it has one.
#[derive(Clone, Copy, Debug)]
enum Method {
    Adaptive,
    Dop853,
    Radau,
    Rk4(f64),
    Symplectic(f64),
}

fn until(time: f64, method: Method) -> Options {
    let mut options = Options::default();
    options.until = Some(time.into());
    (options.method, options.dt) = match method {
        Method::Adaptive => (qddot_simulate::Method::Adaptive, None),
        Method::Dop853 => (qddot_simulate::Method::Dop853, None),
        Method::Radau => (qddot_simulate::Method::Radau, None),
        Method::Rk4(step) => (qddot_simulate::Method::Rk4, Some(step.into())),
        Method::Symplectic(step) => (qddot_simulate::Method::Symplectic, Some(step.into())),
    };
    options
}

fn stopping(condition: &str, mut options: Options) -> Options {
    options.stop_when = vec![condition.into()];
    options
}

struct Run {
    columns: Vec<String>,
    rows: Vec<Vec<f64>>,
    summary: Summary,
}

impl Run {
    fn new(model: &Equations, options: Options, every: f64) -> Self {
        let (simulation, mut rows) = (Simulation::new(model, &options).unwrap(), Vec::new());
        let summary = simulation.run_every(&simulation.start().unwrap().state, every, &mut rows).unwrap();
        Self { columns: simulation.columns().to_vec(), rows, summary }
    }

    fn column(&self, name: &str) -> Vec<f64> {
        let place = self.columns.iter().position(|column| column == name).unwrap();
        self.rows.iter().map(|row| row[place]).collect()
    }

    fn last(&self, name: &str) -> f64 {
        self.column(name).pop().unwrap()
    }

    /// The largest difference of a column from a function of time, over a run that finished.
    fn error(&self, name: &str, exact: impl Fn(f64) -> f64) -> f64 {
        assert_eq!(self.summary.ending, Ending::Finished);
        gap(&self.column(name), &self.column("t").into_iter().map(exact).collect::<Vec<_>>())
    }

    fn cause(&self) -> &str {
        let Ending::Failed(fault) = &self.summary.ending else { panic!("it did not fail: {:?}", self.summary) };
        &fault.cause
    }
}

fn gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap()
}
