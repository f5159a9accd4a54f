//! Exact numbers.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};

/// A fraction in lowest terms, of any size.
pub type Rational = dashu_ratio::RBig;

/// Arithmetic whose result could be longer than this is left undone, so that no constant swells.
pub(crate) const MOST_BITS: usize = 4096;

/// A rational with its nearest `f64`, cheap to clone.
#[derive(Clone, Debug)]
pub struct Number(Arc<(Rational, f64)>);

impl Number {
    pub(crate) fn new(exact: Rational) -> Self {
        let nearest = exact.to_f64().value();
        Self(Arc::new((exact, nearest)))
    }

    /// The value itself.
    pub fn exact(&self) -> &Rational {
        &self.0.0
    }

    /// The nearest `f64`.
    pub fn to_f64(&self) -> f64 {
        self.0.1
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.exact() == other.exact()
    }
}

impl Eq for Number {}

impl Hash for Number {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_f64().to_bits().hash(state);
    }
}

pub(crate) fn bits(value: &Rational) -> usize {
    value.numerator().bit_len() + value.denominator().bit_len()
}

/// Reads a decimal such as `-1.25e-3` exactly. `None` if it is not one, or has hundreds of digits too many for `f64`.
pub fn parse_decimal(text: &str) -> Option<Rational> {
    const MOST_DIGITS: usize = 800;
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.parse::<i32>().ok()?),
        None => (text, 0),
    };
    let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = format!("{whole}{fraction}");
    let too_long = digits.len() > MOST_DIGITS || exponent.unsigned_abs() as usize > MOST_DIGITS;
    if too_long || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let integer: IBig = digits.parse().ok()?;
    let shift = exponent - fraction.len() as i32;
    let scale = UBig::from(10u8).pow(shift.unsigned_abs() as usize);
    let value = if shift < 0 { Rational::from_parts(integer, scale) } else { Rational::from(integer * scale) };
    Some(if mantissa.starts_with('-') { -value } else { value })
}
