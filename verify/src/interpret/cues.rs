//! What the words around a formula announce.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::read::{Context, Setting};

/// A subject that prose may bring up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cue {
    SmallMotions,
    Upright,
    Hanging,
    Released,
    Equilibrium,
    Solution,
    Ansatz,
    Conserved,
    /// A supposition, or one case among many.
    Condition,
    Reaction,
    Tension,
    Frequency,
    Effective,
    MassMatrix,
    Coriolis,
    Hamiltonian,
    /// One instant or place of a motion.
    Instant,
    Unforced,
    Undamped,
    Dimensionless,
    Lyapunov,
    SwingUp,
    AngularMomentum,
    /// The equation before any approximation.
    Exact,
    /// The result of a step.
    Becomes,
    Forced,
    Acceleration,
    AngularAcceleration,
    ConjugateMomentum,
    /// Control design and numerical methods.
    OtherField,
    /// A motion that a controller is to bring about.
    Control,
    CriticalDamping,
    /// An energy that is divided by a mass or an inertia.
    PerUnit,
    Nonlinear,
    Lagrangian,
    Mode,
    /// A direction in which something slides.
    Sliding,
    /// Names that stand for their changes from an operating point.
    Deviation,
    /// An expansion about the state in which every coordinate is zero.
    Origin,
    /// What the parameters must meet for an equilibrium to exist.
    Existence,
    /// A stop that is closed.
    Closed,
    Sticking,
    /// A coordinate that is kept from moving.
    Held,
    /// The act of expanding, and a word for the place at which that is done.
    Expansion,
    About,
    /// A state of which only the variables that are not zero are listed.
    OthersZero,
    NoEquilibrium,
}

/// The beginnings of the words that give each cue. An entry that ends in a space is a whole word.
#[rustfmt::skip]
const WORDS: [(Cue, &str); 47] = [
    (Cue::SmallMotions, "lineari|linéaris|lineali|linear approx|linear model|linear system|linear equation|\
        linear regime|linear form|small angle|small osc|small amplitude|small motion|small swing|small displacement|\
        small deviation|small perturb|small vibration|small deflection|for small|is small|are small|be small|\
        stays small|remains small|very small|sufficiently small|first order in|to first order|to the first order|\
        first order only|first order approx|first order taylor|lowest order|leading order|to second order|\
        higher order term|taylor|normal mode|harmonic approx|kleine winkel|kleine auslenk|kleine schwing|petites osc|\
        petits angles|pequeñas osc|ángulos pequeños|pequenas osc|piccole osc|линеариз|малых колеб|малые колеб|\
        малых угл|linearyz|małych|små |doğrusal|선형화|pequenos ângulos|ângulos pequenos|piccoli angoli|petite amplitude|\
        petits mouvements|kleinwinkel|für kleine|pour de petit|para pequeñ|para pequen|per piccol|при малых|simple harmonic|\
        small enough|as small|small values|small quantit|small departure|small disturb|slightly displaced|\
        displaced slightly|quadratic order|linear order|linear term|neglecting terms|transfer function|小振|线性化|小角|微振|線形化|微小"),
    (Cue::Upright, "upright|inverted|unstable|upward|up position|the top|vertically up|倒立"),
    (Cue::Hanging, "hanging|stable|downward|down position|the bottom|lowest point|oscillat"),
    (Cue::Released, "from rest|at rest|released|let go|dropped|starts|starting|initially|initial condition|\
        the start|energy is conserved|conservation of energy|amplitude|turning point|aus der ruhe|repos|reposo|静止"),
    (Cue::Equilibrium, "equilibri|équilibre|gleichgewicht|stationary|steady|fixed point|critical point|static|\
        circular orbit|circular motion|they balance|forces balance|virtual work|minimum|extrem|terminal|равновес|平衡"),
    (Cue::Solution, "solution|solv|integrat|lösung|solución|решени|解"),
    (Cue::Ansatz, "ansatz|trial|try |trying|guess|seek|look for|assum|suppos|propos|substitut"),
    (Cue::Conserved, "conserv|constant|integra|cyclic|invariant|erhalt|сохран|守恒"),
    (Cue::Condition, "if |when|at |for |let |set|suppos|assum|choos|chose|tak|case|initial|start|about |around|near |\
        where|with |limit|until|impos|requir|condition|correspond|para |si |se |cuando|quando|caso|für |wenn |\
        falls |bei |pour |quand |lorsque|при |если |当"),
    (Cue::Reaction, "tension|normal force|reaction|friction|constraint force|contact force|internal force|\
        free body|newton|multiplier|force balance|sum of forces|summing|sum the forces"),
    (Cue::Tension, "tension|spannung|seilkraft|натяжени|张力|張力"),
    (Cue::Frequency, "frequen|period|fréquence|pulsation|frecuencia|частот|период|频率|周期"),
    (Cue::Effective, "effective|effektiv|efectivo|effectif|эффективн|有效"),
    (Cue::MassMatrix, "mass matri|inertia matri|inertial matri|massenmatrix|matrice de masse|质量矩阵|惯性矩阵"),
    (Cue::Coriolis, "coriolis|centrifugal|centripetal"),
    (Cue::Hamiltonian, "hamilton|гамильтон|哈密顿"),
    (Cue::Instant, "at the bottom|at the top|lowest point|highest point|turning point|at the instant|at the moment|\
        initially|initial |at time|at t |maximum|at rest|at the start|at the end|finally at"),
    (Cue::Unforced, "unforced|undriven|unactuated system|uncontrolled|no external|no input|no control|no torque|\
        no applied|no driving|without external|without input|without control|without forcing|without any|\
        absence of|free motion|free vibration|free oscillation|free response|homogeneous equation|homogeneous solution|\
        zero input"),
    (Cue::Undamped, "undamped|frictionless|no damping|no friction|without damping|without friction|neglect friction|\
        neglecting friction|neglect damping|neglecting damping|ignore friction|ignoring friction|ignore damping|\
        ignoring damping|absence of|reibungsfrei|sans frottement|sin fricción|sin rozamiento"),
    (Cue::Dimensionless, "dimensionless|nondimension|non dimension|adimension|dimensionslos|rescal|natural units|\
        units such|units in which|units where|безразмер|无量纲"),
    (Cue::Lyapunov, "lyapunov|liapunov|ляпунов|李雅普诺夫"),
    (Cue::SwingUp, "swing up|swingup|swinging up|energy shaping|energy control|energy pumping|energy of the pendulum|\
        energy of the pole|pendulum s energy|pendulum energy"),
    (Cue::AngularMomentum, "angular momentum|drehimpuls|moment cinétique|momento angular|момент импульса|角动量|角運動量"),
    (Cue::Acceleration, "accel|accél|aceler|beschleunig|ускорен|加速度"),
    (Cue::AngularAcceleration, "angular acceleration|winkelbeschleunigung|accélération angulaire|aceleración angular"),
    (Cue::ConjugateMomentum, "generalized moment|generalised moment|conjugate moment|canonical moment|momentum conjugate"),
    (Cue::Exact, "exact equation|full equation|full nonlinear|exact form|large angle|large amplitude|large osc|large swing"),
    (Cue::Becomes, "become|reduce|simplif|linearizing|linearising|linearized|linearised|linearization of|approximat"),
    (Cue::Forced, "applied force|applied torque|external force|external torque|with the force|with the input|driven |forced |with force|with input|with control|with torque"),
    (Cue::OtherField, "cost |lqr|regulator|riccati|controller|control law|feedback|gain|lyapunov|kalman|observer|\
        transfer function|laplace|runge|euler method|euler s method|euler step|verlet|leapfrog|time step|timestep|\
        discreti|finite difference|numerical|reward|optimi"),
    (Cue::Control, "closed loop|control law|feedback|desired|error dynamics|sliding surface|reference model"),
    (Cue::CriticalDamping, "critically damp|critical damp|aperiodische|kritische dämpf|amortissement critique|\
        régime critique|amortiguamiento crítico|críticamente|amortecimento crítico|criticamente|smorzamento critico|\
        критическ|临界阻尼|臨界減衰"),
    (Cue::PerUnit, "per unit|specific |divid|rescal|normaliz|normalis|common factor|overall factor|constant factor|\
        por unidad|par unité|pro masse"),
    (Cue::Nonlinear, "nonlinear|non linear|nichtlinear|no lineal|não linear|non linéaire|нелинейн|非线性|非線形"),
    (Cue::Mode, "mode |modes |modo|eigen|shape|characteristic|secular|normalschwing|autovec|мод |моды|模态|简正"),
    (Cue::Sliding, "slid|skid|slip|moving|moves|to the right|to the left|forward|backward|kinetic friction|gleit|gliss|\
        desliz|скольж|滑动"),
    (Cue::Origin, "every variable is zero|every coordinate is zero|all variables are zero|all coordinates are zero"),
    (Cue::Existence, "exists if|exists only if|equilibrium only if"),
    (Cue::Closed, "is closed|are closed|in contact|contact phase|during contact|stance|touch|rests |resting|lies on|\
        pressed|against the|at the stop|at its stop|at the limit|at its limit|taut|berühr|en contact|en contacto"),
    (Cue::Sticking, "stick|stuck|stiction|static|not slip|without slip|no slip|not slid|not move|stays at rest|\
        remains at rest|stationary|rolls|rolling|haft|adhérence|estátic|покое"),
    (Cue::Held, "kept fixed|held fixed|held still|is fixed|be fixed|held at|locked|clamped|not move|festgehalten"),
    (Cue::Deviation, "its deviation|their deviation|the whole rate"),
    (Cue::Expansion, "linearize |linearise |linearizing|linearising|expand |expanding|linearized a|linearised a|\
        linearization a|linearisation a|expansion a|operating point"),
    (Cue::About, "about |around |operating point"),
    (Cue::OthersZero, "other variable is zero|other variables are zero"),
    (Cue::NoEquilibrium, "not an equilibrium|no equilibrium"),
    (Cue::Lagrangian, "lagrangian|lagrangien|lagrange funktion|lagrangefunktion|лагранжиан|拉格朗日量"),
];

type Starts = FxHashMap<&'static [u8], Vec<(Cue, &'static str)>>;

/// [`WORDS`] by their first bytes, so that a text is passed over only once.
static STARTS: LazyLock<Starts> = LazyLock::new(|| {
    let mut all = Starts::default();
    for (cue, starts) in WORDS {
        starts.split('|').for_each(|start| all.entry(&start.as_bytes()[..KEY]).or_default().push((cue, start)));
    }
    all
});
/// The length of the shortest entry.
const KEY: usize = 3;

const NEGATIONS: [&str; 10] = ["non", "not", "without", "no", "never", "cannot", "don", "won", "beyond", "avoid"];

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cues(u64);

impl Cues {
    pub fn of(text: &str) -> Self {
        let tight = text.replace(' ', "");
        let is_much_less = ["\\ll1", "≪1", "<<1", "\\sin\\theta\\to\\theta", "\\sin\\theta\\sim\\theta"]
            .iter()
            .any(|sign| tight.contains(sign));
        let words: Vec<_> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
        let text = format!(" {} ", words.join(" ").to_lowercase());
        // Chinese and Japanese put no spaces between words.
        let places = text.char_indices().filter(|&(at, c)| c >= '\u{3000}' || text[..at].ends_with(' '));
        let said = places.flat_map(|(at, _)| {
            let (before, rest) = text.split_at(at);
            let is_said = move |&&(cue, start): &&(Cue, &str)| {
                // "We do not assume small angles" announces nothing.
                let reach = if cue == Cue::SmallMotions { 4 } else { 1 };
                rest.starts_with(start)
                    && !before.split_whitespace().rev().take(reach).any(|word| NEGATIONS.contains(&word))
            };
            rest.as_bytes().get(..KEY).and_then(|key| STARTS.get(key)).into_iter().flatten().filter(is_said)
        });
        let cues = said.map(|&(cue, _)| cue).chain(is_much_less.then_some(Cue::SmallMotions));
        cues.map(Self::only).fold(Self::default(), Self::with)
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 >> cue as u32 & 1 == 1
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, cue: Cue) -> Self {
        Self(self.0 & !Self::only(cue).0)
    }

    pub fn only(cue: Cue) -> Self {
        Self(1 << cue as u32)
    }
}

/// The cues around a statement, from near to far. Each includes those before it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Surroundings {
    pub sentence: Cues,
    /// Its paragraph and its headings.
    pub paragraph: Cues,
    /// All that its section has said so far.
    pub section: Cues,
}

impl Surroundings {
    pub fn of(context: &Context) -> Self {
        let before = context.before.trim_end().trim_end_matches(['.', '。']);
        let last = before.rsplit_once(". ").or(before.rsplit_once(".\n")).map_or(before, |(_, last)| last);
        // Many end a sentence with a display and no full stop, and then a capital letter opens the next.
        let opens = |text: &str| text.trim_start().starts_with(char::is_uppercase);
        let start = last.rmatch_indices("$$").map(|(at, _)| at + 2).find(|&at| opens(&last[at..])).unwrap_or(0);
        let is_ended = context.setting == Setting::Display && opens(&context.after);
        let sentence = Cues::of(&last[start..]).with(Cues::of(if is_ended { "" } else { &context.after }));
        let paragraph = sentence.with(Cues::of(before)).with(Cues::of(&context.headings.join(" ")));
        // A state may be named in words alone, in a paragraph that has no formula.
        let earlier = Cues::of(&context.earlier);
        let is_named = |&cue: &Cue| earlier.has(cue) && (cue != Cue::OthersZero || context.setting == Setting::Code);
        let named = [Cue::Origin, Cue::OthersZero, Cue::Deviation].into_iter().filter(is_named);
        let paragraph = named.map(Cues::only).fold(paragraph, Cues::with);
        Self { sentence, paragraph, section: paragraph }
    }

    /// The cues that its sentence takes back, whatever was said before.
    pub fn withdrawn(self) -> impl Iterator<Item = Cue> {
        let said = |cue, unless| self.sentence.has(cue) && !self.sentence.has(unless);
        [
            (Cue::SmallMotions, said(Cue::Exact, Cue::Becomes)),
            (Cue::Unforced, said(Cue::Forced, Cue::Unforced)),
            (Cue::Sticking, said(Cue::Sliding, Cue::Sticking)),
        ]
        .into_iter()
        .filter_map(|(cue, is_withdrawn)| is_withdrawn.then_some(cue))
    }
}
