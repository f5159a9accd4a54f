//! The way in: a model and options give equations that can be written, and a format gives their document.

use std::fmt;
use std::marker::PhantomData;

use qddot_algebra::{Spelling, Symbol};
use qddot_model::{Diagnostic, Equations, Friction, Mode, Model};

use crate::{Derivation, Figure, Form, Format, derivation};

/// A model's equations of motion, ready to be written in any format.
#[derive(Clone, Debug)]
pub struct Derived {
    model: Model,
    /// With its functions and kept definitions by name.
    equations: Equations,
    /// Those to give a program in their place, where it can take an iteration that no reader would want to see.
    for_programs: Option<Equations>,
    options: Derivation,
    /// The coordinates that Routh's method eliminates.
    cyclic: Vec<Symbol>,
    mode: Option<Mode>,
    draw: fn(&Equations) -> Option<Figure>,
}

impl Derived {
    /// It is an error to fold a parameter that has no value, or to have constraints that no values can meet.
    pub fn new(model: &Model, options: &Derivation) -> Result<Self, Diagnostic> {
        if options.use_energy && options.form != Form::Solved {
            return Err(Diagnostic::new("the option `use_energy` applies only to the solved form"));
        }
        let named = if options.fold { model.clone() } else { model.by_name() };
        let mut equations = if options.form == Form::Solved {
            named.equations_with_sliding_laws()
        } else {
            named.equations_for_all_modes()
        };
        // A size such as μ |λ| makes the equations nonlinear, and the model knows how to solve those.
        let is_loaded = |friction: &Friction| equations.graph().mentions(friction.force, &equations.multipliers());
        let mut for_programs = None;
        if options.form == Form::Solved && equations.frictions.iter().any(is_loaded) && equations.stops.is_empty() {
            for_programs = Some(named.equations());
            equations = named.equations_in_closed_form().unwrap_or(equations);
        }
        if options.fold {
            equations.bindings(true)?;
        }
        model.equations().manifold().check_solvable(options.fold)?;
        Ok(Self {
            model: model.clone(),
            equations,
            for_programs,
            options: *options,
            cyclic: Vec::new(),
            mode: None,
            draw: |_| None,
        })
    }

    /// The same, where a whole LaTeX document, or a worked solution in Markdown, opens with what `draw` gives.
    #[must_use]
    pub fn illustrated(self, draw: fn(&Equations) -> Option<Figure>) -> Self {
        Self { draw, ..self }
    }

    /// The drawing of the mechanism, if there is one.
    pub fn figure(&self) -> Option<Figure> {
        (self.draw)(&self.model.equations())
    }

    /// The same without these coordinates, whose momenta become constants. It is an error if one is not cyclic.
    pub fn reduce(mut self, coordinates: &[impl AsRef<str>]) -> Result<Self, Diagnostic> {
        let positions = self.equations.positions();
        let names: Vec<_> = positions.iter().map(|&symbol| self.equations.graph().name(symbol)).collect();
        for name in coordinates {
            self.cyclic.push(positions[find(&names, name.as_ref(), "coordinate")?]);
        }
        if !self.cyclic.is_empty() {
            self.equations.clone().reduced(&self.cyclic)?;
        }
        Ok(self)
    }

    /// The same, solved only for the mode in which these stops are closed and these frictions stick.
    pub fn closed(mut self, names: &[impl AsRef<str>]) -> Result<Self, Diagnostic> {
        if self.options.form != Form::Solved {
            let error = Diagnostic::new("the option `closed` applies only to the solved form");
            return Err(error.help("the other forms hold in every mode"));
        }
        let (stops, frictions) = (&self.equations.stops, &self.equations.frictions);
        let known =
            stops.iter().map(|stop| &stop.constraint.name).chain(frictions.iter().map(|friction| &friction.name));
        let (known, mut mode): (Vec<_>, _) = (known.cloned().collect(), Mode::default());
        for name in names {
            match find(&known, name.as_ref(), "stop or friction")? {
                index if index < stops.len() => mode.closed.push(index),
                index if frictions[index - stops.len()].is_in_an_input() => {
                    let message =
                        format!("`{}` is part of an input's law, which the equations do not hold", known[index]);
                    return Err(Diagnostic::new(message).help("write it under `[friction]`"));
                }
                index => mode.stuck.push(index - stops.len()),
            }
        }
        for indices in [&mut mode.closed, &mut mode.stuck] {
            indices.sort_unstable();
            indices.dedup();
        }
        self.mode = Some(mode);
        Ok(self)
    }

    /// Simplifies to fit the page of `format`. It fails if the form that was asked for does not exist: for equations that
    /// are singular at every state, a singular Legendre map, or an energy that is not conserved.
    pub fn render(&self, format: Format) -> Result<Document<'static>, Diagnostic> {
        let is_illustrated = format == Format::Standalone || format == Format::Markdown && self.options.steps;
        let figure = is_illustrated.then(|| self.figure()).flatten();
        let equations = self.for_programs.as_ref().filter(|_| format.is_for_programs()).unwrap_or(&self.equations);
        let text =
            derivation::text(&equations.clone(), format, &self.options, &self.cyclic, self.mode.as_ref(), figure)?;
        Ok(Document(text, PhantomData))
    }
}

/// The index of `name` among the `known` names of some `kind`.
fn find(known: &[String], name: &str, kind: &str) -> Result<usize, Diagnostic> {
    known.iter().position(|known| Spelling::of(known) == Spelling::of(name)).ok_or_else(|| {
        let all = if known.is_empty() { "it has none".into() } else { format!("it has {}", known.join(", ")) };
        let error = Diagnostic::new(format!("the model has no {kind} `{name}`"));
        error.suggest(name, known.iter().map(String::as_str), &all)
    })
}

/// A finished document. [`to_string`](ToString::to_string) gives its text.
#[derive(Clone, Debug)]
pub struct Document<'m>(String, PhantomData<&'m Model>);

impl<'m> Document<'m> {
    /// The equations of motion of `model`: [`Derived::new`], and then [`Derived::render`].
    pub fn derivation(model: &'m Model, format: Format, options: &Derivation) -> Result<Self, Diagnostic> {
        Derived::new(model, options)?.render(format)
    }
}

impl fmt::Display for Document<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
