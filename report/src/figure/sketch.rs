//! Lines and labels on a page: projected, scaled, and with each label where it covers least.

use std::f64::consts::TAU;

use nalgebra::{Matrix3, Rotation3, Vector2};
use qddot_algebra::{Budget, Expr, Formula, Graph, Node, Notation, Simplifier};

use crate::scene::Point;

/// A place on the page, with y upward.
pub type Spot = Vector2<f64>;

/// The most that the lines take, in ems.
const MOST_ROOM: [f64; 2] = [32.0, 21.0];
const WIDEST_LABEL: f64 = 7.0;

/// How a line is drawn. Later pens draw over earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pen {
    /// A filled outline.
    Body,
    Guide,
    Bar,
    Reference,
    Thin,
    Line,
    Arrow,
    /// With a head at each end.
    Dimension,
    Joint,
    Mass,
}

struct Wanted {
    at: Spot,
    /// The directions from `at` in which it may best stand; none for any.
    toward: Vec<Spot>,
    /// Written with commas between them.
    exprs: Vec<Expr>,
}

/// A drawing in the mechanism's own units.
pub struct Sketch {
    /// From the world's axes to the viewer's.
    pub view: Matrix3<f64>,
    /// From the world's axes to those of the page.
    projection: Matrix3<f64>,
    /// How much foreshortening has cost so far.
    blur: f64,
    pub size: f64,
    strokes: Vec<(Pen, Vec<Spot>)>,
    labels: Vec<Wanted>,
    gravity: Option<(Spot, Vec<Expr>)>,
    pivots: Vec<Spot>,
}

/// A label's middle, and what it says in LaTeX and as text.
pub struct Label {
    pub at: Spot,
    half: Spot,
    pub latex: String,
    pub text: String,
}

/// A finished drawing in ems, with its lower left corner at zero.
pub struct Page {
    pub size: Spot,
    pub strokes: Vec<(Pen, Vec<Spot>)>,
    pub labels: Vec<Label>,
}

/// Whether `expr` is more than a number, which would say nothing that the drawing does not.
pub fn is_named(graph: &Graph, expr: Expr) -> bool {
    graph.symbols_in(&[expr]).iter().any(|&symbol| graph.name(symbol).parse::<f64>().is_err())
}

fn across(way: Spot) -> Spot {
    Spot::new(-way.y, way.x).try_normalize(0.0).unwrap_or_default()
}

fn corners<'a>(spots: impl IntoIterator<Item = &'a Spot>) -> [Spot; 2] {
    let start = [Spot::repeat(f64::INFINITY), Spot::repeat(f64::NEG_INFINITY)];
    spots.into_iter().fold(start, |[low, high], spot| [low.inf(spot), high.sup(spot)])
}

impl Sketch {
    /// What `draw` gives: face on if it is `planar`, and otherwise from above, on the side that hides least.
    pub fn clearest(view: Matrix3<f64>, planar: bool, size: f64, draw: impl Fn(&mut Self)) -> Self {
        let from = |turn: f64, tilt: f64| {
            let eye = Rotation3::new(Point::x() * tilt) * Rotation3::new(Point::y() * turn);
            let (blur, strokes, labels, gravity, pivots) = Default::default();
            let mut sketch = Self { view, projection: eye * view, blur, size, strokes, labels, gravity, pivots };
            draw(&mut sketch);
            sketch
        };
        let sides = (0..12).filter(|_| !planar).map(|side| from(-0.6 + TAU * f64::from(side) / 12.0, 0.45));
        sides
            .reduce(|best, other| if other.blur < best.blur - 0.05 { other } else { best })
            .unwrap_or_else(|| from(0.0, 0.0))
    }

    /// Counts the cost of seeing a flat thing with this unit `normal` edge on.
    pub fn faces(&mut self, normal: Point) {
        self.blur -= self.depth(normal).abs().clamp(0.02, 0.7).ln();
    }

    fn spot(&self, point: Point) -> Spot {
        (self.projection * point).xy()
    }

    /// How far `way` leads toward the eye.
    pub fn depth(&self, way: Point) -> f64 {
        (self.projection * way).z
    }

    pub fn stroke(&mut self, points: &[Point], pen: Pen) {
        if let [from, to] = points
            && let Some(way) = (to - from).try_normalize(0.0)
        {
            self.blur -= self.spot(way).norm().clamp(0.02, 0.8).ln();
        }
        let spots = points.iter().map(|&point| self.spot(point)).filter(|spot| spot.norm().is_finite());
        self.strokes.push((pen, spots.collect()));
    }

    /// A circle whose radius is that share of the size.
    pub fn dot(&mut self, center: Point, share: f64, pen: Pen) {
        let rim = (0..=24).map(|step| TAU * f64::from(step) / 24.0).map(|angle| Spot::new(angle.cos(), angle.sin()));
        self.strokes.push((pen, rim.map(|way| self.spot(center) + way * share * self.size).collect()));
    }

    pub fn pivot(&mut self, at: Point) {
        if self.pivots.iter().all(|other| (other - self.spot(at)).norm() > 1e-3 * self.size) {
            self.pivots.push(self.spot(at));
            self.dot(at, 0.012, Pen::Joint);
        }
    }

    /// A hatched line through `at`, with its free side toward `outward`.
    pub fn wall(&mut self, at: Point, outward: Point) {
        let (at, outward) = (self.spot(at), self.spot(outward));
        let step = across(outward) * 0.04 * self.size;
        self.strokes.push((Pen::Line, vec![at - step * 14.0, at + step * 14.0]));
        let hatches = (-14..14).map(|i| at + step * f64::from(i));
        self.strokes.extend(hatches.map(|from| (Pen::Thin, vec![from, from + step - outward * step.norm()])));
    }

    pub fn spring(&mut self, from: Point, to: Point) {
        let (from, to) = (self.spot(from), self.spot(to));
        let side = across(to - from) * 0.025 * self.size;
        let coil =
            |i: u8| from.lerp(&to, 0.2 + 0.05 * (f64::from(i) + 0.5)) + if i.is_multiple_of(2) { side } else { -side };
        let coils = [from, from.lerp(&to, 0.2)].into_iter().chain((0..12).map(coil));
        self.strokes.push((Pen::Line, coils.chain([from.lerp(&to, 0.8), to]).collect()));
    }

    /// A length, on a line of its own beside the two points.
    pub fn dimension(&mut self, from: Point, to: Point, length: Expr) {
        let (from, to) = (self.spot(from), self.spot(to));
        let side = across(to - from) * 0.09 * self.size;
        self.strokes.push((Pen::Dimension, vec![from + side, to + side]));
        self.labels.push(Wanted { at: from.lerp(&to, 0.5) + side, toward: vec![side], exprs: vec![length] });
    }

    pub fn label_toward(&mut self, at: Point, way: Point, exprs: &[Expr]) {
        let toward = Some(self.spot(way)).filter(|way| way.norm() > 0.0).into_iter().collect();
        self.labels.push(Wanted { at: self.spot(at), toward, exprs: exprs.to_vec() });
    }

    /// Beside the line that runs `along`: on `either` side, or else across from its dimension line.
    pub fn label_beside(&mut self, at: Point, along: Point, either: bool, exprs: &[Expr]) {
        let side = across(self.spot(along));
        self.labels.push(Wanted {
            at: self.spot(at),
            toward: [-side, side][..=usize::from(either)].into(),
            exprs: exprs.to_vec(),
        });
    }

    /// An arrow beside the drawing, named if gravity has one component.
    pub fn gravity(&mut self, down: Point, components: impl Iterator<Item = Expr>) {
        let name = Some(components.collect::<Vec<_>>()).filter(|parts| parts.len() == 1).unwrap_or_default();
        self.gravity = self.spot(down).try_normalize(0.1).map(|down| (down, name));
    }

    /// `None` if there is nothing to see.
    pub fn laid_out(mut self, graph: &Graph) -> Option<Page> {
        let [low, high] = corners(self.strokes.iter().flat_map(|stroke| &stroke.1));
        let fit = |axis: usize| MOST_ROOM[axis] / (high - low)[axis];
        // More labels need more room between the lines.
        let usual = (9.0 + self.labels.len() as f64) / (high - low).max();
        let zoom = Some(usual.min(fit(0)).min(fit(1))).filter(|zoom| zoom.is_normal())?;
        let spots = self.strokes.iter_mut().flat_map(|stroke| &mut stroke.1);
        spots.chain(self.labels.iter_mut().map(|label| &mut label.at)).for_each(|spot| *spot *= zoom);
        self.strokes.retain(|stroke| stroke.1.len() > 1);
        let mut page = Page { size: Spot::zeros(), strokes: self.strokes, labels: Vec::new() };
        self.pivots.iter().for_each(|pivot| page.support(pivot * zoom));
        let mut simplifier = Simplifier::new(graph, Budget::quick());
        let mut place = |page: &mut Page, wanted: &Wanted| {
            let short = |&expr: &Expr| match graph.node(expr) {
                _ if !is_named(graph, expr) => None,
                Node::Symbol(symbol) => Some(Formula::Symbol(symbol)),
                _ => {
                    simplifier.tidy(expr).ok().filter(|tidy| Notation::Latex.width(&tidy.latex(graph)) <= WIDEST_LABEL)
                }
            };
            page.place(graph, wanted, &wanted.exprs.iter().filter_map(short).collect::<Vec<_>>());
        };
        // Where not all fit, what varies is named first, and what may stand anywhere last.
        let is_constant = |wanted: &Wanted| wanted.exprs.iter().all(|&expr| graph.is_constant(expr));
        self.labels.sort_by_key(|wanted| (is_constant(wanted), wanted.toward.is_empty()));
        self.labels.iter().for_each(|wanted| place(&mut page, wanted));
        if let Some((down, exprs)) = self.gravity {
            let high = page.corners()[1];
            let at = Spot::new(high.x + 2.5, high.y - 1.8);
            page.strokes.push((Pen::Arrow, vec![at - down * 1.3, at + down * 1.3]));
            place(&mut page, &Wanted { at, toward: vec![across(down)], exprs });
        }
        let [low, high] = page.corners();
        let spots = page.strokes.iter_mut().flat_map(|stroke| &mut stroke.1);
        spots
            .chain(page.labels.iter_mut().map(|label| &mut label.at))
            .for_each(|spot| *spot += Spot::repeat(0.5) - low);
        page.strokes.sort_by_key(|stroke| stroke.0);
        Some(Page { size: high - low + Spot::repeat(1.0), ..page })
    }
}

impl Page {
    fn corners(&self) -> [Spot; 2] {
        let of_labels: Vec<_> =
            self.labels.iter().flat_map(|label| [label.at - label.half, label.at + label.half]).collect();
        corners(self.strokes.iter().flat_map(|stroke| &stroke.1).chain(&of_labels))
    }

    /// How much a box with this middle and these half sides would cover.
    fn clutter(&self, at: Spot, half: Spot) -> f64 {
        let mut covered = 0.0;
        for (pen, spots) in &self.strokes {
            let weight = if matches!(pen, Pen::Reference | Pen::Guide | Pen::Body) { 2.5 } else { 4.0 };
            let reach = half + Spot::repeat(if *pen == Pen::Bar { 0.25 } else { 0.08 });
            for pair in spots.windows(2) {
                let length = (pair[1] - pair[0]).norm();
                let count = (length / 0.15).ceil().clamp(1.0, 400.0);
                let along = (0..count as usize).map(|step| pair[0].lerp(&pair[1], step as f64 / count));
                covered += along.filter(|spot| (spot - at).abs() < reach).count() as f64 * weight * length / count;
            }
        }
        // Two labels side by side would read as a product.
        let crowds = |label: &&Label| (label.at - at).abs() < label.half + half + Spot::new(0.5, 0.0);
        covered + self.labels.iter().filter(crowds).count() as f64
    }

    /// A hatched piece of ground at a pivot, above it or below, whichever is free.
    fn support(&mut self, at: Spot) {
        let [above, below] = [1.0, -1.0].map(|side| self.clutter(at + Spot::new(0.0, 1.1 * side), Spot::new(1.5, 0.8)));
        let side = if above <= below { 1.0 } else { -1.0 };
        self.strokes.push((Pen::Line, vec![at - Spot::x() * 0.9, at + Spot::x() * 0.9]));
        for from in (-3..3).map(|step| at + Spot::x() * 0.3 * f64::from(step)) {
            self.strokes.push((Pen::Thin, vec![from, from + Spot::new(0.35, 0.35 * side)]));
        }
    }

    fn place(&mut self, graph: &Graph, wanted: &Wanted, formulas: &[Formula]) {
        let joined = |print: fn(&Formula, &Graph) -> String| {
            formulas.iter().map(|formula| print(formula, graph)).collect::<Vec<_>>().join(", ")
        };
        let (latex, text) = (joined(Formula::latex), joined(Formula::unicode));
        let half =
            Spot::new(0.5 * Notation::Latex.width(&latex) + 0.15, if latex.contains(r"\frac") { 1.0 } else { 0.5 });
        let candidate = |index: u8| {
            let (angle, gap) = (TAU * f64::from(index % 24) / 24.0, 0.2 + 0.3 * f64::from(index / 24));
            let way = Spot::new(angle.cos(), angle.sin());
            let at = wanted.at + way * gap + way.component_mul(&half) / way.amax().sqrt();
            let astray = wanted.toward.iter().map(|toward| toward.angle(&way)).reduce(f64::min).unwrap_or(0.0);
            (self.clutter(at, half) + 1.5 * astray + 0.7 * gap, at)
        };
        let is_free = |at: Spot| !self.labels.iter().any(|label| (label.at - at).abs() < label.half + half);
        let best = (0..120).map(candidate).filter(|place| is_free(place.1)).min_by(|a, b| a.0.total_cmp(&b.0));
        self.labels.extend(best.filter(|_| !formulas.is_empty()).map(|(_, at)| Label { at, half, latex, text }));
    }
}
