//! Actuators: each has an input, from which comes a scalar force.

use super::classes::Element;
use super::general::General;
use super::tendon::{self, Tendon};
use super::transmission::{Forces, clamped};
use super::tree::{Kind, Tree};
use super::tuning::Tuning;
use super::vocabulary::{ACTUATORS, lists, refuse};
use super::wrench::Wrench;
use crate::read::builder::formula::{call, constant, named, sum, symbol, tidy};
use crate::read::builder::names::Names;
use crate::read::builder::{Builder, Options};
use crate::read::draft::{JointKind, Name, SymbolDraft};
use crate::read::expression::Syntax;
use crate::read::limits;
use crate::read::xml::Attribute;
use crate::{Diagnostic, Rated};

/// What an actuator acts on. Joints and sites are given by their indices.
#[derive(Clone, Copy)]
enum Target<'t, 'a> {
    /// A hinge or a slider.
    Joint(usize),
    /// A free or a ball joint.
    Compound(usize),
    Tendon(&'t Tendon<'a>),
    Site(usize),
}

struct Actuator<'t, 'a> {
    tree: &'t Tree<'a>,
    element: Element<'a>,
    general: General,
    /// The attribute that names its target.
    reference: &'a Attribute,
    target: Target<'t, 'a>,
    gear: [f64; 6],
}

pub fn add<'a>(
    builder: &mut Builder,
    tree: &Tree<'a>,
    tendons: &[Tendon<'a>],
    tuning: &mut Tuning,
    names: &mut Names,
) -> Result<(), Diagnostic> {
    let (mut actuators, mut forces) = (Vec::new(), Forces::new(tree));
    for (index, node) in tree.section("actuator").filter(|node| lists(ACTUATORS, &node.tag)).enumerate() {
        if index == limits::NAMES {
            return Err(node.place.past_limit("the robot has more actuators", limits::NAMES, ""));
        }
        actuators.extend(Actuator::read(builder, tree, tendons, tree.classes.element(node, "general", None)?)?);
    }
    // Every rotor is in place before any damper is tuned to the masses.
    actuators.iter().try_for_each(|actuator| actuator.add_rotor(builder))?;
    for mut actuator in actuators.into_iter().filter(|_| tree.compiler.enables("actuation")) {
        if !tree.compiler.disabled_groups.contains(&actuator.element.number("group", 0.0)?) {
            actuator.tune(builder, tuning)?;
            actuator.add(builder, &mut forces, names)?;
        }
    }
    forces.apply(builder)
}

/// Whether the actuator has something that is not supported, and that the model goes on without.
fn is_ignored(options: &Options, element: &Element, general: &General) -> Result<bool, Diagnostic> {
    let types = [("dyntype", general.dynamics), ("gaintype", general.gain_type), ("biastype", general.bias_type)];
    let is_known = |name| lists("none fixed affine integrator filter filterexact", name);
    let mut faults: Vec<_> = types.into_iter().filter(|found| !is_known(found.1)).collect();
    faults.extend(["cranksite", "refsite"].into_iter().filter(|key| element.get(key).is_some()).map(|key| (key, key)));
    faults.extend(element.get("body").map(|_| ("body", "adhesion")));
    faults.iter().try_for_each(|(key, name)| refuse(options, name, element.place(key)))?;
    if element.number("delay", 0.0)? != 0.0 {
        refuse(options, "delay", element.place("delay"))?;
    }
    Ok(!faults.is_empty())
}

impl<'t, 'a> Actuator<'t, 'a> {
    /// `None` if it is ignored, or if what it acts on is locked.
    fn read(
        builder: &Builder,
        tree: &'t Tree<'a>,
        tendons: &'t [Tendon<'a>],
        element: Element<'a>,
    ) -> Result<Option<Self>, Diagnostic> {
        let (node, general) = (element.node, General::read(&element)?);
        if is_ignored(builder.options, &element, &general)? {
            return Ok(None);
        }
        let no_target =
            || node.place.error("this actuator acts on nothing").help("give it a `joint`, a `tendon` or a `site`");
        let keys = ["joint", "jointinparent", "tendon", "site"];
        let reference = keys.iter().find_map(|key| node.attribute(key)).ok_or_else(no_target)?;
        let target = match reference.name.as_str() {
            "site" => Target::Site(tree.find("site", reference)?),
            "tendon" => match tendon::find(tendons, reference)? {
                tendon if tendon.moves => Target::Tendon(tendon),
                _ => return Ok(None),
            },
            _ => match tree.find("joint", reference)? {
                joint if builder.lock(&tree.joints[joint].part).is_some() => return Ok(None),
                joint if matches!(tree.joints[joint].kind, Kind::Compound(_)) => Target::Compound(joint),
                joint => Target::Joint(joint),
            },
        };
        // A ball joint's length is an angle that wraps around.
        let is_ball =
            matches!(target, Target::Compound(joint) if tree.joints[joint].kind == Kind::Compound(JointKind::Ball));
        if is_ball && general.coefficients().iter().any(|factors| factors[1] != 0.0) {
            return refuse(builder.options, &node.tag, &node.place).map(|()| None);
        }
        let gear = element.leading("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        Ok(Some(Self { tree, element, general, reference, target, gear }))
    }

    /// The name of its joint or tendon.
    fn along(&self) -> Option<&Name> {
        match self.target {
            Target::Joint(joint) | Target::Compound(joint) => Some(&self.tree.joints[joint].part.name),
            Target::Tendon(tendon) => Some(&tendon.name),
            Target::Site(_) => None,
        }
    }

    fn add_rotor(&self, builder: &mut Builder) -> Result<(), Diagnostic> {
        let Some(passive) = self.along().and_then(|name| builder.passive(name)) else { return Ok(()) };
        passive.rotors.push((self.element.number("armature", 0.0)?, self.gear[0]));
        let damping =
            self.element.leading("damping", [0.0; 3])?.into_iter().filter(|_| self.tree.compiler.enables("damper"));
        passive.damping.iter_mut().zip(damping).for_each(|(sum, term)| *sum += term * self.gear[0].powi(2));
        Ok(())
    }

    /// Turns a damping ratio into a damping.
    fn tune(&mut self, builder: &mut Builder, tuning: &mut Tuning) -> Result<(), Diagnostic> {
        let (General { gain, bias, bias_type, .. }, place) = (&mut self.general, self.element.place("dampratio"));
        if *bias_type == "affine" && bias[2] > 0.0 && gain[0] == -bias[1] {
            let mass = match self.target {
                Target::Joint(joint) => tuning.mass_in_joint(builder, joint, place)?,
                Target::Tendon(tendon) => tuning.mass_in_tendon(builder, tendon, place)?,
                _ => refuse(builder.options, "dampratio", place).map(|()| 0.0)?,
            };
            bias[2] = -tidy(2.0 * bias[2] * (gain[0] * mass).sqrt() / self.gear[0].abs().max(1e-15), 0.0);
        }
        Ok(())
    }

    /// The range that `inheritrange` takes from its target's.
    fn inherited_range(&self) -> Result<Option<[f64; 2]>, Diagnostic> {
        let share = self.general.range_share();
        let range = match self.target {
            Target::Joint(joint) => self.tree.joints[joint].passive.range,
            Target::Tendon(tendon) => tendon.element.exactly("range")?,
            _ => return Ok(None),
        };
        let end =
            |[lower, upper]: [f64; 2], side: f64| tidy((lower + upper + side * (upper - lower)) / 2.0, upper - lower);
        Ok(range.filter(|_| share > 0.0).map(|range| [end(range, -share), end(range, share)]))
    }

    /// What the gain multiplies: the input within its range, or a first-order state that follows from that.
    fn drive(&self, builder: &mut Builder, names: &mut Names) -> Result<(Name, Syntax), Diagnostic> {
        let (element, place) = (&self.element, &self.element.node.place);
        let stem = element.name().unwrap_or(&self.reference.value);
        let mut name =
            |prefix| Name { text: names.symbol(&format!("{prefix}_{stem}"), "actuator"), place: place.clone() };
        let (input, inherited, integrates) =
            (name("u"), self.inherited_range()?, self.general.dynamics == "integrator");
        let controls = inherited.filter(|_| !integrates).or(element.range("ctrllimited", "ctrlrange")?);
        let control = clamped(named(&input), controls.filter(|_| self.tree.compiler.enables("clampctrl")));
        builder.rate(&input, Rated::Input, controls);
        builder.draft.inputs.push(SymbolDraft::new(input.clone()));
        if self.general.dynamics == "none" {
            return Ok((input, control));
        }
        let (name, zero) = (name("act"), || Syntax::number(0, place));
        let (state, time_constant) = (named(&name), constant(self.general.time_constant.max(1e-15), place));
        let mut rate = if integrates { control } else { (control - state.clone()) / time_constant };
        let range = inherited.filter(|_| integrates).or(element.range("actlimited", "actrange")?);
        if let Some([lower, upper]) = range.map(|range| range.map(|end| constant(end, place))) {
            let while_positive = |room| call("max", vec![call("sign", vec![room]), zero()]);
            let [rising, falling] = ["max", "min"].map(|part| call(part, vec![rate.clone(), zero()]));
            rate = rising * while_positive(upper - state.clone()) + falling * while_positive(state.clone() - lower);
        }
        builder.draft.states.push(SymbolDraft { formula: Some(rate), ..SymbolDraft::new(name) });
        Ok((input, state))
    }

    fn add(&self, builder: &mut Builder, forces: &mut Forces<'t, 'a>, names: &mut Names) -> Result<(), Diagnostic> {
        let ((input, drive), range) = (self.drive(builder, names)?, self.element.range("forcelimited", "forcerange")?);
        let (place, [gain, bias]) = (&input.place, self.general.coefficients());
        let force = |length: Syntax, rate: Syntax| {
            let affine = |factors: [f64; 3]| {
                let terms = factors.into_iter().zip([Syntax::number(1, place), length.clone(), rate.clone()]);
                sum(terms.filter(|term| term.0 != 0.0).map(|(factor, term)| constant(factor, place) * term), place)
            };
            clamped(affine(gain) * drive + affine(bias), range)
        };
        let geared = |value| constant(self.gear[0], place) * value;
        let motion = |name: &Name, primes| geared(symbol(&name.text, primes, place));
        let wrench = match self.target {
            Target::Joint(joint) => {
                let name = &self.tree.joints[joint].part.name;
                forces.on_joint(joint, geared(force(motion(name, 0), motion(name, 1))));
                return Ok(());
            }
            Target::Tendon(tendon) => {
                forces.on_tendon(tendon, geared(force(motion(&tendon.name, 0), motion(&tendon.name, 1))));
                return Ok(());
            }
            Target::Compound(joint) => Wrench::in_joint(self.tree, joint, self.gear, self.reference.name != "joint"),
            Target::Site(site) => Wrench::at_site(self.tree, site, self.gear),
        };
        let force = force(Syntax::number(0, place), wrench.power());
        forces.in_space(&input, wrench, force);
        Ok(())
    }
}
