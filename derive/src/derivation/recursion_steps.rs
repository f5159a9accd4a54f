//! The quantities of the [recursion](super::recursion) under their names, each kind with a sentence that explains it.

use qddot_algebra::{Expr, Symbol};
use qddot_model::{Body, Frame, Vector};

use super::recursion::{Composite, Link, MotionPart, Recursion};
use super::vectors::BodyMotion;
use super::{DerivationBuilder, EquationsOfMotion};
use crate::block::{Block, Math, Phrase, Role, Statement, phrase};
use crate::names::{Kind, Label};

/// Quantities of one kind, and what the reader is told about them.
pub(super) struct Group {
    words: Phrase,
    quantities: Vec<(Symbol, Expr)>,
}

/// The scalars of one quantity of one body, each with the axes that go in its subscript.
type Components = Vec<(Vec<usize>, Expr)>;

fn vector(components: [Expr; 3]) -> Components {
    components.into_iter().enumerate().map(|(axis, component)| (vec![axis], component)).collect()
}

fn tensor(entries: [[Expr; 3]; 3], symmetric: bool) -> Components {
    let indices = (0..3).flat_map(|row| (if symmetric { row } else { 0 }..3).map(move |column| (row, column)));
    indices.map(|(row, column)| (vec![row, column], entries[row][column])).collect()
}

impl DerivationBuilder<'_> {
    /// A group for `template`, which has a `{}` for each of `kinds`: its stems, and its components for each body.
    fn group(&mut self, template: &str, kinds: Vec<(&[&str], Vec<Components>)>, inward: bool) -> Group {
        let (mut mentions, mut quantities) = (Vec::new(), Vec::new());
        for (stems, bodies) in kinds {
            let (mut subscripts, mut values) = (Vec::new(), Vec::new());
            for (index, components) in bodies.into_iter().enumerate() {
                for (axes, value) in components {
                    let axes = (!axes.is_empty()).then(|| Label::axes(&axes));
                    subscripts.push([self.body_labels[index].clone()].into_iter().chain(axes).collect());
                    values.push((index, value));
                }
            }
            let names = &mut self.page.writer.names;
            mentions.push(names.mention(names.stem(stems, &subscripts, Kind::Scalar), &[], Kind::Scalar).into());
            quantities.extend(names.family(stems, &subscripts, Kind::Scalar).into_iter().zip(values));
        }
        quantities.sort_by_key(|&(_, (index, _))| if inward { usize::MAX - index } else { index });
        let quantities = quantities.into_iter().map(|(name, (_, value))| (name, value)).collect();
        Group { words: Phrase::fill(template, mentions), quantities }
    }

    fn of_links(links: &[Link], part: impl Fn(&Link) -> [Expr; 3]) -> Vec<Components> {
        links.iter().map(|link| vector(part(link))).collect()
    }

    pub(super) fn placement_groups(&mut self, recursion: &Recursion) -> Vec<Group> {
        let rotations = recursion.joints.iter().map(|joint| tensor(joint.rotation, false)).collect();
        let offsets = recursion.joints.iter().map(|joint| vector(joint.offset)).collect();
        vec![
            self.group(
                "The entries {} of each body's rotation from its parent:",
                vec![(&["R", "E"], rotations)],
                false,
            ),
            self.group("Its origin {}, in its parent's axes:", vec![(&["r", "rho"], offsets)], false),
        ]
    }

    pub(super) fn motion_groups(&mut self, links: &[Link], moving: MotionPart) -> Vec<Group> {
        let of = |part: fn(&Link) -> [Expr; 3]| Self::of_links(links, part);
        let (stems, accelerations): ([&[&str]; 6], _) = match moving {
            MotionPart::Freely => (
                [&["alpha", "A"], &["a", "w"], &["F"], &["N"], &["f"], &["n"]],
                "Its angular acceleration {}, and the acceleration {} of its origin less that of gravity:",
            ),
            _ => (
                [&["beta", "B"], &["b", "w"], &["P"], &["H", "X"], &["y"], &["k"]],
                "What is left of its angular acceleration, {}, and of its origin's acceleration less that of gravity, {}, \
                when no coordinate accelerates:",
            ),
        };
        let spins = "Outward from the world, each body's angular velocity {}, in its own axes like all that follows:";
        let laws =
            "By Newton's and Euler's laws, its motion takes the force {}, and the moment {} about its mass centre:";
        let joints = "Inward from the tips, the force {} and the moment {} about its origin that it takes together with \
            all that it carries:";
        vec![
            self.group(spins, vec![(&["omega", "Omega"], of(|link| link.spin))], false),
            self.group(
                accelerations,
                vec![(stems[0], of(|link| link.spin_rate)), (stems[1], of(|link| link.acceleration))],
                false,
            ),
            self.group(laws, vec![(stems[2], of(|link| link.force)), (stems[3], of(|link| link.moment))], false),
            self.group(
                joints,
                vec![(stems[4], of(|link| link.joint_force)), (stems[5], of(|link| link.joint_moment))],
                true,
            ),
        ]
    }

    /// Names what Kane's equations are built from, where they are too long to write out. Names that go unused are dropped.
    pub(super) fn name_motions(&mut self, movements: &[BodyMotion], roots: &[Expr]) {
        let (space, bodies) = (&self.model.space, &self.model.bodies);
        let of = |part: fn(&BodyMotion) -> &Vector| {
            let own = |(body, movement): (&Body, _)| vector(space.components(part(movement), body.frame));
            bodies.iter().zip(movements).map(own).collect::<Vec<_>>()
        };
        let rotations = bodies.iter().map(|body| tensor(space.rotation(Frame::WORLD, body.frame), false)).collect();
        let groups = vec![
            self.group("The entries {} of each body's rotation from the world:", vec![(&["E", "C"], rotations)], false),
            self.group(
                "In its own axes, each body's angular velocity {} and angular acceleration {}:",
                vec![(&["omega", "Omega"], of(|body| &body.spin)), (&["alpha", "A"], of(|body| &body.spin_rate))],
                false,
            ),
        ];
        let first = self.page.blocks.len();
        self.introduce_groups(groups, roots);
        for statement in self.page.blocks[first..].iter().flat_map(Block::statements) {
            statement.members[0].collect(&mut self.offered);
        }
    }

    pub(super) fn gravity_groups(&mut self, at_rest: &[Link]) -> Vec<Group> {
        let of = |part: fn(&Link) -> [Expr; 3]| Self::of_links(at_rest, part);
        let held = "The force {} and the moment {} about its origin that hold it still, with all that it carries:";
        vec![
            self.group(
                "The opposite of gravity in each body's axes, {}:",
                vec![(&["g", "gamma"], of(|link| link.acceleration))],
                false,
            ),
            self.group(held, vec![(&["W"], of(|link| link.joint_force)), (&["Y"], of(|link| link.joint_moment))], true),
        ]
    }

    pub(super) fn composite_group(&mut self, composites: &[Composite]) -> Group {
        let of = |part: fn(&Composite) -> Components| composites.iter().map(part).collect();
        let kinds: Vec<(&[&str], _)> = vec![
            (&["mu", "nu"], of(|composite| vec![(Vec::new(), composite.mass)])),
            (&["h", "eta"], of(|composite| vector(composite.first_moment))),
            (&["J", "Theta"], of(|composite| tensor(composite.inertia, true))),
        ];
        let template = "Inward from the tips, each body and all that it carries has the mass {}, the first moment {} and \
            the inertia {}, about its origin and in its axes:";
        self.group(template, kinds, true)
    }

    /// Defines those quantities of `groups` that `roots` need and that have no name yet.
    pub(super) fn introduce_groups(&mut self, groups: Vec<Group>, roots: &[Expr]) {
        let (words, quantities): (Vec<_>, Vec<_>) =
            groups.into_iter().map(|group| (group.words, group.quantities)).unzip();
        for (words, statements) in words.into_iter().zip(self.page.writer.introduce(&quantities, roots)) {
            if !statements.is_empty() {
                self.page.say(words);
                self.page.state(statements);
            }
        }
    }

    pub(super) fn explain_recursion(&mut self) {
        self.page.prose("Written out, the equations would be too long to read, so they are built up body by body.");
        self.list_bodies();
    }

    pub(super) fn recursion_steps(&mut self, recursion: &Recursion, dynamics: &EquationsOfMotion) {
        let (links, at_rest) = (recursion.pass(MotionPart::Freely), recursion.pass(MotionPart::NotAtAll));
        let (levels, potential): (Vec<_>, Vec<_>) = recursion.potential(&at_rest).into_iter().unzip();
        let kinetic = recursion.kinetic(&links);
        let momenta = recursion.momenta(&links);
        let [by_rate, by_position] = recursion.partials(&links, &momenta, &at_rest);
        let roots = [&dynamics.inertial[..], &kinetic, &potential, &by_rate, &by_position].concat();

        self.page.heading("Frames");
        self.explain_recursion();
        let placement = self.placement_groups(recursion);
        self.introduce_groups(placement, &roots);
        self.page.prose("The columns of a body's rotation matrix are its axes in those of its parent:");
        for index in (0..links.len()).filter(|&index| !self.model.bodies[index].turns.is_empty()) {
            self.rotation_matrix(index);
        }

        self.page.heading("Kinematics");
        let mut groups = self.motion_groups(&links, MotionPart::Freely);
        let forces = groups.split_off(2);
        let velocities = Self::of_links(&links, |link| link.velocity);
        groups.insert(1, self.group("The velocity {} of its origin:", vec![(&["v", "nu"], velocities)], false));
        let mut weights = self.gravity_groups(&at_rest);
        groups.push(weights.remove(0));
        let levels = levels.into_iter().map(|level| vec![(Vec::new(), level)]).collect();
        groups.push(self.group(
            "The potential {} of a unit mass at its origin:",
            vec![(&["Phi", "Psi"], levels)],
            false,
        ));
        self.introduce_groups(groups, &roots);

        let energies = self.energies(kinetic.into_iter().map(|energy| (energy, None)).collect(), potential);
        self.forces_heading();
        let applied = self.generalized_forces(&[]);
        let reactions = self.constraints(dynamics);

        self.page.heading("Lagrange's equations");
        let (linear, angular) = momenta.into_iter().map(|(linear, angular)| (vector(linear), vector(angular))).unzip();
        let template = "Inward from the tips, each body and all that it carries has the momentum {}, and the angular \
            momentum {} about its origin:";
        weights.insert(0, self.group(template, vec![(&["p", "G"], linear), (&["H", "Lambda"], angular)], true));
        self.introduce_groups(weights, &roots);
        let by = self.model.rates().into_iter().chain(self.model.positions());
        let values = self.page.writer.write_all(&[by_rate, by_position].concat());
        self.page.prose("These give the derivatives of the Lagrangian:");
        let partial = |(by, value)| Statement::definition(Math::Partial(energies.lagrangian, by), value);
        self.page.state(by.zip(values).map(partial).collect());

        self.page
            .prose("The left sides of Lagrange's equations are the forces that the joints carry, found body by body.");
        self.introduce_groups(forces, &roots);
        self.page.say(phrase!("Along each coordinate:"));
        let values = self.page.writer.write_all(&dynamics.inertial);
        let side = |(index, value): (usize, qddot_algebra::Formula)| {
            Statement::new(Role::Remark, self.lagrange_side(energies, index), [value.into()])
        };
        let statements = values.into_iter().enumerate().map(side).collect();
        self.page.state(statements);
        self.state_lagrange(energies, &applied, &reactions, &(0..applied.len()).collect::<Vec<_>>());
    }
}
