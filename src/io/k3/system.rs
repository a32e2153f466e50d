//! Commands and folders.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::error::{Result, fail};
use crate::io::sink;
use crate::io::source::{Source, about, file_error};
use crate::runtime::attention;
use crate::value::{Sym, Value};

/// The names in a folder, sorted. The empty path is the current folder.
pub fn list_directory(path: &[u8]) -> Result<Value> {
    let path = Path::new(OsStr::from_bytes(if path.is_empty() { b"." } else { path }));
    let names = || path.read_dir()?.map(|entry| Ok(entry?.file_name().into_vec())).collect::<std::io::Result<Vec<_>>>();
    let mut names = about(path, || names().map_err(file_error))?;
    names.sort_unstable();
    Value::build(names.len(), |index| Value::string(&names[index]))
}

/// Runs a shell command on our own input and output, and waits for it. As in k3, its status is not looked at.
pub fn run_command(command: &[u8]) -> Result<()> {
    shell(command).status().map_err(file_error)?;
    attention::poll()
}

pub fn run(left: &Value, command: &Value) -> Result<Value> {
    run_command(command_text(left, command)?).map(|()| Value::Nil)
}

pub fn capture(left: &Value, command: &Value) -> Result<Value> {
    let mut child = shell(command_text(left, command)?).stdout(Stdio::piped()).spawn().map_err(file_error)?;
    let output = Source::drain(child.stdout.take().expect("it is piped")).inspect_err(|_| drop(child.kill()));
    child.wait().map_err(file_error)?;
    let output = output?;
    attention::poll()?;
    Ok(super::lines::split(output.copy(0..output.len())?)?.into())
}

pub fn no_sockets<T>() -> Result<T> {
    fail!(Nonce, "sockets are not supported")
}

fn command_text<'a>(left: &Value, command: &'a Value) -> Result<&'a [u8]> {
    match (left, command.as_text()) {
        (Value::Symbol(Sym::NULL), Some(text)) => Ok(text),
        (Value::Symbol(Sym::NULL), None) => fail!(Type, "a command is a string, not {}", command.describe()),
        _ => no_sockets(),
    }
}

fn shell(command: &[u8]) -> Command {
    sink::flush_console();
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(OsStr::from_bytes(command));
    shell
}
