//! The functions of the expression language, and the bodies and points that some of them take.

use qddot_algebra::{BinaryFunction, Expr, Function};

use super::{Answer, Attempt, Binding, Elaborator, Query, Value};
use crate::read::expression::{Kind, Syntax};
use crate::{Body, Diagnostic, Place, Site, Vector};

/// The functions that give a matrix.
pub(super) const OF_MATRICES: [&str; 2] = ["jacobian", "axes"];

type Builtin = fn(&Elaborator, &[Syntax]) -> Attempt<Value>;

type Total = fn(&Elaborator, &Place) -> Attempt<Vector>;

/// Each function of mechanics, with its number of arguments. The functions of scalars are the algebra's.
const BUILTINS: [(&str, usize, Builtin); 16] = [
    ("dt", 1, |this, a| this.time_derivative(&this.evaluate(&a[0])?)),
    ("dot", 2, |this, a| Ok(Value::Scalar(this.space.dot(&this.vector(&a[0])?, &this.vector(&a[1])?)))),
    ("cross", 2, |this, a| Ok(Value::Vector(this.space.cross(&this.vector(&a[0])?, &this.vector(&a[1])?)))),
    ("norm", 1, |this, a| Ok(Value::Scalar(this.space.norm(&this.vector(&a[0])?)))),
    ("unit", 1, |this, a| this.unit(&a[0]).map(Value::Vector)),
    ("pos", 1, |this, a| Ok(Value::Vector(this.site(&a[0])?.motion.position))),
    ("vel", 1, |this, a| Ok(Value::Vector(this.site(&a[0])?.motion.velocity))),
    ("acc", 1, |this, a| this.material_acceleration(&this.site(&a[0])?).map(Value::Vector)),
    ("angvel", 1, |this, a| this.angular_velocity(&a[0]).map(Value::Vector)),
    ("angacc", 1, |this, a| this.time_derivative(&Value::Vector(this.angular_velocity(&a[0])?))),
    ("bias", 1, |this, a| this.bias(&a[0])),
    ("mass", 1, |this, a| this.mass_of(&a[0]).map(Value::Scalar)),
    ("kinetic", 1, |this, a| this.energy_of(&a[0], |body| body.kinetic)),
    ("potential", 1, |this, a| this.energy_of(&a[0], |body| body.potential)),
    ("joint_force", 1, |this, a| Ok(Value::Vector(this.joint_load(&a[0])?.0))),
    ("joint_torque", 1, |this, a| Ok(Value::Vector(this.joint_load(&a[0])?.1))),
];

/// The functions of the whole mechanism, which take no argument.
const TOTALS: [(&str, Total); 3] = [
    ("com", |this, place| this.center_of_mass(place)),
    ("momentum", |this, place| this.momentum(place)),
    ("angular_momentum", |this, place| this.angular_momentum(place)),
];

/// Whether `name` is a function that a model's own cannot replace.
pub(super) fn is_established(name: &str) -> bool {
    let of_scalars = Function::named(name).is_some() || BinaryFunction::named(name).is_some();
    let of_mechanics = BUILTINS.iter().any(|builtin| builtin.0 == name) && !["bias", "mass"].contains(&name);
    of_scalars || of_mechanics || ["diff", "Rx", "Ry", "Rz", "Raxis", "quaternion"].contains(&name)
}

fn lookup<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

pub(super) fn wrong_count(function: &str, wanted: usize, given: usize, place: &Place) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    let error = place.error(format!("`{function}` takes {wanted} argument{plural}, and is given {given}"));
    error.help("commas separate arguments; a decimal takes a point")
}

pub(super) fn misplaced_matrix(name: &str, place: &Place) -> Diagnostic {
    let error = place.error(format!("`{name}` is a matrix, which can only be the whole of an output"));
    error.help("compute with vectors, such as `vel(P)` and `B.x`")
}

impl Elaborator<'_> {
    pub(super) fn call(&self, name: &str, arguments: &[Syntax], place: &Place) -> Attempt<Value> {
        let graph = self.space.graph();
        match arguments {
            _ if let Some(Binding::Function(function)) = self.binding(name) => {
                self.applied(function, &[], arguments, place).map(Value::Scalar)
            }
            [] if let Some(total) = lookup(&TOTALS, name) => total(self, place).map(Value::Vector),
            [operand, variables @ ..] if name == "diff" && !variables.is_empty() => {
                variables.iter().try_fold(self.evaluate(operand)?, |value, by| self.partial_derivative(value, by))
            }
            [a] if let Some(f) = Function::named(name) => Ok(Value::Scalar(graph.call(f, self.scalar(a)?))),
            [a, b] if let Some(f) = BinaryFunction::named(name) => {
                Ok(Value::Scalar(graph.call2(f, self.scalar(a)?, self.scalar(b)?)))
            }
            _ if let Some(builtin) = BUILTINS.iter().find(|f| (f.0, f.1) == (name, arguments.len())) => {
                builtin.2(self, arguments)
            }
            _ => Err(self.bad_call(name, arguments.len(), place).into()),
        }
    }

    fn unit(&self, syntax: &Syntax) -> Attempt<Vector> {
        let vector = self.vector(syntax)?;
        if vector.parts().is_empty() {
            return Err(syntax.place.error("the zero vector has no direction").help("check this vector").into());
        }
        Ok(self.space.scale(self.space.graph().expr(1 / self.space.norm(&vector)), &vector))
    }

    fn angular_velocity(&self, body: &Syntax) -> Attempt<Vector> {
        Ok(self.space.spin(self.frame(self.body_argument(body)?)?))
    }

    fn mass_of(&self, body: &Syntax) -> Attempt<Expr> {
        self.body_argument(body)?.map_or(Ok(Expr::ZERO), |body| self.scalar_answer(Query::Mass(body)))
    }

    fn energy_of(&self, body: &Syntax, energy: fn(Body) -> Expr) -> Attempt<Value> {
        self.body_argument(body)?.map_or(Ok(Expr::ZERO), |body| self.body(body).map(energy)).map(Value::Scalar)
    }

    fn bad_call(&self, name: &str, given: usize, place: &Place) -> Diagnostic {
        let of_scalars = Function::NAMED.map(|f| (f.0, 1)).into_iter().chain(BinaryFunction::NAMED.map(|f| (f.0, 2)));
        let of_mechanics = BUILTINS.map(|f| (f.0, f.1)).into_iter().chain(TOTALS.map(|f| (f.0, 0)));
        let counts: Vec<_> = of_scalars.chain(of_mechanics).chain([("diff", 2)]).collect();
        let own = self.draft.functions.iter().map(|function| function.name.text.as_str());
        let known = counts.iter().map(|f| f.0).chain(OF_MATRICES).chain(own);
        let unknown = place.error(format!("unknown function `{name}`"));
        match name {
            _ if OF_MATRICES.contains(&name) => misplaced_matrix(name, place),
            _ if let Some(wanted) = lookup(&counts, name) => wrong_count(name, wanted, given, place),
            _ if self.binding(name).is_some() => {
                unknown.help(format!("a product needs its sign, `{name}*(...)`, and a symbol takes no `(t)`"))
            }
            "Rx" | "Ry" | "Rz" | "Raxis" | "quaternion" => {
                unknown.help("a rotation belongs in a body's `rotation` key")
            }
            "ln" => unknown.help("the natural logarithm is `log`"),
            "pow" => unknown.help("write a power as `a^b`"),
            _ if let Some(rest) = name.strip_prefix("arc") => unknown.suggest(&format!("a{rest}"), known, "see `asin`"),
            _ if name.chars().count() == 1 => {
                unknown.help(format!("if it is your own, add `functions = [\"{name}\"]`"))
            }
            _ => unknown.suggest(name, known, "declare your own under `functions`; the reference lists the others"),
        }
    }

    /// The index of the body called `name`; `None` for the world.
    pub(super) fn body_named(&self, name: &str, place: &Place) -> Result<Option<usize>, Diagnostic> {
        match self.binding(name) {
            Some(Binding::Body(body)) => Ok(Some(body)),
            None if name == "world" => Ok(None),
            None if place.text().contains('{') => Err(place.error(format!("there is no body `{name}`")).help(format!(
                "where an index runs past an end, declare the body; an empty [bodies.{name}] is the world"
            ))),
            _ => {
                let bodies = self.draft.bodies.iter().map(|body| body.name.text.as_str()).chain(["world"]);
                let error = place.error(format!("there is no body `{name}`"));
                Err(error.suggest(name, bodies, "name `world` or one of the [bodies]"))
            }
        }
    }

    pub(super) fn body_argument(&self, syntax: &Syntax) -> Result<Option<usize>, Diagnostic> {
        match &syntax.kind {
            Kind::Name(name, 0) => self.body_named(name, &syntax.place),
            _ => Err(syntax.place.error("a body's name belongs here").help("name `world` or one of the [bodies]")),
        }
    }

    pub(super) fn axis(&self, body: &str, member: &str, place: &Place) -> Attempt<Vector> {
        if let Some(Binding::Point(_) | Binding::Definition(_)) = self.binding(body) {
            let error = place.error(format!("`{body}` is not a body, so it has no axes"));
            return Err(error.help("take a vector's component with `dot`, as in `dot(pos(P), world.x)`").into());
        }
        let frame = self.frame(self.body_named(body, place)?)?;
        let Some(index) = ["x", "y", "z"].iter().position(|axis| *axis == member) else {
            let help =
                format!("its axes are `x`, `y` and `z`; its places are `pos({body}.origin)` and `pos({body}.center)`");
            return Err(place.error(format!("`{body}.{member}` is not a vector")).help(help).into());
        };
        Ok(Vector::new(frame, crate::kinematics::axis(index)))
    }

    /// A point, `B.origin`, `B.center`, or a body that has just one of the two.
    pub(super) fn site(&self, syntax: &Syntax) -> Attempt<Site> {
        let place = &syntax.place;
        let advice = "name one of the [points], or a body's `B.origin` or `B.center`";
        match &syntax.kind {
            Kind::Member(name, member) if member == "origin" => self.origin_site(self.body_named(name, place)?),
            Kind::Member(name, member) if member == "center" => match self.body_named(name, place)? {
                Some(body) => self.center_site(body),
                None => self.origin_site(None),
            },
            Kind::Name(name, 0) => match self.binding(name) {
                Some(Binding::Point(point)) => match self.answer(Query::Point(point))? {
                    Answer::Point(site) => Ok(site),
                    _ => unreachable!("a point gives a site"),
                },
                Some(Binding::Body(body)) if self.draft.bodies[body].center.is_some() => {
                    let error = place.error(format!("body `{name}` has two places, its origin and its mass centre"));
                    Err(error.help(format!("write `{name}.origin` or `{name}.center`")).into())
                }
                Some(Binding::Body(body)) => self.origin_site(Some(body)),
                None if name == "world" => self.origin_site(None),
                _ => {
                    let bodies = self.draft.bodies.iter().map(|body| body.name.text.as_str());
                    let known = self.draft.points.iter().map(|point| point.name.text.as_str()).chain(bodies);
                    Err(place.error(format!("there is no point `{name}`")).suggest(name, known, advice).into())
                }
            },
            _ => Err(place.error("a point belongs here").help(advice).into()),
        }
    }
}
