//! Bodies that gain or lose material.
//!
//! Lagrange's equation on the energies gives d(m v)/dt = F, as if what leaves were stopped dead, and finds a force in
//! ∂m/∂q. The body obeys m a = F + m' c (Meshchersky), where c is the exhaust velocity. So Q gains a *mass flux* that
//! cancels every derivative of the mass, and m' c is a load like any other.

use qddot_algebra::{Expr, Function, Node, Symbol, Tape};

use super::{Attempt, Dependence, Elaborator, Query};
use crate::kinematics::apply;
use crate::read::expression::Syntax;
use crate::{Body, Vector};

impl Elaborator<'_> {
    /// A mass or an entry of an inertia. Unlike the geometry it may hold a first-order state, such as the fuel.
    pub(super) fn mass_property(&self, syntax: &Syntax, what: &str) -> Attempt<Expr> {
        let (graph, value) = (self.space.graph(), self.expect_scalar(self.value(syntax)?, &syntax.place, what)?);
        let others = graph.symbols_in(&[value]).into_iter().filter(|symbol| !self.declared.states[0].contains(symbol));
        self.check(
            &others.map(|symbol| graph.symbol(symbol)).collect::<Vec<_>>(),
            Dependence::Geometry,
            what,
            &syntax.place,
        )?;
        Ok(value)
    }

    /// m' c, for a body with this `mass` and `exhaust`.
    pub(super) fn thrust(&self, mass: &Syntax, exhaust: &Vector) -> Attempt<Vector> {
        let value = self.mass_property(mass, "`mass`")?;
        self.need_state_rates(&[value])?;
        if self.may_jump(value)? {
            let error =
                mass.place.error("a `sign` lets this mass jump, and the thrust of its `exhaust` would be an impulse");
            let help = "for a stage that just drops off, remove `exhaust` and give any thrust under [loads]; \
                otherwise make the mass continuous, with `min`, `max` or `tanh`";
            return Err(error.help(help).into());
        }
        if self.space.time_derivative(value) == Expr::ZERO {
            let error = mass.place.error("this mass is constant, so it has no `exhaust`");
            return Err(error.help("let it vary, as in `m0 - mu*t`, or give the thrust under [loads]").into());
        }
        Ok(self.space.scale(self.space.time_derivative(value), exhaust))
    }

    /// Whether `value`, or the law of an input in it, takes the `sign` of something that varies.
    fn may_jump(&self, value: Expr) -> Attempt<bool> {
        let (graph, mut roots) = (self.space.graph(), vec![value]);
        for (input, order) in graph.symbols_in(&[value]).into_iter().filter_map(|symbol| self.as_input(symbol)) {
            roots.push(self.scalar_answer(Query::Law(input, order))?);
        }
        let varies = |expr| graph.symbols_in(&[expr]).into_iter().any(|symbol| !graph.info(symbol).constant);
        let jumps = |&expr: &Expr| matches!(graph.node(expr), Node::Call(Function::Sign, operand) if varies(operand));
        Ok(Tape::new(graph, &roots).exprs().iter().any(jumps))
    }

    /// The rates at which material that moves with `body` brings it momentum, and angular momentum about its centre.
    ///
    /// The inertia's change with a variable of the mass goes with that material. Any other change rearranges the body,
    /// as a skater does, and keeps its angular momentum.
    pub(super) fn momentum_flux(&self, body: &Body) -> Attempt<[Vector; 2]> {
        let (space, graph, variables) = (self.space, self.space.graph(), body.mass_variables(self.space.graph()));
        self.need_state_rates(&[body.inertia.as_flattened(), &[body.mass]].concat())?;
        let rate = |symbol| if variables.contains(&symbol) { space.rate_of(symbol) } else { Expr::ZERO };
        let inertia_rate = body.inertia.map(|row| {
            let rates = graph.total_derivatives(&row, rate);
            std::array::from_fn(|column| rates[column])
        });
        let angular = Vector::new(body.frame, apply(graph, &inertia_rate, space.angular_velocity(body.frame)));
        Ok([space.scale(space.time_derivative(body.mass), &body.center_motion.velocity), angular])
    }

    /// [`Body::mass_flux`].
    pub(super) fn mass_flux(&self, body: &Body) -> Attempt<Vec<Expr>> {
        let (space, graph, variables) = (self.space, self.space.graph(), body.mass_variables(self.space.graph()));
        if variables.is_empty() {
            return Ok(Vec::new());
        }
        let ([linear, angular], gravity) = (self.momentum_flux(body)?, self.gravity()?);
        let (motion, spin) = (&body.center_motion, space.angular_velocity(body.frame));
        let [positions, rates, _] = &self.declared.coordinates;
        let (pushes, turns) =
            (self.project(&linear, &motion.velocity), self.project(&angular, &space.spin(body.frame)));
        let per_mass =
            graph.expr(space.dot(&motion.velocity, &motion.velocity) / 2 + space.dot(&gravity, &motion.position));
        // The part of ∂L/∂q that comes from the material, at a fixed place and velocity.
        let spurious = |position: Symbol| {
            let inertia = body.inertia.map(|row| graph.dot(&graph.derivatives(&row, position), &spin));
            graph.expr(graph.derivatives(&[body.mass], position)[0] * per_mass + graph.dot(&inertia, &spin) / 2)
        };
        let flux = |i: usize| {
            let spurious = if variables.contains(&positions[i]) { spurious(positions[i]) } else { Expr::ZERO };
            graph.expr(pushes[i] + turns[i] - spurious)
        };
        Ok((0..rates.len()).map(flux).collect())
    }
}
