//! Runs source text, a line at a time.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, mem};

use super::code::Code;
use super::compile::Compiler;
use super::walk::Frame;
use super::{Interpreter, hint, scope};
use crate::error::{Error, Place, Result, Source, error, fail};
use crate::syntax::{self, Expr, Fault, Form, Line, Span};
use crate::value::{Dict, Sym, Value};

/// The most calls that an error lists.
const MAX_TRACE: usize = 24;

/// What becomes of the value of each line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Manner {
    /// The last is the result.
    Evaluate,
    /// The last is the result, unless it is an assignment's.
    Quiet,
    /// Each is shown, unless it is an assignment's.
    Echo,
}

/// Locals that code outside any lambda can see.
#[derive(Clone, Default)]
pub struct Locals {
    pub names: Vec<Sym>,
    /// Where they start on the stack.
    pub base: usize,
}

/// Adds a place to an error's trace.
pub fn located((mut error, span): Fault, source: &Arc<Source>) -> Error {
    if error.trace().len() < MAX_TRACE {
        error.trace_mut().push(Place { source: source.clone(), span: span.range() });
    }
    error
}

fn unnamed(text: &[u8]) -> Arc<Source> {
    Arc::new(Source { file: None, first_line: 1, text: text.to_vec() })
}

/// Source as an editor saved it, less its byte-order mark and carriage returns.
fn clean(mut source: Source) -> Source {
    if let Some((encoding, _)) = encoding_rs::Encoding::for_bom(&source.text) {
        source.text = encoding.decode(&source.text).0.into_owned().into_bytes();
    }
    source.text.dedup_by(|next, kept| (*kept == b'\r' && *next == b'\n').then(|| *kept = b'\n').is_some());
    source
}

fn one_expression(source: &Arc<Source>) -> Result<Expr> {
    let mut lines = syntax::lines(&source.text);
    match (lines.next().transpose().map_err(|fault| located(fault, source))?, lines.next()) {
        (None, _) => Ok(Expr::new(Form::Empty, Span::default())),
        (Some(Line::Statements(mut statements)), None) if statements.len() == 1 => Ok(statements.remove(0)),
        _ => fail!(Parse, "this text must be one expression"),
    }
}

/// Whether the console shows the value of a line that ends with this.
fn shows(last: &Expr) -> bool {
    !matches!(*last.form, Form::Assign(_))
}

impl Interpreter {
    /// Runs source and gives the value of its last statement. Nothing is echoed.
    pub fn eval(&mut self, source: impl AsRef<[u8]>) -> Result<Value> {
        self.eval_text(source.as_ref()).map_err(hint::from_source)
    }

    pub(super) fn eval_text(&mut self, text: &[u8]) -> Result<Value> {
        self.run_lines(&unnamed(text), &Locals::default(), Manner::Evaluate)
    }

    /// Runs source as the console does: each line's value is echoed, unless it is nil or an assignment's.
    pub(crate) fn run(&mut self, source: Source) -> Result<()> {
        self.run_as_typed(source, Manner::Echo).map(drop)
    }

    /// Echoes nothing, and gives what [`Self::run`] would have echoed for the last line.
    pub(crate) fn run_quietly(&mut self, source: Source) -> Result<Value> {
        self.run_as_typed(source, Manner::Quiet)
    }

    fn run_as_typed(&mut self, source: Source, manner: Manner) -> Result<Value> {
        self.unwinding_after_suspension = false;
        let result = self.run_lines(&Arc::new(clean(source)), &self.suspended_locals(), manner);
        let flushed = self.flush();
        result.map_err(hint::from_source).and_then(|value| flushed.map(|()| value))
    }

    /// Runs a script, and prints each line's value as the console does. The `.k` of its name may be left out.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let mut path = PathBuf::from(path.as_ref());
        let mut with_extension = path.clone();
        with_extension.as_mut_os_string().push(".k");
        if !path.is_file() && with_extension.is_file() {
            path = with_extension;
        }
        let text = fs::read(&path).map_err(|cause| error!(File, "cannot read {}: {cause}", path.display()))?;
        let source = Source { file: Some(path.display().to_string()), first_line: 1, text };
        let suspended = mem::take(&mut self.suspended);
        let result = self.in_directory(self.directory, |this| this.run(source));
        self.suspended = suspended;
        result
    }

    fn run_lines(&mut self, source: &Arc<Source>, locals: &Locals, manner: Manner) -> Result<Value> {
        self.nested(|this| {
            let mut value = Value::Nil;
            for line in syntax::lines(&source.text) {
                drop(value);
                value = match line.map_err(|fault| located(fault, source))? {
                    // A backslash alone ends a script, and what follows may be anything.
                    Line::Command(span) if source.text[span.range()].trim_ascii().len() == 1 => return Ok(Value::Nil),
                    Line::Command(span) => {
                        let result = this.command(&source.text[span.range()][1..]);
                        result.map_err(|error| located((error, span), source))?
                    }
                    Line::Statements(statements) => {
                        let used = manner == Manner::Evaluate || statements.last().is_some_and(shows);
                        let code = Compiler::new(this, source, &locals.names).line(&statements, used)?;
                        let value = this.run_code(&code, locals.base)?;
                        if used { value } else { Value::Nil }
                    }
                };
                if manner == Manner::Echo && !matches!(value, Value::Nil) {
                    let text = (this.echo)(&value, this.precision)?;
                    this.print_line(text)?;
                }
            }
            Ok(value)
        })
    }

    pub(super) fn run_code(&mut self, code: &Code, base: usize) -> Result<Value> {
        let top = self.stack.top();
        let step = self.step(&code.root, &Frame { base, code, function: None });
        self.stack.pop_to(top);
        self.conclude(step)
    }

    /// `d"a+b"`: runs text with the entries of a dictionary as its locals.
    pub(super) fn execute_within(&mut self, dict: &Dict, text: &[u8]) -> Result<Value> {
        let mut locals = Locals { names: Vec::new(), base: self.stack.top() };
        for line in syntax::lines(text) {
            let Ok(Line::Statements(statements)) = line else { continue };
            for name in scope::mentioned(&statements) {
                if let Some(value) = dict.get(name).filter(|_| !locals.names.contains(&name)) {
                    locals.names.push(name);
                    self.stack.push_copy(value);
                }
            }
        }
        let result = self.run_lines(&unnamed(text), &locals, Manner::Evaluate);
        self.stack.pop_to(locals.base);
        result
    }

    /// `parse"..."`.
    pub(super) fn parse_tree(&mut self, text: &[u8]) -> Result<Value> {
        let source = unnamed(text);
        let expression = one_expression(&source)?;
        let mut compiler = Compiler::new(self, &source, &[]);
        let tree = compiler.tree(&expression)?;
        let code = compiler.code(tree, 0);
        self.run_code(&code, 0)
    }

    pub(super) fn restore_lambda(&mut self, text: &[u8], captured: &Dict) -> Result<Value> {
        let source = unnamed(text);
        let expression = one_expression(&source)?;
        if !matches!(*expression.form, Form::Lambda(..)) {
            fail!(Parse, "this text is no lambda");
        }
        let code = Compiler::new(self, &source, &captured.keys().collect::<Vec<_>>()).line(&[expression], true)?;
        let base = self.stack.top();
        captured.values().for_each(|value| self.stack.push_copy(value));
        let lambda = self.run_code(&code, base);
        self.stack.pop_to(base);
        lambda
    }

    pub(super) fn suspended_locals(&self) -> Locals {
        self.suspended.clone().unwrap_or_default()
    }

    /// Under `\e 1`, hands an error that nothing will trap to the console, in the lambda that it arose in.
    pub(super) fn suspend(&mut self, error: Error, frame: &Frame) -> Result<Value> {
        let wanted = self.suspends && self.traps == 0 && error.is_trappable() && !self.unwinding_after_suspension;
        let Some(hook) = self.on_suspend.clone().filter(|_| wanted) else { return Err(error) };
        let outer = self.suspended.replace(Locals { names: frame.code.locals.clone(), base: frame.base });
        let resumed = self.in_directory(frame.code.directory, |this| hook(this, &error));
        self.suspended = outer;
        self.unwinding_after_suspension = !matches!(resumed, Ok(Some(_)));
        resumed?.ok_or(error)
    }
}
