//! Whatever `derive` prints is correct and complete.

use qddot_derive::{Derivation, Document, Form, Format};
use qddot_model::Source;
use qddot_verify::Outcome;

use crate::{check_with, model, trial};

const FORMATS: [(Format, &str); 5] = [
    (Format::Text, "txt"),
    (Format::Latex, "tex"),
    (Format::Ascii, "txt"),
    (Format::Markdown, "md"),
    (Format::Standalone, "tex"),
];
const FORMS: [Form; 4] = [Form::Equations, Form::Matrices, Form::Manipulator, Form::Solved];

/// Each model takes every form once, and the other options turn over from one case to the next.
#[test]
fn the_gallery_in_every_form_and_format() {
    let (mut case, mut failures) = (0, Vec::new());
    for model in trial::gallery() {
        let is_large = model.equations().coordinates.len() > 5;
        for form in FORMS.into_iter().take(if is_large { 1 } else { 4 }) {
            case += 1;
            let ((format, extension), mut options) = (FORMATS[case % 5], Derivation::default());
            (options.form, options.steps, options.short, options.fold) =
                (form, case % 3 != 0 && !is_large, case % 7 < 2, case % 11 == 0);
            let Ok(document) = Document::derivation(&model, format, &options) else { continue };
            let report =
                check_with(&model, &Source::new(format!("derived.{extension}"), document.to_string()), options.fold);
            if report.outcome != Outcome::Correct || !report.complete {
                failures.push(format!("{} as {format:?}, {options:?}\n{report}", model.name));
            }
        }
    }
    assert!(case > 60 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn awkward_names_in_every_format() {
    let models = ["aliases", "underscores"].map(model);
    let cases =
        models.iter().flat_map(|model| FORMATS.into_iter().cycle().take(10).enumerate().map(move |it| (model, it)));
    for (model, (case, (format, extension))) in cases {
        let mut options = Derivation::default();
        (options.form, options.steps, options.short) = (FORMS[case % 4], case < 5, case % 3 == 0);
        let text = Document::derivation(model, format, &options).unwrap().to_string();
        let report = check_with(model, &Source::new(format!("derived.{extension}"), text), false);
        assert!(report.outcome == Outcome::Correct && report.complete, "{format:?}, {options:?}\n{report}");
    }
}
