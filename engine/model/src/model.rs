//! A mechanism that has been read and checked.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use qddot_algebra::Expr;

use crate::manifold::mark_redundant_constraints;
use crate::{Constraint, Diagnostic, Equations, Resolver, Source, read};

/// A mechanism, checked and ready for deriving. It never changes, is cheap to clone, and can be shared among threads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// The `name` key, or else the file's stem. It can be any text.
    pub name: String,
    /// The comment that opens the file.
    pub description: String,
    /// The files that were read from the disk.
    pub files: Vec<PathBuf>,
    /// Remarks for the user that do not stop the work.
    pub notes: Vec<Diagnostic>,
    /// Only ever copied. A graph is not `Sync`, so the copying takes a lock.
    original: Arc<Mutex<Equations>>,
}

impl Model {
    /// Reads a model file: URDF if its name ends in `.urdf`, and otherwise TOML.
    ///
    /// Each of `settings` is `NAME=VALUE`, and replaces that value of the file's.
    pub fn load(path: impl AsRef<Path>, settings: &[&str]) -> Result<Self, Diagnostic> {
        let path = path.as_ref();
        let mut model = Self::beside(path, &Source::read(path)?, settings)?;
        model.files.insert(0, path.into());
        Ok(model)
    }

    /// Reads a model from memory, as if `text` were the file `name`. A file that it names is read from the disk.
    ///
    /// ```
    /// let text = r#"
    ///     parameters = { m = 2, k = 8 }
    ///     coordinates = ["x"]
    ///     energy = { kinetic = "m*x'^2/2", potential = "k*x^2/2" }
    /// "#;
    /// let model = qddot_model::Model::parse("spring.toml", text, &["x=0.5"])?;
    /// assert_eq!(model.name, "spring");
    ///
    /// let fault = qddot_model::Model::parse("spring.toml", &text.replace("k*x", "c*x"), &[]).unwrap_err();
    /// assert_eq!(fault.place().map(|place| place.line()), Some(4));
    /// # Ok::<(), qddot_model::Diagnostic>(())
    /// ```
    pub fn parse(name: &str, text: &str, settings: &[&str]) -> Result<Self, Diagnostic> {
        Self::beside(Path::new(name), &Source::new(name, text), settings)
    }

    /// Reads `source`, with the files that it names taken from the folder of `path`.
    fn beside(path: &Path, source: &Source, settings: &[&str]) -> Result<Self, Diagnostic> {
        let opened = RefCell::new(Vec::new());
        let disk = |name: &str| Source::read(opened.borrow_mut().push_mut(path.parent().unwrap_or(path).join(name)));
        let model = Self::read(source, &disk, settings)?;
        let mut files = opened.into_inner();
        files.dedup();
        Ok(Self { files, ..model })
    }

    /// Reads a model from memory and opens no file. `files` gives any other that the model names.
    ///
    /// ```
    /// use qddot_model::{Model, Source};
    ///
    /// let robot = r#"<robot>
    ///     <link name="base"/>
    ///     <link name="cart"><inertial><mass value="2"/></inertial></link>
    ///     <joint name="x" type="prismatic"><parent link="base"/><child link="cart"/></joint>
    /// </robot>"#;
    /// let files = |name: &str| Ok(Source::new(name, robot));
    /// let model = Model::read(&Source::new("pushed.toml", "urdf = 'cart.urdf'"), &files, &["tau_x=1"])?;
    /// assert_eq!(model.name, "pushed");
    /// # Ok::<(), qddot_model::Diagnostic>(())
    /// ```
    pub fn read(source: &Source, files: &dyn Resolver, settings: &[&str]) -> Result<Self, Diagnostic> {
        let mut reading = read::read(source, files, settings)?;
        let mut notes = std::mem::take(&mut reading.notes);
        let equations = checked(Equations::new(reading), &mut notes)?;
        let (name, description) = (equations.name.clone(), equations.description.clone());
        Ok(Self { name, description, files: Vec::new(), notes, original: Arc::new(Mutex::new(equations)) })
    }

    /// Its equations, with every constraint active.
    pub fn equations(&self) -> Equations {
        let mut equations = self.original.lock().unwrap_or_else(PoisonError::into_inner).clone();
        (equations.name, equations.description) = (self.name.clone(), self.description.clone());
        equations.files.clone_from(&self.files);
        equations
    }

    /// Its equations with only the constraints that are `active`. The others' multipliers are 0.
    ///
    /// It is an error if its speeds or quaternions need a constraint that is left out.
    pub fn equations_with(&self, active: impl Fn(&Constraint) -> bool) -> Result<Equations, Diagnostic> {
        let all = self.equations();
        let (constraints, open): (Vec<_>, Vec<_>) = all.constraints.iter().cloned().partition(active);
        let zeros: Vec<_> = open.iter().map(|constraint| (constraint.multiplier, Expr::ZERO)).collect();
        let outputs =
            all.graph().substitute(&all.outputs.iter().map(|output| output.value).collect::<Vec<_>>(), &zeros);
        let some = all.amended(|mechanics| {
            mechanics.constraints =
                constraints.into_iter().map(|kept| Constraint { redundant: false, ..kept }).collect();
            mechanics.special_geometry = false;
            mechanics.outputs.iter_mut().zip(outputs).for_each(|(output, value)| output.value = value);
        });
        checked(some, &mut Vec::new())
    }
}

/// `equations` with their redundant constraints marked, if the constraints suit the rest of the model.
fn checked(equations: Equations, notes: &mut Vec<Diagnostic>) -> Result<Equations, Diagnostic> {
    let equations = mark_redundant_constraints(equations, notes)?;
    equations.manifold().check_quaternions()?;
    equations.check_speeds()?;
    Ok(equations)
}
