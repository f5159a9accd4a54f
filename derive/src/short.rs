//! Sines and cosines by short names: s₁ for sin q₁, and c₁₂ for the cosine of a sum or difference of q₁ and q₂.

use qddot_algebra::{Formula, Function, Spelling, Symbol};
use qddot_model::Equations;

use super::block::Statement;
use super::names::{Kind, Label, Names};

/// An angle, and the names of its sine and cosine once they are used.
struct Angle {
    formula: Formula,
    /// The indices of its symbols.
    indices: Vec<usize>,
    subscript: Vec<Label>,
    names: [Option<Symbol>; 2],
}

pub(super) struct ShortNames {
    /// The coordinates, and then the parameters.
    symbols: Vec<(Symbol, Label)>,
    stems: [&'static str; 2],
    angles: Vec<Angle>,
}

impl ShortNames {
    pub fn new(model: &Equations, names: &Names) -> Self {
        let positions = model.positions();
        let spellings: Vec<_> = positions.iter().map(|&symbol| Spelling::of(&model.graph().name(symbol))).collect();
        let is_numbered = spellings
            .iter()
            .all(|spelling| spelling.stem == spellings[0].stem && spelling.subscript.parse::<u16>().is_ok());
        let label = |(&symbol, spelling): (&Symbol, &Spelling)| {
            (symbol, if is_numbered { Label::word(&spelling.subscript) } else { names.label(symbol) })
        };
        let coordinates: Vec<_> = positions.iter().zip(&spellings).map(label).collect();
        let is_free = |stem: &&str| {
            coordinates.iter().all(|(_, label)| names.is_free(stem, std::slice::from_ref(label), Kind::Scalar))
        };
        let stems = [["s", "c"], ["S", "C"], ["sn", "cs"]].into_iter().find(|stems| stems.iter().all(is_free));
        let parameters = model.parameters.iter().map(|parameter| (parameter.symbol, names.label(parameter.symbol)));
        Self {
            symbols: coordinates.into_iter().chain(parameters).collect(),
            stems: stems.unwrap_or(["s", "c"]),
            angles: Vec::new(),
        }
    }

    /// The indices of the symbols in `angle`, if it is a plain sum or difference of some.
    fn indices(&self, angle: &Formula) -> Option<Vec<usize>> {
        match angle {
            Formula::Symbol(symbol) => Some(vec![self.symbols.iter().position(|known| known.0 == *symbol)?]),
            Formula::Sum(_) | Formula::Negative(_) => {
                Some(angle.parts().into_iter().map(|part| self.indices(part)).collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }

    /// Replaces `formula` by its short name, if it is the sine or cosine of such an angle.
    pub fn shorten(&mut self, formula: &mut Formula, names: &mut Names) {
        let Formula::Call(function @ (Function::Sin | Function::Cos), angle) = formula else { return };
        let Some(indices) = self.indices(angle) else { return };
        let known = self.angles.iter().position(|known| known.formula == **angle).unwrap_or_else(|| {
            let labels: Vec<_> = indices.iter().map(|&index| self.symbols[index].1.clone()).collect();
            let is_free =
                |subscript: &Vec<Label>| self.stems.iter().all(|stem| names.is_free(stem, subscript, Kind::Scalar));
            let lettered = ('b'..='w').map(|letter| [labels.clone(), vec![Label::word(&letter.to_string())]].concat());
            let subscript =
                [labels.clone()].into_iter().chain(lettered).find(is_free).unwrap_or_else(|| labels.clone());
            self.angles.push(Angle { formula: (**angle).clone(), indices, subscript, names: [None; 2] });
            self.angles.len() - 1
        });
        let (angle, which) = (&mut self.angles[known], usize::from(*function == Function::Cos));
        let declare = || names.declare(self.stems[which], &angle.subscript, Kind::Scalar);
        *formula = Formula::Symbol(*angle.names[which].get_or_insert_with(declare));
    }

    /// What each name that was used stands for, single angles first.
    pub fn definitions(&self) -> Vec<Statement> {
        let mut angles: Vec<_> = self.angles.iter().collect();
        angles.sort_by_key(|angle| (angle.indices.len(), &angle.indices));
        let per_row = if angles.len() > 4 { 2 } else { 1 };
        let mut statements = Vec::new();
        for (index, angle) in angles.into_iter().enumerate() {
            let used =
                angle.names.into_iter().zip([Function::Sin, Function::Cos]).filter_map(|pair| Some((pair.0?, pair.1)));
            for (column, (name, function)) in used.enumerate() {
                let value = Formula::Call(function, Box::new(angle.formula.clone()));
                statements.push(Statement::definition(name, value).beside(column > 0 || index % per_row > 0));
            }
        }
        statements
    }
}
