#![no_main]

use qddot_model::{Equations, Model};
use qddot_simulate::Recording;

thread_local! {
    static MODEL: Equations = Model::parse("m", "coordinates = ['x']\ninputs = ['F', 'w']", &[]).unwrap().equations();
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    MODEL.with(|model| drop(Recording::read(model, "fuzz.csv", bytes, false).map_err(|error| error.to_string())));
});
