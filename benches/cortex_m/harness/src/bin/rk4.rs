//! A whole program that integrates the model with RK4 for a second. Reports its stack and the final state.
#![no_std]
#![no_main]

use core::hint::black_box;

use cortex_m_harness::{Inputs, Model, State, report, stack_of};
use qddot_runtime::rk4;

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut state = State::<f32>::initial();
    let stack = stack_of(&mut || {
        let model = Model::default();
        for _ in 0..1000 {
            let Ok(next) = rk4(&model, 0.0, &state, 1e-3, |_, _| black_box(Inputs::default())).into_result() else { return };
            state = next;
        }
    });
    report([stack].into_iter().chain(state.to_array().map(f32::to_bits)))
}
