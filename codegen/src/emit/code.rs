//! A model's compiled functions, and the forms in which they can be written.

use std::path::PathBuf;

use qddot_algebra::Values;
use qddot_model::{Diagnostic, Equations};

use super::unit::{MARK, Unit};
use super::{CFiles, Precision, c, rust};
use crate::compile::Options;
use crate::{Compiled, Statistics};

/// A form in which code can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// One module.
    Rust,
    /// A `no_std` crate with its own copy of the runtime.
    RustCrate,
    /// A header and a source file.
    C,
}

/// What [`Generator::generate`](crate::Generator::generate) makes of a model. Every form of it is the same bytes on every run.
#[derive(Debug)]
pub struct Code {
    unit: Unit,
    warnings: Vec<Diagnostic>,
}

impl Code {
    /// Words that stand in the opening comment of every generated file, by which one is known to be safe to replace.
    pub const MARK: &'static str = MARK;

    pub(super) fn new(
        model: Equations,
        options: &Options,
        precision: Precision,
        single_file: bool,
    ) -> Result<Self, Diagnostic> {
        let compiled = Compiled::from_equations(&model, options)?;
        let (values, mut warnings) = match initial_values(&model) {
            Ok(values) => (values, Vec::new()),
            Err(warning) => (values_that_are_known(&model), warning.into_iter().collect()),
        };
        warnings.extend(pinned_warning(&model).filter(|_| !options.fold));
        if precision == Precision::Single {
            warnings.extend(Statistics::new(&model, &compiled).f32_warning());
        }
        Ok(Self { unit: Unit { model, compiled, values, precision, single_file }, warnings })
    }

    /// The paths and texts of the files for `target`, named after the model.
    pub fn files(&self, target: Target) -> Vec<(PathBuf, String)> {
        let stem = super::names::ascii(&self.unit.model.name).to_lowercase();
        match target {
            Target::Rust => vec![(format!("{stem}.rs").into(), self.rust())],
            Target::RustCrate => self.rust_crate(&stem, false),
            Target::C => {
                let CFiles { header, source } = self.c(Some(&format!("{stem}.h")));
                vec![(format!("{stem}.h").into(), header), (format!("{stem}.c").into(), source)]
            }
        }
    }

    /// A Rust module, which serves as a file of its own or through `include!`.
    pub fn rust(&self) -> String {
        rust::module(&self.unit)
    }

    /// The files of a `no_std` crate that holds the module and a copy of the runtime, by their paths in its folder.
    ///
    /// The crate is named after `folder_name`. With `own_workspace`, it stays out of any workspace around it.
    pub fn rust_crate(&self, folder_name: &str, own_workspace: bool) -> Vec<(PathBuf, String)> {
        rust::package::files(&self.unit, folder_name, own_workspace)
    }

    /// C99, whose names start with the stem of `header_name`.
    ///
    /// Without one, they start with the model's name, and the source holds the declarations itself.
    pub fn c(&self, header_name: Option<&str>) -> CFiles {
        c::files(&self.unit, header_name)
    }

    /// The same functions, to call in this process.
    pub fn compiled(&self) -> &Compiled {
        &self.unit.compiled
    }

    /// What the user should know before trusting the code.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The operation counts, and the error of `f32`.
    pub fn statistics(&self) -> Statistics {
        Statistics::new(&self.unit.model, &self.unit.compiled)
    }
}

fn pinned_warning(model: &Equations) -> Option<Diagnostic> {
    let names: Vec<_> = model.pinned_parameters().into_iter().map(|symbol| model.graph().name(symbol)).collect();
    let message =
        format!("the values of `{}` are folded in: a constraint is redundant only at those", names.join("`, `"));
    let warning = Diagnostic::new(message).help("to give them at run time, remove the redundant constraint");
    (!names.is_empty()).then(|| warning.into_warning())
}

/// The initial state on the constraints. The error holds a warning, unless all that is amiss is a missing default.
fn initial_values(model: &Equations) -> Result<Values, Option<Diagnostic>> {
    if model.parameters.iter().any(|parameter| parameter.value.is_none()) {
        return Err(None);
    }
    let warning = |cause: &str| Some(Diagnostic::new(format!("the code has no initial state: {cause}")).into_warning());
    let mut values = model.initial_values().map_err(|error| warning(error.message()))?;
    model.manifold().assemble(&mut values).map_err(|error| warning(&error.to_string()))?;
    Ok(values)
}

/// The defaults that parameters have, and the initial state if it needs no assembling.
fn values_that_are_known(model: &Equations) -> Values {
    let mut formulas: Vec<_> = model.parameters.iter().filter_map(|known| Some((known.symbol, known.value?))).collect();
    if model.constraints.is_empty() && model.speeds.is_empty() {
        formulas.extend(model.coordinates.iter().flat_map(|q| [(q.symbol, q.initial), (q.rate, q.initial_rate)]));
        formulas.extend(model.states.iter().map(|state| (state.symbol, state.initial)));
    }
    let mut values = Values::default();
    for (symbol, formula) in formulas {
        let written_out = model.with_constants(&model.with_ties(&[formula]));
        values[symbol] = model.graph().evaluate(&written_out, &values).map_or(f64::NAN, |found| found[0]);
    }
    values
}
