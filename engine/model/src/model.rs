//! A mechanism that has been read and checked.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::disk::Disk;
use crate::fixed_point::Newton;
use crate::manifold::mark_redundant_constraints;
use crate::{Diagnostic, Equations, Mode, Resolver, Source, read};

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
    /// The equations as they were read: a friction acts only if it is written as a force.
    written: Original,
    smooth: Original,
    newton: Newton,
}

/// Equations that are only ever copied. A graph is not `Sync`, so the copying takes a lock.
#[derive(Clone, Debug)]
struct Original(Arc<Mutex<Equations>>);

impl Original {
    fn lock(&self) -> MutexGuard<'_, Equations> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The equations as they were read, and those of the smooth motion.
    fn both(written: Equations, newton: Newton) -> (Self, Self) {
        let new = |equations| Self(Arc::new(Mutex::new(equations)));
        let is_smooth = written.stops.is_empty() && written.frictions.is_empty();
        let smooth = (!is_smooth).then(|| new(written.clone().sliding(&Mode::default(), newton)));
        let written = new(written);
        (written.clone(), smooth.unwrap_or(written))
    }
}

impl Model {
    /// Reads a model file in TOML, or a robot in URDF, xacro or MJCF.
    ///
    /// Each of `settings` is `NAME=VALUE`, and replaces that value of the file's. Two kinds change how a robot is
    /// read: `robot.floating=true` frees its root, and `xacro.NAME=VALUE` gives a xacro file an argument.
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
        let disk = Disk::beside(path);
        let model = Self::read(source, &disk, settings)?;
        Ok(Self { files: disk.into_opened(), ..model })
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
        let newton = Newton::FOR_FLOATS;
        let (written, smooth) = Original::both(equations, newton);
        Ok(Self { name, description, files: Vec::new(), notes, written, smooth, newton })
    }

    fn with(&self, written: Equations) -> Self {
        let (written, smooth) = Original::both(written, self.newton);
        Self { written, smooth, ..self.clone() }
    }

    /// The model for work in high precision. It differs only where a friction's size has to be found by iteration.
    pub fn precise(&self) -> Self {
        let precise = Self { newton: Newton::PRECISE, ..self.clone() };
        let is_frictionless = self.written.lock().frictions.is_empty();
        if is_frictionless { precise } else { precise.with(self.copy(&self.written)) }
    }

    /// The model as documents print it: its functions stay unspecified whether or not they have laws, and each kept
    /// definition that is constant is a tied parameter. Its symbols are the same, and its expressions are its own.
    ///
    /// A law that the model cannot be read without, as one that makes a constraint linear, stays written out.
    pub fn by_name(&self) -> Self {
        let written = self.copy(&self.written);
        let redundant = |equations: &Equations| equations.constraints.iter().map(|c| c.redundant).collect::<Vec<_>>();
        let named = written.scope.by_name().and_then(|reading| checked(Equations::new(reading), &mut Vec::new()).ok());
        let is_alike =
            |named: &Equations| redundant(named) == redundant(&written) && named.inputs.len() == written.inputs.len();
        named.filter(is_alike).map_or_else(|| self.clone(), |named| self.with(named))
    }

    /// The model with four more matrices for the body or point `name`, all in the world's axes: `NAME_position` (3 × 1),
    /// `NAME_axes` (3 × 3), and with the linear rows first, `NAME_jacobian` (6 × the velocities) and `NAME_bias` (6 × 1).
    /// Messages call the name `origin`.
    pub fn with_frame(&self, origin: &str, name: &str) -> Result<Self, Diagnostic> {
        let written = self.copy(&self.written);
        let matrices = written.scope.frame(&written.space, origin, name)?;
        let is_taken = |name: &str| {
            written.scope.place_of(name).is_some() || written.matrices.iter().any(|matrix| matrix.name == name)
        };
        if let Some(matrix) = matrices.iter().find(|matrix| is_taken(&matrix.name)) {
            let error = Diagnostic::new(format!("the frame `{name}` needs the name `{}`, which is taken", matrix.name));
            return Err(error.help("ask for a frame once, and rename what the model calls so"));
        }
        let (graph, entries) = (written.graph(), matrices.iter().flat_map(|matrix| matrix.rows.concat()));
        let known = [written.rates(), written.input_symbols()].concat();
        let is_missing = |symbol: &_| graph.info(*symbol).primes > 0 && !known.contains(symbol);
        if let Some(missing) = graph.symbols_in(&entries.collect::<Vec<_>>()).into_iter().find(is_missing) {
            let message = format!("the frame `{name}` needs `{}`, which is not an input", graph.name(missing));
            return Err(
                Diagnostic::new(message).help("put the frame's `bias(acc(...))` under [outputs], which makes it one")
            );
        }
        Ok(self.with(written.amended(|mechanics| mechanics.matrices.extend(matrices))))
    }

    fn copy(&self, original: &Original) -> Equations {
        let mut equations = original.lock().clone();
        (equations.name, equations.description) = (self.name.clone(), self.description.clone());
        equations.files.clone_from(&self.files);
        equations
    }

    /// Its equations, with every stop open and every friction sliding.
    pub fn equations(&self) -> Equations {
        self.copy(&self.smooth)
    }

    /// The same without the test that each friction's size was found, if the sizes have a closed form.
    pub fn equations_in_closed_form(&self) -> Option<Equations> {
        self.copy(&self.written).sliding_with(&Mode::default(), |graph, sizes| sizes.in_closed_form(graph))
    }

    /// Its equations in `mode`. The closed stops, and then the slips of what sticks, follow its constraints. If these
    /// leave the model's own speeds too many, the state holds the rates.
    ///
    /// It is an error if those constraints contradict each other.
    pub fn equations_in(&self, mode: &Mode) -> Result<Equations, Diagnostic> {
        Ok(self.constrained_by(mode)?.sliding(mode, self.newton).with_states_solved())
    }

    /// Its equations with no stop closed, and no friction in any force or law. The outputs and the events' conditions
    /// hold the multipliers of the stops and frictions, for the caller to find.
    pub fn equations_without_contacts(&self) -> Equations {
        self.copy(&self.written).without_contacts()
    }

    fn constrained_by(&self, mode: &Mode) -> Result<Equations, Diagnostic> {
        let written = self.copy(&self.written);
        if *mode == Mode::default() {
            return Ok(written);
        }
        let equations = written.constrained_by(mode);
        checked_again(equations.clone()).or_else(|_| checked_again(equations.in_rates()))
    }
}

/// As [`checked`], for equations whose constraints have changed since.
fn checked_again(equations: Equations) -> Result<Equations, Diagnostic> {
    let unmarked = equations.amended(|mechanics| {
        mechanics.constraints.iter_mut().for_each(|constraint| constraint.redundant = false);
        mechanics.special_geometry = false;
    });
    checked(unmarked, &mut Vec::new())
}

/// `equations` with their redundant constraints marked, if the constraints suit the rest of the model.
fn checked(equations: Equations, notes: &mut Vec<Diagnostic>) -> Result<Equations, Diagnostic> {
    let equations = mark_redundant_constraints(equations, notes)?;
    equations.manifold().check_quaternions()?;
    equations.check_speeds()?;
    Ok(equations)
}
