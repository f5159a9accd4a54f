//! The body of a function that only calls others. Its variables are arrays, which become a `State` for a call.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::types::type_name;
use super::{Printer, ident, index, number};
use crate::compile::{Call, Operand, Procedure};
use crate::emit::interface::{Function, Kind};

impl Printer<'_> {
    pub(super) fn procedure(&self, function: &Function, procedure: &Procedure) -> TokenStream {
        let statements = (0..procedure.calls.len()).map(|position| self.statement(procedure, position));
        let values =
            procedure.results.iter().zip(&function.pieces).map(|(&result, piece)| match (result, piece.kind) {
                (Operand::Columns(..), Kind::Matrix(rows, 0)) => {
                    let rows = index(rows);
                    quote!([[]; #rows])
                }
                (Operand::Columns(name, first), _) => {
                    let (name, first) = (ident(name), (first > 0).then(|| index(first)).into_iter());
                    quote!(core::array::from_fn(|i| core::array::from_fn(|j| #name[#(#first +)* j][i])))
                }
                (_, kind) => operand(result, kind),
            });
        let value = match function.structure.map(type_name) {
            Some(name) => {
                let fields = function.pieces.iter().map(|piece| ident(&piece.name));
                quote!(#name { #(#fields: #values),* })
            }
            None => quote!(#(#values)*),
        };
        quote! {
            let mut valid = T::all_finite([]);
            #(#statements)*
            Checked::new(#value, valid)
        }
    }

    fn statement(&self, procedure: &Procedure, position: usize) -> TokenStream {
        let (earlier, [call, later @ ..]) = procedure.calls.split_at(position) else { unreachable!("it is a call") };
        let called = self.interface.function(call.function).expect("it is defined");
        let is_derivative = call.function == "accelerations";
        let method = ident(if is_derivative { "derivative" } else { &called.identifier });
        let argument = |(&given, port)| match (given, Kind::of(port)) {
            (Operand::Variable(name @ ("state" | "inputs")), Kind::Named(..)) => ident(name).into_token_stream(),
            (_, Kind::Scalar) => operand(given, Kind::Scalar),
            (_, kind) => {
                let value = operand(given, kind);
                quote!(&#value)
            }
        };
        let arguments = call.arguments.iter().zip(&called.routine.arguments).map(argument);
        let conversion = is_derivative.then(|| quote!(.to_array()));
        let value = quote!(Self::noting(&mut valid, self.#method(#(#arguments),*)) #conversion);

        let assigns = |other: &Call| other.result == call.result;
        let mut read = later.iter().flat_map(|other| &other.arguments).chain(&procedure.results);
        let is_read = read.any(|operand| operand.variable() == Some(call.result));
        let (result, is_new) = (ident(call.result), !earlier.iter().any(assigns));
        if call.is_directional {
            let (count, Kind::Vector(length)) = (index(procedure.directions), called.pieces[0].kind) else {
                unreachable!("a change is a vector")
            };
            let length = index(length);
            let declaration = is_new.then(|| quote!(let mut #result = [[T::constant(0.0); #length]; #count];));
            let direction = (call.arguments.contains(&Operand::Direction))
                .then(|| quote!(let mut direction = [T::constant(0.0); #count]; direction[j] = T::constant(1.0);));
            return quote!(#declaration for j in 0..#count { #direction #result[j] = #value; });
        }
        let times = index(call.times);
        match (is_new, is_read) {
            _ if call.times > 1 => quote!(for _ in 0..#times { #result = #value; }),
            (_, false) => quote!(#value;),
            (true, _) if later.iter().any(assigns) => quote!(let mut #result = #value;),
            (true, _) => quote!(let #result = #value;),
            (false, _) => quote!(#result = #value;),
        }
    }

    /// What procedures take their calls' results through.
    pub(super) fn noting(&self) -> Option<TokenStream> {
        self.interface.functions.iter().any(|function| function.routine.procedure.is_some()).then(|| {
            quote! {
                #[doc = " The value of `result`. Where that is not valid, `valid` no longer is."]
                #[inline(always)]
                fn noting<V>(valid: &mut T::Mask, result: Checked<V, T::Mask>) -> V {
                    let (value, regular) = result.into_parts();
                    *valid = *valid & regular;
                    value
                }
            }
        })
    }
}

/// `given` as a value of the type `wanted`.
fn operand(given: Operand, wanted: Kind) -> TokenStream {
    let name = ident(given.variable().unwrap_or("direction"));
    match (given, wanted) {
        (Operand::Number(value), _) => {
            let value = number(value);
            quote!(T::constant(#value))
        }
        (Operand::Variable("state"), _) => quote!(state.to_array()),
        (Operand::Variable(_), Kind::Named(kind, _)) => {
            let kind = type_name(kind);
            quote!(#kind::from(#name))
        }
        (Operand::Field(_, field), _) => {
            let field = ident(field);
            quote!(#name.#field)
        }
        (Operand::Along(_), _) => quote!(#name[j]),
        _ => quote!(#name),
    }
}
