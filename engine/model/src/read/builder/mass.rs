//! A link's mass data, as numbers and as parameters.

use nalgebra::{Isometry3, Matrix3, Vector3};

use super::formula::{named, real, suffixed, tidy};
use super::names::identifier;
use super::{Builder, Part};
use crate::read::draft::{BodyDraft, INERTIA_ENTRIES, InertiaDraft, Name, SymbolDraft, VectorDraft};

#[derive(Clone, Default)]
pub struct Mass {
    pub mass: f64,
    pub center: Vector3<f64>,
    /// About the centre.
    pub inertia: Matrix3<f64>,
}

impl Mass {
    /// The same, in the axes in which `pose` is given.
    pub fn placed(&self, pose: &Isometry3<f64>) -> Self {
        let turn = pose.rotation.to_rotation_matrix().into_inner();
        let center = turn * self.center + pose.translation.vector;
        Self { mass: self.mass, center, inertia: turn * self.inertia * turn.transpose() }
    }

    pub fn total(parts: &[Self]) -> Self {
        let mass = parts.iter().map(|part| part.mass).sum();
        let center = parts.iter().map(|part| part.center * (part.mass / mass)).sum();
        let inertia = |part: &Self| {
            let arm: Vector3<f64> = part.center - center;
            part.inertia + (Matrix3::identity() * arm.norm_squared() - arm * arm.transpose()) * part.mass
        };
        Self { mass, center, inertia: parts.iter().map(inertia).sum() }
    }

    pub fn tidied(&self) -> Self {
        let gyration = Some((self.inertia.amax() / self.mass).sqrt()).filter(|radius| radius.is_finite());
        Self {
            mass: tidy(self.mass, 0.0),
            center: self.center.map(|entry| tidy(entry, self.center.amax().max(gyration.unwrap_or(0.0)))),
            inertia: self.inertia.map(|entry| tidy(entry, self.inertia.amax())),
        }
    }
}

impl Builder<'_> {
    /// Adds the body of a link, whose mass data are `mass`. They become parameters if that was asked for.
    pub fn add_link(&mut self, written: &str, mut body: BodyDraft, mass: &Mass) {
        let part = Part { name: body.name.clone(), written: written.into() };
        if let Some(asked) = self.options.parameters.iter().find(|name| part.is(name)) {
            let mass = mass.tidied();
            let mut parameter = |ending: &str, value: f64| {
                let name = suffixed(asked, ending);
                let name = Name { text: identifier(&name.text), ..name };
                let value = Some(real(value, &name.place));
                named(&self.draft.parameters.push_mut(SymbolDraft { value, ..SymbolDraft::new(name) }).name)
            };
            body.mass = Some(parameter("mass", mass.mass));
            let center = ["cx", "cy", "cz"].iter().zip(&mass.center).map(|(key, &value)| parameter(key, value));
            body.center = Some(VectorDraft::Components(center.collect(), asked.place.clone()));
            let entry = |(key, row, column)| (row, column, parameter(&format!("i{key}"), mass.inertia[(row, column)]));
            body.inertia = Some(InertiaDraft::Entries(INERTIA_ENTRIES.map(entry).into(), None));
        }
        self.links.push(part);
        self.draft.bodies.push(body);
    }
}
