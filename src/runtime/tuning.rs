//! Switches that change how an answer is computed, never what it is. Tests run every way and compare.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// When fusion, threads and other shortcuts are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FastPaths {
    /// When the input is large enough to gain.
    Auto,
    /// Never: every verb is applied plainly, one at a time, on one thread.
    Off,
    /// Whenever they apply, even to tiny inputs.
    Forced,
}

/// The widest vector instructions to use, where the processor has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SimdLimit {
    Baseline,
    Avx2,
    Avx512,
}

/// The switches of one thread. Workers take on those of the thread they work for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tuning {
    pub fast_paths: FastPaths,
    pub simd: SimdLimit,
    /// The most threads to use; zero for one a core.
    pub threads: u16,
}

thread_local! {
    static CURRENT: Cell<Tuning> = const { Cell::new(Tuning::DEFAULT) };
}

/// Whether any thread has changed its fast paths or SIMD limit. Until one has, a short verb need not find its thread's.
static CHANGED: AtomicBool = AtomicBool::new(false);

impl Tuning {
    pub const DEFAULT: Self = Self { fast_paths: FastPaths::Auto, simd: SimdLimit::Avx512, threads: 0 };

    #[cold]
    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Makes these the switches of the calling thread.
    pub fn install(self) {
        if (self.fast_paths, self.simd) != (Self::DEFAULT.fast_paths, Self::DEFAULT.simd) {
            CHANGED.store(true, Relaxed);
        }
        CURRENT.set(self);
    }
}

/// The calling thread's switch for the fast paths.
#[inline(always)]
pub fn fast_paths() -> FastPaths {
    if CHANGED.load(Relaxed) { Tuning::current().fast_paths } else { Tuning::DEFAULT.fast_paths }
}

/// The calling thread's limit on vector instructions.
#[inline(always)]
pub fn simd_limit() -> SimdLimit {
    if CHANGED.load(Relaxed) { Tuning::current().simd } else { Tuning::DEFAULT.simd }
}

/// Whether to take a shortcut that pays from `threshold` items up.
#[inline(always)]
pub fn pays(size: usize, threshold: usize) -> bool {
    match fast_paths() {
        FastPaths::Auto => size >= threshold,
        FastPaths::Off => false,
        FastPaths::Forced => true,
    }
}

/// Runs `check` under every combination of fast paths and SIMD level.
#[cfg(test)]
pub fn in_every_tuning(mut check: impl FnMut()) {
    let before = Tuning::current();
    for fast_paths in [FastPaths::Off, FastPaths::Auto, FastPaths::Forced] {
        for simd in [SimdLimit::Baseline, SimdLimit::Avx2, SimdLimit::Avx512] {
            Tuning { fast_paths, simd, ..before }.install();
            check();
        }
    }
    before.install();
}
