//! From a formula's tree to its printed form: brackets, signs, and the places where a line may break.

use super::names::find_outer;
use super::numbers::{Digits, superscript};
use super::{Notation, Piece, Printer};
use crate::{BinaryFunction, Formula, Function, Rational};

/// A symbol with such a name would seem to be applied to the factor after it.
const OTHER_FUNCTIONS: [&str; 12] =
    ["min", "max", "norm", "dot", "cross", "diff", "dt", "ln", "sec", "csc", "cot", "sgn"];

/// How tightly printed text holds together.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(super) enum Binding {
    #[default]
    Sum,
    Slash,
    Product,
    Power,
    Atom,
}

/// What the brackets around printed text have to cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Height {
    #[default]
    Line,
    SmallFraction,
    Fraction,
}

#[derive(Debug, Default)]
pub(super) struct Printed {
    pub text: String,
    /// The offset and bracket depth of each place where a line may break.
    breaks: Vec<(usize, usize)>,
    binding: Binding,
    height: Height,
    /// How deep brackets nest inside.
    nesting: usize,
}

impl Printed {
    pub fn new(text: impl Into<String>, binding: Binding) -> Self {
        Self { text: text.into(), binding, ..Self::default() }
    }

    pub fn then(mut self, between: &str, next: Self) -> Self {
        self.text.push_str(between);
        self.breaks.extend(next.breaks.iter().map(|(offset, depth)| (offset + self.text.len(), *depth)));
        self.text.push_str(&next.text);
        Self { height: self.height.max(next.height), nesting: self.nesting.max(next.nesting), ..self }
    }

    pub fn bound(self, binding: Binding) -> Self {
        Self { binding, ..self }
    }

    /// The same, with no place for a line to break.
    pub fn unbroken(self) -> Self {
        Self { breaks: Vec::new(), ..self }
    }

    pub fn tall(self, height: Height) -> Self {
        Self { height, ..self }
    }

    pub fn between(mut self, open: &str, close: &str) -> Self {
        self.breaks.iter_mut().for_each(|(_, depth)| *depth += 1);
        Self::new(open, Binding::Atom).then("", self).then(close, Self::default())
    }

    pub fn into_pieces(self) -> Vec<Piece> {
        let starts = || [(0, 0)].into_iter().chain(self.breaks.iter().copied());
        let ends = starts().skip(1).map(|(offset, _)| offset).chain([self.text.len()]);
        starts().zip(ends).map(|((start, depth), end)| Piece { text: self.text[start..end].into(), depth }).collect()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Layout<'p> {
    pub printer: &'p Printer<'p>,
    notation: Notation,
    room: f64,
    decimals: bool,
    /// In an exponent, fractions are written with a slash.
    raised: bool,
}

impl<'p> Layout<'p> {
    pub fn new(printer: &'p Printer<'p>, room: f64) -> Self {
        Self { printer, notation: printer.notation, room, decimals: printer.decimals, raised: false }
    }

    pub fn whole(self, formula: &Formula) -> Printed {
        self.print(formula, true)
    }

    pub fn is_latex(self) -> bool {
        self.notation == Notation::Latex
    }

    pub fn is_code(self) -> bool {
        matches!(self.notation, Notation::Text | Notation::Sympy)
    }

    pub fn fits(self, printed: &Printed) -> bool {
        self.room.is_infinite() || self.notation.width(&printed.text) <= self.room
    }

    /// `open_ended` says that nothing follows which could be mistaken for more of a function's argument.
    fn print(self, formula: &Formula, open_ended: bool) -> Printed {
        match formula {
            Formula::Number(value) => self.number(value),
            Formula::Pi => Printed::new(["pi", "π", r"\pi", "sp.pi"][self.notation as usize], Binding::Atom),
            Formula::Symbol(symbol) => Printed::new(self.printer.symbol(*symbol), Binding::Atom),
            Formula::Negative(_) => self.sum(std::slice::from_ref(formula)),
            Formula::Sum(terms) => self.sum(terms),
            Formula::Product(factors) => self.product(factors, open_ended),
            Formula::Quotient(above, below) => self.quotient(above, below, open_ended),
            Formula::Power(base, exponent) => self.power(base, exponent, open_ended),
            Formula::Call(function, argument) => self.call(*function, argument, None, open_ended),
            Formula::Apply(partial, arguments) => self.applied(partial, arguments),
            Formula::Call2(function, a, b) => {
                let name = match (self.notation, function) {
                    (Notation::Latex, BinaryFunction::Atan2) => r"\mathrm{atan2}".into(),
                    (Notation::Sympy, BinaryFunction::Min) => "sp.Min".into(),
                    (Notation::Sympy, BinaryFunction::Max) => "sp.Max".into(),
                    _ => self.function_name(function.name()),
                };
                Printed::new(name, Binding::Atom).then("", self.bracket(self.whole(a).then(", ", self.whole(b)), false))
            }
        }
    }

    /// In LaTeX, square brackets and parentheses may `alternate` from the inside out.
    pub fn bracket(self, inside: Printed, alternate: bool) -> Printed {
        let size = match inside.height {
            _ if !self.is_latex() => None,
            Height::Fraction => Some("bigg"),
            Height::Line if inside.nesting == 0 => None,
            _ => Some("big"),
        };
        let (open, close) =
            if self.is_latex() && alternate && inside.nesting % 2 == 1 { ("[", "]") } else { ("(", ")") };
        let nesting = inside.nesting + 1;
        let enclosed = match size {
            Some(size) => inside.between(&format!(r"\{size}l{open}"), &format!(r"\{size}r{close}")),
            None => inside.between(open, close),
        };
        Printed { nesting, ..enclosed }
    }

    fn at_least(self, binding: Binding, printed: Printed) -> Printed {
        if printed.binding < binding { self.bracket(printed, true) } else { printed }
    }

    fn sum(self, terms: &[Formula]) -> Printed {
        let minus = if self.notation == Notation::Unicode { "−" } else { "-" };
        let mut signed = Vec::new();
        flatten(terms, &mut signed);
        let mut sum = Printed::default();
        for (negative, term) in signed {
            let sign = match (sum.text.is_empty(), negative) {
                (true, _) => if negative { minus } else { "" }.to_owned(),
                (false, _) => {
                    sum.breaks.push((sum.text.len(), 0));
                    format!(" {} ", if negative { minus } else { "+" })
                }
            };
            sum = sum.then(&sign, self.at_least(Binding::Slash, self.whole(term)));
        }
        if sum.text.is_empty() { Printed::new("0", Binding::Atom) } else { sum }
    }

    fn number(self, value: &Rational) -> Printed {
        let number = Digits::of(self.printer.graph, value, self.decimals && !self.raised);
        let top = self.decimal(&number);
        let Some(bottom) = &number.divisor else { return top };
        let glyph = ["1/2½", "1/3⅓", "2/3⅔", "1/4¼", "3/4¾"]
            .iter()
            .find_map(|known| known.strip_prefix(&format!("{}/{bottom}", top.text)).filter(|_| bottom.len() == 1));
        match self.notation {
            Notation::Unicode if let Some(glyph) = glyph.filter(|_| !self.raised) => {
                Printed::new(glyph, Binding::Product)
            }
            Notation::Latex if !self.raised => {
                let fraction = Printed::new(format!(r"\tfrac{{{}}}{{{bottom}}}", top.text), Binding::Product);
                Printed { height: Height::SmallFraction, ..fraction }
            }
            Notation::Sympy if number.is_whole() => {
                Printed::new(format!("sp.Rational({}, {bottom})", top.text), Binding::Atom)
            }
            _ => Printed::new(format!("{}/{bottom}", top.text), Binding::Slash),
        }
    }

    /// A number without its divisor.
    fn decimal(self, number: &Digits) -> Printed {
        let Digits { digits, exponent, .. } = number;
        let plain = if *exponent == 0 { digits.clone() } else { format!("{digits}e{exponent}") };
        match self.notation {
            Notation::Sympy if !number.is_whole() => Printed::new(format!("sp.Rational(\"{plain}\")"), Binding::Atom),
            Notation::Latex if *exponent != 0 => {
                let factor = if digits == "1" { String::new() } else { format!(r"{digits} \times ") };
                Printed::new(format!("{factor}10^{{{exponent}}}"), Binding::Product)
            }
            _ => Printed::new(plain, Binding::Atom),
        }
    }

    fn product(mut self, factors: &[Formula], open_ended: bool) -> Printed {
        self.decimals &= !matches!(factors, [_, Formula::Pi]);
        match factors {
            [] => Printed::new("1", Binding::Atom),
            [only] => self.print(only, open_ended),
            [Formula::Number(one), rest @ ..] if one.is_one() => self.product(rest, open_ended),
            [Formula::Number(value), rest @ ..] if self.is_code() && !rest.iter().all(is_numeric) => {
                // Code reads best with the divisor last: `m*v^2/2`.
                let number = Digits::of(self.printer.graph, value, self.decimals);
                let top = Some(self.decimal(&number)).filter(|top| top.text != "1");
                let product = self.factors(top, rest, open_ended);
                match number.divisor {
                    Some(bottom) => product.then("/", Printed::new(bottom, Binding::Atom)).bound(Binding::Slash),
                    None => product,
                }
            }
            _ => self.factors(None, factors, open_ended),
        }
    }

    fn factors(self, mut product: Option<Printed>, factors: &[Formula], open_ended: bool) -> Printed {
        for (place, factor) in factors.iter().enumerate() {
            let open_ended = match &factors[place + 1..] {
                [next, ..] if self.is_latex() => self.ends_an_argument(next),
                rest => open_ended && rest.iter().all(|next| self.ends_an_argument(next)),
            };
            let printed = self.print(factor, open_ended);
            let needed = if self.is_code() && product.is_none() { Binding::Slash } else { Binding::Product };
            let printed = self.at_least(needed, printed);
            product = Some(match product {
                None => printed,
                Some(before) => {
                    let sign = self.times(factors[..place].last(), factor, &printed.text);
                    before.then(sign, printed)
                }
            });
        }
        product.unwrap_or_default().bound(Binding::Product)
    }

    /// Whether a reader sees that `next` is no part of the argument in `sin θ next`.
    fn ends_an_argument(self, next: &Formula) -> bool {
        match base_of(next) {
            Formula::Call(function, _) => is_circular(*function),
            Formula::Symbol(symbol) if self.is_latex() => self.printer.symbol(*symbol) != "t",
            _ => false,
        }
    }

    fn times(self, before: Option<&Formula>, factor: &Formula, printed: &str) -> &'static str {
        let symbol = |formula: &Formula| match base_of(formula) {
            Formula::Symbol(symbol) => self.printer.symbol(*symbol),
            _ => String::new(),
        };
        let previous = before.map(symbol).unwrap_or_default();
        let could_be_called = |name: &str| Function::named(name).is_some() || OTHER_FUNCTIONS.contains(&name);
        let needs_sign = matches!(base_of(factor), Formula::Number(_))
            || matches!((before, factor), (Some(Formula::Number(_)), Formula::Quotient(..)))
            || could_be_called(previous.trim_start_matches(r"\mathrm{").trim_end_matches('}'));
        let is_word = |latex: &str| latex[..find_outer(latex, &['_']).unwrap_or(latex.len())].contains(r"\mathrm");
        let is_operator = matches!(base_of(factor), Formula::Call(function, _) if is_circular(*function));
        match self.notation {
            Notation::Text | Notation::Sympy => "*",
            Notation::Unicode if needs_sign => "·",
            Notation::Unicode => " ",
            Notation::Latex if needs_sign => r" \cdot ",
            Notation::Latex if is_operator => " ",
            Notation::Latex => {
                let after_call =
                    matches!(before.map(base_of), Some(Formula::Call(..) | Formula::Call2(..) | Formula::Apply(..)));
                let is_apart =
                    printed.starts_with(r"\mathrm") || printed.starts_with(r"\mathbf") || is_word(&symbol(factor));
                if after_call || is_apart || previous.contains(r"\mathrm") { r" \, " } else { " " }
            }
        }
    }

    fn quotient(self, above: &Formula, below: &Formula, open_ended: bool) -> Printed {
        if let Some(joined) = with_cotangent(above, below).filter(|_| !self.is_code()) {
            return self.print(&joined, open_ended);
        }
        if let Some((above, below)) = self.without_inner_fraction(above, below) {
            return self.quotient(&above, &below, open_ended);
        }
        let stacks = self.is_latex() && !self.raised;
        let (top, bottom) = (self.print(above, stacks), self.print(below, stacks));
        if !stacks || !self.fits(&bottom) {
            let top = self.exact_in_python(top, is_numeric(above) && is_numeric(below));
            let top = self.at_least(if stacks { Binding::Atom } else { Binding::Slash }, top);
            let mut bottom = self.at_least(Binding::Power, bottom);
            // A break in the numerator is easier to follow.
            bottom.breaks.iter_mut().for_each(|(_, depth)| *depth += 2);
            return top.then("/", bottom).bound(Binding::Slash);
        }
        let fraction = |top: &str| Printed {
            height: Height::Fraction,
            ..Printed::new(format!(r"\frac{{{top}}}{{{}}}", bottom.text), Binding::Product)
        };
        if self.fits(&top) {
            fraction(&top.text)
        } else {
            fraction("1").then(" ", self.at_least(Binding::Product, top))
        }
    }

    /// (½ a)/b as a/(2 b).
    fn without_inner_fraction(self, above: &Formula, below: &Formula) -> Option<(Formula, Formula)> {
        let (mut top, mut bottom) = (above.factors(), below.factors());
        let Some(Formula::Number(value)) = top.first_mut() else { return None };
        let mut divisor: Rational = Digits::of(self.printer.graph, value, self.decimals).divisor?.parse().ok()?;
        *value *= &divisor;
        if let Some(Formula::Number(other)) = bottom.first() {
            divisor *= other;
            bottom.remove(0);
        }
        bottom.insert(0, Formula::Number(divisor));
        Some((Formula::Product(top), Formula::Product(bottom)))
    }

    /// Python's own arithmetic on integers would give a float.
    fn exact_in_python(self, printed: Printed, numeric: bool) -> Printed {
        if self.notation == Notation::Sympy && numeric { printed.between("sp.S(", ")") } else { printed }
    }

    fn power(self, base: &Formula, exponent: &Formula, open_ended: bool) -> Printed {
        let is_cotangent = !self.is_code()
            && matches!((base, exponent), (Formula::Call(Function::Tan, _), Formula::Negative(n)) if matches!(&**n, Formula::Number(n) if n.is_int()));
        if let (true, Formula::Call(_, angle), Formula::Negative(power)) = (is_cotangent, base, exponent) {
            let power = self.whole(power).text;
            let script = if self.is_latex() { format!("^{{{power}}}") } else { superscript(&power) };
            let bare = open_ended && self.needs_no_brackets(angle);
            return self.named_call("cot", Some(&*script).filter(|_| power != "1"), self.whole(angle), bare);
        }
        let raised = Self { raised: true, ..self }.print(exponent, false);
        let is_whole = raised.text.bytes().all(|byte| byte.is_ascii_digit());
        let script = match self.notation {
            Notation::Latex if raised.text.len() == 1 => format!("^{}", raised.text),
            Notation::Latex => format!("^{{{}}}", raised.text),
            Notation::Unicode if is_whole => superscript(&raised.text),
            Notation::Sympy => format!("**{}", self.at_least(Binding::Power, raised).text),
            _ => format!("^{}", self.at_least(Binding::Atom, raised).text),
        };
        if let Formula::Call(function, argument) = base
            && is_circular(*function)
            && is_whole
            && !self.is_code()
        {
            return self.call(*function, argument, Some(&script), open_ended);
        }
        let mut printed = self.exact_in_python(self.print(base, false), is_numeric(base) && is_numeric(exponent));
        if self.is_latex() && matches!(base, Formula::Symbol(_)) && find_outer(&printed.text, &['^', '\'']).is_some() {
            printed.binding = Binding::Power;
        }
        self.at_least(Binding::Atom, printed).then(&script, Printed::default()).bound(Binding::Power)
    }
}

/// The terms of nested sums, each with whether it is subtracted.
fn flatten<'f>(terms: &'f [Formula], signed: &mut Vec<(bool, &'f Formula)>) {
    for mut term in terms {
        let mut negative = false;
        while let Formula::Negative(inner) = term {
            (negative, term) = (!negative, inner);
        }
        match term {
            Formula::Sum(inner) if !negative => flatten(inner, signed),
            _ => signed.push((negative, term)),
        }
    }
}

/// The quotient with cosⁿ α / sinⁿ α as the power −n of tan α, which is printed as cotⁿ α and never evaluated.
fn with_cotangent(above: &Formula, below: &Formula) -> Option<Formula> {
    let (mut top, mut bottom) = (above.factors(), below.factors());
    let (cosine, sine, cotangent) = top.iter().enumerate().find_map(|(cosine, factor)| {
        let Formula::Call(Function::Cos, angle) = base_of(factor) else { return None };
        let call = |function| Box::new(Formula::Call(function, angle.clone()));
        let (power, wanted) = match factor {
            Formula::Power(_, n) if matches!(&**n, Formula::Number(n) if n.is_int()) => {
                (n.clone(), Formula::Power(call(Function::Sin), n.clone()))
            }
            Formula::Power(..) => return None,
            _ => (Box::new(Formula::Number(Rational::ONE)), *call(Function::Sin)),
        };
        let sine = bottom.iter().position(|factor| *factor == wanted)?;
        Some((cosine, sine, Formula::Power(call(Function::Tan), Box::new(Formula::Negative(power)))))
    })?;
    top[cosine] = cotangent;
    bottom.remove(sine);
    let top = Formula::Product(top);
    Some(if bottom.is_empty() { top } else { Formula::quotient(top, Formula::Product(bottom)) })
}

fn base_of(formula: &Formula) -> &Formula {
    if let Formula::Power(base, _) = formula { base } else { formula }
}

pub(super) fn is_circular(function: Function) -> bool {
    use Function::*;
    matches!(function, Sin | Cos | Tan | Sinh | Cosh | Tanh)
}

fn is_numeric(formula: &Formula) -> bool {
    match formula {
        Formula::Number(_) => true,
        Formula::Negative(a) => is_numeric(a),
        Formula::Sum(parts) | Formula::Product(parts) => parts.iter().all(is_numeric),
        Formula::Quotient(a, b) | Formula::Power(a, b) => is_numeric(a) && is_numeric(b),
        _ => false,
    }
}
