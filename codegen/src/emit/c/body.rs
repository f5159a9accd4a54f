//! A listing's statements and terms as C.

use qddot_runtime::Scalar;

use super::Printer;
use crate::emit::Precision;
use crate::emit::interface::Argument;
use crate::emit::listing::{Fusion, Leaf, Listing, Statement, Term, has_guard, leaves};

/// Prints the listing of one function.
pub(super) struct Body<'a> {
    printer: &'a Printer<'a>,
    listing: &'a Listing,
    name: &'a str,
}

/// The variables that leaves are read from, in the order in which parts take them.
const SOURCES: [&str; 6] = ["parameters", "p", "t", "state", "inputs", "accelerations"];

impl<'a> Body<'a> {
    pub(super) fn new(printer: &'a Printer<'a>, listing: &'a Listing, name: &'a str) -> Self {
        Self { printer, listing, name }
    }

    /// The inside of a function with these `arguments`, up to where its results are in their `targets`.
    pub(super) fn statements(&self, arguments: &[&str], targets: &[String]) -> String {
        let (listing, real) = (self.listing, self.printer.real());
        let all_leaves = listing.parts.iter().flat_map(|part| leaves(part)).chain(listing.leaves());
        let read: Vec<_> = all_leaves.filter_map(|leaf| self.source(leaf)).collect();
        let unread = arguments.iter().filter(|&&name| !read.contains(&if name == "model" { "p" } else { name }));
        let mut lines: Vec<_> = unread.map(|name| format!("(void){name};")).collect();
        lines.extend(read.contains(&"p").then(|| format!("const {real} *const p = model->prepared;")));
        lines.extend((self.name != "prepare").then(|| "bool regular = true;".to_owned()));
        lines.extend((!listing.parts.is_empty()).then(|| format!("{real} carried[{}];", listing.slots.max(1))));
        for (place, part) in listing.parts.iter().enumerate() {
            let call =
                format!("{}({}carried);", self.part_name(place), self.part_sources(part, |name| format!("{name}, ")));
            lines.push(if has_guard(part) { format!("regular &= {call}") } else { call });
        }
        lines.extend(listing.statements.iter().flat_map(|statement| self.statement(statement)));
        lines.extend(listing.finite.iter().map(|term| format!("regular &= is_finite({});", self.term(term))));
        lines.extend(
            targets.iter().zip(&listing.results).map(|(target, term)| format!("{target} = {};", self.term(term))),
        );
        indented(lines)
    }

    /// The functions that hold the earlier parts of a long listing.
    pub(super) fn parts(&self) -> String {
        let (prefix, real) = (&self.printer.prefix, self.printer.real());
        let part = |(place, part): (usize, &Vec<Statement>)| {
            let arguments = self.part_sources(part, |name| match name {
                "parameters" => format!("const {prefix}_parameters *parameters, "),
                "t" => format!("{real} t, "),
                _ => format!("const {real} *{name}, "),
            });
            let mut lines: Vec<_> = part.iter().flat_map(|statement| self.statement(statement)).collect();
            if has_guard(part) {
                lines = [vec!["bool regular = true;".into()], lines, vec!["return regular;".into()]].concat();
            }
            let (returns, name) = (if has_guard(part) { "bool" } else { "void" }, self.part_name(place));
            format!(
                "QDDOT_APART static {returns} {name}({arguments}{real} *QDDOT_RESTRICT carried) {{\n{}}}\n\n",
                indented(lines)
            )
        };
        self.listing.parts.iter().enumerate().map(part).collect()
    }

    /// Variables are in lower case, so none can hide a name with a capital.
    fn part_name(&self, place: usize) -> String {
        format!("Part{}_of_{}", place + 1, self.name)
    }

    fn part_sources(&self, part: &[Statement], print: impl Fn(&str) -> String) -> String {
        let read: Vec<_> = leaves(part).into_iter().filter_map(|leaf| self.source(leaf)).collect();
        SOURCES.into_iter().filter(|source| read.contains(source)).map(print).collect()
    }

    fn source(&self, leaf: Leaf) -> Option<&'static str> {
        self.printer.interface.source(leaf)
    }

    fn statement(&self, statement: &Statement) -> Vec<String> {
        let (real, suffix, name) = (self.printer.real(), self.printer.suffix(), |id| self.listing.name(id));
        match statement {
            Statement::Let(id, term) => vec![format!("const {real} {} = {};", name(*id), self.term(term))],
            Statement::SinCos(angles) => {
                let wanted = angles
                    .iter()
                    .enumerate()
                    .flat_map(|(at, &(_, sin, cos))| [(sin, "sines", at), (cos, "cosines", at)]);
                let wanted: Vec<_> = wanted.filter_map(|(id, array, at)| Some((name(id?), array, at))).collect();
                let (count, angles) = (angles.len(), self.list(angles.iter().map(|(angle, ..)| angle)));
                let mut lines = vec![
                    format!("{real} {};", wanted.iter().map(|wanted| wanted.0).collect::<Vec<_>>().join(", ")),
                    "{".into(),
                    format!("    const {real} angles[] = {{{angles}}};"),
                    format!("    {real} sines[{count}], cosines[{count}];"),
                    format!("    for (int i = 0; i < {count}; ++i) sin_cos(angles[i], &sines[i], &cosines[i]);"),
                ];
                lines.extend(wanted.iter().map(|(name, array, at)| format!("    {name} = {array}[{at}];")));
                lines.push("}".into());
                lines
            }
            Statement::Guard(pivot, threshold) => {
                vec![format!("regular &= fabs{suffix}({}) > {};", self.term(pivot), self.term(threshold))]
            }
            Statement::Carry(slot, id) => vec![format!("carried[{slot}] = {};", name(*id))],
        }
    }

    fn term(&self, term: &Term) -> String {
        match term {
            Term::Leaf(leaf) => self.leaf(*leaf),
            Term::Neg(inner) => format!("-{}", self.operand(inner, Term::PRODUCT)),
            Term::Binary(operator, operands) => {
                let (precedence, sign) = (operator.precedence(), operator.symbol());
                format!(
                    "{} {sign} {}",
                    self.operand(&operands[0], precedence),
                    self.operand(&operands[1], precedence + 1)
                )
            }
            Term::Fused(fusion, operands) => {
                let [a, b, c] = &**operands;
                let signed = |term, negative| match negative {
                    true => format!("-{}", self.operand(term, Term::ATOM)),
                    false => self.term(term),
                };
                let (a, c) = (signed(a, *fusion == Fusion::Subtracted), signed(c, *fusion == Fusion::Reduced));
                format!("mul_add({a}, {}, {c})", self.term(b))
            }
            Term::Call(function, operands) => {
                let (operands, suffix) = (self.list(operands), self.printer.suffix());
                match *function {
                    "sign" => format!("sign({operands})"),
                    "min" => format!("lesser({operands})"),
                    "max" => format!("greater({operands})"),
                    "abs" => format!("fabs{suffix}({operands})"),
                    function => format!("{function}{suffix}({operands})"),
                }
            }
        }
    }

    fn list<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> String {
        terms.into_iter().map(|term| self.term(term)).collect::<Vec<_>>().join(", ")
    }

    fn operand(&self, term: &Term, precedence: u8) -> String {
        if term.precedence() < precedence { format!("({})", self.term(term)) } else { self.term(term) }
    }

    fn leaf(&self, leaf: Leaf) -> String {
        let (printer, source) = (self.printer, self.source(leaf).unwrap_or_default());
        match leaf {
            Leaf::Number(value) => printer.number(value),
            Leaf::Tolerance(factor) if printer.precision == Precision::Single => {
                printer.number(factor * f32::TOLERANCE)
            }
            Leaf::Tolerance(1.0) => "QDDOT_TOLERANCE".into(),
            Leaf::Tolerance(factor) => format!("({} * QDDOT_TOLERANCE)", printer.number(factor)),
            Leaf::Variable(id) => self.listing.name(id).into(),
            Leaf::Parameter(place) => format!("parameters->{}", printer.interface.parameters[place].identifier),
            Leaf::Prepared(place) | Leaf::Carried(place) => format!("{source}[{place}]"),
            Leaf::Input(index) => match printer.interface.argument(index) {
                Argument::Time => source.into(),
                Argument::State(place) | Argument::Input(place) | Argument::Acceleration(place) => {
                    format!("{source}[{place}]")
                }
            },
        }
    }
}

fn indented(lines: Vec<String>) -> String {
    lines.into_iter().map(|line| format!("    {line}\n")).collect()
}
