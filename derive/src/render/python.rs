//! A SymPy script that builds every formula of a document and, when it is run, prints the equations.

use std::collections::BTreeSet;

use qddot_algebra::{Formula, Notation, Printer, Symbol};
use rustc_hash::FxHashSet;

use super::math::{pieces, print};
use super::rows::Page;
use super::text::{comment, heading, sentence};
use crate::Typesetter;
use crate::block::{Block, Math, Role, Statement};
use crate::names::symbols_of;

const OWN_NAMES: [&str; 19] = [
    "values",
    "terms",
    "term",
    "equate",
    "equation",
    "equations",
    "kinematics",
    "constraints",
    "state_equations",
    "outputs",
    "integrals",
    "momenta",
    "conditions",
    "impacts",
    "print",
    "zip",
    "isinstance",
    "__name__",
    "sp",
];

const EQUATE: &str = r#"def equate(group, left, right):
    """Adds left = right to a list of equations, row by row if they are columns."""
    rows = zip(left, right) if isinstance(left, sp.MatrixBase) else [(left, right)]
    group.extend(sp.Eq(a, b, evaluate=False) for a, b in rows)"#;

const TERM: &str = r#"terms = {}  # what each intermediate symbol stands for; each uses only earlier ones


def term(name, value):
    """A symbol that stands for a part of a long formula."""
    symbol = sp.Symbol(name, real=True)
    terms[symbol] = value
    return symbol"#;

pub(super) fn script(document: &Typesetter) -> Vec<String> {
    let statements: Vec<_> = document.blocks.iter().flat_map(Block::statements).collect();
    let (declared, assigned) = symbols(document, &statements);
    let printer = with_distinct_names(document, declared.iter().chain(&assigned));
    let page = Page { printer: &printer, width: document.width() };
    let mut lists: Vec<&str> = vec!["equations"];
    for statement in &statements {
        if let Role::Equation(list) = statement.role
            && !lists.contains(&list)
        {
            lists.push(list);
        }
    }

    let paragraph = |block: &Block| match block {
        Block::Heading(level, words) => heading(&page, *level, words),
        Block::Prose(words) => comment(&page, &sentence(&printer, words)),
        Block::Statements(group) => group.iter().map(|one| code(&page, one)).collect::<Vec<_>>().join("\n"),
    };
    let has_title = matches!(document.blocks.first(), Some(Block::Heading(1, _)));
    let (title, body) = document.blocks.split_at(usize::from(has_title));
    let mut script: Vec<_> = title.iter().map(paragraph).collect();
    script.extend([
        "import sympy as sp".into(),
        declarations(document, &printer, &declared),
        values(document, &printer),
    ]);
    script.push(lists.iter().map(|list| format!("{list} = []")).collect::<Vec<_>>().join("\n"));
    script.extend(statements.iter().any(|statement| statement.role == Role::Term).then(|| TERM.into()));
    script.push(format!("\n{EQUATE}\n"));
    script.extend(body.iter().map(paragraph));
    let has_inequality = statements.iter().any(|statement| statement.comparison.is_some());
    let sign = if has_inequality { r#"equation.rel_op.replace("==", "=")"# } else { r#""=""# };
    script.push(format!(
        "if __name__ == \"__main__\":\n    for equation in {}:\n        print(equation.lhs, {sign}, equation.rhs)",
        lists.join(" + ")
    ));
    script
}

/// The symbols that the script has to declare, and those that its statements assign to.
fn symbols(document: &Typesetter, statements: &[&Statement]) -> (BTreeSet<Symbol>, BTreeSet<Symbol>) {
    let (mut used, mut assigned): (BTreeSet<_>, BTreeSet<_>) = Default::default();
    used.extend(symbols_of(document.model));
    for statement in statements {
        match (statement.role, &statement.members[..]) {
            (Role::Remark | Role::Restatement, _) => {}
            (Role::Equation(_), [first, .., last]) => [first, last].iter().for_each(|side| side.collect(&mut used)),
            (_, [first, .., last]) => {
                last.collect(&mut used);
                if let Math::Formula(Formula::Symbol(name)) = first {
                    assigned.insert(*name);
                }
            }
            _ => {}
        }
    }
    (&used - &assigned, assigned)
}

fn with_distinct_names<'m, 's>(document: &Typesetter<'m>, symbols: impl Iterator<Item = &'s Symbol>) -> Printer<'m> {
    let mut printer = document.printer().clone();
    let mut taken: FxHashSet<String> = OWN_NAMES.map(String::from).into_iter().collect();
    for &symbol in symbols {
        let mut name = printer.symbol(symbol);
        // Names of this shape are kept for the derivatives that the steps assign to.
        if name.starts_with("partial_") || name.starts_with("rate_of_") {
            name.insert(0, '_');
        }
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        printer.rename(symbol, name);
    }
    printer
}

/// Whatever changes along a motion is a function of time, so that SymPy can differentiate it.
fn declarations(document: &Typesetter, printer: &Printer, symbols: &BTreeSet<Symbol>) -> String {
    let (graph, time) = (document.model.graph(), document.model.time);
    let mut ordered: Vec<_> = symbols.iter().map(|&symbol| (symbol, graph.info(symbol))).collect();
    ordered.sort_by_key(|(symbol, info)| (*symbol != time, !info.constant, info.primes));
    let base = |name: &str| ordered.iter().find(|(_, info)| info.name == name && info.primes == 0);
    let declaration = |(symbol, info): &(Symbol, qddot_algebra::SymbolInfo)| {
        let value = match base(&info.name).map(|base| printer.symbol(base.0)) {
            _ if !info.arguments.is_empty() => format!("sp.Function(\"{}\", real=True)", info.name),
            _ if info.constant || *symbol == time => format!("sp.Symbol(\"{}\", real=True)", info.name),
            Some(base) if info.primes == 1 => format!("{base}.diff(t)"),
            Some(base) if info.primes > 1 => format!("{base}.diff(t, {})", info.primes),
            _ => format!("sp.Function(\"{}\", real=True)(t)", info.full_name()),
        };
        format!("{} = {value}", printer.symbol(*symbol))
    };
    ordered.iter().map(declaration).collect::<Vec<_>>().join("\n")
}

fn values(document: &Typesetter, printer: &Printer) -> String {
    let (model, decimals) = (document.model, printer.clone().with_decimals());
    let entry = |symbol: Symbol| {
        let value = model.with_values(&[model.graph().symbol(symbol)]).ok()?[0];
        Some(format!("    {}: {},\n", printer.symbol(symbol), decimals.print(&model.graph().formula(value)?)))
    };
    let entries: String = model.parameters.iter().filter_map(|parameter| entry(parameter.symbol)).collect();
    if entries.is_empty() { "values = {}".into() } else { format!("values = {{\n{entries}}}") }
}

fn code(page: &Page, statement: &Statement) -> String {
    let (first, last) = (&statement.members[0], &statement.members[statement.members.len() - 1]);
    let name = || variable(page.printer, first);
    match statement.role {
        Role::Remark | Role::Restatement => {
            let members: Vec<_> = statement.members.iter().map(|member| print(page.printer, member)).collect();
            comment(page, &members.join(statement.sign(Notation::Sympy)))
        }
        Role::Definition if matches!(last, Math::Matrix(_)) => format!("{} = {}", name(), print(page.printer, last)),
        Role::Definition => match format!("{} = {}", name(), print(page.printer, last)) {
            line if Notation::Sympy.width(&line) <= page.width => line,
            _ => format!("{} = (\n    {}\n)", name(), wrapped(page, last)),
        },
        Role::Term => call(page, &format!("{} = term(", name()), &format!("\"{}\"", name()), &[last]),
        Role::Equation(list) if statement.comparison.is_some() => {
            let [left, right] = [first, last].map(|side| print(page.printer, side));
            format!(
                "{list}.append(sp.Rel({left}, {right}, \"{}\", evaluate=False))",
                statement.sign(Notation::Sympy).trim()
            )
        }
        Role::Equation(list) => call(page, "equate(", list, &[first, last]),
    }
}

fn variable(printer: &Printer, math: &Math) -> String {
    match math {
        Math::Partial(of, by) => format!("partial_{}_{}", printer.symbol(*of), printer.symbol(*by)),
        Math::Rate(of) => format!("rate_of_{}", variable(printer, of)),
        _ => print(printer, math),
    }
}

fn call(page: &Page, opening: &str, first: &str, arguments: &[&Math]) -> String {
    let all = |print: &dyn Fn(&Math) -> String, between: &str| {
        arguments.iter().fold(first.to_owned(), |all, argument| all + between + &print(argument))
    };
    match format!("{opening}{})", all(&|math| print(page.printer, math), ", ")) {
        line if Notation::Sympy.width(&line) <= page.width => line,
        _ => format!("{opening}\n    {},\n)", all(&|math| wrapped(page, math), ",\n    ")),
    }
}

/// `math` on indented lines, inside brackets that the caller supplies.
fn wrapped(page: &Page, math: &Math) -> String {
    let rows = page.fill(&pieces(page.printer, math, f64::INFINITY), page.width - 5.0);
    rows.iter().map(|row| row.trim_start()).collect::<Vec<_>>().join("\n    ")
}
