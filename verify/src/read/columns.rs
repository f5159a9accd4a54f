//! Equations that stand side by side in `align`, each of which may go on in the rows below it.

use super::token::{Bracket, Break, Kind, Token};

/// `tokens` with all of the first column before the second, if a row goes on from the one above it.
pub(super) fn one_after_another(tokens: Vec<Token>) -> Vec<Token> {
    let mut rows = vec![vec![&tokens[..0]]];
    let (mut sealed, mut start, mut row_end) = (0, 0, None);
    for (index, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Open(Bracket::Argument | Bracket::Matrix) => sealed += 1,
            Kind::Close(Bracket::Argument | Bracket::Matrix) => sealed -= 1,
            Kind::Break(Break::Row) if sealed == 0 => {
                rows.push(vec![&[]]);
                (start, row_end) = (index + 1, Some(token));
            }
            Kind::Break(Break::Cell) if sealed == 0 => {
                rows.last_mut().into_iter().for_each(|row| row.push(&[]));
                start = index + 1;
            }
            _ => {}
        }
        if let Some(cell) = rows.last_mut().and_then(|row| row.last_mut()) {
            *cell = &tokens[start..index + 1];
        }
    }
    // In `eqnarray` the relation has a cell to itself.
    let states = |cell: &[Token]| matches!(cell, [Token { kind: Kind::Relation(_), .. }, _, ..]);
    let has_columns = rows.iter().any(|row| row.iter().skip(1).step_by(2).filter(|cell| states(cell)).count() > 1);
    let goes_on = |pair: &[&[Token]]| matches!(pair, [[], [_, ..]]);
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let is_chained = has_columns && width <= 16 && rows.iter().any(|row| row.chunks(2).any(goes_on));
    let Some(row_end) = row_end.filter(|_| is_chained) else { return tokens };
    let mut ordered = Vec::new();
    for column in 0..width.div_ceil(2) {
        for pair in rows.iter().filter_map(|row| row.chunks(2).nth(column)) {
            ordered.extend(pair.join(&Token { kind: Kind::Break(Break::Cell), ..row_end.clone() }));
            ordered.push(row_end.clone());
        }
    }
    ordered
}
