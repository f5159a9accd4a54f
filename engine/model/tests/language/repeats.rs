//! Repeats and sums, against the same models written out and against closed forms.

use std::f64::consts::PI;

use qddot_model::{Equations, Model};

use super::{parse, solved};
use crate::support::*;

fn gallery(name: &str, settings: &[&str]) -> Equations {
    Model::load(format!("{}/../../models/{name}.toml", env!("CARGO_MANIFEST_DIR")), settings).unwrap().equations()
}

fn coordinates(model: &Equations) -> Vec<String> {
    model.positions().into_iter().map(|symbol| model.graph().name(symbol)).collect()
}

#[test]
fn a_chain_of_springs_starts_in_its_slowest_mode() {
    let (chain, square) = (gallery("spring_chain", &[]), 1600.0 * (PI / 42.0).sin().powi(2));
    for i in [1, 7, 20] {
        assert_close(solved(&chain, &format!("x_{i}''")), -square * 0.01 * (PI * f64::from(i) / 21.0).sin());
    }
}

#[test]
fn a_delta_robot_is_held_by_its_motors_and_falls_without_them() {
    let held = gallery("delta_robot", &[]);
    assert_eq!(coordinates(&held), ["theta_1", "theta_2", "theta_3", "x", "y", "z"]);
    ["theta_2''", "x''", "z''"].into_iter().for_each(|name| assert_close(solved(&held, name), 0.0));
    // With level arms the platform moves as the elbows do, so all the mass but the upper arms' is at their ends.
    let (at_ends, arms) = (0.8 + 3.0 * 0.2, 3.0 * 0.4);
    let falling = gallery("delta_robot", &["tau_1=0", "tau_2=0", "tau_3=0"]);
    assert_close(solved(&falling, "z''"), -9.81 * (at_ends + arms / 2.0) / (at_ends + arms / 3.0));
}

#[test]
fn a_repeated_pendulum_is_the_one_written_out() {
    let repeated = r#"
        gravity = "-9.81*world.y"
        bodies.link0 = {}
        parameters.l0 = 0
        [repeat.link]
        i = { from = 1, to = 3 }
        m = [1.06, 1.41, 0.99]
        c = [0.176, 0.23, 0.185]
        I = [0.0153, 0.0339, 0.0108]
        length = [0.4, 0.49, "0.37"]
        parameters."l{i}" = { value = "length", latex = '\lambda_{i}' }
        coordinates = ["q{i}"]
        [repeat.link.bodies."link{i}"]
        parent = "link{i - 1}"
        origin = "-l{i-1}*link{i-1}.y"
        rotation = "Rz(q{i})"
        mass = "m"
        center = [0, "-c"]
        inertia = "I"
    "#;
    let settings = ["q1=0.7", "q2=-0.4", "q3'=2"];
    let (repeated, written) = (parse(repeated, &settings).equations(), gallery("chain_3", &settings));
    for name in ["q1''", "q2''", "q3''"] {
        assert_close(solved(&repeated, name), solved(&written, name));
    }
    assert_eq!(repeated.graph().info(repeated.parameters[2].symbol).latex.as_deref(), Some("\\lambda_{2}"));
}

#[test]
fn indices_are_words_or_numbers_and_repeats_nest() {
    let text = r#"
        coordinates = ["first"]
        energy.kinetic = "first'^2"
        [repeat.side]
        s = ["left", "right"]
        offset = [10, 20]
        constraints.s = "{s}_1 + {s}_2 >= 0"
        events.hit_s = { when = "{s}_1 < sum({s}_j, j)", set = { "{s}_1'" = "-{s}_1'" } }
        [repeat.side.repeat.joint]
        j = "1..2"
        coordinates."{s}_j" = "offset + j"
        energy.kinetic = "{s}_j'^2"
        [repeat.ring]
        n = "0..2"
        coordinates.y_n = "n^2"
        outputs.next_n = "y_{mod(n + 1, 3)}"
        outputs.pairs_n = "sum(y_n - y_k, k, 0, n - 1)"
        [outputs]
        total = "sum({s}_2 + offset, side) + sum(y_n, n)"
    "#;
    let model = parse(text, &[]);
    let equations = model.equations();
    assert_eq!(coordinates(&equations), ["first", "left_1", "left_2", "right_1", "right_2", "y_0", "y_1", "y_2"]);
    assert_eq!([&equations.stops[1].constraint.name, &equations.events[1].name], ["right", "hit_right"]);
    for (name, expected) in
        [("right_1", 21.0), ("next_2", 0.0), ("next_1", 4.0), ("pairs_0", 0.0), ("pairs_2", 7.0), ("total", 69.0)]
    {
        assert_close(value(&model, name), expected);
    }
}

#[test]
fn a_models_own_sum_goes_first() {
    let text = "coordinates = ['x']\nparameters.i = 2\nfunctions.sum = { of = ['a', 'b'], law = 'a + b' }\noutputs.y = 'sum(3, i)'";
    assert_close(value(&parse(text, &[]), "y"), 5.0);
}

#[test]
fn each_mistake_in_a_repeat_is_named_where_it_is_written() {
    let many = format!("[repeat.a]\ni = '1..5000'\nenergy.kinetic = '{}'", "1 + ".repeat(100) + "1");
    for (text, words) in [
        (
            "[repeat.a]\ni = [1, 2]\ncoordinates.x_i = 'x_{i-1}'",
            &["unknown name `x_0`", "model.toml:5:20", "x_0 = 0"][..],
        ),
        ("[repeat.a]\ni = [1, 2]\nbodies.b_i.parent = 'b_{i-1}'", &["no body `b_0`", "[bodies.b_0]"]),
        ("[repeat.a]\ni = [0, 1]\noutputs.y_i = 'x_{i-1}'", &["comes to -1"]),
        ("[repeat.a]\ni = [0.5]\ncoordinates = ['x_i']", &["not a whole number"]),
        ("[repeat.a]\ni = [1, 2]\ncoordinates.x = 0", &["declared twice", "`x_i`"]),
        ("[repeat.a]\nk = [1, 2]\ncoordinates.x_k = 0", &["index `k` is also a name"]),
        ("[repeat.a]\ncoordinates.x_i = 0", &["has no index"]),
        ("[repeat.a]\ni = 3", &["a range"]),
        ("[repeat.a]\ni = []", &["no values"]),
        ("[repeat.a]\ni = '3..1'", &["backward"]),
        ("[repeat.a]\ni = '1..k'", &["no parameters"]),
        ("[repeat.a]\ni = { from = 1 }", &["has no `to`"]),
        ("[repeat.a]\ni = [1, 2]\nj = [1]", &["1 values, and `i` has 2"]),
        ("[repeat.a]\ni = [1]\nbodys.b_i = {}", &["did you mean `bodies`"]),
        ("[repeat.a]\ni = [1]\ngravity = [0, 1]", &["cannot hold it"]),
        ("[repeat]\ni = [1]", &["a table"]),
        ("outputs.y = 'q_{max}'", &["`max` is not an index"]),
        ("outputs.y = 'sum(q)'", &["and then an index"]),
        ("outputs.y = 'sum(q, i)'", &["no repeat has the index `i`"]),
        ("outputs.y = 'sum(q, k, 1, 2)'", &["index `k` is also a name"]),
        ("outputs.y = 'sum(q, i)'\nrepeat.a.i = [1]\nrepeat.b.i = [1]", &["of `a` and of `b`"]),
        ("[repeat.a]\ni = '1..1000000000000'", &["limit of 5000"]),
        ("[repeat.a]\ni = '1..100'\nrepeat.b.j = '1..100'", &["more parts"]),
        ("outputs.y = 'sum(sum(sum(q, a, 1, 5000), b, 1, 5000), c, 1, 5000)'", &["more text"]),
        (&many, &["more text"]),
    ] {
        assert_refused("model.toml", &format!("parameters.k = 1\ncoordinates.q = 0\n{text}"), words);
    }
}
