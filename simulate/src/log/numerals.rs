//! Numbers as spreadsheets write them, with a decimal point or comma, and perhaps with digits in groups.

/// `text` with a plain minus sign, and without the spaces or apostrophes that group digits.
fn plain(text: &str) -> String {
    let groups = |c: char| c.is_whitespace() || matches!(c, '\'' | '’');
    let is_grouped = text.split(groups).skip(1).all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3);
    text.chars().filter(|&c| !(is_grouped && groups(c))).map(|c| if c == '−' { '-' } else { c }).collect()
}

/// The number in `text`, if `mark` is its decimal mark and the other mark at most groups its thousands.
pub fn parse(text: &str, mark: char) -> Option<f64> {
    // Nearly every cell of a long log is this plain.
    if let Ok(value) = text.parse::<f64>()
        && (mark == '.' || !text.contains('.'))
    {
        return value.is_finite().then_some(value);
    }
    let (text, other) = (plain(text), if mark == '.' { ',' } else { '.' });
    let mut groups = text.split(mark).next()?.trim_start_matches(['-', '+']).split(other);
    let leads = groups.next().is_some_and(|lead| (1..=3).contains(&lead.len()) && !lead.starts_with('0'));
    let is_grouped = leads && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
    if text.contains(other) && (!is_grouped || text.rfind(other) > text.find(mark).or(Some(usize::MAX))) {
        return None;
    }
    text.replace(other, "").replace(mark, ".").parse().ok().filter(|value: &f64| value.is_finite())
}

/// The decimal mark of a table whose cells are `cells`, or else the place of a cell that could be read either way.
pub fn decimal_mark<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Result<char, usize> {
    let telling = |cell: &str| match (parse(cell, '.'), parse(cell, ',')) {
        (Some(_), None) => Some('.'),
        (None, Some(_)) => Some(','),
        _ => None,
    };
    let doubtful = || cells.clone().position(|cell| cell.contains(',') && parse(cell, '.').is_some());
    cells.clone().find_map(telling).map_or_else(|| doubtful().map_or(Ok('.'), Err), Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_either_mark_and_refuses_what_fits_neither() {
        assert_eq!(parse("-1,234.5", '.'), Some(-1234.5));
        assert_eq!(parse("−1.234,5", ','), Some(-1234.5));
        assert_eq!(parse("1\u{a0}234,5e-1", ','), Some(123.45));
        for text in ["0,123", "1,23", "1.2,345", "1 2", "NaN", "inf", ""] {
            assert_eq!(parse(text, '.'), None, "{text}");
        }
    }

    #[test]
    fn one_telling_cell_settles_the_mark() {
        assert_eq!(decimal_mark(["1", "1,250", "0,5"].into_iter()), Ok(','));
        assert_eq!(decimal_mark(["1,250", "0.5"].into_iter()), Ok('.'));
        assert_eq!(decimal_mark(["1", "1,250"].into_iter()), Err(1));
    }
}
