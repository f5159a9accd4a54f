//! What the four languages have in common: assignments, formulas, branches, loops and functions.

use std::rc::Rc;

use crate::read::{Fault, Span};

pub(super) type Name = Rc<str>;
pub(super) type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub(super) struct Expression {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    /// `*`, which each language applies to matrices in its own way.
    Times,
    MatrixTimes,
    EntryTimes,
    Divide,
    EntryDivide,
    FloorDivide,
    /// `A \ b`.
    Solve,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Number(Name),
    Text(Name),
    Name(Name),
    Member(Box<Expression>, Name),
    /// In MATLAB this is also how an array is indexed.
    Call(Box<Expression>, Vec<Expression>),
    /// An argument that is passed by its name.
    Keyword(Name, Box<Expression>),
    Index(Box<Expression>, Vec<Expression>),
    /// Its start, end and step.
    Range([Option<Box<Expression>>; 3]),
    /// A list, a tuple or an initializer.
    List(Vec<Expression>),
    /// MATLAB's brackets, and macros like them.
    Rows(Vec<Vec<Expression>>),
    /// A dictionary or a structure.
    Record(Vec<(Name, Expression)>),
    /// A subtracted term is `Negative`, with the sign in its span.
    Sum(Vec<Expression>),
    Negative(Box<Expression>),
    Product(Box<Expression>, Vec<(Operator, Expression)>),
    Power(Box<Expression>, Box<Expression>),
    /// MATLAB's `.^`.
    EntryPower(Box<Expression>, Box<Expression>),
    Transpose(Box<Expression>),
    Equal(Box<Expression>, Box<Expression>),
    Not(Box<Expression>),
    /// A test with `<` or `>` in it.
    Inequality,
    /// The condition, and the values if it holds and if it does not.
    Choice(Box<[Expression; 3]>),
    Lambda(Rc<Function>),
    Block(Block),
    /// Anything else, with the reason why it is no formula.
    Other(Rc<Fault>),
}

#[derive(Clone, Debug)]
pub(super) struct Function {
    pub name: Name,
    /// The class or type whose method it is.
    pub owner: Option<Name>,
    /// Each with its default.
    pub parameters: Vec<(Expression, Option<Expression>)>,
    /// The variables that MATLAB returns.
    pub results: Vec<Expression>,
    pub body: Block,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(super) enum Statement {
    /// Several targets get the same value. `x += a` is kept as `x = x + a`.
    Assign {
        targets: Vec<Expression>,
        value: Expression,
        span: Span,
    },
    /// A name with no value yet. `is_matrix` says how Eigen's `<<` fills it.
    Declare {
        name: Name,
        is_matrix: bool,
    },
    /// `M << a, b, c, d`.
    Fill {
        target: Expression,
        entries: Vec<Expression>,
        span: Span,
    },
    Evaluate(Expression),
    Return(Expression),
    /// The last arm may have no condition.
    Branch(Vec<(Option<Expression>, Block)>),
    /// A `for` loop has its variable, and what that runs over.
    Loop(Option<(Expression, Expression)>, Block),
    Function(Rc<Function>),
    Class(Name, Block),
}

impl Expression {
    pub fn other(span: Span, reason: impl Into<String>) -> Self {
        Self { kind: Kind::Other(Rc::new(Fault::new(span, reason))), span }
    }

    /// Whether it may be copied. Copies of copies would grow without bound.
    pub fn is_short(&self) -> bool {
        self.span.range().len() <= 160
    }

    pub fn name(&self) -> Option<&Name> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name().is_some_and(|own| &**own == name)
    }

    /// `p.link.m`, for a name with its fields. `p['m']` counts as `p.m`.
    pub fn path(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some(name.to_string()),
            Kind::Member(base, field) => Some(format!("{}.{field}", base.path()?)),
            _ => None,
        }
    }
}

impl Statement {
    pub fn assign(target: Expression, value: Expression) -> Self {
        Self::Assign { span: target.span.to(value.span), targets: vec![target], value }
    }
}

/// Calls `visit` on each statement of `block`, and of the blocks and functions in it.
pub(super) fn walk<'a>(block: &'a [Statement], visit: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        visit(statement);
        match statement {
            Statement::Branch(arms) => arms.iter().for_each(|(_, arm)| walk(arm, visit)),
            Statement::Loop(_, body) | Statement::Class(_, body) => walk(body, visit),
            Statement::Function(function) => walk(&function.body, visit),
            _ => {}
        }
    }
}
