//! A laid-out drawing as TikZ and as SVG.

use std::fmt::Write;

use super::sketch::{Page, Pen, Spot};
use crate::style::{escape, typeset};

const PIXELS_PER_EM: f64 = 17.0;

/// A pen's width in ems, the greys of its line and its filling from 0 for black to 100, and whether it is dashed.
fn look(pen: Pen) -> (f64, u8, Option<u8>, bool) {
    match pen {
        Pen::Body => (0.07, 0, Some(88), false),
        Pen::Guide => (0.1, 60, None, false),
        Pen::Bar => (0.34, 68, None, false),
        Pen::Reference => (0.04, 35, None, true),
        Pen::Thin | Pen::Arrow | Pen::Dimension => (0.045, 0, None, false),
        Pen::Line => (0.08, 0, None, false),
        Pen::Joint => (0.06, 0, Some(100), false),
        Pen::Mass => (0.06, 0, Some(15), false),
    }
}

/// Each line, followed by its arrowheads. A head stops short of a mass that would hide it.
fn lines(page: &Page) -> Vec<(Pen, Vec<Spot>)> {
    let hidden = |tip: Spot| {
        let rims = page.strokes.iter().filter(|stroke| matches!(stroke.0, Pen::Mass | Pen::Joint)).map(|rim| &rim.1);
        let circles =
            rims.map(|rim| (rim[0].lerp(&rim[rim.len() / 2], 0.5), (rim[0] - rim[rim.len() / 2]).norm() / 2.0));
        circles.filter(|(center, _)| (center - tip).norm() < 0.05).map(|circle| circle.1).fold(0.0, f64::max)
    };
    let head = |tip: Spot, before: Spot| {
        let back = (before - tip).try_normalize(0.0)?;
        let (tip, side) = (tip + back * hidden(tip), Spot::new(-back.y, back.x) * 0.11);
        Some((Pen::Mass, vec![tip + back * 0.08, tip + back * 0.5 + side, tip + back * 0.5 - side, tip + back * 0.08]))
    };
    let mut lines = Vec::new();
    for (pen, spots) in &page.strokes {
        let (last, behind) = (spots.len() - 1, (spots.len() / 8).max(1));
        lines.push((*pen, spots.clone()));
        lines.extend(head(spots[last], spots[last - behind]).filter(|_| matches!(pen, Pen::Arrow | Pen::Dimension)));
        lines.extend(head(spots[0], spots[behind]).filter(|_| *pen == Pen::Dimension));
    }
    lines
}

/// The middle and the radius of a closed line that is a circle.
fn circle(spots: &[Spot]) -> Option<(Spot, f64)> {
    let center = spots[0].lerp(&spots[spots.len() / 2], 0.5);
    let radius = (spots[0] - center).norm();
    let is_round = spots.len() > 20 && spots.iter().all(|spot| ((spot - center).norm() - radius).abs() < 1e-6);
    is_round.then_some((center, radius))
}

pub fn tikz(page: &Page) -> String {
    let mut tikz = String::from("\\begin{tikzpicture}[x=1em, y=1em, line cap=round, line join=round]\n");
    let at = |spot: &Spot| format!("({:.2},{:.2})", spot.x, spot.y);
    for (pen, spots) in lines(page) {
        let (width, line, fill, dashed) = look(pen);
        let fill = fill.map_or(String::new(), |grey| format!(", fill=white!{grey}!black"));
        let rows: Vec<_> = spots.chunks(6).map(|row| row.iter().map(at).collect::<Vec<_>>().join(" -- ")).collect();
        let path = circle(&spots)
            .map_or(rows.join("\n  -- "), |(center, radius)| format!("{} circle ({radius:.2})", at(&center)));
        let dashed = if dashed { ", dashed" } else { "" };
        let _ = writeln!(tikz, r"\draw[line width={width}em, draw=white!{line}!black{fill}{dashed}] {path};");
    }
    for label in &page.labels {
        let _ = writeln!(tikz, r"\node at {} {{${}$}};", at(&label.at), label.latex);
    }
    tikz + r"\end{tikzpicture}"
}

pub fn svg(page: &Page, title: &str) -> String {
    let pixel = |spot: &Spot| [spot.x, page.size.y - spot.y].map(|ems| (10.0 * PIXELS_PER_EM * ems).round() / 10.0);
    let (width, height, title) =
        ((PIXELS_PER_EM * page.size.x).ceil(), (PIXELS_PER_EM * page.size.y).ceil(), escape(title));
    let mut svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         role=\"img\" font-family=\"Latin Modern Roman, STIX Two Text, Times New Roman, serif\" \
         font-size=\"{PIXELS_PER_EM}\" text-anchor=\"middle\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\
         <title>{title}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n"
    );
    let grey = |percent: u8| format!("#{}", format!("{:02x}", u16::from(percent) * 255 / 100).repeat(3));
    for (pen, spots) in lines(page) {
        let (width, line, fill, dashed) = look(pen);
        let shape = match circle(&spots).map(|(center, radius)| (pixel(&center), radius * PIXELS_PER_EM)) {
            Some(([x, y], radius)) => format!("circle cx=\"{x}\" cy=\"{y}\" r=\"{radius:.1}\""),
            None => {
                let points: Vec<_> = spots.iter().map(pixel).map(|[x, y]| format!("{x},{y}")).collect();
                format!("polyline points=\"{}\"", points.join(" "))
            }
        };
        let (width, line, fill) = (width * PIXELS_PER_EM, grey(line), fill.map_or("none".into(), grey));
        let dashed = if dashed { " stroke-dasharray=\"5 5\"" } else { "" };
        let _ = writeln!(svg, "<{shape} stroke=\"{line}\" stroke-width=\"{width:.1}\" fill=\"{fill}\"{dashed}/>");
    }
    for label in &page.labels {
        let [x, y] = pixel(&(label.at - Spot::y() * 0.27));
        let _ = writeln!(svg, "<text x=\"{x}\" y=\"{y}\">{}</text>", typeset(&label.text, true));
    }
    svg + "</svg>\n"
}
