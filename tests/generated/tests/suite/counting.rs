//! A scalar of a user's own, which counts what generated code really runs.

use std::cell::Cell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use qddot_codegen::{Code, Routine};
use qddot_program::Counts;
use qddot_runtime::Scalar;

use crate::{BackEnd, Case};

thread_local!(static COUNTS: Cell<Counts> = Cell::default());

#[derive(Clone, Copy, Debug)]
pub struct Counted(f64);

fn counted(value: f64, kind: fn(&mut Counts) -> &mut usize) -> Counted {
    let mut counts = COUNTS.get();
    *kind(&mut counts) += 1;
    COUNTS.set(counts);
    Counted(value)
}

macro_rules! operators {
    ($($trait:ident $method:ident $kind:ident),*) => {$(
        impl $trait for Counted {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                counted(self.0.$method(other.0), |counts| &mut counts.$kind)
            }
        }
    )*};
}

operators!(Add add add, Sub sub add, Mul mul mul, Div div div);

impl Neg for Counted {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

macro_rules! others {
    ($($function:ident($($other:ident)?))*) => {$(
        fn $function(self $(, $other: Self)?) -> Self {
            counted(Scalar::$function(self.0 $(, $other.0)?), |counts| &mut counts.other)
        }
    )*};
}

impl Scalar for Counted {
    type Mask = bool;
    const EPSILON: f64 = f64::EPSILON;

    fn constant(value: f64) -> Self {
        Self(value)
    }

    fn is_below(self, other: Self) -> bool {
        self.0 < other.0
    }

    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }

    fn sqrt(self) -> Self {
        counted(self.0.sqrt(), |counts| &mut counts.sqrt)
    }

    fn sin_cos(self) -> (Self, Self) {
        (counted(self.0.sin(), |counts| &mut counts.sincos), Self(self.0.cos()))
    }

    // The two tests of validity are comparisons, which no count holds.
    fn all_finite<const N: usize>(values: [Self; N]) -> bool {
        values.iter().all(|value| value.0.is_finite())
    }

    fn exceeds_in_size(self, threshold: Self) -> bool {
        self.0.abs() > threshold.0
    }

    others!(abs() exp() ln() sign() tan() asin() acos() atan() sinh() cosh() tanh());
    others!(powf(other) atan2(other) lesser(other) greater(other));
}

pub fn finds_the_counts_true(case: &Case, code: &Code, arguments: impl Fn(&Routine) -> Vec<f64>) {
    let operations = code.statistics().operations;
    let of_prepare = operations.last().unwrap().1;
    for back_end in case.back_ends {
        let BackEnd::Counted(call) = back_end else { continue };
        for (routine, (_, counts)) in code.compiled().routines().iter().zip(&operations) {
            let x: Vec<_> = arguments(routine).into_iter().map(Counted).collect();
            COUNTS.take();
            call(routine.name, &x, &mut || assert_eq!(COUNTS.take(), of_prepare, "{}", case.name));
            assert_eq!(COUNTS.take(), *counts, "{} {}", case.name, routine.name);
        }
    }
}
