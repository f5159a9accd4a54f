//! The tree of frames, and how everything changes with time.

use std::array::from_fn;
use std::cell::RefCell;

use qddot_algebra::{Expr, Graph, Symbol};
use rustc_hash::FxHashMap;

use super::turn::{Matrix, Triple, Turn, ZERO, apply, axis, transpose};

/// A set of axes. Frames compare by age, so a frame comes after those it is turned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frame(usize);

impl Frame {
    /// The inertial frame.
    pub const WORLD: Self = Self(0);
}

#[derive(Clone, Debug)]
struct Axes {
    /// The frame that this one is turned from, and by what; `None` for the world.
    link: Option<(Frame, Turn)>,
    /// The same, reaching back over all the turns about one axis.
    merged_link: Option<(Frame, Turn)>,
    in_world: Matrix,
    angular_velocity: Triple,
}

/// Frames and vectors, over the graph that holds their components.
#[derive(Clone, Debug)]
pub struct Space {
    graph: Graph,
    frames: RefCell<Vec<Axes>>,
    symbol_rates: RefCell<FxHashMap<Symbol, Expr>>,
}

impl Space {
    pub(crate) fn new() -> Self {
        let world = Axes { link: None, merged_link: None, in_world: from_fn(axis), angular_velocity: ZERO };
        Self { graph: Graph::new(), frames: RefCell::new(vec![world]), symbol_rates: RefCell::default() }
    }

    /// The graph that holds every expression.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub(crate) fn set_rate(&self, symbol: Symbol, rate: Expr) {
        self.symbol_rates.borrow_mut().insert(symbol, rate);
    }

    /// The time derivative of `symbol`: 0 for a constant, 1 for `t`, a first-order state's `derivative`, and for
    /// anything else a symbol with one more mark, declared the first time that it is needed.
    pub fn rate_of(&self, symbol: Symbol) -> Expr {
        *self.symbol_rates.borrow_mut().entry(symbol).or_insert_with(|| match self.graph.info(symbol) {
            info if info.constant => Expr::ZERO,
            info => self.graph.symbol(self.graph.declare(info.derivative())),
        })
    }

    /// d/dt of each root.
    pub fn time_derivatives(&self, roots: &[Expr]) -> Vec<Expr> {
        self.graph.total_derivatives(roots, |symbol| self.rate_of(symbol))
    }

    /// d/dt of `expr`.
    pub fn time_derivative(&self, expr: Expr) -> Expr {
        self.time_derivatives(&[expr])[0]
    }

    pub(crate) fn frame_count(&self) -> usize {
        self.frames.borrow().len()
    }

    /// The frame that `turn` makes of `parent`.
    pub(crate) fn turned(&self, parent: Frame, turn: &Turn) -> Frame {
        let graph = &self.graph;
        let merged = self.frames.borrow()[parent.0]
            .merged_link
            .as_ref()
            .and_then(|(base, earlier)| Some((*base, earlier.merged(graph, turn)?)));
        let (base, whole_turn) = merged.unwrap_or((parent, turn.clone()));
        let from_base = whole_turn.matrix(graph);
        let in_world = self.rotation(Frame::WORLD, base).map(|row| apply(graph, &transpose(from_base), row));

        // The parent's rate plus this turn's is a short step, unless their angles cancelled in merging.
        let extends_sum = matches!((&self.frames.borrow()[parent.0].merged_link, turn, &whole_turn),
            (Some((_, Turn::About { angle: a, .. })), Turn::About { angle: b, .. }, Turn::About { angle: sum, .. })
            if base != parent && *sum == graph.add(*a, *b));
        let (below, step) = if extends_sum { (parent, turn) } else { (base, &whole_turn) };
        let carried = apply(graph, &transpose(step.matrix(graph)), self.angular_velocity(below));
        let own = step.angular_velocity(graph, &self.time_derivatives(step.variables()));
        let angular_velocity = from_fn(|i| graph.expr(carried[i] + own[i]));

        let frames = &mut *self.frames.borrow_mut();
        let (link, merged_link) = (Some((parent, turn.clone())), Some((base, whole_turn)));
        frames.push(Axes { link, merged_link, in_world, angular_velocity });
        Frame(frames.len() - 1)
    }

    /// The frame of which one turn made `frame`; `None` for the world.
    pub fn turned_from(&self, frame: Frame) -> Option<Frame> {
        self.frames.borrow()[frame.0].link.as_ref().map(|link| link.0)
    }

    /// The angular velocity of `frame` relative to the world, in its own axes.
    pub fn angular_velocity(&self, frame: Frame) -> [Expr; 3] {
        self.frames.borrow()[frame.0].angular_velocity
    }

    /// The matrix whose columns are the axes of `to` in those of `from`.
    pub fn rotation(&self, from: Frame, to: Frame) -> [[Expr; 3]; 3] {
        transpose(from_fn(|column| self.express(axis(column), to, from)))
    }

    /// The components in `to` of a vector given in `from`.
    pub(crate) fn express(&self, components: Triple, from: Frame, to: Frame) -> Triple {
        let in_world = |frame: Frame| self.frames.borrow()[frame.0].in_world;
        match (from, to) {
            _ if from == to || components == ZERO => components,
            (_, Frame::WORLD) => apply(&self.graph, &in_world(from), components),
            (Frame::WORLD, _) => apply(&self.graph, &transpose(in_world(to)), components),
            _ => (self.turns_between(to, from).iter().rev())
                .fold(components, |components, turn| apply(&self.graph, &turn.matrix(&self.graph), components)),
        }
    }

    /// The turns that lead from one frame to another, with those about one axis merged.
    fn turns_between(&self, mut from: Frame, mut to: Frame) -> Vec<Turn> {
        let (frames, mut up, mut down) = (self.frames.borrow(), Vec::new(), Vec::new());
        while from != to {
            let (parent, turn) = frames[from.max(to).0].link.as_ref().expect("the world is the oldest frame");
            if from > to {
                up.push(turn.inverse(&self.graph));
                from = *parent;
            } else {
                down.push(turn.clone());
                to = *parent;
            }
        }
        let mut turns: Vec<Turn> = Vec::new();
        for turn in up.into_iter().chain(down.into_iter().rev()) {
            match turns.last_mut().and_then(|last| Some((last.merged(&self.graph, &turn)?, last))) {
                Some((merged, last)) => *last = merged,
                None => turns.push(turn),
            }
        }
        turns
    }
}
