//! From source to trees. Three small passes make tokens (`scan`, `join`, `mark`), and an LR(1) grammar builds the tree.

mod build;
mod join;
mod literal;
mod mark;
mod scan;
mod token;
mod tree;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, unused_imports)]
    grammar,
    "/syntax/grammar.rs"
);

use std::iter;
use std::ops::Range;

use lalrpop_util::ParseError;
pub use mark::is_infix_word;
use token::{Lexeme, Token};
pub use tree::{Assignment, Control, Expr, Form, How, Output, Query, Span, Template};

use crate::error::{Error, error};
use crate::runtime::attention;

/// An error in source, and where it is.
pub type Fault = (Error, Span);

/// A line of source, with those that continue it.
pub enum Line {
    /// Where its text is, backslash included.
    Command(Span),
    Statements(Vec<Expr>),
}

/// What a token is, for highlighting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Numbers, dates and times.
    Number,
    String,
    Symbol,
    Name,
    Verb,
    Adverb,
    /// Of a template, or a control word with its bracket.
    Keyword,
    Punctuation,
    Comment,
    Command,
    Invalid,
}

/// The most verbs and brackets that may stand one inside another.
const MAX_NESTING: usize = 50_000;

/// Runs the three passes.
fn lex(text: &[u8]) -> scan::Scan {
    let scan = scan::scan(text);
    let (lexemes, unfinished) = mark::mark(text, join::join(text, scan.lexemes));
    scan::Scan { lexemes, unfinished: unfinished || scan.unfinished, ..scan }
}

/// The lines that are not blank. Each is parsed when it is asked for, so that those before a mistake can run.
pub fn lines(text: &[u8]) -> impl Iterator<Item = Result<Line, Fault>> {
    let mut lexemes = lex(text).lexemes.into_iter().peekable();
    iter::from_fn(move || {
        while lexemes.next_if(|lexeme| matches!(lexeme.token, Token::Newline)).is_some() {}
        if let Some(command) = lexemes.next_if(|lexeme| matches!(lexeme.token, Token::Command)) {
            return Some(Ok(Line::Command(command.span)));
        }
        lexemes.peek()?;
        let mut depth = 0usize;
        let line = lexemes.by_ref().take_while(|lexeme| {
            depth += usize::from(lexeme.token.opens().is_some());
            depth = depth.saturating_sub(usize::from(matches!(lexeme.token, Token::Close(_))));
            depth > 0 || !matches!(lexeme.token, Token::Newline)
        });
        Some(parse(text, line.collect()).map(Line::Statements))
    })
}

fn parse(text: &[u8], line: Vec<Lexeme>) -> Result<Vec<Expr>, Fault> {
    if let Some(Lexeme { token: Token::Invalid(error), span }) =
        line.iter().find(|lexeme| matches!(lexeme.token, Token::Invalid(_)))
    {
        return Err((error.clone(), *span));
    }
    let is_long = line.len() > MAX_NESTING;
    let tokens = line.into_iter().map(|Lexeme { token, span }| {
        if is_long {
            attention::poll().map_err(|error| (error, span))?;
        }
        Ok((span.start, if token.is_separator() { Token::Semicolon } else { token }, span.end))
    });
    let statements = grammar::LineParser::new().parse(tokens).map_err(|error| match error {
        ParseError::User { error } => error,
        ParseError::UnrecognizedToken { token: (start, token, end), .. }
        | ParseError::ExtraToken { token: (start, token, end) } => {
            let error = match token {
                Token::End => error!(Parse, "this template stops short"),
                Token::Semicolon | Token::Close(_) => error!(Parse, "something is missing before this"),
                _ => error!(Parse, "{} cannot stand here", String::from_utf8_lossy(&text[start..end])),
            };
            (error, Span::new(start, end))
        }
        ParseError::UnrecognizedEof { location, .. } | ParseError::InvalidToken { location } => {
            (error!(Parse, "the line stops short"), Span::new(location.saturating_sub(1), location))
        }
    })?;
    if is_long {
        check_nesting(&statements)?;
    }
    Ok(statements)
}

/// Refuses a tree so deep that the passes over it would take more stack than is reasonable.
fn check_nesting(statements: &[Expr]) -> Result<(), Fault> {
    let mut level: Vec<&Expr> = statements.iter().collect();
    for _ in 0..MAX_NESTING {
        level = level.into_iter().flat_map(Expr::children).collect();
    }
    level
        .first()
        .map_or(Ok(()), |deep| Err((error!(Limit, "an expression may nest {MAX_NESTING} deep at most"), deep.span)))
}

/// Whether more lines are needed: a bracket or a string is open, or a template stops at a comma or keyword.
pub fn is_incomplete(text: &[u8]) -> bool {
    lex(text).unfinished
}

/// The tokens and comments of any text, in order.
pub fn tokens(text: &[u8]) -> Vec<(Range<usize>, Class)> {
    let scan = lex(text);
    let lexemes = scan.lexemes.iter().filter(|lexeme| !text[lexeme.span.range()].trim_ascii().is_empty());
    let classes = lexemes.map(|lexeme| (lexeme.span.range(), class(&lexeme.token, &text[lexeme.span.range()])));
    let mut all: Vec<_> = classes.chain(scan.comments.iter().map(|span| (span.range(), Class::Comment))).collect();
    all.sort_by_key(|(range, _)| range.start);
    all
}

fn class(token: &Token, text: &[u8]) -> Class {
    match token {
        Token::Literal(_) | Token::Number | Token::Invalid(_) => match text[0] {
            b'"' => Class::String,
            b'`' => Class::Symbol,
            b'(' | b'[' | b'{' => Class::Punctuation,
            _ if matches!(token, Token::Invalid(_)) => Class::Invalid,
            _ => Class::Number,
        },
        Token::Name(_) | Token::Column(_) | Token::SystemNoun(_) => Class::Name,
        Token::Verb(_) | Token::Monad(_) | Token::SystemMonad(_) | Token::Signal | Token::Trace => Class::Verb,
        Token::Adverb(_) => Class::Adverb,
        Token::Begin(_) | Token::Clause(_) | Token::Direction(_) | Token::Control(_) => Class::Keyword,
        Token::Command => Class::Command,
        _ => Class::Punctuation,
    }
}
