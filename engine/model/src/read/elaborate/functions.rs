//! The functions of the expression language, and the bodies and points that some of them take.

use qddot_algebra::{BinaryFunction, Expr, Function, Node};

use super::{Attempt, Done, Elaborator, Item, Meaning, Value};
use crate::read::expression::{Kind, Syntax};
use crate::{Diagnostic, Frame, Place, Site, Vector};

const OF_ONE: [&str; 12] = [
    "dt",
    "norm",
    "unit",
    "pos",
    "vel",
    "acc",
    "angvel",
    "angacc",
    "kinetic",
    "potential",
    "joint_force",
    "joint_torque",
];
const OF_TWO: [&str; 3] = ["diff", "dot", "cross"];

fn lookup<T: Copy>(table: &[(&str, T)], name: &str) -> Option<T> {
    table.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
}

pub(super) fn wrong_count(function: &str, wanted: usize, given: usize, place: &Place) -> Diagnostic {
    let plural = if wanted == 1 { "" } else { "s" };
    let error = place.error(format!("`{function}` takes {wanted} argument{plural}, and is given {given}"));
    error.help("commas separate arguments; a decimal takes a point")
}

impl Elaborator<'_> {
    pub(super) fn call(&self, name: &str, arguments: &[Syntax], place: &Place) -> Attempt<Value> {
        let (space, graph) = (self.space, self.space.graph());
        let length = |vector: &Vector| space.norm(vector);
        Ok(match (name, arguments) {
            (_, [a]) if let Some(f) = lookup(&Function::NAMED, name) => Value::Scalar(graph.call(f, self.scalar(a)?)),
            (_, [a, b]) if let Some(f) = lookup(&BinaryFunction::NAMED, name) => {
                Value::Scalar(graph.call2(f, self.scalar(a)?, self.scalar(b)?))
            }
            ("dt", [a]) => self.time_derivative(&self.evaluate(a)?)?,
            ("diff", [a, b]) => self.partial_derivative(a, b)?,
            ("dot", [a, b]) => Value::Scalar(space.dot(&self.vector(a)?, &self.vector(b)?)),
            ("cross", [a, b]) => Value::Vector(space.cross(&self.vector(a)?, &self.vector(b)?)),
            ("norm", [a]) => Value::Scalar(length(&self.vector(a)?)),
            ("unit", [a]) => match self.vector(a)? {
                zero if zero.parts().is_empty() => {
                    return Err(a.place.error("the zero vector has no direction").help("check this vector").into());
                }
                vector => Value::Vector(space.scale(graph.div(Expr::ONE, length(&vector)), &vector)),
            },
            ("pos", [point]) => Value::Vector(self.site(point)?.motion.position),
            ("vel", [point]) => Value::Vector(self.site(point)?.motion.velocity),
            ("acc", [point]) => Value::Vector(self.material_acceleration(&self.site(point)?)?),
            ("angvel", [body]) => Value::Vector(space.spin(self.frame(self.body_argument(body)?)?)),
            ("angacc", [body]) => {
                Value::Vector(space.vector_derivative(&space.spin(self.frame(self.body_argument(body)?)?)))
            }
            ("kinetic" | "potential", [body]) => Value::Scalar(match self.body_argument(body)? {
                Some(body) if name == "kinetic" => self.body(body)?.kinetic,
                Some(body) => self.body(body)?.potential,
                None => Expr::ZERO,
            }),
            ("joint_force" | "joint_torque", [body]) => {
                let no_joint =
                    || body.place.error("the world has no joint").help("name the body that the joint carries");
                let (force, torque) = self.joint_load(self.body_argument(body)?.ok_or_else(no_joint)?)?;
                Value::Vector(if name == "joint_force" { force } else { torque })
            }
            _ => return Err(self.bad_call(name, arguments.len(), place).into()),
        })
    }

    fn bad_call(&self, name: &str, given: usize, place: &Place) -> Diagnostic {
        let of_one = Function::NAMED.iter().map(|entry| entry.0).chain(OF_ONE);
        let of_two = BinaryFunction::NAMED.iter().map(|entry| entry.0).chain(OF_TWO);
        let unknown = place.error(format!("unknown function `{name}`"));
        match name {
            _ if of_one.clone().any(|known| known == name) => wrong_count(name, 1, given, place),
            _ if of_two.clone().any(|known| known == name) => wrong_count(name, 2, given, place),
            _ if self.meaning(name).is_some() => {
                unknown.help(format!("a product needs its sign, `{name}*(...)`, and a symbol takes no `(t)`"))
            }
            "Rx" | "Ry" | "Rz" | "Raxis" | "quaternion" => {
                unknown.help("a rotation belongs in a body's `rotation` key")
            }
            "ln" => unknown.help("the natural logarithm is `log`"),
            "pow" => unknown.help("write a power as `a^b`"),
            _ if let Some(rest) = name.strip_prefix("arc") => {
                unknown.suggest(&format!("a{rest}"), of_one.chain(of_two), "see `asin`")
            }
            _ => unknown.suggest(name, of_one.chain(of_two), "the functions are listed in the model file's reference"),
        }
    }

    fn partial_derivative(&self, operand: &Syntax, variable: &Syntax) -> Attempt<Value> {
        let graph = self.space.graph();
        let Node::Symbol(symbol) = graph.node(self.scalar(variable)?) else {
            let error = variable.place.error("`diff` differentiates by one symbol");
            return Err(error.help("name a coordinate, a rate, a parameter, an input or `t`").into());
        };
        // A tied parameter is computed from the others everywhere, and so here.
        let by_parameter = graph.info(symbol).constant;
        let differentiate = |exprs: &[Expr]| -> Attempt<Vec<Expr>> {
            let exprs = if by_parameter { self.untie_except(exprs, Some(symbol))? } else { exprs.to_vec() };
            Ok(graph.derivatives(&exprs, symbol))
        };
        Ok(match self.evaluate(operand)? {
            Value::Scalar(expr) => Value::Scalar(differentiate(&[expr])?[0]),
            Value::Vector(vector) => {
                let components = differentiate(&self.space.components(&vector, Frame::WORLD))?;
                Value::Vector(Vector::new(Frame::WORLD, std::array::from_fn(|i| components[i])))
            }
        })
    }

    /// The place of the body called `name`; `None` for the world.
    pub(super) fn body_named(&self, name: &str, place: &Place) -> Result<Option<usize>, Diagnostic> {
        match self.meaning(name) {
            Some(Meaning::Body(body)) => Ok(Some(body)),
            None if name == "world" => Ok(None),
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
        if let Some(Meaning::Point(_) | Meaning::Definition(_)) = self.meaning(body) {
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
            Kind::Name(name, 0) => match self.meaning(name) {
                Some(Meaning::Point(point)) => match self.done(Item::Point(point))? {
                    Done::Point(site) => Ok(site),
                    _ => unreachable!("a point gives a site"),
                },
                Some(Meaning::Body(body)) if self.draft.bodies[body].center.is_some() => {
                    let error = place.error(format!("body `{name}` has two places, its origin and its mass centre"));
                    Err(error.help(format!("write `{name}.origin` or `{name}.center`")).into())
                }
                Some(Meaning::Body(body)) => self.origin_site(Some(body)),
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
