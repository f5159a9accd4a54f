//! Any constant rotation between two joints is one twist, between turns that the joints' own angles can absorb.

use qddot_algebra::{BinaryFunction, Expr, Graph};

use super::spatial::{Rotation, Triple, across, along};
use super::tree::{Link, merged, turned_up};

/// The new angles are arc tangents, which make the check against Euler–Lagrange several times slower. That is worth it
/// once one turn is saved for so many links.
const LINKS_FOR_EACH_SAVED_TURN: usize = 8;

/// Rewrites the turns between each link and its parent so that only one is about neither's axis.
pub(super) fn reduce_twists(graph: &Graph, links: &mut [Link]) {
    let spare_turns = |link: &Link| {
        let from = links[link.parent.filter(|_| link.compound.is_none())?].axis;
        let start = usize::from(link.turns.first()?.axis == from);
        let end = link.turns.len() - usize::from(link.turns.last()?.axis == link.axis);
        Some((from, end.saturating_sub(start + 1))).filter(|spare| spare.1 > 0)
    };
    let spare: Vec<_> = links.iter().map(spare_turns).collect();
    if spare.iter().flatten().map(|spare| spare.1).sum::<usize>() * LINKS_FOR_EACH_SAVED_TURN >= links.len() {
        for (link, (from, _)) in links.iter_mut().zip(spare).filter_map(|(link, spare)| Some((link, spare?))) {
            link.turns = three_turns(graph, &link.turns, from, link.axis);
        }
    }
}

/// The rotation of `turns` as one about `from`, a twist, and one about `to`.
///
/// Each angle is found from what the earlier ones leave, so the product is accurate even where the first is arbitrary.
fn three_turns(graph: &Graph, turns: &[Rotation], from: usize, to: usize) -> Vec<Rotation> {
    let hinge = if across(from).0 == to { across(from).1 } else { across(from).0 };
    let [axis, reference] = [to, hinge].map(|axis| {
        let column = graph.without_hidden_zeros(&turned_up(graph, along(axis, Expr::ONE), turns));
        [column[0], column[1], column[2]]
    });
    let first = match axis[hinge] {
        Expr::ZERO => Rotation { axis: from, angle: Expr::ZERO },
        _ => aligning(graph, from, 3 - from - hinge, axis),
    };
    let twist = aligning(graph, hinge, to, first.down(graph, axis));
    let last = aligning(graph, to, hinge, twist.down(graph, first.down(graph, reference)));
    merged(graph, [first, twist, last])
}

/// The turn about `axis` that brings the axis `pointer` as near to `vector` as it can come.
fn aligning(graph: &Graph, axis: usize, pointer: usize, vector: Triple) -> Rotation {
    let (x, y) = across(axis);
    let ahead = if pointer == x { vector[y] } else { graph.expr(-vector[x]) };
    Rotation { axis, angle: graph.call2(BinaryFunction::Atan2, ahead, vector[pointer]) }
}
