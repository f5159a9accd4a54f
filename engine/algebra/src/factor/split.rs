//! Finds a factor of a polynomial. Variables are replaced by numbers so large that the digits of a result are its
//! coefficients, and every guess is proved by division, so a failure can only leave a polynomial unsplit.

use dashu_base::{BitTest, Gcd, UnsignedAbs};
use dashu_int::IBig;

use super::meter::Meter;
use super::polynomial::{Polynomial, balanced};

/// Arithmetic on longer numbers would take a noticeable time.
const MOST_BITS: usize = 200_000;
/// A quadratic has roots modulo half of all primes.
const PRIMES: [u64; 20] =
    [211, 223, 227, 229, 233, 239, 241, 251, 257, 263, 269, 271, 277, 281, 283, 293, 307, 311, 313, 317];

fn spend_on_numbers(bits: usize, count: usize, meter: &Meter) -> Option<()> {
    meter.spend(if bits > MOST_BITS { usize::MAX } else { count * (1 + (bits / 2048).pow(2)) })
}

/// A proper factor of `whole`, which is primitive. One is found if it lacks some variable, is repeated, or has a degree
/// of two at most in a variable.
pub fn factor_of(whole: &Polynomial, meter: &Meter) -> Option<Polynomial> {
    let mut variables = whole.variables();
    variables.sort_by_key(|&variable| whole.degree(variable));
    let is_proper = |factor: &Polynomial| !factor.is_constant() && factor != whole;
    let alone = variables.iter().find(|&&x| whole.coefficients(x)[0].is_zero()).map(|&x| Polynomial::variable(x));
    if alone.is_some() {
        return alone.filter(is_proper);
    }
    if let Some(content) = variables.iter().find_map(|&x| content(whole, x, meter).filter(is_proper)) {
        return Some(content);
    }
    let first = *variables.first().filter(|&&x| whole.degree(x) > 1)?;
    let repeated = |p: &Polynomial| gcd(p, &p.derivative(first), meter).filter(|factor| !factor.is_constant());
    if repeated(&sample(whole, first)).is_some()
        && let Some(factor) = repeated(whole)
    {
        return Some(factor.primitive().1);
    }
    // Up to the fifth degree, whatever splits has a factor of degree two at most.
    variables.truncate(if whole.degree(first) <= 5 { 1 } else { variables.len() });
    variables.into_iter().find_map(|x| low_factor(whole, x, meter))
}

/// The greatest factor that lacks `variable`.
fn content(whole: &Polynomial, variable: usize, meter: &Meter) -> Option<Polynomial> {
    let mut parts: Vec<_> = whole.coefficients(variable).into_iter().filter(|part| !part.is_zero()).collect();
    parts.sort_by_key(Polynomial::len);
    let common = parts[1..].iter().try_fold(parts[0].clone(), |common, part| gcd(&common, part, meter))?;
    Some(common.primitive().1)
}

/// The heuristic greatest common divisor of Char, Geddes and Gonnet.
fn gcd(a: &Polynomial, b: &Polynomial, meter: &Meter) -> Option<Polynomial> {
    if a.is_zero() || b.is_zero() {
        return Some(a.plus(b));
    }
    spend_on_numbers(a.bits().max(b.bits()), a.len() + b.len(), meter)?;
    let ((a_size, a), (b_size, b)) = (a.primitive(), b.primitive());
    let size = IBig::from(a_size.gcd(b_size));
    if a.is_constant() || b.is_constant() {
        return Some(Polynomial::constant(size));
    }
    for (one, other) in [(&a, &b), (&b, &a)] {
        if let Some(&own) = one.variables().iter().find(|&&x| other.degree(x) == 0) {
            let common = one.coefficients(own).iter().try_fold(other.clone(), |common, part| gcd(&common, part, meter));
            return Some(common?.scaled(&size));
        }
    }
    let (x, mut point) = (a.variables()[0], (IBig::ONE << (a.bits().min(b.bits()) + 2)) + IBig::from(29));
    for _ in 0..3 {
        spend_on_numbers(point.bit_len() * usize::from(a.degree(x).max(b.degree(x))), 1, meter)?;
        let guess = gcd(&a.at(x, &point), &b.at(x, &point), meter)?.interpolated(x, &point).primitive().1;
        if a.over(&guess, meter).is_some() && b.over(&guess, meter).is_some() {
            return Some(guess.scaled(&size));
        }
        point = point * 73 + 11;
    }
    None
}

/// `whole` with a small number for each variable but `x`.
fn sample(whole: &Polynomial, x: usize) -> Polynomial {
    let mut random = fastrand::Rng::with_seed(0);
    let others = whole.variables().into_iter().filter(|&other| other != x);
    others.fold(whole.clone(), |rest, other| rest.at(other, &random.u16(1000..).into()))
}

/// A proper factor of degree one or two in `x`.
fn low_factor(whole: &Polynomial, x: usize, meter: &Meter) -> Option<Polynomial> {
    let numbers = |p: &Polynomial| p.coefficients(x).iter().map(Polynomial::to_integer).collect::<Vec<_>>();
    let small = numbers(&sample(whole, x));
    PRIMES.iter().find(|&&prime| !likely_factors(&small, prime, meter).is_empty())?;

    let (mut bits, mut points) = (whole.bits() + 12, Vec::new());
    for other in whole.variables().into_iter().filter(|&other| other != x) {
        points.push((other, (IBig::ONE << bits) + IBig::ONE));
        bits *= usize::from(whole.degree(other)) + 1;
        spend_on_numbers(bits, 1, meter)?;
    }
    let large = numbers(&points.iter().fold(whole.clone(), |rest, (other, point)| rest.at(*other, point)));
    PRIMES.iter().flat_map(|&prime| likely_factors(&large, prime, meter)).find_map(|coefficients| {
        let guess = Polynomial::from_coefficients(x, coefficients.into_iter().map(Polynomial::constant));
        let guess = points.iter().rev().fold(guess, |guess, (other, point)| guess.interpolated(*other, point));
        let guess = guess.over(&content(&guess, x, meter)?, meter)?.primitive().1;
        whole.over(&guess, meter).map(|_| guess)
    })
}

/// Multiples of proper factors of the polynomial with these `coefficients`, from one or two of its p-adic roots.
fn likely_factors(coefficients: &[IBig], prime: u64, meter: &Meter) -> Vec<Vec<IBig>> {
    const SPARE_BITS: usize = 40;
    let (degree, lead) = (coefficients.len() - 1, &coefficients[coefficients.len() - 1]);
    let bound = coefficients.iter().map(|value| value.unsigned_abs().bit_len()).max().unwrap_or(0) + degree + 2;
    let slopes: Vec<_> = coefficients.iter().zip(0u32..).skip(1).map(|(value, power)| value * power).collect();
    let residue =
        |value: &IBig| u64::try_from(value % IBig::from(prime) + IBig::from(prime)).unwrap_or_default() % prime;
    let [small, small_slopes] = [coefficients, &slopes].map(|all| all.iter().map(residue).collect::<Vec<_>>());
    let small_at = |all: &[u64], x: u64| all.iter().rev().fold(0, |sum, value| (sum * x + value) % prime);
    let roots: Vec<_> = (0..prime).filter(|&x| small_at(&small, x) == 0 && small_at(&small_slopes, x) != 0).collect();
    if spend_on_numbers(bound, 8 * degree * (1 + roots.len()), meter).is_none() {
        return Vec::new();
    }

    // Each of Newton's steps doubles the number of digits.
    let digits = (bound + SPARE_BITS) / prime.ilog2() as usize + 1;
    let mut moduli: Vec<_> = std::iter::successors(Some(digits), |&n| (n > 2).then(|| n.div_ceil(2))).collect();
    moduli.reverse();
    let moduli: Vec<_> = moduli.into_iter().map(|digits| IBig::from(prime).pow(digits)).collect();
    let at =
        |all: &[IBig], x: &IBig, modulus: &IBig| all.iter().rev().fold(IBig::ZERO, |sum, c| (sum * x + c) % modulus);
    let lift = |root: u64| {
        let slope = small_at(&small_slopes, root);
        let inverse = (1..prime).find(|inverse| inverse * slope % prime == 1).unwrap_or(1);
        let (mut root, mut inverse) = (IBig::from(root), IBig::from(inverse));
        for modulus in &moduli {
            root = (&root - at(coefficients, &root, modulus) * &inverse) % modulus;
            inverse = &inverse * (IBig::from(2) - at(&slopes, &root, modulus) * &inverse) % modulus;
        }
        root
    };
    let roots: Vec<_> = roots.into_iter().map(lift).collect();
    let singles = roots.iter().map(|root| vec![-root, IBig::ONE]);
    let pairs = (0..roots.len()).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|_| degree > 2);
    let pairs = pairs.map(|(i, j)| vec![&roots[i] * &roots[j], -(&roots[i] + &roots[j]), IBig::ONE]);
    let modulus = &moduli[moduli.len() - 1];
    let whole = |monic: Vec<IBig>| {
        let entry =
            |value: &IBig| Some(balanced(&(value * lead), modulus)).filter(|x| x.unsigned_abs().bit_len() <= bound);
        monic.iter().map(entry).collect::<Option<Vec<_>>>()
    };
    singles.chain(pairs).filter(|_| !lead.is_zero()).filter_map(whole).collect()
}
