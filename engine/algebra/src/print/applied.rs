//! Unspecified functions and their derivatives: U(r), U′(r), ∂f/∂x, and ∂₁f(0, y) where no argument has a name.

use super::Notation;
use super::layout::{Binding, Height, Layout, Printed};
use crate::{Formula, Partial};

impl Layout<'_> {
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
                Notation::Unicode => called(joined(&|i| format!("∂{}", script(i + 1, "₀₁₂₃₄₅₆₇₈₉")), "") + &name),
                Notation::Latex => called(joined(&|i| format!(r"\partial_{{{}}} ", i + 1), "") + &name),
                Notation::Sympy => {
                    let (by, count) = (joined(&|i| format!("_z[{i}]"), ", "), arguments.len());
                    let dummies = format!("sp.symbols(\"z:{count}\", cls=sp.Dummy)");
                    called(format!("(lambda _z: sp.Lambda(_z, sp.diff({name}(*_z), {by})))({dummies})"))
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
            _ => script(order, "⁰¹²³⁴⁵⁶⁷⁸⁹"),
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

/// `number` in the ten given `digits`.
pub(super) fn script(number: impl ToString, digits: &str) -> String {
    number.to_string().bytes().filter_map(|digit| digits.chars().nth(usize::from(digit - b'0'))).collect()
}
