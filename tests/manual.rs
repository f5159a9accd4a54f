//! Runs the examples in the README and `docs/`.
//!
//! In a `console` block, each `$ qddot` line is followed by what it prints: `...` stands for any lines, and `[..]` for
//! any text within one. With `UPDATE_MANUAL=1`, an example that has neither is rewritten with today's output.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn pages() -> Vec<PathBuf> {
    let pages =
        files_in(&Path::new(ROOT).join("docs")).filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.chain([Path::new(ROOT).join("README.md")]).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// A folder with the files that the examples name, where they may write what they like.
fn scratch() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    for folder in ["models", "examples/derivations", "tests/models"] {
        fs::create_dir_all(scratch.path().join(folder)).unwrap();
        for file in files_in(&Path::new(ROOT).join(folder)).filter(|file| file.is_file()) {
            fs::copy(&file, scratch.path().join(folder).join(file.file_name().unwrap())).unwrap();
        }
    }
    scratch
}

/// Standard output and standard error together, as a terminal shows them.
fn run(line: &str, folder: &Path) -> String {
    let words = shell_words::split(line).unwrap();
    assert_eq!(words[0], "qddot", "only qddot's own commands are run: {line}");
    let mut terminal = tempfile::NamedTempFile::new().unwrap();
    let (stdout, stderr) = (terminal.as_file_mut().try_clone().unwrap(), terminal.as_file_mut().try_clone().unwrap());
    Command::new(env!("CARGO_BIN_EXE_qddot"))
        .args(&words[1..])
        .current_dir(folder)
        .stdout(stdout)
        .stderr(stderr)
        .status()
        .unwrap();
    fs::read_to_string(terminal.path()).unwrap().lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn line_matches(pattern: &str, line: &str) -> bool {
    match pattern.split_once("[..]") {
        None => pattern == line,
        Some((start, rest)) => line.strip_prefix(start).is_some_and(|line| {
            line.char_indices().map(|(skipped, _)| &line[skipped..]).chain([""]).any(|line| line_matches(rest, line))
        }),
    }
}

fn matches(patterns: &[&str], lines: &[&str]) -> bool {
    match patterns {
        [] => lines.is_empty(),
        ["...", rest @ ..] => (0..=lines.len()).any(|skipped| matches(rest, &lines[skipped..])),
        [first, rest @ ..] => lines.first().is_some_and(|line| line_matches(first, line)) && matches(rest, &lines[1..]),
    }
}

#[test]
fn commands_print_what_the_manual_shows() {
    let (mut examples, mut stale) = (0, Vec::new());
    for path in pages() {
        let (page, scratch) = (fs::read_to_string(&path).unwrap(), scratch());
        let mut updated = page.clone();
        for block in blocks(&page, "console") {
            let mut fresh = String::new();
            for example in format!("\n{block}").split("\n$ ").skip(1).map(|example| format!("{}\n", example.trim_end()))
            {
                let (line, shown) = example.split_once('\n').unwrap();
                let printed = run(line, scratch.path());
                let agrees =
                    matches(&shown.lines().collect::<Vec<_>>(), &printed.trim_end().lines().collect::<Vec<_>>());
                let can_update =
                    std::env::var_os("UPDATE_MANUAL").is_some() && !shown.contains("...\n") && !shown.contains("[..]");
                if !agrees && !can_update {
                    stale.push(format!("{}: $ {line}\nshows\n{shown}but prints\n{printed}", path.display()));
                }
                fresh += &format!("$ {line}\n{}", if !agrees && can_update { &printed } else { shown });
                examples += 1;
            }
            updated = updated.replacen(&format!("```console\n{block}```"), &format!("```console\n{fresh}```"), 1);
        }
        if updated != page && std::env::var_os("UPDATE_MANUAL").is_some() {
            fs::write(&path, updated).unwrap();
        }
    }
    assert!(examples > 0 && stale.is_empty(), "{}", stale.join("\n"));
}

#[test]
fn models_in_the_manual_load() {
    let pages: Vec<_> = pages().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let models: Vec<_> =
        pages.iter().flat_map(|page| blocks(page, "toml")).filter(|text| text.contains("coordinates")).collect();
    assert!(!models.is_empty());
    for text in models {
        qddot_model::Model::parse("example.toml", text, &[]).unwrap();
    }
}

#[test]
fn links_in_the_manual_lead_to_files() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let prose: String = page.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2)).collect();
        for target in prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next()) {
            assert!(
                target.contains("://") || path.with_file_name(target).exists(),
                "{} links to {target}",
                path.display()
            );
        }
    }
}
