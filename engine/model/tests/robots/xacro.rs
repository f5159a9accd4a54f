//! xacro. The expected values are those that ROS's `xacro` gives.

use qddot_model::{ErrorKind, Model};

use crate::support::*;
use crate::{assert_fails, coordinates, read};

/// A slider whose mass is `mass`, which stands on line 3.
fn slider(before: &str, mass: &str) -> String {
    format!(
        "<robot name='r' xmlns:xacro='http://www.ros.org/wiki/xacro'>\n{before}
        <link name='a'/><link name='b'><inertial><mass value=\"{mass}\"/></inertial></link>
        <joint name='x' type='prismatic'><parent link='a'/><child link='b'/></joint></robot>"
    )
}

fn mass(before: &str, mass: &str, others: &[(&str, &str)], settings: &[&str]) -> f64 {
    let text = slider(before, mass);
    value(&read(&[&[("r.xacro", text.as_str())], others].concat(), settings).unwrap(), "mass(b)")
}

#[test]
fn expressions_are_pythons() {
    for (expression, expected) in [
        ("1/2 + 7//2 + -7 % 3 - -2**2 + 2**-1", 10.0),
        ("degrees(atan2(1, 1)) + math.sqrt(math.pi/pi) + 1.e1 + .5", 56.5),
        ("1 if 0 &lt; 1 &lt;= 1 and not 'a' in 'bc' else 1/0", 1.0),
        ("0 or '' or 5", 5.0),
        ("float('1 2 3'.split(' ')[-1]) + len('abcd'[1:-1]) + int('abc1'[::-1][0])", 6.0),
        ("python.sum([x*x for x in python.range(4) if x != 2])", 10.0),
        ("dict(a=2).get('b', 3) + dict(a=2)['a'] + max(1, 4) + min([5, 6])", 14.0),
        ("round(2.5) + round(0.126, 2) + True", 3.13),
        ("'%d.%02d' % (1, 5)", 1.05),
        ("pattern.format(2, tenths=5)", 2.05),
        ("len(python.set('a b a c'.split()) - python.set(['b'])) + python.isinstance('x', (list, str))", 3.0),
        ("len(dict(dict(a=1), a=2)) + (dict(a=1, b=2) == dict(b=2, a=1))", 2.0),
        ("len(str(4/2) + str(4//2) + str(1 == 1))", 8.0),
    ] {
        let pattern = "<xacro:property name='pattern' value='{}.{tenths:02d}'/>";
        assert_close(mass(pattern, &format!("${{{expression}}}"), &[], &[]), expected);
    }
}

#[test]
fn properties_are_lazy_and_macros_have_scopes() {
    let before = "<xacro:property name='a' value='${2*b}'/><xacro:property name='b' value='3'/>
        <xacro:property name='b' default='9'/><xacro:property name='c' value='1'/>
        <xacro:property name='c' value='${c + 1}' lazy_eval='false'/>
        <xacro:macro name='factorial' params=\"n so_far:=1 b:=^ d:=^|${1 + 1} e:='x y'\">
          <xacro:if value='${n > 1}'><xacro:factorial n='${n - 1}' so_far='${so_far*n}'/></xacro:if>
          <xacro:unless value='${n > 1}'>
            <xacro:property name='result' value='${so_far + b + d + len(e)}' scope='global'/>
          </xacro:unless>
          <xacro:property name='c' value='1000'/>
        </xacro:macro><xacro:call macro='factorial' n='4'/>";
    assert_close(mass(before, "${a + c + result}", &[], &[]), 6.0 + 2.0 + 24.0 + 3.0 + 2.0 + 3.0);
}

#[test]
fn blocks_and_attributes_are_put_in_place() {
    let text = "<robot xmlns:xacro='x'><xacro:property name='weight'><mass value='${m}'/></xacro:property>
        <xacro:macro name='part' params='m *place **ends'>
          <link name='b'><inertial><xacro:insert_block name='weight'/></inertial></link>
          <xacro:element xacro:name='joint' name='j${m}'><xacro:attribute name='type' value='prismatic'/>
            <xacro:insert_block name='place'/><xacro:insert_block name='ends'/></xacro:element>
        </xacro:macro><link name='a'/>
        <xacro:part m='4'><origin xyz='0 0 2'/><both><parent link='a'/><child link='b'/></both></xacro:part></robot>";
    let model = Model::parse("r.urdf", text, &[]).unwrap();
    assert_eq!(coordinates(&model), ["j4"]);
    assert_close(value(&model, "potential"), 4.0 * 9.81 * 2.0);
}

#[test]
fn includes_and_yaml_are_found_from_their_own_file() {
    let others = [
        (
            "parts/m.xacro",
            "<robot><xacro:property name='data' value=\"${xacro.load_yaml('m.yaml')}\" lazy_eval='false'/></robot>",
        ),
        (
            "parts/m.yaml",
            "base: &base {mass: 2, turn: !degrees 90}\nlink:\n  <<: *base\n  mass: 3\n  sizes: [1, 5]\n  on_top: no\n",
        ),
    ];
    let before = "<xacro:include filename='parts/m.xacro' ns='m'/><xacro:include filename='none' optional='true'/>";
    let sum = "${m.data.link.mass + m.data['link']['turn']/pi + m.data.link.sizes[1] + m.data.link.on_top}";
    assert_close(mass(before, sum, &others, &[]), 8.5);
}

#[test]
fn arguments_come_from_settings_then_the_model_file_then_defaults() {
    let text = slider("<xacro:arg name='m' default='1'/>", "${2*$(arg m)}");
    let files = [("m.toml", "urdf = { file = 'r.xacro', args = { m = 2 } }"), ("r.xacro", &text)];
    assert_close(value(&read(&files[1..], &[]).unwrap(), "mass(b)"), 2.0);
    assert_close(value(&read(&files, &[]).unwrap(), "mass(b)"), 4.0);
    assert_close(value(&read(&files, &["xacro.m:=3"]).unwrap(), "mass(b)"), 6.0);
    assert!(read(&files, &["xacro.mm=3"]).unwrap().notes[0].message().contains("no argument `mm`"));
}

#[test]
fn a_package_is_found_in_the_workspace() {
    let workspace = tempfile::tempdir().unwrap();
    let write = |path: &str, text: &str| {
        let path = workspace.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, text).map(|()| path).unwrap()
    };
    write("src/vendor/parts-main/package.xml", "<package><name>qddot_test_parts</name></package>");
    write("src/vendor/parts-main/m.xacro", "<robot><xacro:property name='m' value='7'/></robot>");
    let before =
        "<xacro:include filename='$(find qddot_test_parts)/m.xacro'/><gazebo>$(find qddot_test_absent)</gazebo>";
    let robot = write("src/arm/urdf/r.xacro", &slider(before, "${m}"));
    assert_close(value(&Model::load(&robot, &[]).unwrap(), "mass(b)"), 7.0);
    write("src/arm/urdf/r.xacro", &slider(&before.replace("_parts", "_absent"), "${m}"));
    assert_fails(Model::load(&robot, &[]), &["no ROS package `qddot_test_absent`", "r.xacro:2"]);
}

#[test]
fn a_fault_is_shown_where_it_was_written() {
    let part = "<robot>\n<xacro:macro name='part' params='m'>\n<link name='c'><inertial><mass value='${m}'/></inertial></link>
        <joint name='y' type='prismatic'><parent link='b'/><child link='c'/><orign xyz='1 0 0' rpy='0 1 0'/></joint></xacro:macro></robot>";
    for (before, mass, words) in [
        ("<xacro:property name='mass' value='1'/>", "${mas}", ["did you mean `mass`", "r.xacro:3"]),
        ("", "${1 +}", ["ends too soon", "r.xacro:3"]),
        ("", "${1/0}", ["divides by zero", "r.xacro:3"]),
        ("", "$(arg m)", ["argument `m` has no value", "r.xacro:3"]),
        ("<xacro:property name='m' value='${m}'/>", "${m}", ["depends on itself", "r.xacro:2"]),
        ("<xacro:if value='maybe'/>", "1", ["neither true nor false", "r.xacro:2"]),
        ("<xacro:prat m='1'/>", "1", ["did you mean `part`", "r.xacro:2"]),
        ("<xacro:part/>", "1", ["does not give `m`", "r.xacro:2"]),
        ("<xacro:part m='heavy'/>", "1", ["not a finite number", "part.xacro:3"]),
        ("<xacro:part m='1'/>", "1", ["`orign`", "part.xacro:4"]),
    ] {
        let text = slider(&format!("<xacro:include filename='part.xacro'/>{before}"), mass);
        assert_fails(read(&[("r.xacro", &text), ("part.xacro", part)], &[]), &words);
    }
}

#[test]
fn expansion_has_a_limit() {
    let doubling = |step: &str| {
        let property =
            |i: usize| format!("<xacro:property name='p{}' value='{}'/>", i + 1, step.replace('p', &format!("p{i}")));
        format!(
            "<xacro:property name='p0' value='{}'/>{}",
            "x".repeat(20_000),
            (0..40).map(property).collect::<String>()
        )
    };
    let twice = "<xacro:if value='${n}'><xacro:m n='${n - 1}'/><xacro:m n='${n - 1}'/></xacro:if>";
    // Long text reaches the limit in fewer calls.
    let twice = twice.to_owned() + &"x".repeat(20_000);
    for (before, mass) in [
        ("<xacro:include filename='r.xacro'/>".into(), "1"),
        ("<xacro:macro name='m'><xacro:m/></xacro:macro><xacro:m/>".into(), "1"),
        (format!("<xacro:macro name='m' params='n'>{twice}</xacro:macro><xacro:m n='40'/>"), "1"),
        (doubling("${p}${p}"), "${p40}"),
        (doubling("${[p, p]}"), "${p40}"),
    ] {
        let error = read(&[("r.xacro", &slider(&before, mass))], &[]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    }
}
