//! The small functions that generated C calls. They compute as the runtime's do.

use qddot_runtime::Scalar;
use qddot_runtime::embedded::{DOUBLE, SINGLE, Tables};

use super::Printer;
use crate::emit::Precision;
use crate::emit::body::Syntax;

const OPENING: &str = r#"#include <float.h>
#include <math.h>
#include <stdint.h>

#if defined(_M_FP_FAST)
#error "compile this file with /fp:precise: without NaN and infinity, it cannot tell an invalid state"
#elif defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "compile this file with -fno-finite-math-only last: without NaN and infinity, it cannot tell an invalid state"
#endif

/* Clang does not say when its flags let it regroup sums or forget NaN, so it is told not to. */
#if defined(__clang__) && __clang_major__ >= 13
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma float_control(precise, on)
#pragma clang fp reassociate(off)
#pragma clang diagnostic pop
#endif

"#;

/// For `double` alone. A `float` has the same 32 bits everywhere.
const WHOLE_CONSTANTS: &str =
    "/* This fails if a flag such as -fsingle-precision-constant rounds every number below to a float. */
typedef char qddot_needs_double_constants_or_code_generated_for_f32[sizeof 0.1 == sizeof($real) ? 1 : -1];

";

const WIDE_RANGE: &str = r#"#if DBL_MAX_10_EXP < 308
#error "this model holds numbers that a 32-bit double cannot: give it units in which they are nearer 1"
#endif

"#;

const TOLERANCE: &str =
    "/* A pivot below this share of its scale counts as zero. On an AVR, a double has only 32 bits. */
#define QDDOT_TOLERANCE (DBL_MANT_DIG < 53 ? $single : $double)

";

const APART: &str = "/* A long function is in parts, so that it compiles quickly. */
#ifdef __GNUC__
#define QDDOT_APART __attribute__((noinline))
#define QDDOT_RESTRICT __restrict
#else
#define QDDOT_APART
#define QDDOT_RESTRICT
#endif

";

const IS_FINITE: &str = "static inline bool is_finite($real x) {
#if defined(__clang__) && $MANT_DIG == $digits
    /* By its bits, since on some targets no pragma undoes -fno-honor-nans. */
    const union { $real value; $bits bits; } number = {x};
    return ($bits)(number.bits << 1) < $infinity;
#else
    return isfinite(x) != 0;
#endif
}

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
    "/* The sine below needs each sum rounded as it is written, to an IEEE $real. Where the compiler does not promise
   that, as with -funsafe-math-optimizations, on an x87 or for an AVR, the library's is used. */
#if $MANT_DIG != $digits || defined(__AVR__) || defined(__ASSOCIATIVE_MATH__)
#define QDDOT_OWN_SINE 0
#elif !defined(__FLT_EVAL_METHOD__) || (__FLT_EVAL_METHOD__ != 0 && __FLT_EVAL_METHOD__ != 16)
#define QDDOT_OWN_SINE 0
#elif defined(__clang__)
#define QDDOT_OWN_SINE (__clang_major__ >= 13)
#elif defined(__GCC_IEC_559)
#define QDDOT_OWN_SINE (__GNUC__ >= 12 || __GCC_IEC_559 > 0)
#else
#define QDDOT_OWN_SINE 0
#endif

#if QDDOT_OWN_SINE
/* Within 3 units in the last place up to $range rad. The angle is k pi/2 + r, with |r| <= pi/4. */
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
#else
static inline void sin_cos($real angle, $real *sine, $real *cosine) {
    *sine = sin$f(angle);
    *cosine = cos$f(angle);
}
#endif

";

/// What must come before `definitions`. A function that is never called is left out, since compilers warn of it.
pub(super) fn needed_by(definitions: &str, printer: &Printer) -> String {
    let is_double = printer.precision == Precision::Double;
    let (sin_cos, range, digits, bits, infinity) = match printer.precision {
        Precision::Single => (sin_cos(&SINGLE, printer), "1e4", "24", "uint32_t", "0xff000000u"),
        Precision::Double => (sin_cos(&DOUBLE, printer), "1e6", "53", "uint64_t", "0xffe0000000000000u"),
    };
    let calls = |name: &str| definitions.contains(name);
    let pieces = [
        (true, OPENING),
        (is_double, WHOLE_CONSTANTS),
        (is_double && printer.is_beyond_single.get(), WIDE_RANGE),
        (calls("QDDOT_TOLERANCE"), TOLERANCE),
        (calls("QDDOT_APART"), APART),
        (calls("is_finite("), IS_FINITE),
        (calls("mul_add(") || calls("sin_cos("), MUL_ADD),
        (calls("sign("), SIGN),
        (calls("lesser("), LESSER),
        (calls("greater("), GREATER),
        (calls("sin_cos("), &sin_cos),
    ];
    let text: String = pieces.iter().filter(|piece| piece.0).map(|piece| piece.1).collect();
    let holes = [
        ("$real", printer.real()),
        ("$f", printer.suffix()),
        ("$F", &printer.suffix().to_uppercase()),
        ("$MANT_DIG", if is_double { "DBL_MANT_DIG" } else { "FLT_MANT_DIG" }),
        ("$digits", digits),
        ("$bits", bits),
        ("$infinity", infinity),
        ("$range", range),
        ("$single", &format!("{:?}", f32::TOLERANCE)),
        ("$double", &format!("{:?}", f64::TOLERANCE)),
    ];
    holes.iter().fold(text, |text, (hole, filling)| text.replace(hole, filling))
}

fn sin_cos<F: Copy + Into<f64>>(tables: &Tables<F>, printer: &Printer) -> String {
    let (number, width) = (|value: &F| printer.number((*value).into()), 8 * size_of::<F>());
    // The sign is in the constant, because clang 14 regroups a negated variable in spite of its pragmas.
    let step = |&part: &F| format!("    r = mul_add(k, {}, r);\n", printer.number(-part.into()));
    let reduction = |parts: &[F]| parts.iter().map(step).collect();
    let horner = |sum: &str, coefficients: &[F]| {
        let step = |(index, coefficient)| match index {
            0 => format!("    {sum} = {};\n", number(coefficient)),
            _ => format!("    {sum} = mul_add({sum}, square, {});\n", number(coefficient)),
        };
        coefficients.iter().rev().enumerate().map(step).collect()
    };
    let holes: [(&str, String); 7] = [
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
