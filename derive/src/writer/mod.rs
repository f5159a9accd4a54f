//! From expressions to formulas that can be read: in closed form while that is short, and otherwise in named terms,
//! whose total length is in proportion to the graph.

mod concise;
mod ties;

use qddot_algebra::{Budget, Expr, Formula, Function, Graph, Node, Rational, Simplifier, Symbol, SymbolInfo, Tape};
use qddot_model::{Equations, Kept};
use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{Role, Statement, edit, is_zero, size};
use super::names::{Kind, Label, Names, all_multipliers};
use super::short::ShortNames;
use ties::Tie;

/// The most symbols in one closed formula: about a page. Fewer if they are decimals, which are long.
const MOST_SYMBOLS: usize = 1200;
const MOST_WITH_NUMBERS: usize = 130;
/// A part with more symbols than this gets a name, so a named term fills at most a line or two.
const TERM_SYMBOLS: usize = 14;
/// Once the simplifier has given up on a model, it may fail this often on expressions of more than a few nodes.
const FAILURES: usize = 24;
const FEW_NODES: usize = 60;
/// Named terms past this many are not simplified, which would gain little and take most of the time.
const TIDIED_TERMS: usize = 500;
/// In named terms, a product of a file's numbers is left as a product if its value has more digits than this,
/// and more than they have.
const MOST_DIGITS: usize = 10;

pub(super) struct Writer<'m> {
    model: &'m Equations,
    graph: &'m Graph,
    pub names: Names<'m>,
    pub short: Option<ShortNames>,
    simplifier: Simplifier<'m>,
    /// What the simplifier made of each expression. Most are asked about before they are written.
    tidied: FxHashMap<Expr, Option<Formula>>,
    /// Whether the model is past the simplifier's budget.
    pub is_large: bool,
    failures_left: usize,
    /// Pairs of a symbol and what the simplifier is shown in its place.
    disguises: Vec<(Symbol, Symbol)>,
    /// The inputs and multipliers.
    given: Vec<Symbol>,
    /// Symbols to be shown as numbers, each with its sign times a stand-in for its magnitude.
    stand_ins: Vec<(Symbol, Expr)>,
    magnitudes: FxHashMap<Symbol, Expr>,
    ties: Vec<Tie>,
    /// The symbols of momenta, and sums of them that are likely to be factors.
    momenta: Vec<Symbol>,
    brackets: Vec<Expr>,
    /// Expressions that have a name.
    known: FxHashMap<Expr, Expr>,
    named: FxHashMap<Formula, Symbol>,
    terms: FxHashSet<Symbol>,
    term_stem: &'static str,
    term_count: usize,
    /// Definitions that have to be shown before the formulas that were last written.
    pub pending: Vec<Statement>,
}

impl<'m> Writer<'m> {
    pub fn new(model: &'m Equations, names: Names<'m>, numbers: &[(Symbol, Expr)]) -> Self {
        let graph = model.graph();
        let mut magnitudes = FxHashMap::default();
        let mut stand_in = |value: Expr| match graph.split_sign(value) {
            (negative, magnitude) if graph.as_number(value).is_some() && magnitude > Expr::ONE => {
                let mut info = SymbolInfo::constant("number");
                info.rank = i8::MIN;
                let symbol = graph.declare(info);
                magnitudes.insert(symbol, magnitude);
                if negative { graph.expr(-symbol) } else { graph.symbol(symbol) }
            }
            _ => value,
        };
        let stand_ins = numbers.iter().map(|&(symbol, value)| (symbol, stand_in(value))).collect();
        let given: Vec<_> = model.inputs.iter().map(|input| input.symbol).chain(all_multipliers(model)).collect();
        let first_numbers: Vec<_> = (0..30).map(|index| vec![Label::number(index)]).collect();
        Self {
            model,
            graph,
            ties: if model.parameters.iter().any(|p| numbers.iter().any(|n| n.0 == p.symbol)) {
                Vec::new()
            } else {
                ties::ties(model)
            },
            momenta: Vec::new(),
            brackets: Vec::new(),
            term_stem: names.stem(&["z", "Z", "zeta", "xi"], &first_numbers, Kind::Scalar),
            names,
            short: None,
            simplifier: simplifier(model, Budget::default()),
            tidied: FxHashMap::default(),
            is_large: false,
            failures_left: FAILURES,
            disguises: disguises(model, &given),
            given,
            stand_ins,
            magnitudes,
            known: FxHashMap::default(),
            named: FxHashMap::default(),
            terms: FxHashSet::default(),
            term_count: 0,
            pending: Vec::new(),
        }
    }

    /// The same writer for `model`, whose graph is a later copy of this one's.
    pub fn continued<'n>(self, model: &'n Equations) -> Writer<'n> {
        let budget = if self.is_large { Budget::quick() } else { Budget::default() };
        Writer {
            model,
            graph: model.graph(),
            names: self.names.continued(model, !self.stand_ins.is_empty()),
            simplifier: simplifier(model, budget),
            short: self.short,
            tidied: self.tidied,
            is_large: self.is_large,
            failures_left: self.failures_left,
            disguises: self.disguises,
            given: self.given,
            stand_ins: self.stand_ins,
            magnitudes: self.magnitudes,
            ties: self.ties,
            momenta: self.momenta,
            brackets: self.brackets,
            known: self.known,
            named: self.named,
            terms: self.terms,
            term_stem: self.term_stem,
            term_count: self.term_count,
            pending: self.pending,
        }
    }

    /// From now on, spends little on looking for closed forms.
    pub fn expect_large(&mut self) {
        if !std::mem::replace(&mut self.is_large, true) {
            self.simplifier = simplifier(self.model, Budget::quick());
            self.tidied.clear();
        }
    }

    /// From now on, closed forms are reduced by `expr` = 0.
    pub fn assume_zero(&mut self, expr: Expr) {
        // Without the assumption formulas are longer, but as true.
        self.simplifier.assume_zero(expr).ok();
        self.tidied.clear();
    }

    /// `roots` with kept definitions by their names, and stand-ins for numbers.
    fn with_stand_ins(&self, roots: &[Expr]) -> Vec<Expr> {
        let roots = self.model.with_names(roots);
        if self.stand_ins.is_empty() { roots } else { self.graph.substitute(&roots, &self.stand_ins) }
    }

    fn with_numbers(&self, expr: Expr) -> Expr {
        let magnitude = |expr| match self.graph.node(expr) {
            Node::Symbol(symbol) => self.magnitudes.get(&symbol).copied(),
            _ => None,
        };
        if self.magnitudes.is_empty() { expr } else { self.graph.rewrite(&[expr], magnitude)[0] }
    }

    /// `expr` simplified, if the result is short enough to read. No name is introduced.
    pub fn closed(&mut self, expr: Expr) -> Option<Formula> {
        let is_risky = self.is_large && !has_few_nodes(self.graph, expr);
        if is_risky && self.failures_left == 0 {
            return None;
        }
        let formula = self.tidy(expr).filter(|formula| match (self.is_large, self.stand_ins.is_empty()) {
            (true, _) => {
                size(formula) <= 2 * TERM_SYMBOLS && digits(formula) <= MOST_DIGITS && !has_long_divisor(formula)
            }
            (false, true) => size(formula) <= MOST_SYMBOLS,
            (false, false) => size(formula) <= MOST_WITH_NUMBERS,
        });
        self.failures_left -= usize::from(is_risky && formula.is_none());
        formula
    }

    fn tidy(&mut self, expr: Expr) -> Option<Formula> {
        if !self.tidied.contains_key(&expr) {
            let formula = self.plain(self.with_numbers(self.with_stand_ins(&[expr])[0]));
            let formula = formula.map(|formula| self.with_tied_names(formula));
            self.tidied.insert(expr, formula);
        }
        self.tidied[&expr].clone()
    }

    /// What the simplifier makes of `expr`, with no name put in.
    fn plain(&mut self, expr: Expr) -> Option<Formula> {
        let graph = self.graph;
        let disguises: Vec<_> = self.disguises.iter().map(|&(real, shown)| (real, graph.symbol(shown))).collect();
        let disguised = graph.substitute(&[expr], &disguises)[0];
        let mut formula = self.simplifier.tidy(disguised).ok()?;
        edit(&mut formula, &mut |part| {
            if let Formula::Symbol(symbol) = part {
                *symbol = self.disguises.iter().find(|pair| pair.1 == *symbol).map_or(*symbol, |pair| pair.0);
            }
        });
        if !graph.symbols_in(&[disguised]).iter().any(|&symbol| graph.info(symbol).primes > 1) {
            self.gather_given(&mut formula);
        }
        Some(formula)
    }

    /// Keeps the multiples of inputs and multipliers together: at the start of a sum if one is there, or else at its
    /// end.
    fn gather_given(&self, formula: &mut Formula) {
        fn is_multiple(term: &Formula, given: &[Symbol]) -> bool {
            match term {
                Formula::Symbol(symbol) => given.contains(symbol),
                Formula::Negative(inner) | Formula::Quotient(inner, _) => is_multiple(inner, given),
                Formula::Product(factors) => factors.iter().any(|factor| is_multiple(factor, given)),
                _ => false,
            }
        }
        match formula {
            Formula::Negative(inner) | Formula::Quotient(inner, _) => self.gather_given(inner),
            Formula::Sum(terms) => {
                let first = is_multiple(&terms[0], &self.given);
                terms.sort_by_key(|term| is_multiple(term, &self.given) != first);
            }
            _ => {}
        }
    }

    /// Whether each of `roots` has a [closed](Self::closed) form.
    pub fn are_closed(&mut self, roots: &[Expr]) -> bool {
        roots.iter().all(|&root| self.closed(root).is_some())
    }

    /// `expr` rebuilt from its closed form if it has one, so that what cancels in it is gone.
    pub fn simplified(&mut self, expr: Expr) -> Expr {
        self.closed(expr).map_or(expr, |formula| self.expr_of(&formula))
    }

    /// `formula` with its kept definitions written out, so that it can be differentiated.
    pub fn expr_of(&self, formula: &Formula) -> Expr {
        let expr = formula.to_expr(self.graph);
        if self.model.kept.is_empty() { expr } else { self.model.without_names(&[expr])[0] }
    }

    /// What a kept definition stands for, as the model wrote it.
    pub fn write_definition(&mut self, kept: &Kept) -> Formula {
        let value = self.graph.substitute(&[self.model.definition_of(kept)], &self.stand_ins)[0];
        let value = self.with_numbers(value);
        self.graph.formula(value).unwrap_or_else(|| self.write(value))
    }

    pub fn write(&mut self, expr: Expr) -> Formula {
        self.write_all(&[expr]).remove(0)
    }

    /// A formula for each of `roots`. The terms that they need are added to [`pending`](Self::pending).
    pub fn write_all(&mut self, roots: &[Expr]) -> Vec<Formula> {
        let prepared = self.with_stand_ins(roots);
        let mut closed = |(&root, &prepared): (&Expr, &Expr)| {
            let has_name = self.known.contains_key(&self.graph.split_sign(prepared).1);
            if has_name && self.is_large { None } else { self.closed(root) }
        };
        let closed: Vec<_> = roots.iter().zip(&prepared).map(&mut closed).collect();
        let open: Vec<_> = prepared.iter().zip(&closed).filter(|pair| pair.1.is_none()).map(|pair| *pair.0).collect();
        let mut in_terms = self.in_terms(&open, &FxHashMap::default()).into_iter();
        let formula = |closed: Option<Formula>| match closed {
            Some(formula) => self.finish(formula),
            None => self.small(in_terms.next().expect("there is one for each root that is not closed")),
        };
        closed.into_iter().map(formula).collect()
    }

    /// As [`write_all`](Self::write_all), but what the user wrote stays as it was if simplifying makes it no shorter.
    pub fn write_given(&mut self, roots: &[Expr]) -> Vec<Formula> {
        let (prepared, written) = (self.with_stand_ins(roots), self.write_all(roots));
        let choose = |(root, written): (Expr, Formula)| {
            let length = |formula: &Formula| 2 * size(formula) + usize::from(matches!(formula, Formula::Negative(_)));
            let literal = self.graph.formula(root).filter(|literal| length(literal) < length(&written));
            let literal = literal.filter(|literal| !divides_by_tangent(literal));
            if literal.is_some() { self.small(root) } else { written }
        };
        prepared.into_iter().zip(written).map(choose).collect()
    }

    /// From now on, named terms use `name` where `expr` occurs.
    pub fn remember(&mut self, name: Expr, expr: Expr) {
        let (negative, magnitude) = self.graph.split_sign(self.with_stand_ins(&[expr])[0]);
        if self.graph.node(magnitude).operands().next().is_some() {
            self.known.insert(magnitude, if negative { self.graph.expr(-name) } else { name });
        }
    }

    /// The definitions, for each group of `quantities`, of those that `roots` are built from. Later formulas use them.
    pub fn introduce(&mut self, groups: &[Vec<(Symbol, Expr)>], roots: &[Expr]) -> Vec<Vec<Statement>> {
        let used = Tape::new(self.graph, &self.with_stand_ins(roots));
        let used: FxHashSet<_> = used.exprs().iter().copied().collect();
        let introduce = |group: &Vec<(Symbol, Expr)>| {
            let values = self.with_stand_ins(&group.iter().map(|quantity| quantity.1).collect::<Vec<_>>());
            let (mut wanted, mut order) = (FxHashMap::default(), Vec::new());
            for (&(name, _), value) in group.iter().zip(values) {
                let (negative, magnitude) = self.graph.split_sign(value);
                if used.contains(&magnitude) && !wanted.contains_key(&magnitude) {
                    wanted.insert(magnitude, (name, negative));
                    order.push(magnitude);
                }
            }
            self.in_terms(&order, &wanted);
            std::mem::take(&mut self.pending)
        };
        groups.iter().map(introduce).collect()
    }

    /// `roots` with a name for each part that is long or is used often. A part in `wanted` gets the name given there,
    /// which may stand for its negative.
    fn in_terms(&mut self, roots: &[Expr], wanted: &FxHashMap<Expr, (Symbol, bool)>) -> Vec<Expr> {
        let (graph, tape) = (self.graph, Tape::new(self.graph, roots));
        let mut uses = vec![0usize; tape.steps().len()];
        tape.roots().iter().for_each(|&root| uses[root] += 1);
        for (index, step) in tape.steps().iter().enumerate().rev() {
            if uses[index] > 0 && !self.known.contains_key(&tape.exprs()[index]) {
                let share = if matches!(step, Node::Neg(_)) { uses[index] } else { 1 };
                step.operands().for_each(|&operand| uses[operand] += share);
            }
        }
        let is_root: FxHashSet<_> = roots.iter().map(|&root| graph.split_sign(root).1).collect();
        let mut uses = uses.into_iter();
        let written = tape.fold(|expr, node: Node<&(Expr, usize)>| {
            let uses = uses.next().unwrap_or_default();
            if uses == 0 || self.known.contains_key(&expr) {
                return (self.known.get(&expr).copied().unwrap_or(expr), 1);
            }
            let (value, size) = (graph.build(node.map(|operand| operand.0)), self.size_of(&node));
            // The sine of an angle plus a right angle is better known as a cosine, and that of an arc as a ratio.
            let is_sine = size <= 3 && matches!(node, Node::Call(Function::Sin | Function::Cos, _));
            let value = if is_sine { self.simplified(value) } else { value };
            let size = if graph.as_number(value).is_some() { 1 } else { size };
            let is_worth_a_name = (uses - 1) * (size - 1) >= 4 || size > TERM_SYMBOLS && !is_root.contains(&expr);
            let (name, negative) = match wanted.get(&expr) {
                _ if size == 1 || matches!(node, Node::Neg(_)) => return (value, size),
                Some(&(name, negative)) => (Some(name), negative),
                None if is_worth_a_name => (None, self.is_mostly_negative(value)),
                None => return (value, size),
            };
            let signed = |expr: Expr| if negative { graph.expr(-expr) } else { expr };
            let formula = self.small(signed(value));
            let own = || self.own_name(expr).filter(|_| !negative);
            let name = name.or_else(own);
            let name = signed(self.name_term(formula, name));
            self.known.insert(expr, name);
            (name, 1)
        });
        written.into_iter().map(|(expr, _size)| expr).collect()
    }

    /// A symbol called as the model's definition of `expr` is, if it has one.
    fn own_name(&self, expr: Expr) -> Option<Symbol> {
        let (name, _) = self.model.definitions.iter().find(|definition| definition.1 == expr)?;
        Some(self.graph.declare(SymbolInfo::variable(name)))
    }

    /// What stands for `formula` from now on: itself if it is as short as a name, the name that it already has, or else
    /// a new one.
    fn name_term(&mut self, formula: Formula, name: Option<Symbol>) -> Expr {
        let unsigned = if let Formula::Negative(inner) = &formula { inner } else { &formula };
        if matches!(unsigned, Formula::Symbol(_)) || is_zero(&formula) {
            return formula.to_expr(self.graph);
        }
        if let Some(&earlier) = self.named.get(&formula) {
            return self.graph.symbol(earlier);
        }
        let name = name.unwrap_or_else(|| self.next_term());
        self.named.insert(formula.clone(), name);
        self.terms.insert(name);
        self.pending.push(Statement::new(Role::Term, name, [formula.into()]));
        self.graph.symbol(name)
    }

    /// Whether `symbol` names a term.
    pub fn is_term(&self, symbol: Symbol) -> bool {
        self.terms.contains(&symbol)
    }

    fn is_mostly_negative(&self, expr: Expr) -> bool {
        let terms = self.graph.linear_terms(expr);
        2 * terms.iter().filter(|term| term.0 < Rational::ZERO).count() > terms.len()
    }

    /// Whether `angle` is a sum of a few symbols and constants.
    fn is_plain_angle(&self, angle: Expr) -> bool {
        let terms = self.graph.linear_terms(angle);
        terms.len() <= 3 && terms.iter().all(|term| self.graph.node(term.1).operands().next().is_none())
    }

    fn size_of(&self, node: &Node<&(Expr, usize)>) -> usize {
        let operands: usize = node.operands().map(|operand| operand.1).sum();
        match node {
            Node::Neg(_) => operands,
            Node::Call(Function::Sin | Function::Cos, angle) if self.is_plain_angle(angle.0) => 1,
            Node::Call(..) => operands + 1,
            _ => operands.max(1),
        }
    }

    fn next_term(&mut self) -> Symbol {
        loop {
            let number = [Label::number(self.term_count)];
            self.term_count += 1;
            if self.names.is_free(self.term_stem, &number, Kind::Scalar) {
                return self.names.declare(self.term_stem, &number, Kind::Scalar);
            }
        }
    }

    /// The formula of an expression that [`in_terms`](Self::in_terms) has made small.
    fn small(&mut self, expr: Expr) -> Formula {
        let literal = |expr| self.graph.formula(expr).expect("named terms keep an expression small");
        let given = self.graph.symbols_in(&[expr]).into_iter().filter_map(|symbol| self.magnitudes.get(&symbol));
        let most_digits = given.map(|&magnitude| digits(&literal(magnitude)) + 1).fold(MOST_DIGITS, usize::max);
        let mut formula = literal(self.with_numbers(expr));
        if digits(&formula) > most_digits {
            formula = literal(expr);
            edit(&mut formula, &mut |part| {
                if let Formula::Symbol(symbol) = part
                    && let Some(&magnitude) = self.magnitudes.get(symbol)
                {
                    *part = literal(magnitude);
                }
            });
        }
        let is_shorter = |tidy: &Formula| size(tidy) + 1 < size(&formula) && digits(tidy) <= most_digits;
        let is_tried = self.terms.len() < TIDIED_TERMS && has_repeats(&formula);
        let tidy = is_tried.then(|| self.tidy(expr)).flatten().filter(is_shorter);
        self.finish(tidy.unwrap_or(formula))
    }

    /// `formula` with short names for its sines and cosines, if they are wanted.
    pub fn finish(&mut self, mut formula: Formula) -> Formula {
        if let Some(short) = &mut self.short {
            edit(&mut formula, &mut |part| short.shorten(part, &mut self.names));
        }
        formula
    }
}

/// A simplifier that knows the square of each kept root, by which γ + γ³ v²/c² is γ³.
fn simplifier(model: &Equations, budget: Budget) -> Simplifier<'_> {
    let (graph, mut simplifier) = (model.graph(), Simplifier::new(model.graph(), budget));
    let is_root = |&expr: &Expr| match graph.node(expr) {
        Node::Pow(_, exponent) => graph.as_integer(exponent).is_none(),
        node => matches!(node, Node::Call(Function::Sqrt, _)),
    };
    for kept in &model.kept {
        let value = model.definition_of(kept);
        if Tape::new(graph, &[value]).exprs().iter().any(is_root) {
            // Without the assumption formulas are longer, but as true.
            simplifier.assume_zero(graph.expr(kept.symbol.powi(2) - graph.powi(value, 2))).ok();
        }
    }
    simplifier
}

/// The simplifier orders and collects terms by how often their symbols are differentiated. A speed reads best as a
/// rate, and an input or a multiplier as the last of the constants.
fn disguises(model: &Equations, given: &[Symbol]) -> Vec<(Symbol, Symbol)> {
    let graph = model.graph();
    let disguise = |symbol: Symbol, primes: Option<u8>| {
        let mut info = graph.info(symbol);
        (info.constant, info.primes, info.rank) = (primes.is_none(), primes.unwrap_or(0), i8::MAX);
        (symbol, graph.declare(info))
    };
    let speeds = model.speeds.iter().flat_map(|speed| [(speed.symbol, Some(1)), (speed.derivative, Some(2))]);
    given.iter().map(|&symbol| (symbol, None)).chain(speeds).map(|(symbol, primes)| disguise(symbol, primes)).collect()
}

fn has_few_nodes(graph: &Graph, expr: Expr) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![expr]);
    while let Some(expr) = pending.pop().filter(|_| seen.len() < FEW_NODES) {
        if seen.insert(expr) {
            pending.extend(graph.node(expr).operands());
        }
    }
    seen.len() < FEW_NODES
}

/// Whether a symbol occurs twice in `formula`, without which simplifying gains nothing.
fn has_repeats(formula: &Formula) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![formula]);
    while let Some(part) = pending.pop() {
        match part {
            Formula::Symbol(symbol) if !seen.insert(symbol) => return true,
            _ => pending.extend(part.parts()),
        }
    }
    false
}

/// Such a formula reads better with a cotangent.
fn divides_by_tangent(formula: &Formula) -> bool {
    matches!(formula, Formula::Quotient(_, divisor) if matches!(**divisor, Formula::Call(Function::Tan, _)))
        || formula.parts().into_iter().any(divides_by_tangent)
}

/// A divisor like this is likely to recur, and reads better under a name.
fn has_long_divisor(formula: &Formula) -> bool {
    matches!(formula, Formula::Quotient(_, divisor) if size(divisor) > 5)
        || formula.parts().into_iter().any(has_long_divisor)
}

/// About how many digits the longest number in `formula` has.
fn digits(formula: &Formula) -> usize {
    match formula {
        Formula::Number(value) => value.numerator().to_string().len(),
        _ => formula.parts().into_iter().map(digits).max().unwrap_or(0),
    }
}
