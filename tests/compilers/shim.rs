
// Appended to the Rust generated from probe.toml, to give it the C's functions, so that check.c can call it.

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[unsafe(no_mangle)]
static probe_default_parameters: Parameters = Parameters { m: 2.0, g: 21.8, e: 1.0 };

#[unsafe(no_mangle)]
extern "C" fn probe_prepare(model: &mut core::mem::MaybeUninit<Model>, parameters: &Parameters) {
    model.write(Model::new(parameters));
}

#[unsafe(no_mangle)]
extern "C" fn probe_accelerations(model: &Model, t: Real, state: &State, _: usize, found: &mut [Real; 3]) -> bool {
    model.accelerations(t, state, &Inputs).into_result().map(|result| *found = result).is_ok()
}

#[unsafe(no_mangle)]
extern "C" fn probe_outputs(model: &Model, t: Real, state: &State, _: usize, found: &mut Outputs) -> bool {
    model.outputs(t, state, &Inputs).into_result().map(|result| *found = result).is_ok()
}
