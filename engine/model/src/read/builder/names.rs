//! A robot's names as names that expressions can use.

use qddot_algebra::Spelling;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::read::elaborate::RESERVED;
use crate::read::expression::{is_name_part, is_name_start, normalize};

pub fn identifier(written: &str) -> String {
    let name: String = normalize(written).chars().map(|c| if is_name_part(c) { c } else { '_' }).collect();
    if name.starts_with(is_name_start) { name } else { format!("_{name}") }
}

/// Hands out names, each of which is free and prints like no other symbol.
#[derive(Default)]
pub struct Names {
    taken: FxHashSet<String>,
    spellings: FxHashSet<Spelling>,
    /// How many alternatives to each name have been tried.
    tried: FxHashMap<String, usize>,
}

impl Names {
    /// A symbol's name: `written` if that is free, or else with `_ending` added, and then a count.
    pub fn symbol(&mut self, written: &str, ending: &str) -> String {
        let name = self.free(written, ending, true);
        self.spellings.insert(Spelling::of(&name));
        name
    }

    /// The same for a body or a point, which is never printed as a symbol.
    pub fn place(&mut self, written: &str, ending: &str) -> String {
        self.free(written, ending, false)
    }

    fn free(&mut self, written: &str, ending: &str, is_symbol: bool) -> String {
        let stem = identifier(written);
        let tried = self.tried.entry(format!("{stem} {ending}")).or_default();
        loop {
            *tried += 1;
            let name = match *tried {
                1 => stem.clone(),
                2 => format!("{stem}_{ending}"),
                count => format!("{stem}_{ending}{}", count - 1),
            };
            let prints_alike = is_symbol && self.spellings.contains(&Spelling::of(&name));
            if !prints_alike && !RESERVED.contains(&name.as_str()) && self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}
