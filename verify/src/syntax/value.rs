//! Scalars and matrices, over expressions or over numbers.
//!
//! A list in brackets does not say whether it is a row or a column, so a vector is taken whichever way fits.

use std::rc::Rc;

use qddot_algebra::{Expr, Graph, Node};

use super::{Form, Id};

/// A kind of scalar, with its operations.
pub(crate) trait Arithmetic {
    type Scalar: Copy + PartialEq;

    fn constant(&self, expr: Expr) -> Self::Scalar;
    fn apply(&self, node: Node<Self::Scalar>) -> Self::Scalar;
}

impl Arithmetic for Graph {
    type Scalar = Expr;

    fn constant(&self, expr: Expr) -> Expr {
        expr
    }

    fn apply(&self, node: Node<Expr>) -> Expr {
        self.build(node)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Value<S> {
    Scalar(S),
    /// The number of columns, and the entries row by row.
    Matrix(usize, Rc<[S]>),
}

type Outcome<S> = Result<Value<S>, String>;

impl<S: Copy> Value<S> {
    pub fn matrix(columns: usize, entries: Vec<S>) -> Self {
        if let [only] = entries[..] { Self::Scalar(only) } else { Self::Matrix(columns, entries.into()) }
    }

    pub fn scalar(&self) -> Option<S> {
        if let Self::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    pub fn entries(&self) -> &[S] {
        match self {
            Self::Scalar(scalar) => std::slice::from_ref(scalar),
            Self::Matrix(_, entries) => entries,
        }
    }

    /// Rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Scalar(_) => (1, 1),
            Self::Matrix(columns, entries) => (entries.len() / columns, *columns),
        }
    }

    pub fn is_vector(&self) -> bool {
        matches!(self.shape(), (1, 2..) | (2.., 1))
    }

    pub fn with_entries<T: Copy>(&self, entries: Vec<T>) -> Value<T> {
        Value::matrix(self.shape().1, entries)
    }

    pub fn map<T: Copy>(&self, mut change: impl FnMut(S) -> T) -> Value<T> {
        match self {
            Self::Scalar(scalar) => Value::Scalar(change(*scalar)),
            Self::Matrix(columns, entries) => Value::Matrix(*columns, entries.iter().copied().map(change).collect()),
        }
    }

    pub fn transposed(&self) -> Self {
        let (rows, columns) = self.shape();
        Self::matrix(
            rows,
            (0..rows * columns).map(|position| self.entries()[position % rows * columns + position / rows]).collect(),
        )
    }

    fn described(&self) -> String {
        match self.shape() {
            (1, 1) => "a scalar".into(),
            (rows, columns) => format!("a {rows} × {columns} matrix"),
        }
    }

    /// `operation` on the entries of two values of one shape. The scalar `zero` fits any shape.
    pub fn zip<T: Copy>(&self, other: &Self, zero: S, operation: impl Fn(S, S) -> T) -> Outcome<T>
    where
        S: PartialEq,
    {
        let fits = self.shape() == other.shape()
            || self.is_vector() && other.is_vector() && self.entries().len() == other.entries().len();
        match (self, other) {
            (Self::Scalar(a), _) if fits || *a == zero => Ok(other.map(|b| operation(*a, b))),
            (_, Self::Scalar(b)) if *b == zero => Ok(self.map(|a| operation(a, *b))),
            _ if fits => {
                Ok(self
                    .with_entries(self.entries().iter().zip(other.entries()).map(|(&a, &b)| operation(a, b)).collect()))
            }
            _ => Err(format!("{} does not match {}", self.described(), other.described())),
        }
    }
}

/// The value of a node that differentiates nothing, from the values of its operands.
pub(crate) fn combine<A: Arithmetic>(
    form: &Form,
    value: &dyn Fn(Id) -> Value<A::Scalar>,
    with: &A,
) -> Outcome<A::Scalar> {
    let scalar = |id| {
        let value = value(id);
        value.scalar().ok_or_else(|| format!("a scalar is needed here, not {}", value.described()))
    };
    let single = |node| Ok(Value::Scalar(with.apply(node)));
    match *form {
        Form::Number { value, .. } | Form::Known { value, .. } | Form::Omitted(value) => {
            Ok(Value::Scalar(with.constant(value)))
        }
        Form::Definition { body: a, .. } | Form::Use { name: a, marks: 0 } => Ok(value(a)),
        Form::Use { .. } | Form::Rate(_) | Form::Partial(..) | Form::Jumped(..) | Form::Apply(..) => {
            Err("a derivative needs expressions".into())
        }
        Form::Negative(a) => Ok(value(a).map(|a| with.apply(Node::Neg(a)))),
        Form::Sum(ref terms) => {
            let zero = with.constant(Expr::ZERO);
            let add = |sum: Value<_>, &term| sum.zip(&value(term), zero, |a, b| with.apply(Node::Add(a, b)));
            terms.iter().try_fold(Value::Scalar(zero), add)
        }
        Form::Product(ref factors) => {
            factors[1..].iter().try_fold(value(factors[0]), |product, &factor| multiply(&product, &value(factor), with))
        }
        Form::Quotient(a, b) => scalar(b).map(|b| value(a).map(|a| with.apply(Node::Div(a, b)))),
        Form::Power(a, b) => single(Node::Pow(scalar(a)?, scalar(b)?)),
        Form::Call(function, a) => single(Node::Call(function, scalar(a)?)),
        Form::Call2(function, a, b) => single(Node::Call2(function, scalar(a)?, scalar(b)?)),
        Form::Matrix { columns, ref entries } => {
            blocks(&entries.iter().copied().map(value).collect::<Vec<_>>(), columns, with.constant(Expr::ZERO))
        }
        Form::Entry(a, index) => {
            value(a).entries().get(index).map(|&entry| Value::Scalar(entry)).ok_or("there is no such entry".into())
        }
        Form::Determinant(a) => match value(a).shape() {
            (size @ ..=MOST_DETERMINANT, columns) if size == columns => {
                Ok(Value::Scalar(determinant(value(a).entries(), size, with)))
            }
            _ => Err(format!("a determinant needs a square matrix of up to {MOST_DETERMINANT} rows")),
        },
        Form::Transpose(a) => Ok(value(a).transposed()),
        Form::Inverse(a) => invert(&value(a), with),
        Form::Cross(a, b) => cross(&value(a), &value(b), with),
    }
}

/// A matrix from its entries or blocks. Among blocks a scalar is that multiple of the identity.
fn blocks<S: Copy + PartialEq>(blocks: &[Value<S>], columns: usize, zero: S) -> Outcome<S> {
    if let Some(entries) = blocks.iter().map(Value::scalar).collect() {
        return Ok(Value::matrix(columns, entries));
    }
    let widest = |blocks: &mut dyn Iterator<Item = &Value<S>>| {
        blocks.filter(|block| block.scalar().is_none()).map(|block| block.shape().1).max()
    };
    let any = widest(&mut blocks.iter()).unwrap_or(1);
    let width = |column| widest(&mut blocks[column..].iter().step_by(columns)).unwrap_or(any);
    let (widths, mut entries): (Vec<_>, _) = ((0..columns).map(width).collect(), Vec::new());
    for row in blocks.chunks(columns) {
        let is_zero = row.iter().all(|block| block.scalar() == Some(zero));
        let sized =
            if is_zero || columns > 1 && row.iter().all(|block| block.scalar().is_some()) { blocks } else { row };
        let height = sized.iter().map(|block| block.shape().0).max().unwrap_or(1);
        for (line, (block, &width)) in (0..height).flat_map(|line| row.iter().zip(&widths).map(move |it| (line, it))) {
            match block {
                _ if entries.len() > MOST_PRODUCTS => return Err("this matrix is too large".into()),
                _ if block.shape() == (height, width) => entries.extend(&block.entries()[line * width..][..width]),
                &Value::Scalar(scalar) if scalar == zero || height == width => {
                    entries.extend((0..width).map(|column| if column == line { scalar } else { zero }));
                }
                _ => return Err(format!("{} does not fit among the blocks of this matrix", block.described())),
            }
        }
    }
    Ok(Value::matrix(widths.iter().sum(), entries))
}

const MOST_DETERMINANT: usize = 10;

/// By Laplace's expansion, which needs no division. Each minor of the last rows is worked out once.
fn determinant<A: Arithmetic>(entries: &[A::Scalar], size: usize, with: &A) -> A::Scalar {
    let mut minors = vec![with.constant(Expr::ONE)];
    for columns in 1usize..1 << size {
        let row = &entries[(size - columns.count_ones() as usize) * size..];
        let chosen = (0..size).filter(|column| columns >> column & 1 == 1).enumerate();
        minors.push(chosen.fold(with.constant(Expr::ZERO), |sum, (position, column)| {
            let term = with.apply(Node::Mul(row[column], minors[columns ^ 1 << column]));
            with.apply(if position % 2 == 0 { Node::Add(sum, term) } else { Node::Sub(sum, term) })
        }));
    }
    minors[minors.len() - 1]
}

fn multiply<A: Arithmetic>(a: &Value<A::Scalar>, b: &Value<A::Scalar>, with: &A) -> Outcome<A::Scalar> {
    let times = |a, b| with.apply(Node::Mul(a, b));
    let ((rows, inner), (other_inner, columns)) = (a.shape(), b.shape());
    let (rows, inner, columns) = match (a, b) {
        (&Value::Scalar(a), _) => return Ok(b.map(|b| times(a, b))),
        (_, &Value::Scalar(b)) => return Ok(a.map(|a| times(a, b))),
        _ if inner == other_inner => (rows, inner, columns),
        _ if inner == 1 && rows == other_inner => (1, rows, columns),
        _ if other_inner == 1 && columns == inner => (rows, inner, 1),
        _ => return Err(format!("{} cannot multiply {}", a.described(), b.described())),
    };
    if rows * inner * columns > MOST_PRODUCTS {
        return Err("these matrices are too large to multiply".into());
    }
    let entry = |position: usize| {
        let term =
            |k| times(a.entries()[position / columns * inner + k], b.entries()[k * columns + position % columns]);
        (1..inner).fold(term(0), |sum, k| with.apply(Node::Add(sum, term(k))))
    };
    Ok(Value::matrix(columns, (0..rows * columns).map(entry).collect()))
}

const MOST_PRODUCTS: usize = 1 << 19;

fn cross<A: Arithmetic>(a: &Value<A::Scalar>, b: &Value<A::Scalar>, with: &A) -> Outcome<A::Scalar> {
    let (a, b) = (a.entries(), b.entries());
    let minor = |i: usize, j: usize| {
        with.apply(Node::Sub(with.apply(Node::Mul(a[i], b[j])), with.apply(Node::Mul(a[j], b[i]))))
    };
    match (a.len(), b.len()) {
        (2, 2) => Ok(Value::Scalar(minor(0, 1))),
        (3, 3) => Ok(Value::matrix(1, vec![minor(1, 2), minor(2, 0), minor(0, 1)])),
        _ => Err("a cross product needs two vectors of two or of three components".into()),
    }
}

/// By Gauss and Jordan, passing over pivots that are written as zero.
fn invert<A: Arithmetic>(matrix: &Value<A::Scalar>, with: &A) -> Outcome<A::Scalar> {
    let (size, columns) = matrix.shape();
    if size != columns || size.pow(3) > MOST_PRODUCTS {
        return Err(format!("{} cannot be inverted", matrix.described()));
    }
    let [zero, one] = [Expr::ZERO, Expr::ONE].map(|number| with.constant(number));
    let extended = |(i, row): (usize, &[_])| {
        row.iter().copied().chain((0..size).map(|j| if i == j { one } else { zero })).collect::<Vec<_>>()
    };
    let mut rows: Vec<_> = matrix.entries().chunks(size).enumerate().map(extended).collect();
    for column in 0..size {
        let best = (column..size).find(|&row| rows[row][column] != zero).ok_or("this matrix has no inverse")?;
        rows.swap(column, best);
        let pivot: Vec<_> =
            rows[column].iter().map(|&entry| with.apply(Node::Div(entry, rows[column][column]))).collect();
        for row in &mut rows {
            let factor = row[column];
            for (entry, &above) in row.iter_mut().zip(&pivot) {
                *entry = with.apply(Node::Sub(*entry, with.apply(Node::Mul(factor, above))));
            }
        }
        rows[column] = pivot;
    }
    Ok(Value::matrix(size, rows.iter().flat_map(|row| &row[size..]).copied().collect()))
}
