//! The tables of bodies, points and loads.

use crate::Diagnostic;
use crate::read::draft::*;
use crate::read::entry::Entry;
use crate::read::expression::{Kind, Syntax};

/// Its `exhaust` and its `joint` go into `draft`.
pub fn body(entry: &Entry, draft: &mut Draft) -> Result<BodyDraft, Diagnostic> {
    let fields = entry.fields(&["parent", "origin", "rotation", "mass", "center", "inertia", "exhaust", "joint"])?;
    let body = BodyDraft {
        name: entry.key.clone(),
        parent: fields.read("parent", Entry::name)?,
        origin: fields.read("origin", Entry::vector)?,
        rotation: fields.read("rotation", Entry::expression)?,
        mass: fields.read("mass", Entry::expression)?,
        center: fields.read("center", Entry::vector)?,
        inertia: fields.read("inertia", inertia)?,
    };
    if let Some(exhaust) = fields.get("exhaust") {
        let mass = body.mass.clone().ok_or_else(|| entry.missing("mass", "mass = \"m0 - mu*t\""))?;
        draft.loads.push(LoadDraft {
            name: Name { text: format!("{}_thrust", body.name.text), place: exhaust.key.place.clone() },
            kind: LoadKind::Thrust(mass),
            vector: in_named_axes(exhaust)?,
            on: Syntax::new(Kind::Member(body.name.text.clone(), "center".into()), &exhaust.place),
            against: None,
        });
    }
    if let Some(entry) = fields.get("joint") {
        draft.joints.push(joint(entry, &body.name)?);
    }
    Ok(body)
}

/// `"free"`, or `{ type = "free", name = "J" }`. Without a name it has its body's.
fn joint(entry: &Entry, body: &Name) -> Result<JointDraft, Diagnostic> {
    let (kind, name) = if entry.value.is_table() {
        let fields = entry.fields(&["type", "name"])?;
        let kind = fields.read("type", Entry::name)?.ok_or_else(|| entry.missing("type", "type = \"free\""))?;
        (kind, fields.read("name", Entry::name)?)
    } else {
        (entry.name()?, None)
    };
    let kind = match kind.text.as_str() {
        "free" => JointKind::Free(LinearVelocity::InChild),
        "ball" => JointKind::Ball,
        "planar" => JointKind::Planar,
        other => {
            let error = kind.place.error(format!("unknown kind of joint `{other}`"));
            let help = "it is `free`, `ball` or `planar`; a hinge is a `rotation`, and a slider an `origin`";
            return Err(error.suggest(other, ["free", "ball", "planar"], help));
        }
    };
    let name = name.unwrap_or_else(|| Name { text: body.text.clone(), place: entry.place.clone() });
    Ok(JointDraft { name, body: body.clone(), kind, coordinates_before: 0 })
}

fn inertia(entry: &Entry) -> Result<InertiaDraft, Diagnostic> {
    let given: Vec<Option<Entry>> = match entry.elements() {
        Some(diagonal) if diagonal.len() == 3 && !diagonal[0].value.is_array() => {
            diagonal.into_iter().map(Some).collect()
        }
        Some(_) => {
            let error = entry.place.error("an `inertia` array is the three principal moments");
            return Err(
                error.help("write `[xx, yy, zz]`, or a table with any of `xx`, `yy`, `zz`, `xy`, `xz` and `yz`")
            );
        }
        None if entry.value.is_table() => {
            let keys = INERTIA_ENTRIES.map(|(key, ..)| key);
            let fields = entry.fields(&keys)?;
            keys.iter().map(|key| fields.get(key).cloned()).collect()
        }
        None => return entry.expression().map(InertiaDraft::OneValue),
    };
    let placed = given
        .iter()
        .zip(INERTIA_ENTRIES)
        .filter_map(|(entry, (_, row, column))| Some(entry.as_ref()?.expression().map(|syntax| (row, column, syntax))));
    Ok(InertiaDraft::Entries(placed.collect::<Result<_, _>>()?, None))
}

pub fn point(entry: &Entry) -> Result<PointDraft, Diagnostic> {
    let fields = entry.fields(&["on", "at", "contact"])?;
    Ok(PointDraft {
        name: entry.key.clone(),
        on: fields.read("on", Entry::name)?,
        at: fields.read("at", Entry::vector)?,
        contact: fields.read("contact", Entry::boolean)?.unwrap_or(false),
    })
}

fn in_named_axes(vector: &Entry) -> Result<Syntax, Diagnostic> {
    if vector.value.is_array() {
        let error =
            vector.place.error(format!("`{}` cannot be an array, whose axes would be a guess", vector.key.text));
        return Err(error.help("name the axes, as in `\"3*world.x\"`"));
    }
    vector.expression()
}

pub fn load(entry: &Entry) -> Result<LoadDraft, Diagnostic> {
    let fields = entry.fields(&["on", "against", "force", "torque"])?;
    let vector = match (fields.get("force"), fields.get("torque")) {
        (Some(vector), None) | (None, Some(vector)) => vector,
        (None, None) => return Err(entry.missing("force` or `torque", "force = \"F*world.x\"")),
        (Some(_), Some(torque)) => {
            return Err(torque.key.place.error("a load is a force or a torque, not both").help("make it two loads"));
        }
    };
    Ok(LoadDraft {
        name: entry.key.clone(),
        kind: if vector.key.text == "torque" { LoadKind::Torque } else { LoadKind::Force },
        vector: in_named_axes(vector)?,
        on: fields.read("on", Entry::expression)?.ok_or_else(|| entry.missing("on", "on = \"NAME\""))?,
        against: fields.read("against", Entry::expression)?,
    })
}
