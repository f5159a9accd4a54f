//! A function that is a fixed list of calls, so that what it repeats is in the code only once.

/// What a call is given, or a procedure gives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Operand {
    Number(f64),
    /// An argument of the procedure, or the result of an earlier call.
    Variable(&'static str),
    /// One of the results in a variable that holds several.
    Field(&'static str, &'static str),
    /// What a variable holds for the present direction.
    Along(&'static str),
    /// The present direction, as a unit vector.
    Direction,
    /// The matrix whose columns are what a variable holds for each direction, from this one on.
    Columns(&'static str, usize),
}

impl Operand {
    pub fn variable(self) -> Option<&'static str> {
        match self {
            Self::Variable(name) | Self::Field(name, _) | Self::Along(name) | Self::Columns(name, _) => Some(name),
            Self::Number(_) | Self::Direction => None,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// A routine or a helper, never another procedure.
    pub function: &'static str,
    pub arguments: Vec<Operand>,
    /// The variable that takes the result. It may be among the arguments.
    pub result: &'static str,
    /// Whether the call is made for each direction, and its variable holds a result for each.
    pub is_directional: bool,
    /// How often it is made in a row.
    pub times: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Procedure {
    pub calls: Vec<Call>,
    /// One for each of the routine's results.
    pub results: Vec<Operand>,
    /// How many directions it differentiates along.
    pub directions: usize,
}

impl Procedure {
    /// How many times `call` runs its function.
    pub fn runs(&self, call: &Call) -> usize {
        call.times * if call.is_directional { self.directions } else { 1 }
    }
}
