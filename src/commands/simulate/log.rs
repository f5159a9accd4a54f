//! `--inputs`: from a table of samples, as a spreadsheet or a logger saves it, to a [`Recording`].
//!
//! The header is the first line that names the time and an input. Whatever separates those names separates the cells.

use std::ops::Range;
use std::path::Path;

use qddot_algebra::{Spelling, Symbol};
use qddot_model::{Diagnostic, Equations, Source};
use qddot_simulate::Recording;

use super::numerals;
use crate::output;

const SEPARATORS: [u8; 5] = *b",;\t| ";

/// The header is looked for in this many lines.
const LONGEST_PREAMBLE: usize = 200;

const TIME_NAMES: [&str; 5] = ["t", "time", "timestamp", "elapsed", "seconds"];

/// Each unit of time, with how many of it make a second.
const TIME_UNITS: [(&[&str], f64); 5] = [
    (&["", "s", "sec", "secs", "second", "seconds"], 1.0),
    (&["ms", "msec", "millis", "milliseconds"], 1e3),
    (&["us", "µs", "μs", "usec", "micros", "microseconds"], 1e6),
    (&["ns", "nanoseconds"], 1e9),
    (&["min", "minutes"], 1.0 / 60.0),
];

struct Line {
    span: Range<usize>,
    cells: Vec<String>,
}

impl Line {
    fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// A comment or a Markdown fence. A spreadsheet's `#N/A` or `#REF!` in the first cell is neither.
    fn is_remark(&self) -> bool {
        let first = self.cell(0);
        let is_error = self.cells.len() > 1 && (first.ends_with(['!', '?', '#']) || first == "#N/A");
        !is_error && ["#", "%", "//", "```"].iter().any(|mark| first.starts_with(mark))
    }
}

struct Header {
    line: Line,
    time: usize,
    inputs: Vec<(usize, Symbol)>,
}

/// The lines that hold anything.
fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().filter_map(move |record| {
        let record = record.ok()?;
        let rest = text.get(record.position()?.byte() as usize..)?.trim_start_matches(['\n', '\r']);
        let start = text.len() - rest.len();
        let mut cells: Vec<String> = record.iter().map(|cell| cell.trim().trim_matches('"').into()).collect();
        if separator == b' ' {
            // Spaces line columns up, and in "# t tau" the mark is no column.
            cells.retain(|cell| !cell.is_empty());
            if cells.len() > 1 && matches!(cells[0].as_str(), "#" | "%") {
                let mark = cells.remove(0);
                cells[0].insert_str(0, &mark);
            }
            // In "Time (s) F (N)" a unit belongs to the name before it.
            let is_unit = |cell: &str| cell.starts_with(['(', '[']);
            cells.dedup_by(|unit, name| {
                let joins = is_unit(unit) && !is_unit(name) || name.rfind(['(', '[']) > name.rfind([')', ']']);
                name.extend(joins.then(|| format!(" {unit}")));
                joins
            });
        }
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty())? + 1);
        Some(Line { span: start..start + rest.find(['\n', '\r']).unwrap_or(rest.len()), cells })
    })
}

/// A heading's name and its unit: `Time (ms)` and `tau [N m]` have both.
fn name_and_unit(heading: &str) -> (&str, &str) {
    let (name, unit) = heading.split_once(['(', '[', '/']).unwrap_or((heading, ""));
    (name.trim_matches(|c: char| "#%\"".contains(c) || c.is_whitespace()), unit.trim_matches([')', ']', ' ']))
}

fn units_per_second(unit: &str) -> Option<f64> {
    TIME_UNITS.iter().find(|(names, _)| names.contains(&unit.to_lowercase().as_str())).map(|unit| unit.1)
}

/// The unit of a heading that names the time, as in `t`, `Time (ms)`, `time_us` or `millis`.
fn time_unit(heading: &str) -> Option<&str> {
    let is_time = |name: &str| TIME_NAMES.contains(&name.to_lowercase().as_str());
    match name_and_unit(heading) {
        (name, unit) if is_time(name) => Some(unit),
        (name @ ("millis" | "micros"), _) => Some(name),
        (name, _) => name
            .split_once(['_', ' '])
            .filter(|(name, unit)| is_time(name) && units_per_second(unit).is_some())
            .map(|parts| parts.1),
    }
}

/// The input that a heading names: exactly or, if the model has no such name, but for case or spelling.
fn input_named(model: &Equations, heading: &str) -> Option<Symbol> {
    let (typed, graph) = (name_and_unit(heading).0.replace(['′', '’'], "'"), model.graph());
    let inputs = || model.inputs.iter().map(|input| input.symbol);
    let loosely = |name: &str| Spelling::of(&name.to_lowercase().replace([' ', '-'], "_"));
    let is_other = || model.parse_scalar("", &typed).is_ok();
    let near: Vec<_> = inputs().filter(|&input| loosely(&graph.name(input)) == loosely(&typed)).collect();
    inputs().find(|&input| graph.name(input) == typed).or_else(|| (near.len() == 1 && !is_other()).then(|| near[0]))
}

fn as_header(model: &Equations, line: Line) -> Option<Header> {
    let named = line.cells.iter().enumerate();
    let inputs: Vec<_> = named.filter_map(|(column, heading)| Some((column, input_named(model, heading)?))).collect();
    let is_time =
        |column: &usize| time_unit(line.cell(*column)).is_some() && inputs.iter().all(|input| input.0 != *column);
    let times = (0..line.cells.len()).filter(is_time);
    // `T` is more often a torque or a temperature.
    let name = |column: usize| name_and_unit(line.cell(column)).0;
    let time = times.min_by_key(|&column| (name(column) != "t", name(column) == "T"))?;
    (!inputs.is_empty()).then_some(Header { line, time, inputs })
}

pub fn read(model: &Equations, path: &Path, hold: bool) -> Result<Recording, Diagnostic> {
    let source = Source::read(path)?;
    let found = SEPARATORS.into_iter().find_map(|separator| {
        let mut lines = lines(source.text(), separator);
        let header = lines.by_ref().take(LONGEST_PREAMBLE).find_map(|line| as_header(model, line))?;
        Some((header, lines))
    });
    let (header, lines) = found.ok_or_else(|| no_header(model, &source))?;
    let place = source.place(header.line.span.clone());
    let inputs = &header.inputs;
    if let Some(twice) = (1..inputs.len()).find(|&i| inputs[..i].iter().any(|earlier| earlier.1 == inputs[i].1)) {
        return Err(place.error(format!("two columns are for `{}`", model.graph().name(inputs[twice].1))));
    }

    let mut lines = lines.filter(|line| !line.is_remark() && line.cells != header.line.cells).peekable();
    let unit_in = |line: &Line| line.cell(header.time).trim_matches(['(', ')', '[', ']', '-']).to_owned();
    let units = lines.next_if(|line| !line.cell(header.time).is_empty() && units_per_second(&unit_in(line)).is_some());
    let unit = units.as_ref().map(unit_in).filter(|unit| !unit.is_empty());
    let unit = unit.unwrap_or_else(|| time_unit(header.line.cell(header.time)).unwrap_or("").into());
    let per_second = units_per_second(&unit).ok_or_else(|| {
        place.error(format!("`{unit}` is not a unit of time that is known here")).help("use s, ms, us, ns or min")
    })?;

    let mut columns = numbers(&source, &header, &lines.collect::<Vec<_>>())?;
    let times = columns.remove(0).into_iter().map(|time| time / per_second).collect();
    tell_use(model, &header, units.as_ref(), source.name());
    Recording::new(model, times, inputs.iter().map(|input| input.1).zip(columns).collect(), hold)
}

fn no_header(model: &Equations, source: &Source) -> Diagnostic {
    let names: Vec<_> = model.inputs.iter().map(|input| model.graph().name(input.symbol)).collect();
    if names.is_empty() {
        return Diagnostic::new("the model has no inputs to replay").help("declare them under `[inputs]`");
    }
    let place = source.place(0..source.text().find(['\n', '\r']).unwrap_or(source.text().len()));
    let error = place.error("no line names a column for the time and one for an input");
    error.help(format!("start the table with a header such as `t,{}`", names.join(",")))
}

/// The time's column, then each input's.
fn numbers(source: &Source, header: &Header, lines: &[Line]) -> Result<Vec<Vec<f64>>, Diagnostic> {
    let used: Vec<_> = [header.time].into_iter().chain(header.inputs.iter().map(|input| input.0)).collect();
    let error = |line: &Line, message: String| source.place(line.span.clone()).error(message);
    let cells = lines.iter().flat_map(|line| used.iter().map(|&column| line.cell(column)));
    let mark = numerals::decimal_mark(cells.clone()).map_err(|place| {
        let cell = cells.clone().nth(place).unwrap_or_default();
        error(&lines[place / used.len()], format!("the comma in `{cell}` may mark decimals or thousands"))
            .help("save the numbers with a decimal point and no grouping")
    })?;
    let mut columns = vec![Vec::with_capacity(lines.len()); used.len()];
    for line in lines {
        let (count, named) = (line.cells.len(), header.line.cells.len());
        if count > named {
            let error = error(line, format!("this line has {count} cells, and the header names {named}"));
            return Err(error.help("name every column; if commas mark decimals, separate the cells with `;`"));
        }
        let number = |&column: &usize| {
            let (cell, name) = (line.cell(column), header.line.cell(column));
            let message = if cell.is_empty() {
                format!("`{name}` has no value")
            } else {
                format!("`{cell}` is not a number, under `{name}`")
            };
            let advice = format!("give a plain number such as `1{mark}5`, or remove the line, or start it with `#`");
            numerals::parse(cell, mark).ok_or_else(|| error(line, message).help(advice))
        };
        let row = used.iter().map(number).collect::<Result<Vec<_>, _>>()?;
        match columns[0].last() {
            _ if columns.iter().zip(&row).all(|(column, value)| column.last() == Some(value)) => {}
            Some(&last) if row[0] <= last => {
                let error = error(line, format!("the time goes from {last} to {}, and it must rise", row[0]));
                return Err(error.help("sort the rows by time, and write it with enough digits to tell them apart"));
            }
            _ => columns.iter_mut().zip(row).for_each(|(column, value)| column.push(value)),
        }
    }
    if columns[0].len() < 2 {
        return Err(error(&header.line, "fewer than two samples follow this header".into()));
    }
    Ok(columns)
}

/// Says what is not replayed and what is guessed, so that a misspelt heading or a unit does not pass unseen.
fn tell_use(model: &Equations, header: &Header, units: Option<&Line>, file: &str) {
    let is_missing = |&input: &Symbol| header.inputs.iter().all(|recorded| recorded.1 != input);
    let missing =
        model.inputs.iter().map(|input| input.symbol).filter(is_missing).map(|input| model.graph().info(input));
    let missing: Vec<_> = missing.filter(|info| info.primes == 0).map(|info| format!("`{}`", info.name)).collect();
    if !missing.is_empty() {
        output::note(format!("{file} has no column for {}, so the model's law applies", missing.join(", ")));
    }
    let heading = |column: usize| header.line.cell(column);
    if (0..header.line.cells.len()).filter(|&column| time_unit(heading(column)).is_some()).count() > 1 {
        output::note(format!("the time is read from the column `{}`", heading(header.time)));
    }
    for &(column, input) in &header.inputs {
        let ((name, unit), known) = (name_and_unit(heading(column)), model.graph().name(input));
        if name != known {
            output::note(format!("the column `{name}` is replayed as the input `{known}`"));
        }
        let unit = units.map_or(unit, |units| units.cell(column));
        if !matches!(unit, "" | "-") {
            output::note(format!("`{name}` is replayed as it stands; its unit, {unit}, is not converted"));
        }
    }
}
