//! What to compile of a model.

use qddot_model::{Diagnostic, Equations, Mode, Model};

use super::Extra;
use super::extra::find;

/// How [`Extra::Step`] integrates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The classical Runge–Kutta method, of fourth order.
    #[default]
    Rk4,
    /// Of first order: the velocities change, and then the coordinates move with the new ones.
    SemiImplicitEuler,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub with: Vec<Extra>,
    pub fold: bool,
    pub method: Method,
    /// Bodies and points, each once.
    pub frames: Vec<String>,
    /// Stops, and frictions that stick.
    pub closed: Vec<String>,
}

impl Options {
    /// The equations of the mode that is asked for, with the frames' matrices.
    pub fn equations(&self, model: &Model) -> Result<Equations, Diagnostic> {
        let model =
            self.frames.iter().try_fold(model.clone(), |model, name| model.with_frame("the option `frame`", name))?;
        let open = model.equations();
        let Some(first) = self.closed.first() else { return Ok(open) };
        let stops = open.stops.iter().map(|stop| stop.constraint.name.as_str());
        let names = stops.chain(open.frictions.iter().map(|friction| friction.name.as_str()));
        if names.clone().next().is_none() {
            let error = Diagnostic::new(format!("`{first}` cannot be closed: the model has no stop and no friction"));
            return Err(error.help("a stop is a constraint with `>=` or `<=`; one with `=` always holds"));
        }
        let mut mode = Mode::default();
        for name in &self.closed {
            match find("stop or friction", name, names.clone())? {
                index if index < open.stops.len() => mode.closed.push(index),
                index => mode.stuck.push(index - open.stops.len()),
            }
        }
        model.equations_in(&mode)
    }

    /// Whether `extra` is asked for, or is called by something that is.
    pub fn needs(&self, extra: Extra) -> bool {
        let caller = match extra {
            Extra::MassMatrix => Extra::Momenta,
            Extra::Jacobians | Extra::Step => Extra::StepJacobians,
            _ => extra,
        };
        self.with.contains(&extra) || self.with.contains(&caller)
    }
}
