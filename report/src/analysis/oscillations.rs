//! Small oscillations in formulas: M and K, the determinant, the frequencies and the shapes.

use qddot_algebra::{Expr, Symbol};
use qddot_analysis::{LinearFormulas, NormalMode, Oscillations, Quantity, SecondOrder};
use qddot_derive::{Filling, Typesetter};
use serde_json::{Map, Value, json};

use super::symbols;

const FREQUENCY: [&str; 4] = ["omega", "Omega", "nu", "varpi"];
const EXPONENT: [&str; 4] = ["s", "sigma", "z", "zeta"];

/// M, C, G and K as the reader has seen them, if each has a name.
pub(super) type Names = Option<Vec<(i32, Symbol)>>;

/// The equations of the second order, and their matrices with the power of s that each goes with.
pub(super) fn second_order(document: &mut Typesetter, linear: &LinearFormulas, equations: &SecondOrder) -> Names {
    let (model, graph) = (&linear.model, linear.model.graph());
    let own = || equations.coordinates.iter().filter_map(|&x| model.coordinates.iter().find(|q| q.symbol == x));
    let derivatives: Vec<_> = own().map(|q| [q.symbol, q.rate, q.acceleration]).collect();
    let matrices: [(_, _, &[&str], _); 4] = [
        (2, Some(&equations.mass), &["M", "Mass"], "mass"),
        (1, equations.damping.as_ref(), &["C", "Damping"], "damping"),
        (1, equations.gyroscopic.as_ref(), &["G", "Gyro"], "gyroscopic"),
        (0, Some(&equations.stiffness), &["K", "Stiffness"], "stiffness"),
    ];
    let matrices: Vec<_> =
        matrices.into_iter().filter_map(|(power, m, stems, word)| Some((power, m?, stems, word))).collect();
    document.prose(match equations.coordinates.len() < model.coordinates.len() {
        true => "To first order in the deviations, along the motions that the constraints allow:",
        false => "To first order in the deviations, the equations of motion are",
    });
    for (i, &force) in equations.forces.iter().enumerate() {
        let entry = |power: i32, j: usize| graph.sum(matrices.iter().filter(|m| m.0 == power).map(|m| m.1[i][j]));
        let terms = [2, 1, 0].into_iter().flat_map(|power| (0..derivatives.len()).map(move |j| (power, j)));
        let terms: Vec<_> = terms.map(|(power, j)| (entry(power, j), derivatives[j][power as usize])).collect();
        document.linear_equation(&terms, force);
    }
    let words = Filling::List(matrices.iter().map(|matrix| Filling::Words(matrix.3.into())).collect());
    document.heading("Matrices");
    document.sentence("For {}, the {} matrices are", &[symbols(model, equations.coordinates.iter().copied()), words]);
    let names: Vec<_> = matrices.iter().map(|m| Some((m.0, document.named_matrix(m.2, m.1)?))).collect();
    names.into_iter().collect()
}

/// The frequencies and, in steps, the way to them and the shapes.
pub(super) fn modes(document: &mut Typesetter, linear: &LinearFormulas, found: &Oscillations, names: &Names) {
    let graph = linear.model.graph();
    let (omega, mut frequencies) = document.constants(&FREQUENCY, found.modes.len());
    let (s, exponents) = document.constants(&EXPONENT, found.exponents.len());
    let is_damped = found.modes.iter().any(|mode| mode.decay_rate.is_some());
    let (beta, mut decays) = document.constants(&["beta", "gamma", "delta", "kappa"], found.modes.len());
    if found.modes.len() == 1 {
        (frequencies, decays) = (vec![omega], vec![beta]);
    }
    if linear.steps {
        determinant(document, linear, found, names, [omega, s]);
    }
    let has_formula = |mode: &NormalMode| mode.squared_frequency.formula.is_some();
    if !linear.steps && !found.modes.iter().any(has_formula) || found.modes.is_empty() && found.exponents.is_empty() {
        return;
    }
    document.heading("Natural frequencies");
    if !linear.steady_if_zero.is_empty() {
        document.prose("The state is an equilibrium at the model's values, and at any others for which");
        linear.steady_if_zero.iter().for_each(|&drift| document.equation(drift, Expr::ZERO));
        document.prose("and there");
    }
    if is_damped {
        let pair = Filling::Polynomial(s, vec![graph.expr(omega.powi(2)), graph.expr(2 * beta), Expr::ONE]);
        let damped = Filling::Formula(graph.expr((omega.powi(2) - beta.powi(2)).sqrt()));
        document.sentence(
            "Each pair of roots is that of {}. The mode decays at the rate {}, and oscillates at the frequency {} if that is real.",
            &[pair, Filling::Formula(graph.symbol(beta)), damped],
        );
    }
    for ((mode, &omega), &beta) in found.modes.iter().zip(&frequencies).zip(&decays) {
        match (mode.frequency, mode.squared_frequency.formula) {
            (Some(frequency), _) => document.result(graph.symbol(omega), frequency),
            (None, Some(square)) => document.result(graph.expr(omega.powi(2)), square),
            (None, None) => {}
        }
        mode.decay_rate
            .and_then(|decay| decay.formula)
            .into_iter()
            .for_each(|decay| document.result(graph.symbol(beta), decay));
    }
    let squares = || found.modes.iter().map(|mode| mode.squared_frequency);
    if squares().any(|square| square.formula == Some(Expr::ZERO)) {
        document.prose("A frequency of zero is a drift, which no force resists.");
    }
    if found.modes.iter().any(|mode| mode.grows) {
        document
            .prose("Where the square is negative, the motion grows and does not oscillate, so the state is unstable.");
    }
    if found.modes.iter().any(|mode| mode.flutters) {
        document.prose(
            "At the model's values two of these are complex, so an oscillation grows and the state is unstable.",
        );
    }
    if !linear.steps {
        return;
    }
    if found.exponents.iter().any(|root| root.formula.is_some()) {
        document.prose("The roots that belong to no oscillation are");
        let roots = exponents.iter().zip(&found.exponents).filter_map(|(&s, root)| Some((s, root.formula?)));
        roots.for_each(|(s, root)| document.result(graph.symbol(s), root));
    }
    let is_news = |quantity: &Quantity| quantity.formula.is_none_or(|formula| graph.as_number(formula).is_none());
    let mut numbers = Vec::new();
    for ((mode, &omega), &beta) in found.modes.iter().zip(&frequencies).zip(&decays) {
        let square = Some(mode.squared_frequency).filter(is_news).and_then(|square| square.value);
        numbers.extend(square.filter(|&square| square >= 0.0).map(|square| (omega, square.sqrt())));
        numbers.extend(mode.decay_rate.filter(is_news).and_then(|decay| Some((beta, decay.value?))));
    }
    numbers.extend(
        exponents.iter().zip(&found.exponents).filter(|r| is_news(r.1)).filter_map(|(&s, root)| Some((s, root.value?))),
    );
    if !numbers.is_empty() {
        document.prose("With the model's values:");
        numbers.into_iter().for_each(|(symbol, value)| document.value(symbol, value));
    }
    if let Some(equations) = linear.second_order.as_ref().filter(|equations| equations.coordinates.len() > 1) {
        shapes(document, linear, equations, found);
    }
}

fn determinant(
    document: &mut Typesetter,
    linear: &LinearFormulas,
    found: &Oscillations,
    names: &Names,
    [omega, s]: [Symbol; 2],
) {
    let (model, graph) = (&linear.model, linear.model.graph());
    document.heading("Characteristic equation");
    let Some(factors) = &found.determinant else {
        return document.prose(
            "The characteristic determinant is past the budget for algebra, so its roots are given in numbers only.",
        );
    };
    let (variable, trial) = match found.in_squares {
        true => (graph.expr(omega.powi(2)), graph.expr((omega * model.time).cos())),
        false => (graph.symbol(s), graph.call(qddot_algebra::Function::Exp, graph.expr(s * model.time))),
    };
    let coefficient = |power: i32| match (found.in_squares, power) {
        (true, 2) => graph.neg(variable),
        _ => graph.powi(variable, power),
    };
    let mut terms: Vec<_> = names.iter().flatten().map(|&(power, name)| (coefficient(power), name)).collect();
    if found.in_squares {
        terms.reverse();
    }
    let template = if terms.is_empty() {
        "A motion in proportion to {} needs"
    } else {
        "A motion in proportion to {} needs this determinant to vanish:"
    };
    document.sentence(template, &[Filling::Formula(trial)]);
    let (x, step) = if found.in_squares { (omega, 2) } else { (s, 1) };
    document.determinant(&terms, &factors[usize::from(terms.is_empty())..], x, step);
    if !found.is_solved {
        document.prose(
            "It does not factor into pieces of degree two at most, so some of its roots have no simple formula.",
        );
    } else if !found.in_squares && found.modes.iter().any(|mode| mode.decay_rate.is_none()) {
        let fillings = [graph.expr(s.powi(2)), graph.expr(-omega.powi(2))].map(Filling::Formula);
        document.sentence("For a mode that is not damped, {} is {}.", &fillings);
    }
}

fn shapes(document: &mut Typesetter, linear: &LinearFormulas, equations: &SecondOrder, found: &Oscillations) {
    let (model, graph) = (&linear.model, linear.model.graph());
    let entry = |quantity: &Quantity| {
        let rounded = || Some(graph.number(qddot_algebra::parse_decimal(&format!("{:.5e}", quantity.value?))?));
        quantity.formula.or_else(rounded).map(|entry| vec![entry])
    };
    let column = |(i, mode): (usize, &NormalMode)| Some((i, mode.shape.iter().map(entry).collect::<Option<Vec<_>>>()?));
    let columns: Vec<_> =
        found.modes.iter().enumerate().filter_map(column).filter(|column| !column.1.is_empty()).collect();
    if columns.is_empty() {
        return;
    }
    document.heading("Mode shapes");
    document.sentence(
        "In each mode, the amplitudes of {} are in these ratios.",
        &[symbols(model, equations.coordinates.iter().copied())],
    );
    let lagging = equations.coordinates.iter().zip(equations.lags.iter().flatten()).filter(|pair| *pair.1);
    if lagging.clone().next().is_some() {
        document.sentence(
            "The motion of {} is a quarter of a cycle behind the rest.",
            &[symbols(model, lagging.map(|pair| *pair.0))],
        );
    }
    if found.modes.iter().flat_map(|mode| &mode.shape).any(|entry| entry.formula.is_none()) {
        document.prose("Those in decimals are for the model's values.");
        graph.prefer_fractions(false);
    }
    document.vectors(&["a", "A", "v", "u"], &columns);
}

/// The keys of `formulas` and of `values` that are about the oscillations.
pub(super) fn for_programs(typesetter: &mut Typesetter, linear: &LinearFormulas) -> [Map<String, Value>; 2] {
    let (graph, mut formulas, mut values) = (linear.model.graph(), Map::new(), Map::new());
    let (modes, exponents) =
        linear.oscillations.as_ref().map_or((&[][..], &[][..]), |found| (&found.modes, &found.exponents));
    let lists = [
        ("frequencies_squared", modes.iter().map(|mode| mode.squared_frequency).collect::<Vec<_>>()),
        ("decay_rates", modes.iter().map(|mode| mode.decay_rate.unwrap_or(Quantity::ZERO)).collect()),
        ("exponents", exponents.to_vec()),
    ];
    let mut texts =
        |all: &[Quantity]| json!(all.iter().map(|one| typesetter.inline_as_given(one.formula?)).collect::<Vec<_>>());
    let numbers = |all: &[Quantity]| json!(all.iter().map(|one| one.value).collect::<Vec<_>>());
    for (key, list) in lists {
        formulas.insert(key.into(), texts(&list));
        values.insert(key.into(), numbers(&list));
    }
    let shapes = || modes.iter().map(|mode| Some(&mode.shape[..]).filter(|shape| !shape.is_empty()));
    formulas.insert("shapes".into(), json!(shapes().map(|shape| shape.map(&mut texts)).collect::<Vec<_>>()));
    values.insert("shapes".into(), json!(shapes().map(|shape| shape.map(numbers)).collect::<Vec<_>>()));
    let determinant = linear.oscillations.as_ref().and_then(|found| {
        let (omega, s) = (typesetter.constants(&FREQUENCY, 0).0, typesetter.constants(&EXPONENT, 0).0);
        let (name, variable) = if found.in_squares { (omega, graph.expr(omega.powi(2))) } else { (s, graph.symbol(s)) };
        let factor = |(coefficients, power): &(Vec<Expr>, i32)| {
            let terms =
                coefficients.iter().zip(0..).map(|(&value, degree)| graph.expr(value * graph.powi(variable, degree)));
            graph.powi(graph.sum(terms), *power)
        };
        let text = typesetter.inline_as_given(graph.product(found.determinant.as_ref()?.iter().map(factor)))?;
        Some(json!({ "variable": graph.name(name), "polynomial": text }))
    });
    formulas.insert("determinant".into(), json!(determinant));
    [formulas, values]
}
