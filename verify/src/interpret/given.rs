//! Data, particular states and choices: statements that set something, and claim nothing.

use qddot_algebra::{Expr, Symbol};

use super::cues::Cue;
use super::interpreter::{Assignment, Interpreter, Outcome};
use super::operating::Naming;
use crate::judge::{Premise, Substitution};
use crate::read::{Relation, Setting};
use crate::syntax::{Energy, Form, Id, Link, Role, Statement};

pub(super) const DATA: &str = "it gives a value to a constant";
pub(super) const STATE: &str = "it names a particular state";
const LAW: &str = "it chooses an input";

impl Interpreter<'_, '_> {
    /// The symbols that `statement` sets, as `m_1 = m_2 = m`, `(θ, θ') = (π, 0)` and `u = -k x` do.
    pub fn assignments_in(&self, index: usize, statement: &Statement) -> Vec<Assignment> {
        let (Some(first), Some(last)) = (statement.links.first(), statement.links.last()) else { return Vec::new() };
        let (graph, inputs) = (self.syntax.graph(), self.inputs());
        let is_constant = |value| self.judge.variables_in(value).is_empty();
        let is_case = self.picks_case(index, statement);
        let members = [first.left].into_iter().chain(statement.links.iter().map(|link| link.right));
        let pairs = members.take(statement.links.len()).filter_map(|member| {
            self.syntax.value(member).zip(self.syntax.value(last.right), Expr::ZERO, |set, value| (set, value)).ok()
        });
        let assignment = |(set, value): (Expr, Expr)| {
            let value = self.without_deviation(index, set, value).unwrap_or(value);
            // `g/l = 1` chooses the units, and `b² = 4 m k` a case.
            if (value == Expr::ONE || is_case) && is_constant(set) && self.symbol(set).is_none() {
                let (symbol, value) = self.judge.oracle.root(graph.expr(set - value))?;
                return Some(Assignment { index, symbol, value });
            }
            let symbol =
                self.symbol(set).filter(|&symbol| !graph.mentions(value, &[symbol]) && !self.is_tied(symbol))?;
            let is_law = inputs.contains(&symbol) && !graph.mentions(value, &self.judge.oracle.unknowns);
            (is_law || is_constant(value)).then_some(Assignment { index, symbol, value })
        };
        pairs.flat_map(|pairs| pairs.entries().to_vec()).filter_map(assignment).collect()
    }

    /// Whether `statement`, at `index`, relates constants in a sentence that supposes it, or only equates two names.
    fn picks_case(&self, index: usize, statement: &Statement) -> bool {
        let &[link] = &statement.links[..] else { return false };
        let (sentence, is_inline) =
            (self.surroundings[index].sentence, self.entries[index].context.setting == Setting::Inline);
        let is_supposed =
            is_inline && (sentence.has(Cue::Condition) || self.is_name(link.left) && self.is_name(link.right));
        (is_supposed || sentence.has(Cue::CriticalDamping) || sentence.has(Cue::Existence))
            && self.entries[index].free.is_empty()
            && self.is_constant(link.left)
            && self.is_constant(link.right)
    }

    /// The value of a parameter at which the one coordinate is critically damped.
    fn critical_damping(&self) -> Option<(Symbol, Expr)> {
        (self.syntax.model.coordinates.len() == 1 && self.around().paragraph.has(Cue::CriticalDamping)).then_some(())?;
        let row = &self.state_jacobian(Some(&self.equilibrium(&[])?))[1];
        self.judge.oracle.root(self.syntax.graph().expr(row[1] * row[1] + 4 * row[0]))
    }

    fn is_tied(&self, symbol: Symbol) -> bool {
        self.syntax.model.parameters.iter().any(|parameter| parameter.symbol == symbol && parameter.tied)
    }

    /// Whether the statement at hand falls under the supposition `assignment`.
    pub fn is_in_force(&self, assignment: Assignment) -> bool {
        let (there, here) = (&self.entries[assignment.index].context, &self.entry().context);
        let around = self.surroundings[assignment.index];
        // What the point of a linearization needs lasts as long as the linearization does.
        let is_of_point = around.sentence.has(Cue::Existence) && around.paragraph.has(Cue::SmallMotions);
        there.section == here.section || here.headings.starts_with(&there.headings) || is_of_point
    }

    /// The values that the work has given to constants and inputs, as far as `link` may rely on them.
    pub fn given_values(&self, link: Link) -> Substitution {
        let (graph, inputs, context) = (self.syntax.graph(), self.inputs(), &self.entry().context);
        let (mentioned, mut latest) = (self.symbols(link), Vec::<Assignment>::new());
        let at = |assignment: &Assignment| &self.entries[assignment.index].context;
        for assignment in self.earlier_assignments().filter(|assignment| at(assignment).setting != Setting::Code) {
            let is_input = inputs.contains(&assignment.symbol);
            let is_near = at(&assignment).section == context.section;
            // Data serve the whole file, but a supposition only its section and those under it.
            let is_within = self.is_in_force(assignment);
            let is_datum = graph.symbols_in(&[assignment.value]).is_empty() && assignment.value != Expr::ZERO;
            if (graph.info(assignment.symbol).constant && (is_datum || is_within) || is_input && is_near)
                && latest.iter().all(|later| later.symbol != assignment.symbol)
            {
                latest.push(assignment);
            }
        }
        let is_parameter = |symbol| self.syntax.model.parameters.iter().any(|parameter| parameter.symbol == symbol);
        let is_datum = |assignment: &Assignment| {
            is_parameter(assignment.symbol) && graph.symbols_in(&[assignment.value]).is_empty()
        };
        // A line that still has `m` has not put in the data beside it, so an `l = 1` there excuses no missing `l`.
        let is_kept = |datum: &Assignment| {
            latest.iter().filter(|other| is_datum(other) && mentioned.contains(&other.symbol)).any(|other| {
                other.symbol == datum.symbol || datum.value == Expr::ONE && at(other).paragraph == at(datum).paragraph
            })
        };
        let is_evaluated = self.is_number(link.right) && self.is_constant(link.left);
        let usable = latest.iter().filter(|&assignment| is_evaluated || !is_datum(assignment) || !is_kept(assignment));
        let section = self.around().section;
        let absent =
            [(Cue::Unforced, &inputs), (Cue::Undamped, &self.dampers)].into_iter().filter(|&(cue, _)| section.has(cue));
        let zeros: Vec<_> =
            absent.flat_map(|(_, symbols)| symbols).filter(|symbol| !mentioned.contains(symbol)).copied().collect();
        let given = usable.rev().filter(|assignment| !zeros.contains(&assignment.symbol));
        given
            .map(|assignment| (assignment.symbol, assignment.value))
            .chain(zeros.iter().map(|&symbol| (symbol, Expr::ZERO)))
            .chain(self.point_conditions.iter().copied())
            .chain(self.critical_damping().filter(|_| latest.iter().all(is_datum)))
            .collect()
    }

    pub fn with_given(&self, link: Link) -> Option<Premise> {
        let values = self.given_values(link);
        let words = "it is judged with the values given earlier".into();
        (!values.is_empty()).then(|| Premise { values, words, ..self.plain(link) })
    }

    /// The model's own values, for a document's line that is written in numbers: with no parameter, or with one of many.
    pub fn with_defaults(&self, link: Link) -> Option<Premise> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let is_subject = self.syntax.role(link.left).is_some() || self.syntax.differentiates_built_in(link.left);
        let written = self.symbols(if is_subject { Link { left: link.right, ..link } } else { link });
        let (kept, absent): (Vec<_>, Vec<_>) =
            model.parameters.iter().partition(|parameter| written.contains(&parameter.symbol));
        let is_numeric = !absent.is_empty() && kept.is_empty() || kept.len() == 1 && absent.len() >= 3;
        // The reader of a source file has already decided whether its numbers stand for parameters.
        let context = &self.entry().context;
        let is_source_file = context.setting == Setting::Code && context.cell.is_none();
        if !is_numeric
            || is_source_file
            || self.judge.fold
            || context.setting == Setting::Line
            || self.is_constant(link.right) && self.is_name(link.left) && self.syntax.scalar(link.right).is_some()
        {
            return None;
        }
        // The work's own data go before the model's.
        let given = |symbol| self.earlier_assignments().find(|given| given.symbol == symbol).map(|given| given.value);
        let value = |symbol: Symbol| {
            Some((symbol, model.with_values(&[given(symbol).unwrap_or(graph.symbol(symbol))]).ok()?[0]))
        };
        let values = absent
            .iter()
            .filter(|parameter| !parameter.tied)
            .map(|parameter| value(parameter.symbol))
            .collect::<Option<_>>()?;
        Some(Premise {
            values,
            words: "it is judged with the model's values for the parameters that it lacks".into(),
            ..self.plain(link)
        })
    }

    /// Every parameter at 1, for a line with none under text that speaks of scaled variables.
    pub fn with_units(&self, link: Link) -> Option<Premise> {
        let ones = self.syntax.model.parameters.iter().map(|parameter| (parameter.symbol, Expr::ONE));
        let words = "it is judged in units in which the parameters are 1".into();
        self.is_scaled().then(|| Premise { values: ones.collect(), words, ..self.plain(link) })
    }

    /// Whether the statement has names of the writer's, such as dimensionless groups.
    fn has_own_names(&self) -> bool {
        self.entry().mentions.iter().any(|&(name, _)| self.syntax.role(name).is_none())
    }

    fn has_models_names(&self, link: Link) -> bool {
        let is_models = |id| matches!(self.syntax.form(id), Form::Known { role, .. } if *role != Role::Constant);
        self.syntax.reach(link.sides(), true).into_iter().any(is_models)
    }

    fn is_scaled(&self) -> bool {
        self.around().section.has(Cue::Dimensionless) && self.names(self.entry()).parameters == 0
    }

    /// The input that an equation of motion has written out as a function of time, such as F₀ cos ωt.
    pub fn with_forcing(&self, link: Link) -> Option<Premise> {
        let (oracle, model, inputs) = (&self.judge.oracle, self.syntax.model, self.inputs());
        if !self.mentions(link, &[model.time])
            || self.mentions(link, &inputs)
            || !self.mentions(link, &model.accelerations())
        {
            return None;
        }
        let (graph, state) = (self.syntax.graph(), self.state());
        let (input, law) = oracle.solve_for_any(oracle.restricted(&[self.difference(link)?], &[])[0], &inputs)?;
        let words = format!("it is judged with {} as the function of time that it shows", self.listed([input]));
        let is_of_time = graph.gradient(law, &state).into_iter().all(|slope| self.vanishes(slope));
        is_of_time.then(|| Premise { values: vec![(input, law)], words, ..self.plain(link) })
    }

    /// The outcome of `link`, which holds in no sense, if the model cannot be expected to bear it out.
    pub fn unchecked(&self, link: Link) -> Option<Outcome> {
        let (model, graph, difference) = (self.syntax.model, self.syntax.graph(), self.difference(link)?);
        if matches!(self.entry().context.setting, Setting::Line | Setting::Code) || self.has_jump(link) {
            return None;
        }
        let is_of_positions =
            self.judge.variables_in(difference).iter().all(|symbol| model.positions().contains(symbol));
        let is_path = self.entry().mentions.iter().all(|&(_, marks)| marks == 0)
            && self.energies(link).is_empty()
            && model.constraints.is_empty()
            && self.syntax.role(link.left) == Some((Role::Coordinate, 0))
            && !self.is_constant(link.right);
        let is_unsolved = || {
            is_of_positions
                && self.is_constant(link.right)
                && self.energies(link).is_empty()
                && self.judge.oracle.level_set(difference).is_none()
        };
        let is_energy = self.syntax.role(link.left) == Some((Role::Energy(Energy::Total), 0))
            && self.syntax.scalar(link.right).is_some_and(|value| !graph.mentions(value, &model.rates()));
        let is_evaluated = link.relation == Relation::Approximate && self.has_numbers(link) && !self.is_evaluable(link);
        match () {
            () if self.symbols(link).is_empty() && !self.has_models_names(link) => {
                Some(Outcome::Aside("it is arithmetic, with none of the model's names"))
            }
            () if is_evaluated && self.is_constant(link.left) && self.is_constant(link.right) => {
                Some(Outcome::Given(DATA))
            }
            () if self.is_scaled() && self.energies(link).is_empty() && self.has_own_names() => {
                Some(Outcome::Aside("it is in scaled variables, which the model lacks"))
            }
            () if is_path => Some(Outcome::Given("it names a particular path")),
            () if self.around().paragraph.has(Cue::Equilibrium) && (is_energy || is_unsolved()) => {
                Some(Outcome::Given(STATE))
            }
            () => None,
        }
    }

    /// Whether `link` has a number that is likelier to be a datum than a part of a formula, as ½ and 2 are.
    pub fn has_numbers(&self, link: Link) -> bool {
        let is_datum =
            |id| self.syntax.is_rounded(id) && self.syntax.scalar(id) != Some(self.syntax.graph().fraction(1, 2));
        self.syntax.reach(link.sides(), true).into_iter().any(is_datum)
    }

    /// Whether the work has given a number to every constant that the left side of `link` depends on.
    pub fn is_evaluable(&self, link: Link) -> bool {
        let left = self.judge.oracle.with_given(self.syntax.value(link.left).entries(), &self.given_values(link));
        self.syntax.graph().symbols_in(&left).is_empty()
    }

    /// Whether `link` is written with `values` put in: it lacks a parameter that they replace, and has none of them.
    pub fn has_put_in(&self, link: Link, values: &[(Symbol, Expr)]) -> bool {
        let parameters = self.syntax.model.parameters.iter().map(|parameter| parameter.symbol);
        let replaced: Vec<_> = parameters.filter(|symbol| values.iter().any(|(given, _)| given == symbol)).collect();
        let written = if self.is_name(link.left) { Link { left: link.right, ..link } } else { link };
        // A line with no decimal in it cannot have put 9.81 for g.
        let (graph, has_numbers) = (self.syntax.graph(), self.has_numbers(written));
        let may_vanish = |&(symbol, value): &(Symbol, Expr)| {
            let is_decimal = graph.as_number(value).is_some() && graph.as_integer(graph.expr(20 * value)).is_none();
            replaced.contains(&symbol) && (has_numbers || !is_decimal)
        };
        values.iter().any(may_vanish) && !self.mentions(written, &replaced)
    }

    /// Why `statement`, which does not hold at every state, only sets something.
    pub fn sets(&self, statement: &Statement) -> Option<&'static str> {
        let (first, last) = (statement.links.first()?, statement.links.last()?);
        if statement.links.iter().any(|link| link.relation != Relation::Equal || self.has_jump(*link)) {
            return None;
        }
        if self.picks_case(self.index, statement) {
            return Some(DATA);
        }
        let members = [first.left].into_iter().chain(statement.links.iter().map(|link| link.right));
        let reasons: Option<Vec<_>> =
            members.take(statement.links.len()).map(|member| self.setting(member, last.right)).collect();
        reasons?.pop()
    }

    fn setting(&self, name: Id, value: Id) -> Option<&'static str> {
        let (syntax, graph, model) = (&*self.syntax, self.syntax.graph(), self.syntax.model);
        let (entries, link) =
            (syntax.value(name).entries(), Link { left: name, relation: Relation::Equal, right: value });
        let symbols: Vec<_> = entries.iter().filter_map(|&entry| self.symbol(entry)).collect();
        let is_plain = symbols.len() == entries.len();
        let moves = self.mentions(link, &self.judge.oracle.unknowns);
        if is_plain && symbols.iter().all(|symbol| self.inputs().contains(symbol)) && !moves {
            // An input called `V` may be a slip of the pen for the potential.
            let is_energy = syntax.scalar(value).is_some_and(|value| {
                !self.is_constant(link.right) && self.is_conserved(graph.expr(value - model.potential))
            });
            return (!is_energy && (self.entry().context.setting != Setting::Code || self.is_number(value)))
                .then_some(LAW);
        }
        let is_applied = |id| matches!(syntax.form(id), Form::Apply(..));
        if matches!(syntax.form(name), Form::Apply(partial, _) if partial.differentiations().next().is_none())
            && !syntax.reach([value], true).into_iter().any(is_applied)
        {
            return Some("it chooses a function");
        }
        let is_variable = matches!(syntax.role(name), Some((Role::Coordinate | Role::Signal | Role::Speed(_), _)));
        let is_listed = self.naming(self.index) == Some(Naming::InFull) && self.is_constant(value);
        // So a text shows by how much a state fails to be an equilibrium.
        let is_residual =
            self.around().paragraph.has(Cue::NoEquilibrium) && self.is_number(value) && !self.may_be_linear();
        if is_variable && (is_listed || is_residual) {
            return Some(STATE);
        }
        if !self.is_constant(value) || syntax.has_free_name(name) && !self.is_number(value) {
            return None;
        }
        if self.is_constant(name) {
            let is_chosen =
                is_plain && syntax.role(name).is_some() && !symbols.iter().any(|&symbol| self.is_tied(symbol));
            return (is_chosen || self.entry().is_datum || self.is_supposed()).then_some(DATA);
        }
        // The constraints may fix a length, and then it is no matter of choice.
        let is_fixed = |&entry: &Expr| !graph.mentions(entry, &model.rates()) && self.is_conserved(entry);
        if entries.iter().all(is_fixed) && !self.is_supposed() {
            return None;
        }
        let is_derived = matches!(syntax.role(name), Some((Role::Energy(_) | Role::Force(_) | Role::Multiplier, _)));
        let sentence = self.around().sentence;
        let is_zero = syntax.value(value).entries().iter().all(|&entry| entry == Expr::ZERO);
        let is_squared = matches!(*syntax.form(name), Form::Power(base, _) if self.is_name(base));
        // Where an equilibrium lies is a result, once it takes several parameters to say.
        let is_result = sentence.has(Cue::Equilibrium)
            && graph.symbols_in(syntax.value(value).entries()).len() > 1
            && self.open(link).is_empty()
            && !self.equilibrium_conditions(link).is_empty();
        let is_state = match *syntax.form(name) {
            _ if syntax.role(name) == Some((Role::Energy(Energy::Total), 0)) => {
                self.entry().context.setting != Setting::Line
            }
            _ if sentence.has(Cue::Instant)
                && !syntax.differentiates_built_in(name)
                && (self.is_name(name) || is_squared) =>
            {
                true
            }
            _ if moves && is_plain && is_zero && self.around().paragraph.has(Cue::Equilibrium) => true,
            // An equation of motion is a claim, in a sentence too.
            _ if moves => self.is_supposed() && is_plain && self.is_number(value),
            _ if syntax.differentiates_built_in(name) => self.is_inline() && sentence.has(Cue::Equilibrium),
            _ if is_derived => self.is_supposed(),
            _ if self.is_inline() => !is_result,
            _ if is_plain
                && (self.is_number(value) || !self.open(link).is_empty() && !self.mentions(link, &model.rates())) =>
            {
                true
            }
            _ if self.around().paragraph.has(Cue::Equilibrium) => false,
            Form::Call(..) => self.is_number(value) || sentence.has(Cue::Condition),
            _ => (is_plain || self.is_name(name)) && sentence.has(Cue::Condition),
        };
        is_state.then_some(STATE)
    }
}
