//! The definitions of one module, and the writing of procedures that call them.

use qddot_algebra::Expr;
use rustc_hash::FxHashMap;

use super::definition::{Argument, Context, Definition};
use super::routine::interned;
use super::{Call, Operand, Port, Procedure};

/// Operands by the names of the arguments that they are for. Any other argument is given the variable of its own name.
pub(super) type Given<'a> = &'a [(&'static str, Operand)];

pub(super) struct Library<'a> {
    pub context: Context<'a>,
    /// What a user calls.
    pub routines: Vec<Definition>,
    /// What only procedures call. Those that none does are dropped.
    pub helpers: Vec<Definition>,
}

impl Library<'_> {
    pub fn find(&self, name: &str) -> Option<&Definition> {
        self.routines.iter().chain(&self.helpers).find(|definition| definition.name == name)
    }

    /// Adds `helper`, unless one of its name is there.
    pub fn offer(&mut self, helper: Definition) {
        if self.find(helper.name).is_none() {
            self.helpers.push(helper);
        }
    }

    pub fn drop_uncalled_helpers(&mut self) {
        let calls = self.routines.iter().flat_map(|routine| &routine.procedure).flat_map(|procedure| &procedure.calls);
        self.helpers.retain(|helper| calls.clone().any(|call| call.function == helper.name));
    }
}

/// A procedure as it is written. One that differentiates carries, beside each variable `x` that depends on the state or
/// the inputs, a variable `d_x` with its derivative along each direction.
pub(super) struct Writer<'l, 'a> {
    pub library: &'l mut Library<'a>,
    procedure: Procedure,
}

/// The variable that holds the derivatives of `variable`.
pub(super) fn change_of(variable: &str) -> &'static str {
    interned(&format!("d_{variable}"))
}

impl<'l, 'a> Writer<'l, 'a> {
    /// With no `directions`, it does not differentiate. Otherwise the last of them are those of the inputs.
    pub fn new(library: &'l mut Library<'a>, directions: usize) -> Self {
        Self { library, procedure: Procedure { directions, ..Procedure::default() } }
    }

    pub fn differentiates(&self) -> bool {
        self.procedure.directions > 0
    }

    /// The present direction as an argument, with its entries for the state and for the inputs.
    pub fn direction(&self) -> (Argument, Vec<Expr>, Vec<Expr>) {
        let context = self.library.context;
        let (argument, mut of_state) = context.declare(Port::array("direction", self.procedure.directions));
        let of_inputs = of_state.split_off(of_state.len() - context.model.inputs.len());
        (argument, of_state, of_inputs)
    }

    pub fn call(&mut self, result: &'static str, function: &'static str, given: Given) -> &mut Call {
        let definition = self.library.find(function).expect("a function is defined before it is called");
        let operand = |argument: Argument| match given.iter().find(|given| given.0 == argument.port.name) {
            Some(given) => given.1,
            None if argument.port.name == "direction" => Operand::Direction,
            None => Operand::Variable(argument.port.name),
        };
        let arguments = self.library.context.arguments(definition).into_iter().map(operand).collect();
        self.procedure.calls.push_mut(Call { function, arguments, result, is_directional: false, times: 1 })
    }

    /// Finds the derivatives of the variable `of`, by a call for each direction.
    pub fn call_along(&mut self, of: &'static str, function: &'static str, given: Given) {
        self.call(change_of(of), function, given).is_directional = true;
    }

    /// Calls a helper and, if the procedure differentiates, its derivative before it.
    pub fn apply(&mut self, result: &'static str, function: &'static str, given: Given) {
        if self.differentiates() {
            let is_carried = |name| self.procedure.calls.iter().any(|call| call.result == name);
            let changing: Vec<_> = (given.iter())
                .filter_map(|&(port, operand)| match operand {
                    Operand::Variable(name) if is_carried(change_of(name)) => Some((port, change_of(name))),
                    _ => None,
                })
                .collect();
            let name = interned(&format!("{function}_change"));
            if self.library.find(name).is_none() {
                let derivative = self.derivative(function, name, changing.iter().map(|pair| pair.0));
                self.library.offer(derivative);
            }
            let changes = changing.into_iter().map(|(port, variable)| (change_of(port), Operand::Along(variable)));
            self.call_along(result, name, &given.iter().copied().chain(changes).collect::<Vec<_>>());
        }
        self.call(result, function, given);
    }

    /// The derivative of `function` along a direction, which moves the inputs and its `changing` arguments.
    fn derivative(
        &self,
        function: &str,
        name: &'static str,
        changing: impl Iterator<Item = &'static str>,
    ) -> Definition {
        let (context, definition) = (self.library.context, self.library.find(function).expect("it is defined"));
        let (direction, _, of_inputs) = self.direction();
        let mut rates: FxHashMap<_, _> = context.model.inputs.iter().map(|input| input.symbol).zip(of_inputs).collect();
        let (own, mut arguments) = (context.arguments(definition), definition.arguments.clone());
        for argument in changing.filter_map(|port| own.iter().find(|argument| argument.port.name == port)) {
            let (change, entries) = context.declare(Port::array(change_of(argument.port.name), argument.symbols.len()));
            rates.extend(argument.symbols.iter().copied().zip(entries));
            arguments.push(change);
        }
        let rate = |symbol| rates.get(&symbol).copied().unwrap_or(Expr::ZERO);
        let values = context.graph().total_derivatives(&definition.values, rate);
        let summary = interned(&format!("The derivative of `{function}` along one direction."));
        Definition { arguments, ..Definition::helper(name, summary, values) }.taking(direction)
    }

    /// Adds `definition` to the routines, with these calls and `results`.
    pub fn finish(self, definition: Definition, results: &[Operand]) {
        let procedure = Some(Procedure { results: results.into(), ..self.procedure });
        self.library.routines.push(Definition { procedure, ..definition });
    }
}
