//! The kinds of node, and statements as links between nodes.

use std::rc::Rc;

use qddot_algebra::{BinaryFunction, Expr, Function, Partial, Symbol};

use crate::read::Relation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Energy {
    Kinetic,
    Potential,
    Lagrangian,
    Total,
}

/// What kind of thing a known name is. An index counts coordinates, or speeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Constant,
    Parameter,
    Time,
    Coordinate,
    Speed(usize),
    /// An input or a first-order state.
    Signal,
    Multiplier,
    /// What exists only in a jump: a multiplier's impulse, or a rate that a strike leaves.
    Impulse,
    Output,
    /// An unspecified function, which alone stands for its value at its usual arguments.
    Function(Symbol),
    Energy(Energy),
    Momentum,
    Force(usize),
    /// A name that nothing defines.
    Free,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// `slack` is half a unit of a decimal's last digit, and 0 for a whole number.
    Number {
        value: Expr,
        text: Rc<str>,
        slack: f64,
    },
    /// A name of the model's, or a built-in one.
    Known {
        label: Rc<str>,
        value: Expr,
        role: Role,
    },
    /// A name of the writer's.
    Definition {
        label: Rc<str>,
        body: Id,
    },
    /// A name where it stands, with its dots or primes.
    Use {
        name: Id,
        marks: u8,
    },
    /// A term (0) or a factor (1) that an edit has taken out.
    Omitted(Expr),
    Negative(Id),
    Sum(Vec<Id>),
    Product(Vec<Id>),
    Quotient(Id, Id),
    Power(Id, Id),
    Call(Function, Id),
    Call2(BinaryFunction, Id, Id),
    /// One of the model's unspecified functions, or a derivative of it, at these arguments.
    Apply(Partial, Vec<Id>),
    /// d/dt.
    Rate(Id),
    /// Just after a jump, or if `false` just before it.
    Jumped(Id, bool),
    /// The first, differentiated by the second.
    Partial(Id, Id),
    /// Row by row. An entry may be a block.
    Matrix {
        columns: usize,
        entries: Vec<Id>,
    },
    Transpose(Id),
    Inverse(Id),
    Cross(Id, Id),
    Determinant(Id),
    /// One entry of a matrix, counted row by row from 0.
    Entry(Id, usize),
}

impl Form {
    pub fn operands(&self) -> impl Iterator<Item = Id> {
        let (pair, list): ([Option<Id>; 2], &[Id]) = match *self {
            Self::Number { .. } | Self::Known { .. } | Self::Omitted(_) => ([None, None], &[]),
            Self::Definition { body: a, .. } | Self::Use { name: a, .. } | Self::Determinant(a) | Self::Entry(a, _) => {
                ([Some(a), None], &[])
            }
            Self::Negative(a)
            | Self::Jumped(a, _)
            | Self::Call(_, a)
            | Self::Rate(a)
            | Self::Transpose(a)
            | Self::Inverse(a) => ([Some(a), None], &[]),
            Self::Quotient(a, b)
            | Self::Power(a, b)
            | Self::Call2(_, a, b)
            | Self::Partial(a, b)
            | Self::Cross(a, b) => ([Some(a), Some(b)], &[]),
            Self::Sum(ref list)
            | Self::Product(ref list)
            | Self::Apply(_, ref list)
            | Self::Matrix { entries: ref list, .. } => ([None, None], list),
        };
        pair.into_iter().flatten().chain(list.iter().copied())
    }

    pub fn operands_mut(&mut self) -> Vec<&mut Id> {
        match self {
            Self::Number { .. } | Self::Known { .. } | Self::Omitted(_) => Vec::new(),
            Self::Definition { body: a, .. } | Self::Use { name: a, .. } | Self::Determinant(a) | Self::Entry(a, _) => {
                vec![a]
            }
            Self::Negative(a)
            | Self::Jumped(a, _)
            | Self::Call(_, a)
            | Self::Rate(a)
            | Self::Transpose(a)
            | Self::Inverse(a) => vec![a],
            Self::Quotient(a, b)
            | Self::Power(a, b)
            | Self::Call2(_, a, b)
            | Self::Partial(a, b)
            | Self::Cross(a, b) => vec![a, b],
            Self::Sum(list) | Self::Product(list) | Self::Apply(_, list) | Self::Matrix { entries: list, .. } => {
                list.iter_mut().collect()
            }
        }
    }

    /// Whether its value needs its operands as formulas, and not just their values.
    pub fn needs_formulas(&self) -> bool {
        self.differentiates() || matches!(self, Self::Jumped(..) | Self::Apply(..))
    }

    pub fn differentiates(&self) -> bool {
        matches!(self, Self::Rate(_) | Self::Partial(..) | Self::Use { marks: 1.., .. })
    }
}

/// One relation of a chain, between the members that it is judged on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub left: Id,
    pub relation: Relation,
    pub right: Id,
}

impl Link {
    pub fn sides(self) -> [Id; 2] {
        [self.left, self.right]
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Statement {
    /// The name that it defines, if any.
    pub defines: Option<Id>,
    pub links: Vec<Link>,
    /// If it has a `±`, each link with the lower signs.
    pub either: Vec<Link>,
}

impl Statement {
    /// Its links, and one with the name that it defines on both sides.
    pub fn links_and_name(&self) -> impl Iterator<Item = Link> {
        let defined = self.defines.map(|name| Link { left: name, relation: Relation::Equal, right: name });
        self.links.iter().copied().chain(defined)
    }
}
