//! What the model reader makes of good files, and what it says of bad ones.

mod language;
mod support;

use qddot_model::{ErrorKind, Model, Source};
use support::*;

const PENDULUM: &str = r#"
gravity = "-g*world.y"
parameters = { m = 2, l = 0.5, g = 10 }
coordinates = { theta = { value = 0.3, rate = 2 } }
bodies.rod = { rotation = "Rz(theta)", mass = "m", center = "-l*rod.y" }
"#;

fn pendulum_with(more: &str) -> Model {
    Model::parse("pendulum.toml", &format!("{PENDULUM}{more}"), &[]).unwrap()
}

#[test]
fn expressions_follow_the_usual_precedence() {
    let model = pendulum_with("");
    for (text, expected) in [
        ("-m^2", -4.0),
        ("m^3^m", 512.0),
        ("m**-1*g", 5.0),
        ("g/m/m - m - m", -1.5),
        ("−m·theta′²", -8.0),
        ("180*deg - π + 1e-1*10", 1.0),
        ("dt(theta^2) + diff(theta'^3, theta')", 13.2),
        ("dot(vel(rod.center), rod.x) + norm(cross(rod.x, 3*rod.y))", 4.0),
        ("kinetic - kinetic(rod) + lagrangian + potential", 1.0),
    ] {
        assert_close(value(&model, text), expected);
    }
}

#[test]
fn a_file_with_too_many_values_is_refused_before_it_is_parsed() {
    // Parsing would find the key given twice.
    let error = Model::parse("many.toml", &"p=1\n".repeat(300_001), &[]).unwrap_err();
    assert_eq!(error.message(), "a model file can hold at most 300000 values");
    assert_eq!(error.place().map(|place| place.line()), Some(300_001));
    pendulum_with(&format!("# {}", "=,[".repeat(100_001)));
}

#[test]
fn a_slip_in_the_syntax_is_named() {
    assert_refused("m.toml", "[coordinates]\ntheta' = 1", &["`theta = { value = 0, rate = 1 }`"]);
    assert_refused("m.toml", r#"energy.potential = "k*\sin(x)""#, &["in plain text"]);
    assert_refused("m.toml", "coordinates = ['x']\r\n\u{1a}", &["Ctrl-Z"]);
}

#[test]
fn every_way_to_be_large_has_a_limit() {
    let each = |count, line: fn(usize) -> String| (0..count).map(line).collect::<String>();
    for (text, words) in [
        ("a.".repeat(300_001), "at most 300000 values"),
        ("\n".repeat(2_000_001), "words, signs and lines"),
        // Parsing these expressions would find a fault.
        (each(5001, |i| format!("definitions.d{i} = '('\n")), "more declarations"),
        (format!("[repeat.a]\ni = '1..5000'\nparameters = [{}]", "'',".repeat(1000)), "more declarations"),
        (each(101, |i| format!("repeat.a.i{i} = '1..2'\n")), "more indices"),
    ] {
        let error = Model::parse("large.toml", &text, &[]).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.message().contains(words), "{error}");
    }
}

#[test]
fn a_message_is_short_and_has_its_place_however_long_the_file() {
    let source = Source::new("m", format!("{}{}é?\nlast\n", "a\n".repeat(5000), "b".repeat(100_000)));
    let shown = |at: usize, message: &str| source.place(at..at + 1).error(message).to_string();
    assert!(shown(9998, "x").contains("m:5000:1") && shown(9998, "x").contains("5000 | a"));
    assert!(shown(110_002, "x").contains("m:5001:100002"), "{}", shown(110_002, "x"));
    assert!(shown(source.text().len(), "x").contains("5002 | last"));
    assert!(shown(0, &"x".repeat(1 << 20)).len() < 70_000);
}

#[test]
fn ties_and_initial_values_follow_settings() {
    let text = "parameters = { k = 'm*w^2', m = 2, w = 3 }\ncoordinates = { x = '1/k' }\nenergy.kinetic = \"x'^2\"";
    assert_close(value(&Model::parse("spring", text, &["w=5"]).unwrap(), "x"), 0.02);
    let cut = Model::parse("spring", text, &["w=5", "k=4"]).unwrap();
    assert_close(value(&cut, "x"), 0.25);
    assert!(!cut.equations().parameters[0].tied);
}

#[test]
fn a_prescribed_motion_brings_its_derivatives_as_inputs() {
    let model = pendulum_with("inputs.w = 't^3'\nbodies.cart = { origin = ['w + theta', 0], mass = 1 }").equations();
    let names: Vec<_> = model.inputs.iter().map(|input| model.graph().name(input.symbol)).collect();
    assert_eq!(names, ["w", "w'", "w''"]);
    let later = model.initial_values_with(&[(model.time, 2.0)]).unwrap();
    assert_eq!(model.inputs.iter().map(|input| later[input.symbol]).collect::<Vec<_>>(), [8.0, 12.0, 12.0]);
}

#[test]
fn each_mistake_is_named_with_its_place_and_a_way_out() {
    for (line, words) in [
        ("energy.potential = 'm*lenght'", &["unknown name `lenght`", "pendulum.toml:6:23"][..]),
        ("energy.potental = 1", &["did you mean `potential`"]),
        ("energy.potential = 'm g'", &["`m*g`"]),
        ("energy.potential = '9,81*m'", &["`9.81`"]),
        ("energy.potential = 'm*(l'", &["never closed"]),
        ("energy.potential = 'theta_dot'", &["`theta'`"]),
        ("energy.potential = 'ln(m)'", &["`log`"]),
        ("energy.potential = 'rod.x'", &["must be a scalar"]),
        ("energy.potential = '10^10^10'", &["no value"]),
        ("energy.potential = 'm/(l - l)'", &["divides by zero"]),
        ("energy.potential = pi/4", &["\"pi/4\""]),
        ("energy.kinetic = \"theta''\"", &["acceleration `theta''`"]),
        ("energy.kinetic = 'kinetic'", &["depends on itself"]),
        ("definitions = { a = 'b', b = 'c', c = 'a' }", &["a → b → c → a"]),
        ("inputs = { a = 'b', b = 'a' }", &["a → b → a"]),
        ("inputs = ['m']", &["declared twice"]),
        ("inputs = ['θ']", &["two spellings"]),
        ("inputs = ['deg']", &["reserved"]),
        ("inputs.u = { latex = '\\input{x}' }", &["`\\input` cannot"]),
        (
            "inputs.u = 'theta'\nbodies.cart = { origin = ['u + theta', 0], mass = 1 }",
            &["derivatives of the input `u`"],
        ),
        ("outputs.jerk = \"dt(theta'')\"", &["theta'''"]),
        ("outputs.v = 'norm(vel(rod))'", &["rod.origin", "rod.center"]),
        ("bodies.b = { origin = [\"theta'\", 0] }", &["the rate `theta'`"]),
        ("bodies.b = { parent = 'rod', rotation = 'Rx(theta)', inertia = 1 }", &["more than one direction"]),
        ("points.p = { on = 'rod', at = 'world.x' }", &["contact = true"]),
        ("bodies.b.parent = 'rod'\nloads.l = { on = 'b', torque = 'world.z' }", &["against = \"rod\""]),
        ("generalized_forces.thet = 1", &["did you mean `theta`"]),
        ("constraints.cruise = \"theta'^2 = 1\"", &["`cruise` is not linear"]),
        ("constraints.switch = \"abs(theta') = 1\"", &["`switch` is not linear"]),
        ("constraints.never = 'm = l'", &["`never` holds no coordinate"]),
        ("speeds = { u = \"theta'\", v = \"2*theta'\" }", &["2 speeds, and needs 1"]),
        ("speeds.u = 'theta'", &["speed `u` follows from"]),
        ("inputs.U = '-1/theta'\nenergy.potential = 'm*U'", &["`U` stands in an energy", "[definitions]"]),
        ("inputs = { s = 'r - l', r = 'theta' }\nenergy.potential = 's^2 + theta'", &["`s` stands in an energy"]),
        ("inputs.v = \"l*theta'\"\nenergy.kinetic = 'v^2'", &["`v` stands in an energy"]),
        ("inputs.D = \"theta'^2\"\nenergy.dissipation = 'D'", &["`D` stands in an energy"]),
        ("bodies.b = { mass = 'm', exhaust = 'world.x' }", &["this mass is constant"]),
        ("bodies.b = { mass = '15 - 5*sign(t - 1)', exhaust = 'world.x' }", &["lets this mass jump"]),
        ("bodies.b = { mass = '15 - t - sign(theta)', exhaust = 'world.x' }", &["lets this mass jump"]),
        ("inputs.u = '2 - sign(t - 1)'\nbodies.b = { mass = 'u', exhaust = 'world.x' }", &["lets this mass jump"]),
        ("bodies.b = { mass = 't', exhaust = 3 }", &["`exhaust` must be a vector"]),
        ("bodies.b.mass = \"theta'\"", &["the rate `theta'`"]),
        ("format = 2\nnovelty = true", &["format 2"]),
    ] {
        assert_refused("pendulum.toml", &format!("{PENDULUM}{line}"), words);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let potential = |text: String| format!("{PENDULUM}energy.potential = '{text}'");
    assert_refused("m", &potential("(".repeat(10_000)), &["nests deeper"]);
    assert_refused("m", &potential("m+".repeat(200_000)), &["longer than the limit"]);
    let derivatives: String = (0..300).map(|i| format!("definitions.d{} = 'dt(d{i})'\n", i + 1)).collect();
    assert_refused("m", &format!("{PENDULUM}{derivatives}definitions.d0 = 'exp(tan(theta))'"), &["nodes"]);
    let names: Vec<_> = (0..600).map(|i| format!("q{i}")).collect();
    assert_refused("m", &format!("coordinates = {names:?}"), &["more coordinates than the limit"]);
    assert_refused("m.urdf", &"<robot>".repeat(100_000), &["nest deeper"]);
}

#[test]
fn a_long_chain_of_definitions_needs_no_stack() {
    let chain: String = (0..4000).map(|i| format!("definitions.d{i} = 'd{} + 1'\n", i + 1)).collect();
    assert_close(value(&pendulum_with(&(chain + "definitions.d4000 = 'm'")), "d0"), 4002.0);
}

#[test]
fn a_file_reads_alike_however_it_was_saved() {
    let text = format!("{PENDULUM}inputs.\"τ\" = \"m·g\"").replace('\n', "\r\n");
    let with_mark = format!("\u{feff}{text}");
    let little: Vec<u8> = with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = with_mark.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let folder = tempfile::tempdir().unwrap();
    for bytes in [with_mark.into_bytes(), little, big] {
        let path = folder.path().join("my model.toml");
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Source::read(&path).unwrap().text(), text);
        assert_close(value(&Model::load(&path, &[]).unwrap(), "τ"), 20.0);
    }
}

#[test]
fn utf_16_without_its_mark_is_named_as_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let path = folder.path().join("arm.urdf");
        std::fs::write(&path, "<robot/>".encode_utf16().flat_map(order).collect::<Vec<_>>()).unwrap();
        assert!(Model::load(&path, &[]).unwrap_err().to_string().contains("arm.urdf is not text in UTF-8"));
    }
}

#[test]
fn nested_derivatives_keep_their_variables_apart() {
    // Of θ³ θ'², at θ = 0.3 and θ' = 2.
    let model = pendulum_with("definitions.f = \"theta^3*theta'^2\"");
    for (text, expected) in [
        ("diff(f, theta, theta, theta)", 24.0),
        ("diff(f, theta, theta', theta)", 7.2),
        ("diff(f, theta) + diff(f, theta') + diff(f, t)", 1.188),
        ("diff(theta^3, theta) + dt(theta^3) + diff(dt(theta^3), theta)", 4.41),
    ] {
        assert_close(value(&model, text), expected);
    }
}

#[test]
fn a_parameter_g_that_does_nothing_is_doubted() {
    let warnings = |more: &str| {
        let text = PENDULUM.replace("gravity = \"-g*world.y\"", more);
        Model::parse("pendulum.toml", &text, &[]).unwrap().notes.iter().map(ToString::to_string).collect::<String>()
    };
    assert!(warnings("").contains("the bodies have no weight"));
    for more in ["gravity = [0, 0]", "energy.potential = '-m*g*l*cos(theta)'", "generalized_forces.theta = '-g'"] {
        assert_eq!(warnings(more), "", "{more}");
    }
}

#[test]
fn a_setting_takes_a_joint_as_its_robot_spells_it() {
    let robot = r#"<robot><link name="a"/><link name="b"><inertial><mass value="2"/></inertial></link>
        <joint name="1st-slide" type="prismatic"><parent link="a"/><child link="b"/></joint></robot>"#;
    let model = Model::parse("cart.urdf", robot, &["1st-slide = 0.5", "1st-slide'=2"]).unwrap();
    assert_close(value(&model, "_1st_slide + _1st_slide'"), 2.5);
    assert!(Model::parse("cart.urdf", robot, &["2nd-slide=1"]).is_err());
}

#[test]
fn a_quaternion_has_unit_norm() {
    let fixed = pendulum_with("bodies.b.rotation = 'quaternion(1, 0, 0, 1)'");
    assert_close(value(&fixed, "dot(b.x, world.y)"), 1.0);
    let free = "coordinates = { w = 1, z = 0 }\nbodies.b = { rotation = 'quaternion(w, 0, 0, z)', inertia = 1 }\n";
    for constraint in ["w^2 + z^2 = 1", "w*w' + z*z' = 0"] {
        let model = Model::parse("m", &format!("{free}constraints.c = \"{constraint}\""), &["z'=1"]).unwrap();
        assert_close(value(&model, "kinetic"), 2.0);
    }
    assert_refused("m", free, &["norm of the quaternion of `b`", "m:2"]);
    assert_refused("m", &format!("{}constraints.c = 'w^2 + z^2 = 4'", free.replace("w = 1", "w = 2")), &["quaternion"]);
}

#[test]
fn a_constraint_is_left_out_only_if_it_follows_from_the_others() {
    let text = |a: &str, b: &str| {
        format!("coordinates = {{ x = 1, y = 0, z = 1 }}\nconstraints.a = \"{a}\"\nconstraints.b = \"{b}\"")
    };
    for (a, b) in [("x' = 0", "x' = t"), ("x' = 0", "x' = y"), ("x = 1", "x' = 1")] {
        assert_refused("m", &text(a, b), &["`b` does not follow", "m:3"]);
    }
    let note = |a, b| Model::parse("m", &text(a, b), &[]).unwrap().notes[0].to_string();
    assert!(note("x = 1", "x = 2").starts_with("warning: no pose satisfies"));
    for (a, b) in
        [("x' = z'", "x = z"), ("x = z", "x' = z'"), ("x = z", "((x - z)*(1 + y^2) + y - y*(x/z))/(2 + y) = 0")]
    {
        assert!(note(a, b).contains("`b` follows from earlier ones"), "{b}");
    }
}

#[test]
fn a_negative_mass_gets_a_warning() {
    let text = "parameters.m = 2\ncoordinates = ['x']\nbodies.b = { origin = ['x', 0], mass = 'm - 1' }";
    let notes = |setting| Model::parse("m", text, &[setting]).unwrap().notes;
    assert!(notes("m=2").is_empty());
    assert_eq!(notes("m=0.5")[0].message(), "`b` has a negative mass");
}

#[test]
fn feedback_may_move_a_spring() {
    let model = pendulum_with("inputs.u = '-theta'\nenergy.potential = '(theta - u)^2'").equations();
    let forcing = model.evaluate(&model.terms().forcing, &model.initial_values().unwrap()).unwrap();
    assert_close(forcing[0], -10.0 * 0.3f64.sin() - 1.2);
}
