//! The one place that uses threads.
//!
//! Work is cut into jobs that do not depend on the thread count, and results come back in job order, so no answer
//! does either. The calling thread works too, which hides the time a worker takes to wake. Ctrl-C is seen between jobs.

use std::num::NonZero;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use crate::error::Result;
use crate::runtime::attention;
use crate::runtime::tuning::{self, FastPaths, Tuning};

/// The least `work` worth sharing, in units of about a quarter of a nanosecond (adding two floats in cache).
const SHARED_WORK: usize = 1 << 18;

/// The items in one job of a simple loop: a multiple of 64, so that bits split on words.
#[inline(always)]
pub fn span() -> usize {
    if tuning::fast_paths() == FastPaths::Forced { 64 } else { 1 << 16 }
}

/// `0..len` in consecutive pieces of `size`.
pub fn spans(len: usize, size: usize) -> impl ExactSizeIterator<Item = Range<usize>> + Clone + Send {
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

/// Cuts `items` into consecutive pieces of the given lengths, for jobs to write to.
pub fn split<T>(mut items: &mut [T], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.into_iter().map(|len| items.split_off_mut(..len).expect("the lengths fit in the slice")).collect()
}

/// How many threads large work runs on.
pub fn threads() -> usize {
    static CORES: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    NonZero::new(Tuning::current().threads.into()).map_or_else(|| *CORES, NonZero::get)
}

/// Runs `job` on each input and gives the results in order. `work` estimates the whole (see [`SHARED_WORK`]).
pub fn map<I: Send, R: Send>(
    work: usize,
    inputs: impl IntoIterator<Item = I, IntoIter: Send>,
    job: impl Fn(I) -> R + Sync,
) -> Result<Vec<R>> {
    map_with(work, inputs, || (), |(), input| job(input))
}

/// [`map`] for jobs that can fail. The error is that of the first input to fail.
pub fn try_map<I: Send, R: Send>(
    work: usize,
    inputs: impl IntoIterator<Item = I, IntoIter: Send>,
    job: impl Fn(I) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let failed = AtomicBool::new(false);
    let inputs = inputs.into_iter().take_while(|_| !failed.load(Relaxed));
    map(work, inputs, |input| job(input).inspect_err(|_| failed.store(true, Relaxed)))?.into_iter().collect()
}

/// [`map`], with scratch space that each thread makes once and lends to its jobs.
pub fn map_with<I: Send, R: Send, S>(
    work: usize,
    inputs: impl IntoIterator<Item = I, IntoIter: Send>,
    scratch: impl Fn() -> S + Sync,
    job: impl Fn(&mut S, I) -> R + Sync,
) -> Result<Vec<R>> {
    let inputs = inputs.into_iter();
    let (fewest_jobs, most_jobs) = (inputs.size_hint().0, inputs.size_hint().1.unwrap_or(usize::MAX));
    // Called through a pointer, the job is compiled once for both ways.
    let job: &(dyn Fn(&mut S, I) -> R + Sync) = &job;
    if most_jobs < 2 || !tuning::pays(work, SHARED_WORK) {
        let (mut own, mut results) = (None, Vec::with_capacity(fewest_jobs));
        for input in inputs {
            attention::poll()?;
            results.push(job(own.get_or_insert_with(&scratch), input));
        }
        return Ok(results);
    }
    let queue = Mutex::new((inputs, Vec::<Option<R>>::new()));
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    share(most_jobs, &|| {
        let (mut own, mut done) = (None, None);
        loop {
            let mut queue = lock();
            if let Some((index, result)) = done.take() {
                queue.1[index] = Some(result);
            }
            let Some(input) = queue.0.next() else { return Ok(()) };
            let index = queue.1.len();
            queue.1.push(None);
            drop(queue);
            attention::poll()?;
            done = Some((index, job(own.get_or_insert_with(&scratch), input)));
        }
    })?;
    let (_, results) = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(results.into_iter().map(|result| result.expect("no job was stopped")).collect())
}

/// Fills `out` piece by piece; `job` gets the range that its piece covers. `cost` is the work an item takes.
#[inline(always)]
pub fn fill<T: Send>(out: &mut [T], cost: usize, job: impl Fn(Range<usize>, &mut [T]) + Sync) -> Result<()> {
    #[inline(never)]
    fn in_spans<T: Send>(out: &mut [T], cost: usize, job: &(dyn Fn(Range<usize>, &mut [T]) + Sync)) -> Result<()> {
        let (len, size) = (out.len(), span());
        map(len.saturating_mul(cost), spans(len, size).zip(out.chunks_mut(size)), |(range, out)| job(range, out))
            .map(drop)
    }
    if out.len() > span() {
        return in_spans(out, cost, &job);
    }
    job(0..out.len(), out);
    Ok(())
}

/// Runs `worker` on this thread and on others, `most` in all. The pool starts when first needed.
fn share(most: usize, worker: &(dyn Fn() -> Result<()> + Sync)) -> Result<()> {
    static POOL: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let helpers = threads().min(most) - 1;
    let start = || rayon::ThreadPoolBuilder::new().num_threads(threads() - 1).stack_size(8 << 20).build().ok();
    let Some(pool) = (if helpers > 0 { POOL.get_or_init(start).as_ref() } else { None }) else {
        return worker();
    };
    let (tuning, failure) = (Tuning::current(), OnceLock::new());
    let run = || worker().unwrap_or_else(|error| drop(failure.set(error)));
    pool.in_place_scope(|scope| {
        for _ in 0..helpers {
            scope.spawn(|_| {
                tuning.install();
                run();
            });
        }
        run();
    });
    failure.into_inner().map_or(Ok(()), Err)
}
