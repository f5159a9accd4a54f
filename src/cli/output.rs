//! Results to standard output or to a file that appears whole, and remarks to standard error.

mod extensions;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use qddot::Diagnostic;
use tempfile::NamedTempFile;

use crate::cli::failure::Failure;
pub use extensions::{check_extension, extension};

/// Shows an error, a warning or a note, in colour on a terminal.
pub fn tell(remark: &Diagnostic) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{}", remark.styled(with_flags));
}

/// Shows what is left to say of `failure`, and gives its exit status.
pub fn report(failure: Failure) -> u8 {
    let (error, status) = failure.into_parts();
    error.iter().for_each(tell);
    status
}

/// A library's message in the command's terms: "the option `max_steps=9`" is `--max-steps 9`, and "the setting `m=2`"
/// is `--set m=2`.
pub fn with_flags(message: &str) -> String {
    let mut pieces: Vec<String> = message.split('`').map(String::from).collect();
    for quoted in 1..pieces.len().saturating_sub(1) {
        let before = pieces[quoted - 1].to_ascii_lowercase();
        let (phrase, flag) = match &pieces[quoted] {
            setting if before.ends_with("the setting ") => ("the setting ", format!("--set {setting}")),
            option if before.ends_with("the option ") => {
                let (name, value) = option.split_once(['=', ' ']).unwrap_or((option, ""));
                ("the option ", format!("--{} {value}", name.replace('_', "-")).trim_end().into())
            }
            _ => continue,
        };
        pieces[quoted - 1].truncate(before.len() - phrase.len());
        pieces[quoted] = flag;
    }
    match &pieces[..] {
        // An option that stands where a file's name would.
        [before, flag, after] if before.is_empty() && after.is_empty() => flag.clone(),
        _ => pieces.join("`"),
    }
}

pub fn note(text: impl Into<String>) {
    tell(&Diagnostic::new(text).into_note());
}

/// The failure for an error in writing to `path`, or to standard output. A reader that has seen enough is no fault.
pub fn write_failure(path: Option<&Path>, error: &io::Error) -> Failure {
    match (error.kind(), path) {
        (io::ErrorKind::BrokenPipe, _) => Failure::Reported(0),
        (io::ErrorKind::NotFound, Some(path)) => {
            Diagnostic::new(format!("cannot write {}: its folder does not exist", path.display())).into()
        }
        (_, Some(path)) if let Some(reason) = error.get_ref().filter(|inner| inner.is::<ReplacesInput>()) => {
            Diagnostic::new(format!("cannot write {}: {reason}", path.display())).help("choose another name").into()
        }
        (kind, Some(path)) => Diagnostic::new(format!("cannot write {}: {kind}", path.display())).into(),
        (kind, None) => Diagnostic::new(format!("cannot write to standard output: {kind}")).into(),
    }
}

/// Writes a command's result to `path`, or to standard output.
pub fn write(path: Option<&Path>, text: &str) -> Result<(), Failure> {
    path.map_or_else(|| write_stdout(text), |path| write_file(path, text))
}

pub fn write_stdout(text: &str) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(|error| write_failure(None, &error))
}

/// The files that this command reads.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

#[derive(Debug, thiserror::Error)]
#[error("it would replace {}, which is an input", .0.display())]
struct ReplacesInput(PathBuf);

/// Keeps every later output from replacing `input`, under any name or link, and refuses at once if `output` would.
pub fn protect(input: &Path, output: Option<&Path>) -> Result<(), Failure> {
    // To compare a pipe is to open it, which would wait for a writer.
    if input.is_file() {
        INPUTS.lock().unwrap_or_else(PoisonError::into_inner).push(input.into());
    }
    output.map_or(Ok(()), |path| check_is_no_input(path).map_err(|error| write_failure(Some(path), &error)))
}

fn check_is_no_input(path: &Path) -> io::Result<()> {
    let is_same = |input: &&PathBuf| path.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    inputs.iter().find(is_same).map_or(Ok(()), |input| Err(io::Error::other(ReplacesInput(input.clone()))))
}

/// A temporary file beside `path`, and the name to persist it under. `None` if `path` is a device or a pipe.
pub fn stand_in(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    check_is_no_input(path)?;
    // Through a symbolic link, the file that it points at is the one to replace.
    let target = path.canonicalize().unwrap_or_else(|_| path.into());
    let existing = target.metadata().ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok(None);
    }
    let folder = target.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
    let file = tempfile::Builder::new().prefix(".qddot-").make_in(folder, |path| std::fs::File::create_new(path))?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    Ok(Some((file, target)))
}

/// Writes the whole of `bytes` to `path`, or leaves it as it was.
pub fn write_file(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let write = || match stand_in(path)? {
        Some((mut file, target)) => {
            file.write_all(bytes.as_ref())?;
            file.persist(target).map(drop).map_err(|failure| failure.error)
        }
        None => std::fs::write(path, &bytes),
    };
    write().map_err(|error| write_failure(Some(path), &error))
}

/// One line of JSON.
pub fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("the keys of a result are text") + "\n"
}

#[test]
fn options_and_settings_become_flags() {
    let message = "The option `longest_step` or the option `method=rk4`, with the setting `a_b=1` for `c_d`";
    assert_eq!(with_flags(message), "`--longest-step` or `--method rk4`, with `--set a_b=1` for `c_d`");
    assert_eq!(with_flags("the option `stop_when`"), "--stop-when");
}
