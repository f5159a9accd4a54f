//! A listing's statements and terms as Rust.

use proc_macro2::{Punct, Spacing, TokenStream};
use quote::quote;

use super::{Printer, constants_waiver, docs, ident, index, number};
use crate::emit::interface::Argument;
use crate::emit::listing::{Fusion, Leaf, Listing, Statement, Term, has_guard, leaves};

/// Prints the listing of one function.
pub(super) struct Body<'a> {
    pub(super) printer: &'a Printer<'a>,
    pub(super) listing: &'a Listing,
    /// The function's name, which its parts' names start with.
    pub(super) name: &'a str,
    /// How many accelerations it takes.
    pub(super) accelerations: usize,
}

/// The variables that leaves are read from, in the order in which functions take them.
const SOURCES: [&str; 7] = ["parameters", "p", "t", "state", "inputs", "accelerations", "carried"];

impl Body<'_> {
    /// Whether the function or one of its parts reads the variable `source`.
    pub(super) fn reads(&self, source: &str) -> bool {
        let in_parts = self.listing.parts.iter().flat_map(|part| leaves(part));
        in_parts.chain(self.listing.leaves()).any(|leaf| self.printer.interface.source(leaf) == Some(source))
    }

    /// Whether the statements end with a variable `regular`.
    pub(super) fn is_guarded(&self) -> bool {
        self.listing.parts.iter().chain([&self.listing.statements]).any(|part| has_guard(part))
    }

    pub(super) fn waiver(&self) -> TokenStream {
        waiver(&self.listing.leaves())
    }

    /// The function's statements, after the calls of its parts.
    pub(super) fn statements(&self) -> TokenStream {
        let mut tokens = shorthand(&self.listing.leaves());
        if self.reads("p") {
            tokens.extend(quote!(let p = &self.prepared;));
        }
        if !self.listing.parts.is_empty() {
            let slots = index(self.listing.slots);
            tokens.extend(quote!(let carried = &mut [T::constant(0.0); #slots];));
        }
        let mut guarded = false;
        for (place, part) in self.listing.parts.iter().enumerate() {
            let (name, arguments) = (self.part_name(place), self.part_sources(part).map(ident));
            let call = quote!(#name(#(#arguments),*));
            tokens.extend(if has_guard(part) { require(call, &mut guarded) } else { quote!(#call;) });
        }
        tokens.extend(self.listing.statements.iter().map(|statement| self.statement(statement, &mut guarded)));
        tokens
    }

    /// The functions that hold the earlier parts of a long listing.
    pub(super) fn parts(&self) -> Vec<TokenStream> {
        let part = |(place, part): (usize, &Vec<Statement>)| {
            let (name, leaves, mut guarded) = (self.part_name(place), leaves(part), false);
            let about = docs([format!("Part {} of `{}`.", place + 1, self.name)]);
            let (shorthand, waiver) = (shorthand(&leaves), waiver(&leaves));
            let arguments = self.part_sources(part).map(|source| self.declaration(source));
            let statements: TokenStream =
                part.iter().map(|statement| self.statement(statement, &mut guarded)).collect();
            let (returns, result) = if guarded { (quote!(-> T::Mask), quote!(regular)) } else { (quote!(), quote!()) };
            let lints = guarded.then(|| quote!(#[allow(clippy::let_and_return)]));
            quote! {
                #about
                #[inline(never)]
                #waiver
                #lints
                fn #name<T: Scalar>(#(#arguments),*) #returns { #shorthand #statements #result }
            }
        };
        self.listing.parts.iter().enumerate().map(part).collect()
    }

    fn part_name(&self, place: usize) -> proc_macro2::Ident {
        ident(&format!("{}_part_{}", self.name, place + 1))
    }

    fn part_sources(&self, part: &[Statement]) -> impl Iterator<Item = &'static str> {
        let read: Vec<_> = leaves(part).into_iter().filter_map(|leaf| self.printer.interface.source(leaf)).collect();
        SOURCES.into_iter().filter(move |source| *source == "carried" || read.contains(source))
    }

    /// An argument of a function, with its type.
    pub(super) fn declaration(&self, source: &str) -> TokenStream {
        let prepared = index(self.printer.interface.prepare.results.len());
        let (accelerations, slots) = (index(self.accelerations), index(self.listing.slots));
        let kind = match source.trim_start_matches('_') {
            "parameters" => quote!(&Parameters<T>),
            "p" => quote!(&[T; #prepared]),
            "t" => quote!(T),
            "state" => quote!(&State<T>),
            "inputs" if self.printer.interface.inputs.is_empty() => quote!(&Inputs),
            "inputs" => quote!(&Inputs<T>),
            "accelerations" => quote!(&[T; #accelerations]),
            _ => quote!(&mut [T; #slots]),
        };
        let name = ident(source);
        quote!(#name: #kind)
    }

    fn statement(&self, statement: &Statement, guarded: &mut bool) -> TokenStream {
        let variable = |id| ident(self.listing.name(id));
        let pattern = |id: Option<_>| id.map(variable).map_or(quote!(_), |name| quote!(#name));
        match statement {
            Statement::Let(id, term) => {
                let (name, term) = (variable(*id), self.term(term));
                quote!(let #name = #term;)
            }
            Statement::SinCos(angles) => {
                let (sines, cosines) = (angles.iter().map(|a| pattern(a.1)), angles.iter().map(|a| pattern(a.2)));
                if let [(angle, ..)] = &angles[..] {
                    let angle = self.operand(angle, Term::ATOM);
                    return quote!(let (#(#sines)*, #(#cosines)*) = #angle.sin_cos(););
                }
                let angles = angles.iter().map(|(angle, ..)| self.term(angle));
                quote!(let ([#(#sines),*], [#(#cosines),*]) = T::sin_cos_each([#(#angles),*]);)
            }
            Statement::Guard(pivot, threshold) => require(self.method(pivot, "exceeds_in_size", [threshold]), guarded),
            Statement::Carry(slot, id) => {
                let (slot, name) = (index(*slot), variable(*id));
                quote!(carried[#slot] = #name;)
            }
        }
    }

    pub(super) fn term(&self, term: &Term) -> TokenStream {
        match term {
            Term::Leaf(leaf) => self.leaf(*leaf),
            Term::Neg(inner) => {
                let inner = self.operand(inner, Term::PRODUCT);
                quote!(-#inner)
            }
            Term::Binary(operator, operands) => {
                let (precedence, sign) = (operator.precedence(), Punct::new(operator.symbol(), Spacing::Alone));
                let (left, right) =
                    (self.operand(&operands[0], precedence), self.operand(&operands[1], precedence + 1));
                quote!(#left #sign #right)
            }
            Term::Fused(fusion, operands) => {
                let [a, b, c] = &**operands;
                match fusion {
                    Fusion::Added => self.method(c, "add_product", [a, b]),
                    Fusion::Subtracted => self.method(c, "sub_product", [a, b]),
                    Fusion::Reduced => self.method(a, "mul_sub", [b, c]),
                }
            }
            Term::Call(function, operands) => {
                let renamed = [("log", "ln"), ("min", "lesser"), ("max", "greater"), ("pow", "powf")];
                let method = renamed.iter().find(|pair| pair.0 == *function).map_or(*function, |pair| pair.1);
                self.method(&operands[0], method, &operands[1..])
            }
        }
    }

    fn method<'t>(&self, receiver: &Term, method: &str, arguments: impl IntoIterator<Item = &'t Term>) -> TokenStream {
        let (receiver, method) = (self.operand(receiver, Term::ATOM), ident(method));
        let arguments = arguments.into_iter().map(|argument| self.term(argument));
        quote!(#receiver.#method(#(#arguments),*))
    }

    fn operand(&self, term: &Term, precedence: u8) -> TokenStream {
        let tokens = self.term(term);
        if term.precedence() < precedence { quote!((#tokens)) } else { tokens }
    }

    fn leaf(&self, leaf: Leaf) -> TokenStream {
        let interface = &self.printer.interface;
        let source = self.printer.interface.source(leaf).map(ident);
        let field = |entry: &crate::emit::interface::Entry| {
            let field = ident(&entry.identifier);
            quote!(#source.#field)
        };
        let element = |place| {
            let place = index(place);
            quote!(#source[#place])
        };
        match leaf {
            Leaf::Tolerance(1.0) => quote!(c(T::TOLERANCE)),
            Leaf::Number(value) | Leaf::Tolerance(value) => {
                let (value, tolerance) = (number(value), matches!(leaf, Leaf::Tolerance(_)));
                if tolerance { quote!(c(#value * T::TOLERANCE)) } else { quote!(c(#value)) }
            }
            Leaf::Variable(id) => quote::ToTokens::into_token_stream(ident(self.listing.name(id))),
            Leaf::Parameter(place) => field(&interface.parameters[place]),
            Leaf::Prepared(place) | Leaf::Carried(place) => element(place),
            Leaf::Input(index) => match interface.argument(index) {
                Argument::Time => quote!(t),
                Argument::State(place) => field(&interface.state[place]),
                Argument::Input(place) => field(&interface.inputs[place]),
                Argument::Acceleration(place) => element(place),
            },
        }
    }
}

/// Adds a condition to the variable `regular`, which the first condition declares.
fn require(condition: TokenStream, guarded: &mut bool) -> TokenStream {
    if std::mem::replace(guarded, true) {
        quote!(let regular = regular & #condition;)
    } else {
        quote!(let regular = #condition;)
    }
}

fn numbers(leaves: &[Leaf]) -> impl Iterator<Item = f64> {
    leaves
        .iter()
        .filter_map(|leaf| if let Leaf::Number(value) | Leaf::Tolerance(value) = *leaf { Some(value) } else { None })
}

fn shorthand(leaves: &[Leaf]) -> TokenStream {
    numbers(leaves).next().map(|_| quote!(let c = T::constant;)).unwrap_or_default()
}

fn waiver(leaves: &[Leaf]) -> TokenStream {
    constants_waiver(numbers(leaves))
}
