//! What the `k` command does: scripts, the prompt, completion and help. Only this module knows the terminal.

mod complete;
mod editor;
pub mod help;
mod highlight;
mod input;
mod session;
mod syntax_help;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::PathBuf;

use session::Session;

use crate::error::{Error, ErrorKind, Result, Source, error};
use crate::eval::Interpreter;
use crate::show;
use crate::value::{Host, Value};

/// What `k --version` prints.
pub const NAME_AND_VERSION: &str = concat!("Kolumn ", env!("CARGO_PKG_VERSION"));
/// The file name that errors give for standard input.
const STANDARD_INPUT: &str = "<stdin>";

/// What the command line asks for.
#[derive(Default)]
pub struct Options {
    /// What to run. Without it, the console starts at once.
    pub program: Option<Program>,
    /// The strings of `_i`.
    pub arguments: Vec<OsString>,
    /// Whether the console follows the program.
    pub stays: bool,
    /// Whether the console prints each line of piped input.
    pub echoes: bool,
}

/// A program named on the command line.
pub enum Program {
    /// A file, or `-` for standard input. Each line's value is printed.
    Script(PathBuf),
    /// Source, of which only the last value is printed.
    Source(Vec<u8>),
}

/// Does what the options ask, and gives the exit status.
pub fn run(options: Options) -> u8 {
    survive_file_size_limit();
    let mut interpreter = Interpreter::new();
    let outcome = start(&mut interpreter, options);
    // Freeing a large workspace would only delay the exit.
    std::mem::forget(interpreter);
    match outcome {
        Ok(()) => 0,
        Err(ref error) if let ErrorKind::Exit(status) = error.kind() => *status as u8,
        Err(error) => {
            terminal::report(&error);
            1
        }
    }
}

/// Makes a write past `ulimit -f` an error, as a full disk is, rather than the end of the process.
#[allow(unsafe_code)]
fn survive_file_size_limit() {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

fn start(interpreter: &mut Interpreter, Options { program, arguments, stays, echoes }: Options) -> Result<()> {
    interpreter.set_arguments(arguments.iter().map(|argument| argument.as_encoded_bytes()))?;
    interpreter.set_output(Box::new(terminal::Output));
    interpreter.set_echo(text_of);
    terminal::measure();
    match program {
        Some(program) if !stays => program.run(interpreter),
        program => {
            let session = Session::open(interpreter, echoes)?;
            if let Some(program) = program {
                session.attempt(interpreter, |interpreter| program.run(interpreter))?;
            }
            session.converse(interpreter).map(drop)
        }
    }
}

impl Program {
    fn run(self, interpreter: &mut Interpreter) -> Result<()> {
        match self {
            Self::Script(path) if path.as_os_str() == "-" => {
                let mut text = Vec::new();
                io::stdin().read_to_end(&mut text).map_err(input_error)?;
                interpreter.run(Source { file: Some(STANDARD_INPUT.into()), first_line: 1, text })
            }
            Self::Script(path) => interpreter.load(path),
            Self::Source(text) if let Some(answer) = help::answer(&text) => interpreter.print(answer?.as_bytes()),
            Self::Source(text) => {
                match interpreter.run_quietly(Source { file: Some("-e".into()), first_line: 1, text })? {
                    Value::Nil => Ok(()),
                    value => {
                        interpreter.print(&text_of(&value, interpreter.precision())?)?;
                        interpreter.print(b"\n")
                    }
                }
            }
        }
    }
}

fn text_of(value: &Value, precision: usize) -> Result<Vec<u8>> {
    match show::Screen::of_output() {
        Some(screen) => screen.fit(value, precision),
        None => show::console(value, precision),
    }
}

fn input_error(cause: impl std::fmt::Display) -> Error {
    error!(File, "cannot read the input: {cause}")
}
