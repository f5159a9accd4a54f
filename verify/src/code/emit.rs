//! Copies traced formulas into the file's own syntax, with the model's names in place of the variables.

use std::mem::{Discriminant, discriminant};

use rustc_hash::{FxHashMap, FxHashSet};

use super::bind::Meaning;
use super::quantity::Quantities;
use super::trace::{Trace, Var};
use crate::read::{Fault, Span};
use crate::syntax::{Form, Id, Syntax};

/// Why a formula cannot be put in the model's names.
#[derive(Clone)]
pub(super) enum Obstacle {
    /// This variable, used there, stands for nothing.
    Unknown(Var, Span),
    Fault(Fault),
}

pub(super) type Emitted = Result<Id, Obstacle>;

pub(super) struct Emitter<'a, 'm> {
    pub syntax: &'a mut Syntax<'m>,
    pub trace: &'a Trace<'m>,
    pub quantities: &'a Quantities,
    /// Each traced node with the operands of its copy. So units share the copy of a definition that they share.
    copies: FxHashMap<(Id, Discriminant<Form>, Vec<Id>, u8), Id>,
}

/// The copies that were made under one set of meanings.
pub(super) struct Edition {
    pub meanings: FxHashMap<Var, Meaning>,
    done: FxHashMap<Id, Emitted>,
    /// The nodes in which one of the model's quantities stands.
    related: FxHashSet<Id>,
}

impl Edition {
    pub fn new(meanings: FxHashMap<Var, Meaning>) -> Self {
        Self { meanings, done: FxHashMap::default(), related: FxHashSet::default() }
    }

    pub fn has_copied(&self, id: Id) -> bool {
        self.done.contains_key(&id)
    }

    pub fn is_related(&self, id: Id) -> bool {
        self.related.contains(&id)
    }

    fn is_bound(&self, var: Var) -> bool {
        self.meanings.get(&var).is_some_and(|meaning| *meaning != Meaning::Own)
    }
}

impl<'a, 'm> Emitter<'a, 'm> {
    pub fn new(syntax: &'a mut Syntax<'m>, trace: &'a Trace<'m>, quantities: &'a Quantities) -> Self {
        Self { syntax, trace, quantities, copies: FxHashMap::default() }
    }

    pub fn push(&mut self, form: Form, span: Span) -> Emitted {
        self.syntax.push(form, span).map_err(|message| Obstacle::Fault(Fault::new(span, message)))
    }

    pub fn quantity(&mut self, index: usize, span: Span) -> Emitted {
        let quantity = &self.quantities.all[index];
        self.push(Form::Use { name: quantity.name, marks: quantity.order }, span)
    }

    pub fn emit(&mut self, root: Id, edition: &mut Edition) -> Emitted {
        let trace = self.trace;
        if !trace.afford(0) {
            return Err(Obstacle::Fault(Fault::new(Span::default(), "this is too much to follow")));
        }
        for id in trace.reach([root], |var| edition.is_bound(var) || edition.done.contains_key(&trace[var].node)) {
            if !edition.done.contains_key(&id) {
                let copy = self.copy(id, edition);
                edition.done.insert(id, copy);
                let is_bound = trace.named_by(id).is_some_and(|var| edition.is_bound(var));
                if is_bound || trace.syntax.form(id).operands().any(|operand| edition.is_related(operand)) {
                    edition.related.insert(id);
                }
            }
        }
        edition.done[&root].clone()
    }

    fn copy(&mut self, id: Id, edition: &Edition) -> Emitted {
        let (trace, span) = (self.trace, self.trace.syntax.span(id));
        let mut form = trace.syntax.form(id).clone();
        if let Some(mut var) = trace.variable(id) {
            while !edition.is_bound(var)
                && let Some(next) = trace[var].body.and_then(|body| trace.variable(body))
            {
                var = next;
                trace.afford(1);
            }
            match (edition.meanings.get(&var).copied().unwrap_or(Meaning::Own), trace[var].body) {
                (meaning @ (Meaning::Quantity(index) | Meaning::Opposite(index)), _) => {
                    let quantity = &self.quantities.all[index];
                    let used = self.shared(id, Form::Use { name: quantity.name, marks: quantity.order }, span)?;
                    return if meaning == Meaning::Opposite(index) {
                        self.shared(id, Form::Negative(used), span)
                    } else {
                        Ok(used)
                    };
                }
                (Meaning::Own, None) => return Err(Obstacle::Unknown(var, span)),
                (Meaning::Own, Some(_)) if id != trace[var].node => {
                    let name = edition.done[&trace[var].node].clone()?;
                    return self.shared(id, Form::Use { name, marks: 0 }, span);
                }
                _ => {}
            }
        }
        for operand in form.operands_mut() {
            *operand = edition.done[operand].clone()?;
        }
        self.shared(id, form, span)
    }

    fn shared(&mut self, original: Id, form: Form, span: Span) -> Emitted {
        let marks = if let Form::Use { marks, .. } = form { marks } else { 0 };
        let key = (original, discriminant(&form), form.operands().collect(), marks);
        if let Some(&copy) = self.copies.get(&key) {
            return Ok(copy);
        }
        let copy = self.push(form, span)?;
        self.copies.insert(key, copy);
        Ok(copy)
    }
}
