//! What a model file changes in a robot. The same arm is read from URDF and from MJCF.

use qddot_model::{Diagnostic, Model};

use crate::support::*;
use crate::{accelerations, assert_fails, coordinates, read};

const URDF: &str = "<robot><link name='post'/><link name='boom'/>
    <link name='tool'><inertial><origin xyz='0.5 0 0' rpy='0 0 1.5707963267949'/><mass value='2'/>
      <inertia ixx='0.1' iyy='0.2' izz='0.25' ixy='0' ixz='0' iyz='0'/></inertial></link>
    <joint name='swing' type='revolute'><parent link='post'/><child link='boom'/><axis xyz='0 1 0'/>
      <limit lower='-1' upper='2' effort='9' velocity='4'/><dynamics damping='0.3' friction='0.7'/></joint>
    <joint name='reach-1' type='prismatic'><parent link='boom'/><child link='tool'/></joint></robot>";

const MJCF: &str = "<mujoco><compiler angle='radian'/><worldbody><body name='boom'>
    <joint name='swing' axis='0 1 0' range='-1 2' damping='0.3' frictionloss='0.7'/>
    <body name='tool'><joint name='reach-1' type='slide' axis='1 0 0'/>
      <inertial pos='0.5 0 0' mass='2' diaginertia='0.2 0.1 0.25'/></body></body></worldbody>
    <actuator><motor joint='reach-1'/></actuator></mujoco>";

/// The arm with its slider held, so that the tool's centre is 1.5 from the hinge, in both formats.
fn arms(options: &str, tables: &str, settings: &[&str]) -> [Result<Model, Diagnostic>; 2] {
    [("urdf", URDF), ("mjcf", MJCF)].map(|(key, robot)| {
        let model = format!("{key} = {{ file = 'arm', lock = {{ reach-1 = 1 }}, {options} }}\n{tables}");
        read(&[("arm.toml", &model), ("arm", robot)], settings)
    })
}

#[track_caller]
fn assert_swings(options: &str, tables: &str, settings: &[&str], expected: f64) {
    for arm in arms(options, tables, settings) {
        let arm = arm.unwrap();
        assert_eq!(coordinates(&arm), ["swing"]);
        assert_close(accelerations(&arm)[0], expected);
    }
}

const WEIGHT: f64 = 2.0 * 9.81 * 1.5;
const INERTIA: f64 = 0.1 + 2.0 * 1.5 * 1.5;

#[test]
fn friction_follows_damping_unless_it_is_given() {
    for (options, loss) in
        [("", 1.3), ("damping = false", 0.0), ("friction = false", 0.6), ("damping = false, friction = true", 0.7)]
    {
        assert_swings(options, "", &["swing'=2"], (WEIGHT - loss) / INERTIA);
    }
}

#[test]
fn limits_are_stops_and_stay_known_when_they_are_off() {
    for (on, off) in arms("", "", &[]).into_iter().zip(arms("limits = false", "", &[])) {
        let (on, off) = (on.unwrap().equations(), off.unwrap().equations());
        let gaps: Vec<_> = on.stops.iter().map(|stop| stop.gap).collect();
        assert_eq!(on.evaluate(&gaps, &on.initial_values().unwrap()).unwrap(), [1.0, 2.0]);
        assert!(off.stops.is_empty());
        assert_eq!((off.ratings[0].lower, off.ratings[0].upper), (-1.0, 2.0));
    }
}

#[test]
fn a_joint_is_amended() {
    let tables = "parameters.k = 4\njoints.swing = { gear = 10, rotor_inertia = 0.02, damping = 1, friction = 0, stiffness = 'k' }";
    assert_swings("", tables, &["swing=0.5", "swing'=2"], (WEIGHT * 0.5f64.cos() - 2.0 - 2.0) / (INERTIA + 2.0));
}

#[test]
fn a_link_is_amended_or_made_of_parameters() {
    assert_swings("", "bodies.tool = { mass = 3, center = [1, 0, 0] }", &[], 3.0 * 9.81 * 2.0 / 12.1);
    assert_swings("parameters = ['tool']", "", &[], WEIGHT / INERTIA);
    assert_swings(
        "parameters = ['tool']",
        "parameters.tool_mass = 3",
        &["tool_cx=1", "tool_iyy=1"],
        3.0 * 9.81 * 2.0 / 13.0,
    );
}

#[test]
fn an_amendment_of_what_is_not_there_is_refused() {
    for (options, tables, words) in [
        ("", "joints.swign.damping = 1", "did you mean `swing`"),
        ("parameters = ['tol']", "", "did you mean `tool`"),
        ("", "bodies.tool.origin = [1, 0]", "amend only"),
        ("parameters = ['tool']", "bodies.tool.mass = 3", "give `tool_mass`"),
        ("", "joints.swing.armature = 1", "unknown key"),
    ] {
        arms(options, tables, &[]).into_iter().for_each(|arm| assert_fails(arm, &[words, "arm.toml"]));
    }
    assert_refused("m.toml", "coordinates = ['x']\njoints.x.damping = 1", &["has none"]);
}

#[test]
fn a_misspelt_link_and_a_lock_in_degrees_get_warnings() {
    for (lock, table, words) in [
        ("1", "bodies.tol.mass = 3", Some("did you mean `tool`")),
        ("-30", "", Some("outside its range of -1 to 2")),
        ("-1", "bodies.load = { parent = 'tool', mass = 3 }", None),
    ] {
        let model = format!("urdf = {{ file = 'arm', lock = {{ swing = {lock} }} }}\n{table}");
        let model = read(&[("arm.toml", &model), ("arm", URDF)], &[]).unwrap();
        let notes: String = model.notes.iter().map(ToString::to_string).collect();
        assert!(words.map_or(!notes.contains("warning"), |words| notes.contains(words)), "{notes}");
    }
}
