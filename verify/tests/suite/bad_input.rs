//! Files that are broken, by accident or on purpose.

use fastrand::Rng;
use qddot_model::{ErrorKind, Source};
use qddot_verify::{Focus, Options, Outcome, verify, verify_with};

use crate::{check, hand, letter, model};

#[test]
fn what_passes_a_limit_is_refused_and_the_rest_is_judged() {
    let (pendulum, deep) =
        (model("pendulum"), |open: &str, close: &str| format!("$T = {}l{}$", open.repeat(5000), close.repeat(5000)));
    for text in [
        r"\def\a{\a} $T = \a$".to_owned(),
        r"\newcommand{\a}[1]{\a{#1#1}} $T = \a{x}$".to_owned(),
        r"\def\a{\b\b}\def\b{\a\a} Prose \a".to_owned(),
        deep("(", ")"),
        deep("{", "}"),
        deep(r"\frac{1}{", "}"),
        deep(r"\sin ", ""),
        deep("l^", ""),
        deep(r"\frac{d}{dt}", ""),
        deep("", "'"),
        r"$T = \sum_{i=1}^{4000000000} \sum_{j=1}^{9999} l$".to_owned(),
    ] {
        let report = check(&pendulum, "tex", &format!("{text}\n\n$T = K$"));
        assert_eq!(report.lines.iter().map(letter).collect::<String>(), "ui", "{text:.60}");
        assert!(report.lines[0].hint.as_ref().unwrap().contains("limit"), "{text:.60}: {:?}", report.lines[0].hint);
    }
    assert!(verify(&pendulum, &Source::new("large.txt", " ".repeat(5 << 20)), Options::default()).is_err());
}

#[test]
fn too_much_mathematics_is_refused_with_its_limit_and_its_place() {
    for (name, text, words) in [
        ("many.txt", "a=b\n".repeat(100_002), "100000 equals signs on line 100001"),
        ("many.md", "$a$\n".repeat(300_002), "300000 formulas on line 300001"),
        ("long.tex", format!("\n\\[T={}l\\]", "l+".repeat(1_000_000)), "2000000 symbols in formulas on line 2"),
    ] {
        let refusal = verify(&model("pendulum"), &Source::new(name, text), Options::default()).unwrap_err();
        assert!(refusal.kind() == ErrorKind::Limit && refusal.message().ends_with(words), "{refusal}");
    }
    let report = check(&model("pendulum"), "py", &"x,".repeat(500_001));
    assert!(report.outcome == Outcome::Unreadable && report.lines[0].hint.as_ref().unwrap().contains("1000000 tokens"));
}

#[test]
fn a_part_of_a_file_that_is_past_a_limit_is_judged() {
    let (chain, gap) = ("a=".repeat(50) + "a\n", " ".repeat(70_000));
    let part = "J = m l^2\nJ θ'' = m g l sin θ";
    let (rest, typeset) = (chain.repeat(2001), part.replace('\n', "$ and\n$"));
    let files = [
        ("work.txt", format!("## Mine\n{part}\n## Others\n{gap}\n{rest}")),
        ("work.md", format!("## Mine\n${typeset}$\n## Others\n{gap}\n\n$${rest}$$")),
    ];
    for (name, text) in files {
        let (mut by_lines, mut by_section) = (Focus::default(), Focus::default());
        (by_lines.lines, by_section.section) = (Some(3..=3), Some("Mine".into()));
        for focus in [by_lines, by_section] {
            let report =
                verify_with(&model("pendulum"), &Source::new(name, &text), Options::default(), &focus).unwrap();
            assert!(report.first_wrong == Some(3) && report.notes[0].contains("past a limit"), "{report}");
        }
    }
}

#[test]
fn a_column_counts_characters_on_a_long_line() {
    let report = check(&model("pendulum"), "md", &format!("é\n{}$θ'' = g \\sin θ/l$", "é ".repeat(300)));
    assert_eq!((report.lines[0].marks[0].line, report.lines[0].marks[0].column), (2, 608));
}

#[test]
fn other_files_are_never_opened() {
    let other = hand("shaken-pendulum.tex").display().to_string();
    let report = check(&model("shaken-pendulum"), "tex", &format!("\\input{{{other}}}\n\\include{{{other}}}"));
    assert_eq!((report.outcome, report.lines.len(), report.notes.len()), (Outcome::Empty, 0, 2));
}

#[test]
fn a_directive_is_found_whatever_its_spaces() {
    let nested = ".. note::\n\n   .. math::\n\n      T = V\n";
    for text in [nested.replace("      ", "\t"), nested.replace(' ', "\u{a0}")] {
        assert_eq!(check(&model("pendulum"), "rst", &text).first_wrong, Some(5), "{text}");
    }
}

#[test]
fn a_long_chain_of_definitions_needs_no_stack() {
    let chain: String = (1..5000).map(|step| format!("z{step} = z{} + sin(z{})\n", step - 1, step - 1)).collect();
    let report = check(&model("pendulum"), "txt", &format!("z0 = θ\n{chain}z4999 - z4998 = sin(z4998)"));
    assert_eq!(report.outcome, Outcome::Correct);
}

#[test]
fn mutated_files_get_a_report() {
    let scraps: Vec<_> = r"( ) { } [ ] ^ _ ' = ≈ \ \\ & $ $$ | / , ; % # d ∂ ² ₁ ½ θ̇ 0 1e999 \frac \dot \sqrt[ \text{ \begin{bmatrix} \end{bmatrix} \begin{align} \left \def \pdv \over \sum_i \pm \qty \mqty[ \underbrace{ ... ! ` \section{ <sub> ![ ^T ^{-1} ```".split(' ').collect();
    let files = [
        ("pendulum", "pendulum-constant.md"),
        ("shaken-pendulum", "shaken-pendulum.tex"),
        ("pendulum", "pendulum-small-angle.txt"),
        ("rigid-double-pendulum", "rigid-double-matrix.tex"),
    ];
    let mut random = Rng::with_seed(3);
    for (name, file) in files {
        let (model, original) = (model(name), std::fs::read_to_string(hand(file)).unwrap());
        for _ in 0..25 {
            let mut text = original.clone();
            for _ in 0..random.usize(1..30) {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                text.replace_range(
                    start..text.floor_char_boundary(start + random.usize(..4)),
                    random.choice(&scraps).unwrap(),
                );
            }
            let report = check(&model, file.rsplit('.').next().unwrap(), &text);
            assert!(
                report
                    .lines
                    .iter()
                    .all(|line| line.line <= text.lines().count()
                        && "imdga".contains(letter(line)) == line.hint.is_none()),
                "{text}"
            );
            assert!(report.to_string().ends_with(".\n"));
        }
    }
}
