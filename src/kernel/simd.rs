//! Picks the widest vector instructions at run time.

use fearless_simd::prelude::*;

/// Compiles `body` once for each SIMD level and runs the best: `vectorized!(body)` for plain loops, or
/// `vectorized!(simd => body)` to have a `fearless_simd::Simd` token.
///
/// The body is a closure, and only what is inlined into it gains, so what it calls must be `#[inline(always)]`.
/// Unlike `fearless_simd::dispatch!` it skips SSE4.2, which would add a third to the build for few machines.
#[cfg(target_arch = "x86_64")]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {{
        #[allow(unused_imports)]
        use fearless_simd::Simd as _;
        use $crate::kernel::simd::Token;
        match Token::best() {
            Token::Avx512($simd) => $simd.vectorize(#[inline(always)] || $body),
            Token::Avx2($simd) => $simd.vectorize(#[inline(always)] || $body),
            Token::Baseline($simd) => $simd.vectorize(#[inline(always)] || $body),
        }
    }};
    ($body:expr) => {
        $crate::kernel::simd::vectorized!(_simd => $body)
    };
}

#[cfg(not(target_arch = "x86_64"))]
macro_rules! vectorized {
    ($simd:ident => $body:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $body)
    };
    ($body:expr) => {
        $crate::kernel::simd::vectorized!(_simd => $body)
    };
}

pub(crate) use vectorized;

/// The bytes in a line of cache, and in the widest register.
pub const LINE: usize = 64;

/// A number for the loops that are written with explicit vectors, a line at a time.
pub trait Lane: Sized {
    /// How many make a line.
    const LANES: usize = LINE / size_of::<Self>();
    type Line<S: Simd>: SimdBase<S, Element = Self>;
}

macro_rules! lanes {
    ($($lane:ty => $line:ident),*) => {$(
        impl Lane for $lane {
            type Line<S: Simd> = fearless_simd::$line<S>;
        }
    )*};
}
lanes!(i8 => i8x64, i16 => i16x32, i32 => i32x16, i64 => i64x8, f64 => f64x8);

/// The line that starts at `at`.
#[inline(always)]
pub fn line<S: Simd, T: Lane>(simd: S, items: &[T], at: usize) -> T::Line<S> {
    SimdBase::from_slice(simd, &items[at..][..T::LANES])
}

/// Whether a line is one register, so that moving lanes across it is cheap.
#[inline(always)]
pub fn has_whole_lines<S: Simd>(_: S) -> bool {
    S::u8s::LEN == LINE
}

/// The instructions that every processor has, for work too small to repay choosing.
#[inline(always)]
pub fn baseline() -> impl Simd {
    #[cfg(target_arch = "x86_64")]
    return fearless_simd::Level::baseline().as_sse2().expect("every x86-64 processor has SSE2");
    #[cfg(not(target_arch = "x86_64"))]
    fearless_simd::Fallback::new()
}

/// Proof that the processor has a level's instructions.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy)]
pub enum Token {
    Baseline(fearless_simd::Sse2),
    Avx2(fearless_simd::Avx2),
    Avx512(fearless_simd::Avx512),
}

#[cfg(target_arch = "x86_64")]
impl Token {
    /// For the few loops that need an instruction by name.
    #[inline(always)]
    pub fn avx2() -> Option<fearless_simd::Avx2> {
        match Self::best() {
            Self::Baseline(_) => None,
            Self::Avx2(token) => Some(token),
            Self::Avx512(token) => token.level().as_avx2(),
        }
    }

    #[inline(always)]
    pub fn best() -> Self {
        /// The best token within each limit.
        static WITHIN: std::sync::OnceLock<[Token; 3]> = std::sync::OnceLock::new();
        #[cold]
        fn detect() -> &'static [Token; 3] {
            WITHIN.get_or_init(|| {
                let level = fearless_simd::Level::new();
                let baseline = Token::Baseline(level.as_sse2().expect("every x86-64 processor has SSE2"));
                let avx2 = level.as_avx2().map_or(baseline, Token::Avx2);
                [baseline, avx2, level.as_avx512().map_or(avx2, Token::Avx512)]
            })
        }
        match WITHIN.get() {
            Some(within) => within[crate::runtime::tuning::simd_limit() as usize],
            None => detect()[crate::runtime::tuning::simd_limit() as usize],
        }
    }
}
