//! Slips in the statements that have passed so far: those that show under a reading, and those that follow from one.

use super::carried::Tracer;
use super::edits::{Edit, Wording};
use super::missing::ONE_TERM;
use super::search::Mend;
use super::{Explainer, FEWEST_NAMES, MOST_EXPLAINED, PLAIN_SLIP};
use crate::judge::{Evidence, Finding, Judge, Judged, Premise, Reading, Standing};
use crate::parse::Scope;
use crate::syntax::{Changes, Energy, Id, Link, Role, Syntax};
use crate::{Basis, Slip};

/// Within how many statements a wrong result shows that the work has gone astray.
const MOST_APART: usize = 40;

/// Calls wrong each statement that has a reading with evidence of a slip, and each that rests on such a definition.
pub(super) fn uncover<'m>(syntax: &mut Syntax<'m>, scope: &Scope, judge: &Judge<'m>, work: &mut [Judged]) {
    let is_open = |judged: &Judged| {
        judged.is_explained && !judged.readings.is_empty() && !matches!(judged.standing, Standing::Wrong(_))
    };
    let open: Vec<_> = (0..work.len()).filter(|&index| is_open(&work[index])).take(MOST_EXPLAINED).collect();
    // The names that are at fault, each with the index of its definition and with what it should be.
    let mut faults: Vec<_> = (0..work.len()).filter_map(|index| compared(syntax, work, index)).collect();
    let mut slipped = Vec::new();
    if !open.is_empty() {
        let mut explainer = Explainer::new(syntax, scope, judge, work);
        for index in open {
            let truths: Vec<_> = faults.iter().map(|&(_, change)| change).collect();
            let Some(reading) = explainer.slipped_reading(index, &truths) else { continue };
            faults.extend(work[index].statement.defines.zip(reading.meaning).map(|change| (index, change)));
            slipped.push((index, reading));
        }
    }
    for (index, reading) in slipped {
        reading.assume(judge);
        let name = work[index].statement.defines.filter(|_| reading.meaning.is_some());
        let checks = |judged: &Judged| {
            judged.standing.wrong_link().zip(name).is_some_and(|(link, name)| uses(syntax, link, name))
        };
        let is_checked = work.iter().any(checks);
        work[index].standing = if is_checked { Standing::Suspect(reading.link) } else { Standing::Wrong(reading.link) };
        work[index].caveat = None;
    }
    carry(syntax, judge, work, &faults);
}

fn is_of_one_stroke(slip: Slip) -> bool {
    matches!(slip, Slip::Sign | Slip::Function | Slip::Dot | Slip::Power | Slip::Index)
}

fn uses(syntax: &Syntax, link: Link, name: Id) -> bool {
    syntax.reach(link.sides(), true).contains(&name)
}

/// The scalar that the statement at `index` defines, with the model's quantity from which it was found to differ.
fn compared(syntax: &Syntax, work: &[Judged], index: usize) -> Option<(usize, (Id, Id))> {
    let (Standing::Wrong(link) | Standing::Suspect(link)) = work[index].standing else { return None };
    let name = work[index].statement.defines.filter(|&name| syntax.scalar(name).is_some())?;
    syntax.form(name).operands().eq([link.right]).then_some((index, (name, link.left)))
}

/// A line that holds only because a name is wrongly defined states a wrong value too, such as the velocity that it
/// faithfully gets from a wrong position.
fn carry(syntax: &mut Syntax, judge: &Judge, work: &mut [Judged], faults: &[(usize, (Id, Id))]) {
    for index in (0..work.len()).filter(|_| !faults.is_empty()) {
        let Standing::Correct(holdings) = &work[index].standing else { continue };
        let links = work[index].statement.links.iter().zip(holdings);
        let identities: Vec<_> = links.filter(|(_, it)| it.basis == Basis::Identity).map(|(&link, _)| link).collect();
        for link in identities.into_iter().filter(|&link| judge.premise(link).is_none()) {
            let Some(&(source, _)) = faults.iter().find(|&&(_, (name, _))| uses(syntax, link, name)) else { continue };
            let Some(meant) = syntax.rebuilt(link, &Vec::from_iter(faults.iter().map(|it| it.1))) else { continue };
            if matches!(judge.judge(syntax, meant, &[]), Finding::Fails) {
                (work[index].standing, work[index].rests_on) = (Standing::Wrong(meant), Some(source));
                break;
            }
        }
    }
}

impl Reading {
    fn assume(&self, judge: &Judge) {
        let names = judge.premise(self.link).map(|premise| premise.names.clone()).unwrap_or_default();
        judge.assume(self.link, Premise { names, words: self.words.clone(), ..Premise::default() });
    }
}

impl Explainer<'_, '_> {
    /// The reading of the statement at `index` that best shows a slip of its own, and not one of those in `truths`.
    fn slipped_reading(&mut self, index: usize, truths: &Changes) -> Option<Reading> {
        let (judge, readings) = (self.judge, &self.work[index].readings);
        let holds = |it: &Reading| judge.holds(self.editor.syntax, it.link, truths);
        if readings.iter().any(|reading| reading.meaning.is_some() && holds(reading)) {
            return None;
        }
        let mut best = None;
        for reading in readings {
            reading.assume(judge);
            let (link, is_astray) = (reading.link, self.is_astray(index, reading.evidence));
            let mend = self.mend(link).filter(|mend| match reading.evidence {
                _ if mend.edits.iter().any(|edit| self.uses_name_defined_at(edit.new, index)) => false,
                Evidence::Plain => self.is_plain(link, mend),
                Evidence::OfPoint if !is_astray => mend.edits.iter().all(|&edit| self.moves_no_point(edit)),
                // With a term or a name less, it would only be another point or part.
                _ => {
                    mend.edits.iter().all(|it| ![Slip::Extra, Slip::Name].contains(&it.slip))
                        && self.is_slight(link, mend)
                }
            });
            let needs_no_mend = match reading.evidence {
                Evidence::None => true,
                Evidence::OfShare(_) if is_astray => true,
                Evidence::OfShare(_) | Evidence::OfPoint => {
                    reading.meaning.is_some() && self.mismatches_dimensions(Link { left: link.right, ..link })
                }
                Evidence::Plain => {
                    Tracer { syntax: self.editor.syntax, judge }.source(link, &self.work[..index]).is_some()
                }
            };
            let cost = mend.map(|mend| mend.cost).or(needs_no_mend.then_some(u32::MAX));
            if let Some(cost) = cost.filter(|&cost| best.is_none_or(|(least, _)| cost < least)) {
                best = Some((cost, reading));
            }
        }
        best.map(|(_, reading)| reading.clone())
    }

    fn uses_name_defined_at(&self, id: Id, index: usize) -> bool {
        self.work[index].statement.defines.is_some_and(|name| self.editor.syntax.reach([id], true).contains(&name))
    }

    /// Whether the energy or equation of motion that follows the statement at `index` is wrong, or else the last before.
    fn is_astray(&self, index: usize, evidence: Evidence) -> bool {
        let bears = |energy| match (evidence, energy) {
            (Evidence::OfShare(own), Energy::Kinetic | Energy::Potential) => own == energy || own == Energy::Total,
            _ => true,
        };
        let (later, earlier) = (self.work[index + 1..].iter(), self.work[..index].iter().rev());
        self.is_result_wrong(later, bears).or_else(|| self.is_result_wrong(earlier, bears)) == Some(true)
    }

    /// Whether the first of `work` that writes out an equation of motion, or an energy that `bears` on it, is wrong.
    pub(super) fn is_result_wrong<'w>(
        &self,
        work: impl Iterator<Item = &'w Judged>,
        bears: impl Fn(Energy) -> bool,
    ) -> Option<bool> {
        let syntax = &*self.editor.syntax;
        let is_result = |link: &Link| {
            let roles: Vec<_> = syntax.reach(link.sides(), true).into_iter().filter_map(|id| syntax.role(id)).collect();
            let is_telling = |&(role, marks): &(Role, u8)| match role {
                Role::Energy(energy) => bears(energy),
                role => role == Role::Coordinate && marks == 2,
            };
            roles.iter().any(|&(role, _)| role == Role::Coordinate) && roles.iter().any(is_telling)
        };
        let verdict = |judged: &Judged| match &judged.standing {
            Standing::Correct(_) => judged.statement.links.iter().any(is_result).then_some(false),
            Standing::Wrong(link) => (judged.otherwise.is_none() && is_result(link)).then_some(true),
            _ => None,
        };
        work.take(MOST_APART).find_map(verdict)
    }

    /// Whether `edit` undoes a slip, where others would only trade the writer's point for one of the model's.
    fn moves_no_point(&self, edit: Edit) -> bool {
        match (edit.slip, edit.wording) {
            (Slip::Missing, _) => edit.cost <= ONE_TERM,
            (Slip::Factor, Wording::Multiply(by)) => self.name_count([by]) == 1,
            (slip, _) => is_of_one_stroke(slip),
        }
    }

    /// Whether `mend` undoes one or two slips of the pen, in a formula that is too long for that to be chance.
    pub(super) fn is_plain(&self, link: Link, mend: &Mend) -> bool {
        let is_of_the_pen = |edit: &Edit| match edit.slip {
            Slip::Factor => edit.cost <= PLAIN_SLIP + 2 && !matches!(edit.wording, Wording::Remove),
            Slip::Missing => self.name_count(link.sides()) >= 3 * FEWEST_NAMES && self.is_slight(link, mend),
            slip => is_of_one_stroke(slip),
        };
        mend.edits.iter().all(is_of_the_pen) && self.name_count(link.sides()) >= FEWEST_NAMES * mend.edits.len()
    }
}
