//! What happens at an instant of a run: an impact, a contact that opens or closes, friction that sticks, a jump.

use serde::Serialize;

/// The kind of an [`Event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EventKind {
    /// A stop takes an impulse.
    Impact,
    /// A stop begins to bear.
    Closes,
    /// It ceases to.
    Opens,
    /// A friction begins to hold.
    Sticks,
    /// It ceases to.
    Slips,
    /// A slip passes through zero without sticking.
    Reverses,
    /// One of the model's own events.
    Fires,
    /// A prescribed rate or an inertia jumps, and the rates with it.
    Jumps,
    /// The motion passes a step in the energy.
    Crosses,
    /// It is thrown back by one.
    Reflects,
}

impl EventKind {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Impact => "impact",
            Self::Closes => "closes",
            Self::Opens => "opens",
            Self::Sticks => "sticks",
            Self::Slips => "slips",
            Self::Reverses => "reverses",
            Self::Fires => "fires",
            Self::Jumps => "jumps",
            Self::Crosses => "crosses",
            Self::Reflects => "reflects",
        }
    }
}

/// One thing that happened at an instant. Things that were solved together have the same rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// When it happened.
    pub time: f64,
    /// The name of the stop, the friction, the event, or what jumped.
    pub name: String,
    /// What happened.
    pub kind: EventKind,
    /// The run's row just before.
    pub before: Vec<f64>,
    /// Its row just after.
    pub after: Vec<f64>,
}
