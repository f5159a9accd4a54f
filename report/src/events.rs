//! A run's events, as a timeline and as a table.

use std::fmt::Write;

use qddot_simulate::{Event, EventKind, rounded};

use super::chart::{PANEL, Scale, axes, text};
use super::style::{bounds, colour, escape};
use super::trajectory::Trajectory;

/// Of the timeline; and of the table.
const MOST_LANES: usize = 12;
const MOST_LISTED: usize = 200;

/// A panel with a lane for each stop, friction or event, and a stroke wherever something happens to it.
pub(super) fn timeline(trajectory: &Trajectory) -> Option<String> {
    let (mut names, mut kinds): (Vec<&str>, Vec<EventKind>) = Default::default();
    for Event { name, kind, .. } in &trajectory.events {
        names.extend(Some(&**name).filter(|name| !names.contains(name)));
        kinds.extend(Some(*kind).filter(|kind| !kinds.contains(kind)));
    }
    let title = if names.len() > MOST_LANES { format!("Events of the first {MOST_LANES}") } else { "Events".into() };
    names.truncate(MOST_LANES);
    let longest = names.iter().map(|name| name.chars().count()).max()?;
    let (left, bottom) = ((16.0 + 6.5 * longest as f64).clamp(70.0, 200.0), PANEL[1] - 44.0);

    let (mut panel, mut x, mut y) = (text("t", [70.0, 18.0], &title), 90.0 + 7.5 * title.len() as f64, 18.0);
    for (index, kind) in kinds.iter().enumerate() {
        let width = 20.0 + 6.5 * kind.name().len() as f64;
        if x + width > PANEL[0] {
            (x, y) = (70.0, y + 15.0);
        }
        let _ = write!(panel, "<path stroke=\"{}\" stroke-width=\"3\" d=\"M{x} {}v12\"/>", colour(index), y - 10.0);
        panel += &text("", [x + 6.0, y], kind.name());
        x += width;
    }
    let time = Scale::new(bounds(trajectory.rows.iter().map(|row| row[0])), 0.0, (left, PANEL[0] - 18.0));
    // A scale with no round value in it has no numbers.
    let (top, unnumbered) = (y + 10.0, (f64::NAN, f64::NAN));
    panel += &axes(&time, &Scale { values: unnumbered, pixels: (bottom, top) }, ["t", ""]);
    let height = (bottom - top) / names.len() as f64;
    for (lane, name) in names.iter().enumerate() {
        let middle = top + (lane as f64 + 0.5) * height;
        panel += &text("e", [left - 6.0, middle + 4.0], name);
        // Each kind has its own level, so that those at one instant all show.
        let own = || trajectory.events.iter().filter(|event| event.name == *name);
        let levels: Vec<_> = (0..kinds.len()).filter(|&index| own().any(|event| event.kind == kinds[index])).collect();
        let length = (0.8 * height / levels.len() as f64).min(18.0);
        for (level, &index) in levels.iter().enumerate() {
            let start = middle + (level as f64 - levels.len() as f64 / 2.0) * length;
            let stroke = |event: &Event| format!("M{:.1} {start:.1}v{length:.1}", time.at(event.time));
            let strokes: String = own().filter(|event| event.kind == kinds[index]).map(stroke).collect();
            let _ = write!(panel, "<path stroke=\"{}\" stroke-width=\"1.6\" d=\"{strokes}\"/>", colour(index));
        }
    }
    Some(panel)
}

/// The page's section on the events, which is empty if there were none.
pub(super) fn table(trajectory: &Trajectory) -> String {
    let (count, listed) = (trajectory.summary.events, &trajectory.events[..trajectory.events.len().min(MOST_LISTED)]);
    if listed.is_empty() {
        return String::new();
    }
    let some = if (listed.len() as u64) < count { format!("{} of ", listed.len()) } else { String::new() };
    let mut table = format!(
        "<h2>Events</h2><section id=\"events\"><details><summary>{some}{count} listed</summary><table>\
         <tr><th>t</th><th>name</th><th>kind</th><th>change in energy</th></tr>"
    );
    for Event { time, name, kind, before, after, .. } in listed {
        let [before, after] = [before, after].map(|row| row[row.len() - 1]);
        let change = if (after - before).abs() > 1e-12 * before.abs() { after - before } else { 0.0 };
        let (time, name, kind, change) = (rounded(*time, 8), escape(name), kind.name(), rounded(change, 5));
        let _ = writeln!(table, "<tr><td>{time}</td><td>{name}</td><td>{kind}</td><td>{change}</td></tr>");
    }
    table + "</table></details></section>\n"
}
