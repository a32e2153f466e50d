//! The third pass: marks where each template begins and ends, and its keywords, commas and infix words. Anywhere else
//! these are plain names and verbs, and so the grammar needs only one token of lookahead.

use super::token::{Bracket, Clause, Lexeme, Token};
use super::tree::{Query, Span};
use crate::value::Sym;

const INFIX_WORDS: [&str; 23] = [
    "and", "or", "in", "within", "like", "xbar", "fby", "sublist", "fill", "wavg", "wsum", "cor", "cov", "mod", "div",
    "msum", "mavg", "mmin", "mmax", "ema", "xprev", "except", "inter",
];

/// Whether a template lets this word stand between its operands.
pub fn is_infix_word(name: Sym) -> bool {
    INFIX_WORDS.iter().any(|word| word.as_bytes() == name.bytes())
}

/// The state within one pair of brackets.
#[derive(Default)]
struct Level {
    /// The clause that each open template has reached, innermost last.
    open: Vec<Clause>,
    /// Whether the brackets are themselves in a template, with no braces between.
    inherited: bool,
    /// Where the last search for `from` stopped, and whether it found one.
    search: (usize, bool),
}

struct Marker<'a> {
    text: &'a [u8],
    source: &'a [Lexeme],
    done: Vec<Lexeme>,
    level: Level,
    outer: Vec<Level>,
}

/// The marked lexemes, and whether they stop at a comma or keyword of a template.
pub fn mark(text: &[u8], lexemes: Vec<Lexeme>) -> (Vec<Lexeme>, bool) {
    if !lexemes.iter().any(|lexeme| query(&lexeme.token).is_some()) {
        return (lexemes, false);
    }
    let mut marker = Marker { text, source: &lexemes, done: Vec::new(), level: Level::default(), outer: Vec::new() };
    let mut position = 0;
    while position < lexemes.len() {
        position += marker.read(position);
    }
    let last = lexemes.iter().rposition(|lexeme| !matches!(lexeme.token, Token::Newline));
    let searching = marker.level.search == (lexemes.len(), false);
    let begun = searching || !marker.level.open.is_empty();
    let unfinished =
        begun && last.is_some_and(|last| invites_more(&lexemes[last].token) && query(&lexemes[last].token).is_none());
    marker.close(0);
    (marker.done, unfinished)
}

fn query(token: &Token) -> Option<Query> {
    let Token::Name(name) = token else { return None };
    match name.bytes() {
        b"select" => Some(Query::Select),
        b"exec" => Some(Query::Exec),
        b"update" => Some(Query::Update),
        b"delete" => Some(Query::Delete),
        _ => None,
    }
}

fn clause(token: &Token) -> Option<Clause> {
    let Token::Name(name) = token else { return None };
    match name.bytes() {
        b"by" => Some(Clause::By),
        b"from" => Some(Clause::From),
        b"where" => Some(Clause::Where),
        b"order" => Some(Clause::Order),
        b"limit" => Some(Clause::Limit),
        _ => None,
    }
}

/// Whether a template goes on over a line break after this.
fn invites_more(token: &Token) -> bool {
    token.is_verb(",") || query(token).is_some() || clause(token).is_some_and(|clause| clause != Clause::Order)
}

impl Marker<'_> {
    /// The first lexeme after `position` that is no line break.
    fn after(&self, position: usize) -> Option<(usize, &Token)> {
        let mut rest = self.source.iter().map(|lexeme| &lexeme.token).enumerate().skip(position + 1);
        rest.find(|(_, token)| !matches!(token, Token::Newline))
    }

    /// Whether the lexeme at `position` would end a template.
    fn ends_expression(&self, position: usize) -> bool {
        match self.source.get(position).map(|lexeme| &lexeme.token) {
            None | Some(Token::Semicolon | Token::Close(_)) => true,
            // The first of several line breaks has already decided.
            Some(Token::Newline) if matches!(self.source[position - 1].token, Token::Newline) => false,
            Some(Token::Newline) => {
                let indented_clause = self.after(position).is_some_and(|(at, next)| {
                    let assigned = matches!(self.after(at), Some((_, Token::Colon | Token::Monad(_))));
                    clause(next).is_some() && !assigned && self.text[self.source[at].span.start - 1] != b'\n'
                });
                !indented_clause && !invites_more(&self.source[position - 1].token)
            }
            _ => false,
        }
    }

    fn is_from(&self, position: usize) -> bool {
        self.source[position].token.is_name("from") && self.after(position).is_some_and(|(_, next)| next.starts_noun())
    }

    /// Whether a blank follows the word at `position` and then, in the same expression, `from` and a noun.
    fn begins_template(&mut self, position: usize) -> bool {
        if !self.text.get(self.source[position].span.end).is_some_and(u8::is_ascii_whitespace) {
            return false;
        } else if self.level.search.0 <= position {
            let (mut at, mut depth) = (position + 1, 0);
            while at < self.source.len() && (depth > 0 || !self.ends_expression(at) && !self.is_from(at)) {
                depth += usize::from(self.source[at].token.opens().is_some());
                depth -= usize::from(matches!(self.source[at].token, Token::Close(_)));
                at += 1;
            }
            self.level.search = (at, at < self.source.len() && self.is_from(at));
        }
        self.level.search.1
    }

    /// Ends the open templates of this level but for the outermost `keep`.
    fn close(&mut self, keep: usize) {
        let end = self.done.last().map_or(0, |last| last.span.end);
        let ends = self.level.open.drain(keep..).map(|_| Lexeme { token: Token::End, span: Span::new(end, end) });
        self.done.extend(ends);
    }

    /// Marks the lexeme at `position`, and says how many were used.
    fn read(&mut self, position: usize) -> usize {
        let Lexeme { token, span } = &self.source[position];
        let in_template = self.level.inherited || !self.level.open.is_empty();
        let (marked, used) = match token {
            Token::Newline if !self.level.open.is_empty() && !self.ends_expression(position) => return 1,
            Token::Newline | Token::Semicolon | Token::Close(_) => {
                self.close(0);
                if matches!(token, Token::Close(_)) {
                    self.level = self.outer.pop().unwrap_or_default();
                }
                None
            }
            _ if token.opens().is_some() => {
                let inherited = in_template && token.opens() != Some(Bracket::Curly);
                self.outer.push(std::mem::replace(&mut self.level, Level { inherited, ..Level::default() }));
                None
            }
            _ if let Some(query) = query(token).filter(|_| self.begins_template(position)) => {
                self.level.open.push(Clause::Outputs);
                Some((Token::Begin(query), 1))
            }
            _ if in_template => self.inside(position),
            _ => None,
        }
        .unwrap_or_else(|| (token.clone(), 1));
        self.done.push(Lexeme { token: marked, span: span.to(self.source[position + used - 1].span) });
        used
    }

    /// What the lexeme at `position` means inside a template, and how many it takes up.
    fn inside(&mut self, position: usize) -> Option<(Token, usize)> {
        if let Some(direction) = self.direction(position) {
            return Some((direction, 1));
        }
        let (this, next) = (&self.source[position], self.source.get(position + 1)?);
        if this.token.is_name("col")
            && let Token::Literal(name) = &next.token
            && let Some(name) = name.as_text()
        {
            return Some((Token::Column(Sym::new(name)), 2));
        }
        let previous = &self.done.last()?.token;
        let after_noun = previous.ends_noun();
        if (after_noun || matches!(previous, Token::Begin(_) | Token::Direction(_)))
            && let Some((depth, clause)) = self.keyword(position)
        {
            self.close(depth + 1);
            self.level.open[depth] = clause;
            return Some((Token::Clause(clause), if clause == Clause::Order { 2 } else { 1 }));
        }
        let lists = self.level.open.last().is_some_and(|clause| !matches!(clause, Clause::From | Clause::Limit));
        let separates = lists && this.token.is_verb(",") && !matches!(next.token, Token::Adverb(_));
        match this.token {
            _ if separates && (after_noun || matches!(previous, Token::Direction(_))) => Some((Token::Comma, 1)),
            Token::Name(name) if after_noun && is_infix_word(name) && self.starts_operand(position + 1) => {
                Some((Token::Verb(name), 1))
            }
            _ => None,
        }
    }

    /// The clause that the word at `position` would begin, and which of the open templates it would belong to.
    fn keyword(&self, position: usize) -> Option<(usize, Clause)> {
        let clause = clause(&self.source[position].token)?;
        let (_, next) = self.after(position)?;
        let complete = match clause {
            Clause::From => self.is_from(position),
            Clause::Order => self.source[position + 1].token.is_name("by"),
            _ => !self.ends_expression(position + 1) && !next.is_verb(",") && !next.is_name("from"),
        };
        let accepts = |&reached: &Clause| reached < clause && (clause <= Clause::From || reached >= Clause::From);
        // Within a constraint, `where` is the word.
        let is_word = clause == Clause::Where && self.level.open.last() == Some(&Clause::Where);
        (complete && !is_word).then_some((self.level.open.iter().rposition(accepts)?, clause))
    }

    /// `asc` or `desc` at the end of a key of `order by`.
    fn direction(&self, position: usize) -> Option<Token> {
        let token = &self.source[position].token;
        let ends_key = |next: &Lexeme| next.token.is_verb(",") || clause(&next.token).is_some();
        let last = self.ends_expression(position + 1)
            || self.after(position).is_some_and(|(at, _)| ends_key(&self.source[at]));
        let ordering = self.level.open.last() == Some(&Clause::Order) && self.done.last()?.token.ends_noun();
        (ordering && last && (token.is_name("asc") || token.is_name("desc")))
            .then(|| Token::Direction(token.is_name("desc")))
    }

    /// Whether an infix word's right operand could start at `position`.
    fn starts_operand(&self, position: usize) -> bool {
        let (word, next) = (&self.source[position - 1], &self.source[position]);
        let is_verb = matches!(next.token, Token::Verb(_) | Token::Monad(_) | Token::SystemMonad(_));
        let separates = next.token.is_verb(",") && word.touches(next);
        (next.token.starts_noun() || is_verb) && !separates && self.keyword(position).is_none()
    }
}
