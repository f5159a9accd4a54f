//! The files that a robot names: meshes, and YAML.

#![no_main]

use qddot_model::{Diagnostic, Model, Resolver, Source};

struct Attachment<'a>(&'a [u8]);

impl Resolver for Attachment<'_> {
    fn resolve(&self, name: &str) -> Result<Source, Diagnostic> {
        Ok(Source::new(name, String::from_utf8_lossy(self.0)))
    }

    fn bytes(&self, _: &str) -> Result<Vec<u8>, Diagnostic> {
        Ok(self.0.into())
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mjcf = |extension| {
        format!(
            "<mujoco><asset><mesh file='a.{extension}'/><mesh name='b' file='a.{extension}' inertia='convex'/></asset>
             <worldbody><body><joint/><geom type='mesh' mesh='b'/><geom type='box' mesh='a'/></body></worldbody></mujoco>"
        )
    };
    let xacro = "<robot xmlns:xacro='x' name=\"${xacro.load_yaml('a.yaml')}\"/>".to_owned();
    for robot in [mjcf("stl"), mjcf("obj"), mjcf("msh"), xacro] {
        drop(Model::read(&Source::new("robot", robot), &Attachment(bytes), &[]).map_err(|error| error.to_string()));
    }
});
