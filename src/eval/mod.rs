//! The evaluator: a tree walker, with names, calls, adverbs, amend and the K-tree.

mod adverb;
mod amend;
mod apply;
mod assign;
mod atom;
mod build;
mod call;
mod code;
mod command;
mod compile;
mod defer;
mod enter;
mod global;
mod hint;
mod index;
mod inline;
mod moves;
mod naming;
mod outcome;
mod outline;
mod primitives;
mod registry;
mod rework;
mod run;
mod scope;
mod specialise;
mod stack;
mod template;
mod tree;
mod verbs;
mod walk;
mod watch;

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

use amend::Edit;
pub use command::COMMANDS;
use foldhash::HashMap;
use global::Global;
use outcome::Outcome;
pub use registry::sections;
use run::Locals;
use stack::Stack;
use tree::Tree;
use watch::Watchers;

use crate::error::{Error, Result, error};
use crate::show;
use crate::value::{Change, Dict, Host, Lambda, Outline, Sym, Value};

/// The status of a program whose reader has gone, as if by the signal.
const BROKEN_PIPE: i32 = 141;
const DEFAULT_SEED: i64 = -314_159;

/// Makes the text that is echoed for a value, given the digits that floats show.
type Echo = Box<dyn Fn(&Value, usize) -> Result<Vec<u8>>>;
type OnSuspend = Rc<dyn Fn(&mut Interpreter, &Error) -> Result<Option<Value>>>;

/// A k workspace: its globals and its settings.
pub struct Interpreter {
    stack: Stack,
    /// What the walk is unwinding to return.
    returned: Option<Outcome>,
    /// The error that the walk is unwinding with.
    failure: Option<Error>,
    depth: usize,
    /// How many traps are set.
    traps: usize,
    tree: Tree,
    directory: Sym,
    /// By directory and name.
    globals: HashMap<(Sym, Sym), Rc<Global>>,
    builtins: RefCell<HashMap<Sym, Option<Value>>>,
    watchers: Watchers,
    arguments: Value,
    precision: usize,
    seed: i64,
    random: fastrand::Rng,
    output: Box<dyn Write>,
    echo: Echo,
    /// `\e`.
    suspends: bool,
    on_suspend: Option<OnSuspend>,
    suspended: Option<Locals>,
    unwinding_after_suspension: bool,
}

impl Default for Interpreter {
    fn default() -> Self {
        Self::new()
    }
}

impl Interpreter {
    /// An empty workspace that prints to standard output.
    pub fn new() -> Self {
        Self {
            stack: Stack::default(),
            returned: None,
            failure: None,
            depth: 0,
            traps: 0,
            tree: Tree::new(),
            directory: Sym::new(".k"),
            globals: HashMap::default(),
            builtins: RefCell::default(),
            watchers: Watchers::new(),
            arguments: Value::empty_list(),
            precision: show::number::DEFAULT_PRECISION,
            seed: DEFAULT_SEED,
            random: fastrand::Rng::with_seed(DEFAULT_SEED as u64),
            output: Box::new(io::stdout()),
            echo: Box::new(show::console),
            suspends: false,
            on_suspend: None,
            suspended: None,
            unwinding_after_suspension: false,
        }
    }

    /// Sends what programs print, and what [`Self::load`] echoes, to `output`.
    pub fn set_output(&mut self, output: Box<dyn Write>) {
        self.output = output;
    }

    /// Replaces the way that a value becomes the text that is echoed. `echo` is given the digits that floats show.
    pub(crate) fn set_echo(&mut self, echo: impl Fn(&Value, usize) -> Result<Vec<u8>> + 'static) {
        self.echo = Box::new(echo);
    }

    /// Sets what is called when an error suspends a lambda under `\e 1`. Within it, [`Self::run`] sees the lambda's
    /// locals. It gives a value for the lambda to return, or none to let the error go on.
    pub(crate) fn set_on_suspend(&mut self, hook: impl Fn(&mut Self, &Error) -> Result<Option<Value>> + 'static) {
        self.on_suspend = Some(Rc::new(hook));
    }

    /// Sets `_i`.
    pub fn set_arguments(&mut self, arguments: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<()> {
        self.arguments = Value::list(arguments.into_iter().map(Value::string).collect::<Result<_>>()?)?;
        Ok(())
    }

    /// The value of a global, by its name or path.
    pub fn get(&mut self, name: &str) -> Result<Value> {
        self.dereference(Value::symbol(name))
    }

    /// Assigns a global, by its name or path.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        let global = self.resolve(Sym::new(name));
        self.amend_global(&global, &[], Edit::Replace, Some(value.into()))
    }

    /// The value of a global as it stands. No dependency is recomputed.
    pub(crate) fn peek(&self, name: impl AsRef<[u8]>) -> Option<Value> {
        let directory = if name.as_ref().starts_with(b".") { &[] } else { self.directory.bytes() };
        let mut steps = tree::steps(directory);
        steps.extend(tree::steps(name.as_ref()));
        self.tree.read(&steps)
    }

    /// The names that have a value here: the locals of a suspension, the current directory's, and the primitives.
    pub(crate) fn names(&self) -> Vec<String> {
        let globals = if let Some(Value::Dict(directory)) = self.peek("") { directory } else { Dict::default() };
        let variables = self.suspended_locals().names.into_iter().chain(globals.keys()).map(|name| name.to_string());
        let words = registry::primitives().map(|primitive| primitive.name.to_owned());
        variables.chain(words).filter(|name| name.contains(char::is_alphabetic)).collect()
    }

    /// `_d`.
    pub(crate) fn directory(&self) -> Sym {
        self.directory
    }

    /// Forgets the calls that were under way when a panic was caught. They began in `directory`.
    pub(crate) fn recover(&mut self, directory: Sym) {
        (self.stack, self.directory) = (Stack::default(), directory);
        (self.returned, self.failure, self.depth, self.traps, self.suspended) = (None, None, 0, 0, None);
        self.watchers.forget_running();
    }

    fn print_line(&mut self, mut text: Vec<u8>) -> Result<()> {
        text.push(b'\n');
        self.print(&text)
    }

    fn flush(&mut self) -> Result<()> {
        self.output.flush().map_err(output_error)
    }
}

fn output_error(cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::BrokenPipe => primitives::exiting(BROKEN_PIPE),
        _ => error!(File, "cannot write the output: {cause}"),
    }
}

impl Host for Interpreter {
    #[inline]
    fn apply(&mut self, function: &Value, arguments: &mut [Value]) -> Result<Value> {
        self.apply_value(function, arguments)
    }

    fn execute(&mut self, source: &[u8]) -> Result<Value> {
        self.eval_text(source)
    }

    fn global(&mut self, name: Sym) -> Result<Option<Value>> {
        let global = self.resolve(name);
        if name == Sym::NULL { Ok(None) } else { self.fetch_variable(&global) }
    }

    fn primitive(&self, name: &str) -> Option<Value> {
        self.builtin(Sym::new(name))
    }

    fn edit_table(&mut self, name: Sym, edit: &mut dyn FnMut(&mut Dict, bool) -> Result<Change>) -> Result<()> {
        self.edit_watched_table(name, edit)
    }

    fn upkeep(&mut self, name: Sym) -> Result<Option<String>> {
        self.upkeep_of(name)
    }

    fn outline(&mut self, lambda: &Value) -> Option<Rc<Outline>> {
        self.outline_of(lambda, false)
    }

    fn lambda(&mut self, source: &[u8], captured: &Dict) -> Result<Value> {
        self.restore_lambda(source, captured)
    }

    fn captures(&self, lambda: &Lambda) -> Dict {
        let names = lambda.body.downcast_ref().map_or(&[][..], |code: &code::Code| &code.locals[code.parameters..]);
        names.iter().copied().zip(lambda.captured.iter().cloned()).collect()
    }

    fn precision(&self) -> usize {
        self.precision
    }

    fn random_seed(&mut self) -> u64 {
        self.random.u64(..)
    }

    fn print(&mut self, text: &[u8]) -> Result<()> {
        self.output.write_all(text).map_err(output_error)
    }
}
