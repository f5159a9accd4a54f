//! Roots, exponentials, logarithms and arc tangents, each computed in its own precision.
//!
//! They are written here because a file with no dependency needs them, and because the usual libraries compute some
//! `f32` functions in `f64`. Each reduces its argument and sums a short series.

macro_rules! elementary {
    ($module:ident, $float:ident, $bits:ident, $ln_2:expr, exp: $exp:literal, ln: $ln:literal, atan: $atan:literal) => {
        pub(crate) mod $module {
            use core::$float::consts::{FRAC_PI_2, FRAC_PI_4, LOG2_E, PI, SQRT_2};

            use super::super::trigonometry::polynomial;

            const FRACTION: u32 = $float::MANTISSA_DIGITS - 1;
            const BIAS: i32 = $float::MAX_EXP - 1;
            /// ln 2 as a sum, whose first part has exact multiples.
            const LN_2: [$float; 2] = $ln_2;
            /// From here on, every number is whole.
            const WHOLE: $float = 1.0 / $float::EPSILON;

            /// 1/first, 1/(first + step), and so on; or the running products of these.
            const fn reciprocals<const N: usize>(first: f64, step: f64, running: bool) -> [$float; N] {
                let (mut table, mut denominator, mut i) = ([0.0; N], 1.0, 0);
                while i < N {
                    denominator = (first + step * i as f64) * if running { denominator } else { 1.0 };
                    table[i] = (1.0 / denominator) as $float;
                    i += 1;
                }
                table
            }

            fn two_to(power: i32) -> $float {
                $float::from_bits((power.wrapping_add(BIAS) as $bits) << FRACTION)
            }

            /// m and e of a positive, finite x = m 2ᵉ, with 1 ≤ m < 2.
            fn split(x: $float) -> ($float, i32) {
                let (x, shift) = if x.is_normal() { (x, 0) } else { (x * WHOLE, FRACTION as i32) };
                let mantissa = x.to_bits() & ((1 << FRACTION) - 1) | $float::to_bits(1.0);
                ($float::from_bits(mantissa), (x.to_bits() >> FRACTION) as i32 - BIAS - shift)
            }

            fn is_whole(x: $float) -> bool {
                x.abs() >= WHOLE || x.abs() as $bits as $float == x.abs()
            }

            pub(crate) fn sqrt(x: $float) -> $float {
                if x <= 0.0 || !x.is_finite() {
                    return if x < 0.0 { $float::NAN } else { x };
                }
                let (mantissa, exponent) = split(x);
                let square = mantissa * two_to(exponent & 1);
                let mut root = 0.686 + 0.343 * square;
                for _ in 0..2 + FRACTION / 20 {
                    root = 0.5 * (root + square / root);
                }
                root * two_to(exponent >> 1)
            }

            pub(crate) fn exp(x: $float) -> $float {
                const LIMIT: $float = BIAS as $float;
                if x.abs() > LIMIT {
                    return if x > 0.0 { $float::INFINITY } else { 0.0 };
                }
                let power = (x * LOG2_E + $float::copysign(0.5, x)) as i32;
                let rest = x - power as $float * LN_2[0] - power as $float * LN_2[1];
                let series = 1.0 + rest * polynomial(rest, &const { reciprocals::<$exp>(1.0, 1.0, true) });
                series * two_to(power >> 1) * two_to(power - (power >> 1))
            }

            pub(crate) fn ln(x: $float) -> $float {
                if x <= 0.0 || !x.is_finite() {
                    return if x == 0.0 {
                        $float::NEG_INFINITY
                    } else if x < 0.0 {
                        $float::NAN
                    } else {
                        x
                    };
                }
                let (mantissa, exponent) = match split(x) {
                    (mantissa, exponent) if mantissa > SQRT_2 => (0.5 * mantissa, (exponent + 1) as $float),
                    (mantissa, exponent) => (mantissa, exponent as $float),
                };
                // ln m = 2 artanh s, and 2 s = f − s f.
                let f = mantissa - 1.0;
                let s = f / (mantissa + 1.0);
                let tail = 2.0 * s * s * polynomial(s * s, &const { reciprocals::<$ln>(3.0, 2.0, false) });
                exponent * LN_2[0] + (f - (s * (f - tail) - exponent * LN_2[1]))
            }

            pub(crate) fn pow(base: $float, exponent: $float) -> $float {
                if exponent == 0.0 {
                    return 1.0;
                }
                let size = exp(exponent * ln(base.abs()));
                match (base < 0.0, is_whole(exponent), is_whole(0.5 * exponent)) {
                    (true, false, _) => $float::NAN,
                    (true, true, false) => -size,
                    _ => size,
                }
            }

            pub(crate) fn atan2(y: $float, x: $float) -> $float {
                let steep = y.abs() > x.abs();
                let (rise, run) = if steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
                let slope = if rise == 0.0 && run == 0.0 { 0.0 } else { rise / run };
                let (start, s) = if slope > 0.5 { (FRAC_PI_4, (slope - 1.0) / (slope + 1.0)) } else { (0.0, slope) };
                let tail = s * s * polynomial(-s * s, &const { reciprocals::<$atan>(3.0, 2.0, false) });
                let angle = start + (s - s * tail);
                let angle = if steep { FRAC_PI_2 - angle } else { angle };
                if x.is_sign_negative() { PI - angle } else { angle }.copysign(y)
            }
        }
    };
}

elementary!(single, f32, u32, [0.69311523, 3.1946183e-5], exp: 7, ln: 4, atan: 10);
elementary!(double, f64, u64, [0.6931471806019545, -4.2009150726810846e-11], exp: 13, ln: 10, atan: 25);
