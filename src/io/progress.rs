//! What a load tells the user besides its result: a progress bar, on a terminal only, and remarks on a doubtful file.

use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::sink::flush_console;
use super::source::title;

/// A load that is quicker than this shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
/// Each file has this many steps of the bar.
const STEPS: usize = 1000;

/// How far a load of some files has come. Any thread may add to it; the bar is wiped when this is dropped.
pub struct Progress {
    started: Instant,
    files: usize,
    /// The files that are being read.
    current: Range<usize>,
    /// The work in those, in any unit.
    total: AtomicUsize,
    done: AtomicUsize,
    bar: OnceLock<ProgressBar>,
    remarks: Mutex<Vec<String>>,
    /// Files of one kind would each get the same remark, so only the first does.
    has_remarked: bool,
}

impl Progress {
    pub fn start(files: usize) -> Self {
        let (total, done, bar, remarks) = Default::default();
        Self { started: Instant::now(), files, current: 0..0, total, done, bar, remarks, has_remarked: false }
    }

    /// Starts on the next few files.
    pub fn move_on(&mut self, files: usize) {
        (self.current, self.total, self.done) = (self.current.end..self.current.end + files, 0.into(), 0.into());
    }

    /// Announces more work.
    pub fn expect(&self, work: usize) {
        self.total.fetch_add(work, Relaxed);
    }

    pub fn advance(&self, work: usize) {
        let done = self.done.fetch_add(work, Relaxed).saturating_add(work);
        if self.started.elapsed() > PATIENCE && io::stderr().is_terminal() {
            let bar = self.bar.get_or_init(|| {
                let style =
                    ProgressStyle::with_template("reading {wide_bar} {percent:>3}%").expect("it is well formed");
                ProgressBar::new((self.files * STEPS) as u64).with_style(style).with_finish(ProgressFinish::AndClear)
            });
            let share = (done as f64 / self.total.load(Relaxed) as f64).min(1.0);
            bar.set_position(
                (self.current.start * STEPS) as u64 + (share * (self.current.len() * STEPS) as f64) as u64,
            );
        }
    }

    /// Notes something to say of the current file.
    pub fn remark(&self, remark: String) {
        self.remarks.lock().unwrap_or_else(PoisonError::into_inner).push(remark);
    }

    /// Prints the remarks on the file that has been read.
    pub fn print_remarks(&mut self, path: &Path) {
        let remarks = std::mem::take(&mut self.remarks).into_inner().unwrap_or_else(PoisonError::into_inner);
        if !remarks.is_empty() && !std::mem::replace(&mut self.has_remarked, true) {
            self.bar.take();
            flush_console();
            remarks.iter().for_each(|remark| drop(writeln!(io::stderr(), "note: {}: {remark}", title(path))));
        }
    }
}
