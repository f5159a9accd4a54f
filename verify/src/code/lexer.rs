//! From source text to tokens and comments. Any text gives tokens: what is not understood is a symbol.

use std::ops::Range;

use crate::format::Language;
use crate::read::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Name,
    Number,
    /// A string, whose `text` lacks the quotes.
    Text,
    Symbol,
    /// The end of a line, where the language makes something of it.
    Newline,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub class: Class,
    pub text: &'a str,
    pub span: Span,
    /// Whether a space stands before it.
    pub spaced: bool,
    /// How far its line is set in.
    pub indent: usize,
    /// For an opening bracket, the index of the token that closes it.
    pub partner: Option<usize>,
}

pub(super) struct Comment {
    pub span: Span,
    pub text: String,
    /// Whether code stands before it on its line.
    pub trails: bool,
}

const SYMBOLS: [&str; 30] = [
    "**=", "//=", "..=", "...", "**", "//", "==", "!=", "~=", "<=", ">=", "+=", "-=", "*=", "/=", "%=", "^=", "|=",
    "&=", "&&", "||", "->", "=>", "::", "<<", "..", ".*", "./", ".^", ".'",
];

struct Lexer<'a, 'p> {
    text: &'a str,
    language: Language,
    place: &'p dyn Fn(Range<usize>) -> Span,
    at: usize,
    tokens: Vec<Token<'a>>,
    comments: Vec<Comment>,
    /// The brackets that are open.
    open: Vec<usize>,
    spaced: bool,
    indent: usize,
    starts_line: bool,
    in_define: bool,
}

/// The tokens of `text`, which end with [`Class::End`]. `place` says where a stretch of it stands in the file.
/// The rest is not read once there are more than `most`.
pub(super) fn lex<'a>(
    text: &'a str,
    language: Language,
    most: usize,
    place: &dyn Fn(Range<usize>) -> Span,
) -> (Vec<Token<'a>>, Vec<Comment>) {
    let mut lexer = Lexer {
        text,
        language,
        place,
        at: 0,
        tokens: Vec::new(),
        comments: Vec::new(),
        open: Vec::new(),
        spaced: false,
        indent: 0,
        starts_line: true,
        in_define: false,
    };
    while let Some(next) = lexer.rest().chars().next().filter(|_| lexer.tokens.len() <= most) {
        lexer.step(next);
    }
    lexer.push(Class::End, 0);
    (lexer.tokens, lexer.comments)
}

impl<'a> Lexer<'a, '_> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn line_length(&self) -> usize {
        self.rest().find('\n').unwrap_or(self.rest().len())
    }

    /// The length of the text up to the end of the next `closing` that starts at `from` or later.
    fn through(&self, from: usize, closing: &str) -> usize {
        self.rest()[from..].find(closing).map_or(self.rest().len(), |found| from + found + closing.len())
    }

    fn push(&mut self, class: Class, length: usize) {
        let (text, span) = (&self.rest()[..length], (self.place)(self.at..self.at + length));
        self.tokens.push(Token { class, text, span, spaced: self.spaced, indent: self.indent, partner: None });
        (self.at, self.spaced, self.starts_line) = (self.at + length, false, false);
    }

    fn comment(&mut self, length: usize) {
        let text = self.rest()[..length].trim_matches(|c: char| "#%/*!\"'".contains(c) || c.is_whitespace());
        let span = (self.place)(self.at..self.at + length);
        self.comments.push(Comment { span, text: text.to_owned(), trails: !self.starts_line });
        (self.at, self.spaced) = (self.at + length, true);
    }

    fn step(&mut self, next: char) {
        use Language::{C, Matlab, Python, Rust};
        let rest = self.rest();
        match (next, self.language) {
            ('\n', _) => self.newline(),
            _ if next.is_whitespace() || next == '\u{feff}' => {
                let width = if next == '\t' { 8 - self.indent % 8 } else { usize::from(next != '\u{feff}') };
                self.indent += if self.starts_line { width } else { 0 };
                (self.at, self.spaced) = (self.at + next.len_utf8(), true);
            }
            ('\\', Python | C) if rest[1..].trim_start_matches([' ', '\t', '\r']).starts_with('\n') => self.join(),
            ('.', Matlab) if rest.starts_with("...") => self.join(),
            ('%', Matlab) if self.starts_line && rest[..self.line_length()].trim() == "%{" => {
                self.comment(self.through(2, "%}"));
            }
            ('#', Python | Matlab) | ('%', Matlab) => self.comment(self.line_length()),
            // A notebook's magics and shell commands.
            ('%' | '!', Python) if self.starts_line && self.open.is_empty() => self.at += self.line_length(),
            ('/', C | Rust) if rest.starts_with("//") => self.comment(self.line_length()),
            ('/', C | Rust) if rest.starts_with("/*") => self.comment(self.through(2, "*/")),
            ('#', C) if self.starts_line => self.directive(),
            ('\'', Matlab) if self.follows_value() && !self.spaced => self.push(Class::Symbol, 1),
            // A lifetime or a label.
            ('\'', Rust) if !rest.starts_with("'\\") && rest.chars().nth(2) != Some('\'') => {
                self.at += 1 + name_length(&rest[1..]);
            }
            ('"' | '\'', _) => self.string(next),
            ('0'..='9', _) => self.number(),
            ('.', _) if rest[1..].starts_with(|c: char| c.is_ascii_digit()) && self.language != Rust => self.number(),
            _ if name_length(rest) > 0 => self.name(),
            _ => self.symbol(next),
        }
    }

    fn follows_value(&self) -> bool {
        self.tokens.last().is_some_and(|last| match last.class {
            Class::Symbol => matches!(last.text, ")" | "]" | "}" | "'" | ".'"),
            class => class != Class::Newline,
        })
    }

    /// Goes on with the next line as part of this one.
    fn join(&mut self) {
        (self.at, self.spaced) = (self.at + self.through(0, "\n"), true);
    }

    fn newline(&mut self) {
        let counts = match self.language {
            Language::Python => self.open.is_empty(),
            Language::Matlab => true,
            Language::C | Language::Rust => std::mem::take(&mut self.in_define),
        };
        let is_first = self.tokens.last().is_some_and(|last| last.class != Class::Newline);
        if counts && is_first {
            self.push(Class::Newline, 1)
        } else {
            self.at += 1
        }
        (self.spaced, self.starts_line, self.indent) = (true, true, 0);
    }

    fn directive(&mut self) {
        let word = self.rest()[1..].trim_start_matches([' ', '\t']);
        if word.starts_with("define") {
            self.push(Class::Symbol, 1);
            (self.at, self.in_define) = (self.text.len() - word.len() + "define".len(), true);
        } else {
            self.at += self.line_length();
        }
    }

    fn name(&mut self) {
        let (rest, length) = (self.rest(), name_length(self.rest()));
        let is_prefix = length <= 2 && rest[..length].chars().all(|c| "rbfuRBFU".contains(c));
        let hashes = rest[length..].bytes().take_while(|&byte| byte == b'#').count();
        match self.language {
            Language::Python if is_prefix && rest[length..].starts_with(['"', '\'']) => self.at += length,
            Language::Rust if is_prefix && rest[length + hashes..].starts_with('"') && rest.starts_with('r') => {
                self.push(Class::Text, self.through(length + hashes + 1, &format!("\"{}", "#".repeat(hashes))));
            }
            _ => self.push(Class::Name, length),
        }
    }

    fn string(&mut self, quote: char) {
        let rest = self.rest();
        let is_long = self.language == Language::Python && rest.starts_with(&quote.to_string().repeat(3));
        let mark = &rest[..if is_long { 3 } else { 1 }];
        let (mut characters, mut end, mut closed) = (rest.char_indices().skip(mark.len()), rest.len(), false);
        while let Some((place, character)) = characters.next() {
            closed = rest[place..].starts_with(mark);
            if closed || character == '\n' && !is_long && self.language != Language::Rust {
                end = place;
                break;
            }
            if character == '\\' && self.language != Language::Matlab {
                characters.next();
            }
        }
        let length = end + if closed { mark.len() } else { 0 };
        if is_long && self.starts_line && self.open.is_empty() {
            // A docstring may be the whole of a body, so it is a token as well as a comment.
            self.comment(length);
            self.at -= length;
        }
        self.push(Class::Text, length);
        self.tokens.last_mut().into_iter().for_each(|token| token.text = &rest[mark.len()..end]);
    }

    fn number(&mut self) {
        let rest = self.rest();
        let digits = |from: usize| from + rest[from..].bytes().take_while(|b| b.is_ascii_digit() || *b == b'_').count();
        let mut end = digits(0);
        let is_field = self.language == Language::Rust && self.tokens.last().is_some_and(|last| last.text == ".");
        let takes_point = rest[end..].strip_prefix('.').is_some_and(|after| match self.language {
            Language::Rust => !is_field && !after.starts_with('.') && name_length(after) == 0,
            Language::Matlab => !after.starts_with(['*', '/', '^', '\'']) && !after.starts_with(".."),
            Language::Python | Language::C => true,
        });
        end = if takes_point { digits(end + 1) } else { end };
        let sign = ["e+", "e-", "E+", "E-", "e", "E"].iter().find(|sign| rest[end..].starts_with(**sign));
        end = sign.map(|sign| end + sign.len()).filter(|&from| digits(from) > from).map_or(end, digits);
        self.push(Class::Number, end + rest[end..].bytes().take_while(u8::is_ascii_alphanumeric).count());
    }

    fn symbol(&mut self, first: char) {
        let applies = |symbol: &str| match symbol {
            "**" | "**=" | "//" | "//=" => matches!(self.language, Language::Python | Language::Matlab),
            ".*" | "./" | ".^" | ".'" | "~=" => self.language == Language::Matlab,
            "::" => matches!(self.language, Language::C | Language::Rust),
            _ => true,
        };
        let long = SYMBOLS.iter().find(|symbol| self.rest().starts_with(**symbol) && applies(symbol));
        let index = self.tokens.len();
        self.push(Class::Symbol, long.map_or(first.len_utf8(), |symbol| symbol.len()));
        match first {
            '(' | '[' | '{' => self.open.push(index),
            ')' | ']' | '}' => {
                // A bracket that was left open inside this pair is closed with it.
                let opening = ["(", "[", "{"][usize::from(first == ']') + 2 * usize::from(first == '}')];
                let inner = self.open.iter().rev().take(4).position(|&open| self.tokens[open].text == opening);
                if let Some(depth) = inner.map(|inner| self.open.len() - 1 - inner) {
                    self.tokens[self.open[depth]].partner = Some(index);
                    self.open.truncate(depth);
                }
            }
            _ => {}
        }
    }
}

fn name_length(text: &str) -> usize {
    if !text.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
        return 0;
    }
    text.find(|c| !unicode_ident::is_xid_continue(c)).unwrap_or(text.len())
}
