//! The runtime's functions against the standard library's, for every built-in scalar.

use qddot_runtime::wide::{f32x8, f64x4};
use qddot_runtime::{Lanes, Scalar};

/// A precision under test. Its values travel as `f64`.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Precision {
    Single,
    Double,
}
use Precision::{Double, Single};

impl Precision {
    fn round(self, x: f64) -> f64 {
        if self == Single { f64::from(x as f32) } else { x }
    }

    fn ulp(self, x: f64) -> f64 {
        let single = x.abs() as f32;
        if self == Single { f64::from(single.next_up() - single) } else { x.abs().next_up() - x.abs() }
    }

    /// The error in units in the last place.
    fn error(self, found: f64, expected: f64) -> f64 {
        let same = found == self.round(expected) || found.is_nan() && expected.is_nan();
        if same { 0.0 } else { (found - expected).abs() / self.ulp(expected) }
    }

    /// The results of one number, of several side by side, and of lanes.
    fn sin_cos(self, x: f64) -> [(f64, f64); 3] {
        fn ways<L: Lanes>(x: L::Element) -> [(L::Element, L::Element); 3] {
            let (sines, cosines) = Scalar::sin_cos_each([-x, x + x, -x, -x, x]);
            let (sin, cos) = L::from_fn(|lane| if lane == 1 { x } else { -x }).sin_cos();
            [x.sin_cos(), (sines[4], cosines[4]), (sin.lane(1), cos.lane(1))]
        }
        if self == Single { ways::<f32x8>(x as f32).map(|(s, c)| (s.into(), c.into())) } else { ways::<f64x4>(x) }
    }
}

#[test]
fn sin_cos_is_within_three_ulp_in_its_range() {
    let mut random = fastrand::Rng::with_seed(1);
    for (precision, range) in [(Single, 1e4_f64), (Double, 1e6)] {
        let spread: Vec<f64> = (0..60_000).map(|i| (2.0 * random.f64() - 1.0) * range.powi(1 - i % 3)).collect();
        // Next to a multiple of π/2, one result is tiny and needs every digit of the reduction.
        let last = (range / std::f64::consts::FRAC_PI_2) as u32;
        let quarters = (0..6000).chain(last - 6000..last).map(|k| f64::from(k) * std::f64::consts::FRAC_PI_2);
        let around_one = (0..20_000).map(|i| f64::from(i) * 4e-4);
        for x in spread.into_iter().chain(quarters).chain(around_one).map(|x| precision.round(x)) {
            for (sin, cos) in precision.sin_cos(x) {
                let errors = [precision.error(sin, x.sin()), precision.error(cos, x.cos())];
                assert!(errors.iter().all(|&error| error <= 3.0), "{precision:?} at {x}: {errors:?}");
            }
        }
    }
}

#[test]
fn sin_cos_is_that_of_a_neighbouring_angle_beyond_its_range() {
    let mut random = fastrand::Rng::with_seed(2);
    for (precision, first, span) in
        [(Single, 4.0, 5.0), (Single, 9.0, 29.5), (Double, 6.0, 12.0), (Double, 18.0, 290.0)]
    {
        for i in 0..30_000 {
            let x = precision.round(10_f64.powf(first + span * random.f64()) * if i % 2 == 0 { 1.0 } else { -1.0 });
            for (sin, cos) in precision.sin_cos(x) {
                let apart = (sin * x.cos() - cos * x.sin()).atan2(cos * x.cos() + sin * x.sin());
                assert!(apart.abs() <= 8.0 * precision.ulp(x), "{precision:?} at {x}: {apart} rad off");
                assert!(sin.abs() <= 1.0 && cos.abs() <= 1.0 && (sin.hypot(cos) - 1.0).abs() < 1e-5, "at {x}");
            }
        }
        for x in [f64::INFINITY, f64::NEG_INFINITY, f64::NAN] {
            assert!(precision.sin_cos(x).iter().all(|(sin, cos)| sin.is_nan() && cos.is_nan()));
        }
    }
}

fn arguments() -> impl Iterator<Item = f64> {
    let mut random = fastrand::Rng::with_seed(3);
    let special = [0.0, 1.0, -1.0, 2.0, -3.0, 0.5, 1e-42, 1e-310, 89.0, 710.0, -100.0, -740.0, 1e30, -1e30, f64::NAN];
    let scales = [1e-12, 1e-3, 1.0, 3.0, 30.0, 1e4].into_iter().cycle().take(6000);
    special.into_iter().chain(scales.map(move |scale| scale * (2.0 * random.f64() - 1.0)))
}

#[test]
fn other_functions_are_within_eight_ulp() {
    macro_rules! check {
        ($($function:ident)*) => {$(
            for x in arguments().filter(|x| stringify!($function) != "tan" || x.abs() <= 1e4) {
                let single = Single.error(Scalar::$function(x as f32).into(), Single.round(x).$function());
                let double = Double.error(Scalar::$function(x), x.$function());
                let lanes = Double.error(Scalar::$function(f64x4::splat(x)).lane(2), x.$function());
                let errors = [single, double, lanes];
                assert!(errors.iter().all(|&error| error <= 8.0), "{}({x}): {errors:?}", stringify!($function));
            }
        )*};
    }
    check!(sqrt exp ln tan asin acos atan sinh cosh tanh abs);
}

#[test]
fn functions_of_two_arguments_agree_with_the_standard_library() {
    let few = || arguments().take(90).map(|x| Single.round(x));
    for (a, b) in few().flat_map(|a| few().map(move |b| (a, b))) {
        assert!(Double.error(Scalar::atan2(a, b), a.atan2(b)) <= 4.0, "atan2({a}, {b})");
        assert!(Single.error(Scalar::atan2(a as f32, b as f32).into(), a.atan2(b)) <= 4.0, "atan2({a}, {b})");
        if a.is_nan() || b.is_nan() {
            assert!(a.lesser(b).is_nan() && a.greater(b).is_nan());
            continue;
        }
        assert_eq!((a.lesser(b), a.greater(b)), (a.min(b), a.max(b)));
        let bound = 4.0 + 4.0 * (b * a.abs().ln()).abs().min(750.0);
        assert!(Double.error(Scalar::powf(a, b), a.powf(b)) <= bound, "{a}^{b}");
        assert!(Single.error(Scalar::powf(a as f32, b as f32).into(), a.powf(b)) <= bound, "{a}^{b}");
    }
}

#[test]
fn checks_are_made_lane_by_lane() {
    let values = f64x4::from_array([1e300, f64::INFINITY, -0.0, f64::NAN]);
    let finite = Scalar::all_finite([values, values]);
    assert_eq!([0, 1, 2, 3].map(|lane| finite.lane(lane)), [true, false, true, false]);
    let significant = f64x4::from_array([-1e-26, 1e-42, 0.0, f64::NAN]).is_significant(f64x4::splat(1e-26));
    assert_eq!([0, 1, 2, 3].map(|lane| significant.lane(lane)), [true, false, false, false]);
    assert_eq!([-2.0, 0.0, 3.0].map(Scalar::sign), [-1.0, 0.0, 1.0]);
}
