//! From a table of samples, as a spreadsheet or a logger saves it, to a [`Recording`].
//!
//! The header is the first line that names the time and an input. Whatever separates those names separates the cells.
//! Every line after it is a sample, a comment or an error.

mod header;
mod lines;
mod numerals;
mod units;

use std::io::Read;

use qddot_model::{Diagnostic, Equations, Source};

use crate::Recording;
use header::Header;
use lines::{LONGEST_RECORD, Line, Lines};

const SEPARATORS: [u8; 5] = *b",;\t| ";

/// The header is looked for in this many lines.
const LONGEST_PREAMBLE: usize = 200;

/// Lines are taken a batch at a time, so that a later cell can tell what the comma in `1,500` means.
const BATCH_BYTES: usize = 1 << 16;

impl Recording {
    /// Reads a table with a column for the time and one for each input to replay, and says what it converted.
    ///
    /// Messages call the table `file`. With `hold`, a value lasts until the next sample.
    pub fn read(
        model: &Equations,
        file: &str,
        input: impl Read,
        hold: bool,
    ) -> Result<(Self, Vec<Diagnostic>), Diagnostic> {
        let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new();
        let mut input = decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(input);
        let mut start = Vec::new();
        let read = input.by_ref().take(LONGEST_RECORD as u64).read_to_end(&mut start);
        read.map_err(|error| Diagnostic::new(format!("cannot read {file}: {error}")))?;
        Source::check_start(file, &start)?;
        let finds_header =
            |&separator: &u8| matches!(find_header(model, &mut Lines::new(file, &start[..], separator)), Ok(Some(_)));
        let Some(separator) = SEPARATORS.into_iter().find(finds_header) else {
            // A limit may have hidden the header.
            find_header(model, &mut Lines::new(file, &start[..], b','))?;
            return Err(no_header(model, file));
        };
        let mut lines = Lines::new(file, start.chain(input), separator);
        let header = find_header(model, &mut lines)?.ok_or_else(|| no_header(model, file))?;
        let inputs: Vec<_> = header.inputs.iter().map(|input| input.1).collect();
        if let Some(twice) = (1..inputs.len()).find(|&i| inputs[..i].contains(&inputs[i])) {
            return Err(header
                .line
                .error(file, format!("two columns are for `{}`", model.graph().name(inputs[twice]))));
        }

        let columns = vec![Vec::new(); 1 + inputs.len()];
        let mut table = Table { file, header, separator: separator.into(), mark: None, units: None, columns };
        table.read(&mut lines)?;
        let Table { header, units, mut columns, .. } = table;
        for (column, divisor) in columns.iter_mut().zip(header.divisors(file, units.as_ref())?) {
            column.iter_mut().for_each(|value| *value /= divisor);
        }
        let notes = header.notes(model, file, units.as_ref()).into_iter().map(|note| Diagnostic::new(note).into_note());
        Ok((Self::new(model, columns.remove(0), inputs.into_iter().zip(columns).collect(), hold)?, notes.collect()))
    }
}

fn find_header(model: &Equations, lines: &mut Lines<impl Read>) -> Result<Option<Header>, Diagnostic> {
    let mut line = Line::default();
    for _ in 0..LONGEST_PREAMBLE {
        if !lines.read(&mut line)? {
            break;
        }
        if let Some(header) = Header::new(model, &line) {
            return Ok(Some(header));
        }
    }
    Ok(None)
}

/// It quotes nothing, since the file may be no log at all.
fn no_header(model: &Equations, file: &str) -> Diagnostic {
    let names: Vec<_> = model.inputs.iter().map(|input| model.graph().name(input.symbol)).collect();
    if names.is_empty() {
        return Diagnostic::new("the model has no inputs to replay").help("declare them under `[inputs]`");
    }
    let error = Diagnostic::new(format!("no line of {file} names a column for the time and one for an input"));
    error.help(format!("start the table with a header such as `t,{}`", names.join(",")))
}

fn is_number(cell: &str) -> bool {
    numerals::parse(cell, '.').or_else(|| numerals::parse(cell, ',')).is_some()
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// Whether `line` starts as `#1` does.
fn is_numbered(line: &Line) -> bool {
    line.text.trim_start().strip_prefix('#').is_some_and(starts_with_digit)
}

struct Table<'a> {
    file: &'a str,
    header: Header,
    separator: char,
    /// The decimal mark, once a number has had one.
    mark: Option<char>,
    units: Option<Line>,
    /// The time's, then each input's.
    columns: Vec<Vec<f64>>,
}

impl Table<'_> {
    fn read(&mut self, lines: &mut Lines<impl Read>) -> Result<(), Diagnostic> {
        self.check_quotes(&self.header.line)?;
        let (mut batch, mut count, mut bytes) = (vec![Line::default()], 0, 0);
        // `#2` is a label, unless other rows start with a bare number: then it may be one of them, commented out.
        let (mut numbered, mut has_bare_number) = (None, false);
        while lines.read(&mut batch[count])? {
            let line = &batch[count];
            self.check_quotes(line)?;
            if self.is_comment(line)? || line.text == self.header.line.text {
                continue;
            }
            if count == 0 && self.columns[0].is_empty() && self.units.is_none() && self.header.has_units_in(line) {
                self.units = Some(line.clone());
                continue;
            }
            has_bare_number |= starts_with_digit(line.cell(0));
            if numbered.is_none() && is_numbered(line) {
                numbered = Some(line.clone());
            }
            if let Some(line) = numbered.as_ref().filter(|_| has_bare_number) {
                return Err(self.comment_or_sample(line));
            }
            (count, bytes) = (count + 1, bytes + line.text.len());
            if bytes > BATCH_BYTES {
                self.add(&batch[..count])?;
                (count, bytes) = (0, 0);
            }
            batch.resize_with(batch.len().max(count + 1), Line::default);
        }
        self.add(&batch[..count])?;
        if self.columns[0].len() < 2 {
            return Err(self.header.line.error(self.file, "fewer than two samples follow this header"));
        }
        Ok(())
    }

    /// Two stray quotes make a well-formed cell of the samples between them, so those are looked for too.
    fn check_quotes(&self, line: &Line) -> Result<(), Diagnostic> {
        let has_time = |text: &&str| {
            let mut cells = text.split(self.separator).filter(|cell| self.separator != ' ' || !cell.is_empty());
            cells.nth(self.header.time).is_some_and(is_number)
        };
        if line.has_open_quote()
            || line.text.contains('"') && line.text.split(['\n', '\r']).filter(has_time).count() > 1
        {
            let error = line.error(self.file, "a quote on this line is never closed, or takes in the samples after it");
            return Err(error.help("close it at the end of its cell, and write a quote inside a cell twice"));
        }
        Ok(())
    }

    /// A comment or a Markdown fence. A label such as `%5 load` is neither, nor is a spreadsheet's `#N/A` or `#REF!`.
    fn is_comment(&self, line: &Line) -> Result<bool, Diagnostic> {
        let (text, first) = (line.text.trim_start(), line.cell(0));
        let is_marked = |text: &str| ["#", "%", "//", "```"].iter().any(|mark| text.starts_with(mark));
        // A spreadsheet puts quotes around a comment that holds a separator.
        if !(is_marked(text) || is_marked(first) && line.width() == 1) {
            return Ok(false);
        }
        let is_fault =
            line.width() > 1 && (first == "#N/A" || !first.contains(' ') && first.ends_with(['!', '?', '#']));
        let is_label = !self.header.columns().any(|column| column == 0) && is_number(line.cell(self.header.time));
        if is_label && !is_fault && text.starts_with('#') && !is_numbered(line) {
            return Err(self.comment_or_sample(line));
        }
        Ok(!is_fault && !is_label)
    }

    fn comment_or_sample(&self, line: &Line) -> Diagnostic {
        let error = line.error(self.file, "this line may be a comment, or a sample whose label starts with `#`");
        error.help(format!("delete the line, or put its first cell in quotes: `\"{}\"`", line.cell(0)))
    }

    fn add(&mut self, lines: &[Line]) -> Result<(), Diagnostic> {
        let (file, header) = (self.file, &self.header);
        let cells = lines.iter().flat_map(|line| header.columns().map(|column| line.cell(column)));
        if self.mark.is_none() && cells.clone().any(|cell| cell.contains(['.', ','])) {
            self.mark = Some(numerals::decimal_mark(cells.clone()).map_err(|index| {
                let cell = cells.clone().nth(index).unwrap_or_default();
                let message = format!("the comma in `{cell}` may mark decimals or thousands");
                let error = lines[index / self.columns.len()].error(file, message);
                error.help("save the numbers with a decimal point and no grouping")
            })?);
        }
        let (mark, named, mut row) = (self.mark.unwrap_or('.'), header.line.width(), Vec::new());
        for line in lines {
            let (count, advice) = match line.cell_count() {
                count if count < named => (count, "complete the line or remove it; an empty cell keeps its separator"),
                _ => {
                    (line.width().max(named), "name every column; if commas mark decimals, separate the cells with `;`")
                }
            };
            if count != named {
                return Err(line
                    .error(file, format!("this line has {count} cells, and the header names {named}"))
                    .help(advice));
            }
            if ["total", "totals", "sum", "grand total"].iter().any(|label| line.cell(0).eq_ignore_ascii_case(label)) {
                return Err(line.error(file, "this line is a total, not a sample").help("remove it"));
            }
            row.clear();
            for column in header.columns() {
                let cell = line.cell(column);
                row.push(numerals::parse(cell, mark).ok_or_else(|| {
                    let message = match header.line.cell(column) {
                        name if cell.is_empty() => format!("`{name}` has no value"),
                        name => format!("`{cell}` is not a number, under `{name}`"),
                    };
                    line.error(file, message)
                        .help(format!("give a plain number such as `1{mark}5`, or remove the line"))
                })?);
            }
            match self.columns[0].last() {
                _ if self.columns.iter().zip(&row).all(|(column, value)| column.last() == Some(value)) => {}
                Some(&last) if row[0] <= last => {
                    let error = line.error(file, format!("the time goes from {last} to {}, and it must rise", row[0]));
                    return Err(error.help("sort the rows by time, and write it with enough digits to tell them apart"));
                }
                _ => self.columns.iter_mut().zip(&row).for_each(|(column, &value)| column.push(value)),
            }
        }
        Ok(())
    }
}
