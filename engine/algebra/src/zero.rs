//! Deciding whether an expression is zero: by its fingerprint where that is conclusive, and else by its values.

use fastrand::Rng;

use crate::{Expr, Graph, Precise, Sign, SymbolInfo, Tape, Values};

/// How far from their typical values symbols are drawn. Narrow draws find a small domain, wide ones a distant kink.
const SPREADS: [f64; 8] = [1.0, 0.3, 3.0, 0.03, 1.0, 10.0, 0.001, 300.0];
const POINTS: usize = 6 * SPREADS.len();
/// At how many of the points a root that `f64` cannot tell from zero is evaluated precisely.
const PRECISE_POINTS: usize = 4;

impl Graph {
    /// Whether each root is zero wherever it is defined. This is evidence from random points, never a proof.
    /// A root that is defined at none of them does not vanish.
    pub fn vanish(&self, roots: &[Expr]) -> Vec<bool> {
        let fingerprints = self.fingerprints(roots, 0);
        let mut verdicts: Vec<_> = fingerprints.iter().map(|fingerprint| fingerprint.value == 0).collect();
        let open: Vec<_> = (0..roots.len()).filter(|&i| !verdicts[i] && !fingerprints[i].conclusive).collect();
        for (&i, verdict) in open.iter().zip(self.vanish_at_points(&open.iter().map(|&i| roots[i]).collect::<Vec<_>>()))
        {
            verdicts[i] = verdict;
        }
        verdicts
    }

    /// Whether all of `roots` [vanish](Self::vanish).
    pub fn all_vanish(&self, roots: &[Expr]) -> bool {
        self.vanish(roots).into_iter().all(|zero| zero)
    }

    fn vanish_at_points(&self, roots: &[Expr]) -> Vec<bool> {
        let tape = Tape::new(self, roots);
        let symbols: Vec<_> = tape.symbols().into_iter().map(|symbol| (symbol, self.info(symbol))).collect();
        let (mut refuted, mut points) = (vec![false; roots.len()], Vec::new());
        let mut random = Rng::with_seed(0);
        let refute = |point: &Values, refuted: &mut [bool]| {
            for (refuted, estimate) in refuted.iter_mut().zip(tape.estimates(point)) {
                *refuted |= estimate.value.abs() > 4.0 * estimate.error;
            }
        };
        while points.len() < POINTS && refuted.contains(&false) {
            let mut point = Values::default();
            for (symbol, info) in &symbols {
                point[*symbol] = draw(info, SPREADS[points.len() % SPREADS.len()], &mut random);
            }
            refute(&point, &mut refuted);
            points.push(point);
        }
        // Random points would miss a brief pulse or a distant stop.
        let open: Vec<_> = (0..roots.len()).filter(|&i| !refuted[i]).map(|i| roots[i]).collect();
        for point in points
            .first()
            .map(|start| self.beside_switches(&open, &self.variables_of(&tape), start))
            .unwrap_or_default()
        {
            refute(&point, &mut refuted);
        }
        let mut agreements = vec![0; roots.len()];
        for point in &points {
            let open: Vec<_> = (0..roots.len()).filter(|&i| !refuted[i] && agreements[i] < PRECISE_POINTS).collect();
            let tape = Tape::new(self, &open.iter().map(|&i| roots[i]).collect::<Vec<_>>());
            let values =
                tape.evaluate_precisely(|symbol| Precise::from_f64(point[symbol]).unwrap_or_else(Precise::zero));
            for (i, value) in open.into_iter().zip(values).filter_map(|(i, value)| Some((i, value?))) {
                refuted[i] = !value.is_zero();
                agreements[i] += 1;
            }
        }
        refuted.into_iter().zip(agreements).map(|(refuted, agreements)| !refuted && agreements > 0).collect()
    }
}

/// A random value for a symbol, within about `spread` of its typical one.
pub(crate) fn draw(info: &SymbolInfo, spread: f64, random: &mut Rng) -> f64 {
    let (typical, offset) = (info.typical.filter(|&value| value != 0.0), spread * (2.0 * random.f64() - 1.0));
    let size = typical.map_or(1.0, f64::abs);
    match info.sign {
        Some(sign) => (if sign == Sign::Positive { size } else { -size }) * offset.asinh().exp(),
        // A wide draw takes both signs, whether or not the typical value gives the scale.
        None if spread >= 1.0 => 2.0 * offset * if random.bool() { size } else { 1.0 },
        None => typical.unwrap_or(0.0) + offset * size,
    }
}
