//! A plot of the effective potential, with its equilibria marked.

use std::fmt::Write;

use qddot_analysis::{Equilibria, Section};

use crate::chart::{PANEL, Scale, axes, margin, path, sheet, text};
use crate::style::{bounds, colour};

/// An SVG image with a panel for each coordinate. `None` if there are no numbers for one.
pub fn potential_plot(found: &Equilibria) -> Option<String> {
    let panel = |section: &Section| panel(section, &found.model.graph().name(section.coordinate));
    let panels: Vec<_> = found.sections.iter().map(panel).collect();
    (!panels.is_empty()).then(|| sheet(&found.model.name, &panels))
}

/// The heights to show. Near a pole they would flatten the rest, so the steepest fifth of the curve may be cut off.
fn heights(section: &Section) -> (f64, f64) {
    let mut all: Vec<_> = section.points.iter().map(|point| point[1]).filter(|height| height.is_finite()).collect();
    all.sort_by(f64::total_cmp);
    let inner = [all.len() / 5, 4 * all.len() / 5].into_iter().filter_map(|index| all.get(index).copied());
    let (low, high) = bounds(inner.chain(section.marks.iter().map(|mark| mark.0[1])));
    let (least, most) = bounds(all);
    (least.max(low - 1.5 * (high - low)), most.min(high + 1.5 * (high - low)))
}

fn panel(section: &Section, name: &str) -> String {
    let (right, bottom) = (PANEL[0] - 18.0, PANEL[1] - 44.0);
    let (low, high) = heights(section);
    let y = Scale::new((low, high), 0.06, (bottom, 32.0));
    let x = Scale::new(bounds(section.points.iter().map(|point| point[0])), 0.015, (margin(&y), right));
    let is_shown = |height: f64| (y.values.0..=y.values.1).contains(&height);
    let pixel = |[a, b]: [f64; 2]| [x.at(a), if is_shown(b) { y.at(b) } else { f64::NAN }];
    let curve = path(&section.points.iter().copied().map(pixel).collect::<Vec<_>>());
    let mut panel = text("t", [x.pixels.0, 18.0], "Effective potential") + &axes(&x, &y, [name, "V_eff"]);
    let _ = write!(panel, "<path class=\"c\" stroke=\"{}\" d=\"{curve}\"/>", colour(0));
    let dot = |[x, y]: [f64; 2], stable: Option<bool>| {
        let fill = stable.map_or("#9aa5b1", |stable| if stable { "#1f2933" } else { "#fff" });
        format!("<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\" fill=\"{fill}\" stroke=\"#1f2933\"/>")
    };
    section.marks.iter().filter(|mark| is_shown(mark.0[1])).for_each(|mark| panel += &dot(pixel(mark.0), mark.1));
    let kinds = [(Some(true), "stable"), (Some(false), "unstable"), (None, "undecided")];
    let kinds = kinds.into_iter().filter(|kind| section.marks.iter().any(|mark| mark.1 == kind.0));
    for ((stable, word), left) in kinds.zip([230.0, 300.0, 385.0]) {
        panel += &(dot([left, 14.0], stable) + &text("", [left + 9.0, 18.0], word));
    }
    panel
}
