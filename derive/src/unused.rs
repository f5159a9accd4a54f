//! Steps show only what is used: a definition that was offered, and that nothing later refers to, is taken out.

use qddot_algebra::{Formula, Symbol};
use rustc_hash::FxHashSet;

use crate::Typesetter;
use crate::block::{Block, Math, Span};

impl Typesetter<'_> {
    /// Takes out the definitions of those of `offered` that are not used, with the sentences and headings that are left
    /// with nothing to announce. Returns every symbol that is still printed.
    pub(crate) fn drop_unused(&mut self, offered: &[Symbol]) -> FxHashSet<Symbol> {
        let (mut used, mut kept, mut is_emptied) = (FxHashSet::default(), Vec::new(), false);
        while let Some(mut block) = self.blocks.pop() {
            match &mut block {
                Block::Statements(statements) => {
                    for index in (0..statements.len()).rev() {
                        match &statements[index].members[0] {
                            Math::Formula(Formula::Symbol(name)) if offered.contains(name) && !used.contains(name) => {
                                statements.remove(index);
                            }
                            _ => statements[index].members.iter().for_each(|member| member.collect(&mut used)),
                        }
                    }
                    is_emptied = statements.is_empty();
                    if is_emptied {
                        continue;
                    }
                }
                Block::Prose(_) if std::mem::take(&mut is_emptied) => continue,
                Block::Heading(2, _) if matches!(kept.last(), Some(Block::Heading(2, _))) => continue,
                Block::Prose(words) | Block::Heading(_, words) => {
                    is_emptied = false;
                    for span in &words.0 {
                        if let Span::Math(math) = span {
                            math.collect(&mut used);
                        }
                    }
                }
            }
            kept.push(block);
        }
        kept.reverse();
        self.blocks = kept;
        used
    }
}
