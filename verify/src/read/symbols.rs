//! What each command and each Unicode sign stands for.

use qddot_algebra::Spelling;
use unicode_normalization::UnicodeNormalization;

use super::token::{Bracket, Break, Gap, Kind, Relation, Style};

const IGNORED: &str = "displaystyle textstyle scriptstyle scriptscriptstyle nonumber notag limits nolimits ! big Big \
    bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr bigm Bigm middle qedhere allowbreak nobreak displaybreak \
    relax hline strut mathstrut small footnotesize scriptsize tiny normalsize large Large LARGE huge rm it sf bf cal \
    negthinspace negmedspace negthickspace checkmark square Box blacksquare qed IEEEnonumber IEEEyesnumber MoveEqLeft \
    xspace protect centering bigskip medskip smallskip noindent par newpage hfil break nolinebreak mathstyle inline Huge boldmath";
const DROPPED_WITH_ARGUMENT: &str = "label tag color phantom hphantom vphantom vspace eqref ref cite \
    noalign cline dpi fn";
const TRANSPARENT: &str = "boxed fbox Aboxed ensuremath mathop mathord mathbin mathrel mathinner smash cancel bcancel \
    xcancel lefteqn shoveleft shoveright mathclap mathllap mathrlap hl";
const FUNCTIONS: &str =
    "sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh exp log ln min max sgn sign det asin acos atan";
const STOPS: &str = "Rightarrow Longrightarrow implies iff Leftrightarrow Longleftrightarrow rightarrow \
    longrightarrow to Leftarrow impliedby leftrightarrow therefore because leadsto mapsto forall land wedge colon";
const INEQUALITIES: &str = "le leq ge geq leqslant geqslant lt gt ne neq ll gg propto sim in";
const CONNECTIVES: &str = "and or so then thus hence therefore where with let if for when gives giving since because \
    i.e. also finally now but that we get have is are becomes yields obtain find which";

/// Whether `word` is in a list that spaces separate.
pub(crate) fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// Whether `name` is a command that stands only in formulas.
pub(super) fn is_mathematical(name: &str) -> bool {
    listed("frac dfrac tfrac sqrt partial dot ddot cdot", name)
        || listed(FUNCTIONS, name)
        || Spelling::letter(name).is_some()
}

/// What a command does.
pub(super) enum Action {
    Emit(Kind),
    Space(Gap),
    Ignore,
    DropArgument,
    /// Its argument stands as if the command were not there, after this many others are dropped.
    Unwrap(usize),
    Dots(u8),
    Style(Style),
    /// It makes another name, with this ending.
    Accent(&'static str),
    /// Its argument is a name in upright letters.
    Upright,
    Text,
    /// The lexer knows it by name, or not at all.
    Other,
}

pub(super) fn command(name: &str) -> Action {
    let operator = |c| Action::Emit(Kind::Operator(c));
    match name {
        "," | ":" | ";" | " " | "\n" | "\r" | ">" | "thinspace" | "medspace" | "thickspace" | "enspace" | "space" => {
            Action::Space(Gap::Space)
        }
        "quad" | "qquad" | "hfill" | "eqno" => Action::Emit(Kind::Break(Break::Quad)),
        "cr" | "newline" | "linebreak" => Action::Emit(Kind::Break(Break::Row)),
        "cdot" | "ast" | "bullet" | "cdotp" | "*" | "vdot" | "dotproduct" | "centerdot" => operator('*'),
        "times" | "cross" | "cp" | "crossproduct" => operator('×'),
        "pm" => operator('±'),
        "mp" => operator('∓'),
        "lparen" => Action::Emit(Kind::Open(Bracket::Round)),
        "rparen" => Action::Emit(Kind::Close(Bracket::Round)),
        "div" | "slash" => operator('/'),
        "lvert" | "rvert" | "vert" | "|" | "lVert" | "rVert" | "Vert" | "mid" => operator('|'),
        "degree" | "circ" => operator('°'),
        "{" | "lbrace" => Action::Emit(Kind::Open(Bracket::Curly)),
        "}" | "rbrace" => Action::Emit(Kind::Close(Bracket::Curly)),
        "lbrack" => Action::Emit(Kind::Open(Bracket::Square)),
        "rbrack" => Action::Emit(Kind::Close(Bracket::Square)),
        "equiv" | "coloneqq" | "coloneq" | "triangleq" | "doteq" | "eqqcolon" => {
            Action::Emit(Kind::Relation(Relation::Equal))
        }
        "approx" | "simeq" | "cong" | "approxeq" => Action::Emit(Kind::Relation(Relation::Approximate)),
        "partial" => Action::Emit(Kind::Partial),
        "prime" => Action::Emit(Kind::Marks(1)),
        "ud" | "dif" => Action::Emit(Kind::Letter('d')),
        "imath" => Action::Emit(Kind::Letter('i')),
        "jmath" => Action::Emit(Kind::Letter('j')),
        "top" | "intercal" => Action::Emit(Kind::Letter('T')),
        "dot" | "Dot" => Action::Dots(1),
        "ddot" | "Ddot" => Action::Dots(2),
        "dddot" => Action::Dots(3),
        "ddddot" => Action::Dots(4),
        "mathbf" | "boldsymbol" | "bm" | "pmb" | "vec" | "overrightarrow" | "underline" | "vb" | "va" | "vv"
        | "mathbfit" | "vectorbold" | "vectorarrow" | "symbf" | "bold" => Action::Style(Style::Vector),
        "mathcal" | "mathscr" | "mathfrak" | "mathbb" => Action::Style(Style::Script),
        "bar" | "overline" => Action::Accent("bar"),
        "hat" | "widehat" | "vu" | "vectorunit" => Action::Accent("hat"),
        "tilde" | "widetilde" => Action::Accent("tilde"),
        "mathrm" | "mathit" | "mathsf" | "mathtt" | "mathnormal" | "operatorname" => Action::Upright,
        "text" | "textrm" | "textit" | "textbf" | "textsf" | "texttt" | "textnormal" | "textup" | "mbox" | "hbox"
        | "emph" | "intertext" | "shortintertext" => Action::Text,
        "textcolor" | "colorbox" | "mathcolor" | "underset" | "cancelto" => Action::Unwrap(1),
        _ if Spelling::letter(name).is_some() => Action::Emit(Kind::Word(name.into())),
        _ if listed(FUNCTIONS, name) => Action::Emit(Kind::Function(name.into())),
        _ if listed(STOPS, name) => Action::Emit(Kind::Break(Break::Stop)),
        _ if listed(INEQUALITIES, name) => Action::Emit(Kind::Break(Break::Inequality)),
        _ if listed(IGNORED, name) => Action::Ignore,
        _ if listed(DROPPED_WITH_ARGUMENT, name) => Action::DropArgument,
        _ if listed(TRANSPARENT, name) => Action::Unwrap(0),
        _ => Action::Other,
    }
}

/// The style that a declaration such as `\bf` gives the rest of its group.
pub(super) fn font(command: &str) -> Option<Style> {
    match command {
        "bf" => Some(Style::Vector),
        "cal" => Some(Style::Script),
        _ => None,
    }
}

/// The token that a character is by itself.
pub(super) fn character(c: char) -> Option<Kind> {
    Some(match c {
        '0'..='9' => Kind::Digit(c),
        'a'..='z' | 'A'..='Z' => Kind::Letter(c),
        '+' | '-' | '±' | '∓' | '*' | '×' | '/' | ',' | ';' | '.' | '|' | '°' | '!' => Kind::Operator(c),
        '−' | '–' | '—' | '‐' | '‑' | '‒' => Kind::Operator('-'),
        '·' | '⋅' | '∙' | '•' | '∗' | '@' => Kind::Operator('*'),
        '÷' | '∕' | '⁄' => Kind::Operator('/'),
        '‖' | '∣' => Kind::Operator('|'),
        '(' => Kind::Open(Bracket::Round),
        ')' => Kind::Close(Bracket::Round),
        '[' => Kind::Open(Bracket::Square),
        ']' => Kind::Close(Bracket::Square),
        '{' => Kind::Open(Bracket::Curly),
        '}' => Kind::Close(Bracket::Curly),
        '=' | '≡' | '≔' | '≜' | '≝' => Kind::Relation(Relation::Equal),
        '≈' | '≃' | '≅' => Kind::Relation(Relation::Approximate),
        '\'' | '′' | '’' | '‘' | '´' | 'ʹ' | '\u{307}' | '˙' => Kind::Marks(1),
        '″' | '"' | '”' | '\u{308}' | '¨' => Kind::Marks(2),
        '‴' | '\u{20db}' => Kind::Marks(3),
        '\u{20d7}' => Kind::Style(Style::Vector),
        '∂' | '𝜕' => Kind::Partial,
        '√' => Kind::Function("sqrt".into()),
        '∆' => Kind::Word("Delta".into()),
        'ℒ' | '𝓛' => Kind::Word("lagrangian".into()),
        '&' => Kind::Break(Break::Cell),
        '<' | '>' | '≤' | '≥' | '≠' | '≪' | '≫' | '∝' | '∈' => Kind::Break(Break::Inequality),
        ':' | '∀' | '∎' | '→' | '⇒' | '⟹' | '⇔' | '⟺' | '⟶' | '∴' | '✓' | '✔' => {
            Kind::Break(Break::Stop)
        }
        _ if unicode_ident::is_xid_continue(c) => {
            let stem = Spelling::of(c.encode_utf8(&mut [0; 4])).stem;
            stem.parse().map_or_else(|_| Kind::Word(stem.into()), Kind::Letter)
        }
        _ => return None,
    })
}

/// Signs that are typed as several characters, longest first.
pub(super) const LIGATURES: [(&str, char); 18] = [
    ("...", '…'),
    ("+/-", '±'),
    ("<=>", '⇒'),
    ("==>", '⇒'),
    ("-->", '⇒'),
    ("=>", '⇒'),
    ("->", '⇒'),
    ("<=", '≤'),
    (">=", '≥'),
    ("!=", '≠'),
    ("==", '='),
    (":=", '='),
    ("=:", '='),
    ("~=", '≈'),
    ("=~", '≈'),
    ("**", '^'),
    (".*", '*'),
    (".^", '^'),
];

pub(super) fn compatible(c: char) -> char {
    c.nfkd().next().unwrap_or(c)
}

/// What a raised character is when it is lowered to the line.
pub(super) fn superscript(c: char) -> Option<char> {
    "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿᵀ".contains(c).then(|| compatible(c))
}

pub(super) fn subscript(c: char) -> Option<char> {
    matches!(c, '₀'..='₉' | 'ₐ'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ').then(|| compatible(c))
}

/// The numerator and denominator of a sign such as ½.
pub(super) fn vulgar_fraction(c: char) -> Option<(String, String)> {
    let spelt: String = Some(c).filter(|c| matches!(c, '¼'..='¾' | '⅐'..='⅞'))?.nfkd().collect();
    spelt.split_once('⁄').map(|(top, bottom)| (top.into(), bottom.into()))
}

/// The combining mark that a command such as `\"` puts on a letter of a word.
pub(super) fn text_accent(command: &str) -> Option<char> {
    let marks = [
        ("`", '\u{300}'),
        ("'", '\u{301}'),
        ("^", '\u{302}'),
        ("~", '\u{303}'),
        ("\"", '\u{308}'),
        ("r", '\u{30a}'),
        ("v", '\u{30c}'),
        ("c", '\u{327}'),
    ];
    marks.into_iter().find(|&(name, _)| name == command).map(|(_, mark)| mark)
}

/// Whether `word` joins statements in a sentence.
pub(super) fn is_connective(word: &str) -> bool {
    listed(CONNECTIVES, &word.to_lowercase())
}

/// The name that a phrase such as "kinetic energy" stands for, unless it only leads on to the formula.
pub(super) fn name_in_words(words: &[&str]) -> Option<String> {
    let is_noun =
        |word: &&str| word.chars().all(char::is_alphabetic) && !is_connective(word) && !listed("by from using", word);
    match words {
        ["lagrangian"] => Some("lagrangian".into()),
        [energy @ ("kinetic" | "potential"), "energy"] => Some((*energy).into()),
        [_, _, ..] if words.iter().all(is_noun) => Some(words.join("_")),
        _ => None,
    }
}

/// The energy that a letter in script stands for.
pub(super) fn script_energy(letter: char) -> Option<&'static str> {
    match letter {
        'L' => Some("lagrangian"),
        'T' | 'K' => Some("kinetic"),
        'V' | 'U' => Some("potential"),
        _ => None,
    }
}
