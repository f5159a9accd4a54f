//! The masses to which MuJoCo tunes a `springdamper` and a `dampratio`: those that are felt where the file places
//! the bodies, with every other joint free.

use std::ops::Range;

use nalgebra::{DMatrix, DVector, Point3};

use super::tendon::{Path, Tendon};
use super::tree::{Tree, Twist};
use crate::read::builder::Builder;
use crate::read::builder::formula::tidy;
use crate::read::draft::Name;
use crate::read::limits;
use crate::{Diagnostic, Place};

pub struct Tuning<'t, 'a> {
    tree: &'t Tree<'a>,
    tendons: &'t [Tendon<'a>],
    /// Each joint's rows in the mass matrix.
    rows: Vec<Range<usize>>,
    size: usize,
    /// The inverse of the mass matrix, once it is needed.
    mobility: Option<DMatrix<f64>>,
}

impl<'t, 'a> Tuning<'t, 'a> {
    pub fn new(tree: &'t Tree<'a>, tendons: &'t [Tendon<'a>]) -> Self {
        let (mut rows, mut size) = (Vec::new(), 0);
        for joint in &tree.joints {
            size = rows.push_mut(size..size + tree.motions(joint, &Point3::origin()).len()).end;
        }
        Self { tree, tendons, rows, size, mobility: None }
    }

    /// Sets the spring and the damper of each joint that gives their time constant and damping ratio.
    pub fn tune_springs(&mut self, builder: &mut Builder) -> Result<(), Diagnostic> {
        for (index, joint) in self.tree.joints.iter().enumerate() {
            let given = joint.element.exactly("springdamper")?.filter(|given| given.iter().all(|&x| x > 0.0));
            let Some([time, ratio]) = given else { continue };
            let mass = self.mass_in_joint(builder, index, joint.element.place("springdamper"))?;
            let Some(passive) = builder.passive(&joint.part.name) else { continue };
            if self.tree.compiler.enables("spring") {
                passive.stiffness[0] = tidy(mass / (time * ratio).powi(2), 0.0);
            }
            if self.tree.compiler.enables("damper") {
                passive.damping[0] += tidy(2.0 * mass / time, 0.0) - joint.passive.damping[0];
            }
        }
        Ok(())
    }

    pub fn mass_in_joint(&mut self, builder: &mut Builder, joint: usize, place: &Place) -> Result<f64, Diagnostic> {
        let (rows, mobility) = (self.rows[joint].clone(), self.mobility(builder, place)?);
        Ok(rows.len() as f64 / rows.map(|row| mobility[(row, row)]).sum::<f64>())
    }

    pub fn mass_in_tendon(&mut self, builder: &mut Builder, tendon: &Tendon, place: &Place) -> Result<f64, Diagnostic> {
        let arms = self.arms(tendon);
        Ok(1.0 / arms.dot(&(self.mobility(builder, place)? * &arms)))
    }

    /// For each velocity that moves `body`: its row, and the angular velocity and the velocity at `point` that it gives.
    fn columns(&self, body: usize, point: &Point3<f64>) -> Vec<(usize, Twist)> {
        let of_joint = |joint: usize| self.rows[joint].clone().zip(self.tree.motions(&self.tree.joints[joint], point));
        self.tree.joints_above(body).flat_map(of_joint).collect()
    }

    /// The rate of the tendon's length for each velocity.
    fn arms(&self, tendon: &Tendon) -> DVector<f64> {
        let mut arms = DVector::zeros(self.size);
        match &tendon.path {
            Path::Fixed(joints) => joints.iter().for_each(|&(joint, arm)| arms[self.rows[joint].start] += arm),
            Path::Spatial(sites) => {
                for (near, far) in sites.windows(2).flat_map(|ends| [(ends[0], ends[1]), (ends[1], ends[0])]) {
                    let at = self.tree.site_in_world(near);
                    let outward = (at - self.tree.site_in_world(far)).try_normalize(0.0).unwrap_or_default();
                    for (row, (_, velocity)) in self.columns(self.tree.sites[near].body, &at) {
                        arms[row] += outward.dot(&velocity);
                    }
                }
            }
            Path::Ignored => {}
        }
        arms
    }

    fn mobility(&mut self, builder: &mut Builder, place: &Place) -> Result<&DMatrix<f64>, Diagnostic> {
        if self.size > limits::COORDINATES {
            return Err(place.past_limit("the model has more coordinates", limits::COORDINATES, ""));
        }
        let singular = || place.error("some motion of the robot has no mass").help("give the damping as a number");
        let mobility = match self.mobility.take() {
            Some(known) => known,
            None => self.mass_matrix(builder).cholesky().ok_or_else(singular)?.inverse(),
        };
        Ok(self.mobility.insert(mobility))
    }

    fn mass_matrix(&self, builder: &mut Builder) -> DMatrix<f64> {
        let mut matrix = DMatrix::zeros(self.size, self.size);
        for (index, body) in self.tree.bodies.iter().enumerate() {
            let mass = body.mass.placed(&body.in_world);
            let columns = self.columns(index, &mass.center.into());
            for (row, (spin, velocity)) in &columns {
                let (angular, linear) = (mass.inertia * spin, velocity * mass.mass);
                for (column, other) in &columns {
                    matrix[(*row, *column)] += angular.dot(&other.0) + linear.dot(&other.1);
                }
            }
        }
        let mut armature = |name: &Name| -> f64 {
            builder.passive(name).iter().flat_map(|own| &own.rotors).map(|(inertia, gear)| inertia * gear * gear).sum()
        };
        for (joint, rows) in self.tree.joints.iter().zip(&self.rows) {
            rows.clone().for_each(|row| matrix[(row, row)] += armature(&joint.part.name));
        }
        for (tendon, armature) in self.tendons.iter().map(|tendon| (tendon, armature(&tendon.name))) {
            if armature != 0.0 {
                let arms = self.arms(tendon);
                matrix.ger(armature, &arms, &arms, 1.0);
            }
        }
        matrix
    }
}
