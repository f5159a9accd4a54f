//! The properties, blocks and macros that are in force.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Expander;
use super::value::Value;
use crate::read::xml::Node;
use crate::{Diagnostic, Place};

pub const GLOBAL: usize = 0;

/// The top of a file, one call of a macro, or a file that is included under a name.
#[derive(Default)]
pub struct Scope {
    pub parent: Option<usize>,
    pub is_namespace: bool,
    /// A block's name starts with `*`, or with `**` if only its content is inserted.
    pub properties: FxHashMap<String, Property>,
    pub macros: FxHashMap<String, Rc<Node>>,
}

#[derive(Clone)]
pub enum Property {
    Known(Value),
    /// It is evaluated when it is first used.
    Lazy(String, Place),
    BeingEvaluated,
    Block(Rc<Node>),
}

impl Expander<'_> {
    pub(super) fn new_scope(&mut self, parent: usize, is_namespace: bool) -> usize {
        self.scopes.push(Scope { parent: Some(parent), is_namespace, ..Scope::default() });
        self.scopes.len() - 1
    }

    /// `scope` and those around it.
    pub(super) fn chain(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&scope| self.scopes[scope].parent)
    }

    /// The property `name`, and the scope that has it.
    pub(super) fn find(&self, name: &str, scope: usize) -> Option<(&Property, usize)> {
        self.chain(scope).find_map(|scope| Some((self.scopes[scope].properties.get(name)?, scope)))
    }

    pub(super) fn define(&mut self, name: &str, value: Value, scope: usize) {
        self.scopes[scope].properties.insert(name.into(), Property::Known(value));
    }

    pub(super) fn lookup(&mut self, name: &str, scope: usize, place: &Place) -> Result<Option<Value>, Diagnostic> {
        match self.find(name, scope).map(|(property, owner)| (property.clone(), owner)) {
            None | Some((Property::Block(_), _)) => Ok(None),
            Some((Property::Known(value), _)) => Ok(Some(value)),
            Some((Property::BeingEvaluated, _)) => {
                let error = place.error(format!("property `{name}` depends on itself"));
                Err(error.help("to build on its earlier value, add `lazy_eval=\"false\"`"))
            }
            Some((Property::Lazy(text, place), owner)) => {
                self.scopes[owner].properties.insert(name.into(), Property::BeingEvaluated);
                let value = self.substitute(&text, owner, &place)?.literal();
                self.define(name, value.clone(), owner);
                Ok(Some(value))
            }
        }
    }
}
