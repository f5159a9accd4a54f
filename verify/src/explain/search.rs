//! Finds the smallest edit that mends a wrong relation. Candidates are screened in `f64`, and the judge confirms.

use qddot_algebra::{Expr, Function};
use rustc_hash::FxHashSet;

use super::edits::{Edit, Editor, Position};
use super::missing::missing_terms;
use super::screen::{Screen, Site};
use super::subject::{is_equation_of_motion, is_subject, speaks_of_a_name};
use crate::judge::{Judge, Judged, Standing, differences};
use crate::read::Relation;
use crate::syntax::{Form, Id, Link, Names};
use crate::{Basis, Slip};

/// An edit that costs no more than this ends the search.
const CONVINCING: u32 = 14;
/// How many of one stage's candidates go before the judge.
const MOST_CONFIRMED: usize = 8;
/// The most names and brackets that a missing factor is looked for among.
const MOST_PIECES: usize = 80;

/// Edits that mend a relation together.
#[derive(Clone)]
pub(super) struct Mend {
    pub edits: Vec<Edit>,
    pub cost: u32,
    /// An edit to a definition that would serve as well as these.
    pub rival: Option<Edit>,
}

impl Mend {
    pub fn changes(&self) -> Vec<(Id, Id)> {
        self.edits.iter().map(|edit| (edit.site, edit.new)).collect()
    }
}

pub(super) struct Search<'a, 'w, 'm> {
    pub editor: &'a mut Editor<'w, 'm>,
    pub screen: Screen<'a, 'm>,
    pub judge: &'a Judge<'m>,
    pub work: &'a [Judged],
    /// What a term may lack as a factor, with values.
    pieces: Vec<(Id, f64)>,
    /// The likely edits that did not mend it alone, each with the change that it makes to the screen's number.
    near: Vec<(f64, Edit)>,
    best: Option<Mend>,
}

impl<'a, 'w, 'm> Search<'a, 'w, 'm> {
    pub fn new(
        editor: &'a mut Editor<'w, 'm>,
        screen: Screen<'a, 'm>,
        judge: &'a Judge<'m>,
        work: &'a [Judged],
    ) -> Self {
        Self { editor, screen, judge, work, pieces: Vec::new(), near: Vec::new(), best: None }
    }

    pub fn run(mut self) -> Option<Mend> {
        self.search();
        let best = self.best.take()?;
        Some(Mend { rival: self.rival(&best), ..best })
    }

    /// A wrong term that has a defined name for a factor may have the slip from there, if no other line says not.
    fn rival(&mut self, best: &Mend) -> Option<Edit> {
        let &[Edit { site, slip: slip @ (Slip::Sign | Slip::Factor | Slip::Extra), .. }] = &best.edits[..] else {
            return None;
        };
        let syntax = &*self.editor.syntax;
        let body = |id| if let Form::Definition { body, .. } = *syntax.form(id) { Some(body) } else { None };
        let mut sites = syntax.reach(syntax.reach([site], false).into_iter().filter_map(body), false);
        sites.retain(|&id| body(id).is_none() && !syntax.span(id).range().is_empty());
        let hits = sites.into_iter().flat_map(|id| self.hits_at(id, true)).filter(|edit| edit.slip == slip);
        let hits = hits.map(|edit| vec![edit]).collect();
        self.confirm(hits);
        Some(self.best.take()?.edits[0])
    }

    fn search(&mut self) {
        let (syntax, link) = (&*self.editor.syntax, self.screen.link);
        let is_written = |id: &Id| {
            !matches!(syntax.form(*id), Form::Known { .. } | Form::Definition { .. })
                && !syntax.span(*id).range().is_empty()
        };
        let own: Vec<_> = syntax.reach(link.sides(), false).into_iter().filter(is_written).collect();
        let mut defined: Vec<_> = syntax.reach(link.sides(), true).into_iter().rev().filter(is_written).collect();
        defined.retain(|id| own.binary_search(id).is_err());
        self.gather_pieces(&own);
        // A definition that other wrong lines use too may explain them all at once.
        let is_shared = self.work.iter().take(400).any(|other| {
            matches!(other.standing, Standing::Wrong(wrong) if wrong.right != link.right
                && !defined.is_empty() && self.editor.syntax.reach(wrong.sides(), true).iter().any(|id| defined.binary_search_by(|site| id.cmp(site)).is_ok()))
        });
        for (sites, likely) in [(&own, true), (&defined, true), (&own, false), (&defined, false)] {
            let hits = sites.iter().flat_map(|&id| self.hits_at(id, likely)).map(|edit| vec![edit]).collect();
            self.confirm(hits);
            if self.cost() <= CONVINCING && !(is_shared && sites == &own && likely) {
                return;
            }
        }
        if self.cost() > 19 {
            let hits = missing_terms(self.editor, &self.screen, self.judge, &[own, defined].concat());
            self.confirm(hits.into_iter().map(|edit| vec![edit]).collect());
        }
        if self.cost() > 20 {
            let pairs = self.pairs();
            self.confirm(pairs);
        }
    }

    fn cost(&self) -> u32 {
        self.best.as_ref().map_or(u32::MAX, |best| best.cost)
    }

    fn gather_pieces(&mut self, own: &[Id]) {
        let editor = &mut *self.editor;
        let brackets: Vec<_> = own
            .iter()
            .copied()
            .filter(|&id| matches!(editor.syntax.form(id), Form::Sum(terms) if terms.len() <= 3))
            .collect();
        let mut pieces = Vec::new();
        for name in editor.names() {
            pieces.extend([editor.used(name, 0), editor.used(name, 1)].into_iter().flatten());
        }
        for angle in editor.angles.clone() {
            pieces.extend(
                [Function::Sin, Function::Cos]
                    .into_iter()
                    .filter_map(|function| editor.syntax.make(Form::Call(function, angle))),
            );
        }
        let mut seen = FxHashSet::default();
        let valued =
            |id| Some((id, self.screen.point().value(editor.syntax.scalar(id).filter(|&value| seen.insert(value))?)));
        self.pieces =
            pieces.into_iter().take(MOST_PIECES).chain(brackets.into_iter().take(20)).filter_map(valued).collect();
    }

    fn position(&self, id: Id) -> Position {
        match self.screen.parents(id).first().map(|&parent| self.editor.syntax.form(parent)) {
            None | Some(Form::Sum(_) | Form::Matrix { .. } | Form::Definition { .. } | Form::Call(..)) => {
                Position::Term
            }
            Some(Form::Product(_) | Form::Quotient(..)) => Position::Factor,
            Some(&Form::Power(_, exponent)) if exponent == id => Position::Exponent,
            Some(_) => Position::Other,
        }
    }

    /// The edits at `id` that pass the screen.
    fn hits_at(&mut self, id: Id, likely: bool) -> Vec<Edit> {
        if self.screen.is_spent() {
            return Vec::new();
        }
        let (site, position) = (self.screen.site(self.editor.syntax, id), self.position(id));
        let mut edits = if likely { self.editor.likely(id, position) } else { self.editor.unlikely(id, position) };
        if likely {
            edits.extend(self.solved(&site, position));
        }
        let (syntax, surcharge) = (&*self.editor.syntax, self.surcharge(&site));
        let is_defined_term = position == Position::Term
            && matches!(syntax.form(id), Form::Use { marks: 0, .. })
            && syntax.role(id).is_none();
        let in_sum = self.screen.parents(id).iter().any(|&parent| matches!(syntax.form(parent), Form::Sum(_)));
        let is_argument = self.screen.parents(id).iter().any(|&parent| matches!(syntax.form(parent), Form::Call(..)));
        edits.retain(|edit| !is_argument || edit.slip != Slip::Extra);
        edits.retain_mut(|edit| {
            edit.cost += surcharge;
            // In `T = T1 + T2`, a factor was lost where `T1` was defined.
            edit.cost += if is_defined_term && edit.slip == Slip::Factor { 6 } else { 0 };
            let number = self.screen.with(syntax, &site, syntax.value(edit.new));
            // Two edits that each take out everything would mend any line.
            let empties = edit.slip == Slip::Extra && !in_sum;
            if edit.cost <= CONVINCING && number.is_finite() && !empties {
                self.near.push((number - self.screen.unedited, *edit));
            }
            self.screen.passes(number)
        });
        edits
    }

    /// The edits that multiply `site` by just the factor that it needs.
    fn solved(&mut self, site: &Site, position: Position) -> Vec<Edit> {
        let (syntax, graph) = (&*self.editor.syntax, self.editor.syntax.graph());
        let is_number = matches!(syntax.form(site.id), Form::Number { .. });
        if position != Position::Term && !is_number {
            return Vec::new();
        }
        let at = |change: &dyn Fn(Expr) -> Expr| self.screen.with(syntax, site, &syntax.value(site.id).map(change));
        let (at_zero, negated) = (at(&|_| Expr::ZERO), at(&|entry| graph.expr(-entry)));
        let of_denominator =
            || Some(-0.5 * (self.screen.unedited - negated) / (0.5 * (self.screen.unedited + negated)));
        let Some(factor) = (if at_zero.is_finite() { self.screen.factor(at_zero, negated) } else { of_denominator() })
        else {
            return Vec::new();
        };
        let mut edits = self.editor.renumbered(site.id, factor, self.judge.allows_rounding(self.screen.link));
        if position == Position::Term {
            self.screen.spend(self.pieces.len().pow(2) / 8);
            // A definition cannot be mended with the name that it defines.
            let is_apart =
                |&(id, _): &(Id, f64)| !self.editor.syntax.form(id).operands().any(|name| site.above.contains(&name));
            let pieces: Vec<_> = self.pieces.iter().copied().filter(is_apart).collect();
            edits.extend(self.editor.scaled(site.id, factor, &pieces));
        }
        edits
    }

    /// People get the working wrong, and seldom what the line is about or how it starts.
    fn surcharge(&self, site: &Site) -> u32 {
        let (syntax, link) = (&*self.editor.syntax, self.screen.link);
        let is_under = |side: Id| site.id == side || site.above.contains(&side);
        let is_argument = self.screen.parents(site.id).iter().any(|&id| matches!(syntax.form(id), Form::Call(..)));
        let in_argument = if is_argument { 2 } else { 0 };
        if site.above.iter().any(|&id| matches!(syntax.form(id), Form::Definition { .. })) {
            return 2 + in_argument;
        }
        let leads = |id: Id| id == site.id || matches!(syntax.form(id), Form::Sum(terms) if terms[0] == site.id);
        let is_expanded = link.relation == Relation::Approximate && matches!(syntax.form(link.left), Form::Call(..));
        match link.sides().map(|side| is_under(side) && (is_subject(syntax, side) || is_expanded && side == link.left))
        {
            [true, _] => 15,
            [_, true] if !is_subject(syntax, link.left) => 5,
            _ if leads(link.left) && !matches!(syntax.form(site.id), Form::Negative(_)) => 2,
            _ => in_argument,
        }
    }

    /// Two likely edits whose effects add up to a mend.
    fn pairs(&mut self) -> Vec<Vec<Edit>> {
        self.near.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (near, tolerance) = (&self.near, 1e-9 * self.screen.unedited.abs());
        let partners = |&(change, first): &(f64, Edit)| {
            let wanted = -self.screen.unedited - change;
            let from = near.partition_point(|&(other, _)| other < wanted - tolerance);
            let matching = near[from..].iter().take(20).take_while(move |&&(other, _)| other <= wanted + tolerance);
            matching.filter(move |(_, second)| first.site < second.site).map(move |&(_, second)| vec![first, second])
        };
        let apart =
            |pair: &Vec<Edit>| !self.screen.site(self.editor.syntax, pair[0].site).above.contains(&pair[1].site);
        near.iter().flat_map(partners).take(200).filter(apart).collect()
    }

    fn confirm(&mut self, hits: Vec<Vec<Edit>>) {
        let priced = |edits: Vec<Edit>| Mend {
            cost: edits.iter().map(|edit| edit.cost + 4).sum::<u32>() - 4,
            edits,
            rival: None,
        };
        let mut mends: Vec<_> = hits.into_iter().map(priced).collect();
        mends.sort_by_key(|mend| mend.cost);
        for mut mend in mends.into_iter().take(if self.judge.allows_rounding(self.screen.link) {
            4 * MOST_CONFIRMED
        } else {
            MOST_CONFIRMED
        }) {
            if mend.cost >= self.cost().saturating_add(12) {
                break;
            }
            let Some(adjustment) = self.adjustment(&mend) else { continue };
            mend.cost = mend.cost.saturating_add_signed(adjustment);
            if mend.cost < self.cost() && self.judge.holds(self.editor.syntax, self.screen.link, &mend.changes()) {
                self.best = Some(mend);
            }
        }
    }

    /// What the mended line and the other lines say for or against `mend`. `None` rules it out.
    fn adjustment(&self, mend: &Mend) -> Option<i32> {
        let (syntax, link, changes) = (&*self.editor.syntax, self.screen.link, mend.changes());
        let (oracle, sides) = (&self.judge.oracle, syntax.sides(link, &changes)?);
        let [left, right] = link.sides().map(|side| syntax.print(side, &changes, Names::Kept));
        let point = oracle.points(Basis::Identity, &[]).last()?;
        let residuals = differences(syntax.graph(), &sides);
        let is_identity = residuals.iter().all(|&residual| point.estimate(residual).may_be_zero());
        // An equation of motion is not mended by making it say nothing.
        if left.is_some() && left == right || is_identity && is_equation_of_motion(syntax, self.judge, link) {
            return None;
        }
        // Once its name is edited, a side is no energy, and no longer has a free zero.
        if mend.edits.iter().any(|edit| link.sides().contains(&edit.site) && syntax.is_relative_energy(edit.site)) {
            return None;
        }
        // Lowering the order of a series makes it true, but only by saying less.
        let order = (link.relation == Relation::Approximate).then(|| self.judge.order(&sides));
        let says_less = order.is_some() && order < syntax.sides(link, &[]).map(|written| self.judge.order(&written));
        if says_less && order == Some(0) && syntax.named_energy(link).is_some() {
            return None;
        }
        let is_unscaled = |&residual: &Expr| {
            oracle
                .equations
                .iter()
                .any(|&equation| (point.value(residual).abs() / point.value(equation).abs() - 1.0).abs() < 1e-9)
        };
        let natural = is_identity && speaks_of_a_name(syntax, link) || residuals.iter().all(is_unscaled);
        let leaves_zero = mend.edits.iter().any(|edit| {
            edit.slip == Slip::Extra
                && (edit.site == link.left
                    || edit.site == link.right && syntax.differentiates_built_in(link.left) && !is_identity)
        });
        let cancels = mend.edits.iter().any(|edit| self.cancels_bracket(edit));
        Some(
            self.on_other_lines(mend)? - 3 * i32::from(natural && !leaves_zero)
                + 8 * i32::from(leaves_zero || cancels || says_less),
        )
    }

    /// Whether `edit` turns `x2 - x1` into `x1 - x1`, which only takes a term out by stealth.
    fn cancels_bracket(&self, edit: &Edit) -> bool {
        let (syntax, link) = (&*self.editor.syntax, self.screen.link);
        let above = self.screen.site(syntax, edit.site).above;
        let is_bracket = |id: &&Id| matches!(syntax.form(**id), Form::Sum(_)) && !link.sides().contains(id);
        let after =
            |&sum: &Id| syntax.sides(Link { left: sum, right: sum, ..link }, &[(edit.site, edit.new)])?[0].scalar();
        above
            .iter()
            .find(is_bracket)
            .and_then(after)
            .is_some_and(|sum| !self.judge.oracle.refutes(sum, Basis::Identity))
    }

    /// An edit to a definition must break no line that is right, and gains by each other wrong one that it mends.
    fn on_other_lines(&self, mend: &Mend) -> Option<i32> {
        let (syntax, own, changes) = (&*self.editor.syntax, self.screen.link, mend.changes());
        if changes.iter().all(|(site, _)| syntax.reach(own.sides(), false).contains(site))
            && self
                .work
                .iter()
                .all(|other| other.statement.links.iter().all(|link| link.left != own.left || link.right == own.right))
        {
            return Some(0);
        }
        let is_touched = |link: &Link| {
            link.right != own.right
                && syntax.reach(link.sides(), true).iter().any(|id| changes.iter().any(|(site, _)| site == id))
        };
        let holds = |link| self.judge.holds(syntax, link, &changes);
        let mut gain = 0;
        for other in self.work.iter().take(400) {
            match other.standing {
                Standing::Correct(_) if !other.statement.links.iter().copied().filter(is_touched).all(holds) => {
                    return None;
                }
                Standing::Wrong(link) if gain > -12 && is_touched(&link) && holds(link) => gain -= 6,
                _ => {}
            }
        }
        Some(gain)
    }
}
