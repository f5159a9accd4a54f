//! The small functions that generated C calls. They compute as the runtime's do.

use qddot_runtime::embedded::{DOUBLE, SINGLE, Tables};

use super::Printer;
use crate::emit::Precision;

const OPENING: &str = "#include <math.h>
#include <stdint.h>

#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error \"compile this file without -ffast-math, which breaks its sines and its tests for invalid states\"
#endif

";

const APART: &str = "/* A long function is in parts, so that it compiles quickly. */
#ifdef __GNUC__
#define QDDOT_APART __attribute__((noinline))
#else
#define QDDOT_APART
#endif

";

const MUL_ADD: &str = "/* a b + c, in one instruction where the processor has it, and never emulated. */
#if defined(FP_FAST_FMA$F) || defined(__FP_FAST_FMA$F)
#define QDDOT_FUSED 1
static inline $real mul_add($real a, $real b, $real c) { return fma$f(a, b, c); }
#else
#define QDDOT_FUSED 0
static inline $real mul_add($real a, $real b, $real c) { return a * b + c; }
#endif

";

const SIGN: &str = "static inline $real sign($real x) { return x > 0 ? 1.0$f : x < 0 ? -1.0$f : x; }\n\n";
const LESSER: &str = "static inline $real lesser($real a, $real b) { return a < b || isnan(a) ? a : b; }\n\n";
const GREATER: &str = "static inline $real greater($real a, $real b) { return a > b || isnan(a) ? a : b; }\n\n";

const SIN_COS: &str =
    "/* Within 3 units in the last place up to $range rad. The angle is k pi/2 + r, with |r| <= pi/4. */
static inline void sin_cos($real angle, $real *sine, $real *cosine) {
    union { $real value; $bits bits; } quarters, s, c;
    quarters.value = mul_add(angle, $turns, $rounder);
    const $real k = quarters.value - $rounder;
    $real r = angle;
#if QDDOT_FUSED
$fused#else
$plain#endif
    r = fabs$f(r) > 1 ? 0 : r;
    const $real square = r * r;
$sine    s.value = mul_add(r * square, s.value, r);
$cosine    c.value = mul_add(square, c.value, 1);
    const $bits swap = (s.bits ^ c.bits) & (0 - (quarters.bits & 1)), half = quarters.bits >> 1 << $sign;
    s.bits ^= swap ^ half;
    c.bits ^= swap ^ half ^ quarters.bits << $sign;
    *sine = s.value;
    *cosine = c.value;
}

";

/// What must come before `definitions`. A function that is never called is left out, since compilers warn of it.
pub(super) fn needed_by(definitions: &str, printer: &Printer) -> String {
    let sin_cos = match printer.precision {
        Precision::Single => sin_cos(&SINGLE, printer).replace("$range", "1e4"),
        Precision::Double => sin_cos(&DOUBLE, printer).replace("$range", "1e6"),
    };
    let pieces = [
        (&["QDDOT_APART"][..], APART),
        (&["mul_add(", "sin_cos("], MUL_ADD),
        (&["sign("], SIGN),
        (&["lesser("], LESSER),
        (&["greater("], GREATER),
        (&["sin_cos("], &sin_cos),
    ];
    let needed = pieces.iter().filter(|(uses, _)| uses.iter().any(|call| definitions.contains(call)));
    let text: String = [OPENING].into_iter().chain(needed.map(|piece| piece.1)).collect();
    text.replace("$real", printer.real())
        .replace("$f", printer.suffix())
        .replace("$F", &printer.suffix().to_uppercase())
}

fn sin_cos<F: Copy + Into<f64>>(tables: &Tables<F>, printer: &Printer) -> String {
    let (number, width) = (|value: &F| printer.number((*value).into()), 8 * size_of::<F>());
    let reduction =
        |parts: &[F]| parts.iter().map(|part| format!("    r = mul_add(-k, {}, r);\n", number(part))).collect();
    let horner = |sum: &str, coefficients: &[F]| {
        let step = |(place, coefficient)| match place {
            0 => format!("    {sum} = {};\n", number(coefficient)),
            _ => format!("    {sum} = mul_add({sum}, square, {});\n", number(coefficient)),
        };
        coefficients.iter().rev().enumerate().map(step).collect()
    };
    let holes: [(&str, String); 8] = [
        ("$bits", format!("uint{width}_t")),
        ("$sign", (width - 1).to_string()),
        ("$turns", printer.number(std::f64::consts::FRAC_2_PI)),
        ("$rounder", number(&tables.rounder)),
        ("$fused", reduction(tables.quarter_fused)),
        ("$plain", reduction(tables.quarter_plain)),
        ("$sine", horner("s.value", tables.sine)),
        ("$cosine", horner("c.value", tables.cosine)),
    ];
    holes.iter().fold(SIN_COS.into(), |text, (hole, filling)| text.replace(hole, filling))
}
