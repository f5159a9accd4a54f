//! Expressions for tests: typed in a small notation, or drawn at random.

use fastrand::Rng;
use qddot_algebra::{BinaryFunction, Expr, Function, Graph, Precise, Sign, Symbol, SymbolInfo, Tape, Values};

const CONSTANTS: [&str; 17] =
    ["I1", "I2", "I3", "M", "m", "m1", "m2", "k", "R", "a", "l", "l0", "l1", "c1", "c2", "w", "g"];
const VARIABLES: [&str; 11] = ["x", "y", "z", "r", "phi", "theta", "psi", "q1", "q2", "q3", "t"];

type Operator = fn(&Graph, Expr, Expr) -> Expr;

/// A graph with positive constants, and variables with two derivatives each.
pub struct ExprBuilder {
    pub graph: Graph,
    pub symbols: Vec<Symbol>,
}

impl ExprBuilder {
    pub fn new() -> Self {
        let graph = Graph::new();
        let constants = CONSTANTS.map(|name| {
            let mut info = SymbolInfo::constant(name);
            info.sign = Some(Sign::Positive);
            info
        });
        let variables = VARIABLES.map(SymbolInfo::variable);
        let derivatives = variables.iter().flat_map(|info| [info.derivative(), info.derivative().derivative()]);
        let all = constants.into_iter().chain(variables.clone()).chain(derivatives);
        Self { symbols: all.map(|info| graph.declare(info)).collect(), graph }
    }

    pub fn symbol(&self, name: &str) -> Symbol {
        *self.symbols.iter().find(|&&symbol| self.graph.name(symbol) == name).expect(name)
    }

    /// Reads a model file's notation.
    pub fn read(&self, text: &str) -> Expr {
        let spaced = "+-*/^(),".chars().fold(text.to_owned(), |text, c| text.replace(c, &format!(" {c} ")));
        self.operation(&mut spaced.split_whitespace().rev().collect(), 0)
    }

    fn operation(&self, tokens: &mut Vec<&str>, least: u8) -> Expr {
        let mut left = self.operand(tokens);
        loop {
            let (binding, apply): (u8, Operator) = match tokens.last() {
                Some(&"+") => (1, Graph::add),
                Some(&"-") => (1, Graph::sub),
                Some(&"*") => (2, Graph::mul),
                Some(&"/") => (2, Graph::div),
                Some(&"^") => (3, Graph::pow),
                _ => return left,
            };
            if binding <= least {
                return left;
            }
            tokens.pop();
            left = apply(&self.graph, left, self.operation(tokens, binding));
        }
    }

    fn operand(&self, tokens: &mut Vec<&str>) -> Expr {
        let (graph, token) = (&self.graph, tokens.pop().unwrap());
        let enclosed = |tokens: &mut Vec<&str>| (self.operation(tokens, 0), tokens.pop()).0;
        if let Some(&(_, function)) = Function::NAMED.iter().find(|entry| entry.0 == token) {
            return graph.call(function, self.operand(tokens));
        }
        if let Some(&(_, function)) = BinaryFunction::NAMED.iter().find(|entry| entry.0 == token) {
            tokens.pop();
            return graph.call2(function, enclosed(tokens), enclosed(tokens));
        }
        match (token, qddot_algebra::parse_decimal(token)) {
            ("(", _) => enclosed(tokens),
            ("-", _) => graph.neg(self.operation(tokens, 1)),
            ("pi", _) => Expr::PI,
            (_, Some(number)) => graph.number(number),
            _ => graph.symbol(self.symbol(token)),
        }
    }

    /// A random expression; a `smooth` one has no kinks and is defined nearly everywhere.
    pub fn random(&self, random: &mut Rng, depth: u8, smooth: bool) -> Expr {
        const LEAVES: [&str; 18] = [
            "x",
            "y",
            "x'",
            "y''",
            "m",
            "l",
            "2",
            "1/3",
            "sin(x)",
            "cos(x)",
            "sin(x - y)",
            "cos(x + y)",
            "cos(2*y)",
            "sin(x/2)",
            "cos(y + pi/6)",
            "sin(w*t + pi/4)",
            "x - l",
            "sqrt(x^2 + l^2)",
        ];
        if depth == 0 {
            return self.read(LEAVES[random.usize(..LEAVES.len())]);
        }
        let (graph, choice) = (&self.graph, random.u8(..if smooth { 13 } else { 17 }));
        let depths = [depth - 1, random.u8(..depth)];
        let [a, b] = depths.map(|depth| self.random(random, depth, smooth));
        match choice {
            0..3 => graph.add(a, b),
            3..5 => graph.sub(a, b),
            5..9 => graph.mul(a, b),
            9 => graph.div(a, b),
            10 => graph.powi(a, random.i32(-2..4)),
            11 => graph.sin(a),
            12 => graph.call([Function::Atan, Function::Tanh, Function::Cos][random.usize(..3)], a),
            13 => graph.sqrt(graph.mul(a, graph.powi(b, random.i32(-2..3)))),
            14 => graph.call2(BinaryFunction::NAMED[random.usize(..3)].1, a, b),
            _ => graph.call(Function::NAMED[random.usize(..Function::NAMED.len())].1, a),
        }
    }

    /// Constants positive, and variables of either sign.
    pub fn point(&self, random: &mut Rng) -> Values {
        let mut values = Values::default();
        for &symbol in &self.symbols {
            let negative = !self.graph.info(symbol).constant && random.bool();
            values[symbol] = (0.2 + 1.5 * random.f64()) * if negative { -1.0 } else { 1.0 };
        }
        values
    }

    pub fn value(&self, expr: Expr, point: &Values) -> Option<f64> {
        let values = Tape::new(&self.graph, &[expr]).evaluate_precisely(|x| Precise::from_f64(point[x]).unwrap());
        values[0].as_ref().map(Precise::to_f64)
    }
}
