//! Functions and their arguments: sin θ, √x, U′(r), ∂f/∂x, and ∂₁f(0, y) where no argument has a name.

use super::Notation;
use super::layout::{Binding, Height, Layout, Printed, is_circular};
use super::numbers::{subscript, superscript};
use crate::{Formula, Function, Partial, Rational};

impl Layout<'_> {
    pub(super) fn function_name(self, name: &str) -> String {
        match (self.printer.notation, name) {
            (Notation::Latex, "asin" | "acos" | "atan") => format!(r"\arc{}", &name[1..]),
            (Notation::Latex, "log") => r"\ln".into(),
            (Notation::Latex, "sign") => r"\mathrm{sign}".into(),
            (Notation::Latex, _) => format!(r"\{name}"),
            (Notation::Sympy, "abs") => "sp.Abs".into(),
            (Notation::Sympy, _) => format!("sp.{name}"),
            _ => name.into(),
        }
    }

    pub(super) fn call(
        self,
        function: Function,
        argument: &Formula,
        script: Option<&str>,
        open_ended: bool,
    ) -> Printed {
        let inside = self.whole(argument);
        match function {
            Function::Sqrt if self.is_latex() && self.fits(&inside) => {
                inside.between(r"\sqrt{", "}").unbroken().bound(Binding::Power)
            }
            Function::Sqrt if self.is_latex() => {
                self.bracket(inside, true).then("^{1/2}", Printed::default()).bound(Binding::Power)
            }
            Function::Abs if self.is_latex() => inside.between(r"\lvert ", r" \rvert"),
            _ => {
                let bare = open_ended && is_circular(function) && self.needs_no_brackets(argument);
                self.named_call(function.name(), script, inside, bare)
            }
        }
    }

    pub(super) fn named_call(self, name: &str, script: Option<&str>, inside: Printed, bare: bool) -> Printed {
        let name = self.function_name(name) + script.unwrap_or("");
        if bare {
            let gap = if inside.text.starts_with('\\') { "" } else { " " };
            return Printed::new(name, Binding::Product).then(gap, inside);
        }
        let binding = if script.is_some() { Binding::Power } else { Binding::Atom };
        // An argument counts as two brackets deep, as it is the worst place for a break.
        Printed::new(name, binding).then("", self.bracket(inside.between("", ""), false))
    }

    /// As in `sin θ` and `sin 2θ`.
    pub(super) fn needs_no_brackets(self, argument: &Formula) -> bool {
        // With a symbol called `sin`, `sin θ` would be a product.
        let is_namesake = |name: &str| Function::named(name).is_some_and(is_circular);
        match argument {
            _ if self.is_code()
                || *self.printer.has_namesake.get_or_init(|| self.printer.graph.has_name(is_namesake)) =>
            {
                false
            }
            Formula::Symbol(symbol) => {
                let info = self.printer.graph.info(*symbol);
                let is_short = match self.printer.notation {
                    Notation::Latex => !self.printer.symbol(*symbol).starts_with(r"\mathrm"),
                    _ => self.printer.symbol(*symbol).chars().filter(|c| c.is_alphabetic()).count() == 1,
                };
                info.primes == 0 && is_short
            }
            Formula::Product(factors) if self.is_latex() => matches!(&factors[..],
                [Formula::Number(multiple), angle @ Formula::Symbol(_)]
                    if multiple.is_int() && *multiple < Rational::from(100) && self.needs_no_brackets(angle)),
            _ => false,
        }
    }

    pub(super) fn applied(self, partial: &Partial, arguments: &[Formula]) -> Printed {
        let (notation, name) = (self.printer.notation, self.printer.symbol(partial.function));
        let list = || arguments.iter().map(|argument| self.whole(argument)).reduce(|all, one| all.then(", ", one));
        let called = |head: String| {
            let inside = list().unwrap_or_default().between("", "");
            Printed::new(head, Binding::Atom).then("", self.bracket(inside, false))
        };
        let by: Vec<_> = partial.differentiations().collect();
        if by.is_empty() || arguments.len() == 1 && notation != Notation::Sympy {
            let has_script = self.is_latex() && super::names::find_outer(&name, &['^']).is_some() && !by.is_empty();
            return called(if has_script { format!("{{{name}}}") } else { name } + &"'".repeat(by.len()));
        }
        let is_named = |(index, argument): (usize, &Formula)| {
            matches!(argument, Formula::Symbol(_)) && !arguments[..index].contains(argument)
        };
        let joined = |each: &dyn Fn(usize) -> String, between: &str| {
            by.iter().map(|&index| each(index)).collect::<Vec<_>>().join(between)
        };
        if !arguments.iter().enumerate().all(is_named) {
            return match notation {
                Notation::Text => called(format!("diff({name}, {})", joined(&|i| (i + 1).to_string(), ", "))),
                Notation::Unicode => called(joined(&|i| format!("∂{}", subscript(i + 1)), "") + &name),
                Notation::Latex => called(joined(&|i| format!(r"\partial_{{{}}} ", i + 1), "") + &name),
                Notation::Sympy => {
                    let (by, count) = (joined(&|i| format!("_z[{i}]"), ", "), arguments.len());
                    let dummies = format!("sp.symbols(\"z:{count}\", cls=sp.Dummy)");
                    called(format!("(lambda *_a, _z={dummies}: sp.Subs(sp.diff({name}(*_z), {by}), _z, _a).doit())"))
                }
            };
        }
        let variable = |index: usize| self.whole(&arguments[index]).text;
        if self.is_code() {
            let diff = if notation == Notation::Sympy { "sp.diff" } else { "diff" };
            return Printed::new(format!("{diff}({}, {})", called(name).text, joined(&variable, ", ")), Binding::Atom);
        }
        let graph = self.printer.graph;
        let is_usual = arguments.iter().map(|a| a.to_expr(graph)).eq(graph.info(partial.function).arguments);
        let function = if is_usual { name } else { called(name).text };
        let power = |order: usize| match order {
            1 => String::new(),
            _ if self.is_latex() => format!("^{{{order}}}"),
            _ => superscript(order),
        };
        let (sign, gap) = if self.is_latex() { (r"\partial", " ") } else { ("∂", "") };
        let orders = partial.orders.iter().enumerate().filter(|(_, order)| **order > 0);
        let below: Vec<_> =
            orders.map(|(index, &order)| format!("{sign}{gap}{}{}", variable(index), power(order.into()))).collect();
        let above = format!("{sign}{}{gap}{function}", power(by.len()));
        if self.is_latex() {
            let fraction = format!(r"\frac{{{above}}}{{{}}}", below.join(r" \, "));
            Printed::new(fraction, Binding::Product).tall(Height::Fraction)
        } else {
            Printed::new(format!("{above}/{}", below.concat()), Binding::Slash)
        }
    }
}
