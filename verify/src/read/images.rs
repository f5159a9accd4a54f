//! Formulas in image links: the LaTeX in the address of a service that typesets it.

use std::ops::Range;

use super::excerpt::Excerpt;

/// What an address holds, and what the formula then follows in it.
const SERVICES: [(&str, &str); 10] = [
    ("codecogs.com/eqnedit", "latex="),
    ("codecogs.com/", "?"),
    ("/render/math", "math="),
    ("cht=tx", "chl="),
    ("latex.php", "latex="),
    ("/equation?", "tex="),
    ("math.vercel.app", "="),
    ("math.now.sh", "="),
    ("upmath.me/", "g/"),
    ("tex.cgi", "?"),
];

/// The entities and tags of HTML, and the entities of CodeCogs, that stand in formulas.
const ENTITIES: [(&str, &str); 25] = [
    ("<sub>", "_{"),
    ("</sub>", "}"),
    ("<sup>", "^{"),
    ("</sup>", "}"),
    ("<i>", ""),
    ("</i>", ""),
    ("<em>", ""),
    ("</em>", ""),
    ("<br>", " "),
    ("<br/>", " "),
    ("<br />", " "),
    ("&minus;", "-"),
    ("&middot;", "·"),
    ("&times;", "×"),
    ("&frac12;", "½"),
    ("&part;", "∂"),
    ("&space;", " "),
    ("&plus;", "+"),
    ("&hash;", "#"),
    ("&amp;", "&"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&nbsp;", " "),
    ("&#39;", "'"),
    ("&#x27;", "'"),
];

/// The longest link that is looked at.
const LONGEST: usize = 16_384;

/// `file` with each such image as a formula, and with HTML's entities decoded.
pub(super) fn as_formulas(file: &Excerpt) -> Excerpt {
    let (text, mut rewritten, mut place) = (&file.text, Excerpt::default(), 0);
    for (scheme, _) in text.match_indices("//") {
        let Some((whole, address)) = link_around(text, scheme, place) else { continue };
        let Some(formula) = formula_in(text, address.clone()) else { continue };
        decode(file, place..whole.start, false, &mut rewritten);
        place = whole.end;
        // A link to the service's editor only repeats the image that it wraps.
        if text[address].contains("eqnedit") {
            continue;
        }
        let has_words = |line: &str| line.rsplit('>').next().is_some_and(|rest| rest.chars().any(char::is_alphabetic));
        let inline = has_words(rewritten.text.rsplit(['\n', '$']).next().unwrap_or_default());
        rewritten.push(if inline { "\\(" } else { "$$" }, file.span(whole.start..whole.start + 1));
        decode(file, formula, true, &mut rewritten);
        rewritten.push(if inline { " \\)" } else { " $$" }, file.span(whole.end - 1..whole.end));
    }
    decode(file, place..text.len(), false, &mut rewritten);
    rewritten
}

/// The whole tag or link whose address has its `//` at `scheme`, and that address. Neither starts before `from`.
fn link_around(text: &str, scheme: usize, from: usize) -> Option<(Range<usize>, Range<usize>)> {
    let from = from.max(text.floor_char_boundary(scheme.saturating_sub(LONGEST)));
    let before = text.get(from..scheme)?.trim_end_matches("https:").trim_end_matches("http:");
    let after = &text[scheme..text.floor_char_boundary(scheme + LONGEST)];
    let host = &after[..after.floor_char_boundary(80)];
    SERVICES.iter().find(|(service, _)| host.contains(service))?;
    let line = after.lines().next()?;
    let (start, address, end) = match before.trim_end_matches(' ').chars().next_back()? {
        quote @ ('"' | '\'') => {
            let address = after.find(quote)?;
            let mut quoted = false;
            let closes = |c: char| {
                quoted ^= c == quote;
                c == '>' && !quoted
            };
            (before.rfind('<')?, address, address + 2 + after[address + 1..].find(closes)?)
        }
        '(' => {
            let mut depth = 1;
            let closes = |c: char| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth == 0
            };
            let close = line.find(closes).or_else(|| line.rfind(')'))?;
            let is_editor = host.contains("eqnedit");
            let start = before.rfind("![").filter(|_| !is_editor).unwrap_or(before.len() - 1);
            (start, line[..close].find(" \"").unwrap_or(close), close + 1)
        }
        // `[name]: address`, or a directive's `image:: address`.
        ':' => (before.rfind('\n').map_or(0, |end| end + 1), line.len(), line.len()),
        _ => return None,
    };
    Some((from + start..scheme + end, scheme..scheme + address))
}

fn formula_in(text: &str, address: Range<usize>) -> Option<Range<usize>> {
    let url = &text[address.clone()];
    let &(service, lead) = SERVICES.iter().find(|(service, _)| url.contains(service))?;
    let start = url.find(lead)? + lead.len();
    // Where the formula is one parameter, another may follow it.
    let is_parameter = |(place, _): &(usize, &str)| {
        let name = url[start + place + 1..].split_once('=').map(|(name, _)| name);
        lead.ends_with('=')
            && !service.starts_with("codecogs")
            && name.is_some_and(|name| !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    let length = url[start..].match_indices('&').find(is_parameter).map_or(url.len() - start, |(place, _)| place);
    let length = url[start..start + length].find("#gh-").unwrap_or(length);
    Some(address.start + start..address.start + start + length)
}

/// The letter of the `&theta;` that opens `text`, and the entity's length.
fn greek_entity(text: &str) -> Option<(char, usize)> {
    let (name, _) = text[..text.floor_char_boundary(12)].strip_prefix('&')?.split_once(';')?;
    Some((qddot_algebra::Spelling::letter(name)?, name.len() + 2))
}

/// Copies `range` with its entities decoded, and in an address its percent signs too.
fn decode(file: &Excerpt, range: Range<usize>, is_address: bool, into: &mut Excerpt) {
    let (text, mut place) = (&file.text[..range.end], range.start);
    // An encoder that writes a plus sign as `%2B` may write a space as `+`.
    let formula = &text[range.start..];
    let plus_is_space = is_address && formula.contains("%2B") && !formula.contains("%20") && !formula.contains(' ');
    let signs: &[char] = if is_address { &['&', '%', '+'] } else { &['&', '<'] };
    while let Some(sign) = text[place..].find(signs).map(|offset| place + offset) {
        let rest = &text[sign..];
        // Most of these signs open nothing, as in a table.
        if rest.starts_with(['&', '<']) && !rest[1..].starts_with(|c: char| c.is_alphabetic() || c == '#' || c == '/') {
            into.copy(file, place..sign + 1);
            place = sign + 1;
            continue;
        }
        into.copy(file, place..sign);
        let encoded = |length| {
            let decoded = percent_encoding::percent_decode_str(rest.get(..length)?).decode_utf8().ok()?;
            (decoded.chars().count() == 1).then(|| (decoded.into_owned(), length))
        };
        let (meant, length) = match ENTITIES.iter().find(|(entity, _)| rest.starts_with(entity)) {
            Some(&(entity, meant)) => (meant.into(), entity.len()),
            None if let Some((letter, length)) = greek_entity(rest) => (letter.into(), length),
            None if rest.starts_with('+') && plus_is_space => (" ".into(), 1),
            None => [3, 6, 9, 12].into_iter().find_map(encoded).unwrap_or_else(|| (rest[..1].into(), 1)),
        };
        into.push(if is_address && meant == "\n" { " " } else { &meant }, file.span(sign..sign + length));
        place = sign + length;
    }
    into.copy(file, place..range.end);
}
