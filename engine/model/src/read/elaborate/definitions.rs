//! Definitions, and those of them that documents keep by their names.

use qddot_algebra::{Expr, Function, Node, Sign, Symbol, Tape};

use super::{Attempt, Elaborator, Query, Value};
use crate::{Diagnostic, Kept, Mechanics, Parameter};

impl Elaborator<'_> {
    /// What the definition stands for where it is used. By name, a kept constant is a symbol, as a tied parameter is.
    pub(super) fn definition(&self, index: usize) -> Attempt<Value> {
        let (graph, (name, syntax)) = (self.space.graph(), &self.draft.definitions[index]);
        let Some(kept) = self.draft.kept.iter().position(|kept| kept.name.text == name.text) else {
            return self.value(syntax);
        };
        let (symbol, value) = (self.declared.kept[kept], self.scalar_answer(Query::Kept(kept))?);
        let is_constant = graph.is_constant(value);
        let typical = self.default_value(self.with_function_laws(self.untie_except(&[value], None)?[0])?);
        let sign = match typical {
            _ if self.is_positive(value) => Some(Sign::Positive),
            Some(typical) if typical != 0.0 => Some(if typical < 0.0 { Sign::Negative } else { Sign::Positive }),
            _ => None,
        };
        graph.describe(symbol, |info| (info.constant, info.sign, info.typical) = (is_constant, sign, typical));
        Ok(Value::Scalar(if is_constant && self.scope.by_name { graph.symbol(symbol) } else { value }))
    }

    /// Whether its form shows that `expr` is never negative.
    fn is_positive(&self, expr: Expr) -> bool {
        let graph = self.space.graph();
        let tape = Tape::new(graph, &[expr]);
        tape.fold(|_, node: Node<&bool>| match node {
            Node::Number(_) | Node::Pi | Node::Call(Function::Sqrt | Function::Exp | Function::Cosh, _) => true,
            Node::Symbol(symbol) => graph.info(symbol).sign == Some(Sign::Positive),
            Node::Add(a, b) | Node::Mul(a, b) | Node::Div(a, b) => *a && *b,
            Node::Pow(base, _) => *base,
            _ => false,
        })[0]
    }

    /// `exprs` with each kept constant but `spared` written out. Only a reading by name has any.
    pub(super) fn without_kept_constants(&self, mut exprs: Vec<Expr>, spared: Option<Symbol>) -> Attempt<Vec<Expr>> {
        let graph = self.space.graph();
        if !self.scope.by_name {
            return Ok(exprs);
        }
        // One may hold another.
        loop {
            let used = graph.symbols_in(&exprs).into_iter().filter(|&symbol| Some(symbol) != spared);
            let kept = used.filter_map(|symbol| Some((symbol, self.declared.kept.binary_search(&symbol).ok()?)));
            let values = kept.map(|(symbol, index)| Ok((symbol, self.scalar_answer(Query::Kept(index))?)));
            match &values.collect::<Attempt<Vec<_>>>()?[..] {
                [] => return Ok(exprs),
                values => exprs = graph.substitute(&exprs, values),
            }
        }
    }

    pub(super) fn kept_value(&self, kept: usize) -> Attempt<Expr> {
        let draft = &self.draft.kept[kept];
        let syntax = draft.value.as_ref().expect("a definition has a value");
        Ok(self.expect_scalar(self.value(syntax)?, &syntax.place, "a definition that is kept")?)
    }

    pub(super) fn add_definitions(&self, model: &mut Mechanics) -> Result<(), Diagnostic> {
        let graph = self.space.graph();
        for (index, (name, _)) in self.draft.definitions.iter().enumerate() {
            if let Value::Scalar(value) = self.resolve(|| self.value_answer(Query::Definition(index)))? {
                model.definitions.push((name.text.clone(), value));
            }
        }
        for (index, (draft, &symbol)) in self.draft.kept.iter().zip(&self.declared.kept).enumerate() {
            let value = self.resolve(|| self.scalar_answer(Query::Kept(index)))?;
            if !graph.is_constant(value) {
                model.kept.push(Kept { symbol, value });
            } else if self.scope.by_name {
                let value = self.resolve(|| self.untie_except(&[value], None))?[0];
                let (tied, comment) = (!graph.symbols_in(&[value]).is_empty(), draft.comment.clone());
                model.parameters.push(Parameter {
                    symbol,
                    value: Some(value),
                    tied,
                    comment,
                    place: draft.name.place.clone(),
                });
            }
        }
        Ok(())
    }
}
