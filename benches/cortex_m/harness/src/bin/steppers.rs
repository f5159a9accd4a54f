//! Runs the adaptive and the symplectic method, so that a check can see what they link. Reports both final states.
#![no_std]
#![no_main]

use core::hint::black_box;

use cortex_m_harness::{Inputs, Model, State, report};
use qddot_runtime::{DormandPrince, symplectic};

#[cortex_m_rt::entry]
fn main() -> ! {
    let (model, start) = black_box((Model::<f32>::default(), State::initial()));
    let law = |_, _: &State<f32>| black_box(Inputs::default());
    let adaptive = DormandPrince::new(1e-6).advance(&model, 0.0, &start, 0.01, law).ok();
    let canonical = symplectic(&model, 0.0, &start, 0.01, law).into_result().ok();
    report([adaptive, canonical].into_iter().flatten().flat_map(State::to_array).map(f32::to_bits))
}
