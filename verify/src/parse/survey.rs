//! What can be told of a file's names from its tokens alone, before any is bound.

use rustc_hash::{FxHashMap, FxHashSet};

use super::data::is_datum;
use super::expression::bracket_length;
use super::identifier::{Identifier, Key, pieces, run_length, runs};
use crate::read::{Bracket, Gap, Kind, Setting, Span, Token, Written};

/// A member of a statement that is one name, and so may be getting its meaning: `x`, `x(t)`, `x^2` or `x'`.
#[derive(Clone)]
pub(super) struct Target<'a> {
    pub identifier: Identifier,
    pub run: &'a [Token],
    pub span: Span,
    /// The `q` of `M(q)`.
    pub arguments: Option<Vec<Identifier>>,
    pub squared: bool,
}

impl<'a> Target<'a> {
    pub fn of(member: &'a [Token]) -> Option<Self> {
        if let Some((run, order)) = leibniz_rate(member) {
            let target = Self::of(run).filter(|target| !target.squared)?;
            let identifier = Identifier { marks: target.identifier.marks.saturating_add(order), ..target.identifier };
            return Some(Self { identifier, span: member[0].span.to(member[member.len() - 1].span), ..target });
        }
        // Of `|v|` and of `v` the same is known.
        let bars = usize::from(member.first()?.kind.is_one_of("|"));
        let (run, mut rest) = member[bars..].split_at(run_length(&member[bars..]));
        if bars == 1 {
            rest.split_off_first().filter(|bar| bar.kind.is_one_of("|"))?;
        }
        let span = run.iter().map(|token| token.span).reduce(Span::to)?;
        let arguments = arguments(rest);
        rest = &rest[if arguments.is_some() { bracket_length(rest) } else { 0 }..];
        let power = rest.iter().map(|token| &token.kind).filter(|kind| !matches!(kind, Kind::Open(_) | Kind::Close(_)));
        let squared = power.eq([&Kind::Operator('^'), &Kind::Digit('2')]);
        let identifier = Identifier::of(run);
        ((squared || rest.is_empty()) && is_one_name(run)).then_some(Self { identifier, run, span, arguments, squared })
    }
}

/// Whether `member` has `dt`, or a denominator that opens as `dx` does.
fn divides_by_differential(member: &[Token]) -> bool {
    member.windows(3).any(|three| {
        let opens = three[0].kind.is_one_of("/") || three[0].kind == Kind::Open(Bracket::Argument);
        three[1].kind == Kind::Letter('d')
            && (three[2].kind == Kind::Letter('t') || opens && three[2].kind.starts_name() && three[2].gap == Gap::None)
    })
}

/// The `x` of `dx/dt` or of `d²x/dt²`, stacked or not, and the order.
fn leibniz_rate(member: &[Token]) -> Option<(&[Token], u8)> {
    let (top, bottom) = match member.split_first()? {
        (Token { kind: Kind::Fraction, .. }, parts) => {
            let (top, bottom) = parts.split_at(bracket_length(parts));
            (top.get(1..top.len().checked_sub(1)?)?, bottom)
        }
        _ => member.split_at(member.iter().take(32).position(|token| token.kind.is_one_of("/"))?),
    };
    let is_plain =
        |token: &&Token| !matches!(token.kind, Kind::Open(_) | Kind::Close(_)) && !token.kind.is_one_of("/^");
    let order = match bottom.iter().filter(is_plain).map(|token| &token.kind).take(4).collect::<Vec<_>>()[..] {
        [Kind::Letter('d'), Kind::Letter('t')] => 1,
        [Kind::Letter('d'), Kind::Letter('t'), Kind::Digit('2')] => 2,
        _ => return None,
    };
    let (_, rest) = top.split_first().filter(|(d, _)| d.kind == Kind::Letter('d'))?;
    let power = rest.iter().take_while(|token| order == 2 && !token.kind.starts_name()).count();
    Some((&rest[power..], order))
}

/// The names in the bracket that opens `tokens`, if it holds nothing else and none of them is an instant.
pub(super) fn arguments(tokens: &[Token]) -> Option<Vec<Identifier>> {
    let length = bracket_length(tokens);
    match tokens.first()?.kind {
        Kind::Open(Bracket::Round) => {}
        Kind::Open(Bracket::Square) if length == 3 && tokens[1].kind == Kind::Letter('t') => {}
        _ => return None,
    }
    let argument = |tokens: &[Token]| {
        let name = Target::of(tokens).filter(|target| !target.squared)?.identifier;
        (!name.text.starts_with("t_")).then_some(name)
    };
    let inner = tokens.get(1..length - 1).filter(|inner| inner.len() < 256)?;
    inner.split(|token| token.kind.is_one_of(",;")).map(argument).collect()
}

/// Whether `run` looks like one name: `x_2`, `den` and `Δθ` do, but `αl` and `m_1a_1` are products.
pub(super) fn is_one_name(run: &[Token]) -> bool {
    let stem = run.iter().take_while(|token| token.kind.starts_name()).count();
    let is_change = matches!(&run[0].kind, Kind::Word(word) if word.ends_with("elta"));
    let letters = &run[usize::from(is_change && stem > 1)..stem];
    let is_word = letters.len() == 1 || letters.iter().all(|token| matches!(token.kind, Kind::Letter(_)));
    let closed = run.iter().position(|token| matches!(token.kind, Kind::Subscript(_))).unwrap_or(run.len());
    let indexed = |three: &[Token]| {
        matches!((&three[0].kind, &three[2].kind), (Kind::Digit(_), Kind::Digit(_) | Kind::Underscore))
            && three[1].kind.starts_name()
            && three[1].gap == Gap::None
    };
    is_word && !run[closed..].iter().any(|token| token.kind.starts_name()) && !run.windows(3).any(indexed)
}

/// Whether `tokens` write out a matrix or a list.
pub(super) fn has_matrix(tokens: &[Token]) -> bool {
    let is_list = matches!(tokens.first(), Some(Token { kind: Kind::Open(_), .. }))
        && tokens[..bracket_length(tokens)].iter().any(|token| token.kind.is_one_of(",;"));
    is_list || tokens.iter().any(|token| token.kind == Kind::Open(Bracket::Matrix))
}

#[derive(Default)]
pub(super) struct Survey<'a> {
    /// For each statement, its head if that is one name with no dots.
    pub heads: Vec<Option<Target<'a>>>,
    /// The names that some statement equates to more than a number.
    pub equated: FxHashSet<Key>,
    /// The names, by label, that stand inside some formula, and whether with dots.
    pub used: FxHashSet<(String, bool)>,
    /// Every name by its label, with the last statement that holds it.
    pub names: FxHashMap<String, (Identifier, usize)>,
    /// The names that have dots somewhere, or show that they depend on time.
    pub varying: FxHashSet<String>,
    /// The names that are written somewhere in ordinary type.
    pub unstyled: FxHashSet<String>,
    /// Whether the model has a name `d`, which is then a factor wherever no derivative is written.
    has_own_d: bool,
}

impl<'a> Survey<'a> {
    pub fn new(statements: &'a [Written], has_own_d: bool) -> Self {
        let mut survey = Self { has_own_d, ..Self::default() };
        for written in statements {
            let head = written.head.as_deref().and_then(Target::of).filter(|head| !head.identifier.is_rate());
            // "For γ = ω" picks a case, and leaves γ to be defined elsewhere.
            let is_case = written.context.setting == Setting::Inline
                && written.members().all(|it| Target::of(it).is_some_and(|name| !name.identifier.is_rate()));
            survey
                .equated
                .extend(head.iter().filter(|_| !is_datum(written) && !is_case).map(|head| head.identifier.key()));
            survey.heads.push(head);
            written.members().for_each(|member| survey.add_member(member));
        }
        survey
    }

    pub fn is_definition(&self, index: usize) -> bool {
        self.heads[index].is_some()
    }

    fn add_member(&mut self, member: &[Token]) {
        let is_formula = Target::of(member).is_none();
        let (mut after_d, may_differentiate) = (false, !self.has_own_d || divides_by_differential(member));
        for (run, rest) in runs(member) {
            let of_time = arguments(rest).is_some_and(|list| matches!(&list[..], [only] if only.text == "t"));
            let is_differential = may_differentiate && (after_d || run[0].kind == Kind::Letter('d'));
            after_d = matches!(run, [only] if only.kind == Kind::Letter('d'));
            for piece in pieces(run, true).chain(pieces(run, false)).chain([run]) {
                let name = Identifier::of(piece);
                let (base, marks) = name.undotted();
                if marks > 0 || of_time || is_differential && name.text != "d" {
                    self.varying.insert(base.label());
                }
                if base.style.is_none() {
                    self.unstyled.insert(base.label());
                }
                if is_formula {
                    self.used.insert((base.label(), marks > 0));
                    self.used.extend(is_differential.then(|| (base.label(), true)));
                }
                self.names.insert(base.label(), (base, self.heads.len() - 1));
            }
        }
    }
}
