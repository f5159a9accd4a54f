//! The elements and attributes of MJCF. Whatever is not read here, and may act on the motion, is refused by name.

use crate::read::builder::{Options, way_out};
use crate::read::xml::Node;
use crate::{Diagnostic, Place};

const POSE: &str = "pos quat axisangle xyaxes zaxis euler";
const SOFTNESS: &str = "solref solimp solreflimit solimplimit solreffriction solimpfriction margin";
const PASSIVE: &str = "limited range actuatorfrclimited actuatorfrcrange stiffness damping armature frictionloss";
const ACTUATOR: &str = "nsample interp delay ctrlrange ctrllimited forcelimited forcerange lengthrange gear damping \
    armature cranklength joint jointinparent tendon slidersite cranksite site refsite";
const IN_BODY: &str = "body frame inertial joint freejoint geom site camera light";

pub const ACTUATORS: &str = "general motor position velocity intvelocity damper cylinder";
pub const OTHER_ACTUATORS: &str = "muscle adhesion orientation pid dcmotor";

/// What is in these does not bear on the motion.
const UNREAD: &str = "size statistic visual sensor keyframe custom extension lengthrange camera light texture material skin hfield model";

/// MJCF that would act on the motion.
const UNSUPPORTED: &str = "flex flexcomp flexvert flexstrain composite replicate attach plugin pulley distance";

pub fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|listed| listed == word)
}

/// The attributes of an element, beside those that any may have, and the elements in it.
fn grammar(parent: &str, tag: &str) -> (&'static [&'static str], &'static [&'static str]) {
    match (parent, tag) {
        (_, "mujoco") => {
            (&["model"], &["option compiler default asset worldbody deformable contact equality tendon actuator"])
        }
        (_, "option") => (
            &["timestep apirate impratio tolerance ls_tolerance noslip_tolerance ccd_tolerance mpr_tolerance \
               sleep_tolerance gravity wind magnetic density viscosity o_margin o_solref o_solimp o_friction integrator \
               collision cone jacobian solver iterations ls_iterations noslip_iterations ccd_iterations mpr_iterations \
               sdf_iterations sdf_initpoints actuatorgroupdisable"],
            &["flag"],
        ),
        (_, "flag") => (
            &["constraint equality frictionloss limit contact passive spring damper gravity clampctrl warmstart \
               filterparent actuation refsafe sensor midphase eulerdamp autoreset nativeccd island multiccd override \
               energy fwdinv invdiscrete sensornoise sleep diagexact"],
            &[],
        ),
        (_, "compiler") => (
            &["autolimits boundmass boundinertia settotalmass balanceinertia strippath coordinate angle fitaabb \
               eulerseq meshdir texturedir assetdir discardvisual convexhull usethread fusestatic inertiafromgeom \
               inertiagrouprange saveinertial alignfree conflict"],
            &[],
        ),
        (_, "default") => (&[], &["default mesh joint geom site pair equality tendon", ACTUATORS]),
        (_, "asset") => (&[], &["mesh"]),
        (_, "mesh") => (
            &["content_type file vertex normal texcoord face refpos refquat scale smoothnormal maxhullvert inertia \
               builtin params"],
            &[],
        ),
        (_, "worldbody" | "body" | "frame") => (&[POSE, "childclass mocap gravcomp sleep simple"], &[IN_BODY]),
        (_, "inertial") => (&[POSE, "mass diaginertia fullinertia"], &[]),
        ("equality", "joint" | "tendon") => (&[SOFTNESS, "active joint1 joint2 tendon1 tendon2 polycoef"], &[]),
        ("fixed", "joint") => (&["joint coef"], &[]),
        ("spatial", "site") => (&["site"], &[]),
        (_, "joint") => (&[SOFTNESS, PASSIVE, "type pos axis springdamper actuatorgravcomp ref springref"], &[]),
        (_, "freejoint") => (&["align"], &[]),
        (_, "geom") => (
            &[
                POSE,
                SOFTNESS,
                "type contype conaffinity condim priority size friction mass density shellinertia solmix \
               gap surfacevel adhesion fromto hfield mesh fitscale fluidshape fluidcoef",
            ],
            &[],
        ),
        (_, "site") => (&[POSE, "type size fromto mesh"], &[]),
        (_, "contact") => (&[], &["pair exclude"]),
        (_, "pair" | "exclude") => (&[SOFTNESS, "geom1 geom2 body1 body2 condim friction gap adhesion"], &[]),
        (_, "equality") => (&[SOFTNESS, "active"], &["connect weld joint tendon"]),
        (_, "connect" | "weld") => (&[SOFTNESS, "active body1 body2 site1 site2 anchor relpose torquescale"], &[]),
        ("mujoco", "tendon") => (&[], &["fixed spatial"]),
        (_, "tendon" | "fixed") => (&[SOFTNESS, PASSIVE, "springlength width"], &["joint"]),
        (_, "spatial") => (&[SOFTNESS, PASSIVE, "springlength width"], &["site"]),
        (_, "actuator") => (&[], &[ACTUATORS]),
        (_, "general") => (
            &[ACTUATOR, "actlimited actrange body actdim dyntype gaintype biastype dynprm gainprm biasprm actearly"],
            &[],
        ),
        (_, "position") => (&[ACTUATOR, "kp kv dampratio timeconst inheritrange"], &[]),
        (_, "intvelocity") => (&[ACTUATOR, "kp kv dampratio inheritrange actlimited actrange"], &[]),
        (_, "velocity" | "damper") => (&[ACTUATOR, "kv"], &[]),
        (_, "cylinder") => (&[ACTUATOR, "timeconst area diameter bias"], &[]),
        (_, "motor") => (&[ACTUATOR], &[]),
        _ => (&[], &[]),
    }
}

/// Refuses what stands at `place`, unless the model goes on without `name`.
pub fn refuse(options: &Options, name: &str, place: &Place) -> Result<(), Diagnostic> {
    if options.ignores(name) {
        return Ok(());
    }
    let error = place.error(format!("`{name}` would change the dynamics, and is not supported here"));
    Err(error.help(way_out("mjcf", name)))
}

pub fn check(root: &Node, options: &Options) -> Result<(), Diagnostic> {
    check_element(root, "", options)
}

fn check_element(node: &Node, parent: &str, options: &Options) -> Result<(), Diagnostic> {
    let (attributes, children) = grammar(parent, &node.tag);
    let words = |lists: &'static [&'static str]| lists.iter().flat_map(|words| words.split_whitespace());
    let unknown = |place: &Place, name: &str, what: &str, known| {
        let error = place.error(format!("`<{}>` has no {what} `{name}`", node.tag));
        if options.ignores(name) { Ok(()) } else { Err(error.suggest(name, words(known), &way_out("mjcf", name))) }
    };
    for attribute in &node.attributes {
        let name = attribute.name.as_str();
        let is_general = lists("name class group user material rgba", name) || name.contains(':');
        if node.tag == "body" && name == "class" {
            return Err(attribute.place.error("a body has no `class`").help("`childclass` gives one to what is in it"));
        }
        if !is_general && !words(attributes).any(|known| known == name) {
            unknown(&attribute.place, name, "attribute", attributes)?;
        }
    }
    for child in node.elements() {
        match child.tag.as_str() {
            tag if lists(UNREAD, tag) => {}
            // A default acts only through what uses it, and a mesh's plugin only if the mesh is needed.
            tag if node.tag == "default" && lists(OTHER_ACTUATORS, tag) => {}
            "plugin" if lists("mesh geom", &node.tag) => {}
            tag if words(children).any(|known| known == tag) => check_element(child, &node.tag, options)?,
            tag if lists(UNSUPPORTED, tag) || lists(OTHER_ACTUATORS, tag) => refuse(options, tag, &child.place)?,
            "geom" if node.tag == "spatial" => refuse(options, "spatial", &child.place)?,
            tag => unknown(&child.place, tag, "element", children)?,
        }
    }
    Ok(())
}
