//! Numbers as people read them.

/// `value` to six or seven digits.
pub(crate) fn brief(value: f64) -> String {
    if value == 0.0 || (1e-4..1e6).contains(&value.abs()) {
        format!("{}", value as f32)
    } else {
        format!("{value:.3e}")
    }
}

/// `value` to `digits` significant digits, without trailing zeros.
pub fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits - 1).parse().unwrap_or(value);
    if value == 0.0 || (1e-3..1e7).contains(&value.abs()) { format!("{}", value + 0.0) } else { format!("{value:e}") }
}

/// The least of 1, 2 and 5 times a power of ten that is no less than `step`.
pub fn round_step(step: f64) -> f64 {
    let power = step.log10().floor();
    let candidates = [1, 2, 5, 10].map(|digit| format!("{digit}e{power}").parse().unwrap_or(step));
    candidates.into_iter().find(|&round| round >= step * (1.0 - 1e-9)).unwrap_or(step)
}
