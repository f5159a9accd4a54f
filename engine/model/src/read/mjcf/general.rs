//! The general actuator, for which the other kinds are short.

use super::classes::Element;
use crate::Diagnostic;

/// Gain and bias are each affine in the length and its rate.
#[derive(Default)]
pub struct General {
    pub dynamics: &'static str,
    pub time_constant: f64,
    pub gain_type: &'static str,
    pub gain: [f64; 3],
    pub bias_type: &'static str,
    pub bias: [f64; 3],
    /// `inheritrange`.
    range_share: f64,
}

impl General {
    fn plain() -> Self {
        let mut all = Self { time_constant: 1.0, gain: [1.0, 0.0, 0.0], ..Self::default() };
        all.set_types("none", "fixed", "none");
        all
    }

    /// Every layer is applied in turn. `general` inherits from any kind and any kind from it, but no other two do.
    pub fn read(element: &Element) -> Result<Self, Diagnostic> {
        let (mut all, mut before) = (Self::plain(), "general");
        for layer in element.layers.iter().map(|&layer| Element::plain(layer)) {
            let kind = layer.node.tag.as_str();
            if kind == "motor" || kind != before && kind != "general" && before != "general" {
                all = Self::plain();
            }
            before = kind;
            let given = |key| layer.exactly(key).map(|given| given.map(|[value]| value));
            match kind {
                "general" => all.amend(&layer)?,
                "motor" => {}
                "position" | "intvelocity" => {
                    all.gain = [layer.number("kp", all.gain[0])?, 0.0, 0.0];
                    all.bias = [0.0, -all.gain[0], all.bias[2]];
                    all.range_share = layer.number("inheritrange", all.range_share)?;
                    // A positive number stands for a damping ratio.
                    all.bias[2] = given("kv")?.map(|kv| -kv).or(given("dampratio")?).unwrap_or(all.bias[2]);
                    all.time_constant = layer.number("timeconst", all.time_constant)?;
                    let filters = given("timeconst")?.map_or(all.dynamics == "filterexact", |time| time > 0.0);
                    let dynamics = match kind {
                        "intvelocity" => "integrator",
                        _ if filters => "filterexact",
                        _ => "none",
                    };
                    all.set_types(dynamics, "fixed", "affine");
                }
                "velocity" => {
                    all.gain[0] = layer.number("kv", all.gain[0])?;
                    all.bias = [0.0, 0.0, -all.gain[0]];
                    all.set_types("none", "fixed", "affine");
                }
                "damper" => {
                    let inherited = if all.gain_type == "affine" { -all.gain[2] } else { 0.0 };
                    all.gain = [0.0, 0.0, -layer.number("kv", inherited)?];
                    all.set_types("none", "affine", "none");
                }
                "cylinder" => {
                    let area = given("diameter")?.map(|diameter| std::f64::consts::FRAC_PI_4 * diameter * diameter);
                    all.gain[0] = area.or(given("area")?).unwrap_or(all.gain[0]);
                    all.bias = layer.exactly("bias")?.unwrap_or(all.bias);
                    all.time_constant = layer.number("timeconst", all.time_constant)?;
                    all.set_types("filter", "fixed", "affine");
                }
                "adhesion" => {
                    all.gain[0] = layer.number("gain", all.gain[0])?;
                    all.set_types(all.dynamics, "fixed", "none");
                }
                "muscle" => all.set_types("muscle", "muscle", "muscle"),
                "orientation" => all.set_types("none", "so3", "so3"),
                "pid" => all.set_types("pid", "pid", "affine"),
                _ => all.set_types("dcmotor", "dcmotor", "dcmotor"),
            }
        }
        Ok(all)
    }

    /// Those of the gain and of the bias, as far as their types use them.
    pub fn coefficients(&self) -> [[f64; 3]; 2] {
        let gain = if self.gain_type == "affine" { self.gain } else { [self.gain[0], 0.0, 0.0] };
        [gain, if self.bias_type == "affine" { self.bias } else { [0.0; 3] }]
    }

    /// The share of its target's range that it takes as its own. Only a servo of the position takes any.
    pub fn range_share(&self) -> f64 {
        let is_servo = self.gain_type == "fixed" && self.bias_type == "affine" && self.gain[0] == -self.bias[1];
        if is_servo { self.range_share } else { 0.0 }
    }

    fn set_types(&mut self, dynamics: &'static str, gain: &'static str, bias: &'static str) {
        (self.dynamics, self.gain_type, self.bias_type) = (dynamics, gain, bias);
    }

    fn amend(&mut self, layer: &Element) -> Result<(), Diagnostic> {
        for (key, value, choices) in [
            ("dyntype", &mut self.dynamics, "none integrator filter filterexact pid dcmotor muscle user"),
            ("gaintype", &mut self.gain_type, "fixed affine muscle dcmotor pid so3 user"),
            ("biastype", &mut self.bias_type, "none affine muscle dcmotor so3 user"),
        ] {
            if layer.get(key).is_some() {
                *value = layer.choice(key, choices)?;
            }
        }
        let time_constant = std::slice::from_mut(&mut self.time_constant);
        for (key, values) in [("dynprm", time_constant), ("gainprm", &mut self.gain), ("biasprm", &mut self.bias)] {
            let all: [f64; 10] = layer.leading(key, std::array::from_fn(|i| values.get(i).copied().unwrap_or(0.0)))?;
            values.copy_from_slice(&all[..values.len()]);
        }
        Ok(())
    }
}
