//! Small arrays: building them, indexing them, and giving an unknown the shape that its use calls for.

use std::rc::Rc;

use super::{Cells, Key, Tracer, Value};
use crate::code::tree::{Expression, Kind};
use crate::format::Language;
use crate::read::{Fault, Span};
use crate::syntax::{Form, Id};

/// A longer array holds a time series, and no state or matrix.
pub(super) const LONGEST: usize = 48;

/// What one index picks.
#[derive(Clone, Copy)]
pub(super) enum Pick {
    /// Counted from 0, or back from the end.
    One(i64),
    /// Its start, its end if it has one, and its step.
    Several(i64, Option<i64>, usize),
    /// An index that is not known, such as the step of a simulation.
    Any,
}

impl Pick {
    pub fn is_all(self) -> bool {
        matches!(self, Self::Several(0, None, 1))
    }

    pub fn indices(self, length: usize) -> Option<Vec<usize>> {
        let resolve = |index: i64| usize::try_from(if index < 0 { index + length as i64 } else { index }).ok();
        let indices: Vec<_> = match self {
            Self::One(index) => vec![resolve(index)?],
            Self::Several(start, end, step) => {
                (resolve(start)?..end.map_or(Some(length), resolve)?.min(LONGEST)).step_by(step).collect()
            }
            Self::Any => return None,
        };
        (indices.last()? < &LONGEST).then_some(indices)
    }
}

impl Tracer<'_> {
    pub(super) fn shape(&self, id: Id) -> (usize, usize) {
        self.trace.syntax.value(id).shape()
    }

    fn size(&self, id: Id) -> usize {
        self.trace.syntax.value(id).entries().len()
    }

    pub(super) fn matrix(&mut self, columns: usize, entries: Vec<Id>, span: Span) -> Id {
        match entries[..] {
            [only] => only,
            _ if entries.is_empty() || columns.max(entries.len() / columns.max(1)) > LONGEST => {
                self.unfollowed(span, "this array is empty or too long to follow")
            }
            _ => self.node(Form::Matrix { columns, entries }, span),
        }
    }

    /// The entry of `id` at `index`, counted row by row.
    pub(super) fn entry(&mut self, id: Id, index: usize, span: Span) -> Id {
        match self.trace.syntax.form(id) {
            Form::Matrix { entries, .. } if index < entries.len() => return entries[index],
            _ if index >= self.size(id) => return self.failed(span, "this index is past the end of its array"),
            _ if self.size(id) == 1 => return id,
            _ => {}
        }
        match self.trace.written_entry(id, index).and_then(|written| self.trace.variable(written)) {
            Some(var) => self.used(var, span),
            None => self.node(Form::Entry(id, index), span),
        }
    }

    pub(super) fn entries(&mut self, id: Id) -> Vec<Id> {
        let size = self.size(id);
        let entry = |index| match self.trace.written_entry(id, index) {
            Some(written) if self.trace.variable(written).is_some() => written,
            _ => self.entry(id, index, self.trace.syntax.span(id)),
        };
        (0..size).map(entry).collect()
    }

    pub(super) fn node_of(&mut self, value: &Value, span: Span) -> Id {
        self.work += 1;
        match value {
            Value::Node(id) => *id,
            Value::List(rows) => {
                let rows: Vec<_> = rows.iter().map(|row| self.node_of(row, span)).collect();
                let rows: Vec<_> = rows.into_iter().map(|row| self.entries(row)).collect();
                // In MATLAB's and Eigen's way, vectors of any lengths may make up a longer one.
                let columns = rows.first().map_or(1, Vec::len);
                self.matrix(if rows.iter().all(|row| row.len() == columns) { columns } else { 1 }, rows.concat(), span)
            }
            Value::Cells(cells) => {
                let (rows, columns) = cells.shape;
                let entries =
                    (0..rows * columns).map(|index| self.cell(cells, (index / columns, index % columns), span));
                let entries = entries.collect();
                self.matrix(columns, entries, span)
            }
            _ => self.unfollowed(span, "this is no number"),
        }
    }

    fn cell(&mut self, cells: &Cells, index: (usize, usize), span: Span) -> Id {
        match (cells.entries.get(&index), cells.rest.and_then(|rest| self.unknown_at(rest))) {
            (Some(&id), _) => id,
            (None, Some(rest)) if index.0 == 0 || index.1 == 0 => {
                self.part(rest, Key::Index((index.0 + index.1) as i64), span)
            }
            (None, Some(_)) => self.failed(span, "an entry of this array is never set"),
            (None, None) => self.whole(0),
        }
    }

    /// MATLAB's `[a, b; c, d]`, whose entries may be blocks.
    pub(super) fn rows(&mut self, rows: &[Vec<Expression>], span: Span) -> Id {
        let row = |row: &Vec<_>| row.iter().map(|entry| self.formula(entry)).collect();
        let rows: Vec<Vec<_>> = rows.iter().map(row).collect();
        self.blocks(&rows, span)
    }

    pub(super) fn blocks(&mut self, rows: &[Vec<Id>], span: Span) -> Id {
        if let [only] = rows.concat()[..] {
            return only;
        }
        let mut lines: Vec<Vec<Id>> = Vec::new();
        for row in rows {
            let first = lines.len();
            for &block in row {
                let (columns, entries) = (self.shape(block).1, self.entries(block));
                lines.resize(lines.len().max(first + entries.len() / columns), Vec::new());
                lines[first..].iter_mut().zip(entries.chunks(columns)).for_each(|(line, part)| line.extend(part));
            }
        }
        let columns = lines.first().map_or(0, Vec::len);
        if lines.iter().any(|line| line.len() != columns) {
            return self.failed(span, "the rows of this matrix differ in length");
        }
        self.matrix(columns, lines.concat(), span)
    }

    /// How many entries, or rows, `value` has, unless it is an unknown.
    pub(super) fn length(&mut self, value: &Value) -> Option<usize> {
        if let Value::List(entries) = value {
            return Some(entries.len());
        }
        let id = self.node_of(value, Span::default());
        let (rows, columns) = self.shape(id);
        self.unknown_at(id).is_none().then_some(if rows == 1 { columns } else { rows })
    }

    pub(super) fn unpacked(&mut self, value: &Value, count: usize, span: Span) -> Vec<Value> {
        let value = if let Value::Cells(_) = value { &Value::Node(self.node_of(value, span)) } else { value };
        (0..count).map(|index| self.picked(value, &[Pick::One(index as i64)], span)).collect()
    }

    /// `id` as a vector of `length` entries, if it is an unknown that may be one, or a multiple of such an unknown.
    pub(super) fn as_vector(&mut self, id: Id, length: usize) -> Id {
        let span = self.trace.syntax.span(id);
        let is_vector = |tracer: &Self, id| !tracer.is_scalar(id);
        let form = match self.trace.syntax.form(id).clone() {
            _ if is_vector(self, id) || length < 2 => return id,
            _ if let Some(unknown) = self.unknown_at(id) => {
                if self.trace.variable(id).is_some_and(|var| self.is_model_name(&self.trace[var].name)) {
                    return id;
                }
                let entries = (0..length).map(|index| self.part(unknown, Key::Index(index as i64), span)).collect();
                return self.matrix(1, entries, span);
            }
            Form::Negative(inner) => Form::Negative(self.as_vector(inner, length)),
            Form::Sum(terms) => Form::Sum(terms.into_iter().map(|term| self.as_vector(term, length)).collect()),
            Form::Product(mut factors) => {
                factors.last_mut().into_iter().for_each(|last| *last = self.as_vector(*last, length));
                Form::Product(factors)
            }
            _ => return id,
        };
        if form.operands().any(|operand| is_vector(self, operand)) { self.node(form, span) } else { id }
    }

    /// `id` with the shape of `array`: an unknown as a vector, and a scalar repeated.
    pub(super) fn shaped_as(&mut self, id: Id, array: Id) -> Id {
        let id = if self.trace.syntax.value(array).is_vector() { self.as_vector(id, self.size(array)) } else { id };
        match self.size(id) {
            1 => self.matrix(self.shape(array).1, vec![id; self.size(array)], self.trace.syntax.span(id)),
            _ => id,
        }
    }

    /// `is_certain` says that neither side can be a scalar.
    pub(super) fn matrix_product(&mut self, mut left: Id, mut right: Id, is_certain: bool, span: Span) -> Id {
        let ((rows, columns), (other_rows, other_columns)) = (self.shape(left), self.shape(right));
        if columns > 1 || is_certain {
            right = self.as_vector(right, if columns > 1 { columns } else { rows });
        }
        let was_transposed = |id| self.trace.variable(id).is_some_and(|var| self.trace[var].name.len() > 1);
        if is_certain || other_rows > 1 && other_columns > 1 && was_transposed(left) {
            left = self.as_vector(left, other_rows);
        }
        if is_certain
            && self.size(left) == 1
            && self.size(right) == 1
            && self.unknown_at(left).or(self.unknown_at(right)).is_some()
        {
            return self.failed(span, "the sizes in this product of arrays are not known");
        }
        self.node(Form::Product(vec![left, right]), span)
    }

    /// `operation` on each entry, with a scalar repeated, and a vector along the rows of a matrix as NumPy does it.
    pub(super) fn entrywise(&mut self, operands: &[Id], span: Span, operation: impl Fn(&[Id]) -> Form) -> Id {
        let largest = operands.iter().copied().max_by_key(|&id| self.size(id)).unwrap_or(operands[0]);
        let (size, columns, whole) = (self.size(largest), self.shape(largest).1, operation(operands));
        let scales = matches!(whole, Form::Product(_)) && operands.iter().any(|&id| self.size(id) == 1);
        if size == 1 || scales {
            return self.node(whole, span);
        }
        if operands.iter().any(|&id| ![1, columns, size].contains(&self.size(id))) {
            return self.failed(span, "the sizes of these arrays do not match");
        }
        let lists: Vec<_> = operands.iter().map(|&id| self.entries(id)).collect();
        let at = |index: usize| lists.iter().map(|list| list[index % list.len()]).collect::<Vec<_>>();
        let entries = (0..size).map(|index| self.node(operation(&at(index)), span)).collect();
        self.matrix(columns, entries, span)
    }

    /// What `indices` pick.
    pub(super) fn picks(&mut self, indices: &[Expression]) -> Vec<Pick> {
        match indices {
            [Expression { kind: Kind::List(pair), .. }] if self.trace.language == Language::Rust => self.picks(pair),
            _ => {
                let adds_axis = |index: &&Expression| {
                    index.path().is_some_and(|path| ["None", "..."].contains(&&*path) || path.ends_with(".newaxis"))
                };
                indices
                    .iter()
                    .filter(|index| !adds_axis(index))
                    .map(|index| self.pick(index).unwrap_or(Pick::Any))
                    .collect()
            }
        }
    }

    fn pick(&mut self, index: &Expression) -> Option<Pick> {
        let is_matlab = self.trace.language == Language::Matlab;
        let is_end = |bound: &Expression| is_matlab && bound.is_named("end");
        let mut whole = |bound: &Expression| {
            let id = self.formula(bound);
            self.integer(id).filter(|index| index.abs() < 1 << 20)
        };
        let Kind::Range([start, end, step]) = &index.kind else {
            return Some(Pick::One(if is_end(index) { -1 } else { whole(index)? - i64::from(is_matlab) }));
        };
        let start = start.as_deref().map_or(Some(0), |start| Some(whole(start)? - i64::from(is_matlab)))?;
        let end = end.as_deref().filter(|end| !is_end(end)).map_or(Some(None), |end| whole(end).map(Some))?;
        let step = step.as_deref().map_or(Some(1), whole).filter(|&step| step > 0)?;
        Some(Pick::Several(start, end, step as usize))
    }

    /// The name for one sample of the time series `base`, if it is one, and the indices that are left.
    pub(super) fn sample(&mut self, base: &Expression, picks: &mut Vec<Pick>) -> Option<Expression> {
        let key = self.key(base).filter(|_| picks.iter().any(|pick| matches!(pick, Pick::Any)))?;
        picks.retain(|pick| !matches!(pick, Pick::Any) && !pick.is_all());
        let is_plain =
            matches!(self.find(&key), Some(Value::Node(id)) if self.size(id) == 1 && self.unknown_at(id).is_none());
        Some(Expression { kind: Kind::Name(if is_plain { key } else { format!("{key}[]").into() }), span: base.span })
    }

    pub(super) fn indexed(&mut self, base: &Expression, indices: &[Expression], span: Span) -> Value {
        if base.path().is_some_and(|path| path.ends_with(".r_")) {
            let rows: Vec<_> = indices.iter().map(|part| vec![self.formula(part)]).collect();
            return Value::Node(self.blocks(&rows, span));
        }
        let mut picks = self.picks(indices);
        let sample = self.sample(base, &mut picks);
        let value = self.value(sample.as_ref().unwrap_or(base));
        self.picked(&value, &picks, span)
    }

    pub(super) fn picked(&mut self, value: &Value, picks: &[Pick], span: Span) -> Value {
        match (value, picks) {
            (_, []) => self.met(value.clone(), span),
            (Value::List(entries), [pick @ Pick::One(_), rest @ ..]) => {
                match pick.indices(entries.len()).and_then(|indices| entries.get(indices[0])) {
                    Some(entry) => self.picked(entry, rest, span),
                    None => Value::Node(self.failed(span, "this index is past the end of its array")),
                }
            }
            (Value::Cells(cells), &[Pick::One(row @ 0..), Pick::One(column @ 0..)]) => {
                let cell = self.cell(cells, (row as usize, column as usize), span);
                self.met(Value::Node(cell), span)
            }
            (Value::Cells(cells), &[Pick::One(row @ 0..)]) if cells.shape.1 <= 1 => {
                let cell = self.cell(cells, (row as usize, 0), span);
                self.met(Value::Node(cell), span)
            }
            _ => {
                let id = self.node_of(value, span);
                let picked =
                    if self.size(id) == 1 { self.of_unknown(id, picks, span) } else { self.of_matrix(id, picks, span) };
                let fault = || Rc::new(Fault::new(span, "what this index picks is not known"));
                Value::Node(picked.unwrap_or_else(|| self.opaque(fault(), false)))
            }
        }
    }

    /// An index on a scalar, or on an unknown. Whole axes and unknown indices run over samples, and are passed over.
    fn of_unknown(&mut self, id: Id, picks: &[Pick], span: Span) -> Option<Id> {
        let mut picks: Vec<_> =
            picks.iter().copied().filter(|pick| !matches!(pick, Pick::Any) && !pick.is_all()).collect();
        // A vector may be stored as a single row or column.
        if let Some(first) = picks.iter().rposition(|pick| matches!(pick, Pick::One(0))).filter(|_| picks.len() > 1) {
            picks.remove(first);
        }
        let is_entry = |var| matches!(self.trace[var].parent, Some((_, Key::Index(_))));
        match (self.unknown_at(id), &picks[..]) {
            (_, []) | (None, [Pick::One(0 | -1)]) | (Some(_), [Pick::Several(0, Some(..0), 1)]) => Some(id),
            (Some(unknown), [Pick::One(0)]) if is_entry(unknown) => Some(id),
            (Some(unknown), &[Pick::One(index)]) => Some(self.part(unknown, Key::Index(index), span)),
            (Some(unknown), [several]) => {
                let indices = several.indices(self.state_size())?;
                let entries =
                    indices.into_iter().map(|index| self.part(unknown, Key::Index(index as i64), span)).collect();
                Some(self.matrix(1, entries, span))
            }
            _ => None,
        }
    }

    fn of_matrix(&mut self, id: Id, picks: &[Pick], span: Span) -> Option<Id> {
        let (rows, columns) = self.shape(id);
        let (width, indices): (_, Vec<_>) = match picks {
            [only] if rows == 1 || columns == 1 => (1, only.indices(rows * columns)?),
            [only] if self.trace.language == Language::Matlab => (
                1,
                only.indices(rows * columns)?.into_iter().map(|index| index % rows * columns + index / rows).collect(),
            ),
            [down] | [down, _] => {
                let across = picks.get(1).map_or(Some((0..columns).collect()), |across| across.indices(columns))?;
                let down = down.indices(rows)?;
                let indices = down.iter().flat_map(|row| across.iter().map(move |column| row * columns + column));
                let is_row = down.len() == 1 && self.trace.language != Language::Matlab;
                (if is_row { 1 } else { across.len() }, indices.collect())
            }
            _ => return None,
        };
        if indices.len() == rows * columns && (width == columns || rows == 1) {
            return Some(id);
        }
        let entries = indices.into_iter().map(|index| self.entry(id, index, span)).collect();
        Some(self.matrix(width, entries, span))
    }
}
