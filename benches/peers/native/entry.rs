//! Gives a generated module the driver's entry points. The benchmark appends `Real` and `DOF`.

use std::mem::MaybeUninit;

mod generated;
use generated::{Inputs, Model, State};

/// Filled at run time, so that the compiler cannot fold the parameters.
static mut MODEL: MaybeUninit<Model<Real>> = MaybeUninit::uninit();

#[unsafe(no_mangle)]
extern "C" fn prepare() {
    unsafe { MODEL = MaybeUninit::new(std::hint::black_box(Model::default())) };
}

/// The rates follow the coordinates in memory. The verdict is returned, so that the test for a singular state is timed.
#[unsafe(no_mangle)]
extern "C" fn forward_dynamics(
    state: &State<Real>,
    _rates: *const Real,
    inputs: &Inputs<Real>,
    _parameters: *const f64,
    result: &mut [Real; DOF],
) -> bool {
    let model = unsafe { (*&raw const MODEL).assume_init_ref() };
    let (accelerations, valid) = model.accelerations(qddot_runtime::Scalar::constant(0.0), state, inputs).into_parts();
    *result = accelerations;
    qddot_runtime::Mask::all(valid)
}
