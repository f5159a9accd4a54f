//! The names that every file starts with: the model's own, the built-in ones, and those that the user gives.

use qddot_algebra::{Expr, Function, Node, Partial, Symbol};
use qddot_model::{Equations, EulerLagrange};
use rustc_hash::FxHashSet;

use super::expression::{Parser, Unknowns, checked};
use super::identifier::Identifier;
use super::scope::Scope;
use crate::read::{Span, tokens_of};
use crate::syntax::{Energy, Form, Id, Role, Syntax};

impl Scope {
    /// If the work is `typeset`, a symbol's LaTeX goes before any other meaning of the same letters.
    pub fn new(syntax: &mut Syntax, equations: &EulerLagrange, typeset: bool) -> Self {
        let (mut scope, graph) = (Self::default(), syntax.graph());
        let named = scope.add_model(syntax);
        for &(symbol, id) in named.iter().filter(|_| typeset) {
            scope.add_latex(syntax, symbol, id);
        }
        for &(symbol, id) in &named {
            scope.alphabet.add_name(&graph.name(symbol));
            scope.add(&graph.name(symbol), id);
        }
        scope.add_unit_vectors(syntax);
        scope.add_energies(syntax);
        scope.add_by_coordinate(syntax, equations);
        scope.add_multipliers(syntax, &named);
        for &(symbol, id) in &named {
            scope.add(&graph.latex(symbol), id);
        }
        scope
    }

    fn add_latex(&mut self, syntax: &Syntax, symbol: Symbol, id: Id) {
        let (graph, name) = (syntax.graph(), syntax.graph().name(symbol));
        if Identifier::parse(&graph.latex(symbol)).is_some() {
            return self.add(&graph.latex(symbol), id);
        }
        let rate = |&lower: &Symbol| match graph.node(syntax.model.space.rate_of(lower)) {
            Node::Symbol(rate) if graph.info(rate).name == name => Some(rate),
            _ => syntax.model.states.iter().find(|state| state.symbol == lower).map(|state| state.rate),
        };
        for (marks, symbol) in (0..=2).zip(std::iter::successors(Some(symbol), rate)) {
            self.alphabet.add_glyph(&graph.latex(symbol), &name, marks);
        }
    }

    fn add_unit_vectors(&mut self, syntax: &mut Syntax) {
        for (axis, (letter, name)) in [("i", "x"), ("j", "y"), ("k", "z")].into_iter().enumerate() {
            let entries = (0..3).map(|row| syntax.whole_number(u32::from(row == axis))).collect();
            let Some(unit) = named_column(syntax, &format!("{letter}hat"), entries) else { continue };
            for spelling in [r"\hat{#}", r"\vec{#}", r"\hat{@}", r"\hat{e}_@", r"\vec{e}_@"] {
                self.add_default(&spelling.replace('#', letter).replace('@', name), unit);
            }
        }
    }

    fn add_model(&mut self, syntax: &mut Syntax) -> Vec<(Symbol, Id)> {
        let (model, graph) = (syntax.model, syntax.graph());
        let plain = |symbol: Symbol, role| (symbol, graph.symbol(symbol), role);
        let constants = model.parameters.iter().map(|parameter| parameter.symbol);
        let (constants, mut functions): (Vec<_>, Vec<_>) =
            constants.partition(|&it| graph.info(it).arguments.is_empty());
        functions.extend(model.function_laws.iter().map(|law| law.function));
        let mut all: Vec<_> = constants.into_iter().map(|symbol| plain(symbol, Role::Parameter)).collect();
        all.extend(model.positions().into_iter().map(|symbol| plain(symbol, Role::Coordinate)));
        all.extend(model.speeds.iter().enumerate().map(|(i, speed)| (speed.symbol, speed.definition, Role::Speed(i))));
        let signals = model.inputs.iter().map(|input| input.symbol).chain(model.first_order_states());
        all.extend(signals.filter(|&symbol| graph.info(symbol).primes == 0).map(|symbol| plain(symbol, Role::Signal)));
        all.extend(model.multipliers().into_iter().map(|symbol| plain(symbol, Role::Multiplier)));
        all.extend(idle_multipliers(model).into_iter().map(|(symbol, value)| (symbol, value, Role::Multiplier)));
        all.extend(model.outputs.iter().map(|output| (output.symbol, output.value, Role::Output)));
        all.extend(model.kept.iter().map(|kept| (kept.symbol, kept.value, Role::Output)));
        all.push(plain(model.time, Role::Time));
        all.extend(syntax.eliminated.iter().map(|&(symbol, _)| plain(symbol, Role::Signal)));
        let mut add = |(symbol, value, role)| {
            let id = syntax.known(&graph.name(symbol), value, role);
            self.own.push(id);
            (symbol, id)
        };
        let mut named: Vec<_> = all.into_iter().map(&mut add).collect();
        for (symbol, usual) in
            functions.into_iter().map(|symbol| (symbol, graph.info(symbol).arguments)).filter(|it| !it.1.is_empty())
        {
            let value = syntax.applied(Partial::plain(symbol, usual.len()), &usual);
            named.push((symbol, syntax.known(&graph.name(symbol), value, Role::Function(symbol))));
        }
        named
    }

    fn add_energies(&mut self, syntax: &mut Syntax) {
        let (model, graph) = (syntax.model, syntax.graph());
        let energies: [(&[&str], _, _); 4] = [
            (&["T", "K", "KE", "kinetic"], model.kinetic, Energy::Kinetic),
            (&["V", "U", "PE", "potential"], model.potential, Energy::Potential),
            (&["L", "lagrangian"], model.lagrangian, Energy::Lagrangian),
            (&["E"], graph.expr(model.kinetic + model.potential), Energy::Total),
        ];
        for (names, value, energy) in energies {
            for name in names {
                let id = syntax.known(name, value, Role::Energy(energy));
                self.add(name, id);
            }
        }
        if let Some((lagrangian, _)) = self.lookup(syntax, "lagrangian") {
            self.add_default("\\mathcal{l}", lagrangian);
        }
        let dissipation = syntax.known("dissipation", model.dissipation, Role::Output);
        self.add("dissipation", dissipation);
        if model.dissipation != Expr::ZERO {
            ["D", "\\mathcal{D}", "\\mathcal{F}", "\\mathcal{R}"]
                .iter()
                .for_each(|name| self.add_default(name, dissipation));
        }
        let (pi, degree) = (Expr::PI, graph.expr(Expr::PI / 180));
        for (name, value) in [("pi", pi), ("deg", degree)] {
            self.add(name, syntax.known(name, value, Role::Constant));
        }
        let euler = syntax.known("exp(1)", graph.call(Function::Exp, Expr::ONE), Role::Constant);
        self.add(Self::EULER, euler);
        self.add_default("e", euler);
    }

    /// `Q_x` and `p_x`, and the columns `q`, `Q` and `p`, which also answer to an index: `q_i`.
    fn add_by_coordinate(&mut self, syntax: &mut Syntax, equations: &EulerLagrange) {
        let (model, graph) = (syntax.model, syntax.graph());
        let (mut forces, mut momenta) = (Vec::new(), Vec::new());
        for (i, coordinate) in model.coordinates.iter().enumerate() {
            let (name, latex) = (graph.name(coordinate.symbol), graph.latex(coordinate.symbol));
            let both = [
                ("Q", coordinate.force, Role::Force(i), &mut forces),
                ("p", equations.momenta[i], Role::Momentum, &mut momenta),
            ];
            for (letter, value, role, list) in both {
                let id = syntax.known(&format!("{letter}_{name}"), value, role);
                self.add(&format!("{letter}_{name}"), id);
                self.add(&format!("{letter}_{{{latex}}}"), id);
                self.add_default(&format!("{letter}_{}", i + 1), id);
                list.push(id);
            }
        }
        let positions: Vec<_> =
            self.own.iter().copied().filter(|&id| syntax.role(id) == Some((Role::Coordinate, 0))).collect();
        for (i, &position) in positions.iter().enumerate() {
            self.add_default(&format!("q_{}", i + 1), position);
        }
        let stems: FxHashSet<_> =
            positions.iter().filter_map(|&id| Some(Identifier::parse(syntax.label(id)?)?.key().0.stem)).collect();
        let shared_stem =
            stems.iter().filter(|_| stems.len() == 1 && positions.len() > 1).map(|stem| (stem.as_str(), &positions));
        for (letter, names) in [("q", &positions), ("Q", &forces), ("p", &momenta)].into_iter().chain(shared_stem) {
            let Some(column) = column(syntax, letter, names) else { continue };
            for spelling in ["{}_i", "{}_j", "{}_k", "\\vec{{}}"]
                .into_iter()
                .chain((letter.len() == 1 && letter != "p").then_some("{}"))
            {
                self.add_default(&spelling.replace("{}", letter), column);
            }
        }
    }

    fn add_multipliers(&mut self, syntax: &mut Syntax, named: &[(Symbol, Id)]) {
        let (model, graph) = (syntax.model, syntax.graph());
        let stops: Vec<_> = model.stops.iter().map(|stop| stop.constraint.multiplier).collect();
        let slips: Vec<_> = model.frictions.iter().flat_map(|it| &it.slips).map(|slip| slip.multiplier).collect();
        // Their order is the same in every mode.
        let mut multipliers = model.multipliers();
        multipliers.retain(|symbol| !stops.contains(symbol) && !slips.contains(symbol));
        let id = |symbol: &Symbol| named.iter().find(|(known, _)| known == symbol).map(|&(_, id)| id);
        let ids: Vec<_> = multipliers.iter().chain(&stops).filter_map(id).collect();
        for (index, (symbol, value)) in syntax.jump.clone().into_iter().flat_map(|jump| jump.impulses).enumerate() {
            let name = graph.name(symbol).replacen("lambda", "Lambda", 1);
            let impulse = syntax.known(&name, value, Role::Impulse);
            for spelling in [&name, &graph.latex(symbol).replacen("lambda", "Lambda", 1), "Lambda"]
                .into_iter()
                .take(if index == 0 { 3 } else { 2 })
            {
                self.add(spelling, impulse);
            }
        }
        for (index, rate) in syntax.jump.clone().into_iter().flat_map(|jump| jump.struck).enumerate() {
            let name = format!("w{}", index + 1);
            self.add(&name, syntax.known(&name, rate, Role::Impulse));
        }
        for (i, &id) in ids.iter().enumerate() {
            self.add(&format!("lambda_{}", i + 1), id);
        }
        if let [only] = ids[..] {
            self.add("lambda", only);
        } else if let Some(column) = column(syntax, "lambda", &ids) {
            self.add_default("\\vec{lambda}", column);
        }
    }

    /// Gives each name the meaning beside it, in the model's names, before any other meaning that it has.
    pub fn bind(&mut self, syntax: &mut Syntax, meanings: &[(String, String)]) -> Result<(), String> {
        let mut bound = Vec::new();
        for (name, meaning) in meanings {
            let identifier = Identifier::parse(name.trim()).ok_or_else(|| format!("`{name}` is not a name"))?;
            let mut unknowns = Unknowns::default();
            let value = checked(&tokens_of(meaning)).and_then(|tokens| {
                Parser::new(syntax, self, &mut unknowns, &[], Span::default()).within(&tokens, Parser::sum)
            });
            let body =
                value.map_err(|fault| format!("`{meaning}` cannot be the meaning of `{name}`: {}", fault.message))?;
            let id = match *syntax.form(body) {
                Form::Use { name, marks: 0 } => name,
                _ => self.abbreviation(syntax, &identifier, body)?,
            };
            bound.push((identifier, id));
        }
        // All are read first, so that two names can be exchanged.
        bound.iter().for_each(|(identifier, id)| self.insert(identifier, *id));
        Ok(())
    }
}

/// The multipliers of the stops that are open and of the frictions that slide, with their values.
fn idle_multipliers(model: &Equations) -> Vec<(Symbol, Expr)> {
    let (graph, active) = (model.graph(), model.multipliers());
    let mut idle: Vec<_> = model.stops.iter().map(|stop| (stop.constraint.multiplier, Expr::ZERO)).collect();
    idle.retain(|(symbol, _)| !active.contains(symbol));
    for friction in &model.frictions {
        let size = graph.substitute(&[friction.force], &idle)[0];
        let forces = friction.slips.iter().zip(friction.direction(graph));
        idle.extend(
            forces
                .map(|(slip, along)| (slip.multiplier, graph.expr(-(size * along))))
                .filter(|(symbol, _)| !active.contains(symbol)),
        );
    }
    idle
}

fn column(syntax: &mut Syntax, label: &str, names: &[Id]) -> Option<Id> {
    let entries: Option<Vec<_>> = names.iter().map(|&name| syntax.make(Form::Use { name, marks: 0 })).collect();
    named_column(syntax, label, entries.filter(|entries| !entries.is_empty())?)
}

fn named_column(syntax: &mut Syntax, label: &str, entries: Vec<Id>) -> Option<Id> {
    let body = syntax.make(Form::Matrix { columns: 1, entries })?;
    syntax.push(Form::Definition { label: label.into(), body }, Span::default()).ok()
}
