//! A model's own functions, such as U(r), and their laws.

use qddot_algebra::{Expr, Law, Partial};

use super::functions::{is_established, wrong_count};
use super::{Answer, Attempt, Binding, Dependence, Elaborator, Query};
use crate::read::expression::Syntax;
use crate::{Diagnostic, Parameter, Place};

impl Elaborator<'_> {
    /// The function at `arguments`, differentiated by the argument at each index of `by`.
    pub(super) fn applied(&self, function: usize, by: &[usize], arguments: &[Syntax], place: &Place) -> Attempt<Expr> {
        let (graph, symbol, draft) =
            (self.space.graph(), self.declared.functions[function], &self.draft.functions[function]);
        let name = &draft.name.text;
        self.need([Query::FunctionLaw(function)])?;
        let arguments = arguments.iter().map(|argument| self.scalar(argument)).collect::<Attempt<Vec<_>>>()?;
        let counts = [draft.arguments.len(), graph.info(symbol).arguments.len(), arguments.len()];
        let wanted = counts.into_iter().find(|&count| count > 0).unwrap_or(1);
        if arguments.len() != wanted {
            return Err(wrong_count(name, wanted, arguments.len(), place).into());
        }
        if by.iter().any(|&index| index >= wanted) {
            let error = place.error(format!("`{name}` has no such argument to differentiate by"));
            return Err(error.help(format!("they are counted from 1 to {wanted}")).into());
        }
        let partial = by.iter().fold(Partial::plain(symbol, wanted), |partial, &index| partial.by(index));
        let value = graph.apply(partial, &arguments);
        if self.scope.by_name { Ok(value) } else { self.with_function_laws(value) }
    }

    /// `U'(r)`, or `diff(f, 1, 2)(x, y)`.
    pub(super) fn applied_derivative(
        &self,
        name: &str,
        by: &[Option<usize>],
        arguments: &[Syntax],
        place: &Place,
    ) -> Attempt<Expr> {
        let Some(Binding::Function(function)) = self.binding(name) else {
            let known = self.draft.functions.iter().map(|function| function.name.text.as_str());
            let error = place.error(format!("`{name}` is not one of the model's `functions`"));
            let help = "a product needs its `*`, and a symbol takes no `(t)`";
            return Err(
                if self.binding(name).is_some() { error.help(help) } else { error.suggest(name, known, help) }.into()
            );
        };
        if arguments.len() > 1 && by.contains(&None) {
            let error = place.error(format!("a prime does not say by which argument `{name}` is differentiated"));
            return Err(error.help(format!("write `diff({name}(x, y), x)`, or `diff({name}, 1)(x, y)`")).into());
        }
        self.applied(function, &by.iter().map(|index| index.unwrap_or(0)).collect::<Vec<_>>(), arguments, place)
    }

    fn function_law(&self, function: usize) -> Attempt<Option<Law>> {
        Ok(match self.answer(Query::FunctionLaw(function))? {
            Answer::Law(law) => Some(law),
            _ => None,
        })
    }

    pub(super) fn with_function_laws(&self, expr: Expr) -> Attempt<Expr> {
        let graph = self.space.graph();
        if self.draft.functions.is_empty() {
            return Ok(expr);
        }
        let used =
            graph.symbols_in(&[expr]).into_iter().filter_map(|used| self.declared.functions.binary_search(&used).ok());
        let laws = used.map(|function| self.function_law(function)).collect::<Attempt<Vec<_>>>()?;
        Ok(graph.with_laws(&[expr], &laws.into_iter().flatten().collect::<Vec<_>>())[0])
    }

    pub(super) fn build_function_law(&self, function: usize) -> Attempt<Answer> {
        let (graph, draft) = (self.space.graph(), &self.draft.functions[function]);
        if is_established(&draft.name.text) {
            let error = draft.name.place.error(format!("`{}` is a built-in function", draft.name.text));
            return Err(error.help("choose another name").into());
        }
        let Some(syntax) = &draft.law else { return Ok(Answer::Nothing) };
        let (arguments, what) =
            (self.declared.arguments[function].clone(), format!("the law of `{}`", draft.name.text));
        let value = Self { within: Some(function), ..*self }.value(syntax)?;
        let value = self.with_function_laws(self.expect_scalar(value, &syntax.place, &what)?)?;
        let others = graph.symbols_in(&[value]).into_iter().filter(|symbol| !arguments.contains(symbol));
        let others: Vec<_> = others.map(|symbol| graph.symbol(symbol)).collect();
        let unlisted = |error: Diagnostic| error.help("a law holds parameters, and the arguments that `of` names");
        self.check(&others, Dependence::Constants, &what, &syntax.place).map_err(unlisted)?;
        Ok(Answer::Law(Law { function: self.declared.functions[function], arguments, value }))
    }

    /// The laws, and the functions that stand unspecified, each as a parameter without a value.
    pub(super) fn functions(&self) -> Result<(Vec<Law>, Vec<Parameter>), Diagnostic> {
        let laws = self.each(&self.draft.functions, |function| self.function_law(function))?;
        let is_used =
            |function: usize| !self.space.graph().info(self.declared.functions[function]).arguments.is_empty();
        let unspecified = (0..laws.len()).filter(|&i| is_used(i) && (self.scope.by_name || laws[i].is_none()));
        let parameter = |function: usize| Parameter {
            symbol: self.declared.functions[function],
            value: None,
            tied: false,
            comment: self.draft.functions[function].comment.clone(),
            place: self.draft.functions[function].name.place.clone(),
        };
        let parameters = unspecified.map(parameter).collect();
        Ok((laws.into_iter().flatten().collect(), parameters))
    }
}
