//! MJCF, against MuJoCo's own results and closed forms.

use std::f64::consts::PI;

use qddot_model::{Diagnostic, ErrorKind, Model};

use crate::support::*;
use crate::{accelerations, assert_fails, coordinates, read};

/// `benches/robots/against_mujoco.py --record` wrote each file's state, and MuJoCo's accelerations there.
#[test]
fn accelerations_are_those_of_mujoco() {
    for name in ["frames", "drives", "loops", "meshes", "aligned", "kinds"] {
        let path = format!("{}/tests/robots/files/{name}", env!("CARGO_MANIFEST_DIR"));
        let record = std::fs::read_to_string(format!("{path}.txt")).unwrap();
        let (settings, expected): (Vec<_>, Vec<_>) = record.lines().partition(|line| line.contains('='));
        let found = accelerations(&Model::load(format!("{path}.xml"), &settings).unwrap());
        assert_eq!(found.len(), expected.len());
        let size = found.iter().fold(0.0, |size, value| value.abs().max(size));
        for (found, expected) in found.into_iter().zip(expected) {
            // MuJoCo finds principal axes to about this accuracy.
            assert!(
                (found - expected.parse::<f64>().unwrap()).abs() < 2e-6 * size,
                "{name}: {found} is not {expected}"
            );
        }
    }
}

fn robot(before: &str, inside: &str) -> String {
    format!(
        "<mujoco>{before}\n<worldbody><body name='arm'><joint name='arm' axis='0 1 0'/>\n{inside}</body></worldbody></mujoco>"
    )
}

const BALL: &str = "<geom size='0.1' pos='1 0 0' mass='2'/>";

fn with(options: &str, text: &str, settings: &[&str]) -> Result<Model, Diagnostic> {
    read(&[("m.toml", &format!("mjcf = {{ file = 'arm.xml', {options} }}")), ("arm.xml", text)], settings)
}

#[test]
fn every_part_gets_a_name() {
    let text = robot(
        "<actuator><motor joint='arm'/><motor joint='arm'/><motor name='x-1' tendon='t'/></actuator>
         <tendon><fixed name='t'><joint joint='arm' coef='3'/></fixed></tendon>",
        &format!("{BALL}<site name='arm' pos='0 0 2'/><body name='tip'><joint type='slide'/>{BALL}</body>"),
    );
    let model = Model::parse("arm.xml", &text, &["arm=0.5", "u_arm=1", "u_arm_actuator=2", "u_x_1=3"]).unwrap();
    assert_eq!(coordinates(&model), ["arm", "tip_joint"]);
    assert_close(value(&model, "t_tendon"), 1.5);
    assert_eq!(model.with_frame("frame", "arm").unwrap().equations().matrices[0].name, "arm_body_position");
    assert_refused("arm.xml", &text.replace("<body name='tip'", "<body class='tip'"), &["`childclass`"]);
    assert_close(value(&model, "dot(pos(arm_site), world.x) + mass(arm_body)"), 2.0 * 0.5f64.sin() + 2.0);
}

#[test]
fn a_site_has_its_own_axes() {
    let text = robot("", &format!("{BALL}<site name='imu' xyaxes='3 4 0 -4 3 0'/>"));
    let model = Model::parse("arm.xml", &text, &["arm=0.5"]).unwrap().with_frame("frame", "imu").unwrap().equations();
    let axes = model.matrices.iter().find(|matrix| matrix.name == "imu_axes").unwrap();
    let found = model.evaluate(&axes.rows.concat(), &model.initial_values().unwrap()).unwrap();
    let (sine, cosine) = 0.5f64.sin_cos();
    let rows = [[0.6 * cosine, -0.8 * cosine, sine], [0.8, 0.6, 0.0], [-0.6 * sine, 0.8 * sine, cosine]];
    for (found, expected) in found.into_iter().zip(rows.concat()) {
        assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
    }
}

#[test]
fn compensation_by_actuators_is_disabled_with_them() {
    let text =
        robot("<default><joint actuatorgravcomp='true'/></default><option><flag actuation='disable'/></option>", BALL);
    let model = Model::parse("arm.xml", &text.replace("<body ", "<body gravcomp='1' "), &[]).unwrap();
    assert_close(accelerations(&model)[0], 9.81 / 1.004);
}

#[test]
fn ranges_are_stops_in_radians() {
    let text = robot("<default><joint range='-90 45' frictionloss='0.5'/></default>", BALL);
    let model = Model::parse("arm.xml", &text, &[]).unwrap().equations();
    let gaps: Vec<_> = model.stops.iter().map(|stop| stop.gap).collect();
    let gaps = model.evaluate(&gaps, &model.initial_values().unwrap()).unwrap();
    assert_close(gaps[0], PI / 2.0);
    assert_close(gaps[1], PI / 4.0);
    assert_eq!(model.frictions.len(), 1);
    let flags = text.replace("<default>", "<option><flag constraint='disable'/></option><default>");
    for ideal in [with("limits = false, damping = false", &text, &[]), Model::parse("arm.xml", &flags, &[])] {
        let ideal = ideal.unwrap().equations();
        assert!(ideal.stops.is_empty() && ideal.frictions.is_empty());
    }
}

#[test]
fn what_else_acts_is_refused_by_name_until_it_is_ignored() {
    let plain = accelerations(&Model::parse("arm.xml", &robot("", BALL), &[]).unwrap());
    let wrapped = "<tendon><spatial name='s' stiffness='9'><site site='a'/><geom geom='g'/></spatial></tendon>";
    for (name, before, inside) in [
        ("fluid", "<option viscosity='0.1'/>", ""),
        ("muscle", "<actuator><muscle joint='arm'/></actuator>", ""),
        ("muscle", "<default><muscle/></default><actuator><general joint='arm'/></actuator>", ""),
        ("adhesion", "<actuator><adhesion body='arm'/></actuator>", ""),
        ("refsite", "<actuator><motor site='a' refsite='a'/></actuator>", ""),
        ("delay", "<actuator><motor joint='arm' delay='0.1'/></actuator>", ""),
        ("spatial", wrapped, ""),
        ("flex", "<deformable><flex/></deformable>", ""),
        ("flexcomp", "", "<flexcomp/>"),
        ("replicate", "", "<replicate count='2'/>"),
        ("plugin", "", "<plugin/>"),
    ] {
        let text = robot(before, &format!("{BALL}<site name='a'/>{inside}"));
        assert_refused("arm.xml", &text, &["would change the dynamics", &format!("ignore = [\"{name}\"]")]);
        assert_eq!(accelerations(&with(&format!("ignore = ['{name}']"), &text, &[]).unwrap()), plain);
    }
}

#[test]
fn a_fault_is_shown_on_its_line() {
    for (inside, words) in [
        ("<geom size='0,1'/>", "decimals take a point"),
        ("<geom size='1' pos='1 2'/>", "it takes 3"),
        ("<geom size='1' dnesity='2'/>", "did you mean `density`"),
        ("<goem size='1'/>", "did you mean `geom`"),
        ("<geom type='capsul' size='1 1'/>", "did you mean `capsule`"),
        ("<geom type='box' size='1'/>", "no size"),
        ("<geom size='1' class='heavy'/>", "no class `heavy`"),
        ("<geom size='1' quat='0 0 0 0'/>", "zero"),
        ("<geom size='1' quat='1 0 0 0' euler='0 0 0'/>", "two orientations"),
        ("<geom size='1e200'/>", "finite"),
        ("<geom type='mesh' mesh='shell'/>", "no mesh `shell`"),
        ("<joint name='arm'/>", "a second joint"),
        ("<body><freejoint/></body>", "only a child of the world"),
        ("<inertial pos='0 0 0' mass='1' diaginertia='1 1 3'/>", "impossible"),
        ("<include file='arm.xml'/>", "included twice"),
        ("<include file='leg.xml'/>", "there is no leg.xml"),
    ] {
        let line = if inside.contains("1e200") { "arm.xml:2" } else { "arm.xml:3" };
        assert_fails(read(&[("arm.xml", &robot("", inside))], &[]), &[words, line]);
    }
    assert_refused("model.sdf", "<?xml version='1.0'?>\n<sdf version='1.6'/>", &["SDFormat", "sdf2mjcf", ":2"]);
}

#[test]
fn includes_cannot_go_on_without_end() {
    let endless =
        |name: &str| Ok(qddot_model::Source::new(name, format!("<mujoco><include file='{name}x'/></mujoco>")));
    assert_eq!(Model::read(&endless("a.xml").unwrap(), &endless, &[]).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_binary_and_a_text_stl_hold_the_same_mass() {
    let corners = [[0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0], [0.0, 0.0, 3.0]];
    let faces = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]].map(|face| face.map(|corner| corners[corner]));
    // Many exporters start a binary file as the text format starts.
    let mut binary = [format!("{:80}", "solid").as_bytes(), &4u32.to_le_bytes()].concat();
    let mut text = String::from("solid a\r\n");
    for face in faces {
        binary.extend([0; 12].into_iter().chain(face.iter().flatten().flat_map(|x| x.to_le_bytes())).chain([0; 2]));
        text.extend(face.map(|[x, y, z]| format!("  vertex {x} {y} {z}\r\n")));
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("arm.xml");
    std::fs::write(&path, robot("<asset><mesh file='a.STL'/></asset>", "<geom type='mesh' mesh='a'/>")).unwrap();
    for bytes in [binary.clone(), (text + "endsolid").into_bytes()] {
        std::fs::write(folder.path().join("a.STL"), bytes).unwrap();
        let model = Model::load(&path, &[]).unwrap();
        assert_close(value(&model, "mass(arm_body)"), 1000.0);
        assert_close(value(&model, "dot(pos(arm_body.center), world.z)"), 0.75);
        assert_eq!(model.files.len(), 2);
    }
    std::fs::write(folder.path().join("a.STL"), &binary[..200]).unwrap();
    assert_fails(Model::load(&path, &[]), &["is not a mesh"]);
}

#[test]
fn each_shape_has_its_clearance_from_the_planes_that_it_would_strike() {
    let text = robot(
        "<asset><mesh name='m' vertex='0 0 0 1 0 0 0 1 0 0 0 1'/></asset>
         <contact><pair geom1='floor' geom2='paired'/></contact>
         <worldbody><geom name='floor' type='plane' size='1 1 1' pos='0 0 -3'/></worldbody>",
        "<geom size='0.1' pos='1 0 0'/><geom type='capsule' size='0.1 1'/><geom type='cylinder' size='0.1 1'/>
         <geom type='box' size='0.1 0.2 1'/><geom type='ellipsoid' size='0.1 0.2 1'/><geom type='mesh' mesh='m'/>
         <geom size='9' contype='2' conaffinity='2'/><geom name='paired' size='2' contype='0' conaffinity='0'/>",
    );
    let model = Model::parse("arm.xml", &text, &["arm=0.5"]).unwrap().equations();
    let clearances: Vec<_> = model.shapes.strikes.iter().map(|strike| strike.clearance).collect();
    let found = model.evaluate(&clearances, &model.initial_values().unwrap()).unwrap();
    let (sin, cos) = 0.5f64.sin_cos();
    let reaches = [sin + 0.1, cos + 0.1, cos + 0.1 * sin, cos + 0.1 * sin, cos.hypot(0.1 * sin), sin, 2.0];
    assert_eq!(found.len(), reaches.len());
    found.into_iter().zip(reaches).for_each(|(found, reach)| assert_close(found, 3.0 - reach));
    assert_eq!([&model.shapes.strikes[6].shape, &model.shapes.strikes[6].plane], ["geom `paired`", "plane `floor`"]);
    let absent =
        text.replace("vertex='0 0 0 1 0 0 0 1 0 0 0 1'", "file='m.stl'").replace("mesh='m'", "mesh='m' mass='0'");
    assert!(read(&[("arm.xml", &absent)], &[]).unwrap().notes[0].message().contains("m.stl"));
    assert!(with("ignore = ['contact']", &text, &[]).unwrap().equations().shapes.strikes.is_empty());
}

#[test]
fn a_root_is_freed_or_held() {
    let fixed = format!(
        "<mujoco><worldbody><body pos='0 0 2'>{BALL}<body><joint name='j'/>{BALL}</body></body></worldbody></mujoco>"
    );
    let model = Model::parse("arm.xml", &fixed, &["robot.floating=true"]).unwrap();
    assert_close(value(&model, "base_z"), 2.0);
    assert_close(accelerations(&model)[2], -9.81);
    let free = fixed.replacen("<geom", "<freejoint name='root'/><geom", 1);
    let held = with("lock = { root = 0 }", &free, &[]).unwrap();
    assert_eq!(coordinates(&held), ["j"]);
    assert_close(value(&held, "potential"), 4.0 * 9.81 * 2.0);
}
