//! Errors for the classic slips, each with its cure.

use super::registry;
use crate::error::{Error, error};
use crate::spelling::mistyped;
use crate::syntax::{self, Class, Expr, Form};
use crate::value::{Adverb, Sym};

pub fn undefined(name: Sym, known: &[String]) -> Error {
    let (error, text) = (error!(Value, "{name} has no value"), name.to_string());
    match text.split_once('_') {
        Some((count, list)) if known.iter().any(|known| known == count) => {
            error.with_hint(format!("_ can be part of a name; to drop or cut, write {count} _ {list}"))
        }
        _ if text == "from" => error.with_hint("a template starts with select, exec, update or delete, and a blank"),
        _ if let Some(near) = mistyped(name, known) => error.with_hint(format!("did you mean {near}?")),
        _ => error,
    }
}

pub fn unknown_primitive(name: Sym) -> Error {
    let text = name.to_string();
    let Some(rest) = text.strip_prefix('_').filter(|rest| rest.starts_with(char::is_alphabetic)) else {
        return error!(Nonce, "{name} has no meaning");
    };
    let hint = match mistyped(name, registry::primitives().map(|primitive| primitive.name)) {
        Some(near) if rest.len() > 1 => format!("did you mean {near}?"),
        _ => format!("to drop or to floor, put a blank after the _, as in _ {rest}"),
    };
    error!(Reserved, "{name} is no system name").with_hint(hint)
}

/// The error of `#'x`: a verb under an adverb is a dyad, and here it has no left operand.
pub fn missing_left_operand(verb: &Expr) -> Option<Error> {
    let Form::Derived(adverb @ (Adverb::Each | Adverb::EachLeft | Adverb::EachRight), operand) = &*verb.form else {
        return None;
    };
    let Form::Primitive(name) = *operand.form else { return None };
    let glyph = adverb.glyph();
    (registry::find(name.bytes())?.valence().0 == 2).then(|| {
        let error = error!(Valence, "{name}{glyph} needs a left operand");
        let has_monad = *adverb == Adverb::Each && registry::find(&[name.bytes(), b":"].concat()).is_some();
        if has_monad { error.with_hint(format!("for the monad on each item, write {name}:'")) } else { error }
    })
}

/// Adds a hint to an error that has none, if the line that raised it shows a slip that is valid k.
pub fn from_source(error: Error) -> Error {
    let Some(place) = error.trace().first().filter(|_| error.hint().is_none()) else { return error };
    let text = &place.source.text;
    let start = text[..place.span.start].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let line = text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
    let tokens = syntax::tokens(line);
    let hint = tokens.windows(2).enumerate().find_map(|(position, pair)| {
        let (first, second) = (&line[pair[0].0.clone()], &line[pair[1].0.clone()]);
        let ends_noun =
            !matches!(pair[0].1, Class::Verb | Class::Adverb | Class::Keyword) && !b"([{;:".contains(&first[0]);
        let operand_follows =
            tokens.get(position + 2).is_some_and(|(next, _)| !b"[;)]}'/\\:".contains(&line[next.start]));
        match (pair[0].1, pair[1].1) {
            (Class::Verb, Class::Comment) if second.get(1).is_some_and(|byte| *byte != b' ') => {
                Some("a blank before / starts a comment; an adverb touches its verb, as in +/x".to_owned())
            }
            (_, Class::Name) if ends_noun && operand_follows && syntax::is_infix_word(Sym::new(second)) => {
                let word = String::from_utf8_lossy(second);
                Some(format!("{word} stands between its operands only in a template; here write {word}[x;y]"))
            }
            _ => None,
        }
    });
    match hint {
        Some(hint) => error.with_hint(hint),
        None => error,
    }
}
