//! What the URDF reader applies, lets pass and refuses.

use qddot_model::{Diagnostic, Model, Source};

use crate::support::*;
use crate::{accelerations, coordinates};

fn robot(joint: &str, inertial: &str) -> String {
    format!(
        r#"<robot name="arm"><link name="base"/>
        <link name="arm"><inertial>{inertial}</inertial></link>
        <joint name="arm" {joint}<parent link="base"/><child link="arm"/></joint></robot>"#
    )
}

const BLOCK: &str = r#"<origin xyz="0 0 -0.5" rpy="0 0 0.5235987755982988"/><mass value="2"/>
    <inertia ixx="2" iyy="3" izz="4" ixy="0" ixz="0" iyz="0"/>"#;

#[test]
fn a_urdf_turns_its_inertia_and_normalises_its_axis() {
    let model =
        Model::parse("arm.urdf", &robot(r#"type="continuous"><axis xyz="1 1 0"/>"#, BLOCK), &["arm'=1"]).unwrap();
    // R I Rᵀ has xx = 2.25, yy = 2.75 and xy = −√3/4.
    assert_close(value(&model, "2*kinetic(arm_link)"), 2.5 - 3f64.sqrt() / 4.0 + 0.5);
    let slide =
        Model::parse("arm.urdf", &robot(r#"type="prismatic"><axis xyz="1 2 -2"/>"#, BLOCK), &["arm=3"]).unwrap();
    assert_close(value(&slide, "potential"), -2.0 * 9.81 * 2.5);
}

#[test]
fn a_broken_urdf_is_refused_by_line_and_cause() {
    let hinge = r#"type="revolute">"#;
    for (text, words) in [
        (robot(r#"type="floting">"#, BLOCK), ["did you mean `floating`", "arm.urdf:4"]),
        (robot(r#"type="revolute"><axis xyz="0 0 0"/>"#, BLOCK), ["zero axis", "arm.urdf:4"]),
        (robot(r#"type="revolute"><mimic joint="elbow"/>"#, BLOCK), ["no joint `elbow`", "arm.urdf:4"]),
        (robot(hinge, &BLOCK.replace("-0.5", "-0,5")), ["`xyz` in link `arm`", "arm.urdf:2"]),
        (robot(hinge, &BLOCK.replace("-0.5", "${h}")), ["xacro", "arm.urdf:2"]),
        (robot(hinge, &BLOCK.replace("<mass", "<mas")), ["mend `<mas>`", "arm.urdf:2"]),
        (
            robot(hinge, BLOCK).replace("</robot>", r#"<link name="loose"/></robot>"#),
            ["`loose` is a second root", "arm.urdf:4"],
        ),
        (robot(hinge, BLOCK).replace("</link>", ""), ["not valid XML", "arm.urdf:4"]),
    ] {
        assert_refused("arm.urdf", &text, &words);
    }
    let impossible = Model::parse("arm.urdf", &robot(hinge, &BLOCK.replace("izz=\"4\"", "izz=\"6\"")), &[]).unwrap();
    assert!(impossible.notes[0].message().contains("link `arm_link` has an impossible inertia"));
}

#[test]
fn a_urdf_may_be_as_loose_as_ros_allows() {
    let strict = robot(r#"type="revolute"><axis xyz="0 1 0"/>"#, BLOCK);
    let energy = |text: &str| value(&Model::parse("arm.urdf", text, &["arm=1", "arm'=2"]).unwrap(), "energy");
    let inside = |more: &str| strict.replace("</robot>", &format!("{more}</robot>"));
    for loose in [
        format!("\n<!-- licence -->\n<?xml version='1.0'?><!DOCTYPE robot>{strict}"),
        inside("<!-- ---- é <link name='old'/> ---- -->"),
        format!("{strict}\n\0"),
        strict
            .replace("<parent", "<axis xyz='1 0 0'/><parent")
            .replace("</inertial>", "</inertial><inertial><mass value='9'/></inertial>"),
        strict.replace("</inertial>", "</inertial><visual><xacro:red a='${b}'/></visual>"),
        inside("<xacro:property name='a' value='1'/><gazebo><xacro:plugin/></gazebo>"),
        inside("<gazebo><sensor:camera drake:kind='a:b'></sensor:camera></gazebo>"),
    ] {
        assert_close(energy(&loose), energy(&strict));
    }
    assert_refused("arm.urdf", &inside("<xacro:include filename='a'/>"), &["unexpanded xacro", "arm.urdf:4"]);
}

#[test]
fn a_link_takes_a_name_that_is_free() {
    let text = robot(r#"type="revolute">"#, BLOCK).replace("\"base\"", "\"arm_link\"");
    let model = Model::parse("arm.urdf", &text, &[]).unwrap();
    assert_eq!(
        model.equations().bodies.iter().map(|body| &body.name).collect::<Vec<_>>(),
        ["arm_link", "arm_link_link"]
    );
}

fn extended(urdf: &str, toml: &str, settings: &[&str]) -> Result<Model, Diagnostic> {
    Model::read(&Source::new("arm.toml", toml), &|name: &str| Ok(Source::new(name, urdf)), settings)
}

const HINGE: &str = "type='revolute'><axis xyz='0 1 0'/>";

#[test]
fn a_slip_is_refused_if_it_changes_the_dynamics() {
    let joint = |inside: &str| robot(&format!("type='revolute'>{inside}"), BLOCK);
    let link = |from: &str, to: &str| robot(HINGE, BLOCK).replace(from, to);
    let stray_origin = robot(HINGE, "<mass value='1'/>").replace("<inertial>", "<origin xyz='1 0 0'/><inertial>");
    for (text, name) in [
        (joint("<axis>0 1 0</axis>"), "axis"),
        (joint("<axis xzy='0 0 1'/>"), "xzy"),
        (joint("<axis><xyz>0 0 1</xyz></axis>"), "xyz"),
        (joint("<axis y='1'/>"), "y"),
        (joint("<origin xyz='0 0 0'><axis xyz='0 1 0'/></origin>"), "axis"),
        (joint("<origin ryp='1 0 0'/>"), "ryp"),
        (joint("<pose>0 0 0 1 0 0</pose>"), "pose"),
        (joint("<dynamic damping='0.1'/>"), "dynamic"),
        (joint("<dynamics dampign='0.1'/>"), "dampign"),
        (robot("type='revolute' axis='0 1 0'>", BLOCK), "axis"),
        (link("<origin", "<orign"), "orign"),
        (link("<inertia ", "<intertia "), "intertia"),
        (link("inertial>", "intertial>"), "intertial"),
        (link("<inertial>", "<visual><inertial>").replace("</inertial>", "</inertial></visual>"), "inertial"),
        (stray_origin, "origin"),
        (joint("<damping value='3'/>"), "damping"),
        (joint("<damping>3</damping>"), "damping"),
        (joint("<dynamics><damping value='3'/></dynamics>"), "damping"),
        (joint("<limit effort='1' damping='3'/>"), "damping"),
        (joint("<dynamics damping='1'/><limit damping='3'/>"), "damping"),
        (joint("<joint_properties damping='3' friction='0'/>"), "damping"),
        (joint("<rpy>1 0 0</rpy>"), "rpy"),
        (link("</inertial>", "</inertial><mass value='4'/>"), "mass"),
        (link("</inertial>", "</inertial><inertia iyy='4'/>"), "inertia"),
        (link("<link name=\"arm\"", "<link name='arm' mass='4'"), "mass"),
    ] {
        assert_refused("arm.urdf", &text, &[&format!("`{name}` in "), "did you mean"]);
        extended(&text, &format!("urdf = {{ file = 'a', ignore = ['{name}'] }}"), &[]).unwrap();
    }
}

#[test]
fn a_slip_that_changes_nothing_is_a_warning() {
    let tool = "<link name='tool'/><joint name='flange' type='fixed'><orign xyz='1 0 0'/>\
        <parent link='arm'/><child link='tool'/></joint></robot>";
    let with_tool = robot(HINGE, BLOCK).replace("</robot>", tool);
    for text in [
        robot("type='revolute'><axis>1 0 0</axis>", BLOCK),
        robot(&format!("{HINGE}<orign xyz='0 0 5'/><dynamic damping='0'/>"), BLOCK),
        // Along the axis, the mass centre may be anywhere.
        robot(HINGE, "<orign xyz='0 3 0'/><mass value='1'/>"),
        with_tool.clone(),
        robot(&format!("{HINGE}<joint_properties damping='0' friction='1'/>"), BLOCK),
        robot(&format!("{HINGE}<dynamics damping='3'/><limit damping='3.0'/>"), BLOCK),
        robot(HINGE, BLOCK).replace("</inertial>", "</inertial><mass value='2'/>"),
        with_tool.replace("<orign xyz='1 0 0'/>", "<damping value='3'/>"),
    ] {
        let model = Model::parse("arm.urdf", &text, &[]).unwrap();
        assert!(model.notes.iter().any(|note| note.to_string().contains("would be the same")), "{text}");
    }
    let payload = extended(&with_tool, "urdf = 'a'\nbodies.payload = { parent = 'tool', mass = 1 }", &[]);
    assert!(payload.unwrap_err().message().contains("`orign` in joint `flange`"));
    let second = with_tool.replace("<axis xyz='0 1 0'/>", "<axis>0 1 0</axis>");
    assert_refused("arm.urdf", &second, &["`axis` in joint `arm`"]);
}

#[test]
fn what_is_not_applied_is_refused_by_name() {
    let energy = |model: Model| value(&model, "energy");
    let plain = energy(Model::parse("arm.urdf", &robot(HINGE, BLOCK), &["arm'=1"]).unwrap());
    for tag in ["loop_joint", "drake:ball_constraint", "drake:linear_bushing_rpy", "drake:joint", "drake:rotor_inertia"]
    {
        let text = robot(HINGE, BLOCK).replace("</robot>", &format!("<{tag} name='a'/></robot>"));
        assert_refused("arm.urdf", &text, &[&format!("`{tag}` would change"), "arm.urdf:4"]);
        let toml = format!("urdf = {{ file = 'a', ignore = ['{tag}'] }}");
        assert_close(energy(extended(&text, &toml, &["arm'=1"]).unwrap()), plain);
    }
    let closed =
        robot(HINGE, BLOCK).replace("</robot>", "<gazebo><joint name='pin' type='revolute'/></gazebo></robot>");
    assert_refused("arm.urdf", &closed, &["`gazebo` would change"]);
}

#[test]
fn rotors_and_springs_apply() {
    let more = "<transmission><joint name='arm'/><actuator name='motor'>\
        <drake:gear_ratio value='50'/><drake:rotor_inertia value='2e-4'/></actuator></transmission>\
        <S><S_body_A name='base'/><S_p_AP value='0 4 0'/><S_body_B name='arm'/><S_p_BQ value='1 0 0'/>\
        <S_free_length value='2'/><S_stiffness value='10'/><S_damping value='5'/></S></robot>";
    let text = robot("type='prismatic'>", "<mass value='2'/>")
        .replace("</robot>", &more.replace('S', "drake:linear_spring_damper"));
    let model = Model::parse("arm.urdf", &text, &["arm=2", "arm'=1"]).unwrap().equations();
    let terms = model.terms();
    let found = model.evaluate(&[terms.mass_matrix[0][0], terms.forcing[0]], &model.initial_values().unwrap()).unwrap();
    // The spring is the long side of a 3-4-5 triangle.
    assert_close(found[0], 2.5);
    assert_close(found[1], -(10.0 * 3.0 + 5.0 * 0.6) * 0.6);
    let sideways = model.parse_scalar("test", "dot(joint_force(arm_link), world.y)").unwrap();
    assert_close(model.evaluate(&[sideways], &model.initial_values().unwrap()).unwrap()[0], -33.0 * 0.8);
}

#[test]
fn a_quaternion_turns_a_link_as_in_a_model_file() {
    for [x, y, z, w] in [
        [0.1, -0.5, 0.3, 0.8],
        [0.5, 0.5, -0.5, 0.5],
        [0.1, -0.7, 0.1, 0.7],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 0.0, -2.0],
    ] {
        let urdf = robot(&format!("{HINGE}<origin quat_xyzw='{x} {y} {z} {w}'/>"), BLOCK);
        let toml = format!("urdf = 'a'\nbodies.b.rotation = 'quaternion({w}, {x}, {y}, {z})'");
        let model = extended(&urdf, &toml, &[]).unwrap();
        for axes in ["b.x, arm_link.y", "b.y, arm_link.z", "b.z, arm_link.x"] {
            assert_close(value(&model, &format!("dot({axes})")), 0.0);
        }
        assert_close(value(&model, "dot(b.x, arm_link.x) + dot(b.y, arm_link.y)"), 2.0);
    }
}

#[test]
fn joints_that_print_alike_are_told_apart() {
    let joint = |(i, name): (usize, &str)| {
        format!(
            "<link name='l{i}'/><joint name='{name}' type='revolute'><parent link='world'/><child link='l{i}'/></joint>"
        )
    };
    let joints: String = ["a-1", "a1", "a_1", "tau_a1"].into_iter().enumerate().map(joint).collect();
    let model = Model::parse("arm.urdf", &format!("<robot>{joints}</robot>"), &[]).unwrap().equations();
    let names: Vec<_> = model.positions().into_iter().map(|symbol| model.graph().name(symbol)).collect();
    assert_eq!(names, ["a_1_joint_joint", "a1", "a_1_joint", "tau_a1_joint"]);
}

#[test]
fn bytes_that_are_not_utf8_are_named() {
    let text = robot(HINGE, BLOCK);
    assert_refused("arm.urdf", &text.chars().flat_map(|c| [c, '\0']).collect::<String>(), &["UTF-8"]);
    let commented = Model::parse("arm.urdf", &format!("<!-- M\u{fffd}ller -->{text}"), &[]).unwrap();
    assert!(commented.notes[0].message().contains("UTF-8"));
}

#[test]
fn what_a_joint_and_its_link_have_swapped_is_refused() {
    let inertial = r#"<inertial><mass value="2"/><origin xyz="1 0 0"/></inertial>"#;
    let read = |of_link: &str, of_joint: &str| {
        let text = format!(
            r#"<robot><link name="base"/><link name="arm">{of_link}</link><joint name="j" type="continuous">
            <parent link="base"/><child link="arm"/><axis xyz="0 1 0"/>{of_joint}</joint></robot>"#
        );
        qddot_model::Model::parse("arm.urdf", &text, &[]).map(drop).map_err(|error| error.message().to_owned())
    };
    assert!(read(&format!(r#"{inertial}<dynamics damping="3"/>"#), "").unwrap_err().contains("`dynamics`"));
    assert!(read("", inertial).unwrap_err().contains("`inertial`"));
    assert_eq!(read(&format!(r#"{inertial}<dynamics damping="0"/>"#), ""), Ok(()));
}

#[test]
fn a_floating_joint_is_the_same_as_a_freed_root() {
    let state = ["base_wx=1", "base_wy=2", "base_vz=3", "base_qx=0.6", "base_qw=0.8"];
    let jointed = robot("type='floating'>", BLOCK).replace("joint name=\"arm\"", "joint name='base'");
    let expected = accelerations(&Model::parse("arm.urdf", &jointed, &state).unwrap());
    // A root that is called `world` is freed too, and one that floats already is left as it is.
    for text in [robot("type='fixed'>", BLOCK).replace("\"base\"", "'world'"), jointed] {
        let model = Model::parse("arm.urdf", &text, &[&state[..], &["robot.floating=true"]].concat()).unwrap();
        assert_eq!(coordinates(&model).len(), 7);
        accelerations(&model).into_iter().zip(&expected).for_each(|(found, &expected)| assert_close(found, expected));
    }
}

#[test]
fn a_planar_joint_moves_across_its_axis() {
    for (axis, normal) in [
        ("1 0 0", "world.x"),
        ("0 -2 0", "-world.y"),
        ("0 0 1", "world.z"),
        ("2 1 2", "(2*world.x + world.y + 2*world.z)/3"),
    ] {
        let text = robot(&format!("type='planar'><axis xyz='{axis}'/>"), BLOCK);
        let model = Model::parse("arm.urdf", &text, &["arm_x=3", "arm_y=4", "arm_theta'=2"]).unwrap();
        assert_close(value(&model, "norm(pos(arm_link.origin))"), 5.0);
        assert_close(value(&model, &format!("dot(pos(arm_link.origin), {normal})")), 0.0);
        assert_close(value(&model, &format!("dot(angvel(arm_link), {normal})")), 2.0);
        assert_close(value(&model, "dot(arm_link.x, world.x) + dot(arm_link.y, world.y)"), 2.0);
    }
}

#[test]
fn a_mimic_joint_lends_its_friction_to_its_leader() {
    let follower = "<link name='f'/><joint name='f' type='revolute'><parent link='base'/><child link='f'/>\
        <mimic joint='arm' multiplier='-2'/><limit lower='0' upper='1'/><dynamics friction='3'/></joint></robot>";
    let plain = robot(&format!("{HINGE}<dynamics friction='7'/>"), BLOCK);
    let paired = robot(&format!("{HINGE}<dynamics friction='1'/>"), BLOCK).replace("</robot>", follower);
    let [plain, paired] = [plain, paired].map(|text| Model::parse("arm.urdf", &text, &["arm'=1"]).unwrap());
    assert_close(accelerations(&paired)[0], accelerations(&plain)[0]);
    assert_eq!((paired.equations().frictions.len(), paired.equations().stops.len()), (1, 0));
}

#[test]
fn a_range_or_a_friction_that_is_not_read_gets_a_warning() {
    for (inside, words) in [
        ("<limit lower='0' upper='0'/>", "empty range"),
        ("<limit lower='-pi' upper='pi'/>", "`lower` in joint `arm` is not a finite number"),
        ("<limits lower='0' upper='1'/>", "`limits` in joint `arm` is misspelt"),
        ("<dynamics fricton='1'/>", "`fricton` in joint `arm` is misspelt"),
    ] {
        let model = Model::parse("arm.urdf", &robot(&format!("{HINGE}{inside}"), BLOCK), &[]).unwrap();
        assert!(model.notes[0].message().contains(words), "{}", model.notes[0]);
        assert!(model.equations().stops.is_empty());
    }
}
