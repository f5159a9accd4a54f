//! Seeded random contact problems, against Moreau's time-stepping scheme with small steps.
//!
//! That scheme has no events and no modes: each step finds the impulses over it by relaxation. It is of first order, and
//! shares no code with the simulator. Its mechanics are written out here by hand.

use fastrand::Rng;
use nalgebra::{DMatrix, DVector};

use crate::{Method, Run, parse};

type Vector = DVector<f64>;

/// A stop or a friction at one pose.
struct Contact {
    /// A stop's gap, restitution and row.
    stop: Option<(f64, f64, Vector)>,
    slips: Vec<Vector>,
    /// Times the stop's force, or by itself if there is no stop.
    friction: f64,
}

/// The coordinates after `time`, for a constant mass matrix.
fn step_through(
    mass: &DMatrix<f64>,
    [mut q, mut v]: [Vector; 2],
    (time, steps): (f64, u32),
    force: impl Fn(f64, &Vector) -> Vector,
    contacts: impl Fn(&Vector) -> Vec<Contact>,
) -> Vector {
    let (inverse, step) = (mass.clone().try_inverse().unwrap(), time / f64::from(steps));
    let mut impulses = vec![[0.0; 3]; contacts(&q).len()];
    for count in 0..steps {
        q += &v * (step / 2.0);
        let (all, before) = (contacts(&q), v.clone());
        v += &inverse * force((f64::from(count) + 0.5) * step, &q) * step;
        let mut active = Vec::new();
        for (contact, impulse) in all.iter().zip(&mut impulses) {
            // A stop that bears stays in play, though its gap drifts.
            if contact.stop.as_ref().is_some_and(|stop| stop.0 > 0.0 && impulse[0] == 0.0) {
                *impulse = [0.0; 3];
                continue;
            }
            let normal = contact.stop.as_ref().map_or(&q * 0.0, |stop| stop.2.clone());
            let rows: Vec<_> =
                [normal].into_iter().chain(contact.slips.clone()).map(|row| (&inverse * &row, row)).collect();
            rows.iter().zip(*impulse).for_each(|(row, last)| v.axpy(last, &row.0, 1.0));
            active.push((contact, impulse, rows));
        }
        for _ in 0..2000 {
            let mut moved = 0.0_f64;
            for (contact, impulse, rows) in &mut active {
                let (mut new, mut limit) = (**impulse, contact.friction * step);
                if let Some((_, restitution, row)) = &contact.stop {
                    let rebound = row.dot(&v) + restitution * row.dot(&before).min(0.0);
                    new[0] = (new[0] - rebound / row.dot(&rows[0].0)).max(0.0);
                    v.axpy(new[0] - impulse[0], &rows[0].0, 1.0);
                    limit = contact.friction * new[0];
                }
                let give: f64 = rows[1..].iter().map(|row| row.0.dot(&row.1)).sum();
                (1..rows.len()).for_each(|k| new[k] -= rows[k].1.dot(&v) / give);
                let share = (limit / new[1].hypot(new[2])).min(1.0);
                for k in 1..rows.len() {
                    new[k] *= share;
                    v.axpy(new[k] - impulse[k], &rows[k].0, 1.0);
                }
                moved = (0..3).fold(moved, |most, k| most.max((new[k] - impulse[k]).abs()));
                **impulse = new;
            }
            if moved < 1e-4 * step {
                break;
            }
        }
        q += &v * (step / 2.0);
    }
    q
}

/// From −`size` to `size`, in thousandths, so that its text is exact.
fn draw(random: &mut Rng, size: f64) -> f64 {
    (1e3 * size * (2.0 * random.f64() - 1.0)).round() / 1e3
}

fn coordinates([q, v]: &[Vector; 2]) -> String {
    (0..q.len()).map(|i| format!("coordinates.q{i} = {{ value = {:?}, rate = {:?} }}\n", q[i], v[i])).collect()
}

fn combination(row: &Vector, mark: &str) -> String {
    row.iter().enumerate().map(|(i, entry)| format!("({entry})*q{i}{mark}")).collect::<Vec<_>>().join(" + ")
}

/// Checks that finer steps bring the reference to the simulator's motion. Returns the number of events.
fn compare(text: &str, time: f64, reference: impl Fn((f64, u32)) -> Vector) -> usize {
    let run = Run::sound(&parse(text, &[]), time, Method::Adaptive);
    let miss = |steps: u32| {
        let expected = reference((time, steps));
        (0..expected.len()).map(|i| (run.last(&format!("q{i}")) - expected[i]).abs()).fold(0.0, f64::max)
    };
    let mut coarser = 0.0;
    let converges = [2000, 16_000, 128_000].into_iter().map(miss).any(|miss| {
        // A motion that is sensitive, as over a corner, shows its first order all the same.
        let is_closing_in = std::mem::replace(&mut coarser, miss) > 5.0 * miss;
        miss < 1e-3 || (is_closing_in && miss < 1e-2)
    });
    assert!(converges, "off by {coarser}:\n{text}");
    run.events.len()
}

/// `SEEDS=1000` makes a longer search.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(8, |count| count.parse().unwrap())
}

#[test]
fn coupled_masses_with_stops_and_friction_move_as_by_small_steps() {
    let events = seeds().map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let n = random.usize(2..=4);
        let mut vector = |size: f64| Vector::from_fn(n, |_, _| draw(random, size));
        let (start, pushes, weights) = ([vector(0.0), vector(1.0)], vector(4.0), vector(3.0));
        let (coupling, rows): (Vector, Vec<_>) = (vector(1.0), (0..9).map(|_| vector(1.0)).collect());
        let mut text = coordinates(&start) + &format!("energy.kinetic = \"({})^2/2", combination(&coupling, "'"));
        text += &((0..n).map(|i| format!(" + q{i}'^2/2")).collect::<String>() + "\"\n");
        text.extend(
            (0..n).map(|i| format!("generalized_forces.q{i} = '{} + ({})*sin(4*t) - q{i}'\n", weights[i], pushes[i])),
        );

        // A stop with friction, two without, and two frictions by themselves, one of two components.
        let sizes = [(); 6].map(|()| 0.01 + draw(random, 0.4).abs());
        let restitution = [0.0, 0.5][random.usize(..2)];
        for k in 0..3 {
            let gap = format!("{} + {}", sizes[k], combination(&rows[k], ""));
            text += &format!("constraints.s{k} = {{ holds = '{gap} >= 0', restitution = {restitution} }}\n");
        }
        // Friction across the stop's own row cannot jam it.
        let mass = DMatrix::identity(n, n) + &coupling * coupling.transpose();
        let yields = mass.clone().try_inverse().unwrap() * &rows[0];
        let across = (&rows[3] - &rows[0] * (0.8 * rows[3].dot(&yields) / rows[0].dot(&yields)))
            .map(|x| (1e3 * x).round() / 1e3);
        let [a, b, c, d] = [&across, &rows[4], &rows[5], &rows[6]].map(|row| combination(row, "'"));
        text += &format!("friction.a = {{ slip = \"{a}\", force = '{}*lambda_s0' }}\n", sizes[3]);
        text += &format!("friction.b = {{ slip = \"{b}\", force = {} }}\n", 8.0 * sizes[4]);
        text += &format!("friction.c = {{ slip = \"({c})*world.x + ({d})*world.y\", force = {} }}\n", 8.0 * sizes[5]);

        let contacts = |q: &Vector| {
            let stop = |k: usize| Some((sizes[k] + rows[k].dot(q), restitution, rows[k].clone()));
            vec![
                Contact { stop: stop(0), slips: vec![across.clone()], friction: sizes[3] },
                Contact { stop: stop(1), slips: Vec::new(), friction: 0.0 },
                Contact { stop: stop(2), slips: Vec::new(), friction: 0.0 },
                Contact { stop: None, slips: rows[4..5].into(), friction: 8.0 * sizes[4] },
                Contact { stop: None, slips: rows[5..7].into(), friction: 8.0 * sizes[5] },
            ]
        };
        let force = |time: f64, q: &Vector| &weights + &pushes * (4.0 * time).sin() - q;
        compare(&text, 2.0, |steps| step_through(&mass, start.clone(), steps, force, contacts))
    });
    assert!(events.sum::<usize>() > 60);
}

#[test]
fn a_box_tumbles_onto_a_rough_slope_as_by_small_steps() {
    let events = seeds().map(|seed| {
        let random = &mut Rng::with_seed(seed);
        let (width, height) = (0.3 + draw(random, 0.15), 0.2 + draw(random, 0.1));
        let (mu, restitution, slope) = (0.35 + draw(random, 0.3), [0.0, 0.3][random.usize(..2)], draw(random, 3.0));
        let start =
            [vec![0.0, 0.6, draw(random, 1.5)], vec![draw(random, 1.0), 0.0, draw(random, 2.0)]].map(Vector::from);
        let corners = [(-width, -height), (width, -height), (width, height), (-width, height)];
        let mut text = coordinates(&start);
        text += &format!(
            "energy = {{ kinetic = \"(q0'^2 + q1'^2 + 0.05*q2'^2)/2\", potential = '10*q1 - ({slope})*q0' }}\n"
        );
        for (k, (a, b)) in corners.iter().enumerate() {
            let rise = format!("(({a})*sin(q2) + ({b})*cos(q2))");
            text += &format!("constraints.s{k} = {{ holds = 'q1 + {rise} >= 0', restitution = {restitution} }}\n");
            text += &format!("friction.f{k} = {{ slip = \"q0' - {rise}*q2'\", force = '{mu}*lambda_s{k}' }}\n");
        }
        let contacts = |q: &Vector| {
            let (sin, cos) = q[2].sin_cos();
            let contact = |(a, b): (f64, f64)| Contact {
                stop: Some((q[1] + a * sin + b * cos, restitution, vec![0.0, 1.0, a * cos - b * sin].into())),
                slips: vec![vec![1.0, 0.0, -a * sin - b * cos].into()],
                friction: mu,
            };
            corners.map(contact).into()
        };
        let (mass, weight) =
            (DMatrix::from_diagonal(&vec![1.0, 1.0, 0.05].into()), Vector::from(vec![slope, -10.0, 0.0]));
        compare(&text, 1.5, |steps| step_through(&mass, start.clone(), steps, |_, _| weight.clone(), contacts))
    });
    assert!(events.sum::<usize>() > 60);
}
