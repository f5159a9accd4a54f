//! What is not smooth: relations across an impact, and friction whose direction the writer knows.

use qddot_algebra::{Expr, Function, Node, Tape};

use super::cues::Cue;
use super::interpreter::Interpreter;
use crate::judge::{Meaning, Premise};
use crate::read::Setting;
use crate::syntax::{Form, Link, Role, Statement};

/// The most frictions whose every direction is tried.
const MOST_SIGNS: usize = 3;

impl Interpreter<'_, '_> {
    /// Whether `link` speaks of the state across a jump, or of an impulse.
    pub fn has_jump(&self, link: Link) -> bool {
        let is_across = |id| matches!(self.syntax.form(id), Form::Jumped(..) | Form::Known { role: Role::Impulse, .. });
        self.syntax.jump.is_some() && self.syntax.reach(link.sides(), true).into_iter().any(is_across)
    }

    /// Whether `link` depends on a part of the jump that the balance of momentum does not give.
    pub fn is_about_unsolved_jump(&self, link: Link) -> bool {
        self.syntax.jump.as_ref().is_some_and(|jump| self.mentions(link, &jump.unsolved))
    }

    pub fn speaks_of_jump(&self, statement: &Statement) -> bool {
        statement.links_and_name().any(|link| self.has_jump(link))
    }

    /// `link` as a statement about the states at which the jump happens.
    pub fn at_jump(&self, link: Link) -> Vec<Premise> {
        let gaps = self.syntax.jump.iter().filter(|_| self.has_jump(link)).flat_map(|jump| &jump.gaps);
        let (oracle, positions) = (&self.judge.oracle, self.syntax.model.positions());
        let premise = |&gap: &Expr| {
            let place = oracle.solve_for_any(gap, &positions).or_else(|| oracle.root(gap))?;
            let words = format!("it is judged where the jump happens, at {}", self.described(&[place]));
            Some(Premise { values: [self.given_values(link), vec![place]].concat(), words, ..self.plain(link) })
        };
        gaps.filter_map(premise).collect()
    }

    /// The ways to read `link`, which has no `sign`, as a statement about sliding in one direction, where the text
    /// speaks of that.
    pub fn slidings(&self, link: Link) -> Vec<Premise> {
        let (model, graph) = (self.syntax.model, self.syntax.graph());
        let signs_in = |exprs: &[Expr]| {
            let tape = Tape::new(graph, exprs);
            let sign = |(step, &expr): (&Node<usize>, &Expr)| match *step {
                Node::Call(Function::Sign, slip) if graph.mentions(expr, &model.rates()) => {
                    Some((expr, tape.exprs()[slip]))
                }
                _ => None,
            };
            tape.steps().iter().zip(tape.exprs()).filter_map(sign).collect::<Vec<_>>()
        };
        let is_open = !model.frictions.is_empty()
            && self.entry().context.setting != Setting::Code
            && self.around().section.has(Cue::Sliding)
            && self
                .syntax
                .reach(link.sides(), true)
                .into_iter()
                .all(|id| !matches!(self.syntax.form(id), Form::Call(Function::Sign, _)));
        let signs = if is_open { signs_in(&self.judge.oracle.equations) } else { Vec::new() };
        let premise = |choice: usize| {
            let is_forward = |index: usize| choice >> index & 1 == 0;
            let said = signs.iter().enumerate().map(|(index, &(_, slip))| {
                let slip = graph.formula(slip).map_or("the slip".into(), |slip| slip.text(graph));
                format!("{slip} {} 0", if is_forward(index) { '>' } else { '<' })
            });
            let values = signs
                .iter()
                .enumerate()
                .map(|(index, &(sign, _))| (sign, graph.integer(if is_forward(index) { 1 } else { -1 })));
            Premise {
                values: self.given_values(link),
                meaning: Meaning::Sliding(values.collect()),
                words: format!("it is judged while {}", said.collect::<Vec<_>>().join(" and ")),
                ..self.plain(link)
            }
        };
        if (1..=MOST_SIGNS).contains(&signs.len()) { (0..1 << signs.len()).map(premise).collect() } else { Vec::new() }
    }
}
