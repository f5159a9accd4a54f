//! The tables of constraints, frictions and events.

use crate::Diagnostic;
use crate::read::draft::{Draft, EventDraft, FrictionDraft, StopDraft, VectorDraft};
use crate::read::entry::Entry;
use crate::read::expression::{Kind, Relation, Syntax, Text, parse, parse_condition};

/// Adds an equation to the constraints of `draft`, or an inequality to its stops.
pub fn constraint(entry: &Entry, draft: &mut Draft) -> Result<(), Diagnostic> {
    let (holds, restitution) = if entry.value.is_table() {
        let fields = entry.fields(&["holds", "restitution"])?;
        let holds = fields.read("holds", Entry::text)?.ok_or_else(|| entry.missing("holds", "holds = \"y >= 0\""))?;
        (holds, fields.read("restitution", Entry::expression)?)
    } else {
        (entry.text()?, None)
    };
    let (name, Syntax { kind, place }) = (entry.key.clone(), entry.indices.stamp(&parse(&holds)?)?);
    let refuse = |what: &str, help| Err(place.error(format!("constraint `{}` is {what}", entry.key.text)).help(help));
    let (left, (relation, right)) = match kind {
        Kind::Compare(left, mut rest) if rest.len() == 1 => (*left, rest.remove(0)),
        Kind::Compare(_, rest) if rest.iter().any(|side| side.0 != Relation::Equal) => {
            return refuse("more than one inequality", "give each a name of its own");
        }
        Kind::Compare(..) | Kind::And(_) => return refuse("more than one equation", "give each a name of its own"),
        _ => return refuse("not an equation", "give it a right side, such as `= 0` or `>= 0`"),
    };
    match (relation, restitution) {
        (Relation::Equal, None) => draft.constraints.push((name, left, right)),
        (Relation::Equal, Some(restitution)) => {
            let error =
                restitution.place.error(format!("constraint `{}` always holds, so nothing strikes it", name.text));
            return Err(error.help("write `>=` or `<=` for a contact that can open, or remove `restitution`"));
        }
        (_, restitution) => {
            let is_upper = matches!(relation, Relation::Less | Relation::AtMost);
            draft.stops.push(StopDraft { name, left, right, is_upper, restitution, is_limit: false });
        }
    }
    Ok(())
}

pub fn friction(entry: &Entry) -> Result<FrictionDraft, Diagnostic> {
    let fields = entry.fields(&["slip", "force", "breakaway"])?;
    let slip = match fields.read("slip", Entry::vector)?.ok_or_else(|| entry.missing("slip", "slip = \"x'\""))? {
        VectorDraft::Expression(slip) => slip,
        VectorDraft::Components(components, place) => {
            let along = |(part, axis): (Syntax, &str)| {
                (false, part * Syntax::new(Kind::Member("world".into(), axis.into()), &place))
            };
            Syntax::new(Kind::Sum(components.into_iter().zip(["x", "y", "z"]).map(along).collect()), &place)
        }
    };
    let force = fields.read("force", Entry::expression)?;
    Ok(FrictionDraft {
        name: entry.key.clone(),
        slip,
        force: force.ok_or_else(|| entry.missing("force", "force = \"mu*lambda_floor\""))?,
        breakaway: fields.read("breakaway", Entry::expression)?,
    })
}

pub fn event(entry: &Entry, not_is_a_name: bool) -> Result<EventDraft, Diagnostic> {
    let fields = entry.fields(&["when", "strike", "release", "set"])?;
    let when = fields.read("when", Entry::text)?.ok_or_else(|| entry.missing("when", "when = \"y < 0\""))?;
    let assignment = |entry: &Entry| {
        let target = Text { content: entry.key.text.clone(), place: entry.key.place.clone() };
        Ok((entry.indices.stamp(&parse(&target)?)?, entry.expression()?))
    };
    if let (Some(release), None) = (fields.get("release"), fields.get("strike")) {
        let error = release.key.place.error(format!("event `{}` strikes nothing", entry.key.text));
        return Err(error.help("`release` names the constraints that take no impulse in its `strike`"));
    }
    Ok(EventDraft {
        name: entry.key.clone(),
        when: entry.indices.stamp(&parse_condition(&when, not_is_a_name)?)?,
        strikes: fields.list("strike").iter().map(Entry::expression).collect::<Result<_, _>>()?,
        released: fields.list("release").iter().map(Entry::name).collect::<Result<_, _>>()?,
        set: fields.read_each("set", assignment)?,
    })
}
