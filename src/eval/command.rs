//! Lines that begin with a backslash.

use std::env;
use std::sync::Arc;
use std::time::Instant;

use super::compile::Compiler;
use super::{Interpreter, primitives, run};
use crate::error::{Result, Source, error, fail};
use crate::io;
use crate::runtime::attention;
use crate::show::number::MAX_PRECISION;
use crate::syntax::{self, Line};
use crate::value::{Dict, Sym, Value, Vector};

/// How each command is used, and what it does.
pub static COMMANDS: &[(&str, &str)] = &[
    ("\\l file", "run a script, whose .k may be left out"),
    ("\\d [dir]", "show or change the directory of the K-tree; ^ is the parent"),
    ("\\v [dir]", "the names in a directory"),
    ("\\i [name]", "the dependencies that are stale, or those that read a name"),
    ("\\p [n]", "show or set the digits that floats print with, up to 17; 0 for all"),
    ("\\r [n]", "show or set the random seed"),
    ("\\t expr", "the milliseconds that an expression takes; \\t:n runs it n times"),
    ("\\w", "the bytes of memory in use, and the most that may be"),
    ("\\e [0|1]", "show or set whether an error suspends the function it is in"),
    ("\\cd [folder]", "show or change the working folder"),
    ("\\\\", "exit"),
    ("\\other", "run a shell command"),
];

fn number<T: std::str::FromStr>(command: &str, text: &str) -> Result<T> {
    text.parse().map_err(|_| error!(Domain, "\\{command} takes a whole number, not {text:?}"))
}

fn symbols(names: &[Sym]) -> Result<Value> {
    Vector::from_symbols(names).map(Value::Vector)
}

impl Interpreter {
    /// Runs a command, given without its backslash. One that sets something gives nil.
    pub(super) fn command(&mut self, line: &[u8]) -> Result<Value> {
        let (name, rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        let (name, argument) = (String::from_utf8_lossy(name), String::from_utf8_lossy(rest));
        // A name may be written as a symbol, and a path as a string.
        match (&*name, without_comment(&argument).trim_start_matches('`').trim_matches('"')) {
            ("\\", _) => return Err(primitives::exiting(0)),
            ("t", _) => return self.time(1, rest),
            (_, _) if let Some(times) = name.strip_prefix("t:") => return self.time(number("t:", times)?, rest),
            ("l", path) => self.load(path)?,
            ("d", "") => return Ok(self.directory.into()),
            ("d", path) => self.change_directory(path)?,
            ("v", path) => {
                return symbols(&self.directory_at(path)?.keys().collect::<Vec<_>>());
            }
            ("i", path) => {
                let source = (!path.is_empty()).then(|| self.resolve(Sym::new(path)));
                return symbols(&self.watchers.dependents(source.as_deref()));
            }
            ("p", "") => return Ok(self.precision.into()),
            ("p", digits) => self.precision = number::<usize>("p", digits)?.min(MAX_PRECISION),
            ("r", "") => return Ok(self.seed.into()),
            ("r", seed) => {
                self.seed = number("r", seed)?;
                self.random.seed(self.seed as u64);
            }
            ("e", "") => return Ok(self.suspends.into()),
            ("e", flag) => self.suspends = number::<u8>("e", flag)? != 0,
            ("w", "") => return primitives::space(),
            ("cd", "") => {
                let folder =
                    env::current_dir().map_err(|cause| error!(File, "cannot find the working folder: {cause}"))?;
                return Value::string(folder.as_os_str().as_encoded_bytes());
            }
            ("cd", folder) => {
                env::set_current_dir(folder).map_err(|cause| error!(File, "cannot go to {folder}: {cause}"))?
            }
            ("b" | "c" | "s" | "m" | "kr", _) => fail!(Nonce, "the command \\{name} is not supported"),
            _ => self.flush().and_then(|()| io::run_command(line))?,
        }
        Ok(Value::Nil)
    }

    fn time(&mut self, times: u64, text: &[u8]) -> Result<Value> {
        let source = Arc::new(Source { file: None, first_line: 1, text: text.trim_ascii().to_vec() });
        let statements =
            match syntax::lines(&source.text).next().transpose().map_err(|fault| run::located(fault, &source))? {
                Some(Line::Statements(statements)) => Some(statements),
                Some(Line::Command(_)) => None,
                None => return Ok(Value::Int(0)),
            };
        let locals = self.suspended_locals();
        let code = statements
            .map(|statements| Compiler::new(self, &source, &locals.names).line(&statements, false))
            .transpose()?;
        let start = Instant::now();
        for _ in 0..times {
            attention::poll()?;
            drop(match &code {
                Some(code) => self.run_code(code, locals.base),
                None => self.eval_text(&source.text),
            }?);
        }
        Ok(Value::Int(start.elapsed().as_millis() as i64))
    }

    fn directory_at(&mut self, path: &str) -> Result<Dict> {
        let global = self.resolve(if path.is_empty() { self.directory } else { Sym::new(path) });
        self.load_library(&global)?;
        match self.stored(&global).unwrap_or_default() {
            Value::Dict(dict) => Ok(dict),
            Value::Nil => Ok(Dict::default()),
            other => fail!(Type, "{path} is {}, not a directory", other.describe()),
        }
    }

    fn change_directory(&mut self, path: &str) -> Result<()> {
        let current = self.directory.bytes();
        if path == "^" {
            self.directory = Sym::new(&current[..current.iter().rposition(|&byte| byte == b'.').unwrap_or(0)]);
            return Ok(());
        }
        let (dict, global) = (self.directory_at(path)?, self.resolve(Sym::new(path)));
        if global.reaches_attributes() {
            fail!(Domain, "attributes cannot be the current directory");
        }
        self.store(&global, dict.into())?;
        self.directory = global.name;
        Ok(())
    }
}

/// A command's argument. A path may begin with a slash, so only a later one after a blank starts a comment.
fn without_comment(argument: &str) -> &str {
    let argument = argument.trim();
    let argument = if argument.starts_with("/ ") { "" } else { argument };
    argument.split(" /").next().and_then(|kept| kept.split("\t/").next()).unwrap_or_default().trim()
}
