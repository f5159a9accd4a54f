//! `qddot generate`: source code for a model, or figures about it.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use qddot::codegen::{Code, Diagnostic, Extra, Generator, Method, Precision};

use crate::arguments::ModelArguments;
use crate::failure::Failure;
use crate::output::{self, write_file};

/// Generate Rust or C for the equations of motion
#[derive(clap::Args)]
#[command(after_help = "Examples:
  qddot generate models/double_pendulum.toml -o pendulum.rs
  qddot generate models/cart_pole.toml --with jacobians,energy --crate dynamics
  qddot generate models/cart_pole.toml --lang c --scalar f32 --fold -o cart_pole.c
  qddot generate models/puma560.toml --with step,step_jacobians --frame link3 -o arm.c")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelArguments,
    /// The language [default: c if the output ends in .c, .h, .cpp, .ino or the like, else rust]. C comes as a source
    /// file and a header
    #[arg(long, value_enum)]
    lang: Option<Language>,
    /// The type that C computes in, and that Rust's generic types have by default
    #[arg(long, value_enum, default_value = "f64")]
    scalar: Scalar,
    /// More functions than the accelerations, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = extra_parser())]
    with: Vec<Extra>,
    /// How `--with step` integrates [default: rk4]
    #[arg(long, value_enum)]
    method: Option<Integrator>,
    /// Add the pose, Jacobian and bias of these bodies or points
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    frame: Vec<String>,
    /// Generate the motion with these stops closed and these frictions stuck
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    closed: Vec<String>,
    /// Put the parameters' values into the code
    #[arg(long)]
    fold: bool,
    /// Write Rust that depends on no crate, without integrators or SIMD lanes
    #[arg(long)]
    single_file: bool,
    /// Write a crate into DIR, with its own copy of the runtime
    #[arg(long = "crate", value_name = "DIR", conflicts_with_all = ["output", "stats"])]
    crate_folder: Option<PathBuf>,
    /// Print operation counts and the error of f32 in place of the source
    #[arg(long)]
    stats: bool,
    /// Print the figures as JSON
    #[arg(long, requires = "stats")]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Language {
    Rust,
    C,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Scalar {
    F32,
    F64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Integrator {
    /// The classical Runge-Kutta method
    Rk4,
    /// The velocities change, and then the coordinates move with the new ones
    #[value(alias = "euler")]
    SemiImplicitEuler,
}

fn extra_parser() -> impl TypedValueParser<Value = Extra> {
    PossibleValuesParser::new(Extra::ALL.iter().map(|extra| extra.name())).try_map(|name| name.parse::<Extra>())
}

pub fn run(arguments: Arguments) -> Result<(), Failure> {
    let output = arguments.model.output.as_deref();
    let language = language(arguments.lang, output.filter(|_| !arguments.stats))?;
    if language == Language::C && (arguments.crate_folder.is_some() || arguments.single_file) {
        let error = Diagnostic::new("`--crate` and `--single-file` are for Rust");
        return Err(error.help("C never needs a library: write it with `-o NAME.c`").into());
    }
    let steps = arguments.with.iter().any(|extra| matches!(extra, Extra::Step | Extra::StepJacobians));
    if arguments.method.is_some() && !steps {
        return Err(Diagnostic::new("`--method` is for the function `step`").help("add `--with step`").into());
    }
    let is_euler = arguments.method == Some(Integrator::SemiImplicitEuler);
    let generator = Generator::new()
        .method(if is_euler { Method::SemiImplicitEuler } else { Method::Rk4 })
        .frames(&arguments.frame)
        .closed(&arguments.closed)
        .with(arguments.with.iter().copied())
        .fold(arguments.fold)
        .precision(if arguments.scalar == Scalar::F32 { Precision::Single } else { Precision::Double })
        .single_file(arguments.single_file);
    let code = arguments.model.load()?.generate(&generator)?;
    code.warnings().iter().for_each(output::tell);
    if arguments.stats {
        let statistics = code.statistics();
        // For `f32`, it is among the warnings already.
        statistics.f32_warning().iter().filter(|_| arguments.scalar == Scalar::F64).for_each(output::tell);
        return arguments.model.write(&if arguments.json { output::json(&statistics) } else { statistics.to_string() });
    }
    match (language, &arguments.crate_folder, output) {
        (Language::Rust, Some(folder), _) => write_crate(&code, folder),
        (Language::Rust, None, _) => arguments.model.write(&code.rust()),
        (Language::C, _, Some(path)) => write_c(&code, path),
        (Language::C, _, None) => arguments.model.write(&code.c(None).source),
    }
}

/// The extensions of C, C++ and Arduino sources. The generated C compiles as any of them.
const C_SOURCES: &str = "c cc cp cpp cxx c++ ino pde";
const CPP_HEADERS: &str = "hh hpp hxx h++";

/// The extensions of languages and formats that are not generated.
const OTHER_LANGUAGES: &str = "py pyi pyx pyw ipynb m mlx mm mex slx mdl jl r js mjs cjs jsx ts tsx java kt scala cs fs vb \
    go swift zig d nim dart lua rb pl php sh f for f77 f90 f95 f03 f08 ada adb ads pas hs ml lisp scm cu cuh cl glsl \
    hlsl wgsl metal wat wasm ll s asm v sv vhd vhdl st mo fmu nb wl mpl sci sce gd tex md html svg pdf json toml yaml \
    yml xml urdf csv";

fn has_extension(path: &Path, extensions: &str) -> bool {
    path.extension().is_some_and(|own| extensions.split(' ').any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// The language to write, which must be the one that the output's name promises, if that promises any.
fn language(asked: Option<Language>, output: Option<&Path>) -> Result<Language, Diagnostic> {
    let Some(path) = output else { return Ok(asked.unwrap_or(Language::Rust)) };
    let named = match path {
        _ if has_extension(path, OTHER_LANGUAGES) => {
            let error = format!("cannot generate {}: its extension means neither Rust nor C", path.display());
            return Err(Diagnostic::new(error).help("write Rust to NAME.rs, or C to NAME.c, NAME.cpp or NAME.ino"));
        }
        _ if has_extension(path, "rs") => Some(Language::Rust),
        _ => ["h", C_SOURCES, CPP_HEADERS].iter().any(|list| has_extension(path, list)).then_some(Language::C),
    };
    if asked.zip(named).is_some_and(|(asked, named)| asked != named) {
        let error = Diagnostic::new(format!("`--lang` asks for one language, and {} for another", path.display()));
        return Err(error.help("leave `--lang` out, or change the extension"));
    }
    Ok(asked.or(named).unwrap_or(Language::Rust))
}

fn write_c(code: &Code, path: &Path) -> Result<(), Failure> {
    let (source, header) = match path {
        _ if has_extension(path, "h") => (path.with_extension("c"), path.to_owned()),
        _ if has_extension(path, CPP_HEADERS) => (path.with_extension("cpp"), path.to_owned()),
        _ => (path.to_owned(), path.with_extension("h")),
    };
    let includable = |name: &&str| !name.contains(|c: char| c.is_control() || "\"\\?".contains(c));
    let name = header.file_name().and_then(|name| name.to_str()).filter(includable).ok_or_else(|| {
        Diagnostic::new(format!("C cannot include a header called {}", header.display())).help("choose a plainer name")
    })?;
    refuse_to_replace(if source == path { &header } else { &source })?;
    let files = code.c(Some(name));
    write_file(&header, files.header)?;
    write_file(&source, files.source)
}

/// Fails if `path`, which the user did not name, holds something that was not generated.
fn refuse_to_replace(path: &Path) -> Result<(), Diagnostic> {
    match std::fs::read(path) {
        Ok(bytes) if !String::from_utf8_lossy(&bytes).contains(Code::MARK) => {
            let error = Diagnostic::new(format!("{} exists, and qddot did not write it", path.display()));
            Err(error.help("move it away, or generate somewhere else"))
        }
        _ => Ok(()),
    }
}

fn write_crate(code: &Code, folder: &Path) -> Result<(), Failure> {
    let cannot = |path: &Path, error| Diagnostic::new(format!("cannot create {}: {error}", path.display()));
    let (manifest, library) = (folder.join("Cargo.toml"), folder.join("src/lib.rs"));
    if library.exists() {
        refuse_to_replace(&library)?;
    } else {
        [&manifest, &folder.join("runtime/Cargo.toml")].into_iter().try_for_each(|path| refuse_to_replace(path))?;
    }
    let whole = std::fs::create_dir_all(folder).and_then(|()| folder.canonicalize()).map_err(|e| cannot(folder, e))?;
    let name = whole.file_name().unwrap_or_default().to_string_lossy();
    for (path, text) in code.rust_crate(&name, is_stranger_in_workspace(&whole)) {
        let path = folder.join(path);
        // A manifest may have been edited. It is kept unless the need for the runtime has changed.
        let still_serves = |old: String| old.contains("qddot-runtime") == text.contains("qddot-runtime");
        if path == manifest && std::fs::read_to_string(&path).is_ok_and(still_serves) {
            continue;
        }
        let parent = path.parent().unwrap_or(folder);
        std::fs::create_dir_all(parent).map_err(|error| cannot(parent, error))?;
        write_file(&path, text)?;
    }
    Ok(())
}

/// Whether a workspace above `folder` does not mention it, so that Cargo would refuse to build a package there.
fn is_stranger_in_workspace(folder: &Path) -> bool {
    let verdict = |root: &Path| {
        let manifest: toml::Table = std::fs::read_to_string(root.join("Cargo.toml")).ok()?.parse().ok()?;
        let workspace = manifest.get("workspace")?;
        let members = workspace.get("members").and_then(toml::Value::as_array).into_iter().flatten();
        let tables = [manifest.get("dependencies"), workspace.get("dependencies")];
        let dependencies = tables.into_iter().flatten().filter_map(toml::Value::as_table).flat_map(toml::Table::values);
        let mut paths = members.chain(dependencies.filter_map(|it| it.get("path"))).filter_map(toml::Value::as_str);
        Some(!paths.any(|path| root.join(path) == folder || root.join(path) == folder.with_file_name("*")))
    };
    folder.ancestors().skip(1).find_map(verdict).unwrap_or(false)
}
