//! The units in a log's header, as factors to SI.

use std::f64::consts::{PI, TAU};

const POUND_FORCE: f64 = 4.448_221_615_260_5;

const PREFIXES: [(char, f64); 11] = [
    ('G', 1e9),
    ('M', 1e6),
    ('k', 1e3),
    ('K', 1e3),
    ('h', 1e2),
    ('c', 1e-2),
    ('m', 1e-3),
    ('u', 1e-6),
    ('µ', 1e-6),
    ('μ', 1e-6),
    ('n', 1e-9),
];

/// Those that take a prefix, and so depend on case.
const SYMBOLS: [(&str, f64); 7] = [
    ("m s rad N Nm Ns Nms Pa J W V A C F H T Wb Hz Ω ohm", 1.0),
    ("Ncm", 1e-2),
    ("Nmm L l", 1e-3),
    ("bar", 1e5),
    ("deg", PI / 180.0),
    ("gf", 9.806_65e-3),
    ("Wh Ah", 3600.0),
];

/// In any case. `g` and `lb` are left out, since each is used for a mass and for something else.
const WORDS: [(&str, f64); 22] = [
    ("kg sec rad rads radian radians metre metres meter meters newton newtons volt volts amp amps ohm ohms", 1.0),
    ("count counts tick ticks raw", 1.0),
    ("mm", 1e-3),
    ("cm", 1e-2),
    ("km knm kpa", 1e3),
    ("deg degs degree degrees ° º", PI / 180.0),
    ("dps", PI / 180.0),
    ("rev revs turn turns rps", TAU),
    ("rpm", TAU / 60.0),
    ("krpm", 1e3 * TAU / 60.0),
    ("min", 60.0),
    ("h hr", 3600.0),
    ("in inch inches", 0.0254),
    ("ft foot feet", 0.3048),
    ("mph", 0.447_04),
    ("kph", 1.0 / 3.6),
    ("lbf", POUND_FORCE),
    ("ozf", POUND_FORCE / 16.0),
    ("psi", POUND_FORCE / (0.0254 * 0.0254)),
    ("lbm", 0.453_592_37),
    ("% percent", 1e-2),
    ("gram grams", 1e-3),
];

const SPELT_PREFIXES: [(&str, f64); 5] =
    [("mega", 1e6), ("kilo", 1e3), ("centi", 1e-2), ("milli", 1e-3), ("micro", 1e-6)];

/// By their letters alone. Times a length, a pound or an ounce is a force.
const TORQUES: [(&str, f64); 3] = [
    ("ozin inoz ozinch", POUND_FORCE / 16.0 * 0.0254),
    ("lbin inlb lbsin inlbs", POUND_FORCE * 0.0254),
    ("lbft ftlb lbsft ftlbs", POUND_FORCE * 0.3048),
];

/// Words that tell of a scale without settling it.
const AMBIGUOUS: &str = "lb lbs pound pounds oz ounce ounces ton tons kip kips kn mn mnm ma mv kgcm thousands millions";

/// By their letters alone. These scales have an offset, so no factor converts them.
const TEMPERATURES: &str = "°c ºc degc degreec degreesc degreescelsius °f ºf degf degreef degreesf degreesfahrenheit";

/// Each unit of time, with how many of it make a second. Dividing by that keeps 100 ms the nearest number to 0.1.
const TIMES: [(&str, f64); 6] = [
    ("s sec secs second seconds", 1.0),
    ("ms msec millis milliseconds", 1e3),
    ("us µs μs usec micros microseconds", 1e6),
    ("ns nanoseconds", 1e9),
    ("min minutes", 1.0 / 60.0),
    ("h hours", 1.0 / 3600.0),
];

fn find(table: &[(&str, f64)], name: &str) -> Option<f64> {
    table.iter().find(|entry| is_among(entry.0, name)).map(|entry| entry.1)
}

pub fn per_second(unit: &str) -> Option<f64> {
    if unit.is_empty() { Some(1.0) } else { find(&TIMES, &unit.to_lowercase()) }
}

/// What the text beside an input's name says of its numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    /// A unit, of this size in SI.
    Unit(f64),
    /// Nothing of their scale: `filtered`, `PWM`, `0-255`.
    Remark,
    /// That they are scaled, but not by how much: `lb`, `x1000`, `deg/sample`.
    Ambiguous,
}

impl Scale {
    /// `text` may list a unit and remarks, as `kN, filtered` does.
    pub fn of(text: &str) -> Self {
        match Self::of_part(text) {
            unit @ Self::Unit(_) => unit,
            _ => {
                let parts = text.split([',', ';', ')', ']']).map(|part| part.trim_matches(['(', '[', ' ']));
                let mut scales =
                    parts.filter(|part| !part.is_empty()).map(Self::of_part).filter(|&s| s != Self::Remark);
                scales
                    .next()
                    .map_or(Self::Remark, |first| if scales.all(|s| s == first) { first } else { Self::Ambiguous })
            }
        }
    }

    fn of_part(text: &str) -> Self {
        let text = text.strip_prefix("in ").filter(|rest| !rest.starts_with(['l', 'o'])).unwrap_or(text);
        let (number, rest) = text.split_at(text.find(|c: char| !"0123456789.-–+± ".contains(c)).unwrap_or(text.len()));
        let is_range = number.trim_start_matches('-').contains(['-', '–', '±']) || number.contains("..");
        let text = if is_range { rest } else { text };
        let letters = text.to_lowercase().replace([' ', '-', '.', '*', '·', '⋅', '_'], "");
        if is_range && text.is_empty() || is_among(TEMPERATURES, &letters) {
            return Self::Remark;
        }
        // Makers of servos write `kg cm` for `kgf cm`, `G` is a gravity or a gauss, and `nm` is often meant for `Nm`.
        if letters == "kgcm" || letters == "g" || text == "nm" {
            return Self::Ambiguous;
        }
        if let Some(size) = find(&TORQUES, &letters).or_else(|| in_si(&text.replace(" per ", "/"))) {
            return Self::Unit(size);
        }
        let words = || text.split(|c: char| !c.is_alphanumeric() && !".°%".contains(c)).filter(|word| !word.is_empty());
        let is_scaled = |word: &str| {
            let is_english = is_among("in min turn h L l", word);
            !is_english && in_si(word).is_some_and(|size| size != 1.0)
                || word == "g"
                || is_among(AMBIGUOUS, &word.to_lowercase())
        };
        // `0.1 N` and `x1000` are multipliers, where `2`, `sensor 2` and `50 Hz` are not.
        let is_number = |word: &str| word.trim_matches(['x', 'X', 'e', 'E']).parse().is_ok_and(f64::is_finite);
        let is_factor =
            |word: &str| is_number(word) || word != "Hz" && (is_among("x k K", word) || in_si(word).is_some());
        let is_multiplier = text.len() > 2 && words().any(is_number) && words().all(is_factor);
        if is_multiplier || words().any(is_scaled) { Self::Ambiguous } else { Self::Remark }
    }
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// What one of `unit` is in SI, with angles in radians: `kN·m`, `deg/s^2`, `m s-1`. All after a `/` divides.
fn in_si(unit: &str) -> Option<f64> {
    if matches!(unit, "" | "-" | "1" | "1/s" | "K" | "a.u.") {
        return Some(1.0);
    }
    let plain = unit.replace('²', "2").replace('³', "3").replace('¹', "1").replace(['⁻', '−'], "-").replace("**", "^");
    let (mut rest, mut scale, mut sign) = (plain.as_str(), 1.0, 1);
    while let Some(first) = rest.chars().next() {
        if " *·⋅.-_()/".contains(first) {
            sign = if first == '/' { -1 } else { sign };
            rest = &rest[first.len_utf8()..];
            continue;
        }
        let (name, after) =
            rest.split_at(rest.find(|c: char| !c.is_alphabetic() && !"°%".contains(c)).unwrap_or(rest.len()));
        let after = after.strip_prefix('^').unwrap_or(after);
        let minus = usize::from(after.starts_with('-'));
        let digits = after[minus..].bytes().take_while(u8::is_ascii_digit).count();
        let (power, after) = after.split_at(if digits == 0 { 0 } else { minus + digits });
        let power: i8 = if power.is_empty() { 1 } else { power.parse().ok()? };
        // `ms-2` is metres per second squared.
        let factor = if name == "ms" && power < 0 { 1.0 } else { of_name(name)? };
        (scale, rest) = (scale * factor.powi(sign * i32::from(power)), after);
    }
    Some(scale).filter(|scale| scale.is_normal())
}

fn of_name(name: &str) -> Option<f64> {
    let prefixed = |&(prefix, factor): &(char, f64)| Some(factor * find(&SYMBOLS, name.strip_prefix(prefix)?)?);
    let word = name.to_lowercase();
    let spelt = |&(prefix, factor): &(&str, f64)| Some(factor * find(&WORDS, word.strip_prefix(prefix)?)?);
    let plain = find(&SYMBOLS, name).or_else(|| find(&WORDS, &word));
    plain.or_else(|| PREFIXES.iter().find_map(prefixed)).or_else(|| SPELT_PREFIXES.iter().find_map(spelt))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_have_their_published_sizes() {
        for (units, size) in [
            ("N, N m, N·m, N-m, Nm, N.m, kg m/s², m s^-2, ms-1, rad/s, N/(m s), V, kg*m**2, -, N/mm/km", 1.0),
            ("mm, mN, mNm, Nmm, N mm, mm/s², mA, mrad, ms", 1e-3),
            ("kN, KN, kNm, kPa, N/mm, kW", 1e3),
            ("deg, Deg, °, °/s, deg/s^2, degrees", 0.017_453_292_52),
            ("rpm, RPM, rev/min", 0.104_719_755_1),
            ("km/h", 0.277_777_777_8),
            ("lbf ft, ft-lbf", 1.355_817_948),
            ("kgf cm", 0.098_066_5),
            ("psi", 6_894.757_293),
            ("mm^2, µm", 1e-6),
            ("oz-in, in oz, ozf in", 7.061_551_814e-3),
            ("lb-ft, ft·lbs", 1.355_817_948),
            ("kilonewtons, in kN, filtered; kN, filtered) [kN, KNM", 1e3),
            ("%, 0-100 %", 1e-2),
            ("Hz, in N, 0-5 V, ±10 V, m per s", 1.0),
        ] {
            for unit in units.split(", ") {
                let scale = Scale::of(unit);
                assert!(matches!(scale, Scale::Unit(found) if (found / size - 1.0).abs() < 1e-9), "{unit}: {scale:?}");
            }
        }
    }

    #[test]
    fn only_a_doubt_about_scale_is_ambiguous() {
        for (texts, scale) in [
            (
                "degC, deg C, °C, °F, PWM, 0-255, -1..1, filtered, NM, sensor 2, 2, 50 Hz, 12 bit, in body axes",
                Scale::Remark,
            ),
            (
                "g, nm, lb, oz-in^2, kg-cm, 1/min, 0.1 N, x1000, N x 100, 10^3 N, 1e-3, deg/sample, kn, mm; deg",
                Scale::Ambiguous,
            ),
        ] {
            texts.split(", ").for_each(|text| assert_eq!(Scale::of(text), scale, "{text}"));
        }
    }
}
