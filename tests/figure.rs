//! The drawing that opens a solution.

use qddot::{Derivation, Figure, Format, Mechanism, Source};

fn derived(text: &str) -> qddot::Derived {
    let no_file = |name: &str| Err(qddot::Error::new(format!("no file {name}")));
    Mechanism::parse(&Source::new("model.toml", text), &no_file, &[]).unwrap().derive(&Derivation::default()).unwrap()
}

fn of_gallery(name: &str) -> Figure {
    derived(qddot::GALLERY.iter().find(|model| model.0 == name).unwrap().1).figure().unwrap()
}

/// Each label's text and place, in the order of the texts.
fn labels(figure: &Figure) -> Vec<(String, [f64; 2])> {
    let svg = roxmltree::Document::parse(&figure.svg).unwrap();
    let label = |node: roxmltree::Node| {
        let text = node.descendants().filter(|part| part.is_text()).filter_map(|part| part.text()).collect();
        (text, ["x", "y"].map(|axis| node.attribute(axis).unwrap().parse().unwrap()))
    };
    let mut labels: Vec<(String, _)> = svg.descendants().filter(|node| node.has_tag_name("text")).map(label).collect();
    labels.sort_by(|a, b| a.0.cmp(&b.0));
    labels
}

fn texts(figure: &Figure) -> String {
    labels(figure).into_iter().map(|label| label.0).collect::<Vec<_>>().join("; ")
}

#[test]
fn coordinates_lengths_masses_and_gravity_are_named() {
    assert_eq!(texts(&of_gallery("double_pendulum")), "c₁; c₂; g; l₁; m₁, I₁; m₂, I₂; θ₁; θ₂");
    assert_eq!(texts(&of_gallery("cart_pole")), "M; g; l; m; x; θ");
    assert_eq!(texts(&of_gallery("spherical_pendulum")), "g; l; m; θ; φ");
    assert_eq!(texts(&of_gallery("wedge")), "M; g; m; s; x; α");
}

#[test]
fn a_mass_is_drawn_where_the_model_puts_it() {
    let place = |origin: &str| {
        let text = format!(
            "gravity = '-g*world.y'\nparameters = ['m', 'l', 'g']\ncoordinates = ['q']\n\
             bodies.bob = {{ origin = {origin}, mass = 'm' }}"
        );
        let labels = labels(&derived(&text).figure().unwrap());
        let [mass, angle] = ["m", "q"].map(|name| labels.iter().find(|label| label.0 == name).unwrap().1);
        [mass[0] > angle[0], mass[1] > angle[1]]
    };
    assert_eq!(place("['l*sin(q)', '-l*cos(q)']"), [true, true]);
    assert_eq!(place("['-l*sin(q)', 'l*cos(q)']"), [false, false]);
}

#[test]
fn energies_are_drawn_only_as_what_they_exactly_are() {
    let drawn = |coordinates: &str, kinetic: &str, potential: &str| {
        let text = format!(
            "parameters = ['m', 'M', 'k', 'l', 'g']\ncoordinates = {coordinates}\n\
             energy = {{ kinetic = \"{kinetic}\", potential = '{potential}' }}"
        );
        derived(&text).figure().map(|figure| texts(&figure))
    };
    assert_eq!(drawn("['q']", "m*l^2*q'^2/2", "-m*g*l*cos(q)").unwrap(), "g; l; m; q");
    assert_eq!(drawn("['x1', 'x2']", "m*x1'^2/2 + M*x2'^2/2", "k*(x1 - x2)^2/2").unwrap(), "M; k; m; x₁; x₂");
    assert_eq!(drawn("['r', 'phi']", "m*(r'^2 + r^2*phi'^2)/2 + M*r'^2/2", "M*g*r"), None);
    assert_eq!(drawn("['x']", "(m + M)*x'^2/2", "(M - m)*g*x"), None);
}

#[test]
fn only_a_whole_document_holds_the_figure() {
    let derived = derived(qddot::GALLERY.iter().find(|model| model.0 == "cart_pole").unwrap().1);
    let (tikz, text) = (derived.figure().unwrap().tikz, |format| derived.render(format).unwrap().to_string());
    assert!(text(Format::Standalone).contains(&tikz) && text(Format::Standalone).contains(r"\usepackage{tikz}"));
    assert!(!text(Format::Latex).contains("tikz"));
}
