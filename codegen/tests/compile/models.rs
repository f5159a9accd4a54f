//! The models that the tests share, and how their functions are called.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use qddot_algebra::Values;
use qddot_codegen::{Compiled, Prepared};
use qddot_model::{Diagnostic, Equations, Model};

/// `compiled` with the parameters that are in `values`.
pub fn prepare(compiled: &Compiled, model: &Equations, values: &Values) -> Prepared {
    let value = |name| values[model.parameters.iter().find(|p| model.graph().name(p.symbol) == name).unwrap().symbol];
    compiled.prepare(&compiled.parameters().map(|name| (name, value(name))).collect::<Vec<_>>()).unwrap()
}

pub fn call(prepared: &Prepared, name: &str, model: &Equations, values: &Values) -> Result<Vec<Vec<f64>>, Diagnostic> {
    let inputs = model.inputs.iter().map(|input| input.symbol).collect();
    let arguments = [model.state_symbols(), inputs, model.velocities().derivatives].map(|symbols| values.of(&symbols));
    let count = if matches!(name, "inverse_dynamics" | "regressor") { 3 } else { 2 };
    prepared.call(name, values[model.time], &arguments.each_ref().map(Vec::as_slice)[..count])
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../models")
}

pub fn named(name: &str) -> Model {
    Model::load(folder().join(name).with_extension("toml"), &[]).unwrap()
}

pub fn gallery() -> Vec<Model> {
    let mut paths: Vec<_> = folder().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    paths.iter().map(|path| Model::load(path, &[]).unwrap()).collect()
}

pub fn parsed(text: &str) -> Model {
    Model::parse("model", text, &[]).unwrap()
}

/// Rigid links in a vertical plane, with a motor at each joint, and whatever `more` adds.
pub fn chain(links: usize, more: &str) -> Model {
    let each = |line: &dyn Fn(usize) -> String| (1..=links).map(line).collect::<String>();
    let body = |i: usize| {
        let joint = if i == 1 { String::new() } else { format!("parent = 'b{0}'\norigin = '-l{0}*b{0}.y'", i - 1) };
        format!(
            "[bodies.b{i}]\n{joint}\nrotation = 'Rz(q{i})'\nmass = 'm{i}'\ncenter = '-c{i}*b{i}.y'\ninertia = 'I{i}'\n"
        )
    };
    parsed(&format!(
        "gravity = '-g*world.y'\n[parameters]\ng = 9.81\n{}[coordinates]\n{}[inputs]\n{}[generalized_forces]\n{}{}{more}",
        each(&|i| format!("m{i} = 1.{i}\nl{i} = 0.4{i}\nc{i} = 0.2{i}\nI{i} = 0.03{i}\n")),
        each(&|i| format!("q{i} = 0.1\n")),
        each(&|i| format!("tau{i} = 0\n")),
        each(&|i| format!("q{i} = 'tau{i}'\n")),
        each(&body),
    ))
}

/// Links in space on a free base, whose hinges turn about y and z by turns, and whatever `more` adds.
pub fn floating_chain(links: usize, more: &str) -> Model {
    let each = |line: &dyn Fn(usize) -> String| (1..=links).map(line).collect::<String>();
    let body = |i: usize| {
        format!(
            "[bodies.b{i}]\nparent = 'b{}'\norigin = ['l', 0, 0]\nrotation = 'R{}(q{i})'\nmass = 'm'\n\
             center = ['l/2', 0, 0]\ninertia = [0.01, 0.03, 0.035]\n",
            i - 1,
            ["z", "y"][i % 2]
        )
    };
    parsed(&format!(
        "gravity = '-g*world.z'\n[parameters]\ng = 9.81\nm = 1.2\nl = 0.4\n[coordinates]\n{}[inputs]\n{}\
         [generalized_forces]\n{}[bodies.b0]\njoint = 'free'\nmass = 3\ninertia = [0.1, 0.2, 0.25]\n{}{more}",
        each(&|i| format!("q{i} = 0.{i}\n")),
        each(&|i| format!("tau{i} = 0\n")),
        each(&|i| format!("q{i} = 'tau{i}'\n")),
        each(&body),
    ))
}

/// A joint of a made-up robot: its parent link, type, `xyz`, `rpy` and axis. Joint k carries link k + 1.
type Joint = (usize, &'static str, &'static str, &'static str, &'static str);

pub const ARM: &[Joint] = &[
    (0, "revolute", "0 0 0.2", "0 0 0", "0 0 1"),
    (1, "revolute", "0.05 0.1 0.11", "0 0 0", "0 1 0"),
    (2, "revolute", "0 -0.08 0.45", "0 1.5707963267949 0", "0 1 0"),
    (3, "revolute", "0.04 0 0.13", "0 0 0", "0 0 1"),
    (4, "revolute", "0 0.02 0.3", "1.5707963267949 0 0", "0 0 1"),
    (5, "revolute", "0 0.09 0", "-1.5707963267949 0 0.3", "0 0 1"),
    (6, "fixed", "0 0.01 0.07", "0.2 0 0", "0 0 1"),
];

pub const SKEWED: &[Joint] = &[
    (0, "revolute", "0.1 0 0.2", "0.1 0.2 0.3", "0 0 1"),
    (1, "revolute", "0.05 0.1 0.11", "0.4 -0.5 0.6", "0 1 0"),
    (2, "prismatic", "0.03 -0.08 0.25", "0 0.7 0", "0 0.6 0.8"),
    (2, "revolute", "0.04 0.12 0.13", "0.8 0.9 -1.1", "1 -2 0.5"),
];

/// A URDF whose links have seeded masses, centres and full inertia tensors.
pub fn robot(name: &str, joints: &[Joint]) -> Model {
    let (mut random, mut text) = (fastrand::Rng::with_seed(1), format!("<robot name='{name}'><link name='link0'/>\n"));
    for (index, (parent, kind, xyz, rpy, axis)) in joints.iter().enumerate() {
        let ([m, x, y, z, a, b, c, d, e, f], link) = ([0; 10].map(|_| random.u32(101..999)), index + 1);
        writeln!(
            text,
            "<link name='link{link}'><inertial><mass value='1.{m}'/><origin xyz='0.0{x} -0.0{y} 0.0{z}'/>\
             <inertia ixx='0.02{a}' iyy='0.02{b}' izz='0.02{c}' ixy='0.000{d}' ixz='0.000{e}' iyz='0.000{f}'/></inertial></link>\n\
             <joint name='joint{link}' type='{kind}'><parent link='link{parent}'/><child link='link{link}'/>\
             <origin xyz='{xyz}' rpy='{rpy}'/><axis xyz='{axis}'/></joint>"
        )
        .unwrap();
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("urdf");
    std::fs::write(&path, text + "</robot>").unwrap();
    Model::load(path, &[]).unwrap()
}
