//! The help card, `\h` and the reference, from the declarations of the primitives and of the syntax.

use std::fmt::Write;

use super::input::INPUT_MARK;
use super::syntax_help::{CARD, FORMS};
use crate::error::{Result, error};
use crate::value::{Adverb, Example, Primitive};
use crate::{eval, spelling};

const HELP_COMMAND: (&str, &str) = ("\\h [thing]", "explain one thing, search the help, or list every name");
const WRAP: usize = 78;
/// The most topics that a search lists.
const MAX_MATCHES: usize = 20;

/// One thing that help explains.
#[derive(Clone, Copy)]
pub struct Topic {
    /// What follows `\h`.
    pub name: &'static str,
    /// A typical use.
    pub usage: &'static str,
    /// What it does.
    pub help: &'static str,
    /// Source, and what it prints.
    pub examples: &'static [Example],
}

impl From<&Primitive> for Topic {
    fn from(&Primitive { name, usage, help, examples, .. }: &Primitive) -> Self {
        Self { name, usage, help, examples }
    }
}

/// Each heading with its topics. Sections that share a title are one.
fn sections() -> indexmap::IndexMap<&'static str, Vec<Topic>> {
    let mut all = indexmap::IndexMap::<_, Vec<_>>::new();
    for section in eval::sections() {
        all.entry(section.title).or_default().extend(section.primitives.iter().map(Topic::from));
    }
    for (title, topics) in FORMS {
        all.entry(title).or_default().extend(*topics);
    }
    let command = |&(usage, help): &(&'static str, _)| Topic {
        name: usage.split_once(' ').map_or(usage, |(name, _)| name),
        usage,
        help,
        examples: &[],
    };
    all.insert("Commands", [HELP_COMMAND].iter().chain(eval::COMMANDS).map(command).collect());
    all
}

/// Everything that help explains.
pub fn topics() -> impl Iterator<Item = Topic> {
    sections().into_values().flatten()
}

/// The answer to a line that asks for help: `\`, `\h`, `\h THING`, or one of k3's pages such as `\+`.
pub(super) fn answer(line: &[u8]) -> Option<Result<String>> {
    let page = |belongs: fn(&str) -> bool| Ok(summary(topics().filter(|topic| belongs(topic.name))));
    Some(match str::from_utf8(line).ok()?.trim().strip_prefix('\\')? {
        "" | "?" => Ok(CARD.into()),
        "h" | "help" => Ok(index()),
        "+" => page(is_verb),
        "'" => page(is_adverb),
        "_" => page(is_system),
        "0" => page(|name| name.starts_with(|first: char| first.is_ascii_digit())),
        ":" | "." => page(|name| [":", "::", ":[", "if", "do", "while", "{", "..d", "..t"].contains(&name)),
        other => {
            let ("h" | "help", thing) = other.split_once(' ')? else { return None };
            explain(thing.trim())
        }
    })
}

fn is_verb(name: &str) -> bool {
    name.starts_with(|first| "+-*%&|<>=^!~,#_$?@.".contains(first)) && !name.contains(char::is_alphabetic)
}

fn is_adverb(name: &str) -> bool {
    Adverb::from_glyph(name.as_bytes()).is_some()
}

fn is_system(name: &str) -> bool {
    name.strip_prefix('_').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
}

fn index() -> String {
    let mut text = String::new();
    for (title, topics) in sections() {
        let names: Vec<_> = topics.iter().map(|topic| topic.name).collect();
        let _ = write!(text, "{title}\n{}", wrapped(&names.join(" "), "    "));
    }
    text + "\\h NAME explains one of these; \\h TEXT searches.\n"
}

fn explain(thing: &str) -> Result<String> {
    let found = named(thing);
    if !found.is_empty() {
        return Ok(found.iter().map(page).collect::<Vec<_>>().join("\n"));
    }
    let wanted = thing.to_lowercase();
    let mentions = |text: &str| text.to_lowercase().contains(&wanted);
    let section = sections().into_iter().find(|(title, _)| title.to_lowercase() == wanted).map(|(_, topics)| topics);
    let matches = || topics().filter(|topic| mentions(topic.usage) || mentions(topic.help)).take(MAX_MATCHES).collect();
    let found = section.unwrap_or_else(matches);
    if found.is_empty() {
        let nearest = spelling::nearest(thing, topics().map(|topic| topic.name)).unwrap_or_default();
        let hint = format!("the nearest name is {nearest}; \\h lists them all");
        return Err(error!(Value, "there is no help on {thing}").with_hint(hint));
    }
    Ok(summary(found.into_iter()))
}

/// The topics that `thing` names: both valences of a verb, or a function and then the adverb on it. A leading
/// underscore or backslash, or a final bracket, may be left out or put in.
fn named(thing: &str) -> Vec<Topic> {
    let exactly = |name: &str| topics().filter(|topic| topic.name == name).collect::<Vec<_>>();
    let mut found = exactly(thing);
    if !is_adverb(thing) && thing != ":" {
        found.extend(exactly(&format!("{thing}:")));
    }
    let respelled = [format!("_{thing}"), format!("\\{thing}"), thing.trim_end_matches(['[', ']', '}']).into()];
    let derived = || {
        let mut splits = [2, 1].into_iter().filter_map(|len| thing.split_at_checked(thing.len().checked_sub(len)?));
        let (operand, adverb) = splits.find(|(_, adverb)| is_adverb(adverb))?;
        Some([exactly(operand), exactly(adverb)].concat())
    };
    let mut readings = [found].into_iter().chain(respelled.iter().map(|name| exactly(name))).chain(derived());
    readings.find(|found| !found.is_empty()).unwrap_or_default()
}

fn page(topic: &Topic) -> String {
    format!("{}\n{}{}", topic.usage, wrapped(topic.help, "    "), transcript(topic, "    "))
}

fn transcript(topic: &Topic, indent: &str) -> String {
    let mut text = String::new();
    for (source, shown) in topic.examples {
        source.lines().for_each(|line| text += &format!("{indent}{INPUT_MARK}{line}\n"));
        shown.lines().for_each(|line| text += &format!("{indent}{line}\n"));
    }
    text
}

/// A line for each topic.
fn summary(topics: impl Iterator<Item = Topic>) -> String {
    let first_sentence = |help: &'static str| help.split_once(". ").map_or(help.trim_end_matches('.'), |parts| parts.0);
    topics.map(|topic| format!("{:<16} {}\n", topic.usage, first_sentence(topic.help))).collect()
}

fn wrapped(text: &str, indent: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < WRAP) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(format!("{indent}{word}")),
        }
    }
    lines.join("\n") + "\n"
}

/// The text of `docs/reference.md`.
pub fn reference() -> String {
    let mut text = String::from(
        "# Reference\n\nEvery verb, word, form and command. `\\h NAME` shows the same entries in the console. This page \
         is generated\nfrom the declarations in the source by `UPDATE_DOCS=1 cargo test --test docs`.\n\n",
    );
    let sections = sections();
    for title in sections.keys() {
        let anchor = title.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-', "");
        let _ = writeln!(text, "- [{title}](#{anchor})");
    }
    for (title, topics) in sections {
        let _ = write!(text, "\n## {title}\n");
        for topic in topics {
            let usage =
                if topic.usage.contains('`') { format!("`` {} ``", topic.usage) } else { format!("`{}`", topic.usage) };
            let _ = write!(text, "\n### {usage}\n\n{}\n", as_markdown(topic.help));
            if !topic.examples.is_empty() {
                let _ = write!(text, "\n```k\n{}```\n", transcript(&topic, ""));
            }
        }
    }
    text
}

/// Help is plain text, full of the characters that Markdown acts on.
fn as_markdown(text: &str) -> String {
    let escape = |character| "\\`*_<[$~".contains(character).then_some('\\').into_iter().chain([character]);
    text.chars().flat_map(escape).collect()
}
