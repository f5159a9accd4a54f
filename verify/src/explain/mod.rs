//! What a tutor would say of each line: the edit that mends it, where the slip came from, and a state that shows it.

mod carried;
mod convention;
mod dimension;
mod edits;
mod evidence;
mod hidden;
mod missing;
mod notes;
mod screen;
mod search;
mod subject;
mod weigh;
mod wording;

use std::cell::Cell;

use qddot_algebra::{Expr, Function, Symbol};
use rustc_hash::FxHashSet;

use crate::judge::{Judge, Judged, Meaning, Sides, Standing};
use crate::parse::Scope;
use crate::read::{Relation, Span};
use crate::syntax::{Form, Id, Link, Names, Role, Syntax};
use crate::{Basis, Counterexample, Slip};
use dimension::Dimensions;
use edits::{Edit, Editor, Wording};
use search::Mend;
use wording::words;

/// The work that the searches for edits may take, in operations: for a file, and for one line of it.
const SEARCH_BUDGET: usize = 150_000_000;
const LINE_BUDGET: usize = 25_000_000;
/// An edit that costs no more than this is likelier than a truth in some narrower sense.
const PLAIN_SLIP: u32 = 12;
/// A relation with fewer names than this is a small edit away from some identity, whatever it says.
const FEWEST_NAMES: usize = 4;
/// How many wrong lines get more than a counterexample.
const MOST_EXPLAINED: usize = 100;
/// How many edits to definitions are tried on the other wrong lines.
const MOST_SHARED: usize = 8;
/// How many of the writer's latest names, and how many angles, an edit may bring in.
const MOST_OFFERED: usize = 24;

#[derive(Default)]
pub(crate) struct Explanation {
    pub headline: String,
    pub remarks: Vec<String>,
    pub marks: Vec<(Span, String)>,
    pub slip: Option<Slip>,
    pub correction: Option<String>,
    pub mended: Option<String>,
    pub counterexample: Option<Counterexample>,
    pub carried_from: Option<usize>,
    pub definition_line: Option<usize>,
    pub convention: Option<String>,
    pub notes: Vec<String>,
}

impl Explanation {
    /// Says that the line only follows from `definition`, which is at fault.
    fn rest_on(&mut self, definition: &Judged) {
        let line = definition.line;
        if let Standing::Wrong(_) = definition.standing {
            self.carried_from = Some(line);
            self.say(format!("it only carries forward the slip of line {line}"));
        } else {
            self.definition_line = Some(line);
            self.say(format!("it follows from the definition on line {line}, which differs from the model's"));
        }
    }

    /// The first thing said is the headline.
    fn say(&mut self, sentence: String) {
        if self.headline.is_empty() { self.headline = sentence } else { self.remarks.push(sentence) }
    }
}

/// Settles by the evidence the statements that fail, and then those that have passed.
pub(crate) fn weigh<'m>(syntax: &mut Syntax<'m>, scope: &Scope, judge: &Judge<'m>, work: &mut [Judged]) {
    weigh::clear(syntax, scope, judge, work);
    hidden::uncover(syntax, scope, judge, work);
}

pub(crate) struct Explainer<'a, 'm> {
    editor: Editor<'a, 'm>,
    scope: &'a Scope,
    judge: &'a Judge<'m>,
    work: &'a [Judged],
    /// Those of `work` that a wrong line may be blamed on: definitions that differ, and lines that fix a name.
    sources: Vec<&'a Judged>,
    budget: Cell<usize>,
    dimensions: Option<Dimensions<'m>>,
}

impl<'a, 'm> Explainer<'a, 'm> {
    pub fn new(syntax: &'a mut Syntax<'m>, scope: &'a Scope, judge: &'a Judge<'m>, work: &'a [Judged]) -> Self {
        let wrong = work.iter().filter_map(|judged| judged.standing.wrong_link()).map(|link| link.sides());
        let all = work.iter().flat_map(|judged| &judged.statement.links).map(|link| link.sides());
        let nodes = [syntax.reach(wrong.flatten(), true), syntax.reach(all.flatten(), false)].concat();
        let is_any_wrong = work.iter().any(|judged| matches!(judged.standing, Standing::Wrong(_)));
        let mut seen = FxHashSet::default();
        let angle = |&id: &Id| {
            if let Form::Call(Function::Sin | Function::Cos, angle) = *syntax.form(id) { Some(angle) } else { None }
        };
        let mut angles: Vec<_> = nodes.iter().filter_map(angle).collect();
        let graph = syntax.graph();
        for angle in judge.oracle.angles().into_iter().take(MOST_OFFERED).filter(|_| is_any_wrong) {
            angles.extend(graph.formula(angle).and_then(|angle| syntax.adopt(&angle)));
        }
        angles.retain(|&angle| seen.insert(syntax.scalar(angle)));
        angles.truncate(MOST_OFFERED);
        let own = scope.own.iter().filter(|&&name| !matches!(syntax.role(name), Some((Role::Time, _))));
        let names: Vec<_> = own.chain(scope.defined.iter().rev().take(MOST_OFFERED)).copied().collect();
        Self {
            editor: Editor::new(syntax, &names, angles),
            scope,
            judge,
            work,
            sources: work
                .iter()
                .filter(|it| matches!(it.standing, Standing::Suspect(_) | Standing::Fixes(_)))
                .collect(),
            budget: Cell::new(SEARCH_BUDGET),
            dimensions: None,
        }
    }

    /// An explanation for each statement, and remarks on the whole.
    pub fn explain(mut self) -> (Vec<Explanation>, Vec<String>) {
        let conventions = convention::Conventions { syntax: self.editor.syntax, scope: self.scope, judge: self.judge };
        let convention =
            self.work.iter().any(|judged| judged.is_explained).then(|| conventions.best(self.work)).flatten();
        let (mut told, mut wrong, mut mends) = (Vec::<Explanation>::new(), 0, self.mends().into_iter());
        for (index, judged) in self.work.iter().enumerate() {
            let mut explanation = Explanation::default();
            if let Some(source) = judged.rests_on {
                explanation.rest_on(&self.work[source]);
            }
            if let (Standing::Wrong(link), true) = (&judged.standing, judged.is_explained) {
                let link = *link;
                explanation.convention =
                    convention.as_ref().filter(|(_, lines)| lines.contains(&index)).map(|(words, _)| words.clone());
                wrong += 1;
                self.wrong_line(link, &told, mends.next(), &mut explanation);
            }
            told.push(explanation);
        }
        let annotator = notes::Annotator::new(self.editor.syntax, self.scope, self.judge, self.work);
        told.iter_mut().zip(self.work).for_each(|(explanation, judged)| explanation.notes = annotator.notes(judged));
        let several = convention.filter(|(_, lines)| lines.len() > 1);
        let note = several
            .map(|(words, lines)| format!("{} of the {wrong} wrong statements would be right if {words}", lines.len()));
        (told, note.into_iter().collect())
    }

    /// The edits that mend each of the first wrong lines, where there are any.
    fn mends(&mut self) -> Vec<Option<Mend>> {
        let wrong = |judged: &Judged| judged.standing.wrong_link();
        let links: Vec<_> =
            self.work.iter().filter(|judged| judged.is_explained).filter_map(wrong).take(MOST_EXPLAINED).collect();
        let mut mends: Vec<_> = links.iter().map(|&link| self.mend(link)).collect();
        // An edit to a definition, found from one line, is the likeliest for every other that it mends.
        let is_shared = |mend: &&Mend| mend.edits.iter().all(|edit| self.definition_holding(edit.site).is_some());
        let shared: Vec<_> = mends.iter().flatten().filter(is_shared).take(MOST_SHARED).cloned().collect();
        for (mend, &link) in
            mends.iter_mut().zip(&links).filter(|(mend, _)| !mend.as_ref().is_some_and(|own| is_shared(&own)))
        {
            let (syntax, nodes) = (&*self.editor.syntax, self.editor.syntax.reach(link.sides(), true));
            let serves = |other: &&Mend| {
                nodes.contains(&other.edits[0].site) && self.judge.holds(syntax, link, &other.changes())
            };
            *mend = shared.iter().find(serves).cloned().or(mend.take());
        }
        mends
    }

    /// `search` is what the search for edits found, if the line is among those that are explained in full.
    fn wrong_line(
        &mut self,
        link: Link,
        earlier: &[Explanation],
        search: Option<Option<Mend>>,
        told: &mut Explanation,
    ) {
        let in_full = search.is_some();
        let sides = link.sides().map(|side| self.editor.syntax.value(side).clone());
        let (graph, premise) = (self.editor.syntax.graph(), self.judge.premise(link).unwrap_or_default());
        // At a random state, the sides of a statement about some motions only show nothing.
        if premise.is_general() {
            let named = sides.clone().map(|side| side.with_entries(graph.substitute(side.entries(), &premise.names)));
            // Nor may a number be shown that comes from the stand-in for an unspecified function.
            let is_function = |&symbol: &Symbol| self.editor.syntax.model.is_function(symbol);
            let has_function = self.editor.syntax.model.parameters.iter().any(|it| is_function(&it.symbol))
                && named.iter().any(|side| {
                    graph.symbols_in(&self.judge.oracle.restricted(side.entries(), &[])).iter().any(is_function)
                });
            told.counterexample = (!has_function).then(|| evidence::counterexample(self.judge, &named)).flatten();
        }
        if let Some((label, energy)) = evidence::shadowed_energy(self.judge, self.editor.syntax, link) {
            return told.say(format!("the model has a `{label}` of its own; for the energy, write `{energy}`"));
        }
        if let Some(mend) = search {
            self.diagnose(link, &sides, mend, earlier, told);
        }
        if told.headline.is_empty()
            || in_full && told.slip.is_none() && told.convention.is_none() && told.carried_from.is_none()
        {
            told.say(self.without_mend(link));
        }
        self.blame_definitions(link, told);
        if !premise.words.is_empty() {
            told.say(premise.words.clone());
        }
        told.remarks.extend(self.fixing_lines(&premise.names));
    }

    fn diagnose(
        &mut self,
        link: Link,
        sides: &Sides,
        mend: Option<Mend>,
        earlier: &[Explanation],
        told: &mut Explanation,
    ) {
        let (syntax, judge) = (&*self.editor.syntax, self.judge);
        let at_defaults = evidence::holds_at_defaults(judge, syntax, link, sides);
        let under_laws = !at_defaults && judge.premise(link).is_none() && evidence::holds_under_laws(judge, sides);
        // Numbers that stand for the parameters, or a law for its input, are no slip that an added term would undo.
        let has_decimals = syntax.reach(link.sides(), true).iter().any(|&id| syntax.is_rounded(id));
        let is_substituted = under_laws || at_defaults && has_decimals;
        let mend = mend.filter(|mend| !is_substituted || mend.edits.iter().all(|edit| edit.slip != Slip::Missing));
        let in_definition = mend.as_ref().and_then(|mend| self.definition_holding(mend.edits[0].site));
        let source =
            carried::Tracer { syntax, judge }.source(link, &self.work[..earlier.len()]).filter(|_| !at_defaults);
        // Two lines that use one faulty definition each point at it, and neither comes from the other.
        let shares_definition =
            |&source: &usize| in_definition.is_some_and(|own| earlier[source].definition_line == Some(own.line));
        let origin = |source: usize| earlier[source].carried_from.unwrap_or(self.work[source].line);
        if let Some(line) = source.filter(|source| !shares_definition(source) && told.headline.is_empty()).map(origin) {
            told.carried_from = Some(line);
            told.say(format!("it only carries forward the slip of line {line}"));
        }
        let is_plain_slip = mend.as_ref().is_some_and(|mend| mend.cost <= PLAIN_SLIP);
        let is_small = !is_plain_slip
            && judge.premise(link).is_none()
            && evidence::holds_for_small_motions(judge, syntax, link, sides);
        let lacks_one_term =
            mend.as_ref().is_some_and(|mend| mend.edits[0].slip == Slip::Missing && mend.cost <= missing::ONE_TERM);
        if is_small && !lacks_one_term {
            told.say("it holds only for small motions, so it needs `≈` for `=`".into());
            let approximate = Link { relation: Relation::Approximate, ..link };
            told.slip = Some(Slip::Approximation);
            [told.mended, told.correction] =
                [Names::Kept, Names::WrittenOut].map(|names| syntax.print_link(approximate, &[], names));
        } else if let Some(mend) = &mend {
            self.tell_mend(link, mend, told);
            told.remarks.extend(is_small.then(|| "as it stands it holds for small motions, with `≈` for `=`".into()));
        }
        if at_defaults {
            told.say("it holds only at the parameters' default values, which the option `fold` would put in".into());
        }
        if under_laws {
            told.say("it holds only while the inputs follow the model's laws, and here they are free".into());
        }
        if let Some(convention) = &told.convention {
            told.say(format!("it would be right if {convention}"));
        }
        if !judge.fold && judge.premise(link).is_none() && !at_defaults && !under_laws {
            let dimensions = self.dimensions.get_or_insert_with(|| Dimensions::new(&judge.oracle));
            if let Some(term) = dimensions.misfit(syntax, link, mend.map(|mend| mend.edits[0].site)) {
                let term = if let Form::Negative(inner) = *syntax.form(term) { inner } else { term };
                told.say(format!("the dimensions of `{}` cannot match its neighbours'", syntax.brief(term)));
                if told.marks.is_empty() {
                    told.marks.push((syntax.span(term), "this term has other dimensions".into()));
                }
            }
        }
    }

    fn definition_holding(&self, site: Id) -> Option<&'a Judged> {
        let syntax = &*self.editor.syntax;
        self.work.iter().find(|judged| {
            let body = judged.statement.defines.into_iter().flat_map(|name| syntax.form(name).operands());
            syntax.reach(body, false).contains(&site)
        })
    }

    fn tell_mend(&self, link: Link, mend: &Mend, told: &mut Explanation) {
        let (syntax, changes) = (&*self.editor.syntax, mend.changes());
        let (sentences, labels): (Vec<_>, Vec<_>) = mend.edits.iter().map(|edit| words(syntax, edit)).unzip();
        let marked = |edit: &Edit| match (edit.wording, syntax.form(edit.site)) {
            (Wording::Add(_), Form::Sum(terms)) => terms[terms.len() - 1],
            _ => edit.site,
        };
        told.marks = mend.edits.iter().map(|edit| syntax.span(marked(edit))).zip(labels).collect();
        told.slip = Some(if let [only] = mend.edits[..] { only.slip } else { Slip::Several });
        let is_comparison =
            self.work.iter().all(|judged| judged.statement.links.iter().all(|own| own.left != link.left));
        told.correction = self
            .standing_alone(link)
            .filter(|_| !is_comparison)
            .and_then(|link| syntax.print_link(link, &changes, Names::WrittenOut));
        let sentence = sentences.join(", and ");
        match self.definition_holding(mend.edits[0].site) {
            Some(Judged { statement, standing: Standing::Wrong(own), .. })
                if own.left == link.left && is_comparison =>
            {
                told.say(sentence);
                told.mended = syntax.print_statement(statement, &changes, Names::Kept);
            }
            Some(Judged { line, statement, .. }) => {
                let name = statement.defines.and_then(|name| syntax.label(name)).unwrap_or_default();
                told.say(format!("in the definition of `{name}` on line {line}, {sentence}"));
                told.definition_line = Some(*line);
                told.mended = syntax.print_statement(statement, &changes, Names::Kept);
            }
            None => {
                told.say(sentence);
                told.mended = syntax.print_link(link, &changes, Names::Kept);
            }
        }
        if let Some((edit, judged)) = mend.rival.and_then(|edit| Some((edit, self.definition_holding(edit.site)?))) {
            let (name, (sentence, label)) =
                (judged.statement.defines.and_then(|name| syntax.label(name)), words(syntax, &edit));
            told.say(format!(
                "or else, in the definition of `{}` on line {}, {sentence}",
                name.unwrap_or_default(),
                judged.line
            ));
            told.marks.push((syntax.span(edit.site), format!("or else: {label}")));
        }
    }

    /// `link` as it must be written in a file of its own, unless it leans on what the work has set up.
    fn standing_alone(&self, link: Link) -> Option<Link> {
        let Some(premise) = self.judge.premise(link) else { return Some(link) };
        let is_about_zero = matches!(&premise.meaning, Meaning::Linearized { point, .. } if point.is_empty());
        (is_about_zero && premise.names.is_empty() && premise.values.is_empty())
            .then_some(Link { relation: Relation::Approximate, ..link })
    }

    /// Points at the definitions under `link` that differ from the model's quantities.
    fn blame_definitions(&self, link: Link, told: &mut Explanation) {
        let syntax = &*self.editor.syntax;
        let nodes = syntax.reach(link.sides(), true);
        for judged in &self.sources {
            let (Standing::Suspect(comparison), Some(name)) = (&judged.standing, judged.statement.defines) else {
                continue;
            };
            let Some(premise) = self.judge.premise(*comparison).filter(|_| nodes.contains(&name)) else { continue };
            if told.marks.iter().any(|(span, _)| judged.span.range().contains(&span.range().start)) {
                continue;
            }
            told.definition_line = told.definition_line.or(Some(judged.line));
            told.marks.push((judged.span, "this differs from the model's".into()));
            told.say(format!("on line {}, {}, and differs from the model's", judged.line, premise.words));
        }
    }

    /// The lines that gave values to `names`, where the slip may lie as well.
    fn fixing_lines(&self, names: &[(Symbol, Expr)]) -> Option<String> {
        let (syntax, names) = (&*self.editor.syntax, Vec::from_iter(names.iter().map(|&(name, _)| name)));
        let has_name = |link: &Link| {
            link.sides()
                .iter()
                .flat_map(|&side| syntax.value(side).entries())
                .any(|&entry| syntax.graph().mentions(entry, &names))
        };
        let fixing = self.sources.iter().filter(|judged| {
            !names.is_empty()
                && matches!(judged.standing, Standing::Fixes(_))
                && judged.statement.links.iter().any(has_name)
        });
        let lines: Vec<_> = fixing.take(4).map(|judged| judged.line.to_string()).collect();
        (!lines.is_empty()).then(|| {
            format!("its unknown forces come from line {}, where the slip may be instead", lines.join(" and line "))
        })
    }

    fn without_mend(&self, link: Link) -> String {
        let (syntax, oracle) = (&*self.editor.syntax, &self.judge.oracle);

        let is_named = syntax.role(link.left).is_some() || syntax.differentiates_built_in(link.left);
        let truth = syntax.scalar(link.left).filter(|_| is_named).map(|value| match syntax.role(link.left) {
            Some((Role::Coordinate | Role::Multiplier, _)) => syntax.graph().substitute(&[value], oracle.solution())[0],
            _ => value,
        });
        let text = |value: Expr| Some(self.judge.prover.tidy(oracle, value, Basis::Identity)?.text(syntax.graph()));
        match truth.and_then(text).filter(|text| text.len() <= 300 && *text != syntax.brief(link.left)) {
            Some(text) => format!("no small edit mends it: the model has `{} = {text}`", syntax.brief(link.left)),
            None => "its sides differ, and no small edit mends it".into(),
        }
    }
}
