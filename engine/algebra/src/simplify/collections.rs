//! Interning, sparse vectors and grouping, none of which depends on the order of a hash map.

use std::cmp::Ordering;
use std::hash::Hash;
use std::ops::Index;
use std::rc::Rc;

use dashu_base::{Gcd, UnsignedAbs};
use dashu_int::UBig;
use rustc_hash::FxHashMap;

use crate::Rational;

/// An index in a [`Table`].
pub(super) type Id = u32;

/// Values stored once each, and numbered as they arrive.
#[derive(Debug)]
pub(super) struct Table<T> {
    items: Vec<Rc<T>>,
    ids: FxHashMap<Rc<T>, Id>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), ids: FxHashMap::default() }
    }
}

impl<T: Hash + Eq> Table<T> {
    pub fn starting_with(first: T) -> Self {
        let mut table = Self::default();
        table.intern(first);
        table
    }

    pub fn intern(&mut self, item: T) -> Id {
        self.find(&item).unwrap_or_else(|| {
            let (id, item) = (self.items.len() as Id, Rc::new(item));
            self.items.push(item.clone());
            self.ids.insert(item, id);
            id
        })
    }

    pub fn find(&self, item: &T) -> Option<Id> {
        self.ids.get(item).copied()
    }

    pub fn get(&self, id: Id) -> Rc<T> {
        self.items[id as usize].clone()
    }

    pub fn items(&self) -> &[Rc<T>] {
        &self.items
    }
}

impl<T> Index<Id> for Table<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.items[id as usize]
    }
}

/// The entries of two sparse vectors, each sorted by key, side by side.
pub(super) fn aligned<'a, K: Ord, V>(
    mut a: &'a [(K, V)],
    mut b: &'a [(K, V)],
) -> impl Iterator<Item = (&'a K, Option<&'a V>, Option<&'a V>)> {
    std::iter::from_fn(move || {
        let order = match (a.first(), b.first()) {
            (Some(x), Some(y)) => x.0.cmp(&y.0),
            (Some(_), None) => Ordering::Less,
            (None, _) => Ordering::Greater,
        };
        let x = if order.is_le() { a.split_off_first() } else { None };
        let y = if order.is_ge() { b.split_off_first() } else { None };
        Some((&x.or(y)?.0, x.map(|entry| &entry.1), y.map(|entry| &entry.1)))
    })
}

/// Two sparse vectors combined entry by entry. A missing entry is zero, and zeros are left out.
pub(super) fn merged<K: Ord + Clone, V: Default + PartialEq>(
    a: &[(K, V)],
    b: &[(K, V)],
    combine: impl Fn(&V, &V) -> V,
) -> Vec<(K, V)> {
    let zero = V::default();
    let mut entries = Vec::with_capacity(a.len() + b.len());
    for (key, x, y) in aligned(a, b) {
        let value = combine(x.unwrap_or(&zero), y.unwrap_or(&zero));
        if value != zero {
            entries.push((key.clone(), value));
        }
    }
    entries
}

/// The values under each key, with keys in the order of their first appearance.
pub(super) fn grouped<K: Hash + Eq + Clone, V>(entries: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let (mut indices, mut groups) = (FxHashMap::default(), Vec::<(K, Vec<V>)>::new());
    for (key, value) in entries {
        let index = *indices.entry(key).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[index].1.push(value);
    }
    groups
}

/// The greatest positive number of which all of `numbers`, none of them zero, are whole multiples.
pub(super) fn content<'a>(numbers: impl IntoIterator<Item = &'a Rational>) -> Rational {
    let (mut top, mut bottom) = (UBig::ZERO, UBig::ONE);
    for number in numbers {
        top = top.gcd(number.numerator().unsigned_abs());
        bottom = number.denominator() / (&bottom).gcd(number.denominator()) * bottom;
    }
    if top.is_zero() { Rational::ONE } else { Rational::from_parts(top.into(), bottom) }
}

/// `base` to a whole power.
pub(super) fn raised(base: &Rational, exponent: i32) -> Rational {
    let n = exponent.unsigned_abs() as usize;
    let power = Rational::from_parts(base.numerator().pow(n), base.denominator().pow(n));
    if exponent < 0 { Rational::ONE / power } else { power }
}

pub(super) fn half() -> Rational {
    Rational::from_parts(1.into(), 2u8.into())
}
