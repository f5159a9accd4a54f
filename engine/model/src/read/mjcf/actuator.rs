//! Actuators: each has an input, from which come a scalar force and, through its transmission, its effect.

use std::collections::BTreeMap;

use nalgebra::DMatrix;

use super::bodies::compensation;
use super::classes::Element;
use super::general::General;
use super::reference::mass_matrix;
use super::tendon::{self, Path, Tendon};
use super::tree::{Joint, Kind, Tree};
use super::vocabulary::{ACTUATORS, lists, refuse};
use super::wrench::Wrench;
use crate::read::builder::Builder;
use crate::read::builder::formula::{call, constant, named, sum, symbol, tidy};
use crate::read::builder::names::Names;
use crate::read::draft::{JointKind, LoadDraft, LoadKind, Name, SymbolDraft};
use crate::read::expression::Syntax;
use crate::read::limits;
use crate::{Diagnostic, Place, Rated};

/// What an actuator acts on.
#[derive(Clone, Copy)]
enum Target<'t, 'a> {
    /// By its index.
    Joint(usize),
    Tendon(&'t Tendon<'a>),
    Site(usize),
}

struct Actuators<'b, 'o, 't, 'a> {
    builder: &'b mut Builder<'o>,
    tree: &'t Tree<'a>,
    names: &'b mut Names,
    /// The forces on each hinge or slider, which may have a range for their sum.
    on_joints: Vec<Vec<Syntax>>,
    /// The same for each tendon that has any.
    on_tendons: BTreeMap<&'t str, (&'t Tendon<'a>, Vec<Syntax>)>,
    mass_matrix: Option<(DMatrix<f64>, Vec<std::ops::Range<usize>>)>,
}

pub fn add<'a>(
    builder: &mut Builder,
    tree: &Tree<'a>,
    tendons: &[Tendon<'a>],
    names: &mut Names,
) -> Result<(), Diagnostic> {
    let on_joints = vec![Vec::new(); tree.joints.len()];
    let mut all = Actuators { builder, tree, names, on_joints, on_tendons: BTreeMap::new(), mass_matrix: None };
    for (index, node) in tree.section("actuator").filter(|node| lists(ACTUATORS, &node.tag)).enumerate() {
        if index == limits::NAMES {
            return Err(node.place.past_limit("the robot has more actuators", limits::NAMES, ""));
        }
        all.add(&tree.classes.element(node, "general", None)?, tendons)?;
    }
    all.apply()
}

fn clamped(value: Syntax, range: Option<[f64; 2]>) -> Syntax {
    let Some([lower, upper]) = range.map(|range| range.map(|end| constant(end, &value.place))) else { return value };
    call("min", vec![call("max", vec![value, lower]), upper])
}

impl<'t, 'a> Actuators<'_, '_, 't, 'a> {
    fn is_locked(&self, joint: &Joint) -> bool {
        self.builder.lock(&joint.part).is_some()
    }

    /// Whether the actuator has something that is not supported, and that the model goes on without.
    fn is_ignored(&self, element: &Element, general: &General) -> Result<bool, Diagnostic> {
        let types = [("dyntype", general.dynamics), ("gaintype", general.gain_type), ("biastype", general.bias_type)];
        let is_known = |name| lists("none fixed affine integrator filter filterexact", name);
        let mut faults: Vec<_> = types.into_iter().filter(|found| !is_known(found.1)).collect();
        faults.extend(
            ["cranksite", "refsite"].into_iter().filter(|key| element.get(key).is_some()).map(|key| (key, key)),
        );
        faults.extend(element.get("body").map(|_| ("body", "adhesion")));
        faults.iter().try_for_each(|(key, name)| refuse(self.builder.options, name, element.place(key)))?;
        if element.number("delay", 0.0)? != 0.0 {
            refuse(self.builder.options, "delay", element.place("delay"))?;
        }
        Ok(!faults.is_empty())
    }

    fn add(&mut self, element: &Element<'a>, tendons: &'t [Tendon<'a>]) -> Result<(), Diagnostic> {
        let (tree, place, mut general) = (self.tree, &element.node.place, General::read(element)?);
        if self.is_ignored(element, &general)? {
            return Ok(());
        }
        let keys = ["joint", "jointinparent", "tendon", "site"];
        let no_target =
            || place.error("this actuator acts on nothing").help("give it a `joint`, a `tendon` or a `site`");
        let reference = keys.iter().find_map(|key| element.node.attribute(key)).ok_or_else(no_target)?;
        let target = match reference.name.as_str() {
            "tendon" => Target::Tendon(tendon::find(tendons, reference)?),
            "site" => Target::Site(tree.find("site", reference)?),
            _ => Target::Joint(tree.find("joint", reference)?),
        };
        // The joint or tendon, whether it has a length, and its range.
        let (along, has_length, range) = match target {
            Target::Joint(joint) if self.is_locked(&tree.joints[joint]) => return Ok(()),
            Target::Tendon(tendon) if !tendon.moves => return Ok(()),
            Target::Joint(joint) => {
                let Joint { part, kind, passive, .. } = &tree.joints[joint];
                (Some(&part.name), !matches!(kind, Kind::Compound(_)), passive.range)
            }
            Target::Tendon(tendon) => (Some(&tendon.name), true, tendon.element.exactly("range")?),
            Target::Site(_) => (None, false, None),
        };
        let gear = element.leading("gear", [1.0, 0.0, 0.0, 0.0, 0.0, 0.0])?;
        if let Some(passive) = along.and_then(|name| self.builder.passive(name)) {
            passive.rotors.push((element.number("armature", 0.0)?, gear[0]));
            let damping = element.leading("damping", [0.0; 3])?.into_iter().filter(|_| tree.compiler.enables("damper"));
            passive.damping.iter_mut().zip(damping).for_each(|(sum, term)| *sum += term * gear[0] * gear[0]);
        }
        if !tree.compiler.enables("actuation") || tree.compiler.disabled_groups.contains(&element.number("group", 0.0)?)
        {
            return Ok(());
        }

        let stem = element.name().unwrap_or(&reference.value);
        let input = Name { text: self.names.symbol(&format!("u_{stem}"), "actuator"), place: place.clone() };
        let share = element.number("inheritrange", 0.0)?;
        let inherited = range.filter(|_| share > 0.0).map(|[lower, upper]| {
            [-share, share].map(|side| tidy((lower + upper + side * (upper - lower)) / 2.0, upper - lower))
        });
        let integrates = general.dynamics == "integrator";
        let controls = inherited.filter(|_| !integrates).or(element.range("ctrllimited", "ctrlrange")?);
        self.builder.rate(&input, Rated::Input, controls);
        let mut drive = clamped(named(&input), controls.filter(|_| tree.compiler.enables("clampctrl")));
        if general.dynamics != "none" {
            let range = inherited.filter(|_| integrates).or(element.range("actlimited", "actrange")?);
            drive = self.activation(stem, drive, &general, range, place);
        }
        if general.bias_type == "affine" && general.bias[2] > 0.0 && general.gain[0] == -general.bias[1] {
            let mass = self.reflected_mass(target, element.place("dampratio"))? / (gear[0] * gear[0]);
            general.bias[2] = -tidy(2.0 * general.bias[2] * (general.gain[0] * mass).sqrt(), 0.0);
        }
        let gain = if general.gain_type == "affine" { general.gain } else { [general.gain[0], 0.0, 0.0] };
        let bias = if general.bias_type == "affine" { general.bias } else { [0.0; 3] };
        let wrench = match target {
            Target::Site(site) => Some(Wrench::at_site(tree, site, gear)),
            Target::Joint(joint) if !has_length => Some(Wrench::in_joint(tree, joint, gear, reference.name != "joint")),
            _ => None,
        };
        let (length, rate) = match (&wrench, along) {
            (Some(wrench), _) => (Syntax::number(0, place), wrench.power()),
            (None, name) => [0, 1]
                .map(|primes| constant(gear[0], place) * symbol(name.map_or("", |name| &name.text), primes, place))
                .into(),
        };
        let is_ball =
            matches!(target, Target::Joint(joint) if tree.joints[joint].kind == Kind::Compound(JointKind::Ball));
        if is_ball && (gain[1] != 0.0 || bias[1] != 0.0) {
            return refuse(self.builder.options, &element.node.tag, place);
        }
        let affine = |factors: [f64; 3]| {
            let terms = factors.into_iter().zip([Syntax::number(1, place), length.clone(), rate.clone()]);
            sum(terms.filter(|term| term.0 != 0.0).map(|(factor, term)| constant(factor, place) * term), place)
        };
        let force = clamped(affine(gain) * drive + affine(bias), element.range("forcelimited", "forcerange")?);
        match (wrench, target) {
            (Some(wrench), _) => self.builder.draft.loads.extend(wrench.loads(&input, &force)),
            (None, Target::Tendon(tendon)) => {
                let forces = self.on_tendons.entry(&tendon.name.text).or_insert((tendon, Vec::new()));
                forces.1.push(constant(gear[0], place) * force);
            }
            (None, Target::Joint(joint) | Target::Site(joint)) => {
                self.on_joints[joint].push(constant(gear[0], place) * force)
            }
        }
        self.builder.draft.inputs.push(SymbolDraft::new(input));
        Ok(())
    }

    /// The first-order state that stands between the input and the force.
    fn activation(
        &mut self,
        stem: &str,
        control: Syntax,
        general: &General,
        range: Option<[f64; 2]>,
        place: &Place,
    ) -> Syntax {
        let name = Name { text: self.names.symbol(&format!("act_{stem}"), "actuator"), place: place.clone() };
        let (state, zero) = (named(&name), || Syntax::number(0, place));
        let mut rate = match general.dynamics {
            "integrator" => control,
            _ => (control - state.clone()) / constant(general.time_constant.max(1e-15), place),
        };
        if let Some([lower, upper]) = range.map(|range| range.map(|end| constant(end, place))) {
            let while_positive = |room| call("max", vec![call("sign", vec![room]), zero()]);
            let [rising, falling] = ["max", "min"].map(|part| call(part, vec![rate.clone(), zero()]));
            rate = rising * while_positive(upper - state.clone()) + falling * while_positive(state.clone() - lower);
        }
        self.builder.draft.states.push(SymbolDraft { formula: Some(rate), ..SymbolDraft::new(name) });
        state
    }

    /// The mass that a damping ratio is taken with, for a gear of 1.
    fn reflected_mass(&mut self, target: Target, place: &Place) -> Result<f64, Diagnostic> {
        let joints = match target {
            Target::Joint(joint) if !matches!(self.tree.joints[joint].kind, Kind::Compound(_)) => &[(joint, 1.0)][..],
            Target::Tendon(Tendon { path: Path::Fixed(joints), .. }) => joints,
            _ => return refuse(self.builder.options, "dampratio", place).map(|()| 0.0),
        };
        let (matrix, rows) = match &mut self.mass_matrix {
            Some(known) => known,
            unknown => unknown.insert(mass_matrix(self.tree, place)?),
        };
        let mass = |&(joint, arm): &(usize, f64)| matrix[(rows[joint].start, rows[joint].start)] / (arm * arm);
        Ok(joints.iter().filter(|joint| joint.1 != 0.0).map(mass).sum())
    }

    fn apply(mut self) -> Result<(), Diagnostic> {
        let tree = self.tree;
        for (_, (tendon, forces)) in std::mem::take(&mut self.on_tendons) {
            let place = &tendon.name.place;
            let force = clamped(sum(forces, place), tendon.element.range("actuatorfrclimited", "actuatorfrcrange")?);
            match &tendon.path {
                Path::Fixed(joints) => {
                    joints
                        .iter()
                        .for_each(|&(joint, arm)| self.on_joints[joint].push(constant(arm, place) * force.clone()));
                }
                Path::Spatial(sites) => {
                    for ends in sites.windows(2).filter(|ends| tree.sites[ends[0]].body != tree.sites[ends[1]].body) {
                        let [from, to] = [ends[0], ends[1]].map(|site| named(&tree.sites[site].name));
                        let span = call("pos", vec![to.clone()]) - call("pos", vec![from.clone()]);
                        let (name, vector) = (tendon.name.clone(), force.clone() * call("unit", vec![span]));
                        self.builder.draft.loads.push(LoadDraft {
                            name,
                            kind: LoadKind::Force,
                            vector,
                            on: to,
                            against: Some(from),
                        });
                    }
                }
                Path::Ignored => {}
            }
        }
        for (joint, forces) in tree.joints.iter().zip(std::mem::take(&mut self.on_joints)) {
            if self.is_locked(joint) || matches!(joint.kind, Kind::Compound(_)) {
                continue;
            }
            let (name, range) = (&joint.part.name, joint.element.range("actuatorfrclimited", "actuatorfrcrange")?);
            let force = if range.is_some() && joint.element.is_true("actuatorgravcomp")? {
                // The motor bears the compensation, which is in the potential already, within its range.
                let potential = sum(tree.bodies.iter().filter_map(compensation), &name.place);
                let lift = -call("diff", vec![potential, named(name)]);
                clamped(sum(forces, &name.place) + lift.clone(), range) - lift
            } else if forces.is_empty() {
                continue;
            } else {
                clamped(sum(forces, &name.place), range)
            };
            self.builder.draft.forces.push((name.clone(), force));
        }
        Ok(())
    }
}
