//! Abbreviations that writers leave undefined: `c_2` and `s_{12}` for cosines and sines, `ω` for an angle's rate, and
//! `v_1` for the speed of the point (`x_1`, `y_1`).

use qddot_algebra::{Expr, Function, Node, Spelling, Tape};

use super::identifier::Identifier;
use super::pattern::entries;
use super::statement::Binder;
use super::survey::{Target, has_matrix};
use crate::read::{Kind, Style, Token, Written};
use crate::syntax::{Form, Id, Role};

/// How many of a file's names are looked up in the model.
const MOST_LOOKED_UP: usize = 2000;

impl Binder<'_, '_> {
    /// Gives the names that the file leaves undefined the model's definitions of them, and says whether there was any.
    pub fn add_model_definitions(&mut self) -> bool {
        let is_open =
            |(name, _): &&(Identifier, usize)| name.style.is_none() && !self.survey.equated.contains(&name.key());
        let (mut names, mut is_any) = (Vec::from_iter(self.survey.names.values().filter(is_open).cloned()), false);
        names.sort_by_key(|(name, _)| name.label());
        for (name, position) in names.into_iter().take(MOST_LOOKED_UP) {
            self.scope.current = position;
            let value = |text: &str| self.syntax.model.parse_scalar("", text).ok();
            if self.scope.find(self.syntax, &name).is_none()
                && let Some(value) = value(&name.label()).or_else(|| value(&name.text))
            {
                self.scope.imply(&name, self.syntax.known(&name.label(), value, Role::Output));
                is_any = true;
            }
        }
        is_any
    }

    /// Gives each such name of the file its usual meaning, and says whether there was any.
    pub fn add_shorthands(&mut self) -> bool {
        let is_candidate = |(name, _): &(Identifier, usize)| {
            let Spelling { stem, subscript, .. } = name.key().0;
            let is_usual = matches!(&*stem, "c" | "s" | "C" | "S" | "omega" | "v" | "a" | "P" | "theta" | "phi");
            (is_usual || subscript.ends_with(['k', 'n']))
                && name.style.is_none()
                && !self.survey.equated.contains(&name.key())
        };
        // A sum over `v_i` asks for `v_1` and `v_2`.
        let instances = self.survey.names.get("v_i").into_iter().flat_map(|(name, position)| {
            (1..=9).map(|index| (Identifier { text: format!("v_{index}"), ..name.clone() }, *position))
        });
        let mut names: Vec<_> = self.survey.names.values().cloned().chain(instances).filter(is_candidate).collect();
        names.retain(|(name, position)| {
            self.scope.current = *position;
            self.scope.find(self.syntax, name).is_none()
        });
        if names.is_empty() {
            return false;
        }
        names.sort_by_key(|(name, _)| name.label());
        names.dedup_by_key(|(name, _)| name.label());
        let in_state = self.names_in_states();
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let tape = Tape::new(graph, &[model.kinetic, model.potential]);
        let argument = |step: &Node<usize>| {
            if let Node::Call(Function::Sin | Function::Cos, a) = step { Some(tape.exprs()[*a]) } else { None }
        };
        let angles: Vec<_> = tape.steps().iter().filter_map(argument).collect();
        // Constants of integration are called `c_1` and `c_2` too.
        let is_solved = |stem: &str| {
            !self
                .survey
                .names
                .values()
                .any(|(name, _)| name.text.starts_with(['s', 'S']) && name.key().0.stem.len() == 1)
                && (stem == "C" || self.survey.used.contains(&("t".into(), false)) && self.has_solution())
        };
        let skipped = ["c", "C"].map(is_solved);
        let known = self.scope.abbreviations.len();
        for (name, position) in &names {
            self.scope.current = *position;
            let Spelling { stem, subscript, .. } = name.key().0;
            let body = match &*stem {
                _ if let Some(sampled) = self.sampled(name) => Some(Form::Use { name: sampled, marks: 0 }),
                "P" if subscript.is_empty() => self.potential_in_lagrangian(),
                "theta" | "phi" if subscript.is_empty() => self.column_in_matrix(name),
                "omega"
                    if self.scope.varies(&name.label())
                        || self.syntax.may_jump()
                        || in_state.contains(&name.label()) =>
                {
                    self.rate(&subscript, &angles)
                }
                "v" => self.component(&subscript, 1).or_else(|| self.speed(&subscript)).or_else(|| {
                    self.velocity(&subscript, &angles)
                        .filter(|_| self.syntax.may_jump() || in_state.contains(&name.label()))
                }),
                "a" => self.component(&subscript, 2),
                "s" | "S" => self.angle(&subscript, &angles).map(|angle| Form::Call(Function::Sin, angle)),
                "c" | "C" if !skipped[usize::from(stem == "C")] => {
                    self.angle(&subscript, &angles).map(|angle| Form::Call(Function::Cos, angle))
                }
                _ => None,
            };
            let Some(body) = body.and_then(|form| self.syntax.make(form)) else { continue };
            if let Ok(id) = self.scope.abbreviation(self.syntax, name, body) {
                self.scope.imply(name, id);
            }
        }
        self.scope.abbreviations.len() > known
    }

    /// The names in each list that is as long as the state and holds every coordinate, such as (θ, ω).
    fn names_in_states(&self) -> Vec<String> {
        let count = self.coordinates().count();
        let lists = self.statements.iter().flat_map(|written| written.members()).filter_map(entries);
        let names = |list: Vec<&[Token]>| {
            let names: Vec<_> =
                list.into_iter().map(|entry| Some(Target::of(entry)?.identifier)).collect::<Option<_>>()?;
            let found: Vec<_> =
                names.iter().filter_map(|name| Some(self.scope.find(self.syntax, name)?.name)).collect();
            (names.len() == 2 * count && self.coordinates().all(|name| found.contains(&name))).then_some(names)
        };
        lists.filter_map(names).flatten().map(|name| name.label()).collect()
    }

    /// The coordinate or the input that `θ_k` is a sample of, in a file that gives some coordinate's sample a dot.
    fn sampled(&self, name: &Identifier) -> Option<Id> {
        let (text, index) = name.text.rsplit_once('_').filter(|(_, index)| matches!(*index, "k" | "n"))?;
        let (base, _) = self.scope.plain(self.syntax, text, None)?;
        let is_dotted = |name| self.scope.varies(&format!("{}_{index}", self.syntax.label(name).unwrap_or_default()));
        (matches!(self.syntax.role(base), Some((Role::Coordinate | Role::Signal, 0)))
            && self.coordinates().any(is_dotted))
        .then_some(base)
    }

    /// The potential energy, if some formula is `K − P` or `T − P`.
    fn potential_in_lagrangian(&self) -> Option<Form> {
        let is_lagrangian = |member: &[Token]| {
            matches!(member, [kinetic, minus, potential] if matches!(kinetic.kind, Kind::Letter('K' | 'T'))
                && minus.kind.is_one_of("-")
                && potential.kind == Kind::Letter('P'))
        };
        self.statements.iter().flat_map(|written| written.members()).any(is_lagrangian).then_some(())?;
        Some(Form::Use { name: self.scope.lookup(self.syntax, "potential")?.0, marks: 0 })
    }

    /// The column of θ₁, θ₂ and so on, if a matrix is defined as a function of the bare letter: `M(θ)`.
    fn column_in_matrix(&self, letter: &Identifier) -> Option<Form> {
        let is_argument = |(head, written): (&Option<Target>, &Written)| {
            let mut arguments = head.iter().flat_map(|head| head.arguments.iter().flatten());
            arguments.any(|it| it.key() == letter.key()) && written.members().any(has_matrix)
        };
        self.survey.heads.iter().zip(self.statements).any(is_argument).then_some(())?;
        let (name, _) = self.scope.plain(self.syntax, &letter.text, Some(Style::Vector))?;
        Some(Form::Use { name, marks: 0 })
    }

    /// Gives `r̂` and `θ̂` their meanings, where there is one angle and no Cartesian unit vector to tell its zero.
    pub fn add_polar_unit_vectors(&mut self) {
        let is_angle = |label: &str| matches!(label, "theta" | "phi" | "varphi");
        let others = self.coordinates().filter(|&name| !matches!(self.syntax.label(name), Some("r" | "rho" | "z")));
        let [name] = others.collect::<Vec<_>>()[..] else { return };
        let Some(label) = self.syntax.label(name).filter(|label| is_angle(label)).map(str::to_owned) else { return };
        let has = |label: &str| self.survey.names.contains_key(label);
        let is_cartesian = ["ihat", "jhat", "xhat", "yhat", "ehat_x", "e_x", "i", "j"].into_iter().any(has);
        let mut spellings = Vec::new();
        for (axis, letter) in ["r", &label].into_iter().enumerate() {
            let forms =
                [format!("{letter}hat"), format!("ehat_{letter}"), format!("e_{letter}"), format!("u_{letter}")];
            let written = forms.iter().filter_map(|form| self.survey.names.get(form)).map(|(name, _)| name.clone());
            let is_unit = |name: &Identifier| name.text.contains("hat") || name.style.is_some();
            spellings.extend(written.filter(is_unit).map(|name| (axis, name)));
        }
        if is_cartesian
            || spellings.is_empty()
            || spellings.iter().any(|(_, name)| self.survey.equated.contains(&name.key()))
        {
            return;
        }
        let (syntax, scope) = (&mut *self.syntax, &mut *self.scope);
        let mut add = || {
            let (angle, zero) = (syntax.make(Form::Use { name, marks: 0 })?, syntax.whole_number(0));
            let (cos, sin) =
                (syntax.make(Form::Call(Function::Cos, angle))?, syntax.make(Form::Call(Function::Sin, angle))?);
            let axes = [[cos, sin, zero], [syntax.make(Form::Negative(sin))?, cos, zero]];
            for (axis, identifier) in &spellings {
                let body = syntax.make(Form::Matrix { columns: 1, entries: axes[*axis].to_vec() })?;
                let unit = syntax.make(Form::Definition { label: identifier.label().into(), body })?;
                scope.imply(&Identifier { style: None, ..identifier.clone() }, unit);
            }
            Some(())
        };
        add();
    }

    /// Whether some statement gives a coordinate as a function of time.
    fn has_solution(&self) -> bool {
        let mut heads =
            self.survey.heads.iter().flatten().filter_map(|head| self.scope.find(self.syntax, &head.identifier));
        heads.any(|found| self.syntax.role(found.name) == Some((Role::Coordinate, 0)))
    }

    /// The coordinates that stand in `angles`.
    fn turning(&self, angles: &[Expr]) -> Vec<Id> {
        let (syntax, symbols) = (&*self.syntax, self.syntax.graph().symbols_in(angles));
        let turns = |&name: &Id| syntax.scalar(name).is_some_and(|value| syntax.graph().mentions(value, &symbols));
        self.coordinates().filter(turns).collect()
    }

    /// The one among `names` whose subscript or whole name is `index`.
    fn indexed(&self, names: &[Id], index: &str) -> Option<Id> {
        let named = self.scope.plain(self.syntax, index, None).map(|(name, _)| name);
        let mut found = names.iter().copied().filter(|&name| {
            named == Some(name) || self.syntax.label(name).is_some_and(|label| Spelling::of(label).subscript == index)
        });
        found.next().filter(|_| found.next().is_none())
    }

    fn rate(&self, subscript: &str, angles: &[Expr]) -> Option<Form> {
        let mut names = self.turning(angles);
        names.extend(self.coordinates().filter(|&name| self.is_angle(name) && !self.turning(angles).contains(&name)));
        Some(Form::Use { name: self.indexed(&names, subscript)?, marks: 1 })
    }

    fn coordinates(&self) -> impl Iterator<Item = Id> {
        self.scope.own.iter().copied().filter(|&name| self.syntax.role(name) == Some((Role::Coordinate, 0)))
    }

    fn is_angle(&self, name: Id) -> bool {
        matches!(&*Spelling::of(self.syntax.label(name).unwrap_or_default()).stem, "theta" | "phi" | "varphi" | "psi")
    }

    /// The `v_1` of an impact or of a state: the rate of the one length with that index.
    fn velocity(&self, subscript: &str, angles: &[Expr]) -> Option<Form> {
        let is_length = |name: &Id| !self.is_angle(*name) && !self.turning(angles).contains(name);
        let lengths: Vec<_> = self.coordinates().filter(is_length).collect();
        Some(Form::Use { name: self.indexed(&lengths, subscript)?, marks: 1 })
    }

    /// The position along `axis` of the point called `point`, if it moves: `x_1`.
    fn position(&self, axis: char, point: &str) -> Option<Id> {
        let text = if point.is_empty() { axis.to_string() } else { format!("{axis}_{point}") };
        let (name, _) = self.scope.plain(self.syntax, &text, None)?;
        let value = self.syntax.scalar(name).filter(|_| !self.syntax.has_free_name(name))?;
        let rate = self.syntax.model.space.time_derivative(value);
        let is_position = !self.syntax.graph().mentions(value, &self.syntax.model.rates());
        (is_position && (rate != Expr::ZERO || self.syntax.role(name).is_none())).then_some(name)
    }

    /// A derivative of the position that a subscript such as `x`, `x1` or `1x` names.
    fn component(&self, subscript: &str, marks: u8) -> Option<Form> {
        let axis = subscript.chars().find(|c| "xyz".contains(*c))?;
        let point = subscript.strip_prefix(axis).or(subscript.strip_suffix(axis))?.trim_matches('_');
        Some(Form::Use { name: self.position(axis, point)?, marks })
    }

    /// The speed of a point that has at least two of x, y and z, all the writer's or all the model's.
    fn speed(&mut self, point: &str) -> Option<Form> {
        let names: Vec<_> = "xyz".chars().filter_map(|axis| self.position(axis, point)).collect();
        let is_own = |&name: &Id| self.syntax.role(name) == Some((Role::Coordinate, 0));
        if names.len() < 2 || names.iter().any(is_own) != names.iter().all(is_own) || point == "0" {
            return None;
        }
        let two = self.syntax.whole_number(2);
        let square = |name| {
            let rate = self.syntax.make(Form::Use { name, marks: 1 })?;
            self.syntax.make(Form::Power(rate, two))
        };
        let squares = names.into_iter().map(square).collect::<Option<_>>()?;
        Some(Form::Call(Function::Sqrt, self.syntax.make(Form::Sum(squares))?))
    }

    /// The angle that a subscript such as `2`, `θ`, `12` or `1-2` stands for.
    fn angle(&mut self, subscript: &str, angles: &[Expr]) -> Option<Id> {
        let (graph, mut names) = (self.syntax.graph(), self.turning(angles));
        if let Some(name) = self.indexed(&names, subscript).filter(|_| !subscript.is_empty()) {
            return self.syntax.make(Form::Use { name, marks: 0 });
        }
        names = self.coordinates().collect();
        let digits = subscript.chars().filter(|c| !"+-_".contains(*c));
        let names: Vec<_> = digits.map(|c| self.indexed(&names, &c.to_string())).collect::<Option<_>>()?;
        let values: Vec<_> = names.iter().filter_map(|&name| self.syntax.scalar(name)).collect();
        let symbols = graph.symbols_in(&values);
        if symbols.len() < 2 || symbols.len() != names.len() {
            return None;
        }
        // Where each angle is measured from the ground, it is their difference that matters.
        let slopes = |&angle: &Expr| graph.gradient(angle, &symbols).into_iter().map(|slope| graph.as_integer(slope));
        let has_sum = angles.iter().any(|angle| slopes(angle).all(|slope| slope == Some(1)));
        let has_difference = angles
            .iter()
            .any(|angle| matches!(slopes(angle).collect::<Vec<_>>()[..], [Some(a @ (1 | -1)), Some(b)] if a == -b));
        let has_difference = has_difference || values.len() == 2 && values.iter().all(|value| angles.contains(value));
        let is_difference = subscript.contains('-') || has_difference && !has_sum && !subscript.contains('+');
        let mut terms: Vec<_> =
            names.into_iter().filter_map(|name| self.syntax.make(Form::Use { name, marks: 0 })).collect();
        if is_difference {
            let last = terms.pop()?;
            terms.push(self.syntax.make(Form::Negative(last))?);
        }
        self.syntax.make(Form::Sum(terms))
    }
}
