//! The first pass over source: single tokens, comments, commands and brackets.

use logos::{Lexer, Logos};

use super::literal;
use super::token::{Bracket, Lexeme, Token};
use super::tree::{Control, Span};
use crate::error::{Result, error};
use crate::runtime::memory;
use crate::value::{Adverb, Sym, Value};
use crate::{io, verb};

/// The most brackets that may be open at once.
const MAX_BRACKETS: usize = 2_000;

#[derive(Logos, Clone, Copy, PartialEq)]
#[logos(utf8 = false)]
#[logos(skip r"[ \t\r\x0c]+")]
#[logos(subpattern name = r"[a-zA-Z][a-zA-Z0-9_]*")]
#[logos(subpattern clock = r"[0-9][0-9]+:[0-9][0-9](:[0-9][0-9](\.[0-9]+)?)?")]
#[logos(subpattern string = br#""([^"\\]|\\[\x00-\xff])*""#)]
enum Raw {
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|0[ni]|0[NI][dtp]?|[01]+b")]
    #[regex(r"[0-9]{4}\.[0-9]{2}\.[0-9]{2}(D(?&clock))?|(?&clock)")]
    Number,
    #[regex(b"(?&string)")]
    String,
    #[token("\"")]
    OpenString,
    #[regex(r"`([a-zA-Z.][a-zA-Z0-9_.]*)?")]
    Symbol,
    #[regex(b"`(?&string)")]
    QuotedSymbol,
    #[regex(r"\.?(?&name)(\.\.?(?&name))*\.?")]
    Name,
    #[regex(r"_[a-zA-Z]+")]
    System,
    #[regex(r"[-+*%&|<>=^!~,#_$?@.]|[0-6]:")]
    Verb,
    #[regex(r"([-+*%&|<>=^!~,#_$?@.]|[0-6]:):")]
    Monad,
    #[regex(r"['/\\]:?")]
    Adverb,
    #[regex(r"::?|[;\n]")]
    Punctuation,
    #[regex(r"[(\[{]|(if|do|while)\[")]
    Open,
    #[regex(r"[)\]}]")]
    Close,
}

/// What the first pass finds.
#[derive(Default)]
pub struct Scan {
    pub lexemes: Vec<Lexeme>,
    pub comments: Vec<Span>,
    /// Whether the source ends inside brackets or a string.
    pub unfinished: bool,
}

struct Opened {
    /// Where its lexeme is.
    position: usize,
    slots: usize,
}

struct Scanner<'a> {
    lexer: Lexer<'a, Raw>,
    found: Scan,
    open: Vec<Opened>,
}

pub fn scan(text: &[u8]) -> Scan {
    let mut scanner = Scanner { lexer: Raw::lexer(text), found: Scan::default(), open: Vec::new() };
    if text.starts_with(b"#!/") || text.starts_with(b"#! /") {
        scanner.comment();
    }
    while let Some(raw) = scanner.lexer.next() {
        if let Err(error) = scanner.make_room() {
            let span = Span::new(0, 1);
            return Scan { lexemes: vec![Lexeme { token: Token::Invalid(error), span }], ..Scan::default() };
        }
        if let Some(token) = scanner.token(raw) {
            scanner.found.lexemes.push(Lexeme { token, span: scanner.span() });
        }
    }
    if let Some(opened) = scanner.open.last() {
        scanner.found.unfinished = true;
        scanner.found.lexemes[opened.position].token = Token::Invalid(error!(Parse, "this bracket is never closed"));
    }
    scanner.found
}

impl Scanner<'_> {
    fn span(&self) -> Span {
        Span::new(self.lexer.span().start, self.lexer.span().end)
    }

    /// Checks the budget whenever the lexemes outgrow their room, which the later passes need as much of again.
    fn make_room(&self) -> Result<()> {
        let lexemes = &self.found.lexemes;
        if lexemes.len() < lexemes.capacity() { Ok(()) } else { memory::reserve::<Lexeme>(4 * lexemes.len()) }
    }

    fn take_rest_of_line(&mut self) {
        let rest = self.lexer.remainder();
        self.lexer.bump(memchr::memchr(b'\n', rest).unwrap_or(rest.len()));
    }

    fn comment(&mut self) {
        self.take_rest_of_line();
        self.found.comments.push(self.span());
    }

    fn token(&mut self, raw: Result<Raw, ()>) -> Option<Token> {
        let text = self.lexer.slice();
        let Ok(raw) = raw else { return Some(self.stray()) };
        Some(match raw {
            Raw::Number => Token::Number,
            Raw::String => literal::string(text).map_or_else(Token::Invalid, Token::Literal),
            Raw::OpenString => {
                self.found.unfinished = true;
                self.open.clear();
                self.lexer.bump(self.lexer.remainder().len());
                Token::Invalid(error!(Parse, "this string is never closed"))
            }
            Raw::Symbol => Token::Literal(Value::symbol(&text[1..])),
            Raw::QuotedSymbol => Token::Literal(Value::symbol(literal::unescape(&text[1..]))),
            Raw::Name => Token::Name(Sym::new(text)),
            Raw::System => system(text),
            Raw::Verb => Token::Verb(Sym::new(text)),
            Raw::Monad => Token::Monad(Sym::new(text)),
            Raw::Adverb => return self.slash(text),
            Raw::Punctuation => self.punctuation(text),
            Raw::Open => self.open(text),
            Raw::Close => self.close(bracket(text[0])),
        })
    }

    fn stray(&mut self) -> Token {
        let rest = &self.lexer.source()[self.span().start..];
        let character = String::from_utf8_lossy(&rest[..rest.len().min(4)]).chars().next().unwrap_or_default();
        self.lexer.bump(self.lexer.remainder().iter().take_while(|byte| !byte.is_ascii()).count());
        Token::Invalid(error!(Parse, "{character:?} (U+{:04X}) means nothing outside a string", u32::from(character)))
    }

    /// An adverb, a comment or a command, by what is on its left.
    fn slash(&mut self, text: &[u8]) -> Option<Token> {
        let before = self.lexer.source()[..self.span().start].last().copied().unwrap_or(b'\n');
        let starts_line = self.found.lexemes.last().is_none_or(|last| matches!(last.token, Token::Newline));
        if text[0] == b'/' && (before.is_ascii_whitespace() || b";([{".contains(&before)) {
            self.comment();
            return None;
        } else if text[0] == b'\\' && starts_line && self.open.is_empty() {
            self.take_rest_of_line();
            return Some(Token::Command);
        }
        Adverb::from_glyph(text).map(Token::Adverb)
    }

    fn punctuation(&mut self, text: &[u8]) -> Token {
        let token = match text {
            b":" => Token::Colon,
            b"::" => Token::DoubleColon,
            b";" => Token::Semicolon,
            _ => Token::Newline,
        };
        if let Some(opened) = self.open.last_mut() {
            opened.slots += usize::from(token.is_separator());
        }
        token
    }

    fn open(&mut self, text: &[u8]) -> Token {
        if self.open.len() == MAX_BRACKETS {
            self.open.clear();
            self.lexer.bump(self.lexer.remainder().len());
            return Token::Invalid(error!(Limit, "brackets nest more than {MAX_BRACKETS} deep"));
        }
        self.open.push(Opened { position: self.found.lexemes.len(), slots: 1 });
        match text {
            b"if[" => Token::Control(Control::If),
            b"do[" => Token::Control(Control::Do),
            b"while[" => Token::Control(Control::While),
            _ => Token::Open(bracket(text[0])),
        }
    }

    fn close(&mut self, bracket: Bracket) -> Token {
        let Some(opened) = self.open.pop() else {
            return Token::Invalid(error!(Parse, "this bracket closes nothing"));
        };
        match &self.found.lexemes[opened.position].token {
            opener if opener.opens() != Some(bracket) => {
                self.open.clear();
                return Token::Invalid(error!(Parse, "this bracket does not match the one that is open"));
            }
            Token::Open(Bracket::Square) if opened.position > 0 => self.find_conditional(&opened),
            _ => {}
        }
        Token::Close(bracket)
    }

    /// Gives a colon to the bracket after it if that makes a conditional. No monad takes three arguments, so
    /// `a+:[c;x;y]` is a sum, while `-:[x]` is a call.
    fn find_conditional(&mut self, opened: &Opened) {
        let [before, bracket, ..] = &mut self.found.lexemes[opened.position - 1..] else { return };
        let text = &self.lexer.source()[before.span.range()];
        let shorter = &text[..text.len() - 1];
        let remainder = match before.token {
            _ if !before.touches(bracket) => return,
            Token::Colon => None,
            Token::DoubleColon => Some(Token::Colon),
            _ if opened.slots < 3 => return,
            Token::Verb(_) if text == b"$" => None,
            Token::Monad(_) => Some(Token::Verb(Sym::new(shorter))),
            Token::Adverb(_) if !shorter.is_empty() => Adverb::from_glyph(shorter).map(Token::Adverb),
            _ => return,
        };
        before.span.end -= 1;
        *bracket = Lexeme { token: Token::Conditional, span: Span::new(before.span.end, bracket.span.end) };
        match remainder {
            Some(token) => before.token = token,
            None => drop(self.found.lexemes.remove(opened.position - 1)),
        }
    }
}

fn bracket(byte: u8) -> Bracket {
    match byte {
        b'(' | b')' => Bracket::Round,
        b'[' | b']' => Bracket::Square,
        _ => Bracket::Curly,
    }
}

/// A system name is a noun, an infix verb or a prefix one.
fn system(text: &[u8]) -> Token {
    let mut primitives = verb::sections().chain(io::SECTIONS).flat_map(|section| section.primitives);
    let name = Sym::new(text);
    if text.len() == 2 {
        Token::SystemNoun(name)
    } else if primitives.any(|primitive| primitive.name.as_bytes() == text && primitive.valence().0 == 2) {
        Token::Verb(name)
    } else {
        Token::SystemMonad(name)
    }
}
