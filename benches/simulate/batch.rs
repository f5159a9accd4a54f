//! The yardstick for sweeps: generated code, compiled, on the runtime's lanes and its RK4.
//!
//! It makes the same runs as `compare.py` asks of a sweep, and prints the seconds taken and a sum of the results.

use qddot_runtime::{F64Lanes, Lanes, Scalar, rk4};

mod model {
    include!(env!("MODEL"));
}

fn main() {
    let arguments: Vec<usize> = std::env::args().skip(1).map(|text| text.parse().expect("a count")).collect();
    let [side, steps] = arguments[..] else { panic!("usage: batch SIDE STEPS") };
    let angle = |place: usize| 0.1 + 0.9 * place as f64 / (side - 1) as f64;
    let system = model::Model::<F64Lanes>::new(&model::Parameters::default());
    let (zero, dt) = (F64Lanes::constant(0.0), F64Lanes::constant(0.001));

    let (start, mut sum) = (std::time::Instant::now(), 0.0);
    // Several batches in turn keep the processor busy while each waits on its own last step.
    let mut states: Vec<_> = (0..side * side)
        .step_by(F64Lanes::COUNT)
        .map(|first| {
            let theta1 = F64Lanes::from_fn(|lane| angle((first + lane) / side));
            model::State::from([theta1, F64Lanes::from_fn(|lane| angle((first + lane) % side)), zero, zero])
        })
        .collect();
    for group in states.chunks_mut(16) {
        for _ in 0..steps {
            for state in group.iter_mut() {
                *state = rk4(&system, zero, state, dt, |_, _| model::Inputs::default()).into_parts().0;
            }
        }
        sum += group.iter().flat_map(|state| (0..F64Lanes::COUNT).map(|lane| state.theta1.lane(lane))).sum::<f64>();
    }
    println!("{} {sum}", start.elapsed().as_secs_f64());
}
