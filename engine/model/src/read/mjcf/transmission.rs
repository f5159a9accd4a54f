//! How actuators' forces reach the mechanism, within the ranges that joints and tendons set on their sums.

use std::collections::BTreeMap;

use super::bodies::compensation;
use super::tendon::{Path, Tendon};
use super::tree::{Kind, Tree};
use super::wrench::Wrench;
use crate::Diagnostic;
use crate::read::builder::Builder;
use crate::read::builder::formula::{call, constant, named, sum, symbol};
use crate::read::draft::{LoadDraft, LoadKind, Name};
use crate::read::expression::Syntax;

pub struct Forces<'t, 'a> {
    tree: &'t Tree<'a>,
    /// On each hinge or slider.
    on_joints: Vec<Vec<Syntax>>,
    on_tendons: BTreeMap<&'t str, (&'t Tendon<'a>, Vec<Syntax>)>,
    loads: Vec<LoadDraft>,
    /// The size of each load that may also turn a hinge, and the rate along which it works.
    works: Vec<(Syntax, Syntax)>,
}

pub fn clamped(value: Syntax, range: Option<[f64; 2]>) -> Syntax {
    let Some([lower, upper]) = range.map(|range| range.map(|end| constant(end, &value.place))) else { return value };
    call("min", vec![call("max", vec![value, lower]), upper])
}

impl<'t, 'a> Forces<'t, 'a> {
    pub fn new(tree: &'t Tree<'a>) -> Self {
        let (on_tendons, loads, works) = Default::default();
        Self { tree, on_joints: vec![Vec::new(); tree.joints.len()], on_tendons, loads, works }
    }

    pub fn on_joint(&mut self, joint: usize, force: Syntax) {
        self.on_joints[joint].push(force);
    }

    pub fn on_tendon(&mut self, tendon: &'t Tendon<'a>, force: Syntax) {
        self.on_tendons.entry(&tendon.name.text).or_insert((tendon, Vec::new())).1.push(force);
    }

    pub fn in_space(&mut self, name: &Name, wrench: Wrench, force: Syntax) {
        self.works.push((force.clone(), wrench.power()));
        self.loads.extend(wrench.loads(name, &force));
    }

    fn pull(&mut self, tendon: &Tendon, force: Syntax) {
        let (name, tree) = (&tendon.name, self.tree);
        match &tendon.path {
            Path::Fixed(joints) => {
                joints
                    .iter()
                    .for_each(|&(joint, arm)| self.on_joint(joint, constant(arm, &name.place) * force.clone()));
            }
            Path::Spatial(sites) => {
                for ends in sites.windows(2).filter(|ends| tree.sites[ends[0]].body != tree.sites[ends[1]].body) {
                    let [from, on] = [ends[0], ends[1]].map(|site| named(&tree.sites[site].name));
                    let span = call("pos", vec![on.clone()]) - call("pos", vec![from.clone()]);
                    let (name, vector) = (name.clone(), force.clone() * call("unit", vec![span]));
                    self.loads.push(LoadDraft { name, kind: LoadKind::Force, vector, on, against: Some(from) });
                }
                self.works.push((force, symbol(&name.text, 1, &name.place)));
            }
            Path::Ignored => {}
        }
    }

    pub fn apply(mut self, builder: &mut Builder) -> Result<(), Diagnostic> {
        for (tendon, forces) in std::mem::take(&mut self.on_tendons).into_values() {
            let range = tendon.element.range("actuatorfrclimited", "actuatorfrcrange")?;
            self.pull(tendon, clamped(sum(forces, &tendon.name.place), range));
        }
        for (joint, forces) in self.tree.joints.iter().zip(self.on_joints) {
            if builder.lock(&joint.part).is_some() || matches!(joint.kind, Kind::Compound(_)) {
                continue;
            }
            let (name, place) = (&joint.part.name, &joint.part.name.place);
            let compensates = joint.element.is_true("actuatorgravcomp")?;
            // Compensation that is left to the actuators is lost with them.
            let is_lost = compensates && !self.tree.compiler.enables("actuation");
            let range =
                is_lost.then_some([0.0; 2]).or(joint.element.range("actuatorfrclimited", "actuatorfrcrange")?);
            // The range also covers what loads and compensation exert here, which the equations have already.
            let share = |(size, rate): &(Syntax, Syntax)| {
                size.clone() * call("diff", vec![rate.clone(), symbol(&name.text, 1, place)])
            };
            let mut counted: Vec<_> = self.works.iter().filter(|_| range.is_some()).map(share).collect();
            if range.is_some() && compensates {
                counted.push(-call(
                    "diff",
                    vec![sum(self.tree.bodies.iter().filter_map(compensation), place), named(name)],
                ));
            }
            if !forces.is_empty() || !counted.is_empty() {
                let counted = sum(counted, place);
                builder
                    .draft
                    .forces
                    .push((name.clone(), clamped(sum(forces, place) + counted.clone(), range) - counted));
            }
        }
        builder.draft.loads.append(&mut self.loads);
        Ok(())
    }
}
