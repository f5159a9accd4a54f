//! The normal form: a sparse polynomial (a Poisson series) above a denominator that is kept in factors.
//!
//! Each term is a rational number times a monomial in atoms times one harmonic, cos A or sin A, where the angle A is a
//! rational combination of bases. Products of harmonics become sums at once. That makes the form unique without any
//! identity being searched for, serves half angles and 64-fold ones alike, and keeps a planar chain's size polynomial.

mod angle;
mod convert;
mod divide;
mod fraction;
mod functions;
mod polynomial;
mod relation;

use rustc_hash::FxHashMap;

pub(super) use angle::Angle;
pub(super) use convert::Converter;
pub(super) use fraction::Fraction;
pub(super) use functions::split_square;
pub(super) use polynomial::{Harmonic, Key, Polynomial, Powers};
pub(super) use relation::Relation;

use super::budget::{Budget, WorkCounter};
use super::collections::{Id, Table};
use crate::{BinaryFunction, Function, Graph, Partial, Rational, Symbol};

/// What a monomial is a product of.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Atom {
    Pi,
    Symbol(Symbol),
    /// √p, whose square is p.
    Root(Polynomial),
    /// |p|, whose square is p².
    Magnitude(Polynomial),
    /// A sum that is not multiplied out.
    Whole(Polynomial),
    Power(Fraction, Fraction),
    Call(Function, Fraction),
    Call2(BinaryFunction, Fraction, Fraction),
    Apply(Partial, Vec<Fraction>),
}

/// The tables that give polynomials their meaning, and the arithmetic on them.
#[derive(Debug)]
pub(super) struct Ring<'g> {
    pub graph: &'g Graph,
    pub meter: WorkCounter,
    pub atoms: Table<Atom>,
    /// The first is 1.
    pub monomials: Table<Powers>,
    /// What angles are combinations of. The first is π.
    pub bases: Table<Fraction>,
    /// The first is 0.
    pub angles: Table<Angle>,
    /// What denominators are products of. Each is primitive.
    pub factors: Table<Polynomial>,
    /// The angles whose sine or cosine was asked for: those that a reader expects to see.
    pub written_angles: Table<Id>,
    /// The sums that stood as a factor, each primitive.
    pub written_sums: Table<Polynomial>,
    angle_pairs: FxHashMap<(Id, Id), angle::Pair>,
    factorisations: FxHashMap<Polynomial, (Rational, Powers)>,
    /// Whether a product can need more than multiplying out: there is a root, a magnitude or an angle with π.
    reducible: bool,
}

impl<'g> Ring<'g> {
    const PI_BASE: Id = 0;

    pub fn new(graph: &'g Graph, budget: Budget) -> Self {
        let mut ring = Self {
            graph,
            meter: WorkCounter::new(budget),
            atoms: Table::default(),
            monomials: Table::starting_with(Powers::new()),
            bases: Table::default(),
            angles: Table::starting_with(Angle::default()),
            factors: Table::default(),
            written_angles: Table::default(),
            written_sums: Table::default(),
            angle_pairs: FxHashMap::default(),
            factorisations: FxHashMap::default(),
            reducible: false,
        };
        let pi = ring.atom(Atom::Pi);
        ring.bases.intern(pi.into());
        ring
    }

    pub fn atom(&mut self, atom: Atom) -> Polynomial {
        self.reducible |= matches!(atom, Atom::Root(_) | Atom::Magnitude(_));
        let id = self.atoms.intern(atom);
        self.monomial(vec![(id, 1)])
    }

    pub fn monomial(&mut self, powers: Powers) -> Polynomial {
        Polynomial::term(Key { monomial: self.monomials.intern(powers), harmonic: Harmonic::ONE }, Rational::ONE)
    }
}
