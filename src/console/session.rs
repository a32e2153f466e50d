//! The loop that reads a statement, runs it, and carries on whatever happens.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::input::Input;
use super::{help, terminal};
use crate::error::{ErrorKind, Result, Source};
use crate::eval::Interpreter;
use crate::runtime::attention;
use crate::value::{Host, Value};

/// The status of a program that Ctrl-C has ended.
const INTERRUPTED: i32 = 130;

/// Whether the console is waiting on a pipe, when Ctrl-C has nothing to stop but the console itself.
static AWAITS_PIPE: AtomicBool = AtomicBool::new(false);

pub struct Session {
    input: RefCell<Input>,
    /// How many functions are suspended.
    depth: Cell<usize>,
    /// Whether the error on its way up was printed when it suspended a function.
    is_reported: Cell<bool>,
}

impl Session {
    pub fn open(interpreter: &mut Interpreter, echoes: bool) -> Result<Rc<Self>> {
        let on_ctrl_c =
            || if AWAITS_PIPE.load(Relaxed) { std::process::exit(INTERRUPTED) } else { attention::interrupt() };
        if let Err(cause) = ctrlc::set_handler(on_ctrl_c) {
            terminal::remark(&format!("Ctrl-C will end the console: {cause}"));
        }
        panic::set_hook(Box::new(|fault| terminal::remark(&format!("internal error: a bug in Kolumn, which {fault}"))));

        let input = RefCell::new(Input::open(echoes)?);
        let session = Rc::new(Self { input, depth: Cell::new(0), is_reported: Cell::new(false) });
        let nested = session.clone();
        interpreter.set_on_suspend(move |interpreter, error| {
            terminal::report(error);
            nested.depth.update(|depth| depth + 1);
            let resumed = nested.converse(interpreter);
            nested.depth.update(|depth| depth - 1);
            nested.is_reported.set(matches!(resumed, Ok(None)));
            resumed
        });
        Ok(session)
    }

    /// Runs statements until the input ends or a suspension is left. `:x` leaves one with a value.
    pub fn converse(&self, interpreter: &mut Interpreter) -> Result<Option<Value>> {
        let is_suspended = self.depth.get() > 0;
        while let Some(source) = self.read(interpreter)? {
            match source.text.trim_ascii() {
                b"\\" if is_suspended => break,
                [b':', rest @ ..] if is_suspended && !rest.starts_with(b"[") => {
                    let source = Source { text: rest.to_vec(), ..source };
                    if let Some(value) = self.attempt(interpreter, |interpreter| interpreter.run_quietly(source))? {
                        return Ok(Some(value));
                    }
                }
                _ => drop(self.attempt(interpreter, |interpreter| match help::answer(&source.text) {
                    Some(answer) => interpreter.print(answer?.as_bytes()),
                    None => interpreter.run(source),
                })?),
            }
        }
        Ok(None)
    }

    fn read(&self, interpreter: &mut Interpreter) -> Result<Option<Source>> {
        let mut input = self.input.borrow_mut();
        AWAITS_PIPE.store(input.is_piped(), Relaxed);
        let source = input.read(interpreter, self.depth.get());
        AWAITS_PIPE.store(false, Relaxed);
        attention::clear();
        terminal::measure();
        source
    }

    /// Does some work, and reports its failure or panic. Only a request to exit is passed on.
    pub fn attempt<T>(
        &self,
        interpreter: &mut Interpreter,
        work: impl FnOnce(&mut Interpreter) -> Result<T>,
    ) -> Result<Option<T>> {
        let directory = interpreter.directory();
        match panic::catch_unwind(AssertUnwindSafe(|| work(interpreter))) {
            Ok(Ok(result)) => return Ok(Some(result)),
            Ok(Err(error)) if matches!(error.kind(), ErrorKind::Exit(_)) => return Err(error),
            Ok(Err(_)) if self.is_reported.take() => {}
            Ok(Err(error)) => terminal::report(&error),
            // Recovering forgets the suspended calls too, so they must be unwound first.
            Err(fault) if self.depth.replace(0) > 0 => panic::resume_unwind(fault),
            Err(_) => interpreter.recover(directory),
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use std::io::{self, Write};

    use super::*;

    /// Output that stands in for a bug wherever a program prints.
    struct Faulty;

    impl Write for Faulty {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            panic::resume_unwind(Box::new(()))
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn the_workspace_outlives_a_panic() {
        let input = RefCell::new(Input::Piped { echoes: false, lines_read: 0 });
        let session = Session { input, depth: Cell::new(0), is_reported: Cell::new(false) };
        let mut k = Interpreter::new();
        k.set_output(Box::new(Faulty));
        k.eval(r#"on:0;bug:{if[on;`0:"!"];x};v:1 2 3;t:([]a:1 2);d..d:"bug@+/v";n:0;w..t:"n+:bug 1""#).unwrap();
        k.eval("\\d .far\nf:{`0:\"!\"}\n\\d .k").unwrap();
        for source in [
            "{:[x;1+_f x-1;bug 0]}2000",
            "@[bug;1;:]",
            "@[`v;0 1;bug]",
            "@[`v;0;bug]",
            ".[`v;();bug]",
            "update a:bug a from`t",
            "d",
            "w:1",
            ".far.f 1",
        ] {
            k.set("on", 1_i64).unwrap();
            assert!(session.attempt(&mut k, |k| k.eval(source)).unwrap().is_none(), "{source} did not panic");
            let state = k.eval("on:0;n:0;w:2;(_d;v;t.a;d;n)~(`.k;1 2 3;1 2;6;1)").map(|same| same.to_string());
            assert_eq!(state.ok().as_deref(), Some("1"), "after {source}");
            k.eval("v:1 2 3").unwrap();
        }
    }
}
