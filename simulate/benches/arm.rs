//! The time that a 7-joint arm with limits and friction takes to simulate for 10 s, as a multiple of the ideal arm's.
//!
//! Each time covers reading, compiling, the run and its 1000 rows.

use std::time::Instant;

use qddot_model::{Model, Source};
use qddot_simulate::{Ending, Options, Simulation};

/// Joints that turn by turns about z and y, as on most such arms.
fn robot() -> String {
    let link = |k: u32| {
        let (axis, mass, friction) =
            (if k % 2 == 1 { "0 0 1" } else { "0 1 0" }, 4.5 - 0.5 * f64::from(k), 1.6 - 0.2 * f64::from(k));
        format!(
            r#"<link name="l{k}"><inertial><origin xyz="0.02 0.03 0.1"/><mass value="{mass}"/>
            <inertia ixx="0.03" iyy="0.025" izz="0.01" ixy="0.001" ixz="0.002" iyz="0.003"/></inertial></link>
            <joint name="q{k}" type="revolute"><parent link="l{}"/><child link="l{k}"/><origin xyz="0.01 0 0.2"/>
            <axis xyz="{axis}"/><limit lower="-1.2" upper="1.2" effort="99" velocity="9"/>
            <dynamics friction="{friction:.1}"/></joint>"#,
            k - 1
        )
    };
    format!(r#"<robot name="arm"><link name="l0"/>{}</robot>"#, (1..=7).map(link).collect::<String>())
}

/// The least time in seconds, the steps and the events.
fn measure(is_real: bool, laws: &str) -> (f64, u64, u64) {
    let text = format!("urdf = {{ file = 'arm.urdf', limits = {is_real}, friction = {is_real} }}\n{laws}");
    let round = |_| {
        let start = Instant::now();
        let model =
            Model::read(&Source::new("arm.toml", &text), &|name: &str| Ok(Source::new(name, robot())), &[]).unwrap();
        let simulation = Simulation::new(&model, &Options::default()).unwrap();
        let summary = simulation.run(&simulation.start().unwrap().state, &mut Vec::new()).unwrap();
        assert_eq!(summary.ending, Ending::Finished);
        (start.elapsed().as_secs_f64(), summary.steps, summary.events)
    };
    (0..if cfg!(debug_assertions) { 1 } else { 9 }).map(round).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn main() {
    let tracking = |reach: f64| {
        let law = |k: u32| {
            let (stiffness, frequency) = (400.0 / f64::from(k * k), 1.0 + 0.3 * f64::from(k));
            format!("inputs.tau_q{k} = \"{stiffness:.1}*({reach}*sin({frequency:.1}*t) - q{k} - 0.05*q{k}')\"\n")
        };
        (1..=7).map(law).collect::<String>()
    };
    for (name, laws) in
        [("falls", String::new()), ("tracks sines", tracking(0.6)), ("is driven into its stops", tracking(1.5))]
    {
        let ([ideal, real], milliseconds) = ([false, true].map(|is_real| measure(is_real, &laws)), 1e3);
        println!(
            "it {name}: ideal {:.1} ms in {} steps, real {:.1} ms in {} steps and {} events: {:.1} times",
            ideal.0 * milliseconds,
            ideal.1,
            real.0 * milliseconds,
            real.1,
            real.2,
            real.0 / ideal.0
        );
    }
}
