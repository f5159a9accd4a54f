//! Stops, frictions and events, against the closed forms of a block on a slope.

use qddot_model::Mode;

use super::{parse, solved};
use crate::support::*;

const BLOCK: &str = r#"
gravity = "-g*world.y"
parameters = { m = 2, g = 10, mu = 0.25, alpha = 0.5 }
coordinates = { x = { value = 0, rate = 1 }, y = 0 }
bodies.block = { origin = ["x", "y"], mass = "m" }
"#;

fn mode(closed: &[usize], stuck: &[usize]) -> Mode {
    Mode { closed: closed.into(), stuck: stuck.into() }
}

#[test]
fn a_stop_is_a_constraint_only_while_it_is_closed() {
    for (holds, lambda) in [("y >= 0", 20.0), ("0 <= y", -20.0), ("2*y > 0", 10.0)] {
        let model = parse(&format!("{BLOCK}constraints.floor = '{holds}'\noutputs.N = 'lambda_floor'"), &[]);
        let (open, closed) = (model.equations(), model.equations_in(&mode(&[0], &[])).unwrap());
        assert_eq!([solved(&open, "y''"), solved(&open, "N")], [-10.0, 0.0]);
        assert_close(solved(&closed, "y''"), 0.0);
        assert_close(solved(&closed, "N"), lambda);
        let mut above = open.initial_values().unwrap();
        above[open.coordinates[1].symbol] = 1.0;
        assert!(open.evaluate(&[open.stops[0].gap], &above).unwrap()[0] > 0.0);
    }
}

#[test]
fn friction_follows_the_normal_force_however_that_is_written() {
    for contact in ["y >= 0", "0 <= y", "y = 0", "0 = y"] {
        for slip in [r#""x'""#, "'vel(block)'", r#"["x'", "y'"]"#] {
            let more = format!(
                "constraints.floor = '{contact}'\nfriction.floor = {{ slip = {slip}, force = 'mu*lambda_floor' }}"
            );
            let model = parse(&format!("{BLOCK}{more}"), &[]);
            assert_eq!(model.equations().frictions[0].slips.len(), 1, "the normal velocity is no slip");
            assert_close(solved(&model.equations_in(&mode(&[0], &[])).unwrap(), "x''"), -2.5);
            assert_close(solved(&model.equations(), "x''"), if contact.contains(" = ") { -2.5 } else { 0.0 });
        }
    }
}

#[test]
fn a_block_slides_down_a_slope_and_is_held_on_it() {
    let slope = r#"
        constraints.slope = "y*cos(alpha) + x*sin(alpha) >= 0"
        friction.rub = { slip = "vel(block)", force = "mu*lambda_slope" }
        outputs.drag = "norm(lambda_rub)"
    "#;
    let (sin, cos) = 0.5f64.sin_cos();
    let sliding = parse(&format!("{BLOCK}{slope}"), &["x'=cos(alpha)", "y'=-sin(alpha)"]);
    let sliding = sliding.equations_in(&mode(&[0], &[])).unwrap();
    assert_close(solved(&sliding, "x''"), 10.0 * (sin - 0.25 * cos) * cos);
    assert_close(solved(&sliding, "drag"), 0.25 * 20.0 * cos);
    let held = parse(&format!("{BLOCK}{slope}"), &["x'=0"]).equations_in(&mode(&[0], &[0])).unwrap();
    assert_close(solved(&held, "x''"), 0.0);
    assert_close(solved(&held, "drag"), 20.0 * sin);
    assert_close(solved(&held, "lambda_slope"), 20.0 * cos);
}

#[test]
fn a_point_in_space_slips_only_along_its_wire_or_plane() {
    let space =
        "gravity = [0, 0, -10]\ncoordinates = ['x', 'y', 'z']\nbodies.b = { origin = ['x', 'y', 'z'], mass = 2 }\n";
    // A straight wire at 45 degrees, as two planes that are not at right angles. The normal force is m g/sqrt(2).
    let wire = r#"constraints = { a = "x + z = 0", b = "x + y + z = 0" }
        friction.rub = { slip = "vel(b)", force = "0.5*sqrt(2*(lambda_a + lambda_b)^2 + lambda_b^2)" }"#;
    let model = parse(&format!("{space}{wire}"), &["x'=1", "z'=-1"]).equations();
    assert_close(solved(&model, "x''"), 2.5);
    let mut leaving = model.initial_values().unwrap();
    leaving.assign(&model.rates(), &[1.0, 2.0, 1.0]);
    let slips: Vec<_> = model.frictions[0].slips.iter().map(|slip| slip.on_rates).collect();
    model.evaluate(&slips, &leaving).unwrap().into_iter().for_each(|slip| assert_close(slip, 0.0));
    // On the plane alone, sliding across the slope, friction takes nothing from the fall.
    let plane = "constraints.a = 'x + z = 0'\nfriction.rub = { slip = 'vel(b)', force = '0.5*sqrt(2)*lambda_a' }";
    let model = parse(&format!("{space}{plane}"), &["y'=1"]).equations();
    assert_close(solved(&model, "x''"), 5.0);
    assert_close(solved(&model, "y''"), -5.0 / 2f64.sqrt());
}

#[test]
fn a_free_bodys_speed_may_be_the_slip_of_a_sign() {
    let text = r#"bodies.B = { joint = "free", mass = 2, inertia = [1, 2, 3] }
        loads.keel = { on = "B", force = "-4*sign(B_vy)*B.y" }
        loads.brake = { on = "B", torque = "-5*sign(B_wz)*B.z" }"#;
    let model = parse(text, &["B_qx=0.3", "B_qz=0.5"]).equations();
    let sizes: Vec<_> = model.frictions.iter().map(|friction| friction.force).collect();
    let mut sizes = model.evaluate(&sizes, &model.initial_values().unwrap()).unwrap();
    sizes.sort_by(f64::total_cmp);
    assert_eq!(sizes.len(), 2);
    sizes.into_iter().zip([4.0, 5.0]).for_each(|(size, expected)| assert_close(size, expected));
}

#[test]
fn a_friction_that_changes_its_own_normal_force_is_solved_for() {
    // A rod slides on its lower end. About the centre, I theta'' = -l (N cos theta + mu N sin theta).
    let rod = |contact: &str, force: &str| {
        let text = format!(
            r#"gravity = [0, -10]
            coordinates = {{ x = {{ value = 0, rate = 1 }}, y = "sin(0.7)", theta = 0.7 }}
            bodies.rod = {{ origin = ["x", "y"], rotation = "Rz(theta)", mass = 3, inertia = 1 }}
            constraints.floor = "y {contact} sin(theta)"
            friction.rub = {{ slip = "x' + sin(theta)*theta'", force = "{force}" }}"#
        );
        parse(&text, &[]).equations_in(&mode(&[0], &[])).unwrap()
    };
    let (sin, cos) = 0.7f64.sin_cos();
    let normal = 10.0 / (1.0 / 3.0 + cos * (cos + 0.4 * sin));
    assert_close(solved(&rod(">=", "0.4*lambda_floor"), "lambda_floor"), normal);
    assert_close(solved(&rod("=", "0.4*abs(lambda_floor)"), "lambda_floor"), normal);
    let curved = rod("=", "0.4*sqrt(lambda_floor^2 + 9)");
    assert_close(-3.0 * solved(&curved, "x''"), 0.4 * solved(&curved, "lambda_floor").hypot(3.0));
}

#[test]
fn a_force_written_with_sign_is_a_friction() {
    for written in [
        r#"generalized_forces.x = "3 - 4*sign(x')""#,
        r#"generalized_forces.x = "3 + 4*sign(-2*x')""#,
        r#"loads.rub = { on = "block", force = "(3 - 4*sign(dot(vel(block), world.x)))*world.x" }"#,
        "inputs.u = \"3/2 - 2*sign(x')\"\ngeneralized_forces.x = '2*u'\noutputs.push = '2*u'",
    ] {
        let text = format!("{BLOCK}{written}");
        assert_close(solved(&parse(&text, &[]).equations(), "x''"), -0.5);
        assert_close(solved(&parse(&text, &[]).equations_in(&mode(&[], &[])).unwrap(), "x''"), -0.5);
        let held = parse(&text, &["x'=0"]).equations_in(&mode(&[], &[0])).unwrap();
        let friction = &held.frictions[0];
        let sizes =
            held.evaluate(&[friction.force, friction.slips[0].row[0]], &held.initial_values().unwrap()).unwrap();
        assert_close(sizes[0] * sizes[1].abs(), 4.0);
        assert_close(solved(&held, "lambda_friction_x") * sizes[1], -3.0);
        if !held.outputs.is_empty() {
            assert_close(solved(&held, "push"), 0.0);
        }
        let free = parse(&text, &[]).equations_without_contacts();
        let force = free.with_laws(&[free.coordinates[0].force]);
        assert_close(free.evaluate(&force, &free.initial_values().unwrap()).unwrap()[0], 3.0);
    }
}

#[test]
fn a_state_sees_the_input_that_holds_a_friction() {
    let more = "inputs.u = \"-4*sign(x')\"\ngeneralized_forces.x = '3 + u'\nstates.impulse.derivative = 'u'";
    let model = parse(&format!("{BLOCK}{more}"), &["x'=0"]);
    let (held, smooth) = (model.equations_in(&mode(&[], &[0])).unwrap(), model.equations());
    assert_close(held.evaluate(&[held.states[0].derivative], &held.initial_values().unwrap()).unwrap()[0], -3.0);
    assert_close(model.instant(&smooth.initial_values().unwrap()).unwrap().values[smooth.states[0].rate], -3.0);
}

#[test]
fn other_signs_stay_switches() {
    for force in
        ["-sign(x)", "sign(x')", "-x'^2*sign(x')", "-sqrt(abs(x' - 1))*sign(x' - 1)", "-sign(y')", "-sign(x'^3 + x')"]
    {
        let model = parse(&format!("{BLOCK}generalized_forces.x = \"{force}\""), &[]);
        assert!(model.equations().frictions.is_empty(), "{force}");
    }
}

#[test]
fn an_event_strikes_releases_and_sets() {
    let event = r#"
        constraints.stance = "vel(block) = 0"
        states.steps = { derivative = 0 }
        events.step = { when = "y < 0 and y' < 0", strike = "block", release = "stance", set = { "x'" = "-y'", steps = "steps + 1" } }
    "#;
    let model = parse(&format!("{BLOCK}{event}"), &[]).equations();
    let event = &model.events[0];
    assert_eq!((event.strikes.len(), &event.released[..]), (2, &[0, 1][..]));
    assert_eq!(event.set.iter().map(|set| model.graph().name(set.0)).collect::<Vec<_>>(), ["x'", "steps"]);
}

#[test]
fn each_mistake_in_a_contact_is_named() {
    for (line, words) in [
        ("constraints.a = '0 < y < 1'", &["more than one inequality"][..]),
        ("constraints.a = 'm >= 0'", &["stops nothing"]),
        ("constraints.a = 'pos(block) >= 0'", &["must be a scalar"]),
        ("constraints.a = 'pos(block) = 1'", &["vector equal to a scalar"]),
        ("constraints.a = { holds = 'y = 0', restitution = 1 }", &["nothing strikes it"]),
        ("constraints.a = { holds = 'y >= 0', restitution = 'g' }", &["restitution of `a` is 10"]),
        ("constraints.a = { restitution = 1 }", &["has no `holds`"]),
        ("constraints.a = 'y >= 0'\ngeneralized_forces.x = 'lambda_a'", &["multiplier `lambda_a`", "[friction]"]),
        ("friction.a = { slip = 'x', force = 1 }", &["holds no rate"]),
        ("friction.a = { slip = \"x'^2\", force = 1 }", &["not linear"]),
        ("friction.a = { slip = \"x'\" }", &["has no `force`"]),
        ("friction.a = { slip = \"x'\", force = '-mu' }", &["is -0.25"]),
        ("friction.a = { slip = \"x'\", force = \"x''\" }", &["acceleration"]),
        ("friction.a = { slip = \"x'\", force = 'lambda_a' }", &["friction force `lambda_a`"]),
        ("friction.a = { slip = \"x'\", force = 2, breakaway = 1 }", &["less than its sliding force"]),
        ("events.a = { set = { x = 0 } }", &["has no `when`"]),
        ("events.a = { when = 'y = 0' }", &["not a comparison"]),
        ("events.a = { when = 'y < 0', set = { m = 1 } }", &["cannot set `m`", "derivative = 0"]),
        ("events.a = { when = 'y < 0', set = { z = 1 } }", &["unknown name `z`"]),
        ("events.a = { when = 'y < 0', set = { \"x''\" = 1 } }", &["cannot set `x''`"]),
        ("events.a = { when = 'y < 0', set = { \"x'\" = 1, \"x′\" = 2 } }", &["set twice"]),
        ("events.a = { when = 'y < 0', strike = 'blok' }", &["did you mean `block`"]),
        ("events.a = { when = 'y < 0', strike = 'y' }", &["holds no rate"]),
        ("events.a = { when = 'y < 0', release = 'b' }", &["strikes nothing"]),
        ("events.a = { when = 'y < 0', strike = 'block', release = 'b' }", &["no equation `b`"]),
        ("outputs = { p = 'pos(block)', p_x = 1 }", &["also a component of the vector `p`"]),
    ] {
        assert_refused("model.toml", &format!("{BLOCK}{line}"), words);
    }
}
