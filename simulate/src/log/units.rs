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
const WORDS: [(&str, f64); 19] = [
    ("kg sec rad rads radian radians metre metres meter meters newton newtons volt volts amp amps ohm ohms", 1.0),
    ("count counts tick ticks raw °c", 1.0),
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
    table.iter().find(|entry| entry.0.split(' ').any(|known| known == name)).map(|entry| entry.1)
}

pub fn per_second(unit: &str) -> Option<f64> {
    if unit.is_empty() { Some(1.0) } else { find(&TIMES, &unit.to_lowercase()) }
}

/// What one of `unit` is in SI, with angles in radians: `kN·m`, `deg/s^2`, `m s-1`. All after a `/` divides.
pub fn in_si(unit: &str) -> Option<f64> {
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
    find(&SYMBOLS, name).or_else(|| find(&WORDS, &name.to_lowercase())).or_else(|| PREFIXES.iter().find_map(prefixed))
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
        ] {
            for unit in units.split(", ") {
                assert!(
                    in_si(unit).is_some_and(|found| (found / size - 1.0).abs() < 1e-9),
                    "{unit}: {:?}",
                    in_si(unit)
                );
            }
        }
        for unit in ["g", "lb", "K N", "1/min", "0.1 N", "furlong", "\u{fffd}", "mm^999", "°F"] {
            assert_eq!(in_si(unit), None, "{unit}");
        }
    }
}
